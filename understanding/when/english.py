"""English time expressions, and those written in digits alone."""

from dataclasses import replace
from datetime import timedelta

from dateutil.relativedelta import relativedelta

from domain.recurrence import Unit
from understanding.text import Match, any_of, pattern
from understanding.when import numbers
from understanding.when.numbers import EN_DIGIT, EN_HOUR, EN_NUMBER, EN_ORDINAL, EN_TEN_AND_UP
from understanding.when.phrase import (
    AFTER_MEALS,
    WEEKEND,
    WORKING_WEEK,
    Clock,
    Grammar,
    Part,
    When,
    after,
    as_timedelta,
    each,
    on,
    span_of,
    times_per,
    weekday_range,
)

grammar = Grammar(bounds=r"\b(?<!\d[.:/]|[$£€#])(?:{})(?!\w)")
rule = grammar.rule

WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
UNITS = {
    "seconds": ("s", "sec", "secs", "second", "seconds"),
    "minutes": ("m", "min", "mins", "minute", "minutes"),
    "hours": ("h", "hr", "hrs", "hour", "hours"),
    "days": ("d", "day", "days"),
    "weeks": ("w", "wk", "wks", "week", "weeks", "fortnight", "fortnights"),
    "months": ("mo", "mos", "month", "months"),
    "years": ("yr", "yrs", "year", "years"),
}
UNIT_OF = {word: unit for unit, words in UNITS.items() for word in words}
AMOUNTS = {
    "a": 1, "an": 1, "another": 1, "a couple": 2, "a couple of": 2, "couple": 2, "couple of": 2, "a few": 3,
    "few": 3, "several": 3, "half": 0.5, "half a": 0.5, "half an": 0.5, "a half": 0.5, "a quarter of an": 0.25,
    "quarter of an": 0.25, "a quarter": 0.25, "three quarters of an": 0.75, "three-quarters of an": 0.75,
}  # fmt: skip
PARTS = {
    "early morning": Part.DAWN, "early in the morning": Part.DAWN, "dawn": Part.DAWN, "sunrise": Part.DAWN,
    "breakfast": Part.BREAKFAST, "morning": Part.MORNING, "morn": Part.MORNING, "mid-morning": Part.MORNING,
    "late morning": Part.MORNING, "lunch": Part.NOON, "lunchtime": Part.NOON, "lunch time": Part.NOON,
    "afternoon": Part.AFTERNOON, "arvo": Part.AFTERNOON, "early afternoon": Part.AFTERNOON,
    "mid-afternoon": Part.AFTERNOON, "late afternoon": Part.CLOSE_OF_BUSINESS, "dusk": Part.DUSK,
    "sunset": Part.DUSK, "early evening": Part.DUSK, "dinnertime": Part.DUSK, "dinner time": Part.DUSK,
    "evening": Part.EVENING, "eve": Part.EVENING, "night": Part.NIGHT, "nite": Part.NIGHT,
    "late evening": Part.BEDTIME, "late night": Part.BEDTIME, "bedtime": Part.BEDTIME,
}  # fmt: skip
AHEAD = {"this": 0, "current": 0, "next": 1, "following": 1, "coming": 1, "last": -1, "previous": -1, "past": -1}
FESTIVALS = {
    r"(?:chinese|lunar) new year'?s? eve": When(festival="lunar_new_years_eve"),
    r"(?:chinese|lunar) new year(?:'?s day)?|spring festival": When(festival="lunar_new_year"),
    r"new year'?s? eve|nye": on(12, 31),
    r"new year'?s(?: day)?|new year day|(?<=\b(?:before|after|by|at|until) )new year|yuandan": on(1, 1),
    r"(?:christmas|xmas) eve": on(12, 24),
    r"(?:christmas|xmas)(?: day)?": on(12, 25),
    r"boxing day": on(12, 26),
    r"(?:st\.? |saint )?valentine(?:'?s(?: day)?| day)": on(2, 14),
    r"groundhog day": on(2, 2),
    r"(?:international )?women'?s day": on(3, 8),
    r"(?:st\.?|saint) (?:patrick|paddy)(?:'?s)?(?: day)?": on(3, 17),
    r"(?:the )?ides of march": on(3, 15),
    r"april fool'?s?'?(?: day)?": on(4, 1),
    r"earth day": on(4, 22),
    r"may day|(?:international )?workers'? day": on(5, 1),
    r"cinco de mayo": on(5, 5),
    r"juneteenth": on(6, 19),
    r"canada day": on(7, 1),
    r"independence day": on(7, 4),
    r"bastille day": on(7, 14),
    r"hallowe'?en(?: day)?": on(10, 31),
    r"all saints'? day": on(11, 1),
    r"bonfire night|guy fawkes (?:day|night)": on(11, 5),
    r"veterans?'? day|remembrance day|singles'? day": on(11, 11),
    r"easter monday": When(festival="easter_monday"),
    r"easter(?: sunday| day)?": When(festival="easter"),
    r"good friday": When(festival="good_friday"),
    r"maundy thursday": When(festival="maundy_thursday"),
    r"palm sunday": When(festival="palm_sunday"),
    r"ash wednesday": When(festival="ash_wednesday"),
    r"shrove tuesday|pancake day|mardi gras": When(festival="shrove_tuesday"),
    r"pentecost|whit sunday": When(festival="pentecost"),
    r"(?:mlk|martin luther king'?s?)(?: jr\.?)? day": When(festival="mlk"),
    r"president'?s?'? day": When(festival="presidents"),
    r"mother'?s'? day": When(festival="mothers"),
    r"father'?s'? day": When(festival="fathers"),
    r"memorial day": When(festival="memorial"),
    r"labou?r day": When(festival="labor"),
    r"columbus day": When(festival="columbus"),
    r"thanks ?giving(?: day)?": When(festival="thanksgiving"),
    r"black friday": When(festival="black_friday"),
    r"cyber monday": When(festival="cyber_monday"),
    r"lantern festival": When(festival="lantern"),
    r"dragon boat festival": When(festival="dragon_boat"),
    r"mid[- ]autumn(?: festival| day)?|moon festival": When(festival="mid_autumn"),
    r"qing ?ming(?: festival)?|tomb[- ]sweeping day": When(festival="清明"),
}

