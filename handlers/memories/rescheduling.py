"""Moving and snoozing: a memory gets another time or condition, and keeps its number."""

from dataclasses import replace
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from domain import groups, lifecycle, single_times
from domain.memory import Memory, Outcome, Trigger, TriggerKind, Urgency
from domain.user import Asked
from handlers.memories import amending, receipt
from handlers.turn import Turn
from handlers.wording import memories as wording
from handlers.work import Work
from storage import occurrences
from understanding.commands import Reschedule, Scope, Snooze
from understanding.drafting import triggers_for
from understanding.when import amend
from understanding.when.amend import Standing
from understanding.when.days import ImpossibleTime, day_range
from understanding.when.period import Period
from understanding.when.phrase import When
from understanding.when.resolve import Problem, Timing, combined, resolve

DEFAULT_SNOOZE = When(delay=timedelta(hours=1))


async def snooze(turn: Turn, memory: Memory, command: Snooze) -> None:
    """What is not ringing is moved, this time only."""
    when = command.when or (DEFAULT_SNOOZE,)
    if memory.open is None:
        moving = Reschedule(quote=command.quote, when=when, scope=Scope.OCCURRENCE, unread=command.unread)
        await reschedule(turn, memory, moving)
        return
    timing = combined([resolve(each, turn.event.sent_at, turn.user.zone) for each in when])
    if timing.first:
        await _snooze_until(turn, memory, timing.first)
        receipt.own_up(turn, memory, timing, command.unread)
    else:
        await receipt.give(turn, memory, timing)


async def _snooze_until(work: Work, memory: Memory, until: datetime) -> None:
    assert memory.open
    memory = await work.change(memory, lifecycle.snoozed(memory, memory.open, until))
    work.reply.say(f"{wording.headline(memory)}\n{work.words('snoozed', when=work.words.when(until))}", memory)


async def reschedule(turn: Turn, memory: Memory, command: Reschedule) -> None:
    try:
        await _reschedule(turn, memory, command)
    except (ImpossibleTime, OverflowError):
        await receipt.give(turn, memory, Timing(problem=Problem.IMPOSSIBLE))


async def _reschedule(turn: Turn, memory: Memory, command: Reschedule) -> None:
    which, when = command.occurrence or When(), command.when
    day = day_range(which, turn.words.today)[0] if which.has_day else None
    old = amend.standing(memory, turn.user.zone, day, which)
    is_a_delay = any(each.delay is not None for each in when)
    if old and old.repeat and len(when) == 1 and when[0].said().keys() == {"zone"}:
        await pin(turn, memory, when[0].zone)
    elif not (when or command.by or command.conditions or command.label):
        await receipt.give(turn, memory, Timing(problem=Problem.UNSAID))
    elif memory.open and is_a_delay and not command.conditions:
        await snooze(turn, memory, Snooze(when=when, unread=command.unread))
    elif old and old.repeat and (command.scope is Scope.OCCURRENCE or is_a_delay) and not any(e.repeats for e in when):
        await _move_one_time(turn, memory, old, day, command)
    else:
        await _move_whole(turn, memory, old, command)


def _timing(turn: Turn, old: Standing | None, command: Reschedule) -> Timing:
    said_at, zone = turn.event.sent_at, turn.user.zone
    if command.by and not command.when:
        return amend.shifted(command.by, old, said_at, zone)
    # Kept asked because its own time was a guess, so a whole answer takes nothing from that.
    question = turn.user.dialogue.question
    is_asked = question is not None and question.about is Asked.WHEN and not (old and (old.repeat or any(old.leads)))
    is_whole = all(each.has_day and each.clocks for each in command.when)
    return amend.amended(command.when, None if is_asked and is_whole else old, said_at, zone)


async def _move_whole(turn: Turn, memory: Memory, old: Standing | None, command: Reschedule) -> None:
    command = await _after_todays_dose(turn, memory, old, command)
    timing, new = _timing(turn, None if command.conditions else old, command), memory
    if timing.problem:
        await receipt.give(turn, memory, timing)
        return
    if command.conditions:
        new = lifecycle.with_triggers(new, triggers_for(command.conditions, timing, turn.user.zone))
    elif timing.triggers:
        conditions = tuple(replace(each, on_day=None, repeat=None) for each in memory.conditions)
        # With several times, the one that moves leaves the others as they are.
        stays = old and len(command.when) <= 1 and not any(each.repeats for each in command.when)
        others = [each for each in memory.triggers if old and stays and each not in old.triggers]
        coming = tuple(each for each in others if each.kind is TriggerKind.TIME and each.next_at and not each.implied)
        on_meeting = (each for each in memory.triggers if each.kind is TriggerKind.PERSON and each.implied)
        new = groups.untied(lifecycle.with_triggers(new, (*conditions, *timing.triggers, *coming, *on_meeting)))
        if new.repeats and memory.open and memory.open.snoozed:  # a dose that was put off is still to be taken
            new = replace(new, open=memory.open)
    await amending.save(turn, memory, amending.relabelled(turn, new, command.label, command.quote), timing, command)


