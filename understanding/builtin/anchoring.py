"""A task whose time is counted from an event of the user's calendar: "an hour before my flight", 评审结束后.

The model has never seen a calendar. Its titles show where the event's name ends and the task begins.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import time, timedelta
from functools import reduce

from domain.memory import MemoryType, Sort, Tie, TriggerKind
from understanding.bookings import MEETING, Events
from understanding.builtin import keeping
from understanding.builtin.cues import cue
from understanding.builtin.pointing import LIKELY
from understanding.builtin.tags import Act, Flag, Role
from understanding.builtin.things import Thing
from understanding.commands import Condition, Group, Keep
from understanding.keywords import NAMED, is_specific, share_found
from understanding.situation import Situation
from understanding.text import EDGES, Match, Span, blank, fold, has_han
from understanding.when import marked
from understanding.when.clocks import as_time, clock_readings
from understanding.when.days import ImpossibleTime
from understanding.when.phrase import Part, When
from understanding.when.scan import find

UNSAID_LEAD, MINUTE, DAY = timedelta(hours=1), timedelta(minutes=1), timedelta(days=1)
LONGEST_NAME, LONGEST_OBJECT = 60, 6
MAY_BE_A_TASK = 0.2
_TASKS = (Act.TASK, Act.EVENT, Act.STEP, Act.PLAN, Act.WARN)
_CHANGES = (Act.MOVE, Act.ONCE, Act.SNOOZE, Act.CANCEL, Act.SKIP, Act.FORGET, Act.ALSO)
_UNTIL = ("等", "在")  # they open the phrase, and are no part of the task
_FORMS = ("ahead_of_an_event", "after_an_event", "as_an_event_starts", "in_an_event")


@dataclass(frozen=True)
class Anchor:
    form: str
    link: Match  # the words that say how the time is counted
    name: Span

    @property
    def span(self) -> Span:
        return min(self.link.start(), self.name[0]), max(self.link.end(), self.name[1])


def anchored(things: list[Thing], situation: Situation) -> list[Thing]:
    if not (situation.bookings and things):
        return _of_an_unknown_event(things, situation)
    events = Events(situation.bookings, situation.said_at, situation.zone)
    for anchor in _anchors(reduce(Thing.followed_by, things), events):
        first, last = _around(things, anchor)
        offset, own = sum(len(each.text) for each in things[:first]), things[first:last]
        thing = reduce(Thing.followed_by, own)
        if _is_a_request(own, thing, anchor, situation) and (keep := _keep(thing, anchor, offset, events)):
            read = Thing(text=thing.text, acts={Act.TASK: 1.0}, settled=keep)
            return [*anchored(things[:first], situation), read, *anchored(things[last:], situation)]
    return _of_an_unknown_event(things, situation)


def _of_an_unknown_event(things: list[Thing], situation: Situation) -> list[Thing]:
    """The model would make it a warning for no reminder, or "check, in an hour". It is kept, and its time asked for."""
    thing = things[0] if len(things) == 1 else None
    link = cue("ahead_of_an_event").search(thing.folded) if thing else None
    if not (thing and link and _said(link, "amount") and (lead := marked.amount(link["amount"]))):
        return things
    is_misread = thing.act is Act.WARN or (thing.act is Act.TASK and thing.folded.endswith(" in ", 0, link.start()))
    name = next(iter(next(_names(thing, link))), (0, 0))
    words, rest = thing.text[slice(*name)], blank(thing.folded, [link.span()])
    is_known = any(each.clock and not each.clock.implied for each in situation.in_focus) or any(
        thing.means.get(each.number or 0, 0) >= LIKELY or share_found(words, each.text) for each in situation.memories
    )
    if not is_misread or not is_specific(words) or is_known or situation.replied_to or find(rest, describing=True):
        return things
    keep = replace(_task(thing, [link.span(), name], words), when=(When(lead=lead),))
    return [replace(thing, settled=keep)]


def _anchors(whole: Thing, events: Events) -> Iterator[Anchor]:
    for form in _FORMS:
        for link in cue(form).finditer(whole.folded):
            for name in _names(whole, link):
                if named := _with_its_object(whole, link, name, events) or _best(whole, name, events):
                    if form != "in_an_event" or MEETING.search(whole.folded, *named):
                        yield Anchor(form, link, (named[0] - whole.folded.endswith(_UNTIL, 0, named[0]), named[1]))
                    break


def _said(link: Match, group: str) -> str:
    return link.groupdict().get(group) or ""


def _names(whole: Thing, link: Match) -> Iterator[list[Span]]:
    """The stretches that could be the event's name, the shortest first: beside the link, and failing that apart."""
    text, labels = whole.folded, whole.spans(Role.LABEL)
    if _said(link, "name"):
        yield [link.span("name")]
    elif has_han(link[0]):
        begin = max((each.end() for each in cue("ends_a_name").finditer(text, 0, link.start())), default=0)
        starts = {begin, *(each.end() for each in cue("before_a_name").finditer(text, begin, link.start()))}
        yield [(at, link.start()) for at in sorted(starts, reverse=True) if 0 < link.start() - at <= LONGEST_NAME]
    else:
        stop = min((each.start() for each in cue("ends_a_name").finditer(text, link.end())), default=len(text))
        gaps = (at for at in range(link.end() + 1, min(stop, link.end() + LONGEST_NAME)) if text[at] == " ")
        ends = [
            at for at in gaps if _begins_a_task(text[at + 1 :], is_marked=any(at + 1 == start for start, _ in labels))
        ]
        ends = [at for at in ends if not _is_a_verb(text[:at].rpartition(" ")[2])]
        yield [(link.end(), at) for at in (*ends, stop) if 0 < at - link.end() <= LONGEST_NAME]
    if _said(link, "amount") and cue("lead_alone").search(link[0].strip()):  # 设计评审，提前十分钟提醒我
        rest = blank(text, [link.span(), *(each.span() for each in cue("ends_a_name").finditer(text))], "\0")
        yield from ([each.span()] for each in cue("uncut").finditer(rest) if len(each[0]) <= LONGEST_NAME)


