"""English time expressions, and those written in digits alone."""

from dataclasses import replace
from datetime import timedelta

from dateutil.relativedelta import relativedelta

from domain.recurrence import Unit
from understanding.text import Match, any_of, pattern
from understanding.when import numbers
from understanding.when.date_order import is_day_first
from understanding.when.english_words import (
    A_DAY_FOLLOWS,
    AHEAD,
    AMOUNTS,
    AND,
    BEFORE,
    DAY,
    DAY_PART,
    DIGITS,
    DOSES_A_DAY,
    EVERY,
    FESTIVALS,
    FULL_WEEKDAY,
    LABEL,
    LONG_UNIT,
    LOOSE,
    MERIDIEM,
    MONTH,
    MONTHS,
    NOT_A_CLOCK,
    NOT_A_DOSE,
    NOT_A_QUANTITY,
    NOT_A_RANK,
    NOTHING_COUNTED,
    NTH,
    OCCASIONS,
    OCLOCK,
    OF_A_MONTH,
    ONE_SPAN,
    ORDINAL_DAYS,
    PART,
    PARTS,
    ROUGHLY,
    ROUTINES,
    SPACED,
    SPAN,
    STRETCH,
    STRETCH_MONTHDAYS,
    STRETCH_WEEKDAYS,
    STRETCHES,
    TIMES,
    TOMORROW,
    UNIT,
    UNIT_OF,
    WEEKDAY,
    WEEKDAYS,
    WORKDAY,
    YEAR,
)
from understanding.when.numbers import EN_DIGIT, EN_HOUR, EN_NUMBER, EN_ORDINAL
from understanding.when.phrase import (
    AFTER_MEALS,
    SOME_HOUR,
    WEEKEND,
    WORKING_WEEK,
    Clock,
    Grammar,
    Part,
    When,
    after,
    as_timedelta,
    chosen_hours,
    chosen_time,
    each,
    on,
    span_of,
    times_per,
    weekday_range,
)

grammar = Grammar(bounds=r"\b(?<!\d[.:/]|[$£€#])(?:{})(?!\w)")
rule = grammar.rule

_ONE_SPAN = pattern(ONE_SPAN)
_WEEKDAY = pattern(WEEKDAY)
_RUNS_ON = pattern(r",| (?:at |um |@|\d\d?[:.ap ])")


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


def _one_span(one: Match) -> relativedelta:
    amount = (_amount(one["amount"]) + 0.5 * bool(one["half"])) * (2 if "fortnight" in one["unit"] else 1)
    return span_of(amount, UNIT_OF[one["unit"]])


