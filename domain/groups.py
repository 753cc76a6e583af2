"""Lists and projects. A group is a memory, its head, and the memories that are part of it."""

from dataclasses import replace
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from domain.memory import Memory, Tie, Trigger, TriggerKind
from domain.recurrence import instant, wall_clock

MOST_OPEN = 1000  # in one group
DAY_MINUTES = 24 * 60
FURTHEST_TIE = 2 * 366 * DAY_MINUTES


def date_of(goal: Memory) -> datetime | None:
    clock = goal.clock
    if clock is None or clock.implied:
        return None
    ahead = clock.repeat.lead if clock.repeat else timedelta()
    return clock.event_at or (clock.next_at and clock.next_at + ahead) or (goal.open and goal.open.due_at) or None


def timed(tie: Tie, goal: Memory, zone: ZoneInfo, hour: time) -> Trigger:
    """With no time to come, if the goal has no date."""
    is_by_days = tie.minutes % DAY_MINUTES == 0
    trigger = Trigger(kind=TriggerKind.TIME, tie=tie, named=bool(tie.at) or not is_by_days)
    if (moment := date_of(goal)) is None:
        return trigger
    if not (is_by_days or tie.at):
        return replace(trigger, next_at=moment + timedelta(minutes=tie.minutes))
    day = (wall_clock(moment, zone) + timedelta(minutes=tie.minutes)).date()
    ring = instant(datetime.combine(day, tie.at or hour), zone)
    is_too_late = ring > moment and tie.minutes == 0 and not tie.at  # "on the day" of a flight at dawn
    return replace(trigger, next_at=moment if is_too_late else ring)


def following(step: Memory, goal: Memory, zone: ZoneInfo, hour: time, now: datetime) -> Memory:
    """After its goal has moved. A time that has thereby gone by rings now, unless the step has rung already."""
    for old in step.triggers:
        if old.tie and (due := timed(old.tie, goal, zone, hour).next_at) and (due > now or not step.open):
            step = replace(step.with_trigger(old, replace(old, next_at=max(due, now))), open=None)
    return step


def untied(step: Memory) -> Memory:
    return replace(step, triggers=tuple(map(_on_its_own, step.triggers)))


def _on_its_own(trigger: Trigger) -> Trigger:
    if trigger.kind is TriggerKind.TIME and trigger.words:  # it was counted from a calendar's event
        trigger = replace(trigger, booking=None, words="", event_at=None, lead=None)
    return replace(trigger, tie=None) if trigger.kind is TriggerKind.TIME else trigger
