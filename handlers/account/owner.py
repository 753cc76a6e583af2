"""The owner's commands: /invite and /users. They show who is in, and nothing that anyone has said."""

from datetime import timedelta
from math import ceil

from domain.buttons import Dismiss, RemoveUser, ShowUsers
from domain.user import Asked, Standing, User
from handlers.account import membership
from handlers.account.switches import OFF
from handlers.services import Platform
from handlers.turn import Turn
from handlers.work import Result
from storage import users
from storage.users import Code, Purpose
from understanding.text import fold, pattern

INVITATION_LASTS = timedelta(days=7)
ON_A_PAGE, IN_A_ROW = 15, 3
_REMOVE = pattern(r"(?:remove|delete|移除|删除) ?#?(?P<who>\S{1,200})")


def _is_allowed(turn: Turn) -> bool:
    """If not, the user is told."""
    if not turn.user.is_owner:
        turn.result = Result.REJECTED
        turn.reply.tell("owner_only", id=turn.event.sender_name)
    return turn.user.is_owner


async def invite(turn: Turn, argument: str, platform: Platform) -> None:
    if not _is_allowed(turn):
        return
    meaning = Code(Purpose.INVITE, turn.user.id)
    if not argument:
        turn.reply.tell("invite", link=platform.invitation(await users.new_code(meaning, turn.now + INVITATION_LASTS)))
    elif fold(argument) in OFF:
        await users.drop_codes(meaning)
        turn.reply.tell("invitations_off")
    else:
        turn.reply.tell("invite_usage")


async def users_command(turn: Turn, argument: str) -> None:
    if not _is_allowed(turn):
        return
    if not argument:
        await show(turn, 1)
    elif match := _REMOVE.fullmatch(fold(argument)):
        await ask_to_remove(turn, await _id_of(match["who"]))
    else:
        turn.reply.tell("users_usage")


async def _id_of(who: str) -> int:
    """From a number in the list, or a name such as telegram:123. 0 is nobody's."""
    if who.isdecimal():
        return int(who)
    return next((each.user_id for each in await users.identities() if fold(each.name) == who), 0)


async def show(turn: Turn, page: int) -> None:
    words, pages = turn.words, ceil(await users.count() / ON_A_PAGE)
    page = min(max(page, 1), pages)
    listed = await users.in_order(skip=(page - 1) * ON_A_PAGE, limit=ON_A_PAGE)
    lines = [words("users_heading"), *[await _line(turn, each) for each in listed]]
    if pages > 1:
        lines.append(words("page", page=page, pages=pages))
    turn.reply.say("\n".join(lines))
    if waiting := await users.count_codes(Code(Purpose.INVITE, turn.user.id), turn.now):
        turn.reply.tell("invitations_waiting", n=waiting)
    removable = [each.id for each in listed if not each.is_owner and not each.is_out]
    buttons = [RemoveUser(key).button(words("button_remove_number", number=key)) for key in removable]
    for start in range(0, len(buttons), IN_A_ROW):
        turn.reply.offer(*buttons[start : start + IN_A_ROW])
    turns = {page - 1: "button_previous", page + 1: "button_next"}
    turn.reply.offer(*(ShowUsers(to).button(words(label)) for to, label in turns.items() if 0 < to <= pages))


async def _names(turn: Turn, user: User) -> str:
    if user.room:
        adder = f"{user.address.platform}:{user.room.adder}"
        return turn.words("user_room", title=user.room.title or user.address.chat, adder=adder)
    return turn.words.joined([each.name for each in await users.identities(user.id)])


async def _line(turn: Turn, user: User) -> str:
    words, parts = turn.words, [f"{user.id}. {await _names(turn, user)}"]
    if user.is_owner:
        parts.append(words("user_owner"))
    elif user.is_out:
        parts.append(
            words("user_room_delisted" if user.room and user.standing is Standing.DELISTED else f"user_{user.standing}")
        )
    elif user.joined_at:
        parts.append(words("user_joined", day=words.day_of(user.joined_at)))
    return " · ".join(parts)


async def _removable(turn: Turn, user: User | None) -> User | None:
    """If they are not, the owner is told why."""
    if user is None:
        turn.reply.tell("no_such_user")
    elif user.is_owner:
        turn.reply.tell("owner_stays")
    elif user.standing is Standing.REMOVED:
        turn.reply.tell("removed_already", names=await _names(turn, user))
    else:
        return user
    return None


async def ask_to_remove(turn: Turn, user_id: int) -> None:
    if user := await _removable(turn, await users.get(user_id)):
        turn.reply.tell("confirm_room_removal" if user.room else "confirm_removal", names=await _names(turn, user))
        press = RemoveUser(user_id, turn.now)
        turn.reply.offer(press.button(turn.words("button_remove")), Dismiss().button(turn.words("button_neither")))
        turn.reply.ask(Asked.CONFIRM, [(0, press)])


async def remove(turn: Turn, user_id: int) -> None:
    if user := await _removable(turn, await users.lock(user_id)):
        await membership.put_out(user, Standing.REMOVED, turn.now)
        turn.reply.tell("room_removed" if user.room else "removed", names=await _names(turn, user))
        if not user.is_out and all(each.by_list for each in await users.identities(user_id)):
            turn.reply.tell("removed_but_listed")
