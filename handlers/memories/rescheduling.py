"""Corrections and snoozes: a memory gets another time, trigger or wording, and keeps its number."""

from dataclasses import replace
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import regex

from domain import lifecycle
from domain.buttons import Move
from domain.memory import ALL_TYPES, TASK_TYPES, Evidence, Memory, MemoryType, Status, Trigger, TriggerKind
from handlers.memories import capture, pausing, receipt, references
from handlers.triggers import arming, people
from handlers.turn import Turn
from handlers.wording import agenda
from handlers.wording import memories as wording
from handlers.work import Work
from understanding.drafting import triggers_for
from understanding.keywords import share_found
from understanding.reading import Act, Item
from understanding.slips import slip_in
from understanding.text import fold
from understanding.when.amend import amended
from understanding.when.phrase import When
from understanding.when.resolve import Problem, Timing, resolve

DEFAULT_SNOOZE = When(delay=timedelta(hours=1))


async def by_words(turn: Turn, item: Item) -> None:
    is_rewording = bool(item.new_text) and not item.when and not item.cues
    meant = await references.find(turn, item, ALL_TYPES if is_rewording else TASK_TYPES)
    if item.new_value and len(meant.memories) == 1 and (slip := slip_in(meant.memories[0], item)):
        mended = Item(act=Act.REVISE, quote=item.quote, new_text=item.new_value, replaced_text=slip)
        await apply(turn, meant.memories[0], mended)
    elif item.new_value and not item.when:
        await capture.note(turn, item.quote)
    elif not meant.memories or (item.otherwise and not any(_fits(turn, each, item) for each in meant.memories)):
        if item.otherwise:
            await capture.store(turn, item.otherwise)
        else:
            references.say_none(turn, item, meant)
    elif meant.is_settled and (len(meant.memories) == 1 or all(each.open for each in meant.memories)):
        for memory in meant.memories:
            await apply(turn, memory, item)
    else:
        _ask_which(turn, meant.memories, item)


def _fits(turn: Turn, memory: Memory, item: Item) -> bool:
    """For words that could as well be a new thing."""
    if item.replaced_text:
        return fold(item.replaced_text) in fold(memory.text)
    if item.text or turn.event.reply_to or item.act is Act.REVISE:
        return True
    if item.otherwise and not item.otherwise.is_blank:
        return memory.open is not None
    return memory.open is not None or memory.clock is None or memory.clock.implied


def _ask_which(turn: Turn, candidates: list[Memory], item: Item) -> None:
    timings = {memory.id: _timing(turn, memory, item) for memory in candidates}
    moments = {key: timing.first for key, timing in timings.items() if timing.first and not timing.triggers[0].repeat}
    if len(moments) == len(candidates) and not item.new_text:
        references.ask_which(turn, candidates, lambda each: Move("move", each.id, moments[each.id]))
    else:
        shown = candidates[: references.MOST_CHOICES]
        lines = [turn.words("say_which", number=shown[0].number), *(agenda.line(each, turn.words) for each in shown)]
        turn.reply.say("\n".join(lines), *shown)


def _is_snooze(memory: Memory, item: Item) -> bool:
    """While a reminder rings, a new time puts that ringing off. Changing a series takes a correction."""
    if (
        memory.open is None
        or item.cues
        or item.nag
        or (item.when and (item.when.repeats or not (item.when.has_day or item.when.has_time)))
    ):
        return False
    return item.act is Act.SNOOZE or (item.when is not None and item.when.delay is not None)


def _timing(turn: Turn, memory: Memory, item: Item) -> Timing:
    said_at, zone = turn.event.sent_at, turn.user.zone
    if _is_snooze(memory, item) or (item.act is Act.SNOOZE and memory.repeats and not item.shifts):
        return resolve(item.when or DEFAULT_SNOOZE, said_at, zone)
    when = item.when or (DEFAULT_SNOOZE if item.act is Act.SNOOZE else None)
    if when is None:
        return Timing()
    return amended(when, memory, said_at, zone, as_shift=item.shifts)


async def apply(turn: Turn, memory: Memory, item: Item) -> None:
    if memory.status is not Status.PAUSED:
        await _apply(turn, memory, item)
        return
    # A correction needs the times that the pause holds back, and does not end the pause.
    if item.act is not Act.SNOOZE:
        await _apply(turn, await turn.change(memory, lifecycle.resumed(memory, turn.user.zone, turn.now)), item)
    await pausing.pause(turn, *await turn.load(memory.id))


