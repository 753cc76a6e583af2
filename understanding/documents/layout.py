"""Boxes of recognised words as rows of text, with a tab between columns."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

Corner = Sequence[float]
LARGER = 1.22  # than the usual letters, for a heading
FULL_LINE = 0.78  # of the widest line: a paragraph was wrapped there
_ENDS = tuple(".!?:。！？：；")
_HAN = re.compile("[\u3000-鿿！-～]")
_BEGINS_AFRESH = re.compile(
    r"[A-Z][A-Za-z ]{1,14}: |[㐀-鿿]{2,5}：|(?:\d\d?|[一二三四五六])[.、)](?!\d)|[•·☐□]"
)  # a field or an item


@dataclass(frozen=True)
class Box:
    text: str
    left: float
    right: float
    middle: float
    height: float

    @property
    def size(self) -> float:
        """Of its letters. Height alone would make capitals small, and a line with tails large."""
        widths = sum(1 if _HAN.match(each) else 0.5 for each in self.text)
        return math.sqrt(self.height * max(self.right - self.left, 1) / widths)


def _upright(found: Sequence[tuple[Sequence[Corner], str]]) -> list[Box]:
    """Turned by the slope of the long lines, since a photo is never straight."""
    longest = sorted((corners for corners, _ in found), key=lambda each: -math.dist(each[0], each[1]))
    angle = median(math.atan2(b[1] - a[1], b[0] - a[0]) for a, b, *_ in longest[: len(longest) // 3 + 1])
    cos, sin, boxes = math.cos(angle), math.sin(angle), []
    for corners, text in found:
        xs, ys = [x * cos + y * sin for x, y in corners], [y * cos - x * sin for x, y in corners]
        boxes.append(Box(text.strip(), min(xs), max(xs), sum(ys) / 4, math.dist(corners[0], corners[3])))
    return boxes


def joined(first: str, second: str) -> str:
    return first + " " * (first[-1:].isascii() or second[:1].isascii()) + second


def _cells(row: list[Box]) -> list[Box]:
    cells: list[Box] = []
    for box in sorted(row, key=lambda each: each.left):
        if cells and box.left - cells[-1].right < 0.6 * box.height:
            last = cells.pop()
            box = Box(joined(last.text, box.text), last.left, box.right, box.middle, max(last.height, box.height))
        cells.append(box)
    return cells


def text_of(found: Sequence[tuple[Sequence[Corner], str]]) -> tuple[str, list[str]]:
    """The text, and those of its rows that are headings."""
    boxes = [each for each in _upright(found) if each.text] if found else []
    rows: list[list[Box]] = []
    for box in sorted(boxes, key=lambda each: each.middle):
        if rows and _is_beside(box, rows[-1]):
            rows[-1].append(box)
        else:
            rows.append([box])
    return text_of_rows(rows)


def _is_beside(box: Box, row: list[Box]) -> bool:
    """Judged by its nearest neighbour, since a row that was photographed from one side is not level."""
    near = min(row, key=lambda each: abs(each.left + each.right - box.left - box.right))
    overlap = min(box.right, near.right) - max(box.left, near.left)
    return box.middle - near.middle < 0.6 * min(box.height, near.height) and overlap < box.height


def text_of_rows(gathered: Sequence[list[Box]]) -> tuple[str, list[str]]:
    rows = [cells for each in gathered if (cells := _cells(each))]
    if not rows:
        return "", []
    usual = median(each.size for row in rows for each in row)
    left, right = min(row[0].left for row in rows), max(row[-1].right for row in rows)
    lines: list[str] = []
    is_large: list[bool] = []
    for above, row in zip([[], *rows], rows, strict=False):
        text = "\t".join(each.text for each in row)
        if len(above) == len(row) == 1 and _runs_on(above[0], row[0], left + FULL_LINE * (right - left)):
            lines[-1] = _unwrapped(lines[-1], text)
        else:
            lines.append(text)
            is_large.append(len(row) == 1 and len(text) > 2 and row[0].size > LARGER * usual)
    return "\n".join(lines), [line for line, large in zip(lines, is_large, strict=True) if large]


def _runs_on(above: Box, below: Box, margin: float) -> bool:
    """Whether a paragraph was wrapped between them."""
    height, size = max(above.height, below.height), (above.size + below.size) / 2
    is_prose = (
        below.text[0].islower() or len(above.text) > 70 or ("，" in above.text and len(above.text) > 20)
    )  # which may be widely spaced
    is_close = 0 < below.middle - above.middle < (2.4 if is_prose else 1.6) * size
    is_full = above.right > margin and above.right - above.left > 11 * above.height
    is_alike = len(below.text) < 8 or max(above.size, below.size) < 1.3 * min(above.size, below.size)
    is_open = not above.text.endswith(_ENDS) and not _BEGINS_AFRESH.match(below.text)
    return is_close and is_full and is_alike and is_open and abs(above.left - below.left) < 3 * height


def _unwrapped(first: str, second: str) -> str:
    """Chinese breaks anywhere, even inside a date."""
    return first + second if _HAN.search(first[-8:] + second[:8]) else f"{first} {second}"
