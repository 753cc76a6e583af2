"""/list: today, what slipped, and what comes later, with facts, wishes and thoughts one tap away."""

from dataclasses import dataclass
from datetime import datetime
from functools import partial

from domain import day
from domain.buttons import ShowList
from domain.memory import LIVE, Memory, MemoryType, Status, TriggerKind
from handlers.answers import checklist, days, paging
from handlers.triggers import arming, wishes
from handlers.turn import Turn
from handlers.wording import agenda
from handlers.wording import memories as wording
from storage import memories
from understanding.places.names import concerns
from understanding.text import fold
from understanding.when.period import Period
from understanding.when.phrase import When

PAGE, MOST_HERE = 15, 5


@dataclass(frozen=True)
class View:
    types: tuple[MemoryType, ...]
    names: str
    statuses: tuple[Status, ...] = LIVE


VIEWS = {
    "tasks": View(agenda.REMINDER_TYPES, "all reminder reminders 全部 提醒", (Status.ACTIVE,)),
    "overdue": View(agenda.REMINDER_TYPES, "overdue slipped late missed 逾期 过期 已到期", (Status.ACTIVE,)),
    "actions": View((MemoryType.ACTION,), "action actions task tasks todo todos 待办 任务"),
    "repeating": View((MemoryType.RECURRING,), "recurring repeating repeat repeats 重复 周期"),
    "facts": View((MemoryType.KNOWLEDGE,), "knowledge fact facts note notes 信息 知识 事实 笔记"),
    "wishes": View((MemoryType.INTENT,), "intent intents wish wishes 心愿 愿望 意向"),
    "thoughts": View((MemoryType.THOUGHT,), "thought thoughts idea ideas 想法 感悟"),
    "done": View(tuple(MemoryType), "done archive archived cancelled 完成 已完成 归档", (Status.DONE, Status.ARCHIVED)),
    "paused": View(tuple(MemoryType), "paused 暂停 已暂停", (Status.PAUSED,)),
    "dormant": View((MemoryType.ACTION,), "dormant old 沉睡 搁置", (Status.DORMANT,)),
}
_TODAY = ("today", "今天", "今日")
_PERIODS = {
    ("tomorrow", "明天"): Period(When(days_ahead=1)),
    ("week", "this week", "本周", "这周", "一周"): Period(When(days_ahead=0), When(days_ahead=6)),
    ("next week", "下周"): Period(When(weeks_ahead=1)),
}
SECTIONS = ("here", "today", "upcoming", "waiting", "repeating")


@dataclass(frozen=True)
class Row:
    section: str
    moment: datetime
    memory: Memory

    @property
    def rank(self) -> tuple[int, bool, datetime, int]:
        is_untimed = self.section == "today" and day.has_no_time(self.memory)
        return SECTIONS.index(self.section), is_untimed, self.moment, self.memory.id


async def command(turn: Turn, argument: str) -> None:
    words = fold(argument).split()
    page = int(words.pop()) if words and words[-1].isdecimal() and len(words[-1]) < 6 else 1
    view = next((key for key, view in VIEWS.items() if words[0] in view.names.split()), None) if words else "tasks"
    if words[1:] and await checklist.show_named(turn, " ".join(words), page):
        return
    if view:
        await show(turn, view, page)
    elif words[0] in _TODAY:
        await days.show_today(turn)
    elif period := next((each for names, each in _PERIODS.items() if " ".join(words) in names), None):
        await days.show_period(turn, period)
    elif words[1:] or not await checklist.show_named(turn, words[0], page):
        turn.reply.tell("list_usage")


async def show(turn: Turn, name: str, page: int = 1) -> None:
    view, words, user_id = VIEWS[name], turn.words, turn.user.id
    if set(view.types) <= set(agenda.REMINDER_TYPES) and Status.ACTIVE in view.statuses:
        page, pages = await _show_reminders(turn, name, page)
    else:
        page, pages = paging.within(page, await memories.count(user_id, view.types, view.statuses), PAGE)
        newest = await memories.newest(user_id, view.types, view.statuses, skip=(page - 1) * PAGE, limit=PAGE)
        if newest:
            turn.reply.say("\n".join([words(f"view_{name}"), *(agenda.line(each, words) for each in newest)]), *newest)
        else:
            turn.reply.tell("empty_view", view=words(f"view_{name}"))
    if pages > 1:
        turn.reply.tell("page", page=page, pages=pages)
    paging.offer_turns(turn, page, pages, partial(ShowList, "page", name))
    others = [key for key in ("facts", "wishes", "thoughts", "paused", "dormant") if key != name]
    counts = {key: await memories.count(user_id, VIEWS[key].types, VIEWS[key].statuses) for key in others}
    buttons = [ShowList("list", key).button(f"{words(f'view_{key}')} {n}") for key, n in counts.items() if n]
    if name not in ("tasks", "overdue") and await memories.count(user_id, agenda.REMINDER_TYPES, [Status.ACTIVE]):
        buttons.insert(0, ShowList("list", "tasks").button(words("view_tasks")))
    turn.reply.offer(*buttons[:3])
    turn.reply.offer(*buttons[3:])


