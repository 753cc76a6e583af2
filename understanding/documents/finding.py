"""Which of a document's days are to be acted on, and at what time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time

from understanding.documents import naming
from understanding.documents.cues import cue
from understanding.documents.mentions import Day, Hour
from understanding.documents.passages import Passage, passages_in, rows_of
from understanding.text import fold, pattern

MOST_FOUND, MOST_UNDATED = 6, 3
ROWS_BELOW, ROWS_ABOVE = 4, 2  # how far a time may stand from its day
_RANGE = pattern(r"(?:\([^)]*\))? ?(?:-+|~|to|until|till|through|thru|and|至|到) ?")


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
    dated = [
        (each, day) for each in passages for day in each.days if day.on >= now.date() and not _ends_a_range(each, day)
    ]
    meant = [pair for pair in dated if not _is_an_aside(*pair)]
    lasting = [pair for pair in meant if cue("expiry").search(_before(*pair))]
    found = [
        _Found(*pair, _is_a_deadline(*pair) or pair in lasting)
        for pair in meant
        if pair not in lasting or meant == lasting
    ]
    found = [_timed(each, passages) for each in _after_any_change(found)]
    names = naming.Names(rows, passages, headings)
    entries = [
        Entry(
            label=names.of(each.passage, each.day, is_deadline=each.is_deadline),
            day=each.day.on,
            at=each.at,
            is_deadline=each.is_deadline,
        )
        for each in _once_each([each for each in found if _is_to_come(each, now)])
    ]
    return entries[:MOST_FOUND] or ([] if dated else _undated(passages))


def _before(passage: Passage, day: Day) -> str:
    return passage.before(day.span, of=[each.span for each in passage.days])


def _ends_a_range(passage: Passage, mention: Day | Hour) -> bool:
    earlier = [end for _, end in passage.spans if end <= mention.span[0]]
    same_kind = passage.days if isinstance(mention, Day) else passage.hours
    is_second = any(each.span < mention.span for each in same_kind)
    between = passage.folded[earlier[-1] : mention.span[0]] if earlier else "."
    is_a_list = isinstance(mention, Day) and "and" in between
    return is_second and not is_a_list and _RANGE.fullmatch(between) is not None


def _is_an_aside(passage: Passage, day: Day) -> bool:
    before = _before(passage, day)
    if cue("change").search(before[-30:]):
        return False
    return bool(cue("aside").search(before) or cue("aside_after").match(passage.after(day.span)))


def _is_a_deadline(passage: Passage, day: Day) -> bool:
    return bool(cue("deadline").search(_before(passage, day)) or cue("deadline_after").match(passage.after(day.span)))


def _after_any_change(found: list[_Found]) -> list[_Found]:
    changes = [
        at
        for at, each in enumerate(found)
        if not each.is_deadline and cue("change").search(_before(each.passage, each.day))
    ]
    return [each for at, each in enumerate(found) if each.is_deadline or at >= max(changes, default=0)]


def _rank(passage: Passage, hour: Hour) -> int | None:
    """0 for a time that is called the start, 1 for any other, and None for one that is not when anything begins."""
    before = passage.before(hour.span, of=[each.span for each in passage.hours])
    near, after = before[-22:], passage.folded[hour.span[1] :]
    if _ends_a_range(passage, hour) or cue("opening_hours").search(f"{passage.label} {passage.folded}"):
        return None
    if cue("lesser").search(near if passage.days else before) or cue("lesser_after").match(after):
        return None
    return 0 if cue("chief").search(near) or after.startswith("开") else 1


def _timed(found: _Found, passages: list[Passage]) -> _Found:
    own, day = found.passage, found.day

    def gap(hour: Hour, other: Day) -> int:
        return hour.span[0] - other.span[1] if hour.span > other.span else 3 + other.span[0] - hour.span[1]

    beside = [each for each in own.hours if min(own.days, key=lambda other: gap(each, other)) is day]
    if found.is_deadline:
        return replace(found, at=next((each.at for each in beside if gap(each, day) < 12), None))
    usable = [
        each for each in beside if _rank(own, each) is not None or (gap(each, day) < 6 and not _ends_a_range(own, each))
    ]
    if usable:
        return replace(found, at=usable[0].at)
    ranked = [
        (rank, hour)
        for passage in _around(own, passages)
        for hour in passage.hours
        if (rank := _fit(own, passage, hour)) is not None
    ]
    return replace(found, at=min(ranked, key=lambda pair: pair[0])[1].at) if ranked else found


def _around(own: Passage, passages: list[Passage]) -> list[Passage]:
    """Those with no day of their own, as far as the next row that has one."""
    dated = {each.row for each in passages if each.days and each.row != own.row}
    last = min([own.row + ROWS_BELOW, *(row - 1 for row in dated if row > own.row)])
    first = own.row if any(own.row - ROWS_BELOW <= row < own.row for row in dated) else own.row - ROWS_ABOVE
    return [each for each in passages if first <= each.row <= last and not each.days]


def _fit(own: Passage, passage: Passage, hour: Hour) -> tuple[bool, int, bool, int] | None:
    if (rank := _rank(passage, hour)) is None:
        return None
    is_elsewhere = passage.row != own.row and None not in (own.column, passage.column) and passage.column != own.column
    is_shared = bool(own.column and is_elsewhere and passage.column == 0)
    return passage.row < own.row, rank if passage.row != own.row else rank - 1, is_shared, abs(passage.row - own.row)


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
