"""From due to sent: with a million reminders pending, and when ten thousand fall due at once."""

import asyncio
import gc
import threading
import time
from datetime import UTC, datetime, timedelta
from statistics import median

import psutil
from apscheduler.jobstores.sqlalchemy import SQLAlchemyJobStore
from apscheduler.schedulers.background import BackgroundScheduler
from sqlalchemy import create_engine

from benchmarks.measuring import report, spread
from benchmarks.stage import Stage, add_reminders, add_user, reminder, stage
from handlers.outbound.firing import fire_due
from storage import outbox, sql
from storage.database import open_database
from tests.support.chat import VOICE
from tests.support.postgres import Postgres
from tests.support.servers import eventually
from understanding.embedding import DEFAULT_MODEL

PENDING_USERS, PENDING_EACH, TIMED, BURST = 1000, 1000, 600, 10_000
TIMED_GAP = timedelta(milliseconds=70)
IDLE_SECONDS, PAIRED_RUNS = 30, 5
LONG_PAST = datetime(2020, 1, 1, tzinfo=UTC)
_peer_firings = threading.Semaphore(0)


def _engine(postgres: Postgres | None) -> str:
    return "PostgreSQL" if postgres else "SQLite"


async def _skip_embedding() -> None:
    """As it would be long after they were said."""
    await sql.rows("UPDATE memories SET embedding_model = ? WHERE embedding_model = ''", DEFAULT_MODEL)


async def _fill(url: str) -> None:
    later = datetime.now(UTC) + timedelta(days=30)
    async with open_database(url) as database:
        for chat in range(1, PENDING_USERS + 1):
            held = [reminder(f"errand {n}", later + timedelta(minutes=n, seconds=chat)) for n in range(PENDING_EACH)]
            await database.transact(lambda chat=chat, held=held: add_user(chat, held))
        await _skip_embedding()
        await sql.rows("CHECKPOINT" if not sql.is_sqlite() else "PRAGMA wal_checkpoint(TRUNCATE)")


async def _footprint(on: Stage, name: str) -> None:
    process = psutil.Process(on.bot.child.pid)
    before = sum(process.cpu_times()[:2])
    await asyncio.sleep(IDLE_SECONDS)
    idle = (sum(process.cpu_times()[:2]) - before) / IDLE_SECONDS
    report(f"resident memory; idle, {name}", f"{process.memory_info().rss / 1e6:.0f} MB; {idle:.2%} of a core")


async def pending(postgres: Postgres | None) -> None:
    async with stage(postgres) as on:
        await _fill(on.url)
        first = datetime.now(UTC) + timedelta(seconds=15)
        due = {PENDING_USERS + 1 + n: first + n * TIMED_GAP for n in range(TIMED)}
        async with open_database(on.url) as database:
            for chat, at in due.items():
                await database.transact(lambda chat=chat, at=at: add_reminders([chat], at))
            await _skip_embedding()
        await on.bot.start(wait=False)
        report(f"start to first reply, {_engine(postgres)}", f"{await on.reply_time(1, 'buy salt at 5pm'):.0f} ms")
        await eventually(lambda: len(on.telegram.sent) > TIMED, 180, pause=1)
        lags = [(each["time"] - due[each["chat_id"]].timestamp()) * 1000 for each in on.telegram.sent[1:]]
        report(f"due to the platform, 1,000,000 pending, {_engine(postgres)}", spread(lags))
        await on.reply_time(2, "明天下午三点给老张打电话")
        await _footprint(on, f"local models off, {_engine(postgres)}")
        await on.bot.stop()
        if postgres is None:
            on.bot.settings |= {"KEPT_SPEECH": "local", "KEPT_EMBEDDINGS": "local"}
            await on.bot.start()
            on.telegram.voice((VOICE / "meeting.ogg").read_bytes(), user=3)
            await on.telegram.shows("🎙", user=3, seconds=900)
            await on.reply_time(3, "where is my passport")
            await _footprint(on, "both local models")


def _peer_job() -> None:
    _peer_firings.release()


def _peer_seconds(url: str) -> float:
    """Its jobs do nothing, and it records nothing of them."""
    engine = create_engine(url.replace("sqlite://", "sqlite:///").replace("postgres://", "postgresql+psycopg2://"))
    scheduler = BackgroundScheduler(jobstores={"default": SQLAlchemyJobStore(engine=engine)}, timezone=UTC)
    scheduler.start(paused=True)
    for _ in range(BURST):
        scheduler.add_job(_peer_job, "date", run_date=LONG_PAST, misfire_grace_time=None)
    start = time.perf_counter()
    scheduler.resume()
    for _ in range(BURST):
        _peer_firings.acquire()
    seconds = time.perf_counter() - start
    scheduler.shutdown()
    engine.dispose()
    return seconds


async def _paired_rates(postgres: Postgres | None) -> tuple[float, float]:
    async with stage(postgres) as on:
        async with open_database(on.url) as database:
            now = datetime.now(UTC)
            await database.transact(lambda: add_reminders(range(1, BURST + 1), now))
            gc.freeze()  # as `kept run` does once it has started; it serves the peer as well
            start = time.perf_counter()
            while await fire_due(database, now):
                pass
            ours = time.perf_counter() - start
            assert await outbox.depth(now) == BURST
        return BURST / ours, BURST / await asyncio.to_thread(_peer_seconds, on.url)


async def burst(postgres: Postgres | None) -> None:
    runs = [await _paired_rates(postgres) for _ in range(PAIRED_RUNS)]
    ours, peers = (median(rates) for rates in zip(*runs, strict=True))
    ratios = [mine / theirs for mine, theirs in runs]
    figure = (
        f"{ours:.0f}/s; APScheduler {peers:.0f}/s; {median(ratios):.1f} times ({min(ratios):.1f} to {max(ratios):.1f})"
    )
    report(f"10,000 due at once, median of {PAIRED_RUNS}, {_engine(postgres)}", figure)


async def reply_in_burst(postgres: Postgres | None) -> None:
    async with stage(postgres) as on:
        talkers, due = range(BURST + 1, BURST + 61), datetime.now(UTC) + timedelta(seconds=60)
        async with open_database(on.url) as database:
            await database.transact(lambda: add_reminders(range(1, BURST + 1), due))
            await database.transact(lambda: add_reminders(talkers, due + timedelta(days=1)))
        await on.bot.start()
        await asyncio.sleep((due - datetime.now(UTC)).total_seconds())
        times = []
        for user in talkers:
            times.append(await on.reply_time(user, "buy salt at 5pm"))
            await asyncio.sleep(0.2)
        rate = len(on.telegram.sent) / (time.time() - due.timestamp())
        figure = f"slowest {max(times):.0f} ms, {spread(times)}; {rate:.0f} sends/s"
        report(f"a reply during that burst, {_engine(postgres)}", figure)
