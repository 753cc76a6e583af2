"""One user reminds another."""

import json
from dataclasses import replace

import pytest

from domain import errands
from tests.support.apps import app, become_owner, invite
from tests.support.fake_openai import schedule
from tests.support.scripted import do, task

KEYS = "remind Ben at 4 to collect the keys"
PILLS = "remind Ben every day at 8pm to take his pills"


@pytest.fixture
async def pair(chat):
    await chat.connect("me", "Ben")
    return chat


def went(messages):
    return [(each.time[6:], each.user, *each.texts) for each in messages]


def to(name, messages):
    (message,) = [each for each in messages if each.user == name]
    return message


async def statuses(chat):
    return [[each.status for each in await chat.stored(name)] for name in ("me", "Ben")]


@pytest.mark.both_databases
async def test_it_rings_for_them_alone_and_says_whom_it_is_from(pair):
    assert "Goes to Ben" in (await pair.say(f"{KEYS}. My safe code is 4471")).text
    (ping,) = await pair.until("23:00")
    assert went([ping]) == [("16:00", "Ben", "collect the keys")] and "From me" in ping.text
    assert "4471" not in (await pair.say("/export", user="Ben")).file["text"]
    assert (await pair.press("done", user="Ben")).user == "Ben"
    assert (await pair.stored())[0].status == "done"


@pytest.mark.parametrize(
    ("words", "name", "label"),
    [("remind Tom to pick up Ella at 3", "Tom", "pick up Ella"), ("下午三点提醒小王交报告", "小王", "交报告")],
)
async def test_with_no_connection_it_comes_to_the_sender_who_is_told_so(chat, words, name, label):
    receipt = await chat.say(words)
    assert "/connect" in receipt.text and receipt.memory["for"] == name
    assert went(await chat.until("16:00")) == [("15:00", "me", label)]


@pytest.mark.parametrize(
    "words",
    [
        "remind me at 4 to remind Ben about the keys",
        "I need to remind Ben about the keys at 4",
        "call Ben at 4",
        "下午四点提醒我Ben要来拿钥匙",
        "下午四点问Ben钥匙的事",
    ],
)
async def test_ones_own_task_about_them_is_not_sent(pair, words):
    await pair.say(words)
    assert [each.user for each in await pair.until("17:00")] == ["me"] and not await pair.stored("Ben")


async def test_it_comes_in_their_language_after_their_quiet_hours_and_the_receipt_has_both_clocks(pair):
    await pair.say("/timezone London", user="Ben")
    await pair.say("说中文", user="Ben")
    receipt = await pair.say("remind Ben at 2pm to collect the keys")
    assert all(part in receipt.text for part in ("14:00", "06:00", "London", "quiet hours"))
    (ping,) = await pair.until("20:00")
    assert ping.at == "2027-03-10T08:00:00+00:00" and "来自" in ping.text


async def test_a_repeat_stays_on_its_clock_whoever_travels(pair):
    await pair.say(PILLS)
    await pair.say("/timezone Tokyo")
    await pair.say("/timezone Bangkok", user="Ben")
    assert [each.at for each in await pair.until("23:00")] == ["2027-03-10T19:00:00+07:00"]


async def test_the_sender_changes_cancels_and_undoes(pair):
    await pair.say(KEYS)
    await pair.say("/edit 1 5pm")
    await pair.say("/edit 1 collect the parcel")
    await pair.say("cancel 1")
    assert await statuses(pair) == [["archived"], ["archived"]]
    await pair.say("/undo")
    assert went(await pair.until("23:00")) == [("17:00", "Ben", "collect the parcel")]


async def test_an_edit_of_the_message_can_turn_it_to_someone_else(pair):
    await pair.connect("me", "Cy")
    await pair.say(KEYS, id="1")
    await pair.say(KEYS.replace("Ben", "Cy"), id="1", edited=True)
    assert went(await pair.until("23:00")) == [("16:00", "Cy", "collect the keys")]
    await pair.send(text="/forget 1")
    assert not await pair.stored("Ben") and not await pair.stored("Cy")


