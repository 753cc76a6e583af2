"""From a command's targets to the user's own memories, and asking when there are several."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from domain import day
from domain.buttons import Dismiss, Press
from domain.memory import LIVE, TASK_TYPES, Memory, MemoryType, Status
from domain.user import Asked
from handlers.memories import groups
from handlers.turn import Turn
from handlers.wording import agenda
from handlers.wording import memories as wording
from handlers.work import Work
from storage import memories
from understanding.commands import Search, Selection, Targets
from understanding.keywords import NAMED, share_found
from understanding.when.days import ImpossibleTime

MOST_CHOICES = 6


@dataclass(frozen=True)
class Meant:
    memories: list[Memory]
    is_settled: bool = True  # else they are candidates, to be asked about


async def find(
    turn: Turn, targets: Targets, types: Collection[MemoryType] = TASK_TYPES, statuses: Collection[Status] = LIVE
) -> Meant:
    """`types` and `statuses` bound a search. A number means its memory, whatever that is."""
    match targets:
        case Search(words):
            found = await named(turn, words, types, statuses)
            return Meant(found, is_settled=len(found) == 1)
        case Selection(group=name) if name:
            members = await turn.load(*await groups.open_in(turn, await groups.named(turn, name), name))
            return Meant([each for each in members if each.number not in targets.sparing])
        case Selection():
            found = _selected(turn, targets, await memories.of_types(turn.user.id, agenda.REMINDER_TYPES, statuses))
            return Meant(found, is_settled=len(found) == 1 or not targets.means_one)
        case _:
            found = await memories.numbered(turn.user.id, targets)
            for number in sorted(set(targets) - {memory.number for memory in found}):
                turn.reply.tell("no_such_number", number=number)
            return Meant(found)


async def named(
    turn: Turn, words: str, types: Collection[MemoryType], statuses: Collection[Status] = LIVE
) -> list[Memory]:
    """Those that fit the words best. What a memory is about counts before what it hangs on."""
    alike = await turn.load(*turn.index.sharing_words(words, types=types, statuses=statuses, limit=30))
    candidates = [each for each in alike if each.status in statuses]
    fits = {each.id: (share_found(words, each.text), share_found(words, each.all_words)) for each in candidates}
    best = max((fit for fit in fits.values() if fit[1] >= NAMED), default=None)
    return sorted((each for each in candidates if fits[each.id] == best), key=lambda each: each.id)


def _selected(work: Work, selection: Selection, reminders: list[Memory]) -> list[Memory]:
    period, zone, now = selection.period, work.user.zone, work.now
    reminders = [
        each
        for each in reminders
        if not (
            each.number in selection.sparing
            or (each.is_only_listed and each.is_live)
            or day.has_passed(each, zone, now)
        )
    ]
    if selection.overdue:
        reminders = [each for each in reminders if day.has_slipped(each, zone, now)]
    if period is None:
        return reminders
    try:
        start, end = period.bounds(work.words.today, zone)
    except ImpossibleTime:
        return []
    return [
        memory
        for moment, memory in day.between(reminders, start, end, zone)
        # A warning today does not make tomorrow's flight one of today's things.
        if period.fits_the_clock(moment.astimezone(zone).time()) and (wording.event_at(memory) or moment) < end
    ]


def ask_which(work: Work, candidates: list[Memory], press: Callable[[Memory], Press], key: str = "which") -> None:
    words, shown = work.words, candidates[:MOST_CHOICES]
    lines = words.listed([agenda.line(memory, words) for memory in shown], len(candidates))
    work.reply.say(f"{words(key)}\n{lines}", *shown)
    options = [(each.id, press(each)) for each in shown]
    for memory, (_, option) in zip(shown, options, strict=True):
        name = wording.name(memory) if memory.party else wording.shortened(memory.text, 24)
        work.reply.offer(option.button(f"#{memory.number} {name}"))
    work.reply.offer(Dismiss().button(words("button_neither")))
    work.reply.ask(Asked.WHICH, options)
