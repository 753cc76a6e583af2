"""Places as circles, and when a fix means that the user has come or gone."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from typing import NamedTuple
from zlib import crc32

import numpy as np

EARTH_RADIUS = 6_371_008.8
SPHERE_ERROR = 0.006  # the most by which a sphere's distance differs from the true one
DEFAULT_RADIUS, SMALLEST_RADIUS, LARGEST_RADIUS = 150, 30, 20_000
VAGUEST = 500.0  # metres; a fix less sure than this says nothing
STALE_AFTER = timedelta(minutes=10)
PIN_HOLDS_FOR = timedelta(minutes=30)
LONGEST_SILENCE = timedelta(hours=48)  # a phone at rest sends nothing, but not for this long


class Point(NamedTuple):
    lat: float
    lon: float

    @property
    def is_on_earth(self) -> bool:
        return abs(self.lat) <= 90 and abs(self.lon) <= 180

    @property
    def area(self) -> "Point":
        """The middle of its cell, about 2 km across. Map servers are told no more than this."""
        return Point(round(round(self.lat * 50) / 50, 2), round(round(self.lon * 50) / 50, 2))


class Origin(StrEnum):
    SAVED = "saved"  # by the user
    NAME = "name"  # looked up on a map, once
    KIND = "kind"  # the shops of a kind, looked up area by area


@dataclass(frozen=True, kw_only=True)
class Place:
    name: str
    points: tuple[Point, ...] = ()
    id: int = 0
    radius: int = DEFAULT_RADIUS
    origin: Origin = Origin.SAVED
    searched_area: Point | None = None
    search_at: datetime | None = None
    failures: int = 0


@dataclass(frozen=True, kw_only=True)
class Circle:
    """One point of a place, for a phone to watch."""

    key: int  # changes when the circle does. It passes for a past Unix time, which is how OwnTracks tells them apart
    place_id: int
    name: str
    centre: Point
    radius: int


@dataclass(frozen=True, kw_only=True)
class Watched:
    """The circles that the user's phone has been given."""

    keys: frozenset[int] = frozenset()
    sent_at: datetime | None = None  # when it was last given them all


@dataclass(frozen=True, kw_only=True)
class Fix:
    point: Point
    at: datetime
    accuracy: float = 0.0


@dataclass(frozen=True, kw_only=True)
class Whereabouts:
    """The last fix and each fence's state. There is no track."""

    fix: Fix | None = None
    inside: frozenset[int] = frozenset()  # place ids
    pin: Fix | None = None  # the last pin or venue, for "this is home" to name
    is_live: bool = False
    live_zone: str | None = None  # of the last live fix
    share: str | None = None  # the platform's id of the message that carries the live location
    told: str | None = None  # the kind of place at which they last said they were
    told_at: datetime | None = None

    def is_shared(self, now: datetime) -> bool:
        return self.is_live and self.fix is not None and now - self.fix.at < LONGEST_SILENCE

    def is_known(self, now: datetime) -> bool:
        return self.is_shared(now) or (self.fix is not None and now - self.fix.at <= PIN_HOLDS_FOR)


def is_usable(fix: Fix, last: Fix | None, now: datetime) -> bool:
    is_in_order = last is None or last.at <= fix.at or last.at > now
    return fix.accuracy <= VAGUEST and now - fix.at <= STALE_AFTER and is_in_order


class Fences:
    def __init__(self, places: Sequence[Place]) -> None:
        self.places = {place.id: place for place in places}
        self._points = [point for place in places for point in place.points]
        self._ids = np.array([place.id for place in places for _ in place.points], np.int64)
        self._radii = np.array([place.radius for place in places for _ in place.points], np.float64)
        self._lats, self._lons = np.radians(np.array(self._points, np.float64).reshape(-1, 2)).T

    def inside(self, fix: Fix, were_inside: frozenset[int]) -> frozenset[int]:
        """The circle to leave is wider than the one to enter, the more so for a vague fix: jitter crosses neither."""
        to_enter = self._radii - np.maximum(0, fix.accuracy - self._radii / 2)
        to_leave = np.maximum(self._radii * 1.5, self._radii + 75) + fix.accuracy
        limits = np.where(np.isin(self._ids, list(were_inside)), to_leave, to_enter)
        distances = self._rough_distances(fix.point)
        for index in np.flatnonzero(np.abs(distances - limits) <= limits * SPHERE_ERROR):
            distances[index] = metres_between(fix.point, self._points[index])
        return frozenset(self._ids[distances <= limits].tolist())

    def nearest(self, point: Point, most: int) -> list[Circle]:
        return [self._circle(index) for index in np.argsort(self._rough_distances(point) - self._radii)[:most].tolist()]

    def circle(self, key: int) -> Circle | None:
        return next((each for each in map(self._circle, range(len(self._points))) if each.key == key), None)

    def _circle(self, index: int) -> Circle:
        place, centre = self.places[int(self._ids[index])], self._points[index]
        key = 10**9 + crc32(f"{place.id} {place.name} {centre.lat} {centre.lon} {place.radius}".encode()) % 2**29
        return Circle(key=key, place_id=place.id, name=place.name, centre=centre, radius=place.radius)

    def _rough_distances(self, point: Point) -> np.ndarray:
        lat, lon = np.radians(point)
        half_chord = (
            np.sin((self._lats - lat) / 2) ** 2 + np.cos(lat) * np.cos(self._lats) * np.sin((self._lons - lon) / 2) ** 2
        )
        return np.asarray(2 * EARTH_RADIUS * np.arcsin(np.sqrt(np.minimum(half_chord, 1))))


def metres_between(one: Point, other: Point) -> float:
    from geopy.distance import geodesic

    return float(geodesic(one, other).meters)