def _span(match: Match) -> tuple[relativedelta, bool]:
    """The length, and whether it is counted on the clock."""
    minutes = 15 if match["minutes"] == "a quarter" else numbers.english(match["minutes"] or "0")
    total, by_clock = relativedelta(minutes=minutes), False
    for one in _ONE_SPAN.finditer(match["span"]):
        total += _one_span(one)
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
        r"(?:the )?end of (?:the |this )?week|eow|before the weekend": When(weekdays=(4,)),
        r"(?:the )?weekend after next": When(weeks_ahead=2, weekend=True),
        rf"(?<={TOMORROW}{AND})(?:the )?day after": When(days_ahead=2),
        r"in the new year": When(years_ahead=1),
        r"(?:the )?end of (?:the |this )?year|year[- ]end": on(12, 31),
        r"month[- ]end|eom": When(monthdays=(-1,)),
        r"(?:the )?next (?:work|working|business) ?day": When(workdays=True, days_ahead=1),
    }
)
grammar.words(
    {
        r"(?:the )?weekend": When(weekend=True),
        r"mid[- ]?week": When(weekdays=(2,)),
        r"(?:the rest of )?(?:the|my) day(?! (?:of|after|before))": When(days_ahead=0),
        r"(?:the )?next day": When(days_ahead=1),
        r"(?:the rest of |later in )?(?:the|my) week(?: ahead)?(?! (?:of|after|before))": When(weeks_ahead=0),
        r"(?:the rest of|later in) the month": When(months_ahead=0),
        r"(?:the )?week (?:of|commencing|beginning)|(?:the )?same day": When(),
    },
    marked=True,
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


@rule(rf"{STRETCH}(?P<which>this|next) (?P<unit>week|month)")
def stretch_of_period(match: Match) -> When:
    stretch, ahead = STRETCHES[match["stretch"]], AHEAD[match["which"]]
    if match["stretch"] == "later" and not ahead:
        stretch = STRETCHES["end"]
    if match["unit"] == "week":
        return When(weeks_ahead=ahead, weekdays=(STRETCH_WEEKDAYS[stretch],))
    return When(months_ahead=ahead, monthdays=(STRETCH_MONTHDAYS[stretch],))


@rule(r"(?:the )?(?P<edge>end|start|beginning) of q(?P<quarter>[1-4])")
def edge_of_quarter(match: Match) -> When:
    last_month = 3 * int(match["quarter"])
    return on(last_month, -1) if match["edge"] == "end" else on(last_month - 2, 1)


def weekdays(match: Match) -> When:
    return When(weekdays=_weekdays(match[0]))


rule(rf"(?:{FULL_WEEKDAY}|tues|thurs?|thu|fri|tue)(?:{AND}{WEEKDAY}){{0,6}}")(weekdays)
rule(rf"{WEEKDAY}(?: {WEEKDAY}){{2,6}}(?:{AND}{WEEKDAY})?")(weekdays)
rule(rf"{WEEKDAY}(?:{AND}{WEEKDAY}){{1,6}}", rf"(?<=\b(?:on|by|for|till|until) ){WEEKDAY}")(weekdays)
rule(rf"(?:this |the )?(?<!(?:'s|'m|'re|is|are|be) )(?:coming|upcoming) {WEEKDAY}", rf"this {WEEKDAY}")(weekdays)
rule(rf"{WEEKDAY}(?:\.(?= \w))?", weak=True)(weekdays)


@rule(
    rf"(?:the )?(?P<which>next|last|nxt|following) (?P<day>{WEEKDAY})(?! of |{OF_A_MONTH})",
    rf"(?P<day>{WEEKDAY}) (?P<which>after next)",
)
def weekday_of_another_week(match: Match) -> When:
    return When(weekdays=_weekdays(match["day"]), weeks_ahead={"last": -1, "after next": 2}.get(match["which"], 1))


@rule(
    rf"(?:next |this )?(?P<day>{WEEKDAY}|today|{TOMORROW}) (?P<unit>week|fortnight)(?! (?:of|after|\d))",
    rf"(?P<n>a|\d|{EN_DIGIT}) (?P<unit>week|fortnight)s? (?P<day>today|{TOMORROW})",
    rf"(?<!\b(?:in|for|once|twice|times|every) )(?P<n>a|\d|{EN_DIGIT}) (?P<unit>week|fortnight)s? (?:on |this |next )?"
    rf"(?P<day>{WEEKDAY})",
)
def weeks_after_a_day(match: Match) -> When:
    """ "Friday week", "a fortnight today"."""
    weeks = int(_amount(_group(match, "n") or "a")) * (2 if match["unit"] == "fortnight" else 1)
    days = _weekdays(match["day"])
    return When(weekdays=days, days_ahead=None if days else int(match["day"] != "today"), later=span_of(weeks, "weeks"))


@rule(rf"(?:in|within|after) (?P<n>\d\d?|{EN_NUMBER}) {WORKDAY}s?")
def workdays_from_now(match: Match) -> When:
    return When(days_ahead=1, workdays=True, nth=numbers.english(match["n"]))


@rule(rf"(?P<n>\d|{EN_DIGIT}) (?P<day>{WEEKDAY})s? (?:from now|later|hence)")
def weekdays_from_now(match: Match) -> When:
    return When(weekdays=_weekdays(match["day"]), nth=numbers.english(match["n"]), days_ahead=1)


@rule(
    rf"(?:the )?{NTH} (?P<day>{WEEKDAY})(?= (?:of|in|each|every) )",
    rf"(?<={EVERY} (?:\w+ and )?){NTH} (?P<day>{WEEKDAY})",
    rf"(?:the )?{NTH} (?:and|&)(?= (?:the )?(?:{EN_ORDINAL}|last) (?P<day>{WEEKDAY})s?\b)",
)
def nth_weekday(match: Match) -> When:
    return When(weekdays=_weekdays(match["day"]), nth=_nth(match))


@rule(
    rf"(?:the )?{NTH} (?P<day>{FULL_WEEKDAY})s",
    rf"(?:the )?{NTH} (?P<day>{WEEKDAY})s? (?:of|in) (?:the|a) month",
)
def nth_weekday_monthly(match: Match) -> When:
    return When(every=True, weekdays=_weekdays(match["day"]), nth=_nth(match))


@rule(rf"(?:the )?{NTH} weekend{OF_A_MONTH}")
def nth_weekend(match: Match) -> When:
    return When(weekdays=WEEKEND[:1], nth=_nth(match))


@rule(rf"(?:the )?{NTH} {WORKDAY}")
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
    rf"(?:the )?day (?P<day>\d\d?) (?:of )?{MONTH}",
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
    rf"(?!1/[2348] \w|[23]/[34] \w|24/7|50/50|(?<=[吃服喝用加减]|\b(?:take|give) )[1-3]/[2-4])"
    rf"(?P<first>\d\d?)/(?P<day>\d\d?)(?!/){NOT_A_DOSE}",
    rf"(?<=\b(?:on|by|due) )(?P<first>\d\d?)[-/](?P<day>\d\d?)(?![-/]){NOT_A_DOSE}",
    r"(?P<first>\d\d?)/(?P<day>\d\d?)(?= (?:at |@ ?)?\d\d?(?::|[ap]m| [ap]m)| at \d)",
)
def numeric_date(match: Match) -> When | None:
    """In the user's order, unless it cannot be. The receipt spells the month out."""
    first, second = int(match["first"]), int(match["day"])
    if min(first, second) > 12 or max(first, second) > 31 or not first or not second:
        return None
    is_day = first > 12 or (second <= 12 and is_day_first())
    return replace(_date(match, second), monthdays=(first,)) if is_day else _date(match, first)


