"""The daily brief, and the evening look at tomorrow."""

from dataclasses import replace
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from storage import users
from storage.database import open_database


@pytest.mark.both_databases
async def test_it_has_what_is_due_and_what_slipped_and_stands_in_for_what_has_no_time(chat):
    await chat.say("/brief 07:30")
    await chat.say("remind me at 3pm to call the bank")
    await chat.say("remind me tomorrow at 2pm to post the parcel")
    assert "in your brief tomorrow" in (await chat.say("buy salt")).text
    sent = await chat.until("03-11 23:00")
    assert [(each.kind, each.time, *each.texts) for each in sent] == [
        ("ping", "03-10 15:00", "call the bank"),
        ("brief", "03-11 07:30", "post the parcel", "buy salt", "call the bank"),
        ("ping", "03-11 14:00", "post the parcel"),
    ]
    assert sent[1].actions == ["done", "today", "clear"]


@pytest.mark.parametrize("at", ["09:00", "10:30"])
async def test_what_has_no_time_waits_for_a_later_brief(chat, at):
    await chat.say("买盐")
    await chat.say(f"/brief {at}", "12:00")
    assert [(each.kind, each.time) for each in await chat.until("03-11 23:00")] == [("brief", f"03-11 {at}")]


@pytest.mark.parametrize("change", ["/brief off", "/private"])
async def test_with_no_brief_after_all_it_rings_by_itself(chat, change):
    await chat.say("buy salt")
    await chat.say("/brief 07:30")
    await chat.say(change, "03-11 07:00")
    assert [(each.kind, each.time) for each in await chat.until("23:00")] == [("ping", "03-11 09:00")]


async def test_a_brief_that_is_hours_late_is_dropped_and_loses_nothing(chat):
    await chat.say("buy salt")
    await chat.say("/brief 07:30")
    assert [(each.kind, *each.texts) for each in await chat.until("03-11 15:00", down=True)] == [("ping", "buy salt")]


async def test_it_is_off_until_asked_for_and_silent_on_an_empty_day(chat):
    await chat.say("remind me on Saturday at 2pm to post the parcel")
    assert await chat.until("03-11 12:00") == []
    await chat.say("/brief 7:30")
    assert await chat.times_until("03-13 12:00") == ["03-13 07:30"]


async def test_who_is_late_to_answer_has_a_block_of_its_own(chat):
    await chat.say("if Lena hasn't replied by Thursday, chase her")
    await chat.say("/brief 08:00", "03-11 12:00")
    (brief,) = await chat.until("03-12 08:00")
    assert brief.text.startswith("Still to answer\n") and "Lena" in brief.text


@pytest.mark.parametrize(
    ("said", "times"),
    [
        ("send me my list every morning at 7", ["03-11 07:00"]),
        ("每天早上七点半把当天的安排发给我", ["03-11 07:30"]),
        ("each evening at 9 show me what's on for the next day", ["03-10 21:00"]),
        ("/brief evening", ["03-10 21:00"]),
        ("/brief 晚上 9点半", ["03-10 21:30"]),
        ("/BRIEF ０７：１５", ["03-11 07:15"]),
    ],
)
async def test_it_is_asked_for_in_words(chat, said, times):
    await chat.say("remind me tomorrow at 2pm to post the parcel")
    assert (await chat.say(said)).memories == []
    sent = await chat.until("03-11 13:00")
    assert [(each.kind, each.time, *each.texts) for each in sent] == [("brief", at, "post the parcel") for at in times]


async def test_it_follows_the_zone_and_undo_turns_it_off(chat):
    await chat.say("remind me every day at 2pm to stretch")
    await chat.say("/brief 07:30")
    await chat.say("/timezone London")
    assert [each.time for each in await chat.wait(hours=6)] == ["03-10 07:30"]
    await chat.say("/undo")
    await chat.say("/undo")
    assert {each.kind for each in await chat.wait(days=2)} == {"ping"}


async def test_it_is_offered_once_at_the_start(chat):
    assert (await chat.say("/start")).actions == ["brief"]
    assert (await chat.say("/start")).actions == []
    assert "08:00" in (await chat.press("brief")).text


async def test_a_time_that_cannot_be_read_changes_nothing(chat):
    assert "couldn't read" in (await chat.say("/brief 25:99")).text
    assert (await chat.user()).brief_at is None


async def test_the_real_process_sends_it(bot, telegram):
    await bot.start()
    telegram.message(text="remind me every 5 minutes to stretch")
    telegram.message(text="/brief evening")
    await telegram.shows("Evening look")
    assert await bot.stop() == 0
    async with open_database(bot.settings["KEPT_DATABASE_URL"]) as database:
        user = await users.get((await users.identity("telegram", "1")).user_id)
        soon = (datetime.now(ZoneInfo("Asia/Shanghai")) + timedelta(seconds=3)).replace(microsecond=0)
        habits = replace(user.habits, evening_brief=soon.time())
        await database.transact(lambda: users.save(replace(user, habits=habits, brief_at=soon)))
    await bot.start()
    await telegram.shows("Tomorrow, ")
