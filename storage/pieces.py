"""The record that makes an import all or nothing, though it is written and removed in many short transactions."""

import json
from collections.abc import Iterable

from storage import memories
from storage.database import Topic, touch
from storage.tables import PieceRow

SIZE = 100  # memories


async def add(user_id: int, memory_ids: Iterable[int]) -> None:
    await PieceRow.create(user_id=user_id, is_doomed=False, memory_ids=json.dumps(list(memory_ids)))


async def keep(user_id: int) -> None:
    """The import is complete."""
    await PieceRow.filter(user_id=user_id, is_doomed=False).delete()


async def doom(user_id: int, memory_ids: Iterable[int]) -> None:
    await PieceRow.bulk_create(
        PieceRow(user_id=user_id, is_doomed=True, memory_ids=json.dumps(some))
        for some in memories.chunks(memory_ids, SIZE)
    )
    touch(Topic.PIECES)


async def give_up(user_id: int) -> None:
    await PieceRow.filter(user_id=user_id).update(is_doomed=True)
    touch(Topic.PIECES)


async def any_of(user_id: int) -> bool:
    return await PieceRow.exists(user_id=user_id)


async def user_with_doomed() -> int | None:
    row = await PieceRow.filter(is_doomed=True).first()
    return row.user_id if row else None


async def take_doomed(user_id: int) -> list[int] | None:
    if (row := await PieceRow.filter(user_id=user_id, is_doomed=True).order_by("-id").first()) is None:
        return None
    await row.delete()
    return list(json.loads(row.memory_ids))
