"""The process that opens pictures and PDFs. It answers a line of JSON with another, and ends when its input does."""

import io
import json
import logging
import os
import sys
from base64 import b64decode, b64encode
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from PIL import Image, ImageOps

from understanding.documents import layout, pdf

MOST_PIXELS, MOST_PAGES, MOST_SCANNED = 50_000_000, 30, 10
LONGEST_SIDE, NARROWEST = 1600, 900  # pixels; a long screenshot keeps its width
SHORTEST_SIDE = 480
FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "GIF", "TIFF")


class Refusal(Exception):
    """Its text is the catalogue's key."""


class Page(NamedTuple):
    words: tuple[str, Sequence[str]] = ("", ())  # its own text, and its headings
    picture: Image.Image | None = None


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    options = {
        "Global.log_level": "critical",
        "Global.max_side_len": 4 * LONGEST_SIDE,
        "Det.limit_side_len": SHORTEST_SIDE,
        "Rec.rec_batch_num": 1,  # a batch is padded to its longest line, which costs a third more
        "EngineConfig.onnxruntime.enable_cpu_mem_arena": True,
    }
    return RapidOCR(params=options)


def _padded(picture: Image.Image) -> Image.Image:
    """The engine enlarges a picture until its shorter side is long enough, which makes a thin strip enormous."""
    sheet = Image.new("RGB", (max(picture.width, SHORTEST_SIDE), max(picture.height, SHORTEST_SIDE)), "white")
    sheet.paste(picture)
    return sheet


def _recognised(picture: Image.Image) -> tuple[str, list[str]]:
    picture = _padded(picture)
    found = _engine()(picture, use_cls=False)
    boxes = [] if found.boxes is None else found.boxes.tolist()
    upright = sum(abs(b[0] - a[0]) > abs(d[1] - a[1]) for a, b, _, d in boxes)
    if boxes and (upright < len(boxes) / 2 or sum(found.scores) < 0.8 * len(boxes)):  # on its side, or upside down
        turns = (180,) if upright >= len(boxes) / 2 else (90, 270)
        tries = [found, *(_engine()(picture.rotate(turn, expand=True), use_cls=False) for turn in turns)]
        found = max(tries[len(turns) - 1 :], key=lambda each: sum(score**4 for score in each.scores or ()))
        boxes = [] if found.boxes is None else found.boxes.tolist()
    return layout.text_of(list(zip(boxes, found.txts or (), strict=True)))


def _scale(width: float, height: float) -> float:
    return min(
        max(LONGEST_SIDE / max(width, height), NARROWEST / min(width, height)), 4 * LONGEST_SIDE / max(width, height)
    )


def _opened(data: bytes) -> Image.Image:
    picture = Image.open(io.BytesIO(data), formats=FORMATS)
    if picture.width * picture.height > MOST_PIXELS:
        raise Refusal("picture_too_large")
    scale = min(1, _scale(*picture.size))
    picture.thumbnail((max(1, picture.width * scale), max(1, picture.height * scale)))
    upright = ImageOps.exif_transpose(picture).convert("RGBA")
    return Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright).convert("RGB")


def _pages(data: bytes) -> Iterator[Page]:
    if b"%PDF-" not in data[:1024]:
        yield Page(picture=_opened(data))
        return
    document = pdf.opened(data)
    if len(document) > MOST_PAGES:
        raise Refusal("document_too_long")
    own = [pdf.own_text(page) for page in document]
    is_scan = [pdf.is_a_scan(page, text) for page, (text, _) in zip(document, own, strict=True)]
    if sum(is_scan) > MOST_SCANNED:
        raise Refusal("document_too_long")
    for page, words, scanned in zip(document, own, is_scan, strict=True):
        yield Page(picture=page.render(_scale(*page.get_size())).to_pil().convert("RGB")) if scanned else Page(words)


def _page(page: Page, *, recognise: bool) -> dict[str, Any]:
    if page.picture and not recognise:
        page.picture.save(packed := io.BytesIO(), "JPEG", quality=85)
        return {"jpeg": b64encode(packed.getvalue()).decode()}
    text, headings = _recognised(page.picture) if page.picture else page.words
    return {"text": text, "headings": headings}


def _answer(request: dict[str, Any]) -> dict[str, Any]:
    try:
        return {"pages": [_page(each, recognise=request["recognise"]) for each in _pages(b64decode(request["data"]))]}
    except Refusal as refusal:
        return {"refused": str(refusal)}
    except ImportError:
        return {"refused": "pictures_off"}
    except Exception as error:
        return {"refused": "document_locked" if "password" in str(error).lower() else "picture_broken"}


def main() -> None:
    if hasattr(os, "nice"):
        os.nice(10)  # pings and replies come first
    logging.disable()
    Image.MAX_IMAGE_PIXELS = None  # `_opened` has its own limit, and says so
    answers, sys.stdout = sys.stdout, sys.stderr
    for line in sys.stdin.buffer:
        print(json.dumps(_answer(json.loads(line))), file=answers, flush=True)


if __name__ == "__main__":
    main()
