"""Wishes at the right moment, and what becomes of wishes and thoughts."""

import pytest

from tests.support.fake_openai import answer, schedule
from tests.support.scripted import THURSDAY, do, task
from understanding.places.names import PlaceName


async def wish(chat, text, kind="INTENT"):
    await chat.read(text, task(text, type=kind))


async def rung_at(chat, place, *picked, at=None):
    chat.server.answers.append(answer(do("report", quote=place, kind="location", words=place, sets_off=picked)))
    return [text for each in await chat.send(at, text=place) if each.kind == "ping" for text in each.texts]


async def test_it_comes_up_at_a_place_that_fits_and_then_rests_a_week(scripted_chat):
    await wish(scripted_chat, "want a lemon tree")
    assert await rung_at(scripted_chat, "garden centre", 1) == ["want a lemon tree"]
    assert await rung_at(scripted_chat, "nursery", 1, at="03-16 10:00") == []
    assert await rung_at(scripted_chat, "garden centre", at="03-18 10:00") == ["want a lemon tree"]
    assert await scripted_chat.rings("05-01 00:00") == []


async def test_nothing_is_wished_for_at_home(scripted_chat):
    await wish(scripted_chat, "want to bake bread at home")
    assert await rung_at(scripted_chat, "home", 1) == []


@pytest.mark.parametrize(
    ("place", "text", "fits"),
    [
        ("日料店", "想试那家新开的日料", True),
        ("the climbing gym", "I'd like to try climbing", True),
        ("bookstore", "want to spend a day in a bookshop", True),
        ("the market", "want to understand the stock market", False),
        ("the shop", "would love to work in a bike shop", False),
        ("药店", "想试那家新开的日料", False),
    ],
)
def test_its_words_may_name_the_kind_of_place(place, text, fits):
    assert PlaceName.of(place).is_wished_for_in(text) is fits


async def test_at_a_gym_the_list_opens_on_exercise(scripted_chat):
    await scripted_chat.keep("dentist", "15:00")
    await scripted_chat.keep("book a yoga class", "15:00", day=THURSDAY)
    await rung_at(scripted_chat, "the gym")
    assert (await scripted_chat.say("/list")).texts == ["book a yoga class", "dentist"]
    assert (await scripted_chat.say("/list", at="14:00")).texts == ["dentist", "book a yoga class"]


@pytest.mark.parametrize(
    ("fitting", "other", "asked"),
    [
        ("想试那家新开的日料", "想学大提琴", "今晚吃什么"),
        ("I'd love to go kayaking", "I want a standing desk", "what could I do this weekend?"),
    ],
)
async def test_it_answers_an_open_question(chat, fitting, other, asked):
    await chat.say(fitting)
    await chat.say(other)
    assert (await chat.say(asked)).texts == [fitting]


@pytest.mark.parametrize("kind", ["INTENT", "THOUGHT"])
async def test_an_episode_is_kept_and_linked_to_what_it_fulfils(scripted_chat, kind):
    await wish(scripted_chat, "觉得最近应该多运动", kind)
    await scripted_chat.read("办了健身卡", do("complete", targets=[1], episode="办了健身卡"))
    assert [(each.type, each.status) for each in await scripted_chat.stored()] == [
        (kind, "done"),
        ("KNOWLEDGE", "active"),
    ]
    assert "觉得最近应该多运动" in (await scripted_chat.say("/about 2")).texts
    assert "办了健身卡" in (await scripted_chat.say("/about 1")).texts
    await scripted_chat.keep("去运动", "18:00")
    assert [each.related for each in await scripted_chat.until("03-12 00:00")] == [[]]


async def test_when_it_was_done_can_be_asked(chat):
    await chat.say("办了健身卡")
    reply = await chat.say("我什么时候办的健身卡", at="04-02 10:00")
    assert reply.texts == ["办了健身卡"] and "3月10日" in reply.text


async def test_a_thought_becomes_a_task_and_keeps_its_history(scripted_chat):
    await wish(scripted_chat, "I should write to Edith more", "THOUGHT")
    move = do("reschedule", targets=[1], when=[schedule("Thursday", day=THURSDAY)])
    reply = await scripted_chat.read("make #1 a task for Thursday", move, at="12:00")
    assert (reply.memory["type"], reply.next) == ("ACTION", "03-11 09:00")
    assert (await scripted_chat.stored())[0].evidence[0].said_at == scripted_chat.moment("10:00")
