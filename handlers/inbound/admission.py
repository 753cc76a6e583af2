"""Who may come in, and the commit that must precede telling the platform that an event arrived."""

import logging
from dataclasses import replace
from datetime import datetime

from domain import buttons
from domain.messages import Incoming, Outgoing
from domain.user import User
from handlers.account import linking, membership, routing
from handlers.inbound import entry, normalization, room_admission, slash_commands
from handlers.inbound.entry import Access
from handlers.services import Services
from handlers.wording.words import Words
from handlers.work import Result
from storage import inbox, memories, users
from storage.users import Code, Identity, Purpose
from understanding.text import clean, fold

log = logging.getLogger(__name__)
_TOASTS = {"done": "toast_done", "skip": "toast_skip", "undo": "toast_undo"} | dict.fromkeys(
    ("snooze", "tonight", "tomorrow"), "toast_later"
)


async def receive(services: Services, access: Access, event: Incoming) -> Outgoing | None:
    """Returns what to tell someone who is not let in. Otherwise, once this returns, the event is safe."""
    return await services.database.transact(
        lambda: _receive(services, access, normalization.cleaned(event, access.gcj02_sources))
    )


async def _known_user(event: Incoming) -> User | None:
    identity = await users.room_at(event.address) or await users.identity(event.address.platform, event.sender)
    return await users.get(identity.user_id) if identity and identity.address == event.address else None


async def toast(event: Incoming) -> str | None:
    """For a press that is stored and not yet handled, so it says what is under way and claims no outcome."""
    pressed, user = buttons.parse(event.press or ""), await _known_user(event)
    key = _TOASTS.get(pressed.action_name if pressed else "", "toast")
    return Words.of(user, event.sent_at)(key) if user else None


async def too_fast(event: Incoming, limit: int) -> Outgoing | None:
    user = await _known_user(event)
    return (
        Outgoing(text=Words.of(user, event.sent_at)("too_fast", n=limit), reply_to=event.message_id) if user else None
    )


async def owner_code(services: Services) -> str | None:
    """A fresh code that makes its user the owner, if there is none yet. Earlier ones stop working."""

    async def issue() -> str | None:
        return None if await users.has_owner() else await users.new_owner_code()

    return await services.database.transact(issue)


async def holder_of(secret: str, purpose: Purpose, access: Access, now: datetime) -> User | None:
    """The user whose calendar or location address this is, if they are still let in."""
    meaning = await users.find_code(clean(secret), now, purpose)
    user = await users.get(meaning.user_id) if meaning and meaning.user_id else None
    return user if user and await _is_let_in(user, access) else None


async def _is_let_in(user: User, access: Access, through: Identity | None = None) -> bool:
    is_invited = through is not None and not through.by_list  # which spares most messages a query
    return not user.is_out and (
        is_invited or membership.is_vouched_for(await users.identities(user.id), access.allowed)
    )


async def _receive(services: Services, access: Access, event: Incoming) -> Outgoing | None:
    now, is_open = services.clock(), event.address.platform in access.open_platforms
    if event.room or ((event.press or event.recalled) and await users.room_at(event.address)):
        return await room_admission.receive(access, event, now)
    identity, user = await _sender_of(event)
    if event.press and not is_open and not (identity and identity.address == event.address):
        # It may be from a room that has been erased, where nothing of theirs may be shown.
        return entry.notice(
            "stale_button" if identity or event.sender_name.lower() in access.allowed else "stranger", event
        )
    if await inbox.has_seen(event.event_key):
        await _note_redelivery(services, user, event)
        return None
    if event.recalled or event.blocked is not None:
        if user and identity:
            await _take_notice(user, identity, event, now)
        return None
    is_let_in = user is not None and await _is_let_in(user, access, identity)
    command = slash_commands.parse(event.text)
    name, code = (command.name, fold(command.argument)) if command else ("", "")
    is_code = bool(code) and name == "start"
    meaning = await users.find_code(code, now, Purpose.OWNER, Purpose.INVITE) if is_code else None
    if meaning and (meaning.purpose is Purpose.OWNER or not is_let_in) and await users.spend_code(code):
        is_known, user = user is not None, await _admit_by_code(access, event, user, meaning, now)
        if is_known:
            return None  # they need no introduction
    elif user and identity and (is_let_in or entry.is_leaving(event)):
        if identity.gone or not event.is_live_fix:
            await routing.note_use(user, identity, now)
    elif user:
        key = "bad_code" if is_code else "is_out"
        return None if event.edited or event.is_live_fix else Outgoing(text=Words.of(user, now)(key))
    elif is_open or event.sender_name.lower() in access.allowed:
        user = await entry.new_user(access, event, now)
        await users.save_identity(_identity(user, event, by_list=not is_open))
    elif event.edited:
        return None
    elif code and name == "link":
        return entry.notice(await linking.redeem_for_stranger(event, code, now), event)
    else:
        return entry.notice("bad_code" if is_code else "stranger", event)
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


async def _admit_by_code(access: Access, event: Incoming, known: User | None, meaning: Code, now: datetime) -> User:
    user = known or await entry.new_user(access, event, now)
    await users.save_identity(identity := _identity(user, event, by_list=False))
    if event.address.platform != routing.TERMINAL:
        user = await routing.direct(user, event.address, now)
    if user.is_out or (known and meaning.purpose is Purpose.INVITE):
        user = await membership.let_back(user, now)
    if meaning.purpose is Purpose.OWNER:
        if known or await users.has_owner():
            await routing.notify(user, now, "owner_now", at=event.address)
        user = await membership.make_owner(user, identity, now)
    elif meaning.user_id and (inviter := await users.get(meaning.user_id)):
        await routing.notify(inviter, now, "invitation_used", name=identity.name)
    return user


def _identity(user: User, event: Incoming, *, by_list: bool) -> Identity:
    return Identity(user_id=user.id, address=event.address, sender=event.sender, by_list=by_list)
