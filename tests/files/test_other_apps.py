"""Other apps' files, from the message that brings one to the pings."""

import re
from datetime import UTC, datetime

import pytest

from bot import importing
from bot.channels.base import Misconfigured
from bot.wiring import Models
from tests.files.samples import TASKS, TODO_TXT, TODOIST, alarm, calendar, event, zipped
from tests.support.needs import require_data
from understanding.interpreter import Interpreter

DIARY = calendar(
    event("Dentist", "DTSTART:20270311T150000", "DTEND:20270311T160000", alarm(":-PT30M")),
    event("Birthday", "DTSTART;VALUE=DATE:19520313", "RRULE:FREQ=YEARLY", alarm(":-PT7H")),
    event("Pay day", "DTSTART:20200131T120000", "RRULE:FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=10"),
    event("Last week", "DTSTART:20270303T150000"),
)
DIARY_PINGS = [("03-11 14:30", "Dentist"), ("03-12 12:00", "Pay day"), ("03-12 17:00", "Birthday")]
LINES = "Dentist 11 March 3pm\nBo likes figs\n3月12日下午两点 家长会\nWe moved in on 3 June 2019"


@pytest.fixture
def models():
    return Models(interpreter=Interpreter(None, None), transcriber=None, embedder=None)


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


async def sent(chat, path, **fields):
    (receipt,) = await chat.send(file=str(path), **fields)
    return receipt


async def pings(chat, days=4):
    return [(each.time, text) for each in await chat.wait(days=days) if each.kind == "ping" for text in each.texts]


async def groups(chat):
    stored = await chat.stored()
    heads = (each for each in stored if each.gathers and each.is_live)
    return {head.text: [each.text for each in stored if each.part_of == head.id] for head in heads}


@pytest.mark.parametrize(
    ("name", "start", "count", "expected"),
    [
        ("google-calendar.ics", "2027-03-26 10:00", 1, [("03-26 21:00", "Daily Sync"), ("03-29 20:00", "Daily Sync")]),
        ("apple-reminder.ics", "2022-01-18 10:00", 1, [("01-19 13:00", "Test")]),
        ("ticktick-backup.csv", "2023-03-27 10:00", 9, [("03-29 09:00", "Task with due date")]),
        ("todo.txt", "2020-12-30 10:00", 9, [("01-01 09:00", "Another todo with priority A and also with a due date")]),
        ("todoist-house-admin.csv", "2027-03-10 10:00", 29, []),
        ("keep-checklist.json", "2027-03-10 10:00", 5, []),
        ("checklist.md", "2027-03-10 10:00", 5, []),
    ],
)
async def test_a_real_export_gives_its_pings_and_comes_in_once(new_chat, name, start, count, expected):
    path, chat = require_data(f"data/imports/{name}"), new_chat(start=start)
    receipt = await sent(chat, path)
    assert f"Imported: {count}." in receipt.text and "⚠️" not in receipt.text
    assert (await sent(chat, path)).text.startswith("Imported: 0.")
    assert await pings(chat) == expected


async def test_events_ring_at_their_alarms_or_their_start(chat, saved):
    receipt = await sent(chat, saved("diary.ics", DIARY))
    assert "With a time to ring: 3" in receipt.text and "as past: 1" in receipt.text
    assert await pings(chat) == DIARY_PINGS


async def test_done_on_one_of_an_events_listed_days_leaves_the_rest(chat, saved):
    days = event("Clinic", "DTSTART:20270311T150000", "RDATE:20270313T110000", alarm(":-PT1H"))
    await sent(chat, saved("diary.ics", calendar(days)))
    assert await chat.times_until("03-11 14:05") == ["03-11 14:00"]
    await chat.press("done")
    assert await pings(chat) == [("03-13 10:00", "Clinic")]


async def test_what_was_imported_survives_an_export(chat, saved):
    await sent(chat, saved("diary.ics", DIARY))
    await sent(chat, saved("Home.csv", TODOIST))
    await sent(chat, saved("kept.json", (await chat.say("/export")).file["text"]), user="new")
    mine, theirs = [[(m.text, m.next_at) for m in await chat.stored(name)] for name in ("me", "new")]
    assert mine == theirs != []


async def test_lists_and_sub_tasks_carry_over_and_what_is_overdue_is_silent(chat, saved):
    await sent(chat, saved("Home.csv", TODOIST))
    assert await groups(chat) == {
        "Move house": ["Book the van, a big one", "打包书房"],
        "Chores": ["Put the bins out", "Return the ladder"],
    }
    assert (await chat.say("/list overdue")).texts == ["Return the ladder"]
    assert await pings(chat) == [
        ("03-11 13:30", "Book the van, a big one"),
        ("03-11 14:00", "Book the van, a big one"),
        ("03-12 19:00", "Put the bins out"),
        ("03-13 09:00", "Move house"),
    ]


