"""Takes back a step."""

from collections.abc import Collection
from dataclasses import replace

from domain import lifecycle
from domain.memory import Memory, Status
from handlers.account import habits, settings
from handlers.memories import gathering, parties
from handlers.triggers import places
from handlers.wording import agenda
from handlers.wording import memories as wording
from handlers.work import Work
from storage import groups, occurrences, pieces, undo
from storage.undo import Change

MOST_TOLD = 8  # one by one


async def _latest_step(work: Work) -> int:
    """In a room, the speaker's own."""
    return await undo.latest_step(work.user.id, work.speaker.steps if work.speaker else None)


async def take_back(work: Work, step: int | None = None) -> None:
    changes = await undo.take(work.user.id, await _latest_step(work) if step is None else step)
    if not changes:
        work.reply.tell("nothing_to_undo")
        return
    if changes == [Change()]:
        await undo.bar(work.user.id, work.now)
        work.reply.tell("cannot_undo_forget")
        return
    work.reply.tell("undone")
    if sum(each.after is not None for each in changes) <= MOST_TOLD:
        await _reverse(work, changes)
        return
    with work.aside():
        await _reverse(work, changes)
    await _list(work, changes)


async def _reverse(work: Work, changes: list[Change]) -> None:
    for change in reversed(changes):
        if change.zone_before:
            await settings.set_zone(work, change.zone_before, undoable=False)
        if change.quiet_before:
            await settings.set_quiet(work, change.quiet_before, undoable=False)
        if change.habits_before:
            habits.put(work, change.habits_before, undoable=False)
        await places.restore(work, change)
        if change.imported:
            await _take_out(work, change.imported)
        for current in await work.load(change.after.id) if change.after else ():
            await _restore(work, current, change)
    for head in await work.load(*(each.before.id for each in changes if each.before and each.before.gathers)):
        await gathering.move_steps(work, head, undoable=False)  # those that were added since


async def _list(work: Work, changes: list[Change]) -> None:
    """How they now stand, in place of a receipt for each."""
    ids = list(dict.fromkeys(each.after.id for each in changes if each.after))
    shown = await work.load(*ids[: 2 * MOST_TOLD])
    lines = [
        agenda.brief_line(each, work.words) if each.is_live else wording.with_date_said(each, work.words, whole=False)
        for each in shown
    ]
    work.reply.say(work.words.listed(lines, len(ids)), *shown)


async def take_back_changes(work: Work, memory_ids: Collection[int]) -> None:
    """What the last step did to those memories. The rest of that step can still be undone."""
    for change in reversed(
        await undo.take_part(work.user.id, await _latest_step(work), memory_ids) if memory_ids else []
    ):
        for current in await work.load(change.after.id) if change.after else ():
            await _restore(work, current, change)


async def rewind(work: Work, step: int) -> bool:
    """Silently puts back the memories that a step changed. If one has changed since, it says so and does nothing."""
    changes = [each for each in await undo.of(work.user.id, step) if each.before and each.after]
    first = {each.before.id: each.before for each in reversed(changes) if each.before}
    last = {each.after.id: each.after for each in changes if each.after}
    standing = await work.load(*last)
    if moved_on := [each for each in standing if _state(each) != _state(last[each.id])]:
        work.reply.say(work.words("changed_since", label=wording.label(moved_on[0])), moved_on[0])
        return False
    for current in standing:
        await work.change(current, first[current.id])
    return True


async def _take_out(work: Work, imported: tuple[int, ...]) -> None:
    """They leave in pieces, before the user's next message is read. The file can bring them in again."""
    await pieces.doom(work.user.id, imported)
    work.reply.tell("import_undone", n=len(imported))


def _state(memory: Memory) -> object:
    return memory.status, memory.text, memory.triggers, memory.open and memory.open.id


async def _restore(work: Work, current: Memory, change: Change) -> None:
    assert change.after
    if change.before is None:
        current = await work.change(current, lifecycle.closed(current, Status.ARCHIVED), undoable=False)
        work.reply.say(work.words("taken_back", label=wording.label(current)), current)
    elif _state(current) != _state(change.after):
        # Putting back an older schedule could ring again for a dose that has been taken.
        work.reply.say(work.words("changed_since", label=wording.label(current)), current)
    else:
        await occurrences.remove(change.logged)
        await parties.unlearn(work, change.before, current)
        work.restored.add(current.id)
        before = lifecycle.rung_again_if_unheard(change.before, work.now)
        if current.gathers and not before.gathers and await groups.count(current.id):  # it has gained steps since
            before = replace(before, gathers=current.gathers)
        if before.open:
            work.user = replace(work.user, dialogue=replace(work.user.dialogue, pinged=(before.id,)))
        restored = await work.change(current, before, undoable=False)
        work.reply.say(wording.in_full(restored, work.words), restored)
