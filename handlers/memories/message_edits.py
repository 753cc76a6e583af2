"""A message was edited on the platform: what it made is revised to match, and what it changed is changed afresh."""

from dataclasses import replace
from itertools import zip_longest
from zlib import crc32

from domain import lifecycle
from domain.memory import Memory, Status
from domain.messages import Incoming
from domain.user import Dialogue, User
from handlers.memories import capture, completion, fact_versions, groups, parties, receipt
from handlers.triggers import arming, people
from handlers.turn import Turn
from storage import inbox
from storage.inbox import Trace
from understanding.commands import Keep
from understanding.when.resolve import Problem, Timing


def _checksum(event: Incoming) -> int:
    return crc32(f"{event.message_key}{event.text}".encode()) >> 8  # too short to stand for the words


async def leave_trace(turn: Turn, before: User) -> None:
    event = turn.event
    if event.press or event.location or event.recalled or before.is_private or turn.is_erased:
        return
    changed = tuple(dict.fromkeys(each.after.id for each in turn.changes if each.after))
    earlier = await inbox.trace_of(event.message_key) if event.edited else None
    if earlier and not changed:
        trace = replace(earlier, checksum=_checksum(event))
    else:
        focus = changed or (() if event.edited else before.dialogue.last_shown)
        trace = Trace(checksum=_checksum(event), focus=focus, step=turn.step)
    await inbox.leave_trace(event.message_key, trace)


async def as_it_stood(user: User, event: Incoming) -> User | None:
    """With the talk about what it was about when the edited message came. None if the edit changed no word.

    Telegram reports an edit for other things too, such as a first reaction.
    """
    trace = await inbox.trace_of(event.message_key)
    if trace and trace.checksum == _checksum(event):
        return None
    return replace(user, dialogue=Dialogue(focus=trace.focus if trace else (), focus_at=event.sent_at))


async def rework(turn: Turn, made: list[Memory], items: list[Keep]) -> None:
    """`items` are the things to store in the new text. Those whose words did not change are left alone."""
    items = [replace(item, to=(each,) if each else ()) for item in items for each in item.to or [None]]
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
            await capture.keep(turn, item)
        elif item is None:
            await completion.cancel(turn, old)
        else:
            await _rewrite(turn, old, item)


async def _rewrite(turn: Turn, old: Memory, item: Keep) -> None:
    to = next(iter(item.to), None)
    item = await parties.on_the_clock_meant(turn, item, to)
    head = None if old.gathers else await groups.head_for(turn, item)
    draft, (_, *later) = capture.drafted(turn, item if head else replace(item, part_of=None)), old.evidence
    draft = groups.joined(turn, draft, head, item) if head else draft
    said = (*draft.memory.evidence, *later)
    new = replace(draft.memory, id=old.id, number=old.number, evidence=said, gathers=old.gathers)
    if (addressed := await parties.addressed(turn, new, to)) is None:
        return
    if to and not to.hear_back and old.party:  # it may have been asked for in a later message
        addressed = parties.with_hear_back(addressed, old.party.hear_back)
    new, timing, clock = addressed, draft.timing, addressed.clock
    as_it_stands = replace(new, type=old.type, triggers=old.triggers, open=old.open, status=old.status)
    if old.triggers and new.triggers and item.only_rewords:
        new, timing = as_it_stands, Timing()  # mending a typo undoes no Done, pause or correction
    elif clock and clock.next_at and clock.next_at <= turn.now:
        if clock.repeat:
            new = new.with_trigger(clock, lifecycle.advanced(clock, turn.user.zone, after=turn.now))
        else:
            new, timing = as_it_stands, Timing(problem=Problem.PAST)
    new = await arming.prepared(turn, new, item.conditions)
    new = await turn.change(
        old, lifecycle.paused(new, old.paused_until) if old.status is Status.PAUSED and new.is_live else new
    )
    await people.learn(turn, new)
    await receipt.give(turn, new, timing, heading="changed")
    await parties.ask_who(turn, new)
    await fact_versions.follow_edit(turn, old, new)
