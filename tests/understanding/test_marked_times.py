"""What rings for the words that a tagger marks. Marks are written {like this}; with none, all the words are marked."""

import re
from datetime import datetime, timedelta
from itertools import islice
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from domain.recurrence import firings
from understanding.when.marked import amount, read
from understanding.when.phrase import When
from understanding.when.resolve import resolve
from understanding.when.scan import find

ZONE = ZoneInfo("Asia/Shanghai")
NOW = datetime(2027, 3, 10, 10, tzinfo=ZONE)  # a Wednesday

BARE = {
    "50": "03-10 10:50",
    "twenty": "03-10 10:20",
    "gimme 45": "03-10 10:45",
    "8": "03-10 20:00",
    "sat": "03-13 09:00",
    "wknd": "03-13 09:00",
    "12 min": "03-10 10:12",
    "at half past": "03-10 10:30",
    "by the fifteenth": "03-15 09:00",
    "after lunch": "03-10 13:30",
    "evry mornign at 7": "03-11 07:00, 03-12 07:00, 03-13 07:00",
    "every hour at quarter past": "03-10 10:15, 03-10 11:15, 03-10 12:15",
    "q2h": "03-10 12:00, 03-10 14:00, 03-10 16:00",
    "一刻钟": "03-10 10:15",
    "初八": "03-15 09:00",
    "二十八": "03-28 09:00",
    "早六": "03-11 06:00",
    "三个字之后": "03-10 10:15",
    "等一下八點": "03-10 20:00",
    "一三五晚上": "03-10 20:00, 03-12 20:00, 03-15 20:00",
}
# These need no tagger.
ORDINARY = {
    "20 of next month": "04-20 09:00",
    "on 12 at 9:00": "03-12 09:00",
    "at 4 20": "03-10 16:20",
    "last Friday in June": "06-25 09:00",
    "the last weekend in June": "06-26 09:00",
    "Friday week": "03-19 09:00",
    "a fortnight today": "03-24 09:00",
    "in 5 working days": "03-17 09:00",
    "late next week": "03-18 09:00",
    "Tuesday 10 till 12": "03-16 10:00",
    "in an hour and 20": "03-10 11:20",
    "in 5-10 minutes": "03-10 10:05",
    "in a day or two": "03-11 09:00",
    "tomorrow arvo": "03-11 15:00",
    "at teatime": "03-10 17:00",
    "half seven": "03-10 19:30",
    "at 7.45": "03-10 19:45",
    "再过一个钟头": "03-10 11:00",
    "十来分钟后": "03-10 10:10",
    "后儿下晌": "03-12 15:00",
    "礼拜天": "03-14 09:00",
    "差十分七点": "03-10 18:50",
    "下午三四点": "03-10 15:00",
    "下个月初八": "04-14 09:00",
    "下个月的今天": "04-10 09:00",
    "{上班的日子早上七点四十}提醒我带工牌": "03-11 07:40, 03-12 07:40, 03-15 07:40",
    "{三天浇一次}花": "03-11 09:00, 03-14 09:00, 03-17 09:00",
    "每季度末": "03-31 09:00, 06-30 09:00, 09-30 09:00",
    "Mon Wed Fri 6pm": "03-10 18:00, 03-12 18:00, 03-15 18:00",
    "every day at 6, 10, 2 and 6": "03-10 14:00, 03-10 18:00, 03-11 06:00",
}
COURSES = {
    "for 2 days starting tomorrow": "03-11 09:00, 03-12 09:00, end",
    "at 10pm for the next 2 nights": "03-10 22:00, 03-11 22:00, end",
    "morning and night, two doses in all": "03-10 20:00, 03-11 08:00, end",
    "{every Tuesday at 6}, {the last one is 23 March}": "03-16 18:00, 03-23 18:00, end",
    "every 3 hours from 10 until 4 today": "03-10 13:00, 03-10 16:00, end",
    "every day at 8 from Saturday till the 14th": "03-13 08:00, 03-14 08:00, end",
    "daily at 1pm from March 2 until March 11": "03-10 13:00, 03-11 13:00, end",
    "every day until Friday at 7": "03-11 07:00, 03-12 07:00, end",
    "every day but Friday": "03-11 09:00, 03-13 09:00, 03-14 09:00",
    "every day from Monday to Friday at 7": "03-11 07:00, 03-12 07:00, 03-15 07:00",
    "twice a day at 8 and 8": "03-10 20:00, 03-11 08:00, 03-11 20:00",
    "twice a week, Tuesday and Friday": "03-12 09:00, 03-16 09:00, 03-19 09:00",
    "一天三顿早八点下午两点晚八点": "03-10 14:00, 03-10 20:00, 03-11 08:00",
    "每天早晚七点": "03-10 19:00, 03-11 07:00, 03-11 19:00",
    "{每三小时}提醒我喝水，{四点是最后一次}": "03-10 13:00, 03-10 16:00, end",
    "{每天八点}吃药，{周五周六不用}": "03-11 08:00, 03-14 08:00, 03-15 08:00",
    "下周每天早上七点": "03-15 07:00, 03-16 07:00, 03-17 07:00",
}
WARNINGS = {
    "{4月20号}车险到期，{提前一周、提前三天和当天各提醒一次}": "04-13 09:00, 04-17 09:00, 04-20 09:00",
    "{明天下午三点至五点}有家长会，{早一个半小时}通知我": "03-11 13:30",
    "{April 20}, remind me {1 week, 3 days and 1 day before}": "04-13 09:00, 04-17 09:00, 04-19 09:00",
    "flight {Thursday 7:10am}, remind me {Wed 8pm}": "03-10 20:00",
    "flight {tomorrow at 6am}, remind me {at 10pm}": "03-10 22:00",
    "{April 20 at 3pm}, remind me {at 8 the night before}": "04-19 20:00",
    "{18号8点}做胃镜，{头天晚上八点}提醒我": "03-17 20:00",
    "{九点}落地，{八点}叫我": "03-10 20:00",
    "{明天晚上九点}落地，{八点}叫我": "03-11 20:00",
    "{明天中午十二点}提醒我{晚上七点}有相声": "03-11 12:00",
}
TAGGED_WARNINGS = {
    "meeting {at 3}, ping me {at quarter to}": "03-10 14:45",
    "{三点}开会，{差十分}叫我": "03-10 14:50",
    "pay the card {on the 25th} and {a day before}": "03-24 09:00, 03-25 09:00",
    "{4月20号}车险到期，{一周前}提醒": "04-13 09:00",
}
SEVERAL = {
    "Monday at 9am and Thursday at 3pm": "03-15 09:00 | 03-11 15:00",
    "周一早上八点和周四下午三点": "03-15 08:00 | 03-11 15:00",
    "today and tomorrow at 7pm": "03-10 19:00 | 03-11 19:00",
    "每周一早上八点和周四下午三点": "03-15 08:00, 03-22 08:00, 03-29 08:00 | 03-11 15:00, 03-18 15:00, 03-25 15:00",
    "工作日七点，周末九点": "03-11 07:00, 03-12 07:00, 03-15 07:00 | 03-13 09:00, 03-14 09:00, 03-20 09:00",
    "the 2nd and 4th Tuesday of every month": (
        "04-13 09:00, 05-11 09:00, 06-08 09:00 | 03-23 09:00, 04-27 09:00, 05-25 09:00"
    ),
    "考试{下周三早上八点}，{前一天晚上}和{当天六点}都叫我": "03-16 20:00 | 03-17 06:00",
    "buy flowers {at 12} and again {at 5}": "03-10 12:00, 03-10 17:00",
}
ONLY_THE_MARKS = {
    "{每天早上八点}吃1/2片降压药": "03-11 08:00, 03-12 08:00, 03-13 08:00",
    "{tomorrow} at nine no wait {at ten} ring the bank": "03-11 10:00",
    "the viewing isn't at 10 any more, it's {at 2}": "03-10 14:00",
    "move it from Monday to {Friday}": "03-12 09:00",
    "我上{周六}的班": "03-13 09:00",
    "{每晚八点}打针，{按伦敦时间}": "03-11 04:00, 03-12 04:00, 03-13 04:00",
}
ROUGH_EDGES = {
    "{tomorrow at} 3pm call Bob": "03-11 15:00",
    "{tomorrow at 3pm c}all Bob": "03-11 15:00",
    "call Bob tom{orrow at 9} pm": "03-11 21:00",
    "every {Monday at 9}": "03-15 09:00, 03-22 09:00, 03-29 09:00",
    "明{天下午三}点开会": "03-11 15:00",
    "{明天八点吃1}/2片": "03-11 08:00",
    "{一天}吃{三次}": "03-10 13:00, 03-10 19:00, 03-11 08:00",
}
HINTS = {
    "wake me {at 6 tomorrow}": "03-11 06:00",
    "dinner with Sol {Thursday 8}": "03-11 20:00",
    "晚上的球赛，{明天八点}提醒我": "03-11 20:00",
    "上午不行，最后定的{四点}": "03-10 16:00",
}
AFTER_A_PING = {
    "10": "03-10 10:10",
    "gimme {5}": "03-10 10:05",
    "half an hour": "03-10 10:30",
    "再睡十分钟": "03-10 10:10",
    "at {11}": "03-10 11:00",
    "till 4": "03-10 16:00",
    "十一点": "03-10 11:00",
}
UNUSED = {
    "on payday": "on payday",
    "Thurs or Fri": "Fri",
    "the Monday after Easter": "Easter",
    "three times a day at 8": "8",
    "every day except holidays": "except holidays",
    "寒假期间每天上午十点": "寒假",
    "单周周二早上八点": "单周",
    "每天八点吃1/2片": "",
    "around 4ish or so": "",
    "大概明天三点左右吧": "",
}
AMOUNTS = {
    "an hour": timedelta(hours=1),
    "45 min": timedelta(minutes=45),
    "a week": timedelta(weeks=1),
    "couple of days": timedelta(days=2),
    "20": timedelta(minutes=20),
    "两个钟头": timedelta(hours=2),
    "半小时": timedelta(minutes=30),
    "一周": timedelta(weeks=1),
    "two sprints": None,
}
PIECES = """明天 周五 每天 每隔 两个 半 小时 后 31号 初八 下个月 晚上 十一点 提前 当天 到 除了 不用 和 差十分
0 99 ，提醒我 every other day at in for until except the 31st Feb 3 12:30 pm tomorrow night before
quarter to and Friday twice"""