DOTTED = r"(?P<day>3[01]|[12]\d|0?[1-9])\.(?P<month>1[0-2]|0?[1-9])"


@rule(
    rf"(?<!(?:\b(?:at|around|is|was|costs?|pay|version|v)|@) ?){DOTTED}\.(?:(?P<year>\d\d)|(?!\d))",
    rf"(?<=\b(?:on|by|due|until|till) ){DOTTED}(?![.\d]| ?[ap]\.?m\b)(?<=\.\d\d){NOT_A_DOSE}",
)
def dotted_date(match: Match) -> When | None:
    """ "25.03." has its day first everywhere. "by 5.10" is a clock, also before a full stop."""
    before, after = match.string[: match.start()], match.string[match.end() :]
    goes_on = match[0].endswith(".") and _RUNS_ON.match(after)
    is_no_clock = int(match["day"]) > 24 or before.endswith("on ") or len(match["month"]) == 1 or _group(match, "year")
    return _date(match, int(match["month"])) if is_no_clock or goes_on else None


def monthdays(match: Match) -> When:
    return When(monthdays=tuple(map(numbers.english, match.captures("day"))))


rule(
    rf"(?<=\b(?:on|by|due|until|till|before|for|to) )the (?=\d){ORDINAL_DAYS}{NOT_A_RANK}",
    rf"(?<=\bon )(?:the )?{ORDINAL_DAYS}(?:{NOTHING_COUNTED}|(?= of ))",
    rf"(?:the )?{ORDINAL_DAYS}(?: day)?(?= of (?:the|this|next|every|each) month)",
    rf"(?<=\b{WEEKDAY},? )(?:the )?(?:(?P<day>{EN_ORDINAL}){NOT_A_RANK}|(?P<day>2[4-9]|3[01]){NOTHING_COUNTED})",
    r"(?<=\bon )(?:the )?(?P<day>[12]?\d|3[01])(?=[.!?]?$| at \d| @)",
    r"(?:the |day )?(?P<day>[12]?\d|3[01])(?= (?:of )?(?:the|this|next|every|each) month)(?<!\bat \d+)",
    rf"(?:the )?(?P<day>{EN_ORDINAL})(?= ?(?:-|to|till|until|through) ?(?:the )?{EN_ORDINAL} (?:of )?{MONTH}\b)",
)(monthdays)
rule(
    rf"the {ORDINAL_DAYS}(?! (?:{WEEKDAY}|{UNIT}|{WORKDAY})s?\b){NOT_A_RANK}",
    rf"(?:day|(?<=\bon )|the) ?(?P<day>[12]?\d|3[01]){NOT_A_CLOCK}(?! {UNIT}\b|[/-])",
    marked=True,
)(monthdays)
rule(rf"(?:the )?(?=\d){ORDINAL_DAYS}{NOT_A_RANK}", weak=True)(monthdays)