FULL_WEEKDAY = r"(?:monday|tuesday|wednesday|wensday|thursday|friday|saturday|sunday)"
WEEKDAY = rf"(?:{FULL_WEEKDAY}|mon|tues?|weds?|thu|thurs?|fri|sat|sun)"
MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:r?uary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
AND = r"(?:, and |, ?| and | ?[&/+] ?)"
YEAR = r"(?P<year>(?:19|2[01])\d\d)"
NOT_A_CLOCK = r"(?! ?(?:[:.]\d|[ap]\.?m\b|o'?clock))"
DAY = rf"(?P<day>{EN_ORDINAL}|(?:\d{{1,2}}|{EN_NUMBER}){NOT_A_CLOCK})"
UNIT = any_of(UNIT_OF)
LONG_UNIT = r"(?:second|sec|minute|min|hour|hr|day|week|fortnight|month|year)"
HALF = r" and (?:an? )?half"
AMOUNT = rf"(?:\d/\d|\d{{1,4}}(?:\.\d{{1,2}})?|(?:{EN_NUMBER}|{any_of(AMOUNTS)})(?=[ -]))"
ONE_SPAN = rf"(?P<amount>{AMOUNT})(?P<half>{HALF})?(?: more)?[ -]?(?P<unit>{UNIT})(?![a-z])(?P<half>{HALF})?"
SPAN = rf"(?P<span>{ONE_SPAN}(?:(?:,? and |,? )?{ONE_SPAN}){{0,2}}(?:(?<=\dh)(?P<minutes>[0-5]\d))?)"
ROUGHLY = r"(?:(?:about|around|like|roughly|exactly|approx\.?|just|maybe) )?"
PART = rf"(?P<part>{any_of(PARTS)})"
TOMORROW = r"(?:tomorrow|tomm?orr?ow|tmrw?|tmw|tmoro|tomoz?|2moro|2morrow)"
EVERY = r"(?:every|each)"
NTH = r"(?P<nth>first|1st|second|2nd|third|3rd|fourth|4th|fifth|5th|last|final)"
TIMES = rf"(?P<times>once|twice|thrice|(?:\d|{EN_DIGIT})(?: times| ?x))"

