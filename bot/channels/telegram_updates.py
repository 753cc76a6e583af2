"""Telegram's updates as `Incoming`. Of a group's, only what is addressed to Kept."""

import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import Any

from domain.messages import Incoming, InRoom, Location, Member, Quoted, Upload, Voice
from domain.user import Address
from handlers.inbound import slash_commands

KINDS = ["message", "edited_message", "callback_query", "my_chat_member"]
_NOTICES = {"pinned_message", "message_auto_delete_timer_changed", "write_access_allowed", "chat_background_set"}

Json = dict[str, Any]


@dataclass(frozen=True)
class Me:
    id: int
    username: str


def incoming_from(update: Json, now: datetime, me: Me) -> Incoming | None:
    kind = next((kind for kind in KINDS if kind in update), None)
    body = update[kind] if kind else {}
    chat = body.get("chat") or body.get("message", {}).get("chat", {})
    in_group = chat.get("type") in ("group", "supergroup")
    if not (in_group or chat.get("type") == "private") or not _NOTICES.isdisjoint(body):
        return None
    speaker = _speaker(body)
    common: Json = {
        "address": Address(platform="telegram", chat=str(chat["id"])),
        "sender": speaker.sender,
        "name": speaker.name,
        "handle": speaker.handle,
        "locale": body.get("from", {}).get("language_code", ""),
        "room": InRoom(title=chat.get("title", ""), topic=_topic(body.get("message") or body)) if in_group else None,
    }
    if kind == "callback_query":
        message_id = str(body["message"]["message_id"])
        return Incoming(
            **common, message_id=message_id, event_id=body["id"], sent_at=now, press=body.get("data") or "?"
        )
    if kind == "my_chat_member":
        is_in = _is_in(body["new_chat_member"])
        if in_group and is_in and _is_in(body["old_chat_member"]):
            return None  # a promotion
        return Incoming(**common, message_id="", event_id=str(update["update_id"]), sent_at=now, blocked=not is_in)
    event = _message(body, common, str(update["update_id"]) if kind == "edited_message" else "")
    return _in_group(event, event.room, body, me) if event.room else event


def _member(user: Json) -> Member:
    return Member(sender=str(user["id"]), name=_name(user), handle=user.get("username", ""))


def _speaker(body: Json) -> Member:
    """An anonymous admin or a channel speaks under a stand-in's id, which is nobody's."""
    if mask := body.get("sender_chat"):
        return Member(sender=f"as:{mask['id']}", name=body.get("author_signature") or mask.get("title", ""))
    return _member(body["from"])


def _is_in(member: Json) -> bool:
    return member["status"] not in ("left", "kicked") and member.get("is_member", True)


def _topic(message: Json) -> str | None:
    return str(message["message_thread_id"]) if message.get("is_topic_message") else None


def _in_group(event: Incoming, room: InRoom, body: Json, me: Me) -> Incoming | None:
    if "migrate_to_chat_id" in body:
        new = replace(event.address, chat=str(body["migrate_to_chat_id"]))
        return replace(event, address=new, room=replace(room, was=event.address.chat))
    if "migrate_from_chat_id" in body:
        return replace(event, room=replace(room, was=str(body["migrate_from_chat_id"])))
    # Every message in a topic is a reply to the notice that opened it.
    parent = {} if "forum_topic_created" in body.get("reply_to_message", {}) else body.get("reply_to_message", {})
    answers_kept = parent.get("from", {}).get("id") == me.id
    mention = re.compile(rf"(?<![A-Za-z0-9_])@{me.username}(?![A-Za-z0-9_])[,:，：]? ?", re.IGNORECASE)
    if command := slash_commands.parse(event.text):
        to = re.match(r".\w+@(\w+)", event.text, re.ASCII)
        is_addressed = to[1].lower() == me.username.lower() if to else command.name in slash_commands.TABLE
    else:
        is_addressed = bool(mention.search(event.text))
    is_anothers = body.get("from", {}).get("is_bot") and "sender_chat" not in body
    is_passed_on = "forward_origin" in body  # a forward's commands and mentions are not its sender's
    if is_anothers or is_passed_on or not (is_addressed or (answers_kept and not command)):
        return None
    entities = body.get("entities") or body.get("caption_entities") or []
    mentions = tuple(_member(each["user"]) for each in entities if each["type"] == "text_mention")
    text = mention.sub("", event.text).strip()
    return replace(
        event,
        text=text or "/kept" * is_addressed,
        reply_to=event.reply_to if parent else None,
        room=replace(room, mentions=mentions, quoted=_quoted(parent, body) if parent and not answers_kept else None),
    )


