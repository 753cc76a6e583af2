"""The steps of the loops that nothing waits for. Each runs in one process only."""

import asyncio
import logging
from datetime import datetime
from zoneinfo import ZoneInfo

from handlers.files import import_pieces
from handlers.jobs import calendars, daily, map_search, tidy
from handlers.search import embeddings
from handlers.services import Services
from storage import feeds, places, schedule
from understanding.embedding import LocalEmbedder
from understanding.models.store import ModelUnavailable

log = logging.getLogger(__name__)
EMBEDDING_RESTS_SECONDS = 30
AFTER_THE_RECEIPT_SECONDS = 0.05


async def search_maps(services: Services, _wake: asyncio.Event) -> datetime | None:
    coming = await places.next_search_at()
    if coming is None or not await services.database.leads("map search"):
        return None
    return services.clock() if await map_search.search_next(services) else coming


async def embed(services: Services, _wake: asyncio.Event) -> datetime | None:
    embedder = services.embedder
    if embedder is None or not await services.database.leads("embedding"):
        return None
    await asyncio.sleep(AFTER_THE_RECEIPT_SECONDS)
    try:
        return services.clock() if await embeddings.embed_next(services) else None
    except ModelUnavailable as error:
        if not isinstance(embedder, LocalEmbedder):  # that one is still loading, or has said why it cannot
            log.warning("Memories could not be embedded, and will be later: %s", error)
            await asyncio.sleep(EMBEDDING_RESTS_SECONDS)
        return None


async def days(services: Services, _wake: asyncio.Event) -> datetime | None:
    coming = await schedule.earliest_daily()
    if coming is None or not await services.database.leads("days"):
        return None
    return services.clock() if await daily.do_next(services.database, services.clock()) else coming


async def refresh_calendars(services: Services, _wake: asyncio.Event) -> datetime | None:
    coming = await feeds.next_fetch_at()
    if coming is None or not await services.database.leads("calendars"):
        return None
    return services.clock() if await calendars.refresh_next(services) else coming


async def sweep(services: Services, _wake: asyncio.Event) -> datetime | None:
    is_mine = await services.database.leads("sweep")
    return services.clock() if is_mine and await import_pieces.sweep_next(services.database) else None


async def tidy_up(services: Services, zone: ZoneInfo, _wake: asyncio.Event) -> datetime | None:
    return await tidy.step(services, zone, with_copy=True) if await services.database.leads("tidy") else None
