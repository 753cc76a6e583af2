"""/link: one memory behind several apps."""

from dataclasses import replace
from datetime import timedelta

from domain.messages import Outgoing
from domain.user import User
from handlers.account import routing
from handlers.account.switches import OFF
from handlers.turn import Turn
from handlers.work import Result
from storage import memories, outbox, users
from storage.codec import new_id
from storage.users import Code, Purpose
from understanding.text import fold

CODE_LASTS = timedelta(minutes=10)


async def command(turn: Turn, argument: str) -> None:
    if not argument:
        await users.drop_codes(meaning := Code(Purpose.LINK, turn.user.id))
        turn.reply.tell("link_code", code=await users.new_code(meaning, turn.now + CODE_LASTS))
    elif fold(argument) in OFF:
        await _unlink(turn)
    else:
        await _redeem(turn, fold(argument))


async def _redeem(turn: Turn, code: str) -> None:
    meaning = await users.find_code(code, turn.now, Purpose.LINK)
    issuer = await users.lock(meaning.user_id) if meaning and meaning.user_id else None
    if issuer is None:
        turn.result = Result.REJECTED
        turn.reply.tell("link_bad_code")
    elif issuer.id == turn.user.id:
        turn.reply.tell("link_own_code")
    elif (has_memories := await memories.count(turn.user.id)) and await memories.count(issuer.id):
        turn.reply.tell("link_both_have_memories")
    elif not await users.spend_code(code):
        turn.reply.tell("link_bad_code")
    else:
        kept, emptied = (turn.user, issuer) if has_memories else (issuer, turn.user)
        await users.absorb(emptied.id, into=kept.id)
        turn.user = _joined(kept, emptied)
        await _confirm(turn, issuer)


def _joined(kept: User, emptied: User) -> User:
    clock = kept if kept.zone_chosen else emptied
    return replace(
        kept,
        is_owner=kept.is_owner or emptied.is_owner,
        zone_name=clock.zone_name,
        zone_chosen=clock.zone_chosen,
        places_version=new_id(),
    )


async def _confirm(turn: Turn, issuer: User) -> None:
    """In the other app too, so that a code that went astray is noticed."""
    turn.reply.tell("linked")
    if issuer.address != turn.event.address:
        await outbox.add_reply(turn.user.id, issuer.address, Outgoing(text=turn.words("linked_elsewhere"), silent=True))
    here = turn.event.address
    turn.user = await routing.direct(turn.user, issuer.address if here.platform == routing.TERMINAL else here, turn.now)


async def _unlink(turn: Turn) -> None:
    identities = await users.identities(turn.user.id)
    others = [each for each in identities if each.address != turn.event.address]
    for identity in others:
        await users.remove_identity(identity)
        await outbox.park(identity.address)
    for identity in set(identities) - set(others):
        await users.save_identity(replace(identity, by_list=all(each.by_list for each in identities)))
    await users.drop_codes(Code(Purpose.LINK, turn.user.id))
    turn.user = await routing.direct(turn.user, turn.event.address, turn.now)
    turn.reply.tell("unlinked" if others else "nothing_linked")
