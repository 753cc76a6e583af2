"""What became of each time that a memory was due."""

from dataclasses import dataclass
from datetime import datetime

from domain.memory import Outcome


@dataclass(frozen=True, kw_only=True)
class Entry:
    due_at: datetime
    outcome: Outcome
    answered_at: datetime | None = None
    by: str = ""  # in a room

    @property
    def at(self) -> datetime:
        """When it was answered, as far as that is known."""
        return self.answered_at or self.due_at
