import asyncio
import importlib
import pkgutil

import pytest
from tortoise.migrations import operations
from tortoise.migrations.autodetector import MigrationAutodetector
from tortoise.migrations.recorder import MigrationRecorder

import storage.migrations
from storage import sql
from storage.database import APPS, DatabaseProblem, open_database
from storage.tables import UserRow
from tests.support.process import kept


async def test_the_migrations_give_the_tables_as_they_are_declared(database):
    from tortoise import Tortoise

    assert await MigrationAutodetector(Tortoise.apps, APPS).changes() == []


@pytest.mark.parametrize(
    ("table", "column"), [("users", "brief_at"), ("memories", "paused_until"), ("triggers", "next_at")]
)
async def test_the_head_of_each_queue_is_found_by_an_index(database, table, column):
    (step,) = await sql.rows(f"EXPLAIN QUERY PLAN SELECT min({column}) FROM {table}")
    assert "COVERING INDEX" in step["detail"]


def test_migrations_only_add():
    for module in pkgutil.iter_modules(storage.migrations.__path__):
        for step in importlib.import_module(f"storage.migrations.{module.name}").Migration.operations:
            assert isinstance(step, operations.CreateModel | operations.AddField | operations.AddIndex), step


@pytest.mark.both_databases
async def test_a_start_that_dies_while_migrating_leaves_a_database_that_opens(database_url, monkeypatch):
    async def die(*_):
        raise RuntimeError

    with monkeypatch.context() as patch, pytest.raises(RuntimeError):
        patch.setattr(MigrationRecorder, "record_applied", die)
        async with open_database(database_url):
            pass
    async with open_database(database_url):
        assert await UserRow.all().count() == 0


@pytest.mark.both_databases
async def test_a_database_from_a_newer_kept_is_refused(database_url):
    async with open_database(database_url):
        await MigrationRecorder(UserRow._meta.db).record_applied("kept", "9999_from_the_future")
    with pytest.raises(DatabaseProblem, match="newer Kept"):
        async with open_database(database_url):
            pass


async def test_a_second_process_on_one_sqlite_file_is_refused(database, tmp_path):
    code, _, err = await kept("chat", folder=tmp_path)
    assert code == 1 and "Another Kept is using" in err


async def test_processes_that_start_together_on_postgresql_all_come_up(postgres, tmp_path):
    url = await postgres.new_database()
    script = '{"at": "2027-03-10T10:00:00Z"}'
    results = await asyncio.gather(
        *(kept("replay", "-", "--database", url, folder=tmp_path, stdin=script) for _ in range(3))
    )
    assert results == [(0, "", "")] * 3
