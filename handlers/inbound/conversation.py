"""A message in words, once read: each thing in it goes to the handler for its act."""

from domain.user import Language
from handlers.account import settings
from handlers.answers import answering
from handlers.inbound import pending_question, reports
from handlers.memories import capture, completion, forgetting, message_edits, rescheduling, undoing
from handlers.triggers import places
from handlers.turn import Turn
from storage import inbox, memories
from understanding.builtin.clause import Clause
from understanding.reading import Act, Item, Reading


async def respond(turn: Turn, text: str, reading: Reading) -> None:
    turn.reader = reading.reader
    items = reading.items
    if any(item.act is not Act.ACKNOWLEDGE for item in items):
        settings.follow_language(turn, text, typed=turn.event.voice is None)
    if turn.event.edited:
        await _edited(turn, items)
    else:
        has_answered = await pending_question.take_answer(turn, items[0].quote if items[1:] else text, items[0])
        worded = [item for item in items[has_answered:] if item.act not in (Act.NONE, Act.ACKNOWLEDGE)]
        for item in worded if worded or has_answered else items[:1]:
            await _act(turn, item)
    if reading.model_failed:
        turn.reply.tell("model_failed")


async def _edited(turn: Turn, items: tuple[Item, ...]) -> None:
    key = turn.event.message_key
    # A message that corrected or repeated a memory did not make it.
    made = [each for each in await memories.made_by(turn.user.id, key) if each.evidence[0].message_key == key]
    if await inbox.forgotten([key]):
        turn.reply.tell("edit_of_forgotten")
    elif made:
        await message_edits.rework(turn, made, [item for item in items if item.act is Act.STORE])
    else:
        # A "done" that is edited must not close a second thing.
        for item in items:
            if item.act in (Act.STORE, Act.REVISE, Act.QUERY):
                await _act(turn, item)


async def _act(turn: Turn, item: Item) -> None:
    match item.act:
        case Act.STORE:
            await capture.store(turn, item)
        case Act.QUERY:
            await answering.answer(turn, item)
        case Act.DONE if (
            item.text and not item.numbers and await reports.activity_over(turn, item.text, is_plain=False)
        ):
            pass
        case Act.DONE | Act.SKIP | Act.CANCEL:
            await completion.by_words(turn, item)
        case Act.REVISE | Act.SNOOZE:
            await rescheduling.by_words(turn, item)
        case Act.FORGET:
            await forgetting.by_words(turn, item)
        case Act.UNDO:
            await undoing.take_back(turn)
        case Act.EVENT:
            await reports.report(turn, item)
        case Act.NAME_PLACE if await places.is_being_named(turn, item.text):
            await places.name_spot(turn, item.text, places.last_spot(turn))
        case Act.NAME_PLACE:
            await capture.note(turn, item.quote)
        case Act.SET_LANGUAGE:
            settings.fix_language(turn, Language(item.text))
        case Act.ACKNOWLEDGE | Act.NONE if turn.event.has_attachment:
            await capture.note(turn, item.quote)
        case Act.ACKNOWLEDGE if Clause(item.quote).is_all("affirms") and await completion.offer_done(turn):
            pass
        case Act.ACKNOWLEDGE:
            turn.reply.silent = True
            turn.reply.tell("acknowledged")
        case Act.NONE if not await answering.look_up(turn, item.quote):
            turn.reply.tell("nothing_kept")
