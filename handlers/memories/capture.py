"""Stores a new thing, or adds evidence to the memory that already says it."""

from dataclasses import replace
from datetime import timedelta
from typing import Any

from domain.buttons import Dismiss, OnMemory
from domain.memory import Attachment, Evidence, Memory, Original, Sort, Status, Trigger
from domain.messages import Incoming
from domain.user import Asked
from handlers.account import limits
from handlers.memories import anchors, fact_versions, groups, parties, receipt
from handlers.triggers import arming, people
from handlers.turn import Turn
from handlers.wording import memories as wording
from handlers.work import Result, Work
from storage import memories
from understanding import commands, drafting
from understanding.commands import Fact, Keep, Recipient
from understanding.drafting import Draft
from understanding.recall.subjects import same_value
from understanding.text import fold
from understanding.when.phrase import When

SAME_TIME = timedelta(minutes=1)


def drafted(turn: Turn, command: Keep) -> Draft:
    event = turn.event
    said = Evidence(message_key=event.message_key, quote=command.quote, said_at=event.sent_at)
    draft = drafting.draft(command, said, turn.user.zone, turn.reader, turn.user.habits.default_hour)
    return replace(draft, memory=replace(draft.memory, attachment=attachment_of(event)))


def attachment_of(event: Incoming) -> Attachment | None:
    if not event.has_attachment:
        return None
    return Attachment(
        platform=event.address.platform,
        chat=event.address.chat,
        message_id=event.caption_of or event.message_id,
        originals=tuple(Original(reference=each.reference, is_photo=each.is_photo) for each in event.uploads) or None,
    )


async def keep(turn: Turn, command: Keep, *, heading: str | None = None) -> None:
    for recipient in command.to or [None]:
        await _keep(turn, await parties.on_the_clock_meant(turn, command, recipient), recipient, heading)


async def _keep(turn: Turn, command: Keep, recipient: Recipient | None, heading: str | None) -> None:
    booked = await anchors.timed_by_the_calendar(turn, command)
    command = booked.keep if booked else command
    head = None if booked else await groups.head_for(turn, command)
    if head is None:
        command = _with_no_goal(command)
    draft, fact = drafted(turn, command), command.fact or Fact()
    draft = booked.drafted(draft) if booked else draft
    draft = groups.joined(turn, draft, head, command) if head else draft
    if (new := await parties.addressed(turn, draft.memory, recipient)) is None:
        return
    rivals = await fact_versions.current(turn, new, fact.replaces)
    twins = await with_the_same_words(turn, new) + [old for old in rivals if same_value(old.text, new.text)]
    if twin := next((old for old in twins if _sets_nothing_new(new, old)), None):
        said_again = replace(twin, evidence=_said_by_both(twin, new), status=Status.ACTIVE)
        twin = await turn.change(twin, replace(said_again, **_what_it_is_about(twin, new)), undoable=False)
        turn.result = Result.NEW if turn.result is Result.NEW else Result.MERGED
        await receipt.give(turn, twin, heading="already_kept")
        return
    if not await limits.has_room(turn, 1):
        return
    if rivals:
        memory = await fact_versions.add(turn, replace(new, **_what_it_is_about(rivals[0], new)), rivals)
    else:
        memory = await _store(turn, await arming.prepared(turn, new, command.conditions), twins)
        await receipt.give(turn, memory, draft.timing, heading=heading, unread=command.unread)
    if head:
        groups.own_up(turn, memory, head)
    await people.learn(turn, memory, fact.same_person)
    await _offer_to_stop(turn, fact.affects)
    if not command.label and new.triggers and not draft.timing.problem:
        turn.reply.tell("ask_what")
        turn.reply.ask(Asked.WHAT, memory=memory)
    elif _has_no_end(memory) and turn.reply.question is None:
        turn.reply.tell("ask_end")
        turn.reply.offer(Dismiss().button(turn.words("button_no_end")))
        turn.reply.ask(Asked.END, memory=memory)
    await parties.ask_who(turn, memory)


