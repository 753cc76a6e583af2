"""Feishu's REST API: its token, and its error codes as the four errors of `domain.messages`."""

import asyncio
import json
import time
from collections.abc import Callable
from functools import cached_property
from typing import Any

import aiohttp

from domain.messages import LARGEST_BYTES, GoneForGood, Refused, RetryAfter, TryAgain

Json = dict[str, Any]
TIMEOUT_SECONDS, TRANSFER_SECONDS = 15, 60
RENEW_WITH_SECONDS_LEFT = 300
_BAD_TOKEN = 99991663
_RATE_LIMITED = {99991400, 230020}
_STILL_SENDING = 230049
_NOT_PERMITTED = {99991672, 230027, 230006}
_GONE = {230002, 230013, 230029, 230053, 232009}
_ABOUT_THIS_MESSAGE = range(230000, 235000)


class BadCredentials(TryAgain):
    pass


class NotPermitted(TryAgain):
    """The operator can mend this, so a ping waits for it."""


def _raise_for(code: object, response: aiohttp.ClientResponse) -> None:
    if code in _RATE_LIMITED or response.status == 429:
        reset = response.headers.get("x-ogw-ratelimit-reset", "")
        raise RetryAfter(int(reset) if reset.isdecimal() else 1)
    if code in _NOT_PERMITTED:
        raise NotPermitted(f"the Feishu app lacks a scope or the bot capability (code {code}); see docs/feishu.md")
    if code in _GONE:
        raise GoneForGood(f"code {code}")
    if code in _ABOUT_THIS_MESSAGE and code != _STILL_SENDING and response.status < 500:
        raise Refused(f"code {code}")
    if code != 0:
        raise TryAgain(f"HTTP {response.status}, code {code}")


def _as_object(body: bytes) -> Json:
    try:
        answer = json.loads(body)
    except ValueError:
        return {}
    return answer if isinstance(answer, dict) else {}


class FeishuApi:
    def __init__(self, app_id: str, app_secret: str, url: str) -> None:
        self._credentials, self._url = {"app_id": app_id, "app_secret": app_secret}, f"{url}/open-apis"
        self._token, self._renew_at = "", 0.0
        self._renewing = asyncio.Lock()

    @cached_property
    def _session(self) -> aiohttp.ClientSession:
        return aiohttp.ClientSession(trust_env=True)

    async def close(self) -> None:
        await self._session.close()

    async def token(self) -> str:
        async with self._renewing:
            if time.time() >= self._renew_at:
                response, body = await self._request(
                    "POST", "/auth/v3/tenant_access_token/internal", TIMEOUT_SECONDS, json=self._credentials
                )
                answer = _as_object(body)
                if "tenant_access_token" not in answer:
                    is_verdict = "code" in answer and answer["code"] not in _RATE_LIMITED and response.status < 429
                    raise (BadCredentials if is_verdict else TryAgain)(
                        f"no token: HTTP {response.status}, code {answer.get('code')}"
                    )
                self._token = answer["tenant_access_token"]
                self._renew_at = time.time() + answer.get("expire", 0) - RENEW_WITH_SECONDS_LEFT
            return self._token

    async def call(self, method: str, path: str, body: Json | None = None) -> Json:
        return await self._data(method, path, TIMEOUT_SECONDS, lambda: {"json": body})

    async def upload(self, name: str, data: bytes) -> str:
        def form() -> Json:
            fields = aiohttp.FormData({"file_type": "stream", "file_name": name})
            fields.add_field("file", data, filename=name)
            return {"data": fields}

        return str((await self._data("POST", "/im/v1/files", TRANSFER_SECONDS, form))["file_key"])

    async def download(self, path: str) -> bytes:
        response, body = await self._authorised("GET", path, TRANSFER_SECONDS, dict)
        if response.status != 200:
            # Even a 400: a voice note's first download sometimes gets one.
            raise TryAgain(f"HTTP {response.status}, code {_as_object(body).get('code')}")
        return body

    async def _data(self, method: str, path: str, seconds: float, content: Callable[[], Json]) -> Json:
        response, body = await self._authorised(method, path, seconds, content)
        answer = _as_object(body)
        _raise_for(answer.get("code"), response)
        return answer.get("data") or {}

    async def _authorised(
        self, method: str, path: str, seconds: float, content: Callable[[], Json]
    ) -> tuple[aiohttp.ClientResponse, bytes]:
        """`content` makes the body anew, since a form can be sent only once."""
        for _ in range(2):
            headers = {"Authorization": f"Bearer {await self.token()}"}
            response, body = await self._request(method, path, seconds, headers=headers, **content())
            if len(body) > 4096 or _as_object(body).get("code") != _BAD_TOKEN:
                break
            self._renew_at = 0
        return response, body

    async def _request(
        self, method: str, path: str, seconds: float, **options: Any
    ) -> tuple[aiohttp.ClientResponse, bytes]:
        """It stops reading just past the largest file that Kept takes."""
        body = bytearray()
        try:
            async with asyncio.timeout(seconds), self._session.request(method, self._url + path, **options) as response:
                while len(body) <= LARGEST_BYTES and (chunk := await response.content.readany()):
                    body += chunk
        except (aiohttp.ClientError, TimeoutError) as error:
            raise TryAgain(type(error).__name__) from None
        return response, bytes(body)
