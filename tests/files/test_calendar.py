"""The feed, expanded by an independent library, against the pings that Kept then sends."""

from datetime import UTC, datetime

import pytest
import recurring_ical_events
from icalendar import Calendar


async def feed_of(chat):
    return Calendar.from_ical((await chat.say("/calendar")).file["text"])


async def assert_the_feed_foretells_the_pings(chat, until):
    events = recurring_ical_events.of(await feed_of(chat)).between(chat.player.now, chat.moment(until))
    foretold = sorted((event.start.astimezone(UTC), str(event["summary"])) for event in events)
    sent = [(datetime.fromisoformat(ping.at), text) for ping in await chat.until(until) for text in ping.texts]
    assert foretold == sorted(sent) and sent


@pytest.mark.parametrize(
    ("start", "zone", "until", "is_a_rule", "said"),
    [
        ("2027-03-10 10:00", "America/New_York", "03-17 12:07", True, "stretch every day at 8am and 9:30pm"),
        ("2027-03-10 10:00", "America/New_York", "03-17 12:07", True, "eye drops daily at 2:30am"),
        ("2027-11-04 10:00", "America/New_York", "11-10 12:07", True, "eye drops daily at 1:30am"),
        ("2027-03-10 10:00", "Europe/London", "05-01 12:07", True, "bins out every other Tuesday at 7pm"),
        ("2027-03-10 10:00", "Europe/London", "06-01 12:07", True, "report on the last Friday of every month"),
        ("2027-03-25 10:00", "Europe/London", "04-07 12:07", True, "water plants every 3 days at 8am until April 3"),
        ("2027-03-25 10:00", "Europe/London", "03-31 12:07", True, "每天北京时间21点吃药"),
        ("2027-01-10 10:00", "Asia/Shanghai", "05-02 12:07", True, "每月30号还贷"),
        ("2027-03-27 10:00", "Europe/London", "03-29 12:07", False, "drink water every 2 hours"),
        ("2026-09-18 10:00", "Asia/Shanghai", "10-13 12:07", False, "每个工作日八点半打卡"),
        ("2026-09-19 10:00", "Asia/Shanghai", "2028-12-01 12:07", False, "我妈生日农历八月十二，每年提前一天提醒我"),
        ("2027-03-10 10:00", "America/New_York", "03-17 12:07", False, "dentist on Monday at 3pm"),
    ],
)
async def test_the_feed_expands_to_the_instants_at_which_kept_fires(new_chat, start, zone, until, is_a_rule, said):
    chat = new_chat(start=start, zone=zone)
    await chat.say(said)
    assert all(("rrule" in event) == is_a_rule for event in (await feed_of(chat)).events)
    await assert_the_feed_foretells_the_pings(chat, until)


async def test_skips_and_snoozes_are_in_it_and_what_is_closed_or_untimed_is_not(chat):
    for text in ("每天早上八点半打卡", "周五不用提醒打卡", "十一点交电费", "下午三点开会", "/pause 3", "护照在抽屉"):
        await chat.say(text)
    await chat.say("半小时后", "11:01")
    await assert_the_feed_foretells_the_pings(chat, "03-15 12:07")


async def test_a_memorys_text_stays_text(chat):
    await chat.say("call Ida at 3pm")
    await chat.say("/edit 1 Ida; \\ Bo, Cy\nEND:VEVENT\nBEGIN:VEVENT")
    (event,), (memory,) = (await feed_of(chat)).events, await chat.stored()
    assert event["summary"] == memory.text and "END:VEVENT" in memory.text