async def _show_reminders(turn: Turn, name: str, page: int) -> tuple[int, int]:
    view, zone = VIEWS[name], turn.user.zone
    held = await memories.of_types(turn.user.id, view.types, view.statuses)
    if name == "overdue":
        slipped = days.latest_first(each for each in held if day.has_slipped(each, zone, turn.now))
        page, pages = paging.within(page, len(slipped), PAGE)
        days.say_slipped(turn, slipped[(page - 1) * PAGE : page * PAGE], PAGE)
        if not slipped:
            turn.reply.tell("nothing_overdue")
        return page, pages
    today = days.sorted_out(turn, held)
    here = await _concerning_this_place(turn, held) if name == "tasks" else []
    standing = [
        each for each in held if not (each.is_only_listed or each in here or day.has_passed(each, zone, turn.now))
    ]
    rows = [Row("here", turn.now, each) for each in here] + _rows(turn, standing, today)
    page, pages = paging.within(page, len(rows), PAGE)
    on_the_page = rows[(page - 1) * PAGE : page * PAGE]
    slipped = (
        [each for each in today.slipped if not (each in here or arming.fits_the_moment(each, turn.now))]
        if page == 1
        else []
    )
    booked = await days.booked_today(turn) if name == "tasks" and page == 1 else []
    for section in SECTIONS:
        own = [row for row in on_the_page if row.section == section]
        if section == "today":
            coming = [(row.moment, row.memory) for row in own if not day.has_no_time(row.memory)]
            untimed = [row.memory for row in own if day.has_no_time(row.memory)]
            days.say_day(turn, days.heading(turn), coming, untimed, booked)
            days.say_slipped(turn, slipped)
        elif own:
            await _say(turn, section, own)
    has_groups = name == "tasks" and page == 1 and await checklist.say_groups(turn)
    if not (rows or slipped or has_groups or booked):
        turn.reply.tell("empty_view", view=turn.words(f"view_{name}"))
    return page, pages


async def _concerning_this_place(turn: Turn, reminders: list[Memory]) -> list[Memory]:
    if not (kinds := await wishes.kinds_here(turn)):
        return []
    texts = {each.id: each.text for each in reminders if not day.has_passed(each, turn.user.zone, turn.now)}
    texts |= await memories.texts(turn.user.id, [MemoryType.INTENT], wishes.MOST_SEARCHED)
    return await turn.load(
        *[key for key, text in texts.items() if any(concerns(text, each) for each in kinds)][:MOST_HERE]
    )


def _rows(turn: Turn, reminders: list[Memory], today: days.Today) -> list[Row]:
    """What slipped has a block of its own, and is here only if it also comes round again."""
    todays = {memory.id: moment for moment, memory in today.coming} | {each.id: turn.now for each in today.untimed}
    slipped, rows = {each.id for each in today.slipped}, []
    for memory in reminders:
        moment = todays.get(memory.id) or wording.event_at(memory) or memory.next_at or memory.said_at
        if arming.fits_the_moment(memory, turn.now):
            section = "here"
        elif memory.id in todays and not memory.conditions:
            section = "today"
        elif memory.repeats:
            section = "repeating"
        elif memory.id in slipped:
            continue
        elif memory.conditions or memory.waiting or not (memory.next_at or wording.event_at(memory)):
            section = "waiting"
        else:
            section = "upcoming"
        rows.append(Row(section, moment, memory))
    return sorted(rows, key=lambda row: row.rank)


async def _say(turn: Turn, section: str, rows: list[Row]) -> None:
    words = turn.words
    lines = [await _line(turn, row.memory) for row in rows]
    turn.reply.say("\n".join(lines if section == "here" else [words(section), *lines]), *(row.memory for row in rows))


async def _line(turn: Turn, memory: Memory) -> str:
    places = [each for each in memory.conditions if each.kind is TriggerKind.LOCATION]
    is_blind = any([await arming.is_blind(turn, each) for each in places])
    return agenda.brief_line(memory, turn.words) + (turn.words("list_blind") if is_blind else "")
