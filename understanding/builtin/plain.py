"""Tags the plain forms by their cue words, for when the trained model has not arrived or is switched off.

What it cannot place is a fact, and so is kept as a note.
"""

from collections.abc import Iterator
from dataclasses import replace

from understanding.builtin.cues import cue
from understanding.builtin.tags import Act, Role
from understanding.builtin.things import Mark, Thing, trimmed
from understanding.keywords import NAMED, is_specific, share_found
from understanding.situation import Situation
from understanding.text import EDGES, Match, Span, blank, fold
from understanding.when.scan import find
from understanding.when.zones import zone_of_place

_ORDERS = {"stop_nagging": Act.UNNAG, "skip": Act.SKIP}
# The first whole-clause form that fits decides.
_FORMS = _ORDERS | {
    "forget": Act.FORGET,
    "cancel": Act.CANCEL,
    "revise": Act.MOVE,
    "snooze": Act.SNOOZE,
    "reports": Act.REPORT,
    "done": Act.DONE,
}
_ROLES = {
    "what": Role.LABEL,
    "in": Role.IN,
    "to": Role.TIME,
    "later": Role.LATER,
    "at": Role.AT,
    "leave": Role.LEAVE,
    "with": Role.WITH,
    "after": Role.AFTER,
}


def tag(situation: Situation) -> list[Thing]:
    parts = cue("breaks").split(fold(situation.text))
    starts = _starts(fold(situation.text), parts)
    texts = [trimmed(situation.text[start : start + len(part)]) for start, part in zip(starts, parts, strict=True)]
    things = [_thing(text, situation) for text in texts if text.strip(EDGES)]
    is_one_note = all(thing.act is Act.FACT for thing in things)  # the lines of an address or a recipe stay together
    return [Thing(text=situation.text, acts={Act.FACT: 1.0})] if is_one_note else things


def _starts(text: str, parts: list[str]) -> Iterator[int]:
    position = 0
    for part in parts:
        yield (position := text.index(part, position))
        position += len(part)


def _groups(match: Match) -> list[Mark]:
    return [(role, span) for name, role in _ROLES.items() if name in match.re.groupindex for span in match.spans(name)]


def _thing(text: str, situation: Situation) -> Thing:
    folded = fold(text)
    if cue("brief").search(folded):
        return Thing(text=text, acts={Act.NOBRIEF if cue("switches_off").search(folded) else Act.BRIEF: 1.0})
    if asked := cue("asks_for_a_list").fullmatch(folded):
        return Thing(text=text, acts={Act.LEFT: 1.0}, marks=tuple(_groups(asked)))
    if (listed := cue("adds_to_a_list").fullmatch(folded)) and not find(text):
        start, end = listed.span("items")
        items = ((Role.LABEL, each.span("item")) for each in cue("plain_item").finditer(folded, start, end))
        return Thing(text=text, acts={Act.LIST: 1.0}, marks=(*_groups(listed), *items))
    if cue("question").search(folded):
        return _question(text)
    for name, act in _FORMS.items() if not cue("remind").search(folded) or cue("stop_reminding").search(folded) else ():
        if (match := cue(name).fullmatch(folded)) and (thing := _about_a_memory(text, act, _groups(match), situation)):
            return thing
    return new_thing(text)


def _question(text: str) -> Thing:
    found = find(text, describing=True)
    marks = tuple((Role.TIME, span) for span in found.spans) if found else ()
    return Thing(text=text, acts={Act.AGENDA if cue("agenda").search(fold(text)) else Act.ASK: 1.0}, marks=marks)


def _about_a_memory(text: str, act: Act, marks: list[Mark], situation: Situation) -> Thing | None:
    times = [span for role, span in marks if role is Role.TIME]
    if times and not find(text[times[0][0] : times[0][1]], bare=True):
        return None
    names = [span for role, span in marks if role is Role.LABEL]
    found = find(blank(text, _gaps(text, names)), bare=act is Act.SNOOZE, describing=True) if names else None
    if found and act is Act.DONE:
        return None  # 明天把合同签了 is a thing to do
    days = [(Role.TIME if act in (Act.SKIP, Act.SNOOZE) else Role.WHICH, span) for span in found.spans] if found else []
    aside = [
        *_gaps(text, names),
        *(span for _, span in days),
        *(each.span() for each in cue("scaffolding").finditer(fold(text))),
    ]
    named = blank(text, aside)
    marks = (
        [each for each in marks if each[0] is not Role.LABEL]
        + days
        + [(Role.LABEL, span) for span in _gaps(text, aside)]
    )
    fits = {
        each.number or 0: (share_found(named, each.text), share_found(named, each.all_words))
        for each in situation.memories
    }
    best = max((fit for fit in fits.values() if fit[1] >= NAMED), default=None) if is_specific(named) else None
    return Thing(
        text=text,
        acts={act: 1.0},
        marks=tuple(marks),
        means={number: 1.0 for number, fit in fits.items() if fit == best and act is not Act.REPORT},
    )