async def _apply(turn: Turn, memory: Memory, item: Item) -> None:
    clock = memory.clock
    if item.when and item.when.said().keys() == {"zone"} and clock and clock.repeat:
        await pin(turn, memory, item.when.zone)
        return
    if item.nag and not item.nag.limit:
        await _stop_nagging(turn, memory)
        return
    timing = _timing(turn, memory, item)
    if timing.problem:
        await receipt.give(turn, memory, timing)
    elif _is_snooze(memory, item) and timing.first:
        await snooze(turn, memory, timing.first)
    elif item.act is Act.SNOOZE and memory.repeats and timing.first:
        await move(turn, memory, timing.first)
    elif _reads_the_same(turn, memory, new := _revised(turn, memory, item, timing)):
        await receipt.give(turn, memory, heading="nothing_changed")
    else:
        new = await turn.change(memory, await arming.prepared(turn, new))
        await people.learn(turn, new)
        await receipt.give(turn, new, timing, heading="changed")


async def _stop_nagging(work: Work, memory: Memory) -> None:
    """A repeat that is ringing is spared this time only."""
    spared = memory.open and replace(memory.open, nags=memory.nag.limit if memory.nag else 0)
    if spared and not spared.snoozed:
        spared = replace(spared, again_at=None)
    new = await work.change(memory, replace(memory, open=spared, nag=memory.nag if spared and memory.repeats else None))
    work.reply.say(f"{work.words('no_more_nagging')}\n{wording.headline(new)}", new)


def _reads_the_same(work: Work, old: Memory, new: Memory) -> bool:
    return old.status is new.status and wording.in_full(old, work.words) == wording.in_full(new, work.words)


def _revised(turn: Turn, memory: Memory, item: Item, timing: Timing) -> Memory:
    if item.new_text:
        old = regex.compile(regex.escape(item.replaced_text), regex.IGNORECASE)
        text = old.sub(lambda _: item.new_text, memory.text) if item.replaced_text else item.new_text
        if text != memory.text:
            said = Evidence(message_key=turn.event.message_key, quote=item.quote, said_at=turn.event.sent_at)
            people = item.people or tuple(name for name in memory.people if name in text)
            is_on_subject = item.replaced_text or share_found(memory.subject, text) >= 0.5
            subject = memory.subject if is_on_subject else ""
            memory = replace(memory, text=text, people=people, subject=subject, evidence=(*memory.evidence, said))
    if timing.triggers or item.cues:
        kept = () if item.cues else tuple(replace(each, on_day=None, repeat=None) for each in memory.conditions)
        memory = with_triggers(memory, kept + triggers_for(item, timing, turn.user.zone))
    return replace(memory, nag=item.nag) if item.nag else memory


def with_triggers(memory: Memory, triggers: tuple[Trigger, ...]) -> Memory:
    repeats = any(t.repeat or (t.kind is not TriggerKind.TIME and memory.repeats) for t in triggers)
    kind = MemoryType.RECURRING if repeats else memory.type if memory.type is MemoryType.INTENT else MemoryType.ACTION
    return replace(memory, type=kind, triggers=triggers, open=None, status=Status.ACTIVE)


async def snooze(work: Work, memory: Memory, until: datetime) -> None:
    assert memory.open
    memory = await work.change(memory, lifecycle.snoozed(memory, memory.open, until))
    work.reply.say(f"{wording.headline(memory)}\n{work.words('snoozed', when=work.words.when(until))}", memory)


async def move(work: Work, memory: Memory, to: datetime) -> None:
    """To a moment that was worked out when its button was made."""
    clock = memory.clock or Trigger(kind=TriggerKind.TIME, named=True)
    if to <= work.now:
        await receipt.give(work, memory, Timing(problem=Problem.PAST))
    elif memory.open:
        await snooze(work, memory, to)
    elif clock.repeat:
        moved = memory.with_trigger(clock, replace(clock, next_at=to))
        await receipt.give(work, await work.change(memory, moved), heading="changed")
    else:
        event_at = clock.event_at + (to - clock.next_at) if clock.event_at and clock.next_at else None
        trigger = replace(clock, id=0, next_at=to, event_at=event_at, ends_at=None, implied=False)
        others = tuple(each for each in memory.triggers if each.kind is not TriggerKind.TIME)
        await receipt.give(
            work, await work.change(memory, with_triggers(memory, (*others, trigger))), heading="changed"
        )


async def pin(work: Work, memory: Memory, zone: str | None) -> None:
    """Puts a repeat on one zone's clock, or with None on the user's own."""
    new = memory
    for trigger in memory.triggers:
        if trigger.repeat:
            old_zone, new_zone = lifecycle.clock_zone(trigger, work.user.zone), ZoneInfo(zone or work.user.zone_name)
            moved = lifecycle.on_another_clock(memory, trigger, old_zone, new_zone, work.now)
            new = new.with_trigger(trigger, replace(moved, zone=zone))
    await receipt.give(work, await work.change(memory, new), heading="changed")
