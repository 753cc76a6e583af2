"""/link off: the memories stay with their holder, and every other app leaves with what it came with."""

from dataclasses import replace

from domain.user import User
from handlers.account import membership, routing
from handlers.turn import Turn
from storage import outbox, users
from storage.users import Code, Identity, Purpose


async def holder_first(user: User) -> list[Identity]:
    """The account's identities. Where no holder is named, it is the oldest."""
    return sorted(await users.identities(user.id), key=lambda each: each.name != user.holder)


async def first_chat_app(user: User) -> Identity | None:
    """The holder or, since the terminal is seldom open, the first chat app that was linked to it."""
    return next((each for each in await holder_first(user) if each.address.platform != routing.TERMINAL), None)


async def with_holder_named(user: User) -> User:
    holder = (await holder_first(user))[0].name
    return replace(user, holder=holder, owned_through=(user.owned_through or holder) if user.is_owner else None)


async def unlink(turn: Turn) -> None:
    """The holder unlinks all the others. Any other app unlinks only itself."""
    await users.drop_codes(Code(Purpose.LINK, turn.user.id))
    turn.user = replace(await with_holder_named(turn.user), link_request=None)
    (holder, *others), asker = await holder_first(turn.user), turn.event.sender_name
    leaving = [each for each in others if asker in (holder.name, each.name)]
    if not leaving:
        turn.reply.tell("nothing_linked")
        return
    for identity in leaving:
        await _detach(turn, identity)
    turn.user = await routing.direct(turn.user, (await first_chat_app(turn.user) or holder).address, turn.now)
    if asker == holder.name:
        turn.reply.tell("unlinked")
        for identity in leaving:
            await routing.notify(turn.user, turn.now, "unlinked_here", at=identity.address, holder=holder.name)
    else:
        turn.reply.tell("unlinked_here", holder=holder.name)
        await routing.notify(turn.user, turn.now, "unlinked_elsewhere", name=asker)


async def _detach(turn: Turn, identity: Identity) -> None:
    await outbox.park(identity.address)
    user, is_owner = turn.user, identity.name == turn.user.owned_through
    if identity.by_list and not is_owner:
        await users.remove_identity(identity)
        return
    own = User(
        id=0,
        address=identity.address,
        zone_name=user.zone_name,
        zone_chosen=user.zone_chosen,
        language=user.language,
        traditional=user.traditional,
        is_owner=is_owner,
        joined_at=turn.now,
    )
    await users.save_identity(replace(identity, user_id=(await users.create(own)).id, by_list=False))
    if is_owner:
        turn.user = await membership.without_ownership(user)
