"""Between a channel and admission: the limit on a sender's rate, and the notices to those who are not let in."""

import asyncio
import time
from collections import Counter
from collections.abc import Hashable
from datetime import datetime

from bot.channels.base import Channel
from bot.loops.shell import Workers
from domain.messages import ChannelError, Incoming, Outgoing
from handlers.inbound import admission
from handlers.inbound.entry import Access
from handlers.services import Services
from storage import outbox

MESSAGES_A_MINUTE, FIXES_A_MINUTE, STRANGERS_A_MINUTE = 300, 1200, 20
MOST_COUNTED = 20_000


class MinuteCounts:
    """By the minute in which a thing was sent, so that a backlog after downtime is no flood."""

    def __init__(self) -> None:
        self._counts: Counter[tuple[Hashable, int]] = Counter()

    def add(self, key: Hashable, at: datetime, step: int = 1) -> int:
        if len(self._counts) > MOST_COUNTED:
            self._counts.clear()
        minute = key, int(at.timestamp()) // 60
        self._counts[minute] += step
        return self._counts[minute]


class Gate:
    def __init__(self, services: Services, access: Access, channel: Channel, workers: Workers) -> None:
        self._services, self._access, self._channel, self._workers = services, access, channel, workers
        self._counts = MinuteCounts()
        self._strangers_told: dict[str, float] = {}

    async def receive(self, event: Incoming) -> str | None:
        """What is over the limit costs no transaction, so one sender's flood does not hold up the next."""
        is_limited = event.sender and event.blocked is None and self._channel.name not in self._access.open_platforms
        is_limited = is_limited and not (event.room and not event.room.is_addressed)
        key = event.address if event.room else event.sender, event.is_live_fix  # a room has one user's limit
        most = FIXES_A_MINUTE if event.is_live_fix else MESSAGES_A_MINUTE
        count = self._counts.add(key, event.sent_at) if is_limited else 0
        try:
            if count <= most:
                notice = await admission.receive(self._services, self._access, event)
                if notice and self._may_tell_stranger(f"{event.address} {notice.text}"):
                    self._tell(event, notice, must_arrive=False)
                if event.press and not notice:
                    return await admission.toast(event)
            elif count == most + 1 and not event.is_live_fix and (notice := await admission.too_fast(event, most)):
                self._tell(event, notice, must_arrive=True)
        except Exception:
            self._counts.add(key, event.sent_at, -1)  # the platform will send it again
            raise
        return None

    def _tell(self, event: Incoming, notice: Outgoing, *, must_arrive: bool) -> None:
        """Past the outbox, where a flood's notice would wait behind its receipts."""

        async def tell() -> None:
            try:
                await self._channel.send(event.address, notice, event.event_key)
            except ChannelError:
                if must_arrive:
                    await self._services.database.transact(lambda: outbox.add_reply(None, event.address, notice))

        self._workers.start(event.event_key, tell, asyncio.Event())

    def _may_tell_stranger(self, notice: str) -> bool:
        """Once a minute each, and only so many, so that strangers cannot use up the bot's rate limit."""
        now = time.monotonic()
        self._strangers_told = {each: at for each, at in self._strangers_told.items() if now - at < 60}
        if notice in self._strangers_told or len(self._strangers_told) >= STRANGERS_A_MINUTE:
            return False
        self._strangers_told[notice] = now
        return True
