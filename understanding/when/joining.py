"""Joins pieces that stand side by side into phrases: "Friday", "at 3" and "to 5" are one time."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from understanding.text import pattern
from understanding.when.clocks import DAY
from understanding.when.combining import PERIOD_FIELDS, last_day_of, merged
from understanding.when.phrase import DAY_FIELDS, LEAD_FIELDS, Clock, Part, When
from understanding.when.pieces import Phrase
from understanding.when.roles import closes_a_limit, is_beside_remind, is_excepted, opens_a_limit

LIST = pattern(r" ?(?:[、,&+和跟及与]|,?(?:还有|以及)|,? ?(?:and(?: then)?|then|plus)(?: again| also)?)(?: at| on)? ?")
SECOND_THOUGHTS = pattern(
    r"[ ,.…啊哦呃嗯-]{0,4}(?:不对|不是|不|错了|说错了|no|sorry|wait|actually|i mean|scratch that|or rather)"
    r"(?:[ ,.是]|应该是|改成|no|wait|make (?:it|that)|i mean|at|on){0,8}"
)
_GLUE = pattern(
    r"(?:[ ,.@(|的在于按]|那天|当天|这天|都|大概|大约"
    r"|\b(?:at|on|of|in|for|by|around|about|from|between|like|say|roughly|sometime)\b){0,8}"
)
_BEFORE_A_CLOCK = pattern(r",? (?:just )?(?:before|after) ")
_RANGE = pattern(r" ?(?:[-~到至]|一?直到|to|till?|until|through|thru) ?")


def joined(found: Iterable[Phrase], folded: str) -> list[Phrase]:
    """Lists of clocks come first, so that "twice a day" meets "8 and 8" whole."""
    return _joined_by(_side_by_side, _joined_by(_clocks_together, found, folded), folded)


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
    if not (old.clocks and new.clocks) or old.clocks[0].chosen or new.clocks[0].chosen or old.end:
        return None
    between = "between " in folded[max(0, left.start - 8) : left.end] and gap == " and "
    if _RANGE.fullmatch(gap) or between:
        return replace(old, end=new.clocks[0])
    if gap == " for " and 0 <= new.clocks[0].hour - old.clocks[0].hour <= 1:
        return old  # "7 for 7.30": come at seven
    is_apart = closes_a_limit(folded, right.end) or (is_beside_remind(right, folded) and len(old.clocks) == 1)
    if gap.strip() == "," and is_apart:
        return None
    if LIST.fullmatch(gap) or (gap in ("", " ") and (new.clocks[0].part or new.clocks[0].exact)):
        return replace(old, clocks=old.clocks + new.clocks)
    return None


def _side_by_side(left: Phrase, right: Phrase, folded: str) -> When | None:
    gap, old, new = folded[left.end : right.start], left.when, right.when
    if gap and SECOND_THOUGHTS.fullmatch(gap):
        return old.overridden_by(new)
    if LIST.fullmatch(gap) and (listed := _listed(old, new)):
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
    if old.eve and new.clocks:
        old = replace(old, eve=None, part=Part.NIGHT)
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
    return replace(first, until=last_day_of(last.only(DAY_FIELDS)), **last.without(DAY_FIELDS | {"until"}).said())


def _stand_apart(left: Phrase, right: Phrase, folded: str) -> bool:
    """A length, a limit or a warning is a phrase of its own, so that its words are not taken for the repeat's."""
    old, new = left.when, right.when
    if (new.lasting and not old.repeats) or old.said().keys() == {"lasting"}:
        return True
    if old.has_time and new.lead is not None and not new.lead % DAY:
        return True
    if old.until or (is_excepted(left, folded) and not new.has_day):
        return True
    if new.repeats and (old.has_day or old.clocks) and not old.repeats:
        return opens_a_limit(folded, left.start) and not old.end
    if old.repeats or (old.has_time and new.has_day and not new.repeats):
        is_a_limit = opens_a_limit(folded, right.start) or (old.repeats and closes_a_limit(folded, right.end))
        return bool(is_a_limit and (new.has_day or old.has_time))
    return False
