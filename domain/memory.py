"""A memory, with its triggers, its evidence and the firing that still waits for an answer."""

from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from enum import StrEnum
from hashlib import sha256

from domain.recurrence import Repeat


class MemoryType(StrEnum):
    ACTION = "ACTION"
    KNOWLEDGE = "KNOWLEDGE"
    INTENT = "INTENT"
    RECURRING = "RECURRING"
    THOUGHT = "THOUGHT"


TASK_TYPES = frozenset({MemoryType.ACTION, MemoryType.RECURRING, MemoryType.INTENT})
ALL_TYPES = frozenset(MemoryType)


class Status(StrEnum):
    ACTIVE = "active"
    DONE = "done"
    DORMANT = "dormant"
    ARCHIVED = "archived"
    PAUSED = "paused"


ALL_STATUSES = frozenset(Status)
LIVE = (Status.ACTIVE, Status.DORMANT)
RECALLABLE = ALL_STATUSES - {Status.PAUSED}


class Urgency(StrEnum):
    URGENT = "urgent"
    NORMAL = "normal"
    NO_RUSH = "no_rush"


class Sort(StrEnum):
    """Of what rings."""

    TASK = "task"  # it stays until it is done
    DEADLINE = "deadline"  # a task that rings ahead of its time
    COURSE = "course"  # a repeat that is meant to end
    EVENT = "event"  # it passes by itself, and takes up its time
    ALARM = "alarm"  # it passes by itself


class Grouping(StrEnum):
    LIST = "list"
    PROJECT = "project"


class TriggerKind(StrEnum):
    TIME = "time"
    LOCATION = "location"
    PERSON = "person"
    SEQUENCE = "sequence"


class Reason(StrEnum):
    """Why a ping is due, as far as quiet hours care."""

    NAMED = "named"  # a clock time, delay or snooze that the user chose
    PROMPTED = "prompted"  # set off by the user's own message
    CROSSING = "crossing"  # an arrival or departure that they asked for
    GUESSED = "guessed"  # a place that Kept guessed
    CHOSEN = "chosen"  # a time that Kept chose, or an interval repeat
    NAG = "nag"


@dataclass(frozen=True, kw_only=True)
class Tie:
    """A step's time, counted from its project's."""

    minutes: int = 0  # later; whole days name a day, and no time in it
    at: time | None = None


@dataclass(frozen=True, kw_only=True)
class Booking:
    """One occurrence of an event in a calendar that the user follows."""

    key: str  # the same when it moves
    title: str
    starts_at: datetime
    ends_at: datetime
    is_all_day: bool = False
    people: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Trigger:
    kind: TriggerKind
    id: int = 0  # 0 until stored
    next_at: datetime | None = None
    repeat: Repeat | None = None  # on a place, person or event: the days on which it counts
    event_at: datetime | None = None  # what a one-off lead time runs ahead of
    lead: timedelta | None = None  # by how much; it outlasts the firing, so the warning moves with its event
    ends_at: datetime | None = None
    tie: Tie | None = None
    zone: str | None = None  # set when the user named one: a repeat then stays on that clock
    named: bool = False  # the user gave the clock time or delay
    implied: bool = False  # Kept added it
    words: str = ""  # the place, person or activity, as the user put it
    leaving: bool = False
    on_day: date | None = None  # a place, person or event does not count before this day
    follows: int | None = None  # the id of the memory that comes first
    delay: timedelta = timedelta()
    armed: bool = True  # a one-off follower is spent once it has fired
    is_placed: bool = False  # Kept knows where the place is
    fired_at: datetime | None = None  # for the kinds that do not run on the clock
    held_at: datetime | None = None  # what `next_at` was when its memory was paused
    there_at: datetime | None = None  # when the user was known to be at the place; cleared when they leave
    booking: Booking | None = None  # the event that its time comes from, as it stood then


class Outcome(StrEnum):
    OPEN = "open"
    DONE = "done"
    SKIPPED = "skipped"
    PASSED = "passed"  # overtaken by a later firing, a new time or a cancellation


@dataclass(frozen=True, kw_only=True)
class Occurrence:
    """One firing. Done, Snooze, Skip and nagging act on it, never on the series."""

    id: int
    memory_id: int
    due_at: datetime
    trigger_id: int | None = None
    outcome: Outcome = Outcome.OPEN
    pinged_at: datetime | None = None
    again_at: datetime | None = None
    snoozed: bool = False  # `again_at` is the user's choice, not a nag
    nags: int = 0
    answered_at: datetime | None = None
    by: str = ""  # the member of a room who answered it


@dataclass(frozen=True, kw_only=True)
class Nag:
    every: timedelta = timedelta(minutes=30)
    limit: int = 6


@dataclass(frozen=True, kw_only=True)
class Evidence:
    message_key: str
    quote: str
    said_at: datetime


@dataclass(frozen=True, kw_only=True)
class Original:
    reference: str  # the platform's name for the file
    is_photo: bool = False


@dataclass(frozen=True, kw_only=True)
class Attachment:
    """Where the photo or file is: Kept points at the message and holds no copy."""

    platform: str
    chat: str
    message_id: str
    originals: tuple[Original, ...] | None = None

    def is_in(self, platform: str, chat: str) -> bool:
        return (self.platform, self.chat) == (platform, chat)


