"""A script's lines as `Incoming`, and a record of what Kept sends back."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC
from pathlib import Path
from uuid import uuid4
from zlib import crc32

from bot.channels.terminal import read_file
from bot.script import BadScript, Line
from domain import buttons
from domain.messages import Incoming, InRoom, Location, Member, Outgoing, Quoted, Upload, Voice
from domain.user import Address

GIVEN = "id:"  # marks the message ids that the script chose
GROUP = "group\t"  # and its name: a chat that no user's name can stand for


@dataclass(frozen=True)
class Said:
    id: str
    chat: str
    message: Outgoing


def _id_of(line: Line) -> str:
    """In a group, two users may give the same id."""
    whose = f"\t{crc32(line.user.encode()):x}" if line.chat else ""
    return f"{GIVEN}{line.id}{whose}" if line.id else uuid4().hex


def _quoted(line: Line) -> Quoted:
    return Quoted(by=Member(sender=line.user, name=line.user), text=line.text or "")


def given_id(message_id: str | None) -> str | None:
    return message_id.removeprefix(GIVEN).partition("\t")[0] if message_id and message_id.startswith(GIVEN) else None


class ReplayChannel:
    name = "replay"

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._run = uuid4().hex[:6]  # a database may outlive one script
        self.said: list[Said] = []
        self._in_groups: dict[tuple[str, str], Line] = {}  # by chat and the script's id

    def invitation(self, code: str) -> str:
        return f"/start {code}"

    async def members(self, room: Address, speaker: str) -> Sequence[Member]:
        return ()

    async def is_admin(self, room: Address, sender: str) -> bool:
        return False

    async def fetch(self, reference: str) -> bytes:
        return await read_file(reference)

    async def send(self, address: Address, message: Outgoing, key: str) -> str:
        self.said.append(Said(message.replaces or f"{self._run}-{len(self.said) + 1}", address.chat, message))
        return self.said[-1].id

    def incoming(self, line: Line) -> Incoming:
        chat, own_id = GROUP + line.chat if line.chat else line.user, _id_of(line)
        quoted = self._in_groups.get((chat, line.reply_to or ""))
        if line.chat and line.id:
            self._in_groups[chat, line.id] = line
        event = Incoming(
            address=Address(platform=self.name, chat=chat),
            name=line.user,
            room=InRoom(title=line.chat, quoted=_quoted(quoted) if quoted else None) if line.chat else None,
            sender=line.user,
            message_id=own_id,
            event_id=uuid4().hex if line.edited else "",
            edited=line.edited,
            sent_at=line.at.astimezone(UTC),
            text=line.text or "",
            voice=Voice(reference=self._path(line.voice)) if line.voice else None,
            file=Upload(reference=self._path(line.file), name=line.file) if line.file else None,
            has_attachment=bool(line.file),
            contact=line.contact,
            forwarded_from=line.forwarded_from,
            reply_to=self._last_ping(chat)
            if line.reply_to == "last_ping"
            else _id_of(quoted)
            if quoted
            else line.reply_to and GIVEN + line.reply_to,
        )
        if point := line.location:
            place = Location(lat=point.lat, lon=point.lon, accuracy=point.accuracy, title=point.title)
            return replace(event, location=replace(place, live=point.live is True, ended=point.live == "ended"))
        if line.press is None:
            return event
        for said in reversed(self.said):
            for button in (button for row in said.message.buttons for button in row if said.chat == chat):
                # The offer of another time under a receipt also answers to "move", its name in older scripts.
                names = {button.action, "move" if isinstance(buttons.parse(button.data), buttons.Move) else None}
                if line.press.strip().lower() in names:
                    return replace(event, message_id=said.id, event_id=own_id, press=button.data)
        raise BadScript(f"press: no message has a {line.press!r} button")

    def _path(self, path: str) -> str:
        beside_script = self._folder / path
        return str(beside_script if beside_script.is_file() else path)

    def _last_ping(self, chat: str) -> str:
        pings = [said.id for said in self.said if said.chat == chat and said.message.is_ping]
        if not pings:
            raise BadScript("reply_to: there has been no ping")
        return pings[-1]
