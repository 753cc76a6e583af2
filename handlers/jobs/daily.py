"""What comes round by the day and is no ping: a brief, and the end of a pause. Each is a transaction of its own."""

from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial

from domain import day, lifecycle
from domain.buttons import OnMemory
from domain.memory import Memory, Occurrence, Status
from domain.recurrence import wall_clock
from handlers.answers import days
from handlers.triggers import calendar
from handlers.wording import memories as wording
from handlers.work import Work
from storage import memories, schedule, users
from storage.codec import new_id
from storage.database import Database

TOO_LATE_FOR_A_BRIEF = timedelta(hours=4)
RESUMED_AT_ONCE, MOST_BUTTONS = 50, 6


async def do_next(database: Database, now: datetime) -> bool:
    """False if nothing is due. Pauses end first, so that the brief has what is back."""
    if over := await schedule.pauses_over(now, RESUMED_AT_ONCE):
        await database.transact(partial(_resume, *over, now))
    elif user_id := await schedule.user_to_brief(now):
        await database.transact(partial(_brief, user_id, now))
    else:
        return False
    return True


async def _resume(user_id: int, ids: list[int], now: datetime) -> None:
    """In silence, and as of the moment that was set: what fell due since then rings late."""
    if user := await users.lock(user_id):
        work = Work(user, now)
        for memory in await work.load(*ids):
            if memory.paused_until and memory.paused_until <= now:
                back = lifecycle.resumed(memory, user.zone, memory.paused_until - lifecycle.MOMENT)
                await work.change(
                    memory,
                    back if memory.status is Status.PAUSED else replace(memory, paused_until=None),
                    undoable=False,
                )
        await work.finish()


async def _brief(user_id: int, now: datetime) -> None:
    user = await users.lock(user_id)
    if user is None or user.brief_at is None or user.brief_at > now:
        return
    work = Work(replace(user, brief_at=user.habits.next_brief(user.zone, after=now)), now)
    work.reply.is_brief = True
    if not (user.is_private or user.is_out or now - user.brief_at > TOO_LATE_FOR_A_BRIEF):
        is_evening = wall_clock(user.brief_at, user.zone).time() == user.habits.evening_brief != user.habits.brief
        await (_look_at_tomorrow(work, user.brief_at) if is_evening else _look_at_today(work))
    if work.reply.shown:
        dialogue = replace(work.user.dialogue, focus=tuple(work.reply.shown), focus_at=now)
        work.user = replace(work.user, dialogue=dialogue)
    await work.finish()


async def _look_at_today(work: Work) -> None:
    today = await days.today(work)
    untimed = days.say_day(work, days.heading(work), today.coming, today.untimed, await days.booked_today(work))
    for memory in untimed:
        await work.change(memory, _as_rung(memory, work.now), undoable=False)
    named = [OnMemory("done", each.id).button(f"✓ {wording.name(each)}") for each in untimed[:MOST_BUTTONS]]
    for pair in memories.chunks(named, 2):
        work.reply.offer(*pair)
    days.say_slipped(work, today.slipped)


def _as_rung(memory: Memory, now: datetime) -> Memory:
    """The brief stands in for its ping."""
    clock = memory.clock
    if clock is None or clock.next_at is None:
        return memory
    rung = Occurrence(id=new_id(), memory_id=memory.id, trigger_id=clock.id, due_at=now, pinged_at=now)
    return replace(memory.with_trigger(clock, replace(clock, next_at=None)), open=lifecycle.pinged(memory, rung, now))


async def _look_at_tomorrow(work: Work, evening: datetime) -> None:
    zone = work.user.zone
    start, end = day.start_of(evening, zone, 1), day.start_of(evening, zone, 2)
    due = day.between(await days.reminders_by(work, end), start, end, zone)
    timed = [pair for pair in due if not day.has_no_time(pair[1])]
    heading = days.heading(work, days_ahead=int(work.now < start))
    untimed = [memory for _, memory in due if day.has_no_time(memory)]
    days.say_day(work, heading, timed, untimed, await calendar.between(work, start, end))
