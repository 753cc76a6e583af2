"""Readings that the user is to choose from. Each waits in the open question until Kept next replies."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from pydantic import TypeAdapter, ValidationError

from domain.buttons import AnswerPing, Choose, Dismiss, MemoryAction, OnMemory, Press
from domain.memory import Memory, MemoryType, Sort
from domain.recurrence import Unit
from domain.user import Asked, User
from handlers.memories import capture, references
from handlers.turn import Turn
from handlers.wording import agenda
from handlers.wording import memories as wording
from storage import memories
from understanding import commands
from understanding.commands import Ask, Cancel, Change, Choice, Complete, Forget, Keep, Nothing, Skip
from understanding.situation import numbers_of

MOST_OFFERED, MOST_LISTED = 2, 15
RENEWED_AHEAD = (timedelta(days=30), timedelta(days=7), timedelta(days=1), None)  # the first that has not gone by
_ON_A_MEMORY: dict[type, MemoryAction] = {Complete: "done", Cancel: "cancel", Skip: "skip", Forget: "forget"}
_ACTIONS = _ON_A_MEMORY | {commands.Reschedule: "move"}


@dataclass(frozen=True, kw_only=True)
class Stored:
    command: Choice
    message_id: str
    sent_at: datetime
    has_attachment: bool
    caption_of: str | None = None
    reader: str
    reverts: tuple[int, ...] = ()  # the ids of the memories that the reading taken in its place changed


def stored(user: User, pressed: Choose) -> Stored | None:
    """None if the question has since closed, or another release asked it."""
    question = user.dialogue.question
    if question is None or int(question.asked_at.timestamp()) != int(pressed.asked_at.timestamp()):
        return None
    try:
        kind, rest, command = question.choices[pressed.position].split("\n")
        reading = TypeAdapter(getattr(commands, kind)).validate_json(command)
        return replace(TypeAdapter(Stored).validate_json(rest), command=reading)
    except (IndexError, AttributeError, ValueError, ValidationError):
        return None


def _action(command: Choice | Change) -> str:
    return _ACTIONS.get(type(command), type(command).__name__.lower())


def _press(turn: Turn, command: Choice | Change, action: str, reverts: Sequence[int] = ()) -> Press:
    rest = Stored(
        command=Nothing(),
        message_id=turn.event.message_id,
        sent_at=turn.event.sent_at,
        has_attachment=turn.event.has_attachment,
        caption_of=turn.event.caption_of,
        reader=turn.reader,
        reverts=tuple(reverts),
    )
    parts = (TypeAdapter(type(each)).dump_json(each).decode() for each in (rest, command))
    turn.reply.choices.append("\n".join([type(command).__name__, *parts]))
    return Choose(action, turn.now, len(turn.reply.choices) - 1)


def ask_which(turn: Turn, command: Change, candidates: list[Memory]) -> None:
    """One command, and several memories that it may be about."""

    def press(memory: Memory) -> Press:
        if isinstance(command, Complete) and memory.repeats and memory.open and not command.remaining:
            return AnswerPing("done", memory.open.id)  # tapped hours later, it must not close the next dose
        is_plain = not any(getattr(command, detail, None) for detail in ("remaining", "days", "only_in", "done_on"))
        if is_plain and (action := _ON_A_MEMORY.get(type(command))):
            return OnMemory(action, memory.id)  # which needs nothing stored, and so does not go stale
        return _press(turn, replace(command, targets=(memory.number or 0,), otherwise=None), _action(command))

    key = "which" if len(candidates) > 1 else f"confirm_{_action(command)}"
    references.ask_which(turn, candidates, press, "forget_which" if isinstance(command, Forget) else key)


def confirm_cancelling(turn: Turn, command: Cancel, doomed: list[Memory]) -> None:
    words, shown = turn.words, doomed[:MOST_LISTED]
    lines = words.listed([agenda.brief_line(each, words) for each in shown], len(doomed))
    turn.reply.say(f"{words('cancel_all', n=len(doomed))}\n{lines}", *shown)
    press = _press(turn, replace(command, targets=numbers_of(doomed), is_confirmed=True), "cancel")
    turn.reply.offer(press.button(words("button_cancel_all")), Dismiss().button(words("button_keep")))
    turn.reply.ask(Asked.CONFIRM, [(0, press)])


async def _targets(turn: Turn, command: Choice) -> list[Memory]:
    numbers = command.targets if isinstance(command, Change) else getattr(command, "sets_off", ())
    return await memories.numbered(turn.user.id, numbers) if isinstance(numbers, tuple) else []


async def ask(turn: Turn, readings: Sequence[Choice]) -> None:
    readings = [each for each in readings if not isinstance(each, Nothing)] or [Nothing()]  # that is the dismiss button
    first, targets = readings[0], [await _targets(turn, each) for each in readings]
    differ_by_target = isinstance(first, Change) and all(
        isinstance(each, Change) and replace(each, targets=first.targets, quote=first.quote) == first
        for each in readings
    )
    if isinstance(first, Change) and differ_by_target and all(len(each) == 1 for each in targets):
        ask_which(turn, first, [memory for (memory,) in targets])
        return
    shown = list({memory.id: memory for each in targets for memory in each}.values())
    turn.reply.say("\n".join([turn.words("which_reading"), *(agenda.line(each, turn.words) for each in shown)]), *shown)
    options = []
    for reading, meant in zip(readings, targets, strict=True):
        options.append((meant[0].id if meant else 0, press := _press(turn, reading, _action(reading))))
        turn.reply.offer(press.button(_label(turn, reading, meant)))
    turn.reply.offer(Dismiss().button(turn.words("button_neither")))
    turn.reply.ask(Asked.WHICH, options)


async def offer_instead(turn: Turn, others: Sequence[Choice], changed: Sequence[int]) -> None:
    for reading in [each for each in others if changed or not isinstance(each, Nothing)][:MOST_OFFERED]:
        label = _label(turn, reading, await _targets(turn, reading))
        turn.reply.offer(_press(turn, reading, "instead", changed).button(turn.words("button_rather", reading=label)))


def offer_a_reminder(turn: Turn, told: Keep) -> None:
    """For a birthday or a renewal that was told as a fact."""
    fact = told.fact if told.type is MemoryType.KNOWLEDGE else None
    day = (fact.comes_round or fact.runs_out) if fact else None
    if fact is None or day is None:
        return
    yearly = replace(day, unit=Unit.YEAR, year=None, years_ahead=None)
    options = [yearly] if fact.comes_round else [replace(day, lead=lead) for lead in RENEWED_AHEAD]
    for when in options:
        sort = Sort.EVENT if fact.comes_round else Sort.DEADLINE
        keep = Keep(
            quote=told.quote,
            type=MemoryType.ACTION,
            label=told.label,
            emoji=told.emoji,
            when=(when,),
            people=told.people,
            sort=sort,
        )
        if first := capture.drafted(turn, keep).timing.first:
            key = "button_remind_yearly" if fact.comes_round else "button_remind_on"
            turn.reply.offer(_press(turn, keep, "accept").button(turn.words(key, day=turn.words.day_of(first))))
            return


def _label(turn: Turn, reading: Choice, meant: list[Memory]) -> str:
    words = turn.words
    if isinstance(reading, Keep) and (names := [each.name for each in reading.to if each.name]):
        return words("reading_send", name=words.joined(names))
    if isinstance(reading, Keep):
        memory = capture.drafted(turn, reading).memory
        if memory.next_at and not (memory.clock and memory.clock.implied):
            return words("reading_remind_at", when=words.when(memory.next_at), label=wording.shortened(memory.text, 16))
        rings = memory.type in (MemoryType.ACTION, MemoryType.RECURRING)
        return words("reading_remind" if rings else "reading_note", label=wording.shortened(memory.text, 24))
    if isinstance(reading, commands.Gather):
        return words(
            "reading_gather", label=wording.shortened(words.joined(list(reading.items)) or reading.group.name, 24)
        )
    if isinstance(reading, Ask | Nothing):
        return words(f"reading_{_action(reading)}")
    what = words.joined([f"#{each.number} {wording.shortened(each.text, 20)}" for each in meant[:2]])
    if isinstance(getattr(reading, "targets", None), commands.Selection):
        what = words("all_of_them")
    if isinstance(reading, commands.Reschedule) and any(each.repeats for each in meant):
        return words(f"reading_{reading.scope}", what=what)
    return words(f"reading_{_action(reading)}", what=what).strip()


def ask_what_is_wrong(turn: Turn, last_shown: list[Memory]) -> None:
    shown = [each for each in last_shown if each.is_live][: references.MOST_CHOICES]
    turn.reply.say(
        "\n".join([*(wording.in_full(each, turn.words) for each in shown), turn.words("what_is_wrong")]), *shown
    )
    turn.reply.offer(Dismiss().button(turn.words("button_neither")))
