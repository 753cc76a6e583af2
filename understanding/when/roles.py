"""What the words beside a time make of it: a start, an end, an exception, or the time to be reminded."""

from collections.abc import Sequence
from dataclasses import replace
from enum import IntEnum
from itertools import pairwise

from understanding.text import Span, pattern
from understanding.when.phrase import DAY_FIELDS, WEEKEND, When
from understanding.when.pieces import Phrase

_LEAD_IN = pattern(
    r"(?r)(?:\b(?:at|on|by|in|for|from|around|about|due|before|between) |@ ?"
    r"|(?<![现正存实])在|于|大概|大约|从|最[晚迟]){1,3}$"
)
_TAIL = pattern(r"(?:的时候|那天|当天|左右|[之以]?前(?![台往任面端])|整| sharp\b| or so\b|\)){1,2}")
_UNTIL = pattern(
    r"(?r)(?:\b(?:(?:up )?untill?|till?|through|thru|up to)(?: and including| after|(?: [a-z']+){1,3} on)? (?:the )?"
    r"|\b(?:end|stop|finish)(?:s|es|p?ing)? (?:on |at |after )?"
    r"|\b(?:the )?(?:last|final) (?:one|dose|day|time|session|class|lesson)(?: is|'s| will be| being)?(?: on| at)? "
    r"|一?直到|截[止至]到?|持续到|(?<![改换挪推调移延放拖定约提])到|最后一[次天顿针节回][是在]?)$"
)
_UNTIL_AFTER = pattern(
    r"为止|结束|截止|止|就?停(?!车)|[之以]?后就?(?:停|(?<![点\d半分][之以]?后就?)不用)|[是为]?最后一[次顿针节回]|是最后一天"
    r"| (?:is|being|will be) the last(?: one| dose| day| time)?\b"
)
_STARTING = pattern(
    r"(?r)(?:\b(?:starting|beginning|starts?|from|as of|effective"
    r"|(?:first|next) (?:one|dose)(?: is|'s)?(?: due)?)(?: from| on| at)? "
    r"|从|自|[第下]一[次顿针回][是在]?)$"
)
_STARTING_AFTER = pattern(r"开始|[是吃打滴用]?[第头]一[次顿针回遍]|起(?!床|来|飞)| onwards?\b")
_EXCEPT = pattern(
    r"(?r)(?:\b(?:except|excluding|(?:but |just )?not|never|apart from|other than|skip(?:ping)?|bar|minus"
    r"|(?<=(?:day|daily|night|morning|evening),? )(?:but|save))"
    r"(?: on| for| in| at| during| from)? (?:the )?|除了?|除去|跳过|不含|不包括)$"
)
_EXCEPT_AFTER = pattern(
    r"[^ -~。、几天周点一二两三后]{0,3}?(?:[以之]外|除外|就?(?:不用|不要|不必|别)(?:提醒|响|叫)?(?:我|了)*(?![㐀-鿿])"
    r"|不[响算吃叫]|不提醒|跳过|休息(?![㐀-鿿]))| (?:off|excepted|excluded)(?! ?\w)"
)
_REMINDS = (
    r"\b(?:remind|ping|nudge|tell|alert|wake|notify|buzz|warn|poke|text|message|shout) (?:me|us)\b"
    r"|\b(?:remind(?:er|ing)?|alarm|alert|nudge|ping|heads[- ]up|a (?:shout|bell|buzz)|let me know|get me up)\b"
    r"|提醒|[叫喊催提]我|(?:通知|告诉|招呼)我|叫醒|闹钟|跟我说|[叫喊说]一?声"
)
_REMIND = pattern(_REMINDS)
_REMIND_BEFORE = pattern(rf"(?r)(?P<verb>{_REMINDS})(?:我|一声| up| again)? ?$")
_REMIND_AFTER = pattern(rf"[ ,]?(?:再|记得|先|就|你)?(?=[^a-z]|[a-z]+ me\b)(?P<verb>{_REMINDS})")
_ALSO = pattern(r",? (?:and|or|&)(?: on)? |[、和跟及]")
_PAUSE = pattern(r"[,;!?。]|\.(?!\d)| - | so | but ")


