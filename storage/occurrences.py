"""Firings, and what became of them."""

from collections.abc import Collection
from dataclasses import asdict, fields

from domain.memory import Occurrence, Outcome
from storage.codec import LARGEST_ID
from storage.database import Topic, touch
from storage.tables import OccurrenceRow, OutboxRow

_FIELDS = tuple(field.name for field in fields(Occurrence))


async def _matching(**conditions: object) -> list[Occurrence]:
    rows = await OccurrenceRow.filter(**conditions).values(*_FIELDS)
    return [Occurrence(outcome=Outcome(row.pop("outcome")), **row) for row in rows]


async def open_for(memory_ids: Collection[int]) -> dict[int, Occurrence]:
    return {each.memory_id: each for each in await _matching(memory_id__in=memory_ids, outcome=Outcome.OPEN)}


async def load(user_id: int, ids: Collection[int]) -> dict[int, Occurrence]:
    possible = [key for key in ids if 0 < key <= LARGEST_ID]
    return {each.id: each for each in await _matching(user_id=user_id, id__in=possible)}


async def save(user_id: int, occurrence: Occurrence) -> None:
    values = asdict(occurrence)
    key = values.pop("id")
    if not await OccurrenceRow.filter(id=key).update(**values):
        await OccurrenceRow.create(id=key, user_id=user_id, **values)
    if occurrence.again_at:
        touch(Topic.CLOCK)
    if occurrence.again_at and occurrence.snoozed:
        await OutboxRow.filter(occurrence_id=key, sent_at=None).delete()  # a held ping gives way to the snooze


async def close(ids: Collection[int], outcome: Outcome) -> None:
    await OccurrenceRow.filter(id__in=ids).update(outcome=outcome, again_at=None)
