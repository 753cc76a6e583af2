"""What the way in for a person and the way in for a room have in common."""

from dataclasses import dataclass
from datetime import datetime

from domain import buttons
from domain.buttons import ConfirmAll, Dismiss
from domain.habits import Habits
from domain.messages import Incoming, Outgoing
from domain.user import Language, Room, User
from handlers.inbound import slash_commands
from handlers.wording.words import template
from storage import users
from understanding.text import language_of
from understanding.when.zones import country_of


@dataclass(frozen=True, kw_only=True)
class Access:
    default_zone: str
    allowed: frozenset[str] = frozenset()  # "telegram:123"
    gcj02_sources: frozenset[str] = frozenset()  # "feishu", "telegram:pin"
    open_platforms: frozenset[str] = frozenset()  # whoever can reach these is at the machine, and already set up


def is_leaving(event: Incoming) -> bool:
    """Whether it exports or erases the account, which is all that a user who is out may do."""
    if event.press:
        pressed = buttons.parse(event.press)
        return isinstance(pressed, Dismiss) or (isinstance(pressed, ConfirmAll) and pressed.action == "forget")
    command = slash_commands.parse(event.text)
    is_typed = not (event.edited or event.forwarded_from or event.voice or event.file)
    return is_typed and command is not None and slash_commands.works_when_out(command)


async def new_user(access: Access, event: Incoming, now: datetime, room: Room | None = None) -> User:
    return await users.create(
        User(
            id=0,
            address=event.address,
            zone_name=access.default_zone,
            zone_chosen=event.address.platform in access.open_platforms,
            language=_language(event),
            traditional=event.locale.lower().replace("_", "-") in ("zh-hant", "zh-tw", "zh-hk"),
            joined_at=now,
            room=room,
            knows_day_first=Habits().puts_day_first(country_of(access.default_zone)),
        )
    )


def _language(event: Incoming) -> Language:
    by_locale = Language.CHINESE if event.locale.lower().startswith("zh") else Language.ENGLISH
    return by_locale if slash_commands.parse(event.text) else language_of(event.text) or by_locale


def notice(key: str, event: Incoming) -> Outgoing:
    return Outgoing(text=template(key, _language(event)).format(id=event.sender_name))
