"""SQLite is copied before a migration and each night."""

import shutil
import sqlite3
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest

from handlers.jobs import tidy
from storage import copies
from storage.database import open_database

FIRST = Path(__file__).parents[1] / "fixtures" / "database-1.db"


def held(copy, query):
    with closing(sqlite3.connect(copy)) as stored:
        return stored.execute(query).fetchall()


async def night(chat):
    chat.player.now += timedelta(days=1)
    while await tidy.step(chat.player.services, chat.zone, with_copy=True) <= chat.player.now:
        pass


async def test_a_migration_is_preceded_by_one_private_copy_of_what_stood(tmp_path):
    path = Path(shutil.copy(FIRST, tmp_path))
    for _ in range(2):
        async with open_database(f"sqlite://{path}"):
            pass
    (copy,) = copies.folder_of(path).iterdir()
    assert held(copy, "SELECT name FROM tortoise_migrations") == [("0001_initial",)]
    assert held(copy, "SELECT text FROM memories") == held(path, "SELECT text FROM memories") != []
    assert copy.stat().st_mode & 0o077 == 0


async def test_what_is_forgotten_leaves_the_copies_in_three_nights(chat, database):
    def holding():
        return [b"Zebedee" in each.read_bytes() for each in sorted(copies.folder_of(database.path).iterdir())]

    await chat.say("/remember Zebedee has the key")
    await night(chat)
    await chat.say("/forget 1")
    await night(chat)
    assert holding() == [True, False]
    await night(chat)
    await night(chat)
    assert holding() == [False] * 3


def test_a_damaged_database_displaces_no_good_copy(tmp_path):
    path = Path(shutil.copy(FIRST, tmp_path))
    for _ in range(copies.KEPT):
        copies.take(path, "night")
    good, whole = sorted(copies.folder_of(path).iterdir()), path.read_bytes()
    path.write_bytes(whole[:-4096] + bytes(4096))
    with pytest.raises(sqlite3.DatabaseError):
        copies.take(path, "night")
    assert sorted(copies.folder_of(path).iterdir()) == good
