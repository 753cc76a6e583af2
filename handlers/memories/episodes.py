"""A thing that was done and told, in which a wish or a thought came true."""

from dataclasses import replace

from domain import lifecycle
from domain.memory import Memory, MemoryType, Status
from handlers.account import limits
from handlers.memories import capture
from handlers.turn import Turn
from handlers.wording import memories as wording
from understanding import commands

CAN_COME_TRUE = (MemoryType.INTENT, MemoryType.THOUGHT)


async def fulfil(turn: Turn, wish: Memory, told: str) -> None:
    if not await limits.has_room(turn, 1):
        return
    made = (each.after for each in turn.changes if each.after and not each.before and each.after.text == told)
    episode = next(made, None) or await turn.create(capture.drafted(turn, commands.note(told)).memory)
    wish = await turn.change(wish, replace(lifecycle.closed(wish, Status.DONE), fulfilled_by=episode.id))
    lines = [wording.with_date_said(episode, turn.words), turn.words("done", label=wording.label(wish))]
    turn.reply.say("\n".join(lines), episode, wish)
