"""The running bot: channels, loops and models, started together and stopped cleanly."""

import asyncio
import gc
import logging
import signal
import sys
from collections.abc import Coroutine, Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import Any
from zoneinfo import ZoneInfo

from bot.channels.base import Channel, Misconfigured
from bot.gate import Gate
from bot.health import Health
from bot.loops import background, scheduler
from bot.loops.inbox import InboxLoop
from bot.loops.sender import SenderLoop
from bot.loops.shell import Loops
from bot.settings import Settings
from bot.wiring import Models, access_for, models_for
from domain.messages import ChannelError
from handlers.account import membership
from handlers.inbound import admission
from handlers.inbound.entry import Access
from handlers.services import Services
from storage import inbox, outbox, upkeep
from storage.database import Topic, open_database

log = logging.getLogger(__name__)
FINISH_EVENTS_SECONDS, FINISH_SENDS_SECONDS = 4.0, 2.0
LEADER_CHECK_SECONDS = 1.0
BACKGROUND_PATIENCE_SECONDS = 900.0
LONGEST_REOPEN_SECONDS, CONNECTS_WITHIN_SECONDS = 30, 3
# Each query hands over between threads, and would wait the usual 5 ms each time while an import or export computes.
THREAD_SWITCH_SECONDS = 0.0003


async def serve(settings: Settings, channels: Sequence[Channel]) -> None:
    sys.setswitchinterval(THREAD_SWITCH_SECONDS)
    async with AsyncExitStack() as stack:
        database = await stack.enter_async_context(open_database(settings.kept_database_url))
        models = await stack.enter_async_context(models_for(settings))
        for channel in channels:
            stack.push_async_callback(channel.close)
        services = models.serving(database, partial(datetime.now, UTC), {channel.name: channel for channel in channels})
        services = replace(services, web_url=settings.web_url, model_reads_a_day=settings.kept_llm_daily_limit)
        process = Process(services, access := access_for(settings, "terminal"), channels, models)
        if settings.kept_http_port:
            from bot.web import Web

            web = Web(services, access, process.loops, process.health)
            await stack.enter_async_context(web.serving(settings.kept_http_host, settings.kept_http_port))
        await process.run()
        await upkeep.scrub()


