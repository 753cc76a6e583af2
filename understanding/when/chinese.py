"""Chinese time expressions, with the Cantonese ways of telling the time."""

from dataclasses import replace
from datetime import timedelta

from dateutil.relativedelta import relativedelta

from domain.calendars import SOLAR_TERMS
from domain.recurrence import Unit
from understanding.text import Match, any_of, pattern
from understanding.when.chinese_words import (
    AND,
    DAYS,
    EVERYDAY_TERMS,
    FESTIVALS,
    HOUR,
    LOOSE_PARTS,
    LUNAR_MONTHS,
    MINUTE,
    MONTH,
    MONTH_EDGES,
    NOT_A_LABEL,
    NOT_BEFORE_AN_HOUR,
    NOT_POINTS,
    OCCASIONS,
    OCLOCK,
    ONE_SPAN,
    PART,
    PARTS,
    REMIND,
    ROUTINES,
    SHORT_DAYS,
    SHORT_PARTS,
    SPAN,
    UNIT_OF,
    VERB,
    WEEK,
    WEEKDAYS,
    WHICH,
    YEAR,
    YEARS,
    N,
)
from understanding.when.numbers import ZH_DIGIT, ZH_NUMBER, chinese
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

grammar = Grammar()
rule = grammar.rule

_ONE_SPAN = pattern(ONE_SPAN)


def _weekday(word: str) -> int:
    return 6 if word in "日天" else chinese(word) - 1


def _weekdays(match: Match) -> tuple[int, ...]:
    return tuple(sorted(set(map(_weekday, match.captures("day")))))


def _ahead(match: Match) -> int | None:
    which = match.groupdict().get("which")
    return which.count("下") - which.count("上") if which else None


def _span(match: Match) -> tuple[relativedelta, bool]:
    """The length, and whether it is counted on the clock."""
    total, by_clock = relativedelta(), False
    for one in _ONE_SPAN.finditer(match["span"]):
        words, unit = one["amount"], UNIT_OF[one["unit"]]
        amount = {"半": 0.5, "几": 3, "个把": 1}.get(words) or (float(words) if "." in words else chinese(words))
        amount += 0.5 * bool(one["half"])
        total += span_of(amount * 15, "minutes") if unit == "quarters" else span_of(amount, unit)
        by_clock |= unit in ("seconds", "minutes", "quarters", "hours")
    return total, by_clock


def _month(words: str) -> int:
    return {"元": 1, **LUNAR_MONTHS}.get(words) or chinese(words)


# Days


@rule(rf"(?<![之以然最目提当如聪说证表发透文光])(?P<day>{any_of(DAYS)})(?!之后》)")
def relative_day(match: Match) -> When:
    return When(days_ahead=DAYS[match["day"]])


@rule(r"(?<![之以然最饭班说证表])(?P<day>[昨今明听])儿?(?P<part>[早朝晨晚夜])(?:上|间|里)?")
def day_and_part(match: Match) -> When:
    return When(days_ahead=SHORT_DAYS[match["day"]], part=SHORT_PARTS[match["part"]])


@rule(
    r"(?P<part>[早晚])(?<=(?:周|星期|礼拜)[一二三四五六日天][早晚]|[号天][早晚])(?![上晨间点些一到退饭餐会安自])",
    weak=True,
)
def short_part(match: Match) -> When:
    return When(part=SHORT_PARTS[match["part"]])


grammar.words(
    {
        "后[晚夜]": When(days_ahead=2, part=Part.NIGHT),
        "明后两?天": When(days_ahead=1, until=When(days_ahead=2)),
        "今明两?天": When(days_ahead=0, until=When(days_ahead=1)),
        "下半个?月": When(monthdays=(16,)),
        "(?<![到至])(?:第二天|次日)|转天|明(?![年天日儿])": When(days_ahead=1),
        "今(?![年天日儿])": When(days_ahead=0),
        "三十儿|三十(?=[晚上下中那])|年前": When(festival="lunar_new_years_eve"),
        "过完年|过了年|年后(?!初)": When(lunar=True, month=1, monthdays=(8,)),  # the first day back at work
    },
    marked=True,
)


