"""What every loop shares: run a step, sleep until there is reason to run it again, and outlive its errors."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import datetime

from handlers.services import Services
from storage.database import Database, Topic

log = logging.getLogger(__name__)
# The longest sleep. It bounds the harm of a clock jump, a suspended laptop or a missed notification.
LONGEST_SLEEP_SECONDS = 5.0
PAUSE_AFTER_ERROR_SECONDS = 1.0
STUCK_AFTER_SECONDS = 30.0

# A step returns when it next has work, if it knows. It may keep the event, to wake its own loop.
Step = Callable[[asyncio.Event], Awaitable[datetime | None]]


class Loops:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._overdue_at: dict[str, float] = {}

    def stuck(self) -> list[str]:
        """The loops that have not finished a step for too long."""
        return [name for name, limit in self._overdue_at.items() if time.monotonic() > limit]

    async def run(self, name: str, topic: Topic, step: Step, *, patience: float = STUCK_AFTER_SECONDS) -> None:
        self._overdue_at[name] = time.monotonic() + patience
        try:
            with self._services.database.listen(topic) as wake:
                while True:
                    if await self._round(name, step, wake):
                        self._overdue_at[name] = time.monotonic() + patience
        finally:
            del self._overdue_at[name]

    async def _round(self, name: str, step: Step, wake: asyncio.Event) -> bool:
        wake.clear()
        try:
            next_at = await step(wake)
        except Exception as error:
            self._services.database.note(error)
            log.exception("The %s failed, and will carry on", name)
            await asyncio.sleep(PAUSE_AFTER_ERROR_SECONDS)
            return False
        wait = (next_at - self._services.clock()).total_seconds() if next_at else LONGEST_SLEEP_SECONDS
        with suppress(TimeoutError):
            async with asyncio.timeout(min(max(wait, 0), LONGEST_SLEEP_SECONDS)):
                await wake.wait()
        return True


class Workers:
    """Tasks by key, at most one for each."""

    def __init__(self, name: str, database: Database) -> None:
        self._name, self._database = name, database
        self.running: dict[object, asyncio.Task[None]] = {}

    def start(self, key: object, work: Callable[[], Awaitable[None]], wake: asyncio.Event) -> None:
        async def run() -> None:
            try:
                await work()
            except Exception as error:
                self._database.note(error)
                log.exception("The %s failed, and will carry on", self._name)
                await asyncio.sleep(PAUSE_AFTER_ERROR_SECONDS)
            finally:
                del self.running[key]
                wake.set()

        self.running[key] = asyncio.create_task(run())

    async def finish(self, seconds: float) -> None:
        """Lets what is in hand end. What is cut off is still in the database."""
        if tasks := list(self.running.values()):
            await asyncio.wait(tasks, timeout=seconds)
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