class Process:
    def __init__(self, services: Services, access: Access, channels: Sequence[Channel], models: Models) -> None:
        self._services, self._access, self._channels, self._models = services, access, channels, models
        by_name = {channel.name: channel for channel in channels}
        self._inbox = InboxLoop(services, by_name)
        self._senders = {channel.name: SenderLoop(services, channel) for channel in channels}
        self._stopping = asyncio.Event()
        self._refusal: Misconfigured | None = None
        self._tried = {channel.name: asyncio.Event() for channel in channels}
        self.loops, self.health = Loops(services), Health(services, by_name)

    async def run(self) -> None:
        services, zone = self._services, ZoneInfo(self._access.default_zone)
        with suppress(NotImplementedError):  # Windows
            for number in (signal.SIGTERM, signal.SIGINT):
                asyncio.get_running_loop().add_signal_handler(number, self._stopping.set)
        owner_code = await self._owner_code()
        if any(channel.name != "terminal" for channel in self._channels):  # `kept chat` may be run without the list
            await membership.follow_list(services, self._access.allowed)
        loops, slow = self.loops.run, partial(self.loops.run, patience=BACKGROUND_PATIENCE_SECONDS)
        intake = _start(
            loops("inbox", Topic.INBOX, self._inbox.step),
            loops("scheduler", Topic.CLOCK, partial(scheduler.step, services)),
            slow("map search", Topic.PLACES, partial(background.search_maps, services)),
            slow("embedding", Topic.MEMORIES, partial(background.embed, services)),
            slow("tidy pass", Topic.CHORES, partial(background.tidy_up, services, zone)),
            slow("sweep", Topic.PIECES, partial(background.sweep, services)),
            slow("calendars", Topic.FEEDS, partial(background.refresh_calendars, services)),
            slow("briefs", Topic.DAYS, partial(background.days, services)),
            slow("health watch", Topic.CHORES, self.health.watch),
            self._announce(),
            self._prepare_models(),
            self._follow_erasures(),
        )
        leading = _start(*(self._lead(channel, owner_code) for channel in self._channels))
        try:
            await self._stopping.wait()
        finally:
            await _stop(intake)
            await self._inbox.workers.finish(FINISH_EVENTS_SECONDS)
            with suppress(Exception):
                await asyncio.wait_for(self._until_sent(), 1)
            await _stop(leading)
            await asyncio.gather(*(each.workers.finish(FINISH_SENDS_SECONDS) for each in self._senders.values()))
        if self._refusal:
            raise self._refusal

    async def _owner_code(self) -> str | None:
        is_closed = any(channel.name not in self._access.open_platforms for channel in self._channels)
        return await admission.owner_code(self._services) if is_closed else None

    async def _announce(self) -> None:
        for tried in self._tried.values():
            await tried.wait()
        log.info("Kept is running on %s", ", ".join(self._tried))

    async def _open(self, channel: Channel) -> bool:
        """Tries until it works, while the other channels run. Only a wrong credential at the start stops Kept."""
        wait = 0.5
        while True:
            try:
                await channel.open()
            except (ChannelError, Misconfigured) as failure:
                if isinstance(failure, Misconfigured) and not self._tried[channel.name].is_set():
                    self._refusal = failure
                    self._stopping.set()
                    return False
                log.warning("%s could not be started, and will be tried again: %s", channel.name.title(), failure)
            else:
                self.health.led.discard(channel.name)
                return True
            self.health.led.add(channel.name)
            self._tried[channel.name].set()
            await asyncio.sleep(wait := min(2 * wait, LONGEST_REOPEN_SECONDS))

    async def _prepare_models(self) -> None:
        llm = self._models.interpreter.llm
        if llm and (problem := await llm.problem()):
            log.warning("KEPT_LLM_MODEL=%s: %s. The built-in reader serves until that is mended.", llm.model, problem)
        await self._models.load(speech=any(channel.name != "terminal" for channel in self._channels))
        gc.freeze()  # a full collection would walk every module's objects, and hold up a ping for as long

    async def _follow_erasures(self) -> None:
        if self._services.database.path:
            return  # an SQLite file has no other process
        with self._services.database.listen(Topic.ERASURES) as erased:
            while await erased.wait():
                erased.clear()
                with suppress(Exception):  # the database is away, and the next erasure tries again
                    await self._services.indexes.drop_stale()

    async def _lead(self, channel: Channel, owner_code: str | None) -> None:
        """One process receives and sends for a channel, so its rate limits stay in one place."""
        database, lock = self._services.database, f"channel {channel.name}"
        if not await self._open(channel):
            return
        if owner_code and channel.name not in self._access.open_platforms:
            link = f"{channel.name}: {channel.invitation(owner_code)}"
            print(f"Kept has no owner yet. This works once, and makes you the owner:\n  {link}", flush=True)
        self._tried[channel.name].set()
        while True:
            try:
                if await database.leads(lock):
                    await self._serve(channel, lock)
            except Exception:
                log.exception("The %s channel failed, and will be started again", channel.name)
            await asyncio.sleep(LEADER_CHECK_SECONDS)

    async def _serve(self, channel: Channel, lock: str) -> None:
        log.info("This process receives and sends for %s", channel.name)
        sender = self._senders[channel.name]
        listening, sending = tasks = _start(
            channel.listen(Gate(self._services, self._access, channel, sender.workers).receive),
            self.loops.run(f"{channel.name} sender", Topic.OUTBOX, sender.step),
        )
        expected = asyncio.get_running_loop().call_later(CONNECTS_WITHIN_SECONDS, self.health.led.add, channel.name)
        try:
            while not listening.done() and await self._services.database.still_holds(lock):
                await asyncio.wait([listening], timeout=LEADER_CHECK_SECONDS)
            if listening.done():
                listening.result()
                # The user has left the terminal: what they typed is still answered.
                while await inbox.waiting_lanes([channel.name], self._services.clock()):  # noqa: ASYNC110
                    await asyncio.sleep(0.02)
                await self._until_sent()
                self._stopping.set()
                await sending
            self.health.led.discard(channel.name)
        finally:
            expected.cancel()
            await _stop(tasks)

    async def _until_sent(self) -> None:
        for name in self._senders:
            while await outbox.next_chat(name, self._services.clock()):  # noqa: ASYNC110
                await asyncio.sleep(0.02)


def _start(*work: Coroutine[Any, Any, None]) -> list[asyncio.Task[None]]:
    return list(map(asyncio.create_task, work))


async def _stop(tasks: list[asyncio.Task[None]]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
