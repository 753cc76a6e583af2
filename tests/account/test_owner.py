"""/users, /invite and the operator's list, on a platform that lets no stranger in."""

import re
from dataclasses import replace

import pytest

from handlers.account import membership
from handlers.account.owner import ON_A_PAGE
from handlers.outbound.firing import fire_due
from storage import outbox, users
from tests.support.apps import app, become_owner, invitation, invite, listing
from tests.support.process import kept

pytestmark = pytest.mark.both_databases
IDA = {"user": "ida"}


@pytest.fixture
async def chat(new_chat):
    """The owner is "me", and has invited Ida."""
    chat = app(new_chat, "telegram")
    await become_owner(chat)
    await invite(chat, "ida")
    return chat


async def remove(chat, name="ida"):
    await chat.say(f"/users remove telegram:{name}")
    return {each.user: each.text for each in await chat.send(press="remove")}


async def test_the_owner_sees_who_is_in_and_none_of_their_words(chat):
    await chat.say("/remember Zebedee", **IDA)
    await invitation(chat)
    assert (await chat.say("/users")).text == (
        "Users\n1. telegram:me · owner\n2. telegram:ida · joined today, Wed 10 Mar\n\n"
        "Unused invitations: 1. /invite off revokes them."
    )


async def test_nobody_else_can_see_remove_or_invite(chat):
    await invite(chat, "sam")
    for text in ("/users", "/users remove 3", "/invite", "/invite off"):
        assert "Only the owner" in (await chat.say(text, **IDA)).text
    await chat.say("/users")
    await become_owner(chat, "ida")
    assert "no longer works" in (await chat.press("remove")).text


async def test_removal_waits_for_a_fresh_confirmation(chat):
    await chat.say("/users")
    assert "Remove telegram:ida?" in (await chat.press("remove")).text
    await chat.press("dismiss")
    assert "no longer works" in (await chat.press("remove")).text
    await chat.say("/users remove 2")
    assert "no longer works" in (await chat.press("remove", "10:16")).text
    assert not (await chat.user("ida")).is_out
    await chat.say("/users 移除 ２")
    await chat.send(text="yes")
    assert "telegram:ida · removed" in (await chat.say("/users")).text


@pytest.mark.parametrize(
    ("argument", "told"),
    [("remove 1", "cannot be removed"), ("remove " + "9" * 30, "no such"), ("remove ida", "no such"), ("2", "lists")],
)
async def test_what_names_nobody_who_can_be_removed_is_explained(chat, argument, told):
    answer = await chat.say(f"/users {argument}")
    assert told in answer.text and not answer.buttons


async def test_a_long_list_has_pages(chat):
    for number in range(ON_A_PAGE - 1):
        await invite(chat, f"u{number}")
    assert f"u{number}" not in (await chat.say("/users")).text
    last = await chat.press("users")
    assert f"u{number}" in last.text and "ida" not in last.text and last.edit


async def test_a_removed_user_is_told_and_gets_no_ping_and_no_other_notice(chat):
    await chat.say("take my pills every day at 11am", **IDA)
    await chat.say("call the bank at 3pm")
    await chat.say("when I get home, water the plants", **IDA)
    await chat.send(location={"lat": 31.2, "lon": 121.4, "live": True}, **IDA)
    ida = await chat.user("ida")
    await chat.player.services.database.transact(lambda: users.save(replace(ida, sharing_until=chat.moment("12:00"))))
    assert "none of your reminders will ring" in (await remove(chat))["ida"]
    assert [each.user for each in await chat.until("03-13 00:00")] == ["me"]


@pytest.mark.parametrize("mode", ["/private on", "/private off"])
async def test_a_removed_user_can_export_or_erase_and_nothing_else(chat, mode):
    await chat.say("call Zebedee in 1 minute", **IDA)
    await chat.wait(minutes=1)
    await chat.say(mode, **IDA)
    await remove(chat)
    before = await chat.stored("ida")
    for fields in [{"text": text} for text in ("buy salt at 5", "/list", "/link", "/forget 1")] + [{"press": "done"}]:
        (told,) = await chat.send(**fields, **IDA)
        assert "Only /export and /forget all" in told.text
    assert await chat.stored("ida") == before
    assert "Zebedee" in (await chat.say("/export", **IDA)).file["text"]
    await chat.say("/forget all", **IDA)
    assert "erased" in (await chat.press("forget", **IDA)).text
    assert "ida" not in (await chat.say("/users")).text
    assert "Ask its owner" in (await chat.say("/export", **IDA)).text


