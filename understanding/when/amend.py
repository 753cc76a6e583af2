"""A correction names only what changes: "make it Friday" keeps the hour, and 不对，是四点 the day."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from itertools import islice
from zoneinfo import ZoneInfo

from domain import courses, lifecycle
from domain.memory import Memory, Trigger, TriggerKind
from domain.recurrence import Repeat, Unit, firings, instant, next_firing, wall_clock
from understanding.when.clocks import DAY, as_time, clock_readings, nearest, readings, since_midnight
from understanding.when.combining import fits
from understanding.when.days import ImpossibleTime
from understanding.when.period import Period
from understanding.when.phrase import DAY_FIELDS, Clock, Part, When, on_date
from understanding.when.resolve import WAKING_HOUR, Problem, Timing, combined, cross_checked, resolve

MOST_COUNTED = 1000


@dataclass(frozen=True)
class Standing:
    """One event or one series of a memory's, as it stands: the triggers that ring for it, with their warnings."""

    triggers: tuple[Trigger, ...]
    moment: datetime  # of the event, or of the series' next
    leads: tuple[timedelta, ...]
    picked: When | None = None  # the words that name one of a day's several times
    is_added_to: bool = False  # the change is one more time, so it takes the place of none

    @property
    def repeat(self) -> Repeat | None:
        return self.triggers[0].repeat


def standing(memory: Memory, zone: ZoneInfo, on_day: date | None = None, picked: When | None = None) -> Standing | None:
    """The series, or else the event on that day or the soonest. None if the user has given it no time."""
    timed = [each for each in memory.triggers if each.kind is TriggerKind.TIME and not each.implied]

    def rings_at(trigger: Trigger) -> datetime | None:
        if trigger.event_at and trigger.lead is not None and not trigger.next_at:
            return trigger.event_at - trigger.lead  # a warning that has rung goes along too
        if trigger.next_at or not memory.open or trigger is not memory.clock:
            return trigger.next_at
        return memory.open.again_at if memory.open.snoozed and not trigger.event_at else memory.open.due_at

    def event(trigger: Trigger) -> object:
        return replace(trigger.repeat, lead=timedelta()) if trigger.repeat else trigger.event_at or rings_at(trigger)

    def moment(trigger: Trigger) -> datetime:
        ring = rings_at(trigger)
        assert ring
        return ring + trigger.repeat.lead if trigger.repeat else trigger.event_at or ring

    known = [each for each in timed if rings_at(each)]
    if not known:
        return None
    first = min(
        known,
        key=lambda each: (
            not each.repeat,
            moment(each).astimezone(zone).date() != on_day,
            not each.next_at and each.lead is not None,
            moment(each),
        ),
    )
    own = [each for each in known if event(each) == event(first)]
    leads = tuple(dict.fromkeys(moment(each) - (rings_at(each) or moment(each)) for each in own))
    return Standing(tuple(own), moment(first), leads, picked)


def amended(changes: Sequence[When], old: Standing | None, now: datetime, zone: ZoneInfo) -> Timing:
    try:
        return combined([cross_checked(_amended(each, old, now, zone), each, now, zone) for each in changes])
    except ImpossibleTime:
        return Timing(problem=Problem.IMPOSSIBLE)


def shifted(by: timedelta, old: Standing | None, now: datetime, zone: ZoneInfo) -> Timing:
    """An hour later than it was, not an hour from now. What has no time, or has long gone by, counts from now."""
    from_now = When(delay=by) if by % DAY else When(days_ahead=by.days)
    if old is None:
        return resolve(from_now, now, zone)
    old = _less_its_calendar(old)
    own_zone = lifecycle.clock_zone(old.triggers[0], zone)
    wall = wall_clock(old.moment, own_zone)
    moved = wall_clock(old.moment + by, own_zone) if by % DAY else wall + by
    when = _series(old, own_zone, by) if old.repeat else _once(old, moved)
    timing = _in_phase(_with_leads(when, old, now, zone), old, now, zone, by)
    return resolve(from_now, now, zone) if timing.problem is Problem.PAST and by > timedelta() else timing


def _less_its_calendar(old: Standing) -> Standing:
    """Kept cannot move a calendar's event, so a new time is the ring's own."""
    return replace(old, moment=old.moment - old.leads[0], leads=(timedelta(),)) if old.triggers[0].words else old


def one_time_of(series: Standing, moment: datetime) -> Standing:
    """One occurrence, as if it were an event of its own."""
    return replace(series, triggers=(replace(series.triggers[0], repeat=None),), moment=moment)


