"""Messages that wait to be sent, and the content-free record of those that were."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import IntEnum
from typing import Any

from tortoise.expressions import F, Q
from tortoise.queryset import QuerySet

from domain.memory import Reason
from domain.messages import Outgoing
from domain.user import Address
from storage import sql
from storage.database import Topic, touch
from storage.shapes import dump, parse
from storage.tables import LONG_AGO, OutboxRow

AT_ONCE = LONG_AGO + timedelta(seconds=1)  # not the present, or a clock set back would hold the message


class Priority(IntEnum):
    REPLY = 0
    URGENT_PING = 1
    PING = 2


@dataclass(frozen=True, kw_only=True)
class Ping:
    user_id: int
    address: Address
    occurrence_id: int
    due_at: datetime
    reason: Reason
    priority: Priority
    cause: str | None = None
    id: int = 0
    failures: int = 0
    send_at: datetime = LONG_AGO


@dataclass(frozen=True, kw_only=True)
class Reply:
    id: int
    user_id: int | None
    message: Outgoing
    failures: int


@dataclass(frozen=True)
class Sent:
    """What one of Kept's messages showed."""

    memory_ids: tuple[int, ...]
    occurrence_ids: tuple[int, ...]


def _to(address: Address) -> QuerySet[OutboxRow]:
    return OutboxRow.filter(platform=address.platform, chat=address.chat, message_id=None, sent_at=None)


async def add_reply(user_id: int | None, address: Address, message: Outgoing, at: datetime = AT_ONCE) -> None:
    """One that is held until `at` goes sooner if anything else is sent to that chat."""
    await OutboxRow.create(
        user_id=user_id,
        platform=address.platform,
        chat=address.chat,
        priority=Priority.REPLY,
        send_at=at,
        reply=dump(message),
        shows=json.dumps(message.memory_ids),
    )
    touch(Topic.OUTBOX)


async def add_pings(pings: Sequence[Ping], now: datetime) -> None:
    columns = "user_id, platform, chat, priority, send_at, occurrence_id, due_at, reason, cause, failures, shows"
    rows = (
        (
            *(each.user_id, each.address.platform, each.address.chat, int(each.priority), min(each.due_at, now)),
            *(each.occurrence_id, each.due_at, each.reason, each.cause, 0, "[]"),
        )
        for each in pings
    )
    if pings:
        await sql.insert("outbox", columns, rows, unless_there=True)
        touch(Topic.OUTBOX)


async def _heads(column: str, condition: str, *values: object) -> list[Any]:
    """Of each of a platform's queues, in the order in which they are served."""
    queues = (Priority.URGENT_PING, Priority.REPLY, Priority.PING)
    heads = (
        f"(SELECT {column} FROM outbox WHERE priority = {each:d} AND platform = ? AND {condition}"
        f" ORDER BY send_at LIMIT 1) AS {each.name}_head"
        for each in queues
    )
    (row,) = await sql.rows(f"SELECT {', '.join(heads)}", *values * len(queues))
    return list(row)


async def next_chat(platform: str, now: datetime, *, without: Collection[str] = ()) -> str | None:
    others = f"AND chat NOT IN ({','.join('?' * len(without))})" if without else ""
    heads = await _heads("chat", f"send_at <= ? {others}", platform, now, *without)
    return next((chat for chat in heads if chat is not None), None)


async def next_send_at(platform: str, *, after: datetime = LONG_AGO) -> datetime | None:
    return min(map(sql.moment, filter(None, await _heads("send_at", "send_at > ?", platform, after))), default=None)


async def depth(now: datetime) -> int:
    """How many messages are due and not yet sent."""
    return await OutboxRow.filter(send_at__lte=now).count()


async def overdue_pings(now: datetime, *, by: timedelta) -> bool:
    """Whether a ping that should have gone is still here. One that is held for quiet hours, or parked, is not late."""
    is_stuck = Q(send_at__lt=now - by) | Q(failures__gt=0, due_at__lt=now - by)
    return await OutboxRow.filter(is_stuck, send_at__gte=LONG_AGO, priority__gt=Priority.REPLY).exists()


