"""Chinese time expressions, with the Cantonese ways of telling the time."""

from dataclasses import replace
from datetime import timedelta

from dateutil.relativedelta import relativedelta

from domain.calendars import SOLAR_TERMS
from domain.recurrence import Unit
from understanding.text import Match, any_of, pattern
from understanding.when.numbers import ZH_DIGIT, ZH_NUMBER, ZH_UNDER_100, chinese
from understanding.when.phrase import (
    AFTER_MEALS,
    WEEKEND,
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

grammar = Grammar()
rule = grammar.rule

DAYS = {
    "大前天": -3, "前天": -2, "前日": -2, "昨天": -1, "昨日": -1, "昨儿": -1, "寻日": -1, "琴日": -1, "今天": 0,
    "今日": 0, "今儿": 0, "今儿个": 0, "本日": 0, "明天": 1, "明日": 1, "明儿": 1, "明儿个": 1, "听日": 1,
    "后天": 2, "后日": 2, "大后天": 3, "大后日": 3, "大大后天": 4,
}  # fmt: skip
SHORT_DAYS = {"昨": -1, "今": 0, "明": 1, "听": 1, "后": 2}
SHORT_PARTS = {"早": Part.MORNING, "朝": Part.MORNING, "晨": Part.MORNING, "晚": Part.NIGHT, "夜": Part.NIGHT}
PARTS = {
    "凌晨": Part.SMALL_HOURS, "清晨": Part.DAWN, "清早": Part.DAWN, "一大早": Part.DAWN, "大清早": Part.DAWN,
    "一早": Part.BREAKFAST, "早上": Part.MORNING, "早晨": Part.MORNING, "上午": Part.MORNING,
    "朝早": Part.MORNING, "上昼": Part.MORNING, "中午": Part.NOON, "正午": Part.NOON, "晌午": Part.NOON,
    "午间": Part.NOON, "下午": Part.AFTERNOON, "午后": Part.AFTERNOON, "下昼": Part.AFTERNOON,
    "晏昼": Part.AFTERNOON, "下班前": Part.CLOSE_OF_BUSINESS, "下班之前": Part.CLOSE_OF_BUSINESS,
    "傍晚": Part.DUSK, "黄昏": Part.DUSK, "晚上": Part.NIGHT, "晚间": Part.NIGHT, "夜晚": Part.NIGHT,
    "夜里": Part.BEDTIME, "夜间": Part.BEDTIME, "深夜": Part.BEDTIME, "睡前": Part.BEDTIME,
    "睡觉前": Part.BEDTIME, "半夜": Part.MIDNIGHT, "午夜": Part.MIDNIGHT,
}  # fmt: skip
UNIT_OF = {
    "秒": "seconds", "秒钟": "seconds", "分": "minutes", "分钟": "minutes", "刻钟": "quarters", "小时": "hours",
    "钟头": "hours", "钟": "hours", "天": "days", "日": "days", "周": "weeks", "星期": "weeks", "礼拜": "weeks",
    "月": "months", "年": "years",
}  # fmt: skip
YEARS = {"前年": -2, "去年": -1, "今年": 0, "明年": 1, "来年": 1, "后年": 2}
LUNAR_MONTHS = {"正": 1, "冬": 11, "腊": 12}
MONTH_EDGES = {"初": 1, "头": 1, "上旬": 1, "中": 15, "中旬": 15, "下旬": 21, "底": -1, "末": -1, "尾": -1}
FESTIVALS = {
    "元旦节?|阳历新年": on(1, 1),
    "(?:西洋)?情人节": on(2, 14),
    "女生节": on(3, 7),
    "(?:国际)?(?:三八)?(?:劳动)?妇女节|三八节|女神节": on(3, 8),
    "植树节": on(3, 12),
    "白色情人节": on(3, 14),
    "(?:国际|世界)?消费者(?:权益)?日": on(3, 15),
    "愚人节": on(4, 1),
    "(?:世界)?地球日": on(4, 22),
    "(?:五一)?(?:国际)?劳动节|五一(?![点时十百千万])节?": on(5, 1),
    "(?:五四|中国)?青年节": on(5, 4),
    "(?:国际)?护士节": on(5, 12),
    "(?:六一)?(?:国际)?儿童节|(?<![周期拜十])六一(?![点时十百千万起])": on(6, 1),
    "建党节|香港回归纪念日": on(7, 1),
    "(?:八一)?建军节": on(8, 1),
    "教师节": on(9, 10),
    "国庆节?|十一(?=假期|长假|放假|黄金周)": on(10, 1),
    "万圣节(?:前夜)?|万圣夜": on(10, 31),
    "双十一|双11|光棍节": on(11, 11),
    "双十二|双12": on(12, 12),
    "澳门回归纪念日": on(12, 20),
    "平安夜|圣诞夜": on(12, 24),
    "圣诞(?!树|老人|礼物|卡)节?|耶诞节": on(12, 25),
    "跨年夜": on(12, 31),
    "除夕夜?|大?年三十|大年夜": When(festival="lunar_new_years_eve"),
    "春节|新春|农历新年|过年": When(festival="lunar_new_year"),
    "元宵节|上元节": When(festival="lantern"),
    "端午节?": When(festival="dragon_boat"),
    "七夕节?": When(festival="qixi"),
    "中元节": When(festival="ghost"),
    "中秋节?": When(festival="mid_autumn"),
    "重阳节?": When(festival="double_ninth"),
    "腊八(?!粥|蒜)节?": When(festival="laba"),
    "小年(?!轻)夜?": When(festival="little_new_year"),
    "复活节": When(festival="easter"),
    "母亲节": When(festival="mothers"),
    "父亲节": When(festival="fathers"),
    "感恩节": When(festival="thanksgiving"),
    "黑色星期五|黑五": When(festival="black_friday"),
}
# These solar terms are also weather, or names.
EVERYDAY_TERMS = ("雨水", "小雪", "大雪", "小满", "白露")

N = ZH_UNDER_100
WEEK = "(?:周|星期|礼拜)"
AND = "(?:[、,和跟及与]|还有|以及)"
NOT_COUNTING = "(?![点时次个天周分号]|十[点分]|下(?!午|班)|起|定|直|大?早)"
FIRST_WEEKDAY = "(?P<day>[一二三四五六日天七]|[1-7](?![点时:]))(?!次)"
WEEKDAYS = (
    rf"{WEEK}{FIRST_WEEKDAY}(?:{AND}?{WEEK}(?P<day>[一二三四五六日天])|{AND}?(?P<day>[一二三四五六日]){NOT_COUNTING})"
    "{0,6}"
)
WHICH = "(?P<which>下{1,3}|上{1,2}|这|本|今|呢)一?个?"
PART = rf"(?P<part>{any_of(PARTS)})"
YEAR = r"(?P<year>(?<!\d)(?:19|2[01])\d\d|[二两][零0][零一二三四五六七八九]{2}|(?<!\d)[23]\d(?=年\d\d?月)) ?年"
MONTH = r"(?P<month>(?<!\d)\d{1,2}|十[一二三]?|[一二三四五六七八九元]) ?月份?"
NOT_A_LABEL = (
    "(?!线|楼|电池|门|房|床|桌|馆|院|车|口|位|店|厅|窗|柜|键|选手|航站|站台|会议室|教室|元|游|本|料|出口|坑|机)"
)
ONE_SPAN = (
    rf"(?P<amount>{ZH_NUMBER}|半|几)(?:(?<=[一两三四五六七])[两三四五六七八])? ?(?P<measure>个)?(?P<half>半)?多?个?"
    r"(?P<unit>秒钟?|分钟?|刻钟|小时|钟头|(?<=[个半])钟|天|日(?=[后内之以])|周|星期|礼拜|(?<=[个半多俩仨])月|年)(?P<half>半)?"
)
SPAN = rf"(?P<span>{ONE_SPAN}(?:[零又]?{ONE_SPAN}){{0,2}})"
HOUR = rf"(?P<hour>{N}) ?"
MINUTE = (
    rf"(?:(?P<half>半)|(?P<quarters>[一三13])刻|[搭踏](?P<fives>{N})|(?P<fives>{N})个字|差(?P<to>{N}|一刻)分?"
    rf"|[过零]?(?P<minute>{N}) ?分(?:{N}秒)?|(?P<minute>\d\d(?!\d)|[二三四五]?十{ZH_DIGIT}?|零{ZH_DIGIT})(?![个块元号])"
    rf"|(?P<fives>{ZH_DIGIT})$|整|正)"
)
# 三点建议 is three points, 三点五公斤 a decimal, and 早一点 "a bit earlier".
NOT_POINTS = (
    r"(?!(?<=一点)[点滴]|[儿心赞评击]|建议|意见|要求|原因|想法|看法|感想|体会|内容|注意|理由|问题|好处|不同|区别|水(?!果)"
    r"|[\d零一二三四五六七八九]{1,2}(?:[公千毫厘]?[斤克米升里]|[倍万亿元块度折寸%]))"
)
OCLOCK = (
    rf"(?:(?:点钟?|时(?![候间期代尚]))(?: ?{MINUTE}|{NOT_POINTS})多?钟?|:(?P<minute>\d\d)(?::\d\d)?(?![\d ]?[ap]m?\b))"
)
NOT_BEFORE_AN_HOUR = "(?<![第这那有差好快慢多少大小高低轻重几十\\d.])"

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
        amount = {"半": 0.5, "几": 3}.get(words) or (float(words) if "." in words else chinese(words))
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


@rule(rf"(?:{WHICH})?周末")
def weekend(match: Match) -> When:
    return When(weekend=True, weeks_ahead=_ahead(match))


@rule(rf"(?:{WHICH})?月(?P<edge>{any_of(MONTH_EDGES)})(?!午)", rf"(?<!一){WHICH}月(?![饼报])")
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


@rule(rf"大?年初(?P<day>十|{ZH_DIGIT})")
def day_of_new_year(match: Match) -> When:
    return When(lunar=True, month=1, monthdays=(chinese(match["day"]),))


@rule(
    rf"(?:农历|阴历)(?P<every>每个?月)?{LUNAR_DAY}(?:{AND}?{LUNAR_DAY})?",
    rf"(?P<every>每个?月|每逢)(?=初){LUNAR_DAY}(?:{AND}?{LUNAR_DAY})?",
)
def lunar_day(match: Match) -> When:
    days = tuple(map(chinese, match.captures("day")))
    return When(lunar=True, monthdays=days, unit=Unit.MONTH if match["every"] else None)


@rule(
    rf"(?:第(?P<nth>[一二三四五1-5])|最后一|倒数第(?P<back>[一二三1-3]))个?(?:{WEEK}(?P<day>[一二三四五六日天])|工作日)",
    rf"(?:最后一|倒数第(?P<back>{N}))(?P<monthday>天)",
)
def nth_day(match: Match) -> When:
    found = match.groupdict()
    nth = chinese(match["nth"]) if found.get("nth") else -chinese(match["back"] or "1")
    if found.get("monthday"):
        return When(monthdays=(nth,))
    return When(nth=nth, weekdays=_weekdays(match)) if match["day"] else When(nth=nth, workdays=True)


@rule(rf"(?<=[年月]的?)第(?P<n>{ZH_NUMBER})天")
def day_by_count(match: Match) -> When | None:
    if "." in match["n"]:
        return None
    of_month = "月" in match.string[max(0, match.start() - 2) : match.start()]
    return When(monthdays=(chinese(match["n"]),)) if of_month else When(yearday=chinese(match["n"]))


grammar.words(FESTIVALS)
grammar.words({f"{term}节?": When(festival=term) for term in SOLAR_TERMS if term not in EVERYDAY_TERMS})
grammar.words(
    {f"{term}(?:节气|那天)": When(festival=term) for term in EVERYDAY_TERMS}
    | {"元宵(?=那天|晚)": When(festival="lantern")}
)
grammar.words({"下一?个工作日": When(workdays=True, days_ahead=1)})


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
    rf"(?P<part>[早晚])(?!一点){HOUR}{OCLOCK}",
    rf"{NOT_BEFORE_AN_HOUR}(?!一[点时]|{N}时|{N}:){HOUR}{OCLOCK}",
    rf"(?<![\d.十]){HOUR}(?:点钟|[点时](?={MINUTE}))(?:{MINUTE})?",
    rf"(?<![\d.])(?=\d){HOUR}时(?![候间期代尚])",
    rf"{NOT_BEFORE_AN_HOUR}(?<![早晚])(?P<hour>一)点(?=提醒|叫|喊|开会|的时候)",
    rf"差(?P<to>{N}|一刻)分?钟?{HOUR}点",
)(clock)
rule(rf"{NOT_BEFORE_AN_HOUR}(?<![^今明][早晚]){HOUR}{OCLOCK}", weak=True)(clock)


