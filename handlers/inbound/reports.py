"""What the user reports: being somewhere, being with someone, or something being over."""

from domain.memory import TASK_TYPES, Memory, Reason, Trigger, TriggerKind
from handlers.account import settings
from handlers.memories import completion, references
from handlers.triggers import location, people, ringing, sequences, wishes
from handlers.turn import Turn
from storage import memories
from understanding.activities import is_that_task
from understanding.commands import Report
from understanding.when.zones import zone_of_place


async def report(turn: Turn, told: Report) -> None:
    """What waits in the same words is set off too, since the reader is shown only a few memories."""
    said_before, rang_before = turn.reply.text, set(turn.set_off)
    if told.kind is TriggerKind.PERSON:
        await people.met(turn, told.words, may_be_misheard=not told.sets_off)
    elif told.kind is TriggerKind.SEQUENCE:
        await _activity_over(turn, told)
    else:
        if zone := None if told.leaving else zone_of_place(told.words):
            await settings.travel(turn, zone)
        await location.reported(turn, told.words, leaving=told.leaving)
        if not told.leaving:
            await wishes.at(turn, told.words, Reason.PROMPTED, told.sets_off)
    for memory, trigger in await _named(turn, told):
        await ringing.ring(turn, memory, trigger, Reason.PROMPTED, undoable=trigger.kind is TriggerKind.SEQUENCE)
        if trigger.kind is TriggerKind.PERSON:  # the reader has seen who it is, under whatever name
            await people.met(turn, trigger.words)
    if turn.reply.text == said_before and turn.set_off == rang_before:
        turn.reply.silent = not said_before
        turn.reply.tell("nothing_waits")


async def _named(turn: Turn, told: Report) -> list[tuple[Memory, Trigger]]:
    """The reader may have seen a place in what was set as an activity: "at the gym" meets "once I get to the gym"."""
    found = []
    for memory in await memories.numbered(turn.user.id, told.sets_off):
        armed = [each for each in memory.triggers if each.kind is not TriggerKind.TIME and each.armed]
        if memory.is_live and armed and (memory.conditions or any(each.kind is told.kind for each in armed)):
            found.append((memory, next((each for each in armed if each.kind is told.kind), armed[0])))
    return found


async def _activity_over(turn: Turn, told: Report) -> None:
    """Closes the task that was the activity, and releases what follows it."""
    followers = await sequences.followers_of(turn, told.words)
    waiting = [*followers, *await _named(turn, told)]
    named = [
        each for each in await references.named(turn, told.words, TASK_TYPES) if is_that_task(told.words, each.text)
    ]
    tasks = {each.id: each for each in [*named, *await turn.load(*(each.follows or 0 for _, each in waiting))]}
    closable = [each for key, each in tasks.items() if each.is_live and all(key != memory.id for memory, _ in waiting)]
    if len(closable) == 1:
        await completion.complete(turn, closable[0])
    await sequences.release(turn, followers)
