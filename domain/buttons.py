"""What each button means, and the few bytes that stand for it on a platform.

Buttons stay in chats for years, so a form that was ever sent must go on parsing.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal, get_args

from domain.messages import READING, RESTORE, Button


class Press(ABC):
    @abstractmethod
    def parts(self) -> tuple[object, ...]:
        """The action, then its arguments."""

    def button(self, label: str) -> Button:
        action, *arguments = map(str, self.parts())
        return Button(action, label, ":".join(arguments))

    @property
    def action_name(self) -> str:
        return str(self.parts()[0])

    @property
    def data(self) -> str:
        return self.button("").data


@dataclass(frozen=True)
class Dismiss(Press):
    def parts(self) -> tuple[object, ...]:
        return ("dismiss",)


@dataclass(frozen=True)
class Undo(Press):
    step: int

    def parts(self) -> tuple[object, ...]:
        return "undo", self.step


@dataclass(frozen=True)
class ShowList(Press):
    action: Literal["list", "page"]
    view: str
    page: int = 1

    def parts(self) -> tuple[object, ...]:
        return self.action, self.view, self.page


@dataclass(frozen=True)
class OnChecklist(Press):
    """Shows a page of a group, after ticking an item off if one is given. The shopping list may have no head: 0."""

    head_id: int
    page: int = 1
    item_id: int = 0

    def parts(self) -> tuple[object, ...]:
        return "done" if self.item_id else "page", f"g{self.head_id}", self.page, self.item_id


@dataclass(frozen=True)
class SamePerson(Press):
    """The answer to whether a name that was heard is a known person's."""

    is_same: bool
    person_id: int
    heard: str

    def parts(self) -> tuple[object, ...]:
        return "same" if self.is_same else "other", self.person_id, self.heard


@dataclass(frozen=True)
class ConfirmAll(Press):
    action: Literal["cancel", "forget"]
    asked_at: datetime

    def parts(self) -> tuple[object, ...]:
        return self.action, "all", int(self.asked_at.timestamp())


@dataclass(frozen=True)
class AnswerPing(Press):
    action: Literal["done", "skip"]
    occurrence_id: int

    def parts(self) -> tuple[object, ...]:
        return self.action, self.occurrence_id


@dataclass(frozen=True)
class SnoozePing(Press):
    occurrence_id: int
    minutes: int

    def parts(self) -> tuple[object, ...]:
        return "snooze", self.occurrence_id, self.minutes


Later = Literal["hour", "tonight", "tomorrow"]


@dataclass(frozen=True)
class PutOff(Press):
    """One occurrence, or with none all that are open in the ping that was pressed."""

    later: Later
    occurrence_id: int | None = None

    def parts(self) -> tuple[object, ...]:
        return "snooze" if self.later == "hour" else self.later, self.occurrence_id or "all"


@dataclass(frozen=True)
class OnSlipped(Press):
    action: Literal["today", "clear"]

    def parts(self) -> tuple[object, ...]:
        return self.action, "slipped"


@dataclass(frozen=True)
class Setting(Press):
    """With no value, it shows the choices."""

    name: str
    value: str = ""
    is_on_page: bool = False  # of /settings, which is then redrawn

    def parts(self) -> tuple[object, ...]:
        return self.name, "page" if self.is_on_page else "set", self.value


MemoryAction = Literal["done", "skip", "cancel", "forget", "history", "place", "reuse", "detach", "decline"]


@dataclass(frozen=True)
class OnMemory(Press):
    action: MemoryAction
    memory_id: int

    def parts(self) -> tuple[object, ...]:
        # Done and Skip share their actions with a ping's, whose ids are occurrences'.
        return self.action, f"m{self.memory_id}" if self.action in ("done", "skip", "cancel") else self.memory_id


@dataclass(frozen=True)
class Move(Press):
    action: Literal["move", "instead"]
    memory_id: int
    to: datetime

    def parts(self) -> tuple[object, ...]:
        return self.action, self.memory_id, int(self.to.timestamp())


@dataclass(frozen=True)
class Pin(Press):
    """Puts a repeat on a zone's clock, or with no zone on the user's own."""

    memory_id: int
    zone: str = ""

    def parts(self) -> tuple[object, ...]:
        return "pin", self.memory_id, self.zone


@dataclass(frozen=True)
class Restore(Press):
    """Imports what a file held that had been forgotten."""

    token: int

    def parts(self) -> tuple[object, ...]:
        return RESTORE, self.token


@dataclass(frozen=True)
class Choose(Press):
    """One of the readings that wait in the open question."""

    action: str
    asked_at: datetime
    position: int

    def parts(self) -> tuple[object, ...]:
        return self.action, READING, int(self.asked_at.timestamp()), self.position


