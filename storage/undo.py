"""What each step changed, so that it can be taken back."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from tortoise.queryset import QuerySet

from domain.geofence import Place
from domain.habits import Habits
from domain.memory import Memory
from domain.quiet_hours import QuietHours
from storage.codec import LARGEST_ID, Codec, Shape, new_id
from storage.shapes import SHAPES
from storage.tables import UndoRow


@dataclass(frozen=True, kw_only=True)
class Change:
    """To one memory (`before` is None if the step made it), to a setting or a place, or an import."""

    before: Memory | None = None
    after: Memory | None = None
    zone_before: str | None = None
    quiet_before: QuietHours | None = None
    habits_before: Habits | None = None
    logged: tuple[int, ...] = ()  # the ids of the occurrences that were answered ahead of their time
    place_before: Place | None = None
    place_after: Place | None = None
    imported: tuple[int, ...] = ()  # memory ids


CHANGES = Codec(
    SHAPES
    | {Change: Shape("before after zone_before quiet_before place_before place_after imported habits_before logged")}
)


async def record(user_id: int, changes: Sequence[Change], now: datetime) -> int:
    step = new_id()
    await UndoRow.bulk_create(
        UndoRow(
            user_id=user_id,
            step=step,
            made_at=now,
            memory_id=each.after.id if each.after else None,
            change=CHANGES.dump(each),
        )
        for each in changes
    )
    return step


async def latest_step(user_id: int, among: Collection[int] | None = None) -> int:
    steps = UndoRow.filter(user_id=user_id)
    latest = await (steps if among is None else steps.filter(step__in=list(among))).order_by("-id").first()
    return latest.step if latest else 0


async def _taken(rows: QuerySet[UndoRow]) -> list[Change]:
    changes = [CHANGES.parse(Change, row.change) for row in await rows.order_by("id")]
    await rows.delete()
    return changes


async def take(user_id: int, step: int) -> list[Change]:
    """Removes and returns a step's changes."""
    return await _taken(UndoRow.filter(user_id=user_id, step=min(step, LARGEST_ID)))


async def of(user_id: int, step: int) -> list[Change]:
    return [
        CHANGES.parse(Change, row.change) for row in await UndoRow.filter(user_id=user_id, step=step).order_by("id")
    ]


async def take_part(user_id: int, step: int, memory_ids: Collection[int]) -> list[Change]:
    """Removes and returns what a step did to those memories."""
    return await _taken(UndoRow.filter(user_id=user_id, step=step, memory_id__in=list(memory_ids)))


async def bar(user_id: int, now: datetime) -> None:
    """Forgetting is a step too: "undo" after it must not reach past it, and earlier records may quote what went."""
    await UndoRow.filter(user_id=user_id).delete()
    await record(user_id, [Change()], now)
