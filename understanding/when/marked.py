"""Reads the words that a tagger has marked as one thing's time: only those, and all of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

from understanding.text import Span, blank, fold, pattern
from understanding.when import numbers
from understanding.when.clocks import DAY
from understanding.when.combining import as_course, lasts_days, merged, with_hints
from understanding.when.english_words import UNIT_OF
from understanding.when.joining import joined
from understanding.when.leftovers import unused_words
from understanding.when.marks import mended, pieces_in
from understanding.when.phrase import DAY_FIELDS, LEAD_FIELDS, LIMIT_FIELDS, SOME_HOUR, Part, When, after, as_timedelta
from understanding.when.pieces import Phrase, pieces, without_titles
from understanding.when.rings import rings_of
from understanding.when.roles import is_excepted, limits, widened

LONGEST_BARE_DELAY = 180  # minutes; a larger number, such as 730, is a clock
LAST_BARE_HOUR = 12

_NUMBER = rf"(?:[1-9]\d{{0,2}}|{numbers.EN_NUMBER}|{numbers.ZH_UNDER_100})"
_BARE_NUMBER = pattern(
    rf"(?P<before>(?:[a-z']+ |[@+] ?|[再等过睡给我个到]){{0,4}}?)(?P<number>{_NUMBER})(?: more| please| pls|吧)?[.!?]?"
)
_SAYS_A_CLOCK = pattern(r"\b(?:at|till?|until|by|before|around|to)\b|[@到]")
_SAYS_A_DELAY = pattern(r"\b(?:in|gimme|give|another|wait|snooze|more)\b|[再等过+]")
_PLAIN = pattern(r"(?:(?:for|like|about|maybe|say|just|make|it|that|me|us|after|need|ok) |[睡给我个])*")
_TURNED_DOWN = pattern(r"我?(?:[不没]|有[事课会]|去不|来不)| (?:is no|isn't|doesn't|won't)")
_QUALIFIERS = LIMIT_FIELDS | LEAD_FIELDS | {"zone", "workdays"}


@dataclass(frozen=True)
class Marked:
    whens: tuple[When, ...]  # several when the words name rings that one cannot hold
    spans: tuple[Span, ...]  # the words used, with their little words
    unused: str  # marked words that would change the time, and were not understood


def read(text: str, marks: Sequence[Span], *, after_a_ping: bool = False) -> Marked:
    """`text` is one thing's clause. `after_a_ping` makes a bare number minutes from now, where it could be an hour."""
    folded = without_titles(fold(text))
    marks = [mark for mark in mended(folded, marks) if folded[mark[0] : mark[1]].strip("\0")]
    if len(marks) == 1 and (delay := _bare_delay(folded[marks[0][0] : marks[0][1]], after_a_ping=after_a_ping)):
        return Marked((When(delay=delay),), tuple(marks), "")
    found = joined((piece for mark in marks for piece in pieces_in(folded, mark)), folded)
    phrases, spare = _in_their_roles(found, folded, marks)
    whens, unplaced = _schedules(phrases, folded)
    if not whens:
        return Marked((), (), " ".join(text[start:end] for start, end in marks))
    spare += unplaced
    used = [(phrase.start, phrase.end) for phrase in phrases if phrase not in spare]
    unused = unused_words(text, folded, marks, used, [(phrase.start, phrase.end) for phrase in spare])
    earlier = _part_said_earlier(folded, marks)
    spans = _spans([phrase for phrase in phrases if phrase not in spare], folded, () if unused else marks)
    return Marked(tuple(with_hints(when, folded, earlier) for when in whens), spans, unused)


def amount(words: str) -> timedelta | None:
    """How far something moves, or how long to wait. A bare number is minutes, and a month 30 days."""
    folded = fold(words).strip()
    if bare := _BARE_NUMBER.fullmatch(folded):
        return timedelta(minutes=_value(bare["number"])) or None
    if folded in UNIT_OF:
        folded = f"a {folded}"
    for piece in pieces_in(folded, (0, len(folded))):
        length = piece.when.lasting or piece.when.later
        if found := as_timedelta(length) if length else piece.when.delay or piece.when.lead:
            return abs(found)
    return None


def _value(number: str) -> int:
    return numbers.english(number) if number.isascii() else numbers.chinese(number)


def _bare_delay(words: str, *, after_a_ping: bool) -> timedelta | None:
    bare = _BARE_NUMBER.fullmatch(words)
    if not bare or not 0 < (minutes := _value(bare["number"])) <= LONGEST_BARE_DELAY:
        return None
    if _SAYS_A_CLOCK.search(bare["before"]) or ("after" in bare["before"] and minutes <= LAST_BARE_HOUR):
        return None
    rest, says_a_delay = _SAYS_A_DELAY.subn("", bare["before"])
    if not _PLAIN.fullmatch(" ".join([*rest.split(), ""]) if rest.isascii() else rest):
        return None
    # 15 and 45 are lengths; 17 is more likely an hour, and 二十八 a date.
    is_a_length = minutes > LAST_BARE_HOUR and (minutes % 5 == 0 or minutes > (24 if words.isascii() else 31))
    return timedelta(minutes=minutes) if after_a_ping or says_a_delay or "more" in words or is_a_length else None


