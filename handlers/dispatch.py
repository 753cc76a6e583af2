"""The inbox's step. Slow work comes first, outside any transaction; then one transaction holds all that follows."""

import logging
from collections.abc import Awaitable, Callable
from dataclasses import replace
from datetime import timedelta

from domain.messages import Incoming, Location
from domain.user import User
from handlers import capture, commands, conversation, movement, people, presses, sequences, settings
from handlers.listening import Unheard, transcript_of
from handlers.services import Services
from handlers.shelf import Shelf
from handlers.turn import Result, Turn
from storage import inbox, memories, users
from storage.inbox import Entry
from understanding.checks import LONGEST_NAME
from understanding.reading import Utterance

log = logging.getLogger(__name__)
LONGEST_TEXT = 4096
RETRY_DELAYS = (timedelta(seconds=1), timedelta(seconds=5), timedelta(seconds=20))
MOST_SHOWN_TO_A_MODEL = 10

Job = Callable[[Turn], Awaitable[None]]


async def handle(services: Services, entry: Entry) -> None:
    user = await users.get(entry.user_id)
    if user is None:
        return
    try:
        # Presses never search, and must not wait for an index to load.
        shelf = Shelf(user.erasures) if entry.event.is_quick else await services.shelves.of(user)
        await _commit(services, entry, shelf, await _prepare(services, user, shelf, entry.event))
    except Unheard as unheard:
        await _fail(services, entry, unheard.key, may_pass=unheard.may_pass)
    except Exception:
        log.exception("Event %s could not be handled", entry.event.event_key[:8])
        await _fail(services, entry, "failed", may_pass=True)


async def _fail(services: Services, entry: Entry, key: str, *, may_pass: bool) -> None:
    if may_pass and entry.failures < len(RETRY_DELAYS):
        await services.database.transact(lambda: inbox.postpone(entry, services.clock() + RETRY_DELAYS[entry.failures]))
    else:
        await _commit(services, entry, Shelf(0), _refusal(key, Result.FAILED if may_pass else Result.REJECTED))


async def _commit(services: Services, entry: Entry, shelf: Shelf, job: Job) -> None:
    async def work() -> Turn | None:
        user = await users.lock(entry.user_id)
        if user is None or not await inbox.finish(entry):
            return None
        turn = Turn(user=user, event=entry.event, now=services.clock(), shelf=shelf, maps=services.maps)
        await job(turn)
        await sequences.follow_up(turn)
        await turn.finish()
        if turn.user.erasures != user.erasures:
            services.shelves.drop(user.id)
            services.atlases.drop(user.id)
        return turn

    if turn := await services.database.transact(work):
        services.outcomes[turn.result] += 1
        log.info("Event %s: %s", entry.event.event_key[:8], turn.result)


def _refusal(key: str, result: Result = Result.REJECTED, **values: object) -> Job:
    async def refuse(turn: Turn) -> None:
        turn.result = result
        turn.tell(key, **values)

    return refuse


async def _prepare(services: Services, user: User, shelf: Shelf, event: Incoming) -> Job:
    platform, text, heard = services.platforms[event.address.platform], event.text, ""
    if press := event.press:
        return lambda turn: presses.press(turn, press)
    if event.location:
        return await _position(services, user, event.location)
    if name := event.contact:
        return lambda turn: _contact(turn, name)
    if len(text) > LONGEST_TEXT:
        return _refusal("too_long", n=LONGEST_TEXT)
    if event.voice:
        heard = await transcript_of(event.voice, user, platform, services.transcriber, await people.hints(user.id))
        text = f"{heard}\n{text}".strip()
    job = await _prepare_words(services, user, shelf, replace(event, text=text))

    async def with_transcript(turn: Turn) -> None:
        settings.follow_language(turn, heard, typed=False)
        turn.tell("heard", text=heard)
        await job(turn)

    return with_transcript if heard else job


async def _prepare_words(services: Services, user: User, shelf: Shelf, event: Incoming) -> Job:
    text = event.text
    if sender := event.forwarded_from:
        return lambda turn: _forward(turn, sender[:LONGEST_NAME], text)
    if not text:
        return _refusal("unsupported")
    if command := commands.parse(text):
        if event.edited:
            return _refusal("edited_command")
        return lambda turn: commands.run(turn, command, services.platforms[event.address.platform])
    utterance = Utterance(text=text, said_at=event.sent_at, zone=user.zone)
    if services.interpreter.llm:
        utterance = await _with_context(utterance, user, shelf)
    reading = await services.interpreter.read(utterance)
    return lambda turn: conversation.respond(turn, text, reading)


async def _with_context(utterance: Utterance, user: User, shelf: Shelf) -> Utterance:
    dialogue = user.dialogue
    recent = dialogue.pinged if dialogue.ping_came_last else dialogue.focus
    ids = [*recent[:5], *shelf.sharing_words(utterance.text, limit=6), *dialogue.pinged[:3]]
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
