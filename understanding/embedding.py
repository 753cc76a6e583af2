"""Sentences as unit vectors, from a model on this machine."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from understanding.models.loading import BackgroundLoad
from understanding.models.store import model_folder
from understanding.text import in_script

Vectors = NDArray[np.float32]
DEFAULT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MOST_TOKENS = 128
BATCH = 32


class LocalEmbedder:
    def __init__(self, model: str) -> None:
        self.model = model
        self.loading = BackgroundLoad(self.load)
        self._tokenizer: Any = None
        self._encoder: Any = None

    def load(self) -> None:
        import ctranslate2
        from tokenizers import Tokenizer

        folder = model_folder(self.model, "encoder")
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.enable_truncation(MOST_TOKENS)
        self._tokenizer.no_padding()
        self._encoder = ctranslate2.Encoder(str(folder), compute_type="int8", intra_threads=1)

    def encode(self, texts: Sequence[str]) -> Vectors:
        rows = []
        for start in range(0, len(texts), BATCH):
            batch = [in_script(text, traditional=False) for text in texts[start : start + BATCH]]
            ids = [self._tokenizer.encode(text).ids for text in batch]
            states = np.asarray(self._encoder.forward_batch(ids).last_hidden_state)
            rows += [state[: len(tokens)].mean(axis=0) for state, tokens in zip(states, ids, strict=True)]
        return unit_length(np.array(rows, np.float32))


def unit_length(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9), np.float32)
