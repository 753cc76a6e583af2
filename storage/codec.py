"""Domain values as JSON, under keys that a table of shapes gives them; and ids made without asking the database."""

import secrets
from collections.abc import Collection, Mapping
from dataclasses import fields
from typing import Any, TypeVar

from pydantic import TypeAdapter
from pydantic_core import SchemaSerializer, SchemaValidator, from_json

T = TypeVar("T")
LARGEST_ID = 2**63 - 1
LARGEST_NUMBER = 2**31 - 1


class Shape:
    """A dataclass's JSON keys, in the order written. Each holds the field of its name, unless `renamed` names another.

    Once `Trigger.words` is called `phrase`, its shape is `Shape("... words ...", renamed={"words": "phrase"})`.
    `unwritten` are those of the keys that are left out on writing.
    """

    def __init__(self, keys: str, *, renamed: Mapping[str, str] | None = None, unwritten: str = "") -> None:
        self.field_of = {key: (renamed or {}).get(key, key) for key in keys.split()}
        self.unwritten = unwritten.split()


class Codec:
    """Writes and reads the dataclasses that have a shape. Types and defaults are the dataclass's own."""

    def __init__(self, shapes: Mapping[type, Shape]) -> None:
        self.shapes = shapes
        self._compiled: dict[type, tuple[SchemaSerializer, SchemaValidator]] = {}

    def dump(self, value: object, *, without: Collection[str] = ()) -> str:
        """`without` are the keys that have columns of their own."""
        writer, _ = self._compile(type(value))
        field_of = self.shapes[type(value)].field_of
        left_out = {field_of[key] for key in without}
        return writer.to_json(value, by_alias=True, exclude=left_out, exclude_none=True).decode()

    def parse(self, kind: type[T], text: str, /, **columns: object) -> T:
        return self.from_plain(kind, from_json(text) | columns)

    def to_plain(self, value: object, *, with_defaults: bool = True) -> dict[str, Any]:
        writer, _ = self._compile(type(value))
        return dict(writer.to_python(value, mode="json", by_alias=True, exclude_defaults=not with_defaults))

    def from_plain(self, kind: type[T], plain: object) -> T:
        """Raises pydantic's ValidationError, which names the key."""
        _, reader = self._compile(kind)
        value: T = reader.validate_python(plain)
        return value

    def _compile(self, kind: type) -> tuple[SchemaSerializer, SchemaValidator]:
        if kind not in self._compiled:
            # The keys become aliases in pydantic's schema, so no value is copied on its way in or out.
            schema = self._with_keys(TypeAdapter(kind).core_schema)
            self._compiled[kind] = SchemaSerializer(schema), SchemaValidator(schema)
        return self._compiled[kind]

    def _with_keys(self, node: Any) -> Any:
        """A copy of a pydantic schema, in which every dataclass has its shape."""
        if isinstance(node, list):
            return [self._with_keys(each) for each in node]
        if not isinstance(node, dict):
            return node
        node = {name: self._with_keys(each) for name, each in node.items()}
        if node.get("type") == "dataclass":
            shape = self._shape_of(node["cls"])
            declared = {each["name"]: each for each in node["schema"]["fields"]}
            node["fields"] = list(shape.field_of.values())
            node["schema"]["fields"] = [
                declared[field]
                | {"validation_alias": key, "serialization_alias": key, "serialization_exclude": key in shape.unwritten}
                for key, field in shape.field_of.items()
            ]
        return node

    def _shape_of(self, kind: type) -> Shape:
        shape = self.shapes.get(kind, Shape(""))
        if odd := {each.name for each in fields(kind)} ^ set(shape.field_of.values()):
            raise TypeError(f"{kind.__name__} and its Shape differ in: {', '.join(sorted(odd))}")
        return shape


def new_id() -> int:
    """Random, so that rows can be inserted in bulk and a button's id cannot be guessed."""
    return secrets.randbits(62) + 1
