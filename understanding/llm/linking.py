"""Asks the model which notes belong together. Only numbers and kinds come back, so no word of its reaches a user."""

import json
from collections.abc import Mapping
from importlib.resources import files

from pydantic import BaseModel

from domain.links import SEEN_BY_A_MODEL, Link, LinkKind
from understanding.llm.reader import LlmReader, ModelFailed
from understanding.llm.schema import json_in

PROMPT = files(__package__).joinpath("linking.txt").read_text("utf-8")
LONGEST_SHOWN = 200
MOST_FOR_A_NOTE = 3


class _Answer(BaseModel):
    links: list[tuple[int, int, str]]


async def seen_by(model: LlmReader, new: Mapping[int, str], older: Mapping[int, str]) -> list[Link]:
    """The notes are numbered afresh, so that the model sees no id. A pair that it made up is dropped."""
    keys = [*older, *new]
    shown = [{"number": at, "text": {**older, **new}[key][:LONGEST_SHOWN]} for at, key in enumerate(keys, 1)]
    data = json.dumps({"older": shown[: len(older)], "new": shown[len(older) :]}, ensure_ascii=False)
    try:
        answer = _Answer.model_validate(json_in(await model.ask(PROMPT, data)))
    except (ValueError, RecursionError):
        raise ModelFailed("the answer is not JSON of the right shape") from None
    found: dict[frozenset[int], Link] = {}
    for one, other, kind in answer.links:
        if (
            kind in SEEN_BY_A_MODEL
            and 0 < min(one, other) < max(one, other)
            and len(older) < max(one, other) <= len(keys)
        ):
            found.setdefault(frozenset((one, other)), Link(LinkKind(kind), keys[one - 1], keys[other - 1]))
    return list(found.values())[: MOST_FOR_A_NOTE * len(new)]
