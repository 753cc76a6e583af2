"""The unit of work: what one transaction changes of one user's. An event, the clock or a background job may open it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from enum import StrEnum

from domain.buttons import Undo
from domain.companions import Companion
from domain.history import Entry
from domain.memory import Memory, Status
from domain.user import Address, User
from handlers.reply import Reply
from handlers.wording.words import Words
from storage import companions, memories, outbox, undo, users
from storage.undo import Change


class Result(StrEnum):
    """How an event ended, for the log."""

    NOTHING_TO_KEEP = "nothing to keep"
    REJECTED = "rejected"
    DUPLICATE = "duplicate"
    MERGED = "merged"
    NEW = "new"
    NEW_VERSION = "new version"
    FAILED = "failed"


class Work:
    def __init__(self, user: User, now: datetime, *, address: Address | None = None, cause: str | None = None) -> None:
        """`user` is locked. `cause` is the platform's id of the message or press that asked for the work."""
        self.user, self.now, self.address, self.cause = user, now, address or user.address, cause
        self.happened_at = now  # an event's own time, which delays count from
        self.reply = Reply(lambda: self.words)
        self.result = Result.NOTHING_TO_KEEP
        self.changes: list[Change] = []
        self.completed: list[Memory] = []
        self.set_off: set[int] = set()  # the ids of the memories that an event rang
        self.is_erased = False
        self.step: int | None = None  # of the undo record, once the work is finished
        self.speaker: Companion | None = None  # in a room
        self.topic: str | None = None
        self.errands: dict[int, Memory | None] = {}  # each that is for or from someone, as the work found it
        self.answers: dict[int, Entry] = {}  # Done and Skip, by memory id
        self.restored: set[int] = set()  # the ids of those that Undo put back
        self.forgot_for: set[int] = set()  # the other users of whose memories it erased some
        self._shared_dialogue = user.dialogue

    def hear_from(self, speaker: Companion) -> None:
        self.speaker, self.user = speaker, replace(self.user, dialogue=speaker.in_talk(self.user.dialogue))

    @property
    def by(self) -> str:
        """Who is doing this, where it could be anyone."""
        return self.speaker.name if self.speaker else ""

    @property
    def words(self) -> Words:
        return Words.of(self.user, self.now)

    @contextmanager
    def aside(self) -> Iterator[Reply]:
        """What is said meanwhile goes into a reply that is not sent."""
        reply, self.reply = self.reply, Reply(self.reply.words)
        try:
            yield self.reply
        finally:
            self.reply = reply

    async def load(self, *ids: int) -> list[Memory]:
        return await memories.load(self.user.id, ids)

    def show_original(self, memory: Memory) -> None:
        """Only the chat that a picture or file came in can show it again."""
        held = memory.attachment
        if held and held.is_in(self.address.platform, self.address.chat):
            self.reply.reply_to, self.reply.originals = held.message_id, held.originals or ()
        elif held:
            self.reply.tell("original_is_elsewhere", platform=held.platform.title())

    def next_revision(self) -> int:
        self.user = replace(self.user, revision=self.user.revision + 1)
        return self.user.revision

    async def create(self, memory: Memory) -> Memory:
        self.user = replace(self.user, last_number=self.user.last_number + 1)
        numbered = replace(memory, number=self.user.last_number, topic=self.topic)
        (memory,) = await memories.insert(self.user.id, [numbered], self.next_revision())
        self.changes.append(Change(after=memory))
        self.result = Result.NEW
        if memory.party:
            self.errands[memory.id] = None
        return memory

    async def change(self, old: Memory, new: Memory, *, undoable: bool = True) -> Memory:
        new = replace(new, topic=old.topic, done_by=new.done_by if new.status is Status.DONE else "")
        new = await memories.update(self.user.id, old, new, self.next_revision())
        if old.party or new.party:
            self.errands.setdefault(new.id, old)
        if undoable:
            self.changes.append(Change(before=old, after=new))
        if self.result is Result.NOTHING_TO_KEEP:
            self.result = Result.NEW_VERSION
        return new

    async def finish(self) -> None:
        """Queues the reply, if anything was said, and saves the user. One who is out is told nothing unasked."""
        if self.reply.text and (self.cause or not self.user.is_out):
            await self._send_reply()
        if self.speaker and (member := await companions.get(self.user.id, self.speaker.who)):
            own, shared = self.user.dialogue, self._shared_dialogue
            await companions.save(self.user.id, member.having_talked(own, self.step))
            self.user = replace(self.user, dialogue=replace(shared, pinged=own.pinged))
        await users.save(self.user)

    async def _send_reply(self) -> None:
        reply = self.reply
        if self.changes:
            self.step = await undo.record(self.user.id, self.changes, self.now)
            reply.offer(Undo(self.step).button(self.words("button_undo")))
        if self.cause and not (reply.replaces or self.is_erased) and self.words.day_first != self.user.knows_day_first:
            reply.tell("dates_now_day_first" if self.words.day_first else "dates_now_month_first")
            self.user = replace(self.user, knows_day_first=self.words.day_first)
        if self.user.is_private and not self.user.is_out:
            reply.tell("private_is_on")
        message = replace(reply.message(self.cause), topic=self.topic)
        await outbox.add_reply(None if self.is_erased else self.user.id, self.address, message)
        if self.cause:  # what Kept says unasked does not move the conversation on
            dialogue = replace(self.user.dialogue, question=reply.left_open)
            if reply.shown:
                dialogue = replace(dialogue, focus=tuple(reply.shown), focus_at=self.now)
            self.user = replace(self.user, dialogue=dialogue)
