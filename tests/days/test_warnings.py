"""Warnings, deadlines, and the buttons under a ping."""

import pytest

from tests.support.fake_openai import schedule
from tests.support.scripted import DAILY, FRIDAY, do, task


async def test_each_warning_says_how_far_off_it_is_and_those_that_rang_move_too(scripted_chat):
    chat = scripted_chat
    await chat.keep("flight", "18:00", day=FRIDAY, warn=[1440, 90])
    (first,) = await chat.until("03-11 19:00")
    await chat.read("now on the 20th", do("reschedule", targets=[1], when=[schedule("20th", day={"day": 20})]))
    assert [(each.time, each.text) for each in (first, *await chat.until("03-21 00:00"))] == [
        ("03-11 18:00", "⏰ flight · #1\nIn 1 day: tomorrow, Fri 12 Mar, 18:00"),
        ("03-19 18:00", "⏰ flight · #1\nIn 1 day: tomorrow, Sat 20 Mar, 18:00"),
        ("03-20 16:30", "⏰ flight · #1\nIn 1 h 30 min: today, Sat 20 Mar, 18:00"),
    ]


@pytest.mark.parametrize(
    ("said", "rings", "deadline"),
    [
        ("file the tax return by Friday", "03-11 09:00", "Fri 12 Mar"),
        ("五一前把报告交了", "04-30 09:00", "5月1日"),
        ("send the slides by 5pm", "03-10 16:00", "17:00"),
        ("十点四十之前把表发给财务", "03-10 10:20", "10:40"),
    ],
)
async def test_a_deadline_rings_in_time_to_act(chat, said, rings, deadline):
    receipt = await chat.say(said)
    assert receipt.next == rings and deadline in receipt.text


async def test_a_deadline_has_slipped_only_once_it_has_gone(chat):
    await chat.say("file the tax return by Friday")
    assert (await chat.say("/list overdue", "03-12 20:00")).texts == []
    assert len((await chat.say("/list overdue", "03-13 08:00")).texts) == 1


@pytest.mark.parametrize(
    ("said", "rings", "kind"),
    [
        ("Anya's birthday is 3 May", "05-03 09:00", "RECURRING"),
        ("我妈生日是农历八月十二", "09-12 09:00", "RECURRING"),
        ("my passport expires on 20 June", "05-21 09:00", "ACTION"),
    ],
)
async def test_a_birthday_or_renewal_offers_a_reminder_in_one_tap(chat, said, rings, kind):
    assert (await chat.say(said)).memory["type"] == "KNOWLEDGE"
    accepted = await chat.press("accept")
    assert (accepted.next, accepted.memory["type"]) == (rings, kind)


@pytest.mark.parametrize(
    ("at", "later", "again"), [("11:00", "tonight", "03-10 20:00"), ("19:00", "tomorrow", "03-11 09:00")]
)
async def test_buttons_name_their_item_and_fit_the_hour(scripted_chat, at, later, again):
    await scripted_chat.keep("call the bank", at)
    (ping,) = await scripted_chat.until(at)
    assert ping.actions == ["done", "snooze", later] and "call the bank" in ping.buttons[0]["label"]
    await scripted_chat.press(later)
    assert await scripted_chat.times_until("03-12 00:00") == [again]


async def test_neither_a_dose_nor_a_warning_is_offered_a_time_that_is_too_late(scripted_chat):
    chat = scripted_chat
    await chat.read("pill at 11", task("pill", schedule("11", "11:00", repeat=DAILY), urgency="urgent"))
    await chat.keep("train", "15:00", warn=[60])
    assert [each.actions for each in await chat.until("16:00")] == [["done", "snooze", "skip"], ["done", "snooze"]]


async def test_a_dozen_take_a_line_each_and_can_be_put_off_together(scripted_chat):
    chat = scripted_chat
    for number in range(12):
        await chat.keep(f"errand {number}", "11:00")
    (ping,) = await chat.until("11:00")
    assert len(ping.text.splitlines()) == 12 and ping.actions == ["done"] * 12 + ["snooze", "tonight"]
    await chat.press("done")
    await chat.press("tonight")
    (again,) = await chat.until("23:00")
    assert (again.time, len(again.texts)) == ("03-10 20:00", 11)
