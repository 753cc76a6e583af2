"""Slash commands. None of them calls a language model."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import timedelta

from domain.memory import Memory
from domain.user import User
from handlers.account import feeds, linking, private_mode, settings
from handlers.answers import about, answering, listing
from handlers.files import calendar, exporting, map_page
from handlers.memories import capture, completion, forgetting, pausing, rescheduling, undoing
from handlers.search import embeddings
from handlers.search.index import SearchIndex
from handlers.services import Services
from handlers.triggers import places
from handlers.turn import Job, Turn, knowing, refusal
from handlers.work import Result
from storage import memories, users
from storage.users import Code, Purpose
from understanding.builtin import replies
from understanding.builtin.clause import Clause
from understanding.reading import Act, Item
from understanding.text import fold, has_han, pattern

INVITATION_LASTS = timedelta(days=7)
_COMMAND = pattern(r"(?s)/(?P<name>[a-z]+)(?:@\w+)?(?![a-z_/])\s*(?P<argument>.*)")
_NUMBERS = pattern(r"(?:#?(?P<number>\d{1,30})(?!\d)[ ,、]*)+")
_NUMBER_AND_WORDS = pattern(r"(?s)#?(?P<number>\d{1,30})\b[ :,]*(?P<words>.+)")


Handler = Callable[[Turn, str], Awaitable[None]]


@dataclass(frozen=True)
class Invocation:
    name: str
    argument: str


@dataclass(frozen=True)
class Request:
    """What a command's slow work has to hand, outside any transaction."""

    services: Services
    user: User
    index: SearchIndex
    argument: str


@dataclass(frozen=True)
class SlashCommand:
    prepare: Callable[[Request], Awaitable[Job]]
    in_menu: bool = False
    in_private: str = "(?!)"  # the arguments with which it works in private mode


def parse(text: str) -> Invocation | None:
    match = _COMMAND.fullmatch(fold(text))
    return Invocation(match["name"], text[match.start("argument") :]) if match else None


async def prepare(services: Services, user: User, index: SearchIndex, invoked: Invocation) -> Job:
    command = TABLE.get(invoked.name)
    return (
        await command.prepare(Request(services, user, index, invoked.argument))
        if command
        else _telling("unknown_command")
    )


def works_in_private(invoked: Invocation) -> bool:
    command = TABLE.get(invoked.name)
    return bool(command and pattern(command.in_private).fullmatch(fold(invoked.argument)))


def _telling(key: str, **values: object) -> Job:
    return refusal(key, Result.NOTHING_TO_KEEP, **values)


def _at_once(handler: Handler) -> Callable[[Request], Awaitable[Job]]:
    """For a command with no slow work."""

    async def prepare(request: Request) -> Job:
        return lambda turn: handler(turn, request.argument)

    return prepare


def _follow_chinese(turn: Turn, keywords: str) -> None:
    """A keyword such as "wifi" is no sign of English."""
    if has_han(keywords):
        settings.follow_language(turn, keywords, typed=True)


async def _remember(turn: Turn, text: str) -> None:
    settings.follow_language(turn, text, typed=True)
    if text:
        await capture.note(turn, text)
    else:
        turn.reply.tell("needs_words", command="remember")


async def _find(request: Request) -> Job:
    async def find(turn: Turn) -> None:
        _follow_chinese(turn, request.argument)
        await answering.find(turn, request.argument)

    if not request.argument:
        return _telling("needs_words", command="find")
    return knowing(await embeddings.vectors_of(request.services.embedder, request.index, [request.argument]), find)


async def _export(request: Request) -> Job:
    return await exporting.prepare(request.user, request.argument, request.services.clock())


async def _map(request: Request) -> Job:
    return await map_page.prepare(request.user, request.index, request.services.clock())


async def _calendar(request: Request) -> Job:
    if not request.argument and request.services.web_url is None:
        return await calendar.prepare_file(request.user, request.services.clock())
    return lambda turn: feeds.command(turn, Purpose.CALENDAR, request.argument, request.services.web_url)


async def _owntracks(request: Request) -> Job:
    return lambda turn: feeds.command(turn, Purpose.OWNTRACKS, request.argument, request.services.web_url)


