"""Finds the time expressions in a text, and picks the one that says when to remind."""

from dataclasses import dataclass, replace

from understanding.text import Span, fold, pattern
from understanding.when.combining import as_course, lasts_days, merged, reminder_of, with_hints
from understanding.when.joining import joined
from understanding.when.phrase import LIMIT_FIELDS, When, after
from understanding.when.pieces import Phrase, pieces
from understanding.when.roles import Nearness, as_limit, is_excepted, limits, nearness_to_remind, widened

__all__ = ["Found", "find", "phrases", "widened"]

_DESCRIBES = pattern(r"的(?!时候|话)|'s\b(?! (?:fine|ok|good))|(?<=[年月周])份?(?:预算|计划|总结|报告|工资|账单)")
_INTRODUCES = pattern(r"(?r)(?:^|提醒我?|记得|别忘了|[给有,]|\b(?:about|of) )$")
_OF_THE_THING = pattern(r"(?r)\b(?:for|about|from|since|of) $")
_WORDLESS = pattern(r"[^a-z0-9㐀-鿿]*")
_QUALIFIERS = frozenset({"every", "zone", "year", "years_ahead", "same_time", "workdays"})


@dataclass(frozen=True)
class Found:
    when: When
    spans: tuple[Span, ...]


def phrases(folded: str) -> list[Phrase]:
    """Every time expression, in order. Weak ones are included, and marked."""
    return [replace(phrase, describes=_describes(phrase, folded)) for phrase in joined(pieces(folded), folded)]


def _describes(phrase: Phrase, folded: str) -> bool:
    is_a_name = phrase.when.clocks and folded[: phrase.start].endswith("the ")  # "the 7:30 show"
    return bool(is_a_name or _DESCRIBES.match(folded, phrase.end))


def find(text: str, *, bare: bool = False, describing: bool = False) -> Found | None:
    """The time at which to remind.

    `bare` says that the text is known to be a time, so "10 min" and "sat" count. `describing` also takes the
    time in 明天的会, for words that pick out a reminder rather than set one.
    """
    folded = fold(text)
    every = [replace(phrase, describes=False) for phrase in phrases(folded)] if describing else phrases(folded)
    if len(every) == 1 and _WORDLESS.fullmatch(folded[: every[0].start] + folded[every[0].end :]):
        bare = bare or not (folded.strip().isdigit() or every[0].when.lasting or every[0].when.part)
    repeats = any(as_course(phrase.when).repeats and not phrase.weak for phrase in every) or _is_a_course(every, folded)
    roles = zip(every, limits(every, folded) if repeats else [None] * len(every), strict=True)
    usable = [
        found for phrase, limit in roles if (found := limit or _if_usable(phrase, folded, repeats=repeats, bare=bare))
    ]
    usable.sort(key=lambda phrase: _rank(phrase, folded))
    when, spans = When(), []
    for phrase in usable:
        if _completes(when, phrase, folded):
            when = merged(when, phrase.when) or when
            spans.append(widened(phrase, folded))
        elif _is_the_event(phrase, when):
            # 明天三点开会，两点半提醒我: the reminder takes the event's day, and the event keeps its words.
            when = reminder_of(with_hints(phrase.when, folded), when)
    when = as_course(when)
    if when.said().keys() <= _QUALIFIERS | LIMIT_FIELDS:
        return None
    return Found(with_hints(when, folded), tuple(sorted(spans)))


def _is_a_course(every: list[Phrase], folded: str) -> bool:
    """ "For 5 days starting tomorrow" and "at 10pm for 4 nights" repeat, though no word says so."""
    for length in (phrase for phrase in every if lasts_days(phrase.when) and folded.startswith("for ", phrase.start)):
        for phrase in every:
            limit = as_limit(phrase, folded)
            is_a_start = limit and limit.when.starting and limit.start - length.end in (1, 2)
            if is_a_start or (phrase.when.clocks and not phrase.when.has_day and phrase.end + 1 == length.start):
                return True
    return False


def _is_the_event(phrase: Phrase, reminder: When) -> bool:
    has_own_time = reminder.clocks or (reminder.part and reminder.lead is not None)
    return bool(has_own_time and not reminder.has_day and not phrase.describes and phrase.when.has_day)


def _if_usable(phrase: Phrase, folded: str, *, repeats: bool, bare: bool) -> Phrase | None:
    when = phrase.when
    if repeats and not when.repeats and when.clocks and is_excepted(phrase, folded):
        return None
    if when.lasting and not repeats and bare:
        return replace(phrase, when=after(when.lasting, by_clock=False))
    if when.lasting or when.count or when.said().keys() == {"workdays"}:
        return phrase if repeats else None
    if phrase.weak and not (bare or when.zone):
        return None
    if not repeats and not bare and folded[: phrase.start].endswith(("until ", "till ")):
        return None
    if phrase.describes and not (when.has_time or when.repeats or bare):
        names_a_day = when.days_ahead is not None or when.weekdays or when.monthdays
        return phrase if names_a_day and _INTRODUCES.search(folded, 0, phrase.start) else None
    return phrase


def _rank(phrase: Phrase, folded: str) -> tuple[bool, int, bool]:
    is_whole = bool(phrase.when.has_day and phrase.when.clocks)
    describes = phrase.describes or bool(_OF_THE_THING.search(folded, 0, phrase.start))
    return describes, -max(nearness_to_remind(phrase, folded), Nearness.SAME_BREATH), not is_whole


def _completes(when: When, phrase: Phrase, folded: str) -> bool:
    """Whether a phrase elsewhere in the sentence adds to `when`, rather than speaking of another time."""
    new = phrase.when
    if not when.said():
        return True
    if when.unit and new.unit and when.unit != new.unit:
        return False
    if when.delay is not None or (new.delay is not None and (when.has_day or when.has_time)):
        return False
    if (when.has_day and new.has_day) or (phrase.describes and not (when.lead or when.said().keys() <= LIMIT_FIELDS)):
        return False
    if when.repeats and not when.lead and new.has_day and _OF_THE_THING.search(folded, 0, phrase.start):
        return False
    if when.part and new.clocks and new.clocks[0].part:
        return False
    return merged(when, new) is not None
