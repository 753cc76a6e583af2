"""What a fact is about, for how long it holds, and the projects that a text names."""

from collections.abc import Collection
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from domain.recurrence import instant
from understanding.builtin.clause import Clause
from understanding.builtin.cues import cue
from understanding.recall.clues import is_relative
from understanding.text import fold, keep_case, pattern
from understanding.when.days import ImpossibleTime, day_range
from understanding.when.scan import find

_NOT_THE_SUBJECT = pattern(r"\b(?:my|our|the|new|current)\b|'s\b|^(?:我们?家?|现在)|新?的|(?<=.)现在|-")
_NOT_THE_VALUE = pattern(r"\b(?:my|our|the|is|are|now|still|kept)\b|'s\b|^我|[的是放搁里了还]|现在|[ ,.。!:]")


def topic_of(subject: str, attribute: str, people: Collection[str]) -> tuple[str, str] | None:
    """The same for "my wifi password" and "password for the Wi-Fi", but not for "my son's". None if it has none."""
    if not subject or not attribute:
        return None
    words = _NOT_THE_SUBJECT.sub("", fold(subject)).split()
    key, attribute = "".join(sorted(words) if subject.isascii() else words), fold(attribute).strip()
    # "Sam is in sales" and "Sam is in Berlin" may both hold.
    is_someones_place = attribute == "whereabouts" and (is_relative(key) or key in map(fold, people))
    return None if is_someones_place else (key, attribute)


def same_value(one: str, other: str) -> bool:
    return _NOT_THE_VALUE.sub("", fold(one)) == _NOT_THE_VALUE.sub("", fold(other))


def end_of_validity(text: str, said_at: datetime, zone: ZoneInfo) -> datetime | None:
    """For a state that is said to be passing: "this week I'm in Berlin"."""
    clause = Clause(text[:200])
    match = clause.is_all("for_a_while")
    found = find(clause.words(match, "period"), bare=True, describing=True) if match else None
    if found is None or found.when.repeats or not found.when.has_day:
        return None
    try:
        _, last = day_range(found.when, said_at.astimezone(zone).date())
    except ImpossibleTime:
        return None
    end = instant(datetime.combine(last + timedelta(days=1), time.min), zone)
    return end if end > said_at else None


def projects_in(text: str) -> list[str]:
    return [text[slice(*match.span("name"))] for match in cue("project").finditer(keep_case(text))]
