"""Finding the list or project that is meant, and making a memory part of it."""

from dataclasses import replace

from domain import groups, lifecycle
from domain.buttons import OnMemory
from domain.memory import TASK_TYPES, Evidence, Grouping, Memory, MemoryType, Sort, Status, TriggerKind
from domain.user import Asked
from handlers.turn import Turn
from handlers.wording import memories as wording
from handlers.work import Work
from storage import groups as stored
from storage import memories
from understanding import groups as names
from understanding.checks import LONGEST_NAME
from understanding.commands import Group, Keep, Schedules
from understanding.drafting import Draft
from understanding.keywords import NAMED, share_found
from understanding.when.resolve import Problem, Timing, combined, resolve

_EMOJI = {Grouping.LIST: "📋", Grouping.PROJECT: "📂"}


async def named(work: Work, name: str, *, loosely: bool = False) -> Memory | None:
    heads = sorted(await stored.heads(work.user.id), key=lambda each: not (each.is_live or each.left))
    key = names.named(name, [(each.name, each.id) for each in heads], loosely=loosely)
    return next(iter(await work.load(key or 0)), None)


async def spoken_of_in(work: Work, text: str) -> Memory | None:
    own = [each.id for each in await stored.heads(work.user.id) if each.left and names.is_named_in(each.name, text)]
    return next(iter(await work.load(*own[:1])), None)


async def _head_of(work: Work, memory: Memory) -> Memory:
    return next(iter(await work.load(memory.part_of or 0)), memory)


def _just_spoken_of(work: Work) -> list[int]:
    """The latest first."""
    return [*(each.after.id for each in reversed(work.changes) if each.after), *work.user.dialogue.focus][:5]


async def last_spoken_of(work: Work) -> Memory | None:
    for memory in await work.load(*_just_spoken_of(work)):
        if (head := await _head_of(work, memory)).gathers:
            return head
    return None


async def find(work: Work, group: Group, *, loosely: bool = False) -> Memory | None:
    """A number may be that of a task, which is then the goal."""
    for memory in await memories.numbered(work.user.id, [group.number or 0]):
        if memory.gathers or (memory.is_live and memory.type in TASK_TYPES):
            return await _head_of(work, memory)
    return await named(work, group.name, loosely=loosely) if names.bare(group.name) else await last_spoken_of(work)


async def goal(turn: Turn, group: Group, *, counts_from_it: bool = False) -> Memory | None:
    """A group, or else an event or a task of that very name, which now gains steps."""
    found, name = await find(turn, group), names.bare(group.name)
    is_another = (
        found
        and found.gathers is Grouping.LIST
        and name
        and not group.number
        and not names.is_named_in(found.text, name)
    )
    if found and not is_another and (found.status is not Status.DONE or await stored.count(found.id)):
        return found

    def fits(task: Memory) -> bool:
        is_an_occasion = task.passes or (counts_from_it and groups.date_of(task) is not None)
        is_that = share_found(name, task.text) >= NAMED and (is_an_occasion or share_found(task.text, name) >= NAMED)
        return (
            task.type is MemoryType.ACTION
            and task.is_live
            and not (task.part_of or task.gathers)
            and (is_that or not name)
        )

    alike = turn.index.sharing_words(name, types=[MemoryType.ACTION], limit=10)
    return next(filter(fits, await turn.load(*_just_spoken_of(turn), *alike)), None)


async def as_head(work: Work, memory: Memory, kind: Grouping) -> Memory:
    if memory.status is Status.PAUSED:
        return await work.change(memory, lifecycle.resumed(memory, work.user.zone, work.now))
    if memory.gathers and (memory.is_live or kind is Grouping.PROJECT):
        return memory
    return await work.change(memory, replace(memory, gathers=memory.gathers or kind, status=Status.ACTIVE))


def new_head(turn: Turn, name: str, kind: Grouping) -> Memory:
    name = name.strip()[:LONGEST_NAME]
    return Memory(
        type=MemoryType.ACTION,
        text=names.as_a_list(name) if kind is Grouping.LIST else name,
        evidence=(Evidence(message_key=turn.event.message_key, quote=name, said_at=turn.event.sent_at),),
        emoji="🛒" if names.is_shopping(name) else _EMOJI[kind],
        gathers=kind,
        reader=turn.reader,
    )


