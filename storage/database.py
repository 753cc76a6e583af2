"""Opening the database, its transactions, and the signals and locks that processes share."""

import asyncio
import sqlite3
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, closing, contextmanager, suppress
from contextvars import ContextVar
from enum import StrEnum
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock, Timeout
from tortoise import connections
from tortoise.backends.base.executor import EXECUTOR_CACHE
from tortoise.context import TortoiseContext
from tortoise.exceptions import BaseORMException
from tortoise.migrations.executor import MigrationExecutor
from tortoise.migrations.recorder import MigrationRecorder
from tortoise.transactions import in_transaction

from storage import copies, postgres_url
from storage.peers import Peers, connection_errors

T = TypeVar("T")
APPS = {"kept": {"models": ["storage.tables"], "migrations": "storage.migrations"}}
AUTHORING_CONFIG = {"connections": {"default": "sqlite://:memory:"}, "apps": APPS}  # for `tortoise makemigrations`
MIGRATION_LOCK = 0x6B657074
# PostgreSQL's classes are for a lost connection, a lack of resources and a shutdown.
_OUTAGES = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_BUSY", "08", "53", "57P")
_IN_HASTE = "SELECT set_config('synchronous_commit', 'off', true), set_config('enable_seqscan', 'off', true)"
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "XX001", "XX002")


class DatabaseProblem(Exception):
    """One line for the operator, with no password in it."""


class DatabaseInUse(DatabaseProblem):
    pass


class Topic(StrEnum):
    INBOX = "inbox"
    CLOCK = "clock"
    DAYS = "days"
    OUTBOX = "outbox"
    MEMORIES = "memories"
    PLACES = "places"
    CHORES = "chores"
    ERASURES = "erasures"
    PIECES = "pieces"
    FEEDS = "feeds"


_touched: ContextVar[set[Topic]] = ContextVar("touched")


def touch(topic: Topic) -> None:
    """Wakes the loops that wait on `topic`, once the current transaction commits."""
    _touched.get().add(topic)


class Database:
    def __init__(self, url: str) -> None:
        self.path = sqlite_path(url)
        self._peers = None if self.path else Peers(postgres_url.parse(url), lambda topic: self._wake(Topic(topic)))
        self._listeners: dict[Topic, set[asyncio.Event]] = {topic: set() for topic in Topic}
        self._transactions: set[asyncio.Task[Any]] = set()
        self.is_damaged = False

    async def transact(self, work: Callable[[], Awaitable[T]]) -> T:
        """In a task of its own: one cancelled on its way into a Tortoise transaction leaks the connection."""
        task = asyncio.create_task(self._commit(work))
        self._transactions.add(task)
        task.add_done_callback(self._transactions.discard)
        return await asyncio.shield(task)

    async def transact_politely(self, work: Callable[[], Awaitable[T]]) -> T:
        """For one piece of a long job. It then rests as long as it took, so that others get half of the time."""
        began = time.monotonic()
        result = await self.transact(work)
        await asyncio.sleep(min(time.monotonic() - began, 0.1))
        return result

    async def transact_in_haste(self, work: Callable[[], Awaitable[T]]) -> T:
        """For work that is simply done again if a power cut loses it: PostgreSQL does not wait for its disk.

        Nor may it plan to read a whole table. It would keep that plan while a burst makes a small table large.
        """

        async def unflushed() -> T:
            if self._peers:
                await connections.get("default").execute_query(_IN_HASTE)
            return await work()

        return await self.transact(unflushed)

    def note(self, error: BaseException) -> None:
        """Remembers if the error shows that the stored data is damaged."""
        self.is_damaged |= _has_code(error, _DAMAGE)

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


def is_outage(error: BaseException) -> bool:
    """Whether the database is away or its disk is full, rather than a query being wrong."""
    return _has_code(error, _OUTAGES) or any(isinstance(each, ConnectionError) for each in _with_causes(error))


def _with_causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__context__


def _has_code(error: BaseException, codes: tuple[str, ...]) -> bool:
    found = (getattr(each, "sqlite_errorname", None) or getattr(each, "sqlstate", None) for each in _with_causes(error))
    return any(code and code.startswith(codes) for code in found)


def sqlite_path(url: str) -> Path | None:
    return Path(url.removeprefix("sqlite://")) if url.startswith("sqlite://") else None


async def _leave_as_it_is(_connection: object) -> None:
    """Nothing here outlasts a transaction, so the pool's own reset would only add a round trip to every query."""


def _connection(url: str) -> dict[str, Any]:
    if path := sqlite_path(url):
        return {"engine": "tortoise.backends.sqlite", "credentials": {"file_path": str(path), "secure_delete": "ON"}}
    pool = {"connect": postgres_url.parse(url).connect, "reset": _leave_as_it_is, "minsize": 3}
    return {"engine": "tortoise.backends.asyncpg", "credentials": pool}


@asynccontextmanager
async def open_database(url: str, *, only_to_look: bool = False) -> AsyncIterator[Database]:
    """Migrated, unless `only_to_look`, which works beside a running Kept. Start its tasks inside this block."""
    database = Database(url)
    async with AsyncExitStack() as stack:
        try:
            if database.path and not only_to_look:
                stack.enter_context(_only_process(database.path))
            context = await stack.enter_async_context(TortoiseContext())
            stack.push_async_callback(database.close)
            EXECUTOR_CACHE.clear()  # it is global, and may hold SQL for the other kind of database
            await context.init(config={"connections": {"default": _connection(url)}, "apps": APPS})
            if not only_to_look:
                await _migrate(database.path)
        except Exception as error:
            if not isinstance(error, (*connection_errors(), sqlite3.Error, BaseORMException, ValueError)):
                raise
            where = database.path or f"PostgreSQL at {postgres_url.parse(url).where}"
            cause = error.__context__ if isinstance(error, BaseORMException) else None
            reason = (str(cause or error).splitlines() or [type(error).__name__])[0]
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


def _is_behind(path: Path) -> bool:
    newest = max(each.stem for each in Path(__file__).with_name("migrations").glob("0*.py"))
    with closing(sqlite3.connect(path)) as stored:
        is_new = not stored.execute("SELECT 1 FROM sqlite_master WHERE name = 'tortoise_migrations'").fetchone()
        return (
            not is_new
            and (stored.execute("SELECT max(name) FROM tortoise_migrations").fetchone()[0] or newest) < newest
        )


async def _migrate(path: Path | None) -> None:
    if path and _is_behind(path):
        await asyncio.to_thread(copies.take, path, "before-upgrade")
    # One transaction, since Tortoise records a migration only after it has committed it.
    async with in_transaction() as connection:
        executor = MigrationExecutor(connection, APPS)
        if path is None:
            await connection.execute_query(f"SELECT pg_advisory_xact_lock({MIGRATION_LOCK})")
            # Tortoise reads its own table before it makes it, and here a failed query would end the transaction.
            await executor.recorder.ensure_schema(executor._schema_editor(atomic=False))
        else:
            executor.recorder = _SqliteRecorder(connection)
        await executor.migrate()
        applied = {key.name for key in await executor.recorder.applied_migrations()}
        if not applied <= {key.name for key in executor.loader.disk_migrations}:
            raise DatabaseProblem("This database was written by a newer Kept. Upgrade Kept to open it.")
