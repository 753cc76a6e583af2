"""The real SDK against each service's rules: the first request, passing failures, and those that need the operator."""

import logging
from contextlib import AsyncExitStack, suppress
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from tests.support import model_servers as services
from tests.support.fake_openai import FakeOpenAI, Lengths, answer, item, refusal
from tests.support.model_servers import KEY, DashScope, DeepSeek, Gemini, LlamaCpp, Ollama, OpenAI, form_of
from tests.support.servers import serving
from understanding import speech
from understanding.embedding import EmbeddingsApi
from understanding.llm.reader import LlmReader, ModelFailed, connect
from understanding.models import refusals
from understanding.models.refusals import Trouble
from understanding.situation import Situation

SALT = Situation(text="buy salt", said_at=datetime(2027, 3, 10, tzinfo=UTC), zone=ZoneInfo("UTC"))
GOOD = answer(item("buy salt"))
SIX = [OpenAI, DeepSeek, DashScope, Gemini, Ollama, LlamaCpp]
VARIANTS = [services.OpenAIAlwaysReasoning, services.OpenAINeverReasoning, services.GeminiRefusingTheSchema]


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(refusals, "PAUSES_SECONDS", (0, 0))


@pytest.fixture
async def client_of():
    async with AsyncExitStack() as stack:

        async def start(server, key=KEY):
            url = await stack.enter_async_context(serving(server.app))
            return await stack.enter_async_context(connect(f"{url}/v1", key, 30))

        yield start


@pytest.fixture
def reader_on(client_of):
    async def start(kind, *answers, key=KEY, model=None, address=None, extra=None):
        server = kind()
        server.answers += answers
        address = getattr(kind, "address", "") if address is None else address
        model = model or getattr(kind, "model", "small")
        return LlmReader(await client_of(server, key), model, 30, extra or {}, address), server

    return start


def is_capped(request):
    return len(request.keys() & {"max_tokens", "max_completion_tokens"}) == 1


@pytest.mark.parametrize("kind", SIX)
async def test_the_first_request_is_accepted_capped_and_not_thought_over(reader_on, kind):
    reader, server = await reader_on(kind, GOOD)
    assert (await reader.read(SALT))[0].label == "buy salt"
    (request,) = server.requests
    assert is_capped(request) and form_of(request) and not server.has_thought
    assert request.get("temperature") == (None if kind is Gemini else 0)


@pytest.mark.parametrize("kind", VARIANTS)
async def test_the_first_message_is_read_by_a_model_that_takes_less_than_its_service(reader_on, kind):
    reader, server = await reader_on(kind, GOOD)
    assert await reader.read(SALT)
    assert is_capped(server.requests[-1]) and form_of(server.requests[-1]) and not server.has_thought


@pytest.mark.parametrize("kind", [OpenAI, DeepSeek, DashScope])
async def test_behind_a_relay_what_a_server_asks_for_is_learned_once(reader_on, kind):
    reader, server = await reader_on(kind, GOOD, GOOD, address="https://relay.example/v1")
    await reader.read(SALT)
    *_refused, accepted = server.requests
    server.requests.clear()
    await reader.read(SALT)
    assert server.requests == [accepted] and is_capped(accepted)


@pytest.mark.parametrize(
    ("kind", "extra"),
    [
        (DeepSeek, {"thinking": {"type": "enabled"}}),
        (Ollama, {"reasoning_effort": "high", "max_tokens": 9000}),
        (services.OpenAINeverReasoning, {"max_tokens": 500}),
    ],
)
async def test_the_operators_own_options_win(reader_on, kind, extra):
    reader, server = await reader_on(kind, GOOD, extra=extra)
    await reader.read(SALT)
    assert server.requests[-1] | extra == server.requests[-1]


async def test_an_option_of_the_operators_that_is_refused_ends_the_tries(reader_on):
    reader, server = await reader_on(DashScope, GOOD, extra={"enable_thinking": True})
    with pytest.raises(ModelFailed, match="400"):
        await reader.read(SALT)
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    "first",
    [
        lambda: [refusal(400, "We could not parse the JSON body of your request."), GOOD],
        lambda: [refusal(400, "Generated JSON does not match the expected schema."), GOOD],
        lambda: [refusal(400, "Invalid response_format") for _ in range(3)],
    ],
    ids=["garbled request", "garbled answer", "nothing plainer worked"],
)
async def test_one_bad_request_does_not_end_strict_mode(reader_on, first):
    reader, server = await reader_on(FakeOpenAI, *first(), GOOD)
    with suppress(ModelFailed):
        await reader.read(SALT)
    await reader.read(SALT)
    assert form_of(server.requests[-1]) == "json_schema" and not server.answers


