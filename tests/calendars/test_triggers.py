"""What a calendar's events set off, and what becomes of that when they change."""

import pytest

from tests.support.fake_openai import schedule
from tests.support.scripted import FRIDAY, task

FLIGHT = "Flight to Tokyo"
CHECK_IN = "remind me to check in an hour before my flight"


async def pings(chat, until):
    return [(each.time, *each.texts) for each in await chat.until(until) if each.kind == "ping"]


async def read_by_each(chat, feed, texts):
    """Each is another user's first message."""
    found = {}
    for text in texts:
        await chat.say(feed.command, user=text)
        reply = await chat.say(text, user=text)
        found[text] = (reply.next, *reply.texts) if "📅" in reply.text else None
    return found


async def test_english_wordings(chat, week):
    expected = {
        "after the design review, send the notes": ("03-10 15:00", "send the notes"),
        "once the review is over email Ana": ("03-10 15:00", "email Ana"),
        "10 mins after Friday's standup call Bo": ("03-12 09:55", "call Bo"),
        "after the 2pm meeting water the plants": ("03-10 15:00", "water the plants"),
        "the day after the offsite, claim expenses": ("03-12 09:00", "claim expenses"),
        "when I land text Dad": ("03-12 16:00", "text Dad"),
        "next time I see Sam, ask about the budget": ("03-10 14:00", "ask about the budget"),
        "when I see Priya tomorrow give her the book": ("03-11 12:00", "give her the book"),
        "give Priya her present when I see her": ("03-11 12:00", "give Priya her present"),
        "at the design review bring up fonts": ("03-10 14:00", "bring up fonts"),
        CHECK_IN: ("03-12 12:00", "check in"),
        "remind me 2 hours before my flight": ("03-12 11:00", "my flight"),
        "the night before I fly, pack": ("03-11 20:00", "pack"),
        "pick a seat 24 hours before my flight": ("03-11 13:00", "pick a seat"),
        "before the design review print the slides": ("03-10 13:00", "print the slides"),
        "10 minutes before my next meeting get water": ("03-10 13:50", "get water"),
        "after the budget review send the numbers": None,
        "after I call the dentist, tell Ann": None,
        "remind me at 1pm to print the slides before the design review": None,
        "next time I see Samantha, say hello": None,
    }
    assert await read_by_each(chat, week, expected) == expected


async def test_chinese_wordings(chat, chinese_week):
    expected = {
        "设计评审结束后发会议纪要": ("03-10 15:00", "发会议纪要"),
        "开完周会把纪要发到群里": ("03-11 11:00", "把纪要发到群里"),
        "等周会散了，找陈总签字": ("03-11 11:00", "找陈总签字"),
        "下次见到老王问一下预算": ("03-11 12:00", "问一下预算"),
        "见到张伟把书还给他": ("03-10 14:00", "把书还给他"),
        "航班起飞前一小时提醒我值机": ("03-12 12:00", "值机"),
        "坐飞机的前一天晚上提醒我收拾行李": ("03-11 20:00", "收拾行李"),
        "提前10分钟提醒我设计评审": ("03-10 13:50", "设计评审"),
        "和老王吃完饭去邮局": ("03-11 13:00", "去邮局"),
        "离周会还有半小时的时候提醒我打印": ("03-11 09:30", "打印"),
        "预算评审结束后发数据": None,
        "三天后交报告": None,
    }
    assert await read_by_each(chat, chinese_week, expected) == expected


async def test_a_story_about_an_event_sets_nothing(chat, week):
    await chat.say(week.command)
    assert not (await chat.say("I always feel drained after the design review")).memory["triggers"]


FOR_THE_FLIGHT = {"name": "my flight", "number": None}


@pytest.mark.parametrize(
    "fields",
    [
        {"part_of": FOR_THE_FLIGHT, "tie": {"minutes": -60, "at": None}},
        {"when": [schedule("an hour before my flight", warn=[60])]},
        {"conditions": [{"kind": "sequence", "words": "my flight", "delay": -60}]},
    ],
)
async def test_however_a_model_puts_it_the_time_follows_the_flight(scripted_chat, week, fields):
    await scripted_chat.say(week.command)
    assert (await scripted_chat.read(CHECK_IN, task("check in", **fields))).next == "03-12 12:00"
    week.put(FLIGHT, "03-12 08:00")
    assert await scripted_chat.rings("03-12 15:00") == [("03-12 07:00", "check in")]


async def test_a_models_conditions_ring_with_their_events(scripted_chat, week):
    chat = scripted_chat
    await chat.say(week.command)
    await chat.read("见到Sam问预算", task("问预算", conditions=[{"kind": "person", "words": "Sam"}]))
    after = [{"kind": "sequence", "words": "standup"}]
    await chat.read(
        "after Friday's standup, file it", task("file it", schedule("Friday", day=FRIDAY), conditions=after)
    )
    tie = {"part_of": {"name": "offsite", "number": None}, "tie": {"minutes": 1440, "at": None}}
    await chat.read("the day after the offsite, claim", task("claim", **tie))
    assert await chat.rings("03-12 23:00") == [
        ("03-10 14:00", "问预算"),
        ("03-12 09:00", "claim"),
        ("03-12 09:45", "file it"),
    ]


@pytest.mark.both_databases
async def test_all_three_follow_their_events_when_those_move(chat, week):
    await chat.say(week.command)
    for text in ("after the design review, send the notes", "next time I see Sam, ask about the budget", CHECK_IN):
        await chat.say(text)
    week.put("Design review", "03-11 16:00", 30, people=["Sam Lee"])
    week.put(FLIGHT, "03-12 18:00")
    assert await pings(chat, "03-12 23:00") == [
        ("03-11 16:00", "ask about the budget"),
        ("03-11 16:30", "send the notes"),
        ("03-12 17:00", "check in"),
    ]


