"""Sleeps until the earliest reminder, and wakes when one is added or moved."""

import asyncio
from datetime import datetime, timedelta

from handlers.outbound.firing import fire_due
from handlers.services import Services
from storage import schedule

WHILE_LOCKED = timedelta(milliseconds=20)


async def step(services: Services, _wake: asyncio.Event) -> datetime | None:
    earliest, now = await schedule.earliest(), services.clock()
    if earliest is None or earliest > now:
        return earliest
    # Nothing fires when another transaction holds every user who has something due.
    return now if await fire_due(services.database, now) else now + WHILE_LOCKED