def _begins_a_task(rest: str, *, is_marked: bool) -> bool:
    """The "review" of "after the budget review send it" does not."""
    is_a_verb = is_marked or cue("task").match(rest)
    is_a_noun = (noun := MEETING.match(rest)) and not cue("an_object").match(rest, noun.end())
    return bool(cue("after_a_name").match(rest) or (is_a_verb and not is_a_noun))


def _is_a_verb(word: str) -> bool:
    return bool(cue("task").match(word) and not MEETING.match(word))


def _with_its_object(whole: Thing, link: Match, names: list[Span], events: Events) -> Span | None:
    """The name goes on after 完 in 和小刘喝完咖啡, for as long as the event's title does."""
    if not (names and link[0].endswith("完")):
        return None
    for end in range(min(len(whole.text), link.end() + LONGEST_OBJECT), link.end(), -1):
        found = events.called(whole.text[names[-1][0] : end], share=1)
        if found and whole.folded[link.end() : end] in fold(found[0].title):
            return names[-1][0], end
    return None


def _best(whole: Thing, names: list[Span], events: Events) -> Span | None:
    """The longest that is all in a title, or else the shortest that nearly is."""
    exact = (each for each in reversed(names) if events.called(whole.text[slice(*each)], share=1))
    return next(exact, None) or next((each for each in names if events.called(whole.text[slice(*each)])), None)


def _around(things: list[Thing], anchor: Anchor) -> tuple[int, int]:
    """The things that hold it, and the one beside them if they hold nothing else."""
    ends = [sum(len(each.text) for each in things[: at + 1]) for at in range(len(things))]
    start, end = anchor.span
    first, last = sum(each <= start for each in ends), sum(each < end for each in ends) + 1
    rest = blank("".join(each.folded for each in things[:last]), [anchor.link.span(), anchor.name])
    if keeping.label_of(Thing(text=rest[ends[first - 1] if first else 0 :].strip(), acts={})):
        return first, last
    return (first, last + 1) if last < len(things) else (max(0, first - 1), last)


def _is_a_request(own: list[Thing], thing: Thing, anchor: Anchor, situation: Situation) -> bool:
    """Not a question, a story, a change to another reminder, or a warning of an event that Kept itself holds."""
    name = anchor.link.string[slice(*anchor.name)]
    told = (
        each for each in situation.memories if (each.passes or each.gathers) and each.clock and not each.clock.words
    )
    if any(share_found(name, each.text) >= NAMED for each in told) and anchor.form == "ahead_of_an_event":
        return False
    is_a_change = thing.act in _CHANGES and max(thing.means.values(), default=0) >= LIKELY
    if is_a_change and not (thing.named and cue("remind").search(thing.folded)):
        return False
    if cue("remind").search(thing.folded) and not cue("stop_reminding").search(thing.folded):
        return not cue("question").match(thing.folded)
    if cue("question").search(thing.folded):
        return False
    acts = (*_TASKS, Act.WAITING) if name.startswith(_UNTIL) else _TASKS
    return any(sum(each.acts.get(act, 0) for act in acts) >= MAY_BE_A_TASK for each in own)


