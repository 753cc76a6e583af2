"""In the nightly pass, the language model is shown a user's new thoughts and facts beside a few older ones."""

import asyncio
from dataclasses import replace
from functools import partial

from domain.links import SEEN_BY_A_MODEL, Link
from domain.memory import MemoryType
from domain.user import User
from handlers.account import limits
from handlers.services import Services
from handlers.work import Work
from storage import cards, links, users
from storage.cards import Card
from understanding.keywords import words_in_common
from understanding.text import fold, pattern

NEW_AT_ONCE, OLDER_SEARCHED, MOST_CALLS = 12, 1000, 3
NEAREST, LATEST = 2, 12  # older notes for each new one, and older thoughts whatever they are about
_SECRET = pattern(r"pass(?:word|code|phrase|port)|\b(?:pw|pin|code)\b|密码|口令|护照|身份证|[卡账]号|\d[\d -]{3,}\d")


def _may_be_shown(card: Card) -> bool:
    """A code or a long number joins nothing, so it has no reason to leave."""
    return not card.replaced_by and not _SECRET.search(fold(card.text))


def _likeness(one: Card, other: Card) -> float:
    if one.vector is None or other.vector is None or one.embedding_model != other.embedding_model:
        return 0.1 * words_in_common(one.text, other.text)
    return float(one.vector @ other.vector)


def _beside(new: list[Card], older: list[Card]) -> list[Card]:
    nearest = (sorted(older, key=partial(_likeness, each), reverse=True)[:NEAREST] for each in new)
    latest = [each for each in older if each.type is MemoryType.THOUGHT][:LATEST]
    return sorted(
        {each.id: each for some in (*nearest, latest) for each in some}.values(), key=lambda each: each.number
    )


async def step(services: Services, user_id: int) -> None:
    for _ in range(MOST_CALLS):
        user = await users.get(user_id)
        if user and user.linked_up_to and not services.reader.can_link:
            await services.database.transact(partial(_switch_off, services, user_id))
        if user is None or user.is_private or user.is_out or not services.reader.can_link:
            return
        if not (limits.may_use_model(user, services) and await _link_next(services, user)):
            return


async def _link_next(services: Services, seen: User) -> bool:
    """False if there is no more to do tonight."""
    batch = await cards.notes(seen.id, after=seen.linked_up_to, limit=NEW_AT_ONCE)
    if not batch:
        return False
    new = list(filter(_may_be_shown, batch))
    held = await cards.notes(seen.id, up_to=seen.linked_up_to, limit=OLDER_SEARCHED)
    older = await asyncio.to_thread(_beside, new, list(filter(_may_be_shown, held)))
    is_worth_asking = (
        len(new + older) > 1 and any(each.type is MemoryType.THOUGHT for each in new + older) and bool(new)
    )
    found: list[Link] | None = []
    if is_worth_asking:
        found = await services.reader.link(*({each.id: each.text for each in some} for some in (new, older)))

    async def save() -> None:
        if (user := await users.lock(seen.id)) is None:
            return
        user = limits.after_a_model_read(user, services.clock()) if is_worth_asking else user
        if found is not None and (user.erasures, user.linked_up_to) == (seen.erasures, seen.linked_up_to):
            await links.add(user.id, found)
            user = replace(user, linked_up_to=batch[-1].number)
        await users.save(user)

    await services.database.transact(save)
    return found is not None


async def start_afresh(work: Work) -> None:
    await links.remove(work.user.id, SEEN_BY_A_MODEL)
    work.user = replace(work.user, linked_up_to=0)


async def _switch_off(services: Services, user_id: int) -> None:
    if user := await users.lock(user_id):
        await start_afresh(work := Work(user, services.clock()))
        await work.finish()
