"""Runs the trained model: the local encoder, tuned on training/examples, with five small heads."""

import asyncio
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from importlib.resources import as_file, files
from itertools import groupby, pairwise
from operator import itemgetter
from typing import Any

import numpy as np

from understanding.builtin import spelling
from understanding.builtin.tags import WEIGHTS_FILE, Act, Encoded, Flag, Role, Shown, encode, overlap
from understanding.builtin.things import Mark, Thing
from understanding.embedding import DEFAULT_MODEL, Embedder, LocalEmbedder, Vectors
from understanding.models.loading import BackgroundLoad
from understanding.models.store import ModelUnavailable, is_here, model_folder
from understanding.text import fold, pattern
from understanding.when.pieces import pieces, without_titles

LOADS_WITHIN_SECONDS = 10
LONGEST_PASS = 100  # tokens of a message; the examples are shorter
# How far the encoder and the spelling model are believed. The pair that calibrates best on held-out examples.
BY_MEANING, BY_SPELLING = 0.75, 0.35
LIKELY_A_TIME = 0.25  # for words that the time grammar can read
_ROLES = list(Role)
# What it costs for the role to change from one word to the next. One name or amount seldom has two roles.
_ALIKE = ({Role.LATER, Role.EARLIER}, {Role.AT, Role.LEAVE, Role.WITH, Role.AFTER}, {Role.TIME, Role.WHICH, Role.NAG})
_CHANGING = np.array(
    [[0 if a is b else 3 if any({a, b} <= each for each in _ALIKE) else 0.7 for a in Role] for b in Role]
)
_SENTENCE = pattern(r"(?s).*?(?:[\n。;]|[.!?](?: |$)|[!?](?![ -~])|$)")


class Tagger:
    def __init__(self, embedder: LocalEmbedder) -> None:
        self._embedder = embedder  # whose tokenizer, which is larger than the model, serves both
        self.loading = BackgroundLoad(self._load)
        self._encoder: Any = None
        self._spelling: Any = None
        self._wait_until: float | None = None
        self._heads: dict[str, Vectors] = {}

    @classmethod
    def beside(cls, embedder: Embedder | None) -> "Tagger | None":
        """None unless the embeddings come from the model that it was tuned from."""
        return cls(embedder) if isinstance(embedder, LocalEmbedder) and embedder.model == DEFAULT_MODEL else None

    def _load(self) -> None:
        import ctranslate2

        self._embedder.loading.start().result()
        with as_file(files(__package__).joinpath(WEIGHTS_FILE)) as path, np.load(path) as saved:
            self._heads = {key.removeprefix("head."): saved[key] for key in saved.files if key.startswith("head.")}
            folder = model_folder(DEFAULT_MODEL, "encoder", path)
        with files(__package__).joinpath(spelling.WEIGHTS_FILE).open("rb") as file:
            self._spelling = np.load(file)["weights"]
        self._encoder = ctranslate2.Encoder(str(folder), compute_type="int8", intra_threads=1)

    async def has_arrived(self) -> bool:
        """Just after a start it is worth the few seconds of loading. A download is not waited for."""
        loading = self.loading.start()
        if self._wait_until is None:
            self._wait_until = time.monotonic() + LOADS_WITHIN_SECONDS * is_here(DEFAULT_MODEL)
        if not loading.done() and (left := self._wait_until - time.monotonic()) > 0:
            with suppress(ModelUnavailable, TimeoutError):
                await asyncio.wait_for(self.loading.wait(), left)
        return self.loading.is_ready

    def tag(self, text: str, shown: Mapping[int, Shown]) -> list[Thing]:
        """`shown` holds memories by their numbers."""
        return [thing for part in self._parts(text) for thing in self._tagged(part, shown)]

    def _parts(self, text: str) -> Iterator[str]:
        """A long message is read a few sentences at a time."""
        start = size = 0
        for sentence in _SENTENCE.finditer(fold(text)):
            tokens = len(self._embedder.tokenizer.encode(sentence[0], add_special_tokens=False).ids)
            if size and tokens and size + tokens > LONGEST_PASS:
                yield text[start : sentence.start()]
                start, size = sentence.start(), 0
            size += tokens
        yield text[start:]

    def _head(self, name: str, inputs: Vectors) -> Vectors:
        return inputs @ self._heads[f"{name}.weight"].T + self._heads[f"{name}.bias"]

    def _tagged(self, text: str, shown: Mapping[int, Shown]) -> list[Thing]:
        encoded = encode(self._embedder.tokenizer, text, list(shown.values()))
        if not 0 < len(encoded.offsets) <= 3 * LONGEST_PASS:
            return [Thing(text=text, acts={Act.FACT: 1.0})]
        output = self._encoder.forward_batch([encoded.ids], token_type_ids=[encoded.kinds])
        states = np.asarray(output.last_hidden_state)[0]
        tokens = states[1 : 1 + len(encoded.offsets)]
        held = {
            number: states[start:end].mean(axis=0) for number, (start, end) in zip(shown, encoded.memories, strict=True)
        }
        marks = _marks(text, encoded, _softmax(self._head("roles", tokens)))
        cuts = _cuts(text, encoded, _chance(self._head("starts", tokens))[:, 0], marks)
        things = []
        for (first, start), (last, end) in pairwise([(0, 0), *cuts, (len(tokens), len(text))]):
            said = tokens[first:last].mean(axis=0)
            words = text[start:end]
            acts, flags = self._act_and_flags(words, said, shown)
            own = (
                (role, (max(a, start) - start, min(b, end) - start)) for role, (a, b) in marks if a < end and start < b
            )
            means = {number: self._means(said, each, overlap(words, shown[number][1])) for number, each in held.items()}
            things.append(Thing(text=words, acts=acts, marks=tuple(own), flags=flags, means=means))
        return things

    def _act_and_flags(
        self, words: str, said: Vectors, shown: Mapping[int, Shown]
    ) -> tuple[dict[Act, float], frozenset[Flag]]:
        spelt = (
            self._spelling[spelling.slots(words, (state for state, _ in shown.values()))].sum(axis=0) * spelling.STEP
        )
        scores = (
            BY_MEANING * np.concatenate([self._head("acts", said), self._head("flags", said)]) + BY_SPELLING * spelt
        )
        acts = dict(zip(Act, _softmax(scores[: len(Act)]).tolist(), strict=True))
        return acts, frozenset(flag for flag, score in zip(Flag, scores[len(Act) :], strict=True) if score > 0)

    def _means(self, said: Vectors, held: Vectors, shared: list[float]) -> float:
        return float(
            _chance(self._head("means", np.concatenate([said, held, said * held, abs(said - held), shared])))[0]
        )


