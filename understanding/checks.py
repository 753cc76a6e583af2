"""The reader understands, the code checks: what must hold of any command before it is carried out."""

from dataclasses import replace
from datetime import timedelta
from itertools import combinations
from typing import Any

import regex

from domain.groups import FURTHEST_TIE
from domain.memory import HearBack, MemoryType
from understanding.commands import (
    MOST_COMMANDS,
    MOST_LINES,
    PREVIOUS,
    Amend,
    Ask,
    Cancel,
    Change,
    Command,
    Complete,
    Gather,
    Keep,
    Nothing,
    Recipient,
    Report,
    Reschedule,
    Reuse,
    Selection,
    Unsure,
)
from understanding.situation import Situation, numbers_of
from understanding.text import blank, fold, pattern

LONGEST_TEXT = 4096
LONGEST_NAME = 60
MOST_READINGS = MOST_RECIPIENTS = 6
LONGEST_WAIT = timedelta(days=30)
_EVERYONE = pattern("us|every(?:one|body)|我们|咱们|大家|所有人")
_DIGITS = pattern(r"\d+")
_COUNTS_TIME = pattern(
    r"\b(?:at|in|by|until) \d+(?::\d\d)?|\d+:\d\d"
    r"|(?<![#\d])\d+ ?(?:(?:[ap]m|min\w*|h|hrs?|hours?|days?|weeks?|st|nd|rd|th)\b|点|分|个?小时|天|月|日)"
)
_ONE_EMOJI = regex.compile(r"(?=\p{Extended_Pictographic})\X")


class Unusable(Exception):
    """A reading that fails the checks. The text names the check, never the user's words."""


def check(commands: tuple[Command, ...], situation: Situation) -> tuple[Command, ...]:
    """The commands with their quotes as the user wrote them. One bad command spoils all: dropping it would lose it."""
    if not 0 < len(commands) <= max(MOST_COMMANDS, min(len(situation.text.splitlines()), MOST_LINES)):
        raise Unusable("the number of commands is out of range")
    checked = tuple(_checked(each, situation) for each in commands)
    for one, other in combinations([each for each in checked if isinstance(each, Keep)], 2):
        is_within = fold(one.quote) in fold(other.quote) or fold(other.quote) in fold(one.quote)
        if is_within and (one.label, one.when, one.conditions) == (other.label, other.when, other.conditions):
            return check(tuple(each for each in checked if each is not other), situation)
    return checked


def _checked(command: Any, situation: Situation) -> Any:
    command = replace(command, quote=_as_written(command.quote, situation.text))
    if not _numbers_in_view(situation).issuperset(_numbers_in(command)):
        raise Unusable("it points at a memory that was not shown")
    if isinstance(command, Unsure):
        readings = (replace(each, quote=each.quote or command.quote) for each in command.readings[:MOST_READINGS])
        return replace(command, readings=tuple(_checked(each, situation) for each in readings))
    doses = (dose.amount for when in getattr(command, "when", ()) for dose in when.doses)
    if any(not 0 < len(each) <= LONGEST_NAME for each in doses):
        raise Unusable("a dose is empty, or too long")
    if isinstance(command, Keep):
        if command.tie and abs(command.tie.minutes) > FURTHEST_TIE:
            raise Unusable("a step is too far from its project's date")
        return _grounded(command, situation)
    if isinstance(command, Gather):
        for label in (command.group.name, *command.items):
            _check_label(label, situation)
        return replace(command, items=tuple(filter(None, map(str.strip, command.items))))
    if isinstance(command, Amend):
        command = replace(command, hear_back=_sound(command.hear_back))
    if isinstance(command, Reschedule | Amend):
        _check_label(command.label, situation)
    elif isinstance(command, Complete | Cancel):
        _check_label(command.remaining, situation)
    if isinstance(command, Complete) and command.episode:
        return replace(command, episode=command.quote)  # it is kept in the user's own words
    return command


