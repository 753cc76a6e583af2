"""The scheduler's step: what is due becomes an occurrence and a ping, in one transaction."""

import logging
from dataclasses import replace
from datetime import datetime, timedelta

from domain import day, errands, lifecycle
from domain.memory import Memory, Occurrence, Reason, Side, Trigger
from domain.recurrence import instant, wall_clock
from domain.user import User
from handlers.triggers import location, people
from handlers.triggers.ringing import ping_for
from handlers.work import Work
from storage import outbox, schedule, users
from storage.codec import new_id
from storage.database import Database
from storage.outbox import Ping
from storage.schedule import Firing

log = logging.getLogger(__name__)
BATCH = 500
BRIEF_IS_SENT_WITHIN = timedelta(minutes=5)


async def fire_due(database: Database, now: datetime) -> int:
    """Returns how many fired. It calls no model and no platform."""
    return await database.transact_in_haste(lambda: _fire_batch(now))


async def _fire_batch(now: datetime) -> int:
    due, ran_out = await schedule.due(now, BATCH), await users.sharing_ran_out(now)
    if not due and not ran_out:
        return 0
    held = await users.lock_free({*due.values(), *ran_out})
    # Read again under the lock: another process may have fired them meanwhile.
    loaded = await schedule.load([key for key, user_id in due.items() if user_id in held])
    awaited = {
        each.id: await users.get(int(each.party.who)) for each in loaded if each.party and errands.report_wait(each)
    }
    fired = list(filter(None, (_fire_safely(held[due[each.id]], each, now, awaited.get(each.id)) for each in loaded)))
    await schedule.record([firing for firing, _ in fired])
    await outbox.add_pings([ping for _, ping in fired if ping], now)
    meetings = [(firing.before, ping) for firing, ping in fired if ping and firing.before.is_meeting and firing.is_new]
    ended = [
        user_id for user_id in ran_out if user_id in held and (until := held[user_id].sharing_until) and until <= now
    ]
    for user_id in {*ended, *(ping.user_id for _, ping in meetings)}:
        work = Work(held[user_id], now)
        for memory, ping in (each for each in meetings if each[1].user_id == user_id):
            await people.met(work, ", ".join(memory.people), ping.reason)
        if user_id in ended:
            await location.end_sharing(work)
        await work.finish()
    return len(fired) + len(ended)


def _fire_safely(
    user: User, memory: Memory, now: datetime, recipient: User | None
) -> tuple[Firing, Ping | None] | None:
    """One rule that cannot be worked out must not stop everyone's reminders: it rings, and stays overdue."""
    try:
        return _fire(user, memory, now, recipient)
    except Exception:
        log.exception("A repeat could not be worked out, and has been stopped")
        once = tuple(replace(each, repeat=None, zone=None) for each in memory.triggers)
        return _fire(user, replace(memory, triggers=once), now, recipient)


def _fire(user: User, memory: Memory, now: datetime, recipient: User | None) -> tuple[Firing, Ping | None] | None:
    due = [each for each in memory.triggers if each.next_at and each.next_at <= now]
    if due and (later := _fallback_put_off(user, memory, due, now) or _left_to_the_brief(user, memory, now)):
        triggers = tuple(replace(each, next_at=later) if each in due else each for each in memory.triggers)
        return Firing(user_id=user.id, before=memory, triggers=triggers), None
    triggers = tuple(lifecycle.fired(each, memory, user.zone, now) if each in due else each for each in memory.triggers)
    if due:
        due_at, trigger = max(
            ((lifecycle.due_time(each, user.zone, now), each) for each in due), key=lambda pair: pair[0]
        )
        occurrence = Occurrence(id=new_id(), memory_id=memory.id, trigger_id=trigger.id, due_at=due_at)
        reason = lifecycle.reason_of(memory, trigger)
    elif memory.open and memory.open.again_at and memory.open.again_at <= now:
        due_at, reason = memory.open.again_at, Reason.NAMED if memory.open.snoozed else Reason.NAG
        occurrence = replace(memory.open, again_at=None, snoozed=False, nags=memory.open.nags + (reason is Reason.NAG))
    else:
        return None
    if memory.side is not Side.SENT:
        ping = ping_for(user, memory, occurrence, due_at, reason)
    elif reason is Reason.NAG:  # the report that they asked for
        ping = ping_for(user, memory, occurrence, due_at, Reason.NAMED)
    else:
        occurrence, ping = errands.passed_on(memory, occurrence, now, recipient), None
    return Firing(user_id=user.id, before=memory, triggers=triggers, occurrence=occurrence), ping


def _fallback_put_off(user: User, memory: Memory, due: list[Trigger], now: datetime) -> datetime | None:
    """While live location can still fire the place, its fallback time waits for the evening."""
    is_a_fallback = all(each.implied for each in due) and any(each.is_placed for each in memory.conditions)
    if not is_a_fallback or not user.whereabouts.is_shared(now) or not due[0].next_at:
        return None
    evening = instant(datetime.combine(wall_clock(due[0].next_at, user.zone), lifecycle.LAST_CHANCE), user.zone)
    return evening if evening > now else None


def _left_to_the_brief(user: User, memory: Memory, now: datetime) -> datetime | None:
    """What has no time waits for today's brief, which takes it over. Should that not come, it still rings."""
    if user.brief_at is None or user.habits.brief is None or user.is_private or not day.has_no_time(memory):
        return None
    brief = instant(datetime.combine(wall_clock(now, user.zone), user.habits.brief), user.zone)
    return brief + BRIEF_IS_SENT_WITHIN if user.brief_at <= brief and now < brief + BRIEF_IS_SENT_WITHIN else None
