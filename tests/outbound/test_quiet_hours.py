from datetime import time

import pytest

from domain.quiet_hours import QuietHours
from understanding.when.quiet import quiet_hours_in


async def test_an_hourly_repeat_pauses_overnight_and_resumes_with_one_ping(chat):
    receipt = await chat.say("remind me to drink water every hour")
    assert "Pauses during quiet hours" in receipt.text
    await chat.until("21:30")
    assert await chat.times_until("03-11 09:30") == ["03-10 22:00", "03-11 08:00", "03-11 09:00"]


@pytest.mark.parametrize(
    ("said", "comes"),
    [
        ("stop gaming at 11:15", "03-10 23:15"),
        ("in 3 hours move the laundry", "03-11 01:50"),
        ("at 1am move the laundry, no rush", "03-11 08:00"),
        ("明天一大早遛狗", "03-11 08:00"),
        ("明天凌晨吃药", "03-11 05:00"),
    ],
)
async def test_what_comes_at_night(chat, said, comes):
    await chat.say(said, at="22:50")
    assert await chat.times_until("03-11 12:00") == [comes]


async def test_what_is_over_an_hour_late_waits_for_morning_in_one_message_unless_urgent(chat):
    for said in ("call Ida at 9pm", "lock the shed at 10pm", "take insulin at 10pm"):
        await chat.say(said)
    (urgent,) = await chat.until("03-11 02:00", down=True)
    (held,) = await chat.until("03-11 12:00")
    assert urgent.texts == ["take insulin"]
    assert (held.time, held.texts) == ("03-11 08:00", ["call Ida", "lock the shed"])


async def test_what_is_done_while_held_drops_out(chat):
    await chat.say("lock the shed at 1am, no rush")
    await chat.say("/done 1", at="03-11 03:00")
    assert await chat.wait(days=1) == []


async def test_a_chosen_snooze_beats_quiet_hours(chat):
    await chat.say("22:50 收衣服")
    await chat.say("半小时后", at="22:50")
    assert await chat.times_until("03-11 12:00") == ["03-10 23:20"]


async def test_changing_quiet_hours_frees_what_was_held(chat):
    await chat.say("lock the shed at 1am, no rush")
    reply, ping = await chat.send(at="03-11 03:00", text="/quiet off")
    assert (reply.text, ping.texts) == ("Quiet hours are off.", ["lock the shed"])


@pytest.mark.parametrize(
    "written",
    [
        "22:30-07:00",
        "２２：３０－０７：００",
        "22:30 7:00",
        "10:30pm to 7am",
        "10:30-7",
        "晚上十点半到早上七点",
        "2230~0700",
    ],
)
def test_quiet_hours_as_people_write_them(written):
    assert quiet_hours_in(written) == QuietHours(time(22, 30), time(7))


@pytest.mark.parametrize("written", ["25:00-07:00", "22:00", "soon", "8-8", "22:70-7"])
def test_quiet_hours_that_cannot_be_read(written):
    assert quiet_hours_in(written) is None
