"""The inbox's step. Slow work comes first, outside any transaction; then one transaction holds all that follows."""

import logging
from dataclasses import replace
from datetime import timedelta

from domain.messages import Outgoing
from domain.user import User
from handlers.account import rooms
from handlers.files import import_pieces
from handlers.files.media import Unheard
from handlers.inbound.preparation import prepare
from handlers.memories import errands, gathering, message_edits
from handlers.search.index import SearchIndex
from handlers.services import Services
from handlers.triggers import sequences
from handlers.turn import Job, Turn, refusal
from handlers.wording.words import Words
from handlers.work import Result
from storage import inbox, outbox, users
from storage.database import Topic, is_outage, touch
from storage.inbox import Entry
from understanding.speech import StillArriving

log = logging.getLogger(__name__)
RETRY_DELAYS = (timedelta(seconds=1), timedelta(seconds=5), timedelta(seconds=20))
SUSPECT_AFTER_STARTS, MOST_STARTS = 2, 5
LOOK_AGAIN_AFTER, VOICE_WAITS_AT_MOST = timedelta(seconds=5), timedelta(hours=6)


def is_suspect(entry: Entry) -> bool:
    """Whether it may be what has been killing the process."""
    return entry.starts >= SUSPECT_AFTER_STARTS


async def _user_in_order(services: Services, entry: Entry) -> User | None:
    """With nothing left of an import that did not finish."""
    if not entry.event.is_quick:
        await import_pieces.clear_away(services.database, entry.user_id)
    return await users.get(entry.user_id)


async def handle(services: Services, entry: Entry) -> None:
    user = await _user_in_order(services, entry)
    if user is None:
        return
    no_index = SearchIndex(user.erasures)
    if entry.starts >= MOST_STARTS:
        log.error("Event %s is set aside: the process ended each time that it was tried", entry.event.event_key[:8])
        await _commit(services, entry, no_index, refusal("failed", Result.FAILED))
        return
    try:
        # Presses never search, and must not wait for an index to load.
        index = no_index if entry.event.is_quick else await services.indexes.of(user)
        # A suspect is read without the language model, so that its time in danger of another's crash is short.
        lent = replace(services, may_call_model=False) if is_suspect(entry) else services
        entry = replace(entry, event=await rooms.with_names(user, entry.event, services.platforms))
        job = await prepare(lent, await rooms.as_seen_by(user, entry.event), index, entry.event)
        await _commit(services, entry, index, job)
    except StillArriving:
        await _stand_aside(services, entry, no_index)
    except Unheard as unheard:
        await _fail(services, entry, unheard.key, may_pass=unheard.may_pass)
    except Exception as error:
        if is_outage(error):
            raise  # no fault of the event's, so it does not count against it
        services.database.note(error)
        log.exception("Event %s could not be handled", entry.event.event_key[:8])
        await _fail(services, entry, "failed", may_pass=True)


async def _stand_aside(services: Services, entry: Entry, index: SearchIndex) -> None:
    """A voice note waits for the speech model, while its sender's later messages go on."""
    event, now = entry.event, services.clock()

    async def wait() -> None:
        user = await users.lock(entry.user_id)
        if user and await inbox.stand_aside(entry, now + LOOK_AGAIN_AFTER) and not entry.has_waited:
            notice = Outgoing(text=Words.of(user, now)("voice_waits"), reply_to=event.message_id)
            await outbox.add_reply(user.id, event.address, notice)

    if now - event.sent_at > VOICE_WAITS_AT_MOST and entry.has_waited:
        await _commit(services, entry, index, refusal("voice_unavailable", Result.FAILED))
    else:
        await services.database.transact(wait)


async def _fail(services: Services, entry: Entry, key: str, *, may_pass: bool) -> None:
    if may_pass and entry.failures < len(RETRY_DELAYS):
        await services.database.transact(lambda: inbox.postpone(entry, services.clock() + RETRY_DELAYS[entry.failures]))
    elif user := await _user_in_order(services, entry):
        told = refusal(key, Result.FAILED if may_pass else Result.REJECTED)
        await _commit(services, entry, SearchIndex(user.erasures), told)


async def _commit(services: Services, entry: Entry, index: SearchIndex, job: Job) -> None:
    async def work() -> Turn | None:
        user = await users.lock(entry.user_id)
        # What was prepared before something was forgotten may hold it, so the event is left to be prepared again.
        if user is None or user.erasures != index.erasures or not await inbox.finish(entry):
            return None
        turn = Turn(user, services.clock(), entry.event, index, services.maps)
        await rooms.hear(turn)
        user = turn.user
        await job(turn)
        await gathering.follow_up(turn)
        await sequences.follow_up(turn)
        await errands.follow_up(turn)
        await turn.finish()
        await message_edits.leave_trace(turn, user)
        for user_id in {user.id, *turn.forgot_for} if turn.user.erasures != user.erasures else ():
            services.indexes.drop(user_id)
            services.fences.drop(user_id)
            touch(Topic.ERASURES)
        return turn

    if turn := await services.database.transact(work):
        services.metrics.events.labels(turn.result).inc()
        log.info("Event %s: %s", entry.event.event_key[:8], turn.result)
