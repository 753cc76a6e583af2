"""A thing that is about a list or a project, as a command."""

from dataclasses import replace
from datetime import timedelta
from functools import reduce

from domain.groups import DAY_MINUTES
from domain.memory import TASK_TYPES, Grouping, MemoryType, Tie, TriggerKind
from understanding import groups
from understanding.builtin import anchoring, keeping
from understanding.builtin.cues import cue
from understanding.builtin.pointing import LIKELY
from understanding.builtin.tags import Act, Role
from understanding.builtin.things import Thing
from understanding.commands import Ask, Command, Gather, Group, Keep, Reuse, Seeks
from understanding.keywords import NAMED, is_specific, share_found
from understanding.situation import Situation
from understanding.text import EDGES, HAN, fold, pattern
from understanding.when.phrase import When
from understanding.when.scan import find

ACTS = (Act.LIST, Act.PLAN, Act.STEP, Act.LEFT, Act.REUSE)
_BETWEEN_NAMES = pattern(rf"(?<=》)(?=《)|(?<={HAN})[ \u3000]+(?={HAN})")


def command(thing: Thing, act: Act, situation: Situation) -> Command:
    thing = _with_its_goal_marked(thing) if act is Act.STEP else thing
    group = Group(name="" if act is Act.STEP and cue("setting_off").fullmatch(fold(thing.group)) else thing.group)
    match act:
        case Act.LEFT:
            is_shopping = not group.name and cue("to_buy").search(thing.folded)
            name = groups.shopping_beside(thing.text) if is_shopping else group.name or thing.named
            return Ask(quote=thing.quote, kind=Seeks.GROUP, topic=name)
        case Act.REUSE:
            return Reuse(quote=thing.quote, group=group)
        case Act.STEP:
            return _step(thing, replace(group, number=_goal(thing, situation), when=_told_date(thing, situation)))
        case Act.PLAN if group.name:
            group = Group(name=keeping.name_of(group.name, TriggerKind.LOCATION, thing))
            return Gather(
                quote=thing.quote, kind=Grouping.PROJECT, group=group, items=items(thing), when=thing.time.whens
            )
    # A time must ring, which nothing on a list does.
    is_a_task = (
        act is Act.PLAN or thing.time.whens or keeping.conditions(thing) or cue("own_list").fullmatch(fold(group.name))
    )
    if is_a_task or not (group.name or thing.named):
        return keeping.task(thing)
    return Gather(quote=thing.quote, group=group, items=items(thing))


def with_steps(things: list[Thing], situation: Situation) -> list[Thing]:
    """Each timed step as a thing of its own, and what is counted from the thing before it as a step."""
    found: list[Thing] = []
    for thing in anchoring.anchored(things, situation):
        follows_a_goal = any(each.act in (Act.TASK, Act.EVENT, Act.PLAN) for each in found)
        if thing.settled:
            found.append(thing)
        elif (
            follows_a_goal
            and thing.act in (Act.TASK, Act.PLAN)
            and not thing.group
            and not thing.time.whens
            and (heading := cue("steps_are").match(thing.folded))
        ):
            rest = thing.since(heading.end())
            listed = tuple((Role.LABEL, each.span("item")) for each in cue("plain_item").finditer(rest.folded))
            found[-1] = _as_a_plan(found[-1])
            found += [replace(rest, acts={Act.STEP: 1.0}, marks=listed)] * bool(rest.text.strip(EDGES))
        elif thing.act is Act.TASK and _goes_on_with_a_plan(thing, found):
            found.append(replace(thing, acts={Act.STEP: 1.0}, means={}))
        elif thing.act is Act.LIST:
            found += _by_list(thing)
        elif thing.act in (Act.TASK, Act.EVENT, Act.WARN) and _counts_from_a_memory(thing, situation):
            found.append(replace(thing, acts={Act.STEP: 1.0}))
        else:
            found += _by_step(thing) if thing.act in (Act.PLAN, Act.STEP) else [thing]
    return found


def _goes_on_with_a_plan(thing: Thing, earlier: list[Thing]) -> bool:
    if thing.named and _tie(thing) and any(map(_is_an_occasion, earlier)):
        return True
    is_in_steps = any(each.act is Act.PLAN for each in earlier) and any(
        cue("has_steps").search(each.folded) for each in earlier
    )
    return is_in_steps and not any(cue(name).search(thing.folded) for name in ("is_apart", "remind"))


def _by_list(thing: Thing) -> list[Thing]:
    """Two lists in one breath. Each name stands before its items, or each after them."""
    names, labels = thing.spans(Role.IN), thing.spans(Role.LABEL)
    if len(names) != 2 or not any(names[0][1] <= start and end <= names[1][0] for start, end in labels):
        return [thing]
    cut = names[1][0] if names[0] < labels[0] else min(start for start, _ in labels if start >= names[0][1])
    return [thing.until(cut), thing.since(cut)]


def _counts_from_a_memory(thing: Thing, situation: Situation) -> bool:
    goal = "" if thing.group else _with_its_goal_marked(thing).group
    return bool(goal) and any(each.clock and share_found(goal, each.text) >= NAMED for each in situation.memories)


def _is_an_occasion(thing: Thing) -> bool:
    return thing.act in (Act.EVENT, Act.PLAN) and any(each.has_day for each in thing.time.whens)


def _as_a_plan(thing: Thing) -> Thing:
    if thing.group or len(thing.spans(Role.LABEL)) != 1:
        return thing
    marks = tuple((Role.IN if role is Role.LABEL else role, span) for role, span in thing.marks)
    return replace(thing, acts={Act.PLAN: 1.0}, marks=marks)


