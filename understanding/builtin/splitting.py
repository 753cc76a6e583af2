"""Cuts a message into the things it holds, with or without punctuation."""

from enum import IntEnum

from understanding.builtin.clause import EDGES, Clause
from understanding.builtin.cues import cue
from understanding.builtin.facts import subject_of
from understanding.text import Span, fold, has_han, pattern
from understanding.when.scan import phrases, widened

MOST_SEGMENTS = 40


class Break(IntEnum):
    SEAM = 0  # nothing between the words, but a trigger begins
    SOFT = 1  # a comma, "and", 然后
    SENTENCE = 2
    FIRM = 3  # a new line, a list marker, "oh and", 另外


_LIST_MARKER = pattern(r"(?:^|(?<=[\s;:。,]))(?:\(?(?P<n>\d\d?)(?:[)、]|\.(?!\d))|(?<=^|\n)[-•*·]) *")
_BREAKS = (
    (pattern(r"\s*\n\s*"), Break.FIRM),
    (pattern(r"(?:[。;]|(?<=[!?])(?![!?])|(?<!\b(?:dr|mr|mrs|ms|st|no|[ap]\.m|[a-z]))\.(?= |$))\s*"), Break.SENTENCE),
    (pattern(r"(?<!\d),\s*|,(?!\d)\s*"), Break.SOFT),
)
_REPLIES = ("done", "reported", "skip", "cancel", "ended", "arrived", "left", "met", "not_yet", "undo")


def split(text: str) -> list[Clause]:
    segments = _segments(text)
    if not 1 < len(segments) <= MOST_SEGMENTS:
        return [clause_of(text)]
    groups = [segments[0][0]]
    for index, ((start, end), kind) in enumerate(segments[1:], 2):
        current, coming = clause_of(text[groups[-1][0] : groups[-1][1]]), clause_of(text[start:end])
        if _starts_anew(current, coming, kind, is_last=index == len(segments)):
            groups.append((start, end))
        else:
            groups[-1] = (groups[-1][0], end)
    return [clause_of(text[start:end]) for start, end in groups]


def clause_of(text: str) -> Clause:
    """Without the "um" before it and the full stop after it."""
    text = (text.lstrip(EDGES) if cue("ends_in_a_password").search(fold(text)) else text.strip(EDGES)) or text
    marker = _LIST_MARKER.match(fold(text))
    text = text[marker.end() :] or text if marker else text
    filler = cue("filler").match(fold(text))
    return Clause(text[filler.end() :].lstrip(EDGES) or text if filler else text)


def _segments(text: str) -> list[tuple[Span, Break]]:
    folded = fold(text)
    cuts: list[tuple[Span, Break]] = []
    markers = list(_LIST_MARKER.finditer(folded))
    if len(markers) > 1 and all(marker["n"] in (None, str(n)) for n, marker in enumerate(markers, 1)):
        cuts += [(marker.span(), Break.FIRM) for marker in markers]
    for source, kind in ((cue("firm_break"), Break.FIRM), *_BREAKS, (cue("soft_break"), Break.SOFT)):
        cuts += [(match.span(), kind) for match in source.finditer(folded)]
    times = [phrase for phrase in phrases(folded) if not phrase.weak]
    cuts = [cut for cut in cuts if not any(phrase.start < cut[0][0] < phrase.end - 1 for phrase in times)]
    if has_han(folded):
        starts = [widened(phrase, folded)[0] for phrase in times if not phrase.describes]
        starts += [match.start() for match in cue("trigger_begins").finditer(folded)]
        cuts += [((start, start), Break.SEAM) for start in starts]
    segments: list[tuple[Span, Break]] = []
    position, pending = 0, Break.SEAM
    for (start, end), kind in sorted(cuts):
        if start > position and folded[position:start].strip(EDGES):
            segments.append(((position, start), pending))
            pending = Break.SEAM
        position, pending = max(position, end), max(pending, kind)
    if folded[position:].strip(EDGES):
        segments.append(((position, len(text)), pending))
    return segments


def _is_reply(clause: Clause) -> bool:
    return not (clause.asks_to_remind or clause.cues) and any(map(clause.is_all, _REPLIES))


def _stands_alone(clause: Clause) -> bool:
    is_marked = any(map(clause.has, ("note", "wish", "thought", "question", "hearsay")))
    return is_marked or _is_reply(clause) or subject_of(clause) is not None


def _starts_anew(current: Clause, coming: Clause, kind: Break, *, is_last: bool) -> bool:
    if (
        coming.has("unless_it_came")
        or coming.has("goes_on")
        or (current.time and coming.when and coming.when.said().keys() == {"lead"})
        or cue("filler").fullmatch(f"{coming.folded} ")
        or current.has("second_thoughts")
        or coming.is_all("acknowledgement")
    ):
        return False
    if not coming.has_content and not _is_reply(coming):
        # A trigger on its own belongs to what follows, if what went before has one.
        leads_on = coming.cues or (coming.time and current.time and not coming.asks_to_remind)
        return bool(leads_on and not is_last and current.has_content and kind > Break.SEAM)
    if kind is Break.SEAM:
        return _starts_at_seam(current, coming)
    if not current.has_content or any(map(current.is_all, ("acknowledgement", "busy"))):
        return bool(_is_reply(current) or (current.time and current.is_all("snooze")))
    if current.is_all("reported") and not current.has_trigger:
        return not (kind is Break.SOFT and _is_a_thing(coming) and not coming.has_trigger)
    if kind is Break.SOFT and current.has("task") and not current.has_trigger and _is_a_thing(coming):
        return False
    if kind is Break.FIRM:
        return not (current.text.endswith(":") or _is_one_note(current, coming))
    if coming.asks_to_remind and not coming.has_trigger:
        return current.asks_to_remind or _is_reply(current) or bool(current.is_all("snooze"))
    if current.has("thought") and not coming.asks_to_remind:
        return kind is Break.SENTENCE and (coming.has("wish") or coming.has("must"))
    if coming.has_trigger and not coming.has("thought"):
        return current.is_task or _stands_alone(current) or kind is Break.SENTENCE or bool(current.is_all("snooze"))
    if _stands_alone(coming):
        if coming.has("thought") and kind is Break.SOFT and not (current.has_trigger or _is_reply(current)):
            return False  # the first half of the same reflection
        if current.has("wish") and not _is_reply(coming):
            return kind is Break.SENTENCE
        return current.is_task or _stands_alone(current) or kind is Break.SENTENCE
    return coming.is_task and (kind is Break.SENTENCE or (_stands_alone(current) and not current.has("wish")))


def _is_a_thing(clause: Clause) -> bool:
    """The last of a list: "buy milk, eggs and bread tomorrow"."""
    is_short = clause.task.isascii() and len(clause.task.split()) <= 2
    return is_short and not (clause.asks_to_remind or Clause(clause.task).has("task") or _stands_alone(clause))


def _is_one_note(current: Clause, coming: Clause) -> bool:
    """Lines of an address or a recipe stay together."""
    return not any(clause.is_task or _stands_alone(clause) for clause in (coming, current))


def _starts_at_seam(current: Clause, coming: Clause) -> bool:
    if not (current.has_trigger and current.has_content and coming.has_trigger) or current.has("hearsay"):
        return False
    if coming.asks_to_remind and current.asks_to_remind:
        return True
    if any(map(current.is_all, ("cancel", "revise", "skip"))) or current.has("question") or coming.has("question"):
        return False
    return bool(coming.cues) or not ("的" in coming.text or current.has("passes_on"))
