"""Plain SQL, for the paths where the ORM was measured too slow. Every other query uses the ORM.

Each runs for every message or firing, or over thousands of rows. The ratio is the ORM's time to this, on SQLite.

    Every message, send or firing batch
        reading, locking and saving a user              3
        reading memories whole, occurrences, cards      3.5 for one; 2 to 5 for 250 or more
        inserting memories, evidence and triggers       1.5 for one; 2 for an import's 250
        inserting a batch's pings; its occurrences      3.5; 1.6
        advancing triggers, a query for each new time   2.4
        the queues' heads: one query in place of three
    Thousands of rows, in a transaction that others wait for
        saving vectors                                  40
        replacing links; restoring a backup             2.4; 1.6 to 3.5 by table
"""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from itertools import chain, islice
from typing import Any

from storage.tables import UserRow

ROWS_AT_ONCE = 125  # asyncpg prepares a statement of over 15 KB afresh each time


@lru_cache(maxsize=64)
def _numbered(query: str) -> str:
    first, *rest = query.split("?")
    return first + "".join(f"${number}{part}" for number, part in enumerate(rest, 1))


def is_sqlite() -> bool:
    return UserRow._meta.db.capabilities.dialect == "sqlite"


def _stored(values: Iterable[Any]) -> list[Any]:
    return [each.astimezone(UTC) if isinstance(each, datetime) else each for each in values]


async def rows(query: str, *values: Any) -> Sequence[Any]:
    """`?` stands for a value. Read a time through `moment`."""
    query = query if is_sqlite() or not values else _numbered(query)
    return (await UserRow._meta.db.execute_query(query, _stored(values)))[1]


async def rows_among(query: str, ids: Iterable[int], *values: Any) -> Sequence[Any]:
    """The query's last `?` follows `IN`, and stands for the ids, however many."""
    if is_sqlite():  # whole numbers are safe to write out
        return await rows(query.replace("IN ?", f"IN ({','.join(f'{key:d}' for key in ids)})"), *values)
    # As a parameter, so that the statement is prepared once.
    return await rows(query.replace("IN ?", "= ANY(?)"), *values, list(ids))


async def for_each(query: str, values: Iterable[Iterable[Any]]) -> None:
    if listed := list(map(_stored, values)):
        await UserRow._meta.db.execute_many(query if is_sqlite() else _numbered(query), listed)


async def insert(table: str, columns: str, values: Iterable[Iterable[Any]], *, unless_there: bool = False) -> None:
    places, remaining = f"({','.join('?' * len(columns.split(',')))})", iter(values)
    while some := list(islice(remaining, ROWS_AT_ONCE)):
        query = f"INSERT INTO {table} ({columns}) VALUES {','.join([places] * len(some))}"
        await rows(query + " ON CONFLICT DO NOTHING" * unless_there, *chain.from_iterable(some))


def moment(stored: Any) -> Any:
    """SQLite keeps a time as text."""
    return datetime.fromisoformat(stored) if isinstance(stored, str) else stored
