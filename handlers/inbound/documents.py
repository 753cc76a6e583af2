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
from handlers.reply import Reply
from handlers.services import Services
from handlers.triggers import people
from handlers.turn import Job, Turn, refusal
from storage import memories, outbox
from understanding import captions
from understanding.captions import Wish
from understanding.checks import LONGEST_NAME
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
    wish = await asyncio.to_thread(captions.wish_in, caption)
    wish = wish if wish and proposals.can_grant(wish, found, caption) else None
    is_for_the_reader = caption and not wish and not captions.only_asks_to_keep(caption)
    as_said = await read_caption(event) if is_for_the_reader else None

    async def keep(turn: Turn) -> None:
        turn.event = event
        settings.follow_language(turn, caption, typed=True)
        for _ in range(scan.seen + by_model):
            turn.user = limits.after_a_model_read(turn.user, turn.now)
        text = turn.words("forwarded", name=sender, text=scan.text) if sender else scan.text
        if as_said and not await _is_acted_on(turn, as_said) and not caption.endswith(("?", "？")):
            text = f"{caption}\n{text}"
        is_paper = all(each.name.lower().endswith(".pdf") for each in readable_in(event))
        note = await proposals.keep_note(turn, text, found, emoji="📄" if is_paper else "🖼")
        if scan.unread:
            turn.reply.tell("pages_unread", n=scan.unread)
        if note:
            await (proposals.grant(turn, note, wish, caption) if wish else proposals.offer(turn, note))
        await people.met(turn, sender)

    return keep


async def _is_acted_on(turn: Turn, as_said: Job) -> bool:
    """False for a few words that only name the picture, such as "for Emma". What was said to them is taken back."""
    user, unsaid = turn.user, Reply(turn.reply.words)
    await as_said(turn)
    is_untouched = turn.user in (user, limits.after_a_model_read(user, turn.now)) and not turn.changes
    is_brief = len(turn.event.text) <= LONGEST_NAME and not turn.event.text.startswith("/")
    if is_untouched and is_brief and not (turn.reply.shown or turn.reply.left_open or turn.set_off):
        turn.reply = unsaid
    return turn.reply is not unsaid


async def _by_its_caption(event: Incoming, trouble: str, read_caption: ReadCaption) -> Job:
    if not event.text:
        return refusal(trouble)
    wish = None if event.forwarded_from else await asyncio.to_thread(captions.wish_in, event.text)
    as_said = None if wish and wish.is_bare else await read_caption(event)

    async def keep(turn: Turn) -> None:
        turn.event = event
        settings.follow_language(turn, "" if event.forwarded_from else event.text, typed=True)
        if trouble not in _SAYS_NOTHING:
            turn.reply.tell("only_the_caption", why=turn.words(trouble))
        if as_said:
            await as_said(turn)
        elif wish:
            await proposals.keep_undated(turn, turn.words("this_picture"), wish)

    return keep


async def prepare_forward(services: Services, user: User, event: Incoming, sender: str) -> Job:
    found, by_model = await _proposed(services, user, event, Scan(event.text)) if event.text else ([], False)
    found = [replace(each, label=f"{each.label} · {sender}") for each in found]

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


async def _note_meant(user: User, event: Incoming, pointed: str | None) -> Memory | None:
    dialogue = user.dialogue
    if pointed and (sent := await outbox.sent_as(event.address, pointed)):
        shown = await memories.load(user.id, sent.memory_ids[:1])
    elif pointed:
        shown = await memories.made_by(user.id, event.key_of(pointed))
    elif dialogue.focus_at and event.sent_at - dialogue.focus_at <= STILL_TALKING and not dialogue.ping_came_last:
        shown = await memories.load(user.id, dialogue.focus[:1])
    else:
        return None
    notes = (each for each in shown if each.is_live and each.type is MemoryType.KNOWLEDGE)
    return next((each for each in notes if each.reader == SCANNED or (each.proposals and each.people)), None)


async def prepare_afterthought(user: User, event: Incoming) -> Job | None:
    """A wish to be reminded: as a reply to a picture or to its receipt, as its new caption, or straight after it."""
    pointed = event.message_id if event.edited else event.reply_to
    if (note := await _note_meant(user, event, pointed)) is None:
        return None
    # A single proposal is an open question, which the reader answers.
    is_a_yes = len(note.proposals) > 1 and user.dialogue.question is None and captions.agrees(event.text)
    wish = Wish(when=When()) if is_a_yes else await asyncio.to_thread(captions.wish_in, event.text)
    if wish is None or not (wish.is_bare or pointed) or not proposals.can_grant(wish, note.proposals, event.text):
        return None

    async def grant(turn: Turn) -> None:
        settings.follow_language(turn, "" if is_a_yes else event.text, typed=event.voice is None)
        for current in await turn.load(note.id):
            await proposals.grant(turn, current, wish, event.text)

    return grant
