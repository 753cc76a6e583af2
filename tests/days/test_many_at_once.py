"""Moving, shifting, finishing, cancelling and pausing many reminders with one message."""

import pytest

from tests.support.fake_openai import schedule
from tests.support.scripted import DAILY, FRIDAY, MONDAY, TODAY, TOMORROW, do, task

AFTERNOON, EVERYTHING = {"period": {"first": TODAY, "part": "afternoon"}}, {"overdue": False}


@pytest.fixture
async def busy(scripted_chat):
    await scripted_chat.keep("invoice", "11:00")
    await scripted_chat.keep("parcel", "13:00")
    await scripted_chat.keep("library", "15:00")
    await scripted_chat.keep("walk", "16:00", repeat=DAILY)
    await scripted_chat.read("pill at 17:00", task("pill", schedule("17:00", "17:00", repeat=DAILY), urgency="urgent"))
    return scripted_chat


async def times(chat, until):
    return [f"{at[3:]} {' '.join(texts)}" for at, *texts in await chat.rings(until)]


async def test_a_shift_moves_a_repeat_for_that_day_only_and_spares_medicine(busy):
    reply = await busy.read("push this afternoon back", do("reschedule", targets=AFTERNOON, by=30))
    assert reply.text.startswith("Changed 3:") and "Medicine" in reply.text
    assert await times(busy, "03-12 00:00") == [
        *("10 11:00 invoice", "10 13:30 parcel", "10 15:30 library", "10 16:30 walk", "10 17:00 pill"),
        *("11 16:00 walk", "11 17:00 pill"),
    ]


async def test_it_is_one_undo(busy):
    move = do("reschedule", targets={"period": {"first": TODAY}, "sparing": [1]}, when=[schedule("Friday", day=FRIDAY)])
    assert "invoice" not in (await busy.read("all but the invoice to Friday", move)).text
    await busy.press("undo")
    assert [at[6:] for at, *_ in await busy.rings("03-11 00:00")] == ["11:00", "13:00", "15:00", "16:00", "17:00"]


async def test_finishing_a_day_marks_no_dose_that_has_not_rung(busy):
    await busy.read("did all of today's", do("complete", targets={"period": {"first": TODAY}}))
    assert await times(busy, "03-11 00:00") == ["10 17:00 pill"]


async def test_cancelling_many_asks_first(busy):
    assert (await busy.read("cancel 1 2 3", do("cancel", targets=[1, 2, 3]))).actions == ["cancel", "dismiss"]
    assert set(await busy.statuses()) == {"active"}
    await busy.press("cancel")
    assert await busy.statuses() == ["archived"] * 3 + ["active"] * 2


async def test_a_selection_that_matches_nothing_says_so(busy):
    evening = {"period": {"first": TOMORROW, "part": "night"}, "sparing": [5]}
    assert "Nothing is due then" in (await busy.read("shift it all", do("reschedule", targets=evening, by=60))).text


@pytest.mark.both_databases
async def test_pausing_all_leaves_medicine_and_ends_by_itself(busy):
    reply = await busy.read("pause all till Friday", do("pause", targets=EVERYTHING, until=FRIDAY))
    assert "Resumes Fri 12 Mar" in reply.text and "Medicine" in reply.text
    assert await times(busy, "03-13 00:00") == [
        *("10 17:00 pill", "11 17:00 pill", "12 08:00 invoice parcel library", "12 16:00 walk", "12 17:00 pill")
    ]


async def test_a_pause_that_ended_during_downtime_rings_what_it_missed(busy):
    await busy.say("/done 1-3")
    await busy.say("/pause 4 5 until Friday")
    (ping,) = await busy.until("03-12 18:00", down=True)
    assert ping.texts == ["pill", "walk"]


