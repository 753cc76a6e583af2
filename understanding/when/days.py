"""The dates that a time expression can mean."""

from calendar import monthrange
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import count, islice

from dateutil.relativedelta import relativedelta

from domain import calendars
from domain.recurrence import LAST_YEAR
from understanding.when.phrase import When


class ImpossibleTime(ValueError):
    """No calendar or clock has it: 30 February, 25 o'clock."""


def candidate_days(when: When, today: date, country: str) -> Iterator[date]:
    """In order. There are several when the words leave the week, month or year open; the first may be past."""
    days = _named_days(when, today, country)
    return (day + when.later for day in islice(days, 1)) if when.later else days


def first_day_of(when: When, today: date, country: str) -> date | None:
    """Of a repeat. One that starts in a week or month starts with it, and one that is under way starts today."""
    if not when.starting:
        return next(candidate_days(when, today, country), None) if when.has_day else today
    if when.starting.is_period:
        return max(today, day_range(when.starting, today)[0])
    first = next(candidate_days(when.starting, today, country), None)
    if first and when.starting.month and when.until and when.until.month:
        return first if first <= next(candidate_days(when.until, today, country), first) else today
    return first


def last_day_of(until: When, first: date, today: date, country: str) -> date | None:
    """In "from Saturday till the 12th", the 12th is the one after that Saturday."""
    days = list(islice(candidate_days(until, today, country), 8))
    return next((day for day in days if day >= first), days[0] if days else None)


def day_range(when: When, today: date) -> tuple[date, date]:
    """The first and last day that a question such as "what's on next week" covers."""
    first = next(candidate_days(when, today, ""), None)
    if first is None and when.month and when.monthdays and not when.year:  # 31 April
        raise ImpossibleTime
    first = first or today
    if when.weekend:
        return first, first + timedelta(days=6 - first.weekday())
    if when.weekdays or when.monthdays or when.days_ahead is not None or when.festival:
        return first, first + timedelta(days=max(when.weekdays) - min(when.weekdays) if when.weekdays else 0)
    if when.weeks_ahead is not None:
        monday = _monday(today, when.weeks_ahead)
        return monday, monday + timedelta(days=6)
    if when.month or when.months_ahead is not None:
        return first.replace(day=1), calendars.day_of_month(first.year, first.month, -1)
    if when.years_ahead is not None or when.year:
        return date(first.year, 1, 1), date(first.year, 12, 31)
    return first, first


def past_range(when: When, today: date) -> tuple[date, date]:
    """For "what did I say on Monday": the last such day, not the next."""
    back = relativedelta(weeks=1) if when.weekdays or when.weekend else relativedelta(months=1)
    back = relativedelta(years=1) if when.month or when.festival else back
    first, last = day_range(when, today)
    return day_range(when, today - back + timedelta(days=1)) if first > today else (first, last)


def _monday(today: date, weeks_ahead: int) -> date:
    return today + timedelta(days=7 * weeks_ahead - today.weekday())


def _years(when: When, today: date, *, open_for: int) -> range:
    year = when.year or today.year + (when.years_ahead or 0)
    if not 1900 < year < LAST_YEAR:
        raise ImpossibleTime
    return range(year, year + (1 if when.year or when.years_ahead is not None else open_for))


def _named_days(when: When, today: date, country: str) -> Iterator[date]:
    if when.days_ahead is not None:
        yield _counted_day(when, today + timedelta(days=when.days_ahead), country)
    elif when.festival:
        yield from _upcoming(map(calendars.FESTIVALS[when.festival], _years(when, today, open_for=3)), when, today)
    elif when.lunar:
        yield from _upcoming(_lunar_days(when, today), when, today)
    elif when.yearday:
        yield date(_years(when, today, open_for=1)[0], 1, 1) + timedelta(days=when.yearday - 1)
    elif when.month is not None or when.monthdays or when.months_ahead is not None or when.nth:
        yield from _upcoming(_days_in_months(when, today, country), when, today)
    elif when.weekdays or when.weekend:
        yield from _weekdays(when, today)
    elif when.weeks_ahead is not None:
        yield (
            max(today, _monday(today, 0) + timedelta(days=4))
            if not when.weeks_ahead
            else _monday(today, when.weeks_ahead)
        )
    elif when.year or when.years_ahead is not None:
        yield date(_years(when, today, open_for=1)[0], 1, 1)
    else:
        yield today


