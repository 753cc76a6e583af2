"""Settings, by button and in words."""

from dataclasses import replace

import pytest

from storage import users


async def tap(chat, data):
    return (await chat.take(replace(chat.event(text="x"), text="", event_id=data, press=data)))[0]


async def test_the_page_changes_in_place(chat):
    assert (await chat.say("/settings")).actions == [
        "zone",
        "quiet",
        "language",
        "hour",
        "brief",
        "evening",
        "clock",
        "dates",
    ]
    await chat.press("clock")
    page = await chat.press("clock")
    assert page.edit and "Times look like 3:30 pm" in page.text and "11:00 pm–8:00 am" in page.text
    assert "3:00 pm" in (await chat.say("call the bank at 15:00")).text
    assert "下午4:00" in (await chat.say("下午四点交电费")).text


@pytest.mark.parametrize("data", ["hour:page:2599", "clock:set:13", "nothing:set:1"])
async def test_a_forged_button_changes_nothing(chat, data):
    assert "no longer works" in (await tap(chat, data)).text


@pytest.mark.parametrize("said", ["when I don't give a time, remind me at 7:30", "以后没说几点的提醒默认早上七点半"])
async def test_the_default_hour(chat, said):
    await chat.say(said)
    assert [(await chat.say(text)).next for text in ("call the bank on Friday", "buy salt", "每周六浇花")] == [
        *("03-12 07:30", "03-11 07:30", "03-13 07:30")
    ]


@pytest.mark.parametrize(
    ("zone", "said", "day"),
    [
        ("Europe/London", "dentist on 9/4", "04-09"),
        ("America/New_York", "dentist on 9/4", "09-04"),
        ("Asia/Shanghai", "9/4去看牙", "09-04"),
        ("Europe/London", "dentist on 4/25", "04-25"),
        ("America/New_York", "dentist on 25.03.", "03-25"),
        ("Europe/Berlin", "dentist 2.4. at 3pm", "04-02"),
        ("Europe/London", "call the dentist at 3.10.", "03-10"),
    ],
)
async def test_date_order_follows_the_zone(new_chat, zone, said, day):
    receipt = await new_chat(zone=zone).say(said)
    assert receipt.next[:5] == day and "I now read" not in receipt.text


async def test_a_date_order_that_was_set_stays(chat):
    await chat.say("I write dates with the day first")
    assert "I now read" not in (await chat.say("/timezone New York")).text
    assert (await chat.say("dentist on 9/4")).next[:5] == "04-09"


async def test_an_earlier_user_is_told_once(new_chat, database):
    chat = new_chat(zone="Europe/London")
    await chat.say("buy salt")
    user = await chat.user()
    await database.transact(lambda: users.save(replace(user, knows_day_first=False)))
    assert ["9 April" in (await chat.say("/list")).text for _ in range(2)] == [True, False]


async def test_start_speaks_both_languages_and_takes_the_city_whenever_it_comes(chat):
    greeting = (await chat.say("/start")).text
    assert "I'm Kept" in greeting and "我是 Kept" in greeting
    await chat.say("buy salt")
    await chat.say("Lisbon", "03-12 10:00")
    assert (await chat.user()).zone_name == "Europe/Lisbon"
    await chat.say("Tokyo")
    assert (await chat.user()).zone_name == "Europe/Lisbon"


@pytest.mark.parametrize(("locale", "begins"), [("zh-hans", "我是"), ("en", "I'm")])
async def test_start_speaks_the_apps_language(chat, locale, begins):
    (greeting,) = await chat.take(replace(chat.event(text="/start"), locale=locale))
    assert greeting.text.startswith(begins) and greeting.text.count("Kept.") + greeting.text.count("Kept。") == 1
