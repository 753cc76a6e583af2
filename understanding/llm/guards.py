"""The mistakes that weak models make, beyond those that `checks` catches in any reading. None of this adds a time."""

from dataclasses import replace
from typing import cast

from domain.memory import MemoryType
from understanding.checks import Unusable
from understanding.commands import (
    Amend,
    Ask,
    Change,
    Choice,
    Command,
    Gather,
    Keep,
    Nothing,
    Report,
    Reschedule,
    Seeks,
    Snooze,
    Unsure,
)
from understanding.situation import Situation, numbers_of
from understanding.text import fold, pattern
from understanding.when.resolve import resolve
from understanding.when.scan import phrases

# One whole question. A request may be put as a question too ("can you move it?"), but not as one of these.
_ASKS = pattern(
    r"(?:(?:did|has|have|was|were|when|where|who)\b|(?:is|are)(?! \w+ (?:ok|possible))"
    r"|what(?! about| if| say))[^,.?!]*\?"
    r"|(?:did|has|was) (?:i|we|she|he|they|mum|mom|dad)\b[^,.?!]*"
    r"|[^,。?! ]*(?:[了过](?:吗|没有?)[啊呀]?|(?:有没有|是不是)(?!办法|可以|能)[^,。?! ]*)\??"
)


def guarded(command: Command, situation: Situation, *, is_second_try: bool) -> Command:
    if isinstance(command, Unsure):
        readings = [cast(Choice, guarded(each, situation, is_second_try=is_second_try)) for each in command.readings]
        if readings and all(isinstance(each, Ask | Nothing) for each in readings):  # no choice would change anything
            return next((each for each in readings if isinstance(each, Ask)), readings[0])
        return replace(command, readings=tuple(readings))
    if isinstance(command, Change | Report) and _ASKS.fullmatch(fold(situation.text)):
        named = command.targets if isinstance(command, Change) and isinstance(command.targets, tuple) else ()
        return Ask(quote=command.quote, kind=Seeks.HISTORY, answers=named)
    if isinstance(command, Ask):
        passed_over = (number for number in numbers_of(situation.memories) if number not in command.answers)
        return replace(command, ruled_out=tuple(passed_over))
    if isinstance(command, Keep | Gather | Reschedule | Snooze | Amend):
        said = fold(situation.text)
        for when in command.add_when if isinstance(command, Amend) else command.when:
            if not any(word in said for word in fold(when.words or "").split()):
                raise Unusable("a schedule's words are not in the message")
    if isinstance(command, Keep) and command.when and command.type in (MemoryType.KNOWLEDGE, MemoryType.THOUGHT):
        if not is_second_try:
            raise Unusable("a fact or thought never rings, so it has no schedule")
        return replace(command, type=MemoryType.ACTION)
    if isinstance(command, Keep | Reschedule):
        return _on_the_weekday_named(command, situation, is_second_try=is_second_try)
    return command


def _on_the_weekday_named(command: Keep | Reschedule, situation: Situation, *, is_second_try: bool) -> Command:
    """For a message whose only day is one weekday. A model that insists is believed, and that weekday is offered."""
    found = [each for each in phrases(fold(situation.text)) if each.when.has_day or each.when.lead or each.when.repeats]
    if len(found) != 1 or len(command.when) != 1 or found[0].weak or found[0].describes:
        return command
    named, given = found[0].when, command.when[0]
    if len(named.weekdays) != 1 or named.lead or named.repeats or given.repeats or given.zone or not given.has_day:
        return command
    first = resolve(replace(given, lead=None, clocks=(), part=None), situation.said_at, situation.zone).first
    other = resolve(replace(named, clocks=given.clocks, part=given.part), situation.said_at, situation.zone).first
    is_small_hours = any(clock.hour < 5 for clock in given.clocks)  # Friday night at one is on Saturday
    if not first or not other or is_small_hours or first.astimezone(situation.zone).weekday() in named.weekdays:
        return command
    if not is_second_try:
        raise Unusable("the day is not the weekday that the message names")
    return replace(command, when=(replace(given, reckoned=other.astimezone(situation.zone).replace(tzinfo=None)),))
