"""Items as memories. In what comes out, as in an export, an id is only a place in the file."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from domain.groups import MOST_OPEN
from domain.memory import (
    Evidence,
    Grouping,
    Memory,
    MemoryType,
    Occurrence,
    Sort,
    Trigger,
    TriggerKind,
    uid_of_line,
)
from handlers.files.apps.items import Clock, Item, Why
from handlers.wording.memories import shortened
from understanding import groups as names
from understanding.checks import LONGEST_NAME, LONGEST_TEXT
from understanding.drafting import LONGEST_TASK
from understanding.text import clean, in_parts


@dataclass
class Converted:
    memories: list[Memory] = field(default_factory=list)
    remarks: Counter[Why] = field(default_factory=Counter)
    flaws: dict[int, Why] = field(default_factory=dict)  # of the memories that did not come in whole
    repeated: int = 0
    own_lists: dict[int, int] = field(default_factory=dict)  # for a list in the file, the id of the user's own


def convert(
    found: Iterable[Item | Why],
    user_id: int,
    said: Evidence,
    clock: Clock,
    heads: Mapping[str, int],
    known: Mapping[str, int],
) -> Converted:
    """`heads` are the lists and projects that the user has open, by name. `known` is all they have, by uid."""
    out, items = Converted(), dict[str, Item]()
    for each in found:
        if isinstance(each, Why):
            out.remarks[each] += 1
        elif each.key in items:
            out.repeated += 1
        elif clean(each.text):
            items[each.key] = replace(each, text=clean(each.text), notes=clean(each.notes))
    tops = {key: _top(item, items) for key, item in items.items()}
    goals, open_heads = {top for key, top in tops.items() if top != key}, {None, *heads.values()}
    goals = {key for key in goals if known.get(uid_of_line(user_id, key)) in open_heads}  # or it takes no new steps
    ids: dict[str, int] = {}
    sizes: Counter[str] = Counter()

    def add(key: str, memory: Memory) -> int:
        ids[key] = len(out.memories) + 1
        out.memories.append(replace(memory, id=ids[key], uid=uid_of_line(user_id, key)))
        if key in items and (flaw := items[key].times.flaw):
            out.flaws[ids[key]] = flaw
        return ids[key]

    def list_for(name: str) -> int:
        """It is known by its name, and begun afresh once closed. One that is full goes on in another."""
        name = shortened(clean(name), LONGEST_NAME - 4) or "…"
        sizes[name] += 1
        name += f" {n + 1}" if (n := (sizes[name] - 1) // MOST_OPEN) else ""
        if (key := f"list {said.message_key} {name}") not in ids:
            head = Memory(type=MemoryType.ACTION, text=name, evidence=(replace(said, quote=name),), emoji="📋")
            add(key, replace(head, gathers=Grouping.LIST))
            if own := next((own for other, own in heads.items() if names.is_the_same(name, other)), None):
                out.own_lists[ids[key]] = own
        return ids[key]

    for key in sorted(items, key=lambda key: key not in goals):  # each goal before its steps
        item = items[key]
        if item.is_note:
            for number, part in enumerate(in_parts(item.text, LONGEST_TEXT)):
                note = Memory(type=MemoryType.KNOWLEDGE, text=part, evidence=(replace(said, quote=part),))
                add(f"{key} {number}" if number else key, note)
        elif key in goals:
            add(key, replace(_task(item, said, clock), gathers=Grouping.PROJECT))
        else:
            head = ids[tops[key]] if tops[key] in goals else None if item.is_event else list_for(item.on_list)
            add(key, replace(_task(item, said, clock), part_of=head))
    return out


def _top(item: Item, items: Mapping[str, Item]) -> str:
    """Kept's projects have one level, so a sub-task's own sub-tasks are steps beside it."""
    above = [item.key]
    while (parent := items.get(items[above[-1]].parent)) and not parent.is_note and len(above) < 20:
        if parent.key in above:
            return item.key
        above.append(parent.key)
    return above[-1] if len(above) < 20 else item.key


def _task(item: Item, said: Evidence, clock: Clock) -> Memory:
    """One that is overdue stands as if it had rung."""
    triggers, rang, text = item.times.triggers, None, shortened(item.text, LONGEST_TASK)
    if was_due := item.times.was_due:
        triggers = (Trigger(kind=TriggerKind.TIME),)
        rang = Occurrence(id=0, memory_id=0, trigger_id=1, due_at=min(was_due, clock.now), pinged_at=clock.now)
    elif not triggers and names.is_shopping(item.on_list):
        shops = names.shops_for(text, item.on_list)
        triggers = tuple(Trigger(kind=TriggerKind.LOCATION, words=shop, implied=True) for shop in shops)
    repeats = item.times.is_several or any(each.repeat for each in triggers)
    return Memory(
        type=MemoryType.RECURRING if repeats else MemoryType.ACTION,
        text=text,
        evidence=(replace(said, quote=f"{item.text}\n{item.notes}".strip()[: 2 * LONGEST_TEXT]),),
        triggers=triggers,
        sort=Sort.EVENT if item.is_event else Sort.TASK,
        emoji="📅" if item.is_event else "",
        open=rang,
    )
