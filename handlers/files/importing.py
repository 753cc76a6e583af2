"""Brings an export, or a text file of notes, into the importer's own account. All of it or none."""

import asyncio
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import count
from zoneinfo import ZoneInfo

from domain import lifecycle
from domain.buttons import Dismiss, Restore
from domain.memory import Evidence, Memory, MemoryType, uid_of_line
from domain.messages import Incoming, Upload
from domain.user import Asked, User
from handlers.account import habits, limits, settings
from handlers.files import import_pieces
from handlers.files.archive import Archive, BadFile
from handlers.files.contents import Contents, contents_of
from handlers.files.media import download
from handlers.services import Services
from handlers.triggers import places
from handlers.turn import Job, Turn, refusal
from handlers.wording.memories import shortened
from handlers.work import Result, Work
from storage import inbox, memories, people, pieces
from storage import places as stored_places
from storage.codec import new_id
from storage.database import Database
from storage.undo import Change
from understanding.captions import asks_to_import
from understanding.places.names import PlaceName
from understanding.text import fold


@dataclass(frozen=True)
class Source:
    """The message or command that brought a file."""

    message_key: str
    sent_at: datetime
    with_forgotten: bool


@dataclass(frozen=True, kw_only=True)
class Staged:
    """An import that is written, and that `complete` has yet to make the user's."""

    contents: Contents
    memory_ids: list[int]
    last_number: int
    was_empty: bool
    counts: dict[str, int]  # by the catalogue's key

    @property
    def forgotten(self) -> int:
        return self.counts["import_forgotten"]


def is_meant(file: Upload, caption: str) -> bool:
    """With any other caption, a file is a thing to be reminded of."""
    return file.name.lower().endswith((".json", ".txt")) and (not caption or asks_to_import(caption))


async def prepare(
    services: Services, user: User, event: Incoming, file: Upload, *, with_forgotten: bool = False
) -> Job:
    data = await download(services.platforms[event.address.platform], file.reference, file.size, "file")
    try:
        contents = await asyncio.to_thread(contents_of, file.name, data)
    except BadFile as bad:
        return refusal(bad.key, line=bad.line, detail=bad.detail)
    staged = await stage(services.database, user, contents, Source(event.message_key, event.sent_at, with_forgotten))
    if staged is None:
        return refusal("too_many_memories", n=limits.MOST_MEMORIES)

    async def take(turn: Turn) -> None:
        await complete(turn, staged)
        if staged.forgotten:
            restore = Restore(new_id())
            turn.reply.offer(
                restore.button(turn.words("button_restore")), Dismiss().button(turn.words("button_leave_out"))
            )
            turn.reply.ask(Asked.RESTORE, [(0, restore)], file=file.reference)

    return take


async def prepare_forgotten(services: Services, user: User, event: Incoming, press: Restore) -> Job:
    """The file is fetched again: what was forgotten is held nowhere while Kept waits for the answer."""
    question = user.dialogue.question
    if question is None or question.file is None or press.data not in question.presses:
        return refusal("stale_button")
    return await prepare(services, user, event, Upload(reference=question.file, name=""), with_forgotten=True)


async def stage(database: Database, user: User, contents: Contents, source: Source) -> Staged | None:
    """Outside any transaction. None if the account has no room for it."""
    known, held = await memories.uids_and_live_texts(user.id)
    if isinstance(contents, Archive):
        offered, repeated = contents.memories, 0
        new = [memory for memory in offered if memory.uid not in known]
    else:
        offered = await asyncio.to_thread(lambda: [_note(user, source, line) for line in dict.fromkeys(contents)])
        new, repeated = [m for m in offered if m.uid not in known and m.text not in held], len(contents) - len(offered)
    keys = set() if source.with_forgotten else await inbox.forgotten({key for m in new for key in m.erasure_keys})
    wanted = [memory for memory in new if keys.isdisjoint(memory.erasure_keys)] if keys else new
    if len(known) + len(wanted) > limits.MOST_MEMORIES:
        return None
    # An empty account takes the file's zone. Any other keeps its own, and the repeats move to its clock.
    old = ZoneInfo(contents.zone) if isinstance(contents, Archive) and contents.zone and known else user.zone
    numbered = await asyncio.to_thread(_fitted, wanted, user, old, source.sent_at)
    id_of = {memory.id: known[memory.uid] for memory in offered if memory.uid in known}
    return Staged(
        contents=contents,
        memory_ids=await import_pieces.write(
            database, user.id, numbered, id_of, contents.history if isinstance(contents, Archive) else {}
        ),
        last_number=max((each.number or 0 for each in numbered), default=0),
        was_empty=not known,
        counts={
            "import_had": len(offered) - len(new),
            "import_repeated": repeated,
            "import_renumbered": sum(a.number not in (None, b.number) for a, b in zip(wanted, numbered, strict=True)),
            "import_forgotten": len(new) - len(wanted),
        },
    )


async def complete(work: Work, staged: Staged) -> None:
    await pieces.keep(work.user.id)
    work.user = replace(work.user, last_number=max(work.user.last_number, staged.last_number))
    lines = [work.words("imported", n=len(staged.memory_ids))]
    if isinstance(staged.contents, Archive):
        await _settle_in(work, staged.contents, was_empty=staged.was_empty)
    elif staged.memory_ids:
        # A short file in another encoding can pass for UTF-8. Only its owner can tell.
        (first,) = await work.load(staged.memory_ids[0])
        lines.append(work.words("import_begins", text=shortened(first.text, 40)))
        work.reply.is_digest = True
    work.reply.say("\n".join([*lines, *(work.words(key, n=n) for key, n in staged.counts.items() if n)]))
    if staged.memory_ids:
        work.result = Result.NEW
        work.changes.append(Change(imported=tuple(staged.memory_ids)))


def _note(user: User, source: Source, line: str) -> Memory:
    said = Evidence(message_key=source.message_key, quote=line, said_at=source.sent_at)
    return Memory(type=MemoryType.KNOWLEDGE, text=line, evidence=(said,), uid=uid_of_line(user.id, line))


def _fitted(wanted: list[Memory], user: User, old: ZoneInfo, now: datetime) -> list[Memory]:
    """A number is never used twice in an account, so only those past its last can be kept."""
    last = user.last_number
    spare = count(max([last, *(memory.number or 0 for memory in wanted)]) + 1)
    rezoned = wanted if old is user.zone else (lifecycle.rezoned(memory, old, user.zone, now) for memory in wanted)
    return [each if each.number and each.number > last else replace(each, number=next(spare)) for each in rezoned]


async def _settle_in(work: Work, contents: Archive, *, was_empty: bool) -> None:
    if was_empty:
        work.user = replace(work.user, quiet=contents.quiet or work.user.quiet)
        habits.put(work, contents.habits or work.user.habits)
    if was_empty and contents.zone and contents.zone != work.user.zone_name:
        if work.user.zone_chosen:
            work.changes.append(Change(zone_before=work.user.zone_name))
        work.user = replace(work.user, zone_name=contents.zone)  # first, since its repeats are on that clock already
        await settings.choose_zone(work, contents.zone)
    saved = {PlaceName.of(place.name).key for place in await stored_places.of(work.user.id)}
    for place in contents.places[: limits.MOST_PLACES]:
        if PlaceName.of(place.name).key not in saved:
            await places.put(work, place)
    named = {fold(name) for person in await people.of(work.user.id) for name in person.names}
    await people.add(work.user.id, [person for person in contents.people if fold(person.name) not in named])
