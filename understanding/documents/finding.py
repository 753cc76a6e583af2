"""Which of a document's days are to be acted on, and at what time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time
from enum import IntEnum

from understanding.documents import naming
from understanding.documents.cues import cue
from understanding.documents.mentions import Day, Hour
from understanding.documents.passages import Passage, passages_in, rows_of
from understanding.text import blank, fold, pattern

MOST_FOUND, MOST_UNDATED = 6, 3
ROWS_BELOW, ROWS_ABOVE = 4, 2  # how far a time may stand from its day
_RANGE = pattern(r"(?:\([^)]*\))? *(?:at |起)? *(?:-+|~|to|until|till|through|thru|and|至|到) *(?:on |the )? *")
_LIST = pattern(r"[ ,、&和及]*(?:and )?")
_NAME_AND_TIME = pattern(r"\D{0,12}\d\d?:\d\d")  # as over a message in a chat


class _Rank(IntEnum):
    """How surely a time is when the thing begins."""

    CHANGED = 0
    CHIEF = 1
    PLAIN = 2
    EARLY = 3


@dataclass(frozen=True, kw_only=True)
class Entry:
    """Something to be reminded of."""

    label: str
    day: date | None = None
    at: time | None = None
    is_deadline: bool = False


@dataclass(frozen=True)
class _Found:
    passage: Passage
    day: Day
    is_deadline: bool
    at: time | None = None


def entries_in(text: str, headings: Sequence[str], now: datetime, *, day_first: bool) -> list[Entry]:
    """`now` is on the wall clock."""
    rows = rows_of(text)
    passages = passages_in(rows, now.date(), day_first=day_first)
    if any(cue("called_off").match(fold(row[0])) for row in rows[:3]):
        return []
    dated = [(each, day) for each in passages for day in each.days if day.on >= now.date()]
    meant = [pair for pair in dated if _is_the_day_of_its_range(*pair) and not _is_an_aside(*pair)]
    found = [_timed(_Found(*pair, _is_a_deadline(*pair)), passages, is_alone=False) for pair in meant]
    found = [each for each in _after_any_change(found) if _is_to_come(each, now)]
    is_about_expiry = any(cue("expiry").search(each.folded) and not each.days for each in passages[:2])
    major = [
        each for each in found if not _is_minor(each) or (is_about_expiry and _is_an_expiry(each.passage, each.day))
    ]
    events = [each for each in major if not each.is_deadline]
    major = [_timed(each, passages, is_alone=True) if [each] == events else each for each in major]
    found = _once_each(major or found[:1])
    names = naming.Names(passages, headings, [each.passage.row for each in found if not each.is_deadline])
    entries = [
        Entry(
            label=names.of(each.passage, each.day, is_deadline=each.is_deadline),
            day=each.day.on,
            at=each.at,
            is_deadline=each.is_deadline,
        )
        for each in found[:MOST_FOUND]
    ]
    return entries or ([] if dated else _undated(passages))


def _before(passage: Passage, day: Day) -> str:
    return passage.before(day.span, of=[each.span for each in passage.days])


def _between(passage: Passage, first: Day, second: Day) -> str:
    return blank(passage.folded, passage.spans)[first.span[1] : second.span[0]]


def _is_a_range(passage: Passage, first: Day, second: Day) -> bool:
    between = _between(passage, first, second)
    is_a_list = "and" in between and not _before(passage, first).endswith("between")
    is_a_change = bool(cue("aside").search(_before(passage, first))) and "from" in _before(passage, first)
    return not (is_a_list or is_a_change) and _RANGE.fullmatch(between) is not None


def _start_of(passage: Passage, day: Day) -> Day | None:
    """Of the range that the day ends."""
    at = passage.days.index(day)
    return passage.days[at - 1] if at and _is_a_range(passage, passage.days[at - 1], day) else None


def _closes_a_window(passage: Passage, day: Day) -> bool:
    start = _start_of(passage, day)
    return start is not None and cue("window").search(_before(passage, start)) is not None


def _is_the_day_of_its_range(passage: Passage, day: Day) -> bool:
    """Its first, unless it is a time in which to do something."""
    if _start_of(passage, day):
        return _closes_a_window(passage, day)
    return not any(_closes_a_window(passage, each) for each in passage.days[passage.days.index(day) + 1 :][:1])


def _is_new(passage: Passage, day: Day) -> bool:
    before = _before(passage, day)
    if cue("if_needed").match(before) or cue("if_needed").match(passage.folded):
        return False
    is_moved_to = (
        before.endswith("to") and "from" in passage.folded[: day.span[0]] and cue("upset").search(passage.folded)
    )
    return bool(cue("change").search(before[-40:]) or is_moved_to)


def _is_an_aside(passage: Passage, day: Day) -> bool:
    if _is_new(passage, day):
        return False
    after = passage.after(day.span)
    is_after_an_hour = after[:1] in "后之以" and any(each.span > day.span for each in passage.hours)
    return bool(
        cue("aside").search(_before(passage, day)) or (cue("aside_after").match(after) and not is_after_an_hour)
    )


def _is_minor(found: _Found) -> bool:
    passage, day, before = found.passage, found.day, _before(found.passage, found.day)
    is_cued = cue("minor").search(before) or cue("minor_after").match(passage.after(day.span))
    is_homeward = cue("homeward").search(before) and not (found.at or found.is_deadline)
    return bool(is_cued or is_homeward or cue("if_needed").match(passage.folded)) and not _is_new(passage, day)


def _is_an_expiry(passage: Passage, day: Day) -> bool:
    return bool(cue("expiry").search(_before(passage, day)) or cue("expiry").match(passage.after(day.span)))


def _is_a_deadline(passage: Passage, day: Day) -> bool:
    before = _before(passage, day)
    if _is_new(passage, day) and before.endswith("until"):
        return False
    is_cued = cue("deadline").search(before) or cue("deadline_after").match(passage.after(day.span))
    return bool(is_cued) or _is_an_expiry(passage, day) or _closes_a_window(passage, day)


def _after_any_change(found: list[_Found]) -> list[_Found]:
    """A new day takes the place of the one before it, and keeps its time unless it has another."""
    kept: list[_Found] = []
    for each in found:
        old = kept[-1] if kept and kept[-1].is_deadline == each.is_deadline else None
        is_bare = len(_before(each.passage, each.day)) < 32
        if (
            old
            and _is_new(each.passage, each.day)
            and (
                old.passage is each.passage or cue("upset").search(old.passage.folded) or (is_bare and len(found) == 2)
            )
        ):
            kept[-1] = replace(each, at=each.at or old.at)
        else:
            kept.append(each)
    return kept


def _ends_a_span(passage: Passage, hour: Hour) -> bool:
    at = passage.hours.index(hour)
    between = passage.folded[passage.hours[at - 1].span[1] : hour.span[0]] if at else "."
    return _RANGE.fullmatch(between.replace("次日", "")) is not None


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
    if not own and earlier and _LIST.fullmatch(_between(passage, earlier[-1], day)):
        return [each for each in passage.hours if each.span < day.span]
    goes_on = later and (_LIST.fullmatch(_between(passage, day, later[0])) or _start_of(passage, later[0]))
    if own or not goes_on:
        return own
    shared = _beside(passage, later[0])
    return shared if shared[1:] or not _start_of(passage, later[0]) else []  # alone, it is when the range ends


def _timed(found: _Found, passages: list[Passage], *, is_alone: bool) -> _Found:
    own, day = found.passage, found.day
    beside = _beside(own, day)
    if found.is_deadline:
        cells = [each for each in passages if each.row == own.row and each.column and not each.days]
        hours = [each for each in beside if _gap(each, day) < 12] or [hour for each in cells for hour in each.hours]
        return replace(found, at=hours[-1].at if hours else None)
    ranked = [(rank, each) for each in beside if (rank := _rank(own, each)) is not None]
    touching = [each for each in beside if _gap(each, day) < 8 and not _ends_a_span(own, each)]
    if ranked or touching:
        return replace(found, at=(min(ranked, key=lambda pair: pair[0])[1] if ranked else touching[0]).at)
    if cue("homeward").search(_before(own, day)) and any(
        each.days for each in passages if each.row == own.row and each.days[:1] != (day,)
    ):
        return found  # the times around it are those of the way out
    near, taken = _around(own, passages), {each.row for each in passages if each.days} - {own.row}
    fitting = [
        (fit, hour)
        for passage in passages
        for hour in (() if passage.days or passage.row in taken else passage.hours)
        if (fit := _fit(own, passage, hour))
        and (passage.row in near or (is_alone and (fit[0] <= _Rank.CHIEF or 0 < passage.row - own.row <= ROWS_BELOW)))
    ]
    return replace(found, at=min(fitting, key=lambda pair: pair[0])[1].at if fitting else found.at)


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


def _is_to_come(found: _Found, now: datetime) -> bool:
    """With no time, today is the day on which it was written."""
    if found.at:
        return datetime.combine(found.day.on, found.at) > now
    return found.day.on > now.date() or found.is_deadline


def _once_each(found: list[_Found]) -> list[_Found]:
    """A day that is named again with no time is the same thing."""
    timed = {each.day.on for each in found if each.at}
    firsts = {(each.day.on, each.at): each for each in reversed(found) if each.at or each.day.on not in timed}
    return [each for each in found if any(each is first for first in firsts.values())]


def _undated(passages: list[Passage]) -> list[Entry]:
    asked = (each for each in passages if cue("request").search(each.folded) or cue("checkbox").match(each.folded))
    return [Entry(label=label) for each in asked if (label := naming.without_courtesy(each))][:MOST_UNDATED]
