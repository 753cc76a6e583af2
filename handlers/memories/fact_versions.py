"""A new value for a fact closes the old one. What was said last holds, whichever arrived last."""

from collections.abc import Collection
from dataclasses import replace

from domain.memory import Memory, MemoryType, Status
from handlers.turn import Turn
from handlers.wording import memories as wording
from handlers.work import Result, Work
from storage import memories
from understanding.recall.readings import measure_of
from understanding.recall.subjects import topic_of

MOST_SHOWN = 15


def _is_lasting(memory: Memory) -> bool:
    """Whether it is a fact with no end. A passing state ("this week I'm in Berlin") stands beside the lasting one."""
    return memory.type is MemoryType.KNOWLEDGE and memory.valid_until is None


def _topic(memory: Memory) -> tuple[str, str] | None:
    return topic_of(memory.subject, memory.attribute, memory.people) if _is_lasting(memory) else None


async def current(turn: Turn, new: Memory, named: Collection[int] = ()) -> list[Memory]:
    """The facts that it replaces: those that the reader named, and those on the same subject and attribute."""
    if not _is_lasting(new) or measure_of(new.text):  # each reading stands beside the last
        return []
    found = [old for old in await memories.numbered(turn.user.id, named) if _is_lasting(old)] if named else []
    if topic := _topic(new):
        ids = {*turn.index.on_topic.get(topic, ()), *(change.after.id for change in turn.changes if change.after)}
        found += [old for old in await turn.load(*sorted(ids)) if _topic(old) == topic and old not in found]
    return [old for old in found if old.is_live and old.id != new.id and not _are_two_peoples(old, new)]


def _are_two_peoples(old: Memory, new: Memory) -> bool:
    return old.party is not None and new.party is not None and old.party.who != new.party.who


def _closed(old: Memory, by: Memory) -> Memory:
    return replace(old, status=Status.ARCHIVED, replaced_by=by.id, valid_until=by.said_at)


async def add(work: Work, new: Memory, rivals: list[Memory]) -> Memory:
    words, newest = work.words, max(rivals, key=lambda each: each.said_at)
    if newest.said_at > new.said_at:
        new = await work.create(_closed(new, newest))
        work.reply.say(f"{wording.headline(new)}\n{words('said_since', label=wording.label(newest))}", new, newest)
    else:
        new = await work.create(new)
        closed = [await work.change(old, _closed(old, new)) for old in rivals]
        work.reply.say("\n".join([wording.headline(new), *(_replaces(work, old) for old in closed)]), new, *closed)
    work.result = Result.NEW_VERSION
    return new


def _replaces(work: Work, old: Memory) -> str:
    return work.words("replaces", label=wording.label(old), day=work.words.day_of(old.said_at))


async def follow_edit(turn: Turn, before: Memory, edited: Memory) -> None:
    """An edit may have made it a new value for another fact than it was."""
    if _topic(before) != _topic(edited):
        await reinstate_earlier(turn, before, undoable=True)
    for old in await current(turn, edited) if edited.is_live else ():
        if old.said_at <= edited.said_at:
            turn.reply.say(_replaces(turn, old), await turn.change(old, _closed(old, edited)))


async def reinstate_earlier(work: Work, withdrawn: Memory, *, undoable: bool = False) -> None:
    """What it replaced takes its place in the line of versions."""
    for old in await memories.earlier_versions(work.user.id, [withdrawn.id]):
        if old.replaced_by == withdrawn.id:
            place = {key: getattr(withdrawn, key) for key in ("status", "replaced_by", "valid_until")}
            await work.change(old, replace(old, **place), undoable=undoable)


async def latest(work: Work, memory: Memory) -> Memory:
    seen = {memory.id}
    while memory.replaced_by and memory.replaced_by not in seen and (later := await work.load(memory.replaced_by)):
        seen.add((memory := later[0]).id)
    return memory


async def history(work: Work, memory: Memory) -> None:
    """Its versions, the latest first, and the words in which it was said."""
    head, words = await latest(work, memory), work.words
    versions = [head, *await memories.earlier_versions(work.user.id, [head.id])]
    lines = [wording.with_date_said(each, words) for each in versions[:MOST_SHOWN]]
    work.reply.say(words.listed(lines, len(versions)), *versions[:MOST_SHOWN])
    if len(memory.evidence) > 1 or memory.quote != memory.text:
        quotes = [
            words("quoted", quote=wording.shortened(said.quote, 200), when=words.when(said.said_at))
            for said in memory.evidence[::-1][:MOST_SHOWN]
        ]
        work.reply.say(words.listed(quotes, len(memory.evidence)))
