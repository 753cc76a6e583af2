"""A real `kept run` against a Bot API on loopback, and databases filled for it."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from domain.memory import Evidence, Memory, MemoryType, Trigger, TriggerKind
from domain.quiet_hours import QuietHours
from domain.user import Address, User
from storage import memories, users
from storage.users import Identity
from tests.support.fake_telegram import TOKEN, FakeTelegram
from tests.support.postgres import Postgres
from tests.support.process import Running
from tests.support.servers import serving

NEVER_QUIET = QuietHours(start=datetime.min.time(), end=datetime.min.time())
_numbers = count(1)


@dataclass(frozen=True)
class Stage:
    bot: Running
    telegram: FakeTelegram
    url: str

    async def reply_time(self, user: int, text: str) -> float:
        """Milliseconds from the update being there to fetch, to the reply reaching the platform."""
        answered = asyncio.get_running_loop().create_future()

        async def watch(call: dict[str, object]) -> None:
            if call["chat_id"] == user and not answered.done():
                answered.set_result(time.perf_counter())

        self.telegram.before["sendMessage"], start = watch, time.perf_counter()
        self.telegram.message(user, text=text)
        return float(await asyncio.wait_for(answered, 120) - start) * 1000


@asynccontextmanager
async def stage(postgres: Postgres | None = None, kind: type[Running] = Running) -> AsyncIterator[Stage]:
    """Not yet started, with the local models off."""
    telegram = FakeTelegram()
    with TemporaryDirectory() as folder:
        url = await postgres.new_database() if postgres else f"sqlite://{folder}/kept.db"
        async with serving(telegram.app) as api:
            bot = kind(Path(folder), TELEGRAM_BOT_TOKEN=TOKEN, TELEGRAM_API_URL=api, KEPT_DATABASE_URL=url)
            try:
                yield Stage(bot, telegram, url)
            finally:
                await bot.kill()


def memory(kind: MemoryType, text: str, *triggers: Trigger) -> Memory:
    said = Evidence(message_key=f"{next(_numbers):032x}", quote=text, said_at=datetime.now(UTC))
    return Memory(type=kind, text=text, evidence=(said,), triggers=triggers)


def reminder(text: str, at: datetime) -> Memory:
    return memory(MemoryType.ACTION, text, Trigger(kind=TriggerKind.TIME, next_at=at, named=True))


async def add_user(chat: int, held: Sequence[Memory] = ()) -> User:
    address = Address(platform="telegram", chat=str(chat))
    set_up = {"zone_name": "UTC", "zone_chosen": True, "quiet": NEVER_QUIET, "last_number": len(held), "revision": 1}
    user = await users.create(User(id=0, address=address, **set_up))
    await users.save_identity(Identity(user_id=user.id, address=address, sender=str(chat)))
    for some in memories.chunks((replace(each, number=number) for number, each in enumerate(held, 1)), 10_000):
        await memories.insert(user.id, some, 1)
    return user


async def add_reminders(chats: Iterable[int], at: datetime) -> None:
    """A user for each."""
    for chat in chats:
        await add_user(chat, [reminder("call the bank", at)])
