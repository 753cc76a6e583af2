"""Courses of medicine, and what counts from the last time that it was done."""

import pytest

from domain.recurrence import Dose
from tests.files.test_calendar import assert_the_feed_foretells_the_pings, feed_of
from tests.support.fake_openai import schedule
from tests.support.scripted import DAILY, FRIDAY, TOMORROW, do, task
from understanding.when.courses import course_in

TAPER = {"doses": [{"amount": "40mg", "days": 2}, {"amount": "20mg", "days": 2}]}


@pytest.mark.parametrize(
    ("said", "days"),
    [
        ("cream at 9pm, 2 days on and 1 day off", [10, 11, 13, 14, 16]),
        ("药膏每晚九点，涂两天停一天", [10, 11, 13, 14, 16]),
        ("tablets at 8am, two days on, two off", [11, 12, 15, 16]),
        ("steroids at 8am, 20mg for 2 days then 10mg for 1 day", [11, 12, 13]),
        ("eye drops at 8pm every day for 2 days, then every other day at 8pm for 4 days", [10, 11, 12, 14]),
        ("water the ferns 3 days after I last did, which was yesterday", [12, 15]),
        ("猫砂每次换完过三天再提醒我，昨天刚换的", [12, 15]),
    ],
)
async def test_it_rings_on_its_days(chat, said, days):
    await chat.say(said)
    assert [int(at[3:5]) for at in await chat.times_until("03-17 00:00")] == days


@pytest.mark.parametrize(
    "repeat",
    [
        DAILY | {"course": {"days_on": 2, "days_off": 3}},
        DAILY | {"every": 3, "since_done": {"day": {"days_ahead": -1}}},
        {"unit": "hour", "every": 8, "count": 7},
    ],
)
async def test_the_calendar_feed_agrees(scripted_chat, repeat):
    await scripted_chat.read("pill at 21:00", task("pill", schedule("21:00", "21:00", repeat=repeat), urgency="urgent"))
    await assert_the_feed_foretells_the_pings(scripted_chat, "03-24 12:07")


async def test_each_ping_has_that_days_dose_also_after_a_move(scripted_chat):
    chat = scripted_chat
    await chat.keep("steroid", "08:00", repeat=DAILY | {"course": TAPER})
    assert [str(each["summary"]) for each in (await feed_of(chat)).events] == ["steroid 40mg"] * 2 + [
        "steroid 20mg"
    ] * 2
    (first,) = await chat.until("03-11 09:00")
    await chat.press("done")
    await chat.read("from tomorrow at 7", do("reschedule", targets=[1], when=[schedule("at 7", "07:00", day=TOMORROW)]))
    once = do(
        "reschedule", targets=[1], when=[schedule("at 11", "11:00")], scope="occurrence", occurrence={"weekday": "sat"}
    )
    await chat.read("Saturday's at 11", once)
    assert [(each.time, each.text.split()[2]) for each in (first, *await chat.until("03-20 00:00"))] == [
        *(("03-11 08:00", "40mg"), ("03-12 07:00", "40mg"), ("03-13 11:00", "20mg"), ("03-14 07:00", "20mg"))
    ]


@pytest.mark.parametrize(
    ("said", "doses"),
    [
        ("3 days of 25mg then 3 days of 12.5mg", [("25mg", 3), ("12.5mg", 3)]),
        ("40MG, 30MG, 20MG, a week each", [("40MG", 7), ("30MG", 7), ("20MG", 7)]),
        ("one and a half tablets for a week then half a tablet", [("one and a half tablets", 7), ("half a tablet", 0)]),
        ("30mg, dropping by 10mg every 2 days", [("30mg", 2), ("20mg", 2), ("10mg", 2)]),
        ("四分之三片十天，半片十天", [("四分之三片", 10), ("半片", 10)]),
        ("ibuprofen 400mg for 3 days and amoxicillin 500mg for 7 days", []),
        ("布洛芬一粒吃三天，头孢两片吃五天", []),
        ("500mg three times a day for 7 days", []),
    ],
)
def test_doses_are_kept_as_said_and_two_medicines_are_not_one_course(said, doses):
    course = course_in(said)
    assert (course.doses if course else ()) == tuple(Dose(*each) for each in doses)


