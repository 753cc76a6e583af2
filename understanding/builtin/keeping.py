"""A thing that is new, as a Keep."""

from dataclasses import replace
from datetime import timedelta
from itertools import pairwise

from domain.memory import Memory, MemoryType, Nag, Sort, TriggerKind, Urgency
from domain.recurrence import Unit
from understanding.builtin import facts, plain, schedules
from understanding.builtin.cues import cue
from understanding.builtin.emoji import emoji_for
from understanding.builtin.pointing import LIKELY, POSSIBLE
from understanding.builtin.tags import Act, Flag, Role
from understanding.builtin.things import Thing, doers_in, names_in, trimmed
from understanding.commands import PREVIOUS, Condition, Fact, Keep, Nature
from understanding.recall.clues import belongs_to_another
from understanding.recall.readings import has_a_figure, measure_of
from understanding.situation import Situation
from understanding.text import EDGES, Span, blank, fold, has_han, pattern, without
from understanding.when import marked, numbers
from understanding.when.phrase import LEAD_FIELDS, When
from understanding.when.pieces import Phrase, without_titles
from understanding.when.resolve import SHORTEST_REPEAT
from understanding.when.scan import find, phrases

MOST_NAGS = 24
SURELY_AN_EVENT = 0.6
SURELY_REPLACES = 0.8  # two facts that both stand do less harm than one that is put away
CONDITIONS = {
    Role.AT: TriggerKind.LOCATION,
    Role.LEAVE: TriggerKind.LOCATION,
    Role.WITH: TriggerKind.PERSON,
    Role.AFTER: TriggerKind.SEQUENCE,
}
_LINK = pattern(r"https?://[!-~]+")
_TAIL = pattern(r"(?:(?:[ &]*[a-z0-9'/<>(){}+-]++){1,2}|[㐀-鿿]{1,2}) ?(?=[,.!;。]|$)")
_CAPITALISED = pattern(r"(?<=^\w+ )[A-Z][a-z]+\b")  # straight after the verb: "give Tom his present"
_WORD = pattern(r"[^\W\d_]|[^ -~]")


def task(thing: Thing, act: Act = Act.TASK) -> Keep:
    if cue("chases").search(thing.folded):  # "chase her" alone would not say whom, or for what
        thing, act = replace(thing, marks=tuple(each for each in thing.marks if each[0] is Role.TIME)), Act.WAITING
    if course := schedules.with_its_course(thing) if act in (Act.TASK, Act.EVENT) else None:
        thing, when = course
    else:
        thing = _with_all_its_time(plain.condition_in(thing) if act is not Act.WAITING else thing, act)
        thing = _less_a_time_that_describes(thing)
        when = tuple(_daily_in_a_course(each, thing) for each in thing.time.whens)
    label, waits_on, people = label_of(thing), conditions(thing), people_in(thing)
    if act is Act.WAITING or cue("asks_someone").match(fold(label)):
        people = tuple(dict.fromkeys([*doers_in(thing.text)[:1], *people]))
    if act is Act.WAITING and label and people and people[0] not in label:
        label = people[0] + ("" if has_han(label) else ": ") + label  # or the chase would not say whom to chase
    if act is Act.WISH and not any(each.clocks for each in when):
        label, when = (label if waits_on else stated(thing)), ()  # 明年想学琴 sets no alarm
    if cue("ends_then").search(thing.folded):
        when = tuple(replace(each, end=each.end or each.clocks[0]) if each.clocks else each for each in when)
    awaited = act is Act.WAITING or any(cue("in_others_hands").search(fold(each.words)) for each in waits_on)
    repeats = Flag.EACH in thing.flags and waits_on
    if (
        act is Act.WAITING
        and (waits := cue("waits_for").search(thing.folded))
        and label
        and thing.folded[waits.end() :].startswith(fold(label)[:2])
    ):
        label = thing.text[slice(*waits.span())] + label  # 老张回复合同 alone would read as a fact
    return Keep(
        quote=thing.quote,
        type=MemoryType.INTENT if act is Act.WISH else MemoryType.RECURRING if repeats else MemoryType.ACTION,
        label=label,
        emoji=emoji_for(thing.folded),
        when=when,
        conditions=waits_on,
        people=people,
        urgency=Urgency.NO_RUSH
        if Flag.NORUSH in thing.flags
        else Urgency.URGENT
        if Flag.URGENT in thing.flags
        else Urgency.NORMAL,
        nature=Nature.WAITING if awaited else Nature.MEETING if cue("meets").search(fold(label)) else Nature.OWN,
        sort=_sort(thing, act, when),
        nag=None if act is Act.WAITING else nag_in(thing),  # "chase them on Thursday" rings once
        confidence=round(thing.acts.get(act, 1.0), 2),
        unread=thing.time.unused if act is not Act.WISH else "",
    )