HOUR = rf"(?P<hour>\d{{1,2}}|{EN_HOUR})"
SPOKEN_MINUTE = rf"(?P<minute>{EN_TEN_AND_UP}|oh? {EN_DIGIT}|five(?! [a-z]+s\b))"
DIGITS = r"(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::\d\d)?"
LOOSE = (
    r"(?:(?P<hour>\d{1,2})(?:(?:[:.h]?| h )(?P<minute>[0-5]\d)(?::\d\d)?)?"
    rf"|(?P<hour>{EN_NUMBER})(?:[ -]{SPOKEN_MINUTE})?)"
)
MERIDIEM = r"(?: ?(?:in the )?(?P<meridiem>[ap])(?:\. ?| )?m\b\.?|(?<=\d)(?P<meridiem>[ap]))"
DAY_PART = rf"(?: (?:in the|at) {PART})"
OCLOCK = r"(?: ?o'? ?clock)"
# After "at 3", a word that makes it a quantity or an address.
NOT_A_QUANTITY = (
    rf"(?![%°/]|[.,]\d| ?(?:{UNIT}|percent|degrees?|dollars?|bucks|euros?|pounds?|miles?|km|kg|mg|ml|people|times"
    r"|points?|of|different|each)\b| \w+ (?:st|street|rd|road|ave|avenue|lane|blvd|drive)\b)"
)
# A number with no "at" is a clock only where no thing is being counted.
NOTHING_COUNTED = (
    rf"(?= ?(?:$|[,.!?;](?!\d)|[^ -~]|-|(?:to|and|on|in|at|this|next|every|each|today|tonight|{TOMORROW}|{WEEKDAY}"
    r"|remind|ping|call|u[hm]|sharp|please|pls|for|with|i|we|daily|instead|then|not)\b))"
)

LABEL = r"(?:gate|room|number|no\.|platform|bus|line|table|floor|level|chapter|page|unit|flight|size|terminal|route)"

_ONE_SPAN = pattern(ONE_SPAN)
_WEEKDAY = pattern(WEEKDAY)


def _weekday(word: str) -> int:
    return WEEKDAYS.index(word[:3].replace("wen", "wed"))


def _weekdays(words: str) -> tuple[int, ...]:
    return tuple(sorted({_weekday(word) for word in _WEEKDAY.findall(words)}))


def _group(match: Match, name: str) -> str | None:
    return match.groupdict().get(name)


def _amount(words: str) -> float:
    if "/" in words:
        return int(words[0]) / max(1, int(words[2]))
    return AMOUNTS.get(words) or (float(words) if words[0].isdigit() else numbers.english(words))


def _span(match: Match) -> tuple[relativedelta, bool]:
    """The length, and whether it is counted on the clock."""
    total, by_clock = relativedelta(minutes=int(match["minutes"] or 0)), False
    for one in _ONE_SPAN.finditer(match["span"]):
        amount = (_amount(one["amount"]) + 0.5 * bool(one["half"])) * (2 if "fortnight" in one["unit"] else 1)
        total += span_of(amount, UNIT_OF[one["unit"]])
        by_clock |= UNIT_OF[one["unit"]] in ("seconds", "minutes", "hours")
    return total, by_clock


def _nth(match: Match) -> int:
    return -1 if match["nth"] in ("last", "final") else numbers.english(match["nth"])


def _clock(match: Match, minute: int | None = None) -> Clock:
    written, meridiem, part = match["hour"], _group(match, "meridiem"), _group(match, "part")
    hour = {"noon": 12, "midday": 12, "midnight": 24}.get(written) or numbers.english(written)
    if minute is None:
        minute = numbers.english(_group(match, "minute") or "0")
    if meridiem and hour <= 12:
        hour = hour % 12 + 12 * (meridiem == "p")
    exact = bool(meridiem) or written[0] == "0" or hour > 12 or written in ("noon", "midday")
    return Clock(hour, minute, PARTS[part] if part else None, exact)


# Days


