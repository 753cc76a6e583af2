"""Brings an export, or a text file of notes, into the importer's own account. All of it or none."""

import asyncio
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import count
from zoneinfo import ZoneInfo

from domain import lifecycle
from domain.buttons import Dismiss, Restore
from domain.memory import ALL_TYPES, LIVE, Evidence, Memory, MemoryType
from domain.messages import Upload
from domain.user import Asked, User
from handlers.account import limits, settings
from handlers.files import archive
from handlers.files.archive import Archive, BadFile
from handlers.files.media import download
from handlers.search.index import SearchIndex
from handlers.services import Platform
from handlers.triggers import places
from handlers.turn import Job, Turn, refusal
from handlers.work import Result, Work
from storage import inbox, memories, occurrences, people
from storage import places as stored_places
from storage.codec import new_id
from storage.undo import Change
from understanding.checks import LONGEST_TEXT
from understanding.places.names import PlaceName
from understanding.text import clean, fold

Contents = Archive | list[str]


@dataclass(frozen=True)
class Source:
    """The message or command that brought a file."""

    message_key: str
    sent_at: datetime
    with_forgotten: bool


def is_meant(file: Upload, caption: str) -> bool:
    """With a caption, a file is a thing to be reminded of."""
    return file.name.lower().endswith((".json", ".txt")) and fold(caption) in ("", "/import", "import", "导入")


def contents_of(name: str, data: bytes) -> Contents:
    """Raises BadFile."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise BadFile("import_not_utf8", data.count(b"\n", 0, error.start) + 1) from None
    if name.lower().endswith(".json") or (text.lstrip().startswith("{") and archive.FORMAT in text[:200]):
        return archive.read(text)
    lines = text.splitlines()
    for number, line in enumerate(lines, 1):
        if "\0" in line:
            raise BadFile("import_not_utf8", number)
        if len(line) > LONGEST_TEXT:
            raise BadFile("import_long_line", number, LONGEST_TEXT)
    return list(dict.fromkeys(filter(None, map(clean, lines))))


async def prepare(platform: Platform, file: Upload, *, with_forgotten: bool = False) -> Job:
    data = await download(platform, file.reference, file.size, "file")
    try:
        contents = await asyncio.to_thread(contents_of, file.name, data)
    except BadFile as bad:
        return refusal(bad.key, line=bad.line, detail=bad.detail)

    async def take(turn: Turn) -> None:
        source = Source(turn.event.message_key, turn.event.sent_at, with_forgotten)
        if await bring_in(turn, turn.index, contents, source):
            restore = Restore(new_id())
            turn.reply.offer(
                restore.button(turn.words("button_restore")), Dismiss().button(turn.words("button_leave_out"))
            )
            turn.reply.ask(Asked.RESTORE, [(0, restore)], file=file.reference)

    return take


async def prepare_forgotten(platform: Platform, user: User, press: Restore) -> Job:
    """The file is fetched again: what was forgotten is held nowhere while Kept waits for the answer."""
    question = user.dialogue.question
    if question is None or question.file is None or press.data not in question.presses:
        return refusal("stale_button")
    return await prepare(platform, Upload(reference=question.file, name=".json"), with_forgotten=True)


async def bring_in(work: Work, index: SearchIndex, contents: Contents, source: Source) -> int:
    """Returns how many were left out because they had been forgotten."""
    if isinstance(contents, Archive):
        offered, known = contents.memories, await memories.ids_by_uid(work.user.id)
        new = [memory for memory in offered if memory.uid not in known]
    else:
        offered, known = [_note(source, line) for line in contents], {}
        held = {card.text for card in index.cards_of(ALL_TYPES, LIVE)}
        new = [memory for memory in offered if memory.text not in held]
    keys = (
        set()
        if source.with_forgotten
        else await inbox.forgotten({said.message_key for m in new for said in m.evidence})
    )
    wanted = [memory for memory in new if keys.isdisjoint(said.message_key for said in memory.evidence)]
    if not await limits.has_room(work, len(wanted)):
        return 0
    if isinstance(contents, Archive):
        wanted = await _settle_in(work, contents, wanted)
    stored = await _store(work, wanted, {memory.id: known[memory.uid] for memory in offered if memory.uid in known})
    counts = {
        "import_had": len(offered) - len(new),
        "import_renumbered": sum(
            old.number not in (None, each.number) for old, each in zip(wanted, stored, strict=True)
        ),
        "import_forgotten": len(new) - len(wanted),
    }
    work.reply.say(
        "\n".join([work.words("imported", n=len(stored)), *(work.words(k, n=n) for k, n in counts.items() if n)])
    )
    if stored:
        work.result = Result.NEW
        work.changes.append(Change(imported=tuple(memory.id for memory in stored)))
    return counts["import_forgotten"]


def _note(source: Source, line: str) -> Memory:
    said = Evidence(message_key=source.message_key, quote=line, said_at=source.sent_at)
    return Memory(type=MemoryType.KNOWLEDGE, text=line, evidence=(said,))


async def _settle_in(work: Work, contents: Archive, wanted: list[Memory]) -> list[Memory]:
    """An empty account takes the file's settings. Any other keeps its own, and the repeats move to its clock."""
    if not await memories.count(work.user.id):
        work.user = replace(work.user, quiet=contents.quiet or work.user.quiet)
        if contents.zone and contents.zone != work.user.zone_name:
            await settings.choose_zone(work, contents.zone)
    saved = {PlaceName.of(place.name).key for place in await stored_places.of(work.user.id)}
    for place in contents.places[: limits.MOST_PLACES]:
        if PlaceName.of(place.name).key not in saved:
            await places.put(work, place)
    named = {fold(name) for person in await people.of(work.user.id) for name in person.names}
    await people.add(work.user.id, [person for person in contents.people if fold(person.name) not in named])
    old, new = ZoneInfo(contents.zone or work.user.zone_name), work.user.zone
    return wanted if old is new else [lifecycle.rezoned(memory, old, new, work.now) for memory in wanted]


