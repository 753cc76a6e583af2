"""What kind of message this is, when no cue word says.

A linear model over letter and word patterns, and over the local embedding once that has loaded. Its weights are
made from the phrases in `examples/` by `python -m understanding.builtin.training`.
"""

from collections.abc import Sequence
from enum import StrEnum
from functools import cache
from importlib.resources import files
from itertools import pairwise
from zlib import crc32

import numpy as np

from understanding.embedding import Vectors
from understanding.text import HAN, fold, pattern

PATTERN_SLOTS = 8192
WEIGHTS_FILE = "weights.npz"
_TOKEN = pattern(rf"[a-z']+|\d+|{HAN}|\?")


class Label(StrEnum):
    ACTION = "action"
    KNOWLEDGE = "knowledge"
    INTENT = "intent"
    THOUGHT = "thought"
    QUERY = "query"
    CANCEL = "cancel"
    DONE = "done"
    NONE = "none"


Odds = dict[Label, float]


def features(texts: Sequence[str], embeddings: Vectors | None) -> Vectors:
    rows = np.zeros((len(texts), PATTERN_SLOTS), np.float32)
    for row, text in zip(rows, texts, strict=True):
        tokens = ["0" if token.isdigit() else token.replace("'", "") for token in _TOKEN.findall(fold(text))]
        endings = [f"-{token[-3:]}" for token in tokens[:2] if len(token) > 4]
        pairs = map(" ".join, pairwise(["^", *tokens, "$"]))
        row[[crc32(name.encode()) % PATTERN_SLOTS for name in (*tokens, *pairs, *endings, f"n{len(tokens) // 4}")]] = 1
        row /= np.linalg.norm(row)
    return np.hstack([rows, *([] if embeddings is None else [embeddings]), np.ones((len(texts), 1), np.float32)])


def softmax(scores: Vectors) -> Vectors:
    raised = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(raised / raised.sum(axis=1, keepdims=True), np.float32)


@cache
def _weights(name: str) -> Vectors:
    with files(__package__).joinpath(WEIGHTS_FILE).open("rb") as file:
        return np.asarray(np.load(file)[name], np.float32)


def classify(texts: Sequence[str], embeddings: Vectors | None) -> list[Odds]:
    if not texts:
        return []
    chances = softmax(features(texts, embeddings) @ _weights("words" if embeddings is None else "words_and_meaning"))
    return [dict(zip(Label, map(float, row), strict=True)) for row in chances]
