"""Feishu on loopback: the long connection in its own wire format, and the REST calls that Kept makes."""

import asyncio
import base64
import json
import math
import re
import time
from collections import defaultdict
from itertools import count
from pathlib import Path

from aiohttp import web
from lark_channel.ws.pb.pbbp2_pb2 import Frame

from tests.support.servers import eventually

APP_ID, APP_SECRET, BOT_ID = "cli_test", "secret-of-the-test-app", "ou_kept"
ACK_WITHIN_SECONDS = 3
REVERTS_WITHIN_SECONDS = 0.2  # of the answer to a press. Feishu gives no figure
LARGEST_CARD, LARGEST_TEXT, LARGEST_FILE = 30_000, 150_000, 30 * 2**20
COUNTED_IN_THE_QUOTA = ("send", "reply", "patch", "get", "download", "upload", "bot")
SCOPE_NEEDED = dict.fromkeys(("send", "reply", "patch"), "im:message:send_as_bot") | {
    "get": "im:message:readonly",
    "download": "im:message:readonly",
    "upload": "im:resource",
    "members": "im:chat.members:read",
    "chat": "im:chat:read",
    "leave": "im:chat.members:write_only",
    "user": "contact:contact.base:readonly",
}
SETUP_GUIDE = Path(__file__).parents[2] / "docs" / "feishu.md"


def error(code, status=400, **headers):
    return web.json_response({"code": code, "msg": "no"}, status=status, headers=headers)


def relay_page(status):
    return web.Response(status=status, text=f"<html><h1>{status}</h1></html>", content_type="text/html")


def success(**data):
    return web.json_response({"code": 0, "data": data})


def buttons_of(sent):
    return [button for each in sent["content"]["elements"] for button in each.get("actions", ())]


def words_of(kind, content):
    if kind == "interactive":
        return "\n".join(each["text"]["content"] for each in content["elements"] if each["tag"] == "div")
    return content.get("text", "")


