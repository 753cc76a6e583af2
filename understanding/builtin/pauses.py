"""From when until when something is paused."""

from datetime import date, timedelta

from understanding.builtin.cues import cue
from understanding.builtin.tags import Role
from understanding.builtin.things import Thing
from understanding.commands import Pause, Resume
from understanding.when.days import ImpossibleTime, day_range
from understanding.when.period import Period
from understanding.when.phrase import DAY_FIELDS, When, on_date

_TIMES = (Role.TIME, Role.WHICH, Role.LATER)


def pause(thing: Thing, today: date) -> Pause:
    periods = thing.periods(*_TIMES)
    if not periods:
        return Pause()
    last = periods[-1].last or periods[-1].first
    if last.delay or (last.clocks and not last.has_day):  # "for two hours", "until 5"
        return Pause(until=last)
    try:
        first, end = _days(thing, periods, today)
    except ImpossibleTime:
        return Pause(until=last)
    return Pause(since=on_date(first) if first > today else None, until=on_date(end))


def _days(thing: Thing, periods: tuple[Period, ...], today: date) -> tuple[date, date]:
    """The first day without it, and the first with it again."""
    words, last = " ".join(thing.words(*_TIMES)).lower(), periods[-1]
    first, end = periods[0].days(today)[0], last.days(today)[1] + timedelta(days=1)
    is_a_length = last.last is not None and last.last.later is not None and not cue("until").search(words)
    if is_a_length:  # "for a week from Friday"
        return (first, end + (first - today)) if len(periods) > 1 else (today, end)
    if len(periods) > 1 and periods[0].last and periods[0].last.later:
        start = last.days(today)[0]
        if not cue("comes_back").search(thing.folded):
            return start, periods[0].days(today)[1] + timedelta(days=1) + (start - today)
    has_a_start = last.last is not None and last.first != When(days_ahead=0)
    if not has_a_start and not cue("to_its_end").search(words) and _names_the_return(thing, last):
        back = day_range(last.last or last.first, today)[0]
        return (first if len(periods) > 1 else today), back + timedelta(weeks=back == today)
    return first, end


def _names_the_return(thing: Thing, period: Period) -> bool:
    return period.last is not None or any(cue(name).search(thing.folded) for name in ("until", "comes_back"))


def resume(thing: Thing) -> Resume:
    days = [each.first for each in thing.periods(Role.TIME) if each.first.has_day and not each.last]
    return Resume(on=days[-1].only(DAY_FIELDS) if days else None)
