"""A chat in the terminal. Pings appear above the line being typed, and a button is pressed by its number."""

import asyncio
import itertools
import os
import sys
import threading
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from uuid import uuid4

from bot.channels.base import Receive
from domain.messages import LARGEST_BYTES, Button, Document, Incoming, Member, Outgoing, Refused, Upload, Voice
from domain.user import Address
from understanding.text import clean

ADDRESS, SENDER = Address(platform="terminal", chat="local"), "me"
HINT = "Type what you want kept. :1 presses button [1], :voice FILE and :file FILE send one, Ctrl-D leaves."


class Terminal:
    name = "terminal"
    per_second = float("inf")
    is_receiving = True

    def __init__(self) -> None:
        self._buttons: list[Button] = []
        self._buttons_on = ""

    async def open(self) -> None:
        print(HINT, file=sys.stderr)

    async def close(self) -> None:
        pass

    async def show_typing(self, address: Address) -> None:
        pass

    def invitation(self, code: str) -> str:
        return f"/start {code}"

    def chat_gap(self, chat: str) -> float:
        return 0

    async def members(self, room: Address, speaker: str) -> Sequence[Member]:
        return ()

    async def is_admin(self, room: Address, sender: str) -> bool:
        return False

    async def fetch(self, reference: str) -> bytes:
        return await read_file(reference)

    async def listen(self, receive: Receive) -> None:
        async for line in _lines():
            if line.strip():
                await receive(self._event(line.strip()))

    def _event(self, line: str) -> Incoming:
        locale = os.environ.get("LC_ALL") or os.environ.get("LANG", "")
        event = Incoming(
            address=ADDRESS,
            sender=SENDER,
            message_id=uuid4().hex,
            sent_at=datetime.now(UTC),
            locale=locale.partition(".")[0],
        )
        order = line[1:] if line[0] in ":：" else ""
        kind, _, path = order.partition(" ")
        if kind in ("voice", "file") and path:
            path = str(Path(path.strip()).expanduser().absolute())
            if kind == "voice":
                return replace(event, voice=Voice(reference=path))
            return replace(event, file=Upload(reference=path, name=path))
        if order.isdecimal() and len(order) < 4:
            button = dict(enumerate(self._buttons, 1)).get(int(order))
            return replace(
                event, message_id=self._buttons_on, event_id=event.message_id, press=button.data if button else "?"
            )
        return replace(event, text=line)

    async def send(self, address: Address, message: Outgoing, key: str) -> str:
        message_id = message.replaces or uuid4().hex
        lines = clean(message.text).splitlines()
        if message.file:
            lines.append(await asyncio.to_thread(_saved, message.file))
        lines += [f"📎 {clean(each.reference)}" for each in message.originals]
        if message.buttons:
            self._buttons, self._buttons_on = [button for row in message.buttons for button in row], message_id
            lines.append("  ".join(f"[{n}] {button.label}" for n, button in enumerate(self._buttons, 1)))
        if message.is_ping and not message.silent and sys.__stdout__ and sys.__stdout__.isatty():
            print("\a", end="", file=sys.__stdout__, flush=True)
        print("".join(f"  {line}\n" for line in lines), flush=True)
        return message_id


def _saved(file: Document) -> str:
    """In the current folder, over nothing that is there, and for this user's eyes only."""
    name = Path(file.name)
    paths = (name.with_stem(f"{name.stem}-{n}") if n > 1 else name for n in itertools.count(1))
    path = next(each for each in paths if not each.exists()).absolute()
    try:
        path.touch(mode=0o600, exist_ok=False)
        path.write_text(file.text, "utf-8")
    except OSError as error:
        return f"⚠️ {path}: {error.strerror}"
    return f"📎 {path}"


async def read_file(path: str) -> bytes:
    def read() -> bytes:
        with Path(path).open("rb") as file:
            return file.read(LARGEST_BYTES + 1)

    try:
        return await asyncio.to_thread(read)
    except OSError as error:
        raise Refused(type(error).__name__) from None


async def _lines() -> AsyncIterator[str]:
    if not sys.stdin.isatty():
        async for line in _piped_lines():
            yield line
        return
    from prompt_toolkit import PromptSession
    from prompt_toolkit.patch_stdout import patch_stdout

    session: PromptSession[str] = PromptSession("> ")
    with patch_stdout(), suppress(EOFError, KeyboardInterrupt):
        while True:
            yield await session.prompt_async(handle_sigint=False)


async def _piped_lines() -> AsyncIterator[str]:
    loop = asyncio.get_running_loop()
    lines: asyncio.Queue[bytes] = asyncio.Queue()

    def pump() -> None:
        with suppress(RuntimeError), open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as source:
            for line in itertools.chain(source, [b""]):
                loop.call_soon_threadsafe(lines.put_nowait, line)

    # A daemon thread, since a read that is waiting cannot be cancelled.
    threading.Thread(target=pump, daemon=True).start()
    while line := await lines.get():
        yield line.decode("utf-8-sig", "replace")
