"""The model proposes, the code decides: what must hold of any reading, and the memory that an item becomes."""

from dataclasses import dataclass, replace
from zoneinfo import ZoneInfo

from domain import lifecycle
from domain.memory import Evidence, Memory, MemoryType, Trigger, TriggerKind
from understanding.builtin.cues import cue
from understanding.places.names import guessed_for
from understanding.reading import MOST_ITEMS, Act, Item, Utterance
from understanding.recall.subjects import end_of_validity
from understanding.text import Span, fold, pattern
from understanding.when.resolve import Timing, resolve

LONGEST_TEXT = 4096
LONGEST_TASK = 200
LONGEST_NAME = 60
_DIGITS = pattern(r"\d+")


class Unusable(Exception):
    """A reading that fails the checks. The text names the check, never the user's words."""


@dataclass(frozen=True, kw_only=True)
class Draft:
    memory: Memory
    timing: Timing


def check(items: tuple[Item, ...], utterance: Utterance) -> tuple[Item, ...]:
    """The items with their quotes as the user wrote them. One bad item spoils all: dropping it would lose it."""
    if not 0 < len(items) <= MOST_ITEMS:
        raise Unusable("the number of items is out of range")
    taken: list[Span] = []
    checked = []
    for item in items:
        start, end = _place_of(item.quote, utterance.text, taken)
        taken.append((start, end))
        checked.append(_grounded(replace(item, quote=utterance.text[start:end]), utterance))
    return tuple(checked)


def _place_of(quote: str, text: str, taken: list[Span]) -> Span:
    folded, wanted = fold(text), fold(quote.strip())
    start = folded.find(wanted) if wanted else -1
    if start < 0:
        raise Unusable("a quote is not in the message")
    while start >= 0:
        if all(start + len(wanted) <= left or right <= start for left, right in taken):
            return start, start + len(wanted)
        start = folded.find(wanted, start + 1)
    raise Unusable("two quotes overlap")


def _grounded(item: Item, utterance: Utterance) -> Item:
    said = fold(utterance.text)
    known = {str(memory.number) for memory in utterance.shown} | set(_DIGITS.findall(said))
    if not known.issuperset(map(str, item.numbers)):
        raise Unusable("it points at a memory that was not shown")

    def is_said(words: str) -> bool:
        return 0 < len(words) <= LONGEST_NAME and fold(words) in said

    item = replace(item, people=tuple(filter(is_said, item.people)), cues=tuple(c for c in item.cues if c.words))
    if item.act is not Act.STORE:
        return item
    keeps_its_digits = set(_DIGITS.findall(fold(item.text))) <= set(_DIGITS.findall(said))
    if item.type is MemoryType.KNOWLEDGE:
        keeps_its_digits &= set(_DIGITS.findall(fold(item.quote))) <= set(_DIGITS.findall(fold(item.text)))
    is_sound = item.text.strip() and keeps_its_digits and len(item.text) <= len(utterance.text) + LONGEST_NAME
    return item if is_sound else replace(item, text=item.quote)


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
