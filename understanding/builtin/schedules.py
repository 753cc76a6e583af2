"""A thing's schedule where its marked words are not all of it: a course's steps, or counting from the last time."""

from dataclasses import replace
from datetime import timedelta
from itertools import pairwise

from dateutil.relativedelta import relativedelta

from domain.recurrence import Unit
from understanding.builtin.cues import cue
from understanding.builtin.tags import Act, Flag, Role
from understanding.builtin.things import Thing
from understanding.text import EDGES, Span, blank
from understanding.when.courses import course_in
from understanding.when.marks import pieces_in
from understanding.when.phrase import DAY_FIELDS, REPEAT_FIELDS, When
from understanding.when.phrase import each as repeating
from understanding.when.pieces import Phrase
from understanding.when.scan import phrases

_BESIDE_A_GAP = frozenset({"clocks", "part", "zone", "until"})


def with_its_course(thing: Thing) -> tuple[Thing, tuple[When, ...]] | None:
    """The thing with the course's words unmarked, and its schedules."""
    if course := course_in(thing.text):
        thing = _unmarked(thing, list(course.spans))
        whens = [when for when in thing.time.whens if when.has_day or when.has_time or when.repeats] or [When()]
        return thing, tuple(replace(_daily(when), cycle=course.cycle, doses=course.doses) for when in whens)
    if phases := _phases(thing):
        return thing, phases
    if Flag.AGAIN in thing.flags and (gap := _gap(thing)):
        return _since_done(thing, gap)
    return None


def _phases(thing: Thing) -> tuple[When, ...]:
    """ "Four times a day for a week, then twice a day for a week": each begins where the last ended."""
    cuts = [each.start() for each in cue("next_phase").finditer(thing.folded)]
    parts = (
        [thing.until(end).since(start).time.whens for start, end in pairwise([0, *cuts, len(thing.text)])]
        if cuts
        else []
    )
    rules = [whens[0] for whens in parts if len(whens) == 1 and whens[0].repeats]
    if len(rules) < 2 or len(rules) != sum(map(bool, parts)) or not all(each.lasting for each in rules[:-1]):
        return ()
    first, elapsed, phases = rules[0].starting or When(days_ahead=0), relativedelta(), []
    for rule in rules:
        end = replace(first, later=elapsed + rule.lasting - relativedelta(days=1)) if rule.lasting else rule.until
        phases.append(replace(rule, starting=replace(first, later=elapsed or None), until=end, lasting=None))
        elapsed += rule.lasting or relativedelta()
    return tuple(phases)


def _unmarked(thing: Thing, spans: list[Span]) -> Thing:
    """Those words become neither label nor time."""
    rest = blank(thing.folded, spans, "\0")
    marks = [
        (role, part.span())
        for role, span in thing.marks
        for part in cue("uncut").finditer(rest, *span)
        if part[0].strip(EDGES) and not (role is Role.TIME and cue("joins_steps").fullmatch(part[0].strip(EDGES)))
    ]
    return replace(thing, marks=(*marks, *((Role.NONE, span) for span in spans)))


def _daily(when: When) -> When:
    if when.repeats:
        return when
    first = when.only(DAY_FIELDS) if when.has_day else when.starting
    return replace(when.without(DAY_FIELDS | {"delay"}), unit=Unit.DAY, starting=first)


def _as_a_rule(when: When) -> When | None:
    if when.unit:
        return when.only(REPEAT_FIELDS)
    span = when.lasting or when.later
    if span and span.years + span.months + span.days + span.hours + span.minutes > 0:
        return repeating(span, by_clock=bool(span.hours or span.minutes))
    length = when.delay or when.lead
    return (
        repeating(relativedelta(seconds=int(length.total_seconds())), by_clock=True)
        if length and length > timedelta()
        else None
    )


def _gap(thing: Thing) -> Phrase | None:
    """The first length among the marked words, or failing that anywhere."""
    text = blank(thing.folded, thing.spans(Role.LAST))
    for span in (*thing.spans(Role.TIME, Role.WAIT, Role.NAG, Role.LATER), (0, len(text))):
        for piece in pieces_in(text, span):
            if (rule := _as_a_rule(piece.when)) and any(map(str.isalnum, text[piece.start : piece.end])):
                return replace(piece, when=replace(rule, part=piece.when.part))
    return None


def _since_done(thing: Thing, gap: Phrase) -> tuple[Thing, tuple[When, ...]]:
    rule, rest = gap.when, blank(thing.folded, [(gap.start, gap.end)], "\0")
    by_the_hour, last = rule.unit in (Unit.HOUR, Unit.MINUTE), None
    for found in [phrase for phrase in phrases(rest) if not phrase.weak or phrase.when.part]:
        roles = {role for role, (start, end) in thing.marks if start < found.end and found.start < end}
        if Role.LAST in roles or (_is_past(found.when, by_the_hour=by_the_hour) and not _is_next(rest, found)):
            last = last or found.when
        elif Role.TIME in roles:
            first = found.when.only(DAY_FIELDS) if found.when.has_day and not found.when.repeats else rule.starting
            rule = replace(rule, **found.when.only(_BESIDE_A_GAP).said(), starting=first)
    # "Each time I water it" is the chore itself, and no activity to wait on.
    marks = [(role if role is Role.LABEL else Role.NONE, span) for role, span in thing.marks if role is not Role.AFTER]
    marks += [(Role.LABEL, span) for span in thing.spans(Role.AFTER)]
    thing = _unmarked(replace(thing, marks=tuple(marks), flags=thing.flags - {Flag.EACH}), [(gap.start, gap.end)])
    return thing, (replace(rule, since_done=True, last_done=last),)


def _is_past(when: When, *, by_the_hour: bool) -> bool:
    is_ago = bool(when.later and when.later.days + when.later.months < 0) or (when.delay or timedelta()) < timedelta()
    is_today = when.days_ahead == 0 and (by_the_hour or not when.clocks)
    return is_ago or is_today or min(when.days_ahead or 0, when.weeks_ahead or 0, when.months_ahead or 0) < 0


def _is_next(text: str, found: Phrase) -> bool:
    return cue("next_time").search(text, max(0, found.start - 20), found.end + 3) is not None


def as_one(things: list[Thing]) -> list[Thing]:
    """The steps of a dose, and "I did it yesterday" beside its chore, are no things of their own."""
    if len(things) < 2:
        return things
    whole = things[0]
    for thing in things[1:]:
        whole = whole.followed_by(thing)
    course = course_in(whole.text)
    if course and not any((own := course_in(each.text)) and own.doses == course.doses for each in things):
        return [replace(whole, acts={Act.TASK: 1.0})]
    chores = [each for each in things if Flag.AGAIN in each.flags and each.act is not Act.MOVE]
    others = [each for each in things if each not in chores]
    are_asides = all(
        max(each.means.values(), default=0) < 0.5 and (each.act is not Act.TASK or not _rings(each)) for each in others
    )
    return [replace(whole, acts={Act.TASK: 1.0})] if len(chores) == 1 and are_asides else things


def _rings(thing: Thing) -> bool:
    return any(not _is_past(when, by_the_hour=False) for when in thing.time.whens) and bool(thing.named)
