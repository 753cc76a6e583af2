"""One call for a message, and one more if the answer cannot be used."""

import asyncio
import logging
from collections import Counter
from importlib.resources import files
from typing import Any

import openai

from understanding.checks import Unusable, check
from understanding.commands import Command
from understanding.llm.guards import guarded
from understanding.llm.request import user_turn
from understanding.llm.schema import commands_in, schema
from understanding.situation import Situation

log = logging.getLogger(__name__)
PROMPT = files(__package__).joinpath("prompt.txt").read_text("utf-8")
MOST_TOKENS = 3000
_FORMATS: tuple[dict[str, Any], ...] = (
    {
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "reading", "strict": True, "schema": schema()},
        }
    },
    {"response_format": {"type": "json_object"}},
    {},
)


class ModelFailed(Exception):
    """The text says how, and holds no words of the user's and no key."""


def explain(error: Exception) -> str:
    if isinstance(error, openai.AuthenticationError | openai.PermissionDeniedError):
        return "the server refused OPENAI_API_KEY"
    if isinstance(error, openai.NotFoundError):
        return "the server has no such model, or its URL is wrong"
    if isinstance(error, openai.APIStatusError):
        return f"the server answered {error.status_code}"
    if isinstance(error, TimeoutError | openai.APITimeoutError):
        return "the server did not answer in time"
    return (
        "the server cannot be reached" if isinstance(error, openai.APIConnectionError) else "the answer made no sense"
    )


def connect(base_url: str | None, api_key: str | None, timeout: float) -> openai.AsyncOpenAI:
    # Local servers want no key, but the SDK insists on one.
    return openai.AsyncOpenAI(base_url=base_url, api_key=api_key or "none", timeout=timeout, max_retries=0)


class LlmReader:
    def __init__(self, client: openai.AsyncOpenAI, model: str, deadline: float, extra_body: dict[str, Any]) -> None:
        self.model = model
        self.usage: Counter[str] = Counter()
        self._client, self._deadline, self._extra_body = client, deadline, extra_body
        # What this server turns out to accept is remembered.
        self._format = 0
        self._options: dict[str, Any] = {"temperature": 0, "max_tokens": MOST_TOKENS}

    async def read(self, situation: Situation) -> tuple[Command, ...]:
        messages = [{"role": "system", "content": PROMPT}, {"role": "user", "content": user_turn(situation)}]
        try:
            async with asyncio.timeout(self._deadline):
                try:
                    return await self._attempt(messages, situation)
                except Unusable as problem:
                    log.info("Asking the model again: %s", problem)
                    again = {"role": "user", "content": f"That could not be used: {problem}. Answer again, in JSON."}
                    return await self._attempt(
                        [messages[0], _joined(messages[1], again)], situation, is_second_try=True
                    )
        except Unusable as problem:
            raise ModelFailed(str(problem)) from None
        except (TimeoutError, openai.OpenAIError, ValueError) as error:
            raise ModelFailed(explain(error)) from None

    async def _attempt(
        self, messages: list[Any], situation: Situation, *, is_second_try: bool = False
    ) -> tuple[Command, ...]:
        completion = await self._complete(messages)
        choice = next(iter(getattr(completion, "choices", None) or ()), None)
        content = getattr(getattr(choice, "message", None), "content", None)
        if choice is None or not isinstance(content, str) or choice.finish_reason == "length":
            raise Unusable("the answer is empty or cut off")
        commands = check(commands_in(content), situation)
        return tuple(guarded(each, situation, is_second_try=is_second_try) for each in commands)

    async def _complete(self, messages: list[Any]) -> Any:
        while True:
            form, options = self._format, dict(self._options)
            try:
                self.usage["calls"] += 1
                completion = await self._client.chat.completions.create(
                    model=self.model, messages=messages, extra_body=self._extra_body, **_FORMATS[form], **options
                )
            except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
                if not self._asks_for_less(error, form, options):
                    raise
            else:
                usage = getattr(completion, "usage", None)
                self.usage.update(
                    {kind: getattr(usage, kind, 0) or 0 for kind in ("prompt_tokens", "completion_tokens")}
                )
                return completion

    def _asks_for_less(self, error: openai.APIStatusError, form: int, options: dict[str, Any]) -> bool:
        complaint = f"{error.param} {error.message}".lower()
        if refused := next((name for name in options if name in complaint), None):
            self._options.pop(refused, None)
            return True
        if form + 1 < len(_FORMATS) and any(word in complaint for word in ("format", "schema", "json", "grammar")):
            self._format = max(self._format, form + 1)
            return True
        return False

    async def problem(self) -> str | None:
        """What is wrong with the server or the model's name, found without spending tokens."""
        try:
            names = [model.id async for model in self._client.with_options(timeout=5).models.list()]
        except openai.NotFoundError:
            return None  # not every server lists its models
        except (openai.OpenAIError, ValueError, AttributeError, TypeError) as error:
            return explain(error)
        # A server with one model, such as llama.cpp's, answers to any name.
        is_known = len(names) <= 1 or any(self.model in name for name in names)
        return None if is_known else f"the server has no model of that name (it has {', '.join(sorted(names)[:5])})"


def _joined(first: dict[str, str], second: dict[str, str]) -> dict[str, str]:
    """Some chat templates refuse two user turns in a row."""
    return {"role": "user", "content": f"{first['content']}\n{second['content']}"}
