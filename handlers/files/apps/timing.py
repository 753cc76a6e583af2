"""Another app's dates, alarms and repeats as Kept's triggers."""

from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from itertools import islice, product
from zoneinfo import ZoneInfo

from dateutil.parser import isoparse

from domain import calendar_rules
from domain.calendar_rules import WEEKDAYS
from domain.memory import Trigger, TriggerKind
from domain.recurrence import LAST_YEAR, Repeat, Unit, firings, instant, next_firing, wall_clock
from handlers.files.apps.items import Clock, Times, Why
from understanding.when.phrase import on_date
from understanding.when.resolve import SHORTEST_REPEAT, resolve

MOST_ALARMS, MOST_TIMES, MOST_COUNTED, MOST_SKIPPED = 10, 48, 50_000, 1000
COMPARED = 40  # days, of a rule and of Kept's own form of it
LONGEST_LEAD = timedelta(days=366)
_UNITS = {"DAILY": Unit.DAY, "WEEKLY": Unit.WEEK, "MONTHLY": Unit.MONTH, "YEARLY": Unit.YEAR}
_STEPS = {"HOURLY": Unit.HOUR, "MINUTELY": Unit.MINUTE}
LONG_AGO = datetime(1980, 1, 1, tzinfo=UTC)


@dataclass(frozen=True, kw_only=True)
class Dated:
    start: datetime  # on the wall clock; midnight, if it lasts all day
    zone: ZoneInfo
    is_pinned: bool = False  # a repeat stays on that clock when the user travels
    is_all_day: bool = False
    is_event: bool = False
    length: timedelta = timedelta()
    alarms: tuple[timedelta, ...] = ()  # from its start; negative is before it
    rule: str = ""
    skipped: tuple[date, ...] = ()
    since_done: bool = False


def on_day(day: date, clock: Clock) -> Dated:
    return Dated(start=datetime.combine(day, time.min), zone=clock.zone, is_all_day=True)


def times_of(dated: Dated, clock: Clock) -> Times:
    if not 1600 < dated.start.year < LAST_YEAR:
        return Times(flaw=Why.DATE_UNREAD)
    alarms = sorted({each for each in dated.alarms if abs(each) <= LONGEST_LEAD})[-MOST_ALARMS:]
    dated = replace(dated, alarms=tuple(alarms))
    try:
        triggers = _repeating(dated, clock) if dated.rule else _once(dated, clock)
    except (ValueError, KeyError, OverflowError):
        return replace(times_of(replace(dated, rule=""), clock), flaw=Why.REPEAT_UNREAD)
    today = wall_clock(clock.now, clock.zone).date()
    if not triggers and dated.is_all_day and not dated.is_event and dated.start.date() == today:  # not yet overdue
        triggers = resolve(replace(on_date(today), default_hour=clock.hour), clock.now, clock.zone).triggers
    return Times(triggers=triggers, was_due=None if triggers else max(_plain_ring(dated, clock), LONG_AGO))


def last_of(dated: Dated, clock: Clock) -> datetime | None:
    """When its rule ends, on the wall clock. Raises ValueError or KeyError for one that Kept cannot follow."""
    return _repeat(dated, clock).until


def _plain_ring(dated: Dated, clock: Clock) -> datetime:
    return instant(datetime.combine(dated.start, clock.hour) if dated.is_all_day else dated.start, dated.zone)


def _once(dated: Dated, clock: Clock) -> tuple[Trigger, ...]:
    """If its alarms have gone by and it has not, it rings at its start."""
    start = instant(dated.start, dated.zone)
    end = start + dated.length if dated.length and not dated.is_all_day else None
    plain = Trigger(kind=TriggerKind.TIME, next_at=_plain_ring(dated, clock), named=not dated.is_all_day, ends_at=end)

    def alarm(offset: timedelta) -> Trigger:
        ring = instant(dated.start + offset, dated.zone) if dated.is_all_day else start + offset
        if offset < timedelta():
            event_at = _plain_ring(dated, clock)
            return replace(plain, next_at=ring, event_at=event_at, lead=event_at - ring)
        return replace(plain, next_at=ring, named=bool(offset) or plain.named)

    coming = tuple(each for each in map(alarm, dated.alarms) if each.next_at and each.next_at > clock.now)
    return coming or ((plain,) if _plain_ring(dated, clock) > clock.now else ())