@rule(
    rf"(?:the )?(?:(?P<back>{EN_ORDINAL})(?: to)? )?(?P<edge>last day|end|beginning|start|middle)"
    rf"(?= of (?:(?:the|this|next|every|each) )?month| of {MONTH}\b)"
)
def edge_of_month(match: Match) -> When:
    day = {"beginning": 1, "start": 1, "middle": 15}.get(match["edge"], -numbers.english(match["back"] or "1"))
    return When(monthdays=(day,))


@rule(rf"(?:the )?{NTH} week{OF_A_MONTH}")
def week_of_month(match: Match) -> When:
    nth = _nth(match)
    return When(monthdays=(7 * nth - 6 if nth > 0 else -7,))


def month_alone(match: Match) -> When:
    year, stretch = _group(match, "year"), _group(match, "stretch")
    days = (STRETCH_MONTHDAYS[STRETCHES[stretch]],) if stretch else ()
    return When(month=MONTHS.index(match["month"][:3]) + 1, year=int(year) if year else None, monthdays=days)


rule(
    rf"(?<=\b(?:in|of|every|each|this|next|until|till|by|during|from [a-z]{{3,9}} to) ){MONTH}(?!'s)(?:,? {YEAR})?",
    rf"(?<=\bfrom ){MONTH}(?= (?:to|till|until|through) )",
    rf"(?P<stretch>early|mid|late)[- ]{MONTH}(?:,? {YEAR})?",
    rf"{MONTH} {YEAR}",
)(month_alone)
rule(MONTH, marked=True)(month_alone)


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
    r"(?<!\b(?:in|for|every) )(?P<hour>[01]\d|2[0-3])\.(?P<minute>[0-5]\d) ?(?:h|hrs)",
    r"(?P<hour>[01]\d|2[0-3])(?P<minute>[0-5]\d) ?(?:h|hrs)",
    rf"(?<=(?:\bat|@) ?{ROUGHLY}){LOOSE}{NOT_A_QUANTITY}",
    rf"(?<=(?:\bat|@|\bby) ?{ROUGHLY}){SPACED}(?:{MERIDIEM}|{DAY_PART}|{NOTHING_COUNTED})",
    rf"(?<=\b(?:at|today|{TOMORROW}|{WEEKDAY}) )(?P<hour>\d\d?)h",
    rf"(?<=\b(?:from|between) ){LOOSE}(?= ?(?:-|to|till?|until|and) ?(?:\d|noon|midnight)[\d:.]* ?[ap]m\b)",
    rf"(?<=\b(?:around|by|before|alarm for|reminder for|make it|till|until) ){LOOSE}{NOTHING_COUNTED}",
    rf"(?<=^|\b(?:today|{TOMORROW}|{WEEKDAY}) )(?P<hour>[01]\d|2[0-3])(?P<minute>[0-5][05])(?= [a-z])",
)(clock)
rule(rf"(?<!\b{LABEL} )(?!20[1-9][1-46-9]){LOOSE}{NOTHING_COUNTED}", weak=True)(clock)
rule(rf"(?P<hour>\d{{1,2}})(?P<minute>[0-5][05]){NOT_A_QUANTITY}(?! {TIMES})", weak=True)(clock)
rule(
    rf"(?<!\b{LABEL} )(?!20[1-9][1-46-9]){LOOSE}"
    rf"(?= (?:\d|{PART}s?\b|from|through|but|or|weekdays|weekends|[a-z]+ time))",
    rf"{SPACED}(?:{MERIDIEM}|{NOTHING_COUNTED})(?<!\b\d+ 1[0-24])",
    marked=True,
)(clock)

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