async def test_the_sender_sees_it_put_off_and_is_told_of_a_refusal(pair):
    await pair.say(KEYS)
    await pair.press("snooze", "16:05", user="Ben")
    assert (await pair.say("/list")).next == "03-10 16:20"
    assert went(await pair.until("16:30")) == [("16:20", "Ben", "collect the keys")]
    assert "Ben declined" in to("me", await pair.send(press="decline", user="Ben")).text
    assert await statuses(pair) == [["archived"], ["archived"]]


@pytest.mark.parametrize("words", [f"{KEYS}, and let me know when he has", "下午四点提醒Ben取钥匙，取完了告诉我"])
async def test_the_sender_hears_that_it_is_done_and_that_this_was_taken_back(pair, words):
    await pair.say(words)
    (ping,) = await pair.until("16:10")
    assert "will be told when it is done" in ping.text
    assert "16:10" in to("me", await pair.send(press="done", user="Ben")).text
    assert to("me", await pair.send(press="undo", user="Ben")).memory["status"] == "active"


@pytest.mark.both_databases
async def test_the_sender_hears_of_a_dose_that_goes_unanswered_and_of_no_other(pair):
    await pair.say(PILLS)
    await pair.say("tell me if Ben hasn't taken them within half an hour")
    (ping,) = await pair.until("20:10")
    assert "within 30 min" in ping.text
    await pair.press("done", user="Ben")
    assert [each[:2] for each in went(await pair.until("03-11 20:05"))] == [("20:00", "Ben")]
    await pair.press("snooze", user="Ben")
    assert [each[:2] for each in went(await pair.until("03-11 21:10"))] == [("20:30", "me"), ("21:05", "Ben")]
    assert "21:10" in to("me", await pair.send(press="done", user="Ben")).text
    assert (await pair.say("/about 1")).text.count("✅") == 2


async def test_a_dose_taken_early_raises_no_alarm(pair):
    await pair.say(f"{PILLS}, tell me if he hasn't by 9")
    await pair.say("/done 1", "19:30", user="Ben")
    assert [each[:2] for each in went(await pair.until("03-11 22:00"))] == [("20:00", "Ben"), ("21:00", "me")]


async def test_the_sender_is_told_of_a_pause_and_of_its_end(pair):
    await pair.say(f"{PILLS}, tell me if he hasn't within 20 minutes")
    told = await pair.send(text="/pause 1", user="Ben")
    assert "Ben paused" in to("me", told).text and "will be told" in to("Ben", told).text
    assert await pair.until("22:00") == []
    assert to("me", await pair.send(text="/resume 1", user="Ben")).next == "03-11 20:00"
    assert [each[:2] for each in went(await pair.until("03-11 22:00"))] == [("20:00", "Ben"), ("20:20", "me")]


@pytest.mark.parametrize(
    ("words", "news"),
    [("cancel 1", "cancelled"), ("/pause 1", "paused"), ("/edit 1 9pm", "21:00"), ("/forget 1", "forgotten")],
)
async def test_someone_who_counts_on_a_ping_is_told_when_it_stops_or_moves(pair, words, news):
    await pair.say(PILLS)
    await pair.press("done", "20:05", user="Ben")
    assert news in to("Ben", await pair.send("03-11 10:00", text=words)).text


async def test_a_done_that_is_undone_is_still_reported_as_unanswered(pair):
    await pair.say(f"{PILLS}, tell me if he hasn't within 20 minutes")
    await pair.press("done", "20:05", user="Ben")
    await pair.press("undo", user="Ben")
    assert [each[:2] for each in went(await pair.until("22:00"))] == [("20:25", "me")]


