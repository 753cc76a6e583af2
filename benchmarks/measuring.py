"""What the benchmarks share: a conversation on a scratch database, and how a figure is printed."""

import time
from collections.abc import AsyncIterator, Awaitable, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from statistics import quantiles
from tempfile import TemporaryDirectory

from bot.wiring import Models
from storage.database import open_database
from tests.support.chat import Chat


@asynccontextmanager
async def scratch_chat(models: Models, start: str = "2027-03-10 10:00") -> AsyncIterator[tuple[Chat, Path]]:
    with TemporaryDirectory() as folder:
        async with open_database(f"sqlite://{folder}/kept.db") as database:
            yield Chat(database, models, start), Path(folder)


async def milliseconds(work: Awaitable[object]) -> float:
    start = time.perf_counter()
    await work
    return (time.perf_counter() - start) * 1000


def percentile(values: Sequence[float], rank: int) -> float:
    return quantiles(values, n=100, method="inclusive")[rank - 1]


def spread(values: Sequence[float]) -> str:
    return ", ".join(f"p{rank} {percentile(values, rank):.1f} ms" for rank in (50, 95, 99))


def report(name: str, figure: str) -> None:
    print(f"{name:58} {figure}", flush=True)
