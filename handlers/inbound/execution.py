"""Carries out one command, whether a reader, a slash command or a button made it."""

from dataclasses import replace
from datetime import datetime, timedelta

from domain.memory import ALL_TYPES, LIVE, TASK_TYPES, Memory, Status
from handlers.account import habits, settings
from handlers.answers import answering, checklist
from handlers.inbound import choices, reports
from handlers.memories import (
    amending,
    bulk,
    capture,
    completion,
    episodes,
    forgetting,
    gathering,
    groups,
    parties,
    pausing,
    receipt,
    references,
    rescheduling,
    undoing,
    whose,
)
from handlers.memories.references import Meant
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
    Gather,
    Keep,
    Nothing,
    Pause,
    Report,
    Reschedule,
    Resume,
    Reuse,
    Schedules,
    Search,
    Selection,
    Set,
    Skip,
    Snooze,
    Undo,
    Unsure,
)
from understanding.when.days import ImpossibleTime, past_range
from understanding.when.phrase import When

MOST_AT_ONCE = 100


async def carry_out(turn: Turn, command: Command) -> None:
    match command:
        case Keep():
            await capture.keep(turn, command)
            choices.offer_a_reminder(turn, command)
        case Gather():
            await gathering.gather(turn, command)
        case Reuse():
            await reuse(turn, await groups.find(turn, command.group, loosely=True))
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


async def reuse(turn: Turn, head: Memory | None) -> None:
    if head and head.gathers:
        await gathering.reuse(turn, head)
        await checklist.show(turn, head)
    else:
        turn.reply.tell("no_such_group")


async def _meant(turn: Turn, command: Change) -> Meant:
    types = ALL_TYPES if isinstance(command, Cancel | Amend | Pause | Resume) and not command.otherwise else TASK_TYPES
    targets = command.targets
    if isinstance(command, Pause) and isinstance(targets, Search):  # its pause may be getting a new end
        return await references.find(turn, targets, types, (*LIVE, Status.PAUSED))
    if not isinstance(command, Resume) or isinstance(targets, tuple):
        return await references.find(turn, targets, types)
    if isinstance(targets, Search):
        for statuses in ((Status.PAUSED, Status.DORMANT), LIVE):
            if (meant := await references.find(turn, targets, types, statuses)).memories:
                return meant
    selection = targets if isinstance(targets, Selection) else Selection()
    held = await references.find(turn, replace(selection, period=None), types, (Status.PAUSED, Status.ACTIVE))
    resting = [each for each in held.memories if pausing.is_on_a_break(turn, each)]
    return Meant(resting, is_settled=selection is targets and (len(resting) == 1 or not selection.means_one))


async def _change(turn: Turn, command: Change) -> None:
    targets, meant = command.targets, await _meant(turn, command)
    if isinstance(command, Complete | Skip):
        if (own := await whose.own_instead(turn, command, meant)) is None:
            return
        meant = own
    spared = bulk.medicine_in(command, meant.memories)
    found = [each for each in meant.memories if each not in spared]
    if isinstance(command, Cancel) and isinstance(targets, Selection):
        command = replace(command, only_in=targets.period, only_what_rang=targets.overdue)
    is_sweeping = (isinstance(targets, Selection) and not targets.means_one) or len(found) >= bulk.MANY
    is_sweeping = is_sweeping and not all(each.is_only_listed for each in found)  # nothing would stop ringing
    if not meant.memories and command.otherwise:
        await capture.keep(turn, command.otherwise, heading="kept_instead" if isinstance(command, Complete) else None)
    elif not meant.memories:
        _say_that_none_fits(turn, command)
    elif isinstance(command, Forget):
        await (forgetting.forget(turn, found) if command.is_confirmed else forgetting.ask_first(turn, found))
    elif not meant.is_settled:
        choices.ask_which(turn, command, found)
    elif isinstance(command, Cancel) and is_sweeping and not command.is_confirmed:
        choices.confirm_cancelling(turn, command, found)
    elif len(found) > MOST_AT_ONCE and not isinstance(command, Cancel):
        turn.reply.tell("too_many_at_once", n=len(found), most=MOST_AT_ONCE)
    else:
        async with bulk.one_receipt(turn, command, found):
            for each in found:
                (memory,) = await turn.load(each.id)  # afresh: changing the one before may have changed it
                await _change_one(turn, memory, bulk.for_one(turn, memory, command))
        bulk.say_spared(turn, spared)