@pytest.mark.parametrize(
    "passing",
    [
        lambda: refusal(429, retry_after="0"),
        lambda: refusal(500),
        lambda: refusal(503, "Loading model", retry_after="soon"),
        lambda: services.google_limit("Minute", 0.01),
        lambda: refusal(429, "Allocated quota exceeded. See error-code#token-limit", code="insufficient_quota"),
    ],
    ids=["429", "500", "503", "Gemini's minute", "DashScope's minute"],
)
async def test_a_passing_failure_is_tried_again_twice_and_is_no_trouble(reader_on, passing):
    reader, server = await reader_on(FakeOpenAI, passing(), passing(), GOOD, passing(), passing(), passing(), GOOD)
    assert await reader.read(SALT)
    with pytest.raises(ModelFailed):
        await reader.read(SALT)
    assert server.answers == [GOOD] and reader.trouble is None


async def test_the_pause_is_the_one_that_the_server_asks_for(reader_on, monkeypatch):
    monkeypatch.setattr(refusals, "PAUSES_SECONDS", (3600, 3600))
    reader, _ = await reader_on(
        FakeOpenAI, refusal(429, retry_after="0.01"), services.google_limit("Minute", 0.01), GOOD
    )
    assert await reader.read(SALT)


@pytest.mark.parametrize(
    "busy",
    [
        lambda: refusal(429, retry_after="60"),
        lambda: refusal(503, retry_after=format_datetime(datetime.now(UTC) + timedelta(hours=1), usegmt=True)),
        lambda: services.google_limit("Minute", 40.5),
    ],
    ids=["seconds", "date", "words"],
)
async def test_a_pause_that_the_deadline_does_not_allow_is_not_begun(reader_on, busy):
    reader, server = await reader_on(FakeOpenAI, busy(), GOOD)
    with pytest.raises(ModelFailed, match="answered"):
        await reader.read(SALT)
    assert server.answers == [GOOD]


@pytest.mark.parametrize(
    ("kind", "wrong", "trouble"),
    [(kind, {"key": "sk-mistyped"}, Trouble.KEY) for kind in SIX[:4]]
    + [(kind, {"model": "mistyped"}, Trouble.MODEL) for kind in SIX[:5]],
)
async def test_a_wrong_key_or_model_is_trouble_and_is_not_tried_again(reader_on, kind, wrong, trouble):
    reader, server = await reader_on(kind, GOOD, **wrong)
    with pytest.raises(ModelFailed):
        await reader.read(SALT)
    assert (reader.trouble, len(server.requests)) == (trouble, 1)


@pytest.mark.parametrize("kind", SIX[:4])
async def test_a_spent_quota_is_trouble_until_the_server_next_answers(reader_on, kind):
    reader, server = await reader_on(kind, refusal(503, retry_after="60"), GOOD)
    for server.is_spent in (True, False):
        with pytest.raises(ModelFailed):
            await reader.read(SALT)
        assert reader.trouble == Trouble.QUOTA
    await reader.read(SALT)
    assert (reader.trouble, len(server.requests)) == (None, 3)


async def test_a_servers_complaint_may_quote_the_user_and_is_not_logged(model_chat, openai_server, caplog):
    caplog.set_level(logging.DEBUG, "understanding")
    openai_server.answers += [refusal(400, "Inappropriate content: call Ida") for _ in range(2)]
    await model_chat.say("call Ida in 20 minutes")
    assert "answered 400" in caplog.text and "Ida" not in caplog.text


@pytest.mark.parametrize("kind", [OpenAI, DashScope, Gemini])
async def test_each_text_of_a_batch_gets_its_own_vector_after_a_passing_failure(client_of, kind):
    server = kind()
    server.embedder = Lengths()
    server.failures.append(refusal(429, retry_after="0"))
    vectors = await EmbeddingsApi(await client_of(server), "meaning").embed(["x" * length for length in range(1, 13)])
    assert vectors.argmax(axis=1).tolist() == list(range(1, 13))


async def test_a_voice_note_is_sent_whole_again_after_a_passing_failure(client_of):
    server = FakeOpenAI()
    server.transcripts.append("buy salt")
    server.failures.append(refusal(502))
    sound = speech.as_wav(np.full(speech.RATE, 0.1, np.float32))
    assert await speech.TranscriptionApi(await client_of(server), "ears").transcribe(sound, []) == "buy salt"
    assert [len(each["file"]) for each in server.uploads] == [pytest.approx(len(sound), rel=0.01)] * 2
