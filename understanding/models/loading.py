"""Loads a model in the background, so that Kept answers while it is still on its way."""

import asyncio
import ctypes
import logging
import platform
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future

from understanding.models.store import ModelUnavailable

log = logging.getLogger(__name__)
RETRY_AFTER_SECONDS = 60


class BackgroundLoad:
    def __init__(self, load: Callable[[], None]) -> None:
        self._load = load
        self._attempt: Future[None] | None = None
        self._failed_at = 0.0
        self.last_failure: ModelUnavailable | None = None  # it stays while the next try runs

    @property
    def is_ready(self) -> bool:
        return self._attempt is not None and self._attempt.done() and self._attempt.exception() is None

    def start(self) -> Future[None]:
        """Begins a load, unless one is under way, has worked, or has only just failed."""
        failed_long_ago = self._failed_at and time.monotonic() - self._failed_at > RETRY_AFTER_SECONDS
        if self._attempt is None or failed_long_ago:
            self._attempt, self._failed_at = Future(), 0.0
            self._attempt.set_running_or_notify_cancel()
            # A daemon thread, unlike an executor's, does not hold up exit for a download.
            threading.Thread(target=self._run, args=(self._attempt,), daemon=True).start()
        return self._attempt

    async def wait(self) -> None:
        await asyncio.wrap_future(self.start())

    def _run(self, attempt: Future[None]) -> None:
        try:
            self._load()
        except Exception as error:
            log.warning("A model did not load, and will be tried again when needed: %s", error)
            failure = error if isinstance(error, ModelUnavailable) else ModelUnavailable(str(error))
            self.last_failure, self._failed_at = failure, time.monotonic()
            attempt.set_exception(failure)
        else:
            _give_back_freed_memory()
            attempt.set_result(None)


def _give_back_freed_memory() -> None:
    """Loading frees some 200 MB of scratch space, which glibc would keep."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
