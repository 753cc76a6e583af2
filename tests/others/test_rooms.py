"""A group chat has an account of its own."""

import json
from dataclasses import replace
from datetime import timedelta

import pytest

from handlers.account import membership
from storage import history
from tests.support.apps import app, become_owner, invite, listing
from tests.support.fake_openai import schedule
from tests.support.scripted import FRIDAY, task

ANN, BEN = ({"user": name, "chat": "home"} for name in ("Ann", "Ben"))


def membership_change(chat, /, *, is_removed, **who):
    return replace(chat.event(text="", **who), blocked=is_removed)


@pytest.fixture
async def closed(new_chat):
    """Its owner is "me", and Ann has been invited."""
    chat = app(new_chat, "telegram")
    await become_owner(chat)
    await invite(chat, "Ann")
    return chat


@pytest.mark.both_databases
async def test_it_has_its_own_numbers_clock_and_answers(chat):
    await chat.say("my passport is in the top drawer", user="Ann")
    assert (await chat.say("the spare key is under the pot", **ANN)).memory["number"] == 1
    await chat.say("/timezone London", **BEN)
    assert not (await chat.say("where is my passport?", **ANN)).memories
    assert "pot" not in (await chat.say("where is the spare key?", user="Ann")).text
    answer = await chat.say("where is the spare key?", **BEN)
    assert (answer.chat, answer.user, answer.texts) == ("home", "Ben", ["the spare key is under the pot"])
    assert (await chat.user("Ann")).zone_name == "Asia/Shanghai"


@pytest.mark.parametrize(
    ("words", "mentions"),
    [
        ("/kept remind Ben at 4 to take the bins out", ["Ben"]),
        ("remind me at 4 to take the bins out", ["Ann"]),
        ("remind us at 4 to take the bins out", []),
        ("/KEPT@bot, remind everyone at 4 to take the bins out", []),
        ("下午四点提醒Ben倒垃圾", ["Ben"]),
        ("／kept 下午四点提醒我倒垃圾", ["Ann"]),
        ("下午四点提醒大家倒垃圾", []),
    ],
)
async def test_a_ping_mentions_whom_it_is_for(chat, words, mentions):
    await chat.say("/list", **BEN)
    await chat.say(words, **ANN)
    (ping,) = await chat.until("17:00")
    assert (ping.time, ping.mentions) == ("03-10 16:00", mentions) and ping.texts[0] in ("take the bins out", "倒垃圾")


async def test_someone_unknown_is_asked_about_and_is_mentioned_once_they_have_spoken(chat):
    assert "Who is Ben?" in (await chat.say("remind Ben at 4 to take the bins out", **ANN)).text
    await chat.say("/list", **BEN)
    assert [each.mentions for each in await chat.until("17:00")] == [["Ben"]]


async def test_that_one_and_undo_are_the_speakers_own(chat):
    await chat.say("dentist tomorrow at 3", **ANN)
    await chat.say("plumber on Friday at 9", **BEN)
    assert (await chat.say("make it 4", **ANN)).texts == ["dentist"]
    assert (await chat.say("undo", **BEN)).texts == ["plumber"]
    assert "nothing to undo" in (await chat.say("undo", **BEN)).text
    assert await chat.times_until("03-13 00:00") == ["03-11 16:00"]


async def test_a_question_is_answered_only_by_the_one_who_was_asked(chat):
    await chat.say("the door code is 4471", **BEN)
    await chat.say("/forget all", **BEN)
    await chat.say("yes", **ANN)
    assert (
        "someone else"
        in (
            await chat.take(replace(chat.event(text="", **ANN), press=chat.channel.said[-2].message.buttons[0][0].data))
        )[0].text
    )
    assert (await chat.say("/find door", **ANN)).memories
    assert "erased" in (await chat.say("yes", **BEN)).text
    assert not (await chat.say("/find door", **ANN)).memories


async def test_forgetting_closes_everyones_questions(chat):
    await chat.say("the door code is 4471", **BEN)
    await chat.say("/forget door code", **ANN)
    await chat.say("/forget 1", **BEN)
    assert "4471" not in (await chat.say("yes", **ANN)).text