def _chance(scores: Vectors) -> Vectors:
    return np.asarray(1 / (1 + np.exp(-scores)), np.float32)


def _softmax(scores: Vectors) -> Vectors:
    raised = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.asarray(raised / raised.sum(axis=-1, keepdims=True), np.float32)


def _marks(text: str, encoded: Encoded, chances: Vectors) -> list[Mark]:
    """A word, a number or a link has one role, whatever the tokens that it was cut into."""
    by_character = np.full((len(text), len(Role)), 1e-6, np.float32)
    for (start, end), row in zip(encoded.offsets, chances, strict=True):
        by_character[start:end] += row
    for piece in pieces(without_titles(fold(text))):
        if by_character[piece.start : piece.end, _ROLES.index(Role.TIME)].mean() >= LIKELY_A_TIME:
            by_character[piece.start : piece.end, [_ROLES.index(Role.NONE), _ROLES.index(Role.LABEL)]] *= 0.2
    words = spelling.words_in(text)
    roles = _likeliest_roles([np.log(by_character[start:end].mean(axis=0)) for start, end in words])
    runs = ((role, [word for _, word in run]) for role, run in groupby(zip(roles, words, strict=True), itemgetter(0)))
    marks = [(role, (run[0][0], run[-1][1])) for role, run in runs if role is not Role.NONE]
    return [(role, span) for role, span in marks if role is Role.LABEL or any(map(str.isalnum, text[slice(*span)]))]


def _likeliest_roles(scores: list[Vectors]) -> list[Role]:
    """Viterbi's algorithm."""
    best, came_from = np.zeros(len(Role)), []
    for row in scores:
        steps = best - _CHANGING
        came_from.append(steps.argmax(axis=1))
        best = steps.max(axis=1) + row
    path = [int(best.argmax())]
    for back in came_from[:0:-1]:
        path.append(int(back[path[-1]]))
    return [_ROLES[at] for at in path[::-1]][: len(scores)]


def _cuts(text: str, encoded: Encoded, chances: Vectors, marks: list[Mark]) -> list[tuple[int, int]]:
    """The token and the character at which each later thing begins.

    A model that knows of a break may not know whether "and" falls before or after it, so neighbours' chances add up.
    """
    inside_a_word = {at for start, end in spelling.words_in(text) for at in range(start + 1, end)}
    inside_a_mark = {at for _, (start, end) in marks for at in range(start + 1, end)}
    chances, cuts = chances.copy(), list[tuple[int, int]]()
    chances[:2] = 0
    while chances[at := int(chances.argmax())] > 0.05:
        around, character = slice(max(0, at - 2), at + 3), encoded.offsets[at][0]
        start = max((each for _, each in cuts if each < character), default=0)
        end = min((each for _, each in cuts if each > character), default=len(text))
        are_two = _is_whole(marks, start, character) and _is_whole(marks, character, end)
        needed = 0.15 if are_two else 0.7 if character in inside_a_mark else 0.5
        if chances[around].sum() > needed and character not in inside_a_word:
            cuts.append((at, character))
        chances[around] = 0
    return sorted(cuts)


def _is_whole(marks: list[Mark], start: int, end: int) -> bool:
    """Whether a stretch has both a label and something to ring by."""
    roles = {role for role, (a, b) in marks if start <= a and b <= end}
    return Role.LABEL in roles and bool(roles & {Role.TIME, Role.AT, Role.LEAVE, Role.WITH, Role.AFTER})
