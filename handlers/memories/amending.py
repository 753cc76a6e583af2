"""Changes besides moving: a memory's words, urgency, nagging, end and warnings, and triggers added or removed."""

from dataclasses import replace
from datetime import timedelta

from domain import lifecycle
from domain.memory import Evidence, HearBack, Memory, MemoryType, Nag, Side, Trigger
from handlers.memories import parties, receipt
from handlers.triggers import arming, people
from handlers.turn import Turn
from handlers.wording import memories as wording
from understanding.commands import Amend, Reschedule
from understanding.drafting import triggers_for
from understanding.keywords import share_found
from understanding.when import amend as times
from understanding.when.phrase import When
from understanding.when.resolve import Problem, Timing, combined, resolve


async def amend(turn: Turn, memory: Memory, command: Amend) -> None:
    triggers, timing = _triggers(turn, memory, command)
    if timing.problem:
        await receipt.give(turn, memory, timing)
        return
    new = relabelled(turn, replace(memory, urgency=command.urgency or memory.urgency), command.label, command.quote)
    if command.hear_back and not (turn.user.room or memory.side in (Side.SENT, Side.UNSENT)):
        turn.reply.say(turn.words("is_for_nobody_else", label=wording.label(memory)), memory)
        return
    new = _with_hear_back(turn, new, command.hear_back) if command.hear_back else new
    if triggers != memory.triggers:
        new = replace(lifecycle.with_triggers(new, triggers), open=memory.open)
    if command.nag and not command.nag.limit:
        key = "no_more_nagging"
        if new.party and new.party.hear_back and new.side is not Side.RECEIVED and not new.nag:
            new, key = replace(new, party=replace(new.party, hear_back=None)), "no_more_reports"
        new = await turn.change(memory, _without_nagging(new))
        turn.reply.say(f"{turn.words(key)}\n{wording.headline(new)}", new)
    else:
        await save(turn, memory, _nagging(turn, new, command.nag) if command.nag else new, timing, command)


def _with_hear_back(turn: Turn, memory: Memory, hear_back: HearBack) -> Memory:
    """Asked for after it has rung, the wait begins now."""
    memory = parties.with_hear_back(memory, hear_back)
    if memory.open is None or memory.open.snoozed or not hear_back.unanswered_for:
        return memory
    return replace(memory, open=replace(memory.open, nags=0, again_at=turn.now + hear_back.unanswered_for))


def _triggers(turn: Turn, memory: Memory, command: Amend) -> tuple[tuple[Trigger, ...], Timing]:
    said_at, zone = turn.event.sent_at, turn.user.zone
    old, timing = times.standing(memory, zone), Timing()
    triggers = tuple(each for each in memory.triggers if each.kind not in command.remove)
    count = command.times_left if 0 < (command.times_left or 0) <= times.MOST_COUNTED and not command.until else None
    if command.warn or command.until or count:
        if old is None or (not command.warn and not old.repeat):
            return triggers, Timing(problem=Problem.NO_EVENT if command.warn else Problem.UNSAID)
        # A first warning rings in place of the time itself, and a later one beside the first.
        leads = (*filter(None, old.leads), *map(abs, command.warn)) if command.warn else old.leads
        changes = [When(lead=lead or timedelta(), until=command.until, count=count) for lead in dict.fromkeys(leads)]
        timing = times.amended(changes, old, said_at, zone)
        triggers = (*(each for each in triggers if each not in old.triggers), *timing.triggers)
    if command.add_when or command.add_conditions:
        added = combined([_added(when, old, turn) for when in command.add_when])
        timing = timing if timing.problem else added
        if old and old.repeat and any(each.clocks and not (each.has_day or each.repeats) for each in command.add_when):
            triggers = tuple(each for each in triggers if each not in old.triggers)  # the new series holds its times
        triggers = (
            *(each for each in triggers if not each.implied),
            *triggers_for(command.add_conditions, added, zone),
        )
    if memory.triggers and not triggers and memory.type is not MemoryType.INTENT:
        triggers = (lifecycle.next_morning(turn.now, zone, turn.user.habits.default_hour),)
    return triggers, timing


def _added(when: When, old: times.Standing | None, turn: Turn) -> Timing:
    """Another time takes its day, or its repeat, from the one that is there."""
    said_at, zone = turn.event.sent_at, turn.user.zone
    if old is None or (when.has_day and not old.repeat) or when.repeats:
        return resolve(when, said_at, zone)
    return times.amended(
        [when], replace(old, leads=old.leads if old.repeat else (timedelta(),), is_added_to=True), said_at, zone
    )


def relabelled(turn: Turn, memory: Memory, label: str, quote: str) -> Memory:
    if not label or label == memory.text:
        return memory
    said = Evidence(message_key=turn.event.message_key, quote=quote, said_at=turn.event.sent_at)
    return replace(
        memory,
        text=label,
        people=tuple(dict.fromkeys([*(name for name in memory.people if name in label), *memory.people_awaited])),
        subject=memory.subject if share_found(memory.subject, label) >= 0.5 else "",
        evidence=(*memory.evidence, said),
    )


def _nagging(turn: Turn, memory: Memory, nag: Nag) -> Memory:
    """Asked for while it rings, the nagging begins now."""
    memory = replace(memory, nag=nag)
    return (
        replace(memory, open=lifecycle.pinged(memory, replace(memory.open, nags=0), turn.now))
        if memory.open
        else memory
    )


def _without_nagging(memory: Memory) -> Memory:
    """Ends the nagging. Said while a repeat rings, it ends only for that occurrence."""
    spared = memory.open and replace(memory.open, nags=memory.nag.limit if memory.nag else 0)
    if spared and not spared.snoozed:
        spared = replace(spared, again_at=None)
    return replace(memory, open=spared, nag=memory.nag if spared and memory.repeats else None)


async def save(turn: Turn, old: Memory, new: Memory, timing: Timing, command: Amend | Reschedule) -> None:
    """Stores a change and gives its receipt, unless it changes nothing that the user could see."""
    unread = command.unread if isinstance(command, Reschedule) else ""
    seen = [(each.status, each.urgency, wording.in_full(each, turn.words)) for each in (old, new)]
    if seen[0] == seen[1]:
        await receipt.give(turn, old, heading="nothing_changed", unread=unread)
        return
    conditions = command.conditions if isinstance(command, Reschedule) else command.add_conditions
    new = await turn.change(old, await arming.prepared(turn, new, conditions))
    await people.learn(turn, new)
    await receipt.give(
        turn, new, timing, heading="changed" if new.urgency is old.urgency else f"now_{new.urgency}", unread=unread
    )
