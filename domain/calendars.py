"""Dates that plain arithmetic cannot give: lunar dates, festivals and statutory workdays."""

from calendar import monthrange
from collections.abc import Callable
from datetime import date, timedelta
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from dateutil.easter import easter

if TYPE_CHECKING:
    from holidays import HolidayBase

MONDAY, TUESDAY, WEDNESDAY, THURSDAY, FRIDAY, SATURDAY, SUNDAY = range(7)


def day_of_month(year: int, month: int, day: int) -> date:
    """A day past the month's end is its last day; a negative day counts from the end."""
    length = monthrange(year, month)[1]
    return date(year, month, min(day, length) if day > 0 else max(1, length + 1 + day))


def _nth_day(year: int, month: int, nth: int, counts: Callable[[date], bool]) -> date | None:
    days = list(filter(counts, (date(year, month, day) for day in range(1, monthrange(year, month)[1] + 1))))
    return days[nth - 1 if nth > 0 else nth] if abs(nth) <= len(days) else None


def nth_weekday(year: int, month: int, weekday: int, nth: int) -> date | None:
    return _nth_day(year, month, nth, lambda day: day.weekday() == weekday)


def nth_workday(year: int, month: int, nth: int, country: str) -> date | None:
    return _nth_day(year, month, nth, lambda day: is_workday(day, country))


@lru_cache(maxsize=256)
def lunar_months(year: int) -> dict[int, tuple[date, int]]:
    """First day and length of each month of a lunar year. A leap month has a negative number."""
    from lunar_python import LunarYear, Solar

    months = {}
    for month in LunarYear.fromYear(year).getMonthsInYear():
        first = Solar.fromJulianDay(month.getFirstJulianDay())
        months[month.getMonth()] = date(first.getYear(), first.getMonth(), first.getDay()), month.getDayCount()
    return months


def lunar_date(year: int, month: int, day: int) -> date:
    """A missing 三十 is the month's last day; a leap month that the year lacks is the ordinary one."""
    months = lunar_months(year)
    first, length = months.get(month) or months[abs(month)]
    return first + timedelta(days=min(day, length) - 1)


def is_lunar_thirtieth(day: date) -> bool:
    months = (*lunar_months(day.year - 1).values(), *lunar_months(day.year).values())
    return any(length == 30 and (day - first).days == 29 for first, length in months)


def _nth(month: int, weekday: int, nth: int, plus: int = 0) -> Callable[[int], date]:
    def on(year: int) -> date:
        day = nth_weekday(year, month, weekday, nth)
        assert day, "every month has four of each weekday"
        return day + timedelta(days=plus)

    return on


def _lunar(month: int, day: int, plus: int = 0) -> Callable[[int], date]:
    # The twelfth lunar month falls early in the next calendar year.
    return lambda year: lunar_date(year - (month == 12), month, day) + timedelta(days=plus)


def _easter(plus: int) -> Callable[[int], date]:
    return lambda year: easter(year) + timedelta(days=plus)


def _solar_term(name: str) -> Callable[[int], date]:
    @cache
    def on(year: int) -> date:
        from lunar_python import Lunar

        # The table's own 冬至 is the one before the year began.
        term = Lunar.fromYmd(year, 6, 1).getJieQiTable()["DONG_ZHI" if name == "冬至" else name]
        return date(term.getYear(), term.getMonth(), term.getDay())

    return on


SOLAR_TERMS = (
    "小寒", "大寒", "立春", "雨水", "惊蛰", "春分", "清明", "谷雨", "立夏", "小满", "芒种", "夏至",
    "小暑", "大暑", "立秋", "处暑", "白露", "秋分", "寒露", "霜降", "立冬", "小雪", "大雪", "冬至",
)  # fmt: skip

# Festivals that move. Those on a fixed day are plain dates in each language's table. Stored repeats hold these keys.
FESTIVALS: dict[str, Callable[[int], date]] = {
    "lunar_new_year": _lunar(1, 1),
    "lunar_new_years_eve": _lunar(1, 1, plus=-1),
    "lantern": _lunar(1, 15),
    "dragon_boat": _lunar(5, 5),
    "qixi": _lunar(7, 7),
    "ghost": _lunar(7, 15),
    "mid_autumn": _lunar(8, 15),
    "double_ninth": _lunar(9, 9),
    "laba": _lunar(12, 8),
    "little_new_year": _lunar(12, 23),
    "easter": _easter(0),
    "easter_monday": _easter(1),
    "good_friday": _easter(-2),
    "maundy_thursday": _easter(-3),
    "palm_sunday": _easter(-7),
    "ash_wednesday": _easter(-46),
    "shrove_tuesday": _easter(-47),
    "pentecost": _easter(49),
    "mlk": _nth(1, MONDAY, 3),
    "presidents": _nth(2, MONDAY, 3),
    "mothers": _nth(5, SUNDAY, 2),
    "memorial": _nth(5, MONDAY, -1),
    "fathers": _nth(6, SUNDAY, 3),
    "labor": _nth(9, MONDAY, 1),
    "columbus": _nth(10, MONDAY, 2),
    "thanksgiving": _nth(11, THURSDAY, 4),
    "black_friday": _nth(11, THURSDAY, 4, plus=1),
    "cyber_monday": _nth(11, THURSDAY, 4, plus=4),
    **{name: _solar_term(name) for name in SOLAR_TERMS},
}


@lru_cache(maxsize=64)
def _holiday_table(country: str, year: int) -> "HolidayBase | None":
    import holidays

    try:
        table = holidays.country_holidays(country, years=year)
    except NotImplementedError:
        return None
    # China's days off are decreed year by year. Without make-up days, the library is only estimating.
    decreed = country != "CN" or any(day.year == year for day in table.weekend_workdays)
    return table if decreed else None


def has_workday_table(country: str, year: int) -> bool:
    return _holiday_table(country, year) is not None


def is_workday(day: date, country: str) -> bool:
    table = _holiday_table(country, day.year)
    return day.weekday() < SATURDAY if table is None else table.is_working_day(day)
