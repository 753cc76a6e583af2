"""/link, and a recalled message. Each replay user stands for one app, unless the test names platforms."""

import re
from dataclasses import replace

import pytest

from storage import users
from tests.support.apps import app, become_owner, invitation, invite, listing

pytestmark = pytest.mark.both_databases


@pytest.fixture
async def home(new_chat):
    """On Telegram, where "me" is the owner."""
    await become_owner(chat := app(new_chat, "telegram"))
    return chat


@pytest.fixture
def work(new_chat):
    return app(new_chat, "feishu")


async def code_line(chat, user="me"):
    return re.search(r"/link \w+", (await chat.say("/link", user=user)).text)[0]


async def heard(chat):
    return [each.text for each in await chat.wait(seconds=0)]


async def link(chat, name="me", to=None, other="work"):
    to = to or chat
    if "link" in (await to.send(text=await code_line(chat, name), user=other))[-1].actions and to is not chat:
        await to.send(press="link", user=other)
    await heard(chat)
    await chat.send(press="link", user=name)
    await heard(to)


@pytest.mark.parametrize("holder", ["me", "work"])
async def test_the_account_with_memories_is_kept_whichever_gave_the_code(chat, holder):
    await chat.say("call the bank at 3pm", user=holder)
    await chat.send(location={"lat": 31.2, "lon": 121.4, "title": "the office"}, user={"me": "work"}.get(holder, "me"))
    asked = await chat.send(text=f" {(await code_line(chat)).upper()} ", user="work")
    assert [each.user for each in asked if "link" in each.actions] == [holder]
    if holder == "work":
        await chat.send(press="link", user="work")
    assert (await chat.user("me")).id != (await chat.user("work")).id
    assert {(each.user, "🔗" in each.text) for each in await chat.send(press="link")} == {("me", True), ("work", True)}
    assert "the office" in (await chat.say("/place", user="work")).text
    assert (await chat.say("/list")).texts == ["call the bank"]
    assert [ping.user for ping in await chat.until("16:00")] == ["me"]


async def test_a_held_ping_follows_the_user_and_a_live_fix_does_not_move_it(chat):
    await link(chat)
    await chat.say("drink water every hour", "22:10")
    await chat.say("/list", "23:30", user="work")
    await chat.send("23:40", location={"lat": 31.2, "lon": 121.4, "live": True})
    assert [ping.user for ping in await chat.until("03-11 08:00")] == ["work"]


async def test_two_accounts_with_memories_are_not_linked(chat):
    await chat.say("/remember one")
    await chat.send(text=await code_line(chat), user="work")
    await chat.say("/remember two", user="work")
    assert all("/export" in each.text for each in await chat.send(press="link"))
    assert "/export" in (await chat.say(await code_line(chat), user="work")).text
    assert [[each.text for each in await chat.stored(name)] for name in ("me", "work")] == [["one"], ["two"]]


async def test_a_code_works_once_for_ten_minutes_and_only_to_link(home, work):
    line = await code_line(home)
    assert "same account" in (await home.say(line)).text
    assert "expired" in (await work.say("/link " + "0" * 24)).text
    assert "expired" in (await work.say(line.replace("/link", "/start"))).text
    assert "expired" in (await work.say(line, "10:11")).text
    await home.until("10:11")
    assert "confirm" in (await work.say(line := await code_line(home))).text
    assert "expired" in (await work.say(line, user="third")).text


async def test_a_code_lets_nobody_in_on_the_same_platform(home, work):
    await invite(home, "ida")
    assert "only one on each" in (await home.say(await code_line(home, "ida"), user="stranger")).text
    await link(home, "ida", work)
    assert "only one on each" in (await work.say(await code_line(home, "ida"), user="stranger")).text
    assert [each.name for each in await users.identities()] == ["telegram:me", "telegram:ida", "feishu:work"]


@pytest.mark.parametrize(("action", "at"), [("dismiss", None), ("link", "10:11")])
async def test_without_the_holders_timely_yes_a_stranger_stays_one(home, work, action, at):
    await work.say(await code_line(home))
    assert "Link feishu:me?" in (await heard(home))[0]
    assert "Ask its owner" in (await work.say("/list")).text
    await home.press(action, at)
    assert "no longer works" in (await home.press("link")).text
    assert await users.identity("feishu", "me") is None and await users.count() == 1


async def test_the_question_goes_to_the_holder_whichever_app_gave_the_code_and_works_in_private(chat):
    await link(chat)
    await chat.say("/private on")
    asked = await chat.send(text=await code_line(chat, "work"), user="third")
    assert [each.user for each in asked if each.buttons] == ["me"]
    await chat.send(press="link")
    assert (await chat.user("third")).id == (await chat.user()).id


