"""Domain values as JSON columns, and ids made without asking the database."""

import secrets
from collections.abc import Collection
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter
from pydantic_core import from_json

T = TypeVar("T")
LARGEST_ID = 2**63 - 1
LARGEST_NUMBER = 2**31 - 1


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def dump(value: object, *, without: Collection[str] = ()) -> str:
    return _adapter(type(value)).dump_json(value, exclude=set(without), exclude_none=True).decode()  # type: ignore[arg-type]


def parse(kind: type[T], text: str, /, **columns: object) -> T:
    value: T = _adapter(kind).validate_python(from_json(text) | columns)  # type: ignore[arg-type]
    return value


def new_id() -> int:
    """Random, so that rows can be inserted in bulk and a button's id cannot be guessed."""
    return secrets.randbits(62) + 1
