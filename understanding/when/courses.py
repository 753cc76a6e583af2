"""The schedules that run through a whole sentence: days on and off, and a dose that steps down."""

from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise

from domain.recurrence import Dose
from understanding.text import Match, Span, fold, pattern
from understanding.when import numbers
from understanding.when.numbers import EN_NUMBER, ZH_NUMBER, ZH_UNDER_100

MOST_DOSES = 30
_N = rf"(?:(?<![\d.:]|\d/)\d\d?|\b{EN_NUMBER})"
_ZH_N = rf"(?<![周期拜每月]|每隔){ZH_UNDER_100}"
_ONE = r"\b(?:an?|another|the (?:first|second|third|next|last|final))"
_EN_DAYS = rf"(?:(?P<n>{_N})|{_ONE})(?: more)?[ -]?(?P<unit>day|night|week|fortnight)s?\b"
_ZH_DAYS = rf"(?P<n>{_ZH_N})个?(?P<unit>[天日晚周]|星期|礼拜)"
_DAYS = rf"(?:{_EN_DAYS}|{_ZH_DAYS})"
_DAYS_IN = {"week": 7, "fortnight": 14, "周": 7, "星期": 7, "礼拜": 7}
_LENGTH = pattern(rf"{_DAYS}|(?P<n>{_N}|{ZH_UNDER_100})")

_REST = r"(?:off|break|rest|pause|gap|stop|skip|nothing|none|without)"
_CYCLES = pattern(
    rf"(?:for )?(?P<on>{_EN_DAYS}|{_N}) on\b[ ,/&-]*(?:and |then |followed by )*(?P<off>{_EN_DAYS}|{_N}) off\b"
    rf"|(?:for |on )?(?P<on>{_EN_DAYS})(?<!(?:once|twice|times|x) a \w+)(?: on| straight| running| in a row)?[ ,;]*"
    rf"(?:and |then |followed by |with |take |have |i |it's )*"
    rf"(?:(?:a )?(?P<off>{_EN_DAYS})(?:'s?)? (?:of )?{_REST}\b"
    rf"|(?:a )?{_REST}(?: it| off)?(?: for| of)? (?P<off>{_EN_DAYS}|{_N}))"
    rf"|(?:连续?)?(?P<on>{_ZH_DAYS})[^\d。点]{{0,5}}?(?:停|歇|休息?|空)[药用个]?(?P<off>{_ZH_DAYS})"
    r"|\b(?P<on>week|day) on,? (?:and )?(?P<off>week|day) off\b"
    rf"|[做上干吃](?P<on>{ZH_UNDER_100})[休停歇](?P<off>{ZH_UNDER_100})"
)

_MEASURE = (
    r"(?:(?:mg|mcg|ml|units?|tablets?|tabs?|pills?|capsules?|puffs?|drops?|sachets?)\b"
    r"|mg|毫[克升]|[片粒颗滴袋包喷]半?|个?单位)"
)
_FRACTION = rf"(?:\b(?:a )?(?:half|(?:three[ -])?quarters?)(?: of)?(?: an?)?|{ZH_UNDER_100}分之{ZH_UNDER_100}|半|[½¼¾])"
_WHOLE = rf"(?:(?<![\d.:/])\d{{1,4}}(?:[./]\d\d?)?|\b{EN_NUMBER}|{ZH_NUMBER})"
_AMOUNT = rf"(?:{_FRACTION}|{_WHOLE}(?: and {_FRACTION}| \d/\d|又?{_FRACTION})?)"
_A_RATE = rf"(?<!(?:\b(?:once|twice|times|x|every)|{_MEASURE}) (?=a )|every |每隔?)"
_STEP = pattern(
    rf"(?P<dose>(?P<amount>{_AMOUNT}) ?(?P<measure>{_MEASURE}))"
    rf"|(?P<length>(?:for (?:the )?(?:first |next |last )?|[前头后]|最后|接下来|[第])?{_A_RATE}{_DAYS})"
    rf"(?!(?<=(?<![后第])一[天日])[吃服]?(?:{ZH_UNDER_100})[次回顿遍])"
    rf"|(?P<dose>(?<=(?:then|to|,) )(?P<amount>{_AMOUNT}))(?= for | a day| daily|,| then)"
    r"|(?P<dose>(?<![\d.:/])(?P<amount>\d{2,4}))(?= for |[吃服]|再吃)"
    rf"|(?P<length>for (?:another |the (?:next|last) )?(?P<n>{_N}))(?=[,.]|$| then| more)"
)
# Anything else between two steps may be another medicine's name.
_BETWEEN_STEPS = pattern(
    r"(?:[ ,;.:、。→>×*-]|\b(?:then|and|for|x|of|daily|an?|per|each|every|the|takes?|it's|(?:down|drop|drops|dropping"
    r"|reduce|up)|to|after that|followed by|finally|lastly|just|only|once|twice|(?:morning|night|day)s?|next|last|at"
    r"|\d\d?(?::\d\d)? ?[ap]m)\b"
    r"|[吃服喂贴用打食喝连再先就改成为减到的每天日次各只]|然后|之后|接着|跟住|中间|最后|[一两]次)*"
)
_THE_SAME_EACH = pattern(r"\beach\b|\bat a time\b|各|每[档个种]")
_PLAIN = pattern(rf"\d+(?:\.\d+)?|{EN_NUMBER}|{ZH_UNDER_100}|half|半")
_FALLING = pattern(
    rf"(?:(?:drop|reduc|lower|cut|tapering|going down|down|decreas)\w*(?: it| down)?(?: by)?"
    rf" (?P<by>{_AMOUNT}) ?{_MEASURE}?"
    rf"|(?P<by>{_AMOUNT}) ?{_MEASURE}? (?:less|fewer)) (?:every|each|a) (?P<length>{_EN_DAYS}|day|week)"
    rf"|每[隔过]?(?P<length>{ZH_UNDER_100}个?(?:[天周]|星期)|[天周])递?[减少][少量吃]?(?P<by>{_AMOUNT}) ?{_MEASURE}"
)


