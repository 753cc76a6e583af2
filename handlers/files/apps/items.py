"""What a file holds, in no app's terms."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, time
from enum import StrEnum, auto
from zoneinfo import ZoneInfo

from domain.habits import DEFAULT_HOUR
from domain.memory import Trigger


@dataclass(frozen=True)
class Clock:
    """The importer's."""

    now: datetime
    zone: ZoneInfo
    hour: time = DEFAULT_HOUR
    day_first: bool = False


class Why(StrEnum):
    """Something did not come in, or not whole. Each has its line in the catalogue, after "import_"."""

    FINISHED = auto()
    PAST = auto()
    CANCELLED = auto()
    UNREADABLE = auto()
    OTHER_FILES = auto()
    DATE_UNREAD = auto()
    REPEAT_UNREAD = auto()
    ZONE_UNREAD = auto()


@dataclass(frozen=True, kw_only=True)
class Times:
    triggers: tuple[Trigger, ...] = ()
    was_due: datetime | None = None  # if it has gone by
    flaw: Why | None = None
    is_several: bool = False  # its triggers are for several occurrences, so that Done on one leaves the rest


@dataclass(frozen=True, kw_only=True)
class Item:
    text: str
    key: str  # the same in each export that holds it
    is_note: bool = False
    is_event: bool = False
    notes: str = ""
    on_list: str = ""
    parent: str = ""  # its key
    times: Times = field(default_factory=Times)


Items = Iterator[Item | Why]