@pytest.mark.parametrize(
    ("words", "times"),
    [
        ("remind Ben at 6am tomorrow to put the bins out", ["08:00", "08:20"]),
        ("remind Ben an hour before the dentist at 3pm", ["14:00", "15:20"]),
        ("remind Ben at quarter to four to leave", ["15:45", "16:05"]),
    ],
)
async def test_the_wait_for_an_answer_begins_when_one_can_be_given(pair, words, times):
    await pair.say(f"{words}, tell me if he hasn't within 20 minutes")
    assert [each[:2] for each in went(await pair.until("03-11 10:00"))] == [(times[0], "Ben"), (times[1], "me")]


async def test_a_report_outlasts_an_edit_and_ends_when_the_sender_says_so(pair):
    await pair.say(PILLS, id="1")
    await pair.say("tell me if Ben hasn't taken them within half an hour")
    await pair.say(PILLS.replace("8pm", "7pm"), id="1", edited=True)
    assert [each[:2] for each in went(await pair.until("20:00"))] == [("19:00", "Ben"), ("19:30", "me")]
    await pair.send(text="stop nagging")
    assert [each[:2] for each in went(await pair.until("03-11 22:00"))] == [("19:00", "Ben")]


@pytest.mark.parametrize(
    ("taken", "asked"), [("I took my pills", "did I take my pills?"), ("我吃过药了", "我吃药了吗")]
)
async def test_ones_own_dose_is_not_theirs(pair, taken, asked):
    await pair.say(PILLS if taken.isascii() else "每天晚上八点提醒Ben吃药")
    assert (await pair.say(taken, "20:05")).actions == ["done"]
    assert not (await pair.say(asked)).memories
    assert (await pair.stored("Ben"))[0].open


async def test_with_a_dose_each_the_speakers_is_meant(pair):
    await pair.say(PILLS)
    await pair.say("take my pills every day at 8pm")
    assert (await pair.say("I took my pills", "20:05")).memory["number"] == 2
    assert [bool(each.open) for each in await pair.stored()] == [True, False]


async def test_each_speaks_on_their_own_clock(pair):
    await pair.say("/timezone London", user="Ben")
    assert (await pair.say("remind Ben tomorrow at 9am his time to send the deck")).next == "03-11 17:00"
    await pair.say(PILLS)
    await pair.say("/edit 2 at 6pm", user="Ben")
    await pair.say("/edit 1 every day at 9am", user="Ben")
    assert [each.at for each in await pair.until("03-12 01:00")] == [
        "2027-03-10T09:00:00+00:00",
        "2027-03-10T18:00:00+00:00",
        "2027-03-11T09:00:00+00:00",
    ]
    assert {trigger.zone for each in await pair.stored() for trigger in each.triggers} == {"Europe/London"}


@pytest.mark.parametrize("words", ["chase Ben about the invoice at 4", "下午四点跟Ben说合同的事"])
async def test_what_may_be_ones_own_task_is_sent_only_on_a_tap(pair, words):
    assert "instead" in (await pair.say(words)).actions and not await pair.stored("Ben")
    await pair.press("instead")
    assert [each.user for each in await pair.until("17:00")] == ["Ben"]


@pytest.mark.parametrize(
    ("words", "whom"),
    [
        ("remind Ben and me at 4 to leave", ["Ben", "me"]),
        ("下午四点提醒我和Ben出发", ["Ben", "me"]),
        ("remind Ben at 4 to get the keys, dentist tomorrow at 3", ["Ben", "me"]),
        ("remind Ben to call the bank tomorrow and pay the rent on Friday", ["Ben", "Ben"]),
        ("remind Ben's wife at 4 to ring the school", ["me"]),
        ("todo: remind Ben about the keys at 4", ["me"]),
    ],
)
async def test_only_what_is_for_them_goes_to_them(pair, words, whom):
    await pair.say(words)
    assert sorted(each.user for each in await pair.until("03-13 00:00")) == whom


async def test_another_surname_is_another_person(chat):
    await chat.connect("me", "Ben Lee")
    assert "for" in (await chat.say("remind Ben Smith at 4 to sign the form")).actions
    assert not await chat.stored("Ben Lee")


