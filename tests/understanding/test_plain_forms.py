"""Before the trained reader has arrived, or with it off."""

import threading
from dataclasses import replace

import pytest

from tests.support.chat import Chat
from understanding.builtin import tagger as tagging
from understanding.interpreter import Interpreter


@pytest.fixture
def chat(database, models):
    return Chat(database, replace(models, interpreter=Interpreter(None, None), embedder=None))


@pytest.mark.parametrize(
    ("said", "label", "rings"),
    [
        ("remind me to call the dentist at 3", "call the dentist", "03-10 15:00"),
        ("ＲＥＭＩＮＤ ＭＥ ＴＯ ＰＡＹ ＡＴ ５ＰＭ", "ＰＡＹ", "03-10 17:00"),
        ("明天下午三点提醒我交房租", "交房租", "03-11 15:00"),
        ("dentist Friday 9:30", "dentist", "03-12 09:30"),
        ("每周五交周报", "交周报", "03-12 09:00"),
        ("buy salt", "buy salt", "03-11 09:00"),
    ],
)
async def test_a_plain_reminder(chat, said, label, rings):
    receipt = await chat.say(said)
    assert (receipt.texts, receipt.next) == ([label], rings) and "arriving" not in receipt.text


@pytest.mark.parametrize(
    ("reply", "rings"),
    [
        ("done", []),
        ("好了", []),
        ("called Ida", []),
        ("cancel 1", []),
        ("in 20 min", ["03-10 11:25"]),
        ("snooze 2 hours", ["03-10 13:05"]),
        ("半小时后", ["03-10 11:35"]),
        ("make it 4", ["03-10 16:00"]),
        ("改成下午两点", ["03-10 14:00"]),
    ],
)
async def test_a_plain_reply(chat, reply, rings):
    await chat.say("call Ida at 11am")
    answer = await chat.say(reply, "11:05")
    assert answer.memory["status"] != "active" or rings
    assert await chat.times_until("03-13 00:00") == rings


@pytest.mark.parametrize(
    ("task", "report"),
    [
        ("when I get home water the plants", "I'm home"),
        ("见到老张问他合同", "我跟老张在一起"),
        ("after the standup, file the bug", "the standup is over"),
    ],
)
async def test_a_plain_condition(chat, task, report):
    await chat.say(task)
    assert (await chat.say(report)).kind == "ping"


async def test_the_rest_is_kept_as_a_note_and_changes_nothing(chat):
    await chat.say("call Ida at 11am")
    said = "Ida beat me to it, we spoke on the stairs"
    assert (await chat.say(said)).memory["type"] == "KNOWLEDGE"
    assert (await chat.say("where were the stairs?")).texts == [said]
    assert await chat.times_until("12:00") == ["03-10 11:00"]


async def test_the_first_receipt_says_that_the_reader_is_arriving(database, models, monkeypatch):
    downloaded, folder = threading.Event(), tagging.model_folder
    monkeypatch.setattr(tagging, "is_here", lambda _: False)
    monkeypatch.setattr(tagging, "model_folder", lambda *given: downloaded.wait(30) and folder(*given))
    tagger = tagging.Tagger(models.embedder)
    chat = Chat(database, replace(models, interpreter=Interpreter(None, tagger)))
    receipts = [await chat.say(said) for said in ("call Ida at 3pm", "buy salt at 4pm")]
    assert [(each.next, "still arriving" in each.text) for each in receipts] == [
        ("03-10 15:00", True),
        ("03-10 16:00", False),
    ]
    downloaded.set()
    await tagger.loading.wait()
    assert (await chat.say("Ida can't do 3, we're speaking at 5")).next == "03-10 17:00"
