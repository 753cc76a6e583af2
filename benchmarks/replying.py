"""What a user waits for: a receipt, an answer, a location fix, a voice note."""

import asyncio
import random
import time
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median

import numpy as np
import regex
from faster_whisper import WhisperModel

from benchmarks.measuring import milliseconds, percentile, report, spread
from benchmarks.stage import add_user, memory, reminder, stage
from bot.wiring import Models
from domain.geofence import Place, Point
from domain.memory import Memory, MemoryType, Trigger, TriggerKind
from domain.messages import Incoming, Location
from domain.user import User
from handlers.account.limits import MOST_MEMORIES
from handlers.inbound import admission
from handlers.inbound.dispatch import handle
from handlers.search.embeddings import embed_next
from storage import inbox, places, sql
from storage.database import open_database
from tests.support.chat import VOICE
from tests.support.postgres import Postgres
from tests.support.process import kept
from understanding import embedding, speech
from understanding.interpreter import Interpreter
from understanding.models.store import model_folder
from understanding.text import in_script

ROUNDS, FENCES, FIXES = 100, 1000, 500
THINGS = ["passport", "spare key", "charger", "lease", "umbrella", "护照", "备用钥匙", "体检报告", "户口本", "充电器"]


def _now() -> datetime:
    return datetime.now(UTC)