grammar.words(
    {
        rf"(?:the )?day after {TOMORROW}|overmorrow": When(days_ahead=2),
        r"(?:the )?day before yesterday": When(days_ahead=-2),
        TOMORROW: When(days_ahead=1),
        r"later today": When(days_ahead=0),
        r"today|2day|tdy": When(days_ahead=0),
        r"tonight|tonite|2nite": When(days_ahead=0, part=Part.NIGHT),
        r"yesterday": When(days_ahead=-1),
        r"last night": When(days_ahead=-1, part=Part.NIGHT),
        r"(?:the )?week after next": When(weeks_ahead=2),
        r"(?:the )?month after next": When(months_ahead=2),
        r"next weekend": When(weeks_ahead=1, weekend=True),
        r"last weekend": When(weeks_ahead=-1, weekend=True),
        r"(?:this|(?:on|over|at|during|by) the)(?: coming)? weekend": When(weekend=True),
        r"(?:the )?end of (?:the |this )?week|eow": When(weekdays=(4,)),
        r"(?:the )?end of next week": When(weekdays=(4,), weeks_ahead=1),
        r"(?:the )?end of (?:the |this )?year|year[- ]end": on(12, 31),
        r"month[- ]end|eom": When(monthdays=(-1,)),
        r"(?:the )?next (?:work|working|business) ?day": When(workdays=True, days_ahead=1),
    }
)


@rule(rf"(?:this |next |the coming )?(?:{'|'.join(f'(?P<f{i}>{name})' for i, name in enumerate(FESTIVALS))})")
def festival(match: Match) -> When:
    return list(FESTIVALS.values())[int(str(match.lastgroup)[1:])]


@rule(rf"(?:the )?(?P<which>{any_of(AHEAD)}) (?P<unit>week|wk|month|year)")
def period(match: Match) -> When:
    ahead, unit = AHEAD[match["which"]], UNIT_OF[match["unit"]]
    if unit == "weeks":
        return When(weeks_ahead=ahead)
    return When(months_ahead=ahead) if unit == "months" else When(years_ahead=ahead)


def weekdays(match: Match) -> When:
    return When(weekdays=_weekdays(match[0]))


rule(rf"(?:{FULL_WEEKDAY}|tues|thurs?|thu|fri|tue)(?:{AND}{WEEKDAY}){{0,6}}")(weekdays)
rule(rf"{WEEKDAY}(?:{AND}{WEEKDAY}){{1,6}}", rf"(?<=\b(?:on|by|for|till|until) ){WEEKDAY}")(weekdays)
rule(rf"(?:this |the )?(?<!(?:'s|'m|'re|is|are|be) )(?:coming|upcoming) {WEEKDAY}", rf"this {WEEKDAY}")(weekdays)
rule(rf"{WEEKDAY}(?:\.(?= \w))?", weak=True)(weekdays)


@rule(
    rf"(?:the )?(?P<which>next|last|nxt|following) (?P<day>{WEEKDAY})(?! of )",
    rf"(?P<day>{WEEKDAY}) (?P<which>after next)",
)
def weekday_of_another_week(match: Match) -> When:
    return When(weekdays=_weekdays(match["day"]), weeks_ahead={"last": -1, "after next": 2}.get(match["which"], 1))


@rule(rf"(?P<n>\d|{EN_DIGIT}) (?P<day>{WEEKDAY})s? (?:from now|later|hence)")
def weekdays_from_now(match: Match) -> When:
    return When(weekdays=_weekdays(match["day"]), nth=numbers.english(match["n"]), days_ahead=1)


@rule(rf"(?:the )?{NTH} (?P<day>{WEEKDAY})(?= (?:of|in|each|every) )", rf"(?<={EVERY} ){NTH} (?P<day>{WEEKDAY})")
def nth_weekday(match: Match) -> When:
    return When(weekdays=_weekdays(match["day"]), nth=_nth(match))


@rule(rf"(?:the )?{NTH} (?:work|working|business) ?day")
def nth_workday(match: Match) -> When:
    return When(workdays=True, nth=_nth(match))


def _date(match: Match, month: int) -> When:
    year = int(match["year"]) if _group(match, "year") else None
    return When(
        month=month, monthdays=(numbers.english(match["day"]),), year=year + 2000 if year and year < 100 else year
    )


