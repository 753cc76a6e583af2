"""The tidy pass's place in the database, the rows that it prunes, and getting erased words out of the files."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from storage import history, sql
from storage.tables import LONG_AGO, ChoreRow, CodeRow, InboxRow, OutboxRow, UndoRow, UserRow

UNDO_LASTS = timedelta(days=30)
BUTTONS_LAST = timedelta(days=90)
FIXES_MAY_RETURN = timedelta(days=7)  # no platform delivers an event again after a day
MOST_PRUNED, MOST_FOLDED = 500, 100  # in one transaction


@dataclass(frozen=True)
class Pass:
    due_at: datetime
    done_up_to: int = 0


async def tidy_pass() -> Pass | None:
    row = await ChoreRow.get_or_none(name="tidy")
    return Pass(row.due_at, row.done_up_to) if row else None


async def save_pass(state: Pass) -> None:
    row = ChoreRow(name="tidy", due_at=state.due_at, done_up_to=state.done_up_to)
    await ChoreRow.bulk_create([row], on_conflict=["name"], update_fields=["due_at", "done_up_to"])


async def user_after(user_id: int) -> int | None:
    return next(
        (key for (key,) in await UserRow.filter(id__gt=user_id).order_by("id").limit(1).values_list("id")), None
    )


async def prune(now: datetime) -> bool:
    """False when nothing is left to prune. The key of a message in words is kept for good."""
    await UndoRow.filter(made_at__lt=now - UNDO_LASTS).delete()
    await CodeRow.filter(expires_at__lt=now).delete()
    traced = InboxRow.filter(received_at__lt=now - UNDO_LASTS, trace__isnull=False).limit(MOST_PRUNED)
    old = [key for (key,) in await traced.values_list("id")]
    await InboxRow.filter(id__in=old).update(trace=None)
    has_more = len(old) == MOST_PRUNED
    has_more |= await history.fold(now - BUTTONS_LAST, MOST_FOLDED) == MOST_FOLDED
    for stale in (
        InboxRow.filter(quick=True, try_at=None, forgotten=False, received_at__lt=now - FIXES_MAY_RETURN),
        OutboxRow.filter(sent_at__lt=now - BUTTONS_LAST),
    ):
        old = [key for (key,) in await stale.limit(MOST_PRUNED).values_list("id")]  # `delete` ignores a limit
        await stale.model.filter(id__in=old).delete()
        has_more |= len(old) == MOST_PRUNED
    return has_more


async def owe_scrub() -> None:
    await ChoreRow.bulk_create([ChoreRow(name="scrub", due_at=LONG_AGO)], ignore_conflicts=True)


async def owes_scrub() -> bool:
    return sql.is_sqlite() and await ChoreRow.exists(name="scrub")


async def scrub() -> None:
    """Outside any transaction. `secure_delete` misses a few rows, and the write-ahead log holds old pages."""
    if not await owes_scrub():
        return
    # One script, so that nothing is forgotten between the rewrite and the note that it was made.
    await ChoreRow._meta.db.execute_script(
        "VACUUM; PRAGMA wal_checkpoint(TRUNCATE); DELETE FROM chores WHERE name = 'scrub';"
    )
