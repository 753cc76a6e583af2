"""How a memory changes as it fires, is answered, and is closed."""

from collections.abc import Collection
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from domain.memory import Memory, MemoryType, Occurrence, Reason, Side, Status, Trigger, TriggerKind, Urgency
from domain.quiet_hours import Verdict, verdict_in_quiet_hours
from domain.recurrence import instant, latest_firing, next_firing, wall_clock

LAST_CHANCE = time(21)  # a place's fallback time waits until then, while live location can still fire it
MOMENT = timedelta(seconds=1)
DORMANT_AFTER = timedelta(days=90)
NIGHT_ENDS = time(4)  # until then, the day that is beginning still counts as "tomorrow"


def clock_zone(trigger: Trigger, user_zone: ZoneInfo) -> ZoneInfo:
    return ZoneInfo(trigger.zone) if trigger.zone else user_zone


def next_morning(now: datetime, zone: ZoneInfo, hour: time) -> Trigger:
    """What brings back an ACTION that has no trigger of its own."""
    wall = wall_clock(now, zone)
    day = wall.date() + timedelta(days=wall.time() >= NIGHT_ENDS)
    return Trigger(kind=TriggerKind.TIME, next_at=instant(datetime.combine(day, hour), zone), implied=True)


def _following(trigger: Trigger, zone: ZoneInfo, after: datetime) -> datetime | None:
    repeat = trigger.repeat if trigger.kind is TriggerKind.TIME else None
    return next_firing(repeat, clock_zone(trigger, zone), after=after) if repeat else None


def advanced(trigger: Trigger, zone: ZoneInfo, *, after: datetime) -> Trigger:
    return replace(trigger, next_at=_following(trigger, zone, after))


def fired(trigger: Trigger, memory: Memory, zone: ZoneInfo, now: datetime) -> Trigger:
    """By the clock, which also runs the delay after a place, person or activity."""
    will_meet_again = trigger.kind is TriggerKind.PERSON and trigger.booking
    is_spent = trigger.kind is not TriggerKind.TIME and not (memory.repeats or will_meet_again)
    return replace(trigger, next_at=_following(trigger, zone, now), armed=not is_spent)


def due_time(trigger: Trigger, zone: ZoneInfo, now: datetime) -> datetime:
    assert trigger.next_at
    if trigger.repeat is None or trigger.kind is not TriggerKind.TIME:
        return trigger.next_at
    return latest_firing(trigger.repeat, clock_zone(trigger, zone), since=trigger.next_at, now=now)


def reason_of(memory: Memory, trigger: Trigger) -> Reason:
    if memory.side is Side.RECEIVED and trigger.kind is TriggerKind.TIME:
        return Reason.CHOSEN  # a time that someone else named does not wake them
    by_interval = trigger.repeat is not None and trigger.repeat.step is not None
    is_named = trigger.kind is not TriggerKind.TIME or (trigger.named and not by_interval)
    return Reason.NAMED if is_named else Reason.CHOSEN


def yields_to_quiet_hours(memory: Memory, trigger: Trigger) -> bool:
    return verdict_in_quiet_hours(memory, reason_of(memory, trigger), timedelta()) is Verdict.HOLD


def with_triggers(memory: Memory, triggers: tuple[Trigger, ...]) -> Memory:
    """Its type follows from its new triggers, and what was ringing is answered by them."""
    repeats = any(each.repeat or (each.kind is not TriggerKind.TIME and memory.repeats) for each in triggers)
    kind = MemoryType.RECURRING if repeats else memory.type if memory.type is MemoryType.INTENT else MemoryType.ACTION
    return replace(memory, type=kind, triggers=triggers, open=None, status=Status.ACTIVE)


def closed(memory: Memory, status: Status) -> Memory:
    triggers = tuple(replace(trigger, next_at=None) for trigger in memory.triggers)
    return replace(memory, status=status, triggers=triggers, open=None, paused_until=None)


