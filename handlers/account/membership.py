"""Whether a user is in or out, and who the owner is.

The reminders of a user who is out go on firing, and each ping is dropped at sending. So none piles up for their return.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from datetime import datetime
from functools import partial

from domain.user import Standing, User
from handlers.account import connections, routing
from handlers.services import Services
from handlers.work import Work
from storage import outbox, users
from storage.users import Code, Identity, Purpose


def is_vouched_for(identities: Iterable[Identity], allowed: Collection[str]) -> bool:
    """Whether one of an account's identities was invited, or is on the operator's list."""
    return any(not each.by_list or each.name.lower() in allowed for each in identities)


async def is_admitted(platform: str, sender: str, allowed: Collection[str]) -> bool:
    """Someone on the operator's list is, before they have said a word in private."""
    identity = await users.identity(platform, sender)
    user = await users.get(identity.user_id) if identity else None
    if user is None:
        return f"{platform}:{sender}".lower() in allowed
    return not user.is_out and is_vouched_for(await users.identities(user.id), allowed)


async def follow_list(services: Services, allowed: Collection[str]) -> None:
    """At each start: puts out those who were taken off the operator's list, and lets back those who are on it again."""
    accounts: dict[int, list[Identity]] = defaultdict(list)
    for identity in await users.identities():
        accounts[identity.user_id].append(identity)

    async def follow(user_id: int) -> None:
        user, is_listed = await users.lock(user_id), is_vouched_for(await users.identities(user_id), allowed)
        if user and user.standing is Standing.IN and not is_listed:
            await put_out(user, Standing.DELISTED, services.clock())
        elif user and user.standing is Standing.DELISTED and is_listed:
            await let_back(user, services.clock())

    for user_id, identities in accounts.items():
        if all(each.by_list for each in identities):
            await services.database.transact(partial(follow, user_id))

    async def follow_adder(room_id: int) -> None:
        if (room := await users.lock(room_id)) and room.room:
            has_adder = await is_admitted(room.address.platform, room.room.adder, allowed)
            if room.standing is Standing.IN and not has_adder:
                await put_out(room, Standing.DELISTED, services.clock())
            elif room.standing is Standing.DELISTED and has_adder:
                await let_back(room, services.clock())

    for room in await users.rooms():
        if room.address.platform in services.platforms:
            await services.database.transact(partial(follow_adder, room.id))


async def put_out(user: User, standing: Standing, now: datetime) -> None:
    work = Work(replace(user, standing=standing, link_request=None), now)
    await connections.end_all(work)
    await work.finish()
    await users.drop_codes(Code(Purpose.LINK, user.id))
    await outbox.release_pings(user.id, user.address, now)  # so that the held ones are dropped too
    if not user.is_out:
        await routing.notify(user, now, "room_is_out" if user.room else "put_out")
    theirs = {(each.address.platform, each.sender) for each in await users.identities(user.id)}
    for room in await users.rooms():
        is_theirs = room.room and (room.address.platform, room.room.adder) in theirs
        if is_theirs and not room.is_out and (locked := await users.lock(room.id)):
            await put_out(locked, Standing.DELISTED, now)


async def let_back(user: User, now: datetime) -> User:
    await users.save(user := replace(user, standing=Standing.IN))
    await routing.notify(user, now, "room_let_back" if user.room else "let_back")
    return user


async def make_owner(user: User, identity: Identity, now: datetime) -> User:
    """There is one owner. An earlier one stays as a user, and their invitations stop working."""
    for key in await users.owners():
        if key != user.id and (earlier := await users.lock(key)):
            await users.save(await without_ownership(earlier))
            await routing.notify(earlier, now, "owner_no_more", name=identity.name)
    holder = identity.name if user.is_owner else user.holder  # so that it can unlink the owner's app that was lost
    await users.save(user := replace(user, is_owner=True, owned_through=identity.name, holder=holder))
    return user


async def without_ownership(user: User) -> User:
    await users.drop_codes(Code(Purpose.INVITE, user.id))
    return replace(user, is_owner=False, owned_through=None)
