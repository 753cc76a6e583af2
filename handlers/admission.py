"""The door: who may come in, and the commit that must precede telling the platform that an event arrived."""

import logging
import secrets
from dataclasses import dataclass, replace
from datetime import datetime

from eviltransform import gcj2wgs_exact

from domain.geofence import Point
from domain.messages import Incoming, Location, Outgoing
from domain.user import Language, User
from handlers import commands
from handlers.services import Services
from handlers.turn import Result
from handlers.wording.words import template
from storage import inbox, memories, outbox, users
from storage.users import Code, Identity, Purpose
from understanding.text import clean, language_of

log = logging.getLogger(__name__)
OFF_THE_MAP = 999.0


@dataclass(frozen=True, kw_only=True)
class Door:
    default_zone: str
    allowed: frozenset[str] = frozenset()  # "telegram:123"
    gcj02_sources: frozenset[str] = frozenset()  # "feishu", "telegram:pin"
    open_platforms: frozenset[str] = frozenset()  # whoever can reach these is at the machine, and already set up


async def receive(services: Services, door: Door, event: Incoming) -> Outgoing | None:
    """Returns what to tell a stranger, who is stored nowhere. Once this returns, the event is safe."""
    return await services.database.transact(lambda: _receive(services, door, _cleaned(event, door)))


async def owner_code(services: Services) -> str | None:
    """A fresh code that makes its user the owner, if there is none yet. Earlier ones stop working."""

    async def issue() -> str | None:
        if await users.has_owner():
            return None
        await users.drop_codes(Code(Purpose.OWNER, None))
        await users.add_code(code := secrets.token_hex(12), Code(Purpose.OWNER, None), None)
        return code

    return await services.database.transact(issue)


def _on_gps(location: Location, platform: str, door: Door) -> Location:
    if not Point(location.lat, location.lon).is_on_earth:
        return replace(location, lat=OFF_THE_MAP, lon=OFF_THE_MAP, accuracy=None)  # NaN could not be stored as JSON
    source = f"{platform}:{'live' if location.live or location.ended else 'pin'}"
    lat, lon = (
        gcj2wgs_exact(location.lat, location.lon)
        if {platform, source} & door.gcj02_sources
        else (location.lat, location.lon)
    )
    return replace(location, lat=lat, lon=lon, title=location.title and clean(location.title))


def _cleaned(event: Incoming, door: Door) -> Incoming:
    return replace(
        event,
        text=clean(event.text),
        contact=event.contact and clean(event.contact),
        forwarded_from=event.forwarded_from and clean(event.forwarded_from),
        press=event.press and clean(event.press),
        location=event.location and _on_gps(event.location, event.address.platform, door),
    )


async def _receive(services: Services, door: Door, event: Incoming) -> Outgoing | None:
    now, platform = services.clock(), event.address.platform
    identity = await users.identity(platform, event.sender)
    user = await users.lock(identity.user_id) if identity else None
    if await inbox.has_seen(event.event_key):
        await _note_redelivery(services, user, event)
        return None
    is_listed = f"{platform}:{event.sender}".lower() in door.allowed
    is_admitted = identity is not None and (is_listed or not identity.by_list)
    command = commands.parse(event.text)
    code = command.argument.lower() if command and command.name == "start" else ""
    meaning = await users.find_code(code, now) if code else None
    if meaning and (not is_admitted or meaning.purpose is Purpose.OWNER) and await users.spend_code(code):
        user = await _admit(door, event, user, by_list=False, is_owner=meaning.purpose is Purpose.OWNER)
    elif not is_admitted and (is_listed or platform in door.open_platforms) and event.blocked is None:
        user = await _admit(door, event, user, by_list=is_listed, is_owner=False)
    elif not (is_admitted and identity and user):
        return _turned_away(event, had_a_code=bool(code))
    elif event.blocked is not None or identity.gone:
        await _note_reachability(identity, user, gone=bool(event.blocked), now=now)
    if event.blocked is None:
        await inbox.add(user.id, replace(event, text="/start") if code else event, now)
    return None


async def _note_redelivery(services: Services, user: User | None, event: Incoming) -> None:
    made = await memories.made_by(user.id, event.message_key) if user and event.text and not event.edited else []
    differs = bool(made) and not any(said.quote in event.text for memory in made for said in memory.evidence)
    result = Result.REJECTED if differs else Result.DUPLICATE
    services.outcomes[result] += 1
    log.info("Event %s: %s", event.event_key[:8], result)


async def _admit(door: Door, event: Incoming, user: User | None, *, by_list: bool, is_owner: bool) -> User:
    if user is None:
        user = await users.create(
            User(
                id=0,
                address=event.address,
                zone_name=door.default_zone,
                zone_chosen=event.address.platform in door.open_platforms,
                language=_language(event),
                traditional=event.locale.lower().replace("_", "-") in ("zh-hant", "zh-tw", "zh-hk"),
            )
        )
    if is_owner:
        await users.save(user := replace(user, is_owner=True))
    await users.save_identity(Identity(user_id=user.id, address=event.address, sender=event.sender, by_list=by_list))
    return user


async def _note_reachability(identity: Identity, user: User, *, gone: bool, now: datetime) -> None:
    await users.save_identity(replace(identity, gone=gone))
    if not gone:
        await outbox.release_pings(user.id, identity.address, now)


def _language(event: Incoming) -> Language:
    by_locale = Language.CHINESE if event.locale.lower().startswith("zh") else Language.ENGLISH
    return by_locale if commands.parse(event.text) else language_of(event.text) or by_locale


def _turned_away(event: Incoming, *, had_a_code: bool) -> Outgoing | None:
    if event.blocked is not None or event.edited:
        return None
    text = template("bad_code" if had_a_code else "stranger", _language(event))
    return Outgoing(text=text.format(id=f"{event.address.platform}:{event.sender}"))
