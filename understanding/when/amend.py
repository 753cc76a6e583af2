"""A correction names only what changes: "make it Friday" keeps the hour, and 不对，是四点 the day."""

from dataclasses import replace
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from domain import lifecycle
from domain.memory import Memory, Trigger
from domain.recurrence import Repeat, Unit, wall_clock
from understanding.when.clocks import nearest
from understanding.when.phrase import DAY_FIELDS, Clock, When
from understanding.when.resolve import Problem, Timing, resolve


def amended(change: When, memory: Memory, now: datetime, user_zone: ZoneInfo, *, as_shift: bool = False) -> Timing:
    """`as_shift` reads "an hour" as an hour later than it was, not an hour from now."""
    clock = memory.clock
    moment = (clock.event_at or clock.next_at or (memory.open.due_at if memory.open else None)) if clock else None
    if clock is None or moment is None or clock.implied or (change.delay is not None and not as_shift):
        return resolve(change, now, user_zone)
    wall = wall_clock(moment, lifecycle.clock_zone(clock, user_zone))
    if as_shift and (change.delay or change.later):
        wall, change = wall + (change.delay or change.later or timedelta()), When()
    if change.clocks and not change.part and not (change.clocks[0].part or change.clocks[0].exact):
        change = replace(change, clocks=tuple(nearest(each, wall.time()) for each in change.clocks))
    old = _repeating(clock.repeat) if clock.repeat else _once(clock, wall)
    if change.repeats:
        old = When(clocks=() if change.unit in (Unit.MINUTE, Unit.HOUR) else old.clocks)
    elif clock.repeat and change.has_day and not (change.weekdays or change.monthdays):
        change = replace(change.only(frozenset(change.said()) - DAY_FIELDS), starting=change.only(DAY_FIELDS))
    elif not clock.repeat and change.weeks_ahead is not None and not (change.weekdays or change.weekend):
        change = replace(change, weekdays=(wall.weekday(),))
    timing = resolve(replace(old, zone=clock.zone).overridden_by(change), now, user_zone)
    # Today's reminder, corrected to an hour that has gone, is asked about; an overdue one has no day to keep.
    is_overdue = moment <= now and not change.has_day
    return resolve(change, now, user_zone) if timing.problem is Problem.PAST and is_overdue else timing


def _clock(at: time, *, chosen: bool = False) -> Clock:
    return Clock(at.hour, at.minute, exact=True, chosen=chosen)


def _day(wall: datetime) -> When:
    return When(year=wall.year, month=wall.month, monthdays=(wall.day,))


def _once(trigger: Trigger, wall: datetime) -> When:
    lead = trigger.event_at - trigger.next_at if trigger.event_at and trigger.next_at else None
    clocks = (_clock(wall.time(), chosen=not trigger.named),)
    return replace(_day(wall), clocks=clocks, lead=lead)


def _repeating(repeat: Repeat) -> When:
    until = _day(repeat.until) if repeat.until else None
    return When(
        unit=repeat.unit,
        interval=repeat.interval,
        clocks=tuple(map(_clock, repeat.times or (repeat.hours or ())[:1])),
        end=_clock(repeat.hours[1]) if repeat.hours else None,
        weekdays=repeat.weekdays,
        nth=repeat.nth,
        monthdays=repeat.monthdays,
        month=repeat.month,
        lunar=repeat.lunar or None,
        festival=repeat.festival,
        workdays=bool(repeat.workdays_of) or None,
        lead=repeat.lead or None,
        until=until,
    )
