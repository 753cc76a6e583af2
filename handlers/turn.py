"""The handling of one event, inside its transaction: what changes, and the one reply that reports it."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum

from domain.memory import Memory, Outcome
from domain.messages import Button, Document, Incoming, Outgoing
from domain.ranking import Scores
from domain.user import Asked, Question, User
from handlers.search.index import SearchIndex
from handlers.wording.words import Words
from storage import memories, outbox, undo, users
from storage.undo import Change
from understanding.places.maps import Maps

NO_MAPS = Maps(None, None)


class Result(StrEnum):
    """How an event ended, for the log."""

    NOTHING_TO_KEEP = "nothing to keep"
    REJECTED = "rejected"
    DUPLICATE = "duplicate"
    MERGED = "merged"
    NEW = "new"
    NEW_VERSION = "new version"
    FAILED = "failed"


@dataclass(kw_only=True)
class Turn:
    user: User
    event: Incoming
    now: datetime
    index: SearchIndex
    maps: Maps = NO_MAPS
    vectors: Mapping[str, Scores] = field(default_factory=dict)  # of the questions in the event
    reader: str = ""
    result: Result = Result.NOTHING_TO_KEEP
    is_erased: bool = False
    silent: bool = False
    replaces: str | None = None
    file: Document | None = None
    is_digest: bool = False
    changes: list[Change] = field(default_factory=list)
    completed: list[Memory] = field(default_factory=list)
    has_rung: bool = False
    _blocks: list[str] = field(default_factory=list)
    _buttons: list[tuple[Button, ...]] = field(default_factory=list)
    _shown: list[int] = field(default_factory=list)
    _question: Question | None = None

    @classmethod
    def unprompted(cls, user: User, now: datetime) -> "Turn":
        """For what the clock or a map search sets off, rather than an event."""
        event = Incoming(address=user.address, sender="", message_id="", sent_at=now)
        return cls(user=user, event=event, now=now, index=SearchIndex(user.erasures))

    @property
    def cause(self) -> str | None:
        return (self.event.event_id if self.event.press else self.event.message_id) or None

    @property
    def words(self) -> Words:
        return Words.of(self.user, self.now)

    @property
    def text(self) -> str:
        return "\n\n".join(self._blocks)

    def say(self, text: str, *shown: Memory) -> None:
        self._blocks.append(text)
        self._shown += [memory.id for memory in shown if memory.id not in self._shown]

    def tell(self, key: str, /, **values: object) -> None:
        if (text := self.words(key, **values)) not in self._blocks:
            self.say(text)

    def offer(self, *buttons: Button) -> None:
        if buttons:
            self._buttons.append(buttons)

    def ask(
        self,
        about: Asked,
        options: dict[int, Button] | None = None,
        *,
        memory: Memory | None = None,
        file: str | None = None,
    ) -> None:
        """The next message may answer in words what the buttons answer with a tap."""
        ids = (memory.id,) if memory else tuple(options or ())
        presses = tuple(button.data for button in (options or {}).values())
        self._question = Question(about=about, asked_at=self.now, memory_ids=ids, presses=presses, file=file)

    async def load(self, *ids: int) -> list[Memory]:
        return await memories.load(self.user.id, ids)

    def next_revision(self) -> int:
        self.user = replace(self.user, revision=self.user.revision + 1)
        return self.user.revision

    async def create(self, memory: Memory) -> Memory:
        self.user = replace(self.user, last_number=self.user.last_number + 1)
        numbered = replace(memory, number=self.user.last_number)
        (memory,) = await memories.insert(self.user.id, [numbered], self.next_revision())
        self.changes.append(Change(after=memory))
        self.result = Result.NEW
        return memory

    async def change(
        self, old: Memory, new: Memory, outcome: Outcome = Outcome.PASSED, *, undoable: bool = True
    ) -> Memory:
        new = await memories.update(self.user.id, old, new, self.next_revision(), outcome)
        if undoable:
            self.changes.append(Change(before=old, after=new))
        if self.result is Result.NOTHING_TO_KEEP:
            self.result = Result.NEW_VERSION
        return new

    async def finish(self) -> None:
        if self.changes and self._blocks:
            step = await undo.record(self.user.id, self.changes, self.now)
            self.offer(Button("undo", self.words("button_undo"), str(step)))
        if self._blocks:
            if self.user.is_private:
                self.tell("private_is_on")
            await outbox.add_reply(None if self.is_erased else self.user.id, self.event.address, self._reply())
            dialogue = replace(self.user.dialogue, question=self._question) if self.cause else self.user.dialogue
            if self._shown and self.cause:
                dialogue = replace(dialogue, focus=tuple(self._shown), focus_at=self.now)
            self.user = replace(self.user, dialogue=dialogue)
        await users.save(self.user)

    def _reply(self) -> Outgoing:
        return Outgoing(
            text=self.text,
            buttons=tuple(self._buttons),
            file=self.file,
            is_digest=self.is_digest or self.file is not None,
            silent=self.silent,
            replaces=self.replaces,
            reply_to=self.event.message_id if self.result is Result.FAILED else None,
            cause=self.cause,
            memory_ids=tuple(self._shown),
        )


# What is left to do inside the transaction, once an event's slow work is over.
Job = Callable[[Turn], Awaitable[None]]


def refusal(key: str, result: Result = Result.REJECTED, **values: object) -> Job:
    async def refuse(turn: Turn) -> None:
        turn.result = result
        turn.tell(key, **values)

    return refuse
