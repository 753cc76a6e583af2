"""Handles each user's events in order, and different users side by side."""

import asyncio
import time
from collections.abc import Mapping
from contextlib import nullcontext
from datetime import datetime, timedelta
from functools import partial

from bot.channels.base import Channel
from bot.loops.shell import Workers
from domain.user import Address
from handlers.inbound.dispatch import MOST_STARTS, handle, is_suspect
from handlers.services import Services
from storage import inbox
from storage.inbox import Entry, Lane

MOST_AT_ONCE = 64  # in each kind of lane, so that presses never wait for a free place
TYPING_AFTER_SECONDS, TYPING_LASTS_SECONDS = 0.5, 4.5
STEADY_AFTER_SECONDS, ALBUM_SETTLES_SECONDS = 20, 1.0
WHILE_ANOTHER_PROCESS_HAS_IT = timedelta(milliseconds=250)


class InboxLoop:
    def __init__(self, services: Services, channels: Mapping[str, Channel]) -> None:
        self._services, self._channels = services, channels
        self.workers = Workers("inbox", services.database)
        self._resting: dict[Lane, datetime] = {}
        self._counted: set[int] = set()  # ids; a try that an outage of the database ends is no new start
        self._one_suspect = asyncio.Lock()
        self._began = time.monotonic()

    async def step(self, wake: asyncio.Event) -> datetime | None:
        now = self._services.clock()
        self._resting = {
            lane: until for lane, until in self._resting.items() if now < until < now + timedelta(minutes=1)
        }
        busy = set(self.workers.running)
        for lane in await inbox.waiting_lanes(self._channels, now):
            running = sum(isinstance(key, Lane) and key.quick == lane.quick for key in self.workers.running)
            if lane not in busy and lane not in self._resting and running < MOST_AT_ONCE:
                self.workers.start(lane, partial(self._work, lane), wake)
        return min(self._resting.values(), default=None)

    async def _work(self, lane: Lane) -> None:
        database, clock, name = self._services.database, self._services.clock, lane.lock
        if not await database.try_lock(name):
            self._resting[lane] = clock() + WHILE_ANOTHER_PROCESS_HAS_IT
            return
        try:
            entry = await self._whole_head(lane)
            if entry is None:
                return
            channel = self._channels.get(entry.event.address.platform)
            if channel is None or not entry.is_ready(clock()):
                self._resting[lane] = entry.try_at if channel else clock() + timedelta(seconds=1)
                return
            is_wanted = not lane.quick and not entry.has_waited
            typing = asyncio.create_task(_keep_typing(channel, entry.event.address, is_wanted=is_wanted))
            try:
                await self._try(entry)
            finally:
                typing.cancel()
        finally:
            await database.unlock(name)

    async def _whole_head(self, lane: Lane) -> Entry | None:
        """Nothing marks the end of an album, so it is whole once no more of it comes."""
        entry, before = await inbox.head(lane, self._services.clock()), None
        while entry and entry.event.album and entry != before:
            await asyncio.sleep(ALBUM_SETTLES_SECONDS)
            entry, before = await inbox.head(lane, self._services.clock()), entry
        return entry

    async def _try(self, entry: Entry) -> None:
        """Counted first, in case it kills the process. Suspects go one at a time, so that only one is blamed."""
        database = self._services.database
        async with self._one_suspect if is_suspect(entry) else nullcontext():
            if entry.id not in self._counted:
                if entry.starts == MOST_STARTS - 1:
                    await self._see_that_the_process_lives_without(entry)
                await database.transact(lambda: inbox.count_starts(entry, entry.starts + 1))
                self._counted.add(entry.id)
            await handle(self._services, entry)
            self._counted.discard(entry.id)

    async def _see_that_the_process_lives_without(self, entry: Entry) -> None:
        """If it dies meanwhile, something else is killing it, and the message starts afresh."""
        await self._services.database.transact(lambda: inbox.count_starts(entry, 0))
        await asyncio.sleep(self._began + STEADY_AFTER_SECONDS - time.monotonic())


async def _keep_typing(channel: Channel, address: Address, *, is_wanted: bool) -> None:
    await asyncio.sleep(TYPING_AFTER_SECONDS)
    while is_wanted:
        await channel.show_typing(address)
        await asyncio.sleep(TYPING_LASTS_SECONDS)
