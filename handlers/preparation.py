"""An event's slow work: downloads, speech, models. What it returns is the job for the transaction."""

import asyncio
from collections.abc import Mapping
from dataclasses import replace

from domain.memory import ALL_TYPES, LIVE
from domain.messages import RESTORE, Incoming, Location
from domain.ranking import Scores
from domain.user import User
from handlers import (
    about,
    answering,
    capture,
    commands,
    conversation,
    forgetting,
    limits,
    meaning,
    movement,
    people,
    presses,
    private,
    recall,
    settings,
)
from handlers.commands import Command
from handlers.listening import transcript_of
from handlers.portable import calendar, exporting, importing, page
from handlers.services import Services
from handlers.shelf import Shelf
from handlers.turn import Job, Turn, refusal
from storage import memories
from understanding.checks import LONGEST_NAME, LONGEST_TEXT
from understanding.reading import Act, Reading, Utterance
from understanding.text import fold

MOST_SHOWN_TO_A_MODEL = 10


async def prepare(services: Services, user: User, shelf: Shelf, event: Incoming) -> Job:
    platform, text, heard = services.platforms[event.address.platform], event.text, ""
    if event.recalled:
        return forgetting.take_back_message
    if user.is_private and not private.lets_through(event):
        return await _in_private(services, user, event)
    if press := event.press:
        if press.startswith(f"{RESTORE}:"):
            return await importing.prepare_forgotten(platform, user, press)
        return lambda turn: presses.press(turn, press)
    if event.location:
        return await _position(services, user, event.location)
    if name := event.contact:
        return lambda turn: _contact(turn, name)
    if event.file and importing.is_meant(event.file, text):
        return await importing.prepare(platform, event.file)
    if len(text) > LONGEST_TEXT:
        return refusal("too_long", n=LONGEST_TEXT)
    if event.voice:
        heard = await transcript_of(event.voice, user, platform, services.transcriber, await people.hints(user.id))
        text = f"{heard}\n{text}".strip()
    job = await _words(services, user, shelf, replace(event, text=text))

    async def with_transcript(turn: Turn) -> None:
        settings.follow_language(turn, heard, typed=False)
        turn.tell("heard", text=heard)
        await job(turn)

    return with_transcript if heard else job


async def _in_private(services: Services, user: User, event: Incoming) -> Job:
    if event.edited or event.forwarded_from or not 0 < len(event.text) < 100:
        return private.turn_away
    if command := commands.parse(event.text):
        forgets = command.name == "forget" and private.FORGETS_UNSEEN.fullmatch(fold(command.argument))
        is_allowed = forgets or command.name in private.COMMANDS
        return (lambda turn: commands.run(turn, command, services)) if is_allowed else private.turn_away
    utterance = Utterance(text=event.text, said_at=event.sent_at, zone=user.zone)
    items = await asyncio.to_thread(services.interpreter.read_built_in, utterance)
    if not all(map(private.answers_a_ping, items)) or not user.dialogue.pinged:
        return private.turn_away
    reading = Reading(items=tuple(replace(item, otherwise=None) for item in items), reader="")
    return lambda turn: conversation.respond(turn, event.text, reading)


async def _words(services: Services, user: User, shelf: Shelf, event: Incoming) -> Job:
    text = event.text
    if sender := event.forwarded_from:
        return lambda turn: _forward(turn, sender[:LONGEST_NAME], text)
    if not text:
        return refusal("unsupported")
    if command := commands.parse(text):
        return refusal("edited_command") if event.edited else await _command(services, user, shelf, command)
    utterance, vectors = Utterance(text=text, said_at=event.sent_at, zone=user.zone), {}
    may_use_model = limits.may_use_model(user, services)
    if services.interpreter.llm and may_use_model:
        vectors = await meaning.vectors_of(services.embedder, shelf, [text])
        utterance = await _with_context(utterance, user, shelf, vectors.get(text))
    reading = await services.interpreter.read(utterance, built_in_only=not may_use_model)
    questions = (answering.asked_in(item) for item in reading.items if item.act is Act.QUERY)
    asked = {text for question in questions for text in recall.to_embed(question)}
    vectors |= await meaning.vectors_of(services.embedder, shelf, list(asked - vectors.keys()))

    async def respond(turn: Turn) -> None:
        await conversation.respond(turn, text, reading)
        limits.count_model_read(turn, reading, services)

    return _knowing(vectors, respond)


async def _command(services: Services, user: User, shelf: Shelf, command: Command) -> Job:
    if command.name == "export":
        return await exporting.prepare(user, command.argument, services.clock())
    if command.name == "calendar" and not command.argument and services.web_url is None:
        return await calendar.prepare_file(user, services.clock())
    if command.name == "map":
        return await page.prepare(user, shelf, services.clock())
    if command.name == "about" and not command.argument:
        return await about.overview(user, shelf)
    asked = [command.argument] if command.name == "find" and command.argument else []
    vectors = await meaning.vectors_of(services.embedder, shelf, asked)
    return _knowing(vectors, lambda turn: commands.run(turn, command, services))


def _knowing(vectors: Mapping[str, Scores], job: Job) -> Job:
    async def run(turn: Turn) -> None:
        turn.vectors = vectors
        await job(turn)

    return run


async def _with_context(utterance: Utterance, user: User, shelf: Shelf, vector: Scores | None) -> Utterance:
    dialogue = user.dialogue
    recent = dialogue.pinged if dialogue.ping_came_last else dialogue.focus
    alike = recall.best(shelf, utterance.text, vector, shelf.among(ALL_TYPES, LIVE), 6)
    ids = [*recent[:5], *alike, *dialogue.pinged[:3]]
    shown = [memory for memory in await memories.load(user.id, ids) if memory.is_live][:MOST_SHOWN_TO_A_MODEL]
    numbers = tuple(memory.number for memory in shown if memory.id in recent and memory.number)
    return replace(utterance, shown=tuple(shown), recent=numbers)


async def _position(services: Services, user: User, location: Location) -> Job:
    zone = await movement.zone_of(location, user)

    async def take(turn: Turn) -> None:
        await movement.take_location(turn, location, await services.atlases.of(turn.user), zone)

    return take


async def _contact(turn: Turn, name: str) -> None:
    await people.met(turn, name)
    if not turn.has_rung:
        turn.tell("nothing_waits")


async def _forward(turn: Turn, sender: str, text: str) -> None:
    if text:
        await capture.forward(turn, sender, text)
    await people.met(turn, sender)
    if not text and not turn.has_rung:
        turn.tell("unsupported")
