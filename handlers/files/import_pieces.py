"""Writes an import's memories, and removes them, a few at a time, so that nobody waits for the database."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import Any

from domain.memory import Memory
from domain.people import Person
from handlers.triggers import people
from handlers.work import Work
from storage import history, memories, occurrences, pieces, upkeep, users
from storage import people as stored_people
from storage.codec import new_id
from storage.database import Database
from storage.history import Histories

_POINTERS = ("replaced_by", "fulfilled_by", "part_of")  # the fields that hold another memory's id


async def write(
    database: Database, user_id: int, numbered: Sequence[Memory], id_of: dict[int, int], past: Histories
) -> list[int]:
    """Returns their ids. Unless `pieces.keep` follows, they are removed again.

    `id_of` maps the file's ids to those of the memories that the account had already.
    """
    ids: list[int] = []
    for some in memories.chunks(numbered, pieces.SIZE):
        ids += await database.transact_politely(partial(_insert, user_id, some))
    id_of = id_of | {old.id: key for old, key in zip(numbered, ids, strict=True)}
    for old in (each for each in numbered if each.id in past):
        for entries in memories.chunks(past[old.id], pieces.SIZE):
            await database.transact_politely(partial(history.add, {id_of[old.id]: entries}))
    linked = [
        old
        for old in numbered
        if any(getattr(old, name) for name in _POINTERS) or any(each.follows for each in old.triggers)
    ]
    for some in memories.chunks(linked, pieces.SIZE // 5):
        await database.transact_politely(partial(_link, user_id, some, id_of))
    return ids


async def _insert(user_id: int, olds: Sequence[Memory]) -> list[int]:
    if (user := await users.lock_and_revise(user_id)) is None:
        raise LookupError("The account was erased during its import")
    stored = await memories.insert(user_id, list(map(_unlinked, olds)), user.revision)
    opened = []
    for old, new in zip(olds, stored, strict=True):
        if old.open:
            trigger_id = dict(enumerate((each.id for each in new.triggers), 1)).get(old.open.trigger_id or 0)
            opened.append((user_id, replace(old.open, id=new_id(), memory_id=new.id, trigger_id=trigger_id)))
    await occurrences.add(opened)
    await pieces.add(user_id, (each.id for each in stored))
    return [each.id for each in stored]


def _unlinked(memory: Memory) -> Memory:
    triggers = tuple(replace(each, id=0, follows=None) for each in memory.triggers)
    return replace(memory, triggers=triggers, replaced_by=None, fulfilled_by=None, part_of=None, open=None)


async def _link(user_id: int, olds: Sequence[Memory], id_of: dict[int, int]) -> None:
    if (user := await users.lock_and_revise(user_id)) is None:
        return
    old_of = {id_of[old.id]: old for old in olds}
    for new in await memories.load(user_id, list(old_of)):
        old = old_of[new.id]
        triggers = tuple(
            replace(each, follows=id_of.get(was.follows) if was.follows else None)
            for was, each in zip(old.triggers, new.triggers, strict=True)
        )
        pointers: dict[str, Any] = {name: id_of.get(getattr(old, name) or 0) for name in _POINTERS}
        linked = replace(new, triggers=triggers, **pointers)
        await memories.update(user_id, new, linked, user.revision)


async def clear_away(database: Database, user_id: int) -> None:
    """What an import left that did not finish, or was undone. Call it only where none of theirs can be under way."""
    if await pieces.any_of(user_id):
        await database.transact(lambda: pieces.give_up(user_id))
        await _sweep(database, user_id)


async def sweep_next(database: Database) -> bool:
    """False if nothing waits to be removed."""
    if user_id := await pieces.user_with_doomed():
        await _sweep(database, user_id)
    return user_id is not None


async def _sweep(database: Database, user_id: int) -> None:
    gone: list[str] = []
    while (words := await database.transact_politely(partial(_remove_one, user_id))) is not None:
        gone.append(words)
    said = " ".join(gone)
    for person in await stored_people.of(user_id):
        if any(name in said for name in person.names):
            await database.transact_politely(partial(_unlearn, user_id, person, said))


async def _remove_one(user_id: int) -> str | None:
    """Returns the words that went with it."""
    user = await users.lock(user_id)
    if user is None or (ids := await pieces.take_doomed(user_id)) is None:
        return None
    doomed = await memories.load(user_id, ids)
    await memories.erase(user_id, ids)
    await upkeep.owe_scrub()
    if not await pieces.any_of(user_id):
        await users.save(replace(user, erasures=user.erasures + 1))
    return " ".join(memory.all_words for memory in doomed)


async def _unlearn(user_id: int, person: Person, said: str) -> None:
    if user := await users.lock(user_id):
        await people.unlearn_person(Work(user, datetime.now(UTC)), person, said)
