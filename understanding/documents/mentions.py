"""Days and clock times as notices, tickets and cards print them."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, time, timedelta

from understanding.documents.cues import cue
from understanding.text import Match, Span, blank, has_han, pattern

LONGEST_AGO = timedelta(days=100)  # for a day with no year to be one that has gone, rather than next year's
FURTHEST = timedelta(days=11 * 365)  # a passport lasts ten years. Beyond that, it is a code
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"
_WEEKDAYS, _HAN_WEEKDAYS = "mon tue wed thu fri sat sun", "一二三四五六日"
_MONTH = (
    r"(?<![a-z])(?P<name>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t(?:ember)?)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])\.?"
)
_ANY_WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun)\b"
WEEKDAY = (
    r"(?:(?<![a-z])(?P<weekday>mon|tue|wed|thu|fri|sat|sun)(?:day|s|ds|sday|nesday|rs?|rsday|urday)?(?![a-z])"
    r"|(?:周|星期|礼拜)(?P<weekday>[一二三四五六日天]))"
)
_DAY, _NO_CLOCK = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?!\d|[.:]\d| ?[ap]\.?m\b)"
_YEAR = (
    rf"(?:(?:,? ?|[-/])(?P<year>(?:19|20)\d\d){_NO_CLOCK}(?! ?hr)"
    rf"|(?:[-/]|(?<=[a-z])| ?')(?P<year>\d\d){_NO_CLOCK})?"
)
_TO = r" ?(?:-|~|to|and|&|至|到) ?"
_NO_STREET = r"(?! (?:street|st|road|rd|avenue|ave|lane|drive|close)\b(?! [a-z]+'s))"
_IN_FIGURES = pattern(
    r"(?<![\d./]|\d-\d?)(?P<one>\d\d?)([-/.]) ?(?P<two>\d\d?)\2 ?(?P<year>(?:19|20)\d\d|\d\d)(?!\d)(?![./]\d)"
)
_DAYS = [
    pattern(r"(?:(?P<year>\d{2,4}) ?年 ?)?(?P<month>\d\d?) ?月 ?(?P<day>\d\d?)(?!\d)(?: ?[日号])?"),
    pattern(
        r"(?<![\d./]|[a-z]-)(?P<year>(?:19|20)\d\d|1[01]\d(?=[/.]))([-/.]) ?(?P<month>\d\d?)\2 ?(?P<day>\d\d?)(?!\d)"
    ),
    _IN_FIGURES,
    *map(
        pattern,
        (
            rf"(?<![\d:.$£#]){_DAY} {_MONTH} (?P<near>\d\d){_NO_CLOCK}(?![a-z]| ?(?:-|to) ?\d\d?[ap:.])",
            rf"(?<![\d:.$£#]){_DAY}(?:(?:{_TO}|, )\d\d?(?:st|nd|rd|th)?){{0,3}}"
            rf"(?: of |[ /-]?){_MONTH}{_NO_STREET}{_YEAR}"
            r"(?! ?\d\d?(?:th|,| at|$))",
            rf"{_MONTH}[ -]?(?:the )?{_DAY}{_NO_CLOCK}(?: ?- ?\d\d?(?:st|nd|rd|th)?{_NO_CLOCK})?{_YEAR}",
            r"(?<![\d./#$]|(?<!\d/\d\d? ?)-|[a-z])(?!24/7)(?P<one>\d\d?)/(?P<two>\d\d?)(?!\d)"
            r"(?![/%]| ?(?:off|cup|tsp|tab|price|mile|in\b|lb|oz|[次片人页]))",
            r"(?<![\d./¥$-]|\d:)(?P<one>\d\d?)[.-](?P<two>\d\d?)(?!\d)"
            rf"(?= ?\(?(?:周|星期|{_ANY_WEEKDAY}|[一二三四五六日]\))"
            r"| \d\d?:\d\d| ?[上下中早晚][午上\d]|[日号]|之?前|截止)",
            r"(?<=(?:周|星期)[一二三四五六日天] ?\(?)(?P<one>\d\d?)[.-](?P<two>\d\d?)(?![\d:点])",
        ),
    ),
]
_DAY_ALONE = [
    pattern(rf"{WEEKDAY}\.?,? (?:the )?(?P<day>\d\d?)(?:st|nd|rd|th)\b"),
    pattern(r"(?<=\b(?:on|by|before|until|due) )the (?P<day>\d\d?)(?:st|nd|rd|th)\b(?! (?:floor|of|[a-z]+ floor))"),
    pattern(r"(?:[本这]个?月|(?P<next>下个?月)) ?(?P<day>\d\d?) ?[日号]"),
    pattern(r"(?<=\0(?:\([^)]{1,4}\))? ?[-~至到、和及] ?)(?P<day>\d\d?)[日号]"),
    pattern(r"(?<![\d第每月])(?P<day>\d\d?)[日号](?=之?前|截止|[上下中早晚][午上]|\(?(?:周|星期))"),
]
_BESIDE = (
    pattern(rf"(?r)(?:[本下这]个?)?{WEEKDAY}[.,\t (]*(?:the )?$"),
    pattern(rf"[,\t ]*\(?(?:[本下这]个?)?{WEEKDAY}\)?| ?\((?P<weekday>[一二三四五六日])\)"),
)
_RELATIVE = pattern(
    r"(?P<d0>\btoday|\btonight|\bthis (?=morning|afternoon|evening)|今[天日]|今(?=[晚早]))|(?P<d2>后天)"
    r"|(?P<d1>\btomorrow|明[天日]|明(?=[晚早]))"
    rf"|(?<![每上]个?|every |last |(?:day|{_ANY_WEEKDAY}|[周期][一二三四五六日]) ?[-~至到,、/] ?)"
    rf"(?:(?P<next>\bnext |下个?)|\bthis (?:coming )?|[本这]个?)?{WEEKDAY}"
    r"(?! ?(?:[-~至到、/&]|to |through ) ?(?:[mtwfs][a-z]{2}|周|星期|[一二三四五六日]))"
)
_HALF = r"(?: ?(?P<half>[ap])\.? ?m(?![a-z])\.?|(?<=:\d\d)(?P<half>[ap])(?![a-z]))"
_ANY_HALF = _HALF.replace("?P<half>", "")
_PART = r"(?:(?P<part>凌晨|早上|早晨|上午|中午|下午|傍晚|晚上|晚间|早|晚) ?)"
_NOT_AFTER = r"(?<![\d$£€¥]|\d[.:])"
_CLOCKS = [
    pattern(each)
    for each in (
        rf"{_NOT_AFTER}(?P<hour>\d\d?)(?:\.(?P<minute>\d\d))?(?={_TO}\d\d?(?:[:.]\d\d)?{_ANY_HALF})",
        rf"{_PART}?{_NOT_AFTER}(?P<hour>\d\d?)(?=[-~至到]\d\d?[点时])",
        rf"{_NOT_AFTER}(?P<hour>\d\d?)(?:[:.] ?(?P<minute>\d\d))?(?::\d\d)?{_HALF}",
        rf"{_PART}?{_NOT_AFTER}(?P<hour>\d\d?) ?[点时](?:(?P<thirty>半)|(?P<minute>\d\d?)分?|[整钟])?",
        rf"{_PART}?{_NOT_AFTER}(?<!\+)(?P<hour>\d\d?) ?: ?(?P<minute>\d\d)(?::\d\d)?(?!\d)",
        rf"{_NOT_AFTER}(?P<hour>\d\d)[.h]?(?P<minute>\d\d) ?(?:hrs?|hours|h)\b",
        r"(?:12 ?)?(?<![a-z])(?P<noon>noon|midday)\b",
        rf"(?<=(?:\b(?:at|from|between|by|time|starts?|doors|departs?|day)|[a-z]day|\0)[ ,:@]{{1,3}}"
        rf"|\d\.\d\d{_TO}|\0{_TO})"
        r"(?P<hour>\d\d?)\.(?P<minute>[0-5][05])(?![\d%]|\.\d| ?元)",
        r"(?<=\bat ?)(?P<hour>\d\d?)(?=[,.!?]?$|[,.!?] | on | to[dmn]| in the )",
    )
]
_BARE_CLOCK = pattern(rf"{_NOT_AFTER}(?<!\d-|#)(?P<hour>[012]?\d(?=\.)|[012]\d)\.?(?P<minute>[0-5][05])(?![\d.])")
_LATER_HALF = pattern(rf"{_TO}(?P<hour>\d\d?)(?:[:.]\d\d)?{_HALF}")


@dataclass(frozen=True)
class Day:
    span: Span
    on: date
    is_relative: bool = False


@dataclass(frozen=True)
class Hour:
    span: Span
    at: time | None  # None for 24:00, which is the end of its day


def _weekday(found: Match | None) -> int | None:
    name = found["weekday"].replace("天", "日") if found else None
    return None if name is None else _HAN_WEEKDAYS.index(name) if has_han(name) else _WEEKDAYS.split().index(name)


def puts_day_first(folded: str, otherwise: bool) -> bool:
    """As the document's own dates show, if any can be read only one way."""
    for found in _IN_FIGURES.finditer(folded):
        if (int(found["one"]) > 12) != (int(found["two"]) > 12):
            return int(found["one"]) > 12
    return otherwise


