"""Boxes of recognised words as rows of text, with a tab between columns."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

Corner = Sequence[float]
LARGER = 1.22  # than the usual letters, for a heading
FULL_LINE = 0.78  # of the widest line: a paragraph was wrapped there
_ENDS = tuple(".!?:。！？：；")


@dataclass(frozen=True)
class Box:
    text: str
    left: float
    right: float
    middle: float
    height: float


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
    if not boxes:
        return "", []
    gathered: list[list[Box]] = []
    for box in sorted(boxes, key=lambda each: each.middle):
        if gathered and box.middle - gathered[-1][0].middle < 0.55 * min(box.height, gathered[-1][0].height):
            gathered[-1].append(box)
        else:
            gathered.append([box])
    rows, usual = list(map(_cells, gathered)), median(each.height for each in boxes)
    left, right = min(each.left for each in boxes), max(each.right for each in boxes)
    lines: list[str] = []
    is_large: list[bool] = []
    for above, row in zip([[], *rows], rows, strict=False):
        text = "\t".join(each.text for each in row)
        if len(above) == len(row) == 1 and _runs_on(above[0], row[0], left + FULL_LINE * (right - left), usual):
            lines[-1] = _unwrapped(lines[-1], text)
        else:
            lines.append(text)
            is_large.append(len(row) == 1 and row[0].height > LARGER * usual)
    return "\n".join(lines), [line for line, large in zip(lines, is_large, strict=True) if large]


def _runs_on(above: Box, below: Box, margin: float, usual: float) -> bool:
    is_close = below.middle - above.middle < 1.45 * max(above.height, below.height, usual)
    is_full = above.right > margin and above.right - above.left > 11 * above.height
    return is_close and is_full and not above.text.endswith(_ENDS) and abs(above.left - below.left) < 3 * usual


def _unwrapped(first: str, second: str) -> str:
    """Chinese breaks anywhere, even inside a date."""
    return first + " " * (first + second).isascii() + second if not first.isascii() else joined(first, second)
