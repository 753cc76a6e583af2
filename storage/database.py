"""Opening the database, its transactions, and the signals and locks that processes share."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from contextvars import ContextVar
from enum import StrEnum
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

from filelock import FileLock, Timeout
from tortoise.backends.base.config_generator import expand_db_url
from tortoise.backends.base.executor import EXECUTOR_CACHE
from tortoise.context import TortoiseContext
from tortoise.exceptions import BaseORMException
from tortoise.migrations.executor import MigrationExecutor
from tortoise.migrations.recorder import MigrationRecorder
from tortoise.transactions import in_transaction

from storage.peers import Peers, connection_errors

T = TypeVar("T")
APPS = {"kept": {"models": ["storage.tables"], "migrations": "storage.migrations"}}
AUTHORING_CONFIG = {"connections": {"default": "sqlite://:memory:"}, "apps": APPS}  # for `tortoise makemigrations`
MIGRATION_LOCK = 0x6B657074
# PostgreSQL's classes are for a lost connection, a lack of resources and a shutdown.
_OUTAGES = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_BUSY", "08", "53", "57P")


class DatabaseProblem(Exception):
    """One line for the operator, with no password in it."""


class DatabaseInUse(DatabaseProblem):
    pass


class Topic(StrEnum):
    INBOX = "inbox"
    CLOCK = "clock"
    OUTBOX = "outbox"
    MEMORIES = "memories"
    PLACES = "places"
    CHORES = "chores"
    ERASURES = "erasures"


_touched: ContextVar[set[Topic]] = ContextVar("touched")


def touch(topic: Topic) -> None:
    """Wakes the loops that wait on `topic`, once the current transaction commits."""
    _touched.get().add(topic)


class Database:
    def __init__(self, url: str) -> None:
        self.path = sqlite_path(url)
        self._peers = None if self.path else Peers(url, lambda topic: self._wake(Topic(topic)))
        self._listeners: dict[Topic, set[asyncio.Event]] = {topic: set() for topic in Topic}
        self._transactions: set[asyncio.Task[Any]] = set()

    async def transact(self, work: Callable[[], Awaitable[T]]) -> T:
        """In a task of its own: one cancelled on its way into a Tortoise transaction leaks the connection."""
        task = asyncio.create_task(self._commit(work))
        self._transactions.add(task)
        task.add_done_callback(self._transactions.discard)
        return await asyncio.shield(task)

    async def _commit(self, work: Callable[[], Awaitable[T]]) -> T:
        topics: set[Topic] = set()
        _touched.set(topics)
        async with in_transaction() as connection:
            result = await work()
            if self._peers and topics:
                await connection.execute_query(*self._peers.announcement(topics))
        for topic in topics:
            self._wake(topic)
        return result

    @contextmanager
    def listen(self, topic: Topic) -> Iterator[asyncio.Event]:
        event = asyncio.Event()
        self._listeners[topic].add(event)
        try:
            yield event
        finally:
            self._listeners[topic].discard(event)

    def _wake(self, topic: Topic) -> None:
        for event in self._listeners[topic]:
            event.set()

    async def try_lock(self, name: str) -> bool:
        """Against other processes, until `unlock` or this one's death. An SQLite file has only one."""
        return await self._peers.try_lock(name) if self._peers else True

    async def unlock(self, name: str) -> None:
        if self._peers:
            await self._peers.unlock(name)

    async def still_holds(self, name: str) -> bool:
        return await self._peers.holds(name) if self._peers else True

    async def leads(self, name: str) -> bool:
        """Whether this process has that job, taking it if no other has."""
        return await self.still_holds(name) or await self.try_lock(name)

    async def close(self) -> None:
        await asyncio.gather(*self._transactions, return_exceptions=True)
        if self._peers:
            await self._peers.close()


def is_outage(error: BaseException | None) -> bool:
    """Whether the database is away or its disk is full, rather than a query being wrong."""
    while error:
        code = getattr(error, "sqlite_errorname", None) or getattr(error, "sqlstate", None) or ""
        if isinstance(error, ConnectionError) or code.startswith(_OUTAGES):
            return True
        error = error.__context__
    return False


def sqlite_path(url: str) -> Path | None:
    return Path(url.removeprefix("sqlite://")) if url.startswith("sqlite://") else None


def _connection(url: str) -> dict[str, Any]:
    if path := sqlite_path(url):
        return {"engine": "tortoise.backends.sqlite", "credentials": {"file_path": str(path), "secure_delete": "ON"}}
    return dict(expand_db_url("asyncpg://" + url.partition("://")[2]))


@asynccontextmanager
async def open_database(url: str) -> AsyncIterator[Database]:
    """Migrated and ready. Tasks that use it must be started inside this block."""
    database = Database(url)
    async with AsyncExitStack() as stack:
        try:
            if database.path:
                stack.enter_context(_only_process(database.path))
            context = await stack.enter_async_context(TortoiseContext())
            stack.push_async_callback(database.close)
            EXECUTOR_CACHE.clear()  # it is global, and may hold SQL for the other kind of database
            await context.init(config={"connections": {"default": _connection(url)}, "apps": APPS})
            await _migrate(is_shared=database.path is None)
        except Exception as error:
            if not isinstance(error, (*connection_errors(), sqlite3.Error, BaseORMException, ValueError)):
                raise
            where = database.path or f"PostgreSQL at {urlsplit(url).netloc.rpartition('@')[2]}"
            reason = (str(error.__context__ or error).splitlines() or [type(error).__name__])[0]
            raise DatabaseProblem(f"Cannot open the database ({where}): {reason}") from error
        yield database


@contextmanager
def _only_process(path: Path) -> Iterator[None]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        path.touch(mode=0o600, exist_ok=False)
    try:
        lock = FileLock(f"{path}.lock").acquire(timeout=0)
    except Timeout:
        raise DatabaseInUse(f"Another Kept is using {path}. Stop it first, or use PostgreSQL to run several.") from None
    with lock:
        yield


class _SqliteRecorder(MigrationRecorder):
    async def ensure_schema(self, schema_editor: Any) -> None:
        await super().ensure_schema(schema_editor)
        await self.connection.execute_query("BEGIN")  # that ran as a script, which ends an SQLite transaction


async def _migrate(*, is_shared: bool) -> None:
    # One transaction, since Tortoise records a migration only after it has committed it.
    async with in_transaction() as connection:
        executor = MigrationExecutor(connection, APPS)
        if is_shared:
            await connection.execute_query(f"SELECT pg_advisory_xact_lock({MIGRATION_LOCK})")
            # Tortoise reads its own table before it makes it, and here a failed query would end the transaction.
            await executor.recorder.ensure_schema(executor._schema_editor(atomic=False))
        else:
            executor.recorder = _SqliteRecorder(connection)
        await executor.migrate()
        applied = {key.name for key in await executor.recorder.applied_migrations()}
        if not applied <= {key.name for key in executor.loader.disk_migrations}:
            raise DatabaseProblem("This database was written by a newer Kept. Upgrade Kept to open it.")
