"""Which app a user's pings go to: the one last used, or another if that one is gone for good."""

from dataclasses import replace
from datetime import datetime

from domain.memory import Memory
from domain.messages import Outgoing
from domain.user import Address, User
from handlers.wording.words import Words
from storage import companions, errands, outbox, users
from storage.users import Identity

TERMINAL = "terminal"  # open only now and then, so it gets the pings only of a user who has no other app


async def direct(user: User, address: Address, now: datetime) -> User:
    await users.save(user := replace(user, address=address))
    await outbox.release_pings(user.id, address, now)
    return user


async def notify(user: User, now: datetime, key: str, *, at: Address | None = None, **values: object) -> None:
    """Tells a user of what someone else has done, where their pings go unless `at` says otherwise."""
    await outbox.add_reply(user.id, at or user.address, Outgoing(text=Words.of(user, now)(key, **values)))


async def pass_on(user: User, now: datetime, text: str, *about: Memory, is_urgent: bool = False) -> None:
    """News from someone whom they are connected to. It waits for the end of their quiet hours."""
    is_held = not is_urgent and user.is_quiet_at(now)
    message = Outgoing(text=text, memory_ids=tuple(each.id for each in about))
    if not user.is_out:
        await outbox.add_reply(
            user.id, user.address, message, user.quiet.end_after(now, user.zone) if is_held else outbox.AT_ONCE
        )


async def note_use(user: User, identity: Identity, now: datetime) -> None:
    if identity.gone:
        await users.save_identity(replace(identity, gone=False))
    if identity.gone or (identity.address != user.address and identity.address.platform != TERMINAL):
        await direct(user, identity.address, now)


async def lose(user: User, identity: Identity, now: datetime) -> None:
    """With no other app, pings wait for the user to come back."""
    await users.save_identity(replace(identity, gone=True))
    others = [
        each.address for each in await users.identities(user.id) if not each.gone and each.address.platform != TERMINAL
    ]
    if others:
        await direct(user, user.address if user.address in others else others[-1], now)
    elif not identity.gone and not user.room:
        await _warn_senders(user, now)


async def is_unreachable(user: User) -> bool:
    return all(each.gone for each in await users.identities(user.id))


async def _warn_senders(user: User, now: datetime) -> None:
    for each in await companions.of(user.id):
        sender, known_as = await users.get(int(each.who)), await companions.get(int(each.who), str(user.id))
        if sender and known_as and await errands.count_open(sender.id, user.id):
            await pass_on(sender, now, Words.of(sender, now)("they_are_unreachable", name=known_as.name))
