"""What a reader makes of a message, and all that handlers know of readers."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from domain.links import Link
from domain.memory import Memory
from understanding import commands
from understanding.commands import Command, Pause, Set, Unsure
from understanding.documents.finding import Entry
from understanding.documents.scanner import Scan
from understanding.situation import Situation

BUILT_IN = "built-in"
# As `kept parse` prints them.
_ACTS: dict[type, str] = {
    commands.Keep: "store",
    commands.Gather: "store",
    commands.Ask: "query",
    commands.Complete: "done",
    commands.Snooze: "snooze",
    commands.Report: "event",
    **dict.fromkeys((commands.Cancel, commands.Skip, commands.Forget, commands.Pause), "cancel"),
    **dict.fromkeys(
        (commands.Reschedule, commands.Amend, commands.Resume, commands.Reuse, commands.Undo, Unsure), "revise"
    ),
}


def _act_of(command: Command) -> str | None:
    if isinstance(command, Set) and command.place_here:
        return "event"
    return "snooze" if isinstance(command, commands.Reschedule) and command.by else _ACTS.get(type(command))


@dataclass(frozen=True, kw_only=True)
class Reading:
    commands: tuple[Command, ...]
    reader: str
    model_withheld: bool = False  # there is one, but this user has had their day's share of it
    model_failed: bool = False
    is_provisional: bool = False  # the trained reader has not arrived yet

    @property
    def likeliest(self) -> list[Command]:
        return [each.readings[0] if isinstance(each, Unsure) and each.readings else each for each in self.commands]

    @property
    def settled(self) -> list[Command]:
        """With the offers of other readings taken off. What was to be asked about stays a question."""
        return [
            first if not isinstance(each, Unsure) or each.likely else each
            for each, first in zip(self.commands, self.likeliest, strict=True)
        ]

    @property
    def act(self) -> str:
        return next(filter(None, map(_act_of, self.likeliest)), "none")


class Reader(Protocol):
    @property
    def usage(self) -> Counter[str]:
        """The calls and tokens that a language model has been asked for."""

    @property
    def model_trouble(self) -> str | None:
        """Why the language model refuses, if only the operator can mend it."""

    async def read(self, situation: Situation, *, built_in_only: bool = False) -> Reading: ...

    @property
    def can_link(self) -> bool:
        """Whether there is a language model, and it may be asked for links."""

    async def link(self, new: Mapping[int, str], older: Mapping[int, str]) -> list[Link] | None:
        """Among notes, each given by a key. None if the model failed."""

    async def entries_in(self, scan: Scan, situation: Situation, *, built_in_only: bool) -> tuple[list[Entry], bool]:
        """What someone else's words suggest being reminded of, and whether a language model was asked."""

    def read_edit(self, words: str, memory: Memory, *, day_first: bool) -> Command:
        """The words of `/edit 12 …`. It calls no model."""

    def read_pause(self, situation: Situation) -> Pause | None:
        """Nor for those of `/pause 12 …`. None if they name no days."""
