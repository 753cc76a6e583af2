"""What the process lends to the handlers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Protocol

from domain.messages import Member
from domain.user import Address
from handlers.fence_cache import FenceCache
from handlers.metrics import Metrics
from handlers.search.index import SearchIndexes
from storage.database import Database
from understanding.documents.scanner import Scanner
from understanding.embedding import Embedder
from understanding.feeds import Calendars
from understanding.places.maps import Maps
from understanding.reading import Reader
from understanding.speech import Transcriber


class Platform(Protocol):
    """What a handler may ask of a channel. It raises the errors of `domain.messages`."""

    async def fetch(self, reference: str) -> bytes:
        """A voice note or a file."""

    def invitation(self, code: str) -> str:
        """What to pass on to someone, so that they can use the code."""

    async def members(self, room: Address, speaker: str) -> Sequence[Member]:
        """Empty where the platform has no such list, or does not give it."""

    async def is_admin(self, room: Address, sender: str) -> bool: ...


@dataclass(frozen=True, kw_only=True)
class Services:
    database: Database
    clock: Callable[[], datetime]
    reader: Reader
    transcriber: Transcriber | None
    embedder: Embedder | None
    indexes: SearchIndexes
    platforms: Mapping[str, Platform]
    maps: Maps
    scanner: Scanner | None = None
    calendars: Calendars = field(default_factory=Calendars)
    fences: FenceCache = field(default_factory=FenceCache)
    metrics: Metrics = field(default_factory=Metrics)
    out_of_quota: set[str] = field(default_factory=set)  # platforms, as their last send showed
    web_url: str | None = None  # where users reach the HTTP server
    model_reads_a_day: int | None = None
    may_call_model: bool = True
