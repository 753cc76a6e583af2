"""Runs the examples in the manual."""

import re
from datetime import datetime
from itertools import islice
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from bot import parse
from domain.recurrence import firings
from understanding.interpreter import Interpreter
from understanding.reading import Utterance
from understanding.text import in_script
from understanding.when.resolve import resolve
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


def rings(said):
    found = find(said)
    if found is None:
        return "never"
    timing = resolve(found.when, NOW, ZONE)
    if timing.problem:
        return "asks"
    repeat = timing.triggers[0].repeat
    if repeat is None:
        return short(timing.first)
    return ", ".join([*map(short, islice(firings(repeat, ZONE, after=NOW), 3)), "end"][:3])


@pytest.fixture(params=["with the embedding model", "without"])
def interpreter(request):
    return Interpreter(None, request.getfixturevalue("embedder") if "with the" in request.param else None)


@pytest.mark.parametrize(("said", "types", "back"), examples("Things to keep"))
async def test_things_to_keep(interpreter, said, types, back):
    for spell in SPELLINGS.values():
        _, drafts = await parse.read(interpreter, Utterance(text=spell(said), said_at=NOW, zone=ZONE))
        assert ", ".join(draft.memory.type for draft in drafts) == types
        assert ", ".join(comes_back(draft.memory) for draft in drafts) == back


@pytest.mark.parametrize(("said", "expected"), examples("Times") + examples("Repeats"))
def test_times_and_repeats(said, expected):
    assert {name: rings(spell(said)) for name, spell in SPELLINGS.items()} == dict.fromkeys(SPELLINGS, expected)


@pytest.mark.parametrize(("said", "act"), examples("About what is already there"))
async def test_acts(interpreter, said, act):
    for spell in SPELLINGS.values():
        reading, drafts = await parse.read(interpreter, Utterance(text=spell(said), said_at=NOW, zone=ZONE))
        assert (reading.act, drafts) == (act, [])
