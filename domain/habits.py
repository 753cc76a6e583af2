"""How a user likes their day: the hour for what has no time, the brief, and how clocks and dates are written."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from domain.recurrence import instant, wall_clock

DEFAULT_HOUR, MORNING_BRIEF, EVENING_BRIEF = time(9), time(8), time(21)
EVENING_FROM = time(16)  # a brief from then on is about tomorrow
# Where a date in digits has its month before its day, with or without the year in front.
_MONTH_FIRST = "US AS GU MP PR UM VI FM MH PW PH BZ CA CN TW JP KR KP MN HU LT IR BT"


@dataclass(frozen=True, kw_only=True)
class Habits:
    default_hour: time = DEFAULT_HOUR
    brief: time | None = None
    evening_brief: time | None = None  # a look at tomorrow
    twelve_hours: bool = False
    day_first: bool | None = None  # None: as the zone's country writes it

    def puts_day_first(self, country: str | None) -> bool:
        by_country = country is not None and country not in _MONTH_FIRST.split()
        return by_country if self.day_first is None else self.day_first

    def next_brief(self, zone: ZoneInfo, *, after: datetime) -> datetime | None:
        today = wall_clock(after, zone).date()
        times = [each for each in (self.brief, self.evening_brief) if each is not None]
        moments = (instant(datetime.combine(today + timedelta(days=n), at), zone) for n in (0, 1) for at in times)
        return min((each for each in moments if each > after), default=None)
