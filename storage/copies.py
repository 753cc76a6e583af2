"""Copies of an SQLite database, in a folder beside it: one each night, and one before a migration."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

KEPT = 3  # so what is forgotten has left the copies after this many nights


def folder_of(database: Path) -> Path:
    return database.with_name(f"{database.name}.copies")


def snapshot(database: Path, copy: Path) -> None:
    """One moment's state. It holds up no writer, and leaves out free pages, where erased words may linger."""
    with closing(sqlite3.connect(database, timeout=30)) as live:
        live.execute("VACUUM INTO ?", [str(copy)])


def take(database: Path, occasion: str) -> None:
    """The oldest goes only once the new one is whole, so a damaged database never displaces a good copy."""
    (folder := folder_of(database)).mkdir(mode=0o700, exist_ok=True)
    unfinished = folder / "unfinished"
    unfinished.unlink(missing_ok=True)
    try:
        check(database)
        unfinished.touch(mode=0o600)
        snapshot(database, unfinished)
        unfinished.rename(folder / f"{datetime.now(UTC):%Y-%m-%dT%H%M%S.%f}-{occasion}.db")
    finally:
        unfinished.unlink(missing_ok=True)
    for old in sorted(folder.glob("*.db"))[:-KEPT]:
        old.unlink()


def check(database: Path) -> None:
    """Reads every page. Raises sqlite3.DatabaseError."""
    with closing(sqlite3.connect(database, timeout=30)) as live:
        if (verdict := live.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
            damage = sqlite3.DatabaseError(verdict.splitlines()[-1])
            damage.sqlite_errorname = "SQLITE_CORRUPT"
            raise damage


def damage_in(database: Path) -> str | None:
    try:
        check(database)
    except sqlite3.Error as error:
        return str(error)
    return None
