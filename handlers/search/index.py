"""Each user's memories, indexed for search and kept in step with the database by revision number."""

import asyncio
from collections import OrderedDict, defaultdict
from collections.abc import Collection
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from domain.memory import ALL_TYPES, LIVE, MemoryType, Status
from domain.ranking import Index, Scores, best_slots, blended
from domain.user import User
from storage import cards, users
from storage.cards import Card
from understanding.keywords import terms
from understanding.recall.subjects import topic_of

MOST_CACHED = 150_000  # memories, over all users: three of the largest accounts
_TYPES, _STATUSES = list(MemoryType), list(Status)
_REPLACED = -1

Mask = NDArray[np.bool_]


class SearchIndex:
    def __init__(self, erasures: int, model: str = "") -> None:
        self.erasures, self.model, self.revision = erasures, model, -1
        self.ranking = Index()
        self.cards: list[Card] = []
        self.unembedded: set[int] = set()  # slots
        self.on_topic: dict[tuple[str, str], set[int]] = defaultdict(set)  # memory ids
        self._slot_of: dict[int, int] = {}
        self._kinds = np.zeros((0, 2), np.int8)  # each slot's type and status

    def take_in(self, changed: list[Card]) -> None:
        kinds = np.zeros((len(self.cards) + len(changed), 2), np.int8)
        kinds[: len(self.cards)] = self._kinds
        for card in changed:
            slot = self._slot_of.get(card.id)
            if slot is None or self.cards[slot].text != card.text:
                if slot is not None:
                    kinds[slot] = _REPLACED
                    self.unembedded.discard(slot)
                slot = self._slot_of[card.id] = self.ranking.add(terms(searchable(card)))
                self.cards.append(card)
                self.unembedded.add(slot)
            if card.vector is not None and card.embedding_model == self.model:
                self.set_vector(slot, card.vector)
            if topic := topic_of(card.subject, card.attribute, card.people):
                self.on_topic[topic].add(card.id)
            self.cards[slot] = replace(card, vector=None)
            kinds[slot] = _TYPES.index(card.type), _STATUSES.index(card.status)
        self._kinds = kinds[: len(self.cards)]

    def set_vector(self, slot: int, vector: Scores) -> None:
        self.ranking.set_vector(slot, vector)
        self.unembedded.discard(slot)

    def slot_of(self, memory_id: int) -> int:
        return self._slot_of[memory_id]

    def card(self, memory_id: int) -> Card:
        return self.cards[self._slot_of[memory_id]]

    def among(self, types: Collection[MemoryType], statuses: Collection[Status]) -> Mask:
        is_type = np.isin(self._kinds[:, 0], [_TYPES.index(each) for each in types])
        return np.asarray(is_type & np.isin(self._kinds[:, 1], [_STATUSES.index(each) for each in statuses]))

    def cards_of(self, types: Collection[MemoryType], statuses: Collection[Status]) -> list[Card]:
        return [self.cards[slot] for slot in np.flatnonzero(self.among(types, statuses))]

    def sharing_words(
        self, text: str, *, types: Collection[MemoryType] = ALL_TYPES, statuses: Collection[Status] = LIVE, limit: int
    ) -> list[int]:
        """Memory ids, best first."""
        scores = self.ranking.keyword_scores(terms(text))
        return [self.cards[slot].id for slot in best_slots(scores, self.among(types, statuses) & (scores > 0), limit)]

    def scores(self, text: str, vector: Scores | None) -> tuple[Scores, Scores]:
        """Each slot's rank score, by meaning and keywords together, and its similarity alone."""
        similarities = self.ranking.similarities(vector)
        return blended(similarities, self.ranking.keyword_scores(terms(text))), similarities


class SearchIndexes:
    def __init__(self, model: str) -> None:
        self._model = model
        self._by_user: OrderedDict[int, SearchIndex] = OrderedDict()

    async def of(self, user: User) -> SearchIndex:
        """Call this outside any transaction, so that nothing uncommitted is cached."""
        index = self._by_user.pop(user.id, None)
        if index is None or index.erasures != user.erasures:
            index = SearchIndex(user.erasures, self._model)
        if index.revision < user.revision:
            async for page in cards.changed_since(user.id, index.revision):
                await asyncio.to_thread(index.take_in, page)
            index.revision = user.revision
        while sum(len(each.cards) + 1 for each in self._by_user.values()) > max(0, MOST_CACHED - len(index.cards)):
            self._by_user.popitem(last=False)
        self._by_user[user.id] = index
        return index

    async def drop_stale(self) -> None:
        """What another process has forgotten would never be recalled here, but is not to stay in memory either."""
        for user_id, index in list(self._by_user.items()):
            user = await users.get(user_id)
            if user is None or user.erasures != index.erasures:
                self.drop(user_id)

    def drop(self, user_id: int) -> None:
        self._by_user.pop(user_id, None)


def searchable(card: Card) -> str:
    return " ".join([card.text, *(name for name in card.people if name not in card.text)])