@rule(rf"(?<!一(?=下午|上午|晚上)(?<![周期拜十月]一)){PART}(?!好|茶)")
def part_of_day(match: Match) -> When:
    return When(part=PARTS[match["part"]])


def _chosen(*hours: int) -> When:
    return When(clocks=tuple(Clock(hour, exact=True, chosen=True) for hour in hours))


grammar.words({"早中晚(?:各一[次遍])?": _chosen(8, 13, 19), "早晚(?:各一[次遍])?": _chosen(8, 20)}, weak=True)
grammar.words({"(?:这个?|同一)(?:时候|时间|点儿?)": When(same_time=True), "白天": When()}, weak=True)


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


@rule(rf"(?:提前|提早|(?<![目以之从])前)个?{SPAN}")
def lead(match: Match) -> When:
    return When(lead=as_timedelta(_span(match)[0]))


@rule(rf"后{SPAN}", weak=True)
def days_after(match: Match) -> When | None:
    span, by_clock = _span(match)
    return None if by_clock else When(later=span)


grammar.words({"前一天?晚上?|头天晚上": When(lead=timedelta(days=1), eve=True), "头一天": When(lead=timedelta(days=1))})
grammar.words(
    {
        "(?:[过等待]一?会儿?|一会儿?|等一?下|稍后)(?=再?(?:提醒|叫|喊|说|$))": When(delay=timedelta(minutes=15)),
        "(?:晚一?[点些]儿?|回头)(?=再?(?:提醒|叫|喊|说|$))": When(delay=timedelta(hours=1)),
    }
)


