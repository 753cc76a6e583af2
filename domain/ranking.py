"""A search index over one user's memories: BM25 on their words, and cosine on their vectors."""

import math
from array import array
from collections import defaultdict
from collections.abc import Iterable
from datetime import timedelta

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float32]
SATURATION, LENGTH_WEIGHT = 1.2, 0.75  # BM25's k1 and b
MEANING_WEIGHT = 0.7  # against keywords


def blended(similarities: Scores, keyword_scores: Scores) -> Scores:
    """BM25 has no scale of its own, so the best match counts as 1."""
    keywords = keyword_scores / max(float(keyword_scores.max(initial=0)), 1e-9)
    return np.asarray(MEANING_WEIGHT * similarities + (1 - MEANING_WEIGHT) * keywords, np.float32)


def timeliness(similarity: float, age: timedelta) -> float:
    """Orders what is already known to be related. As a measure of relevance, recency would swamp it."""
    return 0.7 * similarity + 0.3 * math.exp(-max(0, age / timedelta(days=30)))


def best_slots(scores: Scores, allowed: NDArray[np.bool_], limit: int) -> list[int]:
    """Best first, and the newer of two that tie."""
    slots = np.flatnonzero(allowed)[::-1]
    if len(slots) > limit:
        slots = slots[scores[slots] >= np.partition(scores[slots], -limit)[-limit]]
    return list(map(int, slots[np.argsort(-scores[slots], kind="stable")[:limit]]))


class Index:
    """Slots are only added. A memory that changes gets a new one, and the caller masks the old."""

    def __init__(self) -> None:
        self._slots_with: dict[str, array[int]] = defaultdict(lambda: array("i"))
        self._lengths = array("f")
        self._vectors: Scores = np.zeros((0, 0), np.float32)

    def __len__(self) -> int:
        return len(self._lengths)

    def add(self, terms: list[str]) -> int:
        for term in set(terms):
            self._slots_with[term].append(len(self))
        self._lengths.append(len(terms))
        return len(self) - 1

    def set_vector(self, slot: int, vector: Scores) -> None:
        if slot >= len(self._vectors):
            grown = np.zeros((max(64, slot + 1 + slot // 4), len(vector)), np.float32)
            if len(self._vectors):
                grown[: len(self._vectors)] = self._vectors
            self._vectors = grown
        self._vectors[slot] = vector

    def vectors(self, slots: list[int]) -> Scores:
        return self._vectors[slots]

    def rarity(self, term: str) -> float:
        holders = len(self._slots_with.get(term, ()))
        return math.log(1 + (len(self) - holders + 0.5) / (holders + 0.5))

    def keyword_scores(self, terms: Iterable[str]) -> Scores:
        """Memories are short, so a term counts once."""
        scores = np.zeros(len(self), np.float32)
        for term in self._slots_with.keys() & set(terms):
            scores[np.array(self._slots_with[term])] += self.rarity(term)
        lengths = np.array(self._lengths, np.float32)
        relative = lengths / max(1.0, float(lengths.sum()) / max(1, len(self)))
        damping = 1 + SATURATION * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * relative)
        return np.asarray(scores * (SATURATION + 1) / damping, np.float32)

    def similarities(self, vector: Scores | None) -> Scores:
        scores = np.zeros(len(self), np.float32)
        if vector is not None and len(self._vectors):
            known = self._vectors[: len(self)]
            scores[: len(known)] = known @ vector
        return scores