def order(text: str, situation: Situation) -> Thing | None:
    """An order in Kept's own words, which its buttons and manual teach: "skip …", "stop nagging"."""
    match, act = next(
        ((found, act) for name, act in _ORDERS.items() if (found := cue(name).fullmatch(fold(text)))), (None, None)
    )
    is_whole = match and not cue("first_clause").match(fold(text)) and not cue("remind").search(fold(text))
    thing = _about_a_memory(text, act, _groups(match), situation) if match and act and is_whole else None
    return thing if thing and (thing.means or not is_specific(thing.named)) else None


def as_report(text: str) -> Thing:
    match = cue("reports").fullmatch(fold(text))
    return Thing(text=text, acts={Act.REPORT: 1.0}, marks=tuple(_groups(match)) if match else ())


def as_stay(text: str) -> Thing | None:
    """Being in a city, with or without how long for."""
    match = cue("stay").search(fold(text))
    is_a_city = match and zone_of_place(match["at"])
    return Thing(text=text, acts={Act.REPORT: 1.0}, marks=tuple(_groups(match))) if match and is_a_city else None


def as_said_then(question: Thing) -> Thing | None:
    """A question about what was said on some days, which are looked for outside its topic."""
    asks = cue("what_was_said").search(question.folded)
    found = find(blank(question.text, question.spans(Role.LABEL)), describing=True) if asks else None
    days = [(Role.TIME, span) for span in found.spans] if found else []
    return replace(question, acts={Act.SAID: 1.0}, marks=(*question.marks, *days)) if days else None


def condition_in(thing: Thing) -> Thing:
    """With the plain condition that the model passed over. One that is a clause of its own holds over its marks."""
    lead_in = [each.span() for each in cue("filler").finditer(thing.folded)]
    text = blank(thing.folded, [*lead_in, *thing.spans(Role.TIME, Role.NAG)])
    match = cue("condition").search(text)
    if not match or not _groups(match):
        return thing
    opens = not text[: match.start()].strip() and cue("main_clause").match(text, match.end())
    is_in_the_label = any(start < match.end() and match.start() < end for start, end in thing.spans(Role.LABEL))
    is_cut_short = any(0 < match.end() - end <= 2 for _, end in thing.spans(Role.AT, Role.LEAVE, Role.WITH, Role.AFTER))
    if is_in_the_label and not (opens or is_cut_short or match["anywhere"]):
        return thing
    marks = [each for each in thing.marks if each[0] in (Role.TIME, Role.NAG, Role.WAIT)]
    for role, (start, end) in (each for each in thing.marks if each not in marks):
        sides = (start, min(end, match.start())), (max(start, match.end()), end)
        marks += [(role, (a, b)) for a, b in sides if thing.text[a:b].strip(EDGES)]
    return replace(thing, marks=(*marks, (Role.NONE, match.span()), *_groups(match)))


def new_thing(text: str) -> Thing:
    folded, marks = fold(text), list[Mark]()
    cut = [match.span() for name in ("urgent", "no_rush") if (match := cue(name).search(folded))]
    if nag := cue("nag").search(folded):
        marks.append((Role.NAG, nag.span()))
        cut.append(nag.span())
    asks = [match.span() for match in cue("remind").finditer(blank(folded, cut))]
    if found := find(blank(text, cut)):
        marks += [(Role.TIME, span) for span in found.spans]
        cut += found.spans
    if condition := cue("condition").search(blank(folded, cut)):
        marks += _groups(condition)
        cut.append(condition.span())
    must = cue("must").search(blank(folded, cut + asks))
    cut += asks + ([must.span()] if must else [])
    is_task = bool(asks or nag or found or condition or must or cue("task").search(folded))
    kinds = (("thought", Act.THOUGHT), ("wish", Act.WISH), ("waiting", Act.WAITING))
    hinted = next((act for name, act in kinds if cue(name).search(folded) and not asks), None)
    act = hinted or (Act.TASK if is_task else Act.FACT)
    return Thing(
        text=text,
        acts={act: 1.0},
        marks=(*marks, *((Role.LABEL, span) for span in _gaps(text, cut if act is not Act.FACT else []))),
    )


def _gaps(text: str, spans: list[Span]) -> list[Span]:
    """The stretches with words in them that the spans leave."""
    return [each.span() for each in cue("uncut").finditer(blank(text, spans, "\0")) if each[0].strip(EDGES)]
