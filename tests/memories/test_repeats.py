"""Calendars, courses and travel."""

import pytest


async def test_travel_moves_repeats_unless_pinned_and_one_offs_keep_their_instant(chat):
    for said in ("每天北京时间21点吃药", "每天8点跑步", "明天下午五点开会"):
        await chat.say(said)
    assert "伦敦" in (await chat.say("我到伦敦了")).text
    pings = [(ping.at[5:], ping.texts) for ping in await chat.until("03-11 18:00")]
    assert pings == [
        ("03-10T08:00:00+00:00", ["跑步"]),
        ("03-10T13:00:00+00:00", ["吃药"]),
        ("03-11T08:00:00+00:00", ["跑步"]),
        ("03-11T09:00:00+00:00", ["开会"]),
    ]


async def test_going_west_does_not_ring_twice_for_a_dose_and_asks_which_clock(chat):
    await chat.say("take my pills every day at 11am")
    await chat.press("done", at="11:00")
    asked = await chat.say("I'm in London", at="12:00")
    assert asked.next == "03-11 11:00" and "Shanghai time?" in asked.text
    assert (await chat.press("pin")).next == "03-11 03:00"


async def test_workdays_follow_the_statutory_calendar(new_chat):
    chat = new_chat(start="2026-09-18 10:00")
    assert "调休" in (await chat.say("每个工作日八点半打卡")).text
    assert [time[:5] for time in await chat.times_until("09-28 12:00")] == [
        "09-20",
        "09-21",
        "09-22",
        "09-23",
        "09-24",
        "09-28",
    ]


async def test_a_year_with_no_holiday_table_is_monday_to_friday_and_says_so(new_chat):
    chat = new_chat(start="2060-09-30 10:00")
    assert "2060" in (await chat.say("每个工作日八点半打卡")).text
    assert await chat.times_until("10-04 12:00") == ["10-01 08:30", "10-04 08:30"]


async def test_a_missing_lunar_thirtieth_is_the_months_last_day_and_says_so(chat):
    receipt = await chat.say("农历二月三十给奶奶打电话")
    assert receipt.next == "04-06 09:00"
    assert "没有三十" not in receipt.text
    receipt = await chat.say("农历三月三十给爷爷打电话")
    assert receipt.next == "05-05 09:00" and "没有三十" in receipt.text


@pytest.mark.parametrize(
    ("said", "rule"),
    [
        ("gym Mon-Fri 7am", "every Mon–Fri at 07:00"),
        ("每月最后一个周五交房租", "每月最后一个周五 09:00"),
        ("pay rent on the 1st and 22nd of every month", "every month on the 1st, 22nd at 09:00"),
        ("每年农历腊月二十给奶奶打电话", "每年农历腊月二十 09:00"),
        ("bins every other Tuesday at 7pm", "every 2 weeks on Tue at 19:00"),
        ("每年中秋节寄月饼", "每年这个节日"),
        ("stand up every hour from 9 to 5 on weekdays", "every Mon–Fri, every hour from 09:00 to 17:00"),
    ],
)
async def test_the_receipt_spells_out_the_repeat(chat, said, rule):
    assert rule in (await chat.say(said)).text


async def test_a_course_is_shown_to_end_on_the_day_of_its_last_dose(chat):
    assert "until Sat 13 Mar" in (await chat.say("take the pills twice a day for 3 days", "03-11 07:00")).text
    assert (await chat.times_until("03-20 10:00"))[-1] == "03-13 21:00"
