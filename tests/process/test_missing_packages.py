"""A machine for which a compiled package has no build."""

import os
from pathlib import Path

import pytest

from tests.support.chat import VOICE
from tests.support.process import kept

ROOT = Path(__file__).parent.parent.parent


def without(package, folder):
    (folder / "site").mkdir()
    (folder / "site/sitecustomize.py").write_text(f"import sys\nsys.modules['{package}'] = None")
    path = os.pathsep.join([str(folder / "site"), str(ROOT)])
    return {"PYTHONPATH": path, "KEPT_SPEECH": "local", "KEPT_EMBEDDINGS": "local"}


@pytest.mark.parametrize(
    ("package", "pieces"), [("av", ["speech"]), ("ctranslate2", ["speech", "embeddings", "reader"])]
)
async def test_doctor_says_what_is_off_and_why(tagger, tmp_path, package, pieces):
    code, out, _ = await kept("doctor", folder=tmp_path, **without(package, tmp_path))
    explained = [line.split()[:2] for line in out.splitlines() if f"lacks {package}" in line]
    assert code == 0 and explained == [["off", piece] for piece in pieces]


async def test_doctor_says_that_ocr_is_missing(tmp_path):
    settings = {"PYTHONPATH": without("rapidocr", tmp_path)["PYTHONPATH"], "KEPT_OCR": "local"}
    code, out, _ = await kept("doctor", folder=tmp_path, **settings)
    assert code == 0 and [line.split()[:2] for line in out.splitlines() if "lacks rapidocr" in line] == [
        ["off", "pictures"]
    ]


async def test_reminders_ring_with_no_runtime_for_models(bot, telegram, tmp_path):
    bot.settings |= without("ctranslate2", tmp_path)
    await bot.start()
    telegram.voice((VOICE / "dentist.ogg").read_bytes())
    telegram.message(text="remind me in 1 second to call Zebedee")
    await telegram.shows("⏰ call Zebedee")
    assert "voice" in telegram.sent[0]["text"].lower()
    assert not telegram.containing("arriving") and "WARNING" not in bot.output
