"""/link: one memory behind several apps, one on each platform.

One app gives a code and the other sends it. Each side that has something to lose then confirms with a button.
"""

from dataclasses import replace
from datetime import datetime, timedelta

from domain.buttons import AnswerLink, Dismiss, SendLinkCode
from domain.messages import Incoming, Outgoing
from domain.user import LinkRequest, User
from handlers.account import routing, unlinking
from handlers.account.switches import OFF
from handlers.turn import Turn
from handlers.wording.words import Words
from handlers.work import Result
from storage import memories, outbox, users
from storage.codec import new_id
from storage.users import Code, Identity, Purpose
from understanding.text import fold

CODE_LASTS = timedelta(minutes=10)
REPLAY = "replay"  # its users stand for the apps of any platform


async def command(turn: Turn, argument: str) -> None:
    if not argument:
        await users.drop_codes(meaning := Code(Purpose.LINK, turn.user.id))
        turn.reply.tell("link_code", code=await users.new_code(meaning, turn.now + CODE_LASTS))
    elif fold(argument) in OFF:
        await unlinking.unlink(turn)
    else:
        await redeem(turn, fold(argument))


async def redeem(turn: Turn, code: str, *, is_confirmed: bool = False) -> None:
    """By someone who has an account of their own."""
    issuer = await _issuer_of(code, turn.now)
    if issuer is None:
        turn.result = Result.REJECTED
        turn.reply.tell("link_bad_code")
    elif obstacle := await _obstacle(issuer, turn.user, turn.address.platform):
        turn.reply.tell(obstacle)
    elif not is_confirmed and (turn.user.is_owner or await memories.count(turn.user.id)):
        words = turn.words
        turn.reply.say(_question(turn.user, [each.name for each in await users.identities(issuer.id)], words))
        turn.reply.offer(SendLinkCode(code).button(words("button_link")), Dismiss().button(words("button_neither")))
    elif not await users.spend_code(code):
        turn.reply.tell("link_bad_code")
    elif await _ask_holder(issuer, request := _request(turn.event, turn.now), turn.now):
        turn.reply.tell("link_asked")
    else:
        turn.user = await _join(issuer, turn.user, request, turn.now)
        turn.reply.tell("linked")


async def redeem_for_stranger(event: Incoming, code: str, now: datetime) -> str:
    """Returns the key of what to tell them. They get no account of their own."""
    issuer = await _issuer_of(code, now)
    if issuer and (obstacle := await _obstacle(issuer, None, event.address.platform)):
        return obstacle
    if issuer is None or not await users.spend_code(code):
        return "link_bad_code"
    if await _ask_holder(issuer, request := _request(event, now), now):
        return "link_asked"
    await _join(issuer, None, request, now)
    return "linked"


async def answer(turn: Turn, pressed: AnswerLink) -> bool:
    """False if the button is out of date, or was not pressed by the holder."""
    request, holder = turn.user.link_request, await unlinking.first_chat_app(turn.user)
    if not request or request.token != pressed.token or turn.now > request.expires_at:
        return False
    if not holder or holder.name != turn.event.sender_name:
        return False
    turn.user = replace(turn.user, link_request=None)
    identity = await users.identity(request.address.platform, request.sender)
    other = await users.lock(identity.user_id) if identity else None
    if not pressed.is_accepted or (other and other.is_out):
        outcome = "not_linked"
    elif not (outcome := await _obstacle(turn.user, other, request.address.platform)):
        turn.user, outcome = await _join(turn.user, other, request, turn.now), "linked"
    turn.reply.tell(outcome)
    await outbox.add_reply(None, request.address, Outgoing(text=turn.words(outcome)))
    return True


async def _issuer_of(code: str, now: datetime) -> User | None:
    meaning = await users.find_code(code, now, Purpose.LINK)
    issuer = await users.lock(meaning.user_id) if meaning and meaning.user_id else None
    return issuer if issuer and not issuer.is_out else None


async def _obstacle(issuer: User, other: User | None, platform: str) -> str:
    """The key of why they cannot be linked, if they cannot."""
    if other and other.id == issuer.id:
        return "link_own_code"
    coming = {each.address.platform for each in await users.identities(other.id)} if other else {platform}
    if coming & {each.address.platform for each in await users.identities(issuer.id)} - {REPLAY}:
        return "link_same_platform"
    if other and await memories.count(other.id) and await memories.count(issuer.id):
        return "link_both_have_memories"
    return ""


def _request(event: Incoming, now: datetime) -> LinkRequest:
    return LinkRequest(token=new_id(), address=event.address, sender=event.sender, expires_at=now + CODE_LASTS)


def _question(user: User, names: list[str], words: Words) -> str:
    return words("confirm_link_to_owner" if user.is_owner else "confirm_link", names=words.joined(names))


async def _ask_holder(issuer: User, request: LinkRequest, now: datetime) -> bool:
    """False if there is no need: one side is the terminal, whose user has the database anyway."""
    holder = await unlinking.first_chat_app(issuer)
    if holder is None or request.address.platform == routing.TERMINAL:
        return False
    await users.save(replace(issuer, link_request=request))
    words = Words.of(issuer, now)
    yes, no = AnswerLink(True, request.token), AnswerLink(False, request.token)
    question = Outgoing(
        text=_question(issuer, [f"{request.address.platform}:{request.sender}"], words),
        buttons=((yes.button(words("button_link")), no.button(words("button_neither"))),),
    )
    await outbox.add_reply(issuer.id, holder.address, question)
    return True


async def _join(issuer: User, other: User | None, request: LinkRequest, now: datetime) -> User:
    """The account that has memories is kept, and its holder stays the holder."""
    issuer = await unlinking.with_holder_named(issuer)
    if other is None:
        # By list: it is let in only while the account is.
        await users.save_identity(
            Identity(user_id=issuer.id, address=request.address, sender=request.sender, by_list=True)
        )
        joined = issuer
    else:
        other = await unlinking.with_holder_named(other)
        kept, emptied = (other, issuer) if await memories.count(other.id) else (issuer, other)
        await users.absorb(emptied.id, into=kept.id)
        joined = _merged(kept, emptied)
    at_terminal = request.address.platform == routing.TERMINAL
    if at_terminal:  # nobody was asked, so the other app is at least told
        await routing.notify(joined, now, "linked_elsewhere", at=issuer.address)
    return await routing.direct(joined, issuer.address if at_terminal else request.address, now)


def _merged(kept: User, emptied: User) -> User:
    clock = kept if kept.zone_chosen else emptied
    return replace(
        kept,
        is_owner=kept.is_owner or emptied.is_owner,
        owned_through=kept.owned_through or emptied.owned_through,
        zone_name=clock.zone_name,
        zone_chosen=clock.zone_chosen,
        places_version=new_id(),
    )