def _a_life(size: int) -> list[Memory]:
    """Six facts to three reminders to one thought, in both languages."""

    def one(n: int) -> Memory:
        thing = THINGS[n // 10 % len(THINGS)]
        forms = (
            (f"{thing} {n} is in box {n % 97}", f"bring {thing} {n}", f"I worry too much about {thing} {n}")
            if thing.isascii()
            else (f"{thing}{n}在第{n % 97}个箱子里", f"带上{thing}{n}", f"感觉{thing}{n}没那么重要")
        )
        if n % 10 < 6:
            return memory(MemoryType.KNOWLEDGE, forms[0])
        later = _now() + timedelta(days=2, hours=n)
        return reminder(forms[1], later) if n % 10 < 9 else memory(MemoryType.THOUGHT, forms[2])

    return list(map(one, range(size)))


async def text() -> None:
    embedder = embedding.LocalEmbedder(embedding.DEFAULT_MODEL)
    models = Models(interpreter=Interpreter(None, None), transcriber=None, embedder=embedder)
    await models.load(speech=False)
    async with stage() as on:
        async with open_database(on.url) as database:
            for size in (1000, 10_000):
                await database.transact(lambda size=size: add_user(size, _a_life(size)))
            while await embed_next(models.serving(database, _now, {})):
                pass
        on.bot.settings["KEPT_EMBEDDINGS"] = "local"
        await on.bot.start()
        await asyncio.sleep(15)
        report("first message after a start, 10,000 memories", f"{await on.reply_time(10_000, '护照在哪'):.0f} ms")
        await on.reply_time(1000, "护照在哪")
        times = defaultdict(list)
        for n in range(ROUNDS):
            thing = THINGS[n % len(THINGS)]
            said = [f"call office {n} tomorrow at 3", f"周五上午十点交第{n}份材料", f"locker {n} code is 4{n}1"]
            asked = f"where is my {thing} {n}" if thing.isascii() else f"{thing}{n}在哪"
            for kind, words in (("receipt", said[n % len(said)]), ("answer", asked)):
                for size in (1000, 10_000):
                    await asyncio.sleep(0.5)  # Telegram takes one message a second for each chat
                    times[kind, size].append(await on.reply_time(size, words))
    for (kind, size), each in times.items():
        report(f"text to {kind}, {size:,} memories", spread(each))
    ratio = percentile(times["receipt", 10_000], 95) / percentile(times["receipt", 1000], 95)
    report("receipt's p95, 10,000 over 1,000", f"{ratio:.2f}")


async def find(postgres: Postgres | None) -> None:
    """Two of the largest accounts ask in turn. They store one made-up vector throughout, to save making 100,000."""
    owners, dice = (1, 2), np.random.default_rng(1)
    async with stage(postgres) as on:
        async with open_database(on.url) as database:
            for owner in owners:
                notes = [memory(MemoryType.KNOWLEDGE, f"第{n}个箱子在{n % 97}号架子上") for n in range(MOST_MEMORIES)]
                await database.transact(lambda owner=owner, notes=notes: add_user(owner, notes))
            vector = dice.normal(0, 0.05, 384).astype("<f2").tobytes()
            await sql.rows("UPDATE memories SET embedding = ?, embedding_model = ?", vector, embedding.DEFAULT_MODEL)
        on.bot.settings["KEPT_EMBEDDINGS"] = "local"
        await on.bot.start()
        for owner in owners:
            await on.reply_time(owner, "/find 箱子")
        times = []
        for n in range(ROUNDS):
            await asyncio.sleep(0.5)
            times.append(await on.reply_time(owners[n % 2], f"/find 第{n * 497}个箱子"))
    report(f"/find in 50,000, users alternating, {'PostgreSQL' if postgres else 'SQLite'}", spread(times))


async def fix() -> None:
    """A walk across a city that has 1,000 saved places, each with a reminder. Both commits are counted."""
    dice, models = random.Random(1), Models(interpreter=Interpreter(None, None), transcriber=None, embedder=None)
    access, times = admission.Access(default_zone="UTC"), []

    async def settle_in() -> User:
        at = [Trigger(kind=TriggerKind.LOCATION, words=f"spot {n}", is_placed=True) for n in range(FENCES)]
        user = await add_user(1, [memory(MemoryType.ACTION, "an errand", each) for each in at])
        for each in at:
            point = Point(31.2 + dice.uniform(0, 0.3), 121.3 + dice.uniform(0, 0.3))
            await places.save(user.id, Place(name=each.words, points=(point,)))
        return user

    async def take(event: Incoming) -> None:
        await admission.receive(services, access, event)
        await handle(services, await inbox.head(inbox.Lane(user.id, quick=True), _now()))

    async with stage() as on, open_database(on.url) as database:
        user, services = await database.transact(settle_in), models.serving(database, _now, {"telegram": None})
        for n in range(FIXES):
            here = Location(lat=31.3 + n * 0.0002, lon=121.4 + n * 0.0002, accuracy=20, live=True)
            event = Incoming(address=user.address, sender="1", message_id=str(n), sent_at=_now(), location=here)
            times.append(await milliseconds(take(event)))
    report("a location fix, 1,000 fences", spread(times[1:]))


async def voice(more: Sequence[Path]) -> None:
    ours = speech.LocalWhisper(speech.DEFAULT_MODEL)
    await ours.loading.wait()
    stock = WhisperModel(str(model_folder(speech.DEFAULT_MODEL, "whisper")), device="cpu", compute_type="int8")
    for path in (VOICE / "dentist.ogg", VOICE / "meeting.ogg", *more):
        audio, times = path.read_bytes(), defaultdict(list)
        for _ in range(5):
            start = time.perf_counter()
            heard = await ours.transcribe(audio, [])
            times["ours"].append((middle := time.perf_counter()) - start)
            theirs = "".join(segment.text for segment in stock.transcribe(speech.decode(audio))[0])
            times["stock"].append(time.perf_counter() - middle)
        words = {regex.sub(r"\W", "", in_script(each, traditional=False).lower()) for each in (heard, theirs)}
        mine, peers = median(times["ours"]), median(times["stock"])
        verdict = "the same words" if len(words) == 1 else f"{heard!r} against {theirs!r}"
        report(
            f"{path.name[:24]}, {len(speech.decode(audio)) / speech.RATE:.1f} s",
            f"{mine:.2f} s; faster-whisper {peers:.2f} s; {mine / peers:.2f} of it; {verdict}",
        )


async def help_page() -> None:
    report("kept --help", f"{median([await milliseconds(kept('--help', folder='.')) for _ in range(9)]):.0f} ms")
