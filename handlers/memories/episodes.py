"""A thing that was done and told, in which a wish or a thought came true."""

from dataclasses import replace
from datetime import datetime

from domain.memory import Memory, MemoryType, Outcome
from handlers.account import limits
from handlers.memories import capture, completion
from handlers.turn import Turn
from handlers.wording import memories as wording
from understanding import commands

CAN_COME_TRUE = (MemoryType.INTENT, MemoryType.THOUGHT)


async def fulfil(turn: Turn, wish: Memory, told: str, at: datetime | None) -> None:
    if not await limits.has_room(turn, 1):
        return
    made = (each.after for each in turn.changes if each.after and not each.before and each.after.text == told)
    episode = next(made, None) or await turn.create(capture.drafted(turn, commands.note(told)).memory)
    fulfilled = replace(wish, fulfilled_by=episode.id)
    wish = await completion.settle(turn, wish, Outcome.DONE, fulfilled, ahead=[at or turn.happened_at], at=at)
    lines = [wording.with_date_said(episode, turn.words), turn.words("done", label=wording.label(wish))]
    turn.reply.say("\n".join(lines), episode, wish)
