"""A stretch of days that is asked about, skipped or selected."""

from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from domain.recurrence import instant
from understanding.when.clocks import MORNINGS, NIGHTS, readings
from understanding.when.days import day_range, past_range
from understanding.when.phrase import Part, When

LONGEST_SKIPPED = 366


@dataclass(frozen=True)
class Period:
    """Each method raises ImpossibleTime for a day that no calendar has."""

    first: When  # it may name a week or month, a part of the day or a clock time
    last: When | None = None

    def days(self, today: date, *, past: bool = False) -> tuple[date, date]:
        first, last = (past_range if past else day_range)(self.first, today)
        if self.last:
            last = (past_range if past else day_range)(self.last, today)[1]
            if last < first and not past:  # Friday to Tuesday, said on a Monday
                last = day_range(self.last, first)[1]
        return first, last

    def each_day(self, today: date) -> list[date]:
        first, last = self.days(today)
        days = (first + timedelta(days=step) for step in range(min(LONGEST_SKIPPED, (last - first).days + 1)))
        if self.first.weekdays and not self.last:
            return [day_range(replace(self.first, weekdays=(each,)), today)[0] for each in self.first.weekdays]
        return list(days)

    def bounds(self, today: date, zone: ZoneInfo, *, past: bool = False) -> tuple[datetime, datetime]:
        first, last = (datetime.combine(day, time.min) for day in self.days(today, past=past))
        start, end = _hours(self.first.part) if first == last else (0, 24)
        return instant(first + timedelta(hours=start), zone), instant(last + timedelta(hours=end), zone)

    def fits_the_clock(self, at: time) -> bool:
        """Whether a time of day is the one named, or in the part of the day named, if any is."""
        start, end = _hours(self.first.part)
        named = [each for clock in self.first.clocks for each in readings(clock, self.first.part)]
        return timedelta(hours=at.hour, minutes=at.minute) in named if named else start <= at.hour < end


def _hours(part: Part | None) -> tuple[int, int]:
    if part is None:
        return 0, 24
    if part is Part.NOON:
        return 11, 14
    return (0, 12) if part in MORNINGS else (17, 24) if part in (*NIGHTS, Part.DUSK) else (12, 18)
