"""The answer to a press, held for a moment so that it can carry the redrawn card.

A card that is updated in any other way, before that answer or right beside it, can revert.
"""

import asyncio
import time
from collections.abc import Awaitable

from bot.channels.feishu_api import Json
from domain.messages import Incoming

HOLD_SECONDS = 1.0  # of the 3 that Feishu allows. The next event waits meanwhile
SETTLE_SECONDS = 1.0


class Presses:
    def __init__(self) -> None:
        self._held: dict[Incoming, asyncio.Future[Json]] = {}
        self._settled_at: dict[str, float] = {}  # by the card's message id

    async def answer(self, press: Incoming, storing: Awaitable[str | None]) -> Json:
        hold_until = time.monotonic() + HOLD_SECONDS
        answer = self._held[press] = asyncio.Future()
        try:
            toast = await storing
            if press.is_quick:
                await asyncio.wait([answer], timeout=max(0, hold_until - time.monotonic()))
            flashed = {"toast": {"type": "info", "content": toast}} if toast else {}
            return flashed | (answer.result() if answer.done() else {})
        finally:
            self._held.pop(press, None)
            now = time.monotonic()
            self._settled_at = {card: at for card, at in self._settled_at.items() if at > now}
            self._settled_at[press.message_id] = now + SETTLE_SECONDS

    def release(self, event_id: str | None) -> None:
        """This press led to a new message, so there is no card to wait for."""
        for press in [each for each in self._held if each.event_id == event_id]:
            self._held.pop(press).set_result({})

    async def carry(self, message_id: str, card: Json) -> bool:
        """Puts the card in the answer to a press on it. False if there is none, once it is safe to update it."""
        while True:
            if press := next((each for each in self._held if each.message_id == message_id), None):
                self._held.pop(press).set_result({"card": {"type": "raw", "data": card}})
                return True
            if (wait := self._settled_at.get(message_id, 0) - time.monotonic()) <= 0:
                return False
            await asyncio.sleep(min(wait, HOLD_SECONDS / 4))  # another press may come meanwhile
