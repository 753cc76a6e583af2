"""The default hour, the brief, and how clocks and dates are written."""

from dataclasses import replace
from datetime import time
from typing import Any

from domain.buttons import Setting
from domain.habits import EVENING_BRIEF, EVENING_FROM, MORNING_BRIEF, Habits
from handlers.account.switches import OFF, ON
from handlers.work import Work
from storage.database import Topic, touch
from storage.undo import Change
from understanding.commands import DateOrder, Set, Switch
from understanding.text import fold, pattern
from understanding.when.quiet import time_of_day_in

_EVENING = pattern(r"^(?:evening|tomorrow|night|晚间|晚报|明天)\s*|^晚上\s*(?=$|[开关])")


def _switched(switch: Switch, current: time | None, usual: time) -> time | None:
    return switch if isinstance(switch, time) else None if switch == "off" else current or usual


def as_told(old: Habits, command: Set) -> dict[str, Any]:
    """The fields that the command sets."""
    told: dict[str, Any] = {}
    if command.default_hour is not None:
        told["default_hour"] = command.default_hour
    if command.brief is not None:
        told["brief"] = _switched(command.brief, old.brief, MORNING_BRIEF)
    if command.evening_brief is not None:
        told["evening_brief"] = _switched(command.evening_brief, old.evening_brief, EVENING_BRIEF)
    if command.twelve_hours is not None:
        told["twelve_hours"] = command.twelve_hours
    if command.date_order:
        told["day_first"] = command.date_order is DateOrder.DAY_FIRST
    return told


def put(work: Work, habits: Habits, *, undoable: bool = True) -> None:
    if undoable and habits != work.user.habits:
        work.changes.append(Change(habits_before=work.user.habits))
    work.user = replace(work.user, habits=habits)
    work.user = replace(work.user, knows_day_first=work.words.day_first)
    time_the_brief(work)


def time_the_brief(work: Work) -> None:
    user = work.user
    work.user = replace(user, brief_at=user.habits.next_brief(user.zone, after=work.now))
    if work.user.brief_at:
        work.user = replace(work.user, knows_of_brief=True)
        touch(Topic.DAYS)


def change(work: Work, command: Set) -> None:
    if told := as_told(work.user.habits, command):
        put(work, replace(work.user.habits, **told))
        work.reply.say("\n".join(line(work, name) for name in told))


def line(work: Work, name: str) -> str:
    words, value = work.words, getattr(work.user.habits, name)
    if name == "day_first":
        return words("day_first" if words.day_first else "month_first")
    if name == "twelve_hours":
        return words("clock_is", time=words.clock(time(15, 30)))
    return words(f"{name}_off") if value is None else words(f"{name}_is", time=words.clock(value))


async def brief(work: Work, argument: str) -> None:
    """/brief 07:30, /brief evening 21:00, /brief off."""
    words, is_evening = _EVENING.subn("", fold(argument))
    at = time_of_day_in(words, late=bool(is_evening))
    switch: Switch | None = "off" if words in OFF else "on" if words in ON or (is_evening and not words) else at
    if not argument:
        work.reply.say("\n".join([line(work, "brief"), line(work, "evening_brief"), work.words("brief_usage")]))
        if work.user.habits.brief is None:
            offer_brief(work)
    elif switch is None:
        work.reply.say(f"{work.words('time_unclear')}\n{work.words('brief_usage')}")
    elif is_evening or (at and at >= EVENING_FROM):
        change(work, Set(evening_brief=switch))
    else:
        is_both = switch == "off" and work.user.habits.evening_brief is not None
        change(work, Set(brief=switch, evening_brief="off" if is_both else None))


def offer_brief(work: Work) -> None:
    words = work.words
    work.reply.offer(
        Setting("brief", f"{MORNING_BRIEF:%H%M}").button(words("button_brief", time=words.clock(MORNING_BRIEF)))
    )
    work.user = replace(work.user, knows_of_brief=True)
