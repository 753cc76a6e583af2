"""A file's bytes as an export, or as items. Its limits are checked before it is read."""

import csv
import io
import json
import lzma
import re
import zipfile
import zlib
from dataclasses import replace
from itertools import islice
from pathlib import PurePath

from domain.messages import LARGEST_BYTES
from handlers.account.limits import MOST_MEMORIES
from handlers.files import archive
from handlers.files.apps import calendars, checklists, tables, takeout, ticktick, todoist
from handlers.files.apps.items import Clock, Item, Why
from handlers.files.archive import Archive, BadFile
from understanding.checks import LONGEST_TEXT
from understanding.ical import NotACalendar
from understanding.text import clean

Found = list[Item | Why]
Contents = Archive | Found
MOST_CONTAINERS = 20 * MOST_MEMORIES  # JSON objects and lists; a memory has about five
MOST_EVENTS = 20_000  # each takes the library some 20 kB
_CALENDARS, _TABLES, _MARKDOWN = (".ics", ".ical", ".ifb"), (".csv", ".tsv"), (".md", ".markdown")
_IN_A_ZIP = (*_CALENDARS, *_TABLES, *_MARKDOWN, ".json", ".txt")
_LINE = re.compile(rb"\S[^\r\n]*")
_OPENS_AS_JSON = re.compile(rb"(?:\xef\xbb\xbf)?\s*\{")
_OPENS_AS_A_CALENDAR = re.compile(rb"(?i)(?:\xef\xbb\xbf)?\s*BEGIN:VCALENDAR")
_ENTRY = re.compile(rb"(?im)^BEGIN:V(?:EVENT|TODO|JOURNAL)")


def is_known(name: str) -> bool:
    return PurePath(name).suffix.lower() in (*_IN_A_ZIP, ".zip", "")


def contents_of(name: str, data: bytes, clock: Clock) -> Contents:
    """Raises BadFile."""
    if not _LINE.search(data):
        raise BadFile("import_empty")
    found = _unzipped(data, clock) if data.startswith(b"PK\x03\x04") and is_known(name) else _one(name, data, clock)
    if isinstance(found, list) and len(found) > MOST_MEMORIES:
        raise _too_many(MOST_MEMORIES)
    if found == []:
        raise BadFile("import_empty")
    return found


def _too_many(most: int) -> BadFile:
    return BadFile("import_too_many", detail=f"{most:,}")


def _one(name: str, data: bytes, clock: Clock) -> Contents:
    path = PurePath(name)
    suffix, title = path.suffix.lower(), path.stem
    if suffix in _CALENDARS or _OPENS_AS_A_CALENDAR.match(data):
        if any(islice(_ENTRY.finditer(data), MOST_EVENTS, None)):
            raise _too_many(MOST_EVENTS)
        try:
            return list(calendars.read(_text(data), title, clock))
        except NotACalendar:
            raise BadFile("import_not_calendar") from None
    is_export = bool(_OPENS_AS_JSON.match(data)) and f'"{archive.FORMAT}"'.encode() in data
    if is_export or suffix == ".json":
        if data.count(b'"uid"') > MOST_MEMORIES or data.count(b"{") + data.count(b"[") > MOST_CONTAINERS:
            raise _too_many(MOST_MEMORIES)
        return _json(_text(data), title, clock, is_export=is_export)
    if suffix not in _IN_A_ZIP and (suffix or b"\0" in data):
        raise BadFile("import_bad_zip" if suffix == ".zip" else "import_unknown_kind")
    if any(islice(_LINE.finditer(data), MOST_MEMORIES, None)):
        raise _too_many(MOST_MEMORIES)
    return _plain(_text(data), suffix, title, clock)


def _text(data: bytes) -> str:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise BadFile("import_not_utf8", data.count(b"\n", 0, error.start) + 1) from None
    if "\0" in text:
        raise BadFile("import_not_utf8", text.count("\n", 0, text.index("\0")) + 1)
    return text


def _json(text: str, title: str, clock: Clock, *, is_export: bool) -> Contents:
    try:
        found = None if is_export else takeout.read(json.loads(text), title, clock)
    except (ValueError, RecursionError):
        found = None
    return archive.read(text) if found is None else found  # which names the fault


def _plain(text: str, suffix: str, title: str, clock: Clock) -> Found:
    try:
        if table := tables.with_columns(text, todoist.COLUMNS):
            return list(todoist.read(table, title, clock))
        if table := tables.with_columns(text, ticktick.COLUMNS):
            return list(ticktick.read(table, clock))
    except csv.Error as error:
        if suffix in _TABLES:
            raise BadFile("import_bad_table", detail=error) from None
    if suffix in _TABLES:
        raise BadFile("import_unknown_table")
    if suffix in _MARKDOWN or checklists.has_checklist(text):
        return list(checklists.markdown(text, title, clock))
    lines = _lines(text)
    if checklists.is_todo_txt(title, lines):
        return list(checklists.todo_txt(lines, title, clock))
    return [Item(text=line, key=line, is_note=True) for line in lines]


def _lines(text: str) -> list[str]:
    lines = []
    for match in re.finditer(r"\S[^\r\n]*", text):
        if len(match[0]) > LONGEST_TEXT:
            raise BadFile("import_long_line", text.count("\n", 0, match.start()) + 1, LONGEST_TEXT)
        lines.append(clean(match[0]))
    return list(filter(None, lines))


def _unzipped(data: bytes, clock: Clock) -> Found:
    """Takeout and the apps' backups. Keep's pages and its list of labels only repeat its notes."""
    found: Found = []
    list_of: dict[str, str] = {}
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as packed:
            files = [
                each
                for each in packed.infolist()
                if not re.search(r"/$|\.html$|__MACOSX/|/Labels\.txt$", each.filename)
            ]
            known = [each for each in files if PurePath(each.filename).suffix.lower() in _IN_A_ZIP]
            if sum(each.file_size for each in known) > max(LARGEST_BYTES, len(data)):
                raise BadFile("import_zip_too_large")
            for each in known:
                with packed.open(each) as file:
                    found += _kept_apart(_member(each.filename, file.read(each.file_size), clock), list_of)
                if len(found) > MOST_MEMORIES:
                    break
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, RuntimeError, EOFError, OSError):
        raise BadFile("import_bad_zip") from None
    if not known:
        raise BadFile("import_unknown_kind")
    return found + [Why.OTHER_FILES] * (len(files) - len(known))


def _kept_apart(found: Found, list_of: dict[str, str]) -> Found:
    """The same words on two files' lists are two tasks. `list_of` holds the keys so far, and gains these."""

    def own(key: str, on_list: str) -> str:
        return key if not key or list_of.setdefault(key, on_list) == on_list else f"{on_list}/{key}"

    return [
        replace(each, key=own(each.key, each.on_list), parent=own(each.parent, each.on_list))
        if isinstance(each, Item)
        else each
        for each in found
    ]


def _member(name: str, data: bytes, clock: Clock) -> Found:
    try:
        contents = _one(name, data, clock)
    except BadFile as bad:
        if bad.key == "import_too_many":
            raise
        return [Why.OTHER_FILES]
    return [Why.OTHER_FILES] if isinstance(contents, Archive) else contents
