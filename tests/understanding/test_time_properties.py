import asyncio
from datetime import UTC, date, datetime, time, timedelta
from itertools import islice, pairwise, takewhile
from zoneinfo import ZoneInfo

from hypothesis import given
from hypothesis import strategies as st

from bot import parse
from domain.quiet_hours import QuietHours
from domain.recurrence import Repeat, Unit, firings, instant, wall_clock
from understanding.interpreter import Interpreter
from understanding.situation import Situation
from understanding.when.resolve import resolve
from understanding.when.scan import find

ZONES = ["Asia/Shanghai", "America/New_York", "Europe/London", "Australia/Lord_Howe", "America/Santiago"]
CLOCK_CHANGES = [date(2027, *day) for day in ((3, 14), (11, 7), (3, 28), (10, 31), (4, 4), (10, 3), (9, 5))]
PIECES = """明天 后天 今晚 下周 周五 周一三五 每天 每月 每年 每隔 两个 半 小时 后 31号 2月 农历 八月十五 腊月三十
上午 凌晨 十一点 一刻 提前 工作日 最后一个 到 提醒我 买盐 见到 老张 到家 不对 取消 0 99 北京时间 春节 ，
every other day week month at in for until the 31st Feb 3 12:30 am pm tomorrow tonight next last Friday hours
before and remind me done skip when I get home after twice a ?"""

zones = st.sampled_from(ZONES).map(ZoneInfo)
near_a_clock_change = st.builds(
    lambda day, minutes: datetime.combine(day, time.min, UTC) + timedelta(minutes=minutes),
    st.sampled_from(CLOCK_CHANGES),
    st.integers(-2000, 2000),
)
times = st.builds(time, st.integers(0, 23), st.sampled_from([0, 15, 30]))
texts = st.builds(
    str.join, st.sampled_from(["", " "]), st.lists(st.sampled_from(PIECES.split()), min_size=1, max_size=7)
)
repeats = st.one_of(
    st.fixed_dictionaries({"unit": st.just(Unit.MINUTE), "interval": st.sampled_from([20, 30, 45])}),
    st.fixed_dictionaries({"unit": st.sampled_from([Unit.HOUR, Unit.DAY]), "interval": st.integers(1, 5)}),
    st.fixed_dictionaries({"unit": st.just(Unit.WEEK), "weekdays": st.tuples(st.integers(0, 6), st.integers(0, 6))}),
    st.fixed_dictionaries({"unit": st.just(Unit.MONTH), "monthdays": st.tuples(st.integers(28, 31), st.just(-1))}),
)


@given(texts, near_a_clock_change, zones)
def test_whatever_is_resolved_is_after_now(text, now, zone):
    found = find(text)
    timing = resolve(found.when, now, zone) if found else None
    assert timing is None or timing.problem or min(trigger.next_at for trigger in timing.triggers) > now


@given(texts | st.text(min_size=1).filter(str.strip), near_a_clock_change, zones, st.booleans())
def test_any_text_is_read_into_commands_and_keeps_nothing_blank(tagger, text, now, zone, is_trained):
    situation = Situation(text=text.strip(), said_at=now, zone=zone)
    reading, drafts = asyncio.run(parse.read(Interpreter(None, tagger if is_trained else None), situation))
    assert reading.commands and all(each.memory.text for each in drafts)


@given(repeats, times, near_a_clock_change, zones)
def test_firings_are_after_now_and_strictly_increasing(rule, at, now, zone):
    repeat = Repeat(start=datetime(2027, 1, 1), times=(at,), **rule)
    moments = [now, *islice(firings(repeat, zone, after=now), 12)]
    assert len(moments) == 13 and all(earlier < later for earlier, later in pairwise(moments))


@given(times, st.sampled_from(CLOCK_CHANGES), zones)
def test_a_daily_time_fires_once_a_day_over_a_clock_change(at, change, zone):
    days = [change + timedelta(days=step) for step in range(-2, 3)]
    start, end = (instant(datetime.combine(day, time.min), zone) for day in (days[0], days[-1] + timedelta(days=1)))
    repeat = Repeat(unit=Unit.DAY, start=datetime(2027, 1, 1), times=(at,))
    fired = takewhile(lambda moment: moment < end, firings(repeat, zone, after=start - timedelta(seconds=1)))
    walls = [wall_clock(moment, zone) for moment in fired]
    assert [wall.date() for wall in walls] == days
    assert sum(wall.time() != at for wall in walls) <= 1


@given(times, times, near_a_clock_change, zones)
def test_quiet_hours_end_within_a_day(start, end, now, zone):
    assert now < QuietHours(start, end).end_after(now, zone) <= now + timedelta(hours=25)
