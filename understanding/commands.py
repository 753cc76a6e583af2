"""What a message asks for. Both readers, slash commands and buttons make these, and handlers see nothing else of it.

The language model's schema is generated from these types, less the fields that are made with `internal`.
"""

from dataclasses import dataclass, field
from datetime import time, timedelta
from enum import StrEnum, auto
from typing import Annotated, Any, Literal

from domain.memory import Grouping, HearBack, MemoryType, Nag, Sort, Tie, TriggerKind, Urgency
from domain.quiet_hours import QuietHours
from domain.user import Language
from understanding.when.period import Period
from understanding.when.phrase import When

MOST_COMMANDS, MOST_LINES = 20, 100  # a pasted text may have a command for each line
PREVIOUS = 0  # as a memory's number: the one just before, in this message or the last

Day = Annotated[When, "day"]
ConditionKind = Annotated[TriggerKind, "not time"]
Schedules = tuple[When, ...]
Numbers = tuple[int, ...]
Switch = Literal["on", "off"] | time


def internal(default: Any) -> Any:
    """A field that only Kept's own code may fill in."""
    return field(default=default, metadata={"internal": True})


@dataclass(frozen=True, kw_only=True)
class Condition:
    """A place, person or activity to wait on."""

    kind: ConditionKind
    words: str
    leaving: bool = False
    delay: timedelta = timedelta()
    follows: int | None = None  # the number of the memory that is this activity


@dataclass(frozen=True, kw_only=True)
class Selection:
    """The reminders that are due in a period, or overdue, or with neither all of them."""

    period: Period | None = None
    overdue: bool = False
    sparing: Numbers = ()
    group: str = ""  # in place of the reminders, what is open on the list or project of this name
    means_one: bool = internal(False)  # "tomorrow's one": if there are several, Kept asks


@dataclass(frozen=True)
class Search:
    """For a memory that the reader was not shown."""

    words: str


Targets = Numbers | Selection | Search


@dataclass(frozen=True, kw_only=True)
class Group:
    """A list or project: by a name, by the number of its head or goal, or with neither the one last spoken of."""

    name: str = ""
    number: int | None = None
    when: Schedules = internal(())  # its date, should it have to be started


class Nature(StrEnum):
    OWN = auto()
    MEETING = auto()  # with its people: when it rings, so does what waits on them
    WAITING = auto()  # in someone else's hands


@dataclass(frozen=True, kw_only=True)
class Fact:
    subject: str = ""
    attribute: str = ""
    replaces: Numbers = ()
    affects: Numbers = ()  # the reminders that it may have put out of date
    holds_until: Day | None = None
    same_person: tuple[str, ...] = ()  # names that it says are one person's
    comes_round: Day | None = None  # each year, as a birthday does
    runs_out: Day | None = None  # and is to be renewed


@dataclass(frozen=True, kw_only=True)
class Recipient:
    name: str  # as written
    hear_back: HearBack | None = None
    is_the_speaker: bool = internal(False)  # "remind me", in a room


@dataclass(frozen=True, kw_only=True)
class Said:
    quote: str = ""


@dataclass(frozen=True, kw_only=True)
class Keep(Said):
    type: MemoryType
    label: str = ""  # empty for "remind me at 4", which does not say of what
    emoji: str = ""
    when: Schedules = ()
    conditions: tuple[Condition, ...] = ()
    people: tuple[str, ...] = ()
    urgency: Urgency = Urgency.NORMAL
    nature: Nature = Nature.OWN
    sort: Sort = Sort.TASK
    nag: Nag | None = None
    fact: Fact | None = None
    part_of: Group | None = None
    tie: Tie | None = None
    to: tuple[Recipient, ...] = ()
    confidence: float = internal(1.0)
    unread: str = internal("")  # time-like words that are not in `when`
    only_rewords: bool = internal(False)  # it is an edit that leaves the message's triggers as they were


@dataclass(frozen=True, kw_only=True)
class Gather(Said):
    """Puts things that have no time of their own into a group, which it starts if need be."""

    kind: Grouping = Grouping.LIST
    group: Group = Group()
    items: tuple[str, ...] = ()
    when: Schedules = ()  # a project's date


@dataclass(frozen=True, kw_only=True)
class Reuse(Said):
    group: Group = Group()


@dataclass(frozen=True, kw_only=True)
class Change(Said):
    targets: Targets = ()
    otherwise: Keep | None = internal(None)  # what the words are if no memory fits them


class Scope(StrEnum):
    SERIES = auto()
    OCCURRENCE = auto()


@dataclass(frozen=True, kw_only=True)
class Reschedule(Change):
    """What `when` leaves unsaid stays as it was."""

    when: Schedules = ()
    by: timedelta | None = None
    conditions: tuple[Condition, ...] = ()
    scope: Scope = Scope.SERIES
    occurrence: Day | None = None  # which of its times moves, if it is not the next
    label: str = ""
    unread: str = internal("")


