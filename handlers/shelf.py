"""Each user's memories, indexed for search and kept in step with the database by revision number."""

import asyncio
from collections import OrderedDict
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from domain.memory import ALL_TYPES, MemoryType, Status
from domain.ranking import Index
from domain.user import User
from storage import cards
from storage.cards import Card
from storage.memories import LIVE
from understanding.keywords import terms

MOST_CACHED = 40_000  # memories, over all users
_TYPES, _STATUSES = list(MemoryType), list(Status)
_REPLACED = -1


class Shelf:
    def __init__(self, erasures: int) -> None:
        self.erasures, self.revision = erasures, -1
        self.index = Index()
        self.cards: list[Card] = []
        self._slot_of: dict[int, int] = {}
        self._kinds = np.zeros((0, 2), np.int8)  # each slot's type and status

    def take_in(self, changed: list[Card], their_terms: list[list[str]]) -> None:
        kinds = np.zeros((len(self.cards) + len(changed), 2), np.int8)
        kinds[: len(self.cards)] = self._kinds
        for card, words in zip(changed, their_terms, strict=True):
            slot = self._slot_of.get(card.id)
            if slot is None or self.cards[slot].text != card.text:
                if slot is not None:
                    kinds[slot] = _REPLACED
                slot = self._slot_of[card.id] = self.index.add(words)
                self.cards.append(card)
            self.cards[slot] = replace(card, embedding=None)
            kinds[slot] = _TYPES.index(card.type), _STATUSES.index(card.status)
        self._kinds = kinds[: len(self.cards)]

    def card(self, memory_id: int) -> Card:
        return self.cards[self._slot_of[memory_id]]

    def among(self, types: Collection[MemoryType], statuses: Collection[Status]) -> np.ndarray:
        is_type = np.isin(self._kinds[:, 0], [_TYPES.index(each) for each in types])
        return np.asarray(is_type & np.isin(self._kinds[:, 1], [_STATUSES.index(each) for each in statuses]))

    def sharing_words(
        self, text: str, *, types: Collection[MemoryType] = ALL_TYPES, statuses: Collection[Status] = LIVE, limit: int
    ) -> list[int]:
        """Memory ids, best first."""
        scores = self.index.keyword_scores(terms(text)) * self.among(types, statuses)
        return [self.cards[slot].id for slot in np.argsort(-scores, kind="stable")[:limit] if scores[slot] > 0]


class Shelves:
    def __init__(self) -> None:
        self._by_user: OrderedDict[int, Shelf] = OrderedDict()

    async def of(self, user: User) -> Shelf:
        """Call this outside any transaction, so that nothing uncommitted is cached."""
        shelf = self._by_user.pop(user.id, None)
        if shelf is None or shelf.erasures != user.erasures:
            shelf = Shelf(user.erasures)
        if shelf.revision < user.revision:
            changed = await cards.changed_since(user.id, shelf.revision)
            shelf.take_in(changed, await asyncio.to_thread(lambda: [terms(_searchable(card)) for card in changed]))
            shelf.revision = user.revision
        while sum(len(each.cards) + 1 for each in self._by_user.values()) > max(0, MOST_CACHED - len(shelf.cards)):
            self._by_user.popitem(last=False)
        self._by_user[user.id] = shelf
        return shelf

    def drop(self, user_id: int) -> None:
        self._by_user.pop(user_id, None)


def _searchable(card: Card) -> str:
    return " ".join([card.text, *(name for name in card.people if name not in card.text)])
