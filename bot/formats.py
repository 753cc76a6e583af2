"""The JSON form of a memory, as `kept parse` and `kept replay` print it."""

from typing import Any
from zoneinfo import ZoneInfo

from domain.memory import Memory, Side, Trigger, TriggerKind

_WORDS_FIELD = {TriggerKind.LOCATION: "place", TriggerKind.PERSON: "person", TriggerKind.SEQUENCE: "after"}


def memory_json(memory: Memory, zone: ZoneInfo) -> dict[str, Any]:
    return (
        {
            "number": memory.number,
            "type": memory.type,
            "text": memory.text,
            "quote": memory.quote,
            "status": memory.status,
            "people": list(memory.people),
            "triggers": [_trigger_json(trigger, memory, zone) for trigger in memory.triggers],
            "urgency": memory.urgency,
            "waiting": memory.waiting,
            "sort": memory.sort,
            "gathers": memory.gathers,
            "reader": memory.reader,
        }
        | ({"from" if memory.side is Side.RECEIVED else "for": memory.party.name} if memory.party else {})
        | ({"done_by": memory.done_by} if memory.done_by else {})
    )


def _trigger_json(trigger: Trigger, memory: Memory, zone: ZoneInfo) -> dict[str, Any]:
    fields: dict[str, Any] = {"kind": trigger.kind}
    again_at = memory.open.again_at if memory.open and memory.open.trigger_id == trigger.id else None
    coming = min(filter(None, (trigger.next_at, again_at)), default=None)
    if coming or trigger.kind is TriggerKind.TIME:
        fields["next"] = coming and coming.astimezone(zone).isoformat(timespec="seconds")
    if trigger.kind in _WORDS_FIELD:
        fields[_WORDS_FIELD[trigger.kind]] = trigger.words
    return fields | {flag: True for flag in ("implied", "leaving") if getattr(trigger, flag)}
