"""The heads of a user's lists and projects, and what is part of each."""

from collections.abc import Collection
from dataclasses import dataclass

from tortoise.functions import Count
from tortoise.queryset import QuerySet

from domain.memory import LIVE, Grouping, Status
from storage.tables import MemoryRow, TriggerRow

MOST_HEADS = 200


@dataclass(frozen=True)
class Head:
    id: int
    name: str
    kind: Grouping
    is_live: bool
    left: int  # members that are open


async def heads(user_id: int) -> list[Head]:
    """The newest first. One that was cancelled counts only while something in it is open."""
    theirs = MemoryRow.filter(user_id=user_id, gathers__in=list(Grouping))
    rows = sorted(await theirs.values_list("id", "text", "gathers", "status"), reverse=True)[:MOST_HEADS]
    if not rows:
        return []
    members = MemoryRow.filter(part_of__in=[row[0] for row in rows], status__in=list(LIVE))
    left = dict(await members.annotate(n=Count("id")).group_by("part_of").values_list("part_of", "n"))
    return [
        Head(key, text, Grouping(kind), status in LIVE, left.get(key, 0))
        for key, text, kind, status in rows
        if status != Status.ARCHIVED or key in left
    ]


def _members(head_ids: Collection[int], statuses: Collection[Status]) -> QuerySet[MemoryRow]:
    return MemoryRow.filter(part_of__in=list(head_ids), status__in=list(statuses))


async def members(head_ids: Collection[int], statuses: Collection[Status] = LIVE) -> dict[int, str]:
    """Their texts by id, in the order in which they were said."""
    return dict(await _members(head_ids, statuses).order_by("number").values_list("id", "text"))


async def count(head_id: int, statuses: Collection[Status] = LIVE) -> int:
    return await _members([head_id], statuses).count()


async def tied(head_id: int) -> list[int]:
    """The ids of the steps that may have a time counted from it."""
    rows = TriggerRow.filter(
        memory__part_of=head_id, memory__status__in=[*LIVE, Status.PAUSED], detail__contains='"tie":'
    )
    return [key for (key,) in await rows.order_by("memory_id").values_list("memory_id")]
