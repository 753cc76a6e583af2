"""The stored JSON keeps its keys. `stored-1.jsonl` has every key of database 1, and is never regenerated."""

import json
import sqlite3
from contextlib import closing
from dataclasses import dataclass, fields, is_dataclass, replace
from pathlib import Path
from typing import get_args

import pytest
from pydantic import ValidationError

from domain.geofence import Origin, Place
from domain.memory import Memory, MemoryType, Outcome, Status, Trigger, TriggerKind, Urgency
from domain.people import Person
from domain.recurrence import Unit
from domain.user import Asked, Language, Question, User
from storage.codec import Codec, Shape
from storage.undo import CHANGES, Change
from tests.storage import samples
from tests.storage.test_upgrades import FIXTURES

SAMPLES = (samples.USER, samples.CHANGE, samples.PERSON, samples.INCOMING, samples.OUTGOING)
FIRST_TEXTS = (Path(__file__).parent / "stored-1.jsonl").read_text("utf-8").splitlines()


def cut_to(now, then):
    """`now` in its own order, without the keys that were added since `then`."""
    if isinstance(then, dict):
        return {key: cut_to(value, then[key]) for key, value in now.items() if key in then}
    if isinstance(then, list):
        return [cut_to(*pair) for pair in zip(now, then, strict=True)]
    return now


def as_first_written(now, then):
    return json.dumps(cut_to(json.loads(now), json.loads(then)), ensure_ascii=False, separators=(",", ":"))


def dataclasses_in(kind):
    inner = [each.type for each in fields(kind)] if is_dataclass(kind) else get_args(kind)
    return ({kind} if is_dataclass(kind) else set()).union(*map(dataclasses_in, inner))


def fields_without_keys(codec, kinds):
    return [
        f"{kind.__name__}.{field.name}"
        for kind in set().union(*map(dataclasses_in, kinds))
        for field in fields(kind)
        if field.name not in codec.shapes.get(kind, Shape("")).field_of.values()
    ]


def test_every_domain_field_has_a_stored_key():
    assert fields_without_keys(CHANGES, map(type, SAMPLES)) == []


@pytest.mark.parametrize(
    ("value", "text"), list(zip(SAMPLES, FIRST_TEXTS, strict=True)), ids=[type(each).__name__ for each in SAMPLES]
)
def test_every_key_is_written_and_read_as_in_the_first_database(value, text):
    assert as_first_written(CHANGES.dump(value), text) == text
    assert CHANGES.parse(type(value), text) == value


def test_a_question_keeps_its_choices_and_an_old_one_has_none():
    asked = replace(samples.QUESTION, choices=("home", "work"))
    assert json.loads(CHANGES.dump(asked))["choices"] == ["home", "work"]
    assert CHANGES.parse(Question, CHANGES.dump(asked)) == asked
    assert CHANGES.parse(User, FIRST_TEXTS[0]).dialogue.question.choices == ()


@pytest.mark.parametrize(
    ("kind", "query"),
    [
        (User, "SELECT detail, id, is_owner FROM users"),
        (Memory, "SELECT detail, id, type, text, status FROM memories"),
        (Trigger, "SELECT detail, id, kind FROM triggers"),
        (Place, "SELECT detail, id FROM places"),
        (Person, "SELECT detail, id FROM people"),
        (Change, "SELECT change FROM undo"),
    ],
)
def test_the_rows_of_the_first_database_are_written_back_the_same(kind, query):
    with closing(sqlite3.connect(f"{(FIXTURES / 'database-1.db').as_uri()}?immutable=1", uri=True)) as first:
        first.row_factory = sqlite3.Row
        rows = first.execute(query).fetchall()
    assert rows
    for row in rows:
        columns = dict(list(dict(row).items())[1:]) | ({"evidence": ()} if kind is Memory else {})
        value = CHANGES.parse(kind, row[0], **columns)
        assert as_first_written(CHANGES.dump(value, without=columns), row[0]) == row[0]


@pytest.mark.parametrize(
    ("kind", "values"),
    [
        (MemoryType, "ACTION KNOWLEDGE INTENT RECURRING THOUGHT"),
        (Status, "active done dormant archived paused"),
        (Urgency, "urgent normal no_rush"),
        (TriggerKind, "time location person sequence"),
        (Outcome, "open done skipped passed"),
        (Unit, "minute hour day week month year"),
        (Origin, "saved name kind"),
        (Language, "en zh"),
        (Asked, "zone when what which confirm place_name restore"),
    ],
)
def test_stored_enum_values_are_still_known(kind, values):
    assert set(values.split()) <= set(kind)


@dataclass(frozen=True)
class Inner:
    phrase: str


@dataclass(frozen=True)
class Outer:
    parts: tuple[Inner, ...]
    key: int = 0


def test_a_renamed_or_moved_field_keeps_its_key_and_its_place():
    codec = Codec({Outer: Shape("id parts", renamed={"id": "key"}), Inner: Shape("words", renamed={"words": "phrase"})})
    value = Outer((Inner("home"),), 7)
    assert codec.dump(value) == '{"id":7,"parts":[{"words":"home"}]}'
    assert codec.parse(Outer, codec.dump(value, without=["id"]), id=7) == value
    assert codec.dump(value, without=["id"]) == '{"parts":[{"words":"home"}]}'
    with pytest.raises(ValidationError, match=r"parts\.0\.words"):
        codec.from_plain(Outer, {"parts": [{"phrase": "home"}]})


@pytest.mark.parametrize("inner", [{}, {Inner: Shape("")}, {Inner: Shape("words")}])
def test_a_field_with_no_key_is_refused_rather_than_lost(inner):
    with pytest.raises(TypeError, match="Inner and its Shape differ in: phrase"):
        Codec({Outer: Shape("parts key")} | inner).dump(Outer(()))
