"""What a request asks for beside its messages: at first by the server's address, then by what the server refuses."""

import re
from typing import Any
from urllib.parse import urlsplit

from understanding.llm.schema import schema

Options = dict[str, Any]
MOST_TOKENS, MOST_WITH_REASONING = 3000, 8000
OLLAMA_PORT = 11434
STRICT = {"type": "json_schema", "json_schema": {"name": "reading", "strict": True, "schema": schema()}}
ANY_JSON = {"type": "json_object"}
_CAPS = ("max_tokens", "max_completion_tokens")
_NAMED_BY = {
    "temperature": "temperature",
    "reasoning_effort": "reasoning|think",
    "thinking": "thinking",
    "enable_thinking": "enable_thinking",
    **dict.fromkeys(_CAPS, "|".join(_CAPS)),
}


def first_for(address: str) -> Options:
    """Thinking is turned down wherever the switch is known: it can take longer than a user waits for a receipt."""
    usual = {"response_format": STRICT, "temperature": 0, "max_tokens": MOST_TOKENS}
    url = urlsplit(address)
    host = f".{url.hostname}"
    if host.endswith(".api.openai.com"):
        return _with_the_newer_cap(usual) | {"reasoning_effort": "none"}
    if host.endswith(".api.deepseek.com"):
        return usual | {"response_format": ANY_JSON, "thinking": {"type": "disabled"}}
    if host.endswith(".aliyuncs.com"):
        return usual | {"response_format": ANY_JSON, "enable_thinking": False}
    if host.endswith(".generativelanguage.googleapis.com"):
        # Not all of its models can stop thinking, and Google warns that they loop at a low temperature.
        return _without(usual, "temperature") | {"reasoning_effort": "low"}
    if url.port == OLLAMA_PORT:
        return usual | {"reasoning_effort": "none"}
    return usual


def after_refusal(options: Options, complaint: str) -> Options | None:
    """The options with the one that the complaint names mended, or None if it names none."""
    if "enable_thinking" in complaint and "enable_thinking" not in options:
        return options | {"enable_thinking": False}
    if "max_completion_tokens" in complaint and "max_tokens" in options:
        return _with_the_newer_cap(options)
    if "response_format" in options and re.search(
        r"response.format|json.(schema|object|mode)|specified schema", complaint
    ):
        return _in_a_plainer_format(options)
    for name, sign in _NAMED_BY.items():
        if name in options and re.search(sign, complaint):
            return options | {name: "low"} if options[name] == "none" else _without(options, name)
    return None


def as_a_guess(options: Options, complaint: str) -> Options | None:
    """For a complaint that names no option. Gemini refuses a schema with no more than "invalid argument"."""
    form = options.get("response_format")
    is_suspect = form == STRICT or (form and re.search("format|json|grammar", complaint))
    return _in_a_plainer_format(options) if is_suspect else None


def _in_a_plainer_format(options: Options) -> Options:
    is_strict = options["response_format"] == STRICT
    return options | {"response_format": ANY_JSON} if is_strict else _without(options, "response_format")


def _with_the_newer_cap(options: Options) -> Options:
    return _without(options, "max_tokens") | {"max_completion_tokens": MOST_WITH_REASONING}


def _without(options: Options, name: str) -> Options:
    return {key: value for key, value in options.items() if key != name}
