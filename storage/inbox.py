"""Events that have been received, and wait to be handled."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta

from tortoise.functions import Min

from domain.messages import Incoming
from storage.database import Topic, touch
from storage.shapes import dump, parse
from storage.tables import LONG_AGO, InboxRow


@dataclass(frozen=True)
class Lane:
    """Events in one lane are handled in order."""

    user_id: int
    quick: bool


@dataclass(frozen=True, kw_only=True)
class Entry:
    id: int
    user_id: int
    event: Incoming
    try_at: datetime
    failures: int

    def is_ready(self, now: datetime) -> bool:
        """A retry that is far ahead was set before the clock jumped back."""
        return not self.failures or not now < self.try_at < now + timedelta(minutes=1)


_HANDLED = {"user_id": None, "platform": None, "event": None, "try_at": None}


async def has_seen(key: str) -> bool:
    return await InboxRow.exists(key=key)


async def add(user_id: int, event: Incoming, now: datetime) -> None:
    await InboxRow.create(
        key=event.event_key,
        received_at=now,
        user_id=user_id,
        platform=event.address.platform,
        quick=event.is_quick,
        event=dump(event),
        try_at=now,
    )
    touch(Topic.INBOX)


async def waiting_lanes(platforms: Collection[str]) -> list[Lane]:
    """Whoever has waited longest comes first."""
    waiting = InboxRow.filter(try_at__gte=LONG_AGO, platform__in=platforms)
    rows = waiting.annotate(oldest=Min("id")).group_by("user_id", "quick").order_by("oldest")
    return [Lane(user_id, quick) for user_id, quick, _ in await rows.values_list("user_id", "quick", "oldest")]


async def depth() -> int:
    return await InboxRow.filter(try_at__gte=LONG_AGO).count()


async def head(lane: Lane) -> Entry | None:
    row = await InboxRow.filter(user_id=lane.user_id, quick=lane.quick).order_by("id").first()
    if row is None or row.event is None:
        return None
    event = parse(Incoming, row.event)
    return Entry(id=row.id, user_id=lane.user_id, event=event, try_at=row.try_at, failures=row.failures)


async def finish(entry: Entry) -> bool:
    """False if it was finished already. Only its key remains."""
    return bool(await InboxRow.filter(id=entry.id, user_id=entry.user_id).update(**_HANDLED))


async def postpone(entry: Entry, until: datetime) -> None:
    await InboxRow.filter(id=entry.id, user_id=entry.user_id).update(try_at=until, failures=entry.failures + 1)


async def discard_waiting(user_id: int) -> None:
    await InboxRow.filter(user_id=user_id).update(**_HANDLED, forgotten=True)


async def mark_forgotten(keys: Collection[str], now: datetime) -> None:
    rows = [InboxRow(key=key, received_at=now, forgotten=True) for key in keys]
    await InboxRow.bulk_create(rows, batch_size=500, on_conflict=["key"], update_fields=["forgotten"])


async def forgotten(keys: Collection[str]) -> set[str]:
    listed, found = list(keys), set()
    for start in range(0, len(listed), 500):
        rows = InboxRow.filter(key__in=listed[start : start + 500], forgotten=True)
        found |= {key for (key,) in await rows.values_list("key")}
    return found
