"""Keeps each calendar that is followed up to date. One that fails keeps its last copy."""

import asyncio
import logging
import re
from dataclasses import replace
from hashlib import sha256

from domain.bookings import Feed
from domain.user import User
from handlers.services import Services
from handlers.triggers import calendar
from handlers.work import Work
from storage import feeds, users
from understanding import ical
from understanding.checks import LONGEST_NAME
from understanding.feeds import FeedTrouble

log = logging.getLogger(__name__)
TOLD_AFTER_FAILURES = 3
_STAMP = re.compile(rb"\nDTSTAMP[:;][^\n]*")  # Google writes the time of the request there


async def fetched(services: Services, user: User, feed: Feed) -> Feed:
    """Raises FeedTrouble."""
    data, now = await services.calendars.fetch(feed.url), services.clock()
    digest = sha256(f"{now.date()} {user.zone_name}".encode() + _STAMP.sub(b"", data)).hexdigest()
    feed = replace(feed, fetch_at=now + services.calendars.every, failures=0)
    if digest == feed.digest:
        return feed
    try:
        name, bookings = await asyncio.to_thread(ical.bookings_in, data.decode("utf-8", "replace"), user.zone, now)
    except ical.NotACalendar:
        raise FeedTrouble("not_a_calendar") from None
    return replace(feed, name=name[:LONGEST_NAME] or feed.name, digest=digest, bookings=bookings)


def why(work: Work, trouble: FeedTrouble) -> str:
    return work.words(f"feed_{trouble.key}", status=trouble.status)


async def refresh_next(services: Services) -> bool:
    """False if none is due."""
    if (due := await feeds.due(services.clock())) is None:
        return False
    user_id, feed = due
    # First, so that a calendar which kills the process is not fetched again at once.
    again_at, trouble = services.clock() + services.calendars.every, None
    await services.database.transact(lambda: feeds.put_off(feed.id, again_at))
    if (owner := await users.get(user_id)) is None or owner.is_out:
        return True
    try:
        feed = await fetched(services, owner, feed)
    except FeedTrouble as error:
        log.info("A calendar could not be fetched: %s", error.key)
        trouble = error

    async def record() -> None:
        user = await users.lock(user_id)
        held = await feeds.of(user_id)  # afresh: the user may have removed or refreshed it meanwhile
        if user is None or (old := next((each for each in held if each.id == feed.id), None)) is None:
            return
        work = Work(user, services.clock())
        new = replace(old, failures=old.failures + 1) if trouble else feed
        if (new.digest, new.failures) != (old.digest, old.failures):
            await feeds.save(user_id, new)
        if trouble and new.failures == TOLD_AFTER_FAILURES:
            work.reply.tell("feed_failing", name=feed.name, why=why(work, trouble))
        await calendar.follow(work, before=held)
        work.reply.silent = user.quiet.hold(work.now.astimezone(user.zone).time())
        await work.finish()

    await services.database.transact(record)
    return True
