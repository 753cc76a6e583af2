"""Exports, and what can be imported."""

import json

import pytest

from handlers.files import archive
from tests.support.process import kept
from tests.support.walking import HOME, save

A_LITTLE_OF_EVERYTHING = (
    "护照在抽屉",
    "护照挪到保险箱了",
    "每天晚上九点吃药，没吃就一直催我",
    "file the report at 10:30",
    "after I file the report, email Linda",
    "到家提醒我浇花",
    "I think *short* meetings <b>work</b>",
    "buy stamps",
    "/done 8",
    "我妈生日农历八月十二，每年提前一天提醒我",
    "/pause 9",
)


async def filled(chat):
    await save(chat, "home", HOME)
    await chat.say("/quiet 22:00-07:00")
    for text in A_LITTLE_OF_EVERYTHING:
        await chat.say(text)
    await chat.until("10:45")


async def exported(chat, folder, user="me"):
    path = folder / f"{user}.json"
    path.write_text((await chat.say("/export", user=user)).file["text"], "utf-8")
    return path


async def sent(chat, path, user="me"):
    (reply,) = await chat.send(file=str(path), user=user)
    return reply


@pytest.mark.both_databases
async def test_an_export_is_restored_whole_and_twice_adds_nothing(chat, tmp_path):
    await filled(chat)
    path = await exported(chat, tmp_path)
    assert "Imported: 9" in (await sent(chat, path, "new")).text
    assert "Already here: 9" in (await sent(chat, path, "new")).text
    assert (await exported(chat, tmp_path, "new")).read_text("utf-8") == path.read_text("utf-8")
    _, ping = await chat.send(text="/done 4", user="new")
    assert ping.texts == ["email Linda"]
    assert {ping.user for ping in await chat.until("21:00")} == {"me", "new"}


async def test_numbers_that_clash_are_renumbered_and_an_import_can_be_undone(chat, tmp_path):
    await filled(chat)
    await chat.say("/remember mine", user="new")
    assert "Given new numbers: 1" in (await sent(chat, await exported(chat, tmp_path), "new")).text
    assert (await chat.say("/about 2", user="new")).texts == ["护照挪到保险箱了", "护照在抽屉"]
    await chat.say("/undo", user="new")
    assert [memory.text for memory in await chat.stored("new")] == ["mine"]


async def test_what_was_forgotten_comes_back_only_when_asked_for(chat, tmp_path):
    await chat.say("door code is 5521")
    path = await exported(chat, tmp_path)
    await chat.say("/forget 1")
    assert "5521" not in (await sent(chat, path)).text and await chat.stored() == []
    await chat.press("restore")
    assert [(memory.number, memory.text) for memory in await chat.stored()] == [(2, "door code is 5521")]


async def test_markdown_holds_everything_as_text(chat):
    await filled(chat)
    file = (await chat.say("/export md")).file
    assert file["name"].endswith(".md") and r"\*short\* meetings \<b\>" in file["text"]
    assert all(f"#{number} " in file["text"] for number in range(1, 10))


async def test_a_text_file_becomes_a_note_for_each_line(chat, tmp_path):
    path = tmp_path / "notes.TXT"
    path.write_bytes("\ufeffcall Ida at 5\r\n\r\n  护照在抽屉 \r\n".encode())
    await sent(chat, path)
    await sent(chat, path)
    assert [(each.text, each.triggers) for each in await chat.stored()] == [("call Ida at 5", ()), ("护照在抽屉", ())]


@pytest.mark.parametrize(
    ("good", "bad", "complaint"),
    [
        ('"type": "RECURRING"', '"type": "WEEKLY"', "type"),
        ('"unit": "day"', '"unit": "day", "interval": 0', "interval"),
        ('"kind": "time"', '"kind": "time", "zone": "../../etc"', "zone"),
        ('"number": 2', '"number": 99999999999999999999', "number"),
        ('"number": 2', '"number": 1', "twice"),
        ('"number": 2', '"number": 2,,', "JSON"),
        ('"text": "吃药"', '"text": "\\u0000"', "text"),
        ('13:00:00Z"', '13:00:00"', "offset"),
    ],
)
async def test_a_bad_file_names_the_line_and_imports_nothing(chat, tmp_path, good, bad, complaint):
    await chat.say("护照在抽屉")
    await chat.say("每天晚上九点吃药")
    path = await exported(chat, tmp_path)
    lines = path.read_text("utf-8").splitlines()
    at = next(at for at, line in enumerate(lines) if '"number": 2' in line)
    assert good in lines[at]
    lines[at] = lines[at].replace(good, bad)
    path.write_text("\n".join(lines), "utf-8")
    reply = await sent(chat, path, "new")
    assert f"Line {at + 1} " in reply.text and complaint in reply.text and await chat.stored("new") == []


async def test_files_that_are_not_exports_say_why(chat, tmp_path):
    path = tmp_path / "file.json"
    for content, complaint in [
        (b"[]", "not from Kept's /export"),
        (json.dumps({"format": "kept-export", "version": archive.VERSION + 1}).encode(), "newer Kept"),
        (b"{\n" + "护照".encode("gbk"), "Line 2 is not UTF-8"),
        (b" " * (20 * 2**20 + 1), "20 MiB"),
    ]:
        path.write_bytes(content)
        assert complaint in (await sent(chat, path)).text


async def test_kept_import_fills_an_account_from_the_command_line(chat, tmp_path):
    await filled(chat)
    path, folder = await exported(chat, tmp_path), tmp_path / "elsewhere"
    folder.mkdir()
    code, out, _ = await kept("import", path, folder=folder)
    assert code == 0 and "Imported: 9" in out
    assert "保险箱" in (await kept("chat", folder=folder, stdin="护照在哪\n"))[1]
    code, _, err = await kept("import", path, "--user", "telegram:5", folder=folder)
    assert code == 1 and "terminal:me" in err


async def test_files_go_both_ways_on_telegram(bot, telegram):
    telegram.message(text="/remember the tent is in the loft")
    telegram.message(text="/export")
    await bot.start()
    file = (await telegram.shows("All your memories"))["file"]
    telegram.message(2, document=telegram.upload(file["text"].encode()) | {"file_name": file["name"]})
    await telegram.shows("Imported: 1", user=2)
