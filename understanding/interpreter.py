"""Reads a message with the model if there is one, and with the built-in reader otherwise or when it fails."""

import asyncio
import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING

from understanding.builtin import classifier, cues
from understanding.builtin import reader as builtin
from understanding.checks import Unusable, check
from understanding.embedding import DEFAULT_MODEL, Embedder, LocalEmbedder
from understanding.reading import Act, Item, Reading, Utterance
from understanding.when.scan import find
from understanding.when.zones import zone_named

if TYPE_CHECKING:
    from understanding.llm.reader import LlmReader

log = logging.getLogger(__name__)
# These need no model, and its schema has no word for them.
_PLAIN_ACTS = (Act.UNDO, Act.SET_LANGUAGE, Act.ACKNOWLEDGE, Act.NAME_PLACE)


class Interpreter:
    def __init__(self, llm: "LlmReader | None", embedder: Embedder | None) -> None:
        self.llm = llm
        # The classifier's weights fit one model's vectors only.
        self._embedder = embedder if isinstance(embedder, LocalEmbedder) and embedder.model == DEFAULT_MODEL else None

    async def read(self, utterance: Utterance, *, built_in_only: bool = False) -> Reading:
        items = await asyncio.to_thread(self.read_built_in, utterance)
        if self.llm is None or (len(items) == 1 and items[0].act in _PLAIN_ACTS):
            return Reading(items=items, reader=builtin.NAME)
        if built_in_only:
            return Reading(items=items, reader=builtin.NAME, model_withheld=True)
        from understanding.llm.reader import ModelFailed

        try:
            return Reading(items=await self.llm.read(utterance), reader=self.llm.model)
        except ModelFailed as failure:
            log.warning("The model failed, so the built-in reader is used: %s", failure)
            return Reading(items=items, reader=builtin.NAME, model_failed=True)

    def read_built_in(self, utterance: Utterance) -> tuple[Item, ...]:
        try:
            return check(builtin.read(utterance.text, self._classify), utterance)
        except Unusable as problem:
            log.warning("Keeping a message as a note: %s", problem)
            return (Item(act=Act.STORE, quote=utterance.text, text=utterance.text),)

    def _classify(self, texts: Sequence[str]) -> list[classifier.Odds]:
        embedder = self._embedder if texts and self._embedder and self._embedder.loading.is_ready else None
        return classifier.classify(texts, embedder.encode(texts) if embedder else None)

    def warm_up(self) -> None:
        """Builds the tables that the first message would otherwise wait for."""
        cues.compile_all()
        find("明天 at 3")
        zone_named("London")
        self._classify(["hello"])