async def _store(work: Work, wanted: list[Memory], id_of: dict[int, int]) -> list[Memory]:
    """A number is never used twice in an account, so only those past its last can be kept."""
    last = work.user.last_number
    spare = count(max([last, *(memory.number or 0 for memory in wanted)]) + 1)
    numbers = [memory.number if memory.number and memory.number > last else next(spare) for memory in wanted]
    work.user = replace(work.user, last_number=max([last, *numbers]))
    revision, stored = work.next_revision(), []
    for some in memories.chunks(range(len(wanted))):
        stored += await memories.insert(work.user.id, [_unlinked(wanted[at], numbers[at]) for at in some], revision)
    id_of |= {old.id: new.id for old, new in zip(wanted, stored, strict=True)}
    opened = []
    for old, new in zip(wanted, stored, strict=True):
        triggers = tuple(
            replace(each, follows=id_of.get(was.follows) if was.follows else None)
            for was, each in zip(old.triggers, new.triggers, strict=True)
        )
        linked = replace(new, triggers=triggers, replaced_by=id_of.get(old.replaced_by) if old.replaced_by else None)
        if linked != new:
            await memories.update(work.user.id, new, linked, revision)
        if old.open:
            trigger_id = dict(enumerate((each.id for each in new.triggers), 1)).get(old.open.trigger_id or 0)
            opened.append((work.user.id, replace(old.open, id=new_id(), memory_id=new.id, trigger_id=trigger_id)))
    await occurrences.add(opened)
    return stored


def _unlinked(memory: Memory, number: int) -> Memory:
    triggers = tuple(replace(each, id=0, follows=None) for each in memory.triggers)
    return replace(memory, number=number, triggers=triggers, replaced_by=None, open=None)
