"""Reads the example files, whose format is in examples/README.md."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from understanding.builtin.tags import Act, Flag, Role, Shown, State

FOLDER = Path(__file__).with_name("examples")
UNMARKED = ".unmarked.txt"
_PIECE = re.compile(r"\[(?P<label>[^][{}]+)]|\{(?:(?P<role>[a-z]+):)?(?P<marked>[^][{}]+)}|(?P<plain>[^][{}]+)")

Piece = tuple[Role, str]


@dataclass(frozen=True, kw_only=True)
class Thing:
    acts: tuple[Act, ...]  # any one of them is right
    pieces: tuple[Piece, ...]
    flags: frozenset[Flag] = frozenset()
    means: frozenset[int] = frozenset()  # positions among the memories

    @property
    def text(self) -> str:
        return "".join(words for _, words in self.pieces)


@dataclass(frozen=True, kw_only=True)
class Example:
    things: tuple[Thing, ...]
    memories: tuple[Shown, ...] = ()
    is_marked: bool = True  # else only its act and its memory are known

    @property
    def text(self) -> str:
        return "".join(thing.text for thing in self.things)


def _pieces(text: str) -> Iterator[Piece]:
    found = list(_PIECE.finditer(text))
    if not found or "".join(match[0] for match in found) != text:
        raise ValueError("it has no words, or its marks are nested or unclosed")
    for match in found:
        role = Role.LABEL if match["label"] else Role(match["role"] or Role.TIME) if match["marked"] else Role.NONE
        yield role, match["label"] or match["marked"] or match["plain"]


def _thing(source: str, memories: int, *, is_last: bool) -> Thing:
    head, _, text = source.partition(": ")
    acts, *rest = head.replace(",", " ").split()
    means = frozenset(int(word) - 1 for word in rest if word.isdigit())
    if not means <= set(range(memories)):
        raise ValueError("it means a memory that is not listed")
    gap = " " if not is_last and text.rstrip("]}")[-1:].isascii() else ""
    return Thing(
        acts=tuple(map(Act, acts.split("/"))),
        pieces=tuple(_pieces(text + gap)),
        flags=frozenset(Flag(word) for word in rest if not word.isdigit()),
        means=means,
    )


def parse(line: str, *, is_marked: bool = True) -> Example:
    message, *listed = line.strip().split(" <= ")
    memories = tuple((State(state), words) for state, _, words in (each.partition(": ") for each in listed))
    sources = message.split(" | ")
    things = (_thing(each, len(memories), is_last=at == len(sources)) for at, each in enumerate(sources, 1))
    return Example(things=tuple(things), memories=memories, is_marked=is_marked)


def read(path: Path) -> Iterator[Example]:
    for number, line in enumerate(path.read_text("utf-8-sig").splitlines(), 1):
        if line.strip() and not line.lstrip().startswith("#"):
            try:
                yield parse(line, is_marked=not path.name.endswith(UNMARKED))
            except ValueError as error:
                raise ValueError(f"{path.name}, line {number}: {error}") from None


def everything() -> list[Example]:
    return [example for path in sorted(FOLDER.glob("*.txt")) for example in read(path)]
