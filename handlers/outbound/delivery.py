"""The sender's step: words the next message for a chat, sends it, and records what happened."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial

from domain import lifecycle
from domain.messages import ChannelError, GoneForGood, Moved, Outgoing, QuotaSpent, Refused, RetryAfter, TryAgain
from domain.quiet_hours import Verdict, verdict_in_quiet_hours
from domain.user import Address, User
from handlers.account import rooms, routing
from handlers.outbound import ping_buttons, pings, related_thoughts
from handlers.outbound.pings import Rung
from handlers.services import Services
from handlers.wording.words import Words
from storage import occurrences, outbox, users
from storage.database import is_outage
from storage.outbox import Ping, Priority

log = logging.getLogger(__name__)
MOST_IN_ONE_PING = 20
LONGEST_BACKOFF_SECONDS = 60
DOUBTED_AFTER_FAILURES = 8  # three minutes of tries

# Takes a key that is the same for each try at one message, and returns the platform's id for it.
Send = Callable[[Address, Outgoing, str], Awaitable[str]]


@dataclass(frozen=True, kw_only=True)
class Delivery:
    message: Outgoing
    user_id: int | None
    row_ids: tuple[int, ...]
    failures: int
    occurrence_ids: tuple[int, ...] = ()
    ready_at: datetime | None = None

    @property
    def key(self) -> str:
        """Row ids alone would come again in a new database."""
        return " ".join(map(str, (*self.row_ids, *self.occurrence_ids, self.message.cause)))


async def deliver_next(services: Services, address: Address, send: Send) -> float:
    """Returns the seconds for which the platform wants this chat left alone."""
    database, now = services.database, services.clock()
    delivery = await database.transact_in_haste(lambda: _next(address, now))
    if delivery is None:
        return 0
    if (file := delivery.message.file) and file.is_packed:
        delivery = replace(delivery, message=replace(delivery.message, file=await asyncio.to_thread(file.unpacked)))
    if delivery.ready_at:
        services.metrics.lag.observe(max(0, (services.clock() - delivery.ready_at).total_seconds()))
    count = partial(services.metrics.sends.labels, address.platform)
    try:
        message_id = await send(address, delivery.message, delivery.key)
    except (RetryAfter, TryAgain) as error:
        count("retry").inc()
        if isinstance(error, QuotaSpent):
            services.out_of_quota.add(address.platform)
        if isinstance(error, TryAgain) and await _is_alone_in_failing(services, address, delivery, send):
            return 0
        wait = (
            error.seconds
            if isinstance(error, RetryAfter)
            else min(2 ** min(delivery.failures, 9), LONGEST_BACKOFF_SECONDS)
        )
        log.warning("A send on %s failed (%s); trying again in %g s", address.platform, error, wait)
        until = services.clock() + timedelta(seconds=wait)
        await database.transact(lambda: outbox.postpone(address, delivery.row_ids, now, until))
        return wait if isinstance(error, RetryAfter) else 0
    except Refused as error:
        count("refused").inc()
        log.error("%s refused a message for good: %s", address.platform, error)
        await database.transact(lambda: _give_up(address, delivery, services.clock()))
    except Moved as moved:
        count("retry").inc()
        await database.transact(partial(_follow, address, replace(address, chat=moved.chat)))
    except GoneForGood:
        count("unreachable").inc()
        log.info("A user cannot be reached on %s", address.platform)
        await database.transact(lambda: _lose_touch(address, delivery.user_id, services.clock()))
    else:
        count("sent").inc()
        services.out_of_quota.discard(address.platform)
        await _record_sent(services, delivery, message_id)
    return 0


async def _is_alone_in_failing(services: Services, address: Address, delivery: Delivery, send: Send) -> bool:
    """A relay can choke on one message and call it an outage. If the notice of that gets through, it was no outage."""
    if delivery.failures < DOUBTED_AFTER_FAILURES or (notice := await _notice(delivery, services.clock())) is None:
        return False
    try:
        await send(address, notice, f"{delivery.key} notice")
    except ChannelError:
        return False
    log.error("A message is set aside: %s takes others, and keeps failing on this one", address.platform)
    await services.database.transact(lambda: outbox.drop(delivery.row_ids))
    return True


async def _record_sent(services: Services, delivery: Delivery, message_id: str) -> None:
    """Waits out a full disk or an absent database: giving up would send the message again."""
    while True:
        try:
            return await services.database.transact(lambda: _mark_sent(delivery, message_id, services.clock()))
        except Exception as error:
            if not is_outage(error):
                raise
        await asyncio.sleep(1)


async def _next(address: Address, now: datetime) -> Delivery | None:
    """An urgent ping, then replies in their order, then the other pings."""
    due = await outbox.due_pings(address, now, MOST_IN_ONE_PING * 5)
    is_urgent = due and due[0].priority is Priority.URGENT_PING
    if not is_urgent and (reply := await outbox.oldest_reply(address, now)):
        return Delivery(message=reply.message, user_id=reply.user_id, row_ids=(reply.id,), failures=reply.failures)
    user = await users.lock(due[0].user_id) if due else None
    if user is None:
        return None
    rung = {each.occurrence.id: each for each in await pings.load(user.id, [ping.occurrence_id for ping in due])}
    latest = {ping.occurrence_id: ping for ping in due}
    verdicts = {
        ping.id: _verdict(user, rung.get(ping.occurrence_id), ping, now)
        if latest[ping.occurrence_id] is ping
        else Verdict.DROP
        for ping in due
    }
    if dropped := [key for key, verdict in verdicts.items() if verdict is Verdict.DROP]:
        await outbox.drop(dropped)
    if held := [key for key, verdict in verdicts.items() if verdict is Verdict.HOLD]:
        await outbox.hold(held, user.quiet.end_after(now, user.zone))
    ready = [ping for ping in due if verdicts[ping.id] in (Verdict.SEND, Verdict.SEND_SILENTLY)]
    if not ready:
        return None
    topic = rung[ready[0].occurrence_id].memory.topic
    going = [ping for ping in ready if rung[ping.occurrence_id].memory.topic == topic][:MOST_IN_ONE_PING]
    silent = all(verdicts[ping.id] is Verdict.SEND_SILENTLY for ping in going)
    return Delivery(
        message=replace(await _worded(user, [(rung[ping.occurrence_id], ping) for ping in going], now), silent=silent),
        user_id=user.id,
        row_ids=tuple(ping.id for ping in going),
        failures=max(ping.failures for ping in going),
        occurrence_ids=tuple(ping.occurrence_id for ping in going),
        ready_at=min(ping.send_at for ping in going),
    )


def _verdict(user: User, rung: Rung | None, ping: Ping, now: datetime) -> Verdict:
    if rung is None or not rung.awaits_answer or user.is_out:
        return Verdict.DROP
    clock = rung.memory.clock
    if clock and clock.next_at and clock.next_at <= now:
        return Verdict.DROP  # the scheduler is about to replace it with a newer firing
    if not user.is_quiet_at(now):
        return Verdict.SEND
    return verdict_in_quiet_hours(rung.memory, ping.reason, now - ping.due_at)


async def _worded(user: User, going: list[tuple[Rung, Ping]], now: datetime) -> Outgoing:
    words, rung = Words.of(user, now), [each for each, _ in going]
    attachments = (each.memory.attachment for each in rung)
    address, related = going[0][1].address, await related_thoughts.related(user, [each.memory for each in rung], now)
    blocks = [pings.merged([pings.as_it_rings(each, ping.reason, ping.due_at, words) for each, ping in going])]
    blocks += [f"💭 {thought.text} · {words.day_of(thought.said_at)}" for thought in related]
    here = (each for each in attachments if each and each.is_in(address.platform, address.chat))
    return Outgoing(
        text="\n\n".join(blocks),
        buttons=ping_buttons.under(rung, words, merged=len(rung) > 1)
        + await pings.offer_to_save(user, rung[0].memory, words),
        is_ping=True,
        reply_to=next((each.message_id for each in here), None),
        cause=next(filter(None, (ping.cause for _, ping in going)), None),
        memory_ids=tuple(each.memory.id for each in rung),
        related_ids=tuple(thought.id for thought in related),
        topic=rung[0].memory.topic,
        mentions=await pings.mentions(user.id, rung) if user.room else (),
    )


async def _mark_sent(delivery: Delivery, message_id: str, now: datetime) -> None:
    user = await users.lock(delivery.user_id) if delivery.user_id and delivery.occurrence_ids else None
    await outbox.mark_sent(delivery.row_ids, message_id, delivery.message.memory_ids, now)
    if user is None:
        return
    for each in await pings.load(user.id, delivery.occurrence_ids):
        if each.is_open:
            await occurrences.save(user.id, lifecycle.pinged(each.memory, each.occurrence, now))
    user = await related_thoughts.mark_shown(user, delivery.message.related_ids, now)
    await users.save(replace(user, dialogue=replace(user.dialogue, pinged=delivery.message.memory_ids, pinged_at=now)))


async def _notice(delivery: Delivery, now: datetime) -> Outgoing | None:
    """What is said in place of a message that cannot be sent. Of a ping, the user gets the numbers and the buttons."""
    if (user := await users.get(delivery.user_id or 0)) is None:
        return None
    words, message = Words.of(user, now), delivery.message
    if delivery.occurrence_ids:
        numbers = [f"#{each.memory.number}" for each in await pings.load(user.id, delivery.occurrence_ids)]
        return Outgoing(text=words("ping_refused", numbers=words.joined(numbers)), buttons=message.buttons)
    # A notice has no cause, so if it is refused too, that is the end of it.
    return Outgoing(text=words("file_refused" if message.file else "reply_refused")) if message.cause else None


async def _give_up(address: Address, delivery: Delivery, now: datetime) -> None:
    await users.lock(delivery.user_id or 0)
    await outbox.drop(delivery.row_ids)
    if notice := await _notice(delivery, now):
        await outbox.add_reply(delivery.user_id, address, notice)


async def _follow(old: Address, new: Address) -> None:
    await rooms.move(old, new)
    await outbox.readdress(old, new)  # also if the account could not move, or nothing would ever be sent


async def _lose_touch(address: Address, user_id: int | None, now: datetime) -> None:
    user = await users.lock(user_id) if user_id else None
    await outbox.park(address)
    if user and (identity := await users.identity_at(address)):
        await routing.lose(user, identity, now)