async def _after_todays_dose(turn: Turn, memory: Memory, old: Standing | None, command: Reschedule) -> Reschedule:
    """A once-a-day medicine that has been taken today begins its new time tomorrow."""
    is_a_dose = (
        memory.urgency is Urgency.URGENT and old is not None and old.repeat is not None and len(old.repeat.times) == 1
    )
    last = await occurrences.latest(memory.id) if is_a_dose else None
    if not (
        last and last.outcome is Outcome.DONE and last.due_at.astimezone(turn.user.zone).date() == turn.words.today
    ):
        return command
    tomorrow = When(days_ahead=1)
    return replace(
        command,
        when=tuple(
            each if each.has_day or each.starting else replace(each, starting=tomorrow) for each in command.when
        ),
    )


async def _move_one_time(turn: Turn, memory: Memory, series: Standing, day: date | None, command: Reschedule) -> None:
    """Of the times on the day that is meant, the one that is named, or else the one that has least far to go."""
    zone, today = turn.user.zone, turn.words.today
    rang = memory.open.due_at + series.leads[0] if memory.open else None

    def times_on(each: date) -> list[datetime]:
        return [
            *([rang] if rang and rang.astimezone(zone).date() == each else []),
            *single_times.on(memory, each, zone, turn.now),
        ]

    # A ping that went unanswered days ago is not what "this week" is about; nor is tomorrow's dose, "in 20 minutes".
    is_a_delay = any(each.delay is not None for each in command.when)
    new_days = [day_range(each, today)[0] for each in command.when if each.has_day]
    days = [day] if day else [today] if is_a_delay else [*new_days, today, series.moment.astimezone(zone).date()]
    times = next(filter(None, map(times_on, days)), [] if is_a_delay else [series.moment])
    times = [
        at for at in times if Period(command.occurrence or When()).fits_the_clock(at.astimezone(zone).time())
    ] or times
    timings = {at: _timing(turn, amend.one_time_of(series, at), command) for at in times or [turn.now]}
    moved = min(timings, key=lambda at: abs((timings[at].first or at) - at))
    timing = timings[moved]
    if timing.first is None:
        await receipt.give(turn, memory, timing)
    elif moved == rang:
        await _snooze_until(turn, memory, timing.first)
    else:
        rest = single_times.without(memory, [moved], zone, turn.now)
        await amending.save(turn, memory, replace(rest, triggers=(*timing.triggers, *rest.triggers)), timing, command)


async def move(work: Work, memory: Memory, to: datetime) -> None:
    """To a moment that was worked out when its button was made."""
    clock = memory.clock or Trigger(kind=TriggerKind.TIME, named=True)
    if to <= work.now:
        await receipt.give(work, memory, Timing(problem=Problem.PAST))
    elif memory.open:
        await _snooze_until(work, memory, to)
    elif memory.repeats and memory.clock:
        moved = memory.with_trigger(clock, replace(clock, next_at=to))
        await receipt.give(work, await work.change(memory, moved), heading="changed")
    else:
        by, event = to - (clock.next_at or to), clock.event_at or clock.next_at
        # An event's warnings move with it.
        own = [each for each in memory.triggers if each.next_at and (each.event_at or each.next_at) == event] or [clock]
        others = [each for each in memory.triggers if each not in own and (each.next_at or each in memory.conditions)]
        shifted = (
            replace(
                each,
                id=0,
                next_at=(each.next_at or to) + by,
                event_at=each.event_at + by if each.event_at and each.next_at else None,
                ends_at=None,
                implied=False,
            )
            for each in own
        )
        moved = groups.untied(lifecycle.with_triggers(memory, (*others, *shifted)))
        await receipt.give(work, await work.change(memory, moved), heading="changed")


async def pin(work: Work, memory: Memory, zone: str | None) -> None:
    """Puts a repeat on one zone's clock, or with None on the user's own."""
    new = memory
    for trigger in memory.triggers:
        if trigger.repeat:
            old_zone, new_zone = lifecycle.clock_zone(trigger, work.user.zone), ZoneInfo(zone or work.user.zone_name)
            moved = lifecycle.on_another_clock(memory, trigger, old_zone, new_zone, work.now)
            new = new.with_trigger(trigger, replace(moved, zone=zone))
    await receipt.give(work, await work.change(memory, new), heading="changed")
