"""A script's lines as `Incoming`, and a record of what Kept sends back."""

from dataclasses import dataclass, replace
from datetime import UTC
from pathlib import Path
from uuid import uuid4

from bot.channels.terminal import read_file
from bot.script import BadScript, Line
from domain import buttons
from domain.messages import Incoming, Location, Outgoing, Upload, Voice
from domain.user import Address

GIVEN = "id:"  # marks the message ids that the script chose


@dataclass(frozen=True)
class Said:
    id: str
    user: str
    message: Outgoing


class ReplayChannel:
    name = "replay"

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._run = uuid4().hex[:6]  # a database may outlive one script
        self.said: list[Said] = []

    def invitation(self, code: str) -> str:
        return f"/start {code}"

    async def fetch(self, reference: str) -> bytes:
        return await read_file(reference)

    async def send(self, address: Address, message: Outgoing, key: str) -> str:
        self.said.append(Said(message.replaces or f"{self._run}-{len(self.said) + 1}", address.chat, message))
        return self.said[-1].id

    def incoming(self, line: Line) -> Incoming:
        own_id = GIVEN + line.id if line.id else uuid4().hex
        event = Incoming(
            address=Address(platform=self.name, chat=line.user),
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
            reply_to=self._last_ping(line.user)
            if line.reply_to == "last_ping"
            else line.reply_to and GIVEN + line.reply_to,
        )
        if point := line.location:
            place = Location(lat=point.lat, lon=point.lon, accuracy=point.accuracy, title=point.title)
            return replace(event, location=replace(place, live=point.live is True, ended=point.live == "ended"))
        if line.press is None:
            return event
        for said in reversed(self.said):
            for button in (button for row in said.message.buttons for button in row if said.user == line.user):
                # The offer of another time under a receipt also answers to "move", its name in older scripts.
                names = {button.action, "move" if isinstance(buttons.parse(button.data), buttons.Move) else None}
                if line.press.strip().lower() in names:
                    return replace(event, message_id=said.id, event_id=own_id, press=button.data)
        raise BadScript(f"press: no message has a {line.press!r} button")

    def _path(self, path: str) -> str:
        beside_script = self._folder / path
        return str(beside_script if beside_script.is_file() else path)

    def _last_ping(self, user: str) -> str:
        pings = [said.id for said in self.said if said.user == user and said.message.is_ping]
        if not pings:
            raise BadScript("reply_to: there has been no ping")
        return pings[-1]
