"""`kept parse`: how a message is read, with nothing stored."""

import json
from collections.abc import AsyncIterator, Iterable
from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

from pydantic import BaseModel

from bot.formats import memory_json
from bot.script import Moment, complaint
from domain.user import Language
from handlers.wording import memories as wording
from handlers.wording.words import Words
from understanding import drafting
from understanding.checks import LONGEST_TEXT
from understanding.drafting import Draft
from understanding.interpreter import Interpreter
from understanding.reading import Act, Reading, Utterance
from understanding.text import clean, language_of
from understanding.when.resolve import resolve
from understanding.when.scan import find
from understanding.when.zones import zone_named


class Line(BaseModel):
    text: str
    now: Moment | None = None
    timezone: str | None = None


def utterance_of(line: Line, default_zone: str) -> Utterance:
    name = zone_named(line.timezone) if line.timezone else default_zone
    if name is None:
        raise ValueError(f"timezone: {line.timezone!r} is not a time zone")
    if len(line.text) > LONGEST_TEXT:
        raise ValueError(f"text: over {LONGEST_TEXT} characters")
    zone, now = ZoneInfo(name), line.now or datetime.now(UTC)
    return Utterance(text=clean(line.text), said_at=now.replace(tzinfo=now.tzinfo or zone).astimezone(UTC), zone=zone)


async def read(interpreter: Interpreter, utterance: Utterance) -> tuple[Reading, list[Draft]]:
    reading = await interpreter.read(utterance) if utterance.text else Reading(items=(), reader="")
    return reading, [drafting.draft(item, utterance, reading.reader) for item in reading.items if item.act is Act.STORE]


async def as_json(interpreter: Interpreter, utterance: Utterance) -> dict[str, Any]:
    reading, drafts = await read(interpreter, utterance)
    return {"act": reading.act, "memories": [memory_json(draft.memory, utterance.zone) for draft in drafts]}


def time_as_json(utterance: Utterance) -> dict[str, Any]:
    found = find(utterance.text)
    first = resolve(found.when, utterance.said_at, utterance.zone).first if found else None
    return {"next": first and first.astimezone(utterance.zone).isoformat(timespec="seconds")}


async def json_lines(lines: Iterable[bytes], interpreter: Interpreter | None, default_zone: str) -> AsyncIterator[str]:
    """With no interpreter, only the time is found."""
    for line in lines:
        if not line.strip():
            continue
        try:
            utterance = utterance_of(Line.model_validate(json.loads(line)), default_zone)
        except ValueError as error:
            result = {"error": complaint(error)}
        else:
            result = await as_json(interpreter, utterance) if interpreter else time_as_json(utterance)
        yield json.dumps(result, ensure_ascii=False)


async def for_a_person(interpreter: Interpreter, utterance: Utterance) -> str:
    reading, drafts = await read(interpreter, utterance)
    words = Words(language_of(utterance.text) or Language.ENGLISH, False, utterance.zone, utterance.said_at)
    lines = [f"{reading.act} (read by: {reading.reader or 'nothing'})"]
    for draft in drafts:
        details = wording.trigger_lines(draft.memory, words)
        details += [words(f"ask_{draft.timing.problem.name}")] if draft.timing.problem else []
        lines += [f"{draft.memory.type}: {draft.memory.text}", *(f"  {line}" for line in details)]
    return "\n".join(lines)
