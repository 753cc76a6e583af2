"""The slow work on a picture, a PDF or a forward: its text, and the reminders that it suggests."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace

from domain.memory import SCANNED, Memory, MemoryType, Proposal
from domain.messages import Incoming, Upload
from domain.user import User
from handlers.account import limits, settings
from handlers.files.media import Unheard, download
from handlers.inbound import situation
from handlers.memories import capture, proposals
from handlers.services import Services
from handlers.triggers import people
from handlers.turn import Job, Turn, refusal
from handlers.wording.memories import shortened
from storage import memories, outbox
from understanding import captions
from understanding.checks import LONGEST_NAME
from understanding.commands import Keep
from understanding.documents import proposing, scanner
from understanding.documents.scanner import Scan, Unreadable
from understanding.situation import STILL_TALKING
from understanding.when.phrase import When

MOST_PICTURES, FEWEST_LETTERS = 10, 4
_SAYS_NOTHING = ("picture_blank", "pictures_off")  # beside a caption: most photos are not of text

ReadCaption = Callable[[Incoming], Awaitable[Job]]


def readable_in(event: Incoming) -> list[Upload]:
    return [each for each in event.uploads if each.is_photo or scanner.can_open(each.name)]


def _may_use_model(services: Services, user: User) -> bool:
    return services.may_call_model and limits.may_use_model(user, services)


async def _scan(services: Services, user: User, event: Incoming) -> Scan:
    """Raises Unreadable. One picture of an album that cannot be read spoils all, so that none is lost in silence."""
    uploads, platform = readable_in(event), services.platforms[event.address.platform]
    if services.scanner is None:
        raise Unreadable("pictures_off")
    if len(uploads) > MOST_PICTURES:
        raise Unreadable("too_many_pictures")
    scans = []
    for each in uploads:
        data = await download(platform, each.reference, each.size, "picture")
        scans.append(await services.scanner.read(data, may_use_model=_may_use_model(services, user)))
    if sum(map(str.isalnum, (whole := scanner.together(scans)).text)) < FEWEST_LETTERS:
        raise Unreadable("picture_blank")
    return whole


async def _proposed(services: Services, user: User, event: Incoming, scan: Scan) -> tuple[list[Proposal], bool]:
    shown = situation.bare(user, event)
    entries, by_model = await services.reader.entries_in(scan, shown, built_in_only=not _may_use_model(services, user))
    hour = user.habits.default_hour
    return [each for entry in entries for each in proposing.of_entry(entry, event.sent_at, user.zone, hour)], by_model


async def prepare_picture(services: Services, user: User, event: Incoming, read_caption: ReadCaption) -> Job:
    event = replace(event, has_attachment=True)
    try:
        scan = await _scan(services, user, event)
    except (Unreadable, Unheard) as trouble:
        if not event.text and isinstance(trouble, Unheard):
            raise
        return await _by_its_caption(event, trouble.key, read_caption)
    sender, caption = (event.forwarded_from or "")[:LONGEST_NAME], "" if event.forwarded_from else event.text
    scan = replace(scan, text=f"{event.text}\n{scan.text}".strip()) if sender else scan
    found, by_model = await _proposed(services, user, event, scan)
    asked = await asyncio.to_thread(captions.asks_to_remind, caption)
    asked = asked if asked and (found or asked.said()) else None
    as_said = await read_caption(event) if caption and not asked and not captions.asks_to_import(caption) else None

    async def keep(turn: Turn) -> None:
        turn.event = event
        settings.follow_language(turn, caption, typed=True)
        if by_model:
            turn.user = limits.after_a_model_read(turn.user, turn.now)
        if as_said:
            await as_said(turn)
        text = turn.words("forwarded", name=sender, text=scan.text) if sender else scan.text
        note = await proposals.keep_note(turn, text, found, emoji="🖼" if event.photos else "📄")
        if note:
            await (_as_asked(turn, note, asked, caption) if asked else proposals.offer(turn, note))
        await people.met(turn, sender)

    return keep


async def _as_asked(turn: Turn, note: Memory, asked: When, caption: str) -> None:
    if note.proposals:
        await proposals.set_as_asked(turn, note, asked, caption)
    else:
        await _ask_when(turn, shortened(note.text, 40), asked)


async def _ask_when(turn: Turn, label: str, asked: When) -> None:
    await capture.keep(
        turn, Keep(quote=turn.event.text, type=MemoryType.ACTION, label=label, when=(When(lead=asked.lead),))
    )


async def _by_its_caption(event: Incoming, trouble: str, read_caption: ReadCaption) -> Job:
    if not event.text:
        return refusal(trouble)
    asked = (
        None if event.forwarded_from else await asyncio.to_thread(captions.asks_to_remind, event.text, and_no_more=True)
    )
    as_said = None if asked and asked.said() else await read_caption(event)

    async def keep(turn: Turn) -> None:
        turn.event = event
        if trouble not in _SAYS_NOTHING:
            turn.reply.tell("only_the_caption", why=turn.words(trouble))
        await (as_said(turn) if as_said else _ask_when(turn, turn.words("this_picture"), asked or When()))

    return keep


async def prepare_forward(services: Services, user: User, event: Incoming, sender: str) -> Job:
    found, by_model = await _proposed(services, user, event, Scan(event.text)) if event.text else ([], False)

    async def keep(turn: Turn) -> None:
        if by_model:
            turn.user = limits.after_a_model_read(turn.user, turn.now)
        if event.text:
            await capture.forward(turn, sender, event.text)
        for note in await turn.load(*turn.reply.shown[-1:]) if found else ():
            await proposals.offer(turn, await turn.change(note, replace(note, proposals=tuple(found)), undoable=False))
        await people.met(turn, sender)
        if not event.text and not turn.set_off:
            turn.reply.tell("unsupported")

    return keep


async def prepare_afterthought(user: User, event: Incoming) -> Job | None:
    """A wish to be reminded: as a reply to a picture or to its receipt, as its new caption, or straight after it."""
    dialogue, pointed = user.dialogue, event.message_id if event.edited else event.reply_to
    is_fresh = dialogue.focus_at is not None and event.sent_at - dialogue.focus_at <= STILL_TALKING
    if pointed and (sent := await outbox.sent_as(event.address, pointed)):
        ids = list(sent.memory_ids)
    elif pointed:
        ids = await memories.proposing(event.key_of(pointed))
    else:
        ids = list(dialogue.focus) if is_fresh and not dialogue.ping_came_last else []
    shown = await memories.load(user.id, ids[:2])
    note = shown[0] if shown and shown[0].proposals and shown[0].is_live else None
    if note is None or not (note.reader == SCANNED or note.people):
        return None
    asked = await asyncio.to_thread(captions.asks_to_remind, event.text, and_no_more=not pointed)
    return (lambda turn: proposals.set_as_asked(turn, note, asked, event.text)) if asked else None