def _counted_day(when: When, day: date, country: str) -> date:
    if when.nth and when.weekdays:
        return day + timedelta(days=(when.weekdays[0] - day.weekday()) % 7 + 7 * (when.nth - 1))
    if not when.workdays:
        return day
    days = (day + timedelta(days=step) for step in count())
    return next(islice((each for each in days if calendars.is_workday(each, country)), max(when.nth or 1, 1) - 1, None))


def _upcoming(days: Iterator[date], when: When, today: date) -> Iterator[date]:
    pinned = when.year or when.years_ahead is not None or when.months_ahead is not None
    return (day for day in days if pinned or day >= today)


def _weekdays(when: When, today: date) -> Iterator[date]:
    wanted = when.weekdays or (5, 6)
    start = today if when.weeks_ahead is None else _monday(today, when.weeks_ahead)
    days = (start + timedelta(days=step) for step in range(15 if when.weeks_ahead is None else 7))
    return (day for day in days if day.weekday() in wanted)


def _lunar_days(when: When, today: date) -> Iterator[date]:
    if not all(1 <= day <= 30 for day in when.monthdays) or not 1 <= abs(when.month or 1) <= 12:
        raise ImpossibleTime
    years = _years(when, today, open_for=3)
    if when.months_ahead is not None:
        months = [
            (year, month) for year in range(today.year - 2, today.year + 2) for month in calendars.lunar_months(year)
        ]
        current = sum(calendars.lunar_date(*month, 1) <= today for month in months) - 1
        yield from (calendars.lunar_date(*months[current + when.months_ahead], day) for day in when.monthdays)
        return
    for year in years if len(years) == 1 else range(years.start - 1, years.stop):
        for month in [when.month] if when.month else calendars.lunar_months(year):
            yield from (calendars.lunar_date(year, month, day) for day in when.monthdays)


def _months(when: When, today: date) -> Iterator[date]:
    if when.month is not None:
        if not 1 <= when.month <= 12:
            raise ImpossibleTime
        # Long enough to reach a 29 February. A weekday that does not fit its date soon is a mistake, to be asked about.
        years = _years(when, today, open_for=2 if when.weekdays else 9)
        return (date(year, when.month, 1) for year in years)
    steps = range(15) if when.months_ahead is None else [when.months_ahead]
    return (today.replace(day=1) + relativedelta(months=step) for step in steps)


def _days_in_months(when: When, today: date, country: str) -> Iterator[date]:
    for first in _months(when, today):
        if when.nth and when.workdays:
            yield from filter(None, [calendars.nth_workday(first.year, first.month, when.nth, country)])
        elif when.nth and when.weekdays:
            yield from filter(None, [calendars.nth_weekday(first.year, first.month, when.weekdays[0], when.nth)])
        elif when.monthdays:
            yield from _monthdays(when, first)
        elif (first.year, first.month) == (today.year, today.month):
            yield calendars.day_of_month(first.year, first.month, -1)  # "this month" means by its end
        else:
            yield first


def _monthdays(when: When, first: date) -> Iterator[date]:
    for number in sorted(when.monthdays):
        if not 1 <= abs(number) <= 31:
            raise ImpossibleTime
        # "The 31st" is a short month's last day, but there is no 31 April.
        if number > monthrange(first.year, first.month)[1] and (when.month or when.weekdays):
            continue
        day = calendars.day_of_month(first.year, first.month, number)
        if not when.weekdays or day.weekday() in when.weekdays:
            yield day
