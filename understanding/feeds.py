"""Fetches a calendar's address, which any user may give, without letting it reach into the operator's network."""

import asyncio
import socket
from collections.abc import Collection
from contextlib import suppress
from datetime import timedelta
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
    found = _ADDRESS.fullmatch(keep_case(text).strip())
    return f"{'http' if found['scheme'].lower() == 'http' else 'https'}://{found['rest']}" if found else None


def is_public(address: Address) -> bool:
    if isinstance(address, IPv6Address):
        inside = (
            IPv4Address(int(address) % 2**32) if address in _IPV4_INSIDE else address.ipv4_mapped or address.sixtofour
        )
        if inside or address.is_site_local or address.is_reserved:
            return inside is not None and is_public(inside)
    return address.is_global and not address.is_multicast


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

        # Loading the certificates would hold up the loop. Unpacked, a small answer could be of any size.
        headers = {"User-Agent": USER_AGENT, "Accept-Encoding": "identity"}
        client = await asyncio.to_thread(httpx.AsyncClient, headers=headers, timeout=None)
        try:
            async with client, asyncio.timeout(LONGEST_SECONDS):
                url = httpx.URL(address)
                for _ in range(MOST_REDIRECTS + 1):
                    if isinstance(answer := await self._get(client, url), bytes):
                        return answer
                    url = answer
        except FeedTrouble:
            raise
        except Exception:  # httpx lets the SOCKS library's own errors through
            raise FeedTrouble("no_answer") from None
        raise FeedTrouble("no_answer")

    async def _get(self, client: "httpx.AsyncClient", url: "httpx.URL") -> "bytes | httpx.URL":
        """The body, or where it has moved to."""
        named = {
            "headers": {"Host": url.netloc.decode(), "Connection": "close"},
            "extensions": {"sni_hostname": url.raw_host.decode()},
        }
        async with client.stream("GET", await self._checked(url), **named) as response:  # type: ignore[arg-type]
            if response.has_redirect_location:
                return url.join(response.headers["location"])
            if response.status_code != 200:
                raise FeedTrouble("refused", response.status_code)
            body = bytearray()
            async for chunk in response.aiter_raw():
                body += chunk
                if len(body) > LARGEST_BYTES:
                    raise FeedTrouble("too_large")
            return bytes(body)

    async def _checked(self, url: "httpx.URL") -> "httpx.URL":
        """With the address that was checked in place of the name, which could be given another meanwhile."""
        host = url.raw_host.decode()
        if url.scheme not in ("http", "https") or not host:
            raise FeedTrouble("not_public")
        if host in self._names:
            return url
        found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
        addresses = sorted((ip_address(each[4][0]) for each in found), key=lambda each: each.version)
        if not all(is_public(each) or any(each in network for network in self._networks) for each in addresses):
            raise FeedTrouble("not_public")
        is_proxied = url.scheme in getproxies() and not proxy_bypass(host)  # a proxy may need the name
        return url if is_proxied else url.copy_with(host=str(addresses[0]))
