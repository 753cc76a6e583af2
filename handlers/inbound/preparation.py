"""An event's slow work: downloads, speech, models. What it returns is the job for the transaction."""

from dataclasses import replace
from functools import partial

from domain.buttons import ForWhom, Restore, parse
from domain.memory import ALL_TYPES, LIVE
from domain.messages import Incoming, Location
from domain.user import Asked, User
from handlers.account import limits, private_mode, rooms, settings
from handlers.answers import answering
from handlers.files import following, importing
from handlers.files.media import transcript_of
from handlers.inbound import buttons, conversation, documents, quoting, situation, slash_commands
from handlers.memories import forgetting, message_edits
from handlers.search import embeddings, recall
from handlers.search.index import SearchIndex
from handlers.services import Services
from handlers.triggers import location, people
from handlers.turn import Job, Turn, knowing, refusal
from storage import companions
from understanding.checks import LONGEST_NAME, LONGEST_TEXT
from understanding.commands import Ask
from understanding.people import called
from understanding.reading import Reading
from understanding.text import EDGES


async def prepare(services: Services, user: User, index: SearchIndex, event: Incoming) -> Job:
    platform, text, heard = services.platforms[event.address.platform], event.text, ""
    if event.recalled:
        return forgetting.take_back_message
    if event.edited and not event.location:
        if (then := await message_edits.as_it_stood(user, event)) is None:
            return _pass_over
        user = then
    if user.is_private and not private_mode.lets_through(event):
        return await _in_private(services, user, index, event)
    if event.press:
        pressed = parse(event.press)
        if isinstance(pressed, Restore):
            return await importing.prepare_forgotten(services, user, event, pressed)
        return lambda turn: buttons.press(turn, pressed)
    if event.location and user.room:
        return _pass_over if event.edited else refusal("private_chat_only")
    if event.location:
        return await _position(services, user, event, event.location)
    if name := event.contact:
        return lambda turn: _contact(turn, name)
    if len(text) > LONGEST_TEXT:
        return refusal("too_long", n=LONGEST_TEXT)
    if event.room and event.room.quoted:
        event = await quoting.settled(user, event)
        if pointing := await quoting.prepare(services, user, event, partial(_words, services, user, index)):
            return pointing
    if documents.readable_in(event):
        if not event.edited:
            return await documents.prepare_picture(services, user, event, partial(_words, services, user, index))
    elif event.file and importing.is_meant(text):
        return await importing.prepare(services, user, event, event.file)
    if event.voice:
        heard = await transcript_of(event.voice, user, platform, services.transcriber, await people.hints(user.id))
        text = f"{heard}\n{text}".strip()
    job = await _words(services, user, index, replace(event, text=text))

    async def with_transcript(turn: Turn) -> None:
        settings.follow_language(turn, heard, typed=False)
        turn.reply.tell("heard", text=heard)
        await job(turn)

    return with_transcript if heard else job


async def _pass_over(_turn: Turn) -> None:
    pass


async def _in_private(services: Services, user: User, index: SearchIndex, event: Incoming) -> Job:
    if event.edited or event.forwarded_from or not 0 < len(event.text) < 100:
        return private_mode.turn_away
    if command := slash_commands.parse(event.text):
        is_allowed = slash_commands.works_in_private(command) or (
            user.is_out and slash_commands.works_when_out(command)
        )
        return await slash_commands.prepare(services, user, index, command) if is_allowed else private_mode.turn_away
    shown = await situation.of_the_last_ping(user, event)
    commands = (await services.reader.read(shown, built_in_only=True)).settled if shown.ringing else []
    if not commands or not all(private_mode.answers_a_ping(each, shown.last_ping) for each in commands):
        return private_mode.turn_away
    return lambda turn: conversation.respond(turn, event.text, Reading(commands=tuple(commands), reader=""))


async def _words(services: Services, user: User, index: SearchIndex, event: Incoming) -> Job:
    text = event.text
    if sender := event.forwarded_from:
        return await documents.prepare_forward(services, user, event, sender[:LONGEST_NAME])
    if not text:
        return refusal("unsupported")
    platform = services.platforms[event.address.platform]
    if command := slash_commands.parse(following.as_a_command(text)):
        if event.edited:
            return refusal("edited_command")
        if slash_commands.works_when_out(command) and not await rooms.may_take_all(user, event, platform):
            return refusal("admins_only")
        return await slash_commands.prepare(services, user, index, command)
    if answer := await _answer_to_who(user, event):
        return answer
    if (event.edited or not event.uploads) and (afterthought := await documents.prepare_afterthought(user, event)):
        return afterthought
    # With few memories all are shown, and there is nothing to rank.
    needs_ranking = index.among(ALL_TYPES, LIVE).sum() > situation.SHOWN_UNRANKED
    vectors = await embeddings.vectors_of(services.embedder, index, [text] if needs_ranking else [])
    roster = await platform.members(event.address, event.sender) if user.room else ()
    shown = await situation.whole(user, index, event, vectors.get(text), roster)
    may_use_model = services.may_call_model and limits.may_use_model(user, services)
    reading = await services.reader.read(shown, built_in_only=not may_use_model)
    questions = (answering.asked_in(each) for each in reading.likeliest if isinstance(each, Ask) and not each.answers)
    asked = {text for question in questions for text in recall.to_embed(question)}
    vectors |= await embeddings.vectors_of(services.embedder, index, list(asked - vectors.keys()))

    async def respond(turn: Turn) -> None:
        turn.roster = roster
        await conversation.respond(turn, text, quoting.filled_in(reading, event))
        limits.count_model_read(turn, reading, services)

    return knowing(vectors, respond)


async def _answer_to_who(user: User, event: Incoming) -> Job | None:
    """A name or a mention alone, while it is asking who was meant."""
    question = user.dialogue.question
    if question is None or question.about is not Asked.WHO:
        return None
    name, mentioned = event.text.strip(EDGES + "@"), event.room.mentions if event.room else ()
    known = called(name, await companions.of(user.id))
    meant = [each.sender for each in mentioned if each.name == name] or [
        each.who for each in known if len(name) <= max(map(len, each.names))
    ]

    async def answer(turn: Turn) -> None:
        whom = await companions.get(user.id, meant[0])
        await buttons.press(turn, ForWhom(question.memory_ids[0], whom.id if whom else 0))

    return answer if len(meant) == 1 else None


async def _position(services: Services, user: User, event: Incoming, where: Location) -> Job:
    if event.edited and not where.live and event.message_id != user.whereabouts.share:
        return _pass_over  # an old pin that got a reaction looks just like the end of a live share
    zone = await location.zone_of(where, user)

    async def take(turn: Turn) -> None:
        await location.take_location(turn, where, await services.fences.of(turn.user), zone)
        if where.live_until or where.ended:
            share = event.message_id if where.live else None
            turn.user = replace(turn.user, whereabouts=replace(turn.user.whereabouts, share=share))

    return take


async def _contact(turn: Turn, name: str) -> None:
    await people.met(turn, name)
    if not turn.set_off:
        turn.reply.tell("nothing_waits")
