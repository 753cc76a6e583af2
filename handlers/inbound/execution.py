"""Carries out one command, whether a reader, a slash command or a button made it."""

from dataclasses import replace

from domain.memory import ALL_TYPES, LIVE, TASK_TYPES, Memory, Status
from handlers.account import settings
from handlers.answers import answering
from handlers.inbound import choices, reports
from handlers.memories import (
    amending,
    capture,
    completion,
    forgetting,
    pausing,
    receipt,
    references,
    rescheduling,
    undoing,
)
from handlers.triggers import places
from handlers.turn import Turn
from understanding.commands import (
    Amend,
    Answer,
    Ask,
    Cancel,
    Cannot,
    Change,
    Command,
    Complete,
    Forget,
    Keep,
    Nothing,
    Pause,
    Report,
    Reschedule,
    Resume,
    Search,
    Selection,
    Set,
    Skip,
    Snooze,
    Undo,
    Unsure,
)

MOST_AT_ONCE = 50


async def carry_out(turn: Turn, command: Command) -> None:
    match command:
        case Keep():
            await capture.keep(turn, command)
        case Forget(targets=Search(words)):
            await forgetting.ask_about(turn, words)
        case Change():
            await _change(turn, command)
        case Report():
            await reports.report(turn, command)
        case Ask():
            await answering.answer(turn, command)
        case Set():
            await _set(turn, command)
        case Undo():
            await undoing.take_back(turn)
        case Unsure():
            await _unsure(turn, command)
        case Cannot():
            turn.reply.tell(f"cannot_{command.lacks}")
        case Nothing():
            await _nothing(turn, command)
        case Answer():
            turn.reply.tell("nothing_changed")


async def _change(turn: Turn, command: Change) -> None:
    targets = command.targets
    types = ALL_TYPES if isinstance(command, Cancel | Amend | Pause | Resume) and not command.otherwise else TASK_TYPES
    statuses = (Status.PAUSED, Status.DORMANT) if isinstance(command, Resume) else LIVE
    meant = await references.find(turn, targets, types, statuses)
    found = meant.memories
    if isinstance(command, Cancel) and isinstance(targets, Selection):
        command = replace(command, only_in=targets.period)
    if not found and command.otherwise:
        await capture.keep(turn, command.otherwise, heading="kept_instead" if isinstance(command, Complete) else None)
    elif not found:
        if not (isinstance(targets, tuple) and targets):  # a number that is not theirs has been answered
            turn.reply.tell("no_match" if targets else "nothing_to_answer")
    elif isinstance(command, Forget):
        await (forgetting.forget(turn, found) if command.is_confirmed else forgetting.ask_first(turn, found))
    elif not meant.is_settled:
        choices.ask_which(turn, command, found)
    elif isinstance(command, Cancel) and isinstance(targets, Selection) and not targets.means_one:
        choices.confirm_cancelling(turn, command, found)
    elif len(found) > MOST_AT_ONCE and not isinstance(command, Cancel):
        turn.reply.tell("too_many_at_once", n=len(found), most=MOST_AT_ONCE)
    else:
        for each in found:
            (memory,) = await turn.load(each.id)  # afresh: changing the one before may have changed it
            await _change_one(turn, memory, command)


async def _change_one(turn: Turn, memory: Memory, command: Change) -> None:
    match command:
        case Complete(remaining=rest) | Cancel(remaining=rest) if rest and memory.is_live and not memory.repeats:
            await completion.leave_open(turn, memory, rest, is_done=isinstance(command, Complete))
        case Complete():
            await completion.complete(turn, memory, may_be_early=command.is_named)
        case Cancel(only_in=period) if period and memory.repeats:
            await completion.skip(turn, memory, [period])
        case Cancel():
            await completion.cancel(turn, memory)
        case Skip():
            await completion.skip(turn, memory, command.days)
        case Pause():
            await pausing.pause(turn, memory)
        case Resume():
            await pausing.resume(turn, memory)
        case Snooze() if memory.status is Status.PAUSED:
            await pausing.pause(turn, memory)
        case Snooze():
            await rescheduling.snooze(turn, memory, command)
        case Reschedule():
            async with pausing.lifted(turn, memory) as running:
                await rescheduling.reschedule(turn, running, command)
        case Amend():
            async with pausing.lifted(turn, memory) as running:
                await amending.amend(turn, running, command)


async def _set(turn: Turn, command: Set) -> None:
    if command.language:
        settings.fix_language(turn, command.language)
    if command.zone:
        await settings.told_zone(turn, command.zone)
    if command.quiet:
        await settings.set_quiet(turn, command.quiet)
    if command.place_here and await places.is_being_named(turn, command.place_here):
        await places.name_spot(turn, command.place_here, places.last_spot(turn))
    elif command.place_here:
        await capture.note(turn, command.quote)
    elif command == Set(quote=command.quote):
        turn.reply.tell("cannot_feature")


async def _unsure(turn: Turn, command: Unsure) -> None:
    if not command.readings:
        choices.ask_what_is_wrong(turn, await turn.load(*turn.user.dialogue.last_shown))
    elif not command.likely:
        await choices.ask(turn, command.readings)
    else:
        before = len(turn.changes)
        await carry_out(turn, command.readings[0])
        changed = [change.after.id for change in turn.changes[before:] if change.after]
        await choices.offer_instead(turn, command.readings[1:], changed)


async def _nothing(turn: Turn, command: Nothing) -> None:
    still_open = (await references.find(turn, command.still_open)).memories
    for memory in still_open:
        await receipt.give(turn, memory, heading="is_still_open" if memory.is_live else None)
    if command.is_acknowledgement:
        turn.reply.silent = True
        turn.reply.tell("acknowledged")
    elif not still_open and not await answering.look_up(turn, command.quote):
        turn.reply.tell("nothing_kept")


async def take_choice(turn: Turn, chosen: choices.Stored) -> None:
    """A tapped reading is carried out as if it had been read so from the first: at that time, from that message."""
    await undoing.take_back_changes(turn, chosen.reverts)
    turn.event = replace(
        turn.event,
        message_id=chosen.message_id,
        sent_at=chosen.sent_at,
        has_attachment=chosen.has_attachment,
        caption_of=chosen.caption_of,
    )
    turn.reader = chosen.reader
    await carry_out(turn, chosen.command)
