"""Which of a thing's times ring: those that complete each other are one, and a reminder outranks its event."""

from dataclasses import replace
from datetime import timedelta

from understanding.text import pattern
from understanding.when.combining import fits, merged, reminder_of, with_hints
from understanding.when.joining import LIST, SECOND_THOUGHTS
from understanding.when.phrase import (
    DAY_FIELDS,
    LEAD_FIELDS,
    PERIOD_FIELDS,
    REPEAT_FIELDS,
    SOME_HOUR,
    TIME_FIELDS,
    WEEKEND,
    When,
)
from understanding.when.pieces import Phrase
from understanding.when.roles import Nearness, asks_to_remind, nearness_to_remind

_AND = pattern(r"^,? ?(?:and\b|&|、|还有)|\b(?:and|again|also|then)\b(?: at| on)? $|[、和跟及]$")
_AGAIN = pattern(r"[再也]|\b(?:again|too|as well)\b")
_AND_ALONE = pattern(r" (?:and|&) (?:also )?|[和跟及]")
_TOO = pattern(r" (?:too|as well)\b|也")
_RELATES = pattern(r" ?(?:before|after|following|or|[之以]?[前后]的?|或者?|还是)(?: the| on| at)? ?")
_WARNING = max(Nearness) + 1  # "the night before" is a reminder's time, with or without "remind me"


def rings_of(times: list[Phrase], qualifiers: list[Phrase], folded: str) -> tuple[list[When], list[Phrase]]:
    """The times that ring, with their warnings; and the phrases that found no place."""
    if any(not (phrase.weak and phrase.when.delay) for phrase in times):
        times = [phrase for phrase in times if not (phrase.weak and phrase.when.delay)]  # "later", and then when
    warnings = [phrase for phrase in qualifiers if phrase.when.lead is not None]
    leads = [phrase.when for phrase in warnings]
    if warnings and len(times) > 1 and times[-1].start > warnings[0].start and _is_the_same_clock(times[0], times[-1]):
        times, leads = times[:-1], [*leads, When(lead=timedelta())]  # "and right at 10"
    lists, spare = _lists(times, folded)
    if times and any(_is_an_extra(warning, times[-1], folded) for warning in warnings):
        leads.append(When(lead=timedelta()))
    if not lists:
        return ([_warned(When(), leads)] if leads else []), spare
    ranks = [max(_rank(phrase, folded) for phrase in each) for each in lists]
    lowest = min(ranks)
    events = [when for each, rank in zip(lists, ranks, strict=True) if rank == lowest for when in _shared(each)]
    reminders = [phrase.when for each, rank in zip(lists, ranks, strict=True) if rank > lowest for phrase in each]
    if not reminders:
        every = _shared([phrase for each in lists for phrase in each])
        return _folded([_warned(when, leads) for when in every]), spare
    warned = [_warned(events[0], leads)] if leads or events[0].lead else []
    return _folded([*warned, *(reminder_of(with_hints(events[0], folded), when) for when in reminders)]), spare


def _is_the_same_clock(event: Phrase, later: Phrase) -> bool:
    faces = [[(each.hour % 12, each.minute) for each in phrase.when.clocks] for phrase in (event, later)]
    return bool(faces[0]) and faces[0] == faces[1] and later.when.said().keys() == {"clocks"}


def _is_an_extra(warning: Phrase, time: Phrase, folded: str) -> bool:
    """In "on the 25th and a day before", the day itself rings too."""
    is_listed = time.when.lead is None and _AND_ALONE.fullmatch(folded, time.end, warning.start)
    return bool(is_listed or _TOO.match(folded, warning.end))


def _lists(times: list[Phrase], folded: str) -> tuple[list[list[Phrase]], list[Phrase]]:
    """Times that are joined by "and" are one list."""
    lists: list[list[Phrase]] = []
    spare = []
    for phrase in times:
        if not lists:
            lists.append([phrase])
            continue
        last = lists[-1][-1]
        gap = folded[last.end : phrase.start]
        if _RELATES.fullmatch(gap) and (last.when.has_day == phrase.when.has_day):
            spare.append(phrase)  # "the Monday after Easter", "at 3 or 4"
        elif gap and SECOND_THOUGHTS.fullmatch(gap):
            lists[-1][-1] = Phrase(last.start, phrase.end, last.when.overridden_by(phrase.when))
        elif whole := _completed(last, phrase, folded):
            lists[-1][-1] = Phrase(last.start, phrase.end, whole)
        elif last.when.clocks and last.when.clocks[0].chosen and last.when.repeats and phrase.when.clocks:
            spare.append(phrase)  # "three times a day at 8"
        elif _is_listed(last, phrase, folded):
            lists[-1].append(phrase)
        else:
            lists.append([phrase])
    return lists, spare