@rule(rf"(?:(?<!一|[马晚早路]){WHICH})?{WEEKDAYS}")
def weekdays(match: Match) -> When:
    return When(weekdays=_weekdays(match), weeks_ahead=_ahead(match))


@rule(
    rf"(?:{WHICH}|(?P<every>每个?))?{WEEK}(?P<first>[一二三四五六日1-7])[到至~-]{WEEK}?(?P<last>[一二三四五六日天1-7])"
)
def span_of_weekdays(match: Match) -> When:
    days = weekday_range(_weekday(match["first"]), _weekday(match["last"]))
    every = bool(match["every"]) or (len(days) >= 5 and not match["which"])
    return When(weekdays=days, weeks_ahead=_ahead(match), every=every or None)


@rule(rf"(?<!一|[马晚早路]){WHICH}{WEEK}(?![会报刊年边围])")
def week(match: Match) -> When:
    return When(weeks_ahead=_ahead(match))


@rule(rf"{WHICH}{WEEK}(?P<edge>初|中(?!午))")
def stretch_of_week(match: Match) -> When:
    return When(weeks_ahead=_ahead(match), weekdays=(0 if match["edge"] == "初" else 2,))


@rule(rf"(?:{WHICH})?周末")
def weekend(match: Match) -> When:
    return When(weekend=True, weeks_ahead=_ahead(match))


@rule(
    rf"(?:{WHICH})?月(?P<edge>{any_of(MONTH_EDGES)})(?!午|(?<=初){ZH_DIGIT}(?![点号]))", rf"(?<!一){WHICH}月(?![饼报])"
)
def month_from_now(match: Match) -> When:
    edge = match.groupdict().get("edge")
    return When(months_ahead=_ahead(match), monthdays=(MONTH_EDGES[edge],) if edge else ())


@rule(rf"(?P<year>{any_of(YEARS)})(?P<end>年?[底末])?", YEAR, "年(?P<end>[底末])")
def year(match: Match) -> When:
    words = match.groupdict().get("year")
    day = on(12, 31) if match.groupdict().get("end") else When()
    if words is None or words in YEARS:
        return replace(day, years_ahead=YEARS.get(words or ""))
    return When(year=chinese(words) if len(words) > 2 else 2000 + int(words))


@rule(
    rf"(?:阳历|公历)?{MONTH} ?(?:(?P<day>{N}) ?[号日]|(?P<day>{N})(?![点时个:])"
    rf"|的?(?P<edge>{any_of(MONTH_EDGES)})(?!午))?",
    r"(?<![\d.])(?P<month>1[0-2]|0?[1-9])[./](?P<day>\d\d?)[号日]",
    r"^(?P<month>1[0-2]|[1-9])\.(?P<day>3[01]|[12]\d|[1-9])(?= ?[交去买取还开要提记给上下晚前之])",
)
def date(match: Match) -> When:
    edge = match.groupdict().get("edge")
    days = (chinese(match["day"]),) if match["day"] else (MONTH_EDGES[edge],) if edge else ()
    return When(month=_month(match["month"]), monthdays=days)


@rule(rf"(?<![第十\d])(?:(?P<day>{N})[号日]?{AND}){{0,3}}(?P<day>{N}) ?[号日]{NOT_A_LABEL}(?![后内]|之[后内]|{N}次)")
def monthdays(match: Match) -> When | None:
    days = tuple(map(chinese, match.captures("day")))
    return When(monthdays=days) if all(1 <= day <= 31 for day in days) else None


LUNAR_DAY = rf"初?(?P<day>{N})[号日]?"


@rule(
    rf"(?:农历|阴历|旧历)的?(?P<leap>闰)?(?P<month>[正冬腊]|{N})月{LUNAR_DAY}",
    rf"(?P<leap>闰)?(?P<month>[正冬腊]|{N}(?=月[初廿]))月{LUNAR_DAY}",
    rf"(?P<leap>闰)(?P<month>{N})月{LUNAR_DAY}",
)
def lunar_date(match: Match) -> When:
    month = _month(match["month"]) * (-1 if match["leap"] else 1)
    return When(lunar=True, month=month, monthdays=(chinese(match["day"]),))


def day_of_lunar_month(match: Match) -> When:
    return When(lunar=True, monthdays=tuple(map(chinese, match.captures("day"))), months_ahead=_ahead(match))


