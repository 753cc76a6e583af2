"""Times as the model writes them: symbolic, to spare it the arithmetic, and short, since each token is a wait."""

from dataclasses import replace
from datetime import datetime, time, timedelta
from typing import Annotated, Literal, get_args

from dateutil.relativedelta import relativedelta
from pydantic import BaseModel, ConfigDict, Field

from domain.calendars import FESTIVALS
from domain.memory import Nag
from domain.quiet_hours import QuietHours
from domain.recurrence import Dose, Unit
from understanding.when.courses import MOST_DOSES
from understanding.when.period import Period
from understanding.when.phrase import Clock, Part, When
from understanding.when.resolve import SHORTEST_REPEAT
from understanding.when.zones import zone_named

DayName = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
PartName = Literal["morning", "noon", "afternoon", "evening", "night"]
A_YEAR_IN_MINUTES, MOST_NAGS = 366 * 24 * 60, 24
Small = Annotated[int, Field(ge=-4000, le=4000)]
Minutes = Annotated[int, Field(ge=-A_YEAR_IN_MINUTES, le=A_YEAR_IN_MINUTES)]


def _numbered(*names: DayName | None) -> tuple[int, ...]:
    return tuple(sorted({get_args(DayName).index(name) for name in names if name}))


class _Day(BaseModel):
    model_config = ConfigDict(extra="forbid")  # their keys are all that tells the kinds of day apart


class DaysAhead(_Day):
    days_ahead: Small

    def when(self) -> When:
        return When(days_ahead=self.days_ahead)


class Weekday(_Day):
    weekday: DayName
    weeks_ahead: Small | None = None

    def when(self) -> When:
        return When(weekdays=_numbered(self.weekday), weeks_ahead=self.weeks_ahead)


class Date(_Day):
    year: Small | None = None
    month: Small | None = None
    day: Small
    weekday: DayName | None = None

    def when(self) -> When:
        return When(year=self.year, month=self.month, monthdays=(self.day,), weekdays=_numbered(self.weekday))


class NthWeekday(_Day):
    nth: Small
    weekday: DayName
    month: Small | None = None

    def when(self) -> When:
        return When(nth=self.nth, weekdays=_numbered(self.weekday), month=self.month)


class MonthsAhead(_Day):
    months_ahead: Small

    def when(self) -> When:
        return When(later=relativedelta(months=self.months_ahead))


class Lunar(_Day):
    lunar_month: Small | None = None
    lunar_day: Small

    def when(self) -> When:
        return When(lunar=True, month=self.lunar_month, monthdays=(self.lunar_day,))


class Festival(_Day):
    festival: Literal[tuple(FESTIVALS)]  # type: ignore[valid-type]

    def when(self) -> When:
        return When(festival=self.festival)


AnyDay = DaysAhead | Weekday | Date | NthWeekday | MonthsAhead | Lunar | Festival


Length = Annotated[int, Field(ge=0, le=366)]


class Step(BaseModel):
    amount: str
    days: Length = 0


class Course(BaseModel):
    days_on: Length | None = None
    days_off: Length | None = None
    doses: Annotated[tuple[Step, ...], Field(max_length=MOST_DOSES)] = ()


class SinceDone(BaseModel):
    minutes_ago: Annotated[int, Field(ge=0, le=10 * A_YEAR_IN_MINUTES)] | None = None
    day: AnyDay | None = None

    def when(self) -> When:
        return self.day.when() if self.day else When(delay=-timedelta(minutes=self.minutes_ago or 0))


