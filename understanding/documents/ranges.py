"""Two days that are the ends of one stretch of time."""

from understanding.documents.cues import cue
from understanding.documents.mentions import Day
from understanding.documents.passages import Passage
from understanding.text import blank, pattern

JOINT = pattern(r"(?:\([^)]*\))? *(?:at |起)? *(?:-+|~|to|until|till|through|thru|and|至|到) *(?:on |the )? *")


def between(passage: Passage, first: Day, second: Day) -> str:
    return blank(passage.folded, passage.spans)[first.span[1] : second.span[0]]


def _is_a_range(passage: Passage, first: Day, second: Day) -> bool:
    words = between(passage, first, second)
    is_a_list = "and" in words and not passage.leading_to(first).endswith("between")
    is_a_change = bool(cue("aside").search(passage.leading_to(first))) and "from" in passage.leading_to(first)
    return not (is_a_list or is_a_change) and JOINT.fullmatch(words) is not None


def start_of(passage: Passage, day: Day) -> Day | None:
    """Of the range that the day ends."""
    at = passage.days.index(day)
    return passage.days[at - 1] if at and _is_a_range(passage, passage.days[at - 1], day) else None


def closes_a_window(passage: Passage, day: Day) -> bool:
    start = start_of(passage, day)
    return start is not None and cue("window").search(passage.leading_to(start)) is not None
