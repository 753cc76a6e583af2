"""A document cut into sentences and cells, each with the days and times in it and the words that stand over it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

from understanding.documents import mentions
from understanding.documents.cues import cue
from understanding.documents.figures import in_figures
from understanding.documents.mentions import Day, Hour
from understanding.text import Span, blank, fold, has_han, pattern

MOST_ROWS, LONGEST_ROW = 400, 1500
_CELLS = pattern(r" *(?:\t| \| |   )[\t ]*")
_SENTENCES = pattern(
    r"(?<=[。！？；])|(?<=[.!?;])(?<!(?i:\b(?:[ap]\.m|mrs?|ms|dr|st|no|rs|vs|ref|tel|[a-z]|mon|tues?|wed|thu(?:rs?)?|fri|sat|sun"
    r"|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec))\.) +(?=[A-Z])"
    r"|(?<=[ap]\.m\.) (?=[A-Z][a-z]+ )(?!Mon|Tue|Wed|Thu|Fri|Sat|Sun)"
)
FIELD = pattern(r"(?P<name>[^:,]{1,18}(?<!\d)|[^:,]{1,18}(?=: )): ?(?P<value>.+)")
_OWN_LABEL = pattern(r"[^\d:]{2,24}:")
_WEEKDAY = pattern(mentions.WEEKDAY)  # alone, it is when the messages under it were sent
_DOTTED = pattern(r"(?:0?[6-9]|1\d|2[0-2])\.[0-5][05](?: ?- ?\d\d?\.\d\d)?")
_CLAUSE_BEGINS = pattern(r"(?r)^|[,;](?= ?\D)(?<!\d,)|/|·")


@dataclass(frozen=True, kw_only=True)
class Passage:
    text: str
    row: int
    column: int | None  # None outside a table
    label: str  # the cell over it and the one to its left, folded
    days: tuple[Day, ...] = ()
    hours: tuple[Hour, ...] = ()

    @cached_property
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
    return [_CELLS.split(in_figures(line)) for line in lines[:MOST_ROWS]]


def passages_in(rows: list[list[str]], today: date, *, day_first: bool) -> list[Passage]:
    whole = "\n".join(fold(cell) for row in rows for cell in row)
    day_first = mentions.puts_day_first(whole, day_first)
    found = [_with_mentions(each, today, day_first=day_first, is_chinese=has_han(whole)) for each in _cut(rows)]
    found = [_with_a_bare_hour(each, found) for each in found]
    is_dated = any(day.on > today for each in found for day in each.days)
    return [_with_relative_days(each, today, is_dated=is_dated) for each in found]


def _has_figures(row: list[str]) -> bool:
    return any(character.isdigit() for cell in row for character in cell)


def _is_a_label(above: str, below: str) -> bool:
    """Whether a row names the short one under it, as "Date of birth" does."""
    is_short = len(above) < 25 and len(below) < 40
    return is_short and not (_has_figures([above]) or FIELD.fullmatch(fold(above)) or _OWN_LABEL.match(fold(below)))


def _cut(rows: list[list[str]]) -> Iterator[Passage]:
    headings: list[str] = []
    for number, row in enumerate(rows):
        headings = headings if len(headings) == len(row) else []
        if len(row) == 1:
            above = rows[number - 1][-1] if number and len(rows[number - 1]) == 1 else ""
            for at, sentence in enumerate(filter(None, _SENTENCES.split(row[0]))):
                label = fold(above) if not at and _is_a_label(above, row[0]) else ""
                yield Passage(text=sentence, row=number, column=None, label=label)
            continue
        is_named = not _has_figures(row[:1]) and not FIELD.fullmatch(fold(row[0]))
        is_a_heading = not _has_figures(row) and _heads(row, rows[number + 1 :])
        is_a_pair = len(row) == 2 and is_named and not is_a_heading
        for column, cell in enumerate(row):
            beside = row[0] if column and is_named and (is_a_pair or _has_figures(row)) else ""
            over = headings[column] if headings and not is_a_heading and not (is_a_pair and _has_figures(row)) else ""
            label = f"{over} {beside}" if _has_figures(row) else over or beside
            yield Passage(text=cell, row=number, column=column, label=fold(label).strip())
        if not _has_figures(row):
            headings = row if is_a_heading else []


def _heads(row: list[str], below: list[list[str]]) -> bool:
    """Whether a row with no figures names the columns under it, rather than being a name and its value."""
    if not below or len(below[0]) != len(row):
        return False
    if len(row) > 2:
        return True
    return _has_figures(below[0][:1]) or bool(
        cue("origin").match(fold(row[0])) and cue("destination").match(fold(row[1]))
    )


def _with_mentions(passage: Passage, today: date, *, day_first: bool, is_chinese: bool) -> Passage:
    folded = passage.folded
    days = mentions.days_in(folded, today, day_first=day_first, is_chinese=is_chinese)
    rest = blank(folded, [each.span for each in days], "\0")
    name, _, value = rest.partition(":") if _OWN_LABEL.match(rest) else ("", "", rest)
    is_called_for = cue("chief").search(f"{passage.label} {name} {value[:12]}")
    is_expected = bool(is_called_for or days) and sum(map(str.isalpha, value)) < 10
    return replace(passage, days=tuple(days), hours=tuple(mentions.hours_in(rest, is_expected=is_expected)))


def _with_a_bare_hour(passage: Passage, passages: list[Passage]) -> Passage:
    """A cell such as 10.30 beside a day, unless a heading says that it is something else."""
    if passage.hours or passage.label or not _DOTTED.fullmatch(passage.text):
        return passage
    follows_a_day = any(each.days and each.row == passage.row for each in passages)
    return replace(passage, hours=tuple(mentions.hours_in(passage.folded, is_expected=follows_a_day)))


def _with_relative_days(passage: Passage, today: date, *, is_dated: bool) -> Passage:
    """Where a document gives dates, a weekday or "today" counts only in a sentence, with a time or as a deadline."""
    folded = passage.folded
    if passage.days or cue("opening_hours").search(f"{passage.label} {folded}".strip()):
        return passage
    if cue("timestamp").match(folded):
        return replace(passage, hours=())
    found = replace(passage, days=tuple(mentions.relative_days_in(blank(folded, passage.spans, "\0"), today)))

    def counts(day: Day) -> bool:
        before, after = found.before(day.span, of=[]), found.after(day.span)
        is_due = bool(cue("deadline").search(before) or cue("deadline_after").match(after))
        is_in_a_sentence = passage.column is None and len(blank(folded, found.spans).strip()) > 3
        is_near_an_hour = any(min(abs(a - day.span[1]), abs(day.span[0] - b)) < 14 for a, b in passage.spans)
        if is_dated:
            return is_in_a_sentence and (is_due or is_near_an_hour)
        is_a_heading = passage.column is None and not _WEEKDAY.fullmatch(folded)
        return (
            is_due
            or is_near_an_hour
            or ((is_in_a_sentence or is_a_heading) and day.on != today)
            or bool(cue("dated").search(before))
        )

    return replace(passage, days=tuple(filter(counts, found.days)))
