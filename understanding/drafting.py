"""The memory that a checked Keep becomes."""

from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from domain import lifecycle
from domain.habits import DEFAULT_HOUR
from domain.memory import Evidence, Memory, MemoryType, Sort, Trigger, TriggerKind
from domain.recurrence import instant, wall_clock
from understanding.checks import LONGEST_NAME
from understanding.commands import Condition, Fact, Gather, Keep, Nature
from understanding.places.names import guessed_for
from understanding.text import fold, pattern
from understanding.when.days import ImpossibleTime
from understanding.when.period import Period
from understanding.when.phrase import DAY_FIELDS, When
from understanding.when.resolve import Timing, combined, resolve

LONGEST_TASK = 200
TIME_TO_ACT, FIVE_MINUTES = timedelta(hours=1), timedelta(minutes=5)
_ASKS = pattern(
    r"(?:ask|check with|chase|find out from)\b|[去找]?(?:问|催|请教)|[跟和向找].{2,4}(?:问|确认|打听|请教|要)"
)


@dataclass(frozen=True, kw_only=True)
class Draft:
    memory: Memory
    timing: Timing


def draft(keep: Keep, said: Evidence, zone: ZoneInfo, reader: str, hour: time = DEFAULT_HOUR) -> Draft:
    """Kept's own arithmetic, from the moment the message was sent."""
    keeps_quiet, fact = keep.type in (MemoryType.KNOWLEDGE, MemoryType.THOUGHT), keep.fact or Fact()
    whens = () if keeps_quiet else (replace(when, default_hour=hour) for when in keep.when)
    timing = combined([resolve(when, said.said_at, zone) for when in whens])
    if keep.sort is Sort.DEADLINE and len(keep.when) == 1 and not keep.conditions:
        timing = _in_time_to_act(timing, keep.when[0], said.said_at, zone)
    triggers = () if keeps_quiet else triggers_for(keep.conditions, timing, zone)
    kind = keep.type
    if any(trigger.repeat for trigger in triggers):
        kind = MemoryType.RECURRING
    elif kind is MemoryType.RECURRING and not keep.conditions:
        kind = MemoryType.ACTION
    text = keep.quote if kind is MemoryType.THOUGHT else keep.label or keep.quote  # a thought comes back word for word
    is_long = not keeps_quiet and len(text) > LONGEST_TASK
    met = (each.words for each in keep.conditions if each.kind is TriggerKind.PERSON)
    memory = Memory(
        type=kind,
        text=text[: LONGEST_TASK - 1] + "…" if is_long else text,
        evidence=(said,),
        emoji=keep.emoji,
        people=tuple(dict.fromkeys([*keep.people, *met])),
        triggers=(*(triggers or _implied(keep, kind, said.said_at, zone, hour)), *_on_meeting(keep, kind)),
        urgency=keep.urgency,
        sort=keep.sort if triggers and keep.nature is not Nature.WAITING else Sort.TASK,
        waiting=keep.nature is Nature.WAITING,
        is_meeting=keep.nature is Nature.MEETING
        and bool(keep.people)
        and not (keep.conditions or _on_meeting(keep, kind)),
        nag=keep.nag if keep.nag and keep.nag.limit and not keeps_quiet and kind is not MemoryType.INTENT else None,
        subject=fact.subject[:LONGEST_NAME],
        attribute=fact.attribute[:LONGEST_NAME],
        valid_until=_end_of(fact.holds_until, said.said_at, zone) if kind is MemoryType.KNOWLEDGE else None,
        reader=reader,
        confidence=keep.confidence,
    )
    return Draft(memory=memory, timing=timing)


def things_in(gather: Gather) -> list[Keep]:
    """Each is quoted alone, so that forgetting one leaves no trace of it in the others."""
    return [
        Keep(quote=each, type=MemoryType.ACTION, label=each, part_of=gather.group)
        for each in dict.fromkeys(gather.items)
    ]


def _in_time_to_act(timing: Timing, when: When, now: datetime, zone: ZoneInfo) -> Timing:
    """The day before a day, or an hour before a time, or where that has gone halfway to it."""
    if len(timing.triggers) != 1 or when.repeats or when.lead is not None or when.delay or not (due := timing.first):
        return timing
    if timing.triggers[0].named:
        ring = due - min(TIME_TO_ACT, (due - now) / 2 // FIVE_MINUTES * FIVE_MINUTES)
    else:
        ring = due if when.has_time else instant(wall_clock(due, zone) - timedelta(days=1), zone)
    if not now < ring < due:
        return timing
    other = timing.other and timing.other - (due - ring)
    return replace(
        timing, other=other, triggers=(replace(timing.triggers[0], next_at=ring, event_at=due, lead=due - ring),)
    )


def _end_of(last_day: When | None, said_at: datetime, zone: ZoneInfo) -> datetime | None:
    try:
        end = last_day and Period(last_day.only(DAY_FIELDS)).bounds(said_at.astimezone(zone).date(), zone)[1]
    except ImpossibleTime:
        return None
    return end if end and end > said_at else None


def triggers_for(conditions: tuple[Condition, ...], timing: Timing, zone: ZoneInfo) -> tuple[Trigger, ...]:
    waits = [
        Trigger(kind=each.kind, words=each.words.strip()[:LONGEST_NAME], leaving=each.leaving, delay=abs(each.delay))
        for each in conditions
    ]
    clock = timing.triggers[0] if waits and timing.triggers else None
    if clock and clock.ends_at and waits[0].kind is TriggerKind.SEQUENCE:  # "after the 2 to 3pm meeting"
        return (replace(waits[0], next_at=clock.ends_at + waits[0].delay),)
    if clock is None or clock.next_at is None or clock.named:
        return (*waits, *timing.triggers)
    # 周五到公司: the day limits the place, and its usual time stands by in case the place is never reached.
    day = None if clock.repeat else clock.next_at.astimezone(zone).date()
    return (*(replace(each, on_day=day, repeat=clock.repeat) for each in waits), replace(clock, implied=True))


def _on_meeting(keep: Keep, kind: MemoryType) -> tuple[Trigger, ...]:
    """What is awaited from someone, or is to be asked of them, also comes up on meeting them."""
    if kind is not MemoryType.ACTION or keep.conditions:
        return ()
    is_to_ask = bool(_ASKS.match(fold(keep.label))) and not (keep.nature is Nature.MEETING and keep.when)
    names = keep.people[:1] if keep.nature is Nature.WAITING or is_to_ask else ()
    return tuple(Trigger(kind=TriggerKind.PERSON, words=name, implied=True) for name in names)


def _implied(keep: Keep, kind: MemoryType, said_at: datetime, zone: ZoneInfo, hour: time) -> tuple[Trigger, ...]:
    """For a memory that was given no trigger."""
    if kind is MemoryType.INTENT:
        return tuple(Trigger(kind=TriggerKind.PERSON, words=name, implied=True) for name in keep.people)
    if kind is not MemoryType.ACTION or keep.part_of:
        return ()
    place = guessed_for(keep.label) or guessed_for(keep.quote)  # the label of 盐没了 may be 盐
    guessed = [Trigger(kind=TriggerKind.LOCATION, words=place, implied=True)] if place else []
    return (lifecycle.next_morning(said_at, zone, hour), *guessed)
