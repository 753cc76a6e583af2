"""Memories, read and written whole: with their evidence, triggers and open occurrence."""

import secrets
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from typing import TypeVar

from pydantic_core import from_json
from tortoise.expressions import Q
from tortoise.queryset import QuerySet

from domain.memory import (
    ALL_STATUSES,
    ALL_TYPES,
    LIVE,
    Evidence,
    Memory,
    MemoryType,
    Outcome,
    Sort,
    Status,
    Trigger,
    TriggerKind,
)
from storage import occurrences, sql
from storage.codec import LARGEST_ID, LARGEST_NUMBER, new_id
from storage.database import Topic, touch
from storage.shapes import dump, parse
from storage.tables import EvidenceRow, MemoryRow, OccurrenceRow, TriggerRow

T = TypeVar("T")
CHUNK = 250  # memories built between two turns of the event loop
_COLUMNS = ("id", "number", "type", "status", "text", "replaced_by", "part_of")
_ELSEWHERE = (*_COLUMNS, "evidence", "triggers", "open")
_TRIGGER_COLUMNS = ("id", "kind", "next_at")


def chunks(values: Iterable[T], size: int = CHUNK) -> list[list[T]]:
    listed = list(values)
    return [listed[start : start + size] for start in range(0, len(listed), size)]


async def _evidence_of(ids: list[int]) -> dict[int, list[Evidence]]:
    evidence: dict[int, list[Evidence]] = defaultdict(list)
    for key, message_key, quote, said_at in await sql.rows_among(
        "SELECT memory_id, message_key, quote, said_at FROM evidence WHERE memory_id IN ? ORDER BY said_at, id", ids
    ):
        evidence[key].append(Evidence(message_key=message_key, quote=quote, said_at=sql.moment(said_at)))
    return evidence


async def _triggers_of(ids: list[int]) -> dict[int, list[Trigger]]:
    theirs: dict[int, list[Trigger]] = defaultdict(list)
    for key, trigger_id, kind, next_at, detail in await sql.rows_among(
        "SELECT memory_id, id, kind, next_at, detail FROM triggers WHERE memory_id IN ? ORDER BY position", ids
    ):
        theirs[key].append(parse(Trigger, detail, id=trigger_id, kind=kind, next_at=sql.moment(next_at)))
    return theirs


async def by_id(ids: Iterable[int], *, user_id: int | None = None, with_evidence: bool = True) -> list[Memory]:
    """In the order asked for."""
    found: dict[int, Memory] = {}
    wanted = [key for key in dict.fromkeys(ids) if 0 < key <= LARGEST_ID]
    for some in chunks(wanted):
        rows = await sql.rows_among(f"SELECT user_id, detail, {','.join(_COLUMNS)} FROM memories WHERE id IN ?", some)
        evidence = await _evidence_of(some) if with_evidence else {}
        theirs, opened = await _triggers_of(some), await occurrences.open_for(some)
        for owner, detail, key, *rest in rows:
            # Outside a transaction, a memory may be forgotten between these queries.
            if user_id in (None, owner) and (key in evidence or not with_evidence):
                parts = {"evidence": evidence.get(key, ()), "triggers": theirs[key], "open": opened.get(key)}
                found[key] = parse(Memory, detail, **dict(zip(_COLUMNS, (key, *rest), strict=True)), **parts)
    return [found[key] for key in wanted if key in found]


async def _whole(query: QuerySet[MemoryRow]) -> list[Memory]:
    return await by_id(key for (key,) in await query.values_list("id"))


async def load(user_id: int, ids: Sequence[int]) -> list[Memory]:
    """In the order asked for. What is gone, or is someone else's, is left out."""
    return await by_id(ids, user_id=user_id)


async def numbered(user_id: int, numbers: Collection[int]) -> list[Memory]:
    possible = [number for number in numbers if 0 < number <= LARGEST_NUMBER]
    return await _whole(MemoryRow.filter(user_id=user_id, number__in=possible).order_by("number"))


def _of(user_id: int, types: Collection[MemoryType], statuses: Collection[Status]) -> QuerySet[MemoryRow]:
    return MemoryRow.filter(user_id=user_id, type__in=list(types), status__in=list(statuses))


async def of_types(user_id: int, types: Collection[MemoryType], statuses: Collection[Status] = LIVE) -> list[Memory]:
    return await _whole(_of(user_id, types, statuses).order_by("number"))


async def newest(
    user_id: int, types: Collection[MemoryType], statuses: Collection[Status], *, skip: int, limit: int
) -> list[Memory]:
    return await _whole(_of(user_id, types, statuses).order_by("-said_at", "-number").offset(skip).limit(limit))


async def count(
    user_id: int, types: Collection[MemoryType] = ALL_TYPES, statuses: Collection[Status] = ALL_STATUSES
) -> int:
    return await _of(user_id, types, statuses).count()


