"""The unit of work for one event, with what its slow work prepared."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from datetime import datetime

from domain.messages import Incoming, Member
from domain.ranking import Scores
from domain.user import User
from handlers.search.index import SearchIndex
from handlers.work import Result, Work
from understanding.places.maps import Maps


class Turn(Work):
    def __init__(self, user: User, now: datetime, event: Incoming, index: SearchIndex, maps: Maps) -> None:
        super().__init__(user, now, address=event.address, cause=event.event_id if event.press else event.message_id)
        self.event, self.index, self.maps, self.happened_at = event, index, maps, event.sent_at
        self.vectors: Mapping[str, Scores] = {}  # of the questions in the event
        self.reader = ""  # the name of what read its words
        self.topic = event.room.topic if event.room else None
        self.roster: Sequence[Member] = ()  # a room's members, where its platform lists them


# What is left to do inside the transaction, once an event's slow work is over.
Job = Callable[[Turn], Awaitable[None]]


def refusal(key: str, result: Result = Result.REJECTED, **values: object) -> Job:
    async def refuse(turn: Turn) -> None:
        turn.result = result
        turn.reply.tell(key, **values)
        turn.reply.reply_to = turn.event.message_id if result is Result.FAILED else None

    return refuse


def knowing(vectors: Mapping[str, Scores], job: Job) -> Job:
    async def run(turn: Turn) -> None:
        turn.vectors = vectors
        await job(turn)

    return run
