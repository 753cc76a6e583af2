"""A new task that is timed from an event of the user's calendar, in whichever way a reader has put that."""

from dataclasses import dataclass, replace
from datetime import timedelta

from domain import bookings
from domain.groups import DAY_MINUTES, date_of
from domain.memory import Booking, MemoryType, Sort, Tie, Trigger, TriggerKind
from handlers.memories import groups
from handlers.triggers import calendar
from handlers.turn import Turn
from understanding import bookings as titles
from understanding.bookings import ANY_TIME, Events
from understanding.checks import LONGEST_NAME
from understanding.commands import Condition, Keep
from understanding.drafting import Draft
from understanding.text import fold, pattern
from understanding.when.phrase import LEAD_FIELDS, Part, When
from understanding.when.resolve import Problem, Timing

MINUTE = timedelta(minutes=1)
_BY_THE_HOUR = pattern(r"(?:24|48|72|四|八|二) ?个?(?:h|小时)")
_AN_AMOUNT = pattern(r"\d|\b(?:min|hour|day|night|week)|[分时钟天晚周]")


@dataclass(frozen=True)
class Booked:
    keep: Keep  # with no time of its own
    triggers: tuple[Trigger, ...]  # none, if their time has gone

    def drafted(self, draft: Draft) -> Draft:
        if not self.triggers:
            return Draft(memory=replace(draft.memory, type=MemoryType.ACTION), timing=Timing(problem=Problem.PAST))
        return Draft(memory=replace(draft.memory, type=self.keep.type, triggers=self.triggers), timing=Timing())


async def timed_by_the_calendar(turn: Turn, keep: Keep) -> Booked | None:
    waits = keep.conditions[0] if len(keep.conditions) == 1 else None
    is_counted = keep.tie or any(each.lead for each in keep.when)
    if keep.type not in (MemoryType.ACTION, MemoryType.RECURRING) or not (waits or is_counted):
        return None
    if any(each.repeats for each in keep.when) or not (events := await calendar.events(turn)).coming:
        return None
    if waits and waits.kind is TriggerKind.SEQUENCE and waits.delay < timedelta():
        return _ahead(turn, keep, events, waits.words, _which(keep), [Tie(minutes=waits.delay // MINUTE)])
    if waits:
        return await _on_its_day(turn, keep, events, waits) if keep.when and not is_counted else None
    if keep.conditions or await _has_a_goal_of_its_own(turn, keep):
        return None
    names = [*filter(None, (keep.part_of.name if keep.part_of else "", titles.anchor_in(keep.quote)))] or [keep.label]
    if not (name := next((each for each in names if events.called(each, _which(keep))), "")):
        return None
    if keep.tie and keep.tie.minutes > 0:
        after = Condition(kind=TriggerKind.SEQUENCE, words=name, delay=keep.tie.minutes * MINUTE)
        return await _on_its_day(turn, keep, events, after)
    leads = [each for when in keep.when for each in (when, *when.more_leads)]
    ties = [
        Tie(minutes=-(each.lead or timedelta()) // MINUTE, at=(each.eve and Part.NIGHT.value) or None) for each in leads
    ]
    return _ahead(turn, keep, events, name, _which(keep), [keep.tie] if keep.tie else ties)


def _which(keep: Keep) -> When:
    """The day or time that picks the event out."""
    said = (*(keep.part_of.when if keep.part_of else ()), *keep.when, ANY_TIME)
    return said[0].without(LEAD_FIELDS)


async def _has_a_goal_of_its_own(turn: Turn, keep: Keep) -> bool:
    """An event or project that the user told Kept of comes before their calendar."""
    goal = await groups.goal(turn, keep.part_of, counts_from_it=True) if keep.part_of else None
    return bool(goal and (goal.passes or goal.gathers) and goal.clock and date_of(goal) and not goal.clock.words)


def _booked(keep: Keep, name: str, triggers: tuple[Trigger, ...]) -> Booked:
    sort = keep.sort if keep.sort is Sort.EVENT else Sort.TASK
    plain = replace(keep, label=keep.label or name, when=(), part_of=None, tie=None, sort=sort, unread="")
    return Booked(plain, triggers)


def _ahead(turn: Turn, keep: Keep, events: Events, name: str, when: When, ties: list[Tie]) -> Booked | None:
    zone, hour = turn.user.zone, turn.user.habits.default_hour
    if not (found := events.called(name, when)):
        return None
    if not _BY_THE_HOUR.search(fold(keep.quote)):  # the day before a flight at dawn is not at dawn
        is_by_days = [each.minutes and not each.minutes % DAY_MINUTES for each in ties]
        ties = [
            replace(each, at=each.at or hour) if days else each for each, days in zip(ties, is_by_days, strict=True)
        ]
    wanted = [Trigger(kind=TriggerKind.TIME, words=name[:LONGEST_NAME], tie=each) for each in dict.fromkeys(ties)]

    def to_come(booking: Booking) -> tuple[Trigger, ...]:
        coming = (each for each in wanted if bookings.ring_for(each, booking, zone, hour) > turn.now)
        return tuple(bookings.tied(each, booking, zone, hour, turn.now) for each in coming)

    # Too late for this flight is no reason to ring for the one home.
    found = [each for each in found if each.starts_at > turn.now] or found
    triggers = next(filter(None, map(to_come, found if keep.type is MemoryType.RECURRING else found[:1])), ())
    left = (found[0].starts_at - turn.now) // 2 // MINUTE
    if not triggers and left > 0 and not _AN_AMOUNT.search(fold(keep.quote)):  # "before the review", which is soon
        wanted = [replace(wanted[0], tie=Tie(minutes=-left))]
        triggers = to_come(found[0])
    return _booked(replace(keep, conditions=()), name, triggers)


async def _on_its_day(turn: Turn, keep: Keep, events: Events, waits: Condition) -> Booked | None:
    """ "After Friday's standup": the day says which event, and is no time to ring."""
    if waits.kind is TriggerKind.LOCATION or waits.follows is not None or len(keep.when) > 1:
        return None
    zone, hour, when = turn.user.zone, turn.user.habits.default_hour, _which(keep)
    trigger = Trigger(kind=waits.kind, words=waits.words[:LONGEST_NAME], delay=waits.delay)
    found = await calendar.fitting(turn, trigger, events, when)
    if not (coming := [each for each in found if bookings.ring_for(trigger, each, zone, hour) > turn.now]):
        return None
    trigger = replace(trigger, on_day=coming[0].starts_at.astimezone(zone).date() if when.has_day else None)
    tied = bookings.tied(trigger, coming[0], zone, hour, turn.now)
    return _booked(replace(keep, conditions=(waits,)), waits.words, (tied,))
