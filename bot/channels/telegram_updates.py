"""Telegram's updates as `Incoming`. Only private chats count."""

from datetime import UTC, datetime, timedelta
from typing import Any

from domain.messages import Incoming, Location, Upload, Voice
from domain.user import Address

KINDS = ["message", "edited_message", "callback_query", "my_chat_member"]
_NOTICES = {"pinned_message", "message_auto_delete_timer_changed", "write_access_allowed", "chat_background_set"}

Json = dict[str, Any]


def incoming_from(update: Json, now: datetime) -> Incoming | None:
    kind = next((kind for kind in KINDS if kind in update), None)
    body = update[kind] if kind else {}
    chat = body.get("chat") or body.get("message", {}).get("chat", {})
    if chat.get("type") != "private" or not _NOTICES.isdisjoint(body):
        return None
    common: Json = {
        "address": Address(platform="telegram", chat=str(chat["id"])),
        "sender": str(body["from"]["id"]),
        "locale": body["from"].get("language_code", ""),
    }
    if kind == "callback_query":
        message_id = str(body["message"]["message_id"])
        return Incoming(
            **common, message_id=message_id, event_id=body["id"], sent_at=now, press=body.get("data") or "?"
        )
    if kind == "my_chat_member":
        blocked = body["new_chat_member"]["status"] == "kicked"
        return Incoming(**common, message_id="", event_id=str(update["update_id"]), sent_at=now, blocked=blocked)
    return _message(body, common, str(update["update_id"]) if kind == "edited_message" else "")


def _message(body: Json, common: Json, edit_id: str) -> Incoming:
    sound = body.get("voice") or body.get("audio") or body.get("video_note")
    return Incoming(
        **common,
        message_id=str(body["message_id"]),
        event_id=edit_id and f"{body['edit_date']}:{edit_id}",
        edited=bool(edit_id),
        sent_at=datetime.fromtimestamp(body["edit_date"] if edit_id else body["date"], UTC),
        text=_with_links(
            body.get("text") or body.get("caption") or "", body.get("entities") or body.get("caption_entities") or []
        ),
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
