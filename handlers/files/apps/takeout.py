"""Google Keep and Google Tasks, as Takeout writes them."""

from dataclasses import replace
from datetime import time
from typing import Any
from zoneinfo import ZoneInfo

from dateutil.parser import isoparse

from domain.recurrence import wall_clock
from handlers.files.apps import timing
from handlers.files.apps.items import Clock, Item, Items, Times, Why
from handlers.files.apps.timing import Dated
from understanding.text import fold
from understanding.when.zones import zone_named

Json = dict[str, Any]
_FAULTS = (ValueError, TypeError, KeyError, AttributeError, OverflowError, StopIteration)


def read(whole: object, name: str, clock: Clock) -> list[Item | Why] | None:
    """None if it is neither."""
    if not isinstance(whole, dict):
        return None
    try:
        if str(whole.get("kind")).startswith("tasks#"):
            lists = whole.get("items", []) if whole["kind"] == "tasks#taskLists" else [whole]
            return [item for each in lists for item in _tasks(each, name, clock)]
        return list(_note(whole, name)) if whole.keys() & {"textContent", "listContent", "isTrashed"} else None
    except _FAULTS:
        return [Why.UNREADABLE]


def _note(note: Json, name: str) -> Items:
    title, key = str(note.get("title") or ""), f"keep {note.get('createdTimestampUsec')}"
    if note.get("isTrashed"):
        yield Why.CANCELLED
        return
    for entry in note.get("listContent") or ():
        text = str(entry.get("text") or "")
        if text.strip():
            yield (
                Why.FINISHED if entry.get("isChecked") else Item(text=text, key=f"{key}/{text}", on_list=title or name)
            )
    if text := str(note.get("textContent") or ""):
        yield Item(text=f"{title}\n{text}", key=f"{key}/{title}/{text}", is_note=True)
    elif not note.get("listContent"):
        yield Item(text=title, key=f"{key}/{title}", is_note=True) if title else Why.UNREADABLE


def _tasks(held: Json, name: str, clock: Clock) -> Items:
    """Each time that a repeating task came round is an entry of its own."""
    on_list = str(held.get("title") or name)
    series = {each["id"]: each for each in held.get("recurrences", ()) if str(each.get("stopped")).lower() != "true"}
    tasks = held.get("items", ())
    latest: dict[str, Dated] = {}
    waiting: dict[str, Json] = {}
    for task in tasks:
        try:
            key, dated = task.get("task_recurrence_id"), _dated(task, clock)
            if dated and (key not in latest or dated.start > latest[key].start):
                latest[key] = dated
            if task.get("deleted") or fold(str(task.get("status"))).strip() == "completed":
                yield Why.CANCELLED if task.get("deleted") else Why.FINISHED
            elif key in series:
                waiting[key] = task
            elif task.get("title") or task.get("notes"):
                yield _task(task, on_list, timing.times_of(dated, clock) if dated else Times())
        except _FAULTS:
            yield Why.UNREADABLE
    for key, each in series.items():
        times = _repeating(each, latest.get(key), clock)
        if times.triggers or times.flaw or key in waiting:
            yield _task(waiting.get(key, {}) | each, on_list, times)


def _task(task: Json, on_list: str, times: Times) -> Item:
    title = str(task.get("title") or task.get("notes") or "…")
    return Item(
        text=title,
        key=str(task.get("id") or f"{on_list}/{title}"),
        notes=str(task.get("notes") or ""),
        on_list=on_list,
        parent=str(task.get("parent") or ""),
        times=times,
    )


def _dated(task: Json, clock: Clock) -> Dated | None:
    """`due` is only a day, though it is written as midnight in UTC."""
    scheduled = task.get("scheduled_time")
    if isinstance(scheduled, list) and scheduled:
        wall = wall_clock(isoparse(next((e for e in scheduled if e.get("current")), scheduled[0])["start"]), clock.zone)
        return Dated(start=wall, zone=clock.zone, is_all_day=wall.time() == time.min)
    if not task.get("due"):
        return None
    due = isoparse(task["due"])
    if due.time() == time.min:
        return timing.on_day(due.date(), clock)
    return Dated(start=wall_clock(due, clock.zone), zone=clock.zone)


def _repeating(series: Json, latest: Dated | None, clock: Clock) -> Times:
    try:
        schedule = series["schedule"]
        zone, interval = ZoneInfo(zone_named(schedule.get("time_zone", "")) or clock.zone.key), schedule["interval"]
        unit = next(each for each in ("daily", "weekly", "monthly", "yearly") if each in interval)
        if unit != "weekly" and any(isinstance(each, dict) or "week" in name for name, each in interval[unit].items()):
            raise ValueError  # such as "the second Tuesday", in a form that Google does not publish
        days = ",".join(each[:2].upper() for each in interval[unit].get("day_of_week", ()))
        end = schedule.get("end_condition", {}).get("date_boundary", "")[:10].replace("-", "")
        rule = f"FREQ={unit};INTERVAL={int(interval.get('interval_multiplier') or 1)};BYDAY={days};UNTIL={end}"
        first = latest or timing.on_day(wall_clock(isoparse(schedule["first_instance_date"]), zone).date(), clock)
        return timing.times_of(replace(first, rule=rule), clock)
    except _FAULTS:
        return replace(timing.times_of(latest, clock) if latest else Times(), flaw=Why.REPEAT_UNREAD)
