"""What joins memories: derived from their vectors, or seen by a language model. A link holds no words."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from domain.memory import TASK_TYPES, MemoryType
from domain.ranking import Scores

SAME_THEME, SAME_IDEA = 0.36, 0.45
SMALLEST_THEME = 2
BLOCK = 512  # rows compared at once, which bounds the memory used


class LinkKind(StrEnum):
    THEME = "theme"  # to the memory at the theme's centre, which names it
    BECAME = "became"  # from a THOUGHT to a later INTENT or ACTION
    TROUBLE = "trouble"  # both are about the same one
    CAUSE = "cause"
    PATTERN = "pattern"  # the same, in another field


SEEN_BY_A_MODEL = (LinkKind.TROUBLE, LinkKind.CAUSE, LinkKind.PATTERN)


@dataclass(frozen=True)
class Link:
    kind: LinkKind
    source: int
    target: int


def derive(ids: Sequence[int], types: Sequence[MemoryType], vectors: Scores) -> list[Link]:
    """The memories are given in the order in which they were said."""
    return [*_themes(ids, vectors), *_ideas_taken_up(ids, types, vectors)] if ids else []


def with_seen(derived: Sequence[Link], seen: Sequence[Link]) -> list[Link]:
    """What a model saw as one trouble, or its cause, is one theme, with the earliest memory at its centre."""
    centre_of: dict[int, int] = {}
    for link in (each for each in seen if each.kind is not LinkKind.PATTERN):
        ends = {centre_of.setdefault(key, key) for key in (link.source, link.target)}
        centre_of = {key: min(ends) if centre in ends else centre for key, centre in centre_of.items()}
    alike = [each for each in derived if each.kind is not LinkKind.THEME or each.source not in centre_of]
    return [
        *(
            Link(LinkKind.THEME, each.source, centre_of.get(each.target, each.target))
            if each.kind is LinkKind.THEME
            else each
            for each in alike
        ),
        *(Link(LinkKind.THEME, key, centre) for key, centre in centre_of.items()),
        *seen,
    ]


def joined_to(key: int, links: Sequence[Link]) -> list[int]:
    return [each.target if each.source == key else each.source for each in links if key in (each.source, each.target)]


def _themes(ids: Sequence[int], vectors: Scores) -> list[Link]:
    """The memory with the most neighbours takes them all, then the next, among those left."""
    blocks = (vectors[start : start + BLOCK] @ vectors.T >= SAME_THEME for start in range(0, len(ids), BLOCK))
    neighbours = np.concatenate([block.sum(axis=1) for block in blocks])
    free, links = neighbours >= SMALLEST_THEME, []
    for centre in np.argsort(-neighbours, kind="stable").tolist():
        members = np.flatnonzero(free & (vectors @ vectors[centre] >= SAME_THEME)).tolist() if free[centre] else []
        if len(members) >= SMALLEST_THEME:
            free[members] = False
            links += [Link(LinkKind.THEME, ids[member], ids[centre]) for member in members]
    return links


def _ideas_taken_up(ids: Sequence[int], types: Sequence[MemoryType], vectors: Scores) -> list[Link]:
    is_plan, links = np.array([each in TASK_TYPES for each in types]), []
    for at in (at for at, each in enumerate(types[:-1]) if each is MemoryType.THOUGHT):
        later = (vectors[at + 1 :] @ vectors[at]) * is_plan[at + 1 :]
        if later.max() >= SAME_IDEA:
            links.append(Link(LinkKind.BECAME, ids[at], ids[at + 1 + int(later.argmax())]))
    return links
