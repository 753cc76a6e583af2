"""A change of zone says when a medicine next rings. It is a Saturday morning in Shanghai."""

import pytest


@pytest.fixture
def chat(new_chat):
    return new_chat(start="2027-03-20 07:00")


@pytest.mark.parametrize("words", ["/timezone Los Angeles", "I'm in Los Angeles"])
async def test_going_west_says_how_long_the_wait_for_the_next_dose_is(chat, words):
    await chat.say("take insulin every day at 8am")
    await chat.say("water the plants every day at 6pm")
    await chat.press("done", "08:05")
    told = await chat.say(words, "10:00")
    assert "Next: Sun 21 Mar, 08:00" in told.text and "15 h later" in told.text
    assert "39 h after it last rang (today, Fri 19 Mar, 17:00)" in told.text
    assert told.texts == ["take insulin"] and told.actions == ["pin", "pin", "undo"]
    rung = [each.at for each in await chat.until("03-22 00:00") if each.texts == ["take insulin"]]
    assert rung == ["2027-03-21T08:00:00-07:00"]


async def test_undoing_the_change_says_so_too_in_chinese(chat):
    await chat.say("每天早上八点吃药")
    assert "相隔26小时30分钟，比原定晚2小时30分钟" in (await chat.say("/timezone Asia/Kolkata", "10:00")).text
    assert "相隔24小时，比原定早2小时30分钟" in (await chat.say("/undo")).text


async def test_a_dose_whose_time_has_come_in_the_new_zone_rings_at_once_and_says_so(chat):
    await chat.say("take my pills every day at 9am")
    await chat.press("done", "09:05")
    ping, told = await chat.send("03-21 08:00", text="/timezone Sydney")
    assert "rings now" in told.text and "23 h after it last rang" in told.text and "1 h sooner" in told.text
    assert ping.kind == "ping"


async def test_a_medicine_that_has_never_rung_has_no_last_dose(chat):
    await chat.say("take insulin every day at 8am")
    told = await chat.say("/timezone Los Angeles")
    assert "15 h later" in told.text and "last rang" not in told.text


async def test_a_medicine_on_a_named_clock_keeps_its_gap_and_the_same_clock_is_no_news(chat):
    await chat.say("每天北京时间8点吃药")
    assert (await chat.say("/timezone Singapore", "10:00")).memories == []
    told = await chat.say("/timezone London")
    assert "相隔24小时，间隔不变" in told.text and told.actions == ["undo"]
