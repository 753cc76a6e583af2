"""A document cut into sentences and cells, each with the days and times in it and the words that stand over it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date

from understanding.documents import mentions
from understanding.documents.cues import cue
from understanding.documents.mentions import Day, Hour
from understanding.text import Span, blank, fold, pattern

MOST_ROWS, LONGEST_ROW = 400, 1500
_CELLS = pattern(r" *(?:\t| \| |   )[\t ]*")
_SENTENCES = pattern(
    r"(?<=[。！？；])|(?<=[.!?;])(?<!(?i:\b(?:[ap]\.m|mrs?|ms|dr|st|no|rs|ref|tel|[a-z]|mon|tues?|wed|thu(?:rs?)?|fri|sat|sun"
    r"|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec))\.) +(?=[A-Z])"
    r"|(?<=[ap]\.m\.) (?=[A-Z][a-z]+ )(?!Mon|Tue|Wed|Thu|Fri|Sat|Sun)"
)
_CLAUSE_BEGINS = pattern(r"(?r)^|[,;](?= ?\D)(?<!\d,)")


@dataclass(frozen=True, kw_only=True)
class Passage:
    text: str
    row: int
    column: int | None  # None outside a table
    label: str  # the cell over it and the one to its left, folded
    days: tuple[Day, ...] = ()
    hours: tuple[Hour, ...] = ()

    @property
    def folded(self) -> str:
        return fold(self.text)

    @property
    def spans(self) -> list[Span]:
        return sorted([*(each.span for each in self.days), *(each.span for each in self.hours)])

    def before(self, span: Span, *, of: list[Span]) -> str:
        """The words of its clause since the last of those, or if it has none the label."""
        since = max((end for _, end in of if end <= span[0]), default=0)
        words = blank(self.folded, self.spans)[since : span[0]].rstrip(" ,(")
        clause = words[_CLAUSE_BEGINS.search(words).end() :]  # type: ignore[union-attr]
        return f"{self.label} {clause}".strip() if not since and len(words) < 12 else clause.strip()

    def after(self, span: Span) -> str:
        """Less a time that goes with it."""
        return blank(self.folded, self.spans, "\0")[span[1] :].replace("\0", "").lstrip()


def rows_of(text: str) -> list[list[str]]:
    lines = [line.strip()[:LONGEST_ROW] for line in text.splitlines() if line.strip()]
    return [_CELLS.split(mentions.with_digits(line)) for line in lines[:MOST_ROWS]]


def passages_in(rows: list[list[str]], today: date, *, day_first: bool) -> list[Passage]:
    whole = "\n".join(fold(cell) for row in rows for cell in row)
    day_first = mentions.puts_day_first(whole, day_first)
    found = [_with_mentions(each, today, day_first=day_first) for each in _cut(rows)]
    is_dated = any(day.on > today for each in found for day in each.days)
    return [_with_relative_days(each, today, is_dated=is_dated) for each in found]


def _has_figures(row: list[str]) -> bool:
    return any(character.isdigit() for cell in row for character in cell)


def _cut(rows: list[list[str]]) -> Iterator[Passage]:
    headings: list[str] = []
    for number, row in enumerate(rows):
        headings = headings if len(headings) == len(row) else []
        if len(row) == 1:
            above = rows[number - 1][-1] if number and len(rows[number - 1]) == 1 else ""
            is_its_label = len(above) < 25 and not _has_figures([above]) and len(row[0]) < 40
            for at, sentence in enumerate(filter(None, _SENTENCES.split(row[0]))):
                label = fold(above) if is_its_label and not at else ""
                yield Passage(text=sentence, row=number, column=None, label=label)
            continue
        is_a_pair = len(row) == 2 and not _has_figures(row[:1]) and _has_figures(row[1:])
        for column, cell in enumerate(row):
            beside = row[0] if column and (is_a_pair or not _has_figures(row[:1])) else ""
            over = headings[column] if headings and not is_a_pair else ""
            yield Passage(text=cell, row=number, column=column, label=fold(f"{over} {beside}").strip())
        headings = headings if _has_figures(row) else row


def _with_mentions(passage: Passage, today: date, *, day_first: bool) -> Passage:
    folded = passage.folded
    days = mentions.days_in(folded, today, day_first=day_first)
    rest = blank(folded, [each.span for each in days], "\0")
    is_expected = bool(cue("chief").search(f"{passage.label} {rest[:12]}") or days) and sum(map(str.isalpha, rest)) < 10
    return replace(passage, days=tuple(days), hours=tuple(mentions.hours_in(rest, is_expected=is_expected)))


def _with_relative_days(passage: Passage, today: date, *, is_dated: bool) -> Passage:
    """Where a document gives dates, a weekday or "today" counts only with a time or as a deadline."""
    folded = passage.folded
    if passage.days or cue("opening_hours").search(folded):
        return passage
    if cue("timestamp").match(folded):
        return replace(passage, hours=())
    found = replace(passage, days=tuple(mentions.relative_days_in(blank(folded, passage.spans, "\0"), today)))

    def counts(day: Day) -> bool:
        is_due = cue("deadline").search(found.before(day.span, of=[])) or cue("deadline_after").match(
            found.after(day.span)
        )
        is_in_a_sentence = passage.column is None and len(folded) > day.span[1] - day.span[0] + 4
        is_near_an_hour = any(min(abs(a - day.span[1]), abs(day.span[0] - b)) < 14 for a, b in passage.spans)
        return bool(is_in_a_sentence and (is_due or is_near_an_hour or not (is_dated or day.on == today)))

    return replace(passage, days=tuple(filter(counts, found.days)))