@rule(rf"(?:连续|持续|坚持|一共|总共|共|接下来|未来)?{SPAN}", weak=True)
def lasting(match: Match) -> When:
    return When(lasting=_span(match)[0])


# Repeats


@rule(rf"每[隔过]?{SPAN}(?:一[次遍])?", rf"(?<![间相])隔{SPAN}一次")
def every_span(match: Match) -> When | None:
    span, by_clock = _span(match)
    if "隔一" in match[0] and not by_clock:  # 每隔一天 leaves a day out; 每隔三天 is commonly every third
        span *= 2
    return each(span, by_clock=by_clock)


@rule(rf"(?:每个?|每逢|逢|(?P<other>每?隔一?个?|每两个?))(?:{WEEK}的?(?={WEEK}))?{WEEKDAYS}")
def weekly_on(match: Match) -> When:
    return When(unit=Unit.WEEK, interval=2 if match["other"] else None, weekdays=_weekdays(match))


@rule(rf"每个?月的?(?P<edge>{any_of(MONTH_EDGES)})(?!午|[一二三四五六七八九十])")
def monthly_at_edge(match: Match) -> When:
    return When(unit=Unit.MONTH, monthdays=(MONTH_EDGES[match["edge"]],))


@rule(
    r"[每一]个?(?P<unit>天|日|周|星期|月|年)(?P<times>[一两二三四五1-5])[次遍回]",
    r"一(?P<unit>天|日)(?=[吃喝服用滴涂](?P<times>[两二三四2-4])次)",
)
def several_times(match: Match) -> When | None:
    return times_per(chinese(match["times"]), UNIT_OF[match["unit"]])


