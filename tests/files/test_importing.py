"""An import is written in pieces, and is still all or nothing."""

import asyncio
import json
from dataclasses import replace
from itertools import count

import pytest

from handlers.account.limits import MOST_MEMORIES
from handlers.files import contents, exporting, import_pieces
from handlers.inbound import admission, dispatch
from handlers.outbound.firing import fire_due
from storage import inbox, memories, pieces
from storage.tables import MemoryRow, PieceRow

LINES = [f"locker {n} holds box {n}" for n in range(2 * pieces.SIZE + 5)]


@pytest.fixture
def models(models):
    return type(models)(interpreter=type(models.interpreter)(None, None), transcriber=None, embedder=None)


@pytest.fixture
def saved(tmp_path):
    def save(*lines, name="notes.txt", encoding="utf-8"):
        (tmp_path / name).write_text("\n".join(lines), encoding)
        return str(tmp_path / name)

    return save


def failing_from(piece, monkeypatch, error):
    insert, calls = memories.insert, count(1)

    async def sometimes(user_id, new, revision):
        if next(calls) % piece == 0:
            raise error
        return await insert(user_id, new, revision)

    monkeypatch.setattr(memories, "insert", sometimes)


async def begun(chat, path):
    services, now = chat.player.services, chat.player.now
    await admission.receive(services, chat.player.access, chat.event(file=path))
    entry = await inbox.head((await inbox.waiting_lanes(["replay"], now))[0], now)
    handling = asyncio.create_task(dispatch.handle(services, entry))
    while not await PieceRow.exists():  # noqa: ASYNC110
        await asyncio.sleep(0)
    return handling


@pytest.mark.both_databases
async def test_another_users_reminder_fires_between_the_pieces(chat, saved):
    await chat.say("remind me at 11am to call Ida", user="other")
    handling = await begun(chat, saved(*(f"{line} {n}" for line in LINES for n in range(5))))
    assert await fire_due(chat.player.services.database, chat.moment("11:00")) == 1
    assert await MemoryRow.all().count() < 5 * len(LINES)
    await handling


@pytest.mark.both_databases
async def test_one_that_was_cut_off_is_done_again_and_undone_whole(chat, saved):
    await chat.say("/remember the gate code is 12")
    handling = await begun(chat, saved(*LINES))
    handling.cancel()
    await asyncio.wait([handling])
    (receipt,) = await chat.wait(seconds=1)
    assert f"Imported: {len(LINES)}." in receipt.text
    assert [each.number for each in await chat.stored()] == list(range(1, len(LINES) + 2))
    await chat.press("undo")
    assert [each.text for each in await chat.stored()] == ["the gate code is 12"]
    assert (await chat.say("/find locker")).memories == [] and not await PieceRow.exists()


async def test_one_that_keeps_failing_leaves_nothing(chat, saved, monkeypatch):
    failing_from(3, monkeypatch, ValueError("a fault"))
    assert await chat.send(file=saved(*LINES)) == []
    (told,) = await chat.wait(minutes=1)
    assert "nothing was kept" in told.text and await chat.stored() == []


async def test_what_is_undone_has_gone_before_the_next_message_is_read(chat, saved, monkeypatch):
    await chat.send(file=saved(*LINES))

    async def not_yet(_database):
        return False

    monkeypatch.setattr(import_pieces, "sweep_next", not_yet)
    await chat.press("undo")
    assert (await chat.say("/find locker")).memories == []


async def test_a_forgotten_line_returns_only_when_asked_for(chat, saved):
    await chat.send(file=saved("the safe is 4471", "Bo likes figs"))
    await chat.say("/forget 1")
    (asked,) = await chat.send(file=saved("Bo likes figs", "Al hates dill", "the safe is 4471"))
    assert "forget them: 1" in asked.text and "Already here: 1" in asked.text
    assert [each.text for each in await chat.stored()] == ["Bo likes figs", "Al hates dill"]
    await chat.press("restore")
    assert "the safe is 4471" in [each.text for each in await chat.stored()]


async def test_a_repeated_line_is_counted(chat, saved):
    (receipt,) = await chat.send(file=saved("Bo likes figs", "", "Bo likes figs ", "Al hates dill"))
    assert "Imported: 2." in receipt.text and "kept once: 1." in receipt.text


async def test_another_encoding_is_refused_or_shows_in_the_receipt(chat, saved):
    assert "not UTF-8" in (await chat.send(file=saved("护照在书房抽屉", encoding="gbk")))[0].text
    (receipt,) = await chat.send(file=saved("小时", encoding="gbk"))  # its bytes happen to be UTF-8 too
    assert "小时".encode("gbk").decode() in receipt.text and "undo" in receipt.actions


@pytest.mark.parametrize("caption", ["import these", "Please import my notes!", "帮我导入一下", "把这些笔记导入"])
async def test_a_caption_may_ask_for_the_import(chat, saved, caption):
    await chat.take(replace(chat.event(file=saved("Bo likes figs")), text=caption))
    assert [each.text for each in await chat.stored()] == ["Bo likes figs"]


async def test_a_caption_with_a_time_is_a_reminder(chat, saved):
    (receipt,) = await chat.take(replace(chat.event(file=saved("figs")), text="remind me at 5pm to import these"))
    assert receipt.next == "03-10 17:00" and len(await chat.stored()) == 1


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("notes.txt", "a\n" * (MOST_MEMORIES + 1)),
        ("notes.json", json.dumps([{}] * (contents.MOST_CONTAINERS + 1))),
    ],
    ids=["lines", "objects"],
)
async def test_too_many_entries_are_refused_unread(chat, tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode() + b"\xff")  # reading it would end in another complaint
    assert "over 50,000 entries" in (await chat.send(file=str(tmp_path / name)))[0].text


async def test_an_export_that_is_too_large_to_send_back_says_how_it_is_restored(chat, monkeypatch):
    await chat.say("/remember Bo likes figs")
    assert "kept import" not in (await chat.say("/export")).text
    monkeypatch.setattr(exporting, "LARGEST_BYTES", 100)
    assert "kept import" in (await chat.say("/export")).text
