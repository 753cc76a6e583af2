"""Scores the reader as it ships, in 8 bits and with both its models, on the examples that were held out."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import mean

from training.examples import Example
from understanding.builtin.tagger import Tagger
from understanding.embedding import DEFAULT_MODEL, LocalEmbedder

BANDS = (0, 0.6, 0.9, 1.01)


def lines(held_out: Sequence[Example]) -> Iterator[str]:
    tagger = Tagger(LocalEmbedder(DEFAULT_MODEL))
    tagger.loading.start().result()
    marked = [each for each in held_out if each.is_marked]
    tagged = [(each.things, tagger.tag(each.text, dict(enumerate(each.memories)))) for each in marked]
    pairs = [pair for right, found in tagged if len(right) == len(found) for pair in zip(right, found, strict=True)]
    acts = [(found.acts[found.act], found.act in right.acts) for right, found in pairs]
    links = [right.means == {at for at, p in found.means.items() if p >= 0.5} for right, found in pairs if found.means]
    cut = mean(len(right) == len(found) for right, found in tagged)
    yield f"As shipped, on {len(marked)} held-out examples: cut into the right number of things {cut:.1%}"
    yield f"Of those things: the act {mean(is_right for _, is_right in acts):.1%}, the memories meant {mean(links):.1%}"
    for low, high in pairwise(BANDS):
        if band := [each for each in acts if low <= each[0] < high]:
            sure, right = (mean(column) for column in zip(*band, strict=True))
            yield f"{len(band)} acts that it was {sure:.0%} sure of on average were right {right:.0%} of the time"
