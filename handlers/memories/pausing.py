"""A paused memory is not fired, recalled or sent to a model."""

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
