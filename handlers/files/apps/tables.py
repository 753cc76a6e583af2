"""Todoist's and TickTick's CSV, also after a spreadsheet has saved it again."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import islice
from zoneinfo import ZoneInfo

from dateutil import parser

from domain.recurrence import wall_clock
from handlers.files.apps import timing
from handlers.files.apps.items import Clock, Item, Items, Times, Why
from handlers.files.apps.timing import Dated
from understanding.text import fold
from understanding.when.zones import zone_named

HEADER_WITHIN = 20  # rows
_TODOIST, _TICKTICK = {"type", "content"}, {"list name", "title", "status"}
_CHECKLIST_ITEM = re.compile(r"([▫▪])\ufe0f?([^▫▪\r\n]+)")

Row = dict[str, str]


def read(text: str, name: str, clock: Clock) -> Items | None:
    """None if it has neither app's header. Raises csv.Error."""
    for separator in ",;\t":
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
        for first in islice(rows, HEADER_WITHIN):
            header = [fold(cell).strip(" \ufeff") for cell in first]
            if _TODOIST.issubset(header):
                return _todoist((_by_name(header, _mended(row, header, separator)) for row in rows), name, clock)
            if _TICKTICK.issubset(header):
                return _ticktick((_by_name(header, row) for row in rows), clock)
    return None


def _by_name(header: list[str], cells: list[str]) -> Row:
    return {name: cell.strip() for name, cell in zip(header, cells, strict=False) if cell.strip()}


def _mended(cells: list[str], header: list[str], separator: str) -> list[str]:
    """Templates are written by hand, with commas in a task that is not in quotes."""
    at = header.index("content")
    if header[at + 1 : at + 2] != ["priority"]:
        return cells
    while len(cells) > len(header) and cells[at + 1].strip() and not fold(cells[at + 1]).strip().isdecimal():
        cells = [*cells[:at], cells[at] + separator + cells[at + 1], *cells[at + 2 :]]
    return cells


def _todoist(rows: Iterator[Row], name: str, clock: Clock) -> Items:
    section = project = re.sub(r" ?\[\w+\]$", "", name)
    found: list[Item] = []
    above: dict[int, str] = {}  # the key of the last task at each depth
    for row in rows:
        kind, text = fold(row.get("type", "")), row.get("content", "").removeprefix("* ")
        if kind == "section":
            section, above = text or project, {}
        elif kind == "note" and found:
            found[-1] = replace(found[-1], notes=f"{found[-1].notes}\n{text}".strip())
        elif kind == "task" and text:
            indent, said = (
                fold(row.get("indent", "1")),
                row.get("date") or row.get("due_date") or row.get("deadline", ""),
            )
            depth = int(indent) if indent.isdecimal() else 1
            parent = above.get(depth - 1, "")
            # A file can be saved under any name, so that is no part of the key.
            above[depth] = key = f"{'' if section is project else section}/{parent}/{text}/{said}"
            times = _todoist_times(said, row, clock)
            found.append(
                Item(text=text, key=key, notes=row.get("description", ""), on_list=section, parent=parent, times=times)
            )
        elif row and kind not in ("meta", "reminder"):
            yield Why.UNREADABLE
    yield from found


def _todoist_times(said: str, row: Row, clock: Clock) -> Times:
    """Its "every!" counts from each time that the task is done."""
    zone = zone_named(row.get("timezone", "")) or clock.zone.key
    plain = re.sub(r"(?i)^ev(?:ery)?!? ", "every ", said)
    times = timing.in_words(plain, replace(clock, zone=ZoneInfo(zone)) if ":" in said else clock)
    triggers = (
        replace(
            each,
            repeat=replace(each.repeat, since_done="!" in said[:6]),
            zone=zone if ":" in said and zone != clock.zone.key else None,
        )
        if each.repeat
        else each
        for each in times.triggers
    )
    return replace(times, triggers=tuple(triggers))


def _ticktick(rows: Iterator[Row], clock: Clock) -> Items:
    """Its ids are only places in one file."""
    listed = [row for row in rows if row]
    key_of = {row.get("taskid"): f"{row.get('title')}/{row.get('created time')}" for row in listed}
    for row in listed:
        title, content, status = row.get("title", ""), row.get("content", ""), fold(row.get("status", "0"))
        key = f"{title}/{row.get('created time')}"
        if not (title or content):
            yield Why.UNREADABLE
        elif status != "0":
            yield Why.CANCELLED if status == "-1" else Why.FINISHED
        elif fold(row.get("kind", "")) == "note":
            yield Item(text=f"{title}\n{content}", key=key, is_note=True)
        else:
            yield Item(
                text=title or content,
                key=key,
                notes=_CHECKLIST_ITEM.sub("", content).strip(),
                on_list=row.get("list name", ""),
                parent=key_of.get(row["parentid"], "") if "parentid" in row else "",
                times=_ticktick_times(row, clock),
            )
            for mark, words in _CHECKLIST_ITEM.findall(content):
                yield Item(text=words, key=f"{key}/{words}", parent=key) if mark == "▫" else Why.FINISHED


def _ticktick_times(row: Row, clock: Clock) -> Times:
    from icalendar import vDuration

    if not (said := row.get("start date") or row.get("due date")):
        return Times()
    is_all_day, is_floating = (fold(row.get(name, "")) == "true" for name in ("is all day", "is floating"))
    zone = ZoneInfo(zone_named(row.get("timezone", "")) or clock.zone.key)
    try:
        moment: datetime = parser.parse(fold(said).upper(), dayfirst=clock.day_first and not said[:4].isdecimal())
        alarms = list[timedelta](map(vDuration.from_ical, re.findall(r"-?P\w+", row.get("reminder", ""))))
    except (ValueError, OverflowError):
        return Times(flaw=Why.DATE_UNREAD)
    own = clock.zone if is_all_day or is_floating else zone
    dated = Dated(
        start=wall_clock(moment, zone) if moment.tzinfo else moment,
        zone=own,
        is_pinned=own != clock.zone,
        is_all_day=is_all_day,
        alarms=tuple(alarms),
        rule=row.get("repeat", ""),
    )
    return timing.times_of(dated, clock)
