"""A memory in words. Everything here is read from the memory as it is stored."""

from datetime import timedelta

from domain.memory import Memory, MemoryType, Trigger, TriggerKind
from handlers.wording import repeats
from handlers.wording.words import Words

_TYPE_EMOJI = {
    MemoryType.ACTION: "▫️",
    MemoryType.KNOWLEDGE: "📌",
    MemoryType.INTENT: "🌱",
    MemoryType.RECURRING: "▫️",
    MemoryType.THOUGHT: "💭",
}
SHORT = 60


def shortened(text: str, most: int = SHORT) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else text[: most - 1] + "…"


def label(memory: Memory, *, whole: bool = False) -> str:
    return f"{memory.text if whole else shortened(memory.text)} · #{memory.number}"


def headline(memory: Memory, *, whole: bool = True) -> str:
    return f"{memory.emoji or _TYPE_EMOJI[memory.type]} {label(memory, whole=whole)}"


def condition(trigger: Trigger, words: Words) -> str:
    """A trigger that does not run on the clock."""
    if trigger.kind is TriggerKind.LOCATION:
        text = words("leaving" if trigger.leaving else "arriving", place=trigger.words)
    elif trigger.kind is TriggerKind.PERSON:
        text = words("meeting", person=trigger.words)
    else:
        text = words(
            "following_later" if trigger.delay else "following", words=trigger.words, span=words.span(trigger.delay)
        )
    if trigger.delay and trigger.kind is not TriggerKind.SEQUENCE:
        text = words("then_waiting", condition=text, span=words.span(trigger.delay))
    if trigger.on_day and trigger.on_day > words.today:
        return words("condition_on", condition=text, day=words.day(trigger.on_day))
    return text


def trigger_lines(memory: Memory, words: Words) -> list[str]:
    lines = []
    if memory.open and memory.open.again_at and memory.open.snoozed:
        lines.append(words("snoozed", when=words.when(memory.open.again_at)))
    for trigger in memory.triggers:
        if trigger in memory.conditions:
            lines.append(
                condition(trigger, words) + (words("each_time") if memory.repeats and not trigger.repeat else "")
            )
        if trigger.next_at:
            lines += _clock_lines(trigger, words, stands_by=bool(memory.conditions) and trigger.implied)
    if memory.nag:
        lines.append(words("nag", span=words.span(memory.nag.every), limit=memory.nag.limit))
    return lines


def _clock_lines(trigger: Trigger, words: Words, *, stands_by: bool) -> list[str]:
    assert trigger.next_at
    when = words.when(trigger.next_at, trigger.zone)
    if trigger.repeat:
        rule = words("repeat", rule=repeats.describe(trigger.repeat, trigger.zone, words))
        return [rule, words("fallback" if stands_by else "next", when=when)]
    if stands_by:
        return [words("fallback", when=when)]
    if trigger.event_at:
        is_same_day = words.day_of(trigger.event_at) == words.day_of(trigger.next_at)
        event = words.time(trigger.event_at) if is_same_day else words.when(trigger.event_at)
        return [words("ahead_of", when=when, event=event)]
    return [words("implied" if trigger.implied else "at", when=when)]


def in_full(memory: Memory, words: Words) -> str:
    return "\n".join([headline(memory), *trigger_lines(memory, words)])


def with_date_said(memory: Memory, words: Words, *, whole: bool = True) -> str:
    said = words("said_on", day=words.day_of(memory.said_at))
    return " · ".join(filter(None, [headline(memory, whole=whole), said, standing(memory, words)]))


def standing(memory: Memory, words: Words) -> str:
    """Empty for a memory that is simply current."""
    if memory.replaced_by:
        return words("is_replaced")
    if memory.valid_until and (memory.is_live or memory.valid_until <= words.now):
        last_day = words.day_of(memory.valid_until - timedelta(seconds=1))
        return words("holds_until" if memory.valid_until > words.now else "held_up_to", day=last_day)
    return "" if memory.is_live else words(f"is_{memory.status}")
