"""Each user's fences, ready for the next fix."""

from collections import OrderedDict

from domain.geofence import Fences
from domain.user import User
from storage import places

MOST_USERS = 1000


class FenceCache:
    """A version is random rather than counted, so one that was rolled back never comes again."""

    def __init__(self) -> None:
        self._by_user: OrderedDict[int, tuple[int, Fences]] = OrderedDict()

    async def of(self, user: User) -> Fences:
        version, fences = self._by_user.pop(user.id, (None, None))
        if fences is None or version != user.places_version:
            fences = Fences(await places.of(user.id))
        self._by_user[user.id] = user.places_version, fences
        if len(self._by_user) > MOST_USERS:
            self._by_user.popitem(last=False)
        return fences

    def drop(self, user_id: int) -> None:
        self._by_user.pop(user_id, None)
