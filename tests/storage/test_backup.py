import json

import pytest

from storage import backup
from storage.database import DatabaseProblem, open_database
from tests.support.chat import Chat
from tests.support.process import kept


async def everything(chat):
    return json.loads((await chat.say("/export")).file["text"])


@pytest.mark.both_databases
@pytest.mark.parametrize("target", ["sqlite", "postgres"])
async def test_a_backup_restores_whole_into_either_engine(database_url, target, postgres, models, tmp_path):
    async with open_database(database_url) as database:
        chat = Chat(database, models)
        await chat.send(location={"lat": 31.2, "lon": 121.4, "title": "home"})
        for text in ("护照在抽屉", "护照挪到保险箱了", "见到老张问合同", "take the pill every day at 11am until done"):
            await chat.say(text)
        await chat.until("11:10")
        before = await everything(chat)
    await backup.write(database_url, tmp_path / "saved.db")
    url = await postgres.new_database() if target == "postgres" else f"sqlite://{tmp_path}/new.db"
    assert await backup.load(tmp_path / "saved.db", url) == backup.Counts(users=1, memories=4)
    async with open_database(url) as database:
        chat = Chat(database, models, "2027-03-10 11:10", channel=chat.channel)
        assert await everything(chat) == before
        assert "✅" in (await chat.press("done")).text
        assert (await chat.say("where is my passport")).memory["number"] == 2
        assert (await chat.say("call the bank at 3pm")).memory["number"] == 5
        assert await chat.times_until("03-11 11:00") == ["03-10 15:00", "03-11 11:00"]


async def test_a_running_kept_is_backed_up_and_moves_to_postgresql(bot, telegram, postgres, tmp_path):
    await bot.start()
    telegram.message(text="remind me in 5 hours to call Zebedee")
    await telegram.shows("Zebedee")
    code, out, _ = await kept("backup", "saved.db", folder=tmp_path)
    assert code == 0 and "memories 1" in out and (tmp_path / "saved.db").stat().st_mode & 0o077 == 0
    await bot.stop()
    bot.settings["KEPT_DATABASE_URL"] = url = await postgres.new_database()
    assert (await kept("restore", "saved.db", "--database", url, folder=tmp_path))[0] == 0
    await bot.start()
    telegram.message(text="/done 1")
    assert "Zebedee" in (await telegram.shows("✅"))["text"]


async def test_nothing_is_overwritten_and_a_bad_file_is_named(database_url, models, tmp_path):
    saved, bad = tmp_path / "saved.db", tmp_path / "bad.db"
    with pytest.raises(DatabaseProblem, match="no database at"):
        await backup.write(database_url, saved)
    async with open_database(database_url) as database:
        await Chat(database, models).say("/remember one")
    await backup.write(database_url, saved)
    with pytest.raises(DatabaseProblem, match="exists already"):
        await backup.write(database_url, saved)
    with pytest.raises(DatabaseProblem, match="already has users"):
        await backup.load(saved, database_url)
    for content in (b"", b"some notes", saved.read_bytes()[:50_000]):
        bad.write_bytes(content)
        with pytest.raises(DatabaseProblem, match="not a whole backup"):
            await backup.load(bad, f"sqlite://{tmp_path}/new.db")
