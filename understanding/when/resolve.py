"""From a time expression and the moment it was said, to triggers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from enum import Enum, auto
from itertools import islice
from zoneinfo import ZoneInfo

from domain import calendars, courses
from domain.lifecycle import NIGHT_ENDS
from domain.memory import Trigger, TriggerKind
from domain.recurrence import LAST_YEAR, Repeat, Unit, firings, instant, latest_firing, next_firing, wall_clock
from understanding.when.clocks import DAY, HALF_DAY, as_time, clock_readings, since_midnight
from understanding.when.days import ImpossibleTime, candidate_days, first_day_of, last_day_of, past_range
from understanding.when.period import Period
from understanding.when.phrase import WEEKEND, Part, When
from understanding.when.zones import country_of

SHORTEST_REPEAT = timedelta(minutes=5)
WAKING_HOUR = 6
SOON = timedelta(hours=3)  # a bare hour falls in the small hours only when they are this close


class Problem(Enum):
    PAST = auto()
    IMPOSSIBLE = auto()
    TOO_OFTEN = auto()
    NO_EVENT = auto()  # a lead time, and nothing for it to run ahead of
    TWO_ENDS = auto()  # a course's length and its last day disagree
    UNSAID = auto()  # it is to move, and the words do not say where to


@dataclass(frozen=True, kw_only=True)
class Timing:
    triggers: tuple[Trigger, ...] = ()
    problem: Problem | None = None
    other: datetime | None = None  # a second reading of the first ring, which the receipt offers
    no_thirtieth: bool = False  # 三十 was asked for in a lunar month that has none

    @property
    def first(self) -> datetime | None:
        return min(filter(None, (each.next_at for each in self.triggers)), default=None)


def resolve(when: When, now: datetime, zone: ZoneInfo) -> Timing:
    return cross_checked(_resolved(when, now, zone), when, now, zone)


def cross_checked(timing: Timing, when: When, now: datetime, zone: ZoneInfo) -> Timing:
    """Where a model reckons another first ring than the resolver, that one is offered."""
    if when.reckoned is None or timing.first is None or not 1900 < when.reckoned.year < LAST_YEAR:
        return timing
    own = [moment for each in timing.triggers for moment in (each.next_at, each.event_at) if moment]
    walls = [wall_clock(moment, clock) for moment in own for clock in (zone, ZoneInfo(when.zone or zone.key))]
    agrees = when.reckoned in walls if when.clocks else when.reckoned.date() in [wall.date() for wall in walls]
    other = instant(when.reckoned, zone)
    return timing if agrees or other <= now else replace(timing, other=other)


def combined(timings: Sequence[Timing]) -> Timing:
    """Several schedules of one memory. One that has gone by, such as an early warning, spoils none of the others."""
    triggers = tuple(dict.fromkeys(each for timing in timings for each in timing.triggers))
    problems = [each.problem for each in timings if each.problem and not (triggers and each.problem is Problem.PAST)]
    if problems:
        return Timing(problem=problems[0])
    # The button for the other reading moves the first ring, so it must be a reading of that one.
    first = Timing(triggers=triggers).first
    return Timing(
        triggers=tuple(sorted(triggers, key=lambda each: each.next_at or datetime.max)),
        other=next(filter(None, (each.other for each in timings if each.first == first)), None),
        no_thirtieth=any(each.no_thirtieth for each in timings),
    )


def _resolved(when: When, now: datetime, zone: ZoneInfo) -> Timing:
    if when.zone:
        own_day, zone = wall_clock(now, zone).date(), ZoneInfo(when.zone)
        if when.days_ahead is not None:  # "tomorrow" is still the user's own
            when = replace(when, days_ahead=when.days_ahead + (own_day - wall_clock(now, zone).date()).days)
    try:
        timing = _repeating(when, now, zone) if when.repeats else _once(when, now, zone)
    except (ImpossibleTime, OverflowError, ValueError):
        return Timing(problem=Problem.IMPOSSIBLE)
    if timing.first and timing.first.year >= LAST_YEAR:
        return Timing(problem=Problem.IMPOSSIBLE)
    if timing.first and when.lunar and 30 in when.monthdays:
        day = (wall_clock(timing.first, zone) + (when.lead or timedelta())).date()
        return replace(timing, no_thirtieth=not calendars.is_lunar_thirtieth(day))
    return timing


def _country(zone: ZoneInfo) -> str:
    # In a zone of no country, such as UTC, the workdays that people ask about are China's.
    return country_of(zone.key) or "CN"


def _is_named(when: When) -> bool:
    return bool(when.same_time or (when.clocks and not when.clocks[0].chosen))


def _once(when: When, now: datetime, zone: ZoneInfo) -> Timing:
    if when.delay is not None and not when.has_day:
        trigger = Trigger(kind=TriggerKind.TIME, next_at=now + when.delay, named=True)
        return Timing(triggers=(trigger,)) if when.delay > timedelta() else Timing(problem=Problem.PAST)
    if not when.has_day and not when.has_time:
        return Timing(problem=Problem.NO_EVENT)
    wall, other_day = wall_clock(now, zone), 0
    if when.days_ahead == 1 and wall.time() < NIGHT_ENDS and not (when.later or when.nth or when.zone):
        starts = _offsets(when, wall)[0][0]
        is_coming_morning = when.has_time and since_midnight(wall.time()) < starts < HALF_DAY
        other_day = 1 if is_coming_morning else -1
        when = replace(when, days_ahead=0) if is_coming_morning else when
    elif when.weeks_ahead == 1 and when.weekdays and wall.weekday() == calendars.SUNDAY:
        other_day = 7
    events = _events(when, wall, _country(zone))
    moments = [(_ahead_of(event, lead, zone, now), event) for event in events for lead in (when, *when.more_leads)]
    triggers = tuple(
        Trigger(
            kind=TriggerKind.TIME,
            next_at=moment,
            event_at=instant(event, zone) if when.lead else None,
            lead=instant(event, zone) - moment if when.lead else None,
            ends_at=_end(when, event, zone),
            zone=when.zone,
            named=_is_named(when),
        )
        for moment, event in sorted(set(moments))
        if moment > now
    )
    if not triggers or not triggers[0].next_at:
        return Timing(problem=Problem.PAST)
    other = instant(wall_clock(triggers[0].next_at, zone) + other_day * DAY, zone)
    return Timing(triggers=triggers, other=other if other_day and other > now else None)


def _ahead_of(event: datetime, when: When, zone: ZoneInfo, now: datetime) -> datetime:
    lead = when.lead or timedelta()
    if when.eve:
        event = datetime.combine(event, Part.NIGHT.value)
    if lead % DAY:
        return instant(event, zone) - lead
    moment = instant(event - lead, zone)
    # In the hour that a clock change repeats, the first reading may be gone while the second is to come.
    return (
        moment if moment > now else max(moment, (event - lead).replace(tzinfo=zone, fold=1).astimezone(moment.tzinfo))
    )


def _end(when: When, event: datetime, zone: ZoneInfo) -> datetime | None:
    if not when.end:
        return None
    if when.clocks == (when.end,):  # "the meeting ends at 3"
        return instant(event, zone)
    offsets, most = clock_readings(when), DAY if when.end.exact else HALF_DAY
    return instant(event + ((offsets[-1][0] - offsets[0][0]) % most or most), zone)


def _offsets(when: When, wall: datetime) -> list[tuple[timedelta, ...]]:
    if when.clocks:
        return clock_readings(when)[: len(when.clocks)]
    if when.part is Part.MIDNIGHT:
        return [(DAY,)]
    at = wall.time() if when.same_time else when.part.value if when.part else when.default_hour
    return [(since_midnight(at),)]


def _events(when: When, wall: datetime, country: str) -> list[datetime]:
    """The wall times meant. They are past when nothing later fits the words."""
    today = wall.date()
    days = list(islice(candidate_days(when, today, country), 8)) if when.has_day else [today, today + DAY]
    if not days:
        raise ImpossibleTime
    wanted = 1 if when.nth else max(1, len(when.monthdays) or len(when.weekdays))
    found: list[list[datetime]] = []
    for day in days:
        events = [event for options in _offsets(when, wall) if (event := _on_day(when, day, options, wall))]
        if events:
            found.append(events)
    events = sorted(event for events in found[:wanted] for event in events)
    if not when.has_day and when.clocks:
        # With no day named, each clock is its own next occurrence.
        return sorted(_next_sensible(options, wall) for options in _offsets(when, wall))
    return events or [wall - DAY]


def _next_sensible(options: tuple[timedelta, ...], wall: datetime) -> datetime:
    midnight = datetime.combine(wall.date(), time.min)
    coming = sorted(event for day in (-1, 0, 1) for at in options if (event := midnight + day * DAY + at) > wall)
    sensible = (event for event in coming if len(options) == 1 or event.hour >= WAKING_HOUR or event - wall <= SOON)
    return next(sensible, coming[0])


def _on_day(when: When, day: date, options: tuple[timedelta, ...], wall: datetime) -> datetime | None:
    midnight = datetime.combine(day, time.min)
    if day != wall.date():
        return midnight + options[0] if day > wall.date() else None
    if options[0] >= DAY and wall < (last_night := midnight + options[0] - DAY):
        return last_night  # "tonight at 1", said at half past midnight
    coming = [midnight + at for at in options if midnight + at > wall]
    if coming:
        return min((event for event in coming if event.hour >= WAKING_HOUR), default=coming[0])
    only_a_weekday = when.weekdays and when.weeks_ahead is None and when.days_ahead is None and not when.monthdays
    return None if when.clocks or when.same_time or only_a_weekday else _later_today(when.part, wall)


def _later_today(part: Part | None, wall: datetime) -> datetime | None:
    """For "today" or "this afternoon" when the usual time for it has gone."""
    if part is None and wall.hour < Part.CLOSE_OF_BUSINESS.value.hour:
        return datetime.combine(wall, Part.DUSK.value)
    lasts_until = {Part.MORNING: 12, Part.NOON: 14, Part.AFTERNOON: 18, Part.DUSK: 20}
    is_over = part is not None and wall.hour >= lasts_until.get(part, 24 if part.value.hour > 18 else 0)
    return (
        None if is_over else wall.replace(minute=wall.minute // 30 * 30, second=0, microsecond=0) + timedelta(hours=1)
    )


def _unit(when: When) -> Unit:
    if when.unit:
        return when.unit
    if when.month or when.festival:
        return Unit.YEAR
    if when.monthdays or when.nth:
        return Unit.MONTH
    return Unit.WEEK if when.weekdays or when.weekend else Unit.DAY


def _repeating(when: When, now: datetime, zone: ZoneInfo) -> Timing:
    wall = wall_clock(now, zone).replace(second=0, microsecond=0)
    skipped = sorted(day for each in when.except_days for day in Period(each).each_day(wall.date()))
    repeat = replace(_rule(when, wall, _country(zone)), skipped=tuple(skipped))
    if repeat.step is not None and repeat.step < SHORTEST_REPEAT:
        return Timing(problem=Problem.TOO_OFTEN)
    has_no_day = not (when.has_day or when.starting) and repeat.unit is not Unit.DAY
    if repeat.interval > 1 and not repeat.step and not has_no_day:  # with no day, "every 3 months" counts from today
        # "Every other Tuesday" counts from the coming Tuesday, whichever week that is in.
        first = next_firing(replace(repeat, interval=1), zone, after=now)
        repeat = replace(repeat, start=wall_clock(first, zone) + repeat.lead) if first else repeat
    if when.since_done and not when.starting:
        repeat = _from_last_done(repeat, when, wall)
    elif (when.cycle or when.doses) and not when.starting and (first := next_firing(repeat, zone, after=now)):
        day = (wall_clock(first, zone) + repeat.lead).date()
        repeat = repeat if repeat.step else replace(repeat, start=datetime.combine(day, time.min))
    ends = [end for each in _each_limit(when) if (end := _until(each, repeat, now, zone))]
    if ends and (max(ends).date() - min(ends).date()).days > 1:
        return Timing(problem=Problem.TWO_ENDS)
    repeat = replace(repeat, until=_until(when, repeat, now, zone))
    first = next_firing(repeat, zone, after=now)
    if first is None:
        return Timing(problem=Problem.PAST if repeat.until else Problem.IMPOSSIBLE)
    trigger = Trigger(kind=TriggerKind.TIME, next_at=first, repeat=repeat, zone=when.zone, named=_is_named(when))
    return Timing(triggers=(trigger,))


def _each_limit(when: When) -> list[When]:
    unlimited = replace(when, until=None, count=None, lasting=None)
    return [
        replace(unlimited, **{name: said}) for name in ("until", "count", "lasting") if (said := getattr(when, name))
    ]


def _from_last_done(repeat: Repeat, when: When, wall: datetime) -> Repeat:
    """From now, if nobody said when that was. What is already due rings at its next time of day."""
    if repeat.step and when.has_time and not when.last_done:
        return repeat  # the next one's time was given
    repeat = courses.restarted(repeat, _last_done(when.last_done or When(), wall))
    if repeat.step:
        return replace(repeat, start=max(repeat.start, wall + timedelta(minutes=1)))
    soonest = wall.date() + timedelta(days=max(repeat.times) <= wall.time())
    return courses.starting_on(repeat, max(repeat.start.date(), soonest))


def _last_done(when: When, wall: datetime) -> datetime:
    if when.delay:
        return wall - abs(when.delay)
    day = min(past_range(when, wall.date())[0], wall.date()) if when.has_day else wall.date()
    if not (when.clocks or when.part):
        return datetime.combine(day, wall.time())
    midnights = [datetime.combine(day, time.min) - back * DAY for back in range(1 if when.has_day else 2)]
    moments = (midnight + at for midnight in midnights for at in _offsets(when, wall)[0])
    return max((each for each in moments if each <= wall), default=wall)


def _rule(when: When, wall: datetime, country: str) -> Repeat:
    unit, interval = _unit(when), 1 if when.interval is None else when.interval
    if interval < 1:
        raise ImpossibleTime
    is_dated = unit in (Unit.MONTH, Unit.YEAR)
    first_day = first_day_of(when, wall.date(), country)
    if first_day is None:
        if not (when.month == 2 and unit is Unit.YEAR):
            raise ImpossibleTime
        first_day = wall.date()
    offsets = [since_midnight(Part.NIGHT.value)] if when.eve else [options[0] for options in _offsets(when, wall)]
    repeat = Repeat(
        unit=unit,
        interval=interval,
        start=datetime.combine(first_day if when.starting or not (is_dated or when.weekdays) else wall, time.min),
        times=tuple(map(as_time, offsets)),
        weekdays=_weekdays(when),
        workdays_of=country if when.workdays else None,
        lead=when.lead or timedelta(),
        cycle=when.cycle,
        doses=when.doses,
        since_done=bool(when.since_done),
    )
    if repeat.step:
        return _by_interval(repeat, when, wall)
    if is_dated:
        monthdays = when.monthdays or (() if when.nth or when.festival else (first_day.day,))
        month = (when.month or first_day.month) if unit is Unit.YEAR else when.month if interval > 1 else None
        return replace(
            repeat, nth=when.nth, monthdays=monthdays, month=month, lunar=bool(when.lunar), festival=when.festival
        )
    if when.weeks_ahead and when.weekdays:
        repeat = replace(repeat, start=datetime.combine(first_day, time.min))
    weekdays = repeat.weekdays or ((first_day.weekday(),) if unit is Unit.WEEK else ())
    if offsets[0] >= DAY:  # Friday night at one is on Saturday
        weekdays = tuple((weekday + 1) % 7 for weekday in weekdays)
    return replace(repeat, weekdays=weekdays)


def _weekdays(when: When) -> tuple[int, ...]:
    weekend = WEEKEND if when.unit is Unit.DAY else WEEKEND[:1]
    days = when.weekdays or (weekend if when.weekend else tuple(range(7)) if when.except_on else ())
    return tuple(day for day in days if day not in when.except_on)


def _by_interval(repeat: Repeat, when: When, wall: datetime) -> Repeat:
    assert repeat.step
    if when.end:
        offsets = clock_readings(when)
        return replace(repeat, times=(), hours=(as_time(offsets[0][0]), as_time(offsets[-1][0])))
    if when.has_time or repeat.start.date() > wall.date():
        day = repeat.start.date()
        start = datetime.combine(day, repeat.times[0])
        if day == wall.date() and when.clocks and len(options := _offsets(when, wall)[0]) > 1:
            start = _next_sensible(options, wall)
        return replace(repeat, times=(), start=start)
    return replace(repeat, times=(), start=wall + repeat.step)


def _until(when: When, repeat: Repeat, now: datetime, zone: ZoneInfo) -> datetime | None:
    wall = wall_clock(now, zone)
    if when.until and when.until.clocks:
        return _events(when.until, wall, _country(zone))[-1]
    if when.until:
        day = last_day_of(when.until, repeat.start.date(), wall.date(), _country(zone))
        if day is None:
            raise ImpossibleTime
        return datetime.combine(day, time(23, 59))
    coming = list(islice(firings(repeat, zone, after=now), when.count or 1))
    if coming and when.count:
        return wall_clock(coming[-1], zone) + repeat.lead
    if coming and when.lasting:
        end = instant(wall_clock(coming[0], zone) + when.lasting - timedelta(minutes=1), zone)
        return wall_clock(latest_firing(repeat, zone, since=coming[0], now=end), zone) + repeat.lead
    if when.doses and when.doses[-1].days:
        return datetime.combine(repeat.start + (sum(each.days for each in when.doses) - 1) * DAY, time(23, 59))
    if repeat.step and when.days_ahead is not None:  # "every hour today"
        return datetime.combine(repeat.start, time(23, 59))
    return None
