"""Vectors: for memories in the background, and for a question before its transaction."""

import asyncio
import logging
from collections.abc import Sequence

from domain.memory import Status
from domain.ranking import Scores
from handlers.search.index import SearchIndex
from handlers.services import Services
from storage import cards, memories, users
from understanding.embedding import Embedder, LocalEmbedder
from understanding.models.store import ModelUnavailable

log = logging.getLogger(__name__)
BATCH, LOCAL_BATCH = 32, 4  # the local model does one at a time, and a question waits for it
MOST_CAUGHT_UP = 8  # memories so new that the background step has not reached them
QUESTION_WAITS_SECONDS = 5


async def embed_next(services: Services) -> bool:
    """False if every memory has its vector. Raises ModelUnavailable."""
    embedder = services.embedder
    lacking = await cards.lacking_vectors(embedder.model, BATCH) if embedder else None
    if embedder is None or lacking is None:
        return False
    user_id, found = lacking
    shown = [card for card in found if card.status is not Status.PAUSED]
    texts = [card.text for card in shown]
    size = LOCAL_BATCH if isinstance(embedder, LocalEmbedder) else BATCH
    made = [each for some in memories.chunks(texts, size) for each in await embedder.embed(some)]
    vectors = {card.id: vector for card, vector in zip(shown, made, strict=True)}

    async def save() -> None:
        if user := await users.lock_and_revise(user_id):
            await cards.save_vectors([(card, vectors.get(card.id)) for card in found], embedder.model, user.revision)

    await services.database.transact(save)
    return True


async def vectors_of(embedder: Embedder | None, index: SearchIndex, questions: Sequence[str]) -> dict[str, Scores]:
    """Empty when the model is off or away: the search then goes by keywords alone."""
    if embedder is None or not questions or not index.cards:
        return {}
    newest = sorted(index.unembedded)[-MOST_CAUGHT_UP:] if len(index.unembedded) <= BATCH else []  # not an import's
    slots = [slot for slot in newest if index.cards[slot].status is not Status.PAUSED]
    try:
        async with asyncio.timeout(QUESTION_WAITS_SECONDS):
            vectors = await embedder.embed([*(index.cards[slot].text for slot in slots), *questions])
    except (ModelUnavailable, TimeoutError) as error:
        log.warning("Searching by keywords alone: %s", str(error) or "the embeddings server is slow")
        return {}
    for slot, vector in zip(slots, vectors, strict=False):
        index.set_vector(slot, vector)
    return dict(zip(questions, vectors[len(slots) :], strict=True))
