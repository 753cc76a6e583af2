"""A backup is an SQLite database, whichever engine it was taken from, and it restores into either."""

import asyncio
import shutil
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tortoise import fields
from tortoise.models import Model

from storage import copies, sql, tables
from storage.database import DatabaseProblem, open_database, sqlite_path

BATCH = 2000
# Ids that were given out after the backup are still on buttons in the chats, so they are not given out again.
IDS_SKIPPED = 10_000_000
# In the order of their declaration, which has each after those that it refers to.
_TABLES: list[type[Model]] = [each for each in vars(tables).values() if Model in getattr(each, "__bases__", ())]


@dataclass(frozen=True)
class Counts:
    users: int
    memories: int

    def __str__(self) -> str:
        return f"users {self.users}, memories {self.memories}"


async def write(url: str, path: Path) -> Counts:
    """One moment's state, taken without stopping a Kept that is running."""
    with _workspace(path.parent) as copy:
        if path.exists():  # noqa: ASYNC240
            raise DatabaseProblem(f"{path} exists already. Give a new name, so that no backup is lost.")
        if source := sqlite_path(url):
            await asyncio.to_thread(_snapshot, source, copy)
        else:
            await _from_postgres(url, copy)
        counts = _counts(copy)
        copy.chmod(0o600)
        copy.rename(path)
    return counts


async def load(path: Path, url: str) -> Counts:
    """All of it or none. A backup from an earlier Kept is migrated on the way; the file itself is not changed."""
    with _workspace(None) as copy:
        await asyncio.to_thread(shutil.copyfile, path, copy)
        try:
            counts = _counts(copy)
        except sqlite3.Error as error:
            raise DatabaseProblem(f"{path} is not a whole backup of Kept ({error}).") from None
        await _migrate(copy)
        async with open_database(url) as database:
            with closing(sqlite3.connect(copy)) as source:
                await database.transact(lambda: _fill_from(source))
    return counts


@contextmanager
def _workspace(folder: Path | None) -> Iterator[Path]:
    try:
        with TemporaryDirectory(dir=folder, prefix=".kept-") as scratch:
            yield Path(scratch).absolute() / "backup.db"
    except (OSError, sqlite3.Error) as error:
        raise DatabaseProblem(f"The copy failed: {getattr(error, 'strerror', None) or error}") from None


async def _migrate(path: Path) -> None:
    async with open_database(f"sqlite://{path}"):
        pass


def _counts(path: Path) -> Counts:
    copies.check(path)
    with closing(sqlite3.connect(path)) as copy:
        return Counts(*copy.execute("SELECT (SELECT count(*) FROM users), (SELECT count(*) FROM memories)").fetchone())


def _snapshot(source: Path, copy: Path) -> None:
    if not source.is_file():
        raise DatabaseProblem(f"There is no database at {source}. Check KEPT_DATABASE_URL.")
    copies.snapshot(source, copy)


def _columns(table: type[Model]) -> dict[str, fields.Field[Any]]:
    """The primary key first."""
    named = {f'"{column}"': table._meta.fields_map[name] for name, column in table._meta.fields_db_projection.items()}
    return dict(sorted(named.items(), key=lambda pair: not pair[1].pk))


async def _execute(statement: str, *values: object) -> Sequence[Any]:
    """For what is one engine's own, and has no form in the ORM: cursors and sequences."""
    return (await tables.UserRow._meta.db.execute_query(statement, list(values)))[1]


async def _from_postgres(url: str, path: Path) -> None:
    async def copy_all() -> None:
        await _execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        for table in _TABLES:
            name, columns = table._meta.db_table, _columns(table)
            insert = f"INSERT INTO {name} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
            await _execute(f"DECLARE all_{name} CURSOR FOR SELECT {', '.join(columns)} FROM {name}")
            while rows := await _execute(f"FETCH {BATCH} FROM all_{name}"):
                copy.executemany(insert, map(tuple, rows))

    await _migrate(path)
    async with open_database(url) as database:
        with closing(sqlite3.connect(path)) as copy, copy:
            await database.transact(copy_all)


async def _fill_from(source: sqlite3.Connection) -> None:
    if await tables.UserRow.exists():
        raise DatabaseProblem("That database already has users. Restore into a new or empty one.")
    for table in _TABLES:
        name, columns = table._meta.db_table, _columns(table)
        await table.all().delete()  # a first start leaves a code for the owner, and the time of the tidy pass
        cursor = source.execute(f"SELECT {', '.join(columns)} FROM {name}")
        while rows := cursor.fetchmany(BATCH):
            await sql.insert(name, ", ".join(columns), (map(_typed, columns.values(), row) for row in rows))
        if table._meta.pk.generated:
            await _skip_ids(name)


def _typed(field: fields.Field[Any], value: Any) -> Any:
    if value is not None and isinstance(field, fields.BooleanField):
        return bool(value)
    return sql.moment(value) if isinstance(field, tables.Instant) else value


async def _skip_ids(table: str) -> None:
    last = f"(SELECT coalesce(max(id), 0) + {IDS_SKIPPED} FROM {table})"
    if sql.is_sqlite():
        await _execute("DELETE FROM sqlite_sequence WHERE name = ?", table)
        await _execute(f"INSERT INTO sqlite_sequence VALUES (?, {last})", table)
    else:
        await _execute(f"SELECT setval(pg_get_serial_sequence('{table}', 'id'), {last})")
