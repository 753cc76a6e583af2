"""Cuts a text into the pieces that the grammars know: a day, a clock, a repeat, a zone."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from understanding.text import HAN, Match, has_han, pattern
from understanding.when import chinese, english
from understanding.when.date_order import is_day_first
from understanding.when.phrase import Rule, When
from understanding.when.zones import zone_named

MOST_PIECES = 120  # far more than any message needs; it bounds the work on a wall of time words

_TITLE = pattern(r"《[^》]{1,40}》|https?://\S+|(?m:^ ?\d\d?\.(?= \S))")
_ZONE = pattern(
    rf"(?P<name>{HAN}{{2,7}})时间|\b(?P<name>(?:[a-z]{{2,12}} )?[a-z]{{2,12}}) time\b"
    r"|\b(?P<name>(?:utc|gmt)(?:[+-]\d\d?)?|[ecmp]dt|[emp]st|cest?|cet|bst|jst|kst|ist|hkt|sgt|ae[sd]t)\b"
    r"|(?<=[\d ][ap]m |:\d\d )(?P<name>eastern|pacific|central|mountain|[ecp]t)\b"
)


@dataclass(frozen=True)
class Phrase:
    start: int
    end: int
    when: When
    weak: bool = False
    describes: bool = False  # 周五的会议, "Friday's meeting"


def without_titles(folded: str) -> str:
    """Titles, links and a list's numbers hold no time, whatever their words."""
    return _TITLE.sub(lambda title: "\0" * len(title[0]), folded)


def pieces(folded: str, *, marked: bool = False) -> tuple[Phrase, ...]:
    """At each place the longest match wins, as in a lexer. `marked` says that all of the text is a time."""
    return _remembered(folded, marked=marked, day_first=is_day_first())


@lru_cache(maxsize=8)  # one message's readings ask about the same words several times
def _remembered(folded: str, *, marked: bool, day_first: bool) -> tuple[Phrase, ...]:
    return tuple(_pieces(folded, marked=marked))


def _pieces(folded: str, *, marked: bool) -> Iterator[Phrase]:
    text = without_titles(folded)
    rules = [*english.grammar.rules, *(chinese.grammar.rules if has_han(text) else ())]
    coming: list[tuple[Rule, Match]] = [
        (rule, match) for rule in rules if (marked or not rule.marked) and (match := rule.pattern.search(text))
    ]
    zones = list(_zones(text))
    for _ in range(MOST_PIECES):
        if not coming:
            break
        rule, match = min(coming, key=lambda pair: (pair[1].start(), -pair[1].end(), pair[0].weak, not pair[0].marked))
        while zones and zones[0].start < match.start():
            yield zones.pop(0)
        when = rule.read(match)
        if when is not None:
            yield Phrase(match.start(), match.end(), when, rule.weak)
        position = match.end() if when is not None else match.start() + 1
        stale = (match.end() if when is not None else match.start()) - 1
        coming = [
            (other, found)
            for other, old in coming
            if (found := other.pattern.search(text, position) if old is match or old.start() <= stale else old)
        ]
    yield from zones


def _zones(text: str) -> Iterator[Phrase]:
    for match, _ in zip(_ZONE.finditer(text), range(MOST_PIECES), strict=False):
        name = match["name"]
        starts = range(len(name) - 1) if has_han(name) else (0, name.find(" ") + 1)
        for start in starts:
            if zone := zone_named(name[start:]):
                yield Phrase(match.start() + start, match.end(), When(zone=zone), weak=True)
                break
