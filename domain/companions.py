"""Those whom a reminder can be for: the members of a room, and the users who are connected to a person."""

from dataclasses import dataclass, field, replace
from datetime import date

from domain.user import Dialogue

MOST_STEPS = 10


@dataclass(frozen=True, kw_only=True)
class Companion:
    who: str  # a member's id on the platform, or a connected user's in Kept
    name: str
    id: int = 0  # 0 until stored
    handle: str = ""  # without its @
    aliases: tuple[str, ...] = ()
    # A member's own side of the talk, and the undo steps that are theirs.
    dialogue: Dialogue = field(default_factory=Dialogue)
    steps: tuple[int, ...] = ()
    # How many reminders a connected user was sent on that day, in UTC.
    sent_on: date | None = None
    sent: int = 0

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.name, self.handle, *self.aliases)))

    def in_talk(self, shared: Dialogue) -> Dialogue:
        """Pings and briefs are everyone's. Replies and questions are the member's own."""
        own = self.dialogue
        saw_a_brief_last = shared.focus_at and not (own.focus_at and own.focus_at >= shared.focus_at)
        focus = shared if saw_a_brief_last else own
        return replace(shared, focus=focus.focus, focus_at=focus.focus_at, question=own.question)

    def having_talked(self, dialogue: Dialogue, step: int | None) -> "Companion":
        steps = (*self.steps, step)[-MOST_STEPS:] if step else self.steps
        return replace(self, dialogue=replace(dialogue, pinged=(), pinged_at=None), steps=steps)
