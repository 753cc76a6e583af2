"""The real `kept run` against a Bot API on loopback."""

import asyncio
import re

import pytest

from bot.channels.base import split_text
from tests.support.chat import VOICE
from tests.support.fake_telegram import Failure, RelayPage
from tests.support.servers import eventually

SOON = "remind me in 1 second to call Zebedee"


@pytest.mark.both_databases
async def test_text_and_voice_are_both_delivered_and_done_edits_the_ping(bot, telegram):
    bot.settings |= {"KEPT_SPEECH": "local", "KEPT_SPEECH_MODEL": "openai/whisper-tiny"}
    await bot.start()
    telegram.voice((VOICE / "dentist.ogg").read_bytes(), user=2)
    telegram.message(text="两秒后提醒我给老张打电话")
    ping = await telegram.shows("⏰ 给老张打电话")
    telegram.press(ping, "done")
    assert (await telegram.shows("✅"))["message_id"] == ping["message_id"]
    await telegram.shows("⏰ call the dentist", user=2, seconds=120)
    assert {"answerCallbackQuery", "sendChatAction", "deleteWebhook"} <= {method for method, _ in telegram.calls}
    assert [call["text"] for method, call in telegram.calls if method == "answerCallbackQuery"] == ["正在标记完成"]
    assert {call.get("language_code") for method, call in telegram.calls if method == "setMyCommands"} == {None, "zh"}
    assert not any("parse_mode" in sent for sent in telegram.sent)
    assert await bot.stop() == 0
    assert "老张" not in bot.output and "dentist" not in bot.output and "Traceback" not in bot.output


def is_receipt(call):
    return "⏰ today" in call["text"] or "⏰ tomorrow" in call["text"]


STEPS = {
    "updates handed over": ("after", "getUpdates", lambda call: "offset" not in call, 1),
    "updates being confirmed": ("before", "getUpdates", lambda call: "offset" in call, 1),
    "updates confirmed": ("after", "getUpdates", lambda call: "offset" in call, 1),
    "receipt leaving": ("before", "sendMessage", is_receipt, 1),
    "receipt taken": ("after", "sendMessage", is_receipt, 1),
    "ping leaving": ("before", "sendMessage", lambda call: not is_receipt(call), 1),
    "ping taken": ("after", "sendMessage", lambda call: not is_receipt(call), 2),
}


@pytest.mark.parametrize("step", STEPS)
async def test_kill_9_at_any_step_loses_nothing(bot, telegram, step):
    side, method, is_the_moment, pings = STEPS[step]
    killed = asyncio.Event()

    async def kill(call):
        if is_the_moment(call) and not killed.is_set():
            killed.set()
            bot.child.kill()
            raise Failure(500)

    getattr(telegram, side)[method] = kill
    telegram.longest_poll = 0.05
    telegram.message(text=SOON.replace("1 second", "4 seconds") if "receipt" in step or "ping" in step else SOON)
    await bot.start(wait=False)
    await asyncio.wait_for(killed.wait(), 60)
    await bot.child.wait()
    await bot.start()
    await eventually(lambda: len(telegram.containing("⏰ call Zebedee")) >= pings)
    telegram.message(text="/list")
    assert (await telegram.shows("Overdue"))["text"].count("Zebedee") == 1
    assert len(telegram.containing("⏰ call Zebedee")) == pings or "updates" in step or "receipt" in step
    assert any(map(is_receipt, telegram.sent))


async def test_telegrams_errors_and_odd_updates_do_not_stop_it(bot, telegram):
    telegram.failures["getUpdates"] += [Failure(409, "Conflict"), Failure(502)]
    telegram.failures["sendMessage"] += [Failure(429, retry_after=1), Failure(500)]
    telegram.failures["getFile"].append(Failure(500))
    telegram.push(message={"chat": {"id": 1, "type": "private"}})
    telegram.message(text="in a group at 5pm", chat={"id": -5, "type": "group"})
    sticker = {"type": "regular", "width": 1, "height": 1, "is_animated": False, "is_video": False}
    telegram.message(sticker=telegram.upload(b"") | sticker)
    telegram.voice(b"", seconds=301)
    telegram.voice(b"not audio")
    telegram.message(text="/remember " + "𝄞" * 3000)
    bot.settings |= {"KEPT_SPEECH": "api", "KEPT_SPEECH_BASE_URL": telegram.url}
    await bot.start()
    await telegram.shows("No reminder is set")
    texts = [sent["text"] for sent in telegram.sent]
    assert "can't read" in texts[0] and "5 minutes" in texts[1] and "couldn't play" in texts[2]
    assert "".join(texts[3:]).count("𝄞") == 3000
    assert {sent["chat_id"] for sent in telegram.sent} == {1}


