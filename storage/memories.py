"""Memories, read and written whole: with their evidence, triggers and open occurrence."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from tortoise.expressions import Q
from tortoise.queryset import QuerySet

from domain.memory import (
    ALL_STATUSES,
    ALL_TYPES,
    Evidence,
    Memory,
    MemoryType,
    Occurrence,
    Outcome,
    Status,
    Trigger,
    TriggerKind,
)
from storage import occurrences
from storage.codec import LARGEST_ID, LARGEST_NUMBER, dump, new_id, parse
from storage.database import Topic, touch
from storage.tables import EvidenceRow, MemoryRow, TriggerRow

LIVE = (Status.ACTIVE, Status.DORMANT)
CHUNK = 500  # well inside both databases' limits on parameters
_COLUMNS = ("id", "number", "type", "status", "text")
_ELSEWHERE = (*_COLUMNS, "evidence", "triggers", "open")
_TRIGGER_COLUMNS = ("id", "kind", "next_at")


def chunks(values: Iterable[int]) -> list[list[int]]:
    listed = list(values)
    return [listed[start : start + CHUNK] for start in range(0, len(listed), CHUNK)]


async def whole(query: QuerySet[MemoryRow]) -> list[Memory]:
    rows = await query.values(*_COLUMNS, "detail")
    evidence: dict[int, list[Evidence]] = defaultdict(list)
    theirs: dict[int, list[Trigger]] = defaultdict(list)
    opened: dict[int, Occurrence] = {}
    for ids in chunks(row["id"] for row in rows):
        for said in await EvidenceRow.filter(memory_id__in=ids).order_by("said_at", "id"):
            evidence[said.memory_id].append(
                Evidence(message_key=said.message_key, quote=said.quote, said_at=said.said_at)
            )
        for row in await TriggerRow.filter(memory_id__in=ids).order_by("position"):
            theirs[row.memory_id].append(parse(Trigger, row.detail, id=row.id, kind=row.kind, next_at=row.next_at))
        opened |= await occurrences.open_for(ids)
    return [
        parse(Memory, row.pop("detail"), **row, evidence=evidence[key], triggers=theirs[key], open=opened.get(key))
        for row in rows
        # Outside a transaction, a memory may be forgotten between these queries.
        if evidence[key := row["id"]]
    ]


async def load(user_id: int, ids: Sequence[int]) -> list[Memory]:
    """In the order asked for. What is gone, or is someone else's, is left out."""
    found: dict[int, Memory] = {}
    for some in chunks(key for key in ids if 0 < key <= LARGEST_ID):
        found |= {memory.id: memory for memory in await whole(MemoryRow.filter(user_id=user_id, id__in=some))}
    return [found[key] for key in dict.fromkeys(ids) if key in found]


async def numbered(user_id: int, numbers: Collection[int]) -> list[Memory]:
    possible = [number for number in numbers if 0 < number <= LARGEST_NUMBER]
    return await whole(MemoryRow.filter(user_id=user_id, number__in=possible).order_by("number"))


def _of(user_id: int, types: Collection[MemoryType], statuses: Collection[Status]) -> QuerySet[MemoryRow]:
    return MemoryRow.filter(user_id=user_id, type__in=list(types), status__in=list(statuses))


async def of_types(user_id: int, types: Collection[MemoryType], statuses: Collection[Status] = LIVE) -> list[Memory]:
    return await whole(_of(user_id, types, statuses).order_by("number"))


async def newest(
    user_id: int, types: Collection[MemoryType], statuses: Collection[Status], *, skip: int, limit: int
) -> list[Memory]:
    return await whole(_of(user_id, types, statuses).order_by("-said_at", "-number").offset(skip).limit(limit))


async def count(
    user_id: int, types: Collection[MemoryType] = ALL_TYPES, statuses: Collection[Status] = ALL_STATUSES
) -> int:
    return await _of(user_id, types, statuses).count()


