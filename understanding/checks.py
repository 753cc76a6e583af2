"""The model proposes, the code decides: what must hold of any reading."""

from dataclasses import replace

from domain.memory import MemoryType
from understanding.builtin.cues import cue
from understanding.reading import MOST_ITEMS, Act, Item, Utterance
from understanding.text import Span, blank, fold, pattern

LONGEST_TEXT = 4096
LONGEST_NAME = 60
_DIGITS = pattern(r"\d+")


class Unusable(Exception):
    """A reading that fails the checks. The text names the check, never the user's words."""


def check(items: tuple[Item, ...], utterance: Utterance) -> tuple[Item, ...]:
    """The items with their quotes as the user wrote them. One bad item spoils all: dropping it would lose it."""
    if not 0 < len(items) <= MOST_ITEMS:
        raise Unusable("the number of items is out of range")
    taken: list[Span] = []
    checked = []
    for item in items:
        start, end = _place_of(item.quote, utterance.text, taken)
        taken.append((start, end))
        checked.append(_grounded(replace(item, quote=utterance.text[start:end]), utterance))
    return tuple(checked)


def _place_of(quote: str, text: str, taken: list[Span]) -> Span:
    folded, wanted = fold(text), fold(quote.strip())
    start = folded.find(wanted) if wanted else -1
    if start < 0:
        raise Unusable("a quote is not in the message")
    while start >= 0:
        if all(start + len(wanted) <= left or right <= start for left, right in taken):
            return start, start + len(wanted)
        start = folded.find(wanted, start + 1)
    raise Unusable("two quotes overlap")


def _digits_in(*texts: str) -> set[str]:
    return {digits for text in texts for digits in _DIGITS.findall(fold(text))}


def _numbers_in_view(utterance: Utterance) -> set[int | None]:
    """Those that were shown, and those that the user gave. The 3 of "at 3" is none of them."""
    said = fold(utterance.text)
    clocks = [match.span() for match in cue("counts_time").finditer(said)]
    given = (int(digits) for digits in _DIGITS.findall(blank(said, clocks)) if len(digits) < 10)
    return {*given, *(memory.number for memory in utterance.shown)}


def _grounded(item: Item, utterance: Utterance) -> Item:
    said = fold(utterance.text)
    if item.numbers and not _numbers_in_view(utterance).issuperset(item.numbers):
        raise Unusable("it points at a memory that was not shown")
    shown = (memory.text for memory in utterance.shown)
    if item.new_text and not _digits_in(item.new_text) <= _digits_in(utterance.text, *shown):
        raise Unusable("the new text has digits that nobody said")

    def is_said(words: str) -> bool:
        return 0 < len(words) <= LONGEST_NAME and fold(words) in said

    item = replace(item, people=tuple(filter(is_said, item.people)), cues=tuple(c for c in item.cues if c.words))
    if item.act is not Act.STORE:
        return item
    keeps_its_digits = _digits_in(item.text) <= _digits_in(utterance.text)
    if item.type is MemoryType.KNOWLEDGE:
        keeps_its_digits &= _digits_in(item.quote) <= _digits_in(item.text)
    is_sound = item.text.strip() and keeps_its_digits and len(item.text) <= len(utterance.text) + LONGEST_NAME
    return item if is_sound else replace(item, text=item.quote)
