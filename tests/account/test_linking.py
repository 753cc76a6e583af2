"""/link, and a recalled message. Each replay user stands for one app."""

from dataclasses import replace

import pytest

from handlers.inbound import admission
from storage import users

pytestmark = pytest.mark.both_databases


async def code_line(chat, user="me"):
    return (await chat.say("/link", user=user)).text.splitlines()[-1]


@pytest.mark.parametrize("holder", ["me", "work"])
async def test_the_account_with_memories_is_kept_whichever_gave_the_code(chat, holder):
    await chat.say("call the bank at 3pm", user=holder)
    await chat.send(location={"lat": 31.2, "lon": 121.4, "title": "the office"}, user={"me": "work"}.get(holder, "me"))
    told = await chat.send(text=f" {(await code_line(chat)).upper()} ", user="work")
    assert {(each.user, "🔗" in each.text) for each in told} == {("me", True), ("work", True)}
    assert (await chat.user("me")).id == (await chat.user("work")).id
    assert "the office" in (await chat.say("/place", user="work")).text
    assert (await chat.say("/list")).texts == ["call the bank"]
    assert [ping.user for ping in await chat.until("16:00")] == ["me"]


async def test_a_held_ping_follows_the_user_and_a_live_fix_does_not_move_it(chat):
    await chat.send(text=await code_line(chat), user="work")
    await chat.say("drink water every hour", "22:10")
    await chat.say("/list", "23:30", user="work")
    await chat.send("23:40", location={"lat": 31.2, "lon": 121.4, "live": True})
    assert [ping.user for ping in await chat.until("03-11 08:00")] == ["work"]


async def test_two_accounts_with_memories_are_not_linked(chat):
    await chat.say("/remember one")
    await chat.say("/remember two", user="work")
    assert "/export" in (await chat.say(await code_line(chat), user="work")).text
    assert [[each.text for each in await chat.stored(name)] for name in ("me", "work")] == [["one"], ["two"]]


async def test_a_code_works_once_for_ten_minutes_and_only_to_link(chat):
    line = await code_line(chat)
    assert "same account" in (await chat.say(line)).text
    assert "expired" in (await chat.say("/link " + "0" * 24, user="work")).text
    assert "expired" in (await chat.say(line, "10:11", user="work")).text
    await chat.send(text=(line := await code_line(chat)), user="work")
    assert "expired" in (await chat.say(line, user="third")).text
    closed = replace(chat.player.access, open_platforms=frozenset())
    for text in (line, (await code_line(chat)).replace("/link", "/start")):
        assert (
            "expired" in (await admission.receive(chat.player.services, closed, chat.event(text=text, user="x"))).text
        )
    assert await users.identity("replay", "x") is None


async def test_a_linked_app_is_let_in_only_while_its_account_is(chat):
    chat.player.access = replace(chat.player.access, open_platforms=frozenset(), allowed=frozenset({"replay:me"}))
    await chat.send(text=await code_line(chat), user="work")
    assert (await chat.say("/remember one", user="work")).texts == ["one"]
    chat.player.access = replace(chat.player.access, allowed=frozenset())
    assert await chat.send(text="/list", user="work") == []


async def test_link_off_cuts_the_other_app_off(chat):
    await chat.say("call the bank at 3pm")
    await chat.send(text=await code_line(chat), user="work")
    await chat.say("/link off")
    assert (await chat.say("/list", user="work")).memories == []
    assert [ping.user for ping in await chat.until("16:00")] == ["me"]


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
