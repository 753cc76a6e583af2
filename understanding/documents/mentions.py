"""Days and clock times as notices, tickets and cards print them."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, time, timedelta

from understanding.text import Match, Span, blank, fold, has_han, pattern
from understanding.when import numbers

LONGEST_AGO = timedelta(days=100)  # for a day with no year to be one that has gone, rather than next year's
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"
_WEEKDAYS, _HAN_WEEKDAYS = "mon tue wed thu fri sat sun", "一二三四五六日"
_MONTH = (
    r"(?<![a-z])(?P<name>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t(?:ember)?)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])\.?"
)
WEEKDAY = (
    r"(?:(?<![a-z])(?P<weekday>mon|tue|wed|thu|fri|sat|sun)(?:day|s|sday|nesday|rs?|rsday|urday)?(?![a-z])"
    r"|(?:周|星期|礼拜)(?P<weekday>[一二三四五六日天]))"
)
_DAY, _NO_CLOCK = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?![\d:]|\.\d| ?[ap]\.?m)"
_YEAR = rf"(?:(?:,? ?|-)(?P<year>(?:19|20)\d\d){_NO_CLOCK}(?! ?hr)|(?:-|(?<=[a-z]))(?P<year>\d\d){_NO_CLOCK})?"
_TO = r" ?(?:-|~|to|and|&|至|到) ?"
_DAYS = [
    pattern(each)
    for each in (
        r"(?:(?P<year>\d{2,4}) ?年 ?)?(?P<month>\d\d?) ?月 ?(?P<day>\d\d?)(?!\d)(?: ?[日号])?(?:[-~至到]\d\d?[日号])?",
        r"(?<![\d./-])(?P<year>(?:19|20)\d\d|1[01]\d(?=/))([-/.]) ?(?P<month>\d\d?)\2 ?(?P<day>\d\d?)(?![./-]\d\d\d)",
        r"(?<![\d./-])(?P<one>\d\d?)([-/.])(?P<two>\d\d?)\2(?P<year>(?:19|20)\d\d|\d\d(?!\d))(?![./-]\d)",
        rf"(?<![\d:.$£#]){_DAY}(?:{_TO}\d\d?(?:st|nd|rd|th)?)?(?: of |[ -]?){_MONTH}{_YEAR}(?! ?\d\d?(?:th|,| at|$))",
        rf"{_MONTH} ?{_DAY}{_NO_CLOCK}(?: ?- ?\d\d?(?:st|nd|rd|th)?{_NO_CLOCK})?{_YEAR}",
        r"(?<![\d./#$-]|[a-z]-?)(?!24/7)(?P<one>\d\d?)/(?P<two>\d\d?)(?![/%]|\d(?!\d?:)| ?(?:off|cup|tsp|tab|price))",
        r"(?<![\d./:¥$-])(?P<one>\d\d?)[.-](?P<two>\d\d?)(?= ?[(\t]?(?:周|星期)|[ \t]\d\d?:\d\d|日?前)",
        r"(?<=(?:周|星期)[一二三四五六日天][ \t]?)(?P<one>\d\d?)[.-](?P<two>\d\d)(?![\d:点])",
    )
]
_BESIDE = (
    pattern(rf"(?r){WEEKDAY}[.,\t (]*(?:the )?$"),
    pattern(rf"[,\t ]*\(?{WEEKDAY}\)?| ?\((?P<weekday>[一二三四五六日])\)"),
)
_RELATIVE = pattern(
    r"(?P<d0>\btoday|\btonight|\bthis (?=morning|afternoon|evening)|今[天日]|今(?=[晚早]))|(?P<d2>后天)"
    r"|(?P<d1>\btomorrow|明[天日]|明(?=[晚早]))"
    rf"|(?<![每上]个?|every |last |[-~至到,、/] ?)(?:(?P<next>\bnext |下个?)|\bthis (?:coming )?|[本这]个?)?{WEEKDAY}"
    r"(?! ?(?:[-~至到、/&]|to |through ) ?(?:[mtwfs][a-z]{2}|周|星期|[一二三四五六日]))"
)
_HALF = r"(?: ?(?P<half>[ap])\.? ?m(?![a-z])\.?|(?<=:\d\d)(?P<half>[ap])(?![a-z]))"
_ANY_HALF = _HALF.replace("?P<half>", "")
_PART = r"(?:(?P<part>凌晨|早上|早晨|上午|中午|下午|傍晚|晚上|晚间|早|晚) ?)"
_NOT_AFTER = r"(?<![\d$£€¥]|\d[.:])"
_CLOCKS = [
    pattern(each)
    for each in (
        rf"{_NOT_AFTER}(?P<hour>\d\d?)(?:[:.] ?(?P<minute>\d\d))?(?::\d\d)?{_HALF}",
        rf"{_PART}?{_NOT_AFTER}(?P<hour>\d\d?) ?[点时](?:(?P<thirty>半)|(?P<minute>\d\d?)分?|整)?",
        rf"{_PART}?{_NOT_AFTER}(?P<hour>\d\d?): ?(?P<minute>\d\d)(?::\d\d)?(?!\d)",
        rf"{_NOT_AFTER}(?P<hour>\d\d)[.h]?(?P<minute>\d\d) ?(?:hrs?|hours|h)\b",
        r"(?:12 ?)?(?<![a-z])(?P<noon>noon|midday)\b",
        rf"{_NOT_AFTER}(?P<hour>\d\d?)(?:\.(?P<minute>\d\d))?(?={_TO}\d\d?(?:[:.]\d\d)?{_ANY_HALF})",
        rf"{_PART}(?P<hour>\d\d?)(?=[-~至到]\d\d?[点时])",
        r"(?<=\bat ?)(?P<hour>\d\d?)(?:\.(?P<minute>\d\d))?(?= ?o'clock|[,.!]?$|[,.!] | on | to[dmn])",
    )
]
_BARE_CLOCK = pattern(rf"{_NOT_AFTER}(?P<hour>[012]?\d(?=\.)|[012]\d)\.?(?P<minute>[0-5]\d)(?![\d.])")
_LATER_HALF = pattern(rf"{_TO}(?P<hour>\d\d?)(?:[:.]\d\d)?{_HALF}")
_HAN_NUMBER = pattern(
    r"(?<![周期拜第])[〇零一二两兩三四五六七八九十]+(?=[年月日号號点點时時]|(?<=[点點时時][〇零一二三四五六七八九十]+)分)"
)


@dataclass(frozen=True)
class Day:
    span: Span
    on: date
    is_relative: bool = False


@dataclass(frozen=True)
class Hour:
    span: Span
    at: time | None  # None for 24:00, which is the end of its day


def with_digits(text: str) -> str:
    """二〇二七年五月十二日上午七点, and 周三十点."""

    def digits(found: Match) -> str:
        said = fold(found[0])
        is_a_year = len(said) == 4 and "十" not in said
        return "".join(str(numbers.chinese(each)) for each in (said if is_a_year else [said]))

    return _HAN_NUMBER.sub(digits, text)


def _weekday(found: Match | None) -> int | None:
    name = found["weekday"].replace("天", "日") if found else None
    return None if name is None else _HAN_WEEKDAYS.index(name) if has_han(name) else _WEEKDAYS.split().index(name)


def puts_day_first(folded: str, otherwise: bool) -> bool:
    """As the document's own dates show, if any can be read only one way."""
    for found in _DAYS[2].finditer(folded):
        if (int(found["one"]) > 12) != (int(found["two"]) > 12):
            return int(found["one"]) > 12
    return otherwise


