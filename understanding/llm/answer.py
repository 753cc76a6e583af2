"""The model's answer: its schema, and how it becomes items."""

from datetime import datetime, timedelta
from typing import Any, Literal

import regex
from pydantic import BaseModel, Field, ValidationError

from domain.memory import MemoryType, Nag, TriggerKind, Urgency
from understanding.builtin.clause import Clause
from understanding.checks import Unusable
from understanding.reading import MOST_ITEMS, Act, Cue, Item, Utterance
from understanding.text import fold, pattern
from understanding.when.phrase import Clock, When
from understanding.when.resolve import SHORTEST_REPEAT
from understanding.when.scan import find

_ONE_EMOJI = regex.compile(r"(?=\p{Extended_Pictographic})\X")
_KNOWN_WORDS = pattern(r"[^a-zÀ-ӿ぀-ヿ가-힣]*")
_HINT_OF_TIME = pattern(r"[\d年月日天周时点分早午晚节]")
A_YEAR_IN_MINUTES = 366 * 24 * 60


class _Trigger(BaseModel):
    kind: TriggerKind
    words: str
    at: str | None = None
    leaving: bool = False
    delay_minutes: int = Field(default=0, ge=0, le=A_YEAR_IN_MINUTES)


class _Item(BaseModel):
    act: Literal["store", "query", "done", "cancel", "skip", "revise", "snooze", "event", "none"]
    quote: str
    type: MemoryType | None = None
    text: str = ""
    emoji: str = ""
    people: list[str] = []
    triggers: list[_Trigger] = Field(default=[], max_length=4)
    urgency: Urgency = Urgency.NORMAL
    waiting: bool = False
    nag_minutes: int | None = Field(default=None, ge=0, le=A_YEAR_IN_MINUTES)
    subject: str = ""
    attribute: str = ""
    numbers: list[int] = []


class _Answer(BaseModel):
    items: list[_Item] = Field(min_length=1, max_length=MOST_ITEMS)


def schema() -> dict[str, Any]:
    """Flat, with every property required: what OpenAI's strict mode and llama.cpp's grammars both accept."""
    source = _Answer.model_json_schema()

    def flat(node: dict[str, Any]) -> dict[str, Any]:
        node = source["$defs"][node["$ref"].rpartition("/")[2]] if "$ref" in node else node
        if "anyOf" in node:
            return {"anyOf": list(map(flat, node["anyOf"]))}
        if "properties" in node:
            properties = {name: flat(value) for name, value in node["properties"].items()}
            return {
                "type": "object",
                "properties": properties,
                "required": list(properties),
                "additionalProperties": False,
            }
        kept = {key: node[key] for key in ("type", "enum") if key in node}
        return kept | ({"items": flat(node["items"])} if "items" in node else {})

    return flat(source)


def items_in(content: str, utterance: Utterance) -> tuple[Item, ...]:
    """Thinking before the answer, and a code fence around it, are ignored."""
    content = content.rpartition("</think>")[2]
    try:
        answer = _Answer.model_validate_json(content[content.find("{") : content.rfind("}") + 1].replace("\\u0000", ""))
    except ValidationError:
        raise Unusable("the answer is not JSON of the right shape") from None
    return tuple(_item(item, utterance) for item in answer.items)


def _item(answer: _Item, utterance: Utterance) -> Item:
    act, said = Act(answer.act), fold(utterance.text)
    if act is Act.STORE and answer.type is None:
        raise Unusable("a thing to store has no type")
    # A trigger with no words behind it is invented.
    triggers = [trigger for trigger in answer.triggers if trigger.words.strip() and _is_said(trigger.words, said)]
    clause = Clause(answer.quote[:1000])
    times = [trigger for trigger in triggers if trigger.kind is TriggerKind.TIME]
    nag = Nag(every=max(timedelta(minutes=answer.nag_minutes), SHORTEST_REPEAT)) if answer.nag_minutes else None
    when = _when(times, clause, act)
    is_missed_reminder = when and clause.asks_to_remind and answer.type in (MemoryType.KNOWLEDGE, MemoryType.THOUGHT)
    return Item(
        act=act,
        quote=answer.quote,
        text="" if act is Act.REVISE else answer.text.strip(),
        new_text=answer.text.strip() if act is Act.REVISE else "",
        when=when,
        cues=tuple(
            Cue(
                kind=each.kind,
                words=each.words.strip(),
                leaving=each.leaving,
                delay=timedelta(minutes=each.delay_minutes),
            )
            for each in triggers
            if each.kind is not TriggerKind.TIME
        ),
        type=MemoryType.ACTION if is_missed_reminder else answer.type or MemoryType.KNOWLEDGE,
        emoji=answer.emoji if _ONE_EMOJI.fullmatch(answer.emoji) else "",
        people=tuple(answer.people),
        urgency=answer.urgency,
        waiting=answer.waiting,
        nag=clause.nag or nag,
        subject=answer.subject,
        attribute=answer.attribute,
        numbers=tuple(answer.numbers),
    )


def _is_said(words: str, said: str) -> bool:
    return all(part in said for part in fold(words).replace(",", " ").split())


def _when(times: list[_Trigger], clause: Clause, act: Act) -> When | None:
    """Kept's own reading of the time words. The model's is used only for words that Kept does not know."""
    if not times:
        # A clock time that the model passed over is still the user's.
        is_plain = clause.asks_to_remind or (clause.when and clause.when.clocks)
        return clause.when if act is Act.STORE and is_plain else None
    words = " ".join(trigger.words for trigger in times)
    found = find(words, bare=True)
    if found:
        in_context = clause.time
        if in_context and found.when.said().keys() <= in_context.when.said().keys():
            return in_context.when
        rest = fold("".join(c for i, c in enumerate(words) if not any(a <= i < b for a, b in found.spans)))
        if _KNOWN_WORDS.fullmatch(rest) or not times[0].at:
            return found.when
    elif _KNOWN_WORDS.fullmatch(fold(words)) and not _HINT_OF_TIME.search(fold(words)):
        return None
    try:
        at = datetime.fromisoformat(times[0].at or "")
    except ValueError:
        return None
    return When(year=at.year, month=at.month, monthdays=(at.day,), clocks=(Clock(at.hour, at.minute, exact=True),))
