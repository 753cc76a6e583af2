"""The scheduler's queue: triggers and occurrences whose time has come, read and advanced in batches."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from domain.memory import Memory, Occurrence, Outcome, Trigger
from storage import memories, occurrences, sql
from storage.tables import MemoryRow, UserRow

_QUEUES = (("triggers", "next_at"), ("occurrences", "again_at"), ("users", "sharing_until"))


@dataclass(frozen=True, kw_only=True)
class Firing:
    user_id: int
    before: Memory
    triggers: tuple[Trigger, ...]
    occurrence: Occurrence | None = None

    @property
    def is_new(self) -> bool:
        """Rather than a snooze or a nag of the occurrence that was open."""
        return self.occurrence is not None and not (self.before.open and self.before.open.id == self.occurrence.id)


async def earliest() -> datetime | None:
    return await _first_in(_QUEUES)


async def earliest_daily() -> datetime | None:
    """Of the briefs, and the ends of pauses."""
    return await _first_in((("users", "brief_at"), ("memories", "paused_until")))


async def user_to_brief(now: datetime) -> int | None:
    rows = await UserRow.filter(brief_at__lte=now).order_by("brief_at").limit(1).values_list("id")
    return rows[0][0] if rows else None


async def pauses_over(now: datetime, limit: int) -> tuple[int, list[int]] | None:
    """One user's id, and some of their memories'."""
    rows = MemoryRow.filter(paused_until__lte=now).order_by("paused_until", "user_id").limit(limit)
    found = await rows.values_list("user_id", "id")
    return (found[0][0], [key for user_id, key in found if user_id == found[0][0]]) if found else None


async def _first_in(queues: Sequence[tuple[str, str]]) -> datetime | None:
    firsts = ", ".join(f"(SELECT min({at}) FROM {table}) AS {at}" for table, at in queues)
    (row,) = await sql.rows(f"SELECT {firsts}")
    return min(map(sql.moment, filter(None, row)), default=None)


async def due(now: datetime, limit: int) -> dict[int, int]:
    """The user of each memory that has something due."""
    triggers, again = (
        f"SELECT * FROM (SELECT memory_id, user_id FROM {table} WHERE {at} <= ? ORDER BY {at} LIMIT {limit:d}) AS due"
        for table, at in _QUEUES[:2]
    )
    return {row[0]: row[1] for row in await sql.rows(f"{triggers} UNION ALL {again}", now, now)}


async def load(memory_ids: Collection[int]) -> list[Memory]:
    return await memories.by_id(sorted(memory_ids), with_evidence=False)


async def record(firings: Sequence[Firing]) -> None:
    advanced: dict[datetime | None, list[int]] = defaultdict(list)
    overtaken, opened = [], []
    for firing in firings:
        for old, new in zip(firing.before.triggers, firing.triggers, strict=True):
            if old.armed != new.armed:
                await memories.save_trigger(new)
            elif old.next_at != new.next_at:
                advanced[new.next_at].append(new.id)
        if firing.occurrence and firing.is_new:
            overtaken += [firing.before.open.id] if firing.before.open else []
            opened.append((firing.user_id, firing.occurrence))
        elif firing.occurrence:
            await occurrences.save(firing.user_id, firing.occurrence)
    for next_at, ids in advanced.items():
        await sql.rows_among("UPDATE triggers SET next_at = ? WHERE id IN ?", ids, next_at)
    if overtaken:
        await occurrences.close(overtaken, Outcome.PASSED)
    await occurrences.add(opened)
