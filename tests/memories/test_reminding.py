"""The main job: say it, get a true receipt, be reminded."""

from dataclasses import replace

import pytest

pytestmark = pytest.mark.both_databases


@pytest.mark.parametrize(
    ("said", "text", "shown"),
    [
        ("明天下午三点提醒我给老张打电话", "给老张打电话", "3月11日 周四 15:00"),
        ("remind me to call the dentist tomorrow at 3", "call the dentist", "Thu 11 Mar, 15:00"),
    ],
)
async def test_the_receipt_shows_weekday_date_and_time_and_the_ping_comes_then(chat, said, text, shown):
    receipt = await chat.say(said)
    assert shown in receipt.text
    assert (receipt.memory["text"], receipt.memory["quote"], receipt.memory["number"]) == (text, said, 1)
    (ping,) = await chat.until("03-20 00:00")
    assert (ping.kind, ping.time, ping.texts) == ("ping", "03-11 15:00", [text])
    assert set(ping.actions) == {"done", "snooze", "tonight"}


async def test_a_ping_is_not_read_back_as_a_new_request(chat):
    await chat.say("两分钟后提醒我关火")
    assert await chat.times_until("11:00") == ["03-10 10:02"]
    assert len(await chat.stored()) == 1


@pytest.mark.parametrize(
    ("said", "back_at", "due"),
    [("at 10:30 call the bank", "12:00", "10:30"), ("明早八点 remind me to print the deck", "03-11 08:30", "08:00")],
)
async def test_what_fell_due_during_downtime_comes_once_marked_with_its_time(chat, said, back_at, due):
    await chat.say(said)
    await chat.until("10:10")
    (ping,) = await chat.until(back_at, down=True)
    assert ping.time.endswith(back_at)
    assert "Was due" in ping.text and due in ping.text
    assert await chat.wait(days=3) == []


async def test_missed_repeats_merge_into_the_latest(chat):
    await chat.say("walk the dog every day at 7pm")
    (ping,) = await chat.until("03-14 20:00", down=True)
    assert "Sun 14 Mar, 19:00" in ping.text
    assert ping.next == "03-15 19:00"


async def test_a_repeat_runs_on_the_users_clock(chat):
    receipt = await chat.say("每天晚上七点遛狗")
    assert receipt.memory["triggers"] == [{"kind": "time", "next": "2027-03-10T19:00:00+08:00"}]
    assert "每天 19:00" in receipt.text and "19:00" in (await chat.say("/list")).text
    assert await chat.times_until("03-11 23:00") == ["03-10 19:00", "03-11 19:00"]


async def test_a_daily_time_holds_across_a_clock_change(new_chat):
    chat = new_chat(start="2027-03-12 12:00", zone="America/New_York")
    await chat.say("stretch every day at 8am")
    assert [ping.at for ping in await chat.until("03-14 12:00")] == [
        "2027-03-13T08:00:00-05:00",
        "2027-03-14T08:00:00-04:00",
    ]


async def test_a_time_that_the_clock_skips_fires_once(new_chat):
    chat = new_chat(start="2027-03-13 12:00", zone="America/New_York")
    await chat.say("eye drops daily at 2:30am")
    assert await chat.times_until("03-15 12:00") == ["03-14 03:30", "03-15 02:30"]


async def test_the_30th_is_the_last_of_february_and_does_not_drift(new_chat):
    chat = new_chat(start="2027-01-10 10:00")
    await chat.say("每月30号还贷")
    assert await chat.times_until("04-01 00:00") == ["01-30 09:00", "02-28 09:00", "03-30 09:00"]


async def test_tasks_with_no_time_come_back_next_morning_together_and_once(chat):
    receipt = await chat.say("买盐")
    assert receipt.memory["triggers"][0]["implied"]
    await chat.say("renew my library card")
    (ping,) = await chat.until("03-20 00:00")
    assert (ping.time, ping.texts) == ("03-11 09:00", ["买盐", "renew my library card"])


