"""Fires a place, person or sequence trigger."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime, timedelta

from domain import lifecycle
from domain.memory import Memory, MemoryType, Occurrence, Reason, Trigger, TriggerKind, Urgency
from domain.quiet_hours import Verdict, verdict_in_quiet_hours
from domain.user import User
from handlers.wording import memories as wording
from handlers.work import Work
from storage import memories, outbox
from storage.codec import new_id
from storage.outbox import Ping, Priority

INTENT_RESTS = timedelta(days=7)
MOST_ITEMS = 20  # of a list, at a shop


def ping_for(user: User, memory: Memory, occurrence: Occurrence, due_at: datetime, reason: Reason) -> Ping:
    priority = Priority.URGENT_PING if memory.urgency is Urgency.URGENT else Priority.PING
    return Ping(
        user_id=user.id,
        address=user.address,
        occurrence_id=occurrence.id,
        due_at=due_at,
        reason=reason,
        priority=priority,
    )


async def waiting_on(work: Work, kind: TriggerKind, fits: Callable[[Trigger], bool]) -> list[tuple[Memory, Trigger]]:
    """Each live memory with an armed trigger of that kind which fits."""
    chosen = {key: each.id for key, each in await memories.triggers(work.user.id, kind) if each.armed and fits(each)}
    return [
        (memory, each)
        for memory in await work.load(*chosen)
        for each in memory.triggers
        if each.id == chosen[memory.id]
    ]


def is_resting(memory: Memory, now: datetime) -> bool:
    has_come_up = any(each.fired_at and now - each.fired_at < INTENT_RESTS for each in memory.triggers)
    return memory.type is MemoryType.INTENT and has_come_up


async def ring(work: Work, memory: Memory, trigger: Trigger, reason: Reason, *, undoable: bool = False) -> None:
    """Rings now, or after its delay. If this is not its moment, it stays armed."""
    user, now = work.user, work.now
    is_night = user.is_quiet_at(now)
    is_dropped = is_night and verdict_in_quiet_hours(memory, reason, timedelta()) is Verdict.DROP
    if (
        memory.id in work.set_off
        or is_resting(memory, now)
        or is_dropped
        or not lifecycle.counts_today(trigger, user.zone, now)
    ):
        return
    if trigger.implied and memory.open and memory.open.snoozed and memory.open.again_at:
        return  # the time that they put it off to stands
    if memory.is_only_listed and len(work.set_off) >= MOST_ITEMS:
        work.reply.tell("more_on_the_list")
        return
    work.set_off.add(memory.id)
    if trigger.delay:
        waiting = lifecycle.set_off(memory, trigger, user.zone, now)
        spent = waiting.triggers[memory.triggers.index(trigger)]
        delayed = replace(spent, next_at=work.happened_at + trigger.delay, armed=memory.repeats)
        memory = await work.change(memory, waiting.with_trigger(spent, delayed))
        work.reply.say(wording.in_full(memory, work.words), memory)
        return
    # What is overdue stays so, though Kept brings it up by itself.
    rang_for = memory.open.trigger_id if memory.open and trigger.implied and memory.waiting else trigger.id
    occurrence = Occurrence(id=new_id(), memory_id=memory.id, trigger_id=rang_for, due_at=now)
    await work.change(
        memory, replace(lifecycle.set_off(memory, trigger, user.zone, now), open=occurrence), undoable=undoable
    )
    await outbox.add_pings([replace(ping_for(user, memory, occurrence, now, reason), cause=work.cause)], now)
