"""The circles that a user's phone is asked to watch: it reports too seldom for Kept to see a small one crossed."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from domain.geofence import Circle, Fences, Point, Watched
from domain.user import User
from storage import users

MOST_WATCHED = 20  # iOS watches no more for one app
SENT_AGAIN_AFTER = timedelta(days=1)  # the phone does not say whether it took them


@dataclass(frozen=True)
class Update:
    to_add: tuple[Circle, ...] = ()
    to_remove: tuple[int, ...] = ()  # keys


async def update_for(user: User, fences: Fences, here: Point, now: datetime, *, in_full: bool) -> Update:
    """Only what changed: a phone that is given a circle again reports entering it again. `user` is locked."""
    nearest, known = fences.nearest(here, MOST_WATCHED), user.watched
    keys = frozenset(each.key for each in nearest)
    in_full = in_full or known.sent_at is None or abs(now - known.sent_at) >= SENT_AGAIN_AFTER
    update = Update(
        tuple(each for each in nearest if in_full or each.key not in known.keys), tuple(sorted(known.keys - keys))
    )
    if update != Update():
        await users.save(replace(user, watched=Watched(keys=keys, sent_at=now if in_full else known.sent_at)))
    return update
