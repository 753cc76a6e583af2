"""Which memories answer a question, and how surely. The thresholds were set on the default embedding model."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from domain.memory import ALL_TYPES, RECALLABLE, MemoryType, Status
from domain.ranking import Scores, best_slots
from handlers.search.index import Mask, SearchIndex, searchable
from storage.cards import Card
from understanding.keywords import share_found, words_in_common
from understanding.recall.clues import Clues, belongs_to_another, tells_of_a_change
from understanding.text import has_han

CANDIDATES = 30
MOST_ANSWERS = 3
WORTH_SHOWING, AS_GOOD = 0.25, 0.06
NEAR, SYNONYMOUS = 0.2, 0.55
COLD_WEIGHT = 0.8


@dataclass(frozen=True)
class Hit:
    card: Card
    strength: float
    is_sure: bool
    is_anothers: bool


def best(index: SearchIndex, words: str, vector: Scores | None, allowed: Mask, limit: int) -> list[int]:
    """Memory ids, however weak the match. What is no longer active has to match better."""
    scores, _ = index.scores(words, vector)
    scores = np.where(index.among(ALL_TYPES, [Status.ACTIVE]) | (scores < 0), scores, scores * COLD_WEIGHT)
    allowed = allowed & index.among(ALL_TYPES, RECALLABLE) & ((scores > 0) | (vector is not None))
    return [index.cards[slot].id for slot in best_slots(scores, allowed, limit)]


def to_embed(question: str) -> set[str]:
    """With the thing that it asks about, alone: every question about a password sounds like every other."""
    return {question, Clues.of(question).thing or question}


def answers(index: SearchIndex, question: str, vectors: Mapping[str, Scores], allowed: Mask) -> list[Hit]:
    """The best first, then any that are as good and as sure."""
    vector = _vector_of(question, vectors)
    clues, (scores, similarities) = Clues.of(question), index.scores(question, vector)
    judged = (
        _judged(clues, index.cards[slot], None if vector is None or slot in index.unembedded else similarities[slot])
        for slot in best_slots(scores, allowed, CANDIDATES)
    )
    hits = sorted(filter(None, judged), key=_standing, reverse=True)
    others = [hit for hit in hits[1:] if hit.is_sure and hits[0].is_sure and hit.strength > hits[0].strength - AS_GOOD]
    return _with_later_news(index, clues, (hits[:1] + others)[:MOST_ANSWERS], allowed) if hits else []


def _vector_of(question: str, vectors: Mapping[str, Scores]) -> Scores | None:
    known = [vectors[text] for text in sorted(to_embed(question)) if text in vectors]
    return np.mean(known, axis=0) if known else None


def near(index: SearchIndex, question: str, vectors: Mapping[str, Scores], ids: Collection[int]) -> set[int]:
    """Those that come close to the question in meaning, or that have no vector to tell by."""
    vector = _vector_of(question, vectors) if ids else None
    similarities = index.ranking.similarities(vector)
    slots = {key: index.slot_of(key) for key in ids}
    return {key for key, at in slots.items() if vector is None or at in index.unembedded or similarities[at] >= NEAR}


def may_answer(question: str, card: Card) -> bool:
    """Whether it is about the person, and holds the kind of value, that the question asks for."""
    return _could_be_it(Clues.of(question), searchable(card))


def _could_be_it(clues: Clues, text: str) -> bool:
    return is_about_whom_it_asks(clues, text) and clues.has_the_aspect(text)


def is_about_whom_it_asks(clues: Clues, text: str) -> bool:
    is_anothers = not clues.names_someone and belongs_to_another(text)
    return clues.has_the_people(text) and not (is_anothers and clues.is_about_oneself)


def _with_later_news(index: SearchIndex, clues: Clues, hits: list[Hit], allowed: Mask) -> list[Hit]:
    """Facts that differ in wording are both kept. The answer must not be the old one alone."""
    best = hits[0]
    if best.card.type is not MemoryType.KNOWLEDGE:
        return hits

    def is_news(card: Card) -> bool:
        is_later = card.type is MemoryType.KNOWLEDGE and card.said_at > best.card.said_at
        if not is_later or not tells_of_a_change(card.text):
            return False
        return clues.has_the_people(card.text) and words_in_common(card.text, best.card.text) >= 2

    scores, _ = index.scores(best.card.text, None)
    later = [
        card for slot in best_slots(scores, allowed & (scores > 0), CANDIDATES) if is_news(card := index.cards[slot])
    ]
    if not later:
        return hits
    news = replace(best, card=max(later, key=lambda card: card.said_at))
    rest = [hit for hit in hits if hit.card.id != news.card.id][: MOST_ANSWERS - 1]
    is_alike = belongs_to_another(news.card.text) == belongs_to_another(best.card.text)
    return [news, *rest] if is_alike and share_found(clues.thing, news.card.text) == 1 else [*rest, news]


def _standing(hit: Hit) -> tuple[bool, float, datetime]:
    """ "The passport" is the user's own, if they have one."""
    return hit.is_sure and not hit.is_anothers, hit.strength, hit.card.said_at


def _judged(clues: Clues, card: Card, similarity: float | None) -> Hit | None:
    text = searchable(card)
    if not _could_be_it(clues, text):
        return None
    is_anothers = not clues.names_someone and belongs_to_another(text)
    coverage = share_found(clues.thing, text) if clues.thing else 0.0
    if similarity is None:
        coverage = coverage if clues.thing else float(clues.names_someone or clues.holds is not None) / 2
        strength, is_sure = coverage * 2 * WORTH_SHOWING, coverage >= 0.85
    else:
        strength = float(similarity) + 0.2 * coverage
        # Within one language, a match in sound alone is more often a look-alike: the gas account for the water account.
        is_another_language = has_han(text) != has_han(clues.thing)
        is_sure = similarity >= (0.25 if coverage >= 0.7 or not clues.thing else 0.45 if is_another_language else 0.6)
        if clues.is_one_name and not (is_another_language or coverage or similarity >= SYNONYMOUS):
            return None  # 户口本 is a paper too, but no passport
    if strength < WORTH_SHOWING:
        return None
    is_sure = is_sure and not clues.may_be_about_another(card.text)
    return Hit(card, strength - 0.15 * is_anothers, bool(is_sure), is_anothers)
