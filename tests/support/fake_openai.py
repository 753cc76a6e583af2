"""An OpenAI-compatible server on loopback that gives scripted answers."""

import asyncio
import json
from functools import cache

import jsonschema
import numpy as np
from aiohttp import web

from tests.support.needs import public_data

HANG = object()


@cache
def request_validator():
    path = public_data("specs/openai-openapi.json")
    if path is None:
        return None
    schema = {"$ref": "#/components/schemas/CreateChatCompletionRequest"}
    return jsonschema.Draft202012Validator(schema | {"components": json.loads(path.read_text())["components"]})


def item(quote, do="keep", **fields):
    """A command as a model writes it. With no more said, a task whose label is its quote."""
    return {"do": do, "quote": quote, **({"type": "ACTION", "label": quote} if do == "keep" else {}), **fields}


def schedule(words, *times, **fields):
    return {"words": words, "times": times, **fields}


def answer(*commands):
    return json.dumps({"commands": commands}, ensure_ascii=False)


def refusal(status, message="no", param=None, *, code=None, retry_after=None):
    headers = {"Retry-After": retry_after} if retry_after else {}
    return web.json_response(
        {"error": {"message": message, "param": param, "code": code}}, status=status, headers=headers
    )


def down():
    return refusal(503, retry_after="3600")


class Lengths:
    """An embedder whose vector shows how long its text is."""

    async def embed(self, texts):
        return np.eye(300)[[len(text) for text in texts]]


class FakeOpenAI:
    def __init__(self):
        self.app = web.Application(client_max_size=2**26)
        self.app.router.add_post("/v1/chat/completions", self._chat)
        self.app.router.add_post("/v1/audio/transcriptions", self._transcribe)
        self.app.router.add_get("/v1/models", self._models)
        self.app.router.add_post("/v1/embeddings", self._embed)
        self.embedder, self.embedded = None, []  # with no embedder, that endpoint is down
        self.answers, self.transcripts = [], []  # used in turn; with none left, the server is down
        self.requests, self.uploads = [], []
        self.failures = []  # given in turn to requests for embeddings and transcripts

    def objection(self, request, body):
        """How a stricter service refuses a chat request."""

    def embeddings(self, texts, rows):
        return web.json_response({"data": rows})

    @property
    def shown(self):
        """The situation in the last request."""
        return json.loads(self.requests[-1]["messages"][1]["content"].splitlines()[0])

    async def _models(self, _request):
        return web.json_response({"object": "list", "data": [{"id": "small"}, {"id": "large"}]})

    async def _chat(self, request):
        self.requests.append(body := await request.json())
        if request_validator():
            request_validator().validate(body)
        if (refused := self.objection(request, body)) is not None:
            return refused
        content = self.answers.pop(0) if self.answers else down()
        if content is HANG:
            await asyncio.sleep(600)
        if isinstance(content, web.Response):
            return content
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": content}}
        usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
        return web.json_response({"id": "c", "object": "chat.completion", "choices": [choice], "usage": usage})

    async def _embed(self, request):
        if self.failures or self.embedder is None:
            return self.failures.pop(0) if self.failures else down()
        self.embedded += (texts := (await request.json())["input"])
        rows = enumerate((await self.embedder.embed(texts))[:, :300].tolist())
        return self.embeddings(texts, [{"index": index, "embedding": row} for index, row in rows])

    async def _transcribe(self, request):
        form = await request.post()
        self.uploads.append({**form, "file": form["file"].file.read()})
        if self.failures:
            return self.failures.pop(0)
        return web.json_response({"text": self.transcripts.pop(0)}) if self.transcripts else down()