EARLY_DAY = rf"初(?P<day>十|{ZH_DIGIT})"
rule(rf"{WHICH}月的?{EARLY_DAY}(?![点号])")(day_of_lunar_month)
rule(rf"{EARLY_DAY}(?:{AND}?(?:{EARLY_DAY}|(?P<day>十五)(?![点号]))){{0,3}}", marked=True)(day_of_lunar_month)


@rule(rf"^(?P<day>(?:二?十|廿){ZH_DIGIT}|三十一)(?<!^十[一二])(?=$|那天|{PART})", marked=True)
def bare_monthday(match: Match) -> When:
    return When(monthdays=(chinese(match["day"]),))


@rule(rf"(?P<n>{N})个工作日[之以]?[后内]")
def workdays_from_now(match: Match) -> When:
    return When(days_ahead=1, workdays=True, nth=chinese(match["n"]))


@rule(rf"(?:大?年后?|过年|春节)初(?P<day>十|{ZH_DIGIT})")
def day_of_new_year(match: Match) -> When:
    return When(lunar=True, month=1, monthdays=(chinese(match["day"]),))


@rule(
    rf"(?:(?P<every>每个?月|每?逢)的?)?(?:农历|阴历)(?P<every>每个?月)?{LUNAR_DAY}(?:{AND}?{LUNAR_DAY})?",
    rf"(?P<every>每个?月|每逢)(?=初){LUNAR_DAY}(?:{AND}?{LUNAR_DAY})?",
)
def lunar_day(match: Match) -> When:
    days = tuple(map(chinese, match.captures("day")))
    return When(lunar=True, monthdays=days, unit=Unit.MONTH if match["every"] else None)


@rule(
    rf"(?:第(?P<nth>[一二三四五1-5])|最后一|倒数第(?P<back>[一二三1-3]))个?(?:{WEEK}(?P<day>[一二三四五六日天])|工作日)",
    rf"(?:最后一|倒数第(?P<back>{N}))(?P<monthday>天)",
    rf"第(?P<nth>[一二三四1-4])个?{AND}(?=第?[二三四五2-5]个?{WEEK}(?P<day>[一二三四五六日天]))",
)
def nth_day(match: Match) -> When:
    found = match.groupdict()
    nth = chinese(match["nth"]) if found.get("nth") else -chinese(match["back"] or "1")
    if found.get("monthday"):
        return When(monthdays=(nth,))
    return When(nth=nth, weekdays=_weekdays(match)) if match["day"] else When(nth=nth, workdays=True)


@rule(rf"(?<=月份?的?)(?:第(?P<nth>[一二三四1-4])|最后一)个?{WEEK}(?![一二三四五六日天末])")
def week_of_month(match: Match) -> When:
    return When(monthdays=(7 * chinese(match["nth"]) - 6 if match["nth"] else -7,))


@rule(rf"(?<=[年月]的?)第(?P<n>{ZH_NUMBER})天")
def day_by_count(match: Match) -> When | None:
    if "." in match["n"]:
        return None
    of_month = "月" in match.string[max(0, match.start() - 2) : match.start()]
    return When(monthdays=(chinese(match["n"]),)) if of_month else When(yearday=chinese(match["n"]))


grammar.words({f"(?:{name})(?:假期|长假)?": day for name, day in FESTIVALS.items()})
grammar.words({f"{term}节?": When(festival=term) for term in SOLAR_TERMS if term not in EVERYDAY_TERMS})
grammar.words(
    {f"{term}(?:节气|那天)": When(festival=term) for term in EVERYDAY_TERMS}
    | {"元宵(?=那天|晚)": When(festival="lantern")}
)
grammar.words(
    {
        "下一?个工作日": When(workdays=True, days_ahead=1),
        f"下个?{WEEK}的?今天": When(later=relativedelta(weeks=1)),
        "下个?月的?今天": When(later=relativedelta(months=1)),
        "明年的?今[天日]": When(later=relativedelta(years=1)),
    }
)


# Times of day