@dataclass(frozen=True, kw_only=True)
class Snooze(Change):
    when: Schedules = ()
    unread: str = internal("")


@dataclass(frozen=True, kw_only=True)
class Complete(Change):
    remaining: str = ""  # the label of what is left, if only a part is done
    done_on: Day | None = None  # if it was on an earlier day
    episode: str = ""  # what they tell of having done, which is kept if it fulfils a wish or a thought
    is_named: bool = internal(True)  # a bare "done" cannot mean a firing that is still to come


@dataclass(frozen=True, kw_only=True)
class Skip(Change):
    days: tuple[Period, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Cancel(Change):
    remaining: str = ""
    only_in: Period | None = internal(None)  # picked by their day, repeats lose only that day
    only_what_rang: bool = internal(False)  # and picked as overdue, only that time
    is_confirmed: bool = internal(False)


@dataclass(frozen=True, kw_only=True)
class Forget(Change):
    is_confirmed: bool = internal(False)


@dataclass(frozen=True, kw_only=True)
class Pause(Change):
    since: Day | None = None  # if it begins on a later day
    until: Day | None = None  # the day on which it rings again


@dataclass(frozen=True, kw_only=True)
class Resume(Change):
    on: Day | None = None  # if not at once


@dataclass(frozen=True, kw_only=True)
class Amend(Change):
    label: str = ""
    urgency: Urgency | None = None
    nag: Nag | None = None  # a limit of 0 ends it
    until: Day | None = None
    times_left: int | None = None
    warn: tuple[timedelta, ...] = ()
    add_when: Schedules = ()
    add_conditions: tuple[Condition, ...] = ()
    remove: tuple[TriggerKind, ...] = ()
    hear_back: HearBack | None = None


@dataclass(frozen=True, kw_only=True)
class Report(Said):
    kind: ConditionKind
    words: str
    leaving: bool = False
    sets_off: Numbers = ()


class Seeks(StrEnum):
    FACT = auto()
    EARLIER = auto()  # a fact's earlier value
    HISTORY = auto()
    READINGS = auto()
    AGENDA = auto()
    OVERDUE = auto()
    WAITING = auto()
    GROUP = auto()  # what is on a list, or left of a project
    CHOICE = auto()  # an open question, which a wish may answer
    WISHES = auto()
    THOUGHTS = auto()
    SAID = auto()
    SETTINGS = auto()
    HELP = auto()


@dataclass(frozen=True, kw_only=True)
class Ask(Said):
    kind: Seeks = Seeks.FACT
    topic: str = ""
    period: Period | None = None
    answers: Numbers = ()
    leans_to: Numbers = internal(())  # what may answer it, if the search finds nothing better
    ruled_out: Numbers = internal(())  # what the reader saw, and found to be no answer


class DateOrder(StrEnum):
    DAY_FIRST = auto()
    MONTH_FIRST = auto()


@dataclass(frozen=True, kw_only=True)
class Set(Said):
    zone: str = ""
    quiet: QuietHours | None = None
    language: Language | None = None
    default_hour: time | None = None
    brief: Switch | None = None
    evening_brief: Switch | None = None
    twelve_hours: bool | None = None
    date_order: DateOrder | None = None
    place_here: str = ""  # a name for the last position


@dataclass(frozen=True, kw_only=True)
class Answer(Said):
    """To Kept's open question: one of its choices, counted from 1, or 0 for none of them."""

    choice: int


@dataclass(frozen=True, kw_only=True)
class Undo(Said):
    pass


class Lack(StrEnum):
    OUTSIDE = auto()  # music, weather, the web, general knowledge
    CONTACT = auto()  # calling or writing to someone else
    FEATURE = auto()


@dataclass(frozen=True, kw_only=True)
class Cannot(Said):
    lacks: Lack = Lack.OUTSIDE


@dataclass(frozen=True, kw_only=True)
class Nothing(Said):
    still_open: Numbers = ()  # the tasks that it says are not done yet
    is_acknowledgement: bool = internal(False)


Choice = (
    Keep
    | Gather
    | Reschedule
    | Snooze
    | Complete
    | Skip
    | Cancel
    | Forget
    | Pause
    | Resume
    | Amend
    | Report
    | Ask
    | Nothing
)


@dataclass(frozen=True, kw_only=True)
class Unsure(Said):
    """The likeliest reading comes first. With none, the user has said only that something is wrong."""

    readings: tuple[Choice, ...] = ()
    likely: bool = False  # the first is carried out, and the others offered in its place


Command = Choice | Reuse | Set | Answer | Undo | Cannot | Unsure


def note(text: str) -> Keep:
    """KNOWLEDGE with no subject, which nothing replaces."""
    return Keep(quote=text, type=MemoryType.KNOWLEDGE, label=text)