class FakeFeishu:
    def __init__(self):
        self.app = web.Application(middlewares=[self._checked], client_max_size=LARGEST_FILE)
        self.app.router.add_post("/callback/ws/endpoint", self._endpoint)
        self.app.router.add_get("/ws", self._connect)
        self.app.router.add_post("/open-apis/auth/v3/tenant_access_token/internal", self._token)
        self.app.router.add_post("/open-apis/im/v1/messages", self._send, name="send")
        self.app.router.add_post("/open-apis/im/v1/messages/{quoted}/reply", self._send, name="reply")
        self.app.router.add_patch("/open-apis/im/v1/messages/{id}", self._patch, name="patch")
        self.app.router.add_get("/open-apis/im/v1/messages/{id}", self._get, name="get")
        self.app.router.add_get("/open-apis/bot/v3/info", self._bot, name="bot")
        self.app.router.add_get("/open-apis/im/v1/messages/{id}/resources/{key}", self._download, name="download")
        self.app.router.add_post("/open-apis/im/v1/files", self._upload, name="upload")
        self.app.router.add_get("/open-apis/contact/v3/users/{id}", self._user, name="user")
        self.app.router.add_get("/open-apis/im/v1/chats/{id}", self._chat, name="chat")
        self.app.router.add_get("/open-apis/im/v1/chats/{id}/members", self._members, name="members")
        self.app.router.add_delete("/open-apis/im/v1/chats/{id}/members", self._leave, name="leave")
        self.clock, self.members, self.left = time.time, {}, []  # a group's first member is its owner
        self.sent, self.uuids, self.files, self.names = [], [], {}, {}
        self.failures, self.lost_answers = defaultdict(list), 0  # by route name: given in turn, with no effect
        self.socket, self.token, self.tokens_given = None, None, 0
        self.is_quota_spent, self.socket_scheme = False, "ws"
        self.scopes = set(re.findall(r"`(\w+:[\w.:]+)`", SETUP_GUIDE.read_text("utf-8")))  # no more than it asks for
        self._acks, self._ids, self._received, self._reverts_until = {}, count(1), {}, {}

    async def push(self, kind, event):
        """The acknowledgement's payload."""
        await eventually(lambda: self.socket is not None and not self.socket.closed)
        key = f"frame{next(self._ids)}"
        header = {"event_id": key, "event_type": kind, "app_id": APP_ID}
        payload = json.dumps({"schema": "2.0", "header": header, "event": event}).encode()
        frame = Frame(SeqID=0, LogID=0, service=1, method=1, payload=payload)
        for name, value in {"type": "event", "message_id": key, "trace_id": key, "sum": "1", "seq": "0"}.items():
            frame.headers.add(key=name, value=value)
        self._acks[key] = asyncio.Future()
        await self.socket.send_bytes(frame.SerializeToString())
        return await asyncio.wait_for(self._acks[key], 10 * ACK_WITHIN_SECONDS)

    async def message(self, kind, content, user="ou_a", **fields):
        message = {
            "message_id": f"om_{next(self._ids)}",
            "chat_id": f"oc_{user}",
            "chat_type": "p2p",
            "message_type": kind,
            "content": json.dumps(content),
            "create_time": str(int(self.clock() * 1000)),
        } | fields
        self._received[message["message_id"]] = message | {"by": user}
        sender = {"sender_id": {"open_id": user}, "sender_type": "user"}
        assert (await self.push("im.message.receive_v1", {"sender": sender, "message": message}))["code"] == 200
        return message["message_id"]

    async def text(self, text, **fields):
        return await self.message("text", {"text": text}, **fields)

    async def attach(self, kind, data, **content):
        self.files[key := f"file_{len(self.files)}"] = data
        return await self.message(kind, {"file_key": key, **content})

    async def recall(self, message_id, user="ou_a"):
        await self.push("im.message.recalled_v1", {"message_id": message_id, "chat_id": f"oc_{user}"})

    async def press(self, sent, action, user="ou_a"):
        """What the callback was answered with."""
        values = (button["behaviors"][0]["value"] for button in buttons_of(sent))
        value = next(value for value in values if value["press"].startswith(f"{action}:"))
        context = {
            "open_message_id": sent["id"],
            "open_chat_id": sent["chat"] if sent["chat"] in self.members else f"oc_{user}",
        }
        event = {"operator": {"open_id": user}, "action": {"tag": "button", "value": value}, "context": context}
        self._reverts_until[sent["id"]] = math.inf
        ack = await self.push("card.action.trigger", event)
        self._reverts_until[sent["id"]] = time.monotonic() + REVERTS_WITHIN_SECONDS
        assert ack["code"] == 200
        answer = json.loads(data := base64.b64decode(ack["data"]))
        if card := answer.get("card"):
            assert card["type"] == "raw" and len(data) <= LARGEST_CARD
            self._record(sent["chat"], "interactive", json.dumps(card["data"]), id=sent["id"], edit=True)
        return answer

    def containing(self, words):
        return [each for each in self.sent if words in each["text"]]

    async def shows(self, words, seconds=60):
        return (await eventually(lambda: self.containing(words), seconds))[-1]

    @web.middleware
    async def _checked(self, request, handler):
        if name := request.match_info.route.name:
            if request.headers.get("Authorization") != f"Bearer {self.token}":
                return error(99991663)
            if name in ("send", "reply"):
                self.uuids.append((await request.json())["uuid"])
            if name in SCOPE_NEEDED and SCOPE_NEEDED[name] not in self.scopes:
                return error(99991672)
            if self.is_quota_spent and name in COUNTED_IN_THE_QUOTA:
                return error(99991403, 429)
            if self.failures[name]:
                return self.failures[name].pop(0)
        return await handler(request)

    async def _endpoint(self, request):
        if await request.json() != {"AppID": APP_ID, "AppSecret": APP_SECRET}:
            return error(514, 200)
        return success(URL=f"{self.socket_scheme}://{request.host}/ws?device_id=1&service_id=1&ticket=secret-ticket")

    async def _connect(self, request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        self.socket = socket
        try:
            async for message in socket:
                frame = Frame.FromString(message.data)
                if key := next((each.value for each in frame.headers if each.key == "message_id"), None):
                    self._acks[key].set_result(json.loads(frame.payload))
        finally:
            self.socket = None if self.socket is socket else self.socket
        return socket

    async def _token(self, request):
        if self.failures["token"]:
            return self.failures["token"].pop(0)
        if await request.json() != {"app_id": APP_ID, "app_secret": APP_SECRET}:
            return error(10014, 200)
        self.tokens_given += 1
        self.token = f"t-{self.tokens_given}"
        return web.json_response({"code": 0, "tenant_access_token": self.token, "expire": 7200})

    def _record(self, chat, kind, content, **rest):
        content = json.loads(content)
        self.sent.append({"chat": chat, "kind": kind, "content": content, "text": words_of(kind, content), **rest})

    async def _send(self, request):
        body, quoted = await request.json(), request.match_info.get("quoted")
        largest = LARGEST_TEXT if body["msg_type"] == "text" else LARGEST_CARD
        if len(await request.read()) > largest or len(body["uuid"]) > 50:
            return error(230025)
        if not quoted and request.query["receive_id_type"] != "chat_id":
            return error(230034)
        if not (earlier := [each for each in self.sent if each.get("uuid") == body["uuid"]]):
            chat, key = self._received[quoted]["chat_id"] if quoted else body["receive_id"], f"om_{next(self._ids)}"
            self._record(chat, body["msg_type"], body["content"], id=key, uuid=body["uuid"], quotes=quoted)
            self.sent[-1]["in_thread"] = body.get("reply_in_thread", False)
        if self.lost_answers:
            self.lost_answers -= 1
            return web.Response(status=502)
        return success(message_id=(earlier or self.sent)[-1]["id"])

    async def _patch(self, request):
        old = next(each for each in self.sent if each["id"] == request.match_info["id"])
        if not old["content"].get("config", {}).get("update_multi"):
            return error(230001)
        if len(await request.read()) > LARGEST_CARD:
            return error(230025)
        if time.monotonic() > self._reverts_until.get(old["id"], 0):
            self._record(old["chat"], "interactive", (await request.json())["content"], id=old["id"], edit=True)
        return success()

    async def _get(self, request):
        key = request.match_info["id"]
        if message := self._received.get(key):
            sender, kind, content = "user", message["message_type"], message["content"]
        elif sent := next((each for each in self.sent if each["id"] == key), None):
            sender, kind, content = "app", sent["kind"], json.dumps(sent["content"])
        else:
            return error(230001)
        return success(
            items=[
                {
                    "message_id": key,
                    "msg_type": kind,
                    "sender": {"sender_type": sender, "id": message["by"] if message else APP_ID},
                    "body": {"content": content},
                }
            ]
        )

    async def _bot(self, request):
        return web.json_response({"code": 0, "bot": {"app_name": "Kept", "open_id": BOT_ID}})

    async def _chat(self, request):
        return success(owner_id=self.members[request.match_info["id"]][0], user_manager_id_list=[])

    async def _members(self, request):
        """In pages of two, since a page may be shorter than was asked."""
        start, members = int(request.query.get("page_token", 0)), self.members[request.match_info["id"]]
        items = [{"member_id": each, "name": self.names[each]} for each in members[start : start + 2]]
        return success(items=items, has_more=start + 2 < len(members), page_token=str(start + 2))

    async def _leave(self, request):
        if request.query["member_id_type"] != "app_id" or await request.json() != {"id_list": [APP_ID]}:
            return error(232001)
        self.left.append(request.match_info["id"])
        return success()

    async def _download(self, request):
        key, message = request.match_info["key"], self._received.get(request.match_info["id"])
        if request.query["type"] != ("image" if key.startswith("img") else "file"):
            return error(234001)
        if key not in self.files or (message and key not in message["content"]):
            return error(234003)
        return web.Response(body=self.files[key])

    async def _upload(self, request):
        self.files[key := f"file_{len(self.files)}"] = (await request.post())["file"].file.read()
        return success(file_key=key)

    async def _user(self, request):
        may_name = "contact:user.base:readonly" in self.scopes
        return success(user={"name": self.names[request.match_info["id"]]} if may_name else {})

    def image(self, data):
        """As a node of a post. Less its tag, it is the content of an image message."""
        self.files[key := f"img_{len(self.files)}"] = data
        return {"tag": "img", "image_key": key}
