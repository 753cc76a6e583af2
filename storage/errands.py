"""Which memory is whose copy of which. Nothing else leads from one user's memories to another's."""

from collections import defaultdict
from collections.abc import Collection

from domain.memory import LIVE, Status
from storage.memories import chunks
from storage.tables import ErrandRow


async def add(original_id: int, copy_id: int) -> None:
    await ErrandRow.create(original_id=original_id, copy_id=copy_id)


async def twins(user_id: int, memory_ids: Collection[int] | None = None) -> dict[int, list[int]]:
    """The other side of those memories, or of all of this user's, by the user who holds it."""
    found: dict[int, list[int]] = defaultdict(list)
    for own, other in (("original", "copy"), ("copy", "original")):
        theirs = ErrandRow.filter(**{f"{own}__user_id": user_id})
        parts = [theirs] if memory_ids is None else [theirs.filter(**{f"{own}_id__in": c}) for c in chunks(memory_ids)]
        for rows in parts:
            for holder, key in await rows.values_list(f"{other}__user_id", f"{other}_id"):
                found[holder].append(key)
    return dict(found)


async def count_open(sender_id: int, recipient_id: int) -> int:
    theirs = ErrandRow.filter(original__user_id=sender_id, copy__user_id=recipient_id)
    return await theirs.filter(copy__status__in=[*LIVE, Status.PAUSED]).count()
