"""A reminder that one user has sent another. Each holds a memory of their own, and Kept keeps the two in step."""

from dataclasses import replace
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from domain import lifecycle
from domain.memory import Evidence, Memory, Occurrence, Party, Side, Status, Trigger, TriggerKind, Urgency
from domain.user import User

MOST_LIVE, MOST_A_DAY = 30, 20  # from one user to another
SHORTEST_REPEAT = timedelta(hours=1)
CLOSED = (Status.DONE, Status.ARCHIVED)
_ITS_WORDS_AND_WAYS = ("text", "emoji", "urgency", "sort", "nag")


def obstacle(memory: Memory) -> str:
    """Why it cannot be sent, if it cannot."""
    if memory.conditions or not memory.clock:
        return "needs_a_time"  # the sender must not learn where the other is, or with whom
    steps = (each.repeat.step for each in memory.triggers if each.repeat and each.repeat.step)
    return "too_often" if any(step < SHORTEST_REPEAT for step in steps) else ""


def pinned(memory: Memory, zone: ZoneInfo) -> Memory:
    """So that neither's journey moves a repeat for the other."""
    triggers = (replace(each, zone=each.zone or zone.key) if each.repeat else each for each in memory.triggers)
    return replace(memory, triggers=tuple(triggers))


def on_the_clock_alone(memory: Memory, zone: ZoneInfo) -> Memory:
    triggers = (replace(each, implied=False) for each in memory.triggers if each.kind is TriggerKind.TIME)
    return pinned(replace(memory, triggers=tuple(triggers), is_meeting=False, waiting=False), zone)


def times_of(memory: Memory) -> tuple[Trigger, ...]:
    """With nothing that ties them to their own account."""
    timed = (each for each in memory.triggers if each.kind is TriggerKind.TIME and not each.implied)
    return tuple(replace(each, id=0, tie=None, booking=None) for each in timed)


def copy_of(original: Memory, sender: Party, now: datetime, key: str) -> Memory:
    """The label alone goes over: the sender's own words may say more than they meant to pass on."""
    return Memory(
        type=original.type,
        evidence=(Evidence(message_key=key, quote=original.text, said_at=now),),
        triggers=times_of(original),
        status=original.status,
        paused_until=original.paused_until,
        party=sender,
        **{name: getattr(original, name) for name in _ITS_WORDS_AND_WAYS},
    )


def reworded(copy: Memory, before: Memory, after: Memory) -> Memory:
    """With what the sender has just changed."""
    assert copy.party and after.party
    changed = {name: new for name in _ITS_WORDS_AND_WAYS if (new := getattr(after, name)) != getattr(before, name)}
    if "text" in changed:
        changed["evidence"] = (replace(copy.evidence[0], quote=after.text),)
    return replace(copy, party=replace(copy.party, hear_back=after.party.hear_back), **changed)


def retimed(twin: Memory, like: Memory) -> Memory:
    triggers = twin.triggers if times_of(twin) == times_of(like) else times_of(like)
    return replace(twin, type=like.type, triggers=triggers, status=like.status, paused_until=like.paused_until)


def is_sent_to(original: Memory, user_id: int) -> bool:
    return original.party is not None and original.side is Side.SENT and original.party.who == str(user_id)


def report_wait(original: Memory) -> timedelta | None:
    party = original.party
    return party.hear_back.unanswered_for if party and party.side is Side.SENT and party.hear_back else None


def passed_on(original: Memory, occurrence: Occurrence, now: datetime, recipient: User | None) -> Occurrence:
    """The sender's side of a firing. It rings only later, to say that there has been no answer.

    The wait counts from when the recipient can have heard it, and from the event if this is only a warning.
    """
    wait, since = report_wait(original), now
    if recipient and original.urgency is not Urgency.URGENT and recipient.is_quiet_at(now):
        since = recipient.quiet.end_after(now, recipient.zone)
    for trigger in (each for each in original.triggers if each.id == occurrence.trigger_id):
        since = max(
            since, trigger.event_at or occurrence.due_at + (trigger.repeat.lead if trigger.repeat else timedelta())
        )
    return replace(occurrence, pinged_at=now, again_at=since + wait if wait and not occurrence.nags else None)


def unsent(original: Memory) -> Memory:
    """It rings for the sender from now on."""
    assert original.party
    party = Party(side=Side.UNSENT, name=original.party.name)
    return replace(original, party=party)


def withdrawn(copy: Memory) -> Memory:
    return copy if copy.status in CLOSED else lifecycle.closed(copy, Status.ARCHIVED)
