"""A message in words, once read: each command is carried out and answered, in one reply."""

from dataclasses import replace

from domain import buttons as presses
from domain.buttons import SamePerson
from domain.memory import Memory, Status
from handlers.account import settings
from handlers.inbound import buttons, execution
from handlers.memories import capture, completion, message_edits, undoing
from handlers.turn import Turn
from storage import inbox, memories
from understanding.commands import Amend, Answer, Ask, Command, Gather, Keep, Nothing, Reschedule
from understanding.reading import Reading


async def respond(turn: Turn, text: str, reading: Reading) -> None:
    turn.reader = reading.reader
    commands = reading.commands
    if not all(isinstance(each, Nothing) and each.is_acknowledgement for each in commands):
        settings.follow_language(turn, text, typed=turn.event.voice is None)
    if turn.event.edited:
        await _edited(turn, reading.settled)
    else:
        worded = [each for each in commands if not isinstance(each, Nothing) or each.still_open]
        if not worded and turn.event.has_attachment:
            await capture.note(turn, text)
        for command in worded or commands[: not turn.event.has_attachment]:
            await (_answer(turn, command) if isinstance(command, Answer) else execution.carry_out(turn, command))
    if reading.model_failed:
        turn.reply.tell("model_failed")
    if reading.is_provisional and turn.changes and not turn.user.knows_reader_is_coming:
        turn.reply.tell("reader_arriving")
        turn.user = replace(turn.user, knows_reader_is_coming=True)


async def _answer(turn: Turn, answer: Answer) -> None:
    """Words that stand for one of the open question's buttons."""
    question = turn.user.dialogue.question
    offered = [presses.parse(data) for data in question.presses] if question else []
    if 0 < answer.choice <= len(offered):
        await buttons.press(turn, offered[answer.choice - 1])
    elif offered and isinstance(offered[0], SamePerson):
        await buttons.press(turn, replace(offered[0], is_same=False))
    else:
        turn.reply.tell("nothing_changed")


async def _edited(turn: Turn, commands: list[Command]) -> None:
    key = turn.event.message_key
    # A message that corrected or repeated a memory did not make it.
    made = [each for each in await memories.made_by(turn.user.id, key) if each.evidence[0].message_key == key]
    if await inbox.forgotten([key]):
        turn.reply.tell("edit_of_forgotten")
    elif made and any(isinstance(each, Gather) for each in commands):
        await _gathered_afresh(turn, made, commands)
    elif made:
        kept = (each if isinstance(each, Keep) else getattr(each, "otherwise", None) for each in commands)
        await message_edits.rework(turn, made, list(filter(None, kept)))
    else:
        await _changed_afresh(turn, commands)


async def _gathered_afresh(turn: Turn, made: list[Memory], commands: list[Command]) -> None:
    """What is still named stays as it stands, ticked off or not."""
    told = [each for each in commands if isinstance(each, Gather | Keep)]
    quotes = {quote for each in told for quote in (each.items if isinstance(each, Gather) else [each.quote])}
    held = {each.evidence[0].quote for each in made if each.status is not Status.ARCHIVED}
    for memory in made:
        if memory.is_live and not memory.gathers and memory.evidence[0].quote not in quotes:
            await completion.cancel(turn, memory)
    for each in told:
        if isinstance(each, Gather):
            await execution.carry_out(turn, replace(each, items=tuple(item for item in each.items if item not in held)))
        elif each.quote not in held:
            await execution.carry_out(turn, each)


async def _changed_afresh(turn: Turn, commands: list[Command]) -> None:
    """From where the first wording found things, so that "an hour later" is not added twice."""
    trace = await inbox.trace_of(turn.event.message_key)
    if trace is None and await inbox.has_seen(turn.event.message_key):
        turn.reply.tell("edit_too_old")
        return
    changes_again = any(isinstance(each, Reschedule | Amend) for each in commands)
    if trace and trace.step and changes_again and not await undoing.rewind(turn, trace.step):
        return
    # A "done" that is edited must not close a second thing.
    for command in commands:
        if isinstance(command, Keep | Gather | Reschedule | Amend | Ask):
            await execution.carry_out(turn, command)
