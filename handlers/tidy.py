"""The nightly pass. It says nothing, changes none of the user's words, and can stop after any step."""

import asyncio
from collections import Counter
from dataclasses import replace
from datetime import datetime, time, timedelta
from functools import partial
from zoneinfo import ZoneInfo

import numpy as np

from domain import lifecycle, links
from domain.links import Link
from domain.memory import RECALLABLE
from domain.recurrence import instant, wall_clock
from domain.user import User
from handlers.services import Services
from handlers.turn import Turn
from storage import cards, memories, upkeep, users
from storage import links as stored_links
from storage.cards import Card
from storage.upkeep import Pass

BEGINS = time(3, 30)
MOST_LINKED = 5000  # the newest; comparing each with each takes a second or so


def _next_night(now: datetime, zone: ZoneInfo) -> datetime:
    wall = wall_clock(now, zone)
    return instant(datetime.combine(wall.date() + timedelta(days=wall.time() >= BEGINS), BEGINS), zone)


async def step(services: Services, zone: ZoneInfo) -> datetime:
    """One user, or one batch of old rows. Returns when there is more to do."""
    database, now = services.database, services.clock()
    state, tonight = await upkeep.tidy_pass(), _next_night(now, zone)
    if state and now < state.due_at <= tonight:
        return state.due_at
    if state is None or state.due_at > tonight:  # the first start, or the clock was set back
        after = Pass(tonight)
    elif user_id := await upkeep.user_after(state.done_up_to):
        await _age(services, user_id)
        await _link(services, user_id)
        after = replace(state, done_up_to=user_id)
    elif await database.transact(lambda: upkeep.prune(now)):
        return now
    else:
        await upkeep.scrub()
        after = Pass(tonight)
    await database.transact(lambda: upkeep.save_pass(after))
    return after.due_at


async def _age(services: Services, user_id: int) -> None:
    now = services.clock()

    async def work(ids: list[int]) -> None:
        if user := await users.lock(user_id):
            turn = Turn.unprompted(user, now)
            for memory in await turn.load(*ids):
                if memory.is_live and (aged := lifecycle.aged(memory, now)) != memory:
                    await turn.change(memory, aged, undoable=False)
            await turn.finish()

    for some in memories.chunks(await memories.may_have_aged(user_id, now - lifecycle.DORMANT_AFTER), 50):
        await services.database.transact(partial(work, some))


def _derived(found: list[Card]) -> list[Link]:
    current = [card for card in found if card.status in RECALLABLE and not card.replaced_by and card.vector is not None]
    # In the middle of a change of model there are vectors of two kinds, which cannot be compared.
    models = Counter(card.embedding_model for card in current).most_common(1)
    usable = sorted((card for card in current if card.embedding_model == models[0][0]), key=lambda card: card.said_at)
    ids, types, vectors = ([getattr(card, key) for card in usable[-MOST_LINKED:]] for key in ("id", "type", "vector"))
    return links.derive(ids, types, np.array(vectors, np.float32))


async def links_of(user: User) -> list[Link]:
    """Those of the last pass if nothing has changed since, and otherwise derived afresh."""
    if user.linked_revision == user.revision:
        return await stored_links.of(user.id)
    return await asyncio.to_thread(_derived, await cards.changed_since(user.id, -1))


async def _link(services: Services, user_id: int) -> None:
    seen = await users.get(user_id)
    if seen is None or seen.linked_revision == seen.revision:
        return
    derived = await links_of(seen)

    async def save() -> None:
        user = await users.lock(user_id)
        if user and user.erasures == seen.erasures:
            await stored_links.replace_all(user_id, derived)
            await users.save(replace(user, linked_revision=seen.revision))

    await services.database.transact(save)
