"""A report from the location app on a user's phone, and the circles that go back in the answer."""

import secrets
from dataclasses import dataclass, replace
from datetime import datetime

from domain.geofence import Fences, Point
from domain.messages import Incoming, Location
from handlers.inbound import normalization
from handlers.inbound.entry import Access
from handlers.services import Services
from handlers.triggers import waypoints
from handlers.triggers.waypoints import Update
from storage import inbox, users

SOURCE = "owntracks"


@dataclass(frozen=True, kw_only=True)
class Report:
    point: Point | None
    accuracy: float | None
    at: datetime
    circle_key: int | None  # of the circle that the phone saw crossed
    is_leaving: bool
    is_by_hand: bool  # which is how a user asks for all the circles again


async def receive(services: Services, access: Access, user_id: int, report: Report) -> Update:
    """Whatever Kept has to say about it goes where the user's pings go."""

    async def add() -> Update:
        user = await users.lock(user_id)
        if not user or not (location := _location(report, fences := await services.fences.of(user), access)):
            return Update()
        event = Incoming(
            address=user.address,
            sender="",
            message_id=f"{SOURCE} {report.at.timestamp():.0f}",
            event_id=secrets.token_hex(8),  # a fix that comes twice crosses nothing the second time
            sent_at=report.at,
            location=location,
        )
        await inbox.add(user.id, event, now := services.clock())
        return await waypoints.update_for(
            user, fences, Point(location.lat, location.lon), now, in_full=report.is_by_hand
        )

    update = await services.database.transact(add)
    as_the_phone_has_them = (
        replace(each, centre=normalization.off_gps(each.centre, SOURCE, access.gcj02_sources)) for each in update.to_add
    )
    return replace(update, to_add=tuple(as_the_phone_has_them))


def _location(report: Report, fences: Fences, access: Access) -> Location | None:
    """A circle that is not Kept's, or has since been redrawn, counts only for the position that came with it."""
    circle = fences.circle(report.circle_key) if report.circle_key else None
    if report.point:
        told = Location(lat=report.point.lat, lon=report.point.lon, live=True)
        location = normalization.on_gps(told, SOURCE, access.gcj02_sources)
    elif circle:
        location = Location(lat=circle.centre.lat, lon=circle.centre.lon, live=True)
    else:
        return None
    crossed = circle.place_id if circle else None
    return replace(location, accuracy=report.accuracy, crossed=crossed, is_leaving=report.is_leaving)