@rule(
    rf"{MONTH}(?:\.? ?|[-/])(?:the )?{DAY}(?! {UNIT}\b)(?:(?:,? |[-/,]){YEAR})?",
    rf"(?:the )?(?P<day>{EN_ORDINAL}|\d{{1,2}})(?: day)?(?: of |\. |[-/. ]?){MONTH}(?:(?:[,.]? |[-/.,]){YEAR})?",
    rf"(?:the )?(?P<day>{EN_NUMBER}) (?:of )?(?!may){MONTH}(?:,? {YEAR})?",
    rf"{YEAR},? {MONTH} {DAY}",
)
def named_date(match: Match) -> When:
    return _date(match, MONTHS.index(match["month"][:3]) + 1)


@rule(
    rf"{YEAR}(?P<mark>[-/. ])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)(?:[-t]?{DIGITS})?",
    rf"{YEAR}(?P<month>0[1-9]|1[0-2])(?P<day>[0-2]\d|3[01])",
)
def iso_date(match: Match) -> When:
    date = _date(match, int(match["month"]))
    return replace(date, clocks=(replace(_clock(match), exact=True),)) if _group(match, "hour") else date


@rule(
    r"(?P<first>\d\d?)(?P<mark>[-/.])(?P<day>\d\d?)(?P=mark)(?P<year>(?:19|2[01])\d\d)",
    r"(?P<first>\d\d?)/(?P<day>\d\d?)/(?P<year>\d\d)",
    r"(?!1/[2348] \w|[23]/[34] \w|24/7|50/50)(?P<first>\d\d?)/(?P<day>\d\d?)(?!/)",
    r"(?<=\b(?:on|by|due) )(?P<first>\d\d?)[-/](?P<day>\d\d?)(?![-/])",
)
def numeric_date(match: Match) -> When | None:
    """Month first, unless it cannot be. The receipt spells the month out."""
    first, second = int(match["first"]), int(match["day"])
    if min(first, second) > 12 or max(first, second) > 31 or not first or not second:
        return None
    return _date(match, first) if first <= 12 else replace(_date(match, second), monthdays=(first,))


def monthdays(match: Match) -> When:
    return When(monthdays=tuple(map(numbers.english, match.captures("day"))))


ORDINAL_DAYS = rf"(?P<day>{EN_ORDINAL})(?:{AND}(?:the )?(?P<day>{EN_ORDINAL})){{0,3}}"
NOT_A_RANK = r"(?! (?:floor|one|time|draft|shelf|drawer|row|page|street|st|avenue|ave|item|reminder|try|grade)\b)"
rule(
    rf"(?<=\b(?:on|by|due|until|till|before|for|to) )the (?=\d){ORDINAL_DAYS}{NOT_A_RANK}",
    rf"(?<=\bon )(?:the )?{ORDINAL_DAYS}(?:{NOTHING_COUNTED}|(?= of ))",
    rf"(?:the )?{ORDINAL_DAYS}(?: day)?(?= of (?:the|this|next|every|each) month)",
    rf"(?<=\b{WEEKDAY},? )(?:the )?(?:(?P<day>{EN_ORDINAL}){NOT_A_RANK}|(?P<day>2[4-9]|3[01]){NOTHING_COUNTED})",
    r"(?<=\bon )(?P<day>[12]?\d|3[01])(?=[.!?]?$)",
)(monthdays)
rule(rf"(?:the )?(?=\d){ORDINAL_DAYS}{NOT_A_RANK}", weak=True)(monthdays)


@rule(
    rf"(?:the )?(?:(?P<back>{EN_ORDINAL})(?: to)? )?(?P<edge>last day|end|beginning|start|middle)"
    rf"(?= of (?:(?:the|this|next|every|each) )?month| of {MONTH}\b)"
)
def edge_of_month(match: Match) -> When:
    day = {"beginning": 1, "start": 1, "middle": 15}.get(match["edge"], -numbers.english(match["back"] or "1"))
    return When(monthdays=(day,))


