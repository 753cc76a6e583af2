"""Telegram, through a polling loop that commits each update before it confirms it."""

import asyncio
import json
import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from http import HTTPStatus
from pathlib import Path
from typing import Any

from telegram import (
    Bot,
    BotCommand,
    BotCommandScopeAllGroupChats,
    InlineKeyboardButton,
    InlineKeyboardMarkup,
    InputMedia,
    LinkPreviewOptions,
    MessageEntity,
    ReplyParameters,
    User,
    error,
)
from telegram.request import HTTPXRequest

from bot.channels.base import Misconfigured, Receive, split_text
from bot.channels.telegram_updates import KINDS, Me, incoming_from
from domain.memory import Original
from domain.messages import ChannelError, GoneForGood, Member, Moved, Outgoing, Refused, RetryAfter, TryAgain
from domain.user import Address, Language
from handlers.inbound.slash_commands import MENU, ROOM_MENU
from handlers.wording.words import template

log = logging.getLogger(__name__)
LONG_POLL_SECONDS = 25
LONGEST_MESSAGE = 4096
FILES_ARE_ELSEWHERE = (
    "The Bot API server runs with --local, and keeps files on a disk that Kept cannot see. "
    "Give Kept that folder at the same path, or start the server without --local."
)
NO_PREVIEW = LinkPreviewOptions(is_disabled=True)


class _WaryRequest(HTTPXRequest):
    """The library goes by the status alone, and would take a relay's 403 page for a user's block."""

    async def do_request(self, *arguments: Any, **options: Any) -> tuple[int, bytes]:
        status, body = await super().do_request(*arguments, **options)
        if status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:  # whoever says so, it will be no smaller next time
            raise error.BadRequest("too large")
        if status >= HTTPStatus.BAD_REQUEST and not _is_telegrams(status, body):
            raise _NotTelegram(f"HTTP {status}, from something other than Telegram")
        return status, body


class _NotTelegram(error.NetworkError):
    pass


def _is_telegrams(status: int, body: bytes) -> bool:
    with suppress(ValueError, KeyError, TypeError):
        answer = json.loads(body)
        is_block = str(answer["description"]).startswith("Forbidden: ")
        return answer["ok"] is False and (status != HTTPStatus.FORBIDDEN or is_block)
    return False


@contextmanager
def _as_channel_errors() -> Iterator[None]:
    try:
        yield
    except error.RetryAfter as failure:
        wait = failure._retry_after  # the public attribute warns that its type will change
        raise RetryAfter(wait.total_seconds() if isinstance(wait, timedelta) else wait) from None
    except error.ChatMigrated as failure:
        raise Moved(str(failure.new_chat_id)) from None
    except error.Forbidden:
        raise GoneForGood("blocked") from None
    except error.BadRequest as failure:  # before NetworkError, which it extends
        kind = GoneForGood if "chat not found" in failure.message.lower() else Refused
        raise kind(failure.message) from None
    except error.InvalidToken:
        raise TryAgain("Telegram no longer accepts TELEGRAM_BOT_TOKEN") from None
    except error.Conflict:
        raise TryAgain("another program is using this bot's token") from None
    except _NotTelegram as failure:
        raise TryAgain(failure.message) from None
    except error.TelegramError as failure:
        raise TryAgain(type(failure).__name__) from None


def _mentions(text: str, members: Sequence[Member]) -> list[MessageEntity]:
    """Offsets count UTF-16 units."""
    places = {text.find(each.name): each for each in members if each.sender.isdecimal() and each.name in text}
    entities = [
        MessageEntity(MessageEntity.TEXT_MENTION, at, len(each.name), user=User(int(each.sender), each.name, False))
        for at, each in sorted(places.items())
    ]
    return list(MessageEntity.adjust_message_entities_to_utf_16(text, entities))


