"""The memory that a checked item becomes."""

from dataclasses import dataclass, replace
from zoneinfo import ZoneInfo

from domain import lifecycle
from domain.memory import Evidence, Memory, MemoryType, Trigger, TriggerKind
from understanding.builtin.cues import cue
from understanding.checks import LONGEST_NAME
from understanding.places.names import guessed_for
from understanding.reading import Item, Utterance
from understanding.recall.subjects import end_of_validity
from understanding.text import fold
from understanding.when.resolve import Timing, resolve

LONGEST_TASK = 200


@dataclass(frozen=True, kw_only=True)
class Draft:
    memory: Memory
    timing: Timing


def draft(item: Item, utterance: Utterance, reader: str) -> Draft:
    """Kept's own arithmetic, from the moment the message was sent."""
    keeps_quiet = item.type in (MemoryType.KNOWLEDGE, MemoryType.THOUGHT)
    timing = resolve(item.when, utterance.said_at, utterance.zone) if item.when and not keeps_quiet else Timing()
    triggers = () if keeps_quiet else triggers_for(item, timing, utterance.zone)
    kind = item.type
    if any(trigger.repeat for trigger in triggers):
        kind = MemoryType.RECURRING
    elif kind is MemoryType.RECURRING and not item.cues:
        kind = MemoryType.ACTION
    if cue("ends_then").search(fold(item.quote)):
        triggers = tuple(replace(each, ends_at=each.ends_at or each.next_at) for each in triggers)
    text = item.quote if kind is MemoryType.THOUGHT else item.text  # a thought comes back word for word
    is_long = not keeps_quiet and len(text) > LONGEST_TASK
    may_expire = kind is MemoryType.KNOWLEDGE and bool(reader)  # /remember and forwards are not read
    memory = Memory(
        type=kind,
        text=text[: LONGEST_TASK - 1] + "…" if is_long else text,
        evidence=(Evidence(message_key=utterance.key, quote=item.quote, said_at=utterance.said_at),),
        emoji=item.emoji,
        people=tuple(dict.fromkeys([*item.people, *(c.words for c in item.cues if c.kind is TriggerKind.PERSON)])),
        triggers=triggers or _implied(item, kind, utterance),
        urgency=item.urgency,
        waiting=item.waiting,
        is_meeting=bool(item.people and not item.cues and cue("meets").search(fold(item.text))),
        nag=None if keeps_quiet or kind is MemoryType.INTENT else item.nag,
        subject=item.subject[:LONGEST_NAME],
        attribute=item.attribute[:LONGEST_NAME],
        valid_until=end_of_validity(item.quote, utterance.said_at, utterance.zone) if may_expire else None,
        reader=reader,
        confidence=item.confidence,
    )
    return Draft(memory=memory, timing=timing)


def triggers_for(item: Item, timing: Timing, zone: ZoneInfo) -> tuple[Trigger, ...]:
    cued = [
        Trigger(kind=each.kind, words=each.words[:LONGEST_NAME], leaving=each.leaving, delay=each.delay)
        for each in item.cues
    ]
    clock = timing.triggers[0] if cued and timing.triggers else None
    if clock and clock.ends_at and cued[0].kind is TriggerKind.SEQUENCE:  # "after the 2 to 3pm meeting"
        return (replace(cued[0], next_at=clock.ends_at + cued[0].delay),)
    if clock is None or clock.next_at is None or clock.named:
        return (*cued, *timing.triggers)
    # 周五到公司: the day limits the place, and its usual time stands by in case the place is never reached.
    day = None if clock.repeat else clock.next_at.astimezone(zone).date()
    return (*(replace(each, on_day=day, repeat=clock.repeat) for each in cued), replace(clock, implied=True))


def _implied(item: Item, kind: MemoryType, utterance: Utterance) -> tuple[Trigger, ...]:
    """For a memory that was given no trigger."""
    if kind is MemoryType.INTENT:
        return tuple(Trigger(kind=TriggerKind.PERSON, words=name, implied=True) for name in item.people)
    if kind is not MemoryType.ACTION:
        return ()
    place = guessed_for(item.text)
    guessed = [Trigger(kind=TriggerKind.LOCATION, words=place, implied=True)] if place else []
    return (lifecycle.next_morning(utterance.said_at, utterance.zone), *guessed)
