"""Questions. An answer is the memories themselves, with their numbers and the day they were said."""

from datetime import date

import numpy as np

from domain.buttons import OnMemory, ShowList
from domain.memory import ALL_TYPES, LIVE, RECALLABLE, TASK_TYPES, Memory, MemoryType, Status, TriggerKind
from handlers.answers import listing
from handlers.memories import fact_versions
from handlers.search import recall
from handlers.search.index import Mask
from handlers.turn import Turn
from handlers.wording import agenda
from handlers.wording import memories as wording
from storage import memories, occurrences
from understanding.builtin.cues import cue
from understanding.builtin.questions import Question, Seeks, question_in
from understanding.keywords import share_found
from understanding.reading import Item
from understanding.recall.clues import kind_of_wish
from understanding.text import fold
from understanding.when.days import ImpossibleTime, day_range, past_range

MOST_FOUND = 5


def asked_in(item: Item) -> str:
    """The words to search by: a question, less the time that it names and its "what did I say about"."""
    question = question_in(item.text or item.quote, item.quote)
    if question.seeks is Seeks.WHAT_WAS_SAID and question.topic:
        return cue("said_about").sub(" ", question.topic).strip() or question.topic
    return item.text if item.when and item.text else item.quote


async def answer(turn: Turn, item: Item) -> None:
    question = question_in(item.text or item.quote, item.quote)
    picked = [each for each in await memories.numbered(turn.user.id, item.numbers) if each.status in RECALLABLE]
    when = item.when if item.when and item.when.has_day else None
    try:
        if picked:
            await _show(turn, picked)
        elif question.seeks is Seeks.HELP:
            turn.reply.tell("help")
        elif question.seeks is Seeks.WAITING:
            awaited = [each for each in await memories.of_types(turn.user.id, [MemoryType.ACTION]) if each.waiting]
            _list(turn, awaited, "nobody_awaited")
        elif when and question.seeks is Seeks.WHAT_WAS_SAID:
            await _said_between(turn, item, question, *past_range(when, turn.words.today))
        elif when and not question.topic:
            await _agenda(turn, *day_range(when, turn.words.today))
        elif question.seeks is Seeks.PLANS and not question.topic:
            await listing.show(turn, "tasks")
        elif question.seeks is Seeks.WISHES and not question.topic:
            await _wishes(turn, item.quote)
        elif question.seeks is Seeks.THOUGHTS and not question.topic:
            await listing.show(turn, "thoughts")
        else:
            await _search(turn, item, question)
    except ImpossibleTime:
        turn.reply.tell("no_such_day")


async def find(turn: Turn, words: str) -> None:
    everything = turn.index.among(ALL_TYPES, RECALLABLE)
    found = await turn.load(*recall.best(turn.index, words, turn.vectors.get(words), everything, MOST_FOUND))
    _list(turn, found)


async def look_up(turn: Turn, words: str) -> bool:
    """A bare "wifi password" is a question too, if a fact plainly holds those words."""
    facts = turn.index.among([MemoryType.KNOWLEDGE], [Status.ACTIVE])
    hits = recall.answers(turn.index, words, {}, facts) if len(words) <= 40 else []
    if found := await turn.load(*(hit.card.id for hit in hits if hit.is_sure)):
        await _show(turn, found)
    return bool(found)


def _hits(turn: Turn, item: Item, allowed: Mask) -> list[recall.Hit]:
    return recall.answers(turn.index, asked_in(item), turn.vectors, allowed)


async def _search(turn: Turn, item: Item, question: Question) -> None:
    """Among what is active, and among the rest if that has nothing or the past is asked for."""
    active = turn.index.among(ALL_TYPES, [Status.ACTIVE])
    found = _hits(turn, item, active)
    warm = [hit for hit in found if not (hit.card.valid_until and hit.card.valid_until <= turn.now)]
    hits = warm
    if not warm or question.wants_history or not warm[0].is_sure:
        cold = _hits(turn, item, turn.index.among(ALL_TYPES, RECALLABLE) & ~active) + found
        cold = [hit for hit in cold if hit.is_sure and hit not in warm]
        # A replaced value never stands in for a current one that only matched less well.
        if cold and (not warm or question.wants_history or cold[0].card.replaced_by is None):
            hits = cold + [hit for hit in warm if hit.is_sure]
    if not (hits and hits[0].is_sure) and (waiting := await _waiting_on(turn, question.topic)):
        _list(turn, waiting)
    elif shown := await turn.load(*(hit.card.id for hit in hits)):
        if not question.wants_history:  # the old words may have been the better match
            latest = [await fact_versions.latest(turn, each) for each in shown]
            shown = list({each.id: each for each in latest if each.status in RECALLABLE}.values()) or shown
        await _show(turn, shown, heading=None if hits[0].is_sure else "closest")
    else:
        turn.reply.tell("not_known")


