"""Stores a new thing, or adds evidence to the memory that already says it."""

from dataclasses import replace
from datetime import timedelta

from domain.memory import Attachment, Memory, Trigger
from handlers import receipt
from handlers.turn import Result, Turn
from understanding import checks
from understanding.checks import Draft
from understanding.reading import Act, Item, Utterance
from understanding.text import fold

SAME_TIME = timedelta(minutes=1)


def drafted(turn: Turn, item: Item) -> Draft:
    event = turn.event
    utterance = Utterance(text=item.quote, said_at=event.sent_at, zone=turn.user.zone, key=event.message_key)
    draft = checks.draft(item, utterance, turn.reader)
    if not event.has_attachment:
        return draft
    attachment = Attachment(platform=event.address.platform, message_id=event.message_id)
    return replace(draft, memory=replace(draft.memory, attachment=attachment))


async def store(turn: Turn, item: Item, *, heading: str | None = None) -> None:
    draft = drafted(turn, item)
    if twin := await _twin(turn, draft.memory):
        evidence = tuple(sorted(twin.evidence + draft.memory.evidence, key=lambda said: said.said_at))
        twin = await turn.change(twin, replace(twin, evidence=evidence), undoable=False)
        turn.result = Result.NEW if turn.result is Result.NEW else Result.MERGED
        await receipt.give(turn, twin, heading="already_kept")
    else:
        await receipt.give(turn, await turn.create(draft.memory), draft.timing, heading=heading)


async def note(turn: Turn, text: str) -> None:
    await store(turn, Item(act=Act.STORE, quote=text, text=text))


async def forward(turn: Turn, sender: str, text: str) -> None:
    """Someone else's words are their news. No reader sees them, so nothing in them is an instruction."""
    await store(
        turn, Item(act=Act.STORE, quote=text, text=turn.words("forwarded", name=sender, text=text), people=(sender,))
    )


def _letters(text: str) -> str:
    return "".join(fold(text).split()).strip(".。!")


async def _twin(turn: Turn, new: Memory) -> Memory | None:
    wanted = _letters(new.text)
    alike = turn.shelf.sharing_words(new.text, types=[new.type], limit=10)
    same = [key for key in alike if _letters(turn.shelf.card(key).text) == wanted]
    return next((old for old in await turn.load(*same) if old.is_live and _sets_nothing_new(new, old)), None)


def _sets_nothing_new(new: Memory, old: Memory) -> bool:
    if (new.nag, new.urgency, new.attachment) != (old.nag, old.urgency, old.attachment):
        return False
    if all(trigger.implied for trigger in new.triggers):
        return not new.triggers or old.next_at is not None
    return all(any(_same(trigger, other) for other in old.triggers) for trigger in new.triggers)


def _same(one: Trigger, other: Trigger) -> bool:
    if one.next_at and other.next_at and abs(one.next_at - other.next_at) <= SAME_TIME:
        rules = [each.repeat and replace(each.repeat, start=each.repeat.start.min, skipped=()) for each in (one, other)]
        return rules[0] == rules[1]
    is_untimed = one.next_at is None and one.kind is other.kind
    return is_untimed and (fold(one.words), one.leaving, one.on_day) == (fold(other.words), other.leaving, other.on_day)