@rule(r"(?:an? )?(?P<n>quarter|half|[12]?[05]|five|ten|twenty(?:[ -]five)?) (?P<way>past|to)(?=$|[,.!?])", marked=True)
def past_or_to_some_hour(match: Match) -> When:
    minutes = {"quarter": 15, "half": 30}.get(match["n"]) or numbers.english(match["n"])
    return When(clocks=(Clock(SOME_HOUR, minutes if match["way"] == "past" else -minutes),))


grammar.words({r"lunch": When(part=Part.NOON), r"breakfast": When(part=Part.BREAKFAST)}, marked=True)
grammar.words({r"on the hour": When(clocks=(Clock(SOME_HOUR),))}, marked=True)
grammar.words({words: chosen_time(*at) for words, at in ROUTINES.items()}, marked=True)
grammar.words(
    {
        r"(?:12 ?)?(?:noon(?:-?ish)?|mid[- ]?day)|12 (?:at )?lunch ?time": When(clocks=(Clock(12, exact=True),)),
        r"(?:12 )?mid[- ]?night": When(clocks=(Clock(24, exact=True),)),
        r"(?:the )?end of (?:the )?day|eod|cob|eob|(?:close|end) of (?:business|play)": When(
            part=Part.CLOSE_OF_BUSINESS
        ),
        rf"(?:the )?end of {EVERY} day": When(unit=Unit.DAY, part=Part.CLOSE_OF_BUSINESS),
        r"last thing at night|at bed": When(part=Part.BEDTIME),
        r"last thing tonight": When(days_ahead=0, part=Part.BEDTIME),
        rf"last thing {EVERY} (?:night|evening)": When(unit=Unit.DAY, part=Part.BEDTIME),
        rf"first thing {EVERY} morning": When(unit=Unit.DAY, part=Part.BREAKFAST),
        rf"first thing {TOMORROW} morning": When(days_ahead=1, part=Part.BREAKFAST),
        r"first thing(?: in the morning)?": When(part=Part.BREAKFAST),
        r"before (?:i go to )?(?:bed|sleep)": When(part=Part.BEDTIME),
        r"(?:at )?(?:this|the same|same) time(?= (?:tomorrow|next|on|in) ?)": When(same_time=True),
        r"mornings? (?:and|&) (?:evening|night)s?|am (?:and|&) pm": chosen_hours(8, 20),
        r"morning,? (?:noon|midday|lunch(?:time)?|afternoon),? (?:and|&) (?:evening|night)": chosen_hours(8, 13, 19),
    }
)
grammar.words({r"(?:at )?(?:this|the same|same) time|(?:the )?same (?:slot|hour)": When(same_time=True)}, weak=True)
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
    rf"(?<!\b(?:for|every) ){SPAN} (?:from|after){A_DAY_FOLLOWS}",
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


