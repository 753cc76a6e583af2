"""Fetches a calendar's address, which any user may give, without letting it reach into the operator's network."""

import asyncio
import socket
import ssl
import zlib
from collections.abc import Collection
from contextlib import suppress
from datetime import timedelta
from functools import cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import TYPE_CHECKING
from urllib.request import getproxies, proxy_bypass

from understanding.places.maps import USER_AGENT
from understanding.text import keep_case, pattern

if TYPE_CHECKING:
    import httpx

LARGEST_BYTES, LONGEST_SECONDS, MOST_REDIRECTS = 10 * 2**20, 30.0, 5
_ADDRESS = pattern(r"(?i)<?(?P<scheme>https?|webcals?)://(?P<rest>[^\s<>]{1,2000})>?")
_IPV4_INSIDE = ip_network("64:ff9b::/96")

Address = IPv4Address | IPv6Address


class FeedTrouble(Exception):
    """It holds nothing of the address."""

    def __init__(self, key: str, status: int = 0) -> None:
        self.key, self.status = key, status  # in the catalogue, after "feed_"


def address_in(text: str) -> str | None:
    found = _ADDRESS.match(keep_case(text).strip())
    return f"{'http' if found['scheme'].lower() == 'http' else 'https'}://{found['rest']}" if found else None


def is_public(address: Address) -> bool:
    if isinstance(address, IPv6Address):
        inside = (
            IPv4Address(int(address) % 2**32) if address in _IPV4_INSIDE else address.ipv4_mapped or address.sixtofour
        )
        if inside or address.is_site_local or address.is_reserved:
            return inside is not None and is_public(inside)
    return address.is_global and not address.is_multicast


@cache
def _certificates() -> ssl.SSLContext:
    """Slow to load, so once and off the loop."""
    import httpx

    return httpx.create_ssl_context()


class Calendars:
    def __init__(self, allowed: Collection[str] = (), every: timedelta = timedelta(minutes=15)) -> None:
        """`allowed` are the names and networks that may be fetched though they are not public."""
        self.every, self._names, self._networks = every, set(allowed), []
        for each in allowed:
            with suppress(ValueError):
                self._networks.append(ip_network(each, strict=False))

    async def fetch(self, address: str) -> bytes:
        """Raises FeedTrouble."""
        import httpx

        try:
            async with asyncio.timeout(LONGEST_SECONDS):
                url = httpx.URL(address)
                for _ in range(MOST_REDIRECTS + 1):
                    if isinstance(answer := await self._get(url), bytes):
                        return answer
                    url = answer
        except FeedTrouble:
            raise
        except Exception:  # httpx lets the SOCKS library's own errors through
            raise FeedTrouble("no_answer") from None
        raise FeedTrouble("no_answer")

    async def _get(self, url: "httpx.URL") -> "bytes | httpx.URL":
        """The body, or where it has moved to."""
        import httpx

        host = url.raw_host.decode()
        if url.scheme not in ("http", "https") or not host:
            raise FeedTrouble("not_public")
        checked, proxy = await self._checked(host), None if proxy_bypass(host) else getproxies().get(url.scheme)
        transport = await asyncio.to_thread(lambda: httpx.AsyncHTTPTransport(proxy=proxy, verify=_certificates()))
        # The address that was checked, since the name could be given another meanwhile. A proxy may need the name.
        target = url if proxy else url.copy_with(host=checked)
        headers = {"User-Agent": USER_AGENT, "Accept-Encoding": "gzip", "Host": url.netloc.decode()}
        async with (
            httpx.AsyncClient(transport=transport, headers=headers, timeout=None) as client,
            client.stream("GET", target, extensions={} if proxy else {"sni_hostname": host}) as response,
        ):
            if response.has_redirect_location:
                return url.join(response.headers["location"])
            if response.status_code != 200:
                raise FeedTrouble("down" if response.status_code >= 500 else "refused", response.status_code)
            return await _body(response)

    async def _checked(self, host: str) -> str:
        if host in self._names:
            return host
        found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
        addresses = sorted((ip_address(each[4][0]) for each in found), key=lambda each: each.version)
        if not all(map(self.may_reach, addresses)):
            raise FeedTrouble("not_public")
        return str(addresses[0])

    def may_reach(self, address: Address) -> bool:
        return is_public(address) or any(address in network for network in self._networks)


async def _body(response: "httpx.Response") -> bytes:
    """Unpacked here, and only up to the limit: a small answer could hold any size."""
    is_packed = response.headers.get("content-encoding", "").lower() == "gzip"
    body, unpacker, received = bytearray(), zlib.decompressobj(wbits=31), 0
    async for chunk in response.aiter_raw():
        received += len(chunk)
        body += unpacker.decompress(chunk, LARGEST_BYTES + 1 - len(body)) if is_packed else chunk
        if max(received, len(body)) > LARGEST_BYTES:
            raise FeedTrouble("too_large")
    return bytes(body)
