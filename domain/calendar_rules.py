"""RFC 5545 rules from other people's files, which may be anything."""

import calendar
from collections.abc import Iterator
from datetime import date, datetime, time

from dateutil import rrule

BY_DAYS = ("DAILY", "WEEKLY", "MONTHLY", "YEARLY")
WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
_OF_DAYS = ("FREQ", "INTERVAL", "WKST", "BYMONTH", "BYWEEKNO", "BYYEARDAY", "BYMONTHDAY", "BYDAY", "BYSETPOS")
PARTS = frozenset({*_OF_DAYS, "BYHOUR", "BYMINUTE", "BYSECOND", "COUNT", "UNTIL"})
_TRIED_FROM = 9940  # dateutil looks for a day until the year 9999, which from here is not far


def parts_of(rule: str) -> dict[str, str]:
    pairs = (each.partition("=") for each in rule.upper().removeprefix("RRULE:").split(";"))
    return {name.strip(): value.strip() for name, _, value in pairs if value.strip()}


def of_days(parts: dict[str, str]) -> str:
    """The part that picks the days: with no end, and no times."""
    return ";".join(f"{name}={parts[name]}" for name in _OF_DAYS if name in parts)


def is_several_a_day(parts: dict[str, str]) -> bool:
    return parts.get("FREQ") not in BY_DAYS or "," in parts.get("BYHOUR", "") + parts.get("BYMINUTE", "")


def moved(parts: dict[str, str], by_days: int) -> dict[str, str]:
    """The rule of a series whose start moves by that many days. Raises ValueError if no rule can say it."""
    picks = {name for name in parts if name.startswith("BY")}
    if not by_days or not picks:
        return parts
    if picks != {"BYDAY"}:
        raise ValueError

    def later(weekdays: str) -> str:
        return ",".join(WEEKDAYS[(WEEKDAYS.index(each) + by_days) % 7] for each in weekdays.split(","))

    return parts | {"BYDAY": later(parts["BYDAY"]), "WKST": later(parts.get("WKST", "MO"))}


def days(rule: str, first: date) -> Iterator[date]:
    return (each.date() for each in rrule.rrulestr(rule, dtstart=datetime.combine(first, time.min)))


def ever_comes(rule: str, first: date) -> bool:
    """Whether it is a rule by days that can be followed. Looking for 30 February would take dateutil many seconds."""
    parts = parts_of(rule)
    if parts.get("FREQ") not in BY_DAYS or rule != of_days(parts) or not parts.get("INTERVAL", "1").strip("0-"):
        return False

    def shape(year: int) -> tuple[int, bool]:
        return calendar.weekday(year, 1, 1), calendar.isleap(year)

    year = next(each for each in range(_TRIED_FROM, 9999) if shape(each) == shape(first.year))
    try:
        return int(parts.get("INTERVAL", 1)) > 0 and next(days(rule, first.replace(year=year)), None) is not None
    except (ValueError, KeyError, IndexError, TypeError, OverflowError):
        return False
