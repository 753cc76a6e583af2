"""What is particular to a course or a chore: the day's dose, and counting from the last time done."""

from dataclasses import replace
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from dateutil.relativedelta import relativedelta

from domain import lifecycle
from domain.memory import Memory, Trigger, TriggerKind
from domain.recurrence import Repeat, Unit, wall_clock


def dose_on(memory: Memory, day: date) -> str:
    """Empty unless its dose changes as it goes."""
    for repeat in (each.repeat for each in memory.triggers if each.repeat):
        elapsed = (day - repeat.start.date()).days
        for dose in repeat.doses:
            if elapsed < dose.days or not dose.days:
                return dose.amount
            elapsed -= dose.days
        if repeat.doses:  # the course was made longer
            return repeat.doses[-1].amount
    return ""


def gap_of(repeat: Repeat) -> relativedelta:
    return relativedelta(**{f"{repeat.unit}s": repeat.interval})  # type: ignore[arg-type]


def starting_on(repeat: Repeat, day: date) -> Repeat:
    """For a repeat by days or longer, which then first rings on that day."""
    return replace(
        repeat,
        start=datetime.combine(day, time.min),
        weekdays=(day.weekday(),) if repeat.unit is Unit.WEEK else (),
        monthdays=(day.day,) if repeat.unit in (Unit.MONTH, Unit.YEAR) else (),
        month=day.month if repeat.unit is Unit.YEAR else None,
        nth=None,
        skipped=(),
    )


def restarted(repeat: Repeat, done: datetime) -> Repeat:
    """`done` is on the wall clock."""
    due = done.replace(second=0, microsecond=0) + gap_of(repeat)
    return replace(repeat, start=due, skipped=()) if repeat.step else starting_on(repeat, due.date())


def counts_from_done(memory: Memory) -> bool:
    return any(each.repeat and each.repeat.since_done for each in memory.triggers)


def counted_afresh(memory: Memory, zone: ZoneInfo, done_at: datetime) -> Memory:
    """A time that was moved on its own has been overtaken by the doing."""

    def afresh(trigger: Trigger) -> Trigger:
        if not (trigger.repeat and trigger.repeat.since_done):
            return trigger
        done = wall_clock(done_at, lifecycle.clock_zone(trigger, zone))
        return lifecycle.advanced(replace(trigger, repeat=restarted(trigger.repeat, done)), zone, after=done_at)

    kept = (each for each in memory.triggers if each.repeat or each.kind is not TriggerKind.TIME)
    return replace(memory, triggers=tuple(map(afresh, kept)))


def left_out_days(memory: Memory, zone: ZoneInfo, now: datetime) -> list[date]:
    """The coming days on which a repeat was told not to ring. A day with a time that was moved is not among them."""
    today = wall_clock(now, zone).date()
    is_rearranged = any(each.next_at and not each.repeat for each in memory.triggers)
    days = {day for each in memory.triggers if each.repeat for day in each.repeat.skipped if day >= today}
    return [] if is_rearranged else sorted(days)


def with_every_day(memory: Memory, zone: ZoneInfo, now: datetime, *, since: date) -> Memory:
    def whole(trigger: Trigger) -> Trigger:
        if not trigger.repeat:
            return trigger
        skipped = tuple(day for day in trigger.repeat.skipped if day < since)
        return lifecycle.advanced(replace(trigger, repeat=replace(trigger.repeat, skipped=skipped)), zone, after=now)

    return replace(memory, triggers=tuple(map(whole, memory.triggers)))


def is_a_break(days: list[date]) -> bool:
    return any(day + timedelta(days=1) in days for day in days)
