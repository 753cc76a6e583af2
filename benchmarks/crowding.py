"""What others wait while one user does the heaviest things that the limits allow."""

import asyncio
import time
from collections.abc import Callable
from itertools import count

import numpy as np
import psutil

from benchmarks.measuring import report
from benchmarks.stage import Stage, add_user, stage
from handlers.account.limits import MOST_MEMORIES
from storage.database import open_database
from tests.support.chat import VOICE
from tests.support.postgres import Postgres
from tests.support.servers import eventually
from understanding import speech

HEAVY, BYSTANDERS = 1, range(2, 42)
DUE_IN_SECONDS = 2
_errands = count()


async def _waits(on: Stage, user: int) -> tuple[float, float]:
    """Seconds: for a receipt, and by which its ping is late."""
    mark, second = f"Zq{next(_errands):05}", int(time.time()) + 1
    await asyncio.sleep(second - time.time())  # a message's date has whole seconds
    on.telegram.message(user, text=f"remind me in {DUE_IN_SECONDS} seconds to call {mark}", date=second)
    sent_at = time.time()
    receipt, ping = await eventually(
        lambda: found if len(found := on.telegram.containing(mark)) == 2 else None, 300, 0.1
    )
    return receipt["time"] - sent_at, ping["time"] - second - DUE_IN_SECONDS


async def _beside(on: Stage, name: str, begin: Callable[[], object]) -> None:
    """A bystander sets a reminder each second, from just before the work until it is answered and a little after."""

    def answers() -> list[dict[str, object]]:
        return on.telegram.containing("", HEAVY)

    before, probes, users = len(answers()), [], count()
    process = psutil.Process(on.bot.child.pid)
    least = most = process.memory_info().rss

    async def probe_for_a_second() -> None:
        nonlocal most
        probes.append(asyncio.create_task(_waits(on, BYSTANDERS[next(users) % len(BYSTANDERS)])))
        for _ in range(20):
            most = max(most, process.memory_info().rss)
            await asyncio.sleep(0.05)

    for _ in range(DUE_IN_SECONDS + 1):
        await probe_for_a_second()
    least, start = most, time.time()
    begin()
    while len(answers()) == before or time.time() < answers()[before]["time"] + 8:
        await probe_for_a_second()
    replies, pings = zip(*await asyncio.gather(*probes), strict=True)
    figure = f"slowest reply {max(replies):.2f} s, latest ping {max(pings):.2f} s, of {len(probes)}"
    took = answers()[before]["time"] - start
    report(
        name, f"{figure}; it took {took:.1f} s and {(most - least) / 1e6:.0f} MB: {answers()[before]['text'][:30]!r}"
    )


def _five_minutes() -> bytes:
    said = speech.decode((VOICE / "meeting.ogg").read_bytes())
    return speech.as_wav(np.resize(said, (speech.LONGEST_SECONDS - 1) * speech.RATE))


async def beside_heavy_work(postgres: Postgres | None) -> None:
    engine = "PostgreSQL" if postgres else "SQLite"
    notes = "\n".join(f"第{n}个箱子在{n % 97}号架子上" for n in range(MOST_MEMORIES)).encode()
    async with stage(postgres) as on:
        async with open_database(on.url) as database:
            for user in (HEAVY, *BYSTANDERS):
                await database.transact(lambda user=user: add_user(user))
        on.bot.settings |= {"KEPT_SPEECH": "local", "KEPT_EMBEDDINGS": "local"}
        await on.bot.start()
        telegram = on.telegram
        telegram.voice((VOICE / "meeting.ogg").read_bytes(), user=BYSTANDERS[-1])
        await telegram.shows("🎙", seconds=900)
        await _waits(on, BYSTANDERS[-1])
        for name, begin in {
            "a file of 2.3 million lines": lambda: telegram.file("notes.txt", b"line 123\n" * 2_300_000),
            "a 50,000-line import": lambda: telegram.file("notes.txt", notes),
            "its index": lambda: telegram.message(text="/find 第7个箱子"),
            "its export": lambda: telegram.message(text="/export"),
            "its map": lambda: telegram.message(text="/map"),
        }.items():
            await _beside(on, f"{name}, {engine}", begin)
        imported = telegram.containing("50000", HEAVY)[0]
        await _beside(on, f"its Undo, {engine}", lambda: telegram.press(imported, "undo"))
        await on.reply_time(HEAVY, "/list")
        audio = _five_minutes()
        await _beside(on, f"a 5-minute voice note, {engine}", lambda: telegram.voice(audio, seconds=299))
