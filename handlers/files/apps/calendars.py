"""iCalendar events and to-dos."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo, available_timezones

from domain.memory import Trigger
from domain.recurrence import wall_clock
from handlers.files.apps.items import Clock, Item, Items, Times, Why
from handlers.files.apps.timing import Dated, times_of
from understanding import ical
from understanding.ical import Component, all_of, text_of

MOST_EXTRA_TIMES = 400  # of one event, beside its rule
_NO_TIME = 1976  # the year that Apple gives an alarm which has none
_CLOSED = {"COMPLETED": Why.FINISHED, "CANCELLED": Why.CANCELLED}


def read(text: str, name: str, clock: Clock) -> Items:
    """Raises NotACalendar."""
    series: dict[str, dict[object, Component]] = {}
    lists: dict[str, str] = {}
    for calendar, each in ical.components_in(text):
        try:
            key = text_of(each, "UID") or f"{text_of(each, 'SUMMARY')} {_value(each, 'DTSTART')}"
            versions, which = series.setdefault(key, {}), _value(each, "RECURRENCE-ID")
            if which not in versions or each.sequence >= versions[which].sequence:
                versions[which], lists[key] = each, calendar or name
        except ValueError:
            yield Why.UNREADABLE
    reader = _Reader(clock)
    for key, versions in series.items():
        try:
            yield from list(reader.items(key, versions, lists[key])) if versions else ()
        except (ValueError, TypeError, KeyError, AttributeError, OverflowError):
            yield Why.UNREADABLE


def _value(component: Component, name: str) -> date | None:
    found = all_of(component, name)
    return found[0].dt if found else None


def _listed(component: Component, name: str) -> list[date]:
    """A period counts by its start."""
    values = (each.dt for line in all_of(component, name) for each in line.dts)
    return [each[0] if isinstance(each, tuple) else each for each in values]


def _why_closed(component: Component) -> Why | None:
    return Why.FINISHED if "COMPLETED" in component else _CLOSED.get(text_of(component, "STATUS").upper())


class _Reader:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._zones: dict[str, ZoneInfo | None] = {}

    def items(self, key: str, versions: dict[object, Component], calendar: str) -> Items:
        """An occurrence that was moved stays with its series, unless it was renamed too."""
        first = versions.pop(None, None)
        apart = {which: each for which, each in versions.items() if first is None or _is_renamed(each, first)}
        for which, each in apart.items():
            yield self._item(f"{key} {which}", each, self._alone(each), calendar)
        if first is not None:
            yield self._item(key, first, self._series(first, list(versions.values())), calendar)

    def _item(self, key: str, component: Component, times: Times, calendar: str) -> Item | Why:
        is_event, title = component.name == "VEVENT", text_of(component, "SUMMARY")
        notes = "\n".join(filter(None, (text_of(component, name) for name in ("LOCATION", "DESCRIPTION", "URL"))))
        if why := _why_closed(component):
            return why
        if is_event and not times.triggers:
            return times.flaw or (Why.PAST if times.was_due else Why.UNREADABLE)
        if component.name == "VJOURNAL":
            return Item(text=f"{title}\n{notes}", key=key, is_note=True)
        parents = (each for each in all_of(component, "RELATED-TO") if each.params.get("RELTYPE", "PARENT") == "PARENT")
        return Item(
            text=title or notes or "…",
            key=key,
            is_event=is_event,
            notes=notes,
            on_list="" if is_event else calendar,
            parent="" if is_event else str(next(parents, "")),
            times=times,
        )

    def _alone(self, component: Component) -> Times:
        dated = self._dated(component)
        return times_of(dated, self._clock) if dated else self._by_alarms_alone(component)

    def _by_alarms_alone(self, todo: Component) -> Times:
        rings = [each for each in (_value(alarm, "TRIGGER") for alarm in _alarms(todo)) if isinstance(each, datetime)]
        if not rings:
            return Times()
        return times_of(Dated(start=wall_clock(max(rings), self._clock.zone), zone=self._clock.zone), self._clock)

    def _series(self, first: Component, moved: list[Component]) -> Times:
        dated = self._dated(first)
        if dated is None:
            return self._by_alarms_alone(first)
        gone = [*_listed(first, "EXDATE"), *filter(None, (_value(each, "RECURRENCE-ID") for each in moved))]
        walls = {self._wall(each, dated) for each in gone}
        skipped = tuple(wall.date() for wall in walls if wall.time() == dated.start.time() or dated.is_all_day)
        rules = [each.to_ical().decode() for each in all_of(first, "RRULE")]
        extra = {self._wall(each, dated) for each in _listed(first, "RDATE")} | (set() if rules else {dated.start})
        parts = [each for rule in rules for each in self._stretches(replace(dated, rule=rule, skipped=skipped), moved)]
        parts += [replace(dated, start=wall) for wall in sorted(extra - walls)]
        staying = (each for each in moved if not (_is_renamed(each, first) or _why_closed(each)))
        found = [*(times_of(each, self._clock) for each in parts), *map(self._alone, staying)]
        triggers: list[Trigger] = sorted(
            {each for times in found for each in times.triggers}, key=lambda each: (not each.repeat, each.next_at)
        )
        flaw = next((times.flaw for times in found if times.flaw), Why.REPEAT_UNREAD if "EXRULE" in first else None)
        was_due = None if triggers else next((times.was_due for times in found), self._clock.now)
        return Times(triggers=tuple(triggers[:MOST_EXTRA_TIMES]), was_due=was_due, flaw=flaw)

    def _stretches(self, dated: Dated, moved: list[Component]) -> Iterator[Dated]:
        """A change to "this and all following" ends the series, and begins another."""
        onward = [each for each in moved if each["RECURRENCE-ID"].params.get("RANGE") == "THISANDFUTURE"]
        for change in sorted(onward, key=lambda each: self._wall(each["RECURRENCE-ID"].dt, dated)):
            was, now = self._wall(change["RECURRENCE-ID"].dt, dated), self._dated(change)
            if now is None or "COUNT" in dated.rule or ("BY" in dated.rule and now.start.date() != was.date()):
                raise ValueError
            yield replace(dated, rule=f"{dated.rule};UNTIL={was - timedelta(days=1):%Y%m%d}")
            shift = now.start.date() - was.date()
            dated = replace(now, rule=dated.rule, skipped=tuple(day + shift for day in dated.skipped))
        yield dated

    def _wall(self, value: date, dated: Dated) -> datetime:
        if not isinstance(value, datetime):
            return datetime.combine(value, dated.start.time())
        if dated.is_all_day:
            return datetime.combine(value, time.min)
        return wall_clock(value, dated.zone) if value.tzinfo else value

    def _dated(self, component: Component) -> Dated | None:
        """A to-do goes by when it is due."""
        begins, due = _value(component, "DTSTART"), _value(component, "DUE")
        if (value := due or begins) is None:
            return None
        own, is_event = self._clock.zone, component.name == "VEVENT"
        is_all_day = not isinstance(value, datetime) or text_of(component, "X-MICROSOFT-CDO-ALLDAYEVENT") == "TRUE"
        zone = self._zone_of(value) if isinstance(value, datetime) and not is_all_day else None
        at = ical.as_instant(ical.day_of(value) if is_all_day else value, own)
        start = ical.as_instant(begins, own) if begins and due else at
        end = ical.as_instant(component.end, own) if is_event else at
        offsets = []
        for alarm in _alarms(component):
            trigger = alarm["TRIGGER"]
            if isinstance(trigger.dt, timedelta):
                offset = (end if trigger.params.get("RELATED") == "END" else start) - at + trigger.dt
            elif is_event and "RRULE" in component:
                continue
            else:
                offset = ical.as_instant(trigger.dt, own) - at
            again = min(int(alarm.get("REPEAT", 0)), 4) if "DURATION" in alarm else 0
            offsets += [offset, *(offset + n * alarm["DURATION"].dt for n in range(1, again + 1))]
        return Dated(
            start=wall_clock(at, zone or own),
            zone=zone or own,
            is_pinned=zone is not None and (is_event or zone != own),
            is_all_day=is_all_day,
            length=max(end - at, timedelta()),
            alarms=tuple(offsets),
        )

    def _zone_of(self, moment: datetime) -> ZoneInfo | None:
        """A zone that a file describes for itself is known by its offsets over the coming year."""
        given = moment.tzinfo
        if given is None or isinstance(given, ZoneInfo):
            return given
        if (name := repr(given)) not in self._zones:
            weeks = [(self._clock.now + timedelta(weeks=n)).astimezone(UTC) for n in range(53)]
            offsets = [each.astimezone(given).utcoffset() for each in weeks]
            known = map(ZoneInfo, ["UTC", self._clock.zone.key, *sorted(n for n in available_timezones() if "/" in n)])
            alike = (
                zone
                for zone in known
                if all(each.astimezone(zone).utcoffset() == gap for each, gap in zip(weeks, offsets, strict=True))
            )
            self._zones[name] = next(alike, None)
        return self._zones[name]


def _is_renamed(occurrence: Component, series: Component) -> bool:
    is_onward = occurrence["RECURRENCE-ID"].params.get("RANGE") == "THISANDFUTURE"
    return not is_onward and text_of(occurrence, "SUMMARY") not in ("", text_of(series, "SUMMARY"))


def _alarms(component: Component) -> list[Component]:
    return [
        each
        for each in component.walk("VALARM")
        if "TRIGGER" in each
        and text_of(each, "ACTION").upper() != "NONE"
        and getattr(each["TRIGGER"].dt, "year", None) != _NO_TIME
    ]
