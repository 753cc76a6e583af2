"""Adding, listing and removing a calendar, and where its events show."""

from dataclasses import replace

import pytest

from storage import feeds, upkeep
from tests.support.fake_feed import SECRET
from tests.support.fake_openai import answer, item
from tests.support.scripted import task
from understanding.feeds import Calendars


async def test_a_calendar_is_added_listed_and_removed(chat, week):
    assert "/calendar add" in (await chat.say("/calendar list")).text
    assert "Following “Work”. Events in the next 30 days: 10" in (await chat.say(week.command)).text
    assert "up to date" in (await chat.say(week.command)).text
    assert (await chat.say("/calendar list")).text.splitlines()[:-1] == ["1. Work · 127.0.0.1"]
    assert "1. Work" in (await chat.say("/calendar remove 2")).text
    assert "No longer following “Work”" in (await chat.say("/calendar remove 1")).text
    fetches = len(week.requests)
    assert "Design review" not in (await chat.say("/today")).text
    assert not await chat.wait(days=1) and len(week.requests) == fetches


async def test_events_show_in_the_agenda_and_the_brief_and_never_ping(chat, week):
    await chat.say(week.command)
    await chat.say("call the bank at 11am")
    assert (await chat.say("/today")).text.splitlines()[1:] == ["11:00 📞 call the bank · #1", "14:00 📅 Design review"]
    await chat.say("/done 1")
    assert "Lunch with Priya" in (await chat.say("what's on tomorrow?")).text
    assert (await chat.say("when is my flight?")).text == "📅 Flight to Tokyo · Fri 12 Mar, 13:00"
    await chat.say("/brief 07:30")
    (brief,) = await chat.until("03-11 23:00")
    assert brief.kind == "brief"
    assert brief.text.splitlines()[1:] == ["📅 Offsite", "09:30 📅 Standup", "12:00 📅 Lunch with Priya"]


async def test_in_chinese(chat, chinese_week):
    await chat.say("你好")
    assert "已订阅“工作”" in (await chat.say(f"/calendar 添加 {chinese_week.url}")).text
    assert "和老王吃饭" in (await chat.say("明天有什么安排")).text
    assert "3月12日 周五 13:00" in (await chat.say("我的航班是几点")).text
    assert "已不再订阅" in (await chat.say("/calendar 删除")).text


async def test_one_users_calendar_is_not_anothers(chat, week):
    await chat.say(week.command)
    assert "Design review" not in (await chat.say("/today", user="ida")).text
    await chat.say("/calendar remove 1", user="ida")
    assert "Design review" in (await chat.say("/today")).text


async def test_no_more_than_five_are_followed(chat, feed):
    replies = [await chat.say(f"{feed.command}?{number}") for number in range(6)]
    assert "You can follow 5" in replies[-1].text and len(feed.requests) == 5


async def test_an_address_that_does_not_work_is_not_added(chat, feed):
    replies = {}
    for status, why in ((404, "wrong or revoked"), (503, "in trouble"), (200, "no iCalendar")):
        feed.fail(status)
        replies[why] = await chat.say(feed.command)
    chat.player.services = replace(chat.player.services, calendars=Calendars())
    replies["KEPT_CALENDAR_HOSTS"] = await chat.say(feed.command)
    for why, reply in replies.items():
        assert "was not added" in reply.text and why in reply.text and SECRET not in reply.text
    assert len(feed.requests) == 3 and not await feeds.of((await chat.user()).id)


async def test_a_failing_feed_keeps_its_last_copy_and_is_told_of_once(chat, week):
    await chat.say(week.command)
    await chat.say("remind me to check in an hour before my flight")
    week.fail(503)
    told, ping = await chat.until("03-12 12:30")
    assert "can't update the calendar “Work”" in told.text and (ping.time, ping.texts) == ("03-12 12:00", ["check in"])
    assert "Flight to Tokyo" in (await chat.say("/today")).text
    assert "not updating" in (await chat.say("/calendar list")).text
    week.instead = None
    assert not await chat.wait(hours=3)
    assert "not updating" not in (await chat.say("/calendar list")).text


@pytest.mark.both_databases
async def test_erasing_the_account_erases_its_feeds(chat, week):
    await chat.say(week.command)
    await chat.say("/forget all")
    await chat.press("forget")
    assert await feeds.next_fetch_at() is None
    assert not await chat.wait(days=1) and len(week.requests) == 1


@pytest.mark.parametrize("ending", ["remove", "erase"])
async def test_the_address_is_then_gone_from_the_database_files(chat, week, tmp_path, ending):
    def is_on_disk():
        return any(SECRET.encode() in each.read_bytes() for each in tmp_path.glob("kept.db*") if each.is_file())

    await chat.say(week.command)
    assert is_on_disk()
    await chat.say("/calendar remove" if ending == "remove" else "/forget all")
    if ending == "erase":
        await chat.press("forget")
    await upkeep.scrub()
    assert not is_on_disk()


async def test_the_address_is_in_no_reply_export_or_prompt(scripted_chat, week):
    chat = scripted_chat
    said = [await chat.say(each + week.url) for each in ("", "/calendar add ", "add my calendar: ", "订阅日历 ")]
    assert all("Work" in each.text for each in said) and not chat.server.requests
    waits = {"kind": "person", "words": "Sam"}
    said.append(await chat.read("next time I see Sam, say thanks", task("say thanks", conditions=[waits])))
    said.append(await chat.read("buy stamps", task("buy stamps")))
    week.fail(410)
    said += await chat.wait(hours=10)
    said += [await chat.say(each) for each in ("/calendar list", "/calendar refresh", "/calendar", "/export")]
    assert "say thanks" in said[-1].file["text"] and SECRET not in repr([vars(each) for each in said])
    prompts = repr(chat.server.requests)
    assert "say thanks" in repr(chat.server.shown) and SECRET not in prompts and "Design review" not in prompts


async def test_a_link_in_a_task_is_not_followed(model_chat, openai_server, feed):
    text = f"send {feed.url} to Ana"
    openai_server.answers.append(answer(item(text)))
    assert (await model_chat.say(text)).memories and not feed.requests
