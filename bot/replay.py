"""`kept replay`: the real steps, on a virtual clock."""

from collections.abc import AsyncIterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from bot.channels.replay import GROUP, ReplayChannel, Said, given_id
from bot.formats import memory_json
from bot.script import CONTENTS, BadScript, Line
from bot.wiring import Models
from domain.messages import Incoming
from domain.user import Address
from handlers.files import import_pieces
from handlers.inbound import admission
from handlers.inbound.dispatch import handle
from handlers.inbound.entry import Access
from handlers.jobs import calendars, daily, tidy
from handlers.jobs.map_search import search_next
from handlers.outbound.delivery import deliver_next
from handlers.outbound.firing import fire_due
from handlers.search.embeddings import embed_next
from storage import feeds, inbox, memories, outbox, places, schedule, upkeep, users
from storage.database import Database
from understanding.models.store import ModelUnavailable

Output = dict[str, Any]


class Player:
    def __init__(
        self, database: Database, models: Models, access: Access, channel: ReplayChannel, start: datetime
    ) -> None:
        self.now, self.channel = start.astimezone(UTC), channel
        self.access, self.services = access, models.serving(database, lambda: self.now, {channel.name: channel})
        self._reported, self._tidy_at = len(channel.said), self.now
        self._speakers: dict[str | None, str] = {}  # in groups, by what would be a reply's cause

    async def take(self, event: Incoming) -> list[Output]:
        if event.room:
            self._speakers[event.event_id if event.press else event.message_id] = event.sender
        if notice := await admission.receive(self.services, self.access, event):
            await self.services.database.transact(lambda: outbox.add_reply(None, event.address, notice))
        return await self._settle()

    async def run_until(self, end: datetime, *, was_down: bool = False) -> list[Output]:
        if was_down:
            self.now = end.astimezone(UTC)
        outputs = await self._settle()
        while (coming := await self._next_moment()) and coming <= end:
            self.now = coming
            outputs += await self._settle()
        self.now = end.astimezone(UTC)
        await self._tidy()
        return outputs

    async def _tidy(self) -> None:
        """A pass says nothing, so one at the next stop stands for all the nights before it."""
        while self._tidy_at <= self.now:
            self._tidy_at = await tidy.step(self.services, ZoneInfo(self.access.default_zone))

    async def _next_moment(self) -> datetime | None:
        retries = [entry.try_at for entry in await self._heads()]
        moments = (
            await schedule.earliest(),
            await schedule.earliest_daily(),
            await outbox.next_send_at(self.channel.name, after=self.now),
            await places.next_search_at(),
            await feeds.next_fetch_at(),
            *retries,
        )
        return min((moment for moment in moments if moment and moment > self.now), default=None)

    async def _heads(self) -> list[inbox.Entry]:
        lanes = await inbox.waiting_lanes([self.channel.name], self.now)
        return [entry for lane in lanes if (entry := await inbox.head(lane, self.now))]

    async def _settle(self) -> list[Output]:
        """Does all that is due at this moment."""
        outputs = []
        await self._tidy()
        while ready := [entry for entry in await self._heads() if entry.is_ready(self.now)]:
            await handle(self.services, ready[0])
        while await import_pieces.sweep_next(self.services.database):
            pass
        with suppress(ModelUnavailable):
            while await embed_next(self.services):
                pass
        while await search_next(self.services):
            pass
        while await calendars.refresh_next(self.services):
            pass
        while await daily.do_next(self.services.database, self.now):
            pass
        while await fire_due(self.services.database, self.now):
            pass
        while chat := await outbox.next_chat(self.channel.name, self.now):
            await deliver_next(self.services, Address(platform=self.channel.name, chat=chat), self.channel.send)
            outputs += [await self._output(said) for said in self.channel.said[self._reported :]]
            self._reported = len(self.channel.said)
        return outputs

    async def _output(self, said: Said) -> Output:
        identity, message = await users.identity_at(Address(platform=self.channel.name, chat=said.chat)), said.message
        user = await users.get(identity.user_id) if identity else None
        group = said.chat.removeprefix(GROUP) if said.chat.startswith(GROUP) else None
        zone = user.zone if user else ZoneInfo(self.access.default_zone)

        async def listed(ids: tuple[int, ...]) -> list[Output]:
            return [memory_json(memory, zone) for memory in await memories.load(user.id, ids)] if user else []

        return {
            "id": said.id,
            "at": self.now.astimezone(zone).isoformat(timespec="seconds"),
            "user": self._speakers.get(message.cause) if group else said.chat,
            **({"chat": group, "mentions": [each.sender for each in message.mentions]} if group else {}),
            "kind": "ping" if message.is_ping else "brief" if message.is_brief else "reply",
            "cause": given_id(message.cause),
            "text": message.text,
            "silent": message.silent,
            "edit": message.replaces is not None,
            "buttons": [{"action": button.action, "label": button.label} for row in message.buttons for button in row],
            "memories": await listed(message.memory_ids),
            "related": await listed(message.related_ids),
            "originals": [Path(each.reference).name for each in message.originals],
        } | ({"file": {"name": message.file.name, "text": message.file.text}} if message.file else {})


async def play(
    script: list[tuple[int, Line]], database: Database, models: Models, access: Access, folder: Path
) -> AsyncIterator[Line | Output]:
    """The script's events and Kept's messages, in the order in which they happen."""
    player = Player(database, models, access, ReplayChannel(folder), script[0][1].at)
    for number, line in script:
        for output in await player.run_until(line.at, was_down=line.down):
            yield output
        if line.contents:
            yield line
            try:
                event = player.channel.incoming(line)
            except BadScript as problem:
                raise BadScript(f"line {number}: {problem}") from None
            for output in await player.take(event):
                yield output
    await upkeep.scrub()


def _in(group: str | None) -> str:
    return f" in {group}" if group else ""


def readable(entry: Line | Output) -> str:
    if isinstance(entry, Line):
        others = entry.model_dump(include=set(CONTENTS), exclude_none=True)
        content = " ".join(what if kind == "text" else f"({kind}: {what})" for kind, what in others.items())
        return f"{entry.at:%a %m-%d %H:%M}  {entry.user}{_in(entry.chat)}{' (edit)' * entry.edited}: {content}"
    file = f"(file: {entry['file']['name']})" if "file" in entry else ""
    file += " ".join(f"(again: {name})" for name in entry["originals"])
    lines = [*entry["text"].splitlines(), file, " ".join(f"[{button['label']}]" for button in entry["buttons"])]
    to = _in(entry.get("chat")) or f" to {entry['user']}" * (entry["user"] != "me")
    head = f"{datetime.fromisoformat(entry['at']):%a %m-%d %H:%M}  Kept{to}{' (edit)' * entry['edit']}: "
    return head + f"\n{' ' * 23}".join(filter(None, lines))
