"""A message that kills the process, and a voice note whose model has not arrived, hold up nothing else."""

from dataclasses import replace

import pytest

from handlers.inbound.dispatch import MOST_STARTS
from storage.tables import InboxRow
from tests.support.process import KEPT
from understanding.speech import StillArriving

DIES_ON_FORWARDS = """
import os, runpy
from handlers.memories import capture
from bot.loops import inbox
capture.forward = lambda *_: os._exit(9)
inbox.STEADY_AFTER_SECONDS = 0.5
runpy.run_module("bot", run_name="__main__")
"""
DIES_SOON_AFTER_EACH_START = """
import asyncio, os, runpy
from bot.loops import inbox
from handlers.inbound import dispatch
async def slow(*_):
    await asyncio.sleep(60)
async def step(self, wake, step=inbox.InboxLoop.step):
    await step(self, wake)
    if self.workers.running:
        asyncio.get_running_loop().call_later(0.7, os._exit, 9)
dispatch.prepare, inbox.InboxLoop.step = slow, step
runpy.run_module("bot", run_name="__main__")
"""


class Arriving:
    has_arrived = False

    def require(self):
        if not self.has_arrived:
            raise StillArriving

    async def transcribe(self, audio, hints):
        self.require()
        return "remind me in 2 hours to call Ida"


@pytest.fixture
def ears(chat):
    chat.player.services = replace(chat.player.services, transcriber=Arriving())
    return chat.player.services.transcriber


async def test_a_message_that_kills_the_process_is_set_aside(bot, telegram):
    bot.command = (KEPT[0], "-c", DIES_ON_FORWARDS, "run")
    telegram.message(text="poison", forward_origin={"type": "hidden_user", "date": 1, "sender_user_name": "Bo"})
    telegram.message(text="/remember Bo likes figs")
    for _ in range(MOST_STARTS):
        await bot.start(wait=False)
        assert await bot.child.wait() == 9
    await bot.start()
    await telegram.shows("figs")
    assert len(telegram.containing("nothing was kept")) == 1


async def test_a_message_is_not_blamed_when_the_process_dies_without_it_too(bot, telegram):
    bot.command = (KEPT[0], "-c", DIES_SOON_AFTER_EACH_START, "run")
    telegram.message(text="/remember Bo likes figs")
    for _ in range(MOST_STARTS):
        await bot.start(wait=False)
        assert await bot.child.wait() == 9
    bot.command = (*KEPT, "run")
    await bot.start()
    await telegram.shows("figs")
    assert not telegram.containing("nothing was kept")


@pytest.mark.both_databases
async def test_a_voice_note_waits_for_its_model_while_text_goes_on(chat, ears):
    (told,) = await chat.send(voice="dentist.ogg")
    assert "still arriving" in told.text
    assert (await chat.say("remind me at 3pm to buy salt")).next == "03-10 15:00"
    assert await chat.wait(minutes=1) + await chat.wait(minutes=1) == []
    ears.has_arrived = True
    await chat.wait(minutes=1)
    assert [(ping.time, *ping.texts) for ping in await chat.until("13:00")] == [("03-10 12:00", "call Ida")]


async def test_a_voice_note_does_not_wait_for_ever(chat, ears):
    await chat.send(voice="dentist.ogg")
    (told,) = await chat.until("17:00", down=True)
    assert "nothing was kept" in told.text and not await InboxRow.exists(event__isnull=False)
