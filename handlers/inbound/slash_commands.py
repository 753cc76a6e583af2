"""Slash commands. None of them calls a language model."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from domain.user import User
from handlers.account import connections, feeds, habits, linking, owner, private_mode, settings, settings_page
from handlers.answers import about, answering, days, listing
from handlers.files import calendar, exporting, following, map_page
from handlers.inbound import choices, execution, situation
from handlers.jobs import linking as model_links
from handlers.memories import capture, forgetting, references
from handlers.search import embeddings
from handlers.search.index import SearchIndex
from handlers.services import Services
from handlers.triggers import places
from handlers.turn import Job, Turn, knowing, refusal
from handlers.work import Result
from storage import memories
from storage.users import Purpose
from understanding.commands import Complete, Forget, Pause, Resume, Search, Selection, Targets, Undo
from understanding.situation import numbers_of
from understanding.text import fold, has_han, numbers_in, pattern

_EVERYTHING = "all|everything|全部|所有"
_COMMAND = pattern(r"(?s)/(?P<name>[a-z]+)(?:@\w+)?(?![a-z_/])\s*(?P<argument>.*)")
_NUMBERS = pattern(r"(?:#?\d{1,30}(?!\d)[-~ ,、]*)+")
_PAUSED = pattern(
    rf"(?s)(?P<which>{_EVERYTHING}|(?:#?\d{{1,30}}(?![\d/.天周个月号])(?! (?:day|week|month))[-~ ,、]*)+)?"
    r" ?(?P<until>.*)"
)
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
    when_out: str = "(?!)"  # and for a user who has been removed
    in_rooms: bool = True


def parse(text: str) -> Invocation | None:
    match = _COMMAND.fullmatch(fold(text))
    return Invocation(match["name"], text[match.start("argument") :]) if match else None


async def prepare(services: Services, user: User, index: SearchIndex, invoked: Invocation) -> Job:
    command = TABLE.get(invoked.name)
    if command and user.room and not command.in_rooms:
        return refusal("private_chat_only")
    return (
        await command.prepare(Request(services, user, index, invoked.argument))
        if command
        else _telling("unknown_command")
    )


def works_in_private(invoked: Invocation) -> bool:
    command = TABLE.get(invoked.name)
    return bool(command and pattern(command.in_private).fullmatch(fold(invoked.argument)))


def works_when_out(invoked: Invocation) -> bool:
    """Whether it exports or erases the whole account."""
    command = TABLE.get(invoked.name)
    return bool(command and pattern(command.when_out).fullmatch(fold(invoked.argument)))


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
    async def relink(turn: Turn) -> None:
        await model_links.start_afresh(turn)
        turn.reply.tell("relinking" if request.services.reader.can_link else "links_need_no_model")

    if fold(request.argument) in ("rebuild", "重建"):
        return relink
    return await map_page.prepare(request.user, request.index, request.services.clock())


async def _calendar(request: Request) -> Job:
    if about_their_own := await following.prepare(request.services, request.user, request.argument):
        return about_their_own
    if not request.argument and request.services.web_url is None:
        return await calendar.prepare_file(request.user, request.services.clock())
    return lambda turn: feeds.command(turn, Purpose.CALENDAR, request.argument, request.services.web_url)


async def _owntracks(request: Request) -> Job:
    return lambda turn: feeds.command(turn, Purpose.OWNTRACKS, request.argument, request.services.web_url)


def _numbers(argument: str) -> tuple[int, ...]:
    """Empty if the argument is anything but numbers."""
    return numbers_in(fold(argument))[: execution.MOST_AT_ONCE + 1] if _NUMBERS.fullmatch(fold(argument)) else ()


async def _help(turn: Turn, _argument: str) -> None:
    turn.reply.tell("room_help" if turn.user.room else "help")


async def _undo(turn: Turn, _argument: str) -> None:
    await execution.carry_out(turn, Undo())


async def _done(turn: Turn, argument: str) -> None:
    if argument:
        await execution.carry_out(turn, Complete(targets=_numbers(argument) or Search(argument)))
        return
    dialogue = turn.user.dialogue
    ringing = [each for each in await turn.load(*dialogue.pinged) if each.open]
    if len(ringing) == 1:
        await execution.carry_out(turn, Complete(targets=numbers_of(ringing), is_named=False))
    elif candidates := ringing or [each for each in await turn.load(*dialogue.focus) if each.is_live and each.triggers]:
        choices.ask_which(turn, Complete(), candidates)
    else:
        turn.reply.tell("nothing_to_answer")


async def _forget(turn: Turn, argument: str) -> None:
    _follow_chinese(turn, argument)
    if not argument:
        turn.reply.tell("forget_usage")
    elif pattern(_EVERYTHING).fullmatch(fold(argument)):
        await forgetting.ask_about_all(turn)
    else:
        numbers = _numbers(argument)
        takes_more = any(each.gathers for each in await memories.numbered(turn.user.id, numbers))
        await execution.carry_out(turn, Forget(targets=numbers or Search(argument), is_confirmed=not takes_more))


async def _edit(request: Request) -> Job:
    match = _NUMBER_AND_WORDS.fullmatch(fold(request.argument))

    async def edit(turn: Turn) -> None:
        settings.follow_language(turn, request.argument, typed=True)
        if match is None:
            turn.reply.tell("edit_usage")
            return
        for memory in (await references.find(turn, _numbers(match["number"]))).memories:
            words = request.argument[match.start("words") :]
            await execution.carry_out(
                turn, request.services.reader.read_edit(words, memory, day_first=turn.words.day_first)
            )

    return edit


def _targets(argument: str) -> Targets:
    return Selection() if pattern(_EVERYTHING).fullmatch(fold(argument)) else _numbers(argument)


async def _pause(request: Request) -> Job:
    async def pause(turn: Turn) -> None:
        match = _PAUSED.fullmatch(fold(request.argument))
        targets, until = (_targets(match["which"] or ""), match["until"]) if match else ((), "")
        shown = replace(situation.bare(turn.user, turn.event), text=until)
        if targets and (command := request.services.reader.read_pause(shown) if until else Pause()):
            await execution.carry_out(turn, replace(command, targets=targets))
        else:
            turn.reply.tell("pause_usage")

    return pause


async def _resume(turn: Turn, argument: str) -> None:
    targets = _targets(argument) or (Search(argument) if argument else Selection(means_one=True))
    await execution.carry_out(turn, Resume(targets=targets))


async def _about(request: Request) -> Job:
    async def show(turn: Turn) -> None:
        if not (numbers := _numbers(request.argument)):
            await about.subject(turn, request.argument)
        for memory in (await references.find(turn, numbers)).memories:
            await about.memory(turn, memory)

    return show if request.argument else await about.overview(request.user, request.index)


async def _invite(request: Request) -> Job:
    return lambda turn: owner.invite(turn, request.argument, request.services.platforms[turn.address.platform])


_ANY = "(?s).*"
TABLE = {
    "today": SlashCommand(_at_once(days.show_today), in_menu=True),
    "list": SlashCommand(_at_once(listing.command), in_menu=True),
    "find": SlashCommand(_find, in_menu=True),
    "undo": SlashCommand(_at_once(_undo), in_menu=True),
    "forget": SlashCommand(_at_once(_forget), in_menu=True, in_private=r"all|[#\d ,]+", when_out=_EVERYTHING),
    "help": SlashCommand(_at_once(_help), in_menu=True, in_private=_ANY),
    "settings": SlashCommand(_at_once(settings_page.show), in_menu=True),
    "brief": SlashCommand(_at_once(habits.brief), in_private=_ANY),
    "start": SlashCommand(_at_once(settings.start), in_private=_ANY),
    "kept": SlashCommand(_at_once(_help), in_private=_ANY),  # with words after it, it is just those words
    "done": SlashCommand(_at_once(_done)),
    "edit": SlashCommand(_edit),
    "pause": SlashCommand(_pause),
    "resume": SlashCommand(_at_once(_resume)),
    "remember": SlashCommand(_at_once(_remember)),
    "about": SlashCommand(_about),
    "map": SlashCommand(_map),
    "place": SlashCommand(_at_once(places.command), in_rooms=False),
    "timezone": SlashCommand(_at_once(settings.timezone), in_private=_ANY),
    "quiet": SlashCommand(_at_once(settings.quiet), in_private=_ANY),
    "private": SlashCommand(_at_once(private_mode.switch), in_private=_ANY, in_rooms=False),
    "export": SlashCommand(_export, when_out=_ANY),
    "link": SlashCommand(_at_once(linking.command), in_private=_ANY, in_rooms=False),
    "connect": SlashCommand(_at_once(connections.command), in_rooms=False),
    "invite": SlashCommand(_invite, in_rooms=False),
    "users": SlashCommand(_at_once(owner.users_command), in_rooms=False),
    "calendar": SlashCommand(_calendar, in_rooms=False),
    "owntracks": SlashCommand(_owntracks, in_rooms=False),
}
MENU = tuple(name for name, command in TABLE.items() if command.in_menu)
ROOM_MENU = ("kept", *MENU)
