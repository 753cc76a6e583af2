"""Feishu and Lark: events over the long connection, each committed before it is acknowledged, and cards."""

import asyncio
import json
import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from urllib.parse import quote
from uuid import NAMESPACE_URL, uuid5

from bot.channels.base import Misconfigured, Receive
from bot.channels.feishu_api import BadCredentials, FeishuApi, Json, NotPermitted, as_json
from bot.channels.feishu_cards import parts_of
from bot.channels.feishu_events import AN_IMAGE, incoming_from, is_said_in_a_group, lacks_caption, quoted_in
from bot.channels.feishu_groups import Groups
from bot.channels.feishu_presses import Presses
from bot.channels.feishu_socket import LongConnection
from domain.messages import ChannelError, Incoming, InRoom, Member, Outgoing, QuotaSpent, Refused, TryAgain
from domain.user import Address
from handlers.inbound import slash_commands

log = logging.getLogger(__name__)
LOOK_UP_WITHIN_SECONDS = 1.5  # the event waits to be acknowledged meanwhile


class Feishu:
    name = "feishu"
    per_second = 15.0  # the API allows 1,000 a minute

    def __init__(self, app_id: str, app_secret: str, api_url: str) -> None:
        self._api_url = api_url
        self._api = FeishuApi(app_id, app_secret, api_url)
        self._connection = LongConnection(app_id, app_secret, api_url)
        self._presses, self._groups = Presses(), Groups(self._api, app_id)
        self._locale = "en" if "larksuite" in api_url else "zh"  # events carry none

    @property
    def is_receiving(self) -> bool:
        return self._connection.is_open

    async def open(self) -> None:
        try:
            await self._api.token()
        except BadCredentials:
            raise Misconfigured(
                f"{self._api_url} does not accept FEISHU_APP_ID and FEISHU_APP_SECRET. Copy them again from the"
                " developer console; for a Lark app, set FEISHU_API_URL=https://open.larksuite.com."
            ) from None
        except ChannelError as failure:
            raise TryAgain(
                f"Feishu does not answer at {self._api_url} ({failure}). Check FEISHU_API_URL and the network."
            ) from None

    async def check_events(self) -> None:
        try:
            await self._connection.check()
        except Exception as error:  # the client raises its own, and those of httpx
            raise Misconfigured(
                f"Feishu offers this app no long connection ({type(error).__name__}). It must be a custom app."
            ) from None

    async def check_quota(self) -> None:
        """A token is given even when the quota is spent, so this makes a call that counts."""
        with suppress(Refused, NotPermitted):
            try:
                await self._api.call("GET", "/bot/v3/info")
            except QuotaSpent:
                raise Misconfigured(
                    "Feishu's monthly quota of API calls is spent, so nothing can be sent; see docs/feishu.md."
                ) from None

    async def close(self) -> None:
        await self._api.close()

    def chat_gap(self, chat: str) -> float:
        return 0.34  # with the burst, 5 a second

    async def members(self, room: Address, speaker: str) -> Sequence[Member]:
        return [Member(sender=key, name=name) for key, name in (await self._groups.names(room.chat, speaker)).items()]

    async def is_admin(self, room: Address, sender: str) -> bool:
        return await self._groups.is_admin(room.chat, sender)

    def invitation(self, code: str) -> str:
        return f"/start {code}"

    async def show_typing(self, address: Address) -> None:
        """Feishu has no such sign."""

    async def listen(self, receive: Receive) -> None:
        await self._connection.listen(partial(self._take, receive))

    async def _take(self, receive: Receive, payload: bytes) -> Json | None:
        try:
            envelope = json.loads(payload)
            own_id = await self._groups.own_id() if is_said_in_a_group(envelope) else ""
            event = incoming_from(envelope, datetime.now(UTC), own_id)
        except (KeyError, TypeError, ValueError, AttributeError, OverflowError):
            log.warning("Feishu sent an event that cannot be read; it is passed over")
            return None
        if event is None:
            return None
        try:
            storing = receive(await self._completed(event))
            if event.press:
                return await self._presses.answer(event, storing)
            await storing
        except Exception:
            log.exception("An event from Feishu could not be stored, and is left for it to send again")
            raise
        return None

    async def _completed(self, event: Incoming) -> Incoming:
        """With what Feishu leaves out of an event."""
        event = replace(event, locale=self._locale)
        if event.room:
            return await self._with_what_it_quotes(event, event.room)
        if event.contact:
            return replace(event, contact=await self._name_of(event.contact))
        if (command := slash_commands.parse(event.text)) and command.name == "connect":
            return replace(event, name=await self._name_of(event.sender) or "")
        if event.reply_to and (event.text or event.voice) and not event.has_attachment:
            # Feishu's files have no caption, so a reply stands for one.
            found = await self._look_up("A quoted message", f"/im/v1/messages/{quote(event.reply_to, safe='')}")
            if lacks_caption(found):
                return replace(event, has_attachment=True, caption_of=event.reply_to)
        return event

    async def _name_of(self, open_id: str) -> str | None:
        found = await self._look_up(
            "A user's name", f"/contact/v3/users/{quote(open_id, safe='')}?user_id_type=open_id"
        )
        return str(found.get("user", {}).get("name") or "") if found else None

    async def _with_what_it_quotes(self, event: Incoming, room: InRoom) -> Incoming:
        if not (event.reply_to and room.is_addressed):
            return event
        found = await self._look_up("A quoted message", f"/im/v1/messages/{quote(event.reply_to, safe='')}")
        return replace(event, room=replace(room, quoted=quoted_in(found)))

    async def _look_up(self, what: str, path: str) -> Json:
        try:
            async with asyncio.timeout(LOOK_UP_WITHIN_SECONDS):
                return await self._api.call("GET", path)
        except (ChannelError, TimeoutError) as error:
            log.warning("%s could not be looked up: %s", what, str(error) or "no answer in time")
            return {}

    async def fetch(self, reference: str) -> bytes:
        kind = "image" if reference.endswith(AN_IMAGE) else "file"
        return await self._api.download(f"/im/v1/messages/{quote(reference.removesuffix(AN_IMAGE))}?type={kind}")

    async def send(self, address: Address, message: Outgoing, key: str) -> str:
        parts = parts_of(message)
        if message.replaces and len(parts) == 1 and await self._redraw(message.replaces, parts[0].card):
            return message.replaces
        self._presses.release(message.cause)
        if message.file:
            try:
                file_key = await self._api.upload(message.file.name, message.file.text.encode())
            except NotPermitted as error:
                raise Refused(str(error)) from None  # waiting would hold up every later reply
            await self._post(address, "file", {"file_key": file_key}, f"{key} file", topic=message.topic)
        for number, part in enumerate(parts, 1):
            message_id = await self._post(
                address, *part.kind_and_content, f"{key} {number}", message.reply_to, message.topic
            )
        if message.leaves:
            await self._groups.leave(address.chat)
        return message_id

    async def _redraw(self, message_id: str, card: Json) -> bool:
        try:
            if not await self._presses.carry(message_id, card):
                await self._api.call("PATCH", f"/im/v1/messages/{quote(message_id)}", {"content": as_json(card)})
        except (Refused, NotPermitted):  # after 14 days, for one
            return False
        return True

    async def _post(
        self,
        address: Address,
        kind: str,
        content: Json,
        key: str,
        reply_to: str | None = None,
        topic: str | None = None,
    ) -> str:
        """Feishu sends one message for each uuid in an hour, so a retry does not repeat."""
        body = {"msg_type": kind, "content": as_json(content), "uuid": str(uuid5(NAMESPACE_URL, address.chat + key))}
        if parent := reply_to or topic:
            with suppress(Refused, NotPermitted):  # the message has been recalled, for one
                in_topic = {"reply_in_thread": True} if topic else {}
                sent = await self._api.call("POST", f"/im/v1/messages/{quote(parent)}/reply", body | in_topic)
                return str(sent["message_id"])
        sent = await self._api.call(
            "POST", "/im/v1/messages?receive_id_type=chat_id", body | {"receive_id": address.chat}
        )
        return str(sent["message_id"])
