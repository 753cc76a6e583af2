"""Feishu's long connection, through the official client.

That client blocks, calls a plain function for each event and keeps its event loop in a global, so it gets a thread and
a loop of its own. Its own reconnection waits up to two minutes, and cannot be stopped; this one does neither.
"""

import asyncio
import logging
import threading
from collections.abc import Callable, Coroutine
from functools import cache
from types import SimpleNamespace
from typing import Any

log = logging.getLogger(__name__)
ACK_WITHIN_SECONDS = 2.7  # Feishu waits for 3
HANDSHAKE_SECONDS, LONGEST_PAUSE_SECONDS = 10, 30

# What it returns goes back in the acknowledgement. If it fails or is late, Feishu sends the event again.
OnEvent = Callable[[bytes], Coroutine[Any, Any, object]]


@cache
def _client_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    loop.set_exception_handler(lambda *_: None)  # each closed connection ends one of the client's tasks with an error
    threading.Thread(target=loop.run_forever, name="feishu", daemon=True).start()
    return loop


async def _in_client_loop(work: Coroutine[Any, Any, None]) -> None:
    await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, _client_loop()))


class LongConnection:
    def __init__(self, app_id: str, app_secret: str, url: str) -> None:
        self._app_id, self._app_secret, self._url = app_id, app_secret, url

    def _client(self, acknowledge: Callable[[bytes], object] | None) -> Any:
        from lark_channel.ws import client

        client.loop = asyncio.get_running_loop()
        logging.getLogger("Lark").disabled = True  # it prints addresses with keys in them
        return client.Client(
            self._app_id,
            self._app_secret,
            event_handler=SimpleNamespace(_do_without_validation=acknowledge),
            domain=self._url,
            auto_reconnect=False,
            handshake_timeout=HANDSHAKE_SECONDS,
        )

    async def check(self) -> None:
        """Raises if Feishu offers no connection. It opens none, which would take events from a running Kept."""

        async def ask() -> None:
            self._client(None)._get_conn_url(timeout=HANDSHAKE_SECONDS)

        await _in_client_loop(ask())

    async def listen(self, on_event: OnEvent) -> None:
        home = asyncio.get_running_loop()

        def acknowledge(payload: bytes) -> object:
            return asyncio.run_coroutine_threadsafe(on_event(payload), home).result(ACK_WITHIN_SECONDS)

        await _in_client_loop(self._stay_connected(acknowledge))

    async def _stay_connected(self, acknowledge: Callable[[bytes], object]) -> None:
        client, failures = self._client(acknowledge), 0
        while True:
            try:
                await client._connect()
            except Exception as error:
                failures += 1
                log.warning("Feishu's long connection could not be opened: %s", type(error).__name__)
            else:
                failures, pinging = 0, asyncio.create_task(client._ping_loop())
                try:
                    await client._conn.wait_closed()
                    log.info("Feishu's long connection was closed, and will be opened again")
                finally:
                    pinging.cancel()
                    await client._disconnect()
            await asyncio.sleep(min(2**failures / 2, LONGEST_PAUSE_SECONDS))
