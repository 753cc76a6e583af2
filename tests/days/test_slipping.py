"""An event passes by itself, and a task stays until it is done."""

from random import Random

import pytest

from tests.support.fake_openai import schedule
from tests.support.scripted import DAILY, FRIDAY, TOMORROW, do, task


async def event(chat, label, at, **fields):
    return await chat.read(f"{label} at {at}", task(label, schedule(f"at {at}", at, **fields), sort="event"))


@pytest.mark.both_databases
async def test_the_list_opens_on_today_with_what_slipped_and_no_past_event(scripted_chat):
    chat = scripted_chat
    await event(chat, "dinner", "19:00")
    await chat.keep("call the bank", "15:00")
    await chat.keep("post the parcel", "14:00", day=TOMORROW)
    await chat.keep("renew the lease", "11:00", day=FRIDAY)
    listed = await chat.say("/list", "03-11 10:00")
    assert listed.texts == ["post the parcel", "call the bank", "renew the lease"]
    assert [block.split("\n")[0] for block in listed.text.split("\n\n")] == ["Today, Thu 11 Mar", "Overdue", "Upcoming"]
    assert (await chat.say("/today")).texts == (await chat.say("/list today")).texts == listed.texts[:2]
    assert (await chat.say("/list week")).texts == ["post the parcel", "renew the lease", "call the bank"]
    await chat.until("03-13 10:00")
    assert await chat.statuses() == ["done", "active", "active", "active"]


async def test_one_tap_moves_what_slipped_to_today(scripted_chat):
    chat = scripted_chat
    await chat.keep("call the bank", "15:00")
    await chat.keep("post the parcel", "11:00")
    await chat.keep("stretch", "12:00", repeat={"unit": "week"})
    await chat.say("/list", "03-11 13:00")
    await chat.press("today")
    assert await chat.rings("03-12 00:00") == [
        ("03-11 15:00", "call the bank"),
        ("03-11 18:00", "post the parcel", "stretch"),
    ]
    assert await chat.rings("03-18 00:00") == [("03-17 12:00", "stretch")]


async def test_clearing_what_slipped_asks_and_leaves_a_repeat_running(scripted_chat):
    chat = scripted_chat
    await chat.keep("call the bank", "15:00")
    await chat.keep("stretch", "12:00", repeat=DAILY)
    await chat.say("/list", "16:00")
    assert (await chat.press("clear")).actions == ["cancel", "dismiss"]
    await chat.press("cancel")
    assert (await chat.say("/list overdue")).text == "Nothing is overdue."
    assert await chat.rings("03-12 00:00") == [("03-11 12:00", "stretch")]


async def test_three_weeks_with_half_the_pings_ignored_leave_one_screen(scripted_chat):
    chat, dice = scripted_chat, Random(1)
    await chat.keep("pills", "08:00", repeat=DAILY)
    for number in range(21):
        await chat.keep(f"errand {number}", "11:00")
        await chat.keep(f"call {number}", "15:00", day=TOMORROW)
        await event(chat, f"dinner {number}", "19:00")
        for _ in range(6):
            if await chat.wait(hours=4) and dice.random() < 0.5:
                await chat.press("done")
    listed = await chat.say("/list")
    assert listed.text.startswith("Today") and "Page" not in listed.text and "dinner" not in listed.text
    assert len(listed.text.splitlines()) <= 15 and {"today", "clear", "list"} <= set(listed.actions)


async def test_a_receipt_names_a_clash_between_events_only(scripted_chat):
    chat = scripted_chat
    await event(chat, "review", "14:00", end="16:00")
    assert "Clashes" not in (await chat.keep("call the bank", "15:00")).text
    assert "Clashes" not in (await event(chat, "tea", "16:00")).text
    assert "⚠️ Clashes with review · #1, at 14:00" in (await event(chat, "dentist", "15:00")).text.splitlines()
    moved = await chat.read("make tea 14:15", do("reschedule", targets=[3], when=[schedule("14:15", "14:15")]))
    assert "Clashes with review" in moved.text


@pytest.mark.parametrize(
    ("said", "sort"),
    [
        ("dinner with Priya on Friday at 7pm", "event"),
        ("周六下午三点的高铁", "event"),
        ("wake me at 6:30 tomorrow", "alarm"),
        ("pay the gas bill on Friday", "task"),
        ("明天下午给物业打电话", "task"),
    ],
)
async def test_the_built_in_reader_tells_an_event_from_a_task(chat, said, sort):
    assert (await chat.say(said)).memory["sort"] == sort