async def test_the_sender_is_warned_when_they_cannot_be_reached(pair):
    await pair.say(PILLS)
    assert "can't reach Ben" in to("me", await pair.take(replace(pair.event(text="", user="Ben"), blocked=True))).text
    assert "can't reach Ben" in (await pair.say(KEYS)).text


async def test_forgetting_what_was_taken_back_leaves_the_senders_alone(pair):
    await pair.say(KEYS)
    await pair.send(text="/connect off")
    await pair.say("/forget 1", user="Ben")
    assert went(await pair.until("23:00")) == [("16:00", "me", "collect the keys")]


async def test_undo_takes_back_a_name_that_was_learnt(pair):
    await pair.say("remind my brother at 4 to collect the keys")
    assert "brother (Ben)" in (await pair.say("Ben")).text
    await pair.say("/undo")
    assert "for" in (await pair.say("remind my brother at 5 to lock up")).actions
    assert {each.user for each in await pair.until("18:00")} == {"me"}


async def test_a_report_asked_for_after_the_ping_is_made_known_to_them(pair):
    await pair.say(KEYS)
    await pair.until("16:05")
    told = await pair.send(text="let me know if Ben hasn't done it in 10 minutes")
    assert "will be told" in to("Ben", told).text
    assert [each[:2] for each in went(await pair.until("18:00"))] == [("16:15", "me")]


async def test_news_waits_for_the_senders_morning(pair):
    await pair.say(f"{KEYS} and tell me when it's done")
    await pair.press("done", "23:30", user="Ben")
    assert [each[:2] for each in went(await pair.until("03-11 09:00"))] == [("08:00", "me")]


async def test_what_waits_on_a_place_is_not_sent_until_it_has_a_time(pair):
    assert "will come to you" in (await pair.say("remind Ben to feed the cat when I get home")).text
    assert not await pair.stored("Ben")
    await pair.say("/edit 1 at 6pm")
    assert {each.user for each in await pair.until("19:00")} == {"me"}
    await pair.say("remind Ben to water the ferns every 10 minutes")
    assert not await pair.stored("Ben")


@pytest.mark.parametrize("who", ["me", "Ben"])
async def test_either_can_disconnect_and_nothing_is_lost(pair, who):
    await pair.say(KEYS)
    await pair.say("/edit 1 5pm")
    told = await pair.send(text="/connect off", user=who)
    assert "come to you" in to("me", told).text and "Cancelled" in to("Ben", told).text
    await pair.say("/undo")
    assert went(await pair.until("23:00")) == [("16:00", "me", "collect the keys")]
    await pair.say("/forget 1")
    assert not await pair.stored("Ben")


@pytest.mark.both_databases
@pytest.mark.parametrize("who", ["me", "Ben"])
async def test_forgetting_reaches_both_sides(pair, who):
    await pair.say(KEYS)
    await pair.until("16:05")
    other = "Ben" if who == "me" else "me"
    told = to(other, await pair.send(text="/forget 1", user=who))
    assert "#1" in told.text and "keys" not in told.text
    assert await statuses(pair) == [[], []] and not (await pair.say("/find keys", user=other)).memories


async def test_an_erased_account_leaves_nothing_with_the_other(pair):
    await pair.say(KEYS)
    await pair.say("/forget all")
    await pair.send(press="forget")
    assert not await pair.stored("Ben") and "Connected with" not in (await pair.say("/connect", user="Ben")).text


async def test_a_removed_users_reminders_stop_and_their_senders_get_theirs_back(new_chat):
    chat = app(new_chat, "telegram")
    await become_owner(chat)
    await invite(chat, "Ben")
    await chat.connect("me", "Ben")
    await chat.say(KEYS)
    await chat.say("/users remove telegram:Ben")
    await chat.send(press="remove")
    assert went(await chat.until("23:00")) == [("16:00", "me", "collect the keys")]


