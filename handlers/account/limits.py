"""What one user may use. Each limit is far above real use."""

from dataclasses import replace
from datetime import datetime

from domain.user import User
from handlers.services import Services
from handlers.work import Result, Work
from storage import memories
from understanding.reading import BUILT_IN, Reading

MOST_MEMORIES = 50_000
MOST_PLACES = 1000


async def has_room(work: Work, more: int) -> bool:
    """If not, the user is told."""
    is_near = work.user.last_number + more > MOST_MEMORIES  # which spares nearly everyone the count
    if more and is_near and await memories.count(work.user.id) + more > MOST_MEMORIES:
        work.result = Result.REJECTED
        work.reply.tell("too_many_memories", n=MOST_MEMORIES)
        return False
    return True


def may_use_model(user: User, services: Services) -> bool:
    most = services.model_reads_a_day
    return most is None or user.model_day != services.clock().date() or user.model_reads < most


def count_model_read(work: Work, reading: Reading, services: Services) -> None:
    if reading.model_withheld:
        work.reply.tell("model_used_up" if services.may_call_model else "model_failed", n=services.model_reads_a_day)
    elif reading.model_failed or reading.reader != BUILT_IN:
        work.user = after_a_model_read(work.user, work.now)


def after_a_model_read(user: User, now: datetime) -> User:
    return replace(
        user, model_day=now.date(), model_reads=1 + (user.model_reads if user.model_day == now.date() else 0)
    )
