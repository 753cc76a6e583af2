"""Which memories answer a question, and how surely. The thresholds were set on the default embedding model."""

from dataclasses import dataclass

import numpy as np

from domain.memory import ALL_TYPES, RECALLABLE, Status
from domain.ranking import Scores, best_slots
from handlers.shelf import Mask, Shelf, searchable
from storage.cards import Card
from understanding.keywords import share_found
from understanding.recall.clues import Clues, belongs_to_another

CANDIDATES = 30
MOST_ANSWERS = 3
WORTH_SHOWING, AS_GOOD = 0.3, 0.06
COLD_WEIGHT = 0.8


@dataclass(frozen=True)
class Hit:
    card: Card
    strength: float
    is_sure: bool


def best(shelf: Shelf, words: str, vector: Scores | None, allowed: Mask, limit: int) -> list[int]:
    """Memory ids, however weak the match. What is no longer active has to match better."""
    scores, _ = shelf.scores(words, vector)
    scores = np.where(shelf.among(ALL_TYPES, [Status.ACTIVE]) | (scores < 0), scores, scores * COLD_WEIGHT)
    allowed = allowed & shelf.among(ALL_TYPES, RECALLABLE) & ((scores > 0) | (vector is not None))
    return [shelf.cards[slot].id for slot in best_slots(scores, allowed, limit)]


def answers(shelf: Shelf, question: str, vector: Scores | None, allowed: Mask) -> list[Hit]:
    """The best first, then any that are as good and as sure."""
    clues, (scores, similarities) = Clues.of(question), shelf.scores(question, vector)
    judged = (
        _judged(clues, shelf.cards[slot], None if vector is None or slot in shelf.unembedded else similarities[slot])
        for slot in best_slots(scores, allowed, CANDIDATES)
    )
    hits = sorted(filter(None, judged), key=lambda hit: (hit.strength, hit.card.said_at), reverse=True)
    others = [hit for hit in hits[1:] if hit.is_sure and hits[0].is_sure and hit.strength > hits[0].strength - AS_GOOD]
    return (hits[:1] + others)[:MOST_ANSWERS]


def _judged(clues: Clues, card: Card, similarity: float | None) -> Hit | None:
    text = searchable(card)
    is_anothers = not clues.names_someone and belongs_to_another(text)
    if not clues.has_the_people(text) or not clues.has_the_aspect(text) or (is_anothers and clues.is_about_oneself):
        return None
    coverage = share_found(clues.thing, text) if clues.thing else 0.0
    if similarity is None:
        coverage = coverage if clues.thing else float(clues.names_someone or clues.holds is not None) / 2
        strength, is_sure = coverage * 2 * WORTH_SHOWING, coverage >= 0.85
    else:
        strength = float(similarity) + 0.25 * coverage
        # Two sentences about one person sound alike whatever they say of them.
        sounds_the_same = similarity >= (0.6 if clues.names_someone and not coverage else 0.55)
        is_sure = sounds_the_same or (coverage >= 0.7 and similarity >= 0.3)
    return Hit(card, strength - 0.15 * is_anothers, bool(is_sure)) if strength >= WORTH_SHOWING else None
