"""Keeps "I took my pills" off somebody else's pills."""

from domain.buttons import OnMemory
from domain.memory import TASK_TYPES, Memory, MemoryType, Side, Urgency
from handlers.memories import references
from handlers.memories.references import Meant
from handlers.turn import Turn
from handlers.wording import memories as wording
from storage import memories
from understanding import people
from understanding.commands import Choice, Complete, Skip, Unsure


def _is_not_meant(turn: Turn, memory: Memory, text: str) -> bool:
    """Anyone in a room may do another's chore, but not take their medicine."""
    party = memory.party
    if party is None or party.side in (Side.RECEIVED, Side.UNSENT) or (turn.speaker and party.who == turn.speaker.who):
        return False
    is_personal = party.side is Side.SENT or memory.urgency is Urgency.URGENT or memory.type is MemoryType.KNOWLEDGE
    return (is_personal or people.tells_of_ones_own(text)) and people.speaks_of_oneself(text, party.name)


def without_others(turn: Turn, found: list[Memory], text: str) -> list[Memory]:
    return [each for each in found if not _is_not_meant(turn, each, text)]


async def narrowed(turn: Turn, unsure: Unsure) -> tuple[Choice, ...]:
    """Its readings, less those that close what is another's."""

    async def is_possible(reading: Choice) -> bool:
        if not (isinstance(reading, Complete | Skip) and isinstance(reading.targets, tuple) and reading.targets):
            return True
        return bool(without_others(turn, await memories.numbered(turn.user.id, reading.targets), unsure.quote))

    return tuple([each for each in unsure.readings if await is_possible(each)]) or unsure.readings


async def own_instead(turn: Turn, command: Complete | Skip, meant: Meant) -> Meant | None:
    """None if the speaker has no such thing. They are then offered the other's."""
    own = without_others(turn, meant.memories, command.quote)
    if len(own) == len(meant.memories) or turn.event.reply_to:
        return meant
    theirs = meant.memories[0]
    own = own or without_others(turn, await references.named(turn, theirs.text, TASK_TYPES), command.quote)
    if own:
        return Meant(own, is_settled=len(own) == 1 or (meant.is_settled and len(own) < len(meant.memories)))
    turn.reply.say(turn.words("is_someone_elses", label=wording.label(theirs)), theirs)
    action = OnMemory("done" if isinstance(command, Complete) else "skip", theirs.id)
    turn.reply.offer(action.button(turn.words(f"reading_{action.action_name}", what=wording.name(theirs))))
    return None