def days_in(folded: str, today: date, *, day_first: bool, is_chinese: bool) -> list[Day]:
    days, rest = list[Day](), folded
    for form in _DAYS:
        for found in form.finditer(rest):
            before, after = _BESIDE[0].search(rest, 0, found.start()), _BESIDE[1].match(rest, found.end())
            readings = list(_readings(found, today, day_first=day_first, is_chinese=is_chinese))
            named = _weekday(before or after)
            if on := next((each for each in readings if each.weekday() == named), next(iter(readings), None)):
                days.append(Day((before.start() if before else found.start(), (after or found).end()), on))
        rest = blank(rest, [each.span for each in days], "\0")
    for form in _DAY_ALONE:
        for found in form.finditer(rest):
            earlier = [each.on for each in sorted(days, key=lambda each: each.span) if each.span < found.span()]
            if on := _of_no_month(found, earlier[-1] if earlier else today):
                days.append(Day((found.start(), (_BESIDE[1].match(rest, found.end()) or found).end()), on))
        rest = blank(rest, [each.span for each in days], "\0")
    return sorted(days, key=lambda each: each.span)


def _of_no_month(found: Match, since: date) -> date | None:
    """The first that fits its weekday, if it has one."""
    said = found.groupdict()
    since = (since.replace(day=1) + timedelta(days=32)).replace(day=1) if said.get("next") else since
    fitting = [each for n in range(92) if (each := since + timedelta(days=n)).day == int(said["day"])]
    named = _weekday(found) if said.get("weekday") else None
    return next((each for each in fitting if named in (None, each.weekday())), None)


