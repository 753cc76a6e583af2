"""What one user may use. Each limit is far above real use."""

from dataclasses import replace

from domain.user import User
from handlers.services import Services
from handlers.turn import Result, Turn
from storage import memories
from understanding.builtin import reader as built_in
from understanding.reading import Reading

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


def may_use_model(user: User, services: Services) -> bool:
    most = services.model_reads_a_day
    return most is None or user.model_day != services.clock().date() or user.model_reads < most


def count_model_read(turn: Turn, reading: Reading, services: Services) -> None:
    if reading.model_withheld:
        turn.tell("model_used_up", n=services.model_reads_a_day)
    elif reading.model_failed or reading.reader != built_in.NAME:
        before = turn.user.model_reads if turn.user.model_day == turn.now.date() else 0
        turn.user = replace(turn.user, model_day=turn.now.date(), model_reads=before + 1)