def _keep(thing: Thing, anchor: Anchor, offset: int, events: Events) -> Keep | None:
    """None if the words give a time of their own, which is then the one that counts."""
    link, name = ((start - offset, end - offset) for start, end in (anchor.link.span(), anchor.name))
    words, rest = thing.text[slice(*name)].strip(EDGES), blank(thing.folded, [link, name], "\0")
    times = [each.span() for span in thing.spans(Role.TIME) for each in cue("uncut").finditer(rest, *span)]
    found = [(span, said.when) for span in times if (said := find(thing.text[slice(*span)], describing=True))]
    when = reduce(When.overridden_by, (each for _, each in found), When())
    is_each = bool(
        Flag.EACH in thing.flags or when.repeats or cue("each_one").search(thing.folded, 0, max(link[1], name[1]))
    )
    ties = _ties(anchor, when)
    if ties[0].at:
        when = when.without(frozenset({"clocks", "part"}))
    if (
        when.delay
        or when.lead
        or (when.repeats and when.has_day)
        or not events.called(words, When() if is_each else when)
    ):
        return None
    words, which = _trimmed(words), () if is_each or not when.said() else (when,)
    keep = _task(thing, [link, name, *(span for span, _ in found)], words)
    keep = replace(keep, type=MemoryType.RECURRING) if is_each else keep
    if anchor.form == "after_an_event":
        delay = ties[0].minutes * MINUTE
        return replace(keep, when=which, conditions=(Condition(kind=TriggerKind.SEQUENCE, words=words, delay=delay),))
    group = Group(name=words, when=which)
    if len(ties) > 1:
        return replace(keep, part_of=group, when=tuple(When(lead=each.minutes * MINUTE) for each in ties))
    return replace(keep, part_of=group, tie=replace(ties[0], minutes=-ties[0].minutes))


def _task(thing: Thing, cut: list[Span], name: str) -> Keep:
    """With no time. If nothing is left to be its label, that is the event's name."""
    asides = (each.span() for key in ("urgent", "no_rush", "tell_me") for each in cue(key).finditer(thing.folded))
    nags = (each for each in thing.marks if each[0] is Role.NAG)
    bare = replace(thing, marks=(*nags, *((Role.NONE, span) for span in (*cut, *asides))))
    label = keeping.label_of(bare)
    return replace(
        keeping.task(bare),
        type=MemoryType.ACTION,
        label=label if len(label) > 1 else name,
        when=(),
        conditions=(),
        sort=Sort.TASK,
        confidence=1.0,
        unread="",
    )


def _trimmed(name: str) -> str:
    found = cue("name_alone").fullmatch(fold(name))
    return name[slice(*found.span("name"))] if found else name


def _ties(anchor: Anchor, elsewhere: When) -> list[Tie]:
    """How far from the event, and for "the night before" or "the day before at 8" the time of day."""
    link, is_ahead = anchor.link, anchor.form == "ahead_of_an_event"
    amounts = list(filter(None, map(marked.amount, link.capturesdict().get("amount", []))))
    if _said(link, "day") or _said(link, "same_day"):
        amounts = [DAY * bool(_said(link, "day"))]
    if not (is_ahead and len(amounts) == 1 and not amounts[0] % DAY):
        return [Tie(minutes=each // MINUTE) for each in amounts or [UNSAID_LEAD * is_ahead]]
    found = find(part := _said(link, "part"), bare=True)
    own = When(part=Part.NIGHT) if cue("at_night").fullmatch(part) else found.when if found else When()
    at = time_of_day(own.overridden_by(elsewhere)) or (None if amounts[0] else Part.MORNING.value)
    return [Tie(minutes=amounts[0] // MINUTE, at=at)]


def time_of_day(when: When) -> time | None:
    try:
        readings = list(map(as_time, clock_readings(when)[0])) if when.clocks else []
    except ImpossibleTime:
        return None
    by_day = [each for each in readings if each.hour >= 7] or readings
    part = when.part or (Part.NIGHT if when.eve else None)
    return by_day[0] if by_day else part.value if part else None
