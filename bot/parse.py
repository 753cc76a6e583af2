"""`kept parse`: how a message is read, with nothing stored."""

import json
from collections.abc import AsyncIterator, Iterable
from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

from pydantic import BaseModel

from bot.formats import memory_json
from bot.script import Moment, complaint
from domain.habits import Habits
from domain.memory import Evidence
from domain.user import Language
from handlers.wording import memories as wording
from handlers.wording.words import Words
from understanding import drafting
from understanding.checks import LONGEST_TEXT
from understanding.commands import Gather, Keep
from understanding.drafting import Draft
from understanding.interpreter import Interpreter
from understanding.reading import Reading
from understanding.situation import Situation
from understanding.text import clean, language_of
from understanding.when.date_order import dates_read
from understanding.when.resolve import resolve
from understanding.when.scan import find
from understanding.when.zones import country_of, zone_named


class Line(BaseModel):
    text: str
    now: Moment | None = None
    timezone: str | None = None


def situation_of(line: Line, default_zone: str) -> Situation:
    name = zone_named(line.timezone) if line.timezone else default_zone
    if name is None:
        raise ValueError(f"timezone: {line.timezone!r} is not a time zone")
    if len(line.text) > LONGEST_TEXT:
        raise ValueError(f"text: over {LONGEST_TEXT} characters")
    zone, now = ZoneInfo(name), line.now or datetime.now(UTC)
    said_at, day_first = (
        now.replace(tzinfo=now.tzinfo or zone).astimezone(UTC),
        Habits().puts_day_first(country_of(name)),
    )
    return Situation(text=clean(line.text), said_at=said_at, zone=zone, day_first=day_first)


async def read(interpreter: Interpreter, situation: Situation) -> tuple[Reading, list[Draft]]:
    reading = await interpreter.read(situation) if situation.text else Reading(commands=(), reader="")
    things = (drafting.things_in(each) if isinstance(each, Gather) else [each] for each in reading.likeliest)
    kept = [each for some in things for each in some if isinstance(each, Keep)]
    said = [Evidence(message_key="", quote=each.quote, said_at=situation.said_at) for each in kept]
    return reading, [drafting.draft(*pair, situation.zone, reading.reader) for pair in zip(kept, said, strict=True)]


async def as_json(interpreter: Interpreter, situation: Situation) -> dict[str, Any]:
    reading, drafts = await read(interpreter, situation)
    return {"act": reading.act, "memories": [memory_json(draft.memory, situation.zone) for draft in drafts]}


def time_as_json(situation: Situation) -> dict[str, Any]:
    with dates_read(day_first=situation.day_first):
        found = find(situation.text)
    first = resolve(found.when, situation.said_at, situation.zone).first if found else None
    return {"next": first and first.astimezone(situation.zone).isoformat(timespec="seconds")}


async def json_lines(lines: Iterable[bytes], interpreter: Interpreter | None, default_zone: str) -> AsyncIterator[str]:
    """With no interpreter, only the time is found."""
    for line in lines:
        if not line.strip():
            continue
        try:
            situation = situation_of(Line.model_validate(json.loads(line)), default_zone)
        except ValueError as error:
            result = {"error": complaint(error)}
        else:
            result = await as_json(interpreter, situation) if interpreter else time_as_json(situation)
        yield json.dumps(result, ensure_ascii=False)


async def for_a_person(interpreter: Interpreter, situation: Situation) -> str:
    reading, drafts = await read(interpreter, situation)
    words = Words(language_of(situation.text) or Language.ENGLISH, False, situation.zone, situation.said_at)
    lines = [f"{reading.act} (read by: {reading.reader or 'nothing'})"]
    for draft in drafts:
        details = wording.trigger_lines(draft.memory, words)
        details += [words(f"ask_{draft.timing.problem.name}")] if draft.timing.problem else []
        lines += [f"{draft.memory.type}: {draft.memory.text}", *(f"  {line}" for line in details)]
    return "\n".join(lines)