def clock(match: Match) -> When:
    found = {name: words for name, words in match.groupdict().items() if words}
    minute = 30 if "half" in found else 15 * chinese(found.get("quarters", "0")) + 5 * chinese(found.get("fives", "0"))
    minute += chinese(found.get("minute", "0"))
    if "to" in found:
        minute = -15 if found["to"] == "一刻" else -chinese(found["to"])
    hour = chinese(found["hour"])
    part = PARTS.get(found.get("part", "")) or SHORT_PARTS.get(found.get("part", ""))
    return When(clocks=(Clock(hour, minute, part, exact=hour > 12 or found["hour"][0] in "0零"),))


rule(
    rf"{PART}的? ?{HOUR}{OCLOCK}",
    rf"(?:{PART}|(?<![周期拜第十]))(?=一两|两三|三四|四五|五六|六七|七八|八九)(?P<hour>.).点钟?{NOT_POINTS}",
    rf"(?P<part>[早晚])(?!一点){HOUR}{OCLOCK}",
    rf"{NOT_BEFORE_AN_HOUR}(?!一[点时]|{N}时|{N}:){HOUR}{OCLOCK}",
    rf"(?<![\d.十]){HOUR}(?:点钟|[点时](?={MINUTE}))(?:{MINUTE})?",
    rf"(?<![\d.])(?=\d){HOUR}时(?![候间期代尚])",
    rf"{NOT_BEFORE_AN_HOUR}(?<![早晚])(?P<hour>一)点(?=提醒|叫|喊|开会|的时候)",
    rf"(?:{PART}的?)?差(?P<to>{N}|一刻)分?钟?到?{HOUR}点钟?",
)(clock)
rule(rf"{NOT_BEFORE_AN_HOUR}(?<![^今明][早晚]){HOUR}{OCLOCK}", weak=True)(clock)
rule(
    rf"(?P<part>[早晚]|{any_of(PARTS)}){HOUR}(?:(?P<half>半)|(?![\d点时:.个分天周小刻号次顿十]|[起直定共]|[ap]m))",
    rf"^(?P<hour>十[一二]?|两|{ZH_DIGIT})$",
    rf"(?<![\d第]){HOUR}点钟?",
    marked=True,
)(clock)


@rule(rf"差(?P<to>{N}|一刻)分?钟?$", marked=True)
def to_some_hour(match: Match) -> When:
    return When(clocks=(Clock(SOME_HOUR, -15 if match["to"] == "一刻" else -chinese(match["to"])),))


@rule(rf"早晚各?{HOUR}点(?P<half>半)?(?:各一[次遍])?")
def morning_and_evening_at(match: Match) -> When:
    at = Clock(chinese(match["hour"]), 30 * bool(match["half"]))
    return When(clocks=(replace(at, part=Part.MORNING), replace(at, part=Part.NIGHT)))


@rule(rf"(?<!一(?=下午|上午|晚上)(?<![周期拜十月]一)){PART}(?!好|茶)")
def part_of_day(match: Match) -> When:
    return When(part=PARTS[match["part"]])


grammar.words({"早中晚(?:各一[次遍])?": chosen_hours(8, 13, 19), "早晚(?:各一[次遍])?": chosen_hours(8, 20)}, weak=True)
grammar.words({"(?:这个?|同一)(?:时候|时间|点儿?)": When(same_time=True), "白天": When()}, weak=True)
grammar.words({"整点": When(clocks=(Clock(SOME_HOUR),)), "半点$": When(clocks=(Clock(SOME_HOUR, 30),))}, marked=True)
grammar.words({"老时间|原来的时间|时间不变": When(same_time=True)}, marked=True)
grammar.words({f"(?:{words})(?![点些一于])": When(part=part) for words, part in LOOSE_PARTS.items()}, marked=True)
grammar.words({words: chosen_time(*at) for words, at in ROUTINES.items()}, marked=True)


# Delays and lead times


@rule(
    rf"(?<![第\d])(?:再?过|再等|等)?{SPAN}(?:左右)?[之以过]?[后内]",
    rf"(?<![不超经错])(?:再?过个?|再等){SPAN}",
    rf"(?<=计时|定时){SPAN}|{SPAN}(?=的?(?:闹钟|倒?计时))",
)
def delay(match: Match) -> When:
    span, by_clock = _span(match)
    return after(span, by_clock=by_clock)