async def texts(user_id: int, types: Collection[MemoryType], limit: int) -> dict[int, str]:
    """Of the newest that are live, by id: enough to choose which to load."""
    return dict(await _of(user_id, types, LIVE).order_by("-id").limit(limit).values_list("id", "text"))


async def _with_memory_ids(rows: QuerySet[TriggerRow]) -> list[tuple[int, Trigger]]:
    return [
        (row.pop("memory_id"), parse(Trigger, row.pop("detail"), **row))
        for row in await rows.values("memory_id", "detail", *_TRIGGER_COLUMNS)
    ]


async def triggers(user_id: int, kind: TriggerKind, statuses: Collection[Status] = LIVE) -> list[tuple[int, Trigger]]:
    """Each with its memory's id: enough to choose which to load."""
    rows = TriggerRow.filter(user_id=user_id, kind=kind, memory__status__in=list(statuses))
    return await _with_memory_ids(rows.order_by("memory_id"))


async def conditions(user_id: int, limit: int) -> list[tuple[int, Trigger]]:
    """The newest places, people and activities that live memories wait on, each with its memory's id."""
    kinds = [kind for kind in TriggerKind if kind is not TriggerKind.TIME]
    rows = TriggerRow.filter(user_id=user_id, kind__in=kinds, memory__status__in=list(LIVE))
    return await _with_memory_ids(rows.order_by("-memory_id").limit(limit))


async def due_soon(user_id: int, limit: int) -> list[int]:
    """Ids, the soonest first. A memory that is not live has no time to come."""
    rows = TriggerRow.filter(user_id=user_id, kind=TriggerKind.TIME, next_at__isnull=False)
    return [key for (key,) in await rows.order_by("next_at", "memory_id").limit(limit).values_list("memory_id")]


async def earlier_versions(user_id: int, ids: Collection[int]) -> list[Memory]:
    """What those replaced, and what that replaced in turn. The latest first."""
    found, heads = set(ids), set(ids)
    while heads:
        rows = await MemoryRow.filter(replaced_by__in=list(heads)).values_list("id")
        heads = {key for (key,) in rows} - found
        found |= heads
    return sorted(await load(user_id, list(found - set(ids))), key=lambda each: (each.said_at, each.id), reverse=True)


async def fulfilled_by(user_id: int, episode_id: int) -> list[int]:
    closed = _of(user_id, (MemoryType.INTENT, MemoryType.THOUGHT), [Status.DONE])
    rows = await closed.filter(detail__contains='"fulfilled_by":').values_list("id", "detail")
    return [key for key, detail in rows if from_json(detail)["fulfilled_by"] == episode_id]


def _is_a(sort: Sort) -> Q:
    return Q(detail__contains=f'"sort":"{sort}"')


async def events(user_id: int, limit: int) -> list[Memory]:
    """The newest that are active."""
    theirs = _of(user_id, (MemoryType.ACTION, MemoryType.RECURRING), [Status.ACTIVE])
    return await _whole(theirs.filter(_is_a(Sort.EVENT)).order_by("-number").limit(limit))


async def due_by(user_id: int, end: datetime, limit: int) -> list[Memory]:
    """Those that have rung and had no answer, the latest first, and those that ring before then; so many of each."""
    rang = OccurrenceRow.filter(memory__user_id=user_id, outcome=Outcome.OPEN).order_by("-due_at")
    coming = TriggerRow.filter(user_id=user_id, next_at__lt=end).order_by("next_at")
    ids = [key for rows in (rang, coming) for (key,) in await rows.limit(limit).values_list("memory_id")]
    return [each for each in await load(user_id, ids) if each.status is Status.ACTIVE]


async def may_have_aged(user_id: int, said_before: datetime) -> list[int]:
    active = MemoryRow.filter(user_id=user_id, status=Status.ACTIVE)
    is_fact = Q(type=MemoryType.KNOWLEDGE)
    passes = Q(type=MemoryType.ACTION) & (_is_a(Sort.EVENT) | _is_a(Sort.ALARM))
    expires = is_fact & Q(detail__contains='"valid_until":')
    rows = active.filter((~is_fact & Q(said_at__lt=said_before)) | expires | passes)
    return [key for (key,) in await rows.values_list("id")]


async def may_mention(user_id: int, words: str) -> list[int]:
    """Ids. The match is loose: it may be part of a word, or of the JSON around one."""
    rows = MemoryRow.filter(Q(text__contains=words) | Q(detail__contains=words), user_id=user_id)
    return [key for (key,) in await rows.values_list("id")]


async def made_by(user_id: int, message_key: str) -> list[Memory]:
    rows = await EvidenceRow.filter(message_key=message_key).order_by("memory_id").values_list("memory_id")
    return await load(user_id, [key for (key,) in rows])


async def proposing(message_key: str) -> list[int]:
    """The ids of the notes from that message which have proposals."""
    rows = EvidenceRow.filter(message_key=message_key, memory__detail__contains='"proposals":[{')
    return [key for (key,) in await rows.order_by("memory_id").values_list("memory_id")]