@dataclass(frozen=True)
class Course:
    spans: tuple[Span, ...]
    cycle: tuple[int, int] | None = None
    doses: tuple[Dose, ...] = ()


def course_in(text: str) -> Course | None:
    folded = fold(text)
    if cycle := _CYCLES.search(folded):
        on, off = _days(cycle["on"]), _days(cycle["off"], unit_of=cycle["on"])
        on = _days(cycle["on"], unit_of=cycle["off"]) if on < off else on
        return Course((cycle.span(),), cycle=(on, off)) if on and off else None
    steps = list(_STEP.finditer(folded))
    doses = [each for each in steps if each["dose"]]
    if not doses:
        return None
    if (falling := _FALLING.search(folded)) and doses[0]["measure"] and doses[0].end() <= falling.start():
        return _falling(doses[0], falling)
    return _stepped(text, steps, doses) if 1 < len(doses) <= MOST_DOSES else None


def _number(words: str) -> Decimal:
    if words.startswith(("half", "半")):
        return Decimal("0.5")
    if words[0].isdigit():
        return Decimal(words)
    return Decimal(numbers.english(words) if words.isascii() else numbers.chinese(words))


def _days(words: str, *, unit_of: str = "") -> int:
    """A bare number is in the unit of the other length, as in "3 weeks on, 1 off"."""
    found, other = _LENGTH.search(words), _LENGTH.search(unit_of)
    unit = (found["unit"] or (other and other["unit"])) if found else words
    count = int(_number(found["n"])) if found and found["n"] and not words.startswith("第") else 1
    return count * _DAYS_IN.get(unit or "", 1)


def _stepped(text: str, steps: list[Match], doses: list[Match]) -> Course | None:
    lengths = [each for each in steps if each["length"]]
    inner = [each for each in steps if doses[0].start() <= each.start() <= doses[-1].start()]
    if not all(_BETWEEN_STEPS.fullmatch(fold(text), a.end(), b.start()) for a, b in pairwise(inner)):
        return None
    if len(lengths) == 1 and _THE_SAME_EACH.search(fold(text)):
        days = [_days(lengths[0]["length"])] * len(doses)
    else:
        if len(lengths) == len(doses) + 1:  # one of them is the whole course's
            lengths.remove(max(lengths, key=lambda each: _days(each["length"])))
        kinds = [bool(each["dose"]) for each in steps if each in lengths or each["dose"]]
        if len(kinds) < 3 or any(a == b for a, b in pairwise(kinds)):
            return None
        days = [*(_days(each["length"], unit_of=lengths[0]["length"]) for each in lengths), 0]
    measure = text[doses[0].end("amount") : doses[0].end()]
    amounts = [text[slice(*each.span())] + ("" if each["measure"] else measure) for each in doses]
    return Course(tuple(each.span() for each in steps), doses=tuple(map(Dose, amounts, days)))


def _falling(first: Match, falling: Match) -> Course | None:
    """ "40 mg, then 10 less every 3 days"."""
    if not all(_PLAIN.fullmatch(each) for each in (first["amount"], falling["by"])):
        return None
    top, by, days = _number(first["amount"]), _number(falling["by"]), _days(falling["length"])
    if not by or not 1 < top / by <= MOST_DOSES:
        return None
    measure = first.string[first.end("amount") : first.end()]
    amounts = [amount for step in range(MOST_DOSES) if (amount := top - step * by) > 0]
    doses = tuple(Dose(f"{amount.normalize():f}{measure}", days) for amount in amounts)
    steps = (each.span() for each in _STEP.finditer(first.string, first.start(), falling.start()))
    return Course((*steps, falling.span()), doses=doses)
