"""A message, and all that a reader may know besides. Memories are named by their numbers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from domain.memory import Booking, Memory
from domain.user import Asked

STILL_TALKING = timedelta(hours=1)  # for how long "that one" is the thing in Kept's last reply


@dataclass(frozen=True, kw_only=True)
class Option:
    action: str  # its button's
    memory: Memory | None = None


@dataclass(frozen=True, kw_only=True)
class OpenQuestion:
    about: Asked
    memory: Memory | None = None
    options: tuple[Option, ...] = ()
    is_fresh: bool = True


@dataclass(frozen=True, kw_only=True)
class Situation:
    text: str
    said_at: datetime
    zone: ZoneInfo
    day_first: bool = False
    awaits_zone: bool = False  # a city alone is then the user's own
    memories: tuple[Memory, ...] = ()  # those that may be meant, the closest to the words first
    schedules: Mapping[int, str] = field(default_factory=dict)  # of each, as a receipt words it
    replied_to: tuple[int, ...] = ()
    last_reply: tuple[int, ...] = ()  # in the order in which it showed them
    last_reply_at: datetime | None = None
    last_ping: tuple[int, ...] = ()
    last_ping_at: datetime | None = None
    question: OpenQuestion | None = None
    edits: tuple[tuple[str, str], ...] = ()  # for an edited message: the quote and label of each thing that it made
    names: tuple[str, ...] = ()  # of those whom a reminder can be for. No model is shown them
    in_room: bool = False
    quotes_someone: bool = False  # "this" is then their message
    bookings: tuple[Booking, ...] = ()  # the user's calendar, which no language model is shown

    @property
    def today(self) -> date:
        return self.said_at.astimezone(self.zone).date()

    @property
    def ping_came_last(self) -> bool:
        return bool(self.last_ping_at and (not self.last_reply_at or self.last_ping_at > self.last_reply_at))

    @property
    def last_shown(self) -> tuple[int, ...]:
        return self.last_ping if self.ping_came_last else self.last_reply

    @property
    def ringing(self) -> list[Memory]:
        """Those in the last ping that have had no answer."""
        return [memory for memory in self.numbered(self.last_ping) if memory.open]

    @property
    def in_focus(self) -> list[Memory]:
        is_talking = self.last_reply_at is not None and self.said_at - self.last_reply_at <= STILL_TALKING
        return self.numbered(self.last_reply) if is_talking else []

    def numbered(self, numbers: tuple[int, ...]) -> list[Memory]:
        by_number = {memory.number: memory for memory in self.memories}
        return [by_number[number] for number in numbers if number in by_number]


def numbers_of(memories: list[Memory] | tuple[Memory, ...]) -> tuple[int, ...]:
    return tuple(memory.number for memory in memories if memory.number)
