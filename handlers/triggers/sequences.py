"""What comes after another memory, or after an activity that the user reports over."""

from dataclasses import replace
from datetime import datetime

from domain.memory import ALL_STATUSES, TASK_TYPES, Memory, Reason, Status, Trigger, TriggerKind
from handlers.triggers import ringing
from handlers.turn import Turn
from handlers.wording import memories as wording
from handlers.work import Work
from storage import memories
from understanding.activities import is_that_task, same_activity
from understanding.commands import PREVIOUS

GONE = "…"


async def link(turn: Turn, memory: Memory, trigger: Trigger, follows: int | None) -> Trigger | None:
    """Tied to the memory that it follows, if there is one. None if that would close a circle."""
    leader = await _leader(turn, memory, trigger.words, follows)
    if leader is None:
        return trigger
    if await _waits_on(turn, leader, memory):
        return None
    words = wording.shortened(leader.text) if follows == PREVIOUS else trigger.words
    return replace(
        trigger, words=words, follows=leader.id, next_at=trigger.next_at or _end_of(leader, trigger, turn.now)
    )


def _end_of(leader: Memory, trigger: Trigger, now: datetime) -> datetime | None:
    """An activity with a stated end is over then."""
    end = leader.clock.ends_at if leader.clock and leader.is_live else None
    return end + trigger.delay if end and end + trigger.delay > now else None


async def _leader(turn: Turn, memory: Memory, words: str, follows: int | None) -> Memory | None:
    just_made = [change.after for change in turn.changes if change.after and change.before is None]
    if follows:
        found = await memories.numbered(turn.user.id, [follows])
    elif follows == PREVIOUS:
        found = just_made[-1:] or await turn.load(*turn.user.dialogue.focus[-1:])
    else:
        alike = await turn.load(*turn.index.sharing_words(words, types=TASK_TYPES, limit=10))
        found = [each for each in (*just_made, *alike) if each.id != memory.id and is_that_task(words, each.text)]
    found = [each for each in found if each.is_live and each.type in TASK_TYPES]
    return min(found, key=lambda each: each.next_at or turn.now, default=None)


async def _waits_on(work: Work, start: Memory, memory: Memory) -> bool:
    ahead: dict[int, list[Trigger]] = {}
    for key, trigger in await memories.triggers(work.user.id, TriggerKind.SEQUENCE):
        ahead.setdefault(key, []).append(trigger)
    chain = [start.id]
    for key in chain:
        for trigger in ahead.get(key, ()):
            if trigger.follows is None and is_that_task(trigger.words, memory.text):
                return True
            chain += [trigger.follows] if trigger.follows and trigger.follows not in chain else []
    return memory.id in chain


async def followers_of(work: Work, activity: str) -> list[tuple[Memory, Trigger]]:
    return await ringing.waiting_on(work, TriggerKind.SEQUENCE, lambda each: same_activity(each.words, activity))


async def release(work: Work, followers: list[tuple[Memory, Trigger]]) -> None:
    for memory, trigger in followers:
        await ringing.ring(work, memory, trigger, Reason.PROMPTED, undoable=True)


async def follow_up(work: Work) -> None:
    """At the end of a turn: what was done, moved or cancelled in it, and whatever follows that."""
    for done in work.completed:

        def follows_it(each: Trigger, done: Memory = done) -> bool:
            return each.follows == done.id or (each.follows is None and is_that_task(each.words, done.text))

        await release(
            work,
            [
                pair
                for pair in await ringing.waiting_on(work, TriggerKind.SEQUENCE, follows_it)
                if pair[0].id != done.id
            ],
        )
    for change in list(work.changes):
        before, after = change.before, change.after
        if before and after and after.status is Status.ARCHIVED:
            await orphan(work, [after])
        elif (
            before
            and after
            and after.is_live
            and (before.clock and before.clock.ends_at) != (after.clock and after.clock.ends_at)
        ):
            for memory, trigger in await _tied_to(work, {after.id}):
                await work.change(
                    memory, memory.with_trigger(trigger, replace(trigger, next_at=_end_of(after, trigger, work.now)))
                )


async def _tied_to(work: Work, ids: set[int]) -> list[tuple[Memory, Trigger]]:
    return await ringing.waiting_on(work, TriggerKind.SEQUENCE, lambda each: each.follows in ids)


async def orphan(work: Work, leaders: list[Memory], *, is_forgotten: bool = False) -> None:
    """The follower stays, and the user is told. Words borrowed from a forgotten leader go with it."""
    ids, sayings = {leader.id for leader in leaders}, " ".join(each.all_words for each in leaders if is_forgotten)

    def is_theirs(trigger: Trigger) -> bool:
        """A leader that was cancelled first is known only by its words."""
        return trigger.follows in ids if trigger.follows else (trigger.words.rstrip(GONE) or GONE) in sayings

    everyones = await memories.triggers(work.user.id, TriggerKind.SEQUENCE, statuses=ALL_STATUSES)
    for memory in await work.load(*(key for key, each in everyones if is_theirs(each))):
        trigger = next(each for each in memory.triggers if each.kind is TriggerKind.SEQUENCE and is_theirs(each))
        is_borrowed = is_forgotten and trigger.words not in memory.all_words
        freed = replace(trigger, follows=None, words=GONE if is_borrowed else trigger.words)
        if trigger.follows and trigger.armed:
            freed = replace(freed, next_at=None)
        memory = await work.change(memory, memory.with_trigger(trigger, freed), undoable=not is_forgotten)
        if memory.is_live and trigger.armed and trigger.follows:
            work.reply.say(work.words("leader_gone", label=wording.label(memory)), memory)
