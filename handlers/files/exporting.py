"""/export: everything in one file, as JSON to import again or as Markdown to read; or its history as CSV."""

import asyncio
import re
from datetime import datetime

from domain.geofence import Origin
from domain.memory import ALL_STATUSES, ALL_TYPES, TASK_TYPES, Memory
from domain.messages import LARGEST_BYTES, Document
from domain.user import User
from handlers.answers import listing
from handlers.files import archive, spreadsheet
from handlers.files.archive import Archive
from handlers.turn import Job, Turn, refusal
from handlers.wording import memories as wording
from handlers.wording.words import Words
from storage import history, memories, people, places
from understanding.text import fold

_MARKUP = re.compile(r"[\\`*_\[\]<>#|~&!$]|^[-+]|(?<=^\d)[.)]|(?<=^\d\d)[.)]")


async def archive_of(user: User) -> Archive:
    held = await memories.of_types(user.id, ALL_TYPES, ALL_STATUSES)
    return Archive(
        memories=held,
        history=await history.of([each.id for each in held if each.type in TASK_TYPES]),
        habits=user.habits,
        places=[place for place in await places.of(user.id) if place.origin is Origin.SAVED],
        people=(await people.of(user.id))[::-1],
        zone=user.zone_name,
        quiet=user.quiet,
    )


async def prepare(user: User, argument: str, now: datetime) -> Job:
    suffix = {"": "json", "json": "json", "md": "md", "markdown": "md", "csv": "csv"}.get(fold(argument).lstrip("."))
    if suffix is None:
        return refusal("export_usage")
    held, words = await archive_of(user), Words.of(user, now)
    write = {"md": _markdown, "csv": spreadsheet.write}.get(suffix)
    text = await asyncio.to_thread(lambda: write(held, words) if write else archive.write(held, now))
    is_too_large = suffix == "json" and len(text.encode()) > LARGEST_BYTES  # for a bot to fetch
    file = await asyncio.to_thread(Document(name=f"kept-{words.today}.{suffix}", text=text).packed)
    count = len(held.memories)

    async def send(turn: Turn) -> None:
        turn.reply.file = file
        turn.reply.tell("exported_large" if is_too_large else f"exported_{suffix}", n=count)

    return send


def _as_text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def _item(memory: Memory, words: Words) -> str:
    said = words("said_on", day=memory.said_at.astimezone(words.zone).date())
    head = " · ".join(filter(None, [_as_text(memory.text), f"#{memory.number}", said, wording.standing(memory, words)]))
    quotes = [f"“{each.quote}”" for each in memory.evidence if each.quote != memory.text]
    details = [*(wording.trigger_lines(memory, words) if memory.is_live else ()), *quotes]
    return "\n".join([f"- {head}", *(f"  - {_as_text(line)}" for line in details)])


def _markdown(held: Archive, words: Words) -> str:
    parts = [f"# Kept · {words.today}"]
    for name in ("actions", "repeating", "facts", "wishes", "thoughts", "paused", "done"):
        view = listing.VIEWS[name]
        if listed := [each for each in held.memories if each.type in view.types and each.status in view.statuses]:
            parts += [f"## {words(f'view_{name}')}", "\n".join(_item(memory, words) for memory in listed)]
    if held.places:
        lines = (f"- {_as_text(each.name)} · {lat:.5f}, {lon:.5f}" for each in held.places for lat, lon in each.points)
        parts += [f"## {words('view_places')}", "\n".join(lines)]
    return "\n\n".join(parts) + "\n"
