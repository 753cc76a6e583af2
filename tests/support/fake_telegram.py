"""A Bot API on loopback. It keeps Telegram's offset rules and, given the published description, checks both ways."""

import asyncio
import json
import time
from collections import defaultdict
from contextlib import suppress
from functools import cache
from itertools import count

from aiohttp import web

from tests.support.needs import public_data
from tests.support.servers import eventually

TOKEN = "123456:secret-token-of-the-test-bot"
BOT = {"id": 123456, "is_bot": True, "first_name": "Kept", "username": "kept_test_bot"}
SCALARS = {"Integer": int, "Float": (int, float), "String": str, "Boolean": bool}


@cache
def spec():
    path = public_data("specs/telegram-bot-api.json")
    return json.loads(path.read_text()) if path else None


def fits(value, kind):
    if kind.startswith("Array of "):
        return isinstance(value, list) and all(fits(each, kind.removeprefix("Array of ")) for each in value)
    if kind in SCALARS:
        return isinstance(value, SCALARS[kind])
    described = spec()["types"][kind]
    if "subtypes" in described:
        return any(fits(value, subtype) for subtype in described["subtypes"])
    return isinstance(value, dict) and has_fields(value, described)


def has_fields(value, described):
    fields = {field["name"]: field for field in described.get("fields", [])}
    if not value.keys() <= fields.keys() or any(f["required"] and name not in value for name, f in fields.items()):
        return False
    return all(any(fits(each, kind) for kind in fields[name]["types"]) for name, each in value.items())


class Failure(Exception):
    def __init__(self, status, description="failed", **parameters):
        self.status = status
        self.body = {"ok": False, "error_code": status, "description": description}
        self.body |= {"parameters": parameters} if parameters else {}


class RelayPage(Exception):
    """What a proxy in between answers."""

    def __init__(self, status):
        self.status = status


