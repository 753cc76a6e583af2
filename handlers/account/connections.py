"""/connect: two users agree that each may send the other reminders. Either can end it."""

from dataclasses import replace
from datetime import timedelta

from domain import errands
from domain.buttons import Disconnect
from domain.companions import Companion
from domain.memory import Memory, Side
from domain.user import User
from handlers.account import routing
from handlers.account.switches import OFF
from handlers.turn import Turn
from handlers.wording import memories as wording
from handlers.work import Result, Work
from storage import companions, users
from storage import errands as stored_errands
from storage.users import Code, Purpose
from understanding import people
from understanding.checks import LONGEST_NAME
from understanding.text import fold, pattern

CODE_LASTS, MOST_CONNECTIONS = timedelta(days=1), 30
_ARGUMENT = pattern(r"(?s)(?P<word>[0-9a-z]+(?<!\bas)\b|关闭|断开)? *(?:(?P<as>as\b|我是|我叫) *)?(?P<name>.*)")


async def command(turn: Turn, argument: str) -> None:
    parts = _ARGUMENT.fullmatch(fold(argument))
    assert parts
    word, name = parts["word"] or "", " ".join(argument[parts.start("name") :].split())[:LONGEST_NAME]
    if word in (*OFF, "断开"):
        await _disconnect_named(turn, name)
        return
    own_name = name if parts["as"] else turn.user.name or turn.event.name[:LONGEST_NAME]
    turn.user = replace(turn.user, name=own_name)
    if word:
        await _redeem(turn, word)
    elif name and not parts["as"]:
        turn.reply.tell("connect_usage")
    else:
        await _offer(turn)


async def _name_of(user: User) -> str:
    return user.name or (await users.identities(user.id))[0].name


async def _offer(turn: Turn) -> None:
    if held := await companions.of(turn.user.id):
        turn.reply.tell("connected_to", names=turn.words.joined([each.name for each in held]))
        _offer_to_end(turn, held)
    meaning = Code(Purpose.CONNECT, turn.user.id)
    if await users.count_codes(meaning, turn.now) >= MOST_CONNECTIONS:
        await users.drop_codes(meaning)
    code = await users.new_code(meaning, turn.now + CODE_LASTS)
    turn.reply.tell("connect_code", name=await _name_of(turn.user), code=code)


def _offer_to_end(work: Work, held: list[Companion]) -> None:
    for each in held:
        work.reply.offer(Disconnect(each.id).button(work.words("button_disconnect", name=each.name)))


async def _redeem(turn: Turn, code: str) -> None:
    meaning = await users.find_code(code, turn.now, Purpose.CONNECT)
    if meaning and meaning.user_id == turn.user.id:
        turn.reply.tell("connect_own_code")
        return
    issuer = await users.lock(meaning.user_id) if meaning and meaning.user_id else None
    if issuer and max([len(await companions.of(each.id)) for each in (issuer, turn.user)]) >= MOST_CONNECTIONS:
        turn.reply.tell("too_many_connections", most=MOST_CONNECTIONS)
    elif issuer is None or issuer.is_out or not await users.spend_code(code):
        turn.result = Result.REJECTED
        turn.reply.tell("connect_bad_code")
    else:
        for one, other in ((issuer, turn.user), (turn.user, issuer)):
            known = await companions.get(one.id, str(other.id)) or Companion(who=str(other.id), name="")
            await companions.save(one.id, replace(known, name=await _name_of(other)))
        turn.reply.tell("connected", name=await _name_of(issuer))
        await routing.notify(issuer, turn.now, "connected", name=await _name_of(turn.user))


async def _disconnect_named(turn: Turn, name: str) -> None:
    held = await companions.of(turn.user.id)
    meant = people.called(name, held) if name else held
    if len(meant) == 1:
        await end(turn, meant[0])
    elif held:
        turn.reply.tell("disconnect_which")
        _offer_to_end(turn, meant or held)
    else:
        await users.drop_codes(Code(Purpose.CONNECT, turn.user.id))
        turn.reply.tell("nobody_connected")


async def end_all(work: Work) -> None:
    await users.drop_codes(Code(Purpose.CONNECT, work.user.id))
    with work.aside():
        for each in [] if work.user.room else await companions.of(work.user.id):
            await end(work, each)


async def end(work: Work, companion: Companion) -> None:
    user = await users.lock(int(companion.who))
    known_as = await companions.get(int(companion.who), str(work.user.id))
    await companions.part(work.user.id, int(companion.who))
    if user and known_as:
        other = Work(user, work.now)
        text, shown = await _take_back(work, other.user.id, companion.name)
        work.reply.say(text, *shown)
        text, shown = await _take_back(other, work.user.id, known_as.name)
        await routing.pass_on(user, work.now, text, *shown)
        await other.finish()


async def _take_back(work: Work, other_id: int, name: str) -> tuple[str, list[Memory]]:
    """What this user sent rings for them from now on, and what they were sent is cancelled. Returns the news of it."""
    words, own = work.words, (await stored_errands.twins(other_id)).get(work.user.id, [])
    lines, shown = [words("disconnected", name=name)], []
    for memory in await work.load(*own):
        if errands.is_sent_to(memory, other_id):
            new, key = errands.unsent(memory), "now_comes_to_you"
        elif memory.side is Side.RECEIVED:
            new, key = errands.withdrawn(memory), "cancelled"
        else:
            continue
        await work.change(memory, new, undoable=False)
        work.errands.pop(memory.id, None)
        if memory.status not in errands.CLOSED:
            lines.append(words(key, label=wording.label(new)))
            shown.append(new)
    return "\n".join(lines), shown
