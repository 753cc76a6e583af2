"""The running bot: channels, loops and models, started together and stopped cleanly."""

import asyncio
import logging
import signal
from collections.abc import Coroutine, Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import Any
from zoneinfo import ZoneInfo

from bot.channels.base import Channel
from bot.gate import Gate
from bot.loops import background, scheduler
from bot.loops.inbox import InboxLoop
from bot.loops.sender import SenderLoop
from bot.loops.shell import Loops
from bot.settings import Settings
from bot.wiring import Models, access_for, models_for
from handlers.inbound import admission
from handlers.inbound.admission import Access
from handlers.services import Services
from storage import inbox, outbox, upkeep
from storage.database import Topic, open_database

log = logging.getLogger(__name__)
FINISH_EVENTS_SECONDS, FINISH_SENDS_SECONDS = 4.0, 2.0
LEADER_CHECK_SECONDS = 1.0
BACKGROUND_PATIENCE_SECONDS = 900.0


async def serve(settings: Settings, channels: Sequence[Channel]) -> None:
    async with AsyncExitStack() as stack:
        database = await stack.enter_async_context(open_database(settings.kept_database_url))
        models = await stack.enter_async_context(models_for(settings))
        for channel in channels:
            stack.push_async_callback(channel.close)
            await channel.open()
        services = models.serving(database, partial(datetime.now, UTC), {channel.name: channel for channel in channels})
        services = replace(services, web_url=settings.web_url, model_reads_a_day=settings.kept_llm_daily_limit)
        process = Process(services, access := access_for(settings, "terminal"), channels, models)
        if settings.kept_http_port:
            from bot.web import Web

            web = Web(services, access, process.loops)
            await stack.enter_async_context(web.serving(settings.kept_http_host, settings.kept_http_port))
        await process.run()
        await upkeep.scrub()


class Process:
    def __init__(self, services: Services, access: Access, channels: Sequence[Channel], models: Models) -> None:
        self._services, self._access, self._channels, self._models = services, access, channels, models
        self._inbox = InboxLoop(services, {channel.name: channel for channel in channels})
        self._senders = {channel.name: SenderLoop(services, channel) for channel in channels}
        self._stopping = asyncio.Event()
        self.loops = Loops(services)

    async def run(self) -> None:
        services, zone = self._services, ZoneInfo(self._access.default_zone)
        with suppress(NotImplementedError):  # Windows
            for number in (signal.SIGTERM, signal.SIGINT):
                asyncio.get_running_loop().add_signal_handler(number, self._stopping.set)
        await self._offer_ownership()
        loops, slow = self.loops.run, partial(self.loops.run, patience=BACKGROUND_PATIENCE_SECONDS)
        intake = _start(
            loops("inbox", Topic.INBOX, self._inbox.step),
            loops("scheduler", Topic.CLOCK, partial(scheduler.step, services)),
            slow("map search", Topic.PLACES, partial(background.search_maps, services)),
            slow("embedding", Topic.MEMORIES, partial(background.embed, services)),
            slow("tidy pass", Topic.CHORES, partial(background.tidy_up, services, zone)),
            self._prepare_models(),
            self._follow_erasures(),
        )
        leading = _start(*map(self._lead, self._channels))
        log.info("Kept is running on %s", ", ".join(channel.name for channel in self._channels))
        try:
            await self._stopping.wait()
        finally:
            await _stop(intake)
            await self._inbox.workers.finish(FINISH_EVENTS_SECONDS)
            with suppress(Exception):
                await asyncio.wait_for(self._until_sent(), 1)
            await _stop(leading)
            await asyncio.gather(*(each.workers.finish(FINISH_SENDS_SECONDS) for each in self._senders.values()))

    async def _offer_ownership(self) -> None:
        closed = [channel for channel in self._channels if channel.name not in self._access.open_platforms]
        if closed and (code := await admission.owner_code(self._services)):
            links = "".join(f"\n  {channel.name}: {channel.invitation(code)}" for channel in closed)
            print(f"Kept has no owner yet. This works once, and makes you the owner:{links}", flush=True)

    async def _prepare_models(self) -> None:
        llm = self._models.interpreter.llm
        if llm and (problem := await llm.problem()):
            log.warning("KEPT_LLM_MODEL=%s: %s. The built-in reader serves until that is mended.", llm.model, problem)
        await self._models.load(speech=any(channel.name != "terminal" for channel in self._channels))

    async def _follow_erasures(self) -> None:
        if self._services.database.path:
            return  # an SQLite file has no other process
        with self._services.database.listen(Topic.ERASURES) as erased:
            while await erased.wait():
                erased.clear()
                with suppress(Exception):  # the database is away, and the next erasure tries again
                    await self._services.indexes.drop_stale()

    async def _lead(self, channel: Channel) -> None:
        """One process receives and sends for a channel, so its rate limits stay in one place."""
        database, lock = self._services.database, f"channel {channel.name}"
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
        try:
            while not listening.done() and await self._services.database.still_holds(lock):
                await asyncio.wait([listening], timeout=LEADER_CHECK_SECONDS)
            if listening.done():
                listening.result()
                # The user has left the terminal: what they typed is still answered.
                while await inbox.waiting_lanes([channel.name]):  # noqa: ASYNC110
                    await asyncio.sleep(0.02)
                await self._until_sent()
                self._stopping.set()
                await sending
        finally:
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