@pytest.mark.parametrize("gives_the_code", ["terminal", "telegram"])
async def test_the_terminal_links_without_both_having_to_be_open(new_chat, home, gives_the_code):
    terminal = app(new_chat, "terminal")
    listing(terminal, "me")
    await terminal.say("/remember one")
    giver, sender = (terminal, home) if gives_the_code == "terminal" else (home, terminal)
    await sender.say(await code_line(giver))
    assert "🔗" in (await sender.press("link")).text
    await heard(home)
    assert (await home.say("/find one")).texts == ["one"]


async def test_when_one_chat_app_leaves_pings_go_to_the_other_rather_than_the_terminal(new_chat, home, work):
    terminal = app(new_chat, "terminal")
    listing(terminal, "me")
    await terminal.say("call the bank at 3pm")
    await home.say(await code_line(terminal))
    await home.press("link")
    await link(home, to=work)
    await work.say("/link off", user="work")
    await heard(home)
    assert await home.times_until("16:00") == ["03-10 15:00"]


async def test_a_linked_app_is_let_in_only_while_its_account_is(home, work):
    for chat in (home, work):
        chat.player.access = replace(chat.player.access, allowed={"telegram:sam"})
    await link(home, "sam", work)
    assert (await work.say("/remember one", user="work")).texts == ["one"]
    listing(work)
    assert "no longer have access" in (await work.say("/list", user="work")).text


@pytest.mark.parametrize("who_unlinks", ["me", "work"])
async def test_whoever_unlinks_the_holder_keeps_the_memories_and_the_ownership(home, work, who_unlinks):
    await home.say("call the bank at 3pm")
    await link(home, to=work)
    await work.say("/remember one", user="work")
    asker, other = (home, work) if who_unlinks == "me" else (work, home)
    assert "stay" in (await asker.say("/link off", user=who_unlinks)).text and "stay" in (await heard(other))[0]
    assert "Ask its owner" in (await work.say("/list", user="work")).text
    assert (await home.user()).is_owner and len(await home.stored()) == 2
    assert await home.times_until("16:00") == ["03-10 15:00"]


@pytest.mark.parametrize("who_unlinks", ["me", "work"])
async def test_an_owner_who_joined_anothers_memories_leaves_as_the_owner_without_them(home, work, who_unlinks):
    await work.send(text=await invitation(home), user="work")
    await heard(home)
    await work.say("/remember one", user="work")
    await link(home, to=work)
    assert (await home.user()).id == (await work.user("work")).id
    await (home if who_unlinks == "me" else work).say("/link off", user=who_unlinks)
    assert [(await home.user()).is_owner, (await work.user("work")).is_owner] == [True, False]
    assert [len(await home.stored()), len(await work.stored("work"))] == [0, 1]


async def test_of_apps_linked_before_holders_were_named_the_oldest_is_the_holder(chat):
    await chat.say("/remember one")
    await link(chat)
    unnamed = replace(await chat.user(), holder=None)
    await chat.player.services.database.transact(lambda: users.save(unnamed))
    await chat.send(text="/link off", user="work")
    assert [len(await chat.stored(name)) for name in ("me", "work")] == [1, 0]


async def test_an_owner_code_lets_the_owners_second_app_unlink_a_lost_first(home, work):
    await home.say("/remember one")
    await link(home, to=work)
    await become_owner(work, "work")
    await work.say("/link off", user="work")
    assert [(await home.user()).is_owner, (await work.user("work")).is_owner] == [False, True]
    assert [len(await home.stored()), len(await work.stored("work"))] == [0, 1]


async def recall(chat, message_id):
    return await chat.take(replace(chat.event(id=message_id), sender="", event_id="recalled", recalled=True))


async def test_a_recalled_message_takes_back_its_evidence_and_what_is_left_with_none(chat):
    await chat.say("护照在抽屉", id="1")
    await chat.say("护照在抽屉里", id="2")
    await chat.say("护照挪到保险箱了", "10:05", id="3")
    await chat.say("下午三点交电费", id="4")
    assert await recall(chat, "2") == []
    (told,), _ = await recall(chat, "3"), await recall(chat, "4")
    assert "#2" in told.text and "保险箱" not in told.text
    (left,) = await chat.stored()
    assert (left.status, [said.quote for said in left.evidence]) == ("active", ["护照在抽屉"])
    assert (await chat.say("护照在哪")).texts == ["护照在抽屉"] and await chat.until("16:00") == []


async def test_a_recall_that_overtakes_its_message_still_wins(chat):
    await chat.say("/help")
    await recall(chat, "late")
    assert await chat.send(text="门禁密码是5521", id="late") == [] and await chat.stored() == []


async def test_recalling_a_correction_takes_its_words_out(chat):
    await chat.say("call Ida at 3pm")
    await chat.say("change it to call the oncologist", id="fix")
    await chat.take(replace(chat.event(id="fix"), recalled=True, event_id="recall"))
    assert [ping.texts for ping in await chat.until("16:00")] == [["call Ida at 3pm"]]