def _repeating(dated: Dated, clock: Clock) -> tuple[Trigger, ...]:
    repeat, triggers = _repeat(dated, clock), []
    for offset in dated.alarms or (None,):
        ringing = _ringing(repeat, offset, dated, clock)
        if first := next_firing(ringing, dated.zone, after=clock.now):
            is_named = not dated.is_all_day or (offset or timedelta()) > timedelta()
            zone = dated.zone.key if dated.is_pinned else None
            triggers.append(Trigger(kind=TriggerKind.TIME, next_at=first, repeat=ringing, zone=zone, named=is_named))
    # The first day counts even where the rule does not give it, and the next one may be nearer than its alarms.
    before = instant(dated.start, dated.zone) - timedelta(seconds=1)
    is_beside_it = before > clock.now and next_firing(repeat, dated.zone, after=before) != instant(
        dated.start, dated.zone
    )
    if is_beside_it and dated.start.date() not in dated.skipped and not (repeat.until and repeat.until < dated.start):
        triggers += _once(dated, clock)
    coming = next_firing(repeat, dated.zone, after=clock.now)
    if coming and dated.alarms and dated.alarms[-1] < timedelta() and coming + dated.alarms[-1] <= clock.now:
        triggers += _once(replace(dated, start=wall_clock(coming, dated.zone), alarms=()), clock)
    return tuple(dict.fromkeys(triggers))


def _ringing(repeat: Repeat, offset: timedelta | None, dated: Dated, clock: Clock) -> Repeat:
    """An alarm that is due on a later day than its event rings with the event."""
    times, lead = (clock.hour,) if dated.is_all_day and repeat.times else repeat.times, timedelta()
    if offset is not None and offset < timedelta():
        lead = (datetime.combine(dated.start, clock.hour) - dated.start if dated.is_all_day else timedelta()) - offset
    elif offset is not None:
        later = [datetime.combine(dated.start, at) + offset for at in repeat.times]
        if all(each.date() == dated.start.date() for each in later):
            times = tuple(each.time() for each in later)
    is_moved = repeat.until and times != repeat.times
    return replace(repeat, times=times, lead=lead, until=_end_of_its_last_day(repeat) if is_moved else repeat.until)


def _end_of_its_last_day(repeat: Repeat) -> datetime:
    assert repeat.until
    return datetime.combine(repeat.until - timedelta(days=repeat.until.time() < repeat.times[0]), time(23, 59))


def _numbers(parts: dict[str, str], name: str) -> tuple[int, ...]:
    return tuple(sorted(int(each) for each in parts.get(name, "").split(",") if each))


def _repeat(dated: Dated, clock: Clock) -> Repeat:
    """Raises ValueError or KeyError for a rule that Kept cannot follow."""
    parts, start = calendar_rules.parts_of(dated.rule), dated.start
    if any(name not in calendar_rules.PARTS and not name.startswith("X-") for name in parts):
        raise ValueError
    if parts["FREQ"] in _STEPS:
        repeat = Repeat(unit=_STEPS[parts["FREQ"]], start=start, interval=int(parts.get("INTERVAL", 1)))
        if any(name.startswith("BY") for name in parts) or (repeat.step or timedelta()) < SHORTEST_REPEAT:
            raise ValueError
    else:
        hours, minutes = _numbers(parts, "BYHOUR") or (start.hour,), _numbers(parts, "BYMINUTE") or (start.minute,)
        times = tuple(time(hour, minute, start.second) for hour, minute in product(hours, minutes))
        if len(times) > MOST_TIMES or not calendar_rules.ever_comes(calendar_rules.of_days(parts), start.date()):
            raise ValueError
        repeat = replace(_by_days(parts, start.date()), times=times)
        repeat = replace(repeat, start=start) if times[0] < start.time() else repeat
    yesterday = wall_clock(clock.now, dated.zone).date() - timedelta(days=1)
    skipped = tuple(sorted({day for day in dated.skipped if day >= yesterday})[:MOST_SKIPPED])
    repeat = replace(repeat, until=_until(parts, repeat, dated), skipped=skipped, since_done=dated.since_done)
    if repeat.rule and start.date() < yesterday:  # it is followed from its start each time
        start_anew = next(day for day in calendar_rules.days(repeat.rule, start.date()) if day >= yesterday)
        return replace(repeat, start=datetime.combine(start_anew, time.min))
    return repeat if repeat.start.year > LONG_AGO.year else _begun_lately(repeat, clock)