async def test_a_calendar_that_is_added_later_drives_what_already_waits(chat, week):
    await chat.say("after the design review, send the notes")
    assert (await chat.say(week.command)).next == "03-10 15:00"
    assert await pings(chat, "16:00") == [("03-10 15:00", "send the notes")]


async def test_a_task_that_shares_the_events_words_is_not_taken_for_it(chat, week):
    await chat.say(week.command)
    await chat.say("print design review slides at 11am")
    assert (await chat.say("after the design review, send the notes")).next == "03-10 15:00"
    assert (await chat.say("half an hour before the design review, make tea")).next == "03-10 13:30"


async def test_it_rings_again_for_a_delay_and_at_once_if_its_time_is_gone(chat, week):
    await chat.say(week.command)
    await chat.say(CHECK_IN)
    assert await pings(chat, "03-12 12:10") == [("03-12 12:00", "check in")]
    week.put(FLIGHT, "03-12 22:00")
    assert (await chat.say("/calendar refresh")).next == "03-12 21:00"
    week.put(FLIGHT, "03-12 15:30")
    assert await pings(chat, "03-12 23:00") == [("03-12 15:10", "check in")]  # the next refresh


async def test_the_night_before_stays_in_the_evening(chat, week):
    await chat.say(week.command)
    await chat.say("the night before my flight, pack")
    week.put(FLIGHT, "03-13 18:00")
    assert await pings(chat, "03-13 12:00") == [("03-12 20:00", "pack")]


async def test_a_deleted_event_is_told_of_once_and_its_reminder_keeps_its_time(chat, week):
    await chat.say(week.command)
    await chat.say(CHECK_IN)
    await chat.say("after the dentist, claim it back")
    del week.events[FLIGHT], week.events["Dentist"]
    told, ping = await chat.until("03-15 12:00")
    assert f"“{FLIGHT}” is no longer in your calendar" in told.text
    assert "#1 will still ring Fri 12 Mar, 12:00" in told.text and "#2 has no time now" in told.text
    assert (ping.time, ping.texts) == ("03-12 12:00", ["check in"])
    assert (await chat.say("the dentist is over")).texts == ["claim it back"]


async def test_removing_the_calendar_says_what_no_longer_follows_it(chat, week):
    await chat.say(week.command)
    await chat.say(CHECK_IN)
    await chat.say("next time I see Sam, ask about the budget")
    told = (await chat.say("/calendar remove")).text
    assert "#1 will still ring" in told and "#2 has no time now" in told and "no longer in your calendar" not in told
    week.put(FLIGHT, "03-12 18:00")
    assert (await chat.say(week.command)).texts == ["check in", "ask about the budget"]
    assert await pings(chat, "03-12 23:00") == [("03-10 14:00", "ask about the budget"), ("03-12 17:00", "check in")]


async def test_a_new_flight_in_place_of_the_old_is_followed_and_another_days_standup_is_not(chat, week):
    await chat.say(week.command)
    await chat.say(CHECK_IN)
    await chat.say("10 minutes before Friday's standup, open the board")
    del week.events[FLIGHT]
    week.put("NH 922 PVG-NRT", "03-12 16:00")
    week.events["Standup"].add("exdate", chat.moment("03-12 09:30"))
    told, *rest = await chat.until("03-12 23:00")
    assert told.texts == ["open the board"] and [each.time for each in rest] == ["03-12 09:20", "03-12 15:00"]


async def test_each_time_goes_on_after_done(chat, week):
    await chat.say(week.command)
    await chat.say("5 minutes before every standup, open the board")
    await chat.say("after every standup update the board")
    assert await chat.times_until("03-11 09:26") == ["03-11 09:25"]
    await chat.press("done")
    assert await chat.times_until("03-12 10:00") == ["03-11 09:45", "03-12 09:25", "03-12 09:45"]


async def test_saying_that_you_are_with_them_does_not_make_it_ring_twice(chat, week):
    await chat.say(week.command)
    await chat.say("next time I see Priya give her the book")
    assert (await chat.say("I'm with Priya", at="03-11 11:45")).kind == "ping"
    await chat.say("/calendar refresh")
    assert not await chat.until("03-11 15:00")


async def test_another_warning_follows_too_and_a_time_of_its_own_does_not(chat, week):
    await chat.say(week.command)
    await chat.say(CHECK_IN)
    await chat.say("also remind me 3 hours before")
    await chat.say("an hour before the dentist, floss")
    assert (await chat.say("move it to Sunday at 9pm")).next == "03-14 21:00"
    week.put(FLIGHT, "03-12 18:00")
    week.put("Dentist", "03-15 11:00")
    times = await chat.times_until("03-15 12:00")
    assert times[:2] == ["03-12 15:00", "03-12 17:00"] and times[-1] == "03-14 21:00"


async def test_the_agenda_shows_it_at_its_own_time(chat, week):
    await chat.say(week.command)
    await chat.say("an hour before the design review, print the slides")
    assert [line[:5] for line in (await chat.say("/today")).text.splitlines()[1:]] == ["13:00", "14:00"]


async def test_a_time_that_has_gone_or_an_unknown_event_is_asked_about(chat, week):
    await chat.say(week.command)
    assert "already passed" in (await chat.say("remind me 8 hours before the design review")).text
    reply = await chat.say("remind me to check in an hour before my ferry", user="ida")
    assert reply.texts == ["check in"] and "I don't know when that is" in reply.text