def _daily_in_a_course(when: When, thing: Thing) -> When:
    """Nobody takes an antibiotic at 8 and 8 on one day only."""
    is_a_routine = len(when.clocks) > 1 and not (when.repeats or when.has_day) and cue("course").search(thing.folded)
    return replace(when, unit=Unit.DAY) if is_a_routine else when


def _sort(thing: Thing, act: Act, whens: tuple[When, ...]) -> Sort:
    """A task that is taken for an event would pass unnoticed, so in doubt it is a task."""
    times = thing.spans(Role.TIME)
    if any(each.doses or (each.repeats and cue("course").search(thing.folded)) for each in whens):
        return Sort.COURSE
    if act is Act.EVENT and thing.acts.get(Act.EVENT, 0) >= SURELY_AN_EVENT:
        return Sort.EVENT
    is_a_chore = Flag.URGENT in thing.flags or cue("task").match(fold(thing.named))
    if cue("alarm").search(thing.folded) and not is_a_chore:
        return Sort.ALARM
    if act is not Act.TASK or not times or any(each.repeats for each in whens):
        return Sort.TASK
    around = thing.folded[max(0, times[0][0] - 14) : times[-1][1] + 3]
    return Sort.DEADLINE if cue("deadline").search(around) else Sort.TASK


def _with_all_its_time(thing: Thing, act: Act) -> Thing:
    """With what the grammar reads beside the marked words: a repeat, an end, a zone, or any time if none is marked."""
    times = thing.spans(Role.TIME)
    others = [each for each in thing.marks if each[0] is not Role.TIME]
    if times and all(each.said().keys() <= LEAD_FIELDS for each in thing.time.whens):  # "a week before" what?
        more = [(each.start, each.end) for each in phrases(thing.folded) if not each.weak]
    elif times:
        unmarked = blank(without_titles(thing.folded), [span for _, span in others], "\0")
        more = [
            (each.start, each.end)
            for each in phrases(unmarked)
            if each.when.zone or _extends(each, times) or _opens_as_a_repeat(each, thing)
        ]
    else:
        is_free = act is not Act.WISH and all(role is Role.LABEL for role, _ in others)
        more = _plain_time_in(thing) if is_free else []
    if not more:
        return thing
    spans = sorted([*times, *more])
    whole = [
        (start, max(b for a, b in spans if a <= end and start <= b))
        for start, end in spans
        if not any(a < start <= b for a, b in spans)
    ]
    return replace(thing, marks=(*others, *((Role.TIME, span) for span in dict.fromkeys(whole))))


def _opens_as_a_repeat(phrase: Phrase, thing: Thing) -> bool:
    """As in "daily reminder at 5"."""
    is_unread = phrase.when.repeats and not any(each.repeats for each in thing.time.whens)
    return bool(is_unread and cue("reminder_follows").match(thing.folded, phrase.end))


def _extends(phrase: Phrase, times: list[Span]) -> bool:
    return not phrase.weak and any(phrase.start < end and start < phrase.end for start, end in times)


def _plain_time_in(thing: Thing) -> list[Span]:
    found = None if any(each.describes for each in phrases(thing.folded)) else find(thing.text)
    return list(found.spans) if found and (found.when.days_ahead or 0) >= 0 and not found.when.repeats else []


def _less_a_time_that_describes(thing: Thing) -> Thing:
    """A year or a month that only says which thing it is, as in 明年的预算, is part of the label."""
    found = phrases(thing.folded)
    is_vague = len(found) == 1 and found[0].when.said().keys() <= {"years_ahead", "year", "months_ahead", "month"}
    if not (is_vague and found[0].describes):
        return thing
    return replace(thing, marks=tuple(each for each in thing.marks if each[0] not in (Role.TIME, Role.LABEL)))


def fact(thing: Thing, act: Act, situation: Situation) -> Keep:
    label = stated(thing)
    about = facts.about(label)
    meant = [(each, thing.means.get(each.number or 0, 0)) for each in situation.memories]
    olds = [pair for pair in meant if pair[1] >= SURELY_REPLACES and _may_replace(label, about, pair[0])]
    replaced = [each.number or 0 for each, _ in sorted(olds, key=lambda pair: -pair[1])[:1]]
    affected = (
        each.number or 0
        for each, chance in meant
        if each.triggers and chance >= (POSSIBLE if act is Act.NEWS else LIKELY)
    )
    return Keep(
        quote=label,
        type=MemoryType.KNOWLEDGE,
        label=label,
        emoji=emoji_for(thing.folded),
        people=people_in(thing),
        fact=replace(
            about, replaces=tuple(replaced), affects=tuple(affected) if thing.acts.get(Act.NEWS, 0) >= POSSIBLE else ()
        ),
        confidence=round(thing.acts.get(act, 1.0), 2),
    )