def _begun_lately(repeat: Repeat, clock: Clock) -> Repeat:
    """A birthday may begin before the years that an export can hold."""
    first = next_firing(replace(repeat, until=None, skipped=()), clock.zone, after=clock.now - 2 * LONGEST_LEAD)
    return replace(repeat, start=datetime.combine(wall_clock(first or clock.now, clock.zone), time.min))


def _by_days(parts: dict[str, str], first: date) -> Repeat:
    """In Kept's own terms, which it can put into words and change, if those give the same days."""
    rule, unit, start = calendar_rules.of_days(parts), _UNITS[parts["FREQ"]], datetime.combine(first, time.min)
    named = [each for each in parts.get("BYDAY", "").split(",") if each]
    is_dated, weekdays = unit in (Unit.MONTH, Unit.YEAR), tuple(sorted({WEEKDAYS.index(each[-2:]) for each in named}))
    nth = int(named[0][:-2] or _numbers(parts, "BYSETPOS")[0]) if is_dated and _counts(named, parts) else None
    own = Repeat(
        unit=unit,
        start=start,
        interval=int(parts.get("INTERVAL", 1)),
        times=(time(12),),
        weekdays=(weekdays if nth or not is_dated else ()) or ((first.weekday(),) if unit is Unit.WEEK else ()),
        nth=nth,
        monthdays=(_numbers(parts, "BYMONTHDAY") or (first.day,)) if is_dated and not nth else (),
        month=(_numbers(parts, "BYMONTH") or (first.month,))[0] if unit is Unit.YEAR else None,
    )
    wanted = [day for day in islice(calendar_rules.days(rule, first), COMPARED) if day.year < LAST_YEAR]
    given = firings(own, ZoneInfo("UTC"), after=start.replace(tzinfo=UTC))
    is_the_same = wanted == [each.date() for each in islice(given, len(wanted))]
    return own if is_the_same else Repeat(unit=Unit.DAY, start=start, rule=rule)


def _counts(weekdays: list[str], parts: dict[str, str]) -> bool:
    """Whether it is such as "the second Tuesday"."""
    return bool(weekdays) and abs(int(weekdays[0][:-2] or (*_numbers(parts, "BYSETPOS"), 9)[0])) <= 5


def _until(parts: dict[str, str], repeat: Repeat, dated: Dated) -> datetime | None:
    if "UNTIL" in parts:
        end = isoparse(parts["UNTIL"])
        if "T" not in parts["UNTIL"]:
            end = datetime.combine(end, time(23, 59))
        if end.year >= LAST_YEAR - 1:
            return None
        return wall_clock(end, dated.zone) if end.tzinfo and not dated.is_all_day else end.replace(tzinfo=None)
    if not 0 < (count := int(parts.get("COUNT", 0))) <= MOST_COUNTED:
        return None
    if repeat.step:
        return dated.start + (count - 1) * repeat.step
    days = calendar_rules.days(calendar_rules.of_days(parts), dated.start.date())
    moments = (wall for day in days for at in repeat.times if (wall := datetime.combine(day, at)) >= dated.start)
    last = next(islice(moments, count - 1, None), None)
    return last if last and last.year < LAST_YEAR else None
