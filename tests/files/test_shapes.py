"""The export keeps its keys. `every-key-1.json` has every key of export 1, and is never regenerated."""

import json
import re
from dataclasses import MISSING, fields, replace
from datetime import datetime, time, timedelta
from pathlib import Path

import pytest

from domain.geofence import Place
from domain.memory import Memory
from domain.people import Person
from domain.quiet_hours import QuietHours
from handlers.files import archive
from handlers.files.shapes import EXPORTED
from tests.storage.samples import AT, MEMORY, PERSON, PLACE, QUIET
from tests.storage.test_shapes import fields_without_keys
from tests.storage.test_upgrades import FIXTURES


def as_of_now(text):
    return re.sub(r'"version": \d+', f'"version": {archive.VERSION}', text, count=1)


def test_every_domain_field_has_an_exported_key():
    assert fields_without_keys(EXPORTED, (Memory, Place, Person, QuietHours)) == []


def test_every_key_is_written_as_in_the_first_export():
    held = archive.Archive(memories=[MEMORY], places=[PLACE], people=[PERSON], zone="UTC", quiet=QUIET)
    assert archive.write(held, AT) == as_of_now((Path(__file__).parent / "every-key-1.json").read_text("utf-8"))


@pytest.mark.parametrize("name", ["export-1.json", "export-2.json"])
def test_each_export_is_written_back_byte_for_byte(name):
    text = (FIXTURES / name).read_text("utf-8")
    held = archive.read(text)
    for at, memory in enumerate(held.memories):  # an import gives the triggers their ids
        triggers = tuple(replace(each, id=position) for position, each in enumerate(memory.triggers, 1))
        held.memories[at] = replace(memory, triggers=triggers)
    assert archive.write(held, datetime.fromisoformat(json.loads(text)["exported_at"])) == as_of_now(text)


def test_a_key_that_a_file_leaves_out_keeps_its_meaning():
    """A file omits defaults, so to change one in the domain is to change what old files say."""
    defaults = {}
    for kind, shape in EXPORTED.shapes.items():
        default_of = {each.name: each.default for each in fields(kind) if each.default is not MISSING}
        defaults |= {key: default_of[field] for key, field in shape.field_of.items() if default_of.get(field)}
    assert defaults == {
        "status": "active",
        "urgency": "normal",
        "confidence": 1.0,
        "every": timedelta(minutes=30),
        "limit": 6,
        "outcome": "open",
        "armed": True,
        "interval": 1,
        "radius": 150,
        "origin": "saved",
        "start": time(23),
        "end": time(8),
        "sort": "task",
        "default_hour": time(9),
    }
