"""Who may come in, and the commit that must precede telling the platform that an event arrived."""

import logging
import secrets
from dataclasses import dataclass, replace
from datetime import datetime

from domain.messages import Incoming, Location, Outgoing
from domain.user import Language, User
from handlers.account import routing
from handlers.inbound import normalization, slash_commands
from handlers.services import Services
from handlers.wording.words import Words, template
from handlers.work import Result
from storage import inbox, memories, users
from storage.users import Code, Identity, Purpose
from understanding.text import clean, fold, language_of

log = logging.getLogger(__name__)
_REDEEMS = {"start": (Purpose.OWNER, Purpose.INVITE), "link": (Purpose.LINK,)}


@dataclass(frozen=True, kw_only=True)
class Access:
    default_zone: str
    allowed: frozenset[str] = frozenset()  # "telegram:123"
    gcj02_sources: frozenset[str] = frozenset()  # "feishu", "telegram:pin"
    open_platforms: frozenset[str] = frozenset()  # whoever can reach these is at the machine, and already set up


async def receive(services: Services, access: Access, event: Incoming) -> Outgoing | None:
    """Returns what to tell a stranger, who is stored nowhere. Once this returns, the event is safe."""
    return await services.database.transact(
        lambda: _receive(services, access, normalization.cleaned(event, access.gcj02_sources))
    )


async def too_fast(event: Incoming, limit: int) -> Outgoing | None:
    identity = await users.identity(event.address.platform, event.sender)
    user = await users.get(identity.user_id) if identity else None
    return (
        Outgoing(text=Words.of(user, event.sent_at)("too_fast", n=limit), reply_to=event.message_id) if user else None
    )


async def owner_code(services: Services) -> str | None:
    """A fresh code that makes its user the owner, if there is none yet. Earlier ones stop working."""

    async def issue() -> str | None:
        if await users.has_owner():
            return None
        await users.drop_codes(Code(Purpose.OWNER, None))
        return await users.new_code(Code(Purpose.OWNER, None))

    return await services.database.transact(issue)


async def holder_of(secret: str, purpose: Purpose, access: Access, now: datetime) -> User | None:
    """The user whose calendar or location address this is, if they are still let in."""
    meaning = await users.find_code(clean(secret), now, purpose)
    user = await users.get(meaning.user_id) if meaning and meaning.user_id else None
    return user if user and await _is_let_in(user, access) else None


async def receive_fix(services: Services, access: Access, user: User, location: Location, at: datetime) -> None:
    """From OwnTracks. Whatever Kept has to say about it goes where the user's pings go."""
    event = Incoming(
        address=user.address,
        sender="",
        message_id=f"owntracks {at.timestamp():.0f}",
        event_id=secrets.token_hex(8),  # a fix that comes twice crosses nothing the second time
        sent_at=at,
        location=normalization.on_gps(location, "owntracks", access.gcj02_sources),
    )

    async def add() -> None:
        if await users.lock(user.id):
            await inbox.add(user.id, event, services.clock())

    await services.database.transact(add)


async def _is_let_in(user: User, access: Access) -> bool:
    return any(not each.by_list or each.name.lower() in access.allowed for each in await users.identities(user.id))


async def _receive(services: Services, access: Access, event: Incoming) -> Outgoing | None:
    now, platform = services.clock(), event.address.platform
    identity, user = await _sender_of(event)
    if await inbox.has_seen(event.event_key):
        await _note_redelivery(services, user, event)
        return None
    if event.recalled or event.blocked is not None:
        if user and identity:
            await _take_notice(user, identity, event, now)
        return None
    is_let_in = user is not None and identity is not None and (not identity.by_list or await _is_let_in(user, access))
    is_listed = f"{platform}:{event.sender}".lower() in access.allowed
    command = slash_commands.parse(event.text)
    name, code = (command.name, fold(command.argument)) if command else ("", "")
    meaning = await users.find_code(code, now, *_REDEEMS[name]) if code and name in _REDEEMS else None
    purpose = meaning.purpose if meaning else None
    if (purpose is Purpose.OWNER or (purpose is Purpose.INVITE and not is_let_in)) and await users.spend_code(code):
        user = await _admit(access, event, user, by_list=False, is_owner=purpose is Purpose.OWNER)
    elif is_let_in and user and identity:
        if identity.gone or not event.is_live_fix:
            await routing.note_use(user, identity, now)
    elif is_listed or purpose is Purpose.LINK or platform in access.open_platforms:
        # A link code lets this one message in. The rest follows from the account that it joins.
        user = await _admit(access, event, user, by_list=platform not in access.open_platforms, is_owner=False)
    else:
        key = "stranger" if not code or name not in _REDEEMS else "bad_code" if name == "start" else "link_bad_code"
        return None if event.edited else _notice(key, event)
    await inbox.add(user.id, replace(event, text="/start") if name == "start" else event, now)
    return None


async def _sender_of(event: Incoming) -> tuple[Identity | None, User | None]:
    """Locked. While waiting for the lock, the identity may have been linked into another account."""
    address = event.address
    while identity := await (
        users.identity_at(address) if event.recalled else users.identity(address.platform, event.sender)
    ):
        if user := await users.lock(identity.user_id):
            return identity, user
    return None, None


async def _take_notice(user: User, identity: Identity, event: Incoming, now: datetime) -> None:
    if event.recalled:
        await inbox.mark_forgotten([event.message_key], now)  # the message itself may still be on its way
        await inbox.add(user.id, event, now)
    elif event.blocked:
        await routing.lose(user, identity, now)
    else:
        await routing.note_use(user, identity, now)


async def _note_redelivery(services: Services, user: User | None, event: Incoming) -> None:
    made = await memories.made_by(user.id, event.message_key) if user and event.text and not event.edited else []
    differs = bool(made) and not any(said.quote in event.text for memory in made for said in memory.evidence)
    result = Result.REJECTED if differs else Result.DUPLICATE
    services.metrics.events.labels(result).inc()
    log.info("Event %s: %s", event.event_key[:8], result)


async def _admit(access: Access, event: Incoming, user: User | None, *, by_list: bool, is_owner: bool) -> User:
    if user is None:
        user = await users.create(
            User(
                id=0,
                address=event.address,
                zone_name=access.default_zone,
                zone_chosen=event.address.platform in access.open_platforms,
                language=_language(event),
                traditional=event.locale.lower().replace("_", "-") in ("zh-hant", "zh-tw", "zh-hk"),
            )
        )
    if is_owner:
        await users.save(user := replace(user, is_owner=True))
    await users.save_identity(Identity(user_id=user.id, address=event.address, sender=event.sender, by_list=by_list))
    return user


def _language(event: Incoming) -> Language:
    by_locale = Language.CHINESE if event.locale.lower().startswith("zh") else Language.ENGLISH
    return by_locale if slash_commands.parse(event.text) else language_of(event.text) or by_locale


def _notice(key: str, event: Incoming) -> Outgoing:
    return Outgoing(text=template(key, _language(event)).format(id=f"{event.address.platform}:{event.sender}"))
