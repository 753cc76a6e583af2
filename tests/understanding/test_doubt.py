"""What the built-in reader does with its model's chances. They are given here, so that retraining changes nothing."""

from dataclasses import replace

import pytest

from tests.support.chat import Chat
from understanding.builtin.tags import Act, Role
from understanding.builtin.things import Thing
from understanding.interpreter import Interpreter


class Scripted:
    def __init__(self):
        self.next = None

    async def has_arrived(self):
        return self.next is not None

    def tag(self, text, shown):
        acts, means, marks = self.next
        spans = ((role, (text.index(words), text.index(words) + len(words))) for role, words in marks.items())
        return [Thing(text=text, acts=acts, means=means, marks=tuple(spans))]


@pytest.fixture
async def hear(database, models):
    """With two calls set by the plain forms."""
    tagger = Scripted()
    chat = Chat(database, replace(models, interpreter=Interpreter(None, tagger)))
    await chat.say("call the vet at 3pm")
    await chat.say("call the bank at 4pm")

    async def hear(text, acts, means, **marks):
        tagger.next = acts, means, {Role(role): words for role, words in marks.items()}
        return await chat.say(text, "12:00")

    hear.chat = chat
    return hear


async def rung(chat):
    return [(ping.time[6:], *ping.texts) for ping in await chat.until("23:00")]


async def test_sure_of_it_nothing_is_asked_or_offered(hear):
    reply = await hear("Biscuit is seen to", {Act.DONE: 0.95, Act.CHAT: 0.05}, {1: 0.9, 2: 0.02}, label="Biscuit")
    assert reply.actions == ["undo"] and await rung(hear.chat) == [("16:00", "call the bank")]


@pytest.mark.parametrize(
    ("acts", "means"), [({Act.DONE: 0.55, Act.CHAT: 0.45}, {1: 0.9}), ({Act.DONE: 0.95}, {1: 0.3, 2: 0.01})]
)
async def test_nothing_is_closed_on_a_guess(hear, acts, means):
    assert (await hear("Biscuit is seen to", acts, means, label="Biscuit")).actions == ["done", "dismiss"]
    assert all(memory.next_at for memory in await hear.chat.stored())
    assert (await hear.chat.say("yes")).memory["status"] == "done"


async def test_between_two_memories_it_asks_once(hear):
    asked = await hear("they can only talk at 6", {Act.MOVE: 0.95}, {1: 0.6, 2: 0.5}, time="at 6")
    assert asked.actions == ["move", "move", "dismiss"]
    assert (await hear.chat.say("the bank")).actions == ["undo"]
    assert await rung(hear.chat) == [("15:00", "call the vet"), ("18:00", "call the bank")]


async def test_between_changed_and_new_the_other_is_one_tap_away(hear):
    moved = await hear("vet visit at 6", {Act.MOVE: 0.6, Act.EVENT: 0.4}, {1: 0.8}, label="vet visit", time="at 6")
    assert moved.next == "03-10 18:00"
    assert "instead" not in (await hear.chat.press("instead")).actions
    assert await rung(hear.chat) == [("15:00", "call the vet"), ("16:00", "call the bank"), ("18:00", "vet visit")]


async def test_a_booking_of_something_else_moves_nothing(chat):
    await chat.say("nudge me about the council tax on the 28th")
    assert (await chat.say("the vet's booked for next tuesday half four")).memory["number"] == 2
    assert await chat.times_until("03-29 00:00") == ["03-16 16:30", "03-28 09:00"]
