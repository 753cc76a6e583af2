"""An edited message revises what it made."""

import pytest


async def test_editing_a_message_revises_what_it_made(chat):
    await chat.say("3pm call Ida", id="m")
    assert (await chat.say("4pm call Ida", id="m", edited=True)).next == "03-10 16:00"
    assert await chat.send(text="4pm call Ida", id="m", edited=True) == []
    assert await chat.times_until("17:00") == ["03-10 16:00"]
    await chat.say("4pm call Ada", id="m", edited=True)
    assert await chat.wait(days=2) == []
    assert [memory.text for memory in await chat.stored()] == ["call Ada"]


async def test_an_edit_does_not_bring_back_what_was_forgotten(chat):
    await chat.say("door code is 5521", id="m")
    await chat.say("/forget 1")
    await chat.say("door code is 5521!", id="m", edited=True)
    assert await chat.stored() == []


async def test_editing_a_correction_corrects_again(chat):
    await chat.say("call Ida at 3pm")
    await chat.say("change it to call Eda", id="fix")
    await chat.say("change it to call Ada", id="fix", edited=True)
    assert [ping.texts for ping in await chat.until("16:00")] == [["call Ada"]]


@pytest.mark.parametrize(("since", "rings"), [("make it 5pm", ["03-10 17:00"]), ("/done 1", []), ("/pause 1", [])])
async def test_mending_a_typo_keeps_what_has_happened_since(chat, since, rings):
    await chat.say("call Ida at 3pm", id="first")
    await chat.say(since)
    assert (await chat.say("call Ada at 3pm", id="first", edited=True)).texts == ["call Ada"]
    assert await chat.times_until("23:00") == rings


async def test_an_edit_can_make_a_fact_replace_another(chat):
    await chat.say("the door code is 1111")
    await chat.say("the dor code is 2222", "10:05", id="typo")
    await chat.say("the door code is 2222", id="typo", edited=True)
    assert [memory.status for memory in await chat.stored()] == ["archived", "active"]


async def test_an_edit_can_make_it_every_time(chat):
    await chat.say("到家提醒我浇花", id="first")
    assert (await chat.say("每次到家提醒我浇花", id="first", edited=True)).memory["type"] == "RECURRING"


async def test_editing_back_restores_the_fact_that_the_edit_replaced(chat):
    await chat.say("my keys are on the hook")
    await chat.say("my wallet is in the car", "10:05", id="second")
    for thing in ("keys are", "wallet is"):
        await chat.say(f"my {thing} in the car", id="second", edited=True)
    assert (await chat.say("where are my keys")).texts == ["my keys are on the hook"]


async def test_an_edit_that_swaps_two_times_keeps_each_thing_its_number(chat):
    await chat.say("call Ida at 3pm and buy salt at 5pm", id="both")
    await chat.send(text="call Ida at 5pm and buy salt at 3pm", id="both", edited=True)
    rung = [(each.time, each.memory["number"], *each.texts) for each in await chat.until("20:00")]
    assert rung == [("03-10 15:00", 2, "buy salt"), ("03-10 17:00", 1, "call Ida")]


async def test_an_edit_that_changes_no_word_does_nothing(chat):
    await chat.say("call Ida at 3pm")
    await chat.say("make it 5pm", id="move")
    await chat.say("take my pills at 9pm", "10:05")
    assert await chat.send(text="make it 5pm", id="move", edited=True) == []
    assert await chat.times_until("23:00") == ["03-10 17:00", "03-10 21:00"]


@pytest.mark.parametrize(
    ("first", "edited"),
    [("make it 5pm", "make it 6pm"), ("push it back an hour", "push it back 3 hours"), ("改到五点", "改到六点")],
)
async def test_an_edited_change_applies_to_what_it_changed_and_not_twice(chat, first, edited):
    await chat.say("call Ida at 3pm")
    await chat.say(first, id="move")
    await chat.say("take my pills at 9pm", "10:05")
    await chat.say(edited, id="move", edited=True)
    assert [(ping.time[6:], *ping.texts) for ping in await chat.until("23:00")] == [
        ("18:00", "call Ida"),
        ("21:00", "take my pills"),
    ]


async def test_an_edited_change_does_not_overrule_a_later_one(chat):
    await chat.say("call Ida at 3pm")
    await chat.say("make it 5pm", id="move")
    await chat.say("make it 7pm")
    assert "has changed since" in (await chat.say("Make it 5pm.", id="move", edited=True)).text
    assert await chat.times_until("23:00") == ["03-10 19:00"]


async def test_an_edit_of_a_change_made_long_ago_is_turned_down(chat):
    await chat.say("call Ida on 1 June at 3pm")
    await chat.say("make it 5pm", id="move")
    assert "too old" in (await chat.say("make it 6pm", "04-20 10:00", id="move", edited=True)).text
