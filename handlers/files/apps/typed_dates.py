"""A date or a repeat as it was typed into another app, or as a spreadsheet wrote it again."""

import re
from dataclasses import replace
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from dateutil import parser

from domain.recurrence import instant, wall_clock
from handlers.files.apps import timing
from handlers.files.apps.items import Clock, Times, Why
from handlers.files.apps.timing import LONG_AGO, Dated
from understanding.text import blank, fold
from understanding.when.date_order import dates_read
from understanding.when.phrase import When
from understanding.when.resolve import resolve
from understanding.when.scan import find

# A date with no year is overdue, and not next year's, if it went by this lately.
LATELY, LATELY_LAST_YEAR = timedelta(days=95), timedelta(days=31)
_WITH_ITS_YEAR = re.compile(r"\d{4}-\d\d-\d\d(?:T.+)?|\d\d?-[A-Z]{3}-\d\d(?:\d\d)?(?: [\d:]+)?")
_JOINERS = re.compile(r"\b(?:at|on|by|the|due)\b|[\W_]")


def exact(said: str, clock: Clock) -> datetime:
    """Raises ValueError or OverflowError, also where the year, the month or the day is missing."""
    said = fold(said).upper()
    day_first = clock.day_first and not said[:4].isdecimal()
    one, other = (parser.parse(said, dayfirst=day_first, default=datetime(2000 + 4 * n, n, n)) for n in (1, 3))
    if one != other:
        raise ValueError
    return one


def times_of(text: str, clock: Clock, zone: ZoneInfo | None = None) -> Times:
    """`zone` is that of its time of day. Words that are left over may change the date, so none is then read."""
    if not text.strip():
        return Times()
    if _WITH_ITS_YEAR.fullmatch(fold(text).upper()):
        return _at_a_moment(text, clock, zone or clock.zone)
    with dates_read(day_first=clock.day_first):
        found = find(text, bare=True)
    if found is None or _JOINERS.sub("", blank(fold(text), list(found.spans))):
        return Times(flaw=Why.DATE_UNREAD)
    when = replace(found.when, default_hour=clock.hour)
    if not (zone and when.clocks) or zone == clock.zone:
        return _resolved(when, clock)
    times = _resolved(when, replace(clock, zone=zone))
    pinned = (replace(each, zone=each.zone or zone.key) if each.repeat else each for each in times.triggers)
    return replace(times, triggers=tuple(pinned))


def _at_a_moment(text: str, clock: Clock, zone: ZoneInfo) -> Times:
    try:
        moment = exact(text, replace(clock, day_first=True))
    except (ValueError, OverflowError):
        return Times(flaw=Why.DATE_UNREAD)
    if ":" not in fold(text):
        return timing.times_of(timing.on_day(moment.date(), clock), clock)
    return timing.times_of(Dated(start=wall_clock(moment, zone) if moment.tzinfo else moment, zone=zone), clock)


def _resolved(when: When, clock: Clock) -> Times:
    now, zone = clock.now, clock.zone
    coming = resolve(when, now, zone)
    if when.month and not (when.year or when.repeats) and (before := resolve(when, now - LATELY, zone).first):
        is_this_years = wall_clock(before, zone).year == wall_clock(now, zone).year
        is_gone = before < now and wall_clock(before, zone).date() != wall_clock(coming.first or now, zone).date()
        if is_gone and (is_this_years or now - before < LATELY_LAST_YEAR):
            return Times(was_due=before)
    if coming.first:
        return Times(triggers=coming.triggers)
    if when.days_ahead is not None:  # "yesterday", or earlier today
        day = wall_clock(now, zone).date() + timedelta(days=when.days_ahead)
        was_due = resolve(replace(when, days_ahead=0), instant(datetime.combine(day, time.min), zone), zone).first
    else:
        was_due = resolve(when, LONG_AGO if when.year else now - timing.LONGEST_LEAD, zone).first
    return Times(was_due=now if when.repeats else min(was_due, now)) if was_due else Times(flaw=Why.DATE_UNREAD)


def since_done(times: Times) -> Times:
    """Its repeat counts from each time that it is done."""
    again = (replace(each, repeat=each.repeat and replace(each.repeat, since_done=True)) for each in times.triggers)
    return replace(times, triggers=tuple(again))
