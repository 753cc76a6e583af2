"""Finds the time expressions in a text, and picks the one that says when to remind."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from understanding.text import HAN, Match, Span, fold, has_han, pattern
from understanding.when import chinese, english
from understanding.when.phrase import DAY_FIELDS, Part, Rule, When, after
from understanding.when.zones import zone_named

MOST_PIECES = 120  # far more than any message needs; it bounds the work on a wall of time words

_GLUE = pattern(
    r"(?:[ ,.@(|的在于]|那天|当天|这天|都|大概|大约|\b(?:at|on|of|in|for|by|around|about|from|between)\b){0,8}"
)
_LIST = pattern(r" ?(?:[、,&和跟及]|还有|,? ?and(?: again)?(?: at)?) ?")
_RANGE = pattern(r" ?(?:[-~到至]|to|till?|until|through) ?")
_SECOND_THOUGHTS = pattern(
    r"[ ,.…啊哦呃嗯-]{0,4}(?:不对|不是|不|错了|说错了|no|sorry|wait|actually|i mean|scratch that|or rather)"
    r"(?:[ ,.是]|应该是|改成|no|wait|make (?:it|that)|i mean|at|on){0,8}"
)
_LEAD_IN = pattern(
    r"(?r)(?:\b(?:at|on|by|in|for|from|around|about|due|before|between) |@ ?|(?<![现正存实])在|于|大概|大约|从){1,3}$"
)
_TAIL = pattern(r"(?:的时候|那天|当天|左右|[之以]?前(?![台往任面端])|整| sharp\b| or so\b|\)){1,2}")
_DESCRIBES = pattern(r"的(?!时候|话)|'s\b(?! (?:fine|ok|good))|(?<=[年月周])份?(?:预算|计划|总结|报告|工资|账单)")
_UNTIL = pattern(r"(?r)(?:\b(?:until|till|til|through|thru|ending(?: on)?|up to) |一?直到|截止到?|持续到|到)$")
_STARTING = pattern(r"(?r)(?:\b(?:starting|beginning|start|from)(?: from| on)? |从|自)$")
_STARTING_AFTER = pattern(r"开始|起(?!床|来)")
_UNTIL_AFTER = pattern(r"为止|结束|截止")
_REMIND_BEFORE = pattern(
    r"(?r)(?:\b(?:remind|ping|nudge|tell|alert|wake|notify|buzz) me(?: up| again)?|reminder|提醒我|叫我) ?$"
)
_REMIND_AFTER = pattern(r"[ ,]?(?:再|记得|先|就)?(?:提醒|叫我|喊我|通知我|告诉我|(?:remind|ping|nudge) me)")
_INTRODUCES = pattern(r"(?r)(?:^|提醒我?|记得|别忘了|[给有,]|\b(?:about|of) )$")
_OF_THE_THING = pattern(r"(?r)\b(?:for|about|from|since|of) $")
_TITLE = pattern(r"《[^》]{1,40}》|https?://\S+")
_ZONE = pattern(
    rf"(?P<name>{HAN}{{2,7}})时间|\b(?P<name>(?:[a-z]{{2,12}} )?[a-z]{{2,12}}) time\b"
    r"|\b(?P<name>(?:utc|gmt)(?:[+-]\d\d?)?|[ecmp]dt|[emp]st|cest?|cet|bst|jst|kst|ist|hkt|sgt|ae[sd]t)\b"
    r"|(?<=[ap]m )(?P<name>eastern|pacific|central|mountain)\b"
)
_WAKING = pattern(r"起床|起来|叫醒|早饭|早餐|晨跑|闹钟|\b(?:wake|get up|alarm|breakfast)\b")
_DINING = pattern(r"晚饭|晚餐|夜宵|睡觉|晚宴|\b(?:dinner|supper|drinks|bed|party)\b")
_WORDLESS = pattern(r"[^a-z0-9㐀-鿿]*")
_QUALIFIERS = frozenset({"every", "count", "lasting", "zone", "year", "years_ahead", "same_time"})


@dataclass(frozen=True)
class Phrase:
    start: int
    end: int
    when: When
    weak: bool = False
    describes: bool = False  # 周五的会议, "Friday's meeting"


@dataclass(frozen=True)
class Found:
    when: When
    spans: tuple[Span, ...]


def phrases(folded: str) -> list[Phrase]:
    """Every time expression, in order. Weak ones are included, and marked."""
    joined: list[Phrase] = []
    for piece in _pieces(folded):
        when = _joined(joined[-1], piece, folded) if joined else None
        if when is None:
            joined.append(piece)
        else:
            both_weak = joined[-1].weak and piece.weak
            weak = both_weak and not (when.has_day and (when.has_time or when.every))
            joined[-1] = Phrase(joined[-1].start, piece.end, when, weak)
    return [replace(phrase, describes=_describes(phrase, folded)) for phrase in joined]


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
    repeats = any(phrase.when.repeats and not phrase.weak for phrase in every)
    usable = [found for phrase in every if (found := _in_its_role(phrase, folded, repeats=repeats, bare=bare))]
    usable.sort(key=lambda phrase: _rank(phrase, folded))
    when, spans = When(), []
    for phrase in usable:
        if _completes(when, phrase, folded):
            when = replace(phrase.when, **when.said())
            spans.append(widened(phrase, folded))
        elif when.clocks and not when.has_day and not phrase.describes and phrase.when.has_day:
            # 明天三点开会，两点半提醒我: the reminder takes the event's day, and the event keeps its words.
            when = replace(when, **phrase.when.only(DAY_FIELDS).said())
    if when.said().keys() <= _QUALIFIERS | {"until", "starting", "except_on"}:
        return None
    return Found(_with_hints(when, folded), tuple(sorted(spans)))


def widened(phrase: Phrase, folded: str) -> Span:
    """With the little words around it: "at", "on", 的时候."""
    lead_in, tail = _LEAD_IN.search(folded, 0, phrase.start), _TAIL.match(folded, phrase.end)
    end = phrase.end + (folded[phrase.end : phrase.end + 1] == "的" and phrase.describes)
    return lead_in.start() if lead_in else phrase.start, tail.end() if tail else end


def _pieces(folded: str) -> Iterator[Phrase]:
    """At each place the longest match wins, as in a lexer."""
    text = _TITLE.sub(lambda title: "\0" * len(title[0]), folded)
    rules = [*english.grammar.rules, *(chinese.grammar.rules if has_han(text) else ())]
    coming: list[tuple[Rule, Match]] = [(rule, match) for rule in rules if (match := rule.pattern.search(text))]
    zones = list(_zones(text))
    for _ in range(MOST_PIECES):
        if not coming:
            break
        rule, match = min(coming, key=lambda pair: (pair[1].start(), -pair[1].end(), pair[0].weak))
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


def _joined(left: Phrase, right: Phrase, folded: str) -> When | None:
    gap, old, new = folded[left.end : right.start], left.when, right.when
    if old.clocks and new.clocks and not old.clocks[0].chosen:
        between = "between " in folded[max(0, left.start - 8) : left.end] and gap == " and "
        if (_RANGE.fullmatch(gap) or between) and not old.end:
            return replace(old, end=new.clocks[0])
        if _LIST.fullmatch(gap) or (gap in ("", " ") and (new.clocks[0].part or new.clocks[0].exact)):
            return replace(old, clocks=old.clocks + new.clocks)
    if old.lead and new.lead and _LIST.fullmatch(gap):
        return replace(old, more_leads=(*old.more_leads, new))
    if gap and _SECOND_THOUGHTS.fullmatch(gap):
        return old.overridden_by(new)
    if old.has_day and new.has_day and not old.has_time and _RANGE.fullmatch(gap) and not old.repeats:
        return old  # a span of days is met on its first
    if not _GLUE.fullmatch(gap) or (new.lasting and not old.repeats) or old.said().keys() == {"lasting"}:
        return None
    if _UNTIL.search(folded, 0, left.start) and new.repeats:
        return None
    if old.repeats and new.has_day and (_STARTING.search(folded, 0, right.start) or "from" in gap):
        return None
    if old.clocks and old.clocks[0].chosen and new.clocks:
        old = replace(old, clocks=())
    if old.days_ahead == 0 and old.part and new.part and new.days_ahead is None:
        return old
    said, more = old.said(), new.said()
    return None if any(said[name] != more[name] for name in said.keys() & more.keys()) else replace(old, **more)


def _in_its_role(phrase: Phrase, folded: str, *, repeats: bool, bare: bool) -> Phrase | None:
    when = phrase.when
    if repeats and not when.repeats and (when.has_day or when.clocks):
        if until := _UNTIL.search(folded, 0, phrase.start):
            tail = _UNTIL_AFTER.match(folded, phrase.end)
            return Phrase(until.start(), tail.end() if tail else phrase.end, When(until=when))
        before, behind = _STARTING.search(folded, 0, phrase.start), _STARTING_AFTER.match(folded, phrase.end)
        if (before or behind) and not when.end:
            span = before.start() if before else phrase.start, behind.end() if behind else phrase.end
            return Phrase(*span, When(starting=when.only(DAY_FIELDS), clocks=when.clocks))
    if when.lasting and not repeats and bare:
        return replace(phrase, when=after(when.lasting, by_clock=False))
    if when.lasting or when.count:
        return phrase if repeats else None
    if phrase.weak and not (bare or when.zone):
        return None
    if not repeats and not bare and folded[: phrase.start].endswith(("until ", "till ")):
        return None
    if phrase.describes and not (when.has_time or when.repeats or bare):
        names_a_day = when.days_ahead is not None or when.weekdays or when.monthdays
        return phrase if names_a_day and _INTRODUCES.search(folded, 0, phrase.start) else None
    return phrase


def _rank(phrase: Phrase, folded: str) -> tuple[bool, bool, bool]:
    start, end = widened(phrase, folded)
    beside_remind = _REMIND_BEFORE.search(folded, 0, start) or _REMIND_AFTER.match(folded, end)
    is_whole = bool(phrase.when.has_day and phrase.when.clocks)
    return phrase.describes or bool(_OF_THE_THING.search(folded, 0, phrase.start)), not beside_remind, not is_whole


def _completes(when: When, phrase: Phrase, folded: str) -> bool:
    """Whether a phrase elsewhere in the sentence adds to `when`, rather than speaking of another time."""
    new = phrase.when
    if not when.said():
        return True
    if when.delay is not None or (new.delay is not None and (when.has_day or when.has_time)):
        return False
    if (when.has_day and new.has_day) or (phrase.describes and not when.lead):
        return False
    if when.repeats and not when.lead and new.has_day and _OF_THE_THING.search(folded, 0, phrase.start):
        return False
    if when.part and new.clocks and new.clocks[0].part:
        return False
    return all(value == getattr(new, name) for name, value in when.said().items() if name in new.said())


def _with_hints(when: When, folded: str) -> When:
    """A bare hour is in the morning for waking up, and in the evening for dinner."""
    if when.part or not when.clocks or any(clock.part or clock.exact for clock in when.clocks):
        return when
    if _WAKING.search(folded) and 4 <= when.clocks[0].hour <= 11:
        return replace(when, clocks=tuple(replace(clock, part=Part.MORNING) for clock in when.clocks))
    if _DINING.search(folded) and 5 <= when.clocks[0].hour <= 11:
        return replace(when, clocks=tuple(replace(clock, part=Part.EVENING) for clock in when.clocks))
    return when