@rule(rf"(?<![第\d]){SPAN}[之以]?前")
def ago(match: Match) -> When:
    span, by_clock = _span(match)
    return after(-span, by_clock=by_clock)


def lead(match: Match) -> When:
    return When(lead=as_timedelta(_span(match)[0]))


rule(
    rf"(?:提前|提早|(?<![目以之从])前)个?{SPAN}",
    rf"早个?{SPAN}(?=先?{REMIND})",
    rf"(?<=提前(?:[^,。点]{{1,4}}[天周时钟月期]{AND}){{1,3}}){SPAN}",
)(lead)
rule(rf"(?:早|[之以]前|倒数)个?{SPAN}", marked=True)(lead)


@rule(rf"(?P<n>{N})个字(?:[之以]?后)?", marked=True)
def delay_in_fives(match: Match) -> When:
    """Cantonese counts the figures on the dial."""
    return When(delay=timedelta(minutes=5 * chinese(match["n"])))


@rule(rf"后{SPAN}", weak=True)
def days_after(match: Match) -> When | None:
    span, by_clock = _span(match)
    return None if by_clock else When(later=span)


grammar.words(
    {
        "(?:提?前一|头一?)天?晚上?": When(lead=timedelta(days=1), eve=True),
        f"头一天|头天(?={PART}|{REMIND})": When(lead=timedelta(days=1)),
    }
)
grammar.words({"(?<![号日节一二三四五六]的?)当[天日]": When(lead=timedelta())}, weak=True)
grammar.words(
    {
        "头天": When(lead=timedelta(days=1)),
        "到点儿?了?|到时间了?|[准正]点|准时|开[始场抢]的?时候?": When(lead=timedelta()),
        "当晚": When(lead=timedelta(), part=Part.NIGHT),
        "[过等待]一?[会哈下阵]儿?子?|一会儿?|一阵间?|阵间|稍后|稍等": When(delay=timedelta(minutes=15)),
        "[晚迟]一?[点些]儿?|回头|迟啲": When(delay=timedelta(hours=1)),
    },
    marked=True,
)
grammar.words(
    {
        "(?:[过等待]一?会儿?|一会儿?|等一?下|稍后)(?=再?(?:提醒|叫|喊|说|$))": When(delay=timedelta(minutes=15)),
        "(?:晚一?[点些]儿?|回头)(?=再?(?:提醒|叫|喊|说|$))": When(delay=timedelta(hours=1)),
    }
)


@rule(rf"(?:连续|持续|坚持|一共|总共|共|接下来|未来)?(?<![了第]){SPAN}", weak=True)
def lasting(match: Match) -> When:
    return When(lasting=_span(match)[0])


@rule(rf"[这呢]{SPAN}(?<=天)", marked=True)
def these_days(match: Match) -> When:
    return When(days_ahead=0, lasting=_span(match)[0])


# Repeats


def every_span(match: Match) -> When | None:
    span, by_clock = _span(match)
    if "隔一" in match[0] and not by_clock:  # 每隔一天 leaves a day out; 每隔三天 is commonly every third
        span *= 2
    return each(span, by_clock=by_clock)


rule(
    rf"每[隔过]?{SPAN}(?:一[次遍回])?",
    rf"(?<![间相])隔{SPAN}(?:一[次回]|(?={VERB}{{1,2}}一[次回]))",
    rf"(?<![第\d前续]){SPAN}(?:一[次回]|(?=(?:{VERB}{{1,2}}|{REMIND}我?)一[次回]))",
)(every_span)
rule(rf"隔{SPAN}(?<=天)", marked=True)(every_span)


@rule(rf"(?:每个?|每逢|逢|(?<![单双])周(?=周)|(?P<other>每?隔一?个?|每两个?))(?:{WEEK}的?(?={WEEK}))?{WEEKDAYS}")
def weekly_on(match: Match) -> When:
    return When(unit=Unit.WEEK, interval=2 if match["other"] else None, weekdays=_weekdays(match))


@rule(r"^每?(?P<day>[一二三四五六])(?:、?(?P<day>[二三四五六日])){2,4}(?![点时号十])", marked=True)
def weekly_by_numbers(match: Match) -> When:
    return When(unit=Unit.WEEK, weekdays=_weekdays(match))