async def _waiting_on(turn: Turn, topic: str) -> list[Memory]:
    """For "what do I need at the pharmacy": a memory's place or person is not among its words."""
    ids = [
        key
        for kind in (TriggerKind.LOCATION, TriggerKind.PERSON)
        for key, trigger in await memories.triggers(turn.user.id, kind)
        if not trigger.implied and share_found(trigger.words, topic) == 1 and share_found(topic, trigger.words) > 0.5
    ]
    return await turn.load(*ids)


async def _wishes(turn: Turn, asked: str) -> None:
    """Those of the kind that was asked for, with the rest a tap away. All of them, if none is plainly of it."""
    kind, wishes = kind_of_wish(asked), turn.index.cards_of([MemoryType.INTENT], LIVE)
    fitting = [card.id for card in wishes[::-1] if kind and kind.search(fold(card.text))]
    if 0 < len(fitting) < len(wishes):
        _list(turn, await turn.load(*fitting))
        turn.reply.offer(ShowList("list", "wishes").button(f"{turn.words('view_wishes')} {len(wishes)}"))
    else:
        await listing.show(turn, "wishes")


async def _said_between(turn: Turn, item: Item, question: Question, first: date, last: date) -> None:
    start, end = agenda.bounds(first, last, turn.user.zone)
    said_then = np.array([start <= card.said_at < end for card in turn.index.cards], np.bool_)
    allowed = said_then & turn.index.among(ALL_TYPES, RECALLABLE)
    if question.topic:
        ids = [hit.card.id for hit in _hits(turn, item, allowed)]
    else:
        ids = [turn.index.cards[slot].id for slot in np.flatnonzero(allowed)]
    shown = await turn.load(*ids[-listing.PAGE :])
    if shown:
        lines = [wording.with_date_said(memory, turn.words, whole=bool(question.topic)) for memory in shown]
        turn.reply.say(turn.words.listed(lines, len(ids)), *shown)
    else:
        turn.reply.tell("nothing_said_then", days=turn.words.days(first, last))


async def _agenda(turn: Turn, first: date, last: date) -> None:
    words, reminders = turn.words, await memories.of_types(turn.user.id, agenda.REMINDER_TYPES, [Status.ACTIVE])
    due = agenda.between(reminders, first, last, turn.user.zone)
    if first <= words.today <= last:
        listed = {memory.id for _, memory in due}
        due = [
            (each.open.due_at, each)
            for each in reminders
            if each.open and agenda.is_overdue(each) and each.id not in listed
        ] + due
    start, _ = agenda.bounds(first, last, turn.user.zone)
    facts = turn.index.cards_of([MemoryType.KNOWLEDGE], [Status.ACTIVE])
    passing = await turn.load(*[card.id for card in facts if card.valid_until and card.valid_until > start][-3:])
    if shown := due[: listing.PAGE]:
        lines = [agenda.line(memory, words, moment) for moment, memory in shown]
        turn.reply.say(words.listed(lines, len(due)), *(memory for _, memory in shown))
    else:
        turn.reply.tell("nothing_then", days=words.days(first, last))
    if passing:
        _list(turn, passing)


async def _show(turn: Turn, found: list[Memory], heading: str | None = None) -> None:
    words = turn.words
    for memory in found:
        timing = wording.trigger_lines(memory, words) if memory.type in TASK_TYPES and memory.is_live else []
        # "Did I take my pill?"
        if memory.repeats and (last := await occurrences.latest(memory.id)):
            timing.append(words(f"last_{last.outcome}", when=words.when(last.due_at)))
        lines = [words(heading)] if heading and memory is found[0] else []
        turn.reply.say("\n".join([*lines, wording.with_date_said(memory, words), *timing]), memory)
    if len(found) == 1 and await memories.earlier_versions(turn.user.id, [found[0].id]):
        turn.reply.offer(OnMemory("history", found[0].id).button(words("button_history")))


def _list(turn: Turn, found: list[Memory], if_none: str = "nothing_found") -> None:
    if shown := found[: listing.PAGE]:
        lines = [agenda.line(memory, turn.words, whole=len(found) <= MOST_FOUND) for memory in shown]
        turn.reply.say(turn.words.listed(lines, len(found)), *shown)
    else:
        turn.reply.tell(if_none)
