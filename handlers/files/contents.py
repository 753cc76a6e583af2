"""A file's bytes as an export or as lines of notes. Its limits are checked before it is read."""

import re
from itertools import islice

from handlers.account.limits import MOST_MEMORIES
from handlers.files import archive
from handlers.files.archive import Archive, BadFile
from understanding.checks import LONGEST_TEXT
from understanding.text import clean

Contents = Archive | list[str]
MOST_CONTAINERS = 20 * MOST_MEMORIES  # JSON objects and lists; a memory has about five
_LINE = re.compile(rb"\S[^\r\n]*")
_OPENS_AS_JSON = re.compile(rb"(?:\xef\xbb\xbf)?\s*\{")


def contents_of(name: str, data: bytes) -> Contents:
    """Raises BadFile."""
    is_export = name.lower().endswith(".json") or (
        _OPENS_AS_JSON.match(data) and f'"{archive.FORMAT}"'.encode() in data
    )
    if is_export:
        is_too_much = data.count(b'"uid"') > MOST_MEMORIES or data.count(b"{") + data.count(b"[") > MOST_CONTAINERS
    else:
        is_too_much = any(islice(_LINE.finditer(data), MOST_MEMORIES, None))
    if is_too_much:
        raise BadFile("import_too_many", detail=f"{MOST_MEMORIES:,}")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise BadFile("import_not_utf8", data.count(b"\n", 0, error.start) + 1) from None
    return archive.read(text) if is_export else _lines(text)


def _lines(text: str) -> list[str]:
    lines = []
    for match in re.finditer(r"\S[^\r\n]*", text):
        if "\0" in match[0] or len(match[0]) > LONGEST_TEXT:
            key = "import_not_utf8" if "\0" in match[0] else "import_long_line"
            raise BadFile(key, text.count("\n", 0, match.start()) + 1, LONGEST_TEXT)
        lines.append(clean(match[0]))
    return list(filter(None, lines))