@dataclass(frozen=True, kw_only=True)
class Proposal:
    """A reminder that someone else's words suggest. It is not set until the user accepts it."""

    label: str
    triggers: tuple[Trigger, ...] = ()
    sort: Sort = Sort.TASK


class Side(StrEnum):
    MEMBER = "member"  # it mentions them, in a room
    SENT = "sent"  # their copy rings, and this does not
    RECEIVED = "received"  # it is that copy
    UNSENT = "unsent"  # Kept cannot reach them, so it rings for whoever said it


@dataclass(frozen=True, kw_only=True)
class HearBack:
    when_done: bool = False
    unanswered_for: timedelta | None = None


@dataclass(frozen=True, kw_only=True)
class Party:
    """Whom a reminder is for or, if it was received, from."""

    side: Side
    name: str
    who: str = ""  # a companion's; empty while it is not known
    hear_back: HearBack | None = None


SCANNED = "scan"  # as a memory's reader: its words are those of a picture, a document or a forward


@dataclass(frozen=True, kw_only=True)
class Memory:
    type: MemoryType
    text: str
    evidence: tuple[Evidence, ...]  # oldest first
    id: int = 0  # 0 until stored
    number: int | None = None
    uid: str = ""  # random, and the same in every account that it is imported into
    status: Status = Status.ACTIVE
    emoji: str = ""
    people: tuple[str, ...] = ()
    triggers: tuple[Trigger, ...] = ()
    urgency: Urgency = Urgency.NORMAL
    sort: Sort = Sort.TASK
    waiting: bool = False
    is_meeting: bool = False  # with its people: when it rings, so does what waits on them
    nag: Nag | None = None
    subject: str = ""
    attribute: str = ""
    valid_until: datetime | None = None  # a fact holds until it expires, or a later value is said
    replaced_by: int | None = None  # the id of the memory with that later value
    fulfilled_by: int | None = None  # the id of the episode in which this wish or thought came true
    gathers: Grouping | None = None  # it is the head of a group, and its text is the group's name
    part_of: int | None = None  # the id of that head
    came_along_at: datetime | None = None  # when this THOUGHT was last shown under a ping
    paused_until: datetime | None = None
    attachment: Attachment | None = None
    proposals: tuple[Proposal, ...] = ()
    party: Party | None = None
    done_by: str = ""  # the member of a room who finished it
    topic: str | None = None  # the thread of a room that it was said in
    reader: str = ""
    confidence: float = 1.0
    open: Occurrence | None = None

    @property
    def quote(self) -> str:
        return self.evidence[-1].quote

    @property
    def erasure_keys(self) -> set[str]:
        """What is remembered once it is forgotten, so that no edit or import brings it back unasked."""
        return {said.message_key for said in self.evidence} | (
            {self.uid} if self.uid.startswith(_LINE) and len(self.uid) <= 32 else set()
        )

    @property
    def all_words(self) -> str:
        return " ".join([self.text, *self.people, *(said.quote for said in self.evidence)])

    @property
    def said_at(self) -> datetime:
        return self.evidence[-1].said_at

    @property
    def side(self) -> Side | None:
        return self.party.side if self.party else None

    @property
    def is_live(self) -> bool:
        return self.status in LIVE

    @property
    def repeats(self) -> bool:
        return self.type is MemoryType.RECURRING

    @property
    def passes(self) -> bool:
        return self.sort in (Sort.EVENT, Sort.ALARM)

    @property
    def conditions(self) -> tuple[Trigger, ...]:
        """The places, people and events that the user asked it to wait on."""
        return tuple(each for each in self.triggers if each.kind is not TriggerKind.TIME and not each.implied)

    @property
    def is_only_listed(self) -> bool:
        """It is a group, or in one, and no reminder besides."""
        return bool(self.gathers or self.part_of) and not (self.clock or self.conditions)

    @property
    def people_awaited(self) -> tuple[str, ...]:
        return tuple(each.words for each in self.conditions if each.kind is TriggerKind.PERSON)

    @property
    def clock(self) -> Trigger | None:
        """The time trigger that fires soonest, or failing that one that has fired."""
        timed = [trigger for trigger in self.triggers if trigger.kind is TriggerKind.TIME]
        coming = [(trigger.next_at, index) for index, trigger in enumerate(timed) if trigger.next_at]
        return timed[min(coming)[1]] if coming else next(iter(timed), None)

    @property
    def next_at(self) -> datetime | None:
        moments = [trigger.next_at for trigger in self.triggers] + [self.open.again_at if self.open else None]
        return min(filter(None, moments), default=None)

    def with_trigger(self, old: Trigger, new: Trigger) -> "Memory":
        return replace(self, triggers=tuple(new if trigger is old else trigger for trigger in self.triggers))


_LINE = "line-"


def uid_of_line(user_id: int, line: str) -> str:
    """The same in each file that holds the line."""
    return _LINE + sha256(f"{user_id}\n{line}".encode()).hexdigest()[:16]