@dataclass(frozen=True)
class Accept(Press):
    """One of a note's proposals. With no position, those of all the lines that were imported with it."""

    note_id: int
    position: int | None = None

    def parts(self) -> tuple[object, ...]:
        return "accept", self.note_id, "all" if self.position is None else self.position


@dataclass(frozen=True)
class ShowUsers(Press):
    page: int

    def parts(self) -> tuple[object, ...]:
        return "users", self.page


@dataclass(frozen=True)
class RemoveUser(Press):
    """Asks first. The button under that question has the time at which it was asked."""

    user_id: int
    asked_at: datetime | None = None

    def parts(self) -> tuple[object, ...]:
        return "remove", self.user_id, *([int(self.asked_at.timestamp())] if self.asked_at else [])


@dataclass(frozen=True)
class SendLinkCode(Press):
    """Goes on with a link code, for a sender who has something of their own to share."""

    code: str

    def parts(self) -> tuple[object, ...]:
        return "link", "code", self.code


@dataclass(frozen=True)
class AnswerLink(Press):
    """The holder's answer to an app that has sent their link code."""

    is_accepted: bool
    token: int

    def parts(self) -> tuple[object, ...]:
        return "link" if self.is_accepted else "dismiss", "request", self.token


@dataclass(frozen=True)
class ForWhom(Press):
    """The answer to who is meant by the name in a reminder."""

    memory_id: int
    companion_id: int

    def parts(self) -> tuple[object, ...]:
        return "for", self.memory_id, self.companion_id


@dataclass(frozen=True)
class Disconnect(Press):
    companion_id: int

    def parts(self) -> tuple[object, ...]:
        return "disconnect", self.companion_id


def _moment(seconds: str) -> datetime:
    return datetime.fromtimestamp(int(seconds), UTC)


_ID, _TIME = r"(\d{1,19})", r"(\d{1,10})"
_FORMS: dict[str, Callable[..., Press]] = {
    "dismiss:?": Dismiss,
    f"undo:{_ID}": lambda step: Undo(int(step)),
    f"(list|page):([a-z]+):{_ID}": lambda action, view, page: ShowList(action, view, int(page)),
    f"(?:done|page):g{_ID}:{_ID}:{_ID}": lambda head, page, item: OnChecklist(int(head), int(page), int(item)),
    f"(same|other):{_ID}:(.+)": lambda action, key, heard: SamePerson(action == "same", int(key), heard),
    f"(cancel|forget):all:{_TIME}": lambda action, at: ConfirmAll(action, _moment(at)),
    f"(done|skip):{_ID}": lambda action, key: AnswerPing(action, int(key)),
    f"snooze:{_ID}:{_ID}": lambda key, minutes: SnoozePing(int(key), int(minutes)),
    "snooze:all": lambda: PutOff("hour"),
    f"(tonight|tomorrow):(?:{_ID}|all)": lambda later, key: PutOff(later, int(key) if key else None),
    "(today|clear):slipped": OnSlipped,
    "([a-z]+):(set|page):([a-z0-9-]*)": lambda name, where, value: Setting(name, value, where == "page"),
    f"({'|'.join(get_args(MemoryAction))}):m?{_ID}": lambda action, key: OnMemory(action, int(key)),
    f"for:{_ID}:{_ID}": lambda key, whom: ForWhom(int(key), int(whom)),
    f"disconnect:{_ID}": lambda key: Disconnect(int(key)),
    f"(move|instead):{_ID}:{_TIME}": lambda action, key, to: Move(action, int(key), _moment(to)),
    f"([a-z]+):{READING}:{_TIME}:{_ID}": lambda action, at, position: Choose(action, _moment(at), int(position)),
    f"accept:{_ID}:(?:{_ID}|all)": lambda key, at: Accept(int(key), int(at) if at else None),
    f"pin:{_ID}:(.*)": lambda key, zone: Pin(int(key), zone),
    f"{RESTORE}:{_ID}": lambda token: Restore(int(token)),
    f"users:{_ID}": lambda page: ShowUsers(int(page)),
    f"remove:{_ID}(?::{_TIME})?": lambda key, at: RemoveUser(int(key), _moment(at) if at else None),
    "link:code:([0-9a-f]+)": SendLinkCode,
    f"(link|dismiss):request:{_ID}": lambda action, token: AnswerLink(action == "link", int(token)),
}


def parse(data: str) -> Press | None:
    """None for what no button of Kept's carries."""
    for form, make in _FORMS.items():
        if match := re.fullmatch(form, data, re.ASCII):
            return make(*match.groups())
    return None
