"""The model's answer: its schema, generated from the commands, and how an answer becomes commands."""

import json
import operator
from dataclasses import MISSING, fields, is_dataclass
from datetime import time, timedelta
from functools import cache, reduce
from types import UnionType
from typing import Annotated, Any, Literal, Union, cast, get_args, get_origin

from pydantic import AfterValidator, create_model

from domain.memory import Nag, TriggerKind
from domain.quiet_hours import QuietHours
from understanding.checks import Unusable
from understanding.commands import Command, ConditionKind, Day, Said, Schedules
from understanding.llm import times
from understanding.text import clean
from understanding.when.period import Period


def _via(written: Any, convert: Any) -> Any:
    return Annotated[written, AfterValidator(convert)]


_WRITTEN_AS: dict[Any, Any] = {
    Day: _via(times.AnyDay, lambda day: day.when()),
    Schedules: _via(tuple[times.Schedule | times.FromNow, ...], lambda given: sum((e.whens() for e in given), ())),
    ConditionKind: _via(Literal["location", "person", "sequence"], TriggerKind),
    Period: _via(times.Days, lambda days: days.period()),
    timedelta: _via(times.Minutes, lambda minutes: timedelta(minutes=minutes)),
    time: _via(time, lambda at: time(at.hour, at.minute)),
    Nag: _via(times.Nagging, lambda nagging: nagging.nag()),
    QuietHours: _via(times.Hours, lambda hours: hours.quiet_hours()),
}


@cache
def _written(hint: Any) -> Any:
    """The type in which the model writes a value, which validation turns into the value itself."""
    if hint in _WRITTEN_AS:
        return _WRITTEN_AS[hint]
    if get_origin(hint) in (Union, UnionType):
        return reduce(operator.or_, map(_written, get_args(hint)))
    if get_origin(hint) is tuple:
        return tuple[_written(get_args(hint)[0]), ...]  # type: ignore[misc]
    if not (isinstance(hint, type) and is_dataclass(hint)):
        return hint
    told: dict[str, Any] = {
        each.name: (_written(cast(Any, each.type)), ... if each.default is MISSING else each.default)
        for each in fields(hint)
        if not each.metadata.get("internal")
    }
    tag: dict[str, Any] = {"do": Literal[hint.__name__.lower()]} if issubclass(hint, Said) else {}
    model = create_model(hint.__name__, __config__={"extra": "ignore" if tag else "forbid"}, **tag, **told)
    return _via(model, lambda given: hint(**{name: getattr(given, name) for name in told}))


_EMPTY: tuple[Any, ...] = (None, "", [], {})  # {} too, or a search for "" would pass for a selection of everything
_ANSWER = create_model("Reading", commands=_written(tuple[Command, ...]))


def schema() -> dict[str, Any]:
    """With every property required and no bounds: what OpenAI's strict mode and llama.cpp's grammars both accept."""

    def strict(node: dict[str, Any]) -> dict[str, Any]:
        if "anyOf" in node:
            return {"anyOf": [each for option in map(strict, node["anyOf"]) for each in option.get("anyOf", [option])]}
        if "properties" in node:
            properties = {name: strict(value) for name, value in node["properties"].items()}
            return {
                "type": "object",
                "properties": properties,
                "required": [*properties],
                "additionalProperties": False,
            }
        kept = {key: node[key] for key in ("$ref", "type", "enum") if key in node}
        kept |= {"enum": [node["const"]]} if "const" in node else {}
        return kept | ({"items": strict(node["items"])} if "items" in node else {})

    source = _ANSWER.model_json_schema()
    return strict(source) | {"$defs": {name: strict(node) for name, node in source["$defs"].items()}}


def _filled_in(value: Any) -> Any:
    """Without what is null or empty, which models write for each other: the defaults stand in."""
    if isinstance(value, dict):
        return {key: each for key, given in value.items() if (each := _filled_in(given)) not in _EMPTY}
    if isinstance(value, list):
        return [each for each in map(_filled_in, value) if each not in _EMPTY]
    return clean(value) if isinstance(value, str) else value


def json_in(content: str) -> Any:
    """Thinking before the answer, and a code fence around it, are ignored."""
    content = content.rpartition("</think>")[2]
    return json.loads(content[content.find("{") : content.rfind("}") + 1])


def commands_in(content: str) -> tuple[Command, ...]:
    try:
        answer = _ANSWER.model_validate(_filled_in(json_in(content)))
    except (ValueError, RecursionError):
        raise Unusable("the answer is not JSON of the right shape") from None
    commands: tuple[Command, ...] = vars(answer)["commands"]
    return commands