def _amended(change: When, old: Standing | None, now: datetime, zone: ZoneInfo) -> Timing:
    if old is None or change.delay is not None:
        return resolve(change, now, zone)
    old = old if change.lead is not None else _less_its_calendar(old)
    own_zone = lifecycle.clock_zone(old.triggers[0], zone)
    wall = wall_clock(old.moment, own_zone)
    was = _series(old, own_zone) if old.repeat else _once(old, wall)
    change, other_day = _beside(change, was) if old.is_added_to else _with_its_clock(change, was, old.picked), None
    if change.repeats:
        by_interval = change.unit in (Unit.MINUTE, Unit.HOUR)
        was = When(clocks=() if by_interval else was.clocks, until=was.until, count=was.count, zone=was.zone)
        if old.repeat and old.repeat.since_done and not change.has_day and not old.repeat.step:
            was = replace(was, since_done=True, last_done=on_date(wall - courses.gap_of(old.repeat)))
    elif old.repeat:
        change = _for_a_series(change)
    elif change.weeks_ahead is not None and not (change.weekdays or change.weekend):
        change = replace(change, weekdays=(wall.weekday(),))
    elif change.only(DAY_FIELDS).said().keys() == {"weekdays"} and len(change.weekdays) == 1:
        day, other_day = _weekday_near(change.weekdays[0], wall.date(), wall_clock(now, own_zone).date())
        change = replace(change, weekdays=(), **on_date(day).said()) if day else change
    has_a_new_end = change.until or change.count or (old.repeat and change.lasting)
    when = (replace(was, count=None, until=None) if has_a_new_end else was).overridden_by(change)
    if change.since_done and not change.starting:
        when = replace(when, starting=None)
    timing = resolve(when, now, zone) if change.lead is not None else _with_leads(when, old, now, zone)
    timing = timing if change.repeats else _in_phase(timing, old, now, zone)
    # Today's reminder, corrected to an hour that has gone, is asked about; an overdue one has no day or hour to keep.
    if timing.problem is Problem.PAST and old.moment <= now and not (change.has_day and change.has_time):
        return resolve(change, now, zone)
    if other_day and timing.first:
        first = wall_clock(timing.first, own_zone)
        return replace(timing, other=instant(first + timedelta(days=other_day), own_zone))
    return timing


def _in_phase(timing: Timing, old: Standing, now: datetime, zone: ZoneInfo, by: timedelta = timedelta()) -> Timing:
    """A course, or an imported rule, counts its days from its own first day, whichever day the change begins on."""
    if not (old.repeat and (old.repeat.cycle or old.repeat.doses or old.repeat.rule)):
        return timing
    if (rule := old.repeat.rule) and abs(by) >= DAY:
        return Timing(problem=Problem.UNSAID)
    start = old.repeat.start + (timedelta() if by % DAY else by)

    def anchored(trigger: Trigger) -> Trigger:
        if not trigger.repeat or trigger.repeat.step:
            return trigger
        has_new_days = trigger.repeat.weekdays or trigger.repeat.monthdays
        repeat = replace(trigger.repeat, start=start, rule=None if has_new_days else rule)
        clock = lifecycle.clock_zone(trigger, zone)
        since = max(now, instant(trigger.repeat.start, clock) - lifecycle.MOMENT)
        return replace(trigger, repeat=repeat, next_at=next_firing(repeat, clock, after=since))

    return replace(timing, triggers=tuple(map(anchored, timing.triggers)))


def _with_leads(when: When, old: Standing, now: datetime, zone: ZoneInfo) -> Timing:
    """If the new time is too near for its warnings, it rings at that time."""
    timing = combined([resolve(replace(when, lead=lead or None), now, zone) for lead in old.leads])
    return resolve(when, now, zone) if timing.problem is Problem.PAST else timing


def _beside(change: When, was: When) -> When:
    """One more time of day joins the series' own."""
    if not was.repeats or change.has_day or not change.clocks:
        return change
    added = (_clock(as_time(each[0]), chosen=False) for each in clock_readings(change))
    return replace(
        change, part=None, clocks=tuple(sorted({*was.clocks, *added}, key=lambda each: (each.hour, each.minute)))
    )


