"""Questions. An answer is the memories themselves, with their numbers and the day they were said."""

from domain.memory import Memory, MemoryType
from handlers import agenda, listing, targets
from handlers.turn import Turn
from handlers.wording import memories as wording
from storage import memories
from understanding.builtin.questions import Question, Seeks, question_in
from understanding.keywords import share_found
from understanding.reading import Item
from understanding.when.days import ImpossibleTime, day_range
from understanding.when.phrase import When

MOST_ANSWERS = 3
MOST_FOUND = 5


async def answer(turn: Turn, item: Item) -> None:
    question = question_in(item.text or item.quote)
    if item.numbers:
        _show(turn, [memory for memory in await memories.numbered(turn.user.id, item.numbers) if memory.is_live])
    elif question.seeks is Seeks.WAITING:
        awaited = [each for each in await memories.of_types(turn.user.id, [MemoryType.ACTION]) if each.waiting]
        _list(turn, awaited, "nobody_awaited")
    elif item.when and item.when.has_day and not question.topic:
        await _agenda(turn, item.when)
    elif question.seeks is Seeks.PLANS and not question.topic:
        await listing.show(turn, "tasks")
    elif question.seeks is Seeks.WISHES and not question.topic:
        await listing.show(turn, "wishes")
    else:
        _show(turn, await _by_keyword(turn, question))


async def find(turn: Turn, words: str) -> None:
    _list(turn, await turn.load(*turn.shelf.sharing_words(words, limit=MOST_FOUND)))


async def _by_keyword(turn: Turn, question: Question) -> list[Memory]:
    found = await turn.load(*turn.shelf.sharing_words(question.topic, limit=MOST_ANSWERS))
    return [memory for memory in found if share_found(question.topic, targets.describing(memory)) >= 0.5]


async def _agenda(turn: Turn, when: When) -> None:
    words = turn.words
    try:
        first, last = day_range(when, words.today)
    except ImpossibleTime:
        turn.tell("no_such_day")
        return
    reminders = await memories.of_types(turn.user.id, agenda.REMINDER_TYPES)
    due = agenda.between(reminders, first, last, turn.user.zone)
    if first <= words.today <= last:
        listed = {memory.id for _, memory in due}
        due = [(each.open.due_at, each) for each in reminders if each.open and each.id not in listed] + due
    if not due:
        days = (
            words.day(first) if first == last else words("day_span", first=words.dated(first), last=words.dated(last))
        )
        turn.tell("nothing_then", days=days)
        return
    shown, left = due[: listing.PAGE], len(due) - listing.PAGE
    lines = [agenda.line(memory, words, moment) for moment, memory in shown]
    turn.say("\n".join([*lines, *([words("and_more", n=left)] if left > 0 else [])]), *(memory for _, memory in shown))


def _show(turn: Turn, found: list[Memory]) -> None:
    for memory in found:
        turn.say(
            "\n".join([wording.with_date_said(memory, turn.words), *wording.trigger_lines(memory, turn.words)]), memory
        )
    if not found:
        turn.tell("not_known")


def _list(turn: Turn, found: list[Memory], if_none: str = "nothing_found") -> None:
    if found:
        turn.say("\n".join(agenda.line(memory, turn.words) for memory in found[: listing.PAGE]), *found[: listing.PAGE])
    else:
        turn.tell(if_none)
