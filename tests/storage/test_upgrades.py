"""What a released Kept stored still opens, whole. The fixtures are never regenerated: a new format adds its own."""

import json
import shutil
from pathlib import Path

import pytest

from storage import backup, troubles
from storage.database import open_database
from tests.support.chat import Chat

FIXTURES = Path(__file__).parents[1] / "fixtures"
DATABASES = ["database-1.db", "database-2.db", "database-3.db", "database-4.db"]
EXPORT = json.loads((FIXTURES / "export-1.json").read_text("utf-8"))


def holds(now, then):
    """A later release may add fields."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


async def carries_on(chat):
    exported = json.loads((await chat.say("/export")).file["text"])
    assert [key for key in EXPORT if key != "version" and not holds(exported[key], EXPORT[key])] == []
    assert (await chat.say("护照在哪")).texts == ["护照挪到保险箱了"]
    assert (await chat.say("我到家了")).texts == ["浇花"]
    assert (await chat.say("张伟来了")).texts == ["问他合同"]
    await chat.say("/done 4")
    pings = [(ping.time, *ping.texts) for ping in await chat.until("21:10") if ping.user == "me"]
    assert pings == [("03-10 11:00", "email Linda"), ("03-10 15:00", "call the bank"), ("03-10 21:00", "吃药")]
    assert (await chat.say("/resume 11")).next == "09-11 09:00"
    assert (await chat.say("buy salt")).memory["number"] == 15


@pytest.mark.parametrize("name", DATABASES)
async def test_each_database_opens(tmp_path, models, name):
    async with open_database(f"sqlite://{shutil.copy(FIXTURES / name, tmp_path)}") as database:
        await carries_on(Chat(database, models))


@pytest.mark.both_databases
@pytest.mark.parametrize("name", DATABASES)
async def test_each_database_restores_as_a_backup(database_url, models, name):
    await backup.load(FIXTURES / name, database_url)
    async with open_database(database_url) as database:
        await carries_on(Chat(database, models))


async def test_the_second_database_keeps_its_edits_pieces_and_troubles(tmp_path, models):
    async with open_database(f"sqlite://{shutil.copy(FIXTURES / 'database-2.db', tmp_path)}") as database:
        chat = Chat(database, models)
        assert await chat.send(text="make it 5pm", user="other", id="moved", edited=True) == []
        assert [each.text for each in await chat.stored("other")] == ["call Ida"]
        assert await troubles.told() == {"quota feishu"}


async def test_the_first_export_imports(chat):
    await chat.send(file=str(FIXTURES / "export-1.json"))
    await carries_on(chat)


async def goes_on_with_days_and_groups(chat):
    async def say(text):
        return await chat.say(text, user="third")

    assert (await say("/list shopping")).texts == ["milk"]
    assert "finally tried the ramen bar" in (await say("/about 25")).texts
    assert "✅" in (await say("/about 22")).text
    assert [each["text"] for each in (await say("/edit 18 March 27")).memories] == ["fair", "bake the pies"]
    sent = [each for each in await chat.until("03-15 19:00") if each.user == "third"]
    assert [each.time for each in sent if each.kind == "brief"][:1] == ["03-11 07:30"]
    assert [each.time for each in sent if each.kind == "ping" and "piano" in each.texts] == ["03-15 18:00"]
    assert any("20mg" in each.text for each in sent if each.time == "03-13 10:30")


async def test_the_third_database_keeps_its_briefs_courses_pauses_and_groups(tmp_path, models):
    async with open_database(f"sqlite://{shutil.copy(FIXTURES / 'database-3.db', tmp_path)}") as database:
        await goes_on_with_days_and_groups(Chat(database, models))


async def test_the_second_export_imports(chat):
    await chat.send(file=str(FIXTURES / "export-2.json"), user="third")
    await goes_on_with_days_and_groups(chat)


@pytest.mark.both_databases
async def test_the_fourth_database_keeps_its_rooms_connections_calendars_and_proposals(database_url, models):
    await backup.load(FIXTURES / "database-4.db", database_url)
    async with open_database(database_url) as database:
        chat = Chat(database, models)
        assert "Design review" in (await chat.say("/today", user="fourth")).text
        assert (await chat.say("/about 2", user="Ben", chat="home")).memories[0]["done_by"] == "Ben"
        assert (await chat.stored("fourth"))[-1].proposals
        sent = await chat.until("20:30")
        assert [each.mentions for each in sent if "take the bins out" in each.texts] == [["Ben"]]
        drops = [(each.time, each.user) for each in sent if "take his drops" in each.texts]
        assert drops == [("03-10 20:00", "Ben"), ("03-10 20:20", "fourth")]


async def test_the_third_export_imports(chat):
    await chat.send(file=str(FIXTURES / "export-3.json"))
    assert [each.label for each in (await chat.stored())[-1].proposals] == ["Bright Smile Dental"]
    rang = {(each.time, text) for each in await chat.until("03-12 18:00") for text in each.texts}
    assert {("03-10 20:00", "take his drops"), ("03-12 12:00", "check in"), ("03-12 17:00", "return the ladder")} < rang