def _with_its_clock(change: When, was: When, picked: When | None) -> When:
    """A bare hour stays in the half of the day that it corrects; "same time", or the same part of the day, keeps it."""
    if not change.clocks:
        stays = change.same_time or (change.part and change.has_day and any(fits(c, change.part) for c in was.clocks))
        return replace(change, same_time=None, part=None) if stays else change
    if not was.clocks or (was.clocks[0].chosen and len(was.clocks) == 1):
        return change
    times = [time(each.hour, each.minute) for each in was.clocks]

    def gap(clock: Clock, at: time) -> timedelta:
        return min(abs(each - since_midnight(at)) for each in readings(clock, change.part))

    if len(change.clocks) == 1 and len(times) > 1 and not change.repeats:  # one of several doses
        named = [at for at in times if Period(picked or When()).fits_the_clock(at)]
        moved = min(reversed(named or times), key=lambda at: gap(change.clocks[0], at))
        others = tuple(clock for clock, at in zip(was.clocks, times, strict=True) if at != moved)
        new = nearest(replace(change.clocks[0], part=change.clocks[0].part or change.part), moved)
        return replace(change, part=None, clocks=tuple(sorted((*others, new), key=lambda c: (c.hour, c.minute))))
    # On another day too, a daytime appointment is read afresh: from 5pm to "Saturday 9:15" is to the morning.
    is_afresh = change.has_day and not was.repeats and WAKING_HOUR < times[0].hour < Part.DUSK.value.hour
    if change.part or len(change.clocks) > 1 or is_afresh:
        return change
    return replace(change, clocks=(nearest(change.clocks[0], times[0]),))


def _for_a_series(change: When) -> When:
    """Weekdays or a date of the month replace the series' own. Any other day is when the change begins."""
    if change.weekdays:
        starting = When(weeks_ahead=change.weeks_ahead) if change.weeks_ahead else None
        return replace(change, weeks_ahead=None, starting=starting or change.starting)
    if change.has_day and not change.monthdays:
        return replace(change.without(DAY_FIELDS), starting=change.only(DAY_FIELDS))
    return change


def _weekday_near(weekday: int, old: date, today: date) -> tuple[date | None, int | None]:
    """For what stands in a later week: that week's, with the days from it to the coming one, which may be meant too."""
    coming = today + timedelta(days=(weekday - today.weekday() - 1) % 7 + 1)
    same_week = old + timedelta(days=weekday - old.weekday())
    if same_week <= coming:
        return None, None
    return (
        (coming, 7)
        if same_week - old > 4 * DAY and same_week - coming == 7 * DAY
        else (same_week, (coming - same_week).days)
    )


def _clock(at: time, *, chosen: bool) -> Clock:
    return Clock(at.hour, at.minute, exact=True, chosen=chosen)


def _once(old: Standing, wall: datetime) -> When:
    trigger = old.triggers[0]
    return replace(on_date(wall), clocks=(_clock(wall.time(), chosen=not trigger.named),), zone=trigger.zone)


def _series(old: Standing, zone: ZoneInfo, by: timedelta = timedelta()) -> When:
    """The series as words would say it, moved by an amount."""
    repeat, trigger, coming = old.repeat, old.triggers[0], wall_clock(old.moment, zone)
    assert repeat
    days = ((coming + by).date() - coming.date()).days

    # A course of so many doses keeps their number, wherever they move.
    is_counted = repeat.until is not None and repeat.until.time() != time(23, 59)
    coming_times = firings(repeat, zone, after=old.moment - repeat.lead - lifecycle.MOMENT)

    def moved(at: time) -> Clock:
        return _clock((datetime.combine(coming, at) + by).time(), chosen=not trigger.named)

    return When(
        unit=repeat.unit,
        interval=repeat.interval,
        clocks=tuple(map(moved, repeat.times or (repeat.hours or ())[:1] or (coming.time(),))),
        end=moved(repeat.hours[1]) if repeat.hours else None,
        weekdays=tuple(sorted((weekday + days) % 7 for weekday in repeat.weekdays)),
        nth=repeat.nth,
        monthdays=((coming + by).day,)
        if days and len(repeat.monthdays) == 1 and not repeat.lunar
        else repeat.monthdays,
        month=repeat.month,
        lunar=repeat.lunar or None,
        festival=repeat.festival,
        workdays=bool(repeat.workdays_of) or None,
        zone=trigger.zone,
        # What counts from a first day goes on counting from it.
        starting=on_date(coming + by if repeat.interval > 1 or days or repeat.since_done else repeat.start),
        until=on_date(repeat.until) if repeat.until and not is_counted else None,
        count=len(list(islice(coming_times, MOST_COUNTED))) if is_counted else None,
        except_days=tuple(map(on_date, repeat.skipped)),
        cycle=repeat.cycle,
        doses=repeat.doses,
        since_done=repeat.since_done or None,
    )
