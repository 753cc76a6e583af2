"""Repeats on the wall clock: RFC 5545 rules, plus lunar dates, festivals and statutory workdays."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from enum import StrEnum
from heapq import merge
from itertools import takewhile
from zoneinfo import ZoneInfo

from dateutil import rrule
from dateutil.relativedelta import relativedelta

from domain import calendar_rules, calendars

LAST_YEAR = 2200
# No clock change is longer, so wall times further apart than this are in the order of their instants.
LONGEST_CLOCK_CHANGE = timedelta(hours=2)


class Unit(StrEnum):
    MINUTE = "minute"
    HOUR = "hour"
    DAY = "day"
    WEEK = "week"
    MONTH = "month"
    YEAR = "year"


@dataclass(frozen=True)
class Dose:
    amount: str  # as the user said it
    days: int  # 0 for the last, if it goes on


@dataclass(frozen=True, kw_only=True)
class Repeat:
    """All datetimes here are naive wall-clock times; the zone is given when the rule is expanded."""

    unit: Unit
    start: datetime
    interval: int = 1
    times: tuple[time, ...] = ()
    hours: tuple[time, time] | None = None  # "every hour from 9 to 5"
    weekdays: tuple[int, ...] = ()
    nth: int | None = None  # of those weekdays, or workdays, in the month; negative counts from its end
    monthdays: tuple[int, ...] = ()
    month: int | None = None
    lunar: bool = False
    festival: str | None = None
    workdays_of: str | None = None  # a country code
    lead: timedelta = timedelta()
    until: datetime | None = None
    skipped: tuple[date, ...] = ()
    cycle: tuple[int, int] | None = None  # days on, then days off, from the start
    doses: tuple[Dose, ...] = ()  # one after another, from the start
    since_done: bool = False  # each Done starts it afresh
    rule: str | None = None  # an imported RFC 5545 rule for the days, where the fields above cannot say them

    @property
    def step(self) -> timedelta | None:
        """The gap of a repeat that runs by the minute or hour."""
        size = {Unit.MINUTE: timedelta(minutes=1), Unit.HOUR: timedelta(hours=1)}.get(self.unit)
        return size * self.interval if size else None


def instant(wall: datetime, zone: ZoneInfo) -> datetime:
    """A time that a clock change skips moves forward with it; one that comes twice means the first."""
    return wall.replace(tzinfo=zone, fold=0).astimezone(UTC)


def wall_clock(moment: datetime, zone: ZoneInfo) -> datetime:
    return moment.astimezone(zone).replace(tzinfo=None, fold=0)


def next_firing(repeat: Repeat, zone: ZoneInfo, *, after: datetime) -> datetime | None:
    best: datetime | None = None
    for wall in _wall_times(repeat, since=wall_clock(after, zone) - LONGEST_CLOCK_CHANGE):
        moment = instant(wall, zone)
        if moment > after and (best is None or moment < best):
            best = moment
        if best and wall >= wall_clock(best, zone):
            break
    return best


def firings(repeat: Repeat, zone: ZoneInfo, *, after: datetime) -> Iterator[datetime]:
    while moment := next_firing(repeat, zone, after=after):
        yield moment
        after = moment


def latest_firing(repeat: Repeat, zone: ZoneInfo, *, since: datetime, now: datetime) -> datetime:
    """The last of the firings from `since`, itself one, to `now`: those missed merge into it."""
    for lookback in (timedelta(hours=1), timedelta(days=2), now - since):
        start = max(since, now - lookback)
        missed = list(takewhile(lambda moment: moment <= now, firings(repeat, zone, after=start)))
        if missed or start == since:
            break
    return missed[-1] if missed else since


def _wall_times(repeat: Repeat, *, since: datetime) -> Iterator[datetime]:
    since = max(since + repeat.lead, repeat.start)
    for day in _days(repeat, since.date()):
        if repeat.until and day > repeat.until.date():
            return
        if day in repeat.skipped or _is_a_day_off(repeat, day):
            continue
        for wall in _times_on(repeat, day):
            if wall >= since and not (repeat.until and wall > repeat.until):
                yield wall - repeat.lead


def _is_a_day_off(repeat: Repeat, day: date) -> bool:
    return repeat.cycle is not None and (day - repeat.start.date()).days % sum(repeat.cycle) >= repeat.cycle[0]


def _times_on(repeat: Repeat, day: date) -> Iterator[datetime]:
    step = repeat.step
    if step is None:
        yield from (datetime.combine(day, at) for at in sorted(repeat.times))
        return
    if repeat.hours:
        wall, last = (datetime.combine(day, at) for at in repeat.hours)
    else:
        midnight, last = datetime.combine(day, time.min), datetime.combine(day, time.max)
        wall = midnight + (repeat.start - midnight) % step
    while wall <= last:
        yield wall
        wall += step


def _days(repeat: Repeat, since: date) -> Iterator[date]:
    if repeat.festival:
        days: Iterator[date] = map(calendars.FESTIVALS[repeat.festival], range(since.year, LAST_YEAR))
    elif repeat.rule:
        days = calendar_rules.days(repeat.rule, repeat.start.date())
    elif repeat.lunar:
        days = _lunar_days(repeat, since)
    elif repeat.workdays_of and repeat.nth:
        days = _nth_workdays(repeat.workdays_of, repeat.nth, since)
    else:
        days = (moment.date() for moment in merge(*day_rules(repeat, since)))
    for day in days:
        if day >= since and (not repeat.workdays_of or calendars.is_workday(day, repeat.workdays_of)):
            yield day


def day_rules(repeat: Repeat, since: date) -> list[rrule.rrule]:
    """The rules that give a repeat's days, begun at the period that holds `since`."""
    first, weekdays = repeat.start.date(), repeat.weekdays or None
    end = datetime(LAST_YEAR, 1, 1)
    if repeat.step or repeat.unit is Unit.DAY:
        interval = 1 if repeat.step else repeat.interval
        begin = since - timedelta(days=(since - first).days % interval)
        return [rrule.rrule(rrule.DAILY, begin, interval, byweekday=weekdays, until=end)]
    if repeat.unit is Unit.WEEK:
        monday = first - timedelta(days=first.weekday())
        begin = since - timedelta(days=(since - monday).days % (7 * repeat.interval))
        return [rrule.rrule(rrule.WEEKLY, begin, repeat.interval, wkst=0, byweekday=weekdays, until=end)]
    months = repeat.interval * (12 if repeat.unit is Unit.YEAR else 1)
    anchor = date(first.year, repeat.month or first.month, 1)
    elapsed = (since.year - anchor.year) * 12 + since.month - anchor.month
    begin = anchor + relativedelta(months=elapsed - elapsed % months)
    if repeat.nth:
        nth = [rrule.weekday(weekday, repeat.nth) for weekday in repeat.weekdays]
        return [rrule.rrule(rrule.MONTHLY, begin, months, byweekday=nth, until=end)]
    # "The last of 28 to 30" is the 30th, or the last day of a shorter month.
    return [
        rrule.rrule(rrule.MONTHLY, begin, months, bymonthday=range(min(day, 28), day + 1), bysetpos=-1, until=end)
        for day in repeat.monthdays
    ]


def _lunar_days(repeat: Repeat, since: date) -> Iterator[date]:
    for year in range(since.year - 1, LAST_YEAR):
        for month in [repeat.month] if repeat.month else calendars.lunar_months(year):
            yield from (calendars.lunar_date(year, month, day) for day in sorted(repeat.monthdays))


def _nth_workdays(country: str, nth: int, since: date) -> Iterator[date]:
    for month in rrule.rrule(rrule.MONTHLY, since.replace(day=1), until=datetime(LAST_YEAR, 1, 1)):
        yield from filter(None, [calendars.nth_workday(month.year, month.month, nth, country)])
