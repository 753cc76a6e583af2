"""An event as it can be stored: text without control characters, and positions in GPS coordinates."""

from dataclasses import replace

from eviltransform import gcj2wgs_exact, wgs2gcj

from domain.geofence import Point
from domain.messages import Incoming, Location
from understanding.text import clean

OFF_THE_MAP = 999.0


def on_gps(location: Location, platform: str, gcj02_sources: frozenset[str]) -> Location:
    if not Point(location.lat, location.lon).is_on_earth:
        return replace(location, lat=OFF_THE_MAP, lon=OFF_THE_MAP, accuracy=None)  # NaN could not be stored as JSON
    source = f"{platform}:{'live' if location.live or location.ended else 'pin'}"
    lat, lon = (
        gcj2wgs_exact(location.lat, location.lon)
        if {platform, source} & gcj02_sources
        else (location.lat, location.lon)
    )
    return replace(location, lat=lat, lon=lon, title=location.title and clean(location.title))


def off_gps(point: Point, platform: str, gcj02_sources: frozenset[str]) -> Point:
    """As that platform's live fixes would give it."""
    return Point(*wgs2gcj(*point)) if {platform, f"{platform}:live"} & gcj02_sources else point


def cleaned(event: Incoming, gcj02_sources: frozenset[str]) -> Incoming:
    return replace(
        event,
        text=clean(event.text),
        contact=event.contact and clean(event.contact),
        forwarded_from=event.forwarded_from and clean(event.forwarded_from),
        press=event.press and clean(event.press),
        location=event.location and on_gps(event.location, event.address.platform, gcj02_sources),
    )
