"""When one iCalendar event or to-do falls, and its alarms."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo, available_timezones

from domain.recurrence import wall_clock
from handlers.files.apps.items import Clock
from handlers.files.apps.timing import MOST_ALARMS, Dated
from understanding import ical
from understanding.ical import Component, all_of, text_of

_NO_TIME = 1976  # the year that Apple gives an alarm which has none


def value_of(component: Component, name: str) -> date | None:
    """Raises ValueError for one that is no date."""
    found = all_of(component, name)
    if found and not isinstance(found[0].dt, date):
        raise ValueError
    return found[0].dt if found else None


def _if_readable(component: Component, name: str) -> object:
    """A damaged end or alarm must not cost the whole event."""
    try:
        return component[name].dt
    except (KeyError, ValueError, AttributeError):
        return None


def _alarms(component: Component) -> Iterator[tuple[Component, timedelta | datetime]]:
    for alarm in component.walk("VALARM"):
        trigger = _if_readable(alarm, "TRIGGER")
        is_off = text_of(alarm, "ACTION").upper() == "NONE" or getattr(trigger, "year", None) == _NO_TIME
        if isinstance(trigger, timedelta | datetime) and not is_off:
            yield alarm, trigger


class Dating:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._zones: dict[str, ZoneInfo | None] = {}

    def of(self, component: Component) -> Dated | None:
        """A to-do goes by when it is due, or with no date by its alarms."""
        begins, due = value_of(component, "DTSTART"), value_of(component, "DUE")
        rings = [trigger for _, trigger in _alarms(component) if isinstance(trigger, datetime)]
        if (value := due or begins or max(rings, default=None)) is None:
            return None
        own, is_event = self._clock.zone, component.name == "VEVENT"
        is_all_day = not isinstance(value, datetime) or text_of(component, "X-MICROSOFT-CDO-ALLDAYEVENT") == "TRUE"
        zone = self._zone_of(value) if isinstance(value, datetime) and not is_all_day else None
        at = ical.as_instant(ical.day_of(value) if is_all_day else value, own)
        at, end = sorted([at, self._end(component, at, is_all_day=is_all_day)]) if is_event else (at, at)
        start = ical.as_instant(begins, own) if begins and due else at
        return Dated(
            start=wall_clock(at, zone or own),
            zone=zone or own,
            is_pinned=zone is not None and (is_event or zone != own),
            is_all_day=is_all_day,
            is_event=is_event,
            length=end - at,
            alarms=tuple(each - at for each in self._rings(component, start, end)),
        )

    def _end(self, event: Component, start: datetime, *, is_all_day: bool) -> datetime:
        end, length = _if_readable(event, "DTEND"), _if_readable(event, "DURATION")
        if isinstance(end, date):
            return ical.as_instant(ical.day_of(end) if is_all_day else end, self._clock.zone)
        return start + (length if isinstance(length, timedelta) else timedelta(days=is_all_day))

    def _rings(self, component: Component, start: datetime, end: datetime) -> Iterator[datetime]:
        for alarm, trigger in _alarms(component):
            if isinstance(trigger, timedelta):
                first = (end if alarm["TRIGGER"].params.get("RELATED") == "END" else start) + trigger
            elif component.name == "VEVENT" and "RRULE" in component:
                continue  # it is for one occurrence, and says nothing of the others
            else:
                first = ical.as_instant(trigger, self._clock.zone)
            yield first
            if isinstance(gap := _if_readable(alarm, "DURATION"), timedelta) and text_of(alarm, "REPEAT").isdecimal():
                yield from (first + n * gap for n in range(1, min(int(alarm["REPEAT"]) + 1, MOST_ALARMS)))

    def _zone_of(self, moment: datetime) -> ZoneInfo | None:
        """A zone that a file describes for itself is known by its offsets over the coming year."""
        given = moment.tzinfo
        if given is None or isinstance(given, ZoneInfo):
            return given
        if (name := repr(given)) not in self._zones:
            weeks = [(self._clock.now + timedelta(weeks=n)).astimezone(UTC) for n in range(53)]
            offsets = [each.astimezone(given).utcoffset() for each in weeks]
            known = map(ZoneInfo, [self._clock.zone.key, "UTC", *sorted(n for n in available_timezones() if "/" in n)])
            alike = (
                zone
                for zone in known
                if all(each.astimezone(zone).utcoffset() == gap for each, gap in zip(weeks, offsets, strict=True))
            )
            self._zones[name] = next(alike, None)
        return self._zones[name]


def has_unknown_zone(component: Component) -> bool:
    """Its time is then read on the user's clock."""
    lines = (*all_of(component, "DTSTART"), *all_of(component, "DUE"))
    return any("TZID" in each.params and isinstance(each.dt, datetime) and not each.dt.tzinfo for each in lines)
