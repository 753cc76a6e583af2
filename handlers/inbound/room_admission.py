"""The way in from a group chat. It is let in on the word of one admitted user, and its members gain nothing else."""

from dataclasses import replace
from datetime import datetime, timedelta

from domain.messages import Incoming, InRoom, Outgoing
from domain.user import Room, Standing, User
from handlers.account import membership, rooms, routing
from handlers.inbound import entry, slash_commands
from handlers.inbound.entry import Access
from handlers.wording.words import Words
from storage import inbox, outbox, users
from storage.users import Identity

# A group that becomes a supergroup looks like a new one, until the news of its old id comes a moment later.
BEFORE_LEAVING = timedelta(seconds=5)


async def receive(access: Access, event: Incoming, now: datetime) -> Outgoing | None:
    event = replace(event, room=(where := event.room or InRoom()))
    if where.was:
        await rooms.move(replace(event.address, chat=where.was), event.address)
        return None
    if not where.is_addressed and not await outbox.sent_as(event.address, event.reply_to or ""):
        return None
    identity = await users.room_at(event.address)
    room = await users.lock(identity.user_id) if identity else None
    if await inbox.has_seen(event.event_key):
        return None
    if event.recalled or event.blocked:
        if room:
            await _take_notice(room, event, now)
        return None
    if room is None or room.is_out:
        if await _may_bring_it_in(access, event, room):
            room = await _brought_in(access, event, room, now)
        elif room is None or room.standing is Standing.LEFT:
            await _leave(event, now)
            return None
        elif not entry.is_leaving(event):
            return None if event.edited else Outgoing(text=Words.of(room, now)("room_is_out"), topic=where.topic)
    if identity and identity.gone:
        await routing.note_use(room, identity, now)
    command = slash_commands.parse(event.text)
    is_a_greeting = event.blocked is False or (command is not None and command.name == "start")
    await inbox.add(room.id, replace(event, text="/start") if is_a_greeting else event, now)
    return None


async def _take_notice(room: User, event: Incoming, now: datetime) -> None:
    if event.blocked:
        await rooms.taken_out(room, now)
    elif await inbox.has_seen(event.message_key):  # most of a room's messages are none of Kept's business
        await inbox.mark_forgotten([event.message_key], now)
        await inbox.add(room.id, event, now)


async def _may_bring_it_in(access: Access, event: Incoming, room: User | None) -> bool:
    platform = event.address.platform
    if room and room.standing is Standing.REMOVED:  # by the owner, who alone can change their mind
        identity = await users.identity(platform, event.sender)
        return bool(identity and identity.user_id in await users.owners()) and not entry.is_leaving(event)
    return platform in access.open_platforms or await membership.is_admitted(platform, event.sender, access.allowed)


async def _brought_in(access: Access, event: Incoming, known: User | None, now: datetime) -> User:
    await outbox.drop_farewells(event.address)
    title = (event.room and event.room.title) or (known and known.room and known.room.title) or ""
    if known:
        return await membership.let_back(replace(known, room=Room(adder=event.sender, title=title)), now)
    room = await entry.new_user(access, event, now, Room(adder=event.sender, title=title))
    await users.save_identity(Identity(user_id=room.id, address=event.address, sender=users.ROOM + event.address.chat))
    return room


async def _leave(event: Incoming, now: datetime) -> None:
    """It is said once, and again only if Kept is added again."""
    said = event.key_of("", "farewell")
    if event.blocked is False or not await inbox.has_seen(said):
        await inbox.mark_forgotten([said, event.event_key], now)
        await outbox.drop_farewells(event.address)
        farewell = replace(entry.notice("room_stranger", event), leaves=True)
        await outbox.add_reply(None, event.address, farewell, now + BEFORE_LEAVING)
