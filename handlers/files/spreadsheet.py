"""/export csv: each dose or task as it was answered, and each reading, in order of time."""

import csv
import io
from collections.abc import Iterator
from datetime import datetime

from domain import courses
from domain.memory import MemoryType
from handlers.files.archive import Archive
from handlers.wording.words import Words
from understanding.recall.readings import measure_of
from understanding.text import fold

_FORMULA_BEGINS = ("=", "+", "-", "@")
_UTF8_MARK = "\ufeff"  # without it, Excel reads Chinese as the system's own encoding

Row = tuple[datetime, int, str, str, str, datetime | None]


def _rows(held: Archive, words: Words) -> Iterator[Row]:
    for memory in held.memories:
        number = memory.number or 0
        if memory.type is MemoryType.KNOWLEDGE and measure_of(memory.text):
            yield from ((said.said_at, number, memory.text, "", words("csv_reading"), None) for said in memory.evidence)
        for entry in held.history.get(memory.id, ()):
            if memory.repeats or entry.answered_at or not memory.passes:
                dose = courses.dose_on(memory, entry.due_at.astimezone(words.zone).date())
                yield entry.due_at, number, memory.text, dose, words(f"csv_{entry.outcome}"), entry.answered_at


def _as_text(cell: str) -> str:
    """A spreadsheet runs a cell that begins as a formula does."""
    cell = " ".join(cell.split())
    return f"'{cell}" if fold(cell).startswith(_FORMULA_BEGINS) else cell


def write(held: Archive, words: Words) -> str:
    def local(moment: datetime | None) -> str:
        return f"{moment.astimezone(words.zone):%Y-%m-%d %H:%M}" if moment else ""

    out = io.StringIO()
    writer = csv.writer(out, quoting=csv.QUOTE_ALL)
    writer.writerow(words("csv_columns").split(","))
    for at, number, text, dose, outcome, answered_at in sorted(_rows(held, words), key=lambda row: row[:2]):
        writer.writerow([local(at), number, _as_text(text), _as_text(dose), outcome, local(answered_at)])
    return _UTF8_MARK + out.getvalue()