@pytest.mark.parametrize("pause", [{"until": MONDAY}, {"since": TOMORROW, "until": MONDAY}])
async def test_it_can_be_resumed_early(scripted_chat, pause):
    chat = scripted_chat
    await chat.keep("walk", "09:00", repeat=DAILY)
    await chat.read("pause the walk", do("pause", targets=[1], **pause))
    assert await chat.rings("03-12 12:00") == []
    await chat.read("walk again", do("resume", targets={"words": "walk"}))
    assert await times(chat, "03-14 12:00") == ["13 09:00 walk", "14 09:00 walk"]


@pytest.mark.parametrize(
    ("said", "first"),
    [
        ("/pause 1 until Sunday", "03-14 18:00"),
        ("/pause 1 for 3 days", "03-13 18:00"),
        ("/pause all 3 days", "03-13 18:00"),
        ("/pause 1 until Wednesday", "03-17 18:00"),
        ("/pause 1 through Friday", "03-13 18:00"),
        ("/pause 全部 到１５号", "03-15 18:00"),
        ("pause 1 until Monday", "03-15 18:00"),
        ("put the piano practice on hold for a week", "03-17 18:00"),
        ("所有提醒先暂停，到下周二再开始", "03-16 18:00"),
    ],
)
async def test_the_ways_of_saying_until_when(chat, said, first):
    await chat.say("piano practice every day at 6pm")
    await chat.say(said)
    assert (await chat.times_until("03-18 00:00"))[0] == first


@pytest.mark.parametrize("said", ["/pause", "/pause 1 until whenever", "/pause 1 until 31 April"])
async def test_a_pause_that_cannot_be_read_pauses_nothing(chat, said):
    await chat.say("piano practice every day at 6pm")
    assert "undo" not in (await chat.say(said)).actions


@pytest.mark.parametrize(
    ("said", "rings"),
    [
        ("push everything this afternoon back an hour", ["10 11:00", "10 15:00", "10 17:00"]),
        ("今天下午的安排全部往后推半小时", ["10 11:00", "10 14:30", "10 16:30"]),
        ("move all of today's to tomorrow except the invoice", ["10 11:00", "11 14:00", "11 16:00"]),
        ("move 2 and 3 to tomorrow", ["10 11:00", "11 14:00", "11 16:00"]),
        ("把1、2提前半小时", ["10 10:30", "10 13:30", "10 16:00"]),
        ("sent the invoice and returned the books", ["10 14:00"]),
        ("done 1-2", ["10 16:00"]),
    ],
)
async def test_the_built_in_reader_takes_them_in_words_and_by_numbers(chat, said, rings):
    for text in ("send the invoice at 11am", "post the parcel at 2pm", "return the books at 4pm"):
        await chat.say(text)
    await chat.say(said)
    assert [at[3:] for at in await chat.times_until("03-12 00:00")] == rings


@pytest.mark.parametrize(
    "said", ["shift everything tomorrow morning 15 mins earlier", "move both of them 15 minutes sooner"]
)
async def test_an_amount_beside_a_day_or_for_the_last_two(chat, said):
    await chat.say("water the lawn tomorrow at 9am")
    await chat.say("call the plumber tomorrow at 11am")
    await chat.say(said)
    assert await chat.times_until("03-12 00:00") == ["03-11 08:45", "03-11 10:45"]


async def test_a_pause_gets_a_new_end_by_name(chat):
    await chat.say("piano practice every day at 6pm")
    await chat.say("/pause 1 until Friday")
    await chat.say("pause piano practice until Monday", at="03-11 12:00")
    assert (await chat.times_until("03-16 00:00")) == ["03-15 18:00"]


@pytest.mark.parametrize(
    ("said", "first"), [("下午的都提前半小时", "13:30"), ("push this afternoon back an hour", "15:00")]
)
async def test_a_part_of_the_day_stands_for_all_that_is_in_it(chat, said, first):
    for each in ("team meeting at 2pm", "call the bank at 4pm", "hand in the report tomorrow at 10am"):
        await chat.say(each)
    assert len((await chat.say(said)).memories) == 2
    rung = await chat.times_until("03-12 00:00")
    assert (rung[0], rung[-1]) == (f"03-10 {first}", "03-11 10:00")