async def oldest_reply(address: Address, now: datetime) -> Reply | None:
    """None while it waits to be tried again and no later one has come."""
    replies = _to(address).filter(priority=Priority.REPLY)
    row = await replies.order_by("id").first()
    if row is None or row.reply is None or (row.failures and not await replies.filter(send_at__lte=now).exists()):
        return None
    return Reply(id=row.id, user_id=row.user_id, message=parse(Outgoing, row.reply), failures=row.failures)


async def due_pings(address: Address, now: datetime, limit: int) -> list[Ping]:
    rows = _to(address).filter(priority__gt=Priority.REPLY, send_at__lte=now).order_by("priority", "due_at", "id")
    return [
        Ping(
            id=row.id,
            user_id=row.user_id,
            address=address,
            occurrence_id=row.occurrence_id,
            due_at=row.due_at,
            reason=Reason(row.reason),
            priority=Priority(row.priority),
            cause=row.cause,
            failures=row.failures,
            send_at=row.send_at,
        )
        for row in await rows.limit(limit)
        if row.user_id and row.occurrence_id and row.reason
    ]


async def mark_sent(ids: Collection[int], message_id: str, shown: Sequence[int], now: datetime) -> None:
    sent = {"send_at": None, "reply": None, "sent_at": now, "message_id": message_id, "shows": json.dumps(list(shown))}
    await OutboxRow.filter(id__in=ids).update(**sent)


async def hold(ids: Collection[int], until: datetime) -> None:
    await OutboxRow.filter(id__in=ids).update(send_at=until, failures=0)


async def postpone(address: Address, ids: Collection[int], now: datetime, until: datetime) -> None:
    """Those that failed, with what is due behind them of their kind: a reply that fails holds up no ping."""
    is_reply = await OutboxRow.filter(id__in=ids, priority=Priority.REPLY).exists()
    kind = Q(priority=Priority.REPLY) if is_reply else Q(priority__gt=Priority.REPLY)
    await _to(address).filter(kind, send_at__lte=now).update(send_at=until)
    await OutboxRow.filter(id__in=ids).update(send_at=until, failures=F("failures") + 1)


async def drop(ids: Collection[int]) -> None:
    await OutboxRow.filter(id__in=ids).delete()


async def park(address: Address) -> None:
    """The user cannot be reached here. Replies lose their point; pings wait for them to come back."""
    await _to(address).filter(priority=Priority.REPLY).delete()
    await _to(address).update(send_at=None)


async def drop_farewells(address: Address) -> None:
    await _to(address).filter(user_id=None, reply__contains='"leaves":true').delete()


async def readdress(old: Address, new: Address) -> None:
    if await _to(old).update(chat=new.chat):
        touch(Topic.OUTBOX)


async def release_pings(user_id: int, address: Address, now: datetime) -> None:
    """Has the pings that are held, parked or put off judged afresh, and sent to `address`.

    One that is due stays where it is: it may be on its way.
    """
    is_waiting = Q(send_at=None) | Q(send_at__gt=now)
    waiting = OutboxRow.filter(is_waiting, user_id=user_id, sent_at=None, priority__gt=Priority.REPLY)
    if await waiting.update(send_at=now, platform=address.platform, chat=address.chat):
        touch(Topic.OUTBOX)


async def drop_replies_showing(user_id: int, memory_ids: Collection[int]) -> None:
    waiting = await OutboxRow.filter(user_id=user_id, sent_at=None, priority=Priority.REPLY).values_list("id", "reply")
    replies = {key: parse(Outgoing, reply) for key, reply in waiting}
    await drop([key for key, each in replies.items() if each.is_digest or set(each.memory_ids) & set(memory_ids)])


async def sent_as(address: Address, message_id: str) -> Sent | None:
    rows = await OutboxRow.filter(platform=address.platform, chat=address.chat, message_id=message_id).order_by("id")
    if not rows:
        return None
    return Sent(tuple(json.loads(rows[-1].shows)), tuple(dict.fromkeys(filter(None, (r.occurrence_id for r in rows)))))
