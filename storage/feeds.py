"""The calendars that users follow."""

from collections.abc import Collection
from datetime import datetime

from domain.bookings import Feed
from domain.memory import Booking
from storage.database import Topic, touch
from storage.shapes import dump, parse
from storage.tables import FeedRow, first_in


def _feed(row: FeedRow) -> Feed:
    return parse(Feed, row.detail, id=row.id, fetch_at=row.fetch_at)


async def of(user_id: int) -> list[Feed]:
    return list(map(_feed, await FeedRow.filter(user_id=user_id).order_by("id")))


async def bookings_of(user_id: int) -> list[Booking]:
    """The soonest first, and once each though two calendars hold it."""
    found = {each.key: each for feed in await of(user_id) for each in feed.bookings}
    return sorted(found.values(), key=lambda each: each.starts_at)


async def put_off(feed_id: int, until: datetime) -> None:
    await FeedRow.filter(id=feed_id).update(fetch_at=until)


async def save(user_id: int, feed: Feed) -> bool:
    """False if it has been removed meanwhile."""
    values = {"fetch_at": feed.fetch_at, "detail": dump(feed, without=("id", "fetch_at"))}
    if feed.id:
        return bool(await FeedRow.filter(id=feed.id, user_id=user_id).update(**values))
    await FeedRow(user_id=user_id, **values).save()
    touch(Topic.FEEDS)
    return True


async def remove(user_id: int, ids: Collection[int]) -> None:
    await FeedRow.filter(user_id=user_id, id__in=ids).delete()


async def next_fetch_at() -> datetime | None:
    return await first_in(FeedRow, "fetch_at")


async def due(now: datetime) -> tuple[int, Feed] | None:
    """With its user's id."""
    row = await FeedRow.filter(fetch_at__lte=now).order_by("fetch_at").first()
    return (row.user_id, _feed(row)) if row else None
