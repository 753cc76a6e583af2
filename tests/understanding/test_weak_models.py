"""What a language model gets wrong is caught before it does harm."""

import pytest

from tests.support.fake_openai import schedule
from tests.support.scripted import DAILY, do, task


@pytest.fixture
def chat(scripted_chat):
    return scripted_chat


async def test_a_target_that_was_not_shown_is_asked_again(chat):
    await chat.keep("call Ida", "15:00")
    await chat.read("called her", do("complete", targets=[1]), after=[do("complete", targets=[9])])
    assert await chat.statuses() == ["done"]


async def test_digits_that_nobody_said_reach_no_label(chat):
    said = "take 5 mg at 3pm"
    assert (await chat.read(said, task("take 50 mg", schedule("at 3pm", "15:00")))).texts == [said]
    wrong, right = (do("amend", targets=[1], label=f"take {dose} mg") for dose in (100, 10))
    assert (await chat.read("it's 10 mg now", right, after=[wrong])).texts == ["take 10 mg"]


def dentist_on(day):
    return task("dentist", schedule("Friday at 3pm", "15:00", day={"month": 3, "day": day}))


async def test_a_date_that_is_not_the_weekday_named_is_asked_again(chat):
    receipt = await chat.read("dentist Friday at 3pm", dentist_on(12), after=[dentist_on(13)])
    assert receipt.next == "03-12 15:00" and "instead" not in receipt.actions


async def test_if_the_model_insists_on_its_date_the_weekday_is_a_tap_away(chat):
    assert (await chat.read("dentist Friday at 3pm", dentist_on(13), after=[dentist_on(13)])).next == "03-13 15:00"
    await chat.press("instead")
    assert await chat.times_until("03-15 00:00") == ["03-12 15:00"]


TAKEN = do("complete", targets=[1])


@pytest.mark.parametrize(
    ("asked", "misread"),
    [
        ("did Mum take her metformin this morning?", TAKEN),
        ("did I take it", TAKEN),
        ("is the metformin cancelled?", do("cancel", targets=[1])),
        ("妈妈的药吃了吗", TAKEN),
        ("药是不是取消了？", do("cancel", targets=[1])),
        ("has she had it?", do("unsure", readings=[TAKEN, do("ask", answers=[1])], likely=True)),
    ],
)
async def test_a_question_read_as_a_change_is_answered_and_changes_nothing(chat, asked, misread):
    await chat.keep("metformin", "11:00", repeat=DAILY)
    await chat.until("11:05")
    before = await chat.stored()
    assert (await chat.read(asked, misread)).texts == ["metformin"]
    assert await chat.stored() == before


@pytest.mark.parametrize("said", ["can you move it to 5?", "what about 5?", "is 5 ok?", "能改到5点吗？"])
async def test_a_request_put_as_a_question_still_moves_it(chat, said):
    await chat.keep("call Ida", "15:00")
    await chat.read(said, do("reschedule", targets=[1], when=[schedule("5", "17:00")]))
    assert await chat.times_until("20:00") == ["03-10 17:00"]


async def test_a_move_beyond_the_calendar_changes_nothing(chat):
    await chat.keep("call Ida", "15:00")
    await chat.say("/edit 1 push it back 999999999 days")
    assert await chat.times_until("20:00") == ["03-10 15:00"]
