"""The input format of `kept replay`."""

import json
from collections.abc import Iterable
from datetime import datetime
from typing import Annotated, Any, Literal
from unicodedata import normalize

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, field_validator, model_validator

CONTENTS = ("text", "voice", "file", "contact", "location", "press")


class BadScript(Exception):
    """Names the line at fault."""


def _moment(value: Any) -> datetime:
    try:
        moment = datetime.fromisoformat(normalize("NFKC", value).strip().upper())
    except (TypeError, ValueError):
        raise ValueError("must be ISO 8601, such as 2027-03-10T10:00:00+08:00") from None
    if not 1970 < moment.year < 2150:
        raise ValueError("must be between 1971 and 2149")
    return moment


Moment = Annotated[datetime, BeforeValidator(_moment)]
Name = Annotated[str, BeforeValidator(lambda value: str(value) if isinstance(value, int) else value)]


class Position(BaseModel):
    model_config = ConfigDict(extra="forbid")

    lat: float
    lon: float
    accuracy: float | None = None
    title: str | None = None
    live: bool | Literal["ended"] = False


class Line(BaseModel):
    model_config = ConfigDict(extra="forbid")

    at: Moment
    user: Name = "me"
    chat: Name | None = None
    id: Name | None = None
    edited: bool = False
    text: str | None = None
    voice: str | None = None
    file: str | None = None
    contact: str | None = None
    forwarded_from: str | None = None
    reply_to: Name | None = None
    location: Position | None = None
    press: str | None = None
    down: bool = False

    @field_validator("at")
    @classmethod
    def _has_offset(cls, at: datetime) -> datetime:
        if at.tzinfo is None:
            raise ValueError("needs an offset, such as +08:00")
        return at

    @field_validator("user", "chat", "id", "reply_to")
    @classmethod
    def _fits(cls, name: str | None) -> str | None:
        if name is not None and not (0 < len(name) <= 100 and name.isprintable()):
            raise ValueError("must be 1 to 100 printable characters")
        return name

    @property
    def contents(self) -> int:
        return sum(getattr(self, name) is not None for name in CONTENTS)

    @model_validator(mode="after")
    def _is_one_event(self) -> "Line":
        if self.contents > 1 + (self.file is not None and self.text is not None):
            raise ValueError("give only one of text, voice, file, contact, location and press, or a file with its text")
        return self


def complaint(error: ValueError) -> str:
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return ": ".join(filter(None, [".".join(map(str, first["loc"])), first["msg"].removeprefix("Value error, ")]))
    if isinstance(error, json.JSONDecodeError):
        return f"not JSON ({error.msg}, at column {error.colno})"
    return "not UTF-8 text" if isinstance(error, UnicodeError) else str(error)


def read_script(lines: Iterable[bytes]) -> list[tuple[int, Line]]:
    """All of it is checked before any is played."""
    script: list[tuple[int, Line]] = []
    for number, text in enumerate(lines, 1):
        try:
            if not (decoded := text.decode("utf-8-sig").strip()):
                continue
            line = Line.model_validate(json.loads(decoded))
        except ValueError as error:
            raise BadScript(f"line {number}: {complaint(error)}") from None
        if script and line.at < script[-1][1].at:
            raise BadScript(f"line {number}: at: is earlier than the line before")
        script.append((number, line))
    return script
