"""The steps of the loops that nothing waits for."""

import asyncio
from datetime import datetime

from handlers import survey
from handlers.services import Services
from storage import places


async def search_maps(services: Services, _wake: asyncio.Event) -> datetime | None:
    """In one process only, since the servers' limits are for the whole application."""
    database, lock = services.database, "map search"
    coming = await places.next_search_at()
    if coming is None or not (await database.still_holds(lock) or await database.try_lock(lock)):
        return None
    return services.clock() if await survey.search_next(services) else coming