async def following_a_calendar(user_id: int) -> list[int]:
    """The ids of the live memories with a trigger that a calendar drives, or could."""
    may = Q(kind__in=[TriggerKind.PERSON, TriggerKind.SEQUENCE]) | Q(detail__contains='"tie":')
    rows = TriggerRow.filter(may, user_id=user_id, memory__status__in=list(LIVE))
    return sorted({key for (key,) in await rows.values_list("memory_id")})


async def uids_and_live_texts(user_id: int) -> tuple[dict[str, int], set[str]]:
    """The first maps to ids."""
    uids, texts, last = dict[str, int](), set[str](), 0
    theirs = MemoryRow.filter(user_id=user_id).order_by("number").limit(4 * CHUNK)
    while rows := await theirs.filter(number__gt=last).values_list("id", "detail", "status", "text", "number"):
        uids |= {from_json(detail)["uid"]: key for key, detail, *_ in rows}
        texts |= {text for _, _, status, text, _ in rows if status in LIVE}
        last = rows[-1][-1]
    return uids, texts


async def message_keys(user_id: int) -> set[str]:
    return {key for (key,) in await EvidenceRow.filter(memory__user_id=user_id).values_list("message_key")}


def _values(memory: Memory, revision: int) -> dict[str, object]:
    touch(Topic.MEMORIES)
    if memory.paused_until:
        touch(Topic.DAYS)
    return {
        "type": memory.type,
        "status": memory.status,
        "text": memory.text,
        "said_at": memory.said_at,
        "replaced_by": memory.replaced_by,
        "gathers": memory.gathers,
        "part_of": memory.part_of,
        "paused_until": memory.paused_until,
        "detail": dump(memory, without=_ELSEWHERE),
        "revision": revision,
    }


async def insert(user_id: int, new: Sequence[Memory], revision: int) -> list[Memory]:
    """Each has its number already, and gets its ids here."""
    new = [replace(each, uid=each.uid or secrets.token_hex(8)) for each in new]
    values = [
        {"user_id": user_id, "number": each.number, **_values(each, revision), "embedding_model": ""} for each in new
    ]
    if not values:
        return []
    await sql.insert("memories", ",".join(values[0]), (row.values() for row in values))
    added = MemoryRow.filter(user_id=user_id, number__in=[each.number for each in new])
    ids = dict(await added.values_list("number", "id"))
    stored = [replace(each, id=ids[each.number]) for each in new]
    await _add_evidence(stored)
    return await _add_triggers(user_id, stored)


async def update(user_id: int, old: Memory, new: Memory, revision: int) -> Memory:
    """An open occurrence that the new memory no longer has is passed."""
    new = replace(new, uid=old.uid)
    is_stale = new.text != old.text or old.status is Status.PAUSED
    stale = {"embedding": None, "embedding_model": ""} if is_stale else {}
    await MemoryRow.filter(id=new.id).update(**_values(new, revision), **stale)
    if new.evidence != old.evidence:
        await EvidenceRow.filter(memory_id=new.id).delete()
        await _add_evidence([new])
    if new.triggers != old.triggers:
        await TriggerRow.filter(memory_id=new.id).delete()
        (new,) = await _add_triggers(user_id, [new])
    if old.open and not (new.open and new.open.id == old.open.id):
        await occurrences.close([old.open.id], Outcome.PASSED)
    if new.open and new.open != old.open:
        await occurrences.save(user_id, new.open)
    return new


async def _add_evidence(memories: Sequence[Memory]) -> None:
    rows = ((each.id, said.message_key, said.quote, said.said_at) for each in memories for said in each.evidence)
    await sql.insert("evidence", "memory_id, message_key, quote, said_at", rows)


async def _add_triggers(user_id: int, memories: Sequence[Memory]) -> list[Memory]:
    memories = [
        replace(memory, triggers=tuple(replace(each, id=each.id or new_id()) for each in memory.triggers))
        for memory in memories
    ]
    rows = [
        (each.id, memory.id, user_id, each.kind, position, each.next_at, dump(each, without=_TRIGGER_COLUMNS))
        for memory in memories
        for position, each in enumerate(memory.triggers)
    ]
    if rows:
        await sql.insert("triggers", "id, memory_id, user_id, kind, position, next_at, detail", rows)
        touch(Topic.CLOCK)
    return memories


async def save_trigger(trigger: Trigger) -> None:
    await TriggerRow.filter(id=trigger.id).update(
        next_at=trigger.next_at, detail=dump(trigger, without=_TRIGGER_COLUMNS)
    )


async def erase(user_id: int, ids: Collection[int]) -> None:
    """The foreign keys take its evidence, triggers, occurrences, pings, links and undo records with it."""
    for some in chunks(ids):
        await MemoryRow.filter(user_id=user_id, id__in=some).delete()
        await MemoryRow.filter(part_of__in=some).update(part_of=None)