def _say_that_none_fits(turn: Turn, command: Change) -> None:
    targets = command.targets
    if isinstance(command, Resume) and not isinstance(targets, tuple):
        turn.reply.tell("nothing_paused")
    elif isinstance(targets, Selection) and targets.group:
        turn.reply.tell("nothing_in_group")
    elif isinstance(targets, Selection) and (targets.overdue or targets.period):
        turn.reply.tell("nothing_overdue" if targets.overdue else "nothing_due_then")
    elif not (isinstance(targets, tuple) and targets):  # a number that is not theirs has been answered
        turn.reply.tell("no_match" if targets else "nothing_to_answer")


async def _change_one(turn: Turn, memory: Memory, command: Change) -> None:
    match command:
        case Complete(remaining=rest) | Cancel(remaining=rest) if rest and memory.is_live and not memory.repeats:
            await completion.leave_open(turn, memory, rest, is_done=isinstance(command, Complete))
        case Complete(episode=told) if told and memory.is_live and memory.type in episodes.CAN_COME_TRUE:
            await episodes.fulfil(turn, memory, told, _on_that_day(turn, command.done_on))
        case Complete():
            await completion.complete(
                turn, memory, may_be_early=command.is_named, at=_on_that_day(turn, command.done_on)
            )
        case Cancel(only_what_rang=True) if memory.repeats:
            await completion.skip(turn, memory)
        case Cancel(only_in=period) if period and memory.repeats:
            await completion.skip(turn, memory, [period])
        case Cancel():
            await completion.cancel(turn, memory)
        case Skip():
            await completion.skip(turn, memory, command.days)
        case Pause():
            await pausing.pause_as_told(turn, memory, command)
        case Resume():
            await pausing.resume(turn, memory, command.on)
        case Snooze() if memory.status is Status.PAUSED:
            await pausing.pause(turn, memory)
        case Snooze():
            await rescheduling.snooze(turn, memory, replace(command, when=_at_their_hour(turn, command.when)))
        case Reschedule():
            async with pausing.lifted(turn, memory) as running:
                when = parties.on_the_speakers_clock(turn, running, _at_their_hour(turn, command.when))
                await rescheduling.reschedule(turn, running, replace(command, when=when))
        case Amend():
            async with pausing.lifted(turn, memory) as running:
                await amending.amend(turn, running, replace(command, add_when=_at_their_hour(turn, command.add_when)))


def _at_their_hour(turn: Turn, schedules: Schedules) -> Schedules:
    return tuple(replace(each, default_hour=turn.user.habits.default_hour) for each in schedules)


def _on_that_day(turn: Turn, day: When | None) -> datetime | None:
    """This time of day, on a day that has gone."""
    try:
        ago = (turn.words.today - past_range(day, turn.words.today)[0]).days if day else 0
    except ImpossibleTime:
        return None
    return turn.happened_at - timedelta(days=ago) if ago > 0 else None


async def _set(turn: Turn, command: Set) -> None:
    if command.language:
        settings.fix_language(turn, command.language)
    if command.zone:
        await settings.told_zone(turn, command.zone)
    if command.quiet:
        await settings.set_quiet(turn, command.quiet)
    habits.change(turn, command)
    if command.place_here and turn.user.room:
        turn.reply.tell("private_chat_only")
    elif command.place_here and await places.is_being_named(turn, command.place_here):
        await places.name_spot(turn, command.place_here, places.last_spot(turn))
    elif command.place_here:
        await capture.note(turn, command.quote)
    elif command == Set(quote=command.quote):
        turn.reply.tell("cannot_feature")


async def _unsure(turn: Turn, command: Unsure) -> None:
    if not command.readings:
        choices.ask_what_is_wrong(turn, await turn.load(*turn.user.dialogue.last_shown))
        return
    readings = await whose.narrowed(turn, command)
    if not (command.likely or len(readings) == 1 < len(command.readings)):
        await choices.ask(turn, readings)
    else:
        before = len(turn.changes)
        await carry_out(turn, readings[0])
        changed = [change.after.id for change in turn.changes[before:] if change.after]
        await choices.offer_instead(turn, readings[1:], changed)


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
