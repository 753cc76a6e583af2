"""What a time expression says, before any arithmetic."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from datetime import date, datetime, time, timedelta
from enum import Enum
from functools import cached_property
from typing import Annotated, Any

from dateutil.relativedelta import relativedelta
from pydantic import PlainSerializer, PlainValidator

from domain.habits import DEFAULT_HOUR
from domain.recurrence import Dose, Unit
from understanding.text import Match, Pattern, pattern

_UNITS = ("years", "months", "days", "hours", "minutes", "seconds")
# Written out, since a reading that waits for a tap is stored.
Length = Annotated[
    relativedelta,
    PlainValidator(lambda units: relativedelta(**units)),
    PlainSerializer(lambda span: {unit: getattr(span, unit) for unit in _UNITS}),
]


class Part(Enum):
    """A part of the day, with the time it means on its own."""

    SMALL_HOURS = time(5)
    DAWN = time(7)
    BREAKFAST = time(8)
    MORNING = time(9)
    NOON = time(12)
    AFTERNOON = time(15)
    CLOSE_OF_BUSINESS = time(17)
    DUSK = time(18)
    EVENING = time(19)
    NIGHT = time(20)
    BEDTIME = time(22)
    MIDNIGHT = time(0)


NamedPart = Annotated[Part, PlainValidator(lambda name: Part[name]), PlainSerializer(lambda part: part.name)]


@dataclass(frozen=True)
class Clock:
    hour: int
    minute: int = 0  # negative in "ten to five"
    part: NamedPart | None = None
    exact: bool = False  # on the 24-hour clock, or said with am or pm
    chosen: bool = False  # Kept's own, as for "twice a day"


@dataclass(frozen=True, kw_only=True)
class When:
    """A field that is None or empty was not said."""

    days_ahead: int | None = None
    weeks_ahead: int | None = None
    months_ahead: int | None = None
    years_ahead: int | None = None
    year: int | None = None
    month: int | None = None
    monthdays: tuple[int, ...] = ()  # negative counts from the month's end
    yearday: int | None = None
    weekdays: tuple[int, ...] = ()
    weekend: bool | None = None
    nth: int | None = None  # of those weekdays: in the month, or from now if no month is meant
    lunar: bool | None = None
    festival: str | None = None
    later: Length | None = None  # days or more: after the day named, or from today

    clocks: tuple[Clock, ...] = ()
    part: NamedPart | None = None
    end: Clock | None = None
    same_time: bool | None = None
    delay: timedelta | None = None
    lead: timedelta | None = None
    eve: bool | None = None  # "the night before": the lead ends in the evening, whatever the event's hour
    more_leads: tuple["When", ...] = ()
    zone: str | None = None

    every: bool | None = None
    unit: Unit | None = None
    interval: int | None = None
    workdays: bool | None = None
    except_on: tuple[int, ...] = ()
    except_days: tuple["When", ...] = ()
    count: int | None = None
    lasting: Length | None = None
    starting: "When | None" = None
    until: "When | None" = None
    cycle: tuple[int, int] | None = None
    doses: tuple[Dose, ...] = ()
    since_done: bool | None = None
    last_done: "When | None" = None

    default_hour: time = field(default=DEFAULT_HOUR, compare=False)  # the user's, which a handler fills in

    # What a language model gives beside a schedule, to check it by.
    words: str = field(default="", compare=False)
    reckoned: datetime | None = field(default=None, compare=False)  # the first ring, on the wall clock

    def said(self) -> dict[str, Any]:
        return {name: value for name in _FIELDS if (value := getattr(self, name)) is not None and value != ()}

    def only(self, names: frozenset[str]) -> "When":
        return When(**{name: value for name, value in self.said().items() if name in names})

    def without(self, names: frozenset[str]) -> "When":
        return self.only(frozenset(_FIELDS) - names)

    def overridden_by(self, other: "When") -> "When":
        """A new day replaces the whole of the old one; so does a new time that names its part of the day."""
        dropped = DAY_FIELDS if other.has_day else frozenset()
        if other.part or other.delay is not None:
            dropped |= TIME_FIELDS
        if not self.repeats and (other.later or other.delay):
            dropped |= {"lasting"}
        kept = self.without(dropped)
        if other.clocks and kept.clocks and not kept.part:
            kept = replace(kept, part=kept.clocks[0].part)
        return replace(kept, **other.said())

    @property
    def has_day(self) -> bool:
        return not DAY_FIELDS.isdisjoint(self.said())

    @property
    def is_period(self) -> bool:
        """A week, month or year, with no day in it."""
        return self.has_day and self.only(DAY_FIELDS).said().keys() <= PERIOD_FIELDS

    @property
    def has_time(self) -> bool:
        return not TIME_FIELDS.isdisjoint(self.said())

    @property
    def excepts(self) -> bool:
        return bool(self.except_on or self.except_days)

    @property
    def repeats(self) -> bool:
        return bool(self.every or self.unit)


_FIELDS = tuple(each.name for each in fields(When) if each.compare)
DAY_FIELDS = frozenset(_FIELDS[: _FIELDS.index("clocks")])
TIME_FIELDS = frozenset({"clocks", "part", "same_time", "delay"})
PERIOD_FIELDS = frozenset({"weeks_ahead", "months_ahead", "years_ahead", "year", "month"})
REPEAT_FIELDS = frozenset({"every", "unit", "interval", "workdays"})
LEAD_FIELDS = frozenset({"lead", "eve", "more_leads"})
LIMIT_FIELDS = frozenset({"except_on", "except_days", "count", "lasting", "starting", "until"})
SOME_HOUR = -1  # "at quarter to": the hour is the event's, or the nearest
DAILY_CLOCKS = {1: (9,), 2: (9, 21), 3: (8, 13, 19), 4: (8, 12, 16, 20), 5: (8, 11, 14, 17, 20)}
WEEKLY_DAYS = {1: (), 2: (0, 3), 3: (0, 2, 4), 4: (0, 1, 3, 4), 5: (0, 1, 2, 3, 4)}
AFTER_MEALS = tuple(Clock(hour, 30, exact=True, chosen=True) for hour in (8, 12, 18))
WORKING_WEEK = (0, 1, 2, 3, 4)
WEEKEND = (5, 6)


def span_of(amount: float, unit: str) -> relativedelta:
    """`unit` is a keyword of relativedelta. A fraction of a long unit goes into the next smaller one."""
    if unit == "years":
        return relativedelta(months=round(amount * 12))
    if unit == "months":
        return relativedelta(months=int(amount), days=round(amount % 1 * 30))
    seconds = round(timedelta(**{unit: amount}).total_seconds())
    return relativedelta(days=seconds // 86400) if unit == "weeks" else relativedelta(seconds=seconds)


def as_timedelta(span: relativedelta) -> timedelta:
    days = span.years * 365 + span.months * 30 + span.days
    return timedelta(days=days, hours=span.hours, minutes=span.minutes, seconds=span.seconds)


def after(span: relativedelta, *, by_clock: bool) -> When:
    """ "In 24 hours" is elapsed time; "in a day" is a date."""
    return When(delay=as_timedelta(span)) if by_clock or span.hours or span.minutes else When(later=span)


def each(span: relativedelta, *, by_clock: bool) -> When | None:
    months, minutes = span.years * 12 + span.months, round(as_timedelta(span).total_seconds() / 60)
    if months and not span.days:
        return When(unit=Unit.MONTH, interval=months) if months % 12 else When(unit=Unit.YEAR, interval=months // 12)
    sizes = {Unit.WEEK: 10080, Unit.DAY: 1440} if not by_clock else {}
    for unit, size in {**sizes, Unit.HOUR: 60, Unit.MINUTE: 1}.items():
        if minutes % size == 0:
            return When(unit=unit, interval=minutes // size)
    return None


def chosen_hours(*hours: int) -> When:
    return When(clocks=tuple(Clock(hour, exact=True, chosen=True) for hour in hours))


def chosen_time(hour: int, minute: int) -> When:
    return When(clocks=(Clock(hour, minute, exact=True, chosen=True),))


def times_per(times: int, unit: str) -> When | None:
    if unit == "days" and times in DAILY_CLOCKS:
        return replace(chosen_hours(*DAILY_CLOCKS[times]), unit=Unit.DAY)
    if unit == "weeks" and times in WEEKLY_DAYS:
        return When(unit=Unit.WEEK, weekdays=WEEKLY_DAYS[times])
    if unit == "months" and times == 2:
        return When(unit=Unit.MONTH, monthdays=(1, 15))
    divides = times == 1 or (unit in ("years", "hours") and times in (2, 3, 4))
    return each(span_of(1 / times, unit), by_clock=unit == "hours") if divides else None


def weekday_range(first: int, last: int) -> tuple[int, ...]:
    return tuple((first + step) % 7 for step in range((last - first) % 7 + 1))


@dataclass(frozen=True)
class Rule:
    source: str
    read: Callable[[Match], When | None]
    weak: bool  # an ordinary word too ("sat", 一点): it counts only beside another piece, or on its own
    marked: bool  # a time only in words that are known to be one ("45", 初三)

    @cached_property
    def pattern(self) -> Pattern:
        """On first use: compiling a whole grammar takes a good part of the start."""
        return pattern(self.source)


@dataclass
class Grammar:
    """One language's rules, which match folded text."""

    bounds: str = "{}"
    rules: list[Rule] = field(default_factory=list)

    def rule(
        self, *sources: str, weak: bool = False, marked: bool = False
    ) -> Callable[[Callable[[Match], When | None]], None]:
        def register(read: Callable[[Match], When | None]) -> None:
            self.rules.extend(
                Rule(self.bounds.replace("{}", source), read, weak or marked, marked) for source in sources
            )

        return register

    def words(self, table: dict[str, When], *, weak: bool = False, marked: bool = False) -> None:
        """One rule for a table of phrases that always mean the same."""
        meanings = {f"w{index}": meaning for index, meaning in enumerate(table.values())}
        source = "|".join(f"(?P<w{index}>{phrase})" for index, phrase in enumerate(table))
        self.rule(source, weak=weak, marked=marked)(lambda match: meanings[str(match.lastgroup)])


def on(month: int, day: int) -> When:
    return When(month=month, monthdays=(day,))


def on_date(day: date) -> When:
    return When(year=day.year, month=day.month, monthdays=(day.day,))
