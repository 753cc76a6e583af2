"""Feishu's REST API: its token, and its error codes as the errors of `domain.messages`."""

import asyncio
import json
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from http import HTTPStatus
from typing import Any

import httpx

from domain.messages import LARGEST_BYTES, GoneForGood, QuotaSpent, Refused, RetryAfter, TryAgain

Json = dict[str, Any]
TIMEOUT_SECONDS, TRANSFER_SECONDS = 15, 60
RENEW_WITH_SECONDS_LEFT = 300
QUOTA_WAIT_SECONDS = 600  # not until next month: the tenant's plan can be raised at any time
LARGEST_UPLOAD_BYTES = 30 * 2**20
_WRONG_CREDENTIALS = {10003, 10014, 10015}
_BAD_TOKEN = 99991663
_QUOTA_SPENT = 99991403
_RATE_LIMITED = {99991400, 230020, 11232, 11233, 11247}
_STILL_SENDING = 230049
_NOT_PERMITTED = {99991672, 230027, 230006}
_GONE = {230002, 230013, 230018, 230029, 230035, 230053, 232009}
_ABOUT_THE_APP = range(99991000, 99992000)  # its token, its allowed addresses, its being switched off
_ABOUT_THIS_MESSAGE = range(230000, 235000)
_A_RELAYS_OWN = range(-1, 1000)  # a gateway that answers in JSON gives its HTTP status, or 1 or -1, as `code`


class BadCredentials(TryAgain):
    pass


class NotPermitted(TryAgain):
    """The operator can mend this, so a ping waits for it."""


def as_json(value: Json) -> str:
    """As it goes on the wire. Escaped, a Chinese character would take six bytes."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


@dataclass(frozen=True)
class _Answer:
    status: int
    headers: httpx.Headers
    body: bytes

    @cached_property
    def fields(self) -> Json:
        """Empty unless the answer is Feishu's own."""
        with suppress(ValueError):
            fields = json.loads(self.body)
            if isinstance(fields, dict) and isinstance(fields.get("code"), int):
                is_success = fields["code"] == 0 and self.status < 400
                return fields if is_success or fields["code"] not in _A_RELAYS_OWN else {}
        return {}

    @property
    def code(self) -> int | None:
        return self.fields.get("code")

    def __str__(self) -> str:
        return f"HTTP {self.status}, {f'code {self.code}' if self.fields else 'not from Feishu'}"

    @property
    def is_final(self) -> bool:
        """Whether the same request would always fail."""
        if self.code is None:  # a relay's other pages may be about the way to Feishu, and a ping must outlast them
            return self.status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE
        if self.status >= 500 or self.status == 408 or self.code == _STILL_SENDING or self.code in _ABOUT_THE_APP:
            return False
        return self.status >= 400 or self.code in _ABOUT_THIS_MESSAGE

    def raise_if_failed(self) -> None:
        if self.code == _QUOTA_SPENT:
            raise QuotaSpent(QUOTA_WAIT_SECONDS)
        if self.code in _RATE_LIMITED or self.status == 429:
            reset = self.headers.get("x-ogw-ratelimit-reset", "")
            raise RetryAfter(int(reset) if reset.isdecimal() else 1)
        if self.code in _NOT_PERMITTED:
            raise NotPermitted(f"the Feishu app lacks a scope or the bot capability ({self}); see docs/feishu.md")
        if self.code in _GONE:
            raise GoneForGood(str(self))
        if self.code != 0:
            raise (Refused if self.is_final else TryAgain)(str(self))


class FeishuApi:
    def __init__(self, app_id: str, app_secret: str, url: str) -> None:
        self._credentials, self._url = {"app_id": app_id, "app_secret": app_secret}, f"{url}/open-apis"
        self._token, self._renew_at = "", 0.0
        self._renewing = asyncio.Lock()
        self._client: httpx.AsyncClient | None = None

    async def close(self) -> None:
        client, self._client = self._client, None
        if client:
            await client.aclose()

    async def token(self) -> str:
        async with self._renewing:
            if time.time() >= self._renew_at:
                answer = await self._request(
                    "POST", "/auth/v3/tenant_access_token/internal", TIMEOUT_SECONDS, json=self._credentials
                )
                if "tenant_access_token" not in answer.fields:
                    is_verdict = answer.code in _WRONG_CREDENTIALS and answer.status < 500
                    raise (BadCredentials if is_verdict else TryAgain)(f"no token: {answer}")
                self._token = answer.fields["tenant_access_token"]
                self._renew_at = time.time() + answer.fields.get("expire", 0) - RENEW_WITH_SECONDS_LEFT
            return self._token

    async def call(self, method: str, path: str, body: Json | None = None) -> Json:
        headers = {"Content-Type": "application/json; charset=utf-8"}
        return await self._data(method, path, TIMEOUT_SECONDS, headers, content=as_json(body) if body else None)

    async def upload(self, name: str, data: bytes) -> str:
        if len(data) > LARGEST_UPLOAD_BYTES:  # sent, it could time out for ever before it was refused
            raise Refused("the file is over 30 MB")
        form, files = {"file_type": "stream", "file_name": name}, {"file": (name, data)}
        return str((await self._data("POST", "/im/v1/files", TRANSFER_SECONDS, {}, data=form, files=files))["file_key"])

    async def download(self, path: str) -> bytes:
        answer = await self._authorised("GET", path, TRANSFER_SECONDS, {})
        if answer.status != 200:
            raise TryAgain(str(answer))  # even a 400: a voice note's first download sometimes gets one
        return answer.body

    async def _data(self, method: str, path: str, seconds: float, headers: dict[str, str], **content: Any) -> Json:
        answer = await self._authorised(method, path, seconds, headers, **content)
        answer.raise_if_failed()
        return answer.fields.get("data") or {key: answer.fields[key] for key in answer.fields.keys() & {"bot"}}

    async def _authorised(
        self, method: str, path: str, seconds: float, headers: dict[str, str], **content: Any
    ) -> _Answer:
        for _ in range(2):
            bearer = {"Authorization": f"Bearer {await self.token()}"}
            answer = await self._request(method, path, seconds, headers=headers | bearer, **content)
            if len(answer.body) > 4096 or answer.code != _BAD_TOKEN:
                break
            self._renew_at = 0
        return answer

    async def _request(self, method: str, path: str, seconds: float, **options: Any) -> _Answer:
        """It stops reading just past the largest file that Kept takes."""
        body = bytearray()
        try:
            self._client = self._client or httpx.AsyncClient(timeout=None, follow_redirects=True)
            async with asyncio.timeout(seconds), self._client.stream(method, self._url + path, **options) as response:
                async for chunk in response.aiter_bytes():
                    body += chunk
                    if len(body) > LARGEST_BYTES:
                        break
        except Exception as error:  # a mistyped or broken proxy raises more than httpx's own
            raise TryAgain(type(error).__name__) from None
        return _Answer(response.status_code, response.headers, bytes(body))