@rule(rf"(?<=\b(?:in|of|every|each|this|next|until|till|early|by) ){MONTH}(?!'s)(?:,? {YEAR})?", rf"mid[- ]{MONTH}")
def month_alone(match: Match) -> When:
    year, middle = _group(match, "year"), (15,) if match[0].startswith("mid") else ()
    return When(month=MONTHS.index(match["month"][:3]) + 1, year=int(year) if year else None, monthdays=middle)


@rule(r"(?P<year>20\d\d)", weak=True)
def year_alone(match: Match) -> When:
    return When(year=int(match["year"]))


@rule(
    rf"(?:the )?(?P<day>{EN_ORDINAL})(?: day)? of the (?P<month>{EN_ORDINAL}) lunar month",
    r"lunar (?P<month>\d\d?)[/-](?P<day>\d\d?)",
)
def lunar_date(match: Match) -> When:
    return replace(_date(match, numbers.english(match["month"])), lunar=True)


# Times of day


def clock(match: Match) -> When | None:
    said = _clock(match)
    plainly_a_clock = ":" in match[0] or _group(match, "meridiem")
    return When(clocks=(said,)) if plainly_a_clock or (said.hour <= 24 and said.minute < 60) else None


rule(
    rf"{LOOSE}{OCLOCK}?{MERIDIEM}{DAY_PART}?",
    rf"(?!1:1\b){DIGITS}(?: ?h| hrs)?{DAY_PART}?",
    rf"{LOOSE}(?:{OCLOCK}{DAY_PART}?|{DAY_PART}|-? ?ish)",
    r"(?P<hour>\d{1,2})h(?P<minute>[0-5]\d)",
    r"(?P<hour>1[3-9]|2[0-3])h",
    r"(?P<hour>[01]\d|2[0-3])(?P<minute>[0-5]\d) ?(?:h|hrs)",
    rf"(?<=(?:\bat|@) ?{ROUGHLY}){LOOSE}{NOT_A_QUANTITY}",
    rf"(?<=\b(?:around|by|before|alarm for|reminder for|make it|till|until) ){LOOSE}{NOTHING_COUNTED}",
    rf"(?<=^|\b(?:today|{TOMORROW}|{WEEKDAY}) )(?P<hour>[01]\d|2[0-3])(?P<minute>[0-5][05])(?= [a-z])",
)(clock)
rule(rf"(?<!\b{LABEL} )(?!20[1-9][1-46-9]){LOOSE}{NOTHING_COUNTED}", weak=True)(clock)
rule(rf"(?P<hour>\d{{1,2}})(?P<minute>[0-5][05]){NOT_A_QUANTITY}", weak=True)(clock)

ANY_HOUR = rf"(?P<hour>noon|midday|midnight|\d{{1,2}}|{EN_HOUR})h?{OCLOCK}?{MERIDIEM}?{DAY_PART}?"


@rule(
    rf"(?:an? )?(?P<n>quarter|half|\d\d?|{EN_NUMBER})(?: min(?:ute)?s?)? (?P<way>past) {ANY_HOUR}",
    rf"(?:an? )?(?P<n>quarter) (?P<way>to|till|of|before|after) {ANY_HOUR}",
    rf"(?P<n>\d\d?|{EN_NUMBER}) min(?:ute)?s? (?P<way>to|till|after|from) {ANY_HOUR}",
    rf"(?<!from )(?P<n>five|ten|twenty(?:[ -]five)?|2[05]) (?P<way>to|till|after) {ANY_HOUR}",
    rf"(?P<n>half)(?P<way>) {ANY_HOUR}{NOT_A_QUANTITY}",
)
def past_or_to_the_hour(match: Match) -> When:
    minutes = {"quarter": 15, "half": 30}.get(match["n"]) or numbers.english(match["n"])
    return When(clocks=(_clock(match, minutes if match["way"] in ("past", "after", "from", "") else -minutes),))


