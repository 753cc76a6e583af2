"""What is wrong now, for `/healthz` and `kept doctor`, and telling the owner once when it lasts."""

import asyncio
import logging
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial

from bot.channels.base import Channel
from domain.messages import ChannelError, Outgoing
from domain.user import Address, Language, User
from handlers.services import Services
from handlers.wording.words import Words, template
from storage import outbox, schedule, troubles, users

log = logging.getLogger(__name__)
LONG_OVERDUE = timedelta(minutes=5)
LOOK_EVERY, TOLD_AFTER = timedelta(seconds=20), timedelta(minutes=2)
DATABASE_ANSWERS_SECONDS = 3
# A trouble is its key in the catalogue, less "trouble_", with a platform after a space if it is about one.
MODEL = "model"  # the built-in reader serves meanwhile, so Kept is still healthy


def described(trouble: str, words: Words | None = None) -> str:
    kind, _, platform = trouble.partition(" ")
    if words:
        return words(f"trouble_{kind}", platform=platform.title())
    return template(f"trouble_{kind}", Language.ENGLISH).format(platform=platform.title())


async def has_overdue_ping(now: datetime) -> bool:
    is_unfired = (await schedule.earliest() or now) < now - LONG_OVERDUE
    return is_unfired or await outbox.overdue_pings(now, by=LONG_OVERDUE)


class Health:
    def __init__(self, services: Services, channels: Mapping[str, Channel]) -> None:
        self._services, self._channels = services, channels
        self.led: set[str] = set()  # the channels that this process should be receiving from by now
        self._since: dict[str, datetime] = {}
        self._told: set[str] = set()
        self._owners: list[tuple[User, list[Address]]] = []  # held, since a damaged database may not say

    async def troubles(self) -> list[str]:
        services, found = self._services, []
        try:
            if await asyncio.wait_for(has_overdue_ping(services.clock()), DATABASE_ANSWERS_SECONDS):
                found.append("overdue")
        except Exception as error:
            services.database.note(error)
            found.append("database")
        found += ["damaged"] * services.database.is_damaged
        found += [f"not_receiving {name}" for name in sorted(self.led) if not self._channels[name].is_receiving]
        found += [f"quota {name}" for name in sorted(services.out_of_quota)]
        return found + [MODEL] * bool(services.reader.model_trouble)

    async def watch(self, _wake: asyncio.Event) -> datetime:
        now, found = self._services.clock(), await self.troubles()
        self._since = {each: self._since.get(each, now) for each in found}
        self._told &= set(found)
        with suppress(Exception):  # the database may be the trouble
            if found or not self._owners:
                self._owners = await users.owners_and_addresses()
            if found:
                await self._services.database.transact(lambda: troubles.note(found, now))
                self._told |= await troubles.told()
        for trouble, since in self._since.items():
            if trouble not in self._told and now - since >= TOLD_AFTER and await self._tell(trouble, now):
                log.error("%s", described(trouble))
                self._told.add(trouble)
                with suppress(Exception):
                    await self._services.database.transact(partial(troubles.mark_told, trouble))
        return now + LOOK_EVERY

    async def _tell(self, trouble: str, now: datetime) -> bool:
        """Past the outbox, which may be what is stuck, and through whichever app works."""
        for owner, addresses in self._owners:
            words = Words.of(owner, now)
            notice = Outgoing(
                text=f"⚠️ {described(trouble, words)}", silent=owner.quiet.hold(now.astimezone(owner.zone).time())
            )
            for address in (each for each in addresses if each.platform in self._channels):
                with suppress(ChannelError):
                    await self._channels[address.platform].send(address, notice, f"{trouble} {self._since[trouble]}")
                    return True
        return False
