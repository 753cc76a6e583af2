"""A user's places: those they saved, and those looked up for them."""

from collections.abc import Collection
from dataclasses import replace
from datetime import datetime

from domain.geofence import Place
from storage.codec import new_id
from storage.database import Topic, touch
from storage.shapes import dump, parse
from storage.tables import PlaceRow, first_in


async def of(user_id: int) -> list[Place]:
    rows = await PlaceRow.filter(user_id=user_id).values("id", "search_at", "detail")
    return sorted((parse(Place, row.pop("detail"), **row) for row in rows), key=lambda place: place.name)


async def save(user_id: int, place: Place) -> Place:
    place = replace(place, id=place.id or new_id())
    await remove(user_id, [place.id])
    detail = dump(place, without=("id", "search_at"))
    await PlaceRow.create(id=place.id, user_id=user_id, search_at=place.search_at, detail=detail)
    if place.search_at:
        touch(Topic.PLACES)
    return place


async def remove(user_id: int, ids: Collection[int]) -> None:
    await PlaceRow.filter(user_id=user_id, id__in=ids).delete()


async def next_search_at() -> datetime | None:
    return await first_in(PlaceRow, "search_at")


async def due_search(now: datetime) -> tuple[int, Place] | None:
    """With its user's id."""
    row = await PlaceRow.filter(search_at__lte=now).order_by("search_at").first()
    return (row.user_id, parse(Place, row.detail, id=row.id, search_at=row.search_at)) if row else None
