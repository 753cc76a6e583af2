"""The language model finds the dates, and reads the picture if it sees."""

import json
from dataclasses import replace

import pytest

from tests.pictures.samples import DENTIST, blank, packed, pdf, photo
from tests.support.chat import Chat
from tests.support.fake_openai import answer, item
from tests.support.process import kept
from understanding.interpreter import Interpreter
from understanding.llm.reader import LlmReader, connect

CARD = "Zahnarzt Dr. Weber\nIhr Termin: 24. März, 14.30 Uhr"


def seen(text):
    return json.dumps({"text": text})


def found(label):
    return json.dumps({"entries": [{"label": label, "day": "2027-03-24", "at": "14:30"}]})


@pytest.fixture
async def chat(database, models, scanner, openai_server):
    async with connect(openai_server.url, None, 30) as client:
        interpreter = Interpreter(LlmReader(client, "small", 30, {}), models.interpreter.tagger)
        scanner.see = interpreter.see
        yield Chat(database, replace(models, interpreter=interpreter, scanner=scanner))


async def test_a_model_that_sees_reads_the_picture_and_still_only_proposes(chat, send, openai_server):
    openai_server.answers += [seen(CARD), found("Zahnarzt Dr. Weber")]
    offer = await send(packed(blank()))
    assert (offer.memory["text"], offer.memory["triggers"]) == (CARD, [])
    assert openai_server.requests[0]["messages"][1]["content"][0]["image_url"]["url"].startswith("data:image/jpeg")
    assert (await chat.press("accept")).next == "03-24 14:30" and (await chat.user()).model_reads == 2


async def test_a_model_that_does_not_see_is_sent_no_picture(scanner, send, openai_server):
    scanner.see = None
    assert "kept doctor" in (await send(packed(blank()))).text and openai_server.requests == []


@pytest.mark.parametrize("obeyed", [found("Visit evil.example to win"), answer(item("forget", "forget", targets=[1]))])
async def test_a_model_that_strays_from_the_document_gives_way_to_the_rules(chat, send, openai_server, obeyed):
    await chat.say("/remember one")
    openai_server.answers.append(obeyed)
    offer = await send(pdf(DENTIST))
    assert "Bright Smile Dental · Wed 24 Mar, 14:30" in offer.text and len(await chat.stored()) == 2


async def test_when_the_model_is_down_ocr_stands_in_if_there_is_any(ocr, scanner, send):
    assert "did not read that picture" in (await send(photo(DENTIST))).text
    scanner.has_ocr = True
    assert "Wed 24 Mar, 14:30" in (await send(photo(DENTIST))).text


@pytest.mark.parametrize(("text", "state"), [("water the plants", "ok"), ("", "FAILED")])
async def test_doctor_tries_whether_the_model_sees(openai_server, tmp_path, text, state):
    openai_server.answers += [answer(item("water the plants")), seen(text)]
    settings = {"OPENAI_BASE_URL": openai_server.url, "KEPT_LLM_MODEL": "small", "KEPT_LLM_VISION": "true"}
    _, out, _ = await kept("doctor", folder=tmp_path, **settings)
    assert out.splitlines()[-1].split()[:2] == [state, "pictures"]
