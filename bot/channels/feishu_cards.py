"""A message as Feishu's texts and cards, each within its limits."""

import re
from dataclasses import dataclass, replace

from bot.channels.base import split_text
from bot.channels.feishu_api import Json, as_json
from domain.messages import Button, Outgoing

LONGEST_TEXT = 4000  # UTF-16 units. None takes over 7 bytes on the wire, so a card without buttons always fits
LARGEST_CARD_BYTES = 29_500  # Feishu takes a request of 30 KB; the rest is for its other fields
_OPEN_ID = re.compile(r"ou_\w+", re.ASCII)
_MARKUP = frozenset("<[*~")  # a text message gives these a meaning, and has no way to escape them


@dataclass(frozen=True)
class Part:
    text: str
    buttons: tuple[tuple[Button, ...], ...] = ()
    mentions: tuple[str, ...] = ()  # open ids

    @property
    def card(self) -> Json:
        words = [{"tag": "div", "text": _plain(self.text)}] if self.text else []
        # In an element of their own, since markup is read in this one and must not be in the words.
        ats = " ".join(f"<at id={each}></at>" for each in self.mentions if _OPEN_ID.fullmatch(each))
        words += [{"tag": "div", "text": {"tag": "lark_md", "content": ats}}] if ats else []
        rows = [{"tag": "action", "actions": list(map(_button, row))} for row in self.buttons]
        # Not forwardable, since a press on a copy would be answered in that other chat.
        return {"config": {"update_multi": True, "enable_forward": False}, "elements": [*words, *rows]}

    @property
    def kind_and_content(self) -> tuple[str, Json]:
        is_card = self.buttons or self.mentions or not _MARKUP.isdisjoint(self.text)
        return ("interactive", self.card) if is_card else ("text", {"text": self.text})

    @property
    def fits(self) -> bool:
        """A card travels as JSON inside a JSON string, so it is escaped twice."""
        return len(as_json({"content": as_json(self.card)}).encode()) <= LARGEST_CARD_BYTES


def parts_of(message: Outgoing) -> list[Part]:
    """The buttons follow the last of the text, and go on to another card when that one is full."""
    parts = [Part(text) for text in split_text(message.text, LONGEST_TEXT)]
    parts[-1] = replace(parts[-1], mentions=tuple(each.sender for each in message.mentions))
    for row in message.buttons:
        if (fuller := replace(parts[-1], buttons=(*parts[-1].buttons, row))).fits:
            parts[-1] = fuller
        else:
            parts.append(Part("", (row,)))
    return parts


def _plain(text: str) -> Json:
    return {"tag": "plain_text", "content": text}


def _button(button: Button) -> Json:
    return {
        "tag": "button",
        "text": _plain(button.label),
        "type": "primary" if button.action == "done" else "default",
        "behaviors": [{"type": "callback", "value": {"press": button.data}}],
    }
