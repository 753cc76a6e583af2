from dataclasses import replace

from bot.gate import MESSAGES_A_MINUTE
from handlers.account import limits
from tests.support.fake_openai import answer, item


async def test_a_flood_is_refused_once_and_does_not_hold_up_another_user(bot, telegram):
    date = telegram.envelope(1)["date"]
    flood = [telegram.message(text=f"/remember note {n}", date=date) for n in range(MESSAGES_A_MINUTE + 50)]
    telegram.message(2, text="/help")
    await bot.start()
    await telegram.shows("Just say it", user=2)
    assert len(telegram.containing("note ")) < MESSAGES_A_MINUTE / 4
    (refusal,) = telegram.containing(f"{MESSAGES_A_MINUTE} messages")
    assert refusal["reply_parameters"]["message_id"] == flood[MESSAGES_A_MINUTE]["message_id"]


async def test_past_the_days_model_calls_the_built_in_reader_serves_and_says_so(model_chat, openai_server):
    chat = model_chat
    chat.player.services = replace(chat.player.services, model_reads_a_day=1)
    openai_server.answers += [answer(item("buy salt")), answer(item("buy rice")), answer(item("buy tea"))]
    await chat.say("buy salt")
    over = await chat.say("call the bank at 3pm")
    assert over.next == "03-10 15:00" and "built-in" in over.text and len(openai_server.requests) == 1
    assert "built-in" not in (await chat.say("buy rice", user="another")).text
    assert "built-in" not in (await chat.say("buy tea", "03-11 10:00")).text


async def test_past_the_most_memories_nothing_is_kept_until_one_is_forgotten(chat, monkeypatch):
    monkeypatch.setattr(limits, "MOST_MEMORIES", 2)
    await chat.say("/remember one")
    await chat.say("/remember two")
    assert "/forget" in (await chat.say("call the bank at 3pm")).text and len(await chat.stored()) == 2
    await chat.say("/forget 1")
    assert (await chat.say("call the bank at 3pm")).next == "03-10 15:00"