def paused(memory: Memory, until: datetime | None = None) -> Memory:
    """A snooze waits on the clock trigger or, where there is none, is rung again on resuming."""
    still_open = None if memory.repeats else memory.open
    again_at = still_open.again_at if still_open else None
    triggers = tuple(
        replace(each, next_at=None, held_at=each.next_at or (again_at if each is memory.clock else None))
        for each in memory.triggers
    )
    if still_open:
        pinged_at = None if again_at and memory.clock is None else still_open.pinged_at
        still_open = replace(still_open, again_at=None, snoozed=False, pinged_at=pinged_at)
    return replace(memory, status=Status.PAUSED, triggers=triggers, open=still_open, paused_until=until)


def resumed(memory: Memory, zone: ZoneInfo, now: datetime) -> Memory:
    """A repeat goes on from now. A single time that went by in the pause rings once, late."""

    def rearmed(trigger: Trigger) -> Trigger:
        trigger = replace(trigger, next_at=trigger.held_at, held_at=None)
        has_gone_by = trigger.next_at is not None and trigger.next_at <= now
        return advanced(trigger, zone, after=now) if trigger.repeat and has_gone_by else trigger

    memory = replace(memory, status=Status.ACTIVE, triggers=tuple(map(rearmed, memory.triggers)), paused_until=None)
    return memory if memory.next_at else rung_again_if_unheard(memory, now)


def rung_again_if_unheard(memory: Memory, now: datetime) -> Memory:
    """For a memory that is put back as it was: a ping that was held for it may have been dropped meanwhile."""
    if memory.is_live and memory.open and not (memory.open.pinged_at or memory.open.again_at):
        return replace(memory, open=replace(memory.open, again_at=now))
    return memory


def aged(memory: Memory, now: datetime) -> Memory:
    """A fact never goes dormant, nor does a list, nor anything that can still fire."""
    if memory.type is MemoryType.KNOWLEDGE:
        return closed(memory, Status.ARCHIVED) if memory.valid_until and memory.valid_until <= now else memory
    is_armed = memory.next_at or any(each.armed and each.kind is not TriggerKind.TIME for each in memory.triggers)
    touched = max(memory.said_at, memory.open.pinged_at or memory.open.due_at) if memory.open else memory.said_at
    is_idle = not (is_armed or memory.is_only_listed) and now - touched >= DORMANT_AFTER
    return replace(memory, status=Status.DORMANT) if is_idle else memory


def answered(memory: Memory) -> Memory:
    """After Done or Skip on its open occurrence. A repeat goes on while it has a firing left."""
    goes_on = any(each.next_at or each.words or each.kind is not TriggerKind.TIME for each in memory.triggers)
    if memory.repeats and goes_on:
        return replace(memory, open=None)
    return closed(memory, Status.DONE)


def snoozed(memory: Memory, occurrence: Occurrence, until: datetime) -> Memory:
    return replace(memory, open=replace(occurrence, again_at=until, snoozed=True))


def pinged(memory: Memory, occurrence: Occurrence, now: datetime) -> Occurrence:
    """Nagging counts from the ping that arrived, so that a night's hold uses up none of it."""
    occurrence = replace(occurrence, pinged_at=now)
    if (
        memory.nag
        and memory.side is not Side.SENT
        and occurrence.again_at is None
        and occurrence.nags < memory.nag.limit
    ):
        return replace(occurrence, again_at=now.replace(second=0, microsecond=0) + memory.nag.every, snoozed=False)
    return occurrence


def counts_today(trigger: Trigger, zone: ZoneInfo, now: datetime) -> bool:
    """For a place, person or event that was combined with a day."""
    today = wall_clock(now, zone).date()
    if trigger.repeat:
        coming = next_firing(trigger.repeat, zone, after=instant(datetime.combine(today, time.min), zone) - MOMENT)
        return coming is not None and wall_clock(coming, zone).date() == today
    return trigger.on_day is None or trigger.on_day <= today