@rule(r"每个?季度?的?(?:(?P<end>[末底]|最后一天)|初|[头第]一天)")
def quarterly_at_edge(match: Match) -> When:
    month, day = (3, -1) if match["end"] else (1, 1)
    return When(unit=Unit.MONTH, interval=3, month=month, monthdays=(day,))


@rule(rf"每个?月的?(?P<edge>{any_of(MONTH_EDGES)})(?!午|[一二三四五六七八九十])")
def monthly_at_edge(match: Match) -> When:
    return When(unit=Unit.MONTH, monthdays=(MONTH_EDGES[match["edge"]],))


def several_times(match: Match) -> When | None:
    return times_per(chinese(match["times"]), UNIT_OF[match["unit"]])


PER = "[每一]个?(?P<unit>天|日|周|星期|礼拜|月|年)"
TIMES = "(?P<times>[一两二三四五1-5])(?:[次遍回]|顿(?!饭))"
rule(f"{PER}{TIMES}", f"{PER}(?={VERB}{{1,2}}(?!一){TIMES})")(several_times)
rule(f"{PER}(?:{VERB}{{1,2}}|{REMIND}我?)(?!一){TIMES}", marked=True)(several_times)


grammar.words(
    {
        "(?:每个?|每周的?|每天|每?逢)?(?:(?:法定)?工作日|上班日|上班的?(?:日子|那几天)|workdays?)(?:每天)?": When(
            unit=Unit.DAY, workdays=True
        ),
        "每个?交易日": When(unit=Unit.DAY, workdays=True, weekdays=WORKING_WEEK),
        "每个?上学日|上学的?日子": When(every=True, weekdays=WORKING_WEEK),
        "每个?周末": When(every=True, weekdays=WEEKEND[:1]),
        "每晚|每夜|晚晚": When(unit=Unit.DAY, part=Part.NIGHT),
        "每早": When(unit=Unit.DAY, part=Part.MORNING),
        "每一?[天日]|天天|见天儿?|日日": When(unit=Unit.DAY),
        "每?隔[天日]": When(unit=Unit.DAY, interval=2),
        "每?隔周": When(unit=Unit.WEEK, interval=2),
        f"每个?{WEEK}": When(unit=Unit.WEEK),
        "每个?月|月月": When(unit=Unit.MONTH),
        "每个?季度": When(unit=Unit.MONTH, interval=3),
        "每年|年年": When(unit=Unit.YEAR),
        "每个?(?:小时|钟头)": When(unit=Unit.HOUR),
        "每分钟": When(unit=Unit.MINUTE),
    }
)


@rule(rf"除了?(?:{WEEKDAYS}|周末)(?:[以之]?外)?", rf"(?:{WEEKDAYS}|周末)除外")
def excepting(match: Match) -> When:
    return When(except_on=_weekdays(match) or WEEKEND)


grammar.words(
    {"除了?(?:法定)?节?假日(?:[以之]?外)?|(?:法定)?节?假日(?:除外|不[用响算]|跳过)": When(workdays=True)}, weak=True
)


@rule(rf"连[续着]{SPAN}(?<=[天日])", rf"连[续着]?{VERB}{SPAN}(?<=[天日])")
def days_running(match: Match) -> When:
    return When(every=True, lasting=_span(match)[0])


grammar.words(
    {"(?:一[日天]|每[天日])?(?:三[顿次],?饭|三餐|每顿饭|每餐)[之以]?后": When(unit=Unit.DAY, clocks=AFTER_MEALS)}
)
grammar.words({"每[个逢]": When(every=True)}, weak=True)


def count(match: Match) -> When:
    return When(count=chinese(match["n"] or "1"))


rule(rf"(?:(?:一共|总共|共){VERB}?|连续|重复|(?<!各)提醒(?!一)|最多|{VERB}满)(?P<n>{N}){OCCASIONS}", weak=True)(count)
rule(
    rf"(?:还(?:[剩有]|[要得]?{VERB})|再(?:来|{VERB}|{REMIND}|[上响])?|剩下?|接下来|最后(?!一))(?P<n>{N}){OCCASIONS}",
    rf"^[下这本](?P<n>{N})?{OCCASIONS}$",
    marked=True,
)(count)