async def test_done_closes_it_and_a_second_tap_does_no_harm(chat):
    await chat.say("每天10点半打卡")
    first = await chat.press("done", at="10:31")
    second = await chat.press("done")
    assert first.edit and "✅" in first.text
    assert first.next == second.next == "03-11 10:30"
    assert await chat.times_until("03-11 12:00") == ["03-11 10:30"]


async def test_yesterdays_button_cannot_close_todays_pill(chat):
    await chat.say("take my pill every day at 9pm")
    await chat.until("21:00")
    yesterdays = chat.event(press="done")
    await chat.until("03-11 21:00")
    await chat.take(yesterdays)
    (pill,) = await chat.stored()
    assert pill.open.due_at == chat.moment("03-11 21:00")


async def test_snooze_and_skip_leave_the_series_alone(chat):
    await chat.say("water the plants every day at 11am")
    snoozed = await chat.press("snooze", at="11:00")
    assert "12:00" in snoozed.text
    assert await chat.times_until("03-11 11:00") == ["03-10 12:00", "03-11 11:00"]
    assert (await chat.press("skip")).next == "03-12 11:00"


async def test_a_repeat_with_an_end_stops_there(chat):
    receipt = await chat.say("take antibiotics every 8 hours for 1 day")
    assert "until" in receipt.text
    assert await chat.times_until("03-20 00:00") == ["03-10 18:00", "03-11 02:00", "03-11 10:00"]
    assert (await chat.press("done")).memory["status"] == "done"


async def test_the_same_message_twice_changes_nothing_even_after_it_is_forgotten(chat):
    await chat.say("明早九点交电费", id="m1")
    assert await chat.send(text="明早九点交电费", id="m1") == []
    assert await chat.send(text="something else at 5pm", id="m1") == []
    await chat.say("/forget 1")
    assert await chat.send(at="16:00", text="明早九点交电费", id="m1") == []
    assert await chat.wait(days=2) == []
    assert await chat.stored() == []
    counted = chat.player.services.metrics.registry.get_sample_value
    assert [counted("kept_events_total", {"outcome": each}) for each in ("duplicate", "rejected")] == [2, 1]


async def test_one_thing_under_two_message_ids_is_one_memory(chat):
    await chat.say("周五取西装")
    await chat.wait(seconds=1)
    await chat.say("周五取西装")
    (memory,) = await chat.stored()
    assert len(memory.evidence) == 2
    assert await chat.times_until("03-20 00:00") == ["03-12 09:00"]


async def test_the_same_words_for_another_time_are_another_memory(chat):
    await chat.say("call Ida at 3pm")
    await chat.say("call Ida at 5pm")
    assert await chat.times_until("23:00") == ["03-10 15:00", "03-10 17:00"]


async def test_markup_stays_text_and_nul_is_dropped(chat):
    receipt = await chat.say("remind me at 3pm to fix <b>{bold}</b>\0 & co\ud83d")
    assert receipt.memory["text"] == "fix <b>{bold}</b> & co"
    assert "fix <b>{bold}</b> & co" in (await chat.until("15:00"))[0].text


async def test_numbers_and_buttons_of_another_user_do_nothing(chat):
    await chat.say("call the bank at 10:30", user="owner")
    await chat.until("10:30")
    for command in ("/done 1", "/forget 1", "/edit 1 tomorrow", "/forget 99999999999999999999"):
        assert "You have no #" in (await chat.say(command, user="other")).text
    theirs = chat.event(text="x", user="other")
    (memory,) = await chat.stored("owner")
    forged = (
        f"done:{memory.open.id}",
        f"done:m{memory.id}",
        f"forget:{memory.id}",
        "forget:all:1",
        "move:1:x",
        "²",
        "",
    )
    for number, data in enumerate(forged):
        (answer,) = await chat.take(replace(theirs, press=data or "?", event_id=str(number)))
        assert answer.text == "That button no longer works."
    assert await chat.stored("owner") == [memory]
