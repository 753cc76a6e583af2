"""Reads a message with the language model if there is one, and with the built-in reader otherwise or when it fails."""

import asyncio
import logging
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from domain.links import Link
from domain.memory import Memory
from domain.recurrence import wall_clock
from understanding import edits
from understanding.builtin import addressees, closed, cues, editing
from understanding.builtin import reader as builtin
from understanding.builtin.tagger import Tagger
from understanding.checks import Unusable, check
from understanding.commands import Command, Pause, note
from understanding.documents import finding
from understanding.documents.finding import Entry
from understanding.documents.scanner import Scan
from understanding.reading import BUILT_IN, Reading
from understanding.situation import Situation
from understanding.when.date_order import dates_read
from understanding.when.scan import find
from understanding.when.zones import zone_named

if TYPE_CHECKING:
    from understanding.llm.reader import LlmReader

log = logging.getLogger(__name__)


class Interpreter:
    def __init__(self, llm: "LlmReader | None", tagger: Tagger | None, *, links: bool = True) -> None:
        self.llm, self.tagger, self.can_link = llm, tagger, links and llm is not None

    @property
    def usage(self) -> Counter[str]:
        return self.llm.usage if self.llm else Counter()

    @property
    def model_trouble(self) -> str | None:
        return self.llm.trouble if self.llm else None

    async def read(self, situation: Situation, *, built_in_only: bool = False) -> Reading:
        with dates_read(day_first=situation.day_first):
            reading = await self._read(situation, built_in_only=built_in_only)
            return replace(reading, commands=edits.compared(reading.commands, situation))

    async def _read(self, situation: Situation, *, built_in_only: bool) -> Reading:
        if command := await asyncio.to_thread(closed.needing_no_model, situation):
            return Reading(commands=(command,), reader=BUILT_IN)
        if self.llm is None or built_in_only:
            return replace(await self._read_built_in(situation), model_withheld=self.llm is not None)
        from understanding.llm.reader import ModelFailed

        try:
            return Reading(commands=await self.llm.read(situation), reader=self.llm.model)
        except ModelFailed as failure:
            log.warning("The model failed, so the built-in reader is used: %s", failure)
            return replace(await self._read_built_in(situation), model_failed=True)

    async def _read_built_in(self, situation: Situation) -> Reading:
        tagger = self.tagger if self.tagger and await self.tagger.has_arrived() else None
        try:
            read = partial(builtin.read, tagger=tagger)
            commands = await asyncio.to_thread(lambda: check(addressees.read(situation, read), situation))
        except Unusable as problem:
            log.warning("Keeping a message as a note: %s", problem)
            commands = (note(situation.text),)
        return Reading(commands=commands, reader=BUILT_IN, is_provisional=tagger is not self.tagger)

    async def link(self, new: Mapping[int, str], older: Mapping[int, str]) -> list[Link] | None:
        from understanding.llm import linking
        from understanding.llm.reader import ModelFailed

        try:
            return await linking.seen_by(self.llm, new, older) if self.llm else []
        except ModelFailed as failure:
            log.warning("The model failed, so its links are left for another night: %s", failure)
            return None

    async def entries_in(self, scan: Scan, situation: Situation, *, built_in_only: bool) -> tuple[list[Entry], bool]:
        now, day_first = wall_clock(situation.said_at, situation.zone), situation.day_first
        if llm := None if built_in_only else self.llm:
            from understanding.llm import documents
            from understanding.llm.reader import ModelFailed

            try:
                return await documents.entries_in(llm, scan.text, now, day_first=day_first), True
            except ModelFailed as failure:
                log.warning("The model failed, so a document is read by the built-in rules: %s", failure)
        return await asyncio.to_thread(finding.entries_in, scan.text, scan.headings, now, day_first=day_first), bool(
            llm
        )

    async def see(self, jpeg: str) -> str | None:
        from understanding.llm import documents
        from understanding.llm.reader import ModelFailed

        try:
            return await documents.text_in(self.llm, jpeg) if self.llm else None
        except ModelFailed as failure:
            log.warning("The model did not read a picture: %s", failure)
            return None

    def read_edit(self, words: str, memory: Memory, *, day_first: bool) -> Command:
        with dates_read(day_first=day_first):
            return editing.read(words, memory)

    def read_pause(self, situation: Situation) -> Pause | None:
        with dates_read(day_first=situation.day_first):
            return editing.read_pause(situation)

    def warm_up(self) -> None:
        """Builds the tables that the first message would otherwise wait for."""
        cues.compile_all()
        find("明天 at 3")
        zone_named("London")
