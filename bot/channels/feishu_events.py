"""Feishu's events as `Incoming`. Of a group's, only what is or may be addressed to Kept."""

import json
import re
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from domain.messages import Incoming, InRoom, Location, Member, Quoted, Upload, Voice
from domain.user import Address
from handlers.inbound import slash_commands

Json = dict[str, Any]
AN_IMAGE = " image"  # after its reference, since it is fetched in another way than a file
_UNREADABLE = (KeyError, IndexError, TypeError, ValueError, AttributeError, StopIteration)
_SCHEME = r"(?:[a-z]+://|mailto:|tel:)"
# [label](address), where each may hold a pair of its own brackets
_LINK = re.compile(rf"\[((?:[^\[\]]|\[[^\[\]]*\])*)\]\(({_SCHEME}(?:[^\s()]|\([^\s()]*\))+)\)", re.IGNORECASE)


def is_said_in_a_group(envelope: Json) -> bool:
    return bool(envelope["event"].get("message", {}).get("chat_type") not in (None, "p2p"))


def incoming_from(envelope: Json, now: datetime, own_id: str = "") -> Incoming | None:
    """A contact card gives an id where the name should be: the channel looks it up."""
    header, body = envelope["header"], envelope["event"]
    match header["event_type"]:
        case "im.message.receive_v1" if body["message"]["chat_type"] == "p2p":
            return _message(body["message"], body["sender"]["sender_id"]["open_id"])
        case "im.message.receive_v1" if body["sender"]["sender_type"] == "user":
            return _in_group(body["message"], body["sender"]["sender_id"]["open_id"], own_id)
        case "im.chat.member.bot.added_v1" | "im.chat.member.bot.deleted_v1" | "im.chat.disbanded_v1" as kind:
            return Incoming(
                address=_chat(body["chat_id"]),
                sender=body.get("operator_id", {}).get("open_id") or "",
                message_id="",
                event_id=header["event_id"],
                sent_at=now,
                blocked="added" not in kind,
                room=InRoom(title=body.get("name") or ""),
            )
        case "im.message.recalled_v1":
            return Incoming(
                address=_chat(body["chat_id"]),
                sender="",
                message_id=body["message_id"],
                event_id="recalled",
                sent_at=now,
                recalled=True,
            )
        case "card.action.trigger":
            return Incoming(
                address=_chat(body["context"]["open_chat_id"]),
                sender=body["operator"]["open_id"],
                message_id=body["context"]["open_message_id"],
                event_id=header["event_id"],
                sent_at=now,
                press=str(body["action"]["value"].get("press") or "?"),
            )
    return None


def lacks_caption(looked_up: Json) -> bool:
    """Whether a message, as the API gives it, is a user's photo, video or file with no words."""
    try:
        message = looked_up["items"][0]
        if message["sender"]["sender_type"] != "user":
            return False
        if message["msg_type"] == "post":
            post = _post(json.loads(message["body"]["content"]), {})
            return post["has_attachment"] and not post["text"]
        return message["msg_type"] in ("file", "image", "media")
    except _UNREADABLE:
        return False


def quoted_in(looked_up: Json) -> Quoted | None:
    """A member's message, as the API gives it."""
    try:
        message = looked_up["items"][0]
        if message["sender"]["sender_type"] != "user":
            return None
        said = _content(message | {"message_type": message["msg_type"], "content": message["body"]["content"]})
        uploads = (*said.get("photos", ()), *filter(None, [said.get("file")]))
        return Quoted(by=Member(sender=message["sender"]["id"]), text=said.get("text", ""), uploads=uploads)
    except _UNREADABLE:
        return None


