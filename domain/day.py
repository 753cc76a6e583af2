"""What is due when, what has slipped, and what has simply gone by."""

from collections.abc import Iterable
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from domain import lifecycle
from domain.memory import Memory, Sort, TriggerKind
from domain.recurrence import instant, next_firing, wall_clock

CLOSES_AFTER = timedelta(days=1)  # until then, an event that has gone by can still be moved or marked done
TOO_CLOSE = timedelta(minutes=30)  # for two events' starts, where the first has no stated end

Due = tuple[datetime, Memory]


def start_of(now: datetime, zone: ZoneInfo, days_ahead: int = 0) -> datetime:
    return instant(datetime.combine(wall_clock(now, zone) + timedelta(days=days_ahead), time.min), zone)


def between(memories: Iterable[Memory], start: datetime, end: datetime, zone: ZoneInfo) -> list[Due]:
    """Each memory that is due in that time, at its first moment in it. A warning stands in only for its event.

    What is counted from a calendar's event stands at its own time, since that event has a line of its own.
    """
    found = []
    for memory in (each for each in memories if not each.is_only_listed):
        rang = [memory.open.again_at or memory.open.due_at] if memory.open else []
        events = [each.event_at for each in memory.triggers if each.event_at and not each.words]
        coming = []
        for trigger in memory.triggers:
            lead = trigger.repeat.lead if trigger.repeat else timedelta()
            coming += [trigger.next_at + lead, trigger.next_at] if trigger.next_at else []
            if trigger.repeat and trigger.next_at and trigger.next_at < start:
                clock = lifecycle.clock_zone(trigger, zone)
                later = next_firing(trigger.repeat, clock, after=start - lead - lifecycle.MOMENT)
                coming += [later + lead] if later else []
        if moment := next((moment for moment in (*events, *coming, *rang) if start <= moment < end), None):
            found.append((moment, memory))
    return sorted(found, key=lambda pair: (pair[0], pair[1].id))


def _over_at(memory: Memory, zone: ZoneInfo) -> datetime | None:
    """When the event that rang ends, or its deadline falls. One with only a day lasts that day."""
    clock, rang = memory.clock, memory.open
    if rang is None:
        return None
    ends = (moment for each in memory.triggers if not each.repeat for moment in (each.event_at, each.ends_at) if moment)
    last = max([rang.due_at, *ends])
    has_only_a_day = clock is not None and not clock.named and not clock.implied and memory.sort is not Sort.TASK
    return start_of(last, zone, 1) if has_only_a_day else last


def has_passed(memory: Memory, zone: ZoneInfo, now: datetime) -> bool:
    """An event or alarm that has rung, is over, and has nothing more to ring."""
    if not memory.passes or memory.next_at or memory.conditions or not (memory.open and memory.open.pinged_at):
        return False
    over_at = _over_at(memory, zone)
    return over_at is not None and over_at <= now and not (memory.clock and memory.clock.implied)


def has_slipped(memory: Memory, zone: ZoneInfo, now: datetime) -> bool:
    """What rang for a place or a person is not late: it waits for the next visit or meeting."""
    rang, over_at = memory.open, _over_at(memory, zone)
    if rang is None or over_at is None or over_at > now or (rang.snoozed and rang.again_at):
        return False
    if memory.passes and not (memory.clock and memory.clock.implied):
        return False
    rang_for = next((each.kind for each in memory.triggers if each.id == rang.trigger_id), None)
    return rang_for not in (TriggerKind.LOCATION, TriggerKind.PERSON)


def has_no_time(memory: Memory) -> bool:
    return bool(memory.triggers) and all(each.implied for each in memory.triggers) and memory.clock is not None


def _spans(memory: Memory, since: datetime, zone: ZoneInfo) -> list[tuple[datetime, datetime]]:
    """Of an event with a clock time: its own, or for a repeat the first from `since`."""
    found = []
    for each in memory.triggers if memory.sort is Sort.EVENT else ():
        start = each.event_at or each.next_at
        if each.repeat and each.next_at:
            lead, clock = each.repeat.lead, lifecycle.clock_zone(each, zone)
            coming = next_firing(each.repeat, clock, after=since - lead - TOO_CLOSE)
            start = coming and coming + lead
        if start and each.named and each.kind is TriggerKind.TIME:
            found.append((start, each.ends_at or start + TOO_CLOSE))
    return found


def clash(event: Memory, others: Iterable[Memory], zone: ZoneInfo, now: datetime) -> Due | None:
    for start, end in _spans(event, now + TOO_CLOSE, zone):
        for other in others:
            for since, until in _spans(other, start, zone) if other.id != event.id else ():
                if since < end and start < until:
                    return since, other
    return None
