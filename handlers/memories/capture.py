"""Stores a new thing, or adds evidence to the memory that already says it."""

from dataclasses import replace
from datetime import timedelta
from typing import Any

from domain.memory import TASK_TYPES, Attachment, Evidence, Memory, Status, Trigger
from domain.user import Asked
from handlers.account import limits
from handlers.memories import fact_versions, receipt, references
from handlers.triggers import arming, people
from handlers.turn import Turn
from handlers.wording import agenda
from handlers.wording import memories as wording
from handlers.work import Result
from understanding import drafting
from understanding.builtin.clause import Clause
from understanding.drafting import Draft
from understanding.keywords import is_specific
from understanding.reading import Act, Item, Utterance
from understanding.recall.subjects import same_value
from understanding.text import fold

SAME_TIME = timedelta(minutes=1)


def drafted(turn: Turn, item: Item) -> Draft:
    event = turn.event
    utterance = Utterance(text=item.quote, said_at=event.sent_at, zone=turn.user.zone, key=event.message_key)
    draft = drafting.draft(item, utterance, turn.reader)
    if not event.has_attachment:
        return draft
    attachment = Attachment(platform=event.address.platform, chat=event.address.chat, message_id=event.message_id)
    return replace(draft, memory=replace(draft.memory, attachment=attachment))


async def store(turn: Turn, item: Item, *, heading: str | None = None) -> None:
    draft = drafted(turn, item)
    new, rivals = draft.memory, await fact_versions.current(turn, draft.memory)
    twins = await _with_the_same_words(turn, new) + [old for old in rivals if same_value(old.text, new.text)]
    if twin := next((old for old in twins if _sets_nothing_new(new, old)), None):
        said_again = replace(twin, evidence=_said_by_both(twin, new), status=Status.ACTIVE)
        twin = await turn.change(twin, replace(said_again, **_what_it_is_about(twin, new)), undoable=False)
        turn.result = Result.NEW if turn.result is Result.NEW else Result.MERGED
        await receipt.give(turn, twin, heading="already_kept")
        return
    if still_open := await _said_to_be_open(turn, item):
        await receipt.give(turn, still_open, heading="is_still_open")
        return
    if not await limits.has_room(turn, 1):
        return
    if rivals:
        await people.learn(turn, await fact_versions.add(turn, new, rivals))
        return
    new = await arming.prepared(turn, new)
    if twin := next((old for old in twins if old.triggers and all(each.implied for each in old.triggers)), None):
        # "Buy stamps", then "buy stamps at 5": the task gets its time.
        memory = await turn.change(
            twin, replace(new, id=twin.id, number=twin.number, evidence=_said_by_both(twin, new))
        )
    else:
        memory = await turn.create(new)
    await people.learn(turn, memory)
    await receipt.give(turn, memory, draft.timing, heading=heading)
    await _warn_if_unchanged(turn, item)
    if item.is_blank and not draft.timing.problem:
        turn.reply.tell("ask_what")
        turn.reply.ask(Asked.WHAT, memory=memory)


async def _said_to_be_open(turn: Turn, item: Item) -> Memory | None:
    """The task that 还没交电费 or "still waiting on Raj" is about."""
    clause = Clause(item.quote)
    match = clause.is_all("still_open") if turn.reader and not (item.when or item.cues or item.nag) else None
    found = await references.named(turn, clause.words(match, "what"), TASK_TYPES) if match else []
    return next((each for each in found if each.waiting or not item.waiting), None)


async def _warn_if_unchanged(turn: Turn, item: Item) -> None:
    """医生说优甲乐改成一片半 was kept, but the reminder still has the old dose."""
    clause = Clause(item.quote[:200])
    match = clause.is_all("tells_a_change") if turn.reader else None
    words = clause.words(match, "what") if match else ""
    for old in (await references.named(turn, words, agenda.REMINDER_TYPES))[:3] if is_specific(words) else ():
        turn.reply.tell("left_as_it_was", label=wording.label(old), number=old.number)


def _said_by_both(old: Memory, new: Memory) -> tuple[Evidence, ...]:
    return tuple(sorted(old.evidence + new.evidence, key=lambda said: said.said_at))


def _what_it_is_about(old: Memory, new: Memory) -> dict[str, Any]:
    """A note that is said again as a fact can be replaced from then on."""
    return {"subject": old.subject or new.subject, "attribute": old.attribute or new.attribute}


async def note(turn: Turn, text: str) -> None:
    await store(turn, Item(act=Act.STORE, quote=text, text=text))


async def forward(turn: Turn, sender: str, text: str) -> None:
    """Someone else's words are their news. No reader sees them, so nothing in them is an instruction."""
    await store(
        turn, Item(act=Act.STORE, quote=text, text=turn.words("forwarded", name=sender, text=text), people=(sender,))
    )


def _letters(text: str) -> str:
    return "".join(fold(text).split()).strip(".。!")


async def _with_the_same_words(turn: Turn, new: Memory) -> list[Memory]:
    wanted = _letters(new.text)
    alike = turn.index.sharing_words(new.text, types=[new.type], limit=10)
    same = [key for key in alike if _letters(turn.index.card(key).text) == wanted]
    return [old for old in await turn.load(*same) if old.is_live]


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
