"""Sends a channel's outbox, within the platform's rate limits."""

import asyncio
import time
from datetime import datetime, timedelta
from functools import partial

from bot.channels.base import Channel
from bot.loops.shell import Workers
from domain.user import Address
from handlers.outbound.delivery import deliver_next
from handlers.services import Services
from storage import outbox

MOST_AT_ONCE = 30
CHAT_BURST = 3  # messages that one chat may get at once, before its pace applies


class SenderLoop:
    def __init__(self, services: Services, channel: Channel) -> None:
        self._services, self._channel = services, channel
        self.workers = Workers("sender", services.database)
        self._next_slot = 0.0
        self._chat_spent_until: dict[str, float] = {}

    def _free_at(self, chat: str) -> float:
        return self._chat_spent_until[chat] - (CHAT_BURST - 1) * self._channel.chat_gap(chat)

    async def step(self, wake: asyncio.Event) -> datetime | None:
        """One chat at a time, chosen when its slot has come, so that a reply overtakes any backlog."""
        await asyncio.sleep(max(0, self._next_slot - time.monotonic()))
        now, moment, platform = self._services.clock(), time.monotonic(), self._channel.name
        self._chat_spent_until = {chat: until for chat, until in self._chat_spent_until.items() if until > moment}
        resting = {chat: at for chat in self._chat_spent_until if (at := self._free_at(chat)) > moment}
        if len(self.workers.running) >= MOST_AT_ONCE:
            return None
        if chat := await outbox.next_chat(platform, now, without=[*resting, *map(str, self.workers.running)]):
            self._next_slot = moment + 1 / self._channel.per_second
            self._chat_spent_until[chat] = self._chat_spent_until.get(chat, moment) + self._channel.chat_gap(chat)
            self.workers.start(chat, partial(self._deliver, chat), wake)
            return now
        rested = [now + timedelta(seconds=at - moment) for at in resting.values()]
        return min([*rested, *filter(None, [await outbox.next_send_at(platform, after=now)])], default=None)

    async def _deliver(self, chat: str) -> None:
        channel = self._channel
        if wait := await deliver_next(self._services, Address(platform=channel.name, chat=chat), channel.send):
            self._chat_spent_until[chat] = time.monotonic() + wait + (CHAT_BURST - 1) * channel.chat_gap(chat)
            # The limit may be the bot's as a whole, so the others ease off too.
            self._next_slot = time.monotonic() + min(wait, 1)
