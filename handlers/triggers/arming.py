"""Setting a place, person or sequence trigger, and telling the user the truth about whether it can fire."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from domain import lifecycle
from domain.geofence import Origin
from domain.memory import Memory, MemoryType, Trigger, TriggerKind
from handlers.triggers import calendar, places, sequences
from handlers.turn import Turn
from handlers.work import Work
from understanding.commands import Condition

STILL_THERE = timedelta(hours=12)
STILL_TOGETHER = timedelta(hours=3)


async def prepared(turn: Turn, memory: Memory, conditions: Sequence[Condition]) -> Memory:
    """With its new triggers tied to where the user is, and to what they follow."""
    triggers: list[Trigger] = []
    follows = next((each.follows for each in conditions if each.kind is TriggerKind.SEQUENCE), None)
    for trigger in memory.triggers:
        if trigger.id or trigger.kind in (TriggerKind.TIME, TriggerKind.PERSON):
            triggers.append(trigger)
        elif trigger.kind is TriggerKind.LOCATION:
            triggers.append(await places.watch(turn, trigger))
        elif trigger.booking or (follows is None and await calendar.holds(turn, trigger.words)):
            triggers.append(trigger)  # a task that only shares the event's words is not what it follows
        elif linked := await sequences.link(turn, memory, trigger, follows):
            triggers.append(linked)
        else:
            turn.reply.tell("cycle")
    if memory.triggers and not triggers:
        morning = lifecycle.next_morning(turn.now, turn.user.zone, turn.user.habits.default_hour)
        return replace(memory, type=MemoryType.ACTION, triggers=(morning,))
    if memory.type is MemoryType.ACTION and all(each.implied and not each.id for each in memory.triggers):
        triggers += await places.guess(turn, memory.text)
    return await calendar.with_its_events(turn, replace(memory, triggers=tuple(triggers)))


async def remarks(work: Work, trigger: Trigger) -> list[str]:
    words = work.words
    if trigger.kind is TriggerKind.SEQUENCE:
        leaders = await work.load(trigger.follows) if trigger.follows else []
        return [words("follows_number", number=leader.number) for leader in leaders]
    if trigger.kind is not TriggerKind.LOCATION:
        return []
    if work.user.room:
        return [words("room_sees_nobody")]
    lines, known = [], await places.meant_by(work, trigger)
    if not any(place.points or place.origin is Origin.KIND or place.searched_area is None for place in known):
        lines.append(words("place_unknown", place=trigger.words))
    elif all(place.origin is not Origin.SAVED for place in known):
        lines.append(words("place_searched"))
    if not work.user.whereabouts.is_shared(work.now):
        lines.append(words("not_shared_leaving" if trigger.leaving else "not_shared"))
    elif trigger.is_placed and (trigger.on_day or trigger.repeat):
        lines.append(words("fallback_waits", time=words.clock(lifecycle.LAST_CHANCE)))
    if trigger.there_at and not trigger.on_day and not trigger.fired_at:
        lines.append(words("there_now"))
    return lines


async def is_blind(work: Work, trigger: Trigger) -> bool:
    """Whether only the user's word can fire this place trigger."""
    if not work.user.whereabouts.is_shared(work.now):
        return True
    return not any(place.points for place in await places.meant_by(work, trigger))


def fits_the_moment(memory: Memory, now: datetime) -> bool:
    """Whether it waits on where the user is, or on whom they are with."""
    return any(
        (each.there_at is not None and now - each.there_at < STILL_THERE)
        or (each.kind is TriggerKind.PERSON and each.fired_at is not None and now - each.fired_at < STILL_TOGETHER)
        for each in memory.triggers
    )
