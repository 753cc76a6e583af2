"""Questions. An answer is the memories themselves, with their numbers and the day they were said."""

import numpy as np

from domain.buttons import OnMemory, ShowList
from domain.memory import ALL_TYPES, LIVE, RECALLABLE, TASK_TYPES, Memory, MemoryType, Status, TriggerKind
from handlers.account import settings_page
from handlers.answers import checklist, days, history, listing
from handlers.memories import fact_versions, groups, references, whose
from handlers.search import recall
from handlers.search.index import Mask
from handlers.triggers import calendar
from handlers.turn import Turn
from handlers.wording import agenda
from handlers.wording import memories as wording
from storage import memories
from understanding.commands import Ask, Seeks
from understanding.keywords import NAMED, share_found
from understanding.recall import readings
from understanding.recall.clues import kind_of_wish
from understanding.text import fold
from understanding.when.days import ImpossibleTime
from understanding.when.period import Period

MOST_FOUND = 5
_ANY_QUESTION = Ask()


def asked_in(question: Ask) -> str:
    """The words to search by: the whole question, unless it names a time, which no memory's words would hold."""
    return question.topic if question.topic and (question.period or question.kind is Seeks.SAID) else question.quote


async def answer(turn: Turn, question: Ask) -> None:
    picked = await _numbered(turn, question.answers)
    try:
        match question.kind:
            case Seeks.HELP:
                turn.reply.tell("room_help" if turn.user.room else "help")
            case Seeks.AGENDA if question.period:
                await days.show_period(turn, question.period)
            case Seeks.SETTINGS:
                await settings_page.show(turn)
            case Seeks.HISTORY if question.period and not (picked or question.topic or question.leans_to):
                await history.done_in(turn, question.period)
            case Seeks.READINGS if like := await history.first_reading(turn, question):
                await _show(turn, [like], question)
            case Seeks.OVERDUE:
                await listing.show(turn, "overdue")
            case Seeks.GROUP if await checklist.show_named(turn, question.topic):
                pass
            case Seeks.GROUP if not question.topic:
                await listing.show(turn, "tasks")
            case Seeks.CHOICE:
                await _choices(turn, question, picked)
            case Seeks.SAID if question.period:
                await _said_in(turn, question, question.period)
            case _ if picked:
                earlier = await _earlier_values(turn, picked) if question.kind is Seeks.EARLIER else []
                await _show(turn, picked + earlier, question)
            case Seeks.AGENDA:
                await listing.show(turn, "tasks")
            case Seeks.WAITING:
                awaited = [each for each in await memories.of_types(turn.user.id, [MemoryType.ACTION]) if each.waiting]
                _list(turn, awaited, "nobody_awaited")
            case Seeks.WISHES:
                await _wishes(turn, question.quote)
            case Seeks.THOUGHTS if not question.topic:
                await listing.show(turn, "thoughts")
            case _:
                await _search(turn, question)
    except ImpossibleTime:
        turn.reply.tell("no_such_day")


async def _numbered(turn: Turn, numbers: tuple[int, ...]) -> list[Memory]:
    found = await memories.numbered(turn.user.id, numbers[:MOST_FOUND]) if numbers else []
    return sorted(
        (each for each in found if each.status in RECALLABLE), key=lambda each: numbers.index(each.number or 0)
    )


async def _earlier_values(turn: Turn, facts: list[Memory]) -> list[Memory]:
    return (await memories.earlier_versions(turn.user.id, [each.id for each in facts]))[:MOST_FOUND]


async def find(turn: Turn, words: str) -> None:
    everything = turn.index.among(ALL_TYPES, RECALLABLE)
    found = await turn.load(*recall.best(turn.index, words, turn.vectors.get(words), everything, MOST_FOUND))
    _list(turn, found)
    for best in found[:1]:
        turn.show_original(best)


async def look_up(turn: Turn, words: str) -> bool:
    """A bare "wifi password" is a question too, if a fact plainly holds those words."""
    facts = turn.index.among([MemoryType.KNOWLEDGE], [Status.ACTIVE])
    hits = recall.answers(turn.index, words, {}, facts) if len(words) <= 40 else []
    if found := await turn.load(*(hit.card.id for hit in hits if hit.is_sure)):
        await _show(turn, found)
    return bool(found)


def _hits(turn: Turn, question: Ask, allowed: Mask) -> list[recall.Hit]:
    hits = recall.answers(turn.index, asked_in(question), turn.vectors, allowed)
    return [hit for hit in hits if hit.card.number not in question.ruled_out]


