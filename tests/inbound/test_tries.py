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
capture.forward = lambda *_: os._exit(9)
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