grammar.words(
    {
        "(?:每个?|每周的?|每天)?工作日(?:每天)?|每个?上班日": When(unit=Unit.DAY, workdays=True),
        "每个?周末": When(every=True, weekdays=WEEKEND[:1]),
        "每晚|每夜": When(unit=Unit.DAY, part=Part.NIGHT),
        "每早": When(unit=Unit.DAY, part=Part.MORNING),
        "每一?[天日]|天天": When(unit=Unit.DAY),
        "每?隔[天日]": When(unit=Unit.DAY, interval=2),
        "每?隔周": When(unit=Unit.WEEK, interval=2),
        f"每个?{WEEK}": When(unit=Unit.WEEK),
        "每个?月": When(unit=Unit.MONTH),
        "每个?季度": When(unit=Unit.MONTH, interval=3),
        "每年|年年": When(unit=Unit.YEAR),
        "每个?(?:小时|钟头)": When(unit=Unit.HOUR),
        "每分钟": When(unit=Unit.MINUTE),
    }
)


@rule(rf"除了?(?:{WEEKDAYS}|周末)(?:[以之]?外)?", rf"(?:{WEEKDAYS}|周末)除外")
def excepting(match: Match) -> When:
    return When(except_on=_weekdays(match) or WEEKEND)


@rule(rf"连[续着]{SPAN}(?<=[天日])")
def days_running(match: Match) -> When:
    return When(every=True, lasting=_span(match)[0])


grammar.words({"(?:一日|每天)?(?:三顿饭|三餐|每顿饭|每餐)[之以]?后": When(unit=Unit.DAY, clocks=AFTER_MEALS)})
grammar.words({"每[个逢]": When(every=True)}, weak=True)


@rule(rf"(?:一共|总共|共|连续|重复|提醒)(?P<n>{N})[次遍回]", weak=True)
def count(match: Match) -> When:
    return When(count=chinese(match["n"]))