def _by_step(thing: Thing) -> list[Thing]:
    clauses = [thing.until(each.end()).since(each.start()) for each in cue("step_clause").finditer(thing.folded)]
    if thing.group and any(cue("steps_are").match(each.folded) for each in clauses[1:]) and clauses[0].time.whens:
        thing = replace(thing, acts={Act.PLAN: 1.0})
        clauses[0] = replace(clauses[0], acts=thing.acts)
    is_after_one = (thing.act is Act.PLAN or any(each.named for each in clauses[:at]) for at in range(len(clauses)))
    timed = (
        at
        for at, (each, may_begin) in enumerate(zip(clauses, is_after_one, strict=True))
        if at and may_begin and each.named and _tie(each)
    )
    if (first := next(timed, None)) is None:
        return [thing]
    goal = reduce(Thing.followed_by, clauses[:first])
    steps = (
        each
        for each in clauses[first:]
        if each.named or (is_specific(each.text) and cue("task").match(fold(each.quote)))
    )
    return [goal, *(replace(each, acts={Act.STEP: 1.0}) for each in steps)]


def items(thing: Thing) -> tuple[str, ...]:
    """The model may run two together, or cut one short, or leave out one that stands between separators."""
    spans = thing.spans(Role.LABEL)
    if not spans:
        return ()
    others = [span for role, span in thing.marks if role is not Role.LABEL]
    found = []
    for clause in cue("listed_item").finditer(thing.folded, spans[0][0], spans[-1][1]):
        start, end = clause.span()
        own = [(max(a, start), min(b, end)) for a, b in spans if a < end and start < b]
        is_passed_over = not own and len(clause[0].encode()) < 16 and not any(a < end and start < b for a, b in others)
        if own and (tail := cue("item_tail").match(thing.folded, own[-1][1])):
            own[-1] = own[-1][0], tail.end()
        found += own or [(start, end)] * (is_passed_over and not cue("between_items").fullmatch(clause[0].strip()))
    parts = (part for start, end in found for part in _BETWEEN_NAMES.split(thing.text[start:end]))
    return tuple(filter(None, (each.strip(EDGES) for each in parts)))


def _with_its_goal_marked(step: Thing) -> Thing:
    """The words that a time is counted from name the goal, and are no part of the step."""
    counted_from = cue("counted_from").search(step.folded) if _tie(step) else None
    labels = [span for span in step.spans(Role.LABEL) if is_specific(step.text[slice(*span)])]
    if counted_from is None:
        return step
    start, end = counted_from.span("goal")
    own = [span for span in labels if not (start <= span[0] and span[1] <= end)]
    timed = max(end for _, end in step.spans(Role.TIME))
    rest = step.folded[timed:]
    if not own and end <= timed and is_specific(rest) and not cue("remind").search(rest):
        own = [(timed, len(step.text))]
    if not own or any(a < end and start < b for a, b in own):
        return step
    own = [(timed, b) if a == timed + 1 and is_specific(step.text[timed]) else (a, b) for a, b in own]
    marks = [*(each for each in step.marks if each[0] is not Role.LABEL), *((Role.LABEL, span) for span in own)]
    return replace(step, marks=(*marks, (Role.NONE if step.group else Role.IN, (start, end))))


def _goal(thing: Thing, situation: Situation) -> int | None:
    """The very name holds over the model's word."""
    tasks = [each for each in situation.memories if each.type in TASK_TYPES]
    named = (
        groups.named(thing.group, [(each.text, each.number) for each in tasks if each.gathers]) if thing.group else None
    )
    meant = max(tasks, key=lambda each: thing.means.get(each.number or 0, 0), default=None)
    return named or (meant.number if meant and thing.means.get(meant.number or 0, 0) >= LIKELY else None)


def _told_date(thing: Thing, situation: Situation) -> tuple[When, ...]:
    """The goal's, where it was told as a fact. "Friday" may since have become another day."""
    for fact in (each for each in situation.memories if each.type is MemoryType.KNOWLEDGE and thing.group):
        found = find(fact.text, describing=True) if share_found(thing.group, fact.text) >= NAMED else None
        is_fresh = fact.said_at.astimezone(situation.zone).date() == situation.today
        if found and found.when.has_day and not found.when.repeats and (found.when.month or is_fresh):
            return (found.when,)
    return ()


def _step(thing: Thing, group: Group) -> Keep | Gather:
    keep, tie = keeping.task(thing), _tie(thing)
    if not (tie or keep.when or keep.conditions) and len(several := items(thing)) > 1:
        return Gather(quote=thing.quote, kind=Grouping.PROJECT, group=group, items=several)
    return replace(keep, part_of=group, tie=tie, when=(), unread="") if tie else replace(keep, part_of=group)


def _tie(thing: Thing) -> Tie | None:
    words, when = fold(" ".join(thing.words(Role.TIME))), next(iter(thing.time.whens), When())
    if cue("day_after").search(words):
        minutes = DAY_MINUTES
    elif when.lead is not None and not when.has_day:
        minutes = -when.lead // timedelta(minutes=1)
    elif (
        cue("counts_after").search(words)
        or any(thing.folded.startswith(" after", end) for _, end in thing.spans(Role.TIME))
    ) and (when.later or when.delay):
        days = when.later.days + 30 * when.later.months if when.later else 0
        minutes = days * DAY_MINUTES + (when.delay or timedelta()) // timedelta(minutes=1)
    else:
        return None
    return Tie(minutes=minutes, at=anchoring.time_of_day(when))