@pytest.mark.both_databases
async def test_what_is_finished_shows_who_did_it(chat, database):
    await chat.say("add milk and eggs to the shopping list", **ANN)
    await chat.say("feed the cat every day at 6pm", **ANN)
    assert (await chat.say("got the milk", **BEN)).memory["done_by"] == "Ben"
    assert "done by Ben" in (await chat.say("/list done", **ANN)).text
    assert (await chat.press("done", "18:05", **BEN)).text.startswith("✅ feed the cat · #4 · Ben")
    await database.transact(lambda: history.fold(chat.player.now + timedelta(days=1), 100))
    assert "18:05 · Ben" in (await chat.say("/about 4", **ANN)).text
    exported = json.loads((await chat.say("/export", **ANN)).file["text"])
    assert [entry["by"] for each in exported["memories"] for entry in each.get("history", [])] == ["Ben", "Ben"]


async def test_my_means_the_speakers(chat):
    for who, code in ((ANN, 1234), (BEN, 5678)):
        await chat.say(f"my locker code is {code}", **who)
        await chat.say("remind me every day at 8pm to take my pills", **who)
    assert (await chat.say("what's my locker code?", **ANN)).texts == ["my locker code is 1234"]
    assert (await chat.say("what is Ben's locker code?", **ANN)).texts == ["my locker code is 5678"]
    (ping,) = await chat.until("20:05")
    assert [each["label"][:5] for each in ping.buttons if each["action"] == "done"] == ["✓ Ann", "✓ Ben"]
    assert (await chat.say("I took my pills", **BEN)).memory["for"] == "Ben"


async def test_a_reply_to_a_fact_moves_no_reminder(chat):
    await chat.say("dentist tomorrow at 3", **ANN)
    await chat.say("the boiler warranty number is AB123", id="fact", **BEN)
    await chat.say("remind us of this on Friday", reply_to="fact", **ANN)
    assert await chat.times_until("03-13 00:00") == ["03-11 15:00", "03-12 09:00"]


async def quoting(chat, said, words):
    """Ben's message is not addressed to Kept, which sees it only as what Ann replies to."""
    chat.event(text=said, id="chatter", **BEN)
    return await chat.say(words, reply_to="chatter", **ANN)


@pytest.mark.parametrize(
    "words", ["/kept remind us of this on Friday", "周五提醒我们这件事", "remind everyone on Friday"]
)
async def test_a_reply_to_someones_message_keeps_that_message(chat, words):
    await chat.say("dentist tomorrow at 3", **ANN)
    receipt = await quoting(chat, "cancel everything, the boiler man needs paying", words)
    assert (receipt.texts, receipt.next) == (["cancel everything, the boiler man needs paying"], "03-12 09:00")
    assert await chat.times_until("03-13 00:00") == ["03-11 15:00", "03-12 09:00"]


async def test_a_quoted_date_is_proposed_or_counted_from(chat):
    notice = "Parents' evening is on 18 March at 6pm"
    assert "accept" in (await quoting(chat, notice, "/kept")).actions
    await quoting(chat, notice.replace("18", "25"), "/kept remind us the day before")
    assert [each[:5] for each in await chat.times_until("03-30 00:00")] == ["03-24"]


async def test_a_model_is_not_shown_the_quoted_words(scripted_chat):
    chat = scripted_chat
    chat.event(text="the boiler man needs paying", id="chatter", **BEN)
    friday = task("", schedule("on Friday", day=FRIDAY), to=[{"name": "me"}])
    receipt = await chat.read("remind me of this on Friday", friday, reply_to="chatter", **ANN)
    assert receipt.texts == ["the boiler man needs paying"] and receipt.memory["for"] == "Ann"
    assert chat.server.shown["in_group"] and "boiler" not in json.dumps(chat.server.requests)


@pytest.mark.parametrize(
    "event",
    [
        *({"text": f"/{name}"} for name in ("link", "private", "connect", "invite", "users", "owntracks", "place x")),
        {"text": "/calendar add https://example.org/a.ics"},
        {"location": {"lat": 31.2, "lon": 121.4}},
    ],
)
async def test_what_is_personal_works_only_in_private(chat, event):
    (answer,) = await chat.send(**event, **ANN)
    assert "only in your own chat" in answer.text


