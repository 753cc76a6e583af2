"""The map search's step. It runs in a loop of its own, so a slow server delays nothing else."""

import logging
from dataclasses import replace
from datetime import timedelta

from domain.geofence import Origin, Place, Point
from handlers.services import Services
from handlers.triggers import places
from handlers.work import Work
from storage import places as stored_places
from storage import users
from understanding.places.maps import MapTrouble
from understanding.places.names import PlaceName

log = logging.getLogger(__name__)
FIRST_RETRY, LONGEST_RETRY = timedelta(minutes=2), timedelta(hours=6)


async def search_next(services: Services) -> bool:
    """False if no search is due."""
    due = await stored_places.due_search(services.clock())
    user = await users.get(due[0]) if due else None
    if due is None or user is None:
        return False
    place, maps, fix = due[1], services.maps, user.whereabouts.fix
    area, kind, points = fix.point.area if fix else None, PlaceName.of(place.name).kind, None
    try:
        if area and kind and maps.overpass_url:
            points = await maps.of_kind(kind, area)
        elif area and not kind and maps.geocoder_url:
            points = await maps.named(place.name, area)
        else:
            area = None  # the operator has turned that server off
    except MapTrouble as trouble:
        log.warning("A map search failed, and will be tried again: %s", trouble)
    await services.database.transact(lambda: _record(services, user.id, place.id, area, points))
    return True


async def _record(
    services: Services, user_id: int, place_id: int, area: Point | None, points: tuple[Point, ...] | None
) -> None:
    user = await users.lock(user_id)
    if user is None:
        return
    work = Work(user, services.clock())
    work.reply.silent = True
    await places.drop_unwanted(work)
    place = next((each for each in await stored_places.of(user_id) if each.id == place_id), None)
    if place and area is None:
        await places.remove(work, place)
    elif place and points is None:
        await _retry(work, place)
    elif place and points is not None:
        await _found(work, replace(place, points=points, searched_area=area, failures=0, search_at=None))
    await work.finish()


async def _retry(work: Work, place: Place) -> None:
    wait = min(FIRST_RETRY * 2 ** min(place.failures, 10), LONGEST_RETRY)
    await places.put(work, replace(place, search_at=work.now + wait, failures=place.failures + 1))
    if not place.failures and place.searched_area is None and await places.is_asked_for(work, place):
        work.reply.tell("map_trouble", place=place.name)


async def _found(work: Work, place: Place) -> None:
    here = work.user.whereabouts
    has_moved_on = place.origin is Origin.KIND and here.fix is not None and here.fix.point.area != place.searched_area
    await places.put(work, replace(place, search_at=work.now if has_moved_on else None))
    if place.origin is Origin.NAME:
        work.reply.tell("map_found" if place.points else "map_missing", place=place.name, n=len(place.points))