@rule(rf"{SPAN} {BEFORE}", rf"{SPAN}(?:'s?)? (?:advance )?(?:warning|notice|heads[- ]up)")
def lead(match: Match) -> When:
    """ "A day and an hour before" is two warnings; "an hour and ten minutes before" is one."""
    first, *more = (as_timedelta(_one_span(one)) for one in _ONE_SPAN.finditer(match["span"]))
    if more and first >= timedelta(days=1):
        return When(lead=first, more_leads=tuple(When(lead=each) for each in more))
    return When(lead=as_timedelta(_span(match)[0]))


@rule(rf"(?P<minutes>[1-9][05]|5|five|ten|fifteen|twenty|thirty) {BEFORE}(?! ?\w)", marked=True)
def lead_in_minutes(match: Match) -> When:
    return When(lead=timedelta(minutes=numbers.english(match["minutes"])))


grammar.words(
    {
        r"in a (?:bit|little while|while|moment|sec|minute or two)|shortly": When(delay=timedelta(minutes=15)),
        r"(?:the )?day before|the previous day": When(lead=timedelta(days=1)),
        r"(?:the )?(?:night|evening) before|the previous (?:night|evening)": When(lead=timedelta(days=1), eve=True),
        r"the morning before": When(lead=timedelta(days=1), part=Part.MORNING),
        r"the afternoon before": When(lead=timedelta(days=1), part=Part.AFTERNOON),
        r"the week before": When(lead=timedelta(days=7)),
        r"the month before": When(lead=timedelta(days=30)),
        rf"the day after{A_DAY_FOLLOWS}": When(later=relativedelta(days=1)),
    }
)
grammar.words(
    {
        r"later(?: on)?": When(delay=timedelta(hours=1)),
        r"on the day(?: itself| of)?(?= ?$|[,.]| at | and )": When(lead=timedelta()),
        r"(?:on )?(?:the morning of|that morning|the morning itself)(?! the| \d)": When(
            lead=timedelta(), part=Part.MORNING
        ),
    },
    weak=True,
)
grammar.words(
    {
        r"(?:right |again |one )?(?:at the (?:actual )?(?:start(?: time)?|time)(?: itself)?|on the dot|on time"
        r"|(?:when|as) (?:it|they) (?:actually )?(?:start|begin|open|kick)s?(?: off)?|when it'?s time|at kick-?off)"
        r"(?! of| ?\d)": When(lead=timedelta())
    },
    marked=True,
)
grammar.words(
    {r"(?:in )?a (?:bit|mo|min|tick|jiffy|few|while|sec)|soon": When(delay=timedelta(minutes=15))}, marked=True
)


@rule(rf"(?:(?:for|during|over) )?(?:(?:the )?(?:next|coming) |another )?{SPAN}(?: more)?", weak=True)
def lasting(match: Match) -> When:
    return When(lasting=_span(match)[0])


@rule(
    rf"for (?:the next |another )?(?P<n>\d\d?|{EN_NUMBER})(?: more)? (?P<part>night|morning|evening)s"
    r"(?: running| in a row)?",
    weak=True,
)
def lasting_nights(match: Match) -> When:
    return When(lasting=span_of(numbers.english(match["n"]), "days"))


@rule(r"(?:for|in|over|within) the next (?P<unit>hour|day|week|fortnight|month|year)", marked=True)
def lasting_one(match: Match) -> When:
    return When(lasting=span_of(2 if match["unit"] == "fortnight" else 1, UNIT_OF[match["unit"]]))


# Repeats


@rule(r"q(?P<n>\d\d?)h", rf"(?P<n>\d\d?|{EN_NUMBER})[ -]hourly")
def every_so_many_hours(match: Match) -> When:
    return When(unit=Unit.HOUR, interval=numbers.english(match["n"]))


@rule(rf"{EVERY} (?P<n>third|3rd|fourth|4th|2nd) (?P<unit>day|week|month)(?! of)")
def every_nth_unit(match: Match) -> When | None:
    return each(span_of(numbers.english(match["n"]), UNIT_OF[match["unit"]]), by_clock=False)


