"""The scheduler's step: what is due becomes an occurrence and a ping, in one transaction."""

from dataclasses import replace
from datetime import datetime

from domain import lifecycle
from domain.memory import Memory, Occurrence, Reason, Urgency
from domain.user import User
from storage import outbox, schedule, users
from storage.codec import new_id
from storage.database import Database
from storage.outbox import Ping, Priority
from storage.schedule import Firing

BATCH = 250


async def fire_due(database: Database, now: datetime) -> int:
    """Returns how many fired. It calls no model and no platform."""
    return await database.transact(lambda: _fire_batch(now))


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


async def _fire_batch(now: datetime) -> int:
    due = await schedule.due(now, BATCH)
    if not due:
        return 0
    held = await users.lock_free(set(due.values()))
    firings, pings = [], []
    # Read again under the lock: another process may have fired them meanwhile.
    for memory in await schedule.load([key for key, user_id in due.items() if user_id in held]):
        if fired := _fire(held[due[memory.id]], memory, now):
            firings.append(fired[0])
            pings.append(fired[1])
    await schedule.record(firings)
    await outbox.add_pings(pings, now)
    return len(firings)


def _fire(user: User, memory: Memory, now: datetime) -> tuple[Firing, Ping] | None:
    due = [each for each in memory.triggers if each.next_at and each.next_at <= now]
    triggers = tuple(
        lifecycle.advanced(each, user.zone, after=now) if each in due else each for each in memory.triggers
    )
    if due:
        due_at, trigger = max(
            ((lifecycle.due_time(each, user.zone, now), each) for each in due), key=lambda pair: pair[0]
        )
        occurrence = Occurrence(id=new_id(), memory_id=memory.id, trigger_id=trigger.id, due_at=due_at)
        reason = lifecycle.reason_of(trigger)
    elif memory.open and memory.open.again_at and memory.open.again_at <= now:
        due_at, reason = memory.open.again_at, Reason.NAMED if memory.open.snoozed else Reason.NAG
        occurrence = replace(memory.open, again_at=None, snoozed=False, nags=memory.open.nags + (reason is Reason.NAG))
    else:
        return None
    firing = Firing(user_id=user.id, before=memory, triggers=triggers, occurrence=occurrence)
    return firing, ping_for(user, memory, occurrence, due_at, reason)