def _as_written(quote: str, text: str) -> str:
    wanted = fold(quote.strip())
    start = fold(text).find(wanted) if wanted else -1
    if start < 0:
        raise Unusable("a quote is not in the message")
    return text[start : start + len(wanted)]


def _numbers_in(command: Command) -> set[int]:
    conditions = (*getattr(command, "conditions", ()), *getattr(command, "add_conditions", ()))
    numbers = {each.follows for each in conditions if each.follows not in (None, PREVIOUS)}
    group = command.group if isinstance(command, Gather | Reuse) else getattr(command, "part_of", None)
    numbers |= {group.number} if group and group.number else set()
    match command:
        case Change(targets=tuple(named)) | Report(sets_off=named) | Ask(answers=named) | Nothing(still_open=named):
            numbers |= set(named)
        case Change(targets=Selection(sparing=named)):
            numbers |= set(named)
        case Keep(fact=fact) if fact:
            numbers |= {*fact.replaces, *fact.affects}
    return numbers


def _numbers_in_view(situation: Situation) -> set[int]:
    """Those that were shown, and those that the user gave. The 3 of "at 3" is none of them."""
    said = fold(situation.text)
    clocks = [match.span() for match in _COUNTS_TIME.finditer(said)]
    given = (int(digits) for digits in _DIGITS.findall(blank(said, clocks)) if len(digits) < 10)
    return {*given, *numbers_of(situation.memories), *situation.replied_to, *situation.last_shown}


def _digits_in(*texts: str) -> set[str]:
    return {digits for text in texts for digits in _DIGITS.findall(fold(text))}


def _check_label(label: str, situation: Situation) -> None:
    held = [memory.text for memory in situation.memories]
    if not _digits_in(label) <= _digits_in(situation.text, *held):
        raise Unusable("a label has digits that nobody said")
    if len(label) > len(situation.text) + max(map(len, held), default=0) + LONGEST_NAME:
        raise Unusable("a label is longer than what was said")


def _recipients(keep: Keep, situation: Situation) -> tuple[Recipient, ...]:
    """Nothing goes to someone whom the message does not name."""
    found = {}
    for each in keep.to[:MOST_RECIPIENTS]:
        name = fold(each.name.strip())
        if each.is_the_speaker or name in ("me", "我"):
            found[""] = Recipient(name="", is_the_speaker=True)
        elif not (0 < len(name) <= LONGEST_NAME and name in fold(situation.text)):
            raise Unusable("a recipient is not named in the message")
        elif not _EVERYONE.fullmatch(name):
            found[name] = replace(each, name=each.name.strip(), hear_back=_sound(each.hear_back))
    return tuple(found.values())


def _sound(hear_back: HearBack | None) -> HearBack | None:
    wait = hear_back.unanswered_for if hear_back else None
    if wait and not timedelta(minutes=1) <= wait <= LONGEST_WAIT:
        raise Unusable("the wait for an answer is out of range")
    return hear_back if hear_back and (wait or hear_back.when_done) else None


def _grounded(keep: Keep, situation: Situation) -> Keep:
    """A label that cannot be trusted gives way to the user's own words."""
    said = fold(situation.text)

    def said_of(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(name for name in names if 0 < len(name) <= LONGEST_NAME and fold(name) in said)

    is_sound = _digits_in(keep.label) <= _digits_in(said) and len(keep.label) <= len(said) + LONGEST_NAME
    if keep.type is MemoryType.KNOWLEDGE:
        is_sound = is_sound and bool(keep.label.strip()) and _digits_in(keep.quote) <= _digits_in(keep.label)
    return replace(
        keep,
        label=keep.label.strip() if is_sound else keep.quote,
        emoji=keep.emoji if _ONE_EMOJI.fullmatch(keep.emoji) else "",
        people=said_of(keep.people),
        to=_recipients(keep, situation),
        conditions=tuple(each for each in keep.conditions if each.words.strip()),
        fact=keep.fact and replace(keep.fact, same_person=said_of(keep.fact.same_person)),
    )