def _quoted(parent: Json, body: Json) -> Quoted:
    text = body.get("quote", {}).get("text") or _words(parent)
    photos = [_photo(parent["photo"])] if parent.get("photo") else []
    files = [_upload(parent["document"])] if "document" in parent else []
    return Quoted(by=_speaker(parent), text=text, uploads=(*photos, *files))


def _words(body: Json) -> str:
    return _with_links(
        body.get("text") or body.get("caption") or "", body.get("entities") or body.get("caption_entities") or []
    )


def _message(body: Json, common: Json, edit_id: str) -> Incoming:
    sound = body.get("voice") or body.get("audio") or body.get("video_note")
    return Incoming(
        **common,
        message_id=str(body["message_id"]),
        event_id=edit_id and f"{body['edit_date']}:{edit_id}",
        edited=bool(edit_id),
        sent_at=datetime.fromtimestamp(body["edit_date"] if edit_id else body["date"], UTC),
        text=_words(body),
        voice=Voice(reference=sound["file_id"], seconds=sound.get("duration"), size=sound.get("file_size"))
        if sound
        else None,
        file=_upload(body["document"]) if "document" in body else None,
        photos=(_photo(body["photo"]),) if body.get("photo") else (),
        album=None if edit_id or "document" in body or "audio" in body else body.get("media_group_id"),
        location=_location(body, is_edit=bool(edit_id)) if "location" in body else None,
        contact=_name(body["contact"]) if "contact" in body else None,
        has_attachment=any(kind in body for kind in ("photo", "document", "video")),
        forwarded_from=_origin(body["forward_origin"]) if "forward_origin" in body else None,
        reply_to=str(body["reply_to_message"]["message_id"]) if "reply_to_message" in body else None,
    )


def _photo(sizes: list[Json]) -> Upload:
    widest = max(sizes, key=lambda each: each["width"])
    return Upload(reference=widest["file_id"], name="", size=widest.get("file_size"), is_photo=True)


def _with_links(text: str, entities: list[Json]) -> str:
    """With the address that a linked word hides written after it. Offsets count UTF-16 units."""
    ends = ((each["offset"] + each["length"], each["url"]) for each in entities if each["type"] == "text_link")
    units = text.encode("utf-16-le", "surrogatepass")
    for end, url in sorted(ends, reverse=True):
        if url.rstrip("/") not in text:
            units = units[: 2 * end] + f" {url} ".encode("utf-16-le") + units[2 * end :].removeprefix(b" \0")
    return units.decode("utf-16-le", "surrogatepass").rstrip(" ")


def _upload(document: Json) -> Upload:
    return Upload(reference=document["file_id"], name=document.get("file_name", ""), size=document.get("file_size"))


def _location(body: Json, *, is_edit: bool) -> Location:
    point = body["location"]
    period = point.get("live_period")
    return Location(
        lat=point["latitude"],
        lon=point["longitude"],
        accuracy=point.get("horizontal_accuracy"),
        title=body.get("venue", {}).get("title"),
        live=bool(period),
        live_until=datetime.fromtimestamp(body["date"], UTC) + timedelta(seconds=period) if period else None,
        ended=is_edit and not period,  # there is no stop event, only a last edit without a period
    )


def _name(person: Json) -> str:
    return " ".join(filter(None, (person.get("first_name"), person.get("last_name"))))


def _origin(origin: Json) -> str:
    chat = origin.get("chat") or origin.get("sender_chat") or {}
    return str(_name(origin.get("sender_user", {})) or origin.get("sender_user_name") or chat.get("title") or "?")
