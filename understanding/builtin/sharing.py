"""What the things in one message take from each other: a day, a repeat, a verb, or what "those" are."""

from dataclasses import replace

from domain.memory import Grouping, Urgency
from understanding.builtin.cues import cue
from understanding.builtin.tags import Role
from understanding.builtin.things import Thing
from understanding.commands import (
    Cancel,
    Change,
    Command,
    Complete,
    Gather,
    Group,
    Keep,
    Nature,
    Nothing,
    Skip,
    Snooze,
    Unsure,
)
from understanding.situation import Situation
from understanding.text import fold
from understanding.when.clocks import as_time, clock_readings, readings
from understanding.when.days import ImpossibleTime
from understanding.when.phrase import DAY_FIELDS, Clock, When
from understanding.when.resolve import resolve

_RULE = frozenset({"every", "unit", "interval", "workdays", "until", "lasting", "starting"})


def shared(things: list[Thing], commands: list[Command], situation: Situation) -> list[Command]:
    commands = list(commands)
    for at in range(1, len(commands)):
        before, this = _likeliest(commands[at - 1]), _likeliest(commands[at])
        if isinstance(before, Keep) and before.when and cue("then_stops").fullmatch(things[at].folded):
            commands[at] = Nothing(quote=this.quote)
        elif isinstance(this, Keep) and (goal := _goal_of(this, commands[:at])):
            commands[at] = _with(commands[at], replace(this, part_of=goal))
        elif isinstance(before, Keep) and isinstance(this, Keep) and not this.tie:
            if cue("points_back").fullmatch(fold(this.label)):  # "take it" alone would be a riddle when it rings
                this = replace(this, label=f"{this.label} ({before.label})")
            commands[at - 1] = _with(commands[at - 1], _with_the_repeat_of(before, this))
            commands[at] = _with(commands[at], _following(before, this, things[0], things[at], situation))
        elif (
            isinstance(before, Complete)
            and isinstance(this, Cancel | Skip)
            and not (things[at].named or before.remaining)
            and before.targets
            and not isinstance(commands[at - 1], Unsure)
        ):
            # "I finished the antibiotics, stop those reminders"
            commands[at - 1 : at + 1] = Nothing(quote=before.quote), replace(this, targets=before.targets)
        elif (
            isinstance(before, Change)
            and isinstance(this, Complete)
            and (not this.is_named or this.targets == before.targets)
        ):
            commands[at] = Nothing(quote=this.quote)  # 今晚不用提醒了，已经吃了 gives only the reason
        elif (
            isinstance(before, Complete)
            and isinstance(this, Cancel)
            and before.remaining
            and this.targets == before.targets
        ):
            commands[at] = Nothing(quote=this.quote)  # why the rest of a list is not done
        elif isinstance(before, Snooze) and isinstance(this, Keep) and cue("alongside").search(things[at].folded):
            commands[at] = _with(commands[at], replace(this, when=this.when or before.when))
    return commands


def _goal_of(keep: Keep, earlier: list[Command]) -> Group | None:
    """A step, or work that is handed over, is part of the project that the message began with."""
    plans = [each for each in map(_likeliest, earlier) if isinstance(each, Gather) and each.kind is Grouping.PROJECT]
    return plans[-1].group if plans and (keep.part_of or keep.nature is Nature.WAITING) else None


def _likeliest(command: Command) -> Command:
    return command.readings[0] if isinstance(command, Unsure) and command.readings else command


def _with(command: Command, keep: Keep) -> Command:
    return replace(command, readings=(keep, *command.readings[1:])) if isinstance(command, Unsure) else keep


def _is_only_a_clock(keep: Keep) -> bool:
    return (
        len(keep.when) == 1
        and keep.when[0].has_time
        and not (keep.when[0].has_day or keep.when[0].repeats or keep.when[0].delay)
    )


def _are_doses(*keeps: Keep) -> bool:
    return all(each.urgency is Urgency.URGENT for each in keeps)


def _with_the_repeat_of(keep: Keep, later: Keep) -> Keep:
    """ "Ramipril at 8 and metformin at 6 every day" are both daily."""
    if not (_is_only_a_clock(keep) and _are_doses(keep, later) and later.when and later.when[0].repeats):
        return keep
    return replace(keep, when=(replace(keep.when[0], **later.when[0].only(_RULE | DAY_FIELDS).said()),))


def _following(before: Keep, this: Keep, first: Thing, thing: Thing, situation: Situation) -> Keep:
    if not before.when or before.when[0].delay or this.type is not before.type or this.conditions:
        return this
    earlier, times, labels = before.when[0], first.spans(Role.TIME), first.spans(Role.LABEL)
    is_a_heading = bool(times and labels) and times[0] < labels[0]
    verb = cue("task").match(fold(before.label))
    if (
        verb
        and verb[0].isascii()
        and this.when
        and " " not in this.label
        and not cue("task").match(fold(this.label))
        and thing.folded.lstrip().startswith("and ")
    ):
        this = replace(this, label=f"{before.label[: verb.end()]} {this.label}")  # "call mom at 5 and dad at 6"
    if not this.when:
        is_listed = is_a_heading and ":" in first.folded[times[0][1] : labels[0][0]] and not earlier.clocks
        return (
            replace(this, when=before.when)
            if is_listed
            or (not earlier.has_time and cue("next_step").match(thing.folded))
            or cue("alongside").search(thing.folded)
            else this
        )
    if not _is_only_a_clock(this) or not (earlier.has_day or earlier.repeats):
        return this
    if earlier.repeats and not (_are_doses(before, this) or is_a_heading):
        return this
    when = _later_than(earlier, replace(this.when[0], **earlier.only(_RULE | DAY_FIELDS).said()))
    if is_a_heading or earlier.repeats:
        return replace(this, when=(when,))
    # The day stood beside another thing, and may be only that one's, so the other reading is offered.
    alone, along, other = (
        resolve(each, situation.said_at, situation.zone).first for each in (this.when[0], when, earlier)
    )
    taken, offered = (when, alone) if along and other and along >= other else (this.when[0], along)
    return replace(
        this, when=(replace(taken, reckoned=offered and offered.astimezone(situation.zone).replace(tzinfo=None)),)
    )


def _later_than(earlier: When, when: When) -> When:
    """After 明晚七点, a bare 九点 is in the evening too."""
    if len(when.clocks) != 1 or not earlier.clocks or when.end:
        return when
    try:
        later = [at for at in readings(when.clocks[0], when.part) if at > clock_readings(earlier)[0][0]]
    except ImpossibleTime:
        return when
    is_bare = len(readings(when.clocks[0], when.part)) > 1
    at = as_time(min(later)) if later and is_bare else None
    return replace(when, clocks=(Clock(at.hour, at.minute, exact=True),)) if at else when
