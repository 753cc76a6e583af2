"""A situation as the model is shown it. The prompt before it never changes, so a server can cache that."""

import json
from datetime import datetime
from typing import Any

from domain.memory import Memory, Side
from understanding.situation import OpenQuestion, Situation

LONGEST_SHOWN = 120


def user_turn(situation: Situation) -> str:
    def moment(at: datetime | None) -> str | None:
        return f"{at.astimezone(situation.zone):%a %Y-%m-%dT%H:%M}" if at else None

    def shown(numbers: tuple[int, ...], at: datetime | None) -> dict[str, Any] | None:
        return {"at": moment(at), "numbers": numbers} if numbers else None

    turn = {
        "now": moment(situation.said_at),
        "zone": situation.zone.key,
        "date_order": "day first" if situation.day_first else "month first",
        "zone_unknown": situation.awaits_zone,
        "in_group": situation.in_room,
        "memories": [
            _memory(each, situation) for each in sorted(situation.memories, key=lambda each: each.number or 0)
        ],
        "last_reply": shown(situation.last_reply, situation.last_reply_at),
        "last_ping": shown(situation.last_ping, situation.last_ping_at),
        "question": situation.question and _question(situation.question),
        "replying_to": situation.replied_to,
        "message": situation.text,
    }
    return json.dumps(_given(turn), ensure_ascii=False)


def _given(values: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value}


def _memory(memory: Memory, situation: Situation) -> dict[str, Any]:
    return _given(
        {
            "number": memory.number,
            "type": memory.type,
            "label": memory.text[:LONGEST_SHOWN],
            "from" if memory.side is Side.RECEIVED else "for": memory.party and memory.party.name,
            "schedule": situation.schedules.get(memory.number or 0),
            "ringing": bool(memory.open),
            "is": memory.gathers,
            "part_of": next((each.number for each in situation.memories if each.id == memory.part_of), None),
            "subject": memory.subject,
            "attribute": memory.attribute,
        }
    )


def _question(question: OpenQuestion) -> dict[str, Any]:
    choices = [_given({"do": each.action, "number": each.memory and each.memory.number}) for each in question.options]
    return _given({"about": question.about, "number": question.memory and question.memory.number, "choices": choices})
