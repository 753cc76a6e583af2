"""One thing in a message, as the trained model or the plain rules tag it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from dateutil.relativedelta import relativedelta

from understanding.builtin.cues import cue
from understanding.builtin.tags import Act, Flag, Role
from understanding.commands import Keep
from understanding.text import EDGES, Span, fold, keep_case
from understanding.when import marked
from understanding.when.marked import Marked
from understanding.when.period import Period
from understanding.when.phrase import When

Mark = tuple[Role, Span]


@dataclass(frozen=True, kw_only=True)
class Thing:
    text: str
    acts: Mapping[Act, float]  # the chance of each
    marks: tuple[Mark, ...] = ()
    flags: frozenset[Flag] = frozenset()
    means: Mapping[int, float] = field(default_factory=dict)  # the chance that each memory, by number, is meant
    is_numbered: bool = False  # the user gave those numbers
    settled: Keep | None = None  # its reading, where the calendar has shown what it is

    @property
    def act(self) -> Act:
        return max(self.acts, key=self.acts.__getitem__)

    @cached_property
    def folded(self) -> str:
        return fold(self.text)

    @property
    def quote(self) -> str:
        return trimmed(self.text)

    def spans(self, *roles: Role) -> list[Span]:
        return [span for role, span in self.marks if role in roles]

    def words(self, *roles: Role) -> list[str]:
        return list(filter(None, (self.text[start:end].strip(EDGES) for start, end in self.spans(*roles))))

    @property
    def named(self) -> str:
        """The words that name what is meant or asked about."""
        return " ".join(self.words(Role.LABEL))

    @property
    def group(self) -> str:
        """The name of the list or project that it speaks of."""
        return next(iter(self.words(Role.IN)), "")

    @cached_property
    def time(self) -> Marked:
        return self.read_time(after_a_ping=False)

    def read_time(self, *, after_a_ping: bool) -> Marked:
        spans = self.spans(Role.TIME)
        return marked.read(self.text, spans, after_a_ping=after_a_ping) if spans else Marked((), (), "")

    def periods(self, *roles: Role) -> tuple[Period, ...]:
        """The days that those marks name."""
        return tuple(period for words in self.words(*roles) for period in marked_periods(words))

    def until(self, end: int) -> "Thing":
        marks = ((role, (a, min(b, end))) for role, (a, b) in self.marks if a < end)
        return replace(self, text=self.text[:end], marks=tuple(marks))

    def since(self, start: int) -> "Thing":
        marks = ((role, (max(a, start) - start, b - start)) for role, (a, b) in self.marks if b > start)
        return replace(self, text=self.text[start:], marks=tuple(marks))

    def followed_by(self, other: "Thing") -> "Thing":
        """Both as one thing, which is the act of the one that has a label."""
        moved = ((role, (start + len(self.text), end + len(self.text))) for role, (start, end) in other.marks)
        leading = self if self.named else other
        return replace(
            leading, text=self.text + other.text, marks=(*self.marks, *moved), flags=self.flags | other.flags
        )


def marked_periods(words: str) -> list[Period]:
    """ "Today", "Monday to Wednesday", "until Friday", "for two weeks"."""
    folded = fold(words)
    if span := cue("day_span").fullmatch(folded):
        ends = [_whens(span[end]) if span[end] else (When(days_ahead=0),) for end in ("first", "last")]
        if all(len(each) == 1 and each[0].has_day for each in ends):
            return [Period(ends[0][0], ends[1][0])]
    found = [each for each in _whens(words) if not each.repeats and (each.has_day or each.has_time)]
    if len(found) == 1 and found[0].later and not found[0].weekdays and not cue("counts_ahead").search(folded):
        first = When(days_ahead=0)
        return [Period(first, replace(found[0], later=found[0].later - relativedelta(days=1)))]
    return list(map(Period, found))


def _whens(words: str) -> tuple[When, ...]:
    return marked.read(words, [(0, len(words))]).whens


def names_in(text: str) -> list[str]:
    return [text[slice(*match.span("name"))] for match in cue("person").finditer(keep_case(text))]


def doers_in(text: str) -> list[str]:
    """Those to whom work is handed, or from whom it comes."""
    found = [text[slice(*match.span("name"))] for match in cue("doer").finditer(keep_case(text))]
    return [name for name in dict.fromkeys([*found, *names_in(text)]) if not cue("no_doer").fullmatch(fold(name))]


def trimmed(text: str) -> str:
    """Without the "um" before it and the full stop after it, unless that is part of a password."""
    text = (text.lstrip(EDGES).rstrip() if cue("ends_in_a_password").search(fold(text)) else text.strip(EDGES)) or text
    lead_in = cue("filler").match(fold(text))
    return text[lead_in.end() :].lstrip(EDGES) or text if lead_in else text
