"""A message in words, once read: each command is carried out and answered, in one reply."""

from dataclasses import replace

from domain import buttons as presses
from domain.buttons import SamePerson
from domain.memory import Memory, Status
from handlers.account import settings
from handlers.inbound import buttons, execution, situation
from handlers.memories import capture, completion, groups, message_edits, undoing
from handlers.turn import Turn
from storage import groups as stored_groups
from storage import inbox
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
    made = await situation.made_by(turn.user, turn.event)
    if await inbox.forgotten([key]):
        turn.reply.tell("edit_of_forgotten")
    elif made:
        await _made_afresh(turn, made, commands)
    else:
        await _changed_afresh(turn, commands)


async def _made_afresh(turn: Turn, made: list[Memory], commands: list[Command]) -> None:
    """A group that the message started stays for as long as anything is in it."""
    gathers = [each for each in commands if isinstance(each, Gather)]
    heads = [each for each in made if each.gathers and (gathers or made[1:])]
    rest, kept_heads = [each for each in made if each not in heads], set()
    for gather in gathers:
        head = await groups.find(turn, gather.group)
        staying = [each for each in rest if head and each.part_of == head.id and each.status is not Status.ARCHIVED]
        held = {each.evidence[0].quote: each for each in staying if each.evidence[0].quote in gather.items}
        rest = [each for each in rest if each not in held.values()]
        kept_heads |= {head.id} if head else set()
        await execution.carry_out(turn, replace(gather, items=tuple(each for each in gather.items if each not in held)))
    keeps = [each if isinstance(each, Keep) else getattr(each, "otherwise", None) for each in commands]
    if rest:
        await message_edits.rework(turn, rest, list(filter(None, keeps)))
    for keep in filter(None, keeps) if not rest else ():
        await capture.keep(turn, keep)
    for head in await turn.load(*(each.id for each in heads if each.id not in kept_heads)):
        if head.is_live and not await stored_groups.count(head.id):
            await completion.cancel(turn, head)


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
