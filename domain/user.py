"""An account, which is one person's or one room's, the addresses that lead to it, and where the talk stands."""

from dataclasses import dataclass, field
from datetime import date, datetime
from enum import StrEnum
from zoneinfo import ZoneInfo

from domain.geofence import Watched, Whereabouts
from domain.habits import Habits
from domain.quiet_hours import QuietHours


class Language(StrEnum):
    ENGLISH = "en"
    CHINESE = "zh"


@dataclass(frozen=True, kw_only=True)
class Address:
    platform: str
    chat: str


class Standing(StrEnum):
    IN = "in"
    REMOVED = "removed"  # by the owner, until they are invited again
    DELISTED = "delisted"  # taken off the operator's list, until they are on it again or invited
    LEFT = "left"  # a room that Kept was taken out of


@dataclass(frozen=True, kw_only=True)
class Room:
    """A group chat. In the code a group is a list or a project."""

    adder: str  # the admitted user who answers for it, as the platform knows them
    title: str = ""


@dataclass(frozen=True, kw_only=True)
class LinkRequest:
    """An app that has sent this account's link code, and waits for the holder's button."""

    token: int
    address: Address
    sender: str
    expires_at: datetime


class Asked(StrEnum):
    ZONE = "zone"
    WHEN = "when"
    WHAT = "what"
    END = "end"
    WHICH = "which"
    WHO = "who"
    CONFIRM = "confirm"
    PLACE_NAME = "place_name"
    RESTORE = "restore"
    NOTHING = "nothing"  # but another reading is on offer


@dataclass(frozen=True, kw_only=True)
class Question:
    """What Kept last asked. It lasts until Kept's next reply, or until anything is forgotten."""

    about: Asked
    asked_at: datetime
    memory_ids: tuple[int, ...] = ()
    presses: tuple[str, ...] = ()  # the button that each typed answer stands for
    file: str | None = None  # the channel's reference to the export that it is about
    choices: tuple[str, ...] = ()  # the readings on offer, written out


@dataclass(frozen=True, kw_only=True)
class Dialogue:
    """The hot tier: what "that one" and a bare answer refer to."""

    focus: tuple[int, ...] = ()  # the memories last shown, in order
    focus_at: datetime | None = None
    pinged: tuple[int, ...] = ()  # the memories in the last ping
    pinged_at: datetime | None = None
    question: Question | None = None

    @property
    def ping_came_last(self) -> bool:
        return bool(self.pinged_at and (not self.focus_at or self.pinged_at > self.focus_at))

    @property
    def last_shown(self) -> tuple[int, ...]:
        return self.pinged if self.ping_came_last else self.focus


@dataclass(frozen=True, kw_only=True)
class User:
    id: int
    zone_name: str
    address: Address  # the app last used, where pings go
    name: str = ""  # as those who are connected to them see it
    room: Room | None = None
    zone_chosen: bool = False
    language: Language = Language.ENGLISH
    language_fixed: bool = False
    traditional: bool = False
    quiet: QuietHours = field(default_factory=QuietHours)
    habits: Habits = field(default_factory=Habits)
    brief_at: datetime | None = None  # the next
    knows_of_brief: bool = False
    knows_day_first: bool = False  # the order of dates as they last heard of it
    awaits_zone: bool = False  # Kept has asked for their city, and takes it whenever it comes
    is_owner: bool = False
    is_private: bool = False
    knows_reader_is_coming: bool = False
    dialogue: Dialogue = field(default_factory=Dialogue)
    whereabouts: Whereabouts = field(default_factory=Whereabouts)
    sharing_until: datetime | None = None  # when their live location runs out
    places_version: int = 0
    last_number: int = 0
    model_day: date | None = None  # in UTC
    model_reads: int = 0  # messages that a language model read on that day
    revision: int = 0  # raised by every change to their memories
    linked_revision: int = 0  # the one from which their links were derived
    linked_up_to: int = 0  # the number of the last memory that the language model was asked to link
    erasures: int = 0  # raised by forgetting, which a cache cannot learn of from the rows that remain
    joined_at: datetime | None = None
    standing: Standing = Standing.IN
    holder: str | None = None  # among linked identities, the one whose memories these are: "telegram:123"
    owned_through: str | None = None  # and the one that became the owner
    link_request: LinkRequest | None = None
    watched: Watched = field(default_factory=Watched)

    @property
    def is_out(self) -> bool:
        return self.standing is not Standing.IN

    def is_quiet_at(self, moment: datetime) -> bool:
        return self.quiet.hold(moment.astimezone(self.zone).time())

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.zone_name)