@rule(rf"(?:once )?{EVERY} {SPAN}")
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


@rule(rf"{TIMES} (?:a|an|per|each|every) (?P<unit>hour|day|week|month|year)", rf"{TIMES} ?(?P<unit>daily|weekly)")
def several_times(match: Match) -> When | None:
    times = {"once": 1, "twice": 2, "thrice": 3}.get(match["times"])
    times = times or numbers.english(match["times"].removesuffix("times").removesuffix("x").strip())
    return times_per(times, {"daily": "days", "weekly": "weeks"}.get(match["unit"]) or UNIT_OF[match["unit"]])


grammar.words({word: times_per(times, "days") or When() for word, times in DOSES_A_DAY.items()}, marked=True)


@rule(
    rf"(?:except|excluding|but not|apart from)(?: on| for)? "
    rf"(?P<days>{WEEKDAY}s?(?:{AND}{WEEKDAY}s?){{0,5}}|(?:the )?weekends?)"
)
def excepting(match: Match) -> When:
    return When(except_on=_weekdays(match["days"]) or WEEKEND)


@rule(rf"(?:for )?{SPAN} (?:in a row|straight|running)")
def days_running(match: Match) -> When:
    return When(every=True, lasting=_span(match)[0])


grammar.words(
    {
        r"(?:except|excluding|(?:but )?not|skip(?:ping)?)(?: on| for)?(?: bank| public)? holidays": When(workdays=True),
        r"(?:except|excluding|(?:but )?not)(?: on)? weekdays": When(except_on=WORKING_WEEK),
    },
    weak=True,
)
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
grammar.words({rf"(?:{word})(?:{NOTHING_COUNTED}|(?= \d| reminder| from ))": when for word, when in ADVERBS.items()})
grammar.words(ADVERBS | {r"all the days|all days": When(unit=Unit.DAY)}, marked=True)
grammar.words(
    {
        rf"(?:{EVERY} |on )(?:work|working|business) ?days?|workdays": When(unit=Unit.DAY, workdays=True),
        rf"{EVERY} week ?day|weekdays|weekday(?= (?:morning|evening|night)s)": When(every=True, weekdays=WORKING_WEEK),
        rf"{EVERY} weekend": When(every=True, weekdays=WEEKEND[:1]),
        rf"(?:{EVERY} other|alternate) weekends?": When(unit=Unit.WEEK, interval=2, weekdays=WEEKEND[:1]),
        r"alternate days": When(unit=Unit.DAY, interval=2),
        r"alternate weeks|once a fortnight": When(unit=Unit.WEEK, interval=2),
        rf"{EVERY} school ?day|school ?days": When(every=True, weekdays=WORKING_WEEK),
        rf"{EVERY} week ?night|week ?nights": When(every=True, weekdays=WORKING_WEEK, part=Part.NIGHT),
        rf"{EVERY} school night|school nights": When(every=True, weekdays=(0, 1, 2, 3, 6), part=Part.NIGHT),
        r"weekends|weekend(?= (?:morning|evening|night)s)": When(every=True, weekdays=WEEKEND),
        rf"(?:{EVERY}|once a) quarter(?! (?:of an )?hour)": When(unit=Unit.MONTH, interval=3),
        r"every half[- ]hour": When(unit=Unit.MINUTE, interval=30),
    }
)
grammar.words({EVERY: When(every=True), r"the month|(?<=of )month": When()}, weak=True)


def count(match: Match) -> When:
    return When(count=numbers.english(_group(match, "n") or "1"))


rule(rf"(?:for )?(?P<n>\d{{1,3}}|{EN_NUMBER})(?: more)? {OCCASIONS}(?: in (?:all|total)| total| more)?", weak=True)(
    count
)
rule(
    rf"(?:the )?next(?: (?P<n>\d|{EN_DIGIT}))?(?: {OCCASIONS})?$",
    r"(?:just )?this (?:one|time|once)",
    marked=True,
)(count)
