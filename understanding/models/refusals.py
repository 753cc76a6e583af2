"""What the errors of an OpenAI-compatible server mean, and which of them are worth another try."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from email.utils import parsedate_to_datetime
from enum import StrEnum
from typing import Any, TypeVar

import openai

T = TypeVar("T")
PAUSES_SECONDS = (0.5, 1.0)  # before each new try, if the server names none


class ProxyFailed(openai.OpenAIError):
    pass


class Trouble(StrEnum):
    """A refusal that lasts until the operator acts."""

    KEY = "the server refused the API key"
    QUOTA = "the account's quota or balance is spent"
    MODEL = "the server has no such model, or its URL is wrong"
    ACCESS = "the server denies access to this account or region"


_UNREACHED = (openai.APIConnectionError, ProxyFailed)
# The status alone does not tell: Gemini answers a wrong key with 400, DeepSeek a wrong model, and DashScope a debt.
_SIGNS = {
    Trouble.QUOTA: r"insufficient_quota|arrearage|freetieronly|perday",
    Trouble.KEY: r"valid api key|api key expired",
    Trouble.MODEL: r"model_not_found|model not exist|supported api model names",
    Trouble.ACCESS: r"location is not supported",
}
_STATUSES = {401: Trouble.KEY, 402: Trouble.QUOTA, 403: Trouble.ACCESS, 404: Trouble.MODEL}
_A_MINUTES_LIMIT = "#token-limit"  # which DashScope also calls insufficient_quota


def trouble_in(error: Exception) -> Trouble | None:
    if not isinstance(error, openai.APIStatusError) or error.status_code >= 500:
        return None
    if _A_MINUTES_LIMIT in (body := str(error.body).lower()):
        return None
    return next((each for each, sign in _SIGNS.items() if re.search(sign, body)), _STATUSES.get(error.status_code))


def explain(error: Exception) -> str:
    """Safe to log: it holds none of the server's words, which may quote a key or a user."""
    if trouble := trouble_in(error):
        return trouble
    if isinstance(error, openai.APIStatusError):
        return f"the server answered {error.status_code}"
    if isinstance(error, TimeoutError | openai.APITimeoutError):
        return "the server did not answer in time"
    return "the server cannot be reached" if isinstance(error, _UNREACHED) else "the answer made no sense"


def complaint_in(error: BaseException | None) -> str:
    """The server's own words, or the network's, on one line. Not for logs."""
    if isinstance(error, openai.APIStatusError):
        return " ".join(_message(error.body).split())
    return str(error.__cause__ or "") if isinstance(error, _UNREACHED) else ""


def _message(body: Any) -> str:
    match body:
        case {"message": inner} | {"error": inner} | [inner]:  # Gemini's comes in a list
            return _message(inner)
    return str(body or "")


async def patiently(call: Callable[[], Awaitable[T]], deadline: float) -> T:
    """Tries again after a passing failure, if the pause leaves as long again before `deadline`, a monotonic time.

    The SDK's own retries would repeat a spent quota, and sleep past the deadline.
    """
    for usual in PAUSES_SECONDS:
        try:
            return await _once(call)
        except (openai.APIStatusError, openai.APIConnectionError) as error:
            pause = _pause_after(error, usual)
            if pause is None or time.monotonic() + 2 * pause >= deadline:
                raise
        await asyncio.sleep(pause)
    return await _once(call)


async def _once(call: Callable[[], Awaitable[T]]) -> T:
    try:
        return await call()
    except Exception as error:
        if type(error).__module__.startswith("socksio"):  # which the SDK lets through
            raise ProxyFailed from error
        raise


def _pause_after(error: openai.APIError, usual: float) -> float | None:
    if not isinstance(error, openai.APIStatusError):
        return usual
    if trouble_in(error) or not (error.status_code in (408, 429) or error.status_code >= 500):
        return None
    in_words = re.search(r"retry in ([\d.]+)s", complaint_in(error))  # Gemini sends no header
    asked = error.response.headers.get("retry-after") or (in_words[1] if in_words else "")
    if re.fullmatch(r"\d+(\.\d+)?", asked):
        return float(asked)
    with suppress(ValueError):
        return max(0, parsedate_to_datetime(asked).timestamp() - time.time())
    return usual
