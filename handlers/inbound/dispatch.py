"""The inbox's step. Slow work comes first, outside any transaction; then one transaction holds all that follows."""

import logging
from datetime import timedelta

from handlers.files.media import Unheard
from handlers.inbound.preparation import prepare
from handlers.search.index import SearchIndex
from handlers.services import Services
from handlers.triggers import sequences
from handlers.turn import Job, Turn, refusal
from handlers.work import Result
from storage import inbox, users
from storage.database import Topic, is_outage, touch
from storage.inbox import Entry

log = logging.getLogger(__name__)
RETRY_DELAYS = (timedelta(seconds=1), timedelta(seconds=5), timedelta(seconds=20))


async def handle(services: Services, entry: Entry) -> None:
    user = await users.get(entry.user_id)
    if user is None:
        return
    try:
        # Presses never search, and must not wait for an index to load.
        index = SearchIndex(user.erasures) if entry.event.is_quick else await services.indexes.of(user)
        await _commit(services, entry, index, await prepare(services, user, index, entry.event))
    except Unheard as unheard:
        await _fail(services, entry, SearchIndex(user.erasures), unheard.key, may_pass=unheard.may_pass)
    except Exception as error:
        if is_outage(error):
            raise  # no fault of the event's, so it does not count against it
        log.exception("Event %s could not be handled", entry.event.event_key[:8])
        await _fail(services, entry, SearchIndex(user.erasures), "failed", may_pass=True)


async def _fail(services: Services, entry: Entry, index: SearchIndex, key: str, *, may_pass: bool) -> None:
    if may_pass and entry.failures < len(RETRY_DELAYS):
        await services.database.transact(lambda: inbox.postpone(entry, services.clock() + RETRY_DELAYS[entry.failures]))
    else:
        await _commit(services, entry, index, refusal(key, Result.FAILED if may_pass else Result.REJECTED))


async def _commit(services: Services, entry: Entry, index: SearchIndex, job: Job) -> None:
    async def work() -> Turn | None:
        user = await users.lock(entry.user_id)
        # What was prepared before something was forgotten may hold it, so the event is left to be prepared again.
        if user is None or user.erasures != index.erasures or not await inbox.finish(entry):
            return None
        turn = Turn(user, services.clock(), entry.event, index, services.maps)
        await job(turn)
        await sequences.follow_up(turn)
        await turn.finish()
        if turn.user.erasures != user.erasures:
            services.indexes.drop(user.id)
            services.fences.drop(user.id)
            touch(Topic.ERASURES)
        return turn

    if turn := await services.database.transact(work):
        services.metrics.events.labels(turn.result).inc()
        log.info("Event %s: %s", entry.event.event_key[:8], turn.result)