class Repeat(BaseModel):
    every: Small = 1
    unit: Unit
    weekdays: tuple[DayName, ...] = ()
    monthdays: tuple[Small, ...] = ()
    nth: Small | None = None
    workdays: bool = False
    until: AnyDay | None = None
    count: Annotated[int, Field(ge=0, le=1000)] | None = None
    for_days: Small | None = None
    not_on: tuple[AnyDay, ...] = ()
    course: Course | None = None
    since_done: SinceDone | None = None

    def starting(self, day: AnyDay | None) -> When:
        course = self.course or Course()
        rule = When(
            unit=self.unit,
            interval=self.every,
            weekdays=_numbered(*self.weekdays),
            monthdays=self.monthdays,
            nth=self.nth or None,
            workdays=self.workdays or None,
            until=self.until.when() if self.until else None,
            count=self.count or None,
            lasting=relativedelta(days=self.for_days) if self.for_days else None,
            except_days=tuple(each.when() for each in self.not_on),
            cycle=(course.days_on, course.days_off) if course.days_on and course.days_off else None,
            doses=tuple(Dose(each.amount, each.days) for each in course.doses),
            since_done=bool(self.since_done) or None,
            last_done=self.since_done.when() if self.since_done else None,
        )
        # The day of a yearly or lunar repeat is the day on which it comes round. For the rest it is the first.
        comes_round = self.unit is Unit.YEAR and isinstance(day, Date | NthWeekday | Festival)
        if day and (comes_round or (isinstance(day, Lunar) and self.unit in (Unit.MONTH, Unit.YEAR))):
            on = replace(day.when(), weekdays=()) if isinstance(day, Date) else day.when()
            return replace(rule, **on.said())
        return replace(rule, starting=day.when() if day else None)


def _clock(text: str) -> Clock:
    """A tilde marks a time that the model chose, which quiet hours may hold."""
    hour, minute = map(int, text.removeprefix("~").split(":")[:2])
    if hour < 0 or minute < 0:
        raise ValueError
    return Clock(hour, minute, exact=True, chosen=text.startswith("~"))


class FromNow(BaseModel):
    words: str = ""
    minutes_from_now: Minutes

    def whens(self) -> tuple[When, ...]:
        return (When(delay=timedelta(minutes=self.minutes_from_now), words=self.words),)


class Schedule(BaseModel):
    words: str = ""
    day: AnyDay | None = None
    times: tuple[str, ...] = ()
    end: str | None = None
    repeat: Repeat | None = None
    warn: tuple[Minutes, ...] = ()
    zone: str | None = None
    first: str | None = None

    def whens(self) -> tuple[When, ...]:
        """One for each warning."""
        zone = zone_named(self.zone) if self.zone else None
        if self.zone and zone is None:
            raise ValueError
        parts = [Part[each.upper()] for each in self.times if each in get_args(PartName)]
        clocks = [_clock(each) for each in self.times if each not in get_args(PartName)]
        if len(self.times) > 1:
            clocks += [Clock(part.value.hour, exact=True, chosen=True) for part in parts]
        when = replace(
            self.repeat.starting(self.day) if self.repeat else self.day.when() if self.day else When(),
            clocks=tuple(sorted(clocks, key=lambda clock: (clock.hour, clock.minute))),
            part=parts[0] if parts and not clocks else None,
            end=_clock(self.end) if self.end and clocks else None,
            zone=zone,
            words=self.words,
        )
        leads = sorted({timedelta(minutes=abs(each)) for each in self.warn}, reverse=True)
        first, *rest = [replace(when, lead=lead or None) for lead in leads] or [when]
        return replace(first, reckoned=self._first()), *rest

    def _first(self) -> datetime | None:
        try:
            return datetime.fromisoformat(self.first or "").replace(tzinfo=None)
        except ValueError:
            return None  # it is only a cross-check


class Days(BaseModel):
    first: AnyDay
    last: AnyDay | None = None
    part: PartName | None = None

    def period(self) -> Period:
        first = replace(self.first.when(), part=Part[self.part.upper()] if self.part else None)
        return Period(first, self.last.when() if self.last and self.last != self.first else None)


class Nagging(BaseModel):
    every: Minutes = Nag.every.seconds // 60
    limit: Small = Nag.limit

    def nag(self) -> Nag:
        every = max(timedelta(minutes=self.every), SHORTEST_REPEAT)
        return Nag(every=every, limit=min(max(self.limit, 0), MOST_NAGS))


class Hours(BaseModel):
    start: time
    end: time

    def quiet_hours(self) -> QuietHours:
        return QuietHours(time(self.start.hour, self.start.minute), time(self.end.hour, self.end.minute))
