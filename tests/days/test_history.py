"""What was done and when, runs of readings, and both as a spreadsheet."""

import csv
import io
import json

import pytest

from storage.tables import HistoryRow, OccurrenceRow
from tests.support.scripted import DAILY, do

THIS_WEEK = {"first": {"days_ahead": -2}, "last": {"days_ahead": 0}}


@pytest.fixture
async def patient(scripted_chat):
    """Done on Wednesday, skipped on Thursday, and no answer on Friday."""
    await scripted_chat.keep("Mum's pill", "12:00", repeat=DAILY)
    await scripted_chat.press("done", "12:07")
    await scripted_chat.press("skip", "03-11 12:30")
    await scripted_chat.until("03-12 13:00")
    return scripted_chat


async def rows(chat):
    text = (await chat.say("/export csv")).file["text"]
    return list(csv.reader(io.StringIO(text.removeprefix("\ufeff"))))


async def test_a_question_and_about_answer_from_the_occurrences(patient):
    expected = [
        "❔ Due today, Fri 12 Mar, 12:00: not marked done",
        "⏭ Due yesterday, Thu 11 Mar, 12:00: skipped",
        "✅ Due Wed 10 Mar, 12:00: done at 12:07",
    ]
    assert (await patient.read("did Mum take it?", do("ask", kind="history", answers=[1]))).text.splitlines()[
        1:4
    ] == expected
    assert (await patient.say("/about 1")).text.splitlines()[-3:] == expected


async def test_the_last_time_done_is_shown_however_long_ago(patient):
    reply = await patient.read("when did she last?", do("ask", kind="history", answers=[1]), at="03-20 13:00")
    assert "Wed 10 Mar, 12:00: done at 12:07" in reply.text


async def test_done_ahead_of_its_time_counts_for_that_time_and_undo_takes_it_out(patient):
    await patient.say("/done 1", "03-13 11:00")
    assert [row[4:] for row in (await rows(patient))[-2:]] == [["unanswered", ""], ["done", "2027-03-13 11:00"]]
    await patient.say("/undo")
    assert [row[0] for row in await rows(patient)][-1] == "2027-03-12 12:00"


async def test_what_got_done_has_only_what_was_done_then(patient):
    await patient.keep("invoice", "18:00")
    await patient.keep("parcel", "19:00")
    await patient.say("/done 2")
    reply = await patient.read("what did I get done?", do("ask", kind="history", period=THIS_WEEK))
    assert reply.texts == ["Mum's pill", "invoice"]


@pytest.mark.both_databases
async def test_it_outlasts_ninety_days_in_few_rows_and_travels_in_the_export(patient, tmp_path):
    await patient.read("stop the pill", do("cancel", targets=[1]))
    before = await rows(patient)
    await patient.until("07-01 12:00")
    assert (await OccurrenceRow.all().count(), await HistoryRow.all().count()) == (0, 1)
    assert await rows(patient) == before and len(before) == 4
    (path := tmp_path / "kept.json").write_text((await patient.say("/export")).file["text"], "utf-8")
    await patient.send(file=str(path), user="other")
    assert "done at 12:07" in (await patient.say("/about 1", user="other")).text
    await patient.say("/forget 1")
    assert await HistoryRow.all().count() == 1


async def test_a_bad_history_in_a_file_is_named(patient, tmp_path):
    exported = json.loads((await patient.say("/export")).file["text"])
    exported["memories"][0]["history"][0]["outcome"] = "open"
    (path := tmp_path / "kept.json").write_text(json.dumps(exported))
    assert "outcome" in (await patient.send(file=str(path), user="other"))[0].text


@pytest.mark.parametrize(
    ("told", "other", "question"),
    [
        (
            ["BP 128/82", "blood pressure 135/88 after lunch", "BP 128/82"],
            "Dad's BP 150/95",
            "show me all my BP readings",
        ),
        (["体重70公斤", "今天体重69.5公斤", "体重69公斤"], "血糖6.1", "把我的体重记录都列出来"),
    ],
)
async def test_a_run_of_readings_comes_back_whole_and_in_order(chat, told, other, question):
    for text in (*told, other):
        await chat.say(text)
        await chat.wait(days=1)
    assert [line.split(" · ")[1] for line in (await chat.say(question)).text.splitlines()] == told
    assert [row[2] for row in (await rows(chat))[1:]] == [*told, other]


@pytest.mark.parametrize("text", ["=1+1 BP 120/80", "+BP 120/80", "@BP 120/80", "＝BP 120/80", '-"x", BP 120/80'])
async def test_no_cell_is_a_formula(chat, text):
    await chat.say(f"/remember {text}")
    assert (await rows(chat))[1][2] == f"'{text}"
