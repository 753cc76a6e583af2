"""Changing one time of a medicine neither loses another nor doubles it."""

import pytest

from tests.support.fake_openai import schedule
from tests.support.scripted import DAILY, FRIDAY, MONDAY, TODAY, TOMORROW, do, task


@pytest.fixture
def chat(scripted_chat):
    return scripted_chat


@pytest.mark.parametrize(
    ("days", "left"),
    [
        ([], ["03-11 08:00", "03-11 20:00", "03-12 08:00"]),
        ([{"first": TODAY, "part": "evening"}], ["03-11 08:00", "03-11 20:00", "03-12 08:00"]),
        ([{"first": TOMORROW, "part": "morning"}], ["03-10 20:00", "03-11 20:00", "03-12 08:00"]),
        ([{"first": TOMORROW, "part": "night"}], ["03-10 20:00", "03-11 08:00", "03-12 08:00"]),
    ],
)
async def test_skipping_one_of_a_days_two_doses_leaves_the_other(chat, days, left):
    await chat.keep("metformin", "08:00", "20:00", repeat=DAILY)
    await chat.read("skip that dose", do("skip", targets=[1], days=days))
    assert await chat.times_until("03-12 09:00") == left


async def test_skipping_tonights_dose_does_not_answer_this_mornings(chat):
    await chat.keep("metformin", "11:00", "20:00", repeat=DAILY)
    tonight = do("skip", targets=[1], days=[{"first": TODAY, "part": "evening"}])
    await chat.read("skip tonight's", tonight, at="11:05")
    asked = await chat.read("did I take it?", do("ask", kind="history", answers=[1]))
    assert "11:00: not marked done" in asked.text and await chat.times_until("03-11 12:00") == ["03-11 11:00"]


async def test_clearing_a_day_leaves_the_series(chat):
    await chat.keep("metformin", "08:00", repeat=DAILY)
    await chat.keep("dentist", "15:00", day=TOMORROW)
    await chat.read("cancel everything tomorrow", do("cancel", targets={"period": {"first": TOMORROW}}))
    await chat.press("cancel")
    assert await chat.rings("03-13 00:00") == [("03-12 08:00", "metformin")]


async def test_skipping_days_on_which_a_one_off_does_not_fall_leaves_it(chat):
    await chat.keep("jab", "15:00", day=MONDAY)
    await chat.read("skip the jab this week", do("skip", targets=[1], days=[{"first": TODAY, "last": FRIDAY}]))
    assert await chat.times_until("03-17 00:00") == ["03-15 15:00"]


@pytest.mark.parametrize(
    ("new", "day", "rings"),
    [
        ("21:00", TOMORROW, ["03-10 20:00", "03-11 08:00", "03-11 21:00", "03-12 08:00"]),
        ("07:00", TOMORROW, ["03-10 20:00", "03-11 07:00", "03-11 20:00", "03-12 08:00"]),
        ("22:00", None, ["03-10 22:00", "03-11 08:00", "03-11 20:00", "03-12 08:00"]),
    ],
)
async def test_moving_one_of_a_days_two_doses_leaves_the_other(chat, new, day, rings):
    await chat.keep("metformin", "08:00", "20:00", repeat=DAILY)
    moving = do("reschedule", targets=[1], when=[schedule(new, new)], scope="occurrence", occurrence=day)
    await chat.read(f"that one at {new}, just once", moving)
    assert await chat.times_until("03-12 09:00") == rings


async def test_a_dose_that_was_moved_can_be_skipped_with_its_day(chat):
    await chat.keep("statin", "20:00", repeat=DAILY)
    moving = do("reschedule", targets=[1], when=[schedule("21:00", "21:00")], scope="occurrence", occurrence=TOMORROW)
    await chat.read("tomorrow's at 21:00", moving)
    await chat.read("skip tomorrow", do("skip", targets=[1], days=[{"first": TOMORROW}]))
    assert await chat.times_until("03-13 00:00") == ["03-10 20:00", "03-12 20:00"]


async def test_a_medicine_taken_today_begins_its_later_time_tomorrow(chat):
    await chat.read("warfarin at 11", task("warfarin", schedule("at 11", "11:00", repeat=DAILY), urgency="urgent"))
    await chat.press("done", "11:05")
    await chat.read("make it 18:00 from now on", do("reschedule", targets=[1], when=[schedule("18:00", "18:00")]))
    assert await chat.times_until("03-12 00:00") == ["03-11 18:00"]


async def test_a_dose_that_was_put_off_still_rings_after_the_series_moves(chat):
    await chat.keep("warfarin", "11:00", repeat=DAILY)
    await chat.read(
        "in an hour", do("snooze", targets=[1], when=[{"words": "in an hour", "minutes_from_now": 60}]), at="11:05"
    )
    await chat.read("make it 9:00 from now on", do("reschedule", targets=[1], when=[schedule("9:00", "09:00")]))
    assert await chat.times_until("03-12 00:00") == ["03-10 12:05", "03-11 09:00"]


async def test_a_counted_course_keeps_its_number_when_its_clock_moves(chat):
    await chat.keep("antibiotic", "08:00", day=TOMORROW, repeat=DAILY | {"count": 3})
    await chat.read("make it 9:00", do("reschedule", targets=[1], when=[schedule("9:00", "09:00")]))
    assert await chat.times_until("03-20 00:00") == ["03-11 09:00", "03-12 09:00", "03-13 09:00"]


async def test_a_time_added_to_a_series_joins_it(chat):
    await chat.keep("drops", "08:00", repeat=DAILY)
    await chat.read("also at 20:00", do("amend", targets=[1], add_when=[schedule("at 20:00", "20:00")]))
    assert await chat.times_until("03-12 09:00") == ["03-10 20:00", "03-11 08:00", "03-11 20:00", "03-12 08:00"]
