"""At the end of a turn: what it did to a reminder between two users is done to the other's side as well."""

from dataclasses import replace

from domain import errands, lifecycle
from domain.companions import Companion
from domain.errands import CLOSED
from domain.memory import Memory, Outcome, Party, Side
from handlers.account import limits
from handlers.memories import completion, errand_news, parties
from handlers.triggers import sequences
from handlers.wording import memories as wording
from handlers.work import Work
from storage import companions, occurrences, users
from storage import errands as stored
from storage.codec import new_id


async def follow_up(work: Work) -> None:
    for key, before in [] if work.user.room else list(work.errands.items()):
        for memory in await work.load(key):
            if before and before.side is Side.RECEIVED:
                await _answer(work, before, await _refit(work, memory, errands.pinned(memory, work.user.zone)))
            else:
                await _send(work, before, await _fitted(work, before, memory))


async def _their_work(work: Work, user_id: int) -> Work | None:
    user = await users.lock(user_id)
    return Work(user, work.now) if user else None


async def _finish(other: Work) -> None:
    """They did not ask for it, so they get no receipt and no Undo."""
    with other.aside():
        await sequences.follow_up(other)
    await other.finish()


async def _fitted(work: Work, before: Memory | None, memory: Memory) -> Memory:
    """A change may have made it one that cannot be sent, or one that can. Undo may bring back a lost connection's."""
    party = memory.party
    if party is None or not party.who or memory.status in CLOSED:
        return memory
    whom, obstacle = await companions.get(work.user.id, party.who), errands.obstacle(memory)
    is_sent_anew = before is not None and (before.status in CLOSED or memory.side is Side.UNSENT)
    if whom is None:
        new = errands.unsent(memory)
    elif obstacle or (is_sent_anew and not await parties.has_room(work, whom)):
        new = replace(memory, party=replace(party, side=Side.UNSENT))
    else:
        new = errands.on_the_clock_alone(replace(memory, party=replace(party, side=Side.SENT)), work.user.zone)
    if new.side is not memory.side:
        work.reply.tell(
            "now_comes_to_you" if new.side is Side.UNSENT else "goes_to", label=wording.label(new), name=party.name
        )
    return await _refit(work, memory, new)


async def _refit(work: Work, memory: Memory, new: Memory) -> Memory:
    """As a part of the change that was just made, so that Undo still knows it."""
    if new == memory:
        return memory
    new = await work.change(memory, new, undoable=False)
    work.changes[:] = [replace(each, after=new) if each.after == memory else each for each in work.changes]
    return new


async def _send(work: Work, before: Memory | None, memory: Memory) -> None:
    party = memory.party
    whom = await companions.get(work.user.id, party.who) if party and party.side is Side.SENT else None
    copies = await stored.twins(work.user.id, [memory.id])
    for user_id in sorted({*copies, *([int(whom.who)] if whom else [])}):
        if (other := await _their_work(work, user_id)) is None:
            continue
        copy = next(iter(await other.load(*copies.get(user_id, ()))), None)
        if copy and not (whom and whom.who == str(user_id)):
            withdrawn = await other.change(copy, errands.withdrawn(copy), undoable=False)
            await errand_news.to_the_recipient(work, other, copy, withdrawn, None)
        elif whom and copy and before:
            await _amend(work, other, copy, before, memory, whom)
        elif whom and memory.status not in CLOSED:
            await _hand_over(work, other, memory, whom)
        await _finish(other)


async def _count(work: Work, whom: Companion) -> None:
    today = work.now.date()
    await companions.save(work.user.id, replace(whom, sent_on=today, sent=1 + whom.sent * (whom.sent_on == today)))


async def _hand_over(work: Work, other: Work, memory: Memory, whom: Companion) -> None:
    known_as = await companions.get(other.user.id, str(work.user.id))
    with other.aside():
        has_room = await limits.has_room(other, 1)
    if not (known_as and has_room and memory.party):
        await work.change(memory, errands.unsent(memory), undoable=False)
        work.reply.tell("now_comes_to_you", label=wording.label(memory))
        return
    sender = Party(side=Side.RECEIVED, name=known_as.name, who=known_as.who, hear_back=memory.party.hear_back)
    copy = errands.copy_of(memory, sender, work.now, f"{new_id():x}")
    if memory.is_live and not copy.next_at:  # it rang for the sender, before Kept knew whom it was for
        copy = copy.with_trigger(copy.triggers[0], replace(copy.triggers[0], next_at=memory.next_at or work.now))
    await stored.add(memory.id, (await other.create(copy)).id)
    await _count(work, whom)


async def _amend(work: Work, other: Work, copy: Memory, before: Memory, memory: Memory, whom: Companion) -> None:
    new = errands.reworded(copy, before, memory)
    is_retimed = errands.times_of(before) != errands.times_of(memory) or before.status is not memory.status
    if is_retimed or before.side is not Side.SENT:
        new = errands.retimed(new, memory)
    if copy.status in CLOSED and new.is_live:
        await _count(work, whom)
    outcome = await _take_over(work, other, copy, new, before, memory)
    await errand_news.to_the_recipient(work, other, copy, (await other.load(copy.id))[0], outcome)


async def _take_over(
    work: Work, other: Work, twin: Memory, new: Memory, before: Memory, after: Memory
) -> Outcome | None:
    """Stores `new`, with what has just become of the open firing on this side. Returns its answer, if it had one."""
    answer = work.answers.get(after.id)
    if after.id in work.restored and after.is_live:
        await occurrences.unlog(twin.id, after.next_at if after.repeats else None)
    if after.open is None or not after.is_live:
        new = replace(new, open=None)
    elif before.open is None and (rang := await occurrences.latest(twin.id, that_rang=True)):
        wait = None if rang.nags else errands.report_wait(twin)
        again_at = work.now + wait if wait else None
        new = replace(new, open=replace(rang, outcome=Outcome.OPEN, answered_at=None, again_at=again_at))
    if after.open and new.open and after.open.snoozed and after.open.again_at and after.open != before.open:
        awaits_report = twin.side is Side.SENT and new.open.again_at and not new.open.snoozed
        new = new if awaits_report else lifecycle.snoozed(new, new.open, after.open.again_at)
    if answer:
        ahead = [] if twin.open and before.open and not new.open else [answer.due_at]
        await completion.record(other, twin, new, answer.outcome, ahead, answer.at)
    elif new != twin:
        await other.change(twin, new, undoable=False)
    return answer.outcome if answer else None


async def _answer(work: Work, before: Memory, copy: Memory) -> None:
    """Other words, or a place that they add, are the recipient's own affair."""
    for user_id, keys in (await stored.twins(work.user.id, [copy.id])).items():
        if (other := await _their_work(work, user_id)) is None:
            continue
        for original in await other.load(*keys):
            if errands.is_sent_to(original, work.user.id):
                new = errands.retimed(original, copy) if errands.times_of(copy) else original
                new = lifecycle.closed(new, copy.status) if copy.status in CLOSED else new
                outcome = await _take_over(work, other, original, new, before, copy)
                (new,) = await other.load(original.id)
                await errand_news.to_the_sender(work, other, original, new, before, outcome)
        await _finish(other)
