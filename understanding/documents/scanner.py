"""The text of a picture or PDF. The work is done in another process, which starts on first use and ends when idle."""

import asyncio
import json
import logging
import sys
from base64 import b64encode
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any

from understanding.text import clean

log = logging.getLogger(__name__)
SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".bmp", ".gif", ".tif", ".tiff", ".pdf")
IDLE_SECONDS, LONGEST_SECONDS = 120.0, 90.0
LONGEST_ANSWER = 64 * 2**20
_PACKAGES = Path(__file__).parents[2]

See = Callable[[str], Awaitable[str | None]]  # from a JPEG in base 64 to its text; None if the model failed


class Unreadable(Exception):
    def __init__(self, key: str) -> None:
        self.key = key  # in the catalogue


@dataclass(frozen=True)
class Scan:
    text: str
    headings: tuple[str, ...] = ()
    unread: int = 0  # scanned pages, with nothing to read them
    seen: int = 0  # pages that the language model read


def can_open(name: str) -> bool:
    return PurePath(name).suffix.lower() in SUFFIXES


def together(scans: Sequence[Scan]) -> Scan:
    return Scan(
        text="\n".join(each.text for each in scans if each.text),
        headings=tuple(line for each in scans for line in each.headings),
        unread=sum(each.unread for each in scans),
        seen=sum(each.seen for each in scans),
    )


class Scanner:
    def __init__(self, *, has_ocr: bool, see: See | None = None) -> None:
        self.has_ocr, self.see = has_ocr, see
        self._child: asyncio.subprocess.Process | None = None
        self._resting: asyncio.Task[None] | None = None
        self._turn = asyncio.Lock()

    @property
    def is_loaded(self) -> bool:
        return self._child is not None

    async def read(self, data: bytes, *, may_use_model: bool = True) -> Scan:
        """Raises Unreadable."""
        see = self.see if may_use_model else None
        pages = await self._ask(data, recognise=self.has_ocr and see is None)
        texts = [each.get("text") for each in pages]
        for at, page in enumerate(pages):
            if see and "jpeg" in page:
                texts[at] = await see(page["jpeg"])
                if texts[at] is None:  # the other pages would only wait for it too
                    break
        if see and None in texts and self.has_ocr:
            return await self.read(data, may_use_model=False)
        if None in texts and not any(texts):
            raise Unreadable("picture_not_seen" if self.see else "pictures_off")
        return Scan(
            text="\n".join(clean(each) for each in texts if each),
            headings=tuple(line for page in pages for line in page.get("headings", ())),
            unread=texts.count(None),
            seen=sum("jpeg" in each for each in pages) - texts.count(None),
        )

    async def _ask(self, data: bytes, *, recognise: bool) -> list[dict[str, Any]]:
        request = await asyncio.to_thread(
            lambda: json.dumps({"data": b64encode(data).decode(), "recognise": recognise})
        )
        async with self._turn:
            if self._resting:
                self._resting.cancel()
            try:
                async with asyncio.timeout(LONGEST_SECONDS):
                    answer = await self._exchange(request)
            except (OSError, ValueError) as error:
                log.warning("A picture or document could not be read: %s", type(error).__name__)
                await self._end()
                raise Unreadable("picture_too_slow" if isinstance(error, TimeoutError) else "picture_broken") from None
            except asyncio.CancelledError:
                await self._end()  # or its answer would go to whoever asked next
                raise
            self._resting = asyncio.create_task(self._let_go())
        if "refused" in answer:
            raise Unreadable(answer["refused"])
        return list(answer["pages"])

    async def _exchange(self, request: str) -> Any:
        if self._child is None or self._child.returncode is not None:
            pipe, nowhere = asyncio.subprocess.PIPE, asyncio.subprocess.DEVNULL  # a library's error may quote the file
            self._child = await asyncio.create_subprocess_exec(
                *(sys.executable, "-m", f"{__package__}.worker"),
                stdin=pipe,
                stdout=pipe,
                stderr=nowhere,
                cwd=_PACKAGES,
                limit=LONGEST_ANSWER,
            )
        assert self._child.stdin and self._child.stdout
        self._child.stdin.write(f"{request}\n".encode())
        await self._child.stdin.drain()
        return json.loads(await self._child.stdout.readline())

    async def _let_go(self) -> None:
        await asyncio.sleep(IDLE_SECONDS)
        async with self._turn:
            await self._end()

    async def _end(self) -> None:
        child, self._child = self._child, None
        if child:
            with suppress(ProcessLookupError):
                child.kill()
            await child.communicate()

    async def close(self) -> None:
        await self._end()
        async with self._turn:
            if self._resting:
                self._resting.cancel()
