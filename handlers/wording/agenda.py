"""What is due on which day, and a memory as one line of a list."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from domain import lifecycle
from domain.memory import Memory, MemoryType, TriggerKind
from domain.recurrence import next_firing
from handlers.wording import memories as wording
from handlers.wording import repeats
from handlers.wording.words import Words

REMINDER_TYPES = (MemoryType.ACTION, MemoryType.RECURRING)


def between(
    memories: Iterable[Memory], start: datetime, end: datetime, zone: ZoneInfo
) -> list[tuple[datetime, Memory]]:
    """Each memory that is due in that time, at its first moment in it."""
    found = []
    for memory in memories:
        moments = [memory.open.again_at or memory.open.due_at] if memory.open else []
        for trigger in memory.triggers:
            moments += filter(None, (trigger.event_at, trigger.next_at))
            if trigger.repeat and trigger.next_at and trigger.next_at < start:
                clock = lifecycle.clock_zone(trigger, zone)
                moments += filter(None, [next_firing(trigger.repeat, clock, after=start - timedelta(seconds=1))])
        if moment := next((moment for moment in moments if start <= moment < end), None):
            found.append((moment, memory))
    return sorted(found, key=lambda pair: (pair[0], pair[1].id))


def is_overdue(memory: Memory) -> bool:
    """What rang for a place or a person is not late: it waits for the next visit or meeting."""
    if memory.open is None or (memory.open.snoozed and memory.open.again_at):
        return False
    rang_for = next((each.kind for each in memory.triggers if each.id == memory.open.trigger_id), None)
    return rang_for not in (TriggerKind.LOCATION, TriggerKind.PERSON)


def line(memory: Memory, words: Words, moment: datetime | None = None, *, whole: bool = False) -> str:
    if not memory.is_live or (memory.type not in REMINDER_TYPES and all(each.implied for each in memory.triggers)):
        return wording.with_date_said(memory, words, whole=whole)
    details = [wording.condition(each, words) for each in memory.conditions]
    if memory.clock and memory.clock.repeat and (moment is None or len(memory.clock.repeat.times) > 1):
        details.append(repeats.describe(memory.clock.repeat, memory.clock.zone, words))
    if moment := moment or (memory.open.due_at if memory.open and is_overdue(memory) else memory.next_at):
        details.append(words.when(moment))
    return f"{wording.headline(memory, whole=whole)}\n     {' · '.join(details)}"
