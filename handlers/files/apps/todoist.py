"""Todoist's CSV, from a template or a backup."""

import re
from dataclasses import replace
from datetime import timedelta
from zoneinfo import ZoneInfo

from domain.memory import Trigger
from domain.recurrence import next_firing
from handlers.files.apps import typed_dates
from handlers.files.apps.items import Clock, Item, Items, Times, Why
from handlers.files.apps.tables import Row, Table, number_in
from handlers.files.apps.timing import LONGEST_LEAD, MOST_ALARMS
from understanding.text import fold
from understanding.when.zones import zone_named

COLUMNS = frozenset({"type", "content"})
_SINCE_DONE = re.compile(r"^(?:ev(?:ery)?!|每!|after \d)")
_OWN_FORMS = (
    (re.compile(r"^(?:ev(?:ery)?!? |after (?=\d))"), "every "),
    (re.compile(r"^每! ?"), "每"),
    (re.compile(r"^every (first|last) (day|workday)(?! of)"), r"the \1 \2 of every month"),
)
_DAYS_OF_THE_MONTH = re.compile(r"^every (\d\d?(?:, ?\d\d?)*)(?=$| at| @)")


def read(table: Table, name: str, clock: Clock) -> Items:
    project, section = re.sub(r" ?\[\w+\]$", "", name), ""
    found: list[Item] = []
    above: dict[int, str] = {}  # the key of the last task at each depth
    for row in (table.by_name(_mended(cells, table)) for cells in table.rows):
        kind, text = fold(row.get("type", "")), row.get("content", "").removeprefix("* ")
        if kind == "section":
            section, above = text, {}
        elif kind == "note" and found:
            found[-1] = replace(found[-1], notes=f"{found[-1].notes}\n{text}".strip())
        elif kind == "reminder" and found:
            found[-1] = replace(found[-1], times=_reminded(found[-1].times, row, clock))
        elif kind == "task" and text:
            depth, said = number_in(row.get("indent", "")) or 1, row.get("date") or row.get("due date", "")
            above = {level: key for level, key in above.items() if level < depth}
            parent = above[max(above)] if above else ""
            # A file can be saved under any name, so that is no part of the key.
            above[depth] = key = f"{section}/{parent}/{text}/{said}"
            times = _joined(_times(said, row, clock), _times(row.get("deadline", ""), row, clock))
            notes = "\n".join(filter(None, [row.get("description"), times.flaw and said]))
            found.append(Item(text=text, key=key, notes=notes, on_list=section or project, parent=parent, times=times))
        elif row and kind != "meta":
            yield Why.UNREADABLE
    yield from found


def _mended(cells: list[str], table: Table) -> list[str]:
    """Templates are written by hand, with commas in a task that is not in quotes."""
    at = table.header.index("content")
    if table.header[at + 1 : at + 2] != ["priority"] or len(cells) <= at + 1:
        return cells
    named = sum(map(bool, table.header))  # a spreadsheet pads the header to the longest row
    while len(cells) > named and cells[at + 1].strip() and number_in(cells[at + 1]) is None:
        cells = [*cells[:at], f"{cells[at]}, {cells[at + 1].strip()}", *cells[at + 2 :]]
    return cells


def _times(said: str, row: Row, clock: Clock) -> Times:
    plain, zone = fold(said), zone_named(row.get("timezone", ""))
    for form, meaning in _OWN_FORMS:
        plain = form.sub(meaning, plain)
    plain = _DAYS_OF_THE_MONTH.sub(lambda days: "every month on the " + re.sub(r"(\d+)", r"\1th", days[1]), plain)
    times = typed_dates.times_of(plain, clock, ZoneInfo(zone) if zone else None)
    return typed_dates.since_done(times) if _SINCE_DONE.match(fold(said)) else times


def _joined(times: Times, more: Times) -> Times:
    triggers = tuple(dict.fromkeys(times.triggers + more.triggers))[:MOST_ALARMS]
    was_due = None if triggers else times.was_due or more.was_due
    return Times(triggers=triggers, was_due=was_due, flaw=times.flaw or more.flaw)


def _reminded(times: Times, row: Row, clock: Clock) -> Times:
    """A reminder rings besides the task's own time."""
    if said := row.get("reminder date"):
        return _joined(times, replace(_times(said, row, clock), was_due=None))
    minutes = number_in(row.get("reminder offset", "")) or 0
    if not times.triggers or not 0 < minutes <= LONGEST_LEAD / timedelta(minutes=1):
        return times
    early = _ahead_of(times.triggers[0], timedelta(minutes=minutes), clock)
    return _joined(times, Times(triggers=(early,))) if early.next_at and early.next_at > clock.now else times


def _ahead_of(trigger: Trigger, lead: timedelta, clock: Clock) -> Trigger:
    if trigger.repeat:
        repeat, zone = replace(trigger.repeat, lead=lead), ZoneInfo(trigger.zone) if trigger.zone else clock.zone
        return replace(trigger, repeat=repeat, next_at=next_firing(repeat, zone, after=clock.now))
    return replace(trigger, next_at=trigger.next_at and trigger.next_at - lead, event_at=trigger.next_at, lead=lead)
