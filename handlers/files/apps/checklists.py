"""todo.txt, and Markdown with its checklists."""

import re
from dataclasses import replace

from domain.recurrence import wall_clock
from handlers.files.apps import timing, typed_dates
from handlers.files.apps.items import Clock, Item, Items, Times, Why
from understanding.text import fold, keep_case

_TODO_MARK = re.compile(r"^\([A-Z]\) |^x \d{4}-\d\d-\d\d |(?:^| )(?:(?i:due):\d|\+[^\W\d])")
_EVERY = re.compile(r"(?P<strict>\+?)(?P<count>\d*)(?P<unit>[dbwmy]?)")
_FREQUENCIES = {
    "": "DAILY",
    "d": "DAILY",
    "b": "DAILY;BYDAY=MO,TU,WE,TH,FR",
    "w": "WEEKLY",
    "m": "MONTHLY",
    "y": "YEARLY",
}
_FRONT_MATTER = re.compile(r"(?s)\A\s*---[ \t]*\n.*?\n---[ \t]*(?:\n|\Z)")
_BLANK_LINES = re.compile(r"\n\s*\n")
_BOX = re.compile(r"(?s)\[(.?)\]\s+(.+)")
# As people type it, too: with no space around it, or a wide one.
_TYPED_BOX = re.compile(r"(?m)^([^\S\n]*)([-*+]|\d+[.)])[^\S\n]*\[([xX-]|[^\S\n]?)\](?![(\[])[^\S\n]*")
# As the Tasks plugin of Obsidian writes them.
_DUE = re.compile(r"(?:📅|⏳|\bdue::?)\ufe0f?\s*(\d{4}[-/.]\d\d?[-/.]\d\d?)(?: (\d\d?:\d\d))?")
_REPEATS = re.compile(r"🔁\ufe0f?\s*([\w\s,!]+?)(\s+when done)?\s*(?=[^\w\s,!]|$)")
_OTHER_MARKS = re.compile(r"[🛫➕]\ufe0f?\s*[\d-]{10}|[🔺⏫🔼🔽⏬]\ufe0f?")


def is_todo_txt(name: str, lines: list[str]) -> bool:
    """A file of that name may be only a list, whose dates are in words."""
    sample = lines[:200]
    marked = sum(bool(_TODO_MARK.search(keep_case(line))) for line in sample)
    return marked > 0 if re.search(r"(?i)(?:todo|done)", name) else marked > max(1, len(sample) / 2)


def todo_txt(lines: list[str], name: str, clock: Clock) -> Items:
    from pytodotxt import Task

    for line in lines:
        task = Task(re.sub(r"(?<!\S)(?:[ｄD][ｕUu][ｅEe][:：]|due：)\S+", lambda tag: fold(tag[0]), line))
        if task.is_completed:
            yield Why.FINISHED
            continue
        tags = {key.lower(): fold(values[0]) for key, values in task.attributes.items()}
        words = (task.description or "").split()
        kept = [each for each in words if not re.match(r"\+[^\W\d]|(?:due|t|rec|h|pri):", each)]
        text = " ".join(kept or words)
        times = _todo_times(tags, clock)
        on_list, notes = next(iter(task.projects), name), line if times.flaw else ""
        yield Item(text=text, key=f"todo {task.description}", on_list=on_list, notes=notes, times=times)


def _todo_times(tags: dict[str, str], clock: Clock) -> Times:
    """Without a plus, a repeat counts from each time that it is done."""
    said, every = tags.get("due") or tags.get("t"), _EVERY.fullmatch(tags.get("rec", "-"))
    if not (said or every):
        return Times()
    try:
        start = typed_dates.exact(said, clock) if said else clock.now.astimezone(clock.zone)
    except (ValueError, OverflowError):
        times = typed_dates.times_of(said or "", clock)
        return replace(times, flaw=times.flaw or Why.REPEAT_UNREAD) if "rec" in tags else times
    dated = timing.on_day(start.date(), clock)
    if ":" in (said or ""):
        dated = replace(dated, start=wall_clock(start, clock.zone) if start.tzinfo else start, is_all_day=False)
    if every and (every["unit"] != "b" or every["count"] in ("", "1")):
        rule = f"INTERVAL={every['count']};FREQ={_FREQUENCIES[every['unit']]}"
        dated = replace(dated, rule=rule, since_done=not every["strict"] and every["unit"] != "b")
    times = timing.times_of(dated, clock)
    return replace(times, flaw=Why.REPEAT_UNREAD) if "rec" in tags and not dated.rule else times


def has_checklist(text: str) -> bool:
    return _TYPED_BOX.search(text) is not None


def markdown(text: str, name: str, clock: Clock) -> Items:
    """A heading names a list. What is no checkbox is a note, or under one a step of it."""
    from markdown_it import MarkdownIt

    text = re.sub(r"\r\n?", "\n", text).replace("\xa0", " ")
    text = _BLANK_LINES.sub("\n\n", text)  # the library holds much for each line
    text = _TYPED_BOX.sub(lambda box: f"{keep_case(box[1])}{box[2]} [{box[3].strip() or ' '}] ", text)
    tokens = MarkdownIt().disable("code").parse(_FRONT_MATTER.sub("", text))
    heading, is_new = "", False
    above: list[str] = []  # for each list item that is open, its key if it is a task
    for before, token in zip([tokens[0], *tokens] if tokens else [], tokens, strict=False):
        if token.type == "list_item_open":
            above.append("")
        elif token.type == "list_item_close":
            above.pop()
        elif token.type == "inline" and before.type == "heading_open":
            heading, is_new = token.content, True
        elif token.type in ("inline", "fence", "html_block"):
            box, parent = _BOX.fullmatch(token.content) if above else None, next(filter(None, above), "")
            if box and box[1] in ("x", "X", "-"):
                yield Why.CANCELLED if box[1] == "-" else Why.FINISHED
            elif box or parent:
                words = box[2] if box else token.content
                above[-1] = key = f"{heading}/{parent}/{words}"
                yield _task(words, Item(text="", key=key, on_list=heading or name, parent=parent), clock)
            else:
                lines = token.content.splitlines() if token.type == "inline" else [token.content]
                if is_new and lines:  # it may be all that says what the note is about
                    lines[0] = f"{heading}: {lines[0]}"
                yield from (Item(text=line, key=line.strip(), is_note=True) for line in lines if line.strip())
            is_new = False


def _task(words: str, item: Item, clock: Clock) -> Item:
    due, repeats = _DUE.search(words), _REPEATS.search(words)
    day = " ".join(filter(None, due.groups())) if due else ""
    times = typed_dates.times_of(" starting ".join(filter(None, [repeats and repeats[1], day])), clock)
    if repeats and times.flaw:
        times = replace(typed_dates.times_of(day, clock), flaw=Why.REPEAT_UNREAD)
    elif repeats and repeats[2]:
        times = typed_dates.since_done(times)
    text = " ".join(_OTHER_MARKS.sub("", _DUE.sub("", _REPEATS.sub("", words))).split())
    return replace(item, text=text or words, notes=words if times.flaw else "", times=times)
