"""Events that have been received, and wait to be handled."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from tortoise.expressions import Q
from tortoise.functions import Min
from tortoise.queryset import QuerySet

from domain.messages import Incoming
from storage.codec import Codec, Shape
from storage.database import Topic, touch
from storage.shapes import dump, parse
from storage.tables import LONG_AGO, InboxRow

LONGEST_WAIT = timedelta(minutes=1)
LARGEST_ALBUM = 20  # rows that are looked through for the rest of one


@dataclass(frozen=True)
class Lane:
    """Events in one lane are handled in order."""

    user_id: int
    quick: bool

    @property
    def lock(self) -> str:
        return f"inbox {self.user_id} {self.quick}"


@dataclass(frozen=True, kw_only=True)
class Entry:
    id: int
    user_id: int
    event: Incoming
    try_at: datetime
    failures: int
    starts: int = 0
    has_waited: bool = False
    along: tuple[int, ...] = ()  # the ids of the rest of its album, which `event` holds too

    def is_ready(self, now: datetime) -> bool:
        """A retry that is far ahead was set before the clock jumped back."""
        return not self.failures or not now < self.try_at < now + LONGEST_WAIT


@dataclass(frozen=True, kw_only=True)
class Trace:
    """What a message said and did, without its words."""

    checksum: int
    focus: tuple[int, ...] = ()  # the memories that it changed, or else that the talk was about
    step: int | None = None  # its undo step


_TRACES = Codec({Trace: Shape("checksum focus step")})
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


def _in_line(now: datetime) -> QuerySet[InboxRow]:
    return InboxRow.filter(Q(waits=None) | Q(try_at__lte=now) | Q(try_at__gt=now + LONGEST_WAIT))


async def waiting_lanes(platforms: Collection[str], now: datetime) -> list[Lane]:
    """Whoever has waited longest comes first."""
    waiting = _in_line(now).filter(try_at__gte=LONG_AGO, platform__in=platforms)
    rows = waiting.annotate(oldest=Min("id")).group_by("user_id", "quick").order_by("oldest")
    return [Lane(user_id, quick) for user_id, quick, _ in await rows.values_list("user_id", "quick", "oldest")]


async def depth() -> int:
    return await InboxRow.filter(try_at__gte=LONG_AGO).count()


async def head(lane: Lane, now: datetime) -> Entry | None:
    row = await _in_line(now).filter(user_id=lane.user_id, quick=lane.quick).order_by("id").first()
    if row is None or row.event is None:
        return None
    tries = {"try_at": row.try_at, "failures": row.failures, "starts": row.starts or 0, "has_waited": bool(row.waits)}
    entry = Entry(id=row.id, user_id=lane.user_id, event=parse(Incoming, row.event), **tries)
    return await _with_its_album(entry) if entry.event.album else entry


async def _with_its_album(entry: Entry) -> Entry:
    """As one message: the one with the caption."""
    later = InboxRow.filter(user_id=entry.user_id, quick=False, id__gt=entry.id).order_by("id").limit(LARGEST_ALBUM)
    events = {key: parse(Incoming, event) for key, event in await later.values_list("id", "event")}
    rest = {key: each for key, each in events.items() if each.album == entry.event.album}
    parts = [entry.event, *rest.values()]
    whole = replace(
        next((each for each in parts if each.text), parts[0]),
        text="\n".join(each.text for each in parts if each.text),
        photos=tuple(photo for each in parts for photo in each.photos),
    )
    return replace(entry, event=whole, along=tuple(rest))


def _unhandled(entry: Entry) -> QuerySet[InboxRow]:
    return InboxRow.filter(id=entry.id, user_id=entry.user_id)


async def count_starts(entry: Entry, starts: int) -> None:
    await _unhandled(entry).update(starts=starts)


async def finish(entry: Entry) -> bool:
    """False if it was finished already. Only its key remains."""
    return bool(await InboxRow.filter(id__in=[entry.id, *entry.along], user_id=entry.user_id).update(**_HANDLED))


async def postpone(entry: Entry, until: datetime) -> None:
    await _unhandled(entry).update(try_at=until, failures=entry.failures + 1, starts=None)


async def stand_aside(entry: Entry, until: datetime) -> bool:
    """False if it has been handled or discarded meanwhile."""
    return bool(await _unhandled(entry).update(try_at=until, waits=True, starts=None))


async def trace_of(key: str) -> Trace | None:
    rows = await InboxRow.filter(key=key, trace__isnull=False).values_list("trace")
    return _TRACES.parse(Trace, rows[0][0]) if rows else None


async def leave_trace(key: str, trace: Trace) -> None:
    await InboxRow.filter(key=key, forgotten=False).update(trace=_TRACES.dump(trace))


async def discard_waiting(user_id: int) -> None:
    await InboxRow.filter(user_id=user_id).update(**_HANDLED, forgotten=True)


async def mark_forgotten(keys: Collection[str], now: datetime) -> None:
    rows = [InboxRow(key=key, received_at=now, forgotten=True) for key in keys]
    await InboxRow.bulk_create(rows, batch_size=500, on_conflict=["key"], update_fields=["forgotten", "trace"])


async def forgotten(keys: Collection[str]) -> set[str]:
    listed, found = list(keys), set()
    for start in range(0, len(listed), 500):
        rows = InboxRow.filter(key__in=listed[start : start + 500], forgotten=True)
        found |= {key for (key,) in await rows.values_list("key")}
    return found