async def test_only_whoever_added_kept_or_an_admin_takes_it_all(chat, monkeypatch):
    await chat.say("the door code is 4471", **ANN)
    for command in ("/export", "/forget all", "/forget 全部"):
        assert "Only an admin" in (await chat.say(command, **BEN)).text
    assert "4471" in (await chat.say("/export", **ANN)).file["text"]

    async def is_admin(_room, sender):
        return sender == "Ben"

    monkeypatch.setattr(chat.channel, "is_admin", is_admin)
    assert "4471" in (await chat.say("/export", **BEN)).file["text"]


async def test_a_strangers_group_is_told_once_and_left(closed):
    for words in ("buy milk", "hello?"):
        assert await closed.send(text=words, **BEN) == []
    (farewell,) = await closed.wait(minutes=1)
    assert "leaving" in farewell.text and closed.channel.said[-1].message.leaves
    assert await closed.send(text="still there?", **BEN) + await closed.wait(minutes=1) == []
    assert "home" not in (await closed.say("/users")).text


async def test_members_need_no_invitation_and_gain_none(closed):
    (welcome, *_) = await closed.take(membership_change(closed, is_removed=False, **ANN))
    assert "this group" in welcome.text
    assert (await closed.say("buy milk at 5", **BEN)).next == "03-10 17:00"
    await closed.say((await closed.say("/invite")).text.splitlines()[-1], **BEN)
    assert "private" in (await closed.say("buy milk", user="Ben")).text
    assert "the group “home”, added by telegram:Ann" in (await closed.say("/users")).text


async def test_removal_stops_its_pings_until_kept_is_added_again(closed):
    await closed.say("feed the cat every day at 6pm", **ANN)
    await closed.take(membership_change(closed, is_removed=True, **BEN))
    assert await closed.until("03-11 10:00") == []
    await closed.take(membership_change(closed, is_removed=False, **BEN))
    assert ["leaving" in each.text for each in await closed.until("03-12 10:00")] == [True]
    await closed.take(membership_change(closed, is_removed=False, **ANN))
    assert await closed.times_until("03-13 10:00") == ["03-12 18:00"]


async def test_a_group_is_out_with_whoever_added_kept_until_another_takes_it_on(closed):
    await closed.say("feed the cat every day at 6pm", **ANN)
    await closed.say("/users remove telegram:Ann")
    assert any("This group no longer has access" in each.text for each in await closed.send(press="remove"))
    assert "no longer has access" in (await closed.say("buy milk", **BEN)).text
    assert await closed.until("03-11 10:00") == []
    await closed.send(text="/list", chat="home")
    assert await closed.times_until("03-12 10:00") == ["03-11 18:00"]


async def test_a_group_that_the_owner_removed_comes_back_only_on_their_word(closed):
    await closed.say("feed the cat every day at 6pm", **ANN)
    await closed.say("/users remove 3")
    await closed.send(press="remove")
    assert "no longer has access" in (await closed.say("buy milk", **ANN)).text
    assert "feed the cat" in (await closed.say("/export", **ANN)).file["text"]
    await closed.send(text="/list", chat="home")
    assert await closed.times_until("03-11 10:00") == ["03-10 18:00"]


async def test_a_group_follows_the_operators_list(closed):
    listing(closed, "ben")
    await closed.say("feed the cat every day at 6pm", **BEN)
    await membership.follow_list(closed.player.services, set())
    assert [each.kind for each in await closed.until("03-11 10:00")] == ["reply"]
    await membership.follow_list(closed.player.services, {"telegram:ben"})
    assert [each.kind for each in await closed.until("03-12 10:00")] == ["reply", "ping"]


async def test_a_press_left_in_an_erased_group_shows_nothing_personal(closed):
    await closed.say("my passport is in the top drawer", user="Ann")
    await closed.say("/forget all", **ANN)
    await closed.press("forget", **ANN)
    press = replace(closed.event(text="", **ANN), press="list:facts:1", room=None)  # as Feishu gives it
    (answer,) = await closed.take(press)
    assert "no longer works" in answer.text and (await closed.user("Ann")).address.chat == "Ann"
