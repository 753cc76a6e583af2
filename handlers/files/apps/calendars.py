"""iCalendar events and to-dos: each series, with its exceptions and moved occurrences, as one item."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta

from domain import calendar_rules
from domain.recurrence import wall_clock
from handlers.files.apps import timing
from handlers.files.apps.components import Dating, has_unknown_zone, value_of
from handlers.files.apps.items import Clock, Item, Items, Times, Why
from handlers.files.apps.timing import Dated
from understanding import ical
from understanding.ical import Component, all_of, text_of

MOST_TRIGGERS = 400  # of one event
_CLOSED = {"COMPLETED": Why.FINISHED, "CANCELLED": Why.CANCELLED}

Versions = dict[date | None, Component]  # of one series, by the occurrence that each stands for


@dataclass(frozen=True)
class _Stretch:
    """A series, or the part of it between changes to "this and all following"."""

    key: str
    component: Component
    dated: Dated
    since: datetime = datetime.min  # this and `before` are in the times that the series had at first
    before: datetime = datetime.max
    shift: timedelta = timedelta()

    def holds(self, wall: datetime) -> bool:
        return self.since <= wall < self.before


def read(text: str, name: str, clock: Clock) -> Items:
    """Raises NotACalendar."""
    series: dict[str, Versions] = {}
    lists: dict[str, str] = {}
    for calendar, each in ical.components_in(text):
        try:
            key = text_of(each, "UID") or f"{text_of(each, 'SUMMARY')} {value_of(each, 'DTSTART')}"
            which = value_of(each, "RECURRENCE-ID")
        except ValueError:
            yield Why.UNREADABLE
            continue
        key = key if each.name == "VTODO" else f"{each.name} {key}"  # a to-do made from an event may keep its UID
        versions = series.setdefault(key, {})
        if which not in versions or _sequence(each) >= _sequence(versions[which]):
            versions[which], lists[key] = each, calendar or name
    reader = _Reader(clock)
    for key, versions in series.items():
        try:
            yield from [_item(*each, lists[key]) for each in reader.timed(key, versions)]
        except (ValueError, TypeError, KeyError, AttributeError, OverflowError):
            yield Why.UNREADABLE


def _sequence(component: Component) -> int:
    return number if isinstance(number := component.get("SEQUENCE"), int) else 0


def _why_closed(component: Component) -> Why | None:
    return Why.FINISHED if "COMPLETED" in component else _CLOSED.get(text_of(component, "STATUS").upper())


def _item(key: str, component: Component, times: Times, calendar: str) -> Item | Why:
    is_event, title = component.name == "VEVENT", text_of(component, "SUMMARY")
    notes = "\n".join(filter(None, (text_of(component, name) for name in ("LOCATION", "DESCRIPTION", "URL"))))
    if why := _why_closed(component):
        return why
    if is_event and not times.triggers:
        return Why.PAST if times.was_due and not times.flaw else Why.UNREADABLE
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
        times=replace(times, flaw=times.flaw or Why.ZONE_UNREAD) if has_unknown_zone(component) else times,
    )


def _wall(value: date, dated: Dated) -> datetime:
    if not isinstance(value, datetime):
        return datetime.combine(value, dated.start.time())
    if dated.is_all_day:
        return datetime.combine(value, time.min)
    return wall_clock(value, dated.zone) if value.tzinfo else value


def _listed(component: Component, name: str, dated: Dated) -> set[datetime]:
    """A period counts by its start."""
    values = (each.dt for line in all_of(component, name) for each in line.dts)
    return {_wall(each[0] if isinstance(each, tuple) else each, dated) for each in values}


def _is_onward(change: Component) -> bool:
    return bool(change["RECURRENCE-ID"].params.get("RANGE") == "THISANDFUTURE")


class _Reader:
    def __init__(self, clock: Clock) -> None:
        self._clock, self._dating = clock, Dating(clock)

    def timed(self, key: str, versions: Versions) -> Iterator[tuple[str, Component, Times]]:
        """An occurrence that was moved stays with its series, unless it was renamed too."""
        first = versions.get(None)
        if first is None or (dated := self._dating.of(first)) is None:
            for which, each in versions.items():
                yield f"{key} {which}" if which else key, each, self._alone(each)
            return
        rules = [replace(dated, rule=each.to_ical().decode()) for each in all_of(first, "RRULE")]
        deleted = _listed(first, "EXDATE", dated)
        changes = {
            wall: each
            for which, each in versions.items()
            if which and (wall := _wall(which, dated)) not in deleted
            if not self._is_left_over(each, wall, first, rules)
        }
        single = {wall: each for wall, each in changes.items() if not _is_onward(each)}
        gone = deleted | set(single)
        extra = (_listed(first, "RDATE", dated) | (set() if rules else {dated.start})) - gone
        for stretch in self._stretches(_Stretch(key, first, dated), changes):
            found = [self._by_rule(stretch, each, gone) for each in rules]
            found += [Times(flaw=Why.REPEAT_UNREAD)] * ("EXRULE" in first)
            for wall in sorted(filter(stretch.holds, extra)):
                found.append(timing.times_of(replace(stretch.dated, start=wall + stretch.shift), self._clock))
            for wall in filter(stretch.holds, single):
                if text_of(change := single[wall], "SUMMARY") not in ("", text_of(stretch.component, "SUMMARY")):
                    yield f"{key} {wall}", change, self._alone(change)
                elif not _why_closed(change):
                    found.append(self._alone(change))
            yield stretch.key, stretch.component, self._together(found)

    def _alone(self, component: Component) -> Times:
        dated = self._dating.of(component)
        return timing.times_of(dated, self._clock) if dated else Times()

    def _is_left_over(self, change: Component, wall: datetime, first: Component, rules: list[Dated]) -> bool:
        """Some servers keep a changed occurrence after its series has been cut short."""
        if "RRULE" not in change or _sequence(change) >= _sequence(first) or not rules:
            return False
        return all((timing.last_of(each, self._clock) or wall) < wall for each in rules)

    def _stretches(self, stretch: _Stretch, changes: dict[datetime, Component]) -> Iterator[_Stretch]:
        key, series = stretch.key, stretch.dated
        for wall in sorted(wall for wall, each in changes.items() if _is_onward(each)):
            yield replace(stretch, before=wall)
            dated = self._dating.of(changes[wall]) or replace(series, start=wall)
            stretch = _Stretch(f"{key} {wall}", changes[wall], dated, since=wall, shift=dated.start - wall)
        yield stretch

    def _by_rule(self, stretch: _Stretch, series: Dated, gone: set[datetime]) -> Times:
        """A repeat can leave out only whole days."""
        dated, parts = replace(stretch.dated, rule=series.rule), calendar_rules.parts_of(series.rule)
        if (stretch.since, stretch.before) != (datetime.min, datetime.max):
            ends = [timing.last_of(series, self._clock) or datetime.max, stretch.before - timedelta(seconds=1)]
            until = f"{min(ends) + stretch.shift:%Y%m%dT%H%M%S}" if min(ends).year < datetime.max.year else ""
            days = (dated.start.date() - (dated.start - stretch.shift).date()).days
            moved = calendar_rules.moved(parts, days) | {"COUNT": "", "UNTIL": until}
            dated = replace(dated, rule=";".join(f"{name}={value}" for name, value in moved.items()))
        walls = [wall + stretch.shift for wall in gone if stretch.holds(wall)]
        if calendar_rules.is_several_a_day(parts):
            times, now = timing.times_of(dated, self._clock), wall_clock(self._clock.now, dated.zone)
            return replace(times, flaw=Why.REPEAT_UNREAD) if times.triggers and max([now, *walls]) > now else times
        skipped = tuple(wall.date() for wall in walls if wall.time() == dated.start.time())
        return timing.times_of(replace(dated, skipped=skipped), self._clock)

    def _together(self, found: list[Times]) -> Times:
        triggers = sorted(
            dict.fromkeys(each for times in found for each in times.triggers),
            key=lambda each: (not each.repeat, each.next_at),
        )
        flaws = [times.flaw for times in found if times.flaw] + [Why.REPEAT_UNREAD] * (len(triggers) > MOST_TRIGGERS)
        was_due = None if triggers else next((times.was_due for times in found), self._clock.now)
        return Times(
            triggers=tuple(triggers[:MOST_TRIGGERS]),
            was_due=was_due,
            flaw=next(iter(flaws), None),
            is_several=sum(bool(times.triggers) for times in found) > 1,
        )