def tagged(said):
    parts = re.split("[{}]", said if "{" in said else f"{{{said}}}")
    ends = [len("".join(parts[: index + 1])) for index in range(len(parts))]
    return "".join(parts), list(zip(ends[::2], ends[1::2], strict=False))


def rings(when):
    timing = resolve(when, NOW, ZONE)
    assert timing.problem is None
    repeat = timing.triggers[0].repeat
    zone = ZoneInfo(when.zone) if when.zone else ZONE
    moments = islice(firings(repeat, zone, after=NOW), 3) if repeat else (each.next_at for each in timing.triggers)
    shown = [f"{moment.astimezone(ZONE):%m-%d %H:%M}" for moment in moments]
    return ", ".join([*shown, "end"][:3] if repeat else shown)


def read_whole(said, **options):
    marked = read(*tagged(said), **options)
    assert marked.unused == ""
    return " | ".join(map(rings, marked.whens))


@pytest.mark.parametrize(
    ("said", "expected"),
    (BARE | ORDINARY | COURSES | WARNINGS | TAGGED_WARNINGS | SEVERAL | ONLY_THE_MARKS | ROUGH_EDGES | HINTS).items(),
)
def test_marked_words_ring(said, expected):
    assert read_whole(said) == expected


@pytest.mark.parametrize(("said", "expected"), (ORDINARY | COURSES | WARNINGS).items())
def test_the_same_words_ring_with_no_tagger(said, expected):
    assert rings(find(tagged(said)[0]).when) == expected


