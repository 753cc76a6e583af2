"""What was done and when, from the occurrences; and a run of readings."""

from datetime import datetime

from domain import courses
from domain.history import Entry
from domain.memory import RECALLABLE, Memory, MemoryType, Outcome
from handlers.search import recall
from handlers.turn import Turn
from handlers.wording import memories as wording
from handlers.wording.words import Words
from handlers.work import Work
from storage import history
from storage.cards import Card
from understanding.commands import Ask
from understanding.keywords import share_found
from understanding.recall import readings
from understanding.recall.clues import Clues
from understanding.when.period import Period

MOST_DONE, MOST_ENTRIES, LATEST, MOST_READINGS = 30, 21, 3, 60

Bounds = tuple[datetime, datetime]


def bounds(work: Work, period: Period | None) -> Bounds | None:
    return period.bounds(work.words.today, work.user.zone, past=True) if period else None


def _line(memory: Memory, entry: Entry, words: Words) -> str:
    due, answered = entry.due_at, entry.answered_at
    line = words(f"history_{entry.outcome}", when=words.when(due))
    if answered and entry.outcome is Outcome.DONE:
        is_same_day = words.day_of(answered) == words.day_of(due)
        line = words(
            "history_done_at", when=words.when(due), at=words.time(answered) if is_same_day else words.when(answered)
        )
        line = words("history_done", when=words.when(answered)) if not memory.repeats or due == answered else line
    return " · ".join(filter(None, [line, courses.dose_on(memory, due.astimezone(words.zone).date()), entry.by]))


async def lines(work: Work, memory: Memory, within: Bounds | None = None, most: int = LATEST) -> list[str]:
    """The latest first. The last time that it was done is always among them."""
    words, entries = work.words, (await history.of([memory.id])).get(memory.id, [])[::-1]
    if not memory.repeats:  # its earlier rings were only put off
        entries = [each for each in entries if each.outcome is not Outcome.PASSED]
    if memory.passes:
        entries = [each for each in entries if each.outcome in (Outcome.DONE, Outcome.SKIPPED)]
    asked = (
        [each for each in entries if within[0] <= each.due_at < within[1] or within[0] <= each.at < within[1]]
        if within
        else []
    )
    shown = asked[:MOST_ENTRIES] or entries[:most]
    last_done = next((each for each in entries if each.outcome is Outcome.DONE), None)
    found = [_line(memory, each, words) for each in shown]
    if len(asked) > len(shown):
        found.append(words("and_more", n=len(asked) - len(shown)))
    if last_done and not any(each.outcome is Outcome.DONE for each in shown):
        found.append(_line(memory, last_done, words))
    return found


async def done_in(work: Work, period: Period) -> None:
    words, (start, end) = work.words, period.bounds(work.words.today, work.user.zone, past=True)
    done = await history.done_between(work.user.id, start, end)
    latest = sorted(done, key=lambda key: max(each.at for each in done[key]))
    shown = [each for each in await work.load(*latest[-MOST_DONE:]) if each.status in RECALLABLE]
    first, last = period.days(words.today, past=True)
    days = words.days(first, min(last, max(first, words.today)))
    if not shown:
        work.reply.tell("nothing_done", days=days)
        return

    def line(memory: Memory) -> str:
        entries = done[memory.id]
        when = words.when(max(each.at for each in entries))
        label = wording.answered(memory, words.joined(list({each.by: None for each in entries if each.by})))
        return words("done_once" if len(entries) == 1 else "done_times", label=label, when=when, n=len(entries))

    work.reply.say(f"{words('done_heading', days=days)}\n{words.listed(list(map(line, shown)), len(done))}", *shown)


def _is_the_same_run(card: Card, like: Card, measure: str | None, topic: str) -> bool:
    if not readings.has_a_figure(card.text):
        return False
    if measure is None:
        return share_found(topic, card.text) >= 0.5
    return readings.measure_of(card.text) == measure and _is_the_same_person(card.text, like.text)


def _is_the_same_person(one: str, other: str) -> bool:
    theirs = [Clues.of(each) for each in (one, other)]
    return any(
        each.has_the_people(text) for each, text in zip(theirs, (other, one), strict=True) if each.names_someone
    ) or not any(each.names_someone for each in theirs)


async def run_of(turn: Turn, like: Memory, topic: str = "") -> list[Memory]:
    """The readings that go with that one, the oldest first."""
    card, measure = turn.index.card(like.id), readings.measure_of(like.text)
    facts = turn.index.cards_of([MemoryType.KNOWLEDGE], RECALLABLE)
    if measure is None:
        alike = turn.index.sharing_words(topic, types=[MemoryType.KNOWLEDGE], statuses=RECALLABLE, limit=1000)
        facts = list(map(turn.index.card, alike))
    run = {each.id: each for each in (card, *facts) if each is card or _is_the_same_run(each, card, measure, topic)}
    return await turn.load(*sorted(run, key=lambda key: (run[key].said_at, key))[-2 * MOST_READINGS :])


async def first_reading(turn: Turn, question: Ask) -> Memory | None:
    """The newest of the measure that the question names, and of its person."""
    measure = readings.measure_named(question.quote)
    facts = turn.index.cards_of([MemoryType.KNOWLEDGE], RECALLABLE)[::-1] if measure else []
    of_it = [each for each in facts if readings.measure_of(each.text) == measure]
    clues = Clues.of(question.quote)
    theirs = [each for each in of_it if recall.is_about_whom_it_asks(clues, each.text)]
    theirs.sort(key=lambda each: share_found(question.topic, each.text), reverse=True)
    return next(iter(await turn.load(*(each.id for each in theirs[:1]))), None)


def say_run(work: Work, run: list[Memory], within: Bounds | None = None, *, newest_first: bool = False) -> None:
    """A reading that came out the same twice is listed twice."""
    words = work.words
    told = sorted(((said.said_at, memory) for memory in run for said in memory.evidence), key=lambda pair: pair[0])
    told = [pair for pair in told if within and within[0] <= pair[0] < within[1]] or told
    shown = told[-MOST_READINGS:][:: -1 if newest_first else 1]
    found = [f"{words.when(at)} · {wording.label(memory)}" for at, memory in shown]
    more = [words("more_readings")] * (len(told) > len(shown))
    work.reply.say("\n".join([*found, *more]), *(memory for _, memory in shown))