def _with_no_goal(step: Keep) -> Keep:
    """It is a task like any other. A time that was counted from nothing is asked about."""
    when = (When(lead=timedelta(minutes=abs(step.tie.minutes))),) if step.tie and not step.when else step.when
    return replace(step, part_of=None, tie=None, when=when)


def _has_no_end(memory: Memory) -> bool:
    rules = [each.repeat for each in memory.triggers if each.repeat]
    return memory.sort is Sort.COURSE and any(not (each.until or each.cycle) for each in rules)


async def note(turn: Turn, text: str) -> None:
    await keep(turn, commands.note(text))


async def forward(turn: Turn, sender: str, text: str) -> None:
    """Someone else's words are their news. They are never read as commands, so nothing in them is an instruction."""
    label = turn.words("forwarded", name=sender, text=text)
    await keep(turn, replace(commands.note(text), label=label, people=(sender,)))


async def _store(work: Work, new: Memory, twins: list[Memory]) -> Memory:
    if twin := next((old for old in twins if old.triggers and all(each.implied for each in old.triggers)), None):
        # "Buy stamps", then "buy stamps at 5": the task gets its time.
        return await work.change(twin, replace(new, id=twin.id, number=twin.number, evidence=_said_by_both(twin, new)))
    return await work.create(new)


async def _offer_to_stop(work: Work, numbers: tuple[int, ...]) -> None:
    """News of a medicine changes no reminder by itself, and must not seem to."""
    affected = (
        [each for each in await memories.numbered(work.user.id, numbers[:3]) if each.is_live and each.triggers]
        if numbers
        else []
    )
    for old in affected:
        work.reply.tell("left_as_it_was", label=wording.label(old), number=old.number)
        work.reply.offer(OnMemory("cancel", old.id).button(work.words("button_stop", number=old.number)))
    if affected:
        work.reply.offer(Dismiss().button(work.words("button_keep")))


def _said_by_both(old: Memory, new: Memory) -> tuple[Evidence, ...]:
    return tuple(sorted(old.evidence + new.evidence, key=lambda said: said.said_at))


def _what_it_is_about(old: Memory, new: Memory) -> dict[str, Any]:
    """A note that is said again as a fact can be replaced from then on."""
    return {"subject": old.subject or new.subject, "attribute": old.attribute or new.attribute}


def _letters(text: str) -> str:
    return "".join(fold(text).split()).strip(".。!")


async def with_the_same_words(turn: Turn, new: Memory) -> list[Memory]:
    wanted = _letters(new.text)
    alike = turn.index.sharing_words(new.text, types=[new.type], limit=10)
    same = [key for key in alike if _letters(turn.index.card(key).text) == wanted]
    live = (old for old in await turn.load(*same) if old.is_live and not old.gathers)
    return [old for old in live if (old.part_of, old.party) == (new.part_of, new.party)]


def _sets_nothing_new(new: Memory, old: Memory) -> bool:
    if any(getattr(new, key) != getattr(old, key) for key in ("nag", "urgency", "attachment", "valid_until")):
        return False
    if all(trigger.implied for trigger in new.triggers):
        return not new.triggers or old.next_at is not None
    return all(any(_same(trigger, other) for other in old.triggers) for trigger in new.triggers if not trigger.implied)


def _same(one: Trigger, other: Trigger) -> bool:
    if one.next_at and other.next_at and abs(one.next_at - other.next_at) <= SAME_TIME:
        rules = [each.repeat and replace(each.repeat, start=each.repeat.start.min, skipped=()) for each in (one, other)]
        return rules[0] == rules[1]
    is_untimed = one.next_at is None and one.kind is other.kind and other.armed
    return is_untimed and (fold(one.words), one.leaving, one.on_day) == (fold(other.words), other.leaving, other.on_day)
