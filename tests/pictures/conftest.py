from dataclasses import replace

import pytest

from tests.support.chat import Chat
from tests.support.needs import unavailable
from understanding.documents.scanner import Scanner
from understanding.models.runtime import FOR_PICTURES, lacking


@pytest.fixture
def ocr():
    if lacking(*FOR_PICTURES):
        unavailable("the ocr extra")


@pytest.fixture
async def scanner():
    """With no OCR until a test turns it on, since a PDF's own text is read much sooner."""
    yield (scanner := Scanner(has_ocr=False))
    await scanner.close()


@pytest.fixture
def chat(database, models, scanner):
    return Chat(database, replace(models, scanner=scanner))


@pytest.fixture
def send(chat, tmp_path):
    """Sends a file, and gives the one answer."""

    async def send(data, text=None, name=None, **fields):
        (path := tmp_path / (name or ("sent.pdf" if data.startswith(b"%PDF") else "sent.png"))).write_bytes(data)
        (answer,) = await chat.send(file=str(path), text=text, **fields)
        return answer

    return send
