"""Runs the examples in the manual, under the built-in reader and under a recorded model."""

import re
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import islice
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from bot import parse
from domain.memory import Memory, MemoryType, Occurrence
from domain.recurrence import firings
from tests.support.recorded_model import recorded_interpreter
from understanding.interpreter import Interpreter
from understanding.situation import Situation
from understanding.text import in_script
from understanding.when.resolve import Timing, resolve
from understanding.when.scan import find

PAGE = (Path(__file__).parents[2] / "docs" / "what-you-can-say.md").read_text("utf-8")
ZONE = ZoneInfo("Asia/Shanghai")
NOW = datetime(2027, 3, 10, 10, tzinfo=ZONE)
FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}
SPELLINGS = {
    "as written": str,
    "upper case": str.upper,
    "full width and traditional": lambda text: in_script(text, traditional=True).translate(FULL_WIDTH),
}


def examples(heading):
    section = PAGE.split(f"## {heading}\n")[1].split("\n## ")[0]
    rows = [(said, *rest.split(" | ")) for said, rest in re.findall(r"(?m)^\| `(.+?)` \| (.+) \|$", section)]
    assert rows
    return rows


def short(moment):
    return f"{moment.astimezone(ZONE):%m-%d %H:%M}"


def comes_back(memory):
    if not memory.triggers:
        return "when you ask"
    trigger = memory.triggers[0]
    return "next morning" if trigger.implied else short(trigger.next_at) if trigger.next_at else trigger.kind


def rings(timing):
    if timing.problem:
        return "asks"
    if not timing.triggers:
        return "never"
    repeat = timing.triggers[0].repeat
    if repeat is None:
        return short(timing.first)
    return ", ".join([*map(short, islice(firings(repeat, ZONE, after=NOW), 3)), "end"][:3])


def alone(text):
    return Situation(text=text, said_at=NOW, zone=ZONE)


def among_reminders(text):
    """A model is told to point only at what it is shown. The bank has rung, and two others have been listed since."""
    schedules = {
        "call the bank": "Rang today, 09:30; then every 30 min until done",
        "pay the rent": "tomorrow, 09:00",
        "打疫苗": "tomorrow, 14:00",
        "take my pill": "every day at 20:00",
        "the plumber": "today, 15:00",
        "yoga": "every Thu at 19:00",
        "打卡": "every workday at 08:50",
        "vitamin D": "every day at 08:00",
    }
    rang = Occurrence(id=1, memory_id=1, due_at=NOW - timedelta(minutes=30))
    bank, *rest = (
        Memory(
            number=number,
            type=MemoryType.RECURRING if at.startswith("every") else MemoryType.ACTION,
            text=label,
            evidence=(),
        )
        for number, (label, at) in enumerate(schedules.items(), 1)
    )
    return replace(
        alone(text),
        memories=(replace(bank, open=rang), *rest),
        schedules=dict(enumerate(schedules.values(), 1)),
        last_ping=(1,),
        last_ping_at=rang.due_at,
        last_reply=(5, 6),
        last_reply_at=NOW,
    )


@pytest.fixture(scope="module")
def model():
    return recorded_interpreter("manual")


@pytest.fixture(params=["built-in", "model"])
def readings(request):
    """Of each spelling. The model's are recorded only as written."""

    async def by_the_model(said, situation=alone):
        return [await parse.read(interpreter, situation(said))]

    async def built_in(said, _situation=alone):
        return [await parse.read(interpreter, alone(spell(said))) for spell in SPELLINGS.values()]

    if request.param == "model":
        interpreter = request.getfixturevalue("model")
        return by_the_model
    interpreter = Interpreter(None, request.getfixturevalue("tagger"))
    return built_in


@pytest.mark.parametrize(("said", "types", "back"), examples("Things to keep"))
async def test_things_to_keep(readings, said, types, back):
    for _, drafts in await readings(said):
        assert ", ".join(draft.memory.type for draft in drafts) == types
        assert ", ".join(comes_back(draft.memory) for draft in drafts) == back


@pytest.mark.parametrize(("said", "expected"), examples("Times") + examples("Repeats"))
def test_times_and_repeats_by_the_grammar(said, expected):
    for name, spell in SPELLINGS.items():
        found = find(spell(said))
        assert rings(resolve(found.when, NOW, ZONE) if found else Timing()) == expected, name


@pytest.mark.parametrize(("said", "expected"), examples("Times") + examples("Repeats"))
async def test_times_and_repeats_by_the_model(model, said, expected):
    _, (draft,) = await parse.read(model, alone(said))
    assert (rings(draft.timing), draft.timing.other) == (expected, None)


@pytest.mark.parametrize(("said", "act"), examples("About what is already there"))
async def test_acts(readings, said, act):
    for reading, drafts in await readings(said, among_reminders):
        assert (reading.act, drafts) == (act, [])
