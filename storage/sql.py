"""Plain SQL for the few paths that handle thousands of rows, where building models would be most of the time."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from storage.tables import UserRow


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


async def for_each(query: str, values: Iterable[Iterable[Any]]) -> None:
    if listed := list(map(_stored, values)):
        await UserRow._meta.db.execute_many(query if is_sqlite() else _numbered(query), listed)


async def insert(table: str, columns: str, values: Iterable[Iterable[Any]], *, unless_there: bool = False) -> None:
    places = ", ".join("?" * len(columns.split(",")))
    await for_each(
        f"INSERT INTO {table} ({columns}) VALUES ({places}){' ON CONFLICT DO NOTHING' * unless_there}", values
    )


def among(ids: Iterable[int]) -> str:
    """For `IN`. Whole numbers are safe to write out, and so meet no limit on parameters."""
    return f"({','.join(f'{key:d}' for key in ids) or 'NULL'})"


def moment(stored: Any) -> Any:
    """SQLite keeps a time as text."""
    return datetime.fromisoformat(stored) if isinstance(stored, str) else stored
