"""Map servers: Nominatim for a name, Overpass for shops of a kind. Each is off until the operator names one."""

import asyncio
import time
from collections import OrderedDict
from importlib.metadata import version
from typing import Any

from domain.geofence import Point
from understanding.places.names import Kind

USER_AGENT = f"kept-bot/{version('kept-bot')} (self-hosted reminder bot)"
TIMEOUT_SECONDS = 20
NAME_REACH_DEGREES = 0.25
KIND_REACH_METRES = 3000  # covers the area's cell, and the way out of it
MOST_POINTS = 1000
MOST_CACHED_AREAS, AREA_LASTS_SECONDS = 500, 7 * 86400


class MapTrouble(Exception):
    """Down, slow or refusing, which is not the same as "not found". The text holds no query."""


async def _fetch(method: str, url: str, **fields: Any) -> Any:
    """By httpx, which goes through a SOCKS proxy as aiohttp cannot."""
    import httpx

    # Loading the certificates would hold up the loop.
    client = await asyncio.to_thread(httpx.AsyncClient, headers={"User-Agent": USER_AGENT}, timeout=None)
    try:
        async with client, asyncio.timeout(TIMEOUT_SECONDS):
            response = await client.request(method, url, follow_redirects=True, **fields)
        return response.raise_for_status().json()
    except Exception as error:  # httpx lets the SOCKS library's own errors through
        raise MapTrouble(type(error).__name__) from None


class Maps:
    def __init__(self, geocoder_url: str | None, overpass_url: str | None, *, gap_seconds: float = 1.0) -> None:
        self.geocoder_url, self.overpass_url = geocoder_url, overpass_url
        self._gap, self._free_at = gap_seconds, 0.0
        self._areas: OrderedDict[tuple[str, Point], tuple[float, tuple[Point, ...]]] = OrderedDict()

    async def _take_turn(self) -> None:
        """Both services' rules allow one request a second, summed over all users."""
        wait, self._free_at = self._free_at - time.monotonic(), max(self._free_at, time.monotonic()) + self._gap
        await asyncio.sleep(max(0, wait))

    async def named(self, name: str, area: Point) -> tuple[Point, ...]:
        corners = (
            f"{max(-180, min(180, area.lon + side))},{max(-90, min(90, area.lat + side))}"
            for side in (-NAME_REACH_DEGREES, NAME_REACH_DEGREES)
        )
        query = {"q": name, "format": "json", "limit": 10, "viewbox": ",".join(corners), "bounded": 1}
        await self._take_turn()
        found = await _fetch("GET", f"{self.geocoder_url}/search", params=query)
        try:
            return tuple(Point(float(place["lat"]), float(place["lon"])) for place in found)
        except (ValueError, KeyError, TypeError) as error:
            raise MapTrouble(type(error).__name__) from None

    async def of_kind(self, kind: Kind, area: Point) -> tuple[Point, ...]:
        fetched_at, points = self._areas.pop((kind.key, area), (None, ()))
        if fetched_at is None or time.monotonic() - fetched_at > AREA_LASTS_SECONDS:
            fetched_at, points = time.monotonic(), await self._ask_overpass(kind, area)
        self._areas[kind.key, area] = fetched_at, points
        if len(self._areas) > MOST_CACHED_AREAS:
            self._areas.popitem(last=False)
        return points

    async def _ask_overpass(self, kind: Kind, area: Point) -> tuple[Point, ...]:
        around = f"(around:{KIND_REACH_METRES},{area.lat},{area.lon})"
        wanted = "".join('nwr["{}"="{}"]{};'.format(*tag.split("="), around) for tag in kind.tags)
        query = f"[out:json][timeout:15];({wanted});out center;"
        await self._take_turn()
        body = await _fetch("POST", self.overpass_url or "", data={"data": query})
        try:
            if body.get("remark"):  # how it reports a timeout, with status 200
                raise TimeoutError
            spots = [element.get("center", element) for element in body["elements"]]
            points = [Point(float(spot["lat"]), float(spot["lon"])) for spot in spots if "lat" in spot]
        except (TimeoutError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise MapTrouble(type(error).__name__) from None
        points.sort(key=lambda point: (point.lat - area.lat) ** 2 + (point.lon - area.lon) ** 2)
        return tuple(points[:MOST_POINTS])


NO_MAPS = Maps(None, None)
