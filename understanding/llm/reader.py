"""One call for a message, and one more if the answer cannot be used."""

import asyncio
import logging
import time
from collections import Counter
from functools import partial
from importlib.resources import files
from typing import Any

import openai

from understanding.checks import Unusable, check
from understanding.commands import Command
from understanding.llm.guards import guarded
from understanding.llm.options import Options, after_refusal, as_a_guess, first_for
from understanding.llm.request import user_turn
from understanding.llm.schema import commands_in
from understanding.models.refusals import Trouble, complaint_in, explain, patiently, trouble_in
from understanding.situation import Situation

log = logging.getLogger(__name__)
PROMPT = files(__package__).joinpath("prompt.txt").read_text("utf-8")


class ModelFailed(Exception):
    """The text says how, and holds no words of the user's and no key. Its cause may."""


def connect(base_url: str | None, api_key: str | None, timeout: float) -> openai.AsyncOpenAI:
    # Local servers want no key, but the SDK insists on one.
    return openai.AsyncOpenAI(base_url=base_url, api_key=api_key or "none", timeout=timeout, max_retries=0)


class LlmReader:
    def __init__(
        self, client: openai.AsyncOpenAI, model: str, deadline: float, extra_body: Options, address: str = ""
    ) -> None:
        self.model = model
        self.usage: Counter[str] = Counter()
        self.trouble: Trouble | None = None  # from such a refusal until the server next answers
        self._client, self._deadline, self._extra_body = client, deadline, extra_body
        self._options = first_for(address)

    async def read(self, situation: Situation) -> tuple[Command, ...]:
        messages = [{"role": "system", "content": PROMPT}, {"role": "user", "content": user_turn(situation)}]
        deadline = time.monotonic() + self._deadline
        try:
            async with asyncio.timeout(self._deadline):
                try:
                    return await self._attempt(messages, situation, deadline)
                except Unusable as problem:
                    log.info("Asking the model again: %s", problem)
                    again = {"role": "user", "content": f"That could not be used: {problem}. Answer again, in JSON."}
                    return await self._attempt(
                        [messages[0], _joined(messages[1], again)], situation, deadline, is_second_try=True
                    )
        except Unusable as problem:
            raise ModelFailed(str(problem)) from None
        except (TimeoutError, openai.OpenAIError, ValueError) as error:
            self.trouble = trouble_in(error) or self.trouble
            raise ModelFailed(explain(error)) from error

    async def _attempt(
        self, messages: list[Any], situation: Situation, deadline: float, *, is_second_try: bool = False
    ) -> tuple[Command, ...]:
        commands = check(commands_in(_content_of(await self._complete(messages, deadline))), situation)
        return tuple(guarded(each, situation, is_second_try=is_second_try) for each in commands)

    async def ask(self, prompt: str, data: str | list[Any]) -> str:
        """For work besides reading a message: one call, with no schema."""
        messages: list[Any] = [{"role": "system", "content": prompt}, {"role": "user", "content": data}]
        options = {name: value for name, value in self._options.items() if name != "response_format"}
        try:
            async with asyncio.timeout(self._deadline):
                return _content_of(await self._call(messages, options))
        except Unusable as problem:
            raise ModelFailed(str(problem)) from None
        except (TimeoutError, openai.OpenAIError, ValueError) as error:
            raise ModelFailed(explain(error)) from error

    async def _complete(self, messages: list[Any], deadline: float) -> Any:
        """A change of options is remembered only if the server asked for it by name, and then answered."""
        tried, is_asked_for = [self._options], True
        while True:
            try:
                completion = await patiently(partial(self._call, messages, tried[-1]), deadline)
            except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
                complaint = f"{error.param} {complaint_in(error)}".lower()
                mended = after_refusal(tried[-1], complaint)
                following = mended if mended is not None else as_a_guess(tried[-1], complaint)
                if trouble_in(error) or following is None or following in tried:
                    raise
                tried.append(following)
                is_asked_for &= mended is not None
            else:
                if is_asked_for and len(tried) > 1:
                    self._options = tried[-1]
                return completion

    async def _call(self, messages: list[Any], options: Options) -> Any:
        self.usage["calls"] += 1
        completion = await self._client.chat.completions.create(
            model=self.model, messages=messages, extra_body=options | self._extra_body
        )
        self.trouble = None
        usage = getattr(completion, "usage", None)
        self.usage.update({kind: getattr(usage, kind, 0) or 0 for kind in ("prompt_tokens", "completion_tokens")})
        return completion

    async def problem(self) -> str | None:
        """What is wrong with the server or the model's name, found without spending tokens."""
        try:
            listed = await patiently(self._client.with_options(timeout=5).models.list, deadline=0)
            names = [model.id for model in listed.data]
        except openai.NotFoundError:
            return None  # not every server lists its models
        except (openai.OpenAIError, ValueError, AttributeError, TypeError) as error:
            return explain(error)
        # A server with one model, such as llama.cpp's, answers to any name.
        is_known = len(names) <= 1 or any(self.model in name for name in names)
        return None if is_known else f"the server has no model of that name (it has {', '.join(sorted(names)[:5])})"


def _content_of(completion: Any) -> str:
    choice = next(iter(getattr(completion, "choices", None) or ()), None)
    content = getattr(getattr(choice, "message", None), "content", None)
    if choice is None or not isinstance(content, str) or choice.finish_reason == "length":
        raise Unusable("the answer is empty or cut off")
    return content


def _joined(first: dict[str, str], second: dict[str, str]) -> dict[str, str]:
    """Some chat templates refuse two user turns in a row."""
    return {"role": "user", "content": f"{first['content']}\n{second['content']}"}
