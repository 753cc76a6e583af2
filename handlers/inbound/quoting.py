"""In a room, a reply to someone's message that asks Kept to keep "this". Their words are never read as commands."""

import asyncio
from dataclasses import replace

from domain.memory import TASK_TYPES
from domain.messages import Incoming
from domain.user import User
from handlers.inbound import documents
from handlers.memories import proposals
from handlers.services import Services
from handlers.turn import Job, Turn
from handlers.wording.memories import shortened
from storage import memories
from understanding import captions, pointers
from understanding.checks import LONGEST_TEXT
from understanding.commands import Command, Gather, Keep, Unsure
from understanding.drafting import LONGEST_TASK
from understanding.reading import Reading


async def settled(user: User, event: Incoming) -> Incoming:
    """A message that Kept has already made something of stands for that, as it does in private."""
    if not (event.room and event.reply_to) or event.edited:
        return event
    made = await memories.made_by(user.id, event.key_of(event.reply_to))
    is_only_a_fact = not any(each.type in TASK_TYPES or each.proposals for each in made)
    wish = await asyncio.to_thread(captions.wish_in, event.text) if made and is_only_a_fact else None
    if wish or not made:
        return event
    return replace(event, room=replace(event.room, quoted=None))


async def prepare(services: Services, user: User, event: Incoming, read: documents.ReadCaption) -> Job | None:
    """None if the reply has its own time or is about something else, and is to be read like any message."""
    quoted = event.room.quoted if event.room else None
    if quoted is None or event.edited or event.uploads or event.voice or event.text.startswith("/"):
        return None
    only_points = pointers.only_asks_to_keep(event.text)
    wish = None if only_points else await asyncio.to_thread(captions.wish_in, event.text)
    asked = wish if wish and wish.is_bare and not wish.has_own_time else None
    with_its_files = replace(
        event, photos=quoted.uploads, caption_of=event.reply_to, text="" if only_points else event.text
    )
    if documents.readable_in(with_its_files) and (only_points or asked or not quoted.text):
        return await documents.prepare_picture(services, user, with_its_files, read)
    if not quoted.text or not (only_points or asked):
        return None
    theirs = replace(event, text=quoted.text[:LONGEST_TEXT])
    keep, as_said = (
        await documents.prepare_forward(services, user, theirs, quoted.by.name or "?"),
        asked and await read(event),
    )

    async def keep_as_asked(turn: Turn) -> None:
        with turn.aside() as said:
            await keep(turn)
        notes = [each for each in await turn.load(*said.shown[-1:]) if each.proposals]
        if notes and asked:
            await proposals.grant(turn, notes[0], asked, event.text)
        elif as_said:
            await as_said(turn)

    return keep_as_asked if asked else keep


def filled_in(reading: Reading, event: Incoming) -> Reading:
    """With the quoted words in place of "this". No model is shown them."""
    quoted = event.room.quoted if event.room else None
    if quoted is None or not quoted.text:
        return reading
    words = shortened(quoted.text, LONGEST_TASK)

    def filled(command: Command) -> Command:
        match command:
            case Keep(label=label) if pointers.only_points(label):
                return replace(command, label=words)
            case Gather(items=items):
                return replace(command, items=tuple(words if pointers.only_points(each) else each for each in items))
            case Unsure(readings=(Keep() as first, *_)) if pointers.only_points(first.label):
                return filled(first)
        return command

    return replace(reading, commands=tuple(map(filled, reading.commands)))
