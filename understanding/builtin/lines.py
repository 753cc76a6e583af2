"""A pasted text, line by line: a list, a goal with its steps, or notes in which each line is its own thing."""

from collections.abc import Callable
from dataclasses import replace

from domain.memory import Grouping, MemoryType
from understanding.builtin.cues import cue
from understanding.commands import MOST_COMMANDS, MOST_LINES, Command, Gather, Group, Keep, Nature, Unsure, note
from understanding.text import EDGES, fold, without
from understanding.when.scan import find

LONGEST_HEADING = 60  # bytes

ReadLine = Callable[[str], tuple[Command, ...]]


def read(text: str, read_line: ReadLine) -> tuple[Command, ...] | None:
    """None for what is to be read as one message. An address or a recipe stays one note."""
    first, *rest = [line.strip() for line in text.splitlines() if line.strip(EDGES)] or [""]
    folded, bulleted = fold(first), [line for line in rest if cue("bullet").match(fold(line))]
    names_a_list, are_notes = cue("list_heading").fullmatch(folded), cue("notes_heading").search(folded)
    is_short = len(first.encode()) <= LONGEST_HEADING and not cue("bullet").match(folded)
    has_heading = is_short and bool(
        names_a_list
        or are_notes
        or folded.endswith(":")
        or bulleted == rest
        or all(cue("has_a_lead").match(fold(each)) for each in rest)
    )
    lines = [_bare(line) for line in (rest if has_heading else (first, *rest))]
    if len(lines) < 2 or not (has_heading or len(bulleted) > len(rest) / 2):
        return None
    if has_heading and (cue("own_list").search(folded) or cue("remind").search(folded)):
        return None if find(first) else _line_by_line("", lines, read_line)
    if has_heading and names_a_list:
        group = Group(name=first[slice(*names_a_list.span("in"))])
        timed = {line: _as_kept(line, read_line) for line in [each for each in lines if find(each)][: MOST_LINES - 1]}
        return _gathered(Gather(quote=first, group=group), lines, timed)
    if has_heading and cue("recipe").search(folded):
        return (note(text),)
    return _under(first, lines, read_line, text) if has_heading else _line_by_line("", lines, read_line)


def read_inline(text: str, read_line: ReadLine) -> tuple[Command, ...] | None:
    """The same on one line: a name, a colon, and what comes under it."""
    folded = fold(text)
    for kind, name in ((Grouping.LIST, "inline_list"), (Grouping.PROJECT, "inline_project")):
        if (match := cue(name).fullmatch(folded)) and not (
            cue("remind").search(folded) or cue("own_list").search(match["in"])
        ):
            heading, parts = text[slice(*match.span("in"))], cue("inline_part").finditer(folded, *match.span("items"))
            lines = [text[slice(*each.span("item"))].strip(EDGES) for each in parts if match["items"]]
            if (kind is Grouping.PROJECT and find(heading)) or len(lines) >= MOST_COMMANDS:
                return None
            is_read = (line for line in lines if kind is Grouping.PROJECT or find(line))
            kept = {line: _as_kept(line, read_line) for line in is_read}
            return _gathered(Gather(quote=text, kind=kind, group=Group(name=heading)), lines, kept)
    return None


def _line_by_line(heading: str, lines: list[str], read_line: ReadLine) -> tuple[Command, ...] | None:
    if len(lines) >= MOST_LINES:
        return None
    kept = [_as_kept(line, read_line) for line in lines]
    return (*[note(heading)] * bool(heading), *kept) if heading or any(map(_is_a_task, kept)) else None


def _under(heading: str, lines: list[str], read_line: ReadLine, text: str) -> tuple[Command, ...] | None:
    name = heading.strip(EDGES + "#*")
    dated, is_a_meeting = find(name), cue("meeting_heading").search(fold(name))
    if cue("notes_heading").search(fold(name)) or (is_a_meeting and not dated):
        return _line_by_line(name, lines, read_line)
    name = without(name, list(dated.spans)) if dated else name
    if not name or len(lines) >= MOST_LINES:
        return None  # "Tomorrow:" lends its day to each line, which the reader does for any message
    kept = {line: _as_kept(line, read_line) for line in lines}
    tasks = sum(map(_is_a_task, kept.values()))
    if tasks > len(kept) / 2 or dated:
        when = (dated.when,) if dated else ()
        return _gathered(Gather(quote=heading, kind=Grouping.PROJECT, group=Group(name=name), when=when), lines, kept)
    has_a_task = any(each.when or cue("task").match(fold(line)) for line, each in kept.items())
    return (note(name), *kept.values()) if tasks and has_a_task else (note(text),)


def _gathered(gather: Gather, lines: list[str], kept: dict[str, Keep]) -> tuple[Command, ...]:
    """A line with a time, a condition or an owner is kept as a thing of its own, so that it rings."""
    own = {
        line: replace(each, part_of=gather.group)
        for line, each in kept.items()
        if each.when or each.conditions or each.tie or each.nature is Nature.WAITING
    }
    return (replace(gather, items=tuple(line for line in lines if line not in own)), *own.values())


def _bare(line: str) -> str:
    bullet = cue("bullet").match(fold(line))
    return line[bullet.end() :].strip() or line if bullet else line


def _is_a_task(keep: Keep) -> bool:
    return keep.type in (MemoryType.ACTION, MemoryType.RECURRING)


def _as_kept(line: str, read_line: ReadLine) -> Keep:
    """Nothing in pasted text is an order to Kept."""
    if fold(line).endswith(":"):
        return note(line)
    owner, found = cue("owner_first").fullmatch(fold(line)), find(line)
    if owner and (found or cue("task").match(owner["what"])):
        label, name = without(line, list(found.spans)) if found else line, line[slice(*owner.span("name"))]
        when = (found.when,) if found else ()
        return Keep(quote=line, type=MemoryType.ACTION, label=label, when=when, people=(name,), nature=Nature.WAITING)
    first, *more = read_line(line)
    first = first.readings[0] if isinstance(first, Unsure) and first.readings else first
    if isinstance(first, Keep) and first.label and not more:
        return first if first.tie else replace(first, part_of=None)
    if not (cue("task").match(fold(line)) or isinstance(first, Gather) or getattr(first, "when", None)):
        return note(line)
    return Keep(quote=line, type=MemoryType.ACTION, label=line, when=(found.when,) if found else ())