@pytest.mark.parametrize(("done_at", "rings"), [("03-11 18:00", ["03-15 09:00"]), ("03-16 18:00", ["03-20 09:00"])])
async def test_doing_it_early_or_late_starts_the_count_afresh(scripted_chat, done_at, rings):
    chat = scripted_chat
    await chat.keep("ferns", "09:00", repeat=DAILY | {"every": 4, "since_done": {"minutes_ago": 0}})
    await chat.say("/done 1", done_at)
    assert (await chat.times_until("03-21 00:00"))[:1] == rings


async def test_hours_count_from_the_dose_and_days_from_the_day_that_was_named(scripted_chat):
    chat = scripted_chat
    hourly = {"unit": "hour", "every": 6, "since_done": {"minutes_ago": 120}}
    assert (await chat.read("again in 6h", task("calpol", schedule("6h", repeat=hourly)))).next == "03-10 14:00"
    await chat.until("14:40")
    assert (await chat.press("done")).next == "03-10 20:40"
    await chat.keep("ferns", "09:00", repeat={"unit": "week", "since_done": {"minutes_ago": 0}})
    done = do("complete", targets=[2], done_on={"days_ahead": -1})
    assert (await chat.read("did them yesterday", done, at="03-13 12:00")).next == "03-19 09:00"


@pytest.mark.parametrize(
    ("answer", "last"), [("until Friday", "03-12 20:00"), ("3 more doses", "03-11 20:00"), ("三天", "03-12 20:00")]
)
async def test_a_course_with_no_end_rings_and_is_asked_about(chat, answer, last):
    asked = await chat.say("amoxicillin every day at 8am and 8pm")
    assert "When does it end?" in asked.text and "dismiss" in asked.actions and asked.next == "03-10 20:00"
    await chat.say(answer)
    assert (await chat.times_until("03-20 00:00"))[-1] == last


async def test_two_ends_that_disagree_are_asked_about(scripted_chat):
    reply = await scripted_chat.keep("pill", "20:00", repeat=DAILY | {"for_days": 10, "until": FRIDAY})
    assert "don't agree" in reply.text and "dismiss" in reply.actions


@pytest.mark.parametrize(
    ("said", "rings"),
    [
        ("eye drops at 9pm for 2 days, first one tonight", ["03-10 21:00", "03-11 21:00"]),
        ("Daily alarm at 6pm: feed the fish", ["03-10 18:00", "03-11 18:00"]),
        ("退烧药每十二小时一次，还要吃两次，半夜也要叫我", ["03-10 22:00", "03-11 10:00"]),
    ],
)
async def test_words_beside_a_schedule_are_not_taken_for_its_times(chat, said, rings):
    await chat.say(said)
    assert await chat.times_until("03-12 00:00") == rings


COURSES = {"en": "penicillin at 8am and 8pm for 3 days", "zh": "阿莫西林每天早上8点和晚上8点各一次，吃三天"}


@pytest.mark.parametrize(
    ("language", "said"),
    [("en", "two more days"), ("en", "the GP wants 2 more days of penicillin"), ("zh", "阿莫西林再多吃两天")],
)
async def test_more_days_count_from_its_end_and_drop_no_dose(chat, language, said):
    await chat.say(COURSES[language])
    (course,) = await chat.stored()
    last = course.clock.repeat.until.day
    await chat.say(said, at="03-11 08:30")
    rung = await chat.times_until("03-20 00:00")
    assert rung[:2] == ["03-11 20:00", "03-12 08:00"] and int(rung[-1][3:5]) == last + 2


@pytest.mark.parametrize(
    ("language", "said"), [("en", "I forgot my penicillin"), ("zh", "阿莫西林忘吃了"), ("zh", "昨晚的药漏吃了")]
)
async def test_a_forgotten_dose_is_not_recorded_as_taken(chat, language, said):
    await chat.say(COURSES[language])
    await chat.say(said, at="03-11 08:30")
    assert "✅" not in (await chat.say("/about 1")).text


async def test_tonights_dose_moves_alone(chat):
    await chat.say(COURSES["en"])
    await chat.say("make tonight's 10pm")
    assert await chat.times_until("03-12 00:00") == ["03-10 22:00", "03-11 08:00", "03-11 20:00"]