def _readings(found: Match, today: date, *, day_first: bool, is_chinese: bool) -> Iterator[date]:
    """The likeliest first."""
    said = found.groupdict()
    year = int(given) if (given := said.get("year") or said.get("near")) else None
    if said.get("near") and abs(_in_full(year or 0) - today.year) > 1:  # as in "Room 3 May 12"
        return
    if said.get("one"):
        one, two = int(said["one"]), int(said["two"])
        is_day_first = day_first or (year is not None and (is_chinese or (found[2] == "." and year > 99)))
        orders = [(year, two, one), (year, one, two)][:: 1 if is_day_first else -1]
        orders = (
            [(one, two, year), *orders] if is_chinese and year and year < 100 and one >= today.year % 100 else orders
        )
    else:
        month = _MONTHS.split().index(said["name"][:3]) + 1 if said.get("name") else int(said["month"])
        orders = [(year, month, int(said["day"]))]
    for stated, month, day in orders:
        years = [today.year - 1, today.year, today.year + 1] if stated is None else [_in_full(stated)]
        for each in years:
            try:
                on = date(each, month, day)
            except ValueError:
                continue
            if on <= today + FURTHEST and (stated is not None or on >= today - LONGEST_AGO):
                yield on
                break


def _in_full(year: int) -> int:
    """Taiwan counts from 1912."""
    return year if year > 1000 else year + 1911 if year > 99 else year + (1900 if year > 60 else 2000)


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
    elif not part and said["hour"][0] != "0" and hour < (12 if cue("evening").search(folded) else 7):
        hour += 12  # nobody is summoned for three in the morning
    return Hour(found.span(), time(hour, minute) if hour < 24 else None)
