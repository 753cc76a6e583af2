"""The light rows from which a user's search index is built."""

from dataclasses import dataclass
from datetime import datetime

from pydantic_core import from_json

from domain.memory import MemoryType, Status
from storage.tables import MemoryRow


@dataclass(frozen=True, kw_only=True, slots=True)
class Card:
    id: int
    type: MemoryType
    status: Status
    text: str
    said_at: datetime
    people: tuple[str, ...]
    subject: str
    attribute: str
    embedding: bytes | None
    embedding_model: str


async def changed_since(user_id: int, revision: int) -> list[Card]:
    columns = ("id", "type", "status", "text", "said_at", "detail", "embedding", "embedding_model")
    cards = []
    for row in await MemoryRow.filter(user_id=user_id, revision__gt=revision).order_by("id").values(*columns):
        detail = from_json(row.pop("detail"))
        row |= {"type": MemoryType(row["type"]), "status": Status(row["status"])}
        cards.append(
            Card(**row, people=tuple(detail["people"]), subject=detail["subject"], attribute=detail["attribute"])
        )
    return cards