grammar.words(
    {
        r"(?:12 ?)?(?:noon(?:-?ish)?|mid[- ]?day)|12 (?:at )?lunch ?time": When(clocks=(Clock(12, exact=True),)),
        r"(?:12 )?mid[- ]?night": When(clocks=(Clock(24, exact=True),)),
        r"(?:the )?end of (?:the )?day|eod|cob|close of business": When(part=Part.CLOSE_OF_BUSINESS),
        r"first thing(?: in the morning)?": When(part=Part.BREAKFAST),
        r"before (?:i go to )?(?:bed|sleep)": When(part=Part.BEDTIME),
        r"(?:at )?(?:this|the same|same) time(?= (?:tomorrow|next|on|in) ?)": When(same_time=True),
        r"morning and (?:evening|night)": When(clocks=(Clock(8, chosen=True), Clock(20, exact=True, chosen=True))),
    }
)
grammar.words({r"(?:at )?(?:this|the same|same) time": When(same_time=True)}, weak=True)
grammar.words({r"am": When(part=Part.MORNING), r"pm": When(part=Part.AFTERNOON)}, weak=True)


def part_of_day(match: Match) -> When:
    return When(part=PARTS[match["part"]], days_ahead=0 if match[0].startswith("this") else None)


rule(rf"(?:this|in the|at) {PART}")(part_of_day)
rule(rf"(?!lunch\b(?! time)|breakfast){PART}(?! (?:run|walk|shift|class|meeting|pills?|meds)\b)", weak=True)(
    part_of_day
)


# Delays and lead times


@rule(
    rf"(?:in|within|after|wait) {ROUGHLY}(?:the next )?{SPAN}(?:'s? time| time| or so| from now)?",
    rf"{SPAN} (?:from (?P<now>right )?now(?! on)|later|hence)",
    rf"(?<=\b(?:timer|countdown) )(?:for )?{SPAN}",
    rf"{SPAN}(?= (?:timer|countdown))",
    rf"{SPAN} (?:from|after)(?= (?:today|{TOMORROW}|{WEEKDAY}|next|this|{MONTH}|the \d|\d|christmas|easter))",
)
def delay(match: Match) -> When:
    span, by_clock = _span(match)
    return after(span, by_clock=by_clock or bool(_group(match, "now")))


@rule(rf"{SPAN} ago")
def ago(match: Match) -> When:
    span, by_clock = _span(match)
    return after(-span, by_clock=by_clock)


@rule(r"in (?P<minutes>[1-9][05]?|five|ten|fifteen|twenty|thirty)(?:'(?!s)|(?=[.!]?$|,| to | remind))")
def minutes_understood(match: Match) -> When:
    return When(delay=timedelta(minutes=numbers.english(match["minutes"])))


@rule(
    rf"{SPAN} (?:before(?:hand)?(?: (?:it|that|then)(?: starts)?\b)?|early|earlier|ahead(?: of time)?|in advance|prior)"
)
def lead(match: Match) -> When:
    return When(lead=as_timedelta(_span(match)[0]))


grammar.words(
    {
        r"in a (?:bit|little while|while|moment|sec|minute or two)|shortly": When(delay=timedelta(minutes=15)),
        r"the (?:day before|previous day)": When(lead=timedelta(days=1)),
        r"the (?:night|evening) before": When(lead=timedelta(days=1), eve=True),
        r"the week before": When(lead=timedelta(days=7)),
    }
)
grammar.words({r"later(?: on)?": When(delay=timedelta(hours=1))}, weak=True)


@rule(rf"(?:for (?:the next )?)?{SPAN}", weak=True)
def lasting(match: Match) -> When:
    return When(lasting=_span(match)[0])


# Repeats


@rule(rf"(?:once )?every {SPAN}")
def every_span(match: Match) -> When | None:
    span, by_clock = _span(match)
    return each(span, by_clock=by_clock)


@rule(rf"{EVERY} ?(?:single )?(?P<other>other |second |alternate )?(?P<unit>{LONG_UNIT})")
def every_unit(match: Match) -> When | None:
    amount = (2 if match["other"] else 1) * (2 if match["unit"] == "fortnight" else 1)
    unit = UNIT_OF[match["unit"]]
    return each(span_of(amount, unit), by_clock=unit in ("minutes", "hours"))


@rule(
    rf"(?:{EVERY} other|alternate|every second(?= {WEEKDAY}(?! of))) (?P<days>{WEEKDAY}s?(?:{AND}{WEEKDAY}s?){{0,6}})"
)
def alternate_weeks(match: Match) -> When:
    return When(unit=Unit.WEEK, interval=2, weekdays=_weekdays(match["days"]))


