"""What one side of a reminder between two users is told of the other's doings."""

from dataclasses import replace

from domain import errands
from domain.memory import HearBack, Memory, Outcome, Side, Status, Urgency
from handlers.account import routing
from handlers.wording import memories as wording
from handlers.work import Work
from storage import occurrences


async def would_be_missed(memory: Memory) -> bool:
    """A recipient knows of it only once it has rung."""
    if memory.status in errands.CLOSED:
        return False
    return memory.side is not Side.RECEIVED or await occurrences.latest(memory.id, that_rang=True) is not None


def _what_changed(before: Memory, after: Memory) -> str:
    if after.status is not before.status:
        by_status = {Status.ARCHIVED: "they_cancelled", Status.PAUSED: "they_paused", Status.DONE: "they_did"}
        return by_status.get(after.status, "they_resumed")
    is_same = (before.text, errands.times_of(before)) == (after.text, errands.times_of(after))
    return "" if is_same else "they_changed"


async def _tell(other: Work, key: str, memory: Memory, at: Work) -> None:
    assert memory.party
    label, words = wording.label(replace(memory, party=None)), other.words
    lines = [words(key, name=memory.party.name, label=label, time=words.time(at.happened_at))]
    lines += wording.trigger_lines(memory, words) if key in ("they_changed", "they_resumed") else []
    await routing.pass_on(other.user, other.now, "\n".join(lines), memory, is_urgent=memory.urgency is Urgency.URGENT)


async def to_the_recipient(work: Work, other: Work, before: Memory, copy: Memory, outcome: Outcome | None) -> None:
    """Someone who has come to count on a ping is told that it has stopped or moved."""
    if outcome is None:
        key = _what_changed(before, copy) or ("they_changed" if before.open and before.party != copy.party else "")
    else:
        key = ("they_did" if outcome is Outcome.DONE else "they_skipped") if before.open else ""
    if key and await occurrences.latest(copy.id, that_rang=True):
        await _tell(other, key, copy, work)


async def to_the_sender(
    work: Work, other: Work, was: Memory, original: Memory, copy_before: Memory, outcome: Outcome | None
) -> None:
    """Always that it has stopped, and the rest if they asked. Someone who was told of a silence hears the end of it."""
    assert original.party and copy_before.party
    asked, change = original.party.hear_back, _what_changed(was, original)
    was_told = was.open is not None and was.open.nags > 0
    hears_of_done = (asked or HearBack()).when_done
    if change in ("they_cancelled", "they_paused"):
        key = "they_declined" if change == "they_cancelled" else change
        work.reply.tell("sender_is_told", name=copy_before.party.name)
    elif outcome is Outcome.SKIPPED:
        key = "they_skipped" if asked else ""
    elif outcome is Outcome.DONE:
        key = "they_did" if hears_of_done or was_told else ""
    elif was.status is Status.PAUSED:
        key = change
    elif copy_before.id in work.restored and not copy_before.open and (original.open or was.status in errands.CLOSED):
        key = "they_reopened" if hears_of_done or was.status is Status.ARCHIVED else ""
    else:
        key = change if asked else ""
    if key:
        await _tell(other, key, original, work)
