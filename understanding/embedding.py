"""Sentences as unit vectors, from a model on this machine or an embeddings API."""

import asyncio
import time
from collections.abc import Sequence
from functools import cache, partial
from importlib.resources import files
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from understanding.models.loading import BackgroundLoad
from understanding.models.store import ModelUnavailable, model_folder
from understanding.text import in_script

if TYPE_CHECKING:
    from openai import AsyncOpenAI

Vectors = NDArray[np.float32]
DEFAULT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
WHITENING_FILE = "whitening.npz"
MOST_TOKENS = 128
BATCH = 32
API_BATCH, LONGEST_FOR_AN_API = 10, 2000  # what the strictest servers take
RETRY_WITHIN_SECONDS = 10


class Embedder(Protocol):
    model: str

    async def embed(self, texts: Sequence[str]) -> Vectors:
        """Raises ModelUnavailable, also while the model is still on its way."""


class LocalEmbedder:
    def __init__(self, model: str) -> None:
        self.model = model
        self.loading = BackgroundLoad(self.load)
        self.tokenizer: Any = None
        self._encoder: Any = None

    def load(self) -> None:
        import ctranslate2
        from tokenizers import Tokenizer

        folder = model_folder(self.model, "encoder")
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_truncation()  # the built-in reader shares it
        self.tokenizer.no_padding()
        self._encoder = ctranslate2.Encoder(str(folder), compute_type="int8", intra_threads=1)

    def encode(self, texts: Sequence[str]) -> Vectors:
        """The model's own vectors."""
        rows = []
        for start in range(0, len(texts), BATCH):
            batch = [in_script(text, traditional=False) for text in texts[start : start + BATCH]]
            whole = (self.tokenizer.encode(text).ids for text in batch)
            ids = [[*tokens[:-1][: MOST_TOKENS - 1], tokens[-1]] for tokens in whole]
            states = np.asarray(self._encoder.forward_batch(ids).last_hidden_state)
            rows += [state[: len(tokens)].mean(axis=0) for state, tokens in zip(states, ids, strict=True)]
        return unit_length(np.array(rows, np.float32))

    async def embed(self, texts: Sequence[str]) -> Vectors:
        if not self.loading.is_ready:
            self.loading.start()
            raise ModelUnavailable("the model has not loaded")
        vectors = await asyncio.to_thread(self.encode, texts)
        if self.model != DEFAULT_MODEL:
            return vectors
        # What all everyday sentences share is taken out. Otherwise a vague one is close to everything.
        mean, matrix = _whitening()
        return unit_length((vectors - mean) @ matrix)


@cache
def _whitening() -> tuple[Vectors, Vectors]:
    with files(__package__).joinpath(WHITENING_FILE).open("rb") as file:
        saved = np.load(file)
        return saved["mean"].astype(np.float32), saved["matrix"].astype(np.float32)


class EmbeddingsApi:
    def __init__(self, client: "AsyncOpenAI", model: str) -> None:
        self.model = model
        self._client = client

    async def embed(self, texts: Sequence[str]) -> Vectors:
        from openai import OpenAIError

        from understanding.models.refusals import explain, patiently

        rows: list[list[float]] = []
        try:
            for start in range(0, len(texts), API_BATCH):
                batch = [text[:LONGEST_FOR_AN_API] or "." for text in texts[start : start + API_BATCH]]
                ask = partial(self._client.embeddings.create, model=self.model, input=batch, encoding_format="float")
                answer = await patiently(ask, time.monotonic() + RETRY_WITHIN_SECONDS)
                # Gemini leaves out an index of 0.
                rows += [each.embedding for each in sorted(answer.data, key=lambda each: each.index or 0)]
            vectors = np.array(rows, np.float32)
            if vectors.ndim != 2 or len(vectors) != len(texts) or not vectors.size or not np.isfinite(vectors).all():
                raise ValueError
        except (OpenAIError, AttributeError, TypeError, ValueError) as error:
            raise ModelUnavailable(explain(error)) from error
        return unit_length(vectors)


def unit_length(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9), np.float32)