class Telegram:
    name = "telegram"
    per_second = 30.0

    def __init__(self, token: str, api_url: str) -> None:
        self._api_url = api_url
        request = _WaryRequest(connection_pool_size=32, read_timeout=15, pool_timeout=10)
        self._bot = Bot(token, f"{api_url}/bot", f"{api_url}/file/bot", request=request, get_updates_request=request)
        self._chores: set[asyncio.Task[None]] = set()
        self.is_receiving = False

    async def open(self) -> None:
        try:
            await self._bot.initialize()
        except error.InvalidToken:
            raise Misconfigured(
                f"{self._api_url} does not accept TELEGRAM_BOT_TOKEN. Copy it again from @BotFather."
            ) from None
        except (error.TelegramError, TypeError, KeyError) as failure:
            reason = failure.message if isinstance(failure, _NotTelegram) else type(failure).__name__
            raise TryAgain(
                f"Telegram does not answer at {self._api_url} ({reason}). Check TELEGRAM_API_URL and the network."
            ) from None

    async def close(self) -> None:
        await asyncio.gather(*self._chores)
        await self._bot.request.shutdown()

    def chat_gap(self, chat: str) -> float:
        return 3.4 if chat.startswith("-") else 1.0  # with the burst, a group gets 20 a minute

    async def members(self, room: Address, speaker: str) -> Sequence[Member]:
        return ()  # a bot gets no list

    async def is_admin(self, room: Address, sender: str) -> bool:
        with _as_channel_errors():
            admins = await self._bot.get_chat_administrators(int(room.chat))
        return any(str(each.user.id) == sender for each in admins)

    def invitation(self, code: str) -> str:
        try:
            return f"https://t.me/{self._bot.username}?start={code}"
        except RuntimeError:  # Telegram has not yet answered, so the bot's name is not known
            return f"/start {code}"

    async def listen(self, receive: Receive) -> None:
        # Update ids are not always increasing, so each run starts with no offset and the inbox drops repeats.
        offset: dict[str, int] = {}
        failures, is_prepared, self.is_receiving = 0, False, False
        while True:
            try:
                with _as_channel_errors():
                    is_prepared = is_prepared or await self._prepare()
                    # As plain JSON: one update that the library cannot parse would otherwise block all the rest.
                    arguments = {
                        "timeout": LONG_POLL_SECONDS if self.is_receiving else 0,
                        "allowed_updates": KINDS,
                        **offset,
                    }
                    updates = await self._bot._post("getUpdates", arguments, read_timeout=LONG_POLL_SECONDS + 10)
            except ChannelError as failure:
                failures, is_prepared, self.is_receiving = failures + 1, False, False
                log.warning("Telegram's updates could not be fetched: %s", failure)
                await asyncio.sleep(
                    failure.seconds if isinstance(failure, RetryAfter) else min(2 ** min(failures, 9) / 4, 30)
                )
                continue
            failures, offset, self.is_receiving = 0, {}, True
            for update in updates if isinstance(updates, list) else ():
                await self._take(update, receive)
                offset = {"offset": update["update_id"] + 1}

    async def _prepare(self) -> bool:
        await self._bot.delete_webhook()
        for language in Language:
            code = None if language is Language.ENGLISH else language.value
            for names, scope in ((MENU, None), (ROOM_MENU, BotCommandScopeAllGroupChats())):
                menu = [BotCommand(name, template(f"menu_{name}", language)) for name in names]
                self._in_background(self._bot.set_my_commands(menu, scope, language_code=code))
        return True

    async def _take(self, update: dict[str, Any], receive: Receive) -> None:
        try:
            event = incoming_from(update, datetime.now(UTC), Me(self._bot.id, self._bot.username))
        except (KeyError, TypeError, ValueError, OverflowError):
            log.warning("Telegram sent an update that cannot be read; it is passed over")
            return
        toast = await receive(event) if event else None
        if event and event.press:
            self._in_background(self._bot.answer_callback_query(event.event_id, toast))

    def _in_background(self, call: Any) -> None:
        """For calls whose failure loses nothing."""

        async def run() -> None:
            with suppress(error.TelegramError):
                await call

        self._chores.add(task := asyncio.create_task(run()))
        task.add_done_callback(self._chores.discard)

    async def send(self, address: Address, message: Outgoing, key: str) -> str:
        try:
            sent = await self._send(address, message)
        except Refused:
            if message.topic:  # it may have been closed or deleted
                return await self.send(address, replace(message, topic=None, reply_to=None), key)
            if not message.leaves:
                raise
            sent = ""
        if message.leaves:
            with suppress(Refused, GoneForGood), _as_channel_errors():
                await self._bot.leave_chat(int(address.chat))
        return sent

    async def _send(self, address: Address, message: Outgoing) -> str:
        topic = int(message.topic) if message.topic else None
        rows = [[InlineKeyboardButton(each.label, callback_data=each.data) for each in row] for row in message.buttons]
        keyboard = InlineKeyboardMarkup(rows) if rows else None
        if message.file:
            with _as_channel_errors():
                file, name = message.file.text.encode(), message.file.name
                sent = await self._bot.send_document(
                    int(address.chat),
                    file,
                    message.text,
                    filename=name,
                    message_thread_id=topic,
                    read_timeout=60,
                    write_timeout=120,
                )
            return str(sent.message_id)
        parts = list(split_text(message.text, LONGEST_MESSAGE))
        if message.replaces and len(parts) == 1 and await self._edit(address, message.replaces, parts[0], keyboard):
            return message.replaces
        quoted = ReplyParameters(int(message.reply_to), allow_sending_without_reply=True) if message.reply_to else None
        with suppress(Refused), _as_channel_errors():  # the words are still worth sending
            await self._show_again(address, message.originals, topic)
        with _as_channel_errors():
            for number, part in enumerate(parts, 1):
                sent = await self._bot.send_message(
                    int(address.chat),
                    part,
                    reply_markup=keyboard if number == len(parts) else None,
                    reply_parameters=quoted,
                    entities=_mentions(part, message.mentions) or None,
                    message_thread_id=topic,
                    disable_notification=message.silent,
                    link_preview_options=NO_PREVIEW,
                )
        return str(sent.message_id)

    async def _show_again(self, address: Address, originals: tuple[Original, ...], topic: int | None) -> None:
        """By their ids, which outlast the message that they came in."""
        # An imported file may give an address or a path instead, which the server would fetch.
        originals = tuple(each for each in originals if re.fullmatch(r"[\w-]+", each.reference))
        kind = "photo" if all(each.is_photo for each in originals) else "document"
        where = {"chat_id": int(address.chat), "disable_notification": True, "message_thread_id": topic}
        if len(originals) == 1:
            await self._bot._post(f"send{kind.title()}", where | {kind: originals[0].reference})
        elif originals:
            album = [InputMedia(kind, each.reference) for each in originals]
            await self._bot._post("sendMediaGroup", where | {"media": album})

    async def _edit(self, address: Address, message_id: str, text: str, keyboard: InlineKeyboardMarkup | None) -> bool:
        try:
            with _as_channel_errors():
                await self._bot.edit_message_text(
                    text, int(address.chat), int(message_id), reply_markup=keyboard, link_preview_options=NO_PREVIEW
                )
        except Refused as refusal:
            return "not modified" in str(refusal)
        return True

    async def fetch(self, reference: str) -> bytes:
        with _as_channel_errors():
            file = await self._bot.get_file(reference)
            # The library reads a path that is on this disk, and puts any other after the download address.
            if (path := (file.file_path or "").removeprefix(f"{self._bot.base_file_url}/")) != file.file_path and Path(
                path
            ).is_absolute():
                log.error(FILES_ARE_ELSEWHERE)
                raise Refused("the file is on the Bot API server's disk")
            return bytes(await file.download_as_bytearray(read_timeout=60))

    async def show_typing(self, address: Address) -> None:
        with suppress(error.TelegramError):
            await self._bot.send_chat_action(int(address.chat), "typing")
