"""Brings an export, or another app's file, into the importer's own account. All of it or none."""

import asyncio
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import count
from zoneinfo import ZoneInfo

from domain import lifecycle
from domain.buttons import Dismiss, Restore
from domain.memory import Evidence, Grouping, Memory, MemoryType
from domain.messages import Incoming, Upload
from domain.user import Asked, User
from handlers.account import habits, limits, settings
from handlers.files import contents, import_pieces, import_receipt
from handlers.files.apps.converting import Converted, convert
from handlers.files.apps.items import Clock, Why
from handlers.files.archive import Archive, BadFile
from handlers.files.contents import Contents
from handlers.files.media import download
from handlers.services import Services
from handlers.triggers import places
from handlers.turn import Job, Turn, refusal
from handlers.wording.words import Words
from handlers.work import Result, Work
from storage import groups, inbox, memories, people, pieces
from storage import places as stored_places
from storage.codec import new_id
from storage.database import Database
from storage.undo import Change
from understanding.captions import asks_to_import
from understanding.documents import proposing
from understanding.places.names import PlaceName
from understanding.text import fold

MOST_LOOKED_AT, MOST_PROPOSED = 2000, 200  # lines of one file, for a time in their words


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
    written: list[Memory]  # with the file's ids
    memory_ids: list[int]
    last_number: int
    was_empty: bool
    counts: dict[str, int]  # by the catalogue's key
    flaws: dict[int, Why]  # by the file's ids

    @property
    def by_id(self) -> dict[int, Memory]:
        return dict(zip(self.memory_ids, self.written, strict=True))

    @property
    def proposes(self) -> bool:
        return not isinstance(self.contents, Archive) and any(each.proposals for each in self.written)

    @property
    def forgotten(self) -> int:
        return self.counts["import_forgotten"]


def is_meant(caption: str) -> bool:
    """With any other caption, a file is a thing to be reminded of."""
    return not caption or asks_to_import(caption)


def clock_of(user: User, now: datetime) -> Clock:
    return Clock(now, user.zone, user.habits.default_hour, Words.of(user, now).day_first)


async def prepare(
    services: Services, user: User, event: Incoming, file: Upload, *, with_forgotten: bool = False
) -> Job:
    if not contents.is_known(file.name):
        return refusal("import_unknown_kind")
    data = await download(services.platforms[event.address.platform], file.reference, file.size, "file")
    try:
        held = await asyncio.to_thread(contents.contents_of, file.name, data, clock_of(user, services.clock()))
    except BadFile as bad:
        return refusal(bad.key, line=bad.line, detail=bad.detail)
    staged = await stage(services.database, user, held, Source(event.message_key, services.clock(), with_forgotten))
    if staged is None:
        return refusal("too_many_memories", n=limits.MOST_MEMORIES)

    async def take(turn: Turn) -> None:
        await complete(turn, staged)
        if staged.proposes:
            import_receipt.offer_reminders(turn, staged.by_id)
        if staged.forgotten:
            restore = Restore(new_id())
            turn.reply.offer(
                restore.button(turn.words("button_restore")), Dismiss().button(turn.words("button_leave_out"))
            )
            turn.reply.ask(Asked.RESTORE, [(0, restore)], file=f"{file.reference}\n{file.name}")

    return take


async def prepare_forgotten(services: Services, user: User, event: Incoming, press: Restore) -> Job:
    """The file is fetched again: what was forgotten is held nowhere while Kept waits for the answer."""
    question = user.dialogue.question
    if question is None or question.file is None or press.data not in question.presses:
        return refusal("stale_button")
    reference, _, name = question.file.partition("\n")
    return await prepare(services, user, event, Upload(reference=reference, name=name), with_forgotten=True)


