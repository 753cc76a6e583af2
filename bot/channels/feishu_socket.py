"""Feishu's long connection, through the official client.

That client blocks, calls a plain function for each event and keeps its event loop in a global, so it gets a thread and
a loop of its own. Its own reconnection waits up to two minutes, and cannot be stopped; this one does neither.
The private names used here are why its version is pinned.
"""

import asyncio
import logging
import threading
from collections.abc import Callable, Coroutine
from dataclasses import replace
from functools import cache
from types import SimpleNamespace
from typing import Any
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

import httpx
from websockets import uri
from websockets.asyncio import client as websocket_client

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


def _proxy_for(url: str) -> str | None:
    """The one that httpx takes. Left to itself, the WebSocket library would overlook ALL_PROXY."""
    address, proxies = urlsplit(url), getproxies()
    proxy = proxies.get(address.scheme) or proxies.get("all")
    if not proxy or proxy_bypass(address.netloc):
        return None
    # With socks5h the proxy looks the name up, as it always does for httpx.
    return proxy.replace("socks5://", "socks5h://") if "://" in proxy else f"http://{proxy}"


def _parse_proxy(url: str) -> uri.Proxy:
    """In place of the WebSocket library's own, which sends a password with its %2F undecoded."""
    proxy = uri.parse_proxy(url)
    if proxy.username is None or proxy.password is None:
        return proxy
    return replace(proxy, username=unquote(proxy.username), password=unquote(proxy.password))


def _post_endpoint(url: str, *, headers: dict[str, str], body: object, timeout: float, **_: object) -> httpx.Response:
    """In place of the client's own, whose `requests` cannot use a SOCKS proxy without one more package."""
    return httpx.post(url, headers=headers, json=body, timeout=timeout, follow_redirects=True)


class LongConnection:
    def __init__(self, app_id: str, app_secret: str, url: str) -> None:
        self._app_id, self._app_secret, self._url = app_id, app_secret, url
        self.is_open = False

    def _client(self, acknowledge: Callable[[bytes], object] | None) -> Any:
        from lark_channel.ws import client

        client.loop, client._post_endpoint = asyncio.get_running_loop(), _post_endpoint
        vars(websocket_client)["parse_proxy"] = _parse_proxy
        logging.getLogger("Lark").disabled = True  # it prints addresses with keys in them
        return client.Client(
            self._app_id,
            self._app_secret,
            event_handler=SimpleNamespace(_do_without_validation=acknowledge),
            domain=self._url,
            auto_reconnect=False,
            proxy_url=_proxy_for(self._url),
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
                self.is_open = True
                try:
                    await client._conn.wait_closed()
                    log.info("Feishu's long connection was closed, and will be opened again")
                finally:
                    self.is_open = False
                    pinging.cancel()
                    await client._disconnect()
            await asyncio.sleep(min(2 ** min(failures, 9) / 2, LONGEST_PAUSE_SECONDS))
