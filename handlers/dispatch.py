"""The inbox's step. Slow work comes first, outside any transaction; then one transaction holds all that follows."""

import logging
from datetime import timedelta

from handlers import sequences
from handlers.listening import Unheard
from handlers.preparation import prepare
from handlers.services import Services
from handlers.shelf import Shelf
from handlers.turn import Job, Result, Turn, refusal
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
        shelf = Shelf(user.erasures) if entry.event.is_quick else await services.shelves.of(user)
        await _commit(services, entry, shelf, await prepare(services, user, shelf, entry.event))
    except Unheard as unheard:
        await _fail(services, entry, Shelf(user.erasures), unheard.key, may_pass=unheard.may_pass)
    except Exception as error:
        if is_outage(error):
            raise  # no fault of the event's, so it does not count against it
        log.exception("Event %s could not be handled", entry.event.event_key[:8])
        await _fail(services, entry, Shelf(user.erasures), "failed", may_pass=True)


async def _fail(services: Services, entry: Entry, shelf: Shelf, key: str, *, may_pass: bool) -> None:
    if may_pass and entry.failures < len(RETRY_DELAYS):
        await services.database.transact(lambda: inbox.postpone(entry, services.clock() + RETRY_DELAYS[entry.failures]))
    else:
        await _commit(services, entry, shelf, refusal(key, Result.FAILED if may_pass else Result.REJECTED))


async def _commit(services: Services, entry: Entry, shelf: Shelf, job: Job) -> None:
    async def work() -> Turn | None:
        user = await users.lock(entry.user_id)
        # What was prepared before something was forgotten may hold it, so the event is left to be prepared again.
        if user is None or user.erasures != shelf.erasures or not await inbox.finish(entry):
            return None
        turn = Turn(user=user, event=entry.event, now=services.clock(), shelf=shelf, maps=services.maps)
        await job(turn)
        await sequences.follow_up(turn)
        await turn.finish()
        if turn.user.erasures != user.erasures:
            services.shelves.drop(user.id)
            services.atlases.drop(user.id)
            touch(Topic.ERASURES)
        return turn

    if turn := await services.database.transact(work):
        services.meters.events.labels(turn.result).inc()
        log.info("Event %s: %s", entry.event.event_key[:8], turn.result)