async def test_a_new_invitation_restores_a_user_and_sends_no_old_ping(chat):
    for text in ("take my pills every day at 11am", "call the bank tomorrow at 3pm", "drink water in 5 minutes"):
        await chat.say(text, **IDA)
    database, ida = chat.player.services.database, await chat.user("ida")
    chat.player.now = chat.moment("10:05")
    await fire_due(database, chat.player.now)
    await database.transact(lambda: outbox.park(ida.address))  # as when she has blocked the bot
    await remove(chat)
    await chat.until("03-15 10:00")
    told = await chat.send(text=await invitation(chat), **IDA)
    assert [each.text[:21] for each in told if each.user == "ida"] == ["You have access again"]
    assert "call the bank" in (await chat.say("/list", **IDA)).texts
    assert [(each.time, each.texts) for each in await chat.until("03-15 23:00")] == [("03-15 11:00", ["take my pills"])]


@pytest.mark.parametrize("word", ["off", "作废"])
async def test_revoked_invitations_let_nobody_in(chat, word):
    lines = [await invitation(chat), await invitation(chat)]
    assert "revoked" in (await chat.say(f"/invite {word}")).text
    assert "/start" not in (await chat.say("/invite Sam")).text
    for line in lines:
        assert "revoked" in (await chat.say(line, user="sam")).text
    assert await users.identity("telegram", "sam") is None


async def test_one_taken_off_the_list_is_out_until_they_are_on_it_again(chat):
    async def start_with(*names):
        listing(chat, *names)
        await membership.follow_list(chat.player.services, chat.player.access.allowed)
        return [(each.user, each.text) for each in await chat.wait(seconds=1)]

    await start_with("sam", "ida")
    await chat.say("take my pills every day at 11am", user="sam")
    ((who, told),) = await start_with()
    assert who == "sam" and "none of your reminders will ring" in told
    assert await start_with() == [] and await chat.until("03-12 10:00") == []
    assert "KEPT_ALLOWED_USERS" in (await chat.say("/users")).text
    assert "pills" in (await chat.say("/export", user="sam")).file["text"]
    ((who, told),) = await start_with("sam")
    assert who == "sam" and "access again" in told
    assert await chat.times_until("03-12 12:00") == ["03-12 11:00"]


async def test_the_list_does_not_undo_a_removal(chat):
    listing(chat, "sam")
    await chat.say("/help", user="sam")
    assert "KEPT_ALLOWED_USERS" in (await remove(chat, "sam"))["me"]
    await membership.follow_list(chat.player.services, chat.player.access.allowed)
    assert "no longer have access" in (await chat.say("/list", user="sam")).text


async def test_a_new_owner_replaces_the_old_whose_memories_stay_and_whose_invitations_end(chat):
    await chat.say("/remember one")
    line = await invitation(chat)
    told = {each.user: each.text for each in await become_owner(chat, "ida")}
    assert "You are now the owner" in told["ida"] and "telegram:ida is now the owner" in told["me"]
    assert "Only the owner" in (await chat.say("/users")).text
    assert [each.text for each in await chat.stored()] == ["one"]
    assert "revoked" in (await chat.say(line, user="sam")).text


async def test_kept_owner_recovers_a_lost_owner_while_kept_runs(bot, telegram, tmp_path):
    await bot.start()
    telegram.message(8, text="/start " + re.search(r"start=(\w+)", bot.output)[1])
    await telegram.shows("Which city", user=8)
    earlier, line = [(await kept("owner", folder=tmp_path, **bot.settings))[1].splitlines()[-1] for _ in range(2)]
    telegram.message(7, text=earlier)
    await telegram.shows("revoked", user=7)
    telegram.message(9, text=line)
    await telegram.shows("telegram:9 is now the owner", user=8)
    telegram.message(9, text="/users")
    telegram.press(await telegram.shows("telegram:9 · owner", user=9), "remove")
    telegram.press(await telegram.shows("Remove telegram:8?", user=9), "remove")
    await telegram.shows("no longer have access", user=8)


async def test_a_start_without_a_user_on_the_list_puts_them_out(bot, telegram):
    await bot.start()
    telegram.message(2, text="/help")
    await telegram.shows("/export", user=2)
    await bot.stop()
    bot.settings["KEPT_ALLOWED_USERS"] = "telegram:1"
    await bot.start()
    await telegram.shows("none of your reminders will ring", user=2)
    telegram.message(2, text="/forget all")
    telegram.press(await telegram.shows("cannot be undone", user=2), "forget")
    await telegram.shows("are erased", user=2)


async def test_kept_owner_makes_no_database_where_there_is_none(tmp_path):
    code, _, err = await kept("owner", folder=tmp_path)
    assert code == 1 and "no database" in err and not (tmp_path / "kept.db").exists()
