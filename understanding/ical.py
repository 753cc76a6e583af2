"""Reading iCalendar, for an import and for a calendar that is followed."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from hashlib import sha256
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from domain import calendar_rules
from domain.memory import Booking
from understanding.text import clean

MOST_BOOKINGS, MOST_PEOPLE, LONGEST_TITLE = 3000, 30, 200
LOOKS_AHEAD = timedelta(days=400)
_BEGINS, _WHOLE = re.compile(r"(?im)^BEGIN:VCALENDAR"), re.compile(r"(?ims).*^END:VCALENDAR")
_FOLD, _LINE_END = re.compile(r"\n[ \t]"), re.compile(r"(?<![ \t])[ \t]*\n+")
_ZONE = re.compile(r"(?im)^BEGIN:VTIMEZONE\n(?:(?!(?:BEGIN|END):VTIMEZONE).*\n)*END:VTIMEZONE\n")
_ZONE_NAME, _ZONE_USED = re.compile(r"(?im)^TZID:(.*\S)"), re.compile(r'(?i);TZID=(?:"([^"\n]*)"|([^";:\n]*))')
_zone_names = cache(available_timezones)

Component = Any  # of the icalendar library


class NotACalendar(Exception):
    pass


def components_in(text: str) -> Iterator[tuple[str, Component]]:
    """Each event, to-do and journal entry, with the name of its calendar. Raises NotACalendar."""
    from icalendar import Alarm, Calendar, Journal, Todo

    # As the library has it for events: one damaged line does not refuse the whole file.
    Alarm.ignore_exceptions = Journal.ignore_exceptions = Todo.ignore_exceptions = True

    text = _LINE_END.sub("\n", _FOLD.sub("", text.replace("\r\n", "\n").replace("\r", "\n")))
    if not ((begins := _BEGINS.search(text)) and (whole := _WHOLE.match(text, begins.start()))):
        raise NotACalendar
    data = _with_own_zone_names(whole[0]).encode()
    try:
        calendars = Calendar.from_ical(data, multiple=True)
    except Exception:  # the library raises many kinds, and quotes the file in them
        raise NotACalendar from None
    for calendar in map(_in_its_zone, calendars):
        name = text_of(calendar, "X-WR-CALNAME")
        yield from ((name, each) for each in calendar.subcomponents if each.name in ("VEVENT", "VTODO", "VJOURNAL"))


def _in_its_zone(calendar: Component) -> Component:
    """Google names one zone for the whole calendar. If that cannot be applied, each time stands as it is written."""
    import x_wr_timezone

    try:
        return x_wr_timezone.to_standard(calendar)
    except Exception:
        return calendar


def _with_own_zone_names(text: str) -> str:
    """The library keeps the first zone of each name for the whole process, and Outlook calls many "Customized Time
    Zone". So each is named after its definition, unless its name says which it is.
    """
    from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

    renamed: dict[str, str] = {}

    def defined(zone: re.Match[str]) -> str:
        name = found[1].replace("\\", "") if (found := _ZONE_NAME.search(zone[0])) else ""
        if name in WINDOWS_TO_OLSON or name in _zone_names():
            return ""
        renamed[name] = sha256(zone[0].encode()).hexdigest()[:16]
        return _ZONE_NAME.sub(f"TZID:{renamed[name]}", zone[0])

    def used(name: re.Match[str]) -> str:
        own = renamed.get((name[1] or name[2] or "").replace("\\", ""))
        return f";TZID={own}" if own else name[0]

    return _ZONE_USED.sub(used, _ZONE.sub(defined, text))


def all_of(component: Component, name: str) -> list[Any]:
    found = component.get(name, [])
    return found if isinstance(found, list) else [found]


def text_of(component: Component, name: str) -> str:
    return clean(" ".join(map(str, all_of(component, name))))


def day_of(value: date) -> date:
    return value.date() if isinstance(value, datetime) else value


def as_instant(value: date, zone: ZoneInfo) -> datetime:
    """A day, or a time with no zone, is on the user's clock."""
    moment = value if isinstance(value, datetime) else datetime.combine(value, time.min)
    return moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC)


def bookings_in(text: str, zone: ZoneInfo, now: datetime) -> tuple[str, tuple[Booking, ...]]:
    """The calendar's name, and its soonest events from yesterday on. One that cannot be read is passed over."""
    name, by_uid = "", dict[object, list[Component]]()
    for name, each in components_in(text):  # noqa: B007
        if each.name == "VEVENT":
            by_uid.setdefault(text_of(each, "UID") or id(each), []).append(each)
    found: list[Booking] = []
    ahead = LOOKS_AHEAD
    for versions in by_uid.values():
        try:
            found += _occurrences(versions, zone, now - timedelta(days=1), now + ahead)
        except Exception:
            continue
        if len(found) > 2 * MOST_BOOKINGS:
            found = _soonest(found)
            ahead = found[-1].starts_at - now
    return name, tuple(_soonest(found))


def _soonest(bookings: list[Booking]) -> list[Booking]:
    return sorted(bookings, key=lambda each: (each.starts_at, each.key))[:MOST_BOOKINGS]


def _occurrences(versions: list[Component], zone: ZoneInfo, start: datetime, end: datetime) -> list[Booking]:
    import recurring_ical_events
    from icalendar import Calendar

    alone, repeats = Calendar(), False
    for each in versions:
        alone.add_component(each)
        repeats |= any(name in each for name in ("RRULE", "RDATE", "RECURRENCE-ID"))
        for parts in (calendar_rules.parts_of(rule.to_ical().decode()) for rule in all_of(each, "RRULE")):
            is_often = sum(parts.get(name, "").count(",") for name in ("BYHOUR", "BYMINUTE", "BYSECOND")) > 5
            if is_often or not calendar_rules.ever_comes(calendar_rules.of_days(parts), day_of(each.start)):
                return []
    if not repeats and all(as_instant(each.end, zone) < start for each in versions):
        return []  # most of an old calendar, and not worth expanding
    return [
        _booking(each, zone, repeats=repeats)
        for each in recurring_ical_events.of(alone).between(start.astimezone(zone), end.astimezone(zone))
        if text_of(each, "STATUS").upper() != "CANCELLED"
    ]


def _booking(event: Component, zone: ZoneInfo, *, repeats: bool) -> Booking:
    title = " ".join(text_of(event, "SUMMARY").split())[:LONGEST_TITLE]
    which = as_instant(event["RECURRENCE-ID"].dt, zone) if repeats else ""
    coming = (
        each
        for each in (*all_of(event, "ORGANIZER"), *all_of(event, "ATTENDEE"))
        if each.params.get("PARTSTAT") != "DECLINED" and each.params.get("CUTYPE") not in ("ROOM", "RESOURCE")
    )
    return Booking(
        key=sha256(f"{text_of(event, 'UID') or title} {which}".encode()).hexdigest()[:16],
        title=title or "…",
        starts_at=as_instant(event.start, zone),
        ends_at=as_instant(event.end, zone),
        is_all_day=not isinstance(event.start, datetime),
        people=tuple(dict.fromkeys(map(_name, coming)))[:MOST_PEOPLE],
    )


def _name(person: Any) -> str:
    """With no name given, that in their address: sam.lee@ is Sam Lee."""
    name = str(person.params.get("CN") or person).removeprefix("mailto:").removeprefix("MAILTO:")
    return clean(re.sub(r"[._,]", " ", name.partition("@")[0]))[:60]
