"""What is wrong shows in /healthz and in doctor, and the owner hears of it once."""

import asyncio
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import aiohttp
import pytest

from bot.channels.replay import ReplayChannel
from bot.health import Health
from domain.messages import QuotaSpent, TryAgain
from storage import users
from tests.support.chat import VOICE
from tests.support.fake_telegram import RelayPage
from tests.support.postgres import free_port
from tests.support.process import kept
from tests.support.servers import eventually


class Moody(ReplayChannel):
    failure, is_receiving = None, True

    async def send(self, address, message, key):
        if self.failure and (message.is_ping or message.buttons):
            raise self.failure
        return await super().send(address, message, key)


@pytest.fixture
async def chat(new_chat, database):
    chat = new_chat(channel=Moody(VOICE))
    await chat.say("remind me at 11am to call Ida")
    owner = replace(await chat.user(), is_owner=True)
    await database.transact(lambda: users.save(owner))
    return chat


def watcher(chat):
    return Health(chat.player.services, {"replay": chat.channel})


async def warnings(chat, health, minutes):
    for _ in range(minutes):
        await health.watch(asyncio.Event())
        await chat.wait(minutes=1)
    return [said.message.text for said in chat.channel.said if said.message.text.startswith("⚠️")]


@pytest.mark.both_databases
async def test_the_owner_hears_once_of_a_ping_that_cannot_go_even_across_a_restart(chat):
    chat.channel.failure = TryAgain("down")
    await chat.until("11:04")
    assert await watcher(chat).troubles() == []
    (told,) = await warnings(chat, watcher(chat), 10)
    assert "five minutes late" in told and await warnings(chat, watcher(chat), 5) == [told]
    chat.channel.failure = None
    await chat.wait(minutes=2)
    assert await watcher(chat).troubles() == []


async def test_a_ping_held_for_the_night_is_not_late(chat):
    await chat.say("/quiet 10:30-14:00")
    await chat.say("/edit 1 no rush")
    await chat.until("13:00")
    assert await watcher(chat).troubles() == []


async def test_a_spent_quota_is_a_trouble_until_a_send_works(chat):
    chat.channel.failure = QuotaSpent(600)
    await chat.until("11:01")
    assert await watcher(chat).troubles() == ["quota replay"]
    chat.channel.failure = None
    await chat.until("11:11")
    assert await watcher(chat).troubles() == []


async def test_a_short_gap_in_receiving_is_not_worth_the_owners_attention(chat):
    health = watcher(chat)
    health.led.add("replay")
    chat.channel.is_receiving = False
    assert await health.troubles() == ["not_receiving replay"] and await warnings(chat, health, 1) == []
    chat.channel.is_receiving = True
    assert await warnings(chat, health, 5) == []


async def healthz(port, status):
    async with aiohttp.ClientSession() as http, asyncio.timeout(60):
        while (answer := await http.get(f"http://127.0.0.1:{port}/healthz")).status != status:  # noqa: ASYNC110
            await asyncio.sleep(0.1)
        return await answer.text()


async def test_one_channel_that_is_down_at_the_start_stops_no_other_and_recovers(bot, telegram, feishu):
    async def down(_call):
        raise RelayPage(502)

    bot.settings["KEPT_HTTP_PORT"], telegram.before["getMe"] = str(port := free_port()), down
    await bot.start()
    assert "Telegram are not arriving" in await healthz(port, 503)
    await eventually(lambda: feishu.socket)
    telegram.before.clear()
    telegram.message(text="/remember Bo likes figs")
    await telegram.shows("figs")
    assert await healthz(port, 200) == "ok\n"


async def test_a_damaged_page_shows_in_healthz_and_doctor(bot, telegram, tmp_path):
    bot.settings["KEPT_HTTP_PORT"] = str(port := free_port())
    telegram.message(text="/remember Bo likes figs")
    await bot.start()
    await telegram.shows("figs")
    await bot.stop()
    with closing(sqlite3.connect(path := tmp_path / "kept.db")) as stored:
        (page,) = stored.execute("SELECT rootpage FROM sqlite_master WHERE name = 'memories'").fetchone()
        (size,) = stored.execute("PRAGMA page_size").fetchone()
    whole = path.read_bytes()
    path.write_bytes(whole[: (page - 1) * size] + bytes(size) + whole[page * size :])
    await bot.start()
    telegram.message(text="/list")
    assert "damaged" in await healthz(port, 503)
    code, out, _ = await kept("doctor", folder=tmp_path)
    assert code == 1 and "is damaged" in out


async def test_doctor_sees_what_a_running_kept_has_found(new_chat, tmp_path):
    chat = new_chat(channel=Moody(VOICE), start=f"{datetime.now(UTC) - timedelta(seconds=5):%F %T}", zone="UTC")
    chat.player.services.out_of_quota.add("feishu")
    await watcher(chat).watch(asyncio.Event())
    code, out, _ = await kept("doctor", folder=tmp_path)
    assert code == 1 and "quota on Feishu is spent" in out
