"""A calendar that the user follows, and the triggers that take their time from its events."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from domain.lifecycle import MOMENT
from domain.memory import Booking, Memory, Tie, Trigger, TriggerKind
from domain.recurrence import instant, wall_clock

DAY = timedelta(days=1)
BEFORE_AN_EARLY_START = timedelta(hours=2)  # "on the morning of" a flight at dawn


@dataclass(frozen=True, kw_only=True)
class Feed:
    url: str  # a secret
    name: str
    fetch_at: datetime
    id: int = 0
    digest: str = ""  # of what `bookings` were worked out from
    failures: int = 0  # in a row
    bookings: tuple[Booking, ...] = ()  # the soonest first


def between(bookings: Iterable[Booking], start: datetime, end: datetime) -> list[Booking]:
    return [each for each in bookings if each.starts_at < end and (each.ends_at > start or each.starts_at >= start)]


def ring_for(trigger: Trigger, booking: Booking, zone: ZoneInfo, hour: time) -> datetime:
    """What follows an event by whole days, or follows one that lasts all day, comes at the user's usual hour."""
    if trigger.kind is TriggerKind.PERSON:
        return booking.starts_at + trigger.delay
    if trigger.kind is TriggerKind.SEQUENCE:
        is_by_days = trigger.delay and not trigger.delay % DAY
        if not (is_by_days or booking.is_all_day):
            return booking.ends_at + trigger.delay
        days = trigger.delay if is_by_days else DAY
        return _on_the_day(booking.ends_at - MOMENT, days, hour, zone) + trigger.delay * (not is_by_days)
    tie, start = trigger.tie or Tie(), _start(booking, zone, hour)
    if tie.at is None:
        return start + timedelta(minutes=tie.minutes)
    ring = _on_the_day(start, timedelta(minutes=tie.minutes), tie.at, zone)
    return ring if ring < start or booking.is_all_day else start - BEFORE_AN_EARLY_START


def _on_the_day(moment: datetime, later: timedelta, at: time, zone: ZoneInfo) -> datetime:
    return instant(datetime.combine(wall_clock(moment, zone) + later, at), zone)


def _start(booking: Booking, zone: ZoneInfo, hour: time) -> datetime:
    return _on_the_day(booking.starts_at, timedelta(), hour, zone) if booking.is_all_day else booking.starts_at


def tied(trigger: Trigger, booking: Booking, zone: ZoneInfo, hour: time, now: datetime) -> Trigger:
    """A time that the event's move has put in the past rings now. Other people's names are not copied."""
    ring, start = ring_for(trigger, booking, zone, hour), _start(booking, zone, hour)
    trigger = replace(trigger, booking=replace(booking, people=()), next_at=max(ring, now))
    if trigger.kind is not TriggerKind.TIME:
        return trigger
    event_at, lead = (start, start - ring) if ring < start else (None, None)
    return replace(trigger, event_at=event_at, lead=lead, named=not booking.is_all_day)


def has_moved(was: Booking, now: Booking) -> bool:
    return (was.starts_at, was.ends_at) != (now.starts_at, now.ends_at)


def unnamed(memory: Memory) -> Memory:
    """Without its events' titles, which anyone who sends an invitation can write."""
    return replace(memory, triggers=tuple(replace(each, booking=None) for each in memory.triggers))