def set_off(memory: Memory, trigger: Trigger, zone: ZoneInfo, now: datetime) -> Memory:
    """A place, person or event has come first, so the times that stood beside it are not needed today."""
    end_of_day = instant(datetime.combine(wall_clock(now, zone), time.max), zone)

    def after(each: Trigger) -> Trigger:
        if each is trigger:
            is_spent = each.kind is TriggerKind.SEQUENCE and not memory.repeats
            there_at = now if each.kind is TriggerKind.LOCATION and not each.leaving else None
            return replace(each, next_at=None, armed=not is_spent, fired_at=now, there_at=there_at, booking=None)
        if each.kind is not TriggerKind.TIME or not each.next_at or trigger.implied:
            return each
        return advanced(each, zone, after=end_of_day) if each.next_at <= end_of_day or not each.repeat else each

    return replace(memory, triggers=tuple(map(after, memory.triggers)), status=Status.ACTIVE)


def without_days(trigger: Trigger, days: Collection[date], zone: ZoneInfo, now: datetime) -> Trigger:
    assert trigger.repeat
    today = wall_clock(now, zone).date()
    skipped = tuple(sorted(day for day in {*trigger.repeat.skipped, *days} if day >= today))
    after = max(now, trigger.next_at - MOMENT) if trigger.next_at else now
    return advanced(replace(trigger, repeat=replace(trigger.repeat, skipped=skipped)), zone, after=after)


def without_whole_days(memory: Memory, days: Collection[date], zone: ZoneInfo, now: datetime) -> Memory:
    def is_left_out(trigger: Trigger) -> bool:
        is_single = trigger.kind is TriggerKind.TIME and not trigger.repeat
        return is_single and (
            not trigger.next_at or wall_clock(trigger.event_at or trigger.next_at, zone).date() in days
        )

    kept = (
        without_days(each, days, zone, now) if each.repeat else each
        for each in memory.triggers
        if not is_left_out(each)
    )
    return replace(memory, triggers=tuple(kept))


def rezoned(memory: Memory, old: ZoneInfo, new: ZoneInfo, now: datetime) -> Memory:
    """Repeats follow the user unless pinned; one-off times keep their instant."""
    if memory.status is Status.PAUSED:
        until = memory.paused_until and instant(wall_clock(memory.paused_until, old), new)
        return paused(rezoned(resumed(memory, old, now), old, new, now), until) if memory.repeats else memory
    triggers = tuple(
        trigger if trigger.zone else on_another_clock(memory, trigger, old, new, now) for trigger in memory.triggers
    )
    return replace(memory, triggers=triggers)


def on_another_clock(memory: Memory, trigger: Trigger, old: ZoneInfo, new: ZoneInfo, now: datetime) -> Trigger:
    """A day's dose must come neither twice, going west, nor not at all, going east."""
    if not (trigger.repeat and trigger.next_at):
        return trigger
    if trigger.repeat.step:
        shift = wall_clock(now, new) - wall_clock(now, old)
        repeat = trigger.repeat if trigger.repeat.hours else replace(trigger.repeat, start=trigger.repeat.start + shift)
        return advanced(replace(trigger, repeat=repeat), new, after=now)
    same_wall_time = instant(wall_clock(trigger.next_at, old), new)
    soonest = next_firing(trigger.repeat, new, after=now)
    if same_wall_time <= now:
        return replace(trigger, next_at=same_wall_time if memory.urgency is Urgency.URGENT else soonest)
    never_fired = soonest and instant(wall_clock(soonest, new), old) <= memory.evidence[0].said_at
    return replace(trigger, next_at=soonest if never_fired else same_wall_time)


def can_be_done_early(trigger: Trigger, zone: ZoneInfo, now: datetime) -> bool:
    """Whether "done" now can mean the coming firing. Said twice, it must not close tomorrow's pill."""
    following = advanced(trigger, zone, after=trigger.next_at).next_at if trigger.next_at else None
    if trigger.next_at is None:
        return False
    if following is None:  # the last of a course, or one that was moved
        return trigger.next_at - now < timedelta(hours=12)
    period, ahead = following - trigger.next_at, trigger.next_at - now
    if period > timedelta(days=4):
        return ahead < period / 2
    return ahead < period / 2 and wall_clock(trigger.next_at, zone).date() == wall_clock(now, zone).date()
