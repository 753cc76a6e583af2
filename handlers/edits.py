"""A message was edited on the platform: what it made is revised to match."""

from dataclasses import replace
from itertools import zip_longest

from domain import lifecycle
from domain.memory import Memory, Status
from handlers import capture, closing, conditions, people, receipt
from handlers.turn import Turn
from understanding.reading import Item
from understanding.when.resolve import Problem, Timing


async def rework(turn: Turn, made: list[Memory], items: list[Item]) -> None:
    """`items` are the things to store in the new text. Those whose words did not change are left alone."""
    key = turn.event.message_key
    quotes = {memory.id: next(said for said in memory.evidence if said.message_key == key) for memory in made}
    # "In 20 minutes" still counts from when it was first said.
    turn.event = replace(turn.event, sent_at=min(said.said_at for said in quotes.values()))
    unchanged = {said.quote for said in quotes.values()} & {item.quote for item in items}
    olds = [
        memory for memory in made if quotes[memory.id].quote not in unchanged and memory.status is not Status.ARCHIVED
    ]
    for old, item in zip_longest(olds, [item for item in items if item.quote not in unchanged]):
        if old is None:
            await capture.store(turn, item)
        elif item is None:
            await closing.cancel(turn, old)
        else:
            await _rewrite(turn, old, item)


async def _rewrite(turn: Turn, old: Memory, item: Item) -> None:
    draft = capture.drafted(turn, item)
    timing, others = draft.timing, [said for said in old.evidence if said.message_key != turn.event.message_key]
    evidence = tuple(sorted([*others, *draft.memory.evidence], key=lambda said: said.said_at))
    new = replace(draft.memory, id=old.id, number=old.number, evidence=evidence)
    clock = new.clock
    if clock and clock.next_at and clock.next_at <= turn.now:
        if clock.repeat:
            new = new.with_trigger(clock, lifecycle.advanced(clock, turn.user.zone, after=turn.now))
        else:
            # Mending a typo does not ring again; a new time that has already gone is asked about.
            new = replace(new, triggers=old.triggers, open=old.open, status=old.status)
            timing = Timing(problem=Problem.PAST) if old.clock and old.clock.next_at else Timing()
    new = await turn.change(old, await conditions.prepared(turn, new))
    await people.learn(turn, new)
    await receipt.give(turn, new, timing, heading="changed")
