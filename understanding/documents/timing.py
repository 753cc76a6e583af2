"""Which of a document's times goes with one of its days."""

from datetime import time
from enum import IntEnum

from understanding.documents import ranges
from understanding.documents.cues import cue
from understanding.documents.mentions import Day, Hour
from understanding.documents.passages import Passage
from understanding.text import blank, pattern

ROWS_BELOW, ROWS_ABOVE = 4, 2  # how far a time may stand from its day
_LIST = pattern(r"[ ,、&和及]*(?:and )?")
_NAME_AND_TIME = pattern(r"\D{0,12}\d\d?:\d\d")  # as over a message in a chat


class _Rank(IntEnum):
    """How surely a time is when the thing begins."""

    CHANGED = 0
    CHIEF = 1
    PLAIN = 2
    EARLY = 3


def _ends_a_span(passage: Passage, hour: Hour) -> bool:
    at = passage.hours.index(hour)
    between = passage.folded[passage.hours[at - 1].span[1] : hour.span[0]] if at else "."
    return ranges.JOINT.fullmatch(between.replace("次日", "")) is not None


def _rank(passage: Passage, hour: Hour) -> _Rank | None:
    """None for a time at which nothing begins."""
    before = passage.before(hour.span, of=[each.span for each in passage.hours])
    near, after = before[-22:], passage.folded[hour.span[1] :]
    if cue("change").search(before[-40:]):
        return _Rank.CHANGED
    if _ends_a_span(passage, hour) or cue("never_after").match(after):
        return None
    if not passage.days and cue("opening_hours").search(f"{passage.label} {passage.folded}".strip()):
        return None
    if cue("never").search(near if passage.days else before[-36:]):
        return None
    if cue("early").search(near) or cue("early_after").match(after):
        return _Rank.EARLY
    return _Rank.CHIEF if cue("chief").search(near) or cue("chief_after").match(after) else _Rank.PLAIN


def _gap(hour: Hour, day: Day) -> int:
    return hour.span[0] - day.span[1] if hour.span > day.span else 3 + day.span[0] - hour.span[1]


def _beside(passage: Passage, day: Day) -> list[Hour]:
    """Its sentence's times that are no nearer to another day. Days in a list or a range share theirs."""
    own = [each for each in passage.hours if min(passage.days, key=lambda other: _gap(each, other)) is day]
    later = passage.days[passage.days.index(day) + 1 :]
    earlier = passage.days[: passage.days.index(day)]
    if not own and earlier and _LIST.fullmatch(ranges.between(passage, earlier[-1], day)):
        return [each for each in passage.hours if each.span < day.span]
    goes_on = later and (_LIST.fullmatch(ranges.between(passage, day, later[0])) or ranges.start_of(passage, later[0]))
    if own or not goes_on:
        return own
    shared = _beside(passage, later[0])
    return shared if shared[1:] or not ranges.start_of(passage, later[0]) else []  # alone, it is when the range ends


def time_of(own: Passage, day: Day, passages: list[Passage], *, is_deadline: bool, is_alone: bool) -> time | None:
    """For the only event of a document, which `is_alone`, it is looked for further off."""
    beside = _beside(own, day)
    if is_deadline:
        cells = [each for each in passages if each.row == own.row and each.column and not each.days]
        hours = [each for each in beside if _gap(each, day) < 12] or [hour for each in cells for hour in each.hours]
        return hours[-1].at if hours else None
    ranked = [(rank, each) for each in beside if (rank := _rank(own, each)) is not None]
    touching = [each for each in beside if _gap(each, day) < 8 and not _ends_a_span(own, each)]
    if ranked or touching:
        return (min(ranked, key=lambda pair: pair[0])[1] if ranked else touching[0]).at
    if cue("homeward").search(own.leading_to(day)):
        row = [each for each in passages if each.row == own.row]
        if sum(len(each.days) for each in row) > 1:
            return None  # the times around it are those of the way out
        if hours := [hour for each in row for hour in each.hours]:
            return hours[0].at
    near, taken = _around(own, passages), {each.row for each in passages if each.days} - {own.row}
    fitting = [
        (fit, hour)
        for passage in passages
        for hour in (() if passage.days or passage.row in taken else passage.hours)
        if (fit := _fit(own, passage, hour))
        and (passage.row in near or (is_alone and (fit[0] <= _Rank.CHIEF or 0 < passage.row - own.row <= ROWS_BELOW)))
    ]
    return min(fitting, key=lambda pair: pair[0])[1].at if fitting else None


def _around(own: Passage, passages: list[Passage]) -> range:
    """The rows as far as the next one that has a day."""
    dated = {each.row for each in passages if each.days and each.row != own.row}
    last = min([own.row + ROWS_BELOW, *(row - 1 for row in dated if row > own.row)])
    first = own.row if any(own.row - ROWS_BELOW <= row < own.row for row in dated) else own.row - ROWS_ABOVE
    return range(first, last + 1)


def _fit(own: Passage, passage: Passage, hour: Hour) -> tuple[int, bool, bool, int] | None:
    """The less, the likelier that the time goes with a day in `own`."""
    if (rank := _rank(passage, hour)) is None:
        return None
    distance = abs(passage.row - own.row)
    is_prose = own.column is None and len(blank(own.folded, own.spans).strip()) > 12
    if rank is _Rank.PLAIN and distance and (is_prose or not passage.row) and _NAME_AND_TIME.fullmatch(passage.folded):
        return None  # a screenshot's clock, or when a message was sent
    is_above, is_elsewhere = (
        passage.row < own.row,
        None not in (own.column, passage.column) and passage.column != own.column,
    )
    return rank - (not distance) + is_above * (rank is _Rank.PLAIN), is_above, bool(distance and is_elsewhere), distance
