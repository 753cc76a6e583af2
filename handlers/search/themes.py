"""The links between a user's memories, derived from their vectors, with those that a model saw."""

import asyncio
from collections import Counter
from dataclasses import replace

import numpy as np

from domain import links
from domain.links import Link
from domain.memory import RECALLABLE
from domain.user import User
from handlers.services import Services
from storage import cards, users
from storage import links as stored_links
from storage.cards import Card

MOST_LINKED = 5000  # the newest; comparing each with each takes a second or so


def _derived(found: list[Card]) -> list[Link]:
    current = [card for card in found if card.status in RECALLABLE and not card.replaced_by and card.vector is not None]
    # In the middle of a change of model there are vectors of two kinds, which cannot be compared.
    models = Counter(card.embedding_model for card in current).most_common(1)
    usable = sorted((card for card in current if card.embedding_model == models[0][0]), key=lambda card: card.said_at)
    ids, types, vectors = ([getattr(card, key) for card in usable[-MOST_LINKED:]] for key in ("id", "type", "vector"))
    return links.derive(ids, types, np.array(vectors, np.float32))


async def links_of(user: User) -> list[Link]:
    return links.with_seen(await _by_likeness(user), await stored_links.of(user.id, links.SEEN_BY_A_MODEL))


async def _by_likeness(user: User) -> list[Link]:
    """Those of the last pass if nothing has changed since, and otherwise derived afresh."""
    if user.linked_revision == user.revision:
        return await stored_links.of(user.id, stored_links.DERIVED)
    found = [card async for page in cards.changed_since(user.id, -1) for card in page]
    return await asyncio.to_thread(_derived, found)


async def refresh(services: Services, user_id: int) -> None:
    seen = await users.get(user_id)
    if seen is None or seen.linked_revision == seen.revision:
        return
    derived = await _by_likeness(seen)

    async def save() -> None:
        user = await users.lock(user_id)
        if user and user.erasures == seen.erasures:
            await stored_links.remove(user_id, stored_links.DERIVED)
            await stored_links.add(user_id, derived)
            await users.save(replace(user, linked_revision=seen.revision))

    await services.database.transact(save)
