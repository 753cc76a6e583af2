"""Builds the channels and models that the settings ask for."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from pydantic import SecretStr

from bot.channels.base import Channel, Misconfigured
from bot.settings import Settings
from handlers.inbound.entry import Access
from handlers.search.index import SearchIndexes
from handlers.services import Platform, Services
from storage.database import Database
from understanding.builtin.tagger import Tagger
from understanding.documents.scanner import Scanner
from understanding.embedding import Embedder, EmbeddingsApi, LocalEmbedder
from understanding.feeds import Calendars
from understanding.interpreter import Interpreter
from understanding.models.runtime import FOR_AUDIO, FOR_MODELS, FOR_PICTURES, lacking
from understanding.models.store import ModelUnavailable
from understanding.places.maps import NO_MAPS, Maps
from understanding.speech import LocalWhisper, Transcriber, TranscriptionApi

if TYPE_CHECKING:
    from openai import AsyncOpenAI

    from bot.channels.feishu import Feishu

log = logging.getLogger(__name__)
SPEECH_TIMEOUT_SECONDS, EMBEDDING_TIMEOUT_SECONDS = 120, 30


@dataclass(frozen=True, kw_only=True)
class Models:
    interpreter: Interpreter
    transcriber: Transcriber | None
    embedder: Embedder | None
    maps: Maps = NO_MAPS
    scanner: Scanner | None = None
    calendars: Calendars = field(default_factory=Calendars)

    def serving(self, database: Database, clock: Callable[[], datetime], platforms: Mapping[str, Platform]) -> Services:
        return Services(
            database=database,
            clock=clock,
            reader=self.interpreter,
            transcriber=self.transcriber,
            embedder=self.embedder,
            indexes=SearchIndexes(self.embedder.model if self.embedder else ""),
            maps=self.maps,
            scanner=self.scanner,
            calendars=self.calendars,
            platforms=platforms,
        )

    async def load(self, *, speech: bool) -> None:
        """One after the other, so that a small machine can still answer. A failure is logged, and retried on use."""
        await asyncio.to_thread(self.interpreter.warm_up)
        for model in (self.embedder, self.interpreter.tagger, self.transcriber if speech else None):
            if isinstance(model, LocalEmbedder | Tagger | LocalWhisper):
                with suppress(ModelUnavailable):
                    await model.loading.wait()


def telegram_for(settings: Settings) -> Channel | None:
    if not settings.telegram_bot_token:
        return None
    from bot.channels.telegram import Telegram

    return Telegram(settings.telegram_bot_token.get_secret_value(), settings.telegram_api_url)


def feishu_for(settings: Settings) -> "Feishu | None":
    if not settings.feishu_app_id and not settings.feishu_app_secret:
        return None
    if not settings.feishu_app_id or not settings.feishu_app_secret:
        raise Misconfigured("Feishu needs both FEISHU_APP_ID and FEISHU_APP_SECRET.")
    from bot.channels.feishu import Feishu

    return Feishu(settings.feishu_app_id, settings.feishu_app_secret.get_secret_value(), settings.feishu_api_url)


def channels_for(settings: Settings) -> list[Channel]:
    return [channel for channel in (telegram_for(settings), feishu_for(settings)) if channel]


def access_for(settings: Settings, open_platform: str) -> Access:
    return Access(
        default_zone=settings.kept_timezone,
        allowed=settings.kept_allowed_users,
        gcj02_sources=settings.kept_gcj02_sources,
        open_platforms=frozenset({open_platform}),
    )


@asynccontextmanager
async def models_for(settings: Settings) -> AsyncIterator[Models]:
    async with AsyncExitStack() as stack:

        def client(base_url: str | None, key: SecretStr | None, timeout: float) -> "AsyncOpenAI":
            from understanding.llm.reader import connect

            # The chat model's key goes to no other server.
            key = key or (None if base_url else settings.openai_api_key)
            made = connect(base_url or settings.openai_base_url, key.get_secret_value() if key else None, timeout)
            stack.push_async_callback(made.close)
            return made

        llm = None
        if settings.kept_llm_model:
            from understanding.llm.reader import LlmReader

            deadline = settings.kept_llm_timeout
            api = client(None, None, deadline)
            llm = LlmReader(api, settings.kept_llm_model, deadline, settings.kept_llm_extra_body, str(api.base_url))
        transcriber: Transcriber | None = None
        if settings.kept_speech == "local" and not lacking(FOR_AUDIO, FOR_MODELS):
            transcriber = LocalWhisper(settings.speech_model)
        elif settings.kept_speech == "api" and not lacking(FOR_AUDIO):
            api = client(settings.kept_speech_base_url, settings.kept_speech_api_key, SPEECH_TIMEOUT_SECONDS)
            transcriber = TranscriptionApi(api, settings.speech_model)
        embedder: Embedder | None = None
        if settings.kept_embeddings == "local" and not lacking(FOR_MODELS):
            embedder = LocalEmbedder(settings.embeddings_model)
        elif settings.kept_embeddings == "api":
            api = client(settings.kept_embeddings_base_url, settings.kept_embeddings_api_key, EMBEDDING_TIMEOUT_SECONDS)
            embedder = EmbeddingsApi(api, settings.embeddings_model)
        maps = Maps(settings.kept_geocoder_url, settings.kept_overpass_url)
        interpreter = Interpreter(llm, Tagger.beside(embedder), links=settings.kept_llm_links)
        scanner = Scanner(
            has_ocr=settings.kept_ocr == "local" and not lacking(*FOR_PICTURES),
            see=interpreter.see if llm and settings.kept_llm_vision else None,
        )
        stack.push_async_callback(scanner.close)
        yield Models(
            interpreter=interpreter,
            scanner=scanner,
            calendars=Calendars(settings.kept_calendar_hosts, timedelta(minutes=settings.kept_calendar_minutes)),
            transcriber=transcriber,
            embedder=embedder,
            maps=maps,
        )
