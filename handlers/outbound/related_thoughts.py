"""The THOUGHTs that come along under a ping. An unrelated one is worse than none."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from domain.links import SEEN_BY_A_MODEL, joined_to
from domain.memory import Memory
from domain.ranking import timeliness
from domain.user import User
from storage import cards, links, memories
from storage.cards import Card
from understanding.keywords import words_in_common

RESTS = timedelta(days=7)
RELATED = (0.23, 0.36)  # what the first must reach, and the second


def _closeness(thought: Card, task: Card) -> float:
    """With no vectors to compare, it takes two words in common."""
    if thought.vector is None or task.vector is None or thought.embedding_model != task.embedding_model:
        return 0.15 * words_in_common(thought.text, task.text)
    similarity = float(thought.vector @ task.vector)
    return similarity + 0.1 * min(2, words_in_common(thought.text, task.text)) if similarity > 0.1 else similarity


async def related(user: User, rung: Sequence[Memory], now: datetime) -> list[Memory]:
    held = [] if user.is_private else await cards.thoughts(user.id)
    rested = [each for each in held if each.came_along_at is None or now - each.came_along_at >= RESTS]
    if not rested:
        return []
    tasks = await cards.of([memory.id for memory in rung])
    scored = [(max((_closeness(each, task) for task in tasks), default=0), each) for each in rested]
    fitting = [pair for pair in scored if pair[0] >= RELATED[1]]
    fitting = fitting or [pair for pair in [max(scored, key=lambda pair: pair[0])] if pair[0] >= RELATED[0]]
    fitting.sort(key=lambda pair: timeliness(pair[0], now - pair[1].said_at), reverse=True)
    ids = [card.id for _, card in fitting]
    if (
        len(ids) == 1 and fitting[0][0] >= RELATED[1]
    ):  # a thought that surely belongs may bring one that a model joined to it
        joined = joined_to(ids[0], await links.of(user.id, SEEN_BY_A_MODEL))
        ids += [each.id for each in rested if each.id in joined]
    return await memories.load(user.id, ids[: len(RELATED)])


async def mark_shown(user: User, ids: Sequence[int], now: datetime) -> User:
    for thought in await memories.load(user.id, ids):
        user = replace(user, revision=user.revision + 1)
        await memories.update(user.id, thought, replace(thought, came_along_at=now), user.revision)
    return user
