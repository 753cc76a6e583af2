"""TickTick's backup, which is also 滴答清单's."""

import re
from contextlib import suppress
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from domain.recurrence import wall_clock
from handlers.files.apps import timing, typed_dates
from handlers.files.apps.items import Clock, Item, Items, Times, Why
from handlers.files.apps.tables import Row, Table, number_in
from handlers.files.apps.timing import Dated
from understanding.text import fold
from understanding.when.zones import zone_named

COLUMNS = frozenset({"list name", "title", "status"})
_CHECKLIST_ITEM = re.compile(r"([▫▪])\ufe0f?([^▫▪\r\n]+)")
_CLOSED = {-1: Why.CANCELLED, 1: Why.FINISHED, 2: Why.FINISHED}


def read(table: Table, clock: Clock) -> Items:
    """Its ids are only places in one file."""
    rows = list(filter(None, map(table.by_name, table.rows)))
    key_of = {_id(row["taskid"]): _key(row) for row in rows if "taskid" in row}
    for row in rows:
        title, content, status = row.get("title", ""), row.get("content", ""), number_in(row.get("status", "0"))
        key = _key(row)
        if status is None or not (title or content):
            yield Why.UNREADABLE
        elif status:
            yield _CLOSED.get(status, Why.UNREADABLE)
        elif fold(row.get("kind", "")) == "note":
            yield Item(text=f"{title}\n{content}", key=key, is_note=True)
        else:
            yield Item(
                text=title or content,
                key=key,
                notes=_CHECKLIST_ITEM.sub("", content).strip(),
                on_list=row.get("list name", ""),
                parent=key_of.get(_id(row.get("parentid", "")), ""),
                times=_times(row, clock),
            )
            for mark, words in _CHECKLIST_ITEM.findall(content):
                step = Item(text=words, key=f"{key}/{words}", on_list=row.get("list name", ""), parent=key)
                yield step if mark == "▫" else Why.FINISHED


def _id(cell: str) -> int | str:
    return number_in(cell) or cell


def _key(row: Row) -> str:
    return f"{row.get('title') or row.get('content')}/{row.get('created time')}"


def _alarms(cell: str) -> tuple[timedelta, ...]:
    from icalendar import vDuration

    found = []
    for each in re.findall(r"-?P\w+", fold(cell).upper()):
        with suppress(ValueError, OverflowError):
            found.append(vDuration.from_ical(each))  # type: ignore[no-untyped-call]
    return tuple(found)


def _times(row: Row, clock: Clock) -> Times:
    """A whole day is written as its midnight in the task's zone."""
    if not (said := row.get("start date") or row.get("due date")):
        return Times(flaw=Why.REPEAT_UNREAD if "repeat" in row else None)
    is_all_day, is_floating = (fold(row.get(name, "")) in ("true", "1") for name in ("is all day", "is floating"))
    zone = ZoneInfo(zone_named(row.get("timezone", "")) or clock.zone.key)
    try:
        moment = typed_dates.exact(said, clock)
        start = wall_clock(moment, zone) if moment.tzinfo else moment
        if is_all_day and moment.tzinfo:  # the nearest, since the zone may be missing
            start = datetime.combine(start + timedelta(hours=12), time.min)
    except (ValueError, OverflowError):
        return Times(flaw=Why.DATE_UNREAD)
    own = clock.zone if is_all_day or is_floating else zone
    dated = Dated(
        start=datetime.combine(start, time.min) if is_all_day else start,
        zone=own,
        is_pinned=own != clock.zone,
        is_all_day=is_all_day,
        alarms=_alarms(row.get("reminder", "")),
        rule=row.get("repeat", ""),
    )
    return timing.times_of(dated, clock)
