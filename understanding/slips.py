"""Which number in a fact a correction means."""

from difflib import SequenceMatcher

from domain.memory import Memory, MemoryType
from understanding.builtin.cues import cue
from understanding.reading import Item
from understanding.text import fold


def slip_in(memory: Memory, item: Item) -> str | None:
    """The number or code in a fact that "I meant 4401" is about. What could be a time must be of just its shape."""
    codes = cue("code").finditer(fold(memory.text)) if memory.type is MemoryType.KNOWLEDGE else ()
    found = [memory.text[slice(*match.span())] for match in codes]
    likeness = {each: SequenceMatcher(a=_shape(each), b=_shape(item.new_value)).ratio() for each in found[::-1]}
    alike = [each for each, ratio in likeness.items() if ratio >= (1 if item.when else 0.5)]
    return max(alike, key=likeness.__getitem__, default=None)


def _shape(code: str) -> str:
    return "".join("9" if each.isdigit() else "a" if each.isalpha() else each for each in code)