async def test_a_file_that_is_too_large_is_set_aside_and_a_relays_page_blocks_nobody(bot, telegram):
    telegram.failures["sendDocument"] += [RelayPage(413), Failure(413, "Request Entity Too Large")]
    for text in ("/export", "/export md"):
        telegram.message(text=text)
    await bot.start()
    await eventually(lambda: len(telegram.containing("would not carry the file")) == 2)
    telegram.message(text="remind me in 2 seconds to call Zebedee")
    await telegram.shows("Zebedee")
    telegram.failures["sendMessage"] += [RelayPage(403), Failure(403, "Access denied by policy")]
    await telegram.shows("⏰ call Zebedee")


async def test_links_albums_reactions_and_a_local_servers_files(bot, telegram):
    link = {"type": "text_link", "offset": 19, "length": 4, "url": "https://example.org/menu"}
    telegram.message(text="/remember 🍜 see a menu first", entities=[link])
    photo = {"photo": [telegram.upload(b"") | {"width": 1, "height": 1}], "media_group_id": "7"}
    first = telegram.message(caption="the parking level is B2", **photo)
    telegram.message(**photo)
    telegram.message(**photo)
    telegram.edit(first)
    telegram.folder = "/var/lib/telegram-bot-api/elsewhere"
    telegram.file("notes.txt", b"Bo likes figs")
    await bot.start()
    await telegram.shows("couldn't download that file")
    assert len(telegram.sent) == 3 and "a menu https://example.org/menu first" in telegram.sent[0]["text"]
    assert "--local" in bot.output


async def test_a_reaction_to_an_old_pin_ends_no_live_share(bot, telegram):
    home, away = {"latitude": 31.23, "longitude": 121.47}, {"latitude": 31.3, "longitude": 121.47}
    pin = telegram.message(location=home)
    telegram.message(text="/place home")
    await bot.start()
    await eventually(lambda: len(telegram.sent) == 2)
    share = telegram.message(location=away | {"live_period": 3600})
    await eventually(lambda: len(telegram.sent) == 3)
    telegram.message(text="when I get home remind me to water the plants")
    await telegram.shows("water the plants")
    telegram.edit(pin)
    telegram.message(text="/remember Bo likes figs")
    await telegram.shows("figs")
    assert len(telegram.sent) == 5
    telegram.edit(share, location=away)
    await eventually(lambda: len(telegram.sent) == 6)
    assert "done:" not in str(telegram.sent)


async def test_a_captioned_photo_is_kept_and_its_ping_replies_to_it(bot, telegram):
    photo = telegram.message(caption="干洗单，两秒后取", photo=[telegram.upload(b"") | {"width": 1, "height": 1}])
    await bot.start()
    assert (await telegram.shows("⏰ 干洗单"))["reply_parameters"]["message_id"] == photo["message_id"]


async def test_access_is_by_one_time_link_and_strangers_store_nothing(bot, telegram, tmp_path):
    await bot.start()
    code = re.search(r"t\.me/kept_test_bot\?start=(\w+)", bot.output)[1]
    telegram.message(7, text="my secret is Zebedee")
    await telegram.shows("telegram:7", user=7)
    telegram.message(8, language="zh-hans", text=f"/start {code}")
    await telegram.shows("哪个城市", user=8)
    telegram.message(7, text=f"/start {code}")
    await telegram.shows("has been used", user=7)
    telegram.message(1, text="/invite")
    await telegram.shows("Only the owner", user=1)
    telegram.message(8, text="/invite")
    telegram.message(7, text="/start " + (await telegram.shows("?start=", user=8))["text"].rpartition("=")[2])
    await telegram.shows("Which city", user=7)
    await bot.stop()
    assert b"Zebedee" not in (tmp_path / "kept.db").read_bytes()
    bot.settings["KEPT_ALLOWED_USERS"] = ""
    await bot.start()
    telegram.message(1, text="/list")
    await telegram.shows("no longer have access", user=1)
    assert bot.output.count("no owner yet") == 1


def test_long_text_is_split_by_utf_16_units_at_line_breaks():
    assert list(split_text("𝄞𝄞𝄞", 5)) == ["𝄞𝄞", "𝄞"]
    assert list(split_text("abcd\nefgh", 6)) == ["abcd", "efgh"]
