"""Takes back a step."""

from dataclasses import replace

from domain import lifecycle
from domain.memory import Memory, Status
from handlers.account import settings
from handlers.memories import forgetting
from handlers.triggers import places
from handlers.turn import Turn
from handlers.wording import memories as wording
from storage import undo
from storage.undo import Change
from understanding.when.zones import zone_label


async def take_back(turn: Turn, step: int | None = None) -> None:
    changes = await undo.take(turn.user.id, step)
    if not changes:
        turn.tell("nothing_to_undo")
        return
    if changes == [Change()]:
        await undo.bar(turn.user.id, turn.now)
        turn.tell("cannot_undo_forget")
        return
    turn.tell("undone")
    for change in reversed(changes):
        if change.zone_before:
            await settings.set_zone(turn, change.zone_before, undoable=False)
            turn.tell("zone_is", zone=zone_label(turn.user.zone_name), when=turn.words.when(turn.now))
        if change.quiet_before:
            await settings.set_quiet(turn, change.quiet_before, undoable=False)
        await places.restore(turn, change)
        if change.imported:
            await _take_out(turn, change.imported)
        for current in await turn.load(change.after.id) if change.after else ():
            await _restore(turn, current, change)


async def _take_out(turn: Turn, imported: tuple[int, ...]) -> None:
    """The file still has them, and can bring them in again."""
    await forgetting.take_out(turn, await turn.load(*imported))
    turn.tell("import_undone", n=len(imported))


def _state(memory: Memory) -> object:
    return memory.status, memory.text, memory.triggers, memory.open and memory.open.id


async def _restore(turn: Turn, current: Memory, change: Change) -> None:
    assert change.after
    if change.before is None:
        current = await turn.change(current, lifecycle.closed(current, Status.ARCHIVED), undoable=False)
        turn.say(turn.words("taken_back", label=wording.label(current)), current)
    elif _state(current) != _state(change.after):
        # Putting back an older schedule could ring again for a dose that has been taken.
        turn.say(turn.words("changed_since", label=wording.label(current)), current)
    else:
        before = lifecycle.rung_again_if_unheard(change.before, turn.now)
        if before.open:
            turn.user = replace(turn.user, dialogue=replace(turn.user.dialogue, pinged=(before.id,)))
        restored = await turn.change(current, before, undoable=False)
        turn.say(wording.in_full(restored, turn.words), restored)
