"""A paused memory is not fired, recalled or sent to a model."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from domain import lifecycle
from domain.memory import Memory, Status
from handlers.memories import receipt
from handlers.wording import memories as wording
from handlers.work import Work


async def pause(work: Work, memory: Memory) -> None:
    if memory.is_live:
        memory = await work.change(memory, lifecycle.paused(memory))
    key = "paused" if memory.status is Status.PAUSED else "already_closed"
    work.reply.say(work.words(key, label=wording.label(memory), number=memory.number), memory)


async def resume(work: Work, memory: Memory) -> None:
    if memory.status in (Status.PAUSED, Status.DORMANT):
        memory = await work.change(memory, lifecycle.resumed(memory, work.user.zone, work.now))
        await receipt.give(work, memory, heading="resumed")
    else:
        work.reply.say(work.words("not_paused", label=wording.label(memory)), memory)


@asynccontextmanager
async def lifted(work: Work, memory: Memory) -> AsyncIterator[Memory]:
    """For a correction, which needs the times that a pause holds back, and does not end the pause."""
    if memory.status is not Status.PAUSED:
        yield memory
        return
    yield await work.change(memory, lifecycle.resumed(memory, work.user.zone, work.now))
    await pause(work, *await work.load(memory.id))
