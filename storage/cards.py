"""The light rows from which a user's search index is built, and their vectors."""

import asyncio
from collections.abc import AsyncIterator, Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
from pydantic_core import from_json

from domain.memory import MemoryType, Status
from domain.ranking import Scores
from storage import sql
from storage.memories import chunks
from storage.tables import MemoryRow

MOST_THOUGHTS = 1000
PAGE = 1000
_SELECT = (
    "SELECT id, number, type, status, text, said_at, replaced_by, part_of, detail, embedding, embedding_model"
    " FROM memories"
)


@dataclass(frozen=True, kw_only=True, slots=True)
class Card:
    id: int
    number: int
    type: MemoryType
    status: Status
    text: str
    said_at: datetime
    people: tuple[str, ...]
    subject: str
    attribute: str
    valid_until: datetime | None
    replaced_by: int | None
    part_of: int | None = None
    came_along_at: datetime | None
    vector: Scores | None
    embedding_model: str


def _card(row: Any) -> Card:
    detail = from_json(row["detail"])
    return Card(
        id=row["id"],
        number=row["number"],
        type=MemoryType(row["type"]),
        status=Status(row["status"]),
        text=row["text"],
        said_at=sql.moment(row["said_at"]),
        people=tuple(detail["people"]),
        subject=detail["subject"],
        attribute=detail["attribute"],
        valid_until=sql.moment(detail.get("valid_until")),
        replaced_by=row["replaced_by"],
        part_of=row["part_of"],
        came_along_at=sql.moment(detail.get("came_along_at")),
        vector=np.frombuffer(row["embedding"], "<f2").astype(np.float32) if row["embedding"] else None,
        embedding_model=row["embedding_model"],
    )


async def _cards(rows: Sequence[Any]) -> list[Card]:
    return await asyncio.to_thread(lambda: list(map(_card, rows))) if len(rows) > 100 else list(map(_card, rows))


async def changed_since(user_id: int, revision: int) -> AsyncIterator[list[Card]]:
    """In pages, the oldest memory first, so that no one query holds the database for long."""
    rows = await sql.rows(f"SELECT id FROM memories WHERE user_id = {user_id:d} AND revision > {revision:d}")
    for some in chunks(sorted(key for (key,) in rows), PAGE):
        yield sorted(await of(some), key=lambda card: card.id)


async def of(ids: Collection[int]) -> list[Card]:
    return await _cards(await sql.rows_among(f"{_SELECT} WHERE id IN ?", ids))


async def thoughts(user_id: int) -> list[Card]:
    are_live_thoughts = f"type = '{MemoryType.THOUGHT}' AND status IN ('{Status.ACTIVE}', '{Status.DORMANT}')"
    query = f"{_SELECT} WHERE user_id = ? AND {are_live_thoughts} ORDER BY said_at DESC LIMIT {MOST_THOUGHTS}"
    return await _cards(await sql.rows(query, user_id))


async def notes(user_id: int, *, after: int = 0, up_to: int | None = None, limit: int) -> list[Card]:
    """Active thoughts and facts, by number: the first after one, or the last up to one."""
    are_notes = f"type IN ('{MemoryType.THOUGHT}', '{MemoryType.KNOWLEDGE}') AND status = '{Status.ACTIVE}'"
    among = f"number > {after:d} ORDER BY number" if up_to is None else f"number <= {up_to:d} ORDER BY number DESC"
    return await _cards(
        await sql.rows(f"{_SELECT} WHERE user_id = ? AND {are_notes} AND {among} LIMIT {limit:d}", user_id)
    )


async def lacking_vectors(model: str, limit: int) -> tuple[int, list[Card]] | None:
    """A user's id, and some of their memories that `model` has not seen. New ones come before another model's."""
    # Ranges, since no index serves "not equal".
    for rows in (
        MemoryRow.filter(embedding_model="").order_by("-id"),
        MemoryRow.filter(embedding_model__lt=model).order_by("embedding_model"),
        MemoryRow.filter(embedding_model__gt=model).order_by("embedding_model"),
    ):
        if found := await rows.limit(limit).values_list("id", "user_id"):
            return found[0][1], await of([key for key, user_id in found if user_id == found[0][1]])
    return None


async def save_vectors(pairs: Sequence[tuple[Card, Scores | None]], model: str, revision: int) -> None:
    """A memory that has changed meanwhile is left for the next round."""
    await sql.for_each(
        "UPDATE memories SET embedding = ?, embedding_model = ?, revision = ? WHERE id = ? AND text = ? AND status = ?",
        (
            (
                None if vector is None else vector.astype("<f2").tobytes(),
                model,
                revision,
                each.id,
                each.text,
                each.status,
            )
            for each, vector in pairs
        ),
    )