async def triggers(user_id: int, kind: TriggerKind, statuses: Collection[Status] = LIVE) -> list[tuple[int, Trigger]]:
    """Each with its memory's id: enough to choose which to load."""
    rows = TriggerRow.filter(user_id=user_id, kind=kind, memory__status__in=list(statuses)).order_by("memory_id")
    return [
        (row.pop("memory_id"), parse(Trigger, row.pop("detail"), **row))
        for row in await rows.values("memory_id", "detail", *_TRIGGER_COLUMNS)
    ]


async def mention(user_id: int, words: str, *, without: Collection[int]) -> bool:
    """Whether any memory of the user's but those was said with these words in it."""
    rows = MemoryRow.filter(Q(text__contains=words) | Q(detail__contains=words), user_id=user_id)
    return await rows.exclude(id__in=list(without)).exists()


async def made_by(user_id: int, message_key: str) -> list[Memory]:
    rows = await EvidenceRow.filter(message_key=message_key).order_by("memory_id").values_list("memory_id")
    return await load(user_id, [key for (key,) in rows])


async def message_keys(user_id: int) -> set[str]:
    return {key for (key,) in await EvidenceRow.filter(memory__user_id=user_id).values_list("message_key")}


def _values(memory: Memory, revision: int) -> dict[str, object]:
    touch(Topic.MEMORIES)
    return {
        "type": memory.type,
        "status": memory.status,
        "text": memory.text,
        "said_at": memory.said_at,
        "detail": dump(memory, without=_ELSEWHERE),
        "revision": revision,
    }


async def insert(user_id: int, memory: Memory, revision: int) -> Memory:
    row = MemoryRow(user_id=user_id, number=memory.number, **_values(memory, revision))
    await row.save()
    memory = replace(memory, id=row.id)
    await _add_evidence(memory)
    return await _add_triggers(user_id, memory)


async def update(user_id: int, old: Memory, new: Memory, revision: int, outcome: Outcome = Outcome.PASSED) -> Memory:
    """`outcome` is what becomes of the old open occurrence, if the new memory no longer has it."""
    stale = {"embedding": None, "embedding_model": ""} if new.text != old.text else {}
    await MemoryRow.filter(id=new.id).update(**_values(new, revision), **stale)
    if new.evidence != old.evidence:
        await EvidenceRow.filter(memory_id=new.id).delete()
        await _add_evidence(new)
    if new.triggers != old.triggers:
        await TriggerRow.filter(memory_id=new.id).delete()
        new = await _add_triggers(user_id, new)
    if old.open and not (new.open and new.open.id == old.open.id):
        await occurrences.close([old.open.id], outcome)
    if new.open and new.open != old.open:
        await occurrences.save(user_id, new.open)
    return new


async def _add_evidence(memory: Memory) -> None:
    await EvidenceRow.bulk_create(
        EvidenceRow(memory_id=memory.id, message_key=said.message_key, quote=said.quote, said_at=said.said_at)
        for said in memory.evidence
    )


async def _add_triggers(user_id: int, memory: Memory) -> Memory:
    memory = replace(memory, triggers=tuple(replace(each, id=each.id or new_id()) for each in memory.triggers))
    if memory.triggers:
        await TriggerRow.bulk_create(
            TriggerRow(
                id=trigger.id,
                memory_id=memory.id,
                user_id=user_id,
                kind=trigger.kind,
                position=position,
                next_at=trigger.next_at,
                detail=dump(trigger, without=_TRIGGER_COLUMNS),
            )
            for position, trigger in enumerate(memory.triggers)
        )
        touch(Topic.CLOCK)
    return memory


async def save_trigger(trigger: Trigger) -> None:
    await TriggerRow.filter(id=trigger.id).update(
        next_at=trigger.next_at, detail=dump(trigger, without=_TRIGGER_COLUMNS)
    )


async def erase(user_id: int, ids: Collection[int]) -> None:
    """The foreign keys take its evidence, triggers, occurrences, pings and undo records with it."""
    for some in chunks(ids):
        await MemoryRow.filter(user_id=user_id, id__in=some).delete()