@pytest.mark.parametrize(("said", "expected"), AFTER_A_PING.items())
def test_a_bare_number_after_a_ping_is_minutes(said, expected):
    assert read_whole(said, after_a_ping=True) == expected


@pytest.mark.parametrize(("said", "unused"), UNUSED.items())
def test_words_that_were_not_understood_are_reported(said, unused):
    assert read(*tagged(said)).unused == unused


@pytest.mark.parametrize("said", ["every day at 9 except Sunday and the 27th", "{每天九点}吃药，{周日和27号除外}"])
def test_a_dated_exception_is_kept_beside_a_weekly_one(said):
    for when in (*read(*tagged(said)).whens, find(tagged(said)[0]).when):
        assert (when.except_on, when.except_days) == ((6,), (When(monthdays=(27,)),))


def test_spans_take_in_the_little_words():
    text, marks = tagged("call Bob on {Friday} at {3} about the roof")
    assert [text[start:end] for start, end in read(text, marks).spans] == ["on Friday at 3"]


def test_a_link_holds_no_time_even_when_marked():
    assert read(*tagged("read https://example.org/x?at={5pm}&on=friday")).whens == ()


@pytest.mark.parametrize(
    "text", ["吃1/2片降压药", "take 1/2 tablet", "喂1/4片", "we sat in the sun", "他上初三了", "天黑了", "place a bid"]
)
def test_doses_and_ordinary_words_are_no_time_with_no_tagger(text):
    assert find(text) is None


@pytest.mark.parametrize(("words", "expected"), AMOUNTS.items())
def test_amounts(words, expected):
    assert amount(words) == expected


@given(
    st.builds(str.join, st.sampled_from(["", " "]), st.lists(st.sampled_from(PIECES.split()), max_size=8)),
    st.lists(st.tuples(st.integers(0, 30), st.integers(0, 40)), max_size=3),
)
def test_any_marks_give_spans_in_the_text_and_rings_after_now(text, marks):
    marked = read(text, marks)
    assert all(0 <= start < end <= len(text) for start, end in marked.spans)
    assert all(trigger.next_at > NOW for when in marked.whens for trigger in resolve(when, NOW, ZONE).triggers)
