"""/list: reminders by when they are due, with facts, wishes and thoughts one tap away."""

from dataclasses import dataclass
from datetime import datetime
from math import ceil

from domain.buttons import ShowList
from domain.memory import LIVE, Memory, MemoryType, Status, TriggerKind
from handlers.triggers import arming
from handlers.turn import Turn
from handlers.wording import agenda
from storage import memories
from understanding.text import fold

PAGE = 15


@dataclass(frozen=True)
class View:
    types: tuple[MemoryType, ...]
    names: str
    statuses: tuple[Status, ...] = LIVE


VIEWS = {
    "tasks": View(agenda.REMINDER_TYPES, "all reminder reminders 全部 提醒", (Status.ACTIVE,)),
    "actions": View((MemoryType.ACTION,), "action actions task tasks todo todos 待办 任务"),
    "repeating": View((MemoryType.RECURRING,), "recurring repeating repeat repeats 重复 周期"),
    "facts": View((MemoryType.KNOWLEDGE,), "knowledge fact facts note notes 信息 知识 事实 笔记"),
    "wishes": View((MemoryType.INTENT,), "intent intents wish wishes 心愿 愿望 意向"),
    "thoughts": View((MemoryType.THOUGHT,), "thought thoughts idea ideas 想法 感悟"),
    "done": View(tuple(MemoryType), "done archive archived cancelled 完成 已完成 归档", (Status.DONE, Status.ARCHIVED)),
    "paused": View(tuple(MemoryType), "paused 暂停 已暂停", (Status.PAUSED,)),
    "dormant": View((MemoryType.ACTION,), "dormant old 沉睡 搁置", (Status.DORMANT,)),
}
SECTIONS = ("overdue", "today_heading", "upcoming", "waiting", "repeating")


async def command(turn: Turn, argument: str) -> None:
    words = fold(argument).split()
    page = int(words.pop()) if words and words[-1].isdecimal() and len(words[-1]) < 6 else 1
    view = next((key for key, view in VIEWS.items() if words[0] in view.names.split()), None) if words else "tasks"
    if view is None:
        turn.reply.tell("list_usage")
    else:
        await show(turn, view, page)


async def show(turn: Turn, name: str, page: int = 1) -> None:
    view, words, user_id = VIEWS[name], turn.words, turn.user.id
    total = await memories.count(user_id, view.types, view.statuses)
    pages = max(1, ceil(total / PAGE))
    page = min(max(page, 1), pages)
    skip = (page - 1) * PAGE
    if set(view.types) <= set(agenda.REMINDER_TYPES) and Status.ACTIVE in view.statuses:
        ordered = sorted(
            await memories.of_types(user_id, view.types, view.statuses), key=lambda memory: _rank(turn, memory)
        )
        headings = ["", *map(words, SECTIONS)]
        rows = [(headings[_rank(turn, memory)[0] + 1], memory) for memory in ordered[skip : skip + PAGE]]
    else:
        newest = await memories.newest(user_id, view.types, view.statuses, skip=skip, limit=PAGE)
        rows = [(words(f"view_{name}"), memory) for memory in newest]
    for heading in dict.fromkeys(heading for heading, _ in rows):
        under = [memory for each, memory in rows if each == heading]
        lines = [await _line(turn, memory) for memory in under]
        turn.reply.say("\n".join(filter(None, [heading, *lines])), *under)
    if not rows:
        turn.reply.tell("empty_view", view=words(f"view_{name}"))
    if pages > 1:
        turn.reply.tell("page", page=page, pages=pages)
    steps = {"button_previous": page - 1, "button_next": page + 1}
    turn.reply.offer(*(ShowList("page", name, to).button(words(key)) for key, to in steps.items() if 1 <= to <= pages))
    others = [key for key in ("tasks", "facts", "wishes", "thoughts", "paused", "dormant") if key != name]
    counts = {key: await memories.count(user_id, VIEWS[key].types, VIEWS[key].statuses) for key in others}
    buttons = [ShowList("list", key).button(f"{words(f'view_{key}')} {n}") for key, n in counts.items() if n]
    turn.reply.offer(*buttons[:3])
    turn.reply.offer(*buttons[3:])


async def _line(turn: Turn, memory: Memory) -> str:
    places = [each for each in memory.conditions if each.kind is TriggerKind.LOCATION and memory.is_live]
    is_blind = any([await arming.is_blind(turn, each) for each in places])
    return agenda.line(memory, turn.words) + (turn.words("list_blind") if is_blind else "")


def _rank(turn: Turn, memory: Memory) -> tuple[int, datetime, int]:
    moment = memory.next_at or memory.said_at
    if arming.fits_the_moment(memory, turn.now):
        return -1, moment, memory.id  # first, under no heading
    if memory.open and agenda.is_overdue(memory):
        section, moment = "overdue", memory.open.due_at
    elif memory.repeats:
        section = "repeating"
    elif memory.conditions or memory.waiting or memory.next_at is None:
        section = "waiting"
    else:
        section = "today_heading" if moment.astimezone(turn.user.zone).date() <= turn.words.today else "upcoming"
    return SECTIONS.index(section), moment, memory.id
