"""Slash commands. None of them calls a language model."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import timedelta

from domain.memory import Memory
from handlers.account import feeds, linking, private_mode, settings
from handlers.answers import about, answering, listing
from handlers.memories import capture, completion, forgetting, pausing, rescheduling, undoing
from handlers.services import Platform, Services
from handlers.triggers import places
from handlers.turn import Turn
from storage import memories, users
from storage.users import Code, Purpose
from understanding.builtin import replies
from understanding.builtin.clause import Clause
from understanding.reading import Act, Item
from understanding.text import fold, has_han, pattern

MENU = ("list", "find", "undo", "forget", "help")
INVITATION_LASTS = timedelta(days=7)
_COMMAND = pattern(r"(?s)/(?P<name>[a-z]+)(?:@\w+)?(?![a-z_/])\s*(?P<argument>.*)")
_NUMBERS = pattern(r"(?:#?(?P<number>\d{1,30})(?!\d)[ ,、]*)+")
_NUMBER_AND_WORDS = pattern(r"(?s)#?(?P<number>\d{1,30})\b[ :,]*(?P<words>.+)")


Handler = Callable[[Turn, str], Awaitable[None]]


@dataclass(frozen=True)
class Command:
    name: str
    argument: str


def parse(text: str) -> Command | None:
    match = _COMMAND.fullmatch(fold(text))
    return Command(match["name"], text[match.start("argument") :]) if match else None


async def run(turn: Turn, command: Command, services: Services) -> None:
    if command.name in ("remember", "find") and not command.argument:
        turn.tell("needs_words", command=command.name)
    elif command.name == "invite":
        await _invite(turn, services.platforms[turn.event.address.platform])
    elif command.name in (Purpose.CALENDAR, Purpose.OWNTRACKS):
        await feeds.command(turn, Purpose(command.name), command.argument, services.web_url)
    elif handler := _HANDLERS.get(command.name):
        # A keyword such as "wifi" is no sign of a language.
        if command.name in ("remember", "edit") or (command.name in ("find", "forget") and has_han(command.argument)):
            settings.follow_language(turn, command.argument, typed=True)
        await handler(turn, command.argument)
    else:
        turn.tell("unknown_command")


async def numbered(turn: Turn, argument: str) -> list[Memory] | None:
    """None if the argument is not numbers. The user is told of any that is not theirs."""
    match = _NUMBERS.fullmatch(fold(argument))
    if match is None:
        return None
    numbers = list(dict.fromkeys(map(int, match.captures("number"))))[:50]
    found = await memories.numbered(turn.user.id, numbers)
    for number in numbers:
        if number not in {memory.number for memory in found}:
            turn.tell("no_such_number", number=number)
    return found


async def _help(turn: Turn, _argument: str) -> None:
    turn.tell("help")


async def _undo(turn: Turn, _argument: str) -> None:
    await undoing.take_back(turn)


async def _done(turn: Turn, argument: str) -> None:
    found = await numbered(turn, argument)
    if found is None:
        await completion.by_words(turn, Item(act=Act.DONE, quote=argument, text=argument))
    for memory in found or ():
        await completion.complete(turn, memory)


async def _forget(turn: Turn, argument: str) -> None:
    if not argument:
        turn.tell("forget_usage")
    elif fold(argument) in ("all", "everything", "全部", "所有"):
        await forgetting.ask_about_all(turn)
    elif (found := await numbered(turn, argument)) is None:
        await forgetting.ask_about(turn, argument)
    elif found:
        await forgetting.forget(turn, found)


async def _edit(turn: Turn, argument: str) -> None:
    match = _NUMBER_AND_WORDS.fullmatch(fold(argument))
    if match is None:
        turn.tell("edit_usage")
        return
    words = argument[match.start("words") :]
    for memory in await numbered(turn, match["number"]) or ():
        await rescheduling.apply(
            turn, memory, replies.after_a_number(Clause(words), is_a_reminder=bool(memory.triggers))
        )


def _by_number(name: str, act: Callable[[Turn, Memory], Awaitable[None]]) -> Handler:
    async def handle(turn: Turn, argument: str) -> None:
        found = await numbered(turn, argument)
        if found is None:
            turn.tell("needs_number", command=name)
        for memory in found or ():
            await act(turn, memory)

    return handle


async def _about(turn: Turn, argument: str) -> None:
    found = await numbered(turn, argument)
    if found is None:
        await about.subject(turn, argument)
    for memory in found or ():
        await about.memory(turn, memory)


async def _invite(turn: Turn, platform: Platform) -> None:
    if not turn.user.is_owner:
        turn.tell("owner_only")
        return
    code = await users.new_code(Code(Purpose.INVITE, turn.user.id), turn.now + INVITATION_LASTS)
    turn.tell("invite", link=platform.invitation(code))


_HANDLERS: dict[str, Handler] = {
    "start": settings.start,
    "help": _help,
    "list": listing.command,
    "done": _done,
    "undo": _undo,
    "edit": _edit,
    "forget": _forget,
    "remember": capture.note,
    "find": answering.find,
    "about": _about,
    "pause": _by_number("pause", pausing.pause),
    "resume": _by_number("resume", pausing.resume),
    "private": private_mode.switch,
    "link": linking.command,
    "place": places.command,
    "timezone": settings.timezone,
    "quiet": settings.quiet,
}
