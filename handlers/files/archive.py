"""The export's JSON, as docs/formats.md describes it. In a file, a memory's id is its number."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, TypeVar

from pydantic import ValidationError

from domain.geofence import Place
from domain.habits import Habits
from domain.history import Entry
from domain.memory import Memory, Outcome, Party, Side
from domain.people import Person
from domain.quiet_hours import QuietHours
from handlers.files import bounds
from handlers.files.shapes import EXPORTED

T = TypeVar("T")
FORMAT, VERSION = "kept-export", 3
_BETWEEN_ENTRIES = re.compile(r"[\s,]*")


class BadFile(Exception):
    def __init__(self, key: str, line: int = 1, detail: object = "") -> None:
        self.key, self.line, self.detail = key, line, str(detail)[:120]  # the key is the catalogue's


@dataclass(frozen=True, kw_only=True)
class Archive:
    memories: list[Memory]
    places: list[Place]
    people: list[Person]
    zone: str | None = None
    quiet: QuietHours | None = None
    habits: Habits | None = None
    history: dict[int, list[Entry]] = field(default_factory=dict)  # by memory id


def _entry(memory: Memory, number_of: dict[int | None, int | None], history: list[Entry]) -> dict[str, Any]:
    position_of = {trigger.id: position for position, trigger in enumerate(memory.triggers, 1)}
    memory = replace(
        memory,
        triggers=tuple(replace(each, follows=number_of.get(each.follows)) for each in memory.triggers),
        replaced_by=number_of.get(memory.replaced_by),
        fulfilled_by=number_of.get(memory.fulfilled_by),
        part_of=number_of.get(memory.part_of),
        open=memory.open and replace(memory.open, trigger_id=position_of.get(memory.open.trigger_id or 0)),
    )
    head = {"number": memory.number, "type": memory.type, "text": memory.text, "status": memory.status}
    closed = [EXPORTED.to_plain(each, with_defaults=False) for each in history if each.outcome is not Outcome.OPEN]
    return head | EXPORTED.to_plain(memory, with_defaults=False) | ({"history": closed} if closed else {})


def write(archive: Archive, now: datetime) -> str:
    """An entry a line, so that it can be read, searched and compared."""
    number_of: dict[int | None, int | None] = {memory.id: memory.number for memory in archive.memories}
    head = {"format": FORMAT, "version": VERSION, "exported_at": now.isoformat(timespec="seconds")}
    head |= {"timezone": archive.zone, "quiet": archive.quiet and EXPORTED.to_plain(archive.quiet)}
    head |= {"habits": EXPORTED.to_plain(archive.habits)} if archive.habits else {}
    lists = {
        "places": [EXPORTED.to_plain(each) for each in archive.places],
        "people": [EXPORTED.to_plain(each) for each in archive.people],
        "memories": [_entry(memory, number_of, archive.history.get(memory.id, [])) for memory in archive.memories],
    }
    parts = [f'"{key}": {json.dumps(value)}' for key, value in head.items()]
    for key, entries in lists.items():
        parts.append(
            f'"{key}": [' + ",".join(f"\n  {json.dumps(each, ensure_ascii=False)}" for each in entries) + "\n]"
        )
    return "{\n" + ",\n".join(parts) + "\n}\n"


def read(text: str) -> Archive:
    """Raises BadFile."""
    try:
        whole = json.loads(text)
    except json.JSONDecodeError as error:
        raise BadFile("import_not_json", error.lineno, error.msg) from None
    except (RecursionError, ValueError):
        raise BadFile("import_not_export") from None
    if not isinstance(whole, dict) or whole.get("format") != FORMAT or not isinstance(whole.get("version"), int):
        raise BadFile("import_not_export")
    if whole["version"] > VERSION:
        raise BadFile("import_too_new")
    memories = _entries(text, whole, "memories", _memory)
    for key, values in (("number", [each.number for each in memories]), ("uid", [each.uid for each in memories])):
        first_at: dict[object, int] = {}
        for index, value in enumerate(values):
            if first_at.setdefault(value, index) != index:
                raise BadFile("import_bad_line", _line_of(text, "memories", index), f"{key}: is there twice")
    return Archive(
        memories=memories,
        places=_entries(text, whole, "places", lambda entry: bounds.place(EXPORTED.from_plain(Place, entry))),
        people=_entries(text, whole, "people", lambda entry: bounds.person(EXPORTED.from_plain(Person, entry))),
        zone=_checked(text, "timezone", None, bounds.zone, whole.get("timezone")),
        quiet=_checked(text, "quiet", None, _quiet, whole.get("quiet")),
        habits=_checked(text, "habits", None, _habits, whole.get("habits")),
        history={
            each.id: past
            for each, past in zip(memories, _entries(text, whole, "memories", _history), strict=True)
            if past
        },
    )


def _habits(entry: Any) -> Habits | None:
    return bounds.habits(EXPORTED.from_plain(Habits, entry)) if entry else None


def _history(entry: Any) -> list[Entry]:
    if not isinstance(past := entry.get("history", []), list):
        raise ValueError("history: must be a list")
    return [bounds.entry(EXPORTED.from_plain(Entry, each)) for each in past]


def _quiet(entry: Any) -> QuietHours | None:
    return bounds.quiet(EXPORTED.from_plain(QuietHours, entry)) if entry else None


def _memory(entry: Any) -> Memory:
    if isinstance(entry, dict) and isinstance(entry.get("open"), dict):
        entry = entry | {"open": entry["open"] | {"id": 0, "memory_id": 0}}
    memory = bounds.memory(EXPORTED.from_plain(Memory, entry))
    return replace(memory, id=memory.number or 0, party=_on_its_own(memory.party), topic=None)


def _on_its_own(party: Party | None) -> Party | None:
    """A file reaches nobody else: what was sent to someone rings for whoever imports it."""
    if party is None or party.side is Side.MEMBER:
        return party and replace(party, who="", hear_back=None)
    return Party(side=Side.RECEIVED if party.side is Side.RECEIVED else Side.UNSENT, name=party.name)


def _entries(text: str, whole: dict[str, Any], key: str, parse: Callable[[Any], T]) -> list[T]:
    entries = whole.get(key, None if key == "memories" else [])
    if not isinstance(entries, list):
        raise BadFile("import_bad_line", _line_of(text, key, None), f"{key}: must be a list")
    return [_checked(text, key, index, parse, entry) for index, entry in enumerate(entries)]


def _checked(text: str, key: str, index: int | None, parse: Callable[[Any], T], entry: object) -> T:
    try:
        return parse(entry)
    except ValidationError as error:
        problem = error.errors()[0]
        detail = f"{'.'.join(map(str, problem['loc'])) or key}: {problem['msg']}"
    except ValueError as error:
        detail = str(error)
    raise BadFile("import_bad_line", _line_of(text, key, index), detail)


def _line_of(text: str, key: str, index: int | None) -> int:
    """Where that entry begins, however the file has been laid out since it was written."""
    found = re.search(rf'"{key}"\s*:\s*\[?\s*', text)
    at = found.end() if found else 0
    for _ in range(index or 0) if found else ():
        gap = _BETWEEN_ENTRIES.match(text, json.JSONDecoder().raw_decode(text, at)[1])
        at = gap.end() if gap else at
    return text.count("\n", 0, at) + 1
