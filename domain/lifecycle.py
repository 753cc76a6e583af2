"""How a memory changes as it fires, is answered, and is closed."""

from collections.abc import Collection
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from domain.memory import Memory, MemoryType, Occurrence, Reason, Status, Trigger, TriggerKind
from domain.recurrence import instant, latest_firing, next_firing, wall_clock

DEFAULT_TIME = time(9)
NIGHT_ENDS = time(4)  # until then, the day that is beginning still counts as "tomorrow"


def clock_zone(trigger: Trigger, user_zone: ZoneInfo) -> ZoneInfo:
    return ZoneInfo(trigger.zone) if trigger.zone else user_zone


def next_morning(now: datetime, zone: ZoneInfo) -> Trigger:
    """What brings back an ACTION that has no trigger of its own."""
    wall = wall_clock(now, zone)
    day = wall.date() + timedelta(days=wall.time() >= NIGHT_ENDS)
    return Trigger(kind=TriggerKind.TIME, next_at=instant(datetime.combine(day, DEFAULT_TIME), zone), implied=True)


def advanced(trigger: Trigger, zone: ZoneInfo, *, after: datetime) -> Trigger:
    coming = next_firing(trigger.repeat, clock_zone(trigger, zone), after=after) if trigger.repeat else None
    return replace(trigger, next_at=coming)


def due_time(trigger: Trigger, zone: ZoneInfo, now: datetime) -> datetime:
    assert trigger.next_at
    if trigger.repeat is None:
        return trigger.next_at
    return latest_firing(trigger.repeat, clock_zone(trigger, zone), since=trigger.next_at, now=now)


def reason_of(trigger: Trigger) -> Reason:
    by_interval = trigger.repeat is not None and trigger.repeat.step is not None
    return Reason.NAMED if trigger.named and not by_interval else Reason.CHOSEN


def closed(memory: Memory, status: Status) -> Memory:
    triggers = tuple(replace(trigger, next_at=None) for trigger in memory.triggers)
    return replace(memory, status=status, triggers=triggers, open=None)


def answered(memory: Memory) -> Memory:
    """After Done or Skip on its open occurrence. A repeat goes on while it has a firing left."""
    goes_on = any(trigger.next_at or trigger.kind is not TriggerKind.TIME for trigger in memory.triggers)
    if memory.type is MemoryType.RECURRING and goes_on:
        return replace(memory, open=None)
    return closed(memory, Status.DONE)


def snoozed(memory: Memory, occurrence: Occurrence, until: datetime) -> Memory:
    return replace(memory, open=replace(occurrence, again_at=until, snoozed=True))


def pinged(memory: Memory, occurrence: Occurrence, now: datetime) -> Occurrence:
    """Nagging counts from the ping that arrived, so that a night's hold uses up none of it."""
    occurrence = replace(occurrence, pinged_at=now)
    if memory.nag and occurrence.again_at is None and occurrence.nags < memory.nag.limit:
        return replace(occurrence, again_at=now.replace(second=0, microsecond=0) + memory.nag.every, snoozed=False)
    return occurrence


def without_days(trigger: Trigger, days: Collection[date], zone: ZoneInfo, now: datetime) -> Trigger:
    assert trigger.repeat
    today = wall_clock(now, zone).date()
    skipped = tuple(sorted(day for day in {*trigger.repeat.skipped, *days} if day >= today))
    after = max(now, trigger.next_at - timedelta(seconds=1)) if trigger.next_at else now
    return advanced(replace(trigger, repeat=replace(trigger.repeat, skipped=skipped)), zone, after=after)


def rezoned(memory: Memory, old: ZoneInfo, new: ZoneInfo) -> Memory:
    """Repeats follow the user unless pinned; one-off times keep their instant.

    The coming firing keeps its wall time, so a day's pill is neither taken twice nor missed: if the
    new clock has already passed that time, it is due at once.
    """
    triggers = tuple(
        replace(trigger, next_at=instant(wall_clock(trigger.next_at, old), new))
        if trigger.repeat and not trigger.repeat.step and trigger.next_at and not trigger.zone
        else trigger
        for trigger in memory.triggers
    )
    return replace(memory, triggers=triggers)
