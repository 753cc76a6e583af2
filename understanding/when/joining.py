"""Joins pieces that stand side by side into phrases: "Friday", "at 3" and "to 5" are one time."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from understanding.text import pattern
from understanding.when.clocks import DAY
from understanding.when.combining import merged, to_its_end
from understanding.when.phrase import DAY_FIELDS, LEAD_FIELDS, PERIOD_FIELDS, Clock, Part, When
from understanding.when.pieces import Phrase
from understanding.when.roles import Nearness, closes_a_limit, is_excepted, nearness_to_remind, opens_a_limit

LIST = pattern(r" ?(?:[、,&+和跟及与]|,?(?:还有|以及)|,? ?(?:and(?: then)?|then|plus)(?: again| also)?)(?: at| on)? ?")
SECOND_THOUGHTS = pattern(
    r"[ ,.…啊哦呃嗯吧-]{0,4}(?:不对|不是|不|错了|说错了|no|sorry|wait|hang on|actually|i mean|scratch that|or rather)"
    r"(?:[ ,.是]|应该是|改成|no|sorry|wait|hang on|hold on|it's|make (?:it|that)|i mean|at|on){0,8}"
)
_GLUE = pattern(
    r"(?:[ ,.@(|的在于按]|那天|当天|这天|都|大概|大约"
    r"|\b(?:at|on|of|in|for|by|around|about|from|between|like|say|roughly|sometime)\b){0,8}"
)
_BEFORE_A_CLOCK = pattern(r",? (?:just )?(?:before|after) ")
_RANGE = pattern(r" ?(?:[-~到至](?:次日|第二天)?|一?直到|to|till?|until|through|thru) ?")


def joined(found: Iterable[Phrase], folded: str) -> list[Phrase]:
    """The closest ties first, so that "twice a day" meets "8 and 8" whole, and 工作日七点，周末九点 stays two."""
    phrases = list(found)
    for join in (_clocks_together, _in_one_breath, _side_by_side):
        phrases = _joined_by(join, phrases, folded)
    return phrases


def _joined_by(
    join: Callable[[Phrase, Phrase, str], When | None], found: Iterable[Phrase], folded: str
) -> list[Phrase]:
    phrases: list[Phrase] = []
    for piece in found:
        when = join(phrases[-1], piece, folded) if phrases else None
        if when is None:
            phrases.append(piece)
        else:
            both_weak = phrases[-1].weak and piece.weak
            weak = both_weak and not (when.has_day and (when.has_time or when.every))
            phrases[-1] = Phrase(phrases[-1].start, piece.end, when, weak)
    return phrases


def _clocks_together(left: Phrase, right: Phrase, folded: str) -> When | None:
    gap, old, new = folded[left.end : right.start], left.when, right.when
    if _is_days_before(old) and (new.clocks or new.part) and not new.has_day and _GLUE.fullmatch(gap):
        return _warning_at(old, new)
    if _is_days_before(new) and old.clocks and gap == " " and folded.startswith(("the ", "that "), right.start):
        return _warning_at(new, old)
    if old.part and not old.clocks and new.clocks and _RANGE.fullmatch(gap):
        return replace(old, part=None, clocks=(Clock(old.part.value.hour, exact=True),), end=new.clocks[0])
    if not (old.clocks and new.clocks) or old.clocks[0].chosen or new.clocks[0].chosen or old.end:
        return None
    between = "between " in folded[max(0, left.start - 8) : left.end] and gap == " and "
    if _RANGE.fullmatch(gap) or between:
        return replace(old, end=new.clocks[0])
    if gap == " for " and 0 <= new.clocks[0].hour - old.clocks[0].hour <= 1:
        return old  # "7 for 7.30": come at seven
    if gap.strip() == "," and _is_set_apart(right, old, folded):
        return None
    if LIST.fullmatch(gap) or (gap in ("", " ") and (new.clocks[0].part or new.clocks[0].exact)):
        return replace(old, clocks=old.clocks + new.clocks)
    return None


def _is_days_before(when: When) -> bool:
    return when.lead is not None and not when.lead % DAY and not when.clocks


def _warning_at(warning: When, time: When) -> When | None:
    """ "The night before at 9"."""
    return merged(When(lead=warning.lead, part=Part.NIGHT) if warning.eve else warning, time)


def _is_set_apart(clock: Phrase, before: When, folded: str) -> bool:
    """After a comma, a clock may be the last one or the reminder, and not the next in a list."""
    is_the_reminder = len(before.clocks) == 1 and nearness_to_remind(clock, folded) >= Nearness.BESIDE
    return is_the_reminder or closes_a_limit(folded, clock.end)


def _in_one_breath(left: Phrase, right: Phrase, folded: str) -> When | None:
    return None if "," in folded[left.end : right.start] else _side_by_side(left, right, folded)


def _side_by_side(left: Phrase, right: Phrase, folded: str) -> When | None:
    gap, old, new = folded[left.end : right.start], left.when, right.when
    if gap and SECOND_THOUGHTS.fullmatch(gap):
        return old.overridden_by(new)
    if LIST.fullmatch(gap) and not (old.part and gap.strip() == ",") and (listed := _listed(old, new)):
        return listed
    if _RANGE.fullmatch(gap) and old.has_day and new.has_day and not old.has_time and not old.repeats:
        return _span_of_days(old, new)
    is_glued = _GLUE.fullmatch(gap) or (new.clocks and old.has_day and _BEFORE_A_CLOCK.fullmatch(gap))
    if not is_glued or _stand_apart(left, right, folded):
        return None
    if left.weak and old.delay and (new.has_day or new.has_time):
        return new  # "later tonight"
    if old.days_ahead == 0 and old.part and new.part and new.days_ahead is None:
        return old
    return merged(old, new)


def _listed(old: When, new: When) -> When | None:
    if old.lead is not None and new.lead is not None and (old.said() | new.said()).keys() <= LEAD_FIELDS:
        return replace(old, more_leads=(*old.more_leads, new))
    if old.part and new.part and old.part is not new.part and not old.clocks and new.said().keys() == {"part"}:
        clocks = (Clock(part.value.hour, exact=True, chosen=True) for part in (old.part, new.part))
        return replace(old, part=None, clocks=tuple(clocks))
    if new.said().keys() == {"part"} and new.part and old.clocks and old.clocks[0].chosen and not old.repeats:
        return replace(old, clocks=(*old.clocks, Clock(new.part.value.hour, exact=True, chosen=True)))
    return None


def _span_of_days(first: When, last: When) -> When:
    """It is met on its first day. In "March 3rd to 6th" and "the 3rd to 6th of May" the ends share a month."""
    if first.monthdays and last.monthdays and first.monthdays[0] < last.monthdays[0]:
        shared = PERIOD_FIELDS | {"lunar"}
        first, last = (
            one if one.only(shared).said() else replace(one, **other.only(shared).said())
            for one, other in ((first, last), (last, first))
        )
    return replace(first, until=to_its_end(last.only(DAY_FIELDS)), **last.without(DAY_FIELDS | {"until"}).said())


def _stand_apart(left: Phrase, right: Phrase, folded: str) -> bool:
    """A length, a limit or a warning is a phrase of its own, so that its words are not taken for the repeat's."""
    old, new = left.when, right.when
    if (new.lasting and not old.repeats) or old.said().keys() == {"lasting"}:
        return True
    if old.has_time and new.lead is not None and not new.lead % DAY:
        return True
    if old.lead is not None and old.has_time and new.has_time:
        return True
    if new.excepts and not new.repeats:
        return True
    if old.until or (is_excepted(left, folded) and not new.has_day):
        return True
    if new.repeats and (old.has_day or old.clocks) and not old.repeats:
        return opens_a_limit(folded, left.start) and not old.end
    if not new.repeats and (old.repeats or (old.has_time and new.has_day)):
        is_a_limit = opens_a_limit(folded, right.start) or (old.repeats and closes_a_limit(folded, right.end))
        return bool(is_a_limit and (new.has_day or old.has_time))
    return False