def days_in(folded: str, today: date, *, day_first: bool) -> list[Day]:
    days, rest = [], folded
    for form in _DAYS:
        for found in form.finditer(rest):
            before, after = _BESIDE[0].search(folded, 0, found.start()), _BESIDE[1].match(folded, found.end())
            readings = list(_readings(found, today, day_first=day_first, is_chinese=has_han(folded)))
            named = _weekday(before or after)
            if on := next((each for each in readings if each.weekday() == named), next(iter(readings), None)):
                span = (before.start() if before and "\t" not in before[0] else found.start(), found.end())
                days.append(Day((span[0], after.end()) if after and "\t" not in after[0] else span, on))
        rest = blank(rest, [each.span for each in days], "\0")
    return sorted(days, key=lambda each: each.span)


def _readings(found: Match, today: date, *, day_first: bool, is_chinese: bool) -> Iterator[date]:
    """The likeliest first."""
    said = found.groupdict()
    year = int(said["year"]) if said.get("year") else None
    if said.get("one"):
        one, two = int(said["one"]), int(said["two"])
        is_day_first = day_first or (year is not None and (found[2] == "." or is_chinese))
        orders = [(year, two, one), (year, one, two)][:: 1 if is_day_first else -1]
        orders = [(one, two, year), *orders] if is_chinese and year and year < 100 and not day_first else orders
    else:
        month = _MONTHS.split().index(said["name"][:3]) + 1 if said.get("name") else int(said["month"])
        orders = [(year, month, int(said["day"]))]
    for given, month, day in orders:
        years = [today.year - 1, today.year, today.year + 1] if given is None else [_in_full(given)]
        for each in years:
            try:
                on = date(each, month, day)
            except ValueError:
                continue
            if given is not None or on >= today - LONGEST_AGO:
                yield on
                break


