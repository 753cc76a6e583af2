"""What the user reports: being somewhere, being with someone, or something being over."""

from domain.memory import TASK_TYPES, TriggerKind
from handlers.account import settings
from handlers.memories import completion, references
from handlers.triggers import location, people, sequences
from handlers.turn import Turn
from understanding.activities import is_that_task
from understanding.reading import Item
from understanding.when.zones import zone_of_place


async def report(turn: Turn, item: Item) -> None:
    has_answered = False
    for cue in item.cues:
        if cue.kind is TriggerKind.PERSON:
            has_answered |= await people.met(turn, cue.words, may_be_misheard=True)
        elif cue.kind is TriggerKind.SEQUENCE:
            has_answered |= await activity_over(turn, cue.words, is_plain=True)
        else:
            zone = None if cue.leaving else zone_of_place(cue.words)
            has_answered |= zone is not None and await settings.travel(turn, zone)
            await location.reported(turn, cue)
    if not has_answered and not turn.has_rung:
        turn.reply.silent = True
        turn.reply.tell("nothing_waits")


async def activity_over(turn: Turn, words: str, *, is_plain: bool) -> bool:
    """Releases what follows it, and closes the task that was the activity. False if there is neither.

    Unless `is_plain`, the words might as well name a task, and count as an activity only if something follows it.
    """
    followers = await sequences.followers_of(turn, words)
    if not followers and not is_plain:
        return False
    following = {memory.id for memory, _ in followers}
    named = [each for each in await references.named(turn, words, TASK_TYPES) if is_that_task(words, each.text)]
    tasks = {each.id: each for each in [*named, *await turn.load(*(each.follows or 0 for _, each in followers))]}
    closable = [each for key, each in tasks.items() if key not in following and each.is_live]
    if len(closable) == 1:
        await completion.complete(turn, closable[0])
    await sequences.release(turn, followers)
    return bool(followers) or len(closable) == 1
