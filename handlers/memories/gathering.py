"""Filling a list or project, using a list again, and what a change to a group means for the rest of it."""

from dataclasses import replace
from datetime import date

from domain import groups as grouping
from domain import lifecycle
from domain.buttons import OnChecklist, OnMemory
from domain.memory import LIVE, Grouping, Memory, MemoryType, Status, Trigger, TriggerKind, Urgency
from handlers.account import limits
from handlers.memories import capture, groups, receipt
from handlers.triggers import places
from handlers.turn import Turn
from handlers.wording import agenda
from handlers.wording import memories as wording
from handlers.work import Work
from storage import groups as stored
from understanding import drafting
from understanding import groups as names
from understanding.commands import Gather, Keep
from understanding.text import fold
from understanding.when.resolve import Timing

MOST_AT_ONCE, MOST_LISTED = 200, 20


async def gather(turn: Turn, command: Gather) -> None:
    things = drafting.things_in(command)
    if len(things) > MOST_AT_ONCE:
        turn.reply.tell("too_many_items", most=MOST_AT_ONCE)
        return
    if not await limits.has_room(turn, len(things) + 1):
        return
    head, timing = await (_list if command.kind is Grouping.LIST else _project)(turn, command)
    if head is None:
        for each in things or [Keep(quote=command.quote, type=MemoryType.ACTION, label=command.quote)]:
            await capture.keep(turn, replace(each, part_of=None))
        return
    if await stored.count(head.id) + len(things) > grouping.MOST_OPEN:
        turn.reply.tell("group_is_full", name=head.text, most=grouping.MOST_OPEN)
        return
    items = await _add(turn, head, things)
    lines = turn.words.listed([agenda.item(each, turn.words) for each in items[:MOST_LISTED]], len(items))
    if timing.triggers or timing.problem:
        await receipt.give(turn, head, timing, under=lines)
        turn.reply.shown += [each.id for each in items[:MOST_LISTED]]
    else:
        is_about_it = head.gathers is Grouping.PROJECT or not items
        lines = lines or turn.words("group_awaits_items")
        turn.reply.say(f"{wording.in_full(head, turn.words)}\n{lines}", *[head] * is_about_it, *items[:MOST_LISTED])
    if items:
        turn.reply.offer(OnChecklist(head.id).button(turn.words("button_checklist")))


async def _list(turn: Turn, command: Gather) -> tuple[Memory, Timing]:
    """With no name it is the one last spoken of, or else the only one, or else the shopping list."""
    found, name = await groups.find(turn, command.group), command.group.name
    if found is None and not names.bare(name):
        lists = [each.id for each in await stored.heads(turn.user.id) if each.kind is Grouping.LIST]
        only = await turn.load(*lists) if len(lists) == 1 and not any(map(names.sold_at, command.items)) else []
        found = next(iter(only), None) or await groups.named(turn, name := names.shopping_beside(command.quote))
    if found:
        return await groups.as_head(turn, found, Grouping.LIST), Timing()
    return await turn.create(groups.new_head(turn, name, Grouping.LIST)), Timing()


async def _project(turn: Turn, command: Gather) -> tuple[Memory | None, Timing]:
    name, is_named = command.group.name, bool(names.bare(command.group.name))
    found = await groups.goal(turn, command.group) if is_named or not command.when else None
    if not (found or is_named):
        return None, Timing()
    new, timing = groups.dated(turn, groups.new_head(turn, name, Grouping.PROJECT), command.when)
    days = [_day(turn, each) for each in (found, new) if each]
    is_another_occasion = found and not found.gathers and all(days) and days[0] != days[1]
    if found is None or is_another_occasion:
        return await turn.create(new), timing
    head = await groups.as_head(turn, found, Grouping.PROJECT)
    if timing.triggers and (days[0] != days[1] or timing.triggers[0].named):
        head = await turn.change(head, groups.dated(turn, head, command.when)[0])
    return head, timing


def _day(work: Work, goal: Memory) -> date | None:
    moment = grouping.date_of(goal)
    return moment and moment.astimezone(work.user.zone).date()