def _in_their_roles(found: list[Phrase], folded: str, marks: list[Span]) -> tuple[list[Phrase], list[Phrase]]:
    """The phrases, with starts, ends and exceptions told apart; and those that no schedule can hold."""
    as_limits = limits(found, folded)
    plain = [phrase.when for phrase, limit in zip(found, as_limits, strict=True) if not limit]
    has_an_end = any(limit and limit.when.until and limit.when.until.has_day for limit in as_limits)
    is_a_course = any(as_course(when).repeats or when.count or lasts_days(when) for when in plain) or (
        has_an_end and any(when.has_time and not when.has_day for when in plain)
    )
    phrases, spare = [], []
    for phrase, limit in zip(found, as_limits, strict=True):
        is_marked_whole = limit and any(start <= limit.start and limit.end <= end for start, end in marks)
        if limit and (is_a_course or (is_marked_whole and limit.when.excepts)):
            phrases.append(limit)
        elif limit and is_marked_whole and (len(found) == 1 or limit.when.starting):
            # With nothing to limit, "till Friday" and "from Monday" name the day itself.
            phrases.append(replace(limit, when=phrase.when))
        elif is_a_course and phrase.when.clocks and not phrase.when.repeats and is_excepted(phrase, folded):
            spare.append(phrase)
        elif phrase.when == When(every=True):
            spare.append(phrase)  # every what?
        elif len(found) > 1 and (back := _time_ago(phrase.when)):
            phrases.append(replace(phrase, when=When(lead=back)))  # beside a date, 一周前 is a week before it
        else:
            phrases.append(phrase)
    return phrases, spare


def _time_ago(when: When) -> timedelta | None:
    length = as_timedelta(when.later) if when.later else when.delay
    return -length if length and length < timedelta() and len(when.said()) == 1 else None


def _schedules(phrases: list[Phrase], folded: str) -> tuple[list[When], list[Phrase]]:
    """The schedules, and the phrases that found no place in them."""
    qualifiers = [phrase for phrase in phrases if phrase.when.said().keys() <= _QUALIFIERS]
    whens, spare = rings_of([phrase for phrase in phrases if phrase not in qualifiers], qualifiers, folded)
    for phrase in qualifiers:
        if phrase.when.lead is None:
            results = [merged(when, phrase.when) for when in whens or [When()]]
            if None in results:
                spare.append(phrase)
            whens = [new or old for old, new in zip(whens or [When()], results, strict=True)]
    whens = [_finished(when) for when in whens if when.said()]
    if any(clock.hour == SOME_HOUR and (when.has_day or when.repeats) for when in whens for clock in when.clocks):
        return [], phrases
    spare += [phrase for phrase in qualifiers if any(_has_no_use_for(when, phrase, folded) for when in whens)]
    return [each for when in whens for each in _one_lead_each(when)], list(dict.fromkeys(spare))


def _finished(when: When) -> When:
    if when.lasting and when.said().keys() <= {"lasting", "zone"}:
        return after(when.lasting, by_clock=False)
    when = as_course(when)
    if when.starting and not when.repeats and not when.has_day:
        return replace(when, starting=None, **when.starting.only(DAY_FIELDS).said())
    return when


def _has_no_use_for(when: When, phrase: Phrase, folded: str) -> bool:
    """One ring has no count and no exceptions. Minutes beside it may be its length, but only "for" says so."""
    is_one_ring = not when.repeats and (when.has_day or bool(when.clocks))
    is_short = phrase.when.lasting and as_timedelta(phrase.when.lasting) < DAY
    is_its_length = when.clocks and folded.startswith(("for ", "持续"), phrase.start)
    return is_one_ring and bool(phrase.when.count or phrase.when.excepts or (is_short and not is_its_length))


def _one_lead_each(when: When) -> list[When]:
    """A repeat holds one warning."""
    if not (when.repeats and when.more_leads):
        return [when]
    return [replace(when, lead=each.lead, eve=each.eve, more_leads=()) for each in (when, *when.more_leads)]


def _part_said_earlier(folded: str, marks: list[Span]) -> Part | None:
    before = pieces(blank(folded[: marks[-1][0]], marks[:-1], "\0"))
    said = (piece.when for piece in before if not _TURNED_DOWN.match(folded, piece.end))
    parts = [part for when in said if (part := when.part or (when.clocks[0].part if when.clocks else None))]
    return parts[-1] if parts else None


def _spans(used: list[Phrase], folded: str, marks: Sequence[Span]) -> tuple[Span, ...]:
    spans: list[Span] = []
    for start, end in sorted([*marks, *(widened(phrase, folded) for phrase in used)]):
        if spans and start <= spans[-1][1]:
            start, end = spans[-1][0], max(end, spans.pop()[1])
        spans.append((start, end))
    return tuple(spans)
