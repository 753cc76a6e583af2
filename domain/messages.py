"""What crosses the boundary between Kept and a chat platform, in no platform's terms."""

import zlib
from base64 import b64decode, b64encode
from dataclasses import dataclass, replace
from datetime import datetime
from hashlib import sha256

from domain.memory import Original
from domain.user import Address

LARGEST_BYTES = 20 * 2**20  # of a voice note or a file; a Telegram bot can fetch no more
# The buttons whose work is slow: one imports a file, and the others may search.
RESTORE, READING, HISTORY = "restore", "reading", "history"


@dataclass(frozen=True, kw_only=True)
class Voice:
    reference: str  # whatever the channel needs to fetch the bytes
    seconds: float | None = None
    size: int | None = None


@dataclass(frozen=True, kw_only=True)
class Upload:
    reference: str
    name: str
    size: int | None = None
    is_photo: bool = False  # rather than a file, which may be a picture too


@dataclass(frozen=True, kw_only=True)
class Document:
    name: str
    text: str
    is_packed: bool = False  # while it waits in the outbox, where megabytes would hold the database

    def packed(self) -> "Document":
        return replace(self, text=b64encode(zlib.compress(self.text.encode(), 1)).decode(), is_packed=True)

    def unpacked(self) -> "Document":
        return replace(self, text=zlib.decompress(b64decode(self.text)).decode(), is_packed=False)


@dataclass(frozen=True, kw_only=True)
class Location:
    lat: float
    lon: float
    accuracy: float | None = None
    title: str | None = None  # a venue
    live: bool = False
    live_until: datetime | None = None
    ended: bool = False  # the last fix of a live share
    crossed: int | None = None  # the id of a place whose edge the phone itself saw crossed
    is_leaving: bool = False


@dataclass(frozen=True, kw_only=True)
class Member:
    """Of a room, as its platform shows them."""

    sender: str
    name: str = ""
    handle: str = ""


@dataclass(frozen=True, kw_only=True)
class Quoted:
    """Someone's message, to which a member replied in addressing Kept."""

    by: Member
    text: str = ""
    uploads: tuple[Upload, ...] = ()


@dataclass(frozen=True, kw_only=True)
class InRoom:
    title: str = ""
    topic: str | None = None
    mentions: tuple[Member, ...] = ()
    quoted: Quoted | None = None
    is_addressed: bool = True  # else it counts only if what it replies to is Kept's
    was: str | None = None  # the chat's id until now


@dataclass(frozen=True, kw_only=True)
class Incoming:
    address: Address
    sender: str
    message_id: str  # for a press, the message that carries the button
    sent_at: datetime
    event_id: str = ""  # tells apart the edits of one message, and the presses on it
    locale: str = ""
    text: str = ""
    voice: Voice | None = None
    file: Upload | None = None
    location: Location | None = None
    contact: str | None = None
    has_attachment: bool = False
    caption_of: str | None = None  # the message that holds the attachment, if this one does not
    forwarded_from: str | None = None
    reply_to: str | None = None
    edited: bool = False
    recalled: bool = False  # the user took the message back. Only its chat may be known, not its sender
    press: str | None = None
    blocked: bool | None = None  # the user shut the bot out, or let it back; in a room, removed or added it
    photos: tuple[Upload, ...] = ()
    album: str | None = None  # the same in each of the messages that were sent as one
    name: str = ""  # the sender's
    handle: str = ""
    room: InRoom | None = None

    def key_of(self, message_id: str, event_id: str = "") -> str:
        """A content-free name for a message in this chat."""
        parts = (self.address.platform, self.address.chat, message_id, event_id)
        return sha256("\n".join(parts).encode()).hexdigest()[:32]

    @property
    def sender_name(self) -> str:
        """As KEPT_ALLOWED_USERS has it."""
        return f"{self.address.platform}:{self.sender}"

    @property
    def message_key(self) -> str:
        return self.key_of(self.message_id)

    @property
    def event_key(self) -> str:
        return self.key_of(self.message_id, self.event_id)

    @property
    def uploads(self) -> tuple[Upload, ...]:
        return (*self.photos, *filter(None, [self.file]))

    @property
    def is_live_fix(self) -> bool:
        return self.location is not None and (self.location.live or self.location.ended)

    @property
    def is_quick(self) -> bool:
        """Presses and live fixes do not wait behind a slow message."""
        is_slow = (
            self.press is None or self.press.startswith((f"{RESTORE}:", f"{HISTORY}:")) or f":{READING}:" in self.press
        )
        return self.is_live_fix or not is_slow


@dataclass(frozen=True)
class Button:
    action: str
    label: str
    argument: str = ""

    @property
    def data(self) -> str:
        return f"{self.action}:{self.argument}"


@dataclass(frozen=True, kw_only=True)
class Outgoing:
    """Always plain text: no channel may read it as markup."""

    text: str
    buttons: tuple[tuple[Button, ...], ...] = ()
    file: Document | None = None
    is_digest: bool = False  # it draws on more memories than it lists, so any forgetting withdraws it
    is_ping: bool = False
    is_brief: bool = False
    silent: bool = False
    replaces: str | None = None  # the platform's id of a message to edit
    reply_to: str | None = None
    cause: str | None = None  # the platform's id of the message that led to this one
    memory_ids: tuple[int, ...] = ()
    related_ids: tuple[int, ...] = ()
    originals: tuple[Original, ...] = ()  # those of the message replied to, for a platform that can show them again
    topic: str | None = None
    mentions: tuple[Member, ...] = ()  # each name is in the text
    leaves: bool = False  # the room, once this is said


class ChannelError(Exception):
    """Every channel turns its platform's errors into those below. Their text holds no secret."""


class RetryAfter(ChannelError):
    def __init__(self, seconds: float) -> None:
        super().__init__(f"rate limited for {seconds:g} s")
        self.seconds = seconds


class QuotaSpent(RetryAfter):
    """The platform takes no more from this bot until its quota is renewed or raised."""

    def __init__(self, seconds: float) -> None:
        super().__init__(seconds)
        self.args = ("the platform's quota is spent",)


class TryAgain(ChannelError):
    """The outcome is unknown, or the trouble will pass."""


class Refused(ChannelError):
    """This request will never work."""


class GoneForGood(ChannelError):
    """The user blocked the bot, or left."""


class Moved(ChannelError):
    """The room has a new id."""

    def __init__(self, chat: str) -> None:
        super().__init__("the chat has a new id")
        self.chat = chat