async def _add(turn: Turn, head: Memory, things: list[Keep]) -> list[Memory]:
    """What is on it already stays as it is, and what was ticked off it comes back under its old number."""
    members = await stored.members([head.id], [Status.DONE]) | await stored.members([head.id])
    held = {fold(text): key for key, text in members.items()}
    watched: dict[str, Trigger] = {}
    items = []
    for thing in {fold(each.label): each for each in things}.values():
        new = replace(capture.drafted(turn, thing).memory, part_of=head.id)
        shops = names.shops_for(new.text, head.text) if head.gathers is Grouping.LIST else []
        for shop in set(shops) - watched.keys():
            watched[shop] = await places.watch(turn, Trigger(kind=TriggerKind.LOCATION, words=shop, implied=True))
        new = replace(new, triggers=(*new.triggers, *(watched[shop] for shop in shops)))
        old = next(iter(await turn.load(held.get(fold(new.text), 0))), None)
        if old and not old.is_live:
            old = await turn.change(
                old, replace(new, id=old.id, number=old.number, evidence=(old.evidence[0], *new.evidence))
            )
        items.append(old or await turn.create(new))
    return items


async def reuse(work: Work, head: Memory) -> None:
    """Brings back what was ticked off and, once nothing is left on it, what was cleared from it too."""
    await groups.as_head(work, head, Grouping.LIST)
    still_open = await stored.members([head.id])
    closed = await stored.members([head.id], [Status.DONE] if still_open else [Status.DONE, Status.ARCHIVED])
    taken = set(map(fold, still_open.values()))
    latest = {fold(text): key for key, text in closed.items() if fold(text) not in taken}
    room = grouping.MOST_OPEN - len(still_open)
    for item in await work.load(*list(latest.values())[::-1][: max(0, room)]):
        shops = (
            replace(each, fired_at=None, there_at=None) for each in item.triggers if each.kind is TriggerKind.LOCATION
        )
        await work.change(item, replace(item, status=Status.ACTIVE, triggers=tuple(shops)))


async def follow_up(work: Work) -> None:
    """At the end of a turn."""
    for change in list(work.changes):
        before, after = change.before, change.after
        if not (before and after and after.gathers):
            continue
        if after.status is Status.ARCHIVED:
            await _drop_members(work, after)
        elif Status.PAUSED in (before.status, after.status) and before.status is not after.status:
            await _pause_or_resume_members(work, after)
        if grouping.date_of(after) and grouping.date_of(after) != grouping.date_of(before):
            await move_steps(work, after)
    for head in await work.load(*{each.part_of or 0 for each in work.completed}):
        if (
            head.gathers is Grouping.PROJECT
            and head.is_live
            and not await stored.count(head.id, [*LIVE, Status.PAUSED])
        ):
            work.reply.tell("last_step_done", label=wording.label(head))
            work.reply.offer(OnMemory("done", head.id).button(work.words("button_close_project")))


async def _drop_members(work: Work, head: Memory) -> None:
    members = await work.load(*await stored.members([head.id], [*LIVE, Status.PAUSED]))
    for each in members:
        await work.change(each, lifecycle.closed(each, Status.ARCHIVED))
    if members:
        work.reply.tell("members_cancelled", n=len(members))


async def _pause_or_resume_members(work: Work, head: Memory) -> None:
    """Medicine is paused only by name."""
    is_paused = head.status is Status.PAUSED
    for each in await work.load(*await stored.members([head.id], LIVE if is_paused else [Status.PAUSED])):
        if not is_paused:
            await work.change(each, lifecycle.resumed(each, work.user.zone, work.now))
        elif each.urgency is not Urgency.URGENT:
            await work.change(each, lifecycle.paused(each, head.paused_until))


async def move_steps(work: Work, goal: Memory, *, undoable: bool = True) -> None:
    zone, hour, moved = work.user.zone, work.user.habits.default_hour, []
    for step in await work.load(*await stored.tied(goal.id)):
        running = step if step.is_live else lifecycle.resumed(step, zone, work.now)
        new = grouping.following(running, goal, zone, hour, work.now)
        if new != running:
            new = new if step.is_live else lifecycle.paused(new, step.paused_until)
            moved.append(await work.change(step, new, undoable=undoable))
    if shown := [each for each in moved if each.is_live][:MOST_LISTED]:
        lines = work.words.listed([agenda.item(each, work.words) for each in shown], len(moved))
        work.reply.say(f"{work.words('steps_moved')}\n{lines}", *shown)