async def test_a_takeout_zip_is_one_import_and_one_undo(chat, saved):
    files = {
        "Takeout/archive_browser.html": "<html>",
        "Takeout/Calendar/me.ics": DIARY,
        "Takeout/Tasks/Tasks.json": TASKS,
        "Takeout/Keep/a.json": {"title": "Boiler", "textContent": "serial 4471"},
        "Takeout/Keep/b.json": {
            "title": "Camping",
            "listContent": [{"text": "pegs"}, {"text": "a", "isChecked": True}],
        },
        "Takeout/Keep/c.json": {"textContent": "old", "isTrashed": True},
        "Takeout/Keep/photo.jpg": b"\xff\xd8",
    }
    receipt = await sent(chat, saved("takeout.zip", zipped(files)))
    for line in ("Imported: 8.", "Notes: 1", "already done: 3", "deleted: 1", "of a kind that I cannot read: 1"):
        assert line in receipt.text
    assert await groups(chat) == {"Renew the permit": ["Find the old one"], "Errands": ["Swim"], "Camping": ["pegs"]}
    await chat.press("undo")
    assert await pings(chat) == [] and await chat.stored() == []


async def test_what_was_forgotten_or_done_stays_so_in_a_later_export(chat, saved):
    await sent(chat, saved("todo.txt", TODO_TXT))
    number = {each.text: each.number for each in await chat.stored()}
    await chat.say(f"/forget {number['Water the fern']}")
    await chat.say(f"/done {number['Send the form']}")
    receipt = await sent(chat, saved("todo (1).txt", TODO_TXT + "Label the coat +school"))
    for line in ("Imported: 1.", "Already here: 2.", "forget them: 1."):
        assert line in receipt.text
    assert "Label the coat" in (await groups(chat))["school"] and await pings(chat) == []


async def test_a_new_task_does_not_go_under_what_has_been_closed(chat, saved):
    await sent(chat, saved("a.md", "# Home\n- [ ] Paint\n- [ ] Sand"))
    for each in reversed(await chat.stored()):
        await chat.say(f"/done {each.number}")
    await sent(chat, saved("a.md", "# Home\n- [ ] Paint\n  - [ ] Buy a brush\n- [ ] Sand"))
    assert "Buy a brush" in (await groups(chat))["Home"]


async def test_the_reply_names_what_needs_a_look_in_the_users_language(chat, saved):
    await chat.say("记一下，护照在书房抽屉")
    receipt = await sent(chat, saved("家.csv", "TYPE,CONTENT,DATE\ntask,浇花,jeden Montag\ntask,交电费,每月15号"))
    assert re.search(r"日期读不懂.*\n +浇花 #\d", receipt.text) and "每月15" in receipt.text


async def test_plain_lines_with_a_time_ring_only_once_accepted(chat, saved):
    await sent(chat, saved("notes.txt", LINES), user="other")
    receipt = await sent(chat, saved("notes.txt", LINES))
    assert "Notes: 4" in receipt.text and receipt.actions == ["accept", "undo"]
    await chat.press("accept")
    assert await pings(chat) == [("03-11 15:00", "Dentist"), ("03-12 14:00", "家长会")]
    assert "Already here: 4." in (await sent(chat, saved("notes.txt", LINES))).text


async def test_an_unknown_kind_names_the_kinds_that_work(chat, database, saved):
    path = saved("plans.docx", zipped({"word/document.xml": "<w/>"}))
    receipt = await sent(chat, path)
    with pytest.raises(Misconfigured) as refused:
        await importing.run(database, path, None, "UTC", with_forgotten=False)
    for kind in (".ics", "Todoist", "TickTick", "Keep", "Markdown", "todo.txt"):
        assert kind in receipt.text and kind in str(refused.value)


@pytest.mark.parametrize("accepts", [False, True])
async def test_the_command_line_offers_in_the_chat_and_can_be_undone_there(new_chat, database, saved, accepts):
    chat = new_chat(start=f"{datetime.now(UTC):%Y-%m-%d %H:%M}", zone="UTC")
    await chat.say("/remember the gate code is 12")
    path = saved("notes.txt", "Bo likes figs\ncall Ida tomorrow at 3pm")
    out = await importing.run(database, path, None, "UTC", with_forgotten=False, with_reminders=accepts)
    assert "Imported: 2." in out and ("unless you accept" in out) != accepts
    offers = await chat.wait(minutes=5)
    assert [("call Ida" in each.text, each.actions) for each in offers] == ([] if accepts else [(True, ["accept"])])
    assert any(each.next_at for each in await chat.stored()) == accepts
    await chat.say("/undo")
    await chat.wait(minutes=1)
    assert [each.text for each in await chat.stored()] == ["the gate code is 12"]
