"""A memory in words. Everything here is read from the memory as it is stored."""

from datetime import datetime, timedelta

from domain import day
from domain.memory import Memory, MemoryType, Side, Sort, Status, Trigger, TriggerKind
from domain.recurrence import Repeat
from handlers.wording import repeats
from handlers.wording.words import Words
from understanding.text import has_han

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
    text = memory.text if whole else shortened(memory.text)
    if party := memory.party:
        for_whom = text if text.startswith(party.name) else f"{party.name}{'：' if has_han(text) else ': '}{text}"
        text = f"{text} ({party.name})" if party.side is Side.RECEIVED else for_whom
    return f"{text} · #{memory.number}"


def answered(memory: Memory, by: str, *, whole: bool = False) -> str:
    return " · ".join(filter(None, [label(memory, whole=whole), by]))


def rule(memory: Memory, repeat: Repeat, zone: str | None, words: Words) -> str:
    """What is between two people is always pinned to a clock, which needs no saying while it is the reader's."""
    return repeats.describe(repeat, None if memory.party and zone == words.zone.key else zone, words)


def party_lines(memory: Memory, words: Words) -> list[str]:
    """Who hears back, and of what."""
    party = memory.party
    if party is None or party.hear_back is None or party.side not in (Side.SENT, Side.RECEIVED):
        return []
    wait, lines = party.hear_back.unanswered_for, []
    if party.hear_back.when_done:
        lines.append(words(f"hears_when_done_{party.side}", name=party.name))
    if wait:
        lines.append(words(f"hears_if_unanswered_{party.side}", name=party.name, span=words.span(wait)))
    return lines


def name(memory: Memory) -> str:
    """Short enough for a button."""
    text = shortened(memory.text, 12 if has_han(memory.text) else 22)
    return (
        f"{shortened(memory.party.name, 10)}: {text}"
        if memory.party and memory.side in (Side.MEMBER, Side.SENT)
        else text
    )


def event_at(memory: Memory) -> datetime | None:
    """What its warnings run ahead of."""
    return None if memory.repeats else min(filter(None, (each.event_at for each in memory.triggers)), default=None)


def event_when(memory: Memory, words: Words) -> str:
    """With no clock time, if the user gave none."""
    at = event_at(memory) or words.now
    when = words.when(at) if any(each.named for each in memory.triggers) else words.day_of(at)
    return words("deadline_is", when=when) if memory.sort is Sort.DEADLINE else when


def pause_ends(memory: Memory, words: Words, command: str = "") -> str:
    if memory.paused_until is None:
        return words("resume_with", what=command or memory.number)
    return words("resumes_on", when=_day_or_moment(memory.paused_until, words))


def _day_or_moment(moment: datetime, words: Words) -> str:
    return words.day_of(moment) if moment == day.start_of(moment, words.zone) else words.when(moment)


def paused(memory: Memory, words: Words) -> str:
    return f"{words('paused', label=label(memory))}\n{pause_ends(memory, words)}"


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
            lines += _clock_lines(memory, trigger, words)
    follows = "by_calendar_each_time" if memory.repeats and not memory.conditions else "by_calendar"
    lines += list(
        {words(follows, title=shortened(each.booking.title)): None for each in memory.triggers if each.booking}
    )
    lines += [repeats.doses(each.repeat, words) for each in memory.triggers if each.repeat and each.repeat.doses][:1]
    if memory.nag:
        lines.append(words("nag", span=words.span(memory.nag.every), limit=memory.nag.limit))
    return lines + party_lines(memory, words)


def _clock_lines(memory: Memory, trigger: Trigger, words: Words) -> list[str]:
    assert trigger.next_at
    when, stands_by = words.when(trigger.next_at, trigger.zone), bool(memory.conditions) and trigger.implied
    if trigger.repeat:
        repeat = words("repeat", rule=rule(memory, trigger.repeat, trigger.zone, words))
        return [repeat, words("fallback" if stands_by else "next", when=when)]
    if stands_by:
        return [words("fallback", when=when)]
    if trigger.event_at:
        is_same_day = words.day_of(trigger.event_at) == words.day_of(trigger.next_at)
        event = words.time(trigger.event_at) if is_same_day else words.when(trigger.event_at)
        if memory.sort is Sort.DEADLINE:
            return [
                words("in_time_for", when=when, deadline=event if trigger.named else words.day_of(trigger.event_at))
            ]
        return [words("ahead_of", when=when, event=event)]
    if trigger.implied and words.habits.brief:
        return [words("in_the_brief", day=words.day_of(trigger.next_at))]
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
    if memory.paused_until:
        return words("is_paused_until", when=_day_or_moment(memory.paused_until, words))
    if memory.done_by:
        return words("is_done_by", name=memory.done_by)
    if memory.passes and memory.status is Status.DONE:
        return words("is_past")
    return "" if memory.is_live else words(f"is_{memory.status}")