async def _search(turn: Turn, question: Ask) -> None:
    """Among what is active, and among the rest if that has nothing or the past is asked for."""
    wants_earlier = question.kind is Seeks.EARLIER
    active = turn.index.among(ALL_TYPES, [Status.ACTIVE])
    found = _hits(turn, question, active)
    warm = [hit for hit in found if not (hit.card.valid_until and hit.card.valid_until <= turn.now)]
    hits = warm
    if not warm or wants_earlier or not warm[0].is_sure:
        cold = _hits(turn, question, turn.index.among(ALL_TYPES, RECALLABLE) & ~active) + found
        cold = [hit for hit in cold if hit.is_sure and hit not in warm]
        # A replaced value never stands in for a current one that only matched less well.
        if cold and (not warm or wants_earlier or cold[0].card.replaced_by is None):
            hits = cold + [hit for hit in warm if hit.is_sure]
    if not (hits and hits[0].is_sure) and (
        booked := await calendar.asked_about(turn, question.topic or question.quote)
    ):
        turn.reply.say("\n".join(agenda.booked(each, turn.words, with_day=True) for each in booked))
        turn.reply.is_digest = True
    elif not (hits and hits[0].is_sure) and (waiting := await _waiting_on(turn, question)):
        _list(turn, waiting)
    elif not (hits and (hits[0].is_sure or hits[0].card.part_of)) and (
        head := await groups.spoken_of_in(turn, question.quote)
    ):
        await checklist.show(turn, head)
    elif not (hits and hits[0].is_sure) and (leaned := await _leaned_to(turn, question)):
        # Unsure either way, so one allergy must not hide the other.
        leaned += [each for each in await _alike_facts(turn, question) if each.number not in question.leans_to]
        await _show(turn, leaned[: recall.MOST_ANSWERS], question, heading="closest")
    elif shown := await turn.load(*(hit.card.id for hit in hits)):
        if not wants_earlier:  # the old words may have been the better match
            latest = [await fact_versions.latest(turn, each) for each in shown]
            shown = list({each.id: each for each in latest if each.status in RECALLABLE}.values()) or shown
        # Facts that hold together, such as two allergies, each have all the words that were asked about.
        also = [each for each in await _leaned_to(turn, question) if share_found(question.topic, each.text) == 1]
        also += await _alike_facts(turn, question) if hits[0].is_sure and question.leans_to else []
        also = list({each.id: each for each in also}.values())
        shown += [each for each in also if each.id not in {memory.id for memory in shown}]
        await _show(turn, shown, question, heading=None if hits[0].is_sure else "closest")
    elif like := await history.first_reading(turn, question):
        await _show(turn, [like], question)
    elif question.kind is Seeks.HISTORY and (
        done := await references.named(turn, question.topic, TASK_TYPES, RECALLABLE)
    ):
        await _show(turn, done[::-1][:MOST_FOUND], question)
    else:
        turn.reply.tell("not_known")


async def _alike_facts(turn: Turn, question: Ask) -> list[Memory]:
    facts = turn.index.among([MemoryType.KNOWLEDGE], [Status.ACTIVE])
    near = await turn.load(*recall.best(turn.index, question.topic, None, facts, recall.MOST_ANSWERS))
    return [each for each in near if _has_it_all(turn, question, each)]


def _has_it_all(turn: Turn, question: Ask, fact: Memory) -> bool:
    may_answer = fact.number not in question.ruled_out and recall.may_answer(question.quote, turn.index.card(fact.id))
    return may_answer and share_found(question.topic, fact.text) == 1


async def _leaned_to(turn: Turn, question: Ask) -> list[Memory]:
    """The reader leans to something even among memories that are all beside the point, so search has a say."""
    found = await _numbered(turn, question.leans_to)
    near = recall.near(turn.index, asked_in(question), turn.vectors, [each.id for each in found])
    near |= {each.id for each in found if question.topic and share_found(question.topic, each.text) >= NAMED}
    return [each for each in found if each.id in near and recall.may_answer(question.quote, turn.index.card(each.id))]


async def _waiting_on(turn: Turn, question: Ask) -> list[Memory]:
    """For "what do I need at the pharmacy": a memory's place or person is not among its words."""
    ids = [
        key
        for kind in (TriggerKind.LOCATION, TriggerKind.PERSON)
        for key, trigger in await memories.triggers(turn.user.id, kind)
        if not trigger.implied
        and share_found(trigger.words, question.topic or question.quote) == 1
        and (not question.topic or share_found(question.topic, trigger.words) > 0.5)
    ]
    return await turn.load(*ids)


async def _choices(turn: Turn, question: Ask, picked: list[Memory]) -> None:
    """The wishes that would answer an open question: those that the reader picked, or else those of its kind."""
    kind, wishes = kind_of_wish(question.quote), turn.index.cards_of([MemoryType.INTENT], LIVE)
    unseen = (each for each in wishes[::-1] if each.number not in question.ruled_out)
    fitting = picked or await turn.load(
        *[each.id for each in unseen if kind and kind.search(fold(each.text))][:MOST_FOUND]
    )
    waiting = await _waiting_on(turn, question)  # "what should I do at the pharmacy?"
    _list(turn, waiting or [each for each in fitting if each.is_live], "no_wish_fits")
    if len(wishes) > len(fitting):
        turn.reply.offer(ShowList("list", "wishes").button(f"{turn.words('view_wishes')} {len(wishes)}"))


