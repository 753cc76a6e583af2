"""Builds the models that the settings ask for."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pydantic import SecretStr

from bot.settings import Settings
from understanding.embedding import LocalEmbedder
from understanding.interpreter import Interpreter
from understanding.models.store import ModelUnavailable
from understanding.speech import LocalWhisper, Transcriber, TranscriptionApi

if TYPE_CHECKING:
    from openai import AsyncOpenAI

log = logging.getLogger(__name__)
SPEECH_TIMEOUT_SECONDS = 120


@dataclass(frozen=True, kw_only=True)
class Models:
    interpreter: Interpreter
    transcriber: Transcriber | None
    embedder: LocalEmbedder | None

    async def load(self, *, speech: bool) -> None:
        """One after the other, so that a small machine can still answer. A failure is logged, and retried on use."""
        await asyncio.to_thread(self.interpreter.warm_up)
        for model in (self.embedder, self.transcriber if speech else None):
            if isinstance(model, LocalEmbedder | LocalWhisper):
                with suppress(ModelUnavailable):
                    await model.loading.wait()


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
            llm = LlmReader(
                client(None, None, deadline), settings.kept_llm_model, deadline, settings.kept_llm_extra_body
            )
        transcriber: Transcriber | None = None
        if settings.kept_speech == "local":
            transcriber = LocalWhisper(settings.speech_model)
        elif settings.kept_speech == "api":
            api = client(settings.kept_speech_base_url, settings.kept_speech_api_key, SPEECH_TIMEOUT_SECONDS)
            transcriber = TranscriptionApi(api, settings.speech_model)
        embedder = LocalEmbedder(settings.embeddings_model) if settings.kept_embeddings == "local" else None
        yield Models(interpreter=Interpreter(llm, embedder), transcriber=transcriber, embedder=embedder)
