"""An event's slow work: downloads, speech, models. What it returns is the job for the transaction."""

import asyncio
from dataclasses import replace

from domain.buttons import Restore, parse
from domain.memory import ALL_TYPES, LIVE
from domain.messages import Incoming, Location
from domain.ranking import Scores
from domain.user import User
from handlers.account import limits, private_mode, settings
from handlers.answers import answering
from handlers.files import importing
from handlers.inbound import buttons, conversation, slash_commands
from handlers.inbound.media import transcript_of
from handlers.memories import capture, forgetting
from handlers.search import embeddings, recall
from handlers.search.index import SearchIndex
from handlers.services import Services
from handlers.triggers import location, people
from handlers.turn import Job, Turn, knowing, refusal
from storage import memories
from understanding.checks import LONGEST_NAME, LONGEST_TEXT
from understanding.reading import Act, Reading, Utterance

MOST_SHOWN_TO_A_MODEL = 10


async def prepare(services: Services, user: User, index: SearchIndex, event: Incoming) -> Job:
    platform, text, heard = services.platforms[event.address.platform], event.text, ""
    if event.recalled:
        return forgetting.take_back_message
    if user.is_private and not private_mode.lets_through(event):
        return await _in_private(services, user, index, event)
    if event.press:
        pressed = parse(event.press)
        if isinstance(pressed, Restore):
            return await importing.prepare_forgotten(platform, user, pressed)
        return lambda turn: buttons.press(turn, pressed)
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
    job = await _words(services, user, index, replace(event, text=text))

    async def with_transcript(turn: Turn) -> None:
        settings.follow_language(turn, heard, typed=False)
        turn.reply.tell("heard", text=heard)
        await job(turn)

    return with_transcript if heard else job


async def _in_private(services: Services, user: User, index: SearchIndex, event: Incoming) -> Job:
    if event.edited or event.forwarded_from or not 0 < len(event.text) < 100:
        return private_mode.turn_away
    if command := slash_commands.parse(event.text):
        is_allowed = slash_commands.works_in_private(command)
        return await slash_commands.prepare(services, user, index, command) if is_allowed else private_mode.turn_away
    utterance = Utterance(text=event.text, said_at=event.sent_at, zone=user.zone)
    items = await asyncio.to_thread(services.interpreter.read_built_in, utterance)
    if not all(map(private_mode.answers_a_ping, items)) or not user.dialogue.pinged:
        return private_mode.turn_away
    reading = Reading(items=tuple(replace(item, otherwise=None) for item in items), reader="")
    return lambda turn: conversation.respond(turn, event.text, reading)


async def _words(services: Services, user: User, index: SearchIndex, event: Incoming) -> Job:
    text = event.text
    if sender := event.forwarded_from:
        return lambda turn: _forward(turn, sender[:LONGEST_NAME], text)
    if not text:
        return refusal("unsupported")
    if command := slash_commands.parse(text):
        return (
            refusal("edited_command") if event.edited else await slash_commands.prepare(services, user, index, command)
        )
    utterance, vectors = Utterance(text=text, said_at=event.sent_at, zone=user.zone), {}
    may_use_model = limits.may_use_model(user, services)
    if services.interpreter.llm and may_use_model:
        vectors = await embeddings.vectors_of(services.embedder, index, [text])
        utterance = await _with_context(utterance, user, index, vectors.get(text))
    reading = await services.interpreter.read(utterance, built_in_only=not may_use_model)
    questions = (answering.asked_in(item) for item in reading.items if item.act is Act.QUERY)
    asked = {text for question in questions for text in recall.to_embed(question)}
    vectors |= await embeddings.vectors_of(services.embedder, index, list(asked - vectors.keys()))

    async def respond(turn: Turn) -> None:
        await conversation.respond(turn, text, reading)
        limits.count_model_read(turn, reading, services)

    return knowing(vectors, respond)


async def _with_context(utterance: Utterance, user: User, index: SearchIndex, vector: Scores | None) -> Utterance:
    dialogue = user.dialogue
    recent = dialogue.pinged if dialogue.ping_came_last else dialogue.focus
    alike = recall.best(index, utterance.text, vector, index.among(ALL_TYPES, LIVE), 6)
    ids = [*recent[:5], *alike, *dialogue.pinged[:3]]
    shown = [memory for memory in await memories.load(user.id, ids) if memory.is_live][:MOST_SHOWN_TO_A_MODEL]
    numbers = tuple(memory.number for memory in shown if memory.id in recent and memory.number)
    return replace(utterance, shown=tuple(shown), recent=numbers)


async def _position(services: Services, user: User, where: Location) -> Job:
    zone = await location.zone_of(where, user)

    async def take(turn: Turn) -> None:
        await location.take_location(turn, where, await services.fences.of(turn.user), zone)

    return take


async def _contact(turn: Turn, name: str) -> None:
    await people.met(turn, name)
    if not turn.has_rung:
        turn.reply.tell("nothing_waits")


async def _forward(turn: Turn, sender: str, text: str) -> None:
    if text:
        await capture.forward(turn, sender, text)
    await people.met(turn, sender)
    if not text and not turn.has_rung:
        turn.reply.tell("unsupported")