@rule(rf"{FULL_WEEKDAY}s(?:{AND}{WEEKDAY}s?){{0,6}}", rf"{EVERY} {WEEKDAY}s?(?:(?:{AND}| ){WEEKDAY}s?){{0,6}}")
def weekly_on(match: Match) -> When:
    return When(every=True, weekdays=_weekdays(match[0]))


@rule(rf"(?:{EVERY} )?(?P<first>{WEEKDAY})s?(?: to | through | thru | ?- ?)(?P<last>{WEEKDAY})s?")
def span_of_weekdays(match: Match) -> When:
    days = weekday_range(_weekday(match["first"]), _weekday(match["last"]))
    return When(weekdays=days, every=True if match[0].startswith("e") or days == WORKING_WEEK else None)


@rule(rf"(?:{EVERY}|on) (?:other )?{PART}s?(?<!on \w+[^s])", rf"{PART}s")
def daily_in(match: Match) -> When:
    return When(every=True, part=PARTS[match["part"]], interval=2 if "other" in match[0] else None)


@rule(rf"{TIMES} (?:a|an|per|each|every) (?P<unit>hour|day|week|month|year)", rf"{TIMES} (?P<unit>daily|weekly)")
def several_times(match: Match) -> When | None:
    times = {"once": 1, "twice": 2, "thrice": 3}.get(match["times"])
    times = times or numbers.english(match["times"].removesuffix("times").removesuffix("x").strip())
    return times_per(times, {"daily": "days", "weekly": "weeks"}.get(match["unit"]) or UNIT_OF[match["unit"]])


@rule(
    rf"(?:except|excluding|but not|apart from)(?: on| for)? "
    rf"(?P<days>{WEEKDAY}s?(?:{AND}{WEEKDAY}s?){{0,5}}|(?:the )?weekends?)"
)
def excepting(match: Match) -> When:
    return When(except_on=_weekdays(match["days"]) or WEEKEND)


@rule(rf"(?:for )?{SPAN} (?:in a row|straight|running)")
def days_running(match: Match) -> When:
    return When(every=True, lasting=_span(match)[0])


grammar.words({r"(?:after|with) (?:(?:every|each) meal|meals)": When(unit=Unit.DAY, clocks=AFTER_MEALS)})
ADVERBS = {
    r"hourly": When(unit=Unit.HOUR),
    r"daily": When(unit=Unit.DAY),
    r"nightly": When(unit=Unit.DAY, part=Part.NIGHT),
    r"weekly": When(unit=Unit.WEEK),
    r"fortnightly|bi-?weekly": When(unit=Unit.WEEK, interval=2),
    r"monthly": When(unit=Unit.MONTH),
    r"quarterly": When(unit=Unit.MONTH, interval=3),
    r"yearly|annually": When(unit=Unit.YEAR),
}
# "The weekly report" does not repeat; "report weekly" does.
grammar.words({rf"(?:{word})(?:{NOTHING_COUNTED}|(?= \d| reminder))": when for word, when in ADVERBS.items()})
grammar.words(
    {
        rf"(?:{EVERY} |on )(?:work|working|business) ?days?|workdays": When(unit=Unit.DAY, workdays=True),
        rf"{EVERY} week ?day|weekdays|weekday(?= (?:morning|evening|night)s)": When(every=True, weekdays=WORKING_WEEK),
        rf"{EVERY} weekend": When(every=True, weekdays=WEEKEND[:1]),
        r"weekends": When(every=True, weekdays=WEEKEND),
        rf"{EVERY} quarter": When(unit=Unit.MONTH, interval=3),
        r"every half[- ]hour": When(unit=Unit.MINUTE, interval=30),
    }
)
grammar.words({EVERY: When(every=True), r"the month": When()}, weak=True)


@rule(rf"(?:for )?(?P<n>\d{{1,3}}|{EN_NUMBER}) times(?: in (?:all|total)| total)?", weak=True)
def count(match: Match) -> When:
    return When(count=numbers.english(match["n"]))
