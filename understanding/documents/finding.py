"""Which of a document's days are to be acted on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time

from understanding.documents import naming, ranges, timing
from understanding.documents.cues import cue
from understanding.documents.mentions import Day
from understanding.documents.passages import Passage, passages_in, rows_of
from understanding.text import fold

MOST_FOUND, MOST_UNDATED, MOST_WEIGHED = 10, 3, 60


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
    dated = [(each, day) for each in passages for day in each.days if day.on >= now.date()][:MOST_WEIGHED]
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
    return entries or ([] if dated else _undated(passages, now))


def _is_the_day_of_its_range(passage: Passage, day: Day) -> bool:
    """Its first, unless it is a time in which to do something."""
    if ranges.start_of(passage, day):
        return ranges.closes_a_window(passage, day)
    return not any(ranges.closes_a_window(passage, each) for each in passage.days[passage.days.index(day) + 1 :][:1])


def _is_new(passage: Passage, day: Day) -> bool:
    before = passage.leading_to(day)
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
        cue("aside").search(passage.leading_to(day)) or (cue("aside_after").match(after) and not is_after_an_hour)
    )


def _is_minor(found: _Found) -> bool:
    passage, day, before = found.passage, found.day, found.passage.leading_to(found.day)
    is_cued = cue("minor").search(before) or cue("minor_after").match(passage.after(day.span))
    is_homeward = cue("homeward").search(before) and not (found.at or found.is_deadline)
    return bool(is_cued or is_homeward or cue("if_needed").match(passage.folded)) and not _is_new(passage, day)


def _is_an_expiry(passage: Passage, day: Day) -> bool:
    return bool(cue("expiry").search(passage.leading_to(day)) or cue("expiry").match(passage.after(day.span)))


def _is_a_deadline(passage: Passage, day: Day) -> bool:
    before = passage.leading_to(day)
    if _is_new(passage, day) and before.endswith("until"):
        return False
    is_cued = cue("deadline").search(before) or cue("deadline_after").match(passage.after(day.span))
    return bool(is_cued) or _is_an_expiry(passage, day) or ranges.closes_a_window(passage, day)


def _after_any_change(found: list[_Found]) -> list[_Found]:
    """A new day takes the place of the one before it, and keeps its time unless it has another."""
    kept: list[_Found] = []
    for each in found:
        old = kept[-1] if kept and kept[-1].is_deadline == each.is_deadline else None
        is_bare = len(each.passage.leading_to(each.day)) < 32
        is_its_old = old and (old.passage is each.passage or cue("upset").search(old.passage.folded))
        if old and _is_new(each.passage, each.day) and (is_its_old or (is_bare and len(found) == 2)):
            kept[-1] = replace(each, at=each.at or old.at)
        else:
            kept.append(each)
    return kept


def _timed(found: _Found, passages: list[Passage], *, is_alone: bool) -> _Found:
    at = timing.time_of(found.passage, found.day, passages, is_deadline=found.is_deadline, is_alone=is_alone)
    return replace(found, at=at or found.at)


def _is_to_come(found: _Found, now: datetime) -> bool:
    """With no time, today is the day on which it was written."""
    if found.at:
        return datetime.combine(found.day.on, found.at) > now
    return found.day.on > now.date() or found.is_deadline


def _once_each(found: list[_Found]) -> list[_Found]:
    """A day that is named again with no time, or for checking in, is the same thing."""
    starts = [each for each in found if not cue("early").search(each.passage.leading_to(each.day))]
    found = [
        each for each in found if each in starts or all(each.day.on != other.day.on or not other.at for other in starts)
    ]
    timed = {each.day.on for each in found if each.at}
    firsts = {(each.day.on, each.at): each for each in reversed(found) if each.at or each.day.on not in timed}
    return [each for each in found if any(each is first for first in firsts.values())]


def _undated(passages: list[Passage], now: datetime) -> list[Entry]:
    """A time alone, in a message of a line or two, is today's. Failing that, what it plainly asks for."""
    is_a_message = all(each.row < 2 and not each.days for each in passages)
    for each in passages if is_a_message else ():
        is_a_plan = each.hours and not any(
            cue(name).search(each.folded) for name in ("opening_hours", "chatter", "upset")
        )
        if is_a_plan and (at := each.hours[0].at) and at > now.time() and (label := naming.without_courtesy(each)):
            return [Entry(label=label, day=now.date(), at=at)]
    asked = (each for each in passages if cue("request").search(each.folded) or cue("checkbox").match(each.folded))
    return [Entry(label=label) for each in asked if (label := naming.without_courtesy(each))][:MOST_UNDATED]