async def numbered(turn: Turn, argument: str) -> list[Memory] | None:
    """None if the argument is not numbers. The user is told of any that is not theirs."""
    match = _NUMBERS.fullmatch(fold(argument))
    if match is None:
        return None
    numbers = list(dict.fromkeys(map(int, match.captures("number"))))[:50]
    found = await memories.numbered(turn.user.id, numbers)
    for number in numbers:
        if number not in {memory.number for memory in found}:
            turn.reply.tell("no_such_number", number=number)
    return found


async def _help(turn: Turn, _argument: str) -> None:
    turn.reply.tell("help")


async def _undo(turn: Turn, _argument: str) -> None:
    await undoing.take_back(turn)


async def _done(turn: Turn, argument: str) -> None:
    found = await numbered(turn, argument)
    if found is None:
        await completion.by_words(turn, Item(act=Act.DONE, quote=argument, text=argument))
    for memory in found or ():
        await completion.complete(turn, memory)


async def _forget(turn: Turn, argument: str) -> None:
    _follow_chinese(turn, argument)
    if not argument:
        turn.reply.tell("forget_usage")
    elif fold(argument) in ("all", "everything", "全部", "所有"):
        await forgetting.ask_about_all(turn)
    elif (found := await numbered(turn, argument)) is None:
        await forgetting.ask_about(turn, argument)
    elif found:
        await forgetting.forget(turn, found)


async def _edit(turn: Turn, argument: str) -> None:
    settings.follow_language(turn, argument, typed=True)
    match = _NUMBER_AND_WORDS.fullmatch(fold(argument))
    if match is None:
        turn.reply.tell("edit_usage")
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
            turn.reply.tell("needs_number", command=name)
        for memory in found or ():
            await act(turn, memory)

    return handle


async def _about(request: Request) -> Job:
    async def show(turn: Turn) -> None:
        found = await numbered(turn, request.argument)
        if found is None:
            await about.subject(turn, request.argument)
        for memory in found or ():
            await about.memory(turn, memory)

    return show if request.argument else await about.overview(request.user, request.index)


async def _invite(request: Request) -> Job:
    async def invite(turn: Turn) -> None:
        if not turn.user.is_owner:
            turn.reply.tell("owner_only")
            return
        code = await users.new_code(Code(Purpose.INVITE, turn.user.id), turn.now + INVITATION_LASTS)
        turn.reply.tell("invite", link=request.services.platforms[turn.address.platform].invitation(code))

    return invite


_ANY = "(?s).*"
TABLE = {
    "list": SlashCommand(_at_once(listing.command), in_menu=True),
    "find": SlashCommand(_find, in_menu=True),
    "undo": SlashCommand(_at_once(_undo), in_menu=True),
    "forget": SlashCommand(_at_once(_forget), in_menu=True, in_private=r"all|[#\d ,]+"),
    "help": SlashCommand(_at_once(_help), in_menu=True, in_private=_ANY),
    "start": SlashCommand(_at_once(settings.start), in_private=_ANY),
    "done": SlashCommand(_at_once(_done)),
    "edit": SlashCommand(_at_once(_edit)),
    "pause": SlashCommand(_at_once(_by_number("pause", pausing.pause))),
    "resume": SlashCommand(_at_once(_by_number("resume", pausing.resume))),
    "remember": SlashCommand(_at_once(_remember)),
    "about": SlashCommand(_about),
    "map": SlashCommand(_map),
    "place": SlashCommand(_at_once(places.command)),
    "timezone": SlashCommand(_at_once(settings.timezone), in_private=_ANY),
    "quiet": SlashCommand(_at_once(settings.quiet), in_private=_ANY),
    "private": SlashCommand(_at_once(private_mode.switch), in_private=_ANY),
    "export": SlashCommand(_export),
    "link": SlashCommand(_at_once(linking.command), in_private=_ANY),
    "invite": SlashCommand(_invite),
    "calendar": SlashCommand(_calendar),
    "owntracks": SlashCommand(_owntracks),
}
MENU = tuple(name for name, command in TABLE.items() if command.in_menu)
