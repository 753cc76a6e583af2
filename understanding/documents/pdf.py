"""A PDF's own text, laid out as a picture's is."""

import ctypes
from typing import Any

import pypdfium2
from pypdfium2 import raw

from understanding.documents import layout
from understanding.documents.layout import Box

FEWEST_LETTERS, LONGEST_STAMP = 20, 200  # a scanner's app may add a line of real text to its picture
MOST_CHARACTERS = 20_000  # of a page


def opened(data: bytes) -> Any:
    return pypdfium2.PdfDocument(data)


def own_text(page: Any) -> tuple[str, list[str]]:
    """With its headings. The rows keep the document's own order, so that two columns of prose stay apart."""
    characters, rows, gap = page.get_textpage(), [list[Box]()], ""
    for at in range(min(characters.count_chars(), MOST_CHARACTERS)):
        letter = chr(min(raw.FPDFText_GetUnicode(characters, at), 0x10FFFF))
        if letter == "\n":
            rows.append([])
        elif letter.isspace():
            gap = " "
        elif letter.isprintable():
            _add(rows[-1], _box(characters, at, letter), gap)
            gap = ""
    return layout.text_of_rows(rows)


def _box(characters: Any, at: int, letter: str) -> Box:
    raw.FPDFText_GetLooseCharBox(characters, at, ctypes.byref(rect := raw.FS_RECTF()))
    return Box(letter, rect.left, rect.right, -(rect.top + rect.bottom) / 2, max(rect.top - rect.bottom, 1))


def _add(row: list[Box], box: Box, gap: str) -> None:
    if row and box.left - row[-1].right < 1.2 * box.height:
        last = row.pop()
        box = Box(last.text + gap + box.text, last.left, max(last.right, box.right), last.middle, last.height)
    row.append(box)


def is_a_scan(page: Any, text: str) -> bool:
    letters = sum(map(str.isalnum, text))
    if letters >= LONGEST_STAMP:
        return False
    drawn = [each for each in page.get_objects() if each.type != raw.FPDF_PAGEOBJ_TEXT]
    if letters < FEWEST_LETTERS:
        return bool(drawn)
    bounds = (each.get_bounds() for each in drawn if each.type == raw.FPDF_PAGEOBJ_IMAGE)
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
    return bool(covered > page.get_width() * page.get_height() / 3)