def _may_replace(text: str, about: Fact, old: Memory) -> bool:
    """Never another person's, nor one that is plainly about something else."""
    is_another_attribute = about.attribute and old.attribute and about.attribute != old.attribute
    pairs = ((old.text, text), (text, old.text)) if about.subject else ()
    is_anothers = any(belongs_to_another(one) and not belongs_to_another(other) for one, other in pairs)
    is_no_reading = measure_of(old.text) and not has_a_figure(text)
    return old.type is MemoryType.KNOWLEDGE and not is_no_reading and not is_another_attribute and not is_anothers


def thought(thing: Thing) -> Keep:
    return Keep(quote=thing.quote, type=MemoryType.THOUGHT, label=thing.quote, people=people_in(thing))


def stated(thing: Thing) -> str:
    """A fact or wish is kept whole, less only a "note that" before it."""
    lead_in = cue("note").match(fold(thing.quote))
    return trimmed(thing.quote[lead_in.end() :] or thing.quote) if lead_in else thing.quote


def label_of(thing: Thing) -> str:
    """Empty if the words do not say what is to be done."""
    links = [match.span() for match in _LINK.finditer(thing.folded)]
    others = [span for role, span in thing.marks if role is not Role.LABEL]
    kept = sorted([*thing.spans(Role.LABEL), *links]) or [(0, len(thing.text))]
    gaps = [(end, start) for (_, end), (start, _) in pairwise([(0, 0), *kept, (len(thing.text), 0)]) if end < start]
    cut = [left_out for gap in gaps for left_out in _left_out(thing, gap, others)]
    cut += [span for span in (*others, *thing.time.spans) if not any(a <= span[0] < b for a, b in links)]
    if not thing.spans(Role.LABEL):
        cut += [match.span() for name in ("filler", "remind", "must") for match in cue(name).finditer(thing.folded)]
    label = without(thing.text, cut)
    while match := next((found for found in cue("leftover").finditer(fold(label)) if found[0]), None):
        label = (label[: match.start()] + label[match.end() :]).strip(EDGES)
    return label if _WORD.search(fold(label).strip("?")) and not cue("contentless").fullmatch(fold(label)) else ""


def _left_out(thing: Thing, gap: Span, others: list[Span]) -> list[Span]:
    """The gap, less the word or two straight after a label that the model failed to mark."""
    start, end = gap
    if start > 0 and end < len(thing.text) and cue("joint").fullmatch(thing.folded[start:end]):
        return []
    stop = min([end, *(at for at, _ in others if start <= at < end)])
    tail = _TAIL.match(thing.folded, start, stop)
    is_a_slip = (
        start > 0
        and tail
        and not cue("remind").search(thing.folded, start, end)
        and not cue("trailing").search(tail[0])
    )
    return [(tail.end(), end)] if tail and is_a_slip else [gap]


def conditions(thing: Thing) -> tuple[Condition, ...]:
    wait = next(filter(None, map(marked.amount, thing.words(Role.WAIT))), timedelta())
    found = []
    for role, kind in CONDITIONS.items():
        for words in thing.words(role)[:2] or [""] * len(thing.spans(role)):
            number, follows = cue("number").search(fold(words)), None
            if kind is TriggerKind.SEQUENCE:
                follows = (
                    int(number["number"]) if number else PREVIOUS if cue("previous").fullmatch(fold(words)) else None
                )
            found.append(
                Condition(
                    kind=kind,
                    words=name_of(words, kind, thing),
                    leaving=role is Role.LEAVE,
                    delay=wait,
                    follows=follows,
                )
            )
    return tuple(found)


def name_of(words: str, kind: TriggerKind, thing: Thing) -> str:
    if kind is TriggerKind.LOCATION and cue("the_door").fullmatch(fold(words)):
        return "家" if has_han(thing.text) else "home"
    if kind is TriggerKind.PERSON and cue("someone").fullmatch(fold(words)):
        return next(iter([*names_in(thing.text), *_CAPITALISED.findall(thing.named)]), words)
    if kind is TriggerKind.PERSON and (joined := cue("along_with").match(fold(words))):
        words = words[joined.end() :]
    article = cue("article").match(fold(words)) if kind is not TriggerKind.SEQUENCE else None
    return words[article.end() :] if article else words


def nag_in(thing: Thing) -> Nag | None:
    words = " ".join(thing.words(Role.NAG))
    if not words:
        return None
    nag, found = Nag(), find(words)
    if found and found.when.unit in ("minute", "hour"):
        every = timedelta(**{f"{found.when.unit}s": found.when.interval or 1})
        nag = replace(nag, every=max(every, SHORTEST_REPEAT))
    if limit := cue("nag_limit").search(thing.folded):
        nag = replace(nag, limit=min(MOST_NAGS, max(1, numbers.chinese(limit["limit"]))))
    return nag


def people_in(thing: Thing) -> tuple[str, ...]:
    named = [*(each.words for each in conditions(thing) if each.kind is TriggerKind.PERSON), *names_in(thing.text)]
    return tuple(name for name in dict.fromkeys(named) if not any(name != other and name in other for other in named))