async def test_a_code_works_once_for_a_day_and_only_for_someone_who_is_in(new_chat):
    chat = app(new_chat, "telegram")
    await become_owner(chat)
    for name in ("Ben", "Cy"):
        await invite(chat, name)
    line, late = [(await chat.say("/connect")).text.splitlines()[-1] for _ in range(2)]
    assert "private" in (await chat.say(line, user="stranger")).text
    assert "your own" in (await chat.say(line)).text
    assert "Connected with Benji" in to("me", await chat.send(text=f"{line.upper()} as Benji", user="Ben")).text
    assert "has been used" in (await chat.say(line, user="Cy")).text
    assert "has expired" in (await chat.say(late, "03-11 10:01", user="Cy")).text


async def test_an_unknown_name_is_asked_about_once(pair):
    asked = await pair.say("remind my brother at 4 to collect the keys")
    assert asked.actions[:2] == ["for", "dismiss"]
    await pair.say("Ben")
    assert "for" not in (await pair.say("remind my brother at 5 to lock up")).actions
    assert [each.user for each in await pair.until("18:00")] == ["Ben", "Ben"]


async def test_a_name_that_two_have_is_asked_about(chat):
    for name in ("Ben Lee", "Ben Cho", "Cy"):
        await chat.connect("me", name)
    asked = await chat.say(KEYS)
    assert [each["label"] for each in asked.buttons[:3]] == ["Ben Lee", "Ben Cho", "Leave it"]
    assert "/connect" not in asked.text
    await chat.say("ben cho")
    assert [each.user for each in await chat.until("18:00")] == ["Ben Cho"]


async def test_a_strangers_press_does_nothing(pair):
    await pair.say(KEYS)
    await pair.until("16:01")
    for action in ("done", "decline"):
        pressed = pair.event(press=action, user="Ben")
        (answer,) = await pair.take(replace(pair.event(text="", user="Cy"), press=pressed.press))
        assert "no longer works" in answer.text
    assert await statuses(pair) == [["active"], ["active"]]


async def test_a_flood_is_refused(pair, monkeypatch):
    monkeypatch.setattr(errands, "MOST_A_DAY", 2)
    monkeypatch.setattr(errands, "MOST_LIVE", 3)
    replies = [await pair.say(f"remind Ben on Friday to call {name}") for name in ("Ida", "Joe", "Kim")]
    assert "Not sent" in replies[2].text and "today" in replies[2].text
    await pair.say("remind Ben on Friday to call Lou", "03-11 10:00")
    assert "open reminders" in (await pair.say("remind Ben on Friday to call Max")).text
    assert [len(each) for each in await statuses(pair)] == [3, 3]


async def test_an_export_reaches_nobody_when_it_is_imported(pair, tmp_path):
    await pair.say(KEYS)
    exported = json.loads((await pair.say("/export")).file["text"])
    exported["memories"][0]["party"]["who"] = str((await pair.user("Ben")).id)
    (path := tmp_path / "kept.json").write_text(json.dumps(exported))
    await pair.connect("Cy", "Ben")
    await pair.send(file=str(path), user="Cy")
    await pair.say("/edit 1 5pm", user="Cy")
    assert [each[:2] for each in went(await pair.until("18:00"))] == [("16:00", "Ben"), ("17:00", "Cy")]


async def test_a_language_model_says_whom_it_is_for(scripted_chat):
    chat, at_four = scripted_chat, schedule("at 4", "16:00")
    await chat.connect("me", "Ben")
    nobody = task("collect the keys", at_four, to=[{"name": "Cy"}])
    await chat.read("get Ben going on the keys at 4", nobody | {"to": [{"name": "Ben"}]}, after=[nobody])
    await chat.read("shout if he sits on it", do("amend", targets=[1], hear_back={"unanswered_for": 45}))
    assert chat.server.shown["memories"][0]["for"] == "Ben"
    assert [each[:2] for each in went(await chat.until("18:00"))] == [("16:00", "Ben"), ("16:45", "me")]