async def head_for(turn: Turn, keep: Keep) -> Memory | None:
    """The group that a new thing is said to be part of, or whose name it holds."""
    if keep.type not in TASK_TYPES:
        return None
    if keep.part_of is None:
        heads = await stored.heads(turn.user.id) if keep.type is MemoryType.ACTION else []
        projects = [each for each in heads if each.kind is Grouping.PROJECT and each.is_live]
        own = [
            each.id
            for each in projects
            if names.is_named_in(each.name, keep.quote) and not names.is_named_in(keep.label, each.name)
        ]
        return next(iter(await turn.load(*own)), None) if len(own) == 1 else None
    if found := await goal(turn, keep.part_of, counts_from_it=keep.tie is not None):
        return await as_head(turn, found, Grouping.PROJECT)
    name = keep.part_of.name
    kind = Grouping.LIST if names.is_shopping(name) else Grouping.PROJECT
    if not names.bare(name):
        return None
    head = new_head(turn, name, kind)
    return await turn.create(dated(turn, head, keep.part_of.when)[0])


def dated(turn: Turn, head: Memory, when: Schedules) -> tuple[Memory, Timing]:
    """A project's date is an event."""
    timing = combined(
        [
            resolve(replace(each, default_hour=turn.user.habits.default_hour), turn.event.sent_at, turn.user.zone)
            for each in when
        ]
    )
    return replace(lifecycle.with_triggers(head, timing.triggers), sort=Sort.EVENT) if timing.triggers else head, timing


def joined(work: Work, draft: Draft, head: Memory, keep: Keep) -> Draft:
    memory, zone, hour = replace(draft.memory, part_of=head.id), work.user.zone, work.user.habits.default_hour
    if keep.tie is None:
        return replace(draft, memory=memory)
    clock, timing = groups.timed(keep.tie, head, zone, hour), Timing()
    if clock.next_at and clock.next_at <= work.now:
        clock, timing = lifecycle.next_morning(work.now, zone, hour), Timing(problem=Problem.PAST)
    others = (each for each in memory.triggers if each.kind is not TriggerKind.TIME)
    return Draft(memory=replace(memory, triggers=(clock, *others)), timing=timing)


def own_up(work: Work, step: Memory, head: Memory) -> None:
    """Under the step's receipt."""
    if step.clock and step.clock.tie and not step.clock.next_at:
        work.reply.say(work.words("ask_goal_date", name=wording.shortened(head.text)))
        work.reply.ask(Asked.WHEN, memory=head)
    if not any(each.after and each.after.id == head.id and not each.before for each in work.changes):
        label = work.words("button_detach", name=wording.name(head))
        work.reply.offer(OnMemory("detach", step.id).button(label))


async def detach(work: Work, step: Memory) -> Memory:
    """It keeps its time. With none, it gets the morning that any task has."""
    new = replace(groups.untied(step), part_of=None)
    if new.type is MemoryType.ACTION and not (new.next_at or new.open or new.conditions):
        morning = lifecycle.next_morning(work.now, work.user.zone, work.user.habits.default_hour)
        new = replace(new, triggers=(morning, *(each for each in new.triggers if each.kind is not TriggerKind.TIME)))
    return await work.change(step, new)


async def open_in(work: Work, head: Memory | None, name: str = "") -> list[int]:
    """Ids. What Kept took for shopping is on the shopping list, whether or not one was ever started."""
    ids = list(await stored.members([head.id])) if head else []
    if not names.is_shopping(head.text if head else name):
        return ids
    places, own = await memories.triggers(work.user.id, TriggerKind.LOCATION), set(ids)
    at_shops = {key: None for key, each in places if key not in own and names.sells_goods(each.words)}
    found = await work.load(*at_shops)
    return ids + [
        each.id
        for each in found
        if each.type is MemoryType.ACTION and not each.is_only_listed and names.is_an_errand(each)
    ]