class FakeTelegram:
    def __init__(self):
        self.app = web.Application(client_max_size=50 * 2**20)
        self.app.router.add_post("/bot{token}/{method}", self._call)
        self.app.router.add_get("/file/bot{token}/voice/{name}", self._download)
        self.unconfirmed, self.sent, self.calls, self.violations = [], [], [], []
        self.files = {}
        self.photo_ids, self.sent_again = set(), []
        self.folder = "voice"  # a server that runs with --local gives a path on its own disk
        self.longest_poll = 50
        self.clock, self.names = time.time, {}
        self.admins, self.moved, self.closed_topics = defaultdict(list), {}, set()  # of groups
        self.failures = defaultdict(list)  # by method: raised in turn, before the call has any effect
        self.before, self.after = {}, {}  # by method: awaited around the call's effect
        self._update_ids, self._message_ids = count(700), count(1)
        self._arrived = asyncio.Event()

    def push(self, **update):
        update["update_id"] = next(self._update_ids)
        self.unconfirmed.append(update)
        self._arrived.set()
        return update

    def envelope(self, user, language="en"):
        return {
            "date": int(self.clock()),
            "chat": {"id": user, "type": "private"},
            "from": {
                "id": user,
                "is_bot": False,
                "first_name": self.names.get(user, "Someone"),
                "language_code": language,
            },
        }

    def message(self, user=1, language="en", **content):
        message = {"message_id": next(self._message_ids), **self.envelope(user, language), **content}
        if spec():
            assert fits(message, "Message"), message
        self.push(message=message)
        return message

    def edit(self, message, **content):
        self.push(edited_message={**message, "edit_date": int(time.time()), **content})

    def upload(self, data):
        self.files[name := f"file{len(self.files)}"] = data
        return {"file_id": name, "file_unique_id": name, "file_size": len(data)}

    def voice(self, audio, user=1, seconds=3):
        return self.message(user, voice={**self.upload(audio), "duration": seconds, "mime_type": "audio/ogg"})

    def file(self, name, data, user=1):
        return self.message(user, document={**self.upload(data), "file_name": name})

    def press(self, sent, action, user=None, nth=0):
        buttons = [button for row in sent["reply_markup"]["inline_keyboard"] for button in row]
        data = [button["callback_data"] for button in buttons if button["callback_data"].startswith(f"{action}:")][nth]
        envelope = self.envelope(user or sent["chat_id"])
        chat = {"id": sent["chat_id"], "type": "supergroup"} if sent["chat_id"] < 0 else envelope["chat"]
        message = {"message_id": sent["message_id"], "date": envelope["date"], "chat": chat}
        query = {"id": f"q{next(self._message_ids)}", "from": envelope["from"], "chat_instance": "1", "data": data}
        self.push(callback_query={**query, "message": message})

    def containing(self, words, user=None):
        return [each for each in self.sent if words in each["text"] and user in (None, each["chat_id"])]

    async def shows(self, words, user=None, seconds=60):
        return (await eventually(lambda: self.containing(words, user), seconds))[-1]

    async def _download(self, request):
        return web.Response(body=self.files[request.match_info["name"].removesuffix(".oga")])

    async def _call(self, request):
        method, arguments = request.match_info["method"], {}
        for name, text in (await request.post()).items():
            arguments[name] = text
            if name not in ("text", "caption", "file_id", "callback_query_id") and isinstance(text, str):
                with suppress(ValueError):
                    arguments[name] = json.loads(text)
            elif not isinstance(text, str):
                arguments[name] = json.dumps({"name": text.filename, "text": text.file.read().decode()})
        self.calls.append((method, arguments))
        if spec() and not has_fields(arguments, spec()["methods"][method]):
            self.violations.append((method, arguments))
        try:
            if request.match_info["token"] != TOKEN:
                raise Failure(401, "Unauthorized")
            if self.failures[method]:
                raise self.failures[method].pop(0)
            if method in self.before:
                await self.before[method](arguments)
            result = await getattr(self, method, self._accept)(**arguments)
            if method in self.after:
                await self.after[method](arguments)
        except Failure as failure:
            return web.json_response(failure.body, status=failure.status)
        except RelayPage as page:
            return web.Response(status=page.status, text="<html><h1>Error</h1></html>", content_type="text/html")
        is_checked = spec() and method != "getUpdates"  # a test may push a malformed update on purpose
        if is_checked and not any(fits(result, kind) for kind in spec()["methods"][method]["returns"]):
            self.violations.append((method, result))
        return web.json_response({"ok": True, "result": result})

    async def _accept(self, **_):
        return True

    async def getMe(self):
        return BOT

    async def getUpdates(self, allowed_updates, offset=0, timeout=0):  # noqa: ASYNC109
        self.unconfirmed[:] = [update for update in self.unconfirmed if update["update_id"] >= offset]
        if not self.unconfirmed:
            self._arrived.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._arrived.wait(), min(timeout, self.longest_poll))
        return [update for update in self.unconfirmed if update.keys() & set(allowed_updates)][:100]

    async def getChatAdministrators(self, chat_id):
        owners = (self.envelope(user)["from"] for user in self.admins[chat_id])
        return [{"status": "creator", "user": user, "is_anonymous": False} for user in owners]

    async def getFile(self, file_id):
        return {"file_id": file_id, "file_unique_id": file_id, "file_path": f"{self.folder}/{file_id}.oga"}

    async def sendMessage(self, chat_id, text, message_id=None, **rest):
        if chat_id in self.moved:
            raise Failure(400, "Bad Request: group chat was upgraded", migrate_to_chat_id=self.moved[chat_id])
        if rest.get("message_thread_id") in self.closed_topics:
            raise Failure(400, "Bad Request: TOPIC_CLOSED")
        buttons = [button for row in rest.get("reply_markup", {}).get("inline_keyboard", []) for button in row]
        if not 0 < len(text.encode("utf-16-le")) <= 8192 or any(len(b["callback_data"].encode()) > 64 for b in buttons):
            self.violations.append(("sendMessage", text))
            raise Failure(400, "Bad Request: too long")
        sent = {"chat_id": chat_id, "text": text, "edit": message_id is not None, "time": time.time(), **rest}
        self.sent.append(sent | {"message_id": message_id or next(self._message_ids)})
        chat = {"id": chat_id, "type": "private"}
        return {"message_id": self.sent[-1]["message_id"], "date": int(time.time()), "chat": chat, "text": text}

    editMessageText = sendMessage

    async def sendDocument(self, chat_id, document, caption=None, **rest):
        if not document.startswith("{"):
            return self._send_again(chat_id, [("document", document)])[0]
        result = await self.sendMessage(chat_id, caption)
        self.sent[-1]["file"] = json.loads(document)
        return result

    async def sendPhoto(self, chat_id, photo, **rest):
        return self._send_again(chat_id, [("photo", photo)])[0]

    async def sendMediaGroup(self, chat_id, media, **rest):
        kinds = {each["type"] for each in media}
        if not 2 <= len(media) <= 10 or ("document" in kinds and len(kinds) > 1):
            self.violations.append(("sendMediaGroup", media))
            raise Failure(400, "Bad Request: wrong media group")
        return self._send_again(chat_id, [(each["type"], each["media"]) for each in media])

    def _send_again(self, chat_id, files):
        """By their ids. A file cannot change its kind."""
        if any(name not in self.files or (name in self.photo_ids) != (kind == "photo") for kind, name in files):
            raise Failure(400, "Bad Request: wrong file identifier/HTTP URL specified")
        self.sent_again.append([self.files[name] for _, name in files])
        envelope = {"date": int(time.time()), "chat": {"id": chat_id, "type": "private"}}
        return [{"message_id": next(self._message_ids), **envelope} for _ in files]

    def photo(self, data, user=1, **content):
        """In two sizes, of which the smaller is of no use."""
        sizes = [self.upload(b"") | {"width": 90, "height": 60}, self.upload(data) | {"width": 1280, "height": 853}]
        self.photo_ids |= {each["file_id"] for each in sizes}
        return self.message(user, photo=sizes, **content)
