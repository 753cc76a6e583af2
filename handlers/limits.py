"""What one user may use. Each limit is far above real use."""

from handlers.turn import Result, Turn
from storage import memories

MOST_MEMORIES = 50_000
MOST_PLACES = 1000


async def has_room(turn: Turn, more: int) -> bool:
    """If not, the user is told."""
    is_near = turn.user.last_number + more > MOST_MEMORIES  # which spares nearly everyone the count
    if more and is_near and await memories.count(turn.user.id) + more > MOST_MEMORIES:
        turn.result = Result.REJECTED
        turn.tell("too_many_memories", n=MOST_MEMORIES)
        return False
    return True
