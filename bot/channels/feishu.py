"""Feishu and Lark: events over the long connection, each committed before it is acknowledged, and cards."""

import asyncio
import json
import logging
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from urllib.parse import quote
from uuid import NAMESPACE_URL, uuid5

from bot.channels.base import Misconfigured, Receive, split_text
from bot.channels.feishu_api import BadCredentials, FeishuApi, Json, NotPermitted
from bot.channels.feishu_events import incoming_from
from bot.channels.feishu_socket import LongConnection
from domain.messages import Button, ChannelError, Outgoing, Refused
from domain.user import Address

log = logging.getLogger(__name__)
LONGEST_MESSAGE = 4000  # UTF-16 units. With the most buttons, that stays within a card's 30 KB
NAME_WITHIN_SECONDS = 1.5
_MARKUP = frozenset("<[*~")  # a text message gives these a meaning, and has no way to escape them


def _plain(text: str) -> Json:
    return {"tag": "plain_text", "content": text}


def _button(button: Button) -> Json:
    return {
        "tag": "button",
        "text": _plain(button.label),
        "type": "primary" if button.action == "done" else "default",
        "behaviors": [{"type": "callback", "value": {"press": button.data}}],
    }


def _card(text: str, buttons: tuple[tuple[Button, ...], ...]) -> Json:
    rows = [{"tag": "action", "actions": list(map(_button, row))} for row in buttons]
    # Not forwardable, since a press on a copy would be answered in that other chat.
    config = {"update_multi": True, "enable_forward": False}
    return {"config": config, "elements": [{"tag": "div", "text": _plain(text)}, *rows]}


def _as_string(content: Json) -> str:
    return json.dumps(content, ensure_ascii=False, separators=(",", ":"))


class Feishu:
    name = "feishu"
    per_second = 15.0  # the API allows 1,000 a minute
    chat_gap = 0.34  # with the burst, 5 a second to one user

    def __init__(self, app_id: str, app_secret: str, api_url: str) -> None:
        self._api_url = api_url
        self._api = FeishuApi(app_id, app_secret, api_url)
        self._connection = LongConnection(app_id, app_secret, api_url)
        self._locale = "en" if "larksuite" in api_url else "zh"  # events carry none

    async def open(self) -> None:
        try:
            await self._api.token()
        except BadCredentials:
            raise Misconfigured(
                f"{self._api_url} does not accept FEISHU_APP_ID and FEISHU_APP_SECRET. Copy them again from the"
                " developer console; for a Lark app, set FEISHU_API_URL=https://open.larksuite.com."
            ) from None
        except ChannelError as failure:
            raise Misconfigured(
                f"Feishu does not answer at {self._api_url} ({failure}). Check FEISHU_API_URL and the network."
            ) from None

    async def check_events(self) -> None:
        try:
            await self._connection.check()
        except Exception as error:  # the client raises its own, and those of `requests`
            raise Misconfigured(
                f"Feishu offers this app no long connection ({type(error).__name__}). It must be a custom app."
            ) from None

    async def close(self) -> None:
        await self._api.close()

    def invitation(self, code: str) -> str:
        return f"/start {code}"

    async def show_typing(self, address: Address) -> None:
        """Feishu has no such sign."""

    async def listen(self, receive: Receive) -> None:
        await self._connection.listen(partial(self._take, receive))

    async def _take(self, receive: Receive, payload: bytes) -> Json | None:
        try:
            event = incoming_from(json.loads(payload), datetime.now(UTC))
        except (KeyError, TypeError, ValueError, AttributeError, OverflowError):
            log.warning("Feishu sent an event that cannot be read; it is passed over")
            return None
        if event is None:
            return None
        try:
            await receive(
                replace(event, locale=self._locale, contact=event.contact and await self._name(event.contact))
            )
        except Exception:
            log.exception("An event from Feishu could not be stored, and is left for it to send again")
            raise
        return {} if event.press else None

    async def _name(self, open_id: str) -> str | None:
        try:
            async with asyncio.timeout(NAME_WITHIN_SECONDS):
                found = await self._api.call("GET", f"/contact/v3/users/{quote(open_id, safe='')}?user_id_type=open_id")
        except (ChannelError, TimeoutError) as error:
            log.warning("A contact card's name could not be looked up: %s", str(error) or "no answer in time")
            return None
        return str(found.get("user", {}).get("name") or "")

    async def fetch(self, reference: str) -> bytes:
        return await self._api.download(f"/im/v1/messages/{quote(reference)}?type=file")

    async def send(self, address: Address, message: Outgoing, key: str) -> str:
        parts = list(split_text(message.text, LONGEST_MESSAGE))
        if message.replaces and len(parts) == 1:
            with suppress(Refused, NotPermitted):  # after 14 days, for one
                card = _as_string(_card(parts[0], message.buttons))
                await self._api.call("PATCH", f"/im/v1/messages/{quote(message.replaces)}", {"content": card})
                return message.replaces
        if message.file:
            try:
                file_key = await self._api.upload(message.file.name, message.file.text.encode())
            except NotPermitted as error:
                raise Refused(str(error)) from None  # waiting would hold up every later reply
            await self._post(address, "file", {"file_key": file_key}, f"{key} file")
        for number, part in enumerate(parts, 1):
            buttons = message.buttons if number == len(parts) else ()
            is_card = buttons or not _MARKUP.isdisjoint(part)
            kind, content = ("interactive", _card(part, buttons)) if is_card else ("text", {"text": part})
            message_id = await self._post(address, kind, content, f"{key} {number}", message.reply_to)
        return message_id

    async def _post(self, address: Address, kind: str, content: Json, key: str, reply_to: str | None = None) -> str:
        """Feishu sends one message for each uuid in an hour, so a retry does not repeat."""
        body = {"msg_type": kind, "content": _as_string(content), "uuid": str(uuid5(NAMESPACE_URL, address.chat + key))}
        if reply_to:
            with suppress(Refused):  # the message has been recalled
                return str(
                    (await self._api.call("POST", f"/im/v1/messages/{quote(reply_to)}/reply", body))["message_id"]
                )
        sent = await self._api.call(
            "POST", "/im/v1/messages?receive_id_type=chat_id", body | {"receive_id": address.chat}
        )
        return str(sent["message_id"])
