"""Timed and repeating reminders as iCalendar, at the instants when Kept sends them."""

import asyncio
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import chain, islice, takewhile
from typing import Any
from zoneinfo import ZoneInfo

from domain import courses, lifecycle
from domain.memory import TASK_TYPES, Memory, Status, Trigger, TriggerKind
from domain.messages import Document
from domain.recurrence import Repeat, day_rules, firings, instant, next_firing, wall_clock
from domain.user import User
from handlers.turn import Job, Turn, refusal
from handlers.work import Result
from storage import memories

LASTS = timedelta(minutes=15)
# For a repeat that no RFC 5545 rule can state, and whose firings are listed one by one.
LISTED_AHEAD, MOST_LISTED_EACH, MOST_LISTED = timedelta(days=3660), 400, 20_000

Entry = dict[str, Any]  # an event's own properties


async def feed(user: User, now: datetime) -> str:
    return await asyncio.to_thread(_written, user, await memories.of_types(user.id, TASK_TYPES, [Status.ACTIVE]), now)


async def prepare_file(user: User, now: datetime) -> Job:
    file = Document(name="kept.ics", text=await feed(user, now))
    if "BEGIN:VEVENT" not in file.text:
        return refusal("calendar_empty", Result.NOTHING_TO_KEEP)

    async def send(turn: Turn) -> None:
        turn.reply.file = file
        turn.reply.tell("calendar_file")

    return send


def _written(user: User, reminders: list[Memory], now: datetime) -> str:
    from icalendar import Calendar, Event

    calendar = Calendar(version="2.0", prodid="-//Kept//Kept//EN")
    calendar.add("x-wr-calname", "Kept")
    share = min(MOST_LISTED_EACH, 1 + MOST_LISTED // (1 + sum(memory.repeats for memory in reminders)))
    for memory in reminders:
        for name, entry in _entries(user, memory, share):
            common = {"uid": f"{memory.uid}-{name}@kept", "dtstamp": now, "transp": "TRANSPARENT", "duration": LASTS}
            event = Event()
            dose = courses.dose_on(memory, entry["dtstart"].astimezone(user.zone).date())
            for key, value in (
                common | {"summary": f"{memory.text} {dose}".strip(), "description": f"#{memory.number}"} | entry
            ).items():
                event.add(key, value)
            calendar.add_component(event)
    calendar.add_missing_timezones(first_date=(now - timedelta(days=400)).date(), last_date=(now + LISTED_AHEAD).date())
    return str(calendar.to_ical().decode())


def _entries(user: User, memory: Memory, most_listed: int) -> Iterator[tuple[str, Entry]]:
    """Each with a name that stays the same from one reading to the next."""
    timed = [each for each in memory.triggers if each.kind is TriggerKind.TIME or each.next_at]
    timed = [each for each in timed if not each.implied]
    if memory.open and memory.open.snoozed and memory.open.again_at:
        yield "open", {"dtstart": memory.open.again_at}
    elif memory.open and timed and not memory.repeats:
        yield "open", {"dtstart": memory.open.due_at}
    for position, trigger in enumerate(timed):
        if trigger.next_at is None:
            continue
        zone, repeat = lifecycle.clock_zone(trigger, user.zone), trigger.repeat
        if repeat is None or trigger.kind is not TriggerKind.TIME:
            yield str(position), {"dtstart": _sent_at(user, memory, trigger, trigger.next_at)}
        elif _fits_a_rule(repeat, zone, trigger.next_at) and not _is_ever_held(user, memory, trigger, repeat):
            for number, entry in enumerate(_rules(repeat, zone, trigger.next_at)):
                yield f"{position}-{number}", entry
        else:
            coming = chain([trigger.next_at], firings(repeat, zone, after=trigger.next_at))
            near = islice(takewhile((trigger.next_at + LISTED_AHEAD).__gt__, coming), most_listed)
            for moment in dict.fromkeys(_sent_at(user, memory, trigger, each) for each in near):
                yield f"{position}-{moment.timestamp():.0f}", {"dtstart": moment}


def _sent_at(user: User, memory: Memory, trigger: Trigger, due_at: datetime) -> datetime:
    is_held = lifecycle.yields_to_quiet_hours(memory, trigger) and user.is_quiet_at(due_at)
    return (user.quiet.end_after(due_at, user.zone) if is_held else due_at).astimezone(UTC)


def _is_ever_held(user: User, memory: Memory, trigger: Trigger, repeat: Repeat) -> bool:
    return lifecycle.yields_to_quiet_hours(memory, trigger) and (
        bool(trigger.zone) or any(map(user.quiet.hold, repeat.times))
    )


def _fits_a_rule(repeat: Repeat, zone: ZoneInfo, next_at: datetime) -> bool:
    if (
        repeat.step
        or repeat.lunar
        or repeat.festival
        or repeat.workdays_of
        or repeat.lead
        or repeat.cycle
        or repeat.doses
        or repeat.rule
    ):
        return False
    is_moved = next_firing(repeat, zone, after=next_at - lifecycle.MOMENT) != next_at
    may_coincide = len(repeat.monthdays) > 1 and sum(day >= 28 or day < 0 for day in repeat.monthdays) > 1
    return not (is_moved or may_coincide or any(day >= wall_clock(next_at, zone).date() for day in repeat.skipped))


def _rules(repeat: Repeat, zone: ZoneInfo, next_at: datetime) -> Iterator[Entry]:
    """One for each time of day, since few calendars can read several in a rule."""
    from icalendar import vRecur

    for days in day_rules(repeat, wall_clock(next_at, zone).date()):
        parts = vRecur.from_ical(str(days.replace(until=None)).partition("RRULE:")[2])
        if len(parts.get("BYMONTHDAY", ())) == 1:
            del parts["BYSETPOS"]
        for at in repeat.times:
            walls = (datetime.combine(day, at) for day in days)
            first = next((wall for wall in walls if wall >= repeat.start and instant(wall, zone) >= next_at), None)
            if first and not (repeat.until and first > repeat.until):
                until = {"UNTIL": instant(repeat.until, zone)} if repeat.until else {}
                yield {"dtstart": first.replace(tzinfo=zone), "rrule": vRecur({**parts, **until})}