async def _wishes(turn: Turn, asked: str) -> None:
    """Those of the kind that was asked for, with the rest a tap away. All of them, if none is plainly of it."""
    kind, wishes = kind_of_wish(asked), turn.index.cards_of([MemoryType.INTENT], LIVE)
    fitting = [card.id for card in wishes[::-1] if kind and kind.search(fold(card.text))]
    if 0 < len(fitting) < len(wishes):
        _list(turn, await turn.load(*fitting))
        turn.reply.offer(ShowList("list", "wishes").button(f"{turn.words('view_wishes')} {len(wishes)}"))
    else:
        await listing.show(turn, "wishes")


async def _said_in(turn: Turn, question: Ask, period: Period) -> None:
    first, last = period.days(turn.words.today, past=True)
    start, end = period.bounds(turn.words.today, turn.user.zone, past=True)
    said_then = np.array([start <= card.said_at < end for card in turn.index.cards], np.bool_)
    allowed = said_then & turn.index.among(ALL_TYPES, RECALLABLE)
    if question.topic:
        ids = [hit.card.id for hit in _hits(turn, question, allowed)]
    else:
        ids = [turn.index.cards[slot].id for slot in np.flatnonzero(allowed)]
    shown = await turn.load(*ids[-listing.PAGE :])
    if shown:
        lines = [wording.with_date_said(memory, turn.words, whole=bool(question.topic)) for memory in shown]
        turn.reply.say(turn.words.listed(lines, len(ids)), *shown)
    else:
        turn.reply.tell("nothing_said_then", days=turn.words.days(first, last))


async def earlier(turn: Turn, fact: Memory) -> None:
    if (
        readings.measure_of(fact.text)
        and fact.status in RECALLABLE
        and len(run := await history.run_of(turn, fact)) > 1
    ):
        history.say_run(turn, run)
    else:
        await fact_versions.history(turn, fact)


async def _show_readings(turn: Turn, found: list[Memory], question: Ask) -> bool:
    """False if what was found is no part of a run."""
    is_asked_for = question.kind is Seeks.READINGS
    if found[0].type is not MemoryType.KNOWLEDGE or not (is_asked_for or readings.measure_of(found[0].text)):
        return False
    run = await history.run_of(turn, found[0], question.topic or question.quote)
    if is_asked_for:
        others = [each for each in found if each.number in question.answers] + await _earlier_values(turn, run)
        run = list({each.id: each for each in (*run, *others)}.values())
    if len(run) < 2:
        return False
    if question.kind is Seeks.FACT and readings.asks_for_the_latest(question.quote):
        turn.reply.say(wording.with_date_said(run[-1], turn.words), run[-1])
        turn.reply.offer(OnMemory("history", run[-1].id).button(turn.words("button_history")))
    else:
        history.say_run(turn, run, history.bounds(turn, question.period), newest_first=not is_asked_for)
    return True


async def _their_own(turn: Turn, found: list[Memory], question: Ask) -> list[Memory]:
    if own := whose.without_others(turn, found, question.quote):
        return own
    alike = await references.named(turn, question.topic or found[0].text, [found[0].type])
    return whose.without_others(turn, alike, question.quote)[:MOST_FOUND]


async def _show(turn: Turn, found: list[Memory], question: Ask = _ANY_QUESTION, heading: str | None = None) -> None:
    words, is_history = turn.words, question.kind is Seeks.HISTORY
    if is_history or found[0].type is MemoryType.KNOWLEDGE:
        found = await _their_own(turn, found, question)
    if not found:
        turn.reply.tell("not_known")
        return
    if await _show_readings(turn, found, question):
        return
    if found[0].gathers and not is_history:
        turn.reply.shown.append(found[0].id)
        await checklist.show(turn, found[0])
        return
    if is_history and all(each.type is MemoryType.KNOWLEDGE for each in found):
        found = sorted(found, key=lambda each: each.said_at, reverse=True)
    for memory in found:
        timing = wording.trigger_lines(memory, words) if memory.type in TASK_TYPES and memory.is_live else []
        if memory.type in TASK_TYPES:  # "Did I take my pill?"
            past = await history.lines(
                turn, memory, history.bounds(turn, question.period), history.LATEST if is_history else 1
            )
            timing = [*(past or [words("history_none")] * memory.is_live), *timing] if is_history else [*timing, *past]
        lines = [words(heading)] if heading and memory is found[0] else []
        turn.reply.say("\n".join([*lines, wording.with_date_said(memory, words), *timing]), memory)
    turn.show_original(found[0])
    if len(found) == 1 and await memories.earlier_versions(turn.user.id, [found[0].id]):
        turn.reply.offer(OnMemory("history", found[0].id).button(words("button_history")))


def _list(turn: Turn, found: list[Memory], if_none: str = "nothing_found") -> None:
    if shown := found[: listing.PAGE]:
        lines = [agenda.line(memory, turn.words, whole=len(found) <= MOST_FOUND) for memory in shown]
        turn.reply.say(turn.words.listed(lines, len(found)), *shown)
    else:
        turn.reply.tell(if_none)
