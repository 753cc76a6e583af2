"""Draws a case as a page, and then as a phone would photograph it."""

import io
import random
import re
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

FONTS = Path("/usr/share/fonts")  # Debian's fonts-noto-cjk and fonts-liberation
LATIN, CHINESE = (
    ("LiberationSans-Regular.ttf", "LiberationSerif-Regular.ttf"),
    ("NotoSansCJK-Regular.ttc", "NotoSerifCJK-Regular.ttc"),
)
WIDTH, MARGIN = 1500, 90

Rows = list[str | list[str]]


def _wrapped(text: str, font: ImageFont.FreeTypeFont, width: float) -> list[str]:
    lines = [""]
    for word in re.findall(r"[!-~£€]+ *|.", text):
        if lines[-1] and font.getlength(lines[-1] + word.rstrip()) > width:
            lines.append("")
        lines[-1] += word
    return lines


def page(rows: Rows, chance: random.Random) -> Image.Image:
    is_chinese = re.search("[㐀-鿿]", str(rows))
    face, size = next(FONTS.rglob(chance.choice(CHINESE if is_chinese else LATIN))), chance.randint(38, 46)
    plain, large = (ImageFont.truetype(face, each, index=2 if is_chinese else 0) for each in (size, int(size * 1.5)))
    sheet = Image.new("RGB", (WIDTH, 4000), tuple(chance.randint(228, 255) for _ in range(3)))
    pen, top, ink = ImageDraw.Draw(sheet), MARGIN, tuple(chance.randint(0, 60) for _ in range(3))
    for row in rows:
        cells = row if isinstance(row, list) else [row.removeprefix("# ")]
        font = large if cells != [row] and cells != row else plain
        needs = [font.getlength(cell) + 2 * size for cell in cells]
        spare = max(0, WIDTH - 2 * MARGIN - sum(needs))
        is_even = max(needs) <= (WIDTH - 2 * MARGIN) / len(cells)
        widths = (
            [(WIDTH - 2 * MARGIN) / len(cells)] * len(cells)
            if is_even
            else [each + spare / len(cells) for each in needs]
        )
        widths = [each * (WIDTH - 2 * MARGIN) / sum(widths) for each in widths]
        columns = [
            _wrapped(cell, font, width - size * (len(cells) > 1)) for cell, width in zip(cells, widths, strict=True)
        ]
        for at, lines in enumerate(columns):
            for number, line in enumerate(lines):
                pen.text((MARGIN + sum(widths[:at]), top + number * font.size * 1.35), line, ink, font)
        top += int((max(map(len, columns)) * 1.35 + 0.6) * font.size)
    return sheet.crop((0, 0, WIDTH, top + MARGIN))


def photo(rows: Rows, seed: str, *, longest_side: int = 1280) -> bytes:
    """Tilted, out of square, unevenly lit, a little blurred, and compressed as a chat app does."""
    chance = random.Random(seed)
    sheet, table = page(rows, chance), tuple(chance.randint(60, 150) for _ in range(3))
    sheet = sheet.rotate(chance.uniform(-6, 6), Image.Resampling.BICUBIC, expand=True, fillcolor=table)
    (w, h), lean = sheet.size, lambda: chance.uniform(20, 90)
    corners = (-lean(), -lean(), -lean(), h + lean(), w + lean(), h + lean(), w + lean(), -lean())
    sheet = sheet.transform(sheet.size, Image.Transform.QUAD, corners, Image.Resampling.BICUBIC, fillcolor=table)
    scale = longest_side / max(w, h)
    sheet = sheet.filter(ImageFilter.GaussianBlur(chance.uniform(0.5, 1.2))).resize((int(w * scale), int(h * scale)))
    light = np.linspace(1, chance.uniform(0.65, 0.9), sheet.width, dtype=np.float32)[:: chance.choice((1, -1)), None]
    noise = np.random.default_rng(chance.getrandbits(32)).normal(0, 4, (sheet.height, sheet.width, 1))
    lit = np.clip(np.asarray(sheet) * light + noise, 0, 255).astype(np.uint8)
    Image.fromarray(lit).save(packed := io.BytesIO(), "JPEG", quality=chance.randint(55, 80))
    return packed.getvalue()
