"""A paused memory is not fired, recalled or sent to a model."""

from domain import lifecycle
from domain.memory import Memory, Status
from handlers.memories import receipt
from handlers.turn import Turn
from handlers.wording import memories as wording


async def pause(turn: Turn, memory: Memory) -> None:
    if memory.is_live:
        memory = await turn.change(memory, lifecycle.paused(memory))
    key = "paused" if memory.status is Status.PAUSED else "already_closed"
    turn.say(turn.words(key, label=wording.label(memory), number=memory.number), memory)


async def resume(turn: Turn, memory: Memory) -> None:
    if memory.status in (Status.PAUSED, Status.DORMANT):
        memory = await turn.change(memory, lifecycle.resumed(memory, turn.user.zone, turn.now))
        await receipt.give(turn, memory, heading="resumed")
    else:
        turn.say(turn.words("not_paused", label=wording.label(memory)), memory)
