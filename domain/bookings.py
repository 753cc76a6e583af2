"""A calendar that the user follows, and the triggers that take their time from its events."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from domain.memory import Booking, Trigger, TriggerKind
from domain.recurrence import instant, wall_clock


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
    """What follows an event that lasts all day comes next morning."""
    if trigger.kind is TriggerKind.PERSON:
        return booking.starts_at + trigger.delay
    if trigger.kind is TriggerKind.SEQUENCE:
        morning = instant(datetime.combine(wall_clock(booking.ends_at, zone), hour), zone)
        return (morning if booking.is_all_day else booking.ends_at) + trigger.delay
    return _start(booking, zone, hour) - (trigger.lead or timedelta())


def _start(booking: Booking, zone: ZoneInfo, hour: time) -> datetime:
    by_day = instant(datetime.combine(wall_clock(booking.starts_at, zone), hour), zone)
    return by_day if booking.is_all_day else booking.starts_at


def tied(trigger: Trigger, booking: Booking, zone: ZoneInfo, hour: time, now: datetime) -> Trigger:
    """A time that the event's move has put in the past rings now. Other people's names are not copied."""
    event_at = _start(booking, zone, hour) if trigger.kind is TriggerKind.TIME else None
    ring = max(ring_for(trigger, booking, zone, hour), now)
    return replace(trigger, booking=replace(booking, people=()), next_at=ring, event_at=event_at)


def has_moved(was: Booking, now: Booking) -> bool:
    return (was.starts_at, was.ends_at) != (now.starts_at, now.ends_at)