class Nearness(IntEnum):
    """How near a time stands to "remind me"."""

    FAR = 0
    SAME_BREATH = 1
    BESIDE = 2
    IN_ITS_PLACE = 3  # after the verb in English, and before it in Chinese


def widened(phrase: Phrase, folded: str) -> Span:
    """With the little words around it: "at", "on", 的时候."""
    lead_in, tail = _LEAD_IN.search(folded, 0, phrase.start), _TAIL.match(folded, phrase.end)
    end = phrase.end + (folded[phrase.end : phrase.end + 1] == "的" and phrase.describes)
    return lead_in.start() if lead_in else phrase.start, tail.end() if tail else end


def opens_a_limit(folded: str, start: int) -> bool:
    return any(cue.search(folded, 0, start) for cue in (_UNTIL, _STARTING, _EXCEPT))


def closes_a_limit(folded: str, end: int) -> bool:
    return any(cue.match(folded, end) for cue in (_UNTIL_AFTER, _STARTING_AFTER, _EXCEPT_AFTER))


def as_limit(phrase: Phrase, folded: str) -> Phrase | None:
    """The phrase as a repeat's exception, end or start, with the words that make it so."""
    when = phrase.when
    if when.excepts and not (when.has_day or when.has_time or when.repeats):
        return phrase
    if not (when.has_day or when.clocks):
        return None
    for before, behind, read in (
        (_EXCEPT, _EXCEPT_AFTER, _exception),
        (_UNTIL, _UNTIL_AFTER, _end),
        (_STARTING, _STARTING_AFTER, _start),
    ):
        opening, closing = before.search(folded, 0, phrase.start), behind.match(folded, phrase.end)
        if (opening or closing) and (limit := read(when)):
            return Phrase(opening.start() if opening else phrase.start, closing.end() if closing else phrase.end, limit)
    return Phrase(phrase.start, phrase.end, limit) if when.until and (limit := _start(when)) else None


def limits(phrases: Sequence[Phrase], folded: str) -> list[Phrase | None]:
    """`as_limit` for each. In "except Sunday and the 27th", one word excepts the whole list."""
    found = [as_limit(phrase, folded) for phrase in phrases]
    neighbours = list(pairwise(range(len(phrases))))
    for said, other in [*neighbours, *(pair[::-1] for pair in reversed(neighbours))]:
        limit, phrase = found[said], phrases[other]
        if not limit or found[other] or not limit.when.excepts or phrase.when.repeats or not phrase.when.has_day:
            continue
        gap = (limit.end, phrase.start) if said < other else (phrase.end, limit.start)
        if _ALSO.fullmatch(folded, *gap) and (exception := _exception(phrase.when)):
            found[other] = Phrase(phrase.start, phrase.end, exception)
    return found


def is_excepted(phrase: Phrase, folded: str) -> bool:
    return bool(_EXCEPT.search(folded, 0, phrase.start) or _EXCEPT_AFTER.match(folded, phrase.end))


def _exception(when: When) -> When | None:
    if when.clocks:
        return None
    if when.only(DAY_FIELDS).said().keys() <= {"weekdays", "weekend"}:
        return When(except_on=when.weekdays + (WEEKEND if when.weekend else ()))
    return When(except_days=(when.only(DAY_FIELDS | {"until"}),))


def _end(when: When) -> When | None:
    return None if when.repeats or when.until else When(until=when)


def _start(when: When) -> When | None:
    if when.repeats or when.end:
        return None
    return replace(when.without(DAY_FIELDS), starting=when.only(DAY_FIELDS), part=when.part if when.clocks else None)


def asks_to_remind(words: str) -> bool:
    return _REMIND.search(words) is not None


def nearness_to_remind(phrase: Phrase, folded: str) -> Nearness:
    start, end = widened(phrase, folded)
    before, behind = _REMIND_BEFORE.search(folded, 0, start), _REMIND_AFTER.match(folded, end)
    if (before and before["verb"].isascii()) or (behind and not behind["verb"].isascii() and behind[0][0] != ","):
        return Nearness.IN_ITS_PLACE
    if before or behind:
        return Nearness.BESIDE
    breath = _PAUSE.split(folded[:start])[-1], _PAUSE.split(folded[end:])[0]
    return Nearness.SAME_BREATH if any(map(asks_to_remind, breath)) else Nearness.FAR