def _in_full(year: int) -> int:
    """Taiwan counts from 1912."""
    return year if year > 1000 else year + 1911 if year > 60 else year + 2000


def relative_days_in(folded: str, today: date) -> list[Day]:
    days = []
    for found in _RELATIVE.finditer(folded):
        if found["weekday"]:
            ahead = (_weekday(found) or 0) - today.weekday()
            ahead = ahead + 7 if found["next"] else ahead % 7
        else:
            ahead = next(n for n in range(3) if found[f"d{n}"])
        days.append(Day(found.span(), today + timedelta(days=ahead), is_relative=True))
    return days


def hours_in(folded: str, *, is_expected: bool = False) -> list[Hour]:
    """With its days blanked. Where a time `is_expected`, 10.15 and 0820 are times too."""
    hours, rest = list[Hour](), folded
    for form in (*_CLOCKS, *[_BARE_CLOCK] * is_expected):
        hours += filter(None, (_hour(found, folded) for found in form.finditer(rest)))
        rest = blank(rest, [each.span for each in hours], "\0")
    return sorted(hours, key=lambda each: each.span)


def _hour(found: Match, folded: str) -> Hour | None:
    said = found.groupdict()
    if said.get("noon"):
        return Hour(found.span(), time(12))
    hour, minute = int(said["hour"]), 30 if said.get("thirty") else int(said.get("minute") or 0)
    half, part, end = said.get("half"), said.get("part") or "", _LATER_HALF.match(folded, found.end())
    if hour > 24 or minute > 59:
        return None
    if not half and end and hour <= 12:  # in "1:00 - 4:00 pm", but not in "11 - 1pm"
        half = end["half"] if hour % 12 <= int(end["hour"]) % 12 else "a"
    if half and hour <= 12:
        hour = hour % 12 + 12 * (half == "p")
    elif hour < 12 and (part in ("下午", "傍晚") or "晚" in part or (part == "中午" and hour < 3)):
        hour += 12
    elif not part and said["hour"][0] != "0" and hour < (12 if "tonight" in folded or "evening" in folded else 7):
        hour += 12  # nobody is summoned for three in the morning
    return Hour(found.span(), time(hour, minute) if hour < 24 else None)
