"""Firings, and what became of them."""

from collections.abc import Collection, Iterable
from datetime import datetime
from typing import Any

from domain.memory import Occurrence, Outcome
from storage import sql
from storage.codec import LARGEST_ID
from storage.database import Topic, touch
from storage.tables import OccurrenceRow, OutboxRow

_COLUMNS = "id, memory_id, trigger_id, due_at, outcome, pinged_at, again_at, snoozed, nags, answered_at"


def _occurrence(row: Any) -> Occurrence:
    return Occurrence(
        id=row["id"],
        memory_id=row["memory_id"],
        trigger_id=row["trigger_id"],
        due_at=sql.moment(row["due_at"]),
        outcome=Outcome(row["outcome"]),
        pinged_at=sql.moment(row["pinged_at"]),
        again_at=sql.moment(row["again_at"]),
        snoozed=bool(row["snoozed"]),
        nags=row["nags"],
        answered_at=sql.moment(row["answered_at"]),
        by=row["answered_by"] or "",
    )


async def _where(condition: str, ids: Iterable[int], *values: object) -> list[Occurrence]:
    query = f"SELECT {_COLUMNS}, answered_by FROM occurrences WHERE {condition}"
    return list(map(_occurrence, await sql.rows_among(query, ids, *values)))


async def open_for(memory_ids: Collection[int]) -> dict[int, Occurrence]:
    found = await _where(f"outcome = '{Outcome.OPEN}' AND memory_id IN ?", memory_ids)
    return {each.memory_id: each for each in found}


async def latest(memory_id: int, *, that_rang: bool = False) -> Occurrence | None:
    theirs = OccurrenceRow.filter(memory_id=memory_id)
    rows = (
        await (theirs.filter(trigger_id__isnull=False) if that_rang else theirs).order_by("-due_at").limit(1).values()
    )
    return _occurrence(rows[0]) if rows else None


async def load(user_id: int, ids: Collection[int]) -> dict[int, Occurrence]:
    possible = (key for key in ids if 0 < key <= LARGEST_ID)
    return {each.id: each for each in await _where("user_id = ? AND id IN ?", possible, user_id)}


def _values(occurrence: Occurrence) -> dict[str, object]:
    """In the order of `_COLUMNS`."""
    return {
        "id": occurrence.id,
        "memory_id": occurrence.memory_id,
        "trigger_id": occurrence.trigger_id,
        "due_at": occurrence.due_at,
        "outcome": occurrence.outcome,
        "pinged_at": occurrence.pinged_at,
        "again_at": occurrence.again_at,
        "snoozed": occurrence.snoozed,
        "nags": occurrence.nags,
        "answered_at": occurrence.answered_at,
    }


async def add(opened: Iterable[tuple[int, Occurrence]]) -> None:
    """Each with its user's id."""
    rows = ((user_id, *_values(each).values()) for user_id, each in opened)
    await sql.insert("occurrences", f"user_id, {_COLUMNS}", rows)


async def save(user_id: int, occurrence: Occurrence) -> None:
    values = _values(occurrence)
    key = values.pop("id")
    if not await OccurrenceRow.filter(id=key).update(**values):
        await add([(user_id, occurrence)])
    if occurrence.again_at:
        touch(Topic.CLOCK)
    if occurrence.again_at and occurrence.snoozed:
        await OutboxRow.filter(occurrence_id=key, sent_at=None).delete()  # a held ping gives way to the snooze


async def close(ids: Collection[int], outcome: Outcome, answered_at: datetime | None = None, by: str = "") -> None:
    answer = {"outcome": outcome, "answered_at": answered_at, "answered_by": by or None}
    await OccurrenceRow.filter(id__in=ids).update(again_at=None, **answer)


async def remove(ids: Collection[int]) -> None:
    await OccurrenceRow.filter(id__in=ids).delete()


async def unskip(memory_id: int, since: datetime) -> None:
    await OccurrenceRow.filter(memory_id=memory_id, outcome=Outcome.SKIPPED, due_at__gte=since).delete()


async def unlog(memory_id: int, since: datetime | None) -> None:
    """Takes out the answers that were given ahead of their time, from that time on."""
    logged = OccurrenceRow.filter(memory_id=memory_id, trigger_id=None, outcome__not=Outcome.OPEN)
    await (logged.filter(due_at__gte=since) if since else logged).delete()