async def stage(database: Database, user: User, contents: Contents, source: Source) -> Staged | None:
    """Outside any transaction. None if the account has no room for it."""
    known, held = await memories.uids_and_live_texts(user.id)
    if isinstance(contents, Archive):
        converted, held = Converted(contents.memories), set()
    else:
        said = Evidence(message_key=source.message_key, quote="", said_at=source.sent_at)
        heads = {each.name: each.id for each in await groups.heads(user.id) if each.is_live}
        converted = await asyncio.to_thread(
            convert, contents, user.id, said, clock_of(user, source.sent_at), heads, known
        )
    offered = converted.memories
    new = [
        each
        for each in offered
        if not (each.uid in known or each.id in converted.own_lists or (_is_a_note(each) and each.text in held))
    ]
    keys = set() if source.with_forgotten else await inbox.forgotten({key for m in new for key in m.erasure_keys})
    wanted = [memory for memory in new if keys.isdisjoint(memory.erasure_keys)] if keys else new
    if not isinstance(contents, Archive):
        wanted = await asyncio.to_thread(_as_they_come_in, wanted, clock_of(user, source.sent_at))
    if len(known) + len(wanted) > limits.MOST_MEMORIES:
        return None
    # An empty account takes the file's zone. Any other keeps its own, and the repeats move to its clock.
    old = ZoneInfo(contents.zone) if isinstance(contents, Archive) and contents.zone and known else user.zone
    numbered = await asyncio.to_thread(_fitted, wanted, user, old, source.sent_at)
    id_of = {memory.id: known[memory.uid] for memory in offered if memory.uid in known} | converted.own_lists
    was_said = {each.id for each in offered if isinstance(contents, Archive) or each.gathers is not Grouping.LIST}
    return Staged(
        contents=contents,
        written=numbered,
        memory_ids=await import_pieces.write(
            database, user.id, numbered, id_of, contents.history if isinstance(contents, Archive) else {}
        ),
        last_number=max((each.number or 0 for each in numbered), default=0),
        was_empty=not known,
        flaws=converted.flaws,
        counts={
            **{f"import_{why}": n for why, n in converted.remarks.items()},
            "import_had": len(was_said - {each.id for each in new}),
            "import_repeated": converted.repeated,
            "import_renumbered": sum(a.number not in (None, b.number) for a, b in zip(wanted, numbered, strict=True)),
            "import_forgotten": sum(not keys.isdisjoint(each.erasure_keys) for each in new if each.id in was_said)
            if keys
            else 0,
        },
    )


async def complete(work: Work, staged: Staged) -> None:
    await pieces.keep(work.user.id)
    work.user = replace(work.user, last_number=max(work.user.last_number, staged.last_number))
    is_export = isinstance(staged.contents, Archive)
    lists = 0 if is_export else sum(each.gathers is Grouping.LIST for each in staged.written)
    lines = [work.words("imported", n=len(staged.memory_ids) - lists)]
    if isinstance(staged.contents, Archive):
        await _settle_in(work, staged.contents, was_empty=staged.was_empty)
    elif staged.memory_ids:
        lines += import_receipt.summary(staged.written, staged.flaws, work.words)
        work.reply.is_digest = True
    work.reply.say("\n".join([*lines, *(work.words(key, n=n) for key, n in staged.counts.items() if n)]))
    if not is_export:
        await import_receipt.show_soonest(work, staged.by_id)
    if staged.memory_ids:
        work.result = Result.NEW
        work.changes.append(Change(imported=tuple(staged.memory_ids)))


def _is_a_note(memory: Memory) -> bool:
    return memory.type is MemoryType.KNOWLEDGE


def _as_they_come_in(wanted: list[Memory], clock: Clock) -> list[Memory]:
    """With no list that has nothing new on it, and with a proposal for each line whose words hold a time."""
    filled, looked_at, proposed, found = {each.part_of for each in wanted}, 0, 0, []
    for each in wanted:
        is_a_line = not (each.clock or each.gathers or "\n" in each.text)
        if is_a_line and looked_at < MOST_LOOKED_AT and proposed < MOST_PROPOSED:
            offers = proposing.of_line(each.text, clock.now, clock.zone, clock.hour, day_first=clock.day_first)
            each, looked_at, proposed = replace(each, proposals=offers), looked_at + 1, proposed + len(offers)
        if each.gathers is not Grouping.LIST or each.id in filled:
            found.append(each)
    return found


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
