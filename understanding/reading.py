"""What a reader makes of a message. Both readers give these values, and `checks` decides what to believe."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from zoneinfo import ZoneInfo

from domain.memory import Memory, MemoryType, Nag, TriggerKind, Urgency
from understanding.when.phrase import When

MOST_ITEMS = 20


class Act(StrEnum):
    STORE = "store"
    QUERY = "query"
    DONE = "done"
    CANCEL = "cancel"
    REVISE = "revise"
    SNOOZE = "snooze"
    EVENT = "event"
    NONE = "none"
    # Finer kinds of the eight above.
    SKIP = "skip"
    FORGET = "forget"
    UNDO = "undo"
    NAME_PLACE = "name_place"
    SET_LANGUAGE = "set_language"
    ACKNOWLEDGE = "acknowledge"

    @property
    def broadly(self) -> "Act":
        return {
            Act.SKIP: Act.CANCEL,
            Act.FORGET: Act.CANCEL,
            Act.UNDO: Act.REVISE,
            Act.NAME_PLACE: Act.EVENT,
            Act.SET_LANGUAGE: Act.NONE,
            Act.ACKNOWLEDGE: Act.NONE,
        }.get(self, self)


@dataclass(frozen=True, kw_only=True)
class Cue:
    """A place, person or activity: the trigger of a thing to store, or what an event reports."""

    kind: TriggerKind
    words: str
    leaving: bool = False
    delay: timedelta = timedelta()


@dataclass(frozen=True, kw_only=True)
class Item:
    """One thing in a message."""

    act: Act
    quote: str
    text: str = ""  # to store: the display text; else the words that name what is meant
    when: When | None = None
    cues: tuple[Cue, ...] = ()

    type: MemoryType = MemoryType.KNOWLEDGE
    emoji: str = ""
    people: tuple[str, ...] = ()
    urgency: Urgency = Urgency.NORMAL
    waiting: bool = False
    is_blank: bool = False  # "remind me at 4" does not say of what
    nag: Nag | None = None
    subject: str = ""
    attribute: str = ""
    confidence: float = 1.0

    numbers: tuple[int, ...] = ()  # the memories meant, by their numbers
    ordinal: int | None = None  # "the first one" of those last shown; -1 is the last
    everything: bool = False  # "cancel all of tomorrow's"
    shifts: bool = False  # "push it back an hour" counts from its time, not from now
    new_text: str = ""
    replaced_text: str = ""  # with `new_text`: "not Ida, Ada"
    new_value: str = ""  # "I meant 4401", which may mend a number in a fact
    otherwise: "Item | None" = None  # what the words are if no memory fits them


@dataclass(frozen=True, kw_only=True)
class Reading:
    items: tuple[Item, ...]
    reader: str
    model_withheld: bool = False  # there is one, but this user has had their day's share of it
    model_failed: bool = False

    @property
    def act(self) -> Act:
        acts = (item.act.broadly for item in self.items)
        return next((act for act in acts if act is not Act.NONE), Act.NONE)


@dataclass(frozen=True, kw_only=True)
class Utterance:
    text: str
    said_at: datetime
    zone: ZoneInfo
    key: str = ""
    shown: tuple[Memory, ...] = ()  # the few memories that a model may see and point at
    recent: tuple[int, ...] = ()  # the numbers of those in Kept's last message, in order
