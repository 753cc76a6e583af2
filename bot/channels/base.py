"""What the process needs of a channel."""

from collections.abc import Awaitable, Callable, Iterator
from typing import Protocol

from domain.messages import Incoming, Outgoing
from domain.user import Address
from handlers.services import Platform

# Returns once the event is committed. Only then may the platform be told that it arrived.
# For a press, it gives the words to flash.
Receive = Callable[[Incoming], Awaitable[str | None]]


class Misconfigured(Exception):
    """One line that tells the operator what to mend."""


class Channel(Platform, Protocol):
    name: str
    per_second: float  # sends, over all chats

    def chat_gap(self, chat: str) -> float:
        """Seconds between sends to it, once a short burst is spent."""

    @property
    def is_receiving(self) -> bool:
        """Whether a message sent to the bot now would arrive."""

    async def open(self) -> None:
        """Raises Misconfigured for a wrong credential, and TryAgain for anything that may pass."""

    async def listen(self, receive: Receive) -> None:
        """Runs until cancelled, or until the user leaves."""

    async def send(self, address: Address, message: Outgoing, key: str) -> str: ...

    async def show_typing(self, address: Address) -> None: ...

    async def close(self) -> None: ...


def split_text(text: str, most_units: int) -> Iterator[str]:
    """In UTF-16 units, and at a line break where there is one."""
    while text:
        part = text.encode("utf-16-le")[: 2 * most_units].decode("utf-16-le", "ignore")
        if len(part) < len(text) and part.rfind("\n") > len(part) // 2:
            part = part[: part.rfind("\n")]
        yield part
        text = text[len(part) :].lstrip("\n")
