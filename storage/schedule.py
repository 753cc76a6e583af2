"""The scheduler's queue: triggers and occurrences whose time has come, read and advanced in batches."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from domain.memory import Memory, Occurrence, Outcome, Trigger
from storage import memories, occurrences, sql
from storage.tables import OccurrenceRow, TriggerRow, UserRow, first_in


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
    queues = ((TriggerRow, "next_at"), (OccurrenceRow, "again_at"), (UserRow, "sharing_until"))
    return min(filter(None, [await first_in(table, column) for table, column in queues]), default=None)


async def due(now: datetime, limit: int) -> dict[int, int]:
    """The user of each memory that has something due."""
    triggers = TriggerRow.filter(next_at__lte=now).order_by("next_at").limit(limit)
    again = OccurrenceRow.filter(again_at__lte=now).order_by("again_at").limit(limit)
    return dict([*await triggers.values_list("memory_id", "user_id"), *await again.values_list("memory_id", "user_id")])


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
        await sql.rows(f"UPDATE triggers SET next_at = ? WHERE id IN {sql.among(ids)}", next_at)
    if overtaken:
        await occurrences.close(overtaken, Outcome.PASSED)
    await occurrences.add(opened)
