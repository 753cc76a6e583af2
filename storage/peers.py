"""One PostgreSQL connection outside the pool, for hearing other processes and holding locks against them."""

import asyncio
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any
from uuid import uuid4

from storage.postgres_url import PostgresUrl

CHANNEL = "kept"
TIMEOUT_SECONDS = 5


def connection_errors() -> tuple[type[Exception], ...]:
    """asyncpg is imported only for PostgreSQL."""
    asyncpg = sys.modules.get("asyncpg")
    return (OSError, asyncpg.PostgresError, asyncpg.InterfaceError) if asyncpg else (OSError,)


class Peers:
    def __init__(self, url: PostgresUrl, on_topic: Callable[[str], None]) -> None:
        self._url, self._on_topic = url, on_topic
        self._name = uuid4().hex
        self._connection: Any = None
        self._held: set[str] = set()
        self._turn = asyncio.Lock()

    def announcement(self, topics: Iterable[str]) -> tuple[str, list[str]]:
        return "SELECT pg_notify($1, $2)", [CHANNEL, " ".join([self._name, *topics])]

    def _heard(self, _connection: object, _pid: int, _channel: str, payload: str) -> None:
        name, *topics = payload.split()
        for topic in topics if name != self._name else ():
            self._on_topic(topic)

    async def _ask(self, query: str, *values: str) -> Any:
        async with self._turn:
            if self._connection is None or self._connection.is_closed():
                self._held.clear()  # the server let go of them with the connection
                self._connection = await self._url.connect(patience=TIMEOUT_SECONDS)
                await self._connection.add_listener(CHANNEL, self._heard)
            try:
                return await self._connection.fetchval(query, *values, timeout=TIMEOUT_SECONDS)
            except Exception:
                self._connection.terminate()
                raise

    async def try_lock(self, name: str) -> bool:
        if await asyncio.shield(self._ask("SELECT pg_try_advisory_lock(hashtextextended($1, 0))", name)):
            self._held.add(name)
            return True
        return False

    async def unlock(self, name: str) -> None:
        if name in self._held:
            self._held.discard(name)
            with suppress(*connection_errors()):  # a lost connection has unlocked it
                await asyncio.shield(self._ask("SELECT pg_advisory_unlock(hashtextextended($1, 0))", name))

    async def holds(self, name: str) -> bool:
        try:
            await self._ask("SELECT 1")
        except connection_errors():
            return False
        return name in self._held

    async def close(self) -> None:
        async with self._turn:
            if self._connection is not None:
                self._connection.terminate()
