"""The nightly pass. It says nothing, changes none of the user's words, and can stop after any step."""

import asyncio
import logging
from dataclasses import replace
from datetime import datetime, time, timedelta
from functools import partial
from zoneinfo import ZoneInfo

from domain import day, lifecycle
from domain.memory import Status
from domain.recurrence import instant, wall_clock
from handlers.jobs import linking
from handlers.search import themes
from handlers.services import Services
from handlers.work import Work
from storage import copies, memories, schedule, upkeep, users
from storage.database import Database
from storage.upkeep import Pass

log = logging.getLogger(__name__)
BEGINS = time(3, 30)
LULL, WAITS_FOR_A_LULL = timedelta(seconds=30), timedelta(hours=1)  # rewriting the file holds the database


def _next_night(now: datetime, zone: ZoneInfo) -> datetime:
    wall = wall_clock(now, zone)
    return instant(datetime.combine(wall.date() + timedelta(days=wall.time() >= BEGINS), BEGINS), zone)


async def step(services: Services, zone: ZoneInfo, *, with_copy: bool = False) -> datetime:
    """One user, or one batch of old rows. Returns when there is more to do."""
    database, now = services.database, services.clock()
    state, tonight = await upkeep.tidy_pass(), _next_night(now, zone)
    if state and now < state.due_at <= tonight:
        return state.due_at
    if state is None or state.due_at > tonight:  # the first start, or the clock was set back
        after = Pass(tonight)
    elif user_id := await upkeep.user_after(state.done_up_to):
        await _age(services, user_id)
        await themes.refresh(services, user_id)
        await linking.step(services, user_id)
        after = replace(state, done_up_to=user_id)
    elif await database.transact_politely(lambda: upkeep.prune(now)):
        return now
    elif now < state.due_at + WAITS_FOR_A_LULL and await upkeep.owes_scrub() and not await _is_a_lull(now):
        return now + LULL
    else:
        await upkeep.scrub()
        if with_copy:
            await _copy(database)
        after = Pass(tonight)
    await database.transact(lambda: upkeep.save_pass(after))
    return after.due_at


async def _is_a_lull(now: datetime) -> bool:
    coming = await schedule.earliest()
    return coming is None or coming > now + LULL


async def _copy(database: Database) -> None:
    try:
        if database.path:
            await asyncio.to_thread(copies.take, database.path, "night")
    except Exception as error:
        database.note(error)
        log.error("Tonight's copy of the database failed: %s", error)


async def _age(services: Services, user_id: int) -> None:
    now = services.clock()

    async def age(ids: list[int]) -> None:
        if user := await users.lock(user_id):
            work = Work(user, now)
            for memory in await work.load(*ids):
                is_over = day.has_passed(memory, user.zone, now - day.CLOSES_AFTER) and not memory.repeats
                aged = lifecycle.closed(memory, Status.DONE) if is_over else lifecycle.aged(memory, now)
                if memory.is_live and aged != memory:
                    await work.change(memory, aged, undoable=False)
            await work.finish()

    for some in memories.chunks(await memories.may_have_aged(user_id, now - lifecycle.DORMANT_AFTER), 50):
        await services.database.transact_politely(partial(age, some))