def _in_group(message: Json, sender: str, own_id: str) -> Incoming | None:
    """With the wide scope, Kept is sent all that is said."""
    mentions = message.get("mentions") or ()
    ours = [each["key"] for each in mentions if each["id"]["open_id"] == own_id]
    named = [each | {"name": ""} if each["key"] in ours else each for each in mentions]
    event = _message(message | {"mentions": named}, sender)
    command = slash_commands.parse(event.text)
    is_addressed = bool(ours) or (command is not None and command.name in slash_commands.TABLE)
    if not (is_addressed or event.reply_to):
        return None
    room = InRoom(
        topic=(message.get("root_id") or message["message_id"]) if message.get("thread_id") else None,
        mentions=tuple(
            Member(sender=e["id"]["open_id"], name=e["name"]) for e in named if e["name"] and e["id"]["open_id"]
        ),
        is_addressed=is_addressed,
    )
    return replace(event, text=event.text or "/kept" * bool(ours), room=room)


def _chat(chat_id: str) -> Address:
    return Address(platform="feishu", chat=chat_id)


def _message(message: Json, sender: str) -> Incoming:
    event = Incoming(
        address=_chat(message["chat_id"]),
        sender=sender,
        message_id=message["message_id"],
        sent_at=datetime.fromtimestamp(int(message["create_time"]) / 1000, UTC),
        reply_to=message.get("parent_id") or None,
    )
    try:
        return replace(event, **_content(message))
    except _UNREADABLE:
        return event  # with no content, its sender is told that it could not be read


def _content(message: Json) -> Json:
    content = json.loads(message["content"])
    names = {each["key"]: each["name"] for each in message.get("mentions") or ()}
    resource = f"{message['message_id']}/resources/{content.get('file_key')}"
    match message["message_type"]:
        case "text":
            return {"text": _with_names(_with_plain_links(content["text"]), names)}
        case "post":
            post = _post(content, names)
            return post | {"photos": tuple(_photo(message["message_id"], key) for key in post["photos"])}
        case "image":
            return {"photos": (_photo(message["message_id"], content["image_key"]),), "has_attachment": True}
        case "audio":
            return {"voice": Voice(reference=resource, seconds=int(content.get("duration") or 0) / 1000)}
        case "file":
            return {"file": Upload(reference=resource, name=content["file_name"])}
        case "location":
            # Every pin has a name, if only its street, so the name does not make it a venue.
            return {"location": Location(lat=float(content["latitude"]), lon=float(content["longitude"]))}
        case "share_user":
            return {"contact": content["user_id"]}
    return {}


def _photo(message_id: str, key: str) -> Upload:
    return Upload(reference=f"{message_id}/resources/{key}{AN_IMAGE}", name="", is_photo=True)


def _is_a_picture(node: Json) -> bool:
    return node["tag"] == "img" and "image_key" in node


def _with_names(text: str, names: dict[str, str]) -> str:
    for key in sorted(names, key=len, reverse=True):  # @_user_10 before @_user_1
        text = text.replace(key, names[key])
    return str.strip(text)


def _post(content: Json, names: dict[str, str]) -> Json:
    post = content if content.keys() & {"content", "content_v2"} else next(iter(content.values()))  # under a locale
    paragraphs = post.get("content") or post["content_v2"]
    lines = [
        post.get("title") or "",
        *("".join(_words_of(node, names) for node in paragraph) for paragraph in paragraphs),
    ]
    return {
        "text": _with_names("\n".join(lines), names),
        "has_attachment": any(node["tag"] in ("img", "media") for paragraph in paragraphs for node in paragraph),
        "photos": [node["image_key"] for paragraph in paragraphs for node in paragraph if _is_a_picture(node)],
    }


def _words_of(node: Json, names: dict[str, str]) -> str:
    text, link = str(node.get("text") or ""), node.get("href")
    if node["tag"] == "at":
        return names.get(node.get("user_id", ""), str(node.get("user_name") or node.get("user_id") or ""))
    if node["tag"] == "md":
        return _with_plain_links(text)
    return _plain_link(text, link) if link else text


def _with_plain_links(text: str) -> str:
    return _LINK.sub(lambda link: _plain_link(link[1], link[2]), text)


def _plain_link(label: str, address: str) -> str:
    """Feishu also makes a link of an address that was simply typed. That one is kept once, as it was typed."""
    if not label.strip():
        return address
    is_typed = label.rstrip("/") in (address.rstrip("/"), re.sub(f"^{_SCHEME}", "", address).rstrip("/"))
    return label if is_typed else f"{label} ({address})"