def _completed(first: Phrase, second: Phrase, folded: str) -> When | None:
    old, new = first.when, second.when
    if (old.delay is not None or new.delay is not None) and old.said() and new.said():
        return None
    if old.repeats and old.has_time and new.has_day and new.has_time:
        return None
    if old.has_day and new.has_day and old.is_period == new.is_period and not (old.repeats and not new.has_time):
        return merged(old, new) if old.unit and old.weekdays and new.weekdays and not old.has_time else None
    if old.has_time and new.has_time:
        is_own_time = new.lead is not None or (new.has_day and nearness_to_remind(second, folded))
        part, clocks = old.part or new.part, old.clocks or new.clocks
        if is_own_time or (part and not all(fits(each, part) and each.part in (None, part) for each in clocks)):
            return None
    return merged(old, new)


def _is_listed(last: Phrase, phrase: Phrase, folded: str) -> bool:
    gap = folded[last.end : phrase.start]
    if phrase.when.lead is not None and last.when.lead is None:
        return False
    if nearness_to_remind(last, folded) and _AGAIN.search(folded, last.end, phrase.end + 2):
        return True
    if gap.strip() == ",":
        return nearness_to_remind(last, folded) >= nearness_to_remind(phrase, folded)
    return bool(LIST.fullmatch(gap) or (_AND.search(gap) and not asks_to_remind(gap)))


def _rank(phrase: Phrase, folded: str) -> int:
    when = phrase.when
    leans_on_an_event = (when.lead is not None and not when.has_day) or any(c.hour == SOME_HOUR for c in when.clocks)
    return _WARNING if leans_on_an_event else nearness_to_remind(phrase, folded)


def _shared(listed: list[Phrase]) -> list[When]:
    """What is said once holds for all: "every Monday at 9 and Thursday at 3", "today and tomorrow at 6"."""
    whens = [phrase.when for phrase in listed]
    for index in range(1, len(whens)):
        whens[index] = _leaning_on(whens[index - 1], whens[index])
    for index in range(len(whens) - 2, -1, -1):
        when, following = whens[index], whens[index + 1]
        if not when.has_time and following.delay is None:
            when = replace(when, **following.only(TIME_FIELDS).said())
        if not when.repeats and following.repeats and (when.nth or not (following.has_day or when.has_day)):
            when = replace(when, **following.only(REPEAT_FIELDS).said())
        whens[index] = when
    return whens


def _leaning_on(before: When, when: When) -> When:
    if when.delay is not None or before.delay is not None:
        return when
    shared = before.only(LEAD_FIELDS if when.has_day else frozenset()).said() if before.lead and not when.lead else {}
    named = when.only(DAY_FIELDS).said().keys()
    if not named and not when.repeats:
        shared |= before.only(DAY_FIELDS | REPEAT_FIELDS).said()
    elif named and named <= before.said().keys() and named.isdisjoint({"days_ahead", "weeks_ahead", "months_ahead"}):
        shared |= before.only(PERIOD_FIELDS | (frozenset() if when.repeats else REPEAT_FIELDS)).said()
    if before.repeats and when.weekend and when.weeks_ahead is None and not when.repeats:  # 工作日七点，周末九点
        when = replace(when, every=True, weekend=None, weekdays=WEEKEND)
    if when.has_day and not when.has_time:
        shared |= before.only(TIME_FIELDS).said()
    return replace(when, **{name: value for name, value in shared.items() if name not in when.said()})


def _warned(when: When, leads: list[When]) -> When:
    every = [each for lead in (when, *leads) if lead.lead is not None for each in (lead, *lead.more_leads)]
    if not every:
        return when
    first, *more = (each.only(LEAD_FIELDS - {"more_leads"}) for each in every)
    return replace(when, lead=first.lead, eve=first.eve, more_leads=tuple(more))


def _folded(whens: list[When]) -> list[When]:
    """Rings that differ only in their clocks are one."""
    kept: list[When] = []
    for when in dict.fromkeys(whens):
        if kept and kept[-1].clocks and when.clocks and not when.end and replace(kept[-1], clocks=when.clocks) == when:
            kept[-1] = replace(when, clocks=kept[-1].clocks + when.clocks)
        else:
            kept.append(when)
    return kept
