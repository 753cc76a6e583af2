"""Which memory the user means: by number, by position, by name, by day, or the one just spoken of."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from datetime import timedelta

from domain.buttons import Dismiss, Press
from domain.memory import TASK_TYPES, Memory, MemoryType, Status
from domain.user import Asked
from handlers.turn import Turn
from handlers.wording import agenda
from handlers.wording import memories as wording
from handlers.work import Work
from storage import memories, outbox
from understanding.builtin.clause import Clause
from understanding.builtin.cues import cue
from understanding.keywords import is_specific, share_found
from understanding.reading import Act, Item
from understanding.text import fold
from understanding.when.days import ImpossibleTime, day_range
from understanding.when.resolve import resolve

NAMED = 0.7  # the share of the user's words that a memory must hold: nothing is closed on a guess
MOST_CHOICES = 6
STILL_TALKING = timedelta(hours=1)  # for how long "that one" is the thing in Kept's last reply


@dataclass(frozen=True)
class Meant:
    memories: list[Memory] = field(default_factory=list)
    is_settled: bool = True  # else they are candidates, to be asked about
    is_named: bool = True  # else it was left to context


async def find(turn: Turn, item: Item, types: Collection[MemoryType] = TASK_TYPES) -> Meant:
    if item.numbers:
        found = await memories.numbered(turn.user.id, item.numbers)
        # Numbers from a model are its pick, and several of them are its doubt.
        return Meant(found, is_settled=len(found) < 2 or "#" in item.quote or not turn.reader)
    if item.ordinal:
        shown = await _quoted(turn) or await _last_shown(turn)
        at = item.ordinal - 1 if item.ordinal > 0 else item.ordinal
        return Meant(shown[at:][:1])
    if is_specific(item.text):
        return await _by_name(turn, item, types)
    if item.act is Act.CANCEL and (item.when or item.everything):
        found = _on_the_day(turn, item, await memories.of_types(turn.user.id, agenda.REMINDER_TYPES))
        return Meant(found, is_settled=len(found) == 1 and not item.everything)
    return await _by_context(turn, item)


def describing(memory: Memory) -> str:
    return " ".join([memory.text, memory.evidence[0].quote, *memory.people])


async def named(turn: Turn, words: str, types: Collection[MemoryType]) -> list[Memory]:
    """Those that fit the words best. What a memory is about counts before what it hangs on."""
    candidates = [
        each for each in await turn.load(*turn.index.sharing_words(words, types=types, limit=30)) if each.is_live
    ]
    fits = {each.id: (share_found(words, each.text), share_found(words, describing(each))) for each in candidates}
    best = max((fit for fit in fits.values() if fit[1] >= NAMED), default=None)
    return sorted((each for each in candidates if fits[each.id] == best), key=lambda each: each.id)


async def _by_name(turn: Turn, item: Item, types: Collection[MemoryType]) -> Meant:
    found = await named(turn, item.text, types)
    if item.act is Act.CANCEL:
        found = [memory for memory in found if memory.type in TASK_TYPES] or found
    if item.act in (Act.CANCEL, Act.SKIP) and item.when:
        # With nothing of that name on that day, "clear the gutters Sunday" is a new task.
        found = _on_the_day(turn, item, found) or [each for each in found if each.repeats or not item.otherwise]
    exact = [memory for memory in found if memory.type in TASK_TYPES and share_found(memory.text, item.text) == 1]
    found = exact or found
    if len(found) > 1 and item.act is not Act.CANCEL:
        in_view = {memory.id for memory in await _quoted(turn)} or set(turn.user.dialogue.pinged)
        ringing = [memory for memory in found if memory.id in in_view and memory.open]
        found = ringing if len(ringing) == 1 else found
    return Meant(found, is_settled=len(found) == 1)


def _on_the_day(turn: Turn, item: Item, candidates: list[Memory]) -> list[Memory]:
    if item.when is None:
        return candidates
    try:
        first, last = day_range(item.when, turn.words.today)
    except ImpossibleTime:
        return []
    due = agenda.between(candidates, first, last, turn.user.zone)
    if item.when.clocks:
        exactly = resolve(item.when, turn.event.sent_at, turn.user.zone).first
        due = [(moment, memory) for moment, memory in due if moment == exactly]
    return list({memory.id: memory for _, memory in due}.values())


async def _quoted(turn: Turn) -> list[Memory]:
    event = turn.event
    if event.reply_to is None:
        return []
    if sent := await outbox.sent_as(event.address, event.reply_to):
        return await turn.load(*sent.memory_ids)
    return await memories.made_by(turn.user.id, event.key_of(event.reply_to))


async def _last_shown(work: Work) -> list[Memory]:
    dialogue = work.user.dialogue
    return await work.load(*(dialogue.pinged if dialogue.ping_came_last else dialogue.focus))


async def still_ringing(work: Work) -> list[Memory]:
    """Those in the last ping that have had no answer."""
    return [memory for memory in await work.load(*work.user.dialogue.pinged) if memory.open]


async def _by_context(turn: Turn, item: Item) -> Meant:
    dialogue = turn.user.dialogue
    ringing = await still_ringing(turn)
    is_talking = dialogue.focus_at is not None and turn.now - dialogue.focus_at <= STILL_TALKING
    in_focus = [memory for memory in await turn.load(*dialogue.focus) if memory.is_live] if is_talking else []
    is_asked = dialogue.question is not None and dialogue.question.about is Asked.WHEN
    if quoted := await _quoted(turn):
        found = [memory for memory in quoted if memory.open] or quoted
    elif item.act is Act.DONE:
        # 好了 straight after a receipt may only mean "fine", so without a ping it is asked about.
        if not ringing:
            with_its_verb = await turn.load(
                *turn.index.sharing_words(item.new_text, types=TASK_TYPES, limit=MOST_CHOICES)
            )
            candidates = with_its_verb or [each for each in in_focus if each.type in TASK_TYPES]
            return Meant(sorted(candidates, key=lambda each: each.id), is_settled=False, is_named=False)
        if doubts := await _doubts(turn, item, ringing):
            return Meant(doubts, is_settled=False, is_named=False)
        found = ringing
    elif is_asked and dialogue.question:
        found = await turn.load(*dialogue.question.memory_ids)
    elif (
        item.act in (Act.SNOOZE, Act.SKIP)
        and ringing
        and (dialogue.ping_came_last or item.when is None or item.when.delay)
    ):
        found = ringing
    else:
        found = (await _last_shown(turn) if dialogue.ping_came_last else in_focus) or ringing
    if len(found) > 1 and item.act is Act.DONE:
        # "Took it" rules out "call the bank", but not a bare "blood pressure pill".
        fitting = [each for each in found if share_found(item.new_text or item.text, each.text)]
        found = (
            fitting if fitting and all(each in fitting or Clause(each.text).has("task") for each in found) else found
        )
    return Meant(found, is_settled=len(found) == 1 or item.everything or item.act is Act.SNOOZE, is_named=False)


async def _doubts(turn: Turn, item: Item, ringing: list[Memory]) -> list[Memory]:
    """What to ask about when the reply's verb is not the ping's: 吃啦 is no answer to 给闺女打电话."""
    if (match := cue("done_verb").match(fold(item.quote))) is None:
        return []
    verb = match["verb"]

    def has_it(text: str) -> bool:
        return verb in fold(text) or share_found(verb, text) == 1

    if any(has_it(each.text) for each in ringing):
        return []
    tasks = turn.index.cards_of([MemoryType.ACTION], [Status.ACTIVE])
    others = await turn.load(*[card.id for card in tasks if has_it(card.text)][-3:])
    is_fresh = turn.now - (turn.user.dialogue.pinged_at or turn.now) < STILL_TALKING
    has_own_verb = all(Clause(each.text).has("task") for each in ringing)
    return [*others, *ringing] if others or (has_own_verb and not is_fresh) else []


def say_none(work: Work, item: Item, meant: Meant) -> None:
    if item.numbers:
        work.reply.tell("no_such_number", number=item.numbers[0])
    else:
        work.reply.tell("no_match" if meant.is_named else "nothing_to_answer")


def ask_which(work: Work, candidates: list[Memory], press: Callable[[Memory], Press], key: str = "which") -> None:
    words, shown = work.words, candidates[:MOST_CHOICES]
    lines = words.listed([agenda.line(memory, words) for memory in shown], len(candidates))
    work.reply.say(f"{words(key)}\n{lines}", *shown)
    for each in shown:
        work.reply.offer(press(each).button(f"#{each.number} {wording.shortened(each.text, 24)}"))
    work.reply.offer(Dismiss().button(words("button_neither")))
    work.reply.ask(Asked.WHICH, {each.id: press(each) for each in shown})
