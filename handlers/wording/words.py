"""The catalogue in one user's language, with dates on their clock."""

import tomllib
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from functools import cache, lru_cache
from importlib.resources import files
from zoneinfo import ZoneInfo

from domain.habits import Habits
from domain.user import Language, User
from understanding.text import in_script
from understanding.when.zones import city_of, country_of


@cache
def catalogue() -> dict[str, dict[str, str]]:
    sections = tomllib.loads(files(__package__).joinpath("catalogue.toml").read_text("utf-8"))
    return {key: entry for section in sections.values() for key, entry in section.items()}


@lru_cache(maxsize=1024)
def template(key: str, language: Language, traditional: bool = False) -> str:
    text = catalogue()[key][language]
    return in_script(text, traditional=True) if traditional else text


@dataclass(frozen=True)
class Words:
    language: Language
    traditional: bool
    zone: ZoneInfo
    now: datetime
    habits: Habits = field(default_factory=Habits)

    @classmethod
    def of(cls, user: User, now: datetime) -> "Words":
        return cls(user.language, user.traditional, user.zone, now, user.habits)

    def __call__(self, key: str, /, **values: object) -> str:
        return template(key, self.language, self.traditional).format(**values)

    @property
    def today(self) -> date:
        return self.now.astimezone(self.zone).date()

    @property
    def day_first(self) -> bool:
        return self.habits.puts_day_first(country_of(self.zone.key))

    def weekday(self, number: int) -> str:
        return self("weekday_names").split()[number]

    def month(self, number: int) -> str:
        return self("month_names").split()[number - 1]

    def dated(self, day: date) -> str:
        key = "date" if day.year == self.today.year else "date_in_year"
        return self(key, weekday=self.weekday(day.weekday()), day=day.day, month=self.month(day.month), year=day.year)

    def day(self, day: date) -> str:
        relative = {-1: "yesterday", 0: "today", 1: "tomorrow"}.get((day - self.today).days)
        return self(relative, date=self.dated(day)) if relative else self.dated(day)

    def day_of(self, moment: datetime) -> str:
        return self.day(moment.astimezone(self.zone).date())

    def clock(self, at: time) -> str:
        if not self.habits.twelve_hours:
            return f"{at:%H:%M}"
        return self(
            "twelve_hour_clock", time=f"{at.hour % 12 or 12}:{at:%M}", part=self("parts_of_day").split()[at.hour // 6]
        )

    def time(self, moment: datetime) -> str:
        return self.clock(moment.astimezone(self.zone).time())

    def when(self, moment: datetime, also_in: str | None = None) -> str:
        text = self("moment", day=self.day_of(moment), time=self.time(moment))
        if (
            also_in is None
            or (there := moment.astimezone(ZoneInfo(also_in))).utcoffset() == moment.astimezone(self.zone).utcoffset()
        ):
            return text
        return text + self("elsewhere", time=self.clock(there.time()), city=self.city(also_in))

    def city(self, zone: str) -> str:
        return in_script(city_of(zone, self.language), traditional=self.traditional)

    def span(self, length: timedelta) -> str:
        minutes = round(length.total_seconds() / 60)
        if minutes % 60:
            return self("minutes", n=minutes)
        if minutes % 1440:
            return self("hours", n=minutes // 60)
        return self("one_day") if minutes == 1440 else self("days", n=minutes // 1440)

    def hours(self, length: timedelta) -> str:
        """In hours even past a day, as the time between doses is counted."""
        hours, minutes = divmod(round(length / timedelta(minutes=1)), 60)
        if hours and minutes:
            return self("hours_and_minutes", hours=hours, minutes=minutes)
        return self("hours", n=hours) if hours else self("minutes", n=minutes)

    def how_far(self, moment: datetime) -> str:
        days = (moment.astimezone(self.zone).date() - self.today).days
        is_days = days and moment - self.now >= timedelta(hours=23, minutes=30)
        return self.span(timedelta(days=days)) if is_days else self.hours(moment - self.now)

    def joined(self, parts: list[str]) -> str:
        return self("separator").join(parts)

    def days(self, first: date, last: date) -> str:
        return self.day(first) if first == last else self("day_span", first=self.dated(first), last=self.dated(last))

    def listed(self, lines: list[str], total: int) -> str:
        """Lines for the first few of `total` things."""
        return "\n".join([*lines, self("and_more", n=total - len(lines))] if total > len(lines) else lines)
