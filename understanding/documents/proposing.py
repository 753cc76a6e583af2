"""Entries as proposals, by the same arithmetic as anything that the user says."""

from dataclasses import replace
from datetime import datetime, time
from zoneinfo import ZoneInfo

from domain.memory import Evidence, MemoryType, Proposal, Sort
from domain.recurrence import wall_clock
from understanding import drafting
from understanding.commands import Keep
from understanding.documents.finding import Entry
from understanding.text import without
from understanding.when.date_order import dates_read
from understanding.when.phrase import Clock, When, on_date
from understanding.when.scan import find

LONGEST_LINE = 300


def _proposal(
    label: str, when: When | None, sort: Sort, now: datetime, zone: ZoneInfo, hour: time
) -> tuple[Proposal, ...]:
    keep = Keep(quote=label, type=MemoryType.ACTION, label=label, when=(when,) if when else (), sort=sort)
    draft = drafting.draft(keep, Evidence(message_key="", quote=label, said_at=now), zone, "", hour)
    return (
        () if draft.timing.problem else (Proposal(label=draft.memory.text, triggers=draft.timing.triggers, sort=sort),)
    )


def of_entry(entry: Entry, now: datetime, zone: ZoneInfo, hour: time) -> tuple[Proposal, ...]:
    """None if its time has gone."""
    if entry.day is None:
        return _proposal(entry.label, None, Sort.TASK, now, zone, hour)
    when = replace(on_date(entry.day), clocks=(Clock(entry.at.hour, entry.at.minute, exact=True),) if entry.at else ())
    return _proposal(entry.label, when, Sort.DEADLINE if entry.is_deadline else Sort.EVENT, now, zone, hour)


def of_line(line: str, now: datetime, zone: ZoneInfo, hour: time, *, day_first: bool) -> tuple[Proposal, ...]:
    """A line of the user's own list."""
    with dates_read(day_first=day_first):
        found = find(line) if len(line) <= LONGEST_LINE else None
    if found is None or (found.when.is_period and not found.when.repeats):
        return ()
    return _proposal(without(line, list(found.spans)) or line, found.when, Sort.TASK, now, zone, hour)


def counted_from(moment: datetime, asked: When, zone: ZoneInfo, *, has_time: bool) -> When:
    """ "The day before" an event, or "at 8 that morning"."""
    wall = wall_clock(moment, zone)
    own = (Clock(wall.hour, wall.minute, exact=True),) if has_time and not asked.has_time else ()
    return replace(asked, **on_date(wall).said(), clocks=own or asked.clocks)
