"""A CSV file's rows by its header, also after a spreadsheet has saved it again."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from understanding.text import fold

HEADER_WITHIN = 20  # rows

Row = dict[str, str]


@dataclass(frozen=True)
class Table:
    header: list[str]  # folded
    rows: Iterator[list[str]]

    def by_name(self, cells: list[str]) -> Row:
        return {name: cell.strip() for name, cell in zip(self.header, cells, strict=False) if cell.strip()}


def with_columns(text: str, columns: frozenset[str]) -> Table | None:
    """Raises csv.Error."""
    for separator in ",;\t|":
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
        for first in islice(rows, HEADER_WITHIN):
            if columns.issubset(header := _names(first)):
                return Table(header, (row for row in rows if _names(row[:3]) != header[:3]))
    return None


def _names(cells: list[str]) -> list[str]:
    return [re.sub(r"[\s_\ufeff]+", " ", fold(cell[:40])).strip() for cell in cells]


def number_in(cell: str) -> int | None:
    """A whole number, which a spreadsheet may have given decimals."""
    found = re.fullmatch(r"([-+]?\d{1,18})(?:[.,]0*)?", fold(cell).strip().replace("\u2212", "-"))
    return int(found[1]) if found else None
