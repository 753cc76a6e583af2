"""An event as it can be stored: text without control characters, and positions in GPS coordinates."""

from dataclasses import replace

from eviltransform import gcj2wgs_exact, wgs2gcj

from domain.geofence import Point
from domain.messages import Incoming, InRoom, Location, Member
from understanding.checks import LONGEST_NAME
from understanding.text import clean, fold, pattern

OFF_THE_MAP = 999.0
MOST_MENTIONS = 20
_KEPT = pattern(r"/kept(?:@\w+)?(?![a-z_/])[\s,:]*")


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


def _without_kept(text: str, event: Incoming) -> str:
    """ "/kept WORDS" is just the words. Alone, it asks for help, unless it points at something."""
    called = None if event.forwarded_from else _KEPT.match(fold(text))
    if called is None:
        return text
    words = text[called.end() :]
    return words if words or event.uploads or (event.room and event.room.quoted) else "/kept"


def _on_one_line(name: str) -> str:
    return " ".join(clean(name).split())[:LONGEST_NAME]


def _member(member: Member) -> Member:
    return replace(member, name=_on_one_line(member.name))


def _room(room: InRoom) -> InRoom:
    quoted = room.quoted and replace(room.quoted, by=_member(room.quoted.by), text=clean(room.quoted.text))
    mentions = tuple(map(_member, room.mentions[:MOST_MENTIONS]))
    return replace(room, title=_on_one_line(room.title), mentions=mentions, quoted=quoted)


def cleaned(event: Incoming, gcj02_sources: frozenset[str]) -> Incoming:
    return replace(
        event,
        text=_without_kept(clean(event.text), event),
        name=_on_one_line(event.name),
        handle=_on_one_line(event.handle),
        room=event.room and _room(event.room),
        contact=event.contact and clean(event.contact),
        forwarded_from=event.forwarded_from and clean(event.forwarded_from),
        press=event.press and clean(event.press),
        location=event.location and on_gps(event.location, event.address.platform, gcj02_sources),
    )
