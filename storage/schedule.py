"""The scheduler's queue: triggers and occurrences whose time has come, read and advanced in batches."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime

from domain.memory import Memory, Occurrence, Outcome, Trigger
from storage import memories, occurrences
from storage.tables import LONG_AGO, MemoryRow, OccurrenceRow, TriggerRow


@dataclass(frozen=True, kw_only=True)
class Firing:
    user_id: int
    before: Memory
    triggers: tuple[Trigger, ...]
    occurrence: Occurrence


async def earliest() -> datetime | None:
    moments = [
        *await TriggerRow.filter(next_at__gte=LONG_AGO).order_by("next_at").limit(1).values_list("next_at"),
        *await OccurrenceRow.filter(again_at__gte=LONG_AGO).order_by("again_at").limit(1).values_list("again_at"),
    ]
    return min((moment for (moment,) in moments), default=None)


async def due(now: datetime, limit: int) -> dict[int, int]:
    """The user of each memory that has something due."""
    triggers = TriggerRow.filter(next_at__lte=now).order_by("next_at").limit(limit)
    again = OccurrenceRow.filter(again_at__lte=now).order_by("again_at").limit(limit)
    return dict([*await triggers.values_list("memory_id", "user_id"), *await again.values_list("memory_id", "user_id")])


async def load(memory_ids: Collection[int]) -> list[Memory]:
    return await memories.whole(MemoryRow.filter(id__in=memory_ids).order_by("id"))


async def record(firings: Sequence[Firing]) -> None:
    advanced: dict[datetime | None, list[int]] = defaultdict(list)
    overtaken, opened = [], []
    for firing in firings:
        for old, new in zip(firing.before.triggers, firing.triggers, strict=True):
            if old.next_at != new.next_at:
                advanced[new.next_at].append(new.id)
        if firing.before.open and firing.before.open.id == firing.occurrence.id:
            await occurrences.save(firing.user_id, firing.occurrence)
            continue
        overtaken += [firing.before.open.id] if firing.before.open else []
        opened.append(OccurrenceRow(user_id=firing.user_id, **asdict(firing.occurrence)))
    for next_at, ids in advanced.items():
        await TriggerRow.filter(id__in=ids).update(next_at=next_at)
    if overtaken:
        await occurrences.close(overtaken, Outcome.PASSED)
    if opened:
        await OccurrenceRow.bulk_create(opened)
