"""A pasted text, line by line: a list, a goal with its steps, or notes in which each line is its own thing."""

from collections.abc import Callable
from dataclasses import replace

from domain.memory import Grouping, MemoryType
from understanding.builtin.cues import cue
from understanding.builtin.things import EDGES, without
from understanding.commands import MOST_LINES, Command, Gather, Group, Keep, Nature, Unsure, note
from understanding.text import Span, fold
from understanding.when.scan import find

LONGEST_HEADING = 60  # bytes


def read(text: str, read_line: Callable[[str], tuple[Command, ...]]) -> tuple[Command, ...] | None:
    """None for what is no such text. An address or a recipe stays one note."""
    first, *rest = [line.strip() for line in text.splitlines() if line.strip(EDGES)] or [""]
    bulleted = [line for line in rest if cue("bullet").match(fold(line))]
    is_short = len(first.encode()) <= LONGEST_HEADING and not cue("bullet").match(fold(first))
    names_a_list, are_notes = cue("list_heading").fullmatch(fold(first)), cue("notes_heading").search(fold(first))
    has_heading = is_short and bool(names_a_list or are_notes or fold(first).endswith(":") or bulleted == rest)
    lines = [_bare(line) for line in (rest if has_heading else (first, *rest))]
    if len(lines) < 2 or not (has_heading or len(bulleted) > len(rest) / 2):
        return None
    name = first[slice(*names_a_list.span("in"))] if names_a_list else first.strip(EDGES + "#*")
    is_own_list = bool(cue("own_list").search(fold(name)) or cue("remind").search(fold(name)))
    if has_heading and names_a_list and not is_own_list:
        return (Gather(quote=text, group=Group(name=name), items=tuple(lines)),)
    dated = find(name) if has_heading else None
    if len(lines) >= MOST_LINES or (
        has_heading and (is_own_list or (dated and not _less(name, dated.spans))) and len(text) <= 1000
    ):
        return None  # "Tomorrow:" lends its day to each line, which the reader does for any message
    kept = [_as_kept(line, read_line(line)) for line in lines]
    tasks = sum(each.type in (MemoryType.ACTION, MemoryType.RECURRING) for each in kept)
    if cue("recipe").search(fold(first)) or not (tasks or are_notes):
        return (note(text),) if has_heading else None
    if not has_heading or are_notes or is_own_list or tasks <= len(kept) / 2:
        return (*[note(first.strip(EDGES))] * has_heading, *kept)
    group = Group(name=_less(name, dated.spans) if dated else name)
    is_plain = [not (each.when or each.conditions or each.tie or each.nature is Nature.WAITING) for each in kept]
    steps = tuple(line for line, plain in zip(lines, is_plain, strict=True) if plain)
    return (
        Gather(quote=first, kind=Grouping.PROJECT, group=group, items=steps, when=(dated.when,) if dated else ()),
        *(replace(each, part_of=group) for each, plain in zip(kept, is_plain, strict=True) if not plain),
    )


def _bare(line: str) -> str:
    bullet = cue("bullet").match(fold(line))
    return line[bullet.end() :].strip() or line if bullet else line


def _less(text: str, spans: tuple[Span, ...]) -> str:
    return without(text, list(spans))


def _as_kept(line: str, commands: tuple[Command, ...]) -> Keep:
    """Nothing in pasted text is an order to Kept."""
    first = commands[0].readings[0] if isinstance(commands[0], Unsure) and commands[0].readings else commands[0]
    if isinstance(first, Keep) and len(commands) == 1 and first.label:
        return first if first.tie else replace(first, part_of=None)
    is_a_task = cue("task").match(fold(line)) or isinstance(first, Gather) or getattr(first, "when", None)
    if not is_a_task:
        return note(line)
    found = find(line)
    return Keep(quote=line, type=MemoryType.ACTION, label=line, when=(found.when,) if found else ())
