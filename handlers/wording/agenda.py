"""A memory as an entry of a list."""

from datetime import datetime, timedelta

from domain import courses, day, single_times
from domain.lifecycle import MOMENT
from domain.memory import Booking, Memory, MemoryType, Proposal, Sort
from handlers.wording import memories as wording
from handlers.wording import repeats
from handlers.wording.words import Words

REMINDER_TYPES = (MemoryType.ACTION, MemoryType.RECURRING)
MOST_TIMES = 4


def _has_a_schedule(memory: Memory) -> bool:
    return memory.is_live and (memory.type in REMINDER_TYPES or not all(each.implied for each in memory.triggers))


def _details(memory: Memory, words: Words, moment: datetime | None) -> list[str]:
    details = [wording.condition(each, words) for each in memory.conditions]
    if memory.clock and memory.clock.repeat and (moment is None or len(memory.clock.repeat.times) > 1):
        details.append(wording.rule(memory, memory.clock.repeat, memory.clock.zone, words))
    slipped = memory.open.due_at if memory.open and day.has_slipped(memory, words.zone, words.now) else None
    is_of_a_calendar = memory.clock is not None and bool(memory.clock.words)
    if wording.event_at(memory) and not is_of_a_calendar and moment in (None, wording.event_at(memory)):
        details.append(wording.event_when(memory, words))
    elif moment := moment or slipped or memory.next_at:
        details.append(words.when(moment))
    return details


def line(memory: Memory, words: Words, moment: datetime | None = None, *, whole: bool = False) -> str:
    if not _has_a_schedule(memory):
        return wording.with_date_said(memory, words, whole=whole)
    return "\n     ".join(
        filter(None, [wording.headline(memory, whole=whole), " · ".join(_details(memory, words, moment))])
    )


def item(memory: Memory, words: Words) -> str:
    """Of a checklist."""
    details = [] if day.has_no_time(memory) else _details(memory, words, None)
    return " · ".join([f"☐ {wording.label(memory)}", *details])


def proposed(proposal: Proposal, words: Words) -> str:
    return " · ".join(filter(None, [f"▫️ {wording.shortened(proposal.label, 100)}", proposed_for(proposal, words)]))


def proposed_for(proposal: Proposal, words: Words) -> str:
    if not (clock := next(iter(proposal.triggers), None)) or not (moment := clock.event_at or clock.next_at):
        return ""
    if clock.repeat:
        return repeats.describe(clock.repeat, clock.zone, words)
    when = words.when(moment) if clock.named else words.day_of(moment)
    return words("deadline_is", when=when) if proposal.sort is Sort.DEADLINE else when


def brief_line(memory: Memory, words: Words) -> str:
    """On one line, where there are many."""
    if not _has_a_schedule(memory):
        return wording.headline(memory, whole=False)
    details = _details(memory, words, None)
    return " · ".join([wording.headline(memory, whole=False), *(details[-1:] if memory.repeats else details)])


def line_of_a_day(memory: Memory, words: Words, moment: datetime) -> str:
    """Under a heading that names the day. A warning also says when its event is."""
    on = moment.astimezone(words.zone).date()
    times = single_times.on(memory, on, words.zone, words.now) if memory.repeats else []
    clocks = words.joined([words.time(each) for each in (times if 1 < len(times) <= MOST_TIMES else [moment])])
    event = wording.event_at(memory)
    later = wording.event_when(memory, words) if event and event.astimezone(words.zone).date() != on else ""
    return " · ".join(
        filter(None, [f"{clocks} {wording.headline(memory, whole=False)}", courses.dose_on(memory, on), later])
    )


def booked(booking: Booking, words: Words, *, with_day: bool = False) -> str:
    """An event of the user's own calendar."""
    title = f"📅 {wording.shortened(booking.title)}"
    if booking.is_all_day:
        first, last = (each.astimezone(words.zone).date() for each in (booking.starts_at, booking.ends_at - MOMENT))
        return f"{title} · {words.days(first, max(first, last))}" if with_day else title
    if with_day or booking.starts_at < words.now - timedelta(hours=12):
        return f"{title} · {words.when(booking.starts_at)}"
    return f"{words.time(booking.starts_at)} {title}"


def slipped_line(memory: Memory, words: Words) -> str:
    due_at = wording.event_at(memory) or (memory.open.due_at if memory.open else words.now)
    on = due_at.astimezone(words.zone).date()
    return f"{wording.headline(memory, whole=False)} · {words.time(due_at) if on == words.today else words.dated(on)}"
