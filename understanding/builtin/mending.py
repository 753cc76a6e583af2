"""The marks that the model is known to misplace, put right by the words themselves."""

from dataclasses import replace
from itertools import product

from understanding.builtin.cues import cue
from understanding.builtin.tags import Act, Flag, Role
from understanding.builtin.things import Mark, Thing
from understanding.recall.readings import has_a_figure, measure_named
from understanding.text import EDGES, Span, blank, fold

CONCEIVABLE = 0.05
_BY_ITS_WORDS = {Act.CHAT: "joking", Act.WAITING: "hands_over"}
# What the model may take it for, the words that show otherwise, and what it is.
_MISTAKEN = (
    (Act.DONE, "missed_it", Act.CHAT),
    (Act.MOVE, "this_time_only", Act.ONCE),
    (Act.THOUGHT, "knows_where", Act.FACT),
    (Act.CANCEL, "what_is_ticked", Act.LEFT),
)


def mended(thing: Thing) -> Thing:
    thing = _without(thing, Role.TIME, [each.span() for each in cue("is_no_time").finditer(thing.folded)])
    if thing.spans(Role.NAG):  # "at most 3 times" counts the nags
        thing = _without(thing, Role.TIME, [each.span() for each in cue("nag_limit").finditer(thing.folded)])
    if (
        (count := cue("doses_left").search(thing.folded))
        and thing.spans(Role.TIME)
        and not any(e.count for e in thing.time.whens)
    ):
        thing = replace(thing, marks=(*_without(thing, None, [count.span()]).marks, (Role.TIME, count.span())))
    if handed := cue("hands_to").match(thing.folded):  # the 周 of 小周 is no week
        thing = _without(thing, Role.TIME, [handed.span()])
    for taken_for, name, act in _MISTAKEN:
        if thing.act is taken_for and cue(name).search(thing.folded):
            thing = replace(thing, acts={act: 1.0})
    if thing.act in (Act.MOVE, Act.ONCE, Act.SNOOZE):
        return _from_and_to(_by_an_amount(thing))
    if thing.act is Act.TASK and cue("sends_my_list").match(thing.folded):
        return replace(thing, acts={Act.BRIEF: 1.0})
    if cue("what_is_owed").search(thing.folded):
        return replace(thing, acts={Act.AWAITED: 1.0}, means={})
    if met := cue("bumps_into").fullmatch(fold(thing.quote)):
        return Thing(text=thing.quote, acts={Act.REPORT: 1.0}, marks=((Role.WITH, met.span("with")),))
    if thing.act in (Act.TASK, Act.FACT) and thing.time.whens and cue("owes").match(thing.folded):
        return replace(thing, acts={Act.WAITING: 1.0})
    for act, name in _BY_ITS_WORDS.items():
        if thing.acts.get(act, 0) >= CONCEIVABLE and cue(name).search(thing.folded):
            return replace(thing, acts={act: 1.0})
    if thing.act is Act.TASK and not thing.time.whens and cue("is_left_to_do").fullmatch(thing.folded):
        return replace(thing, marks=())
    if thing.act is Act.TASK and cue("did_it_today").fullmatch(thing.folded):
        return replace(thing, acts={Act.DONE: 1.0})
    if thing.act is Act.ASK and thing.spans(Role.TIME) and cue("what_was_said").search(thing.folded):
        return replace(thing, acts={Act.SAID: 1.0})
    if thing.act is Act.FACT and cue("trend").search(thing.folded) and measure_named(thing.text):
        return thing if has_a_figure(thing.text) else replace(thing, acts={Act.READINGS: 1.0})
    thing = _with_its_stop(thing)
    return replace(thing, marks=tuple(_with_its_beginning(each, thing) for each in thing.marks))


def _with_its_stop(thing: Thing) -> Thing:
    """In 再去超市买盐 the shop is the next stop of an outing, and no place to wait for."""
    starts = {each.end() for each in cue("begins_a_label").finditer(thing.folded)}
    for place, label in product(thing.spans(Role.AT), thing.spans(Role.LABEL)):
        if thing.act is Act.TASK and place[0] in starts and place[1] == label[0]:
            rest = (each for each in thing.marks if each[1] not in (place, label))
            return replace(thing, marks=(*rest, (Role.LABEL, (place[0], label[1]))))
    return thing


def _with_its_beginning(mark: Mark, thing: Thing) -> Mark:
    role, (start, end) = mark
    is_new = role is Role.LABEL and thing.act in (Act.TASK, Act.EVENT)
    found = (each for each in cue("begins_a_label").finditer(thing.folded) if each.start() < start <= each.end())
    return (role, (cut_off.start(), end)) if is_new and (cut_off := next(found, None)) else mark


def _without(thing: Thing, role: Role | None, spans: list[Span]) -> Thing:
    """Those words lose that mark, or with None whichever they have."""
    if not spans:
        return thing
    rest, marks = blank(thing.folded, spans, "\0"), list[Mark]()
    for own, span in thing.marks:
        parts = [each.span() for each in cue("uncut").finditer(rest, *span) if each[0].strip(EDGES)]
        marks += [(own, each) for each in (parts if role in (own, None) else [span])]
    return replace(thing, marks=tuple(marks))


def _by_an_amount(thing: Thing) -> Thing:
    """In "tomorrow morning 30 mins earlier" the day says which, and the amount is whole."""
    shift = cue("shift").search(thing.folded)
    if shift is None:
        return thing
    rest, role = _without(thing, None, [shift.span("amount")]), Role.EARLIER if shift["earlier"] else Role.LATER
    is_many = Flag.ALL in thing.flags and not thing.spans(Role.WHICH)
    marks = [(Role.WHICH if is_many and own is Role.TIME else own, span) for own, span in rest.marks]
    marks = [each for each in marks if each[0] not in (Role.EARLIER, Role.LATER)]
    return replace(thing, marks=(*marks, (role, shift.span("amount"))))


def _from_and_to(thing: Thing) -> Thing:
    """Of two days with no new time, the second is where it goes."""
    days = thing.spans(Role.WHICH)
    if len(days) < 2 or thing.spans(Role.TIME, Role.LATER, Role.EARLIER):
        return thing
    return replace(thing, marks=tuple((Role.TIME if span == days[-1] else role, span) for role, span in thing.marks))


def shift_of_a_day(text: str) -> Thing | None:
    """All that is in a part of the day, by an amount. To the grammar the whole of it reads as one time."""
    shift = cue("shifts_a_day").fullmatch(fold(text).strip(EDGES))
    if shift is None:
        return None
    marks = (Role.WHICH, shift.span("which")), (Role.EARLIER if shift["earlier"] else Role.LATER, shift.span("amount"))
    return Thing(text=text.strip(EDGES), acts={Act.MOVE: 1.0}, marks=marks, flags=frozenset({Flag.ALL}))
