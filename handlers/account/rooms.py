"""A group chat's account: who is speaking in it, who may take all of it, and its moves."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime

from domain.companions import Companion
from domain.messages import Incoming, Member
from domain.user import Address, Standing, User
from handlers.services import Platform
from handlers.turn import Turn
from storage import companions, memories, outbox, users
from understanding.checks import LONGEST_NAME
from understanding.text import clean


async def as_seen_by(user: User, event: Incoming) -> User:
    """For the slow work: in a room, with the talk as it stands for the member who is speaking."""
    if not user.room:
        return user
    member = await companions.get(user.id, event.sender) or Companion(who=event.sender, name="")
    return replace(user, dialogue=member.in_talk(user.dialogue))


async def with_names(user: User, event: Incoming, platforms: Mapping[str, Platform]) -> Incoming:
    """Those that the platform's event left out."""
    if not (user.room and event.room and event.sender) or event.name:
        return event
    if event.press and await companions.get(user.id, event.sender):
        return event  # a press should not wait
    roster = await platforms[event.address.platform].members(event.address, event.sender)
    names = {each.sender: clean(each.name) for each in roster}
    quoted = event.room.quoted
    quoted = quoted and replace(quoted, by=replace(quoted.by, name=quoted.by.name or names.get(quoted.by.sender, "")))
    return replace(event, name=names.get(event.sender, ""), room=replace(event.room, quoted=quoted))


async def learn(room_id: int, member: Member) -> Companion:
    known = await companions.get(room_id, member.sender) or Companion(who=member.sender, name="")
    name = member.name[:LONGEST_NAME] or known.name or member.handle or f"…{member.sender[-4:]}"
    new = replace(known, name=name, handle=member.handle or known.handle)
    return known if new == known else await companions.save(room_id, new)


async def hear(turn: Turn) -> None:
    """Kept learns only of those who speak to it, or are mentioned to it."""
    event, room = turn.event, turn.user.room
    if room is None or event.room is None or not event.sender:
        return
    for member in event.room.mentions:
        await learn(turn.user.id, member)
    turn.hear_from(await learn(turn.user.id, Member(sender=event.sender, name=event.name, handle=event.handle)))
    turn.user = replace(turn.user, room=replace(room, title=event.room.title or room.title))
    if not event.press and event.blocked is None:
        turn.reply.reply_to = event.message_id  # so that it is plain whom Kept answers


async def close_questions(room_id: int) -> None:
    for member in await companions.of(room_id):
        if member.dialogue.question:
            await companions.save(room_id, replace(member, dialogue=replace(member.dialogue, question=None)))


async def may_take_all(user: User, event: Incoming, platform: Platform) -> bool:
    """Export or erase. Raises the platform's errors."""
    return not user.room or event.sender == user.room.adder or await platform.is_admin(event.address, event.sender)


async def taken_out(room: User, now: datetime) -> None:
    """Its memories stay, for the day that Kept is added again."""
    await users.save(room if room.standing is Standing.REMOVED else replace(room, standing=Standing.LEFT))
    await outbox.park(room.address)
    await outbox.release_pings(room.id, room.address, now)  # to be dropped


async def move(old: Address, new: Address) -> None:
    identity, early = await users.room_at(old), await users.room_at(new)
    room = await users.lock(identity.user_id) if identity else None
    if identity is None or room is None or (early and await memories.count(early.user_id)):
        return
    if early:  # made by a message that overtook the news
        await users.erase(early.user_id)
    await outbox.drop_farewells(new)
    await users.remove_identity(identity)
    await users.save_identity(replace(identity, address=new, sender=users.ROOM + new.chat, gone=False))
    await users.save(replace(room, address=new))
    await outbox.readdress(old, new)
