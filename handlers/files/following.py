"""/calendar add, list, refresh and remove. An address is a secret, and is never said back."""

from datetime import timedelta
from urllib.parse import urlsplit

from domain import bookings
from domain.bookings import Feed
from domain.user import User
from handlers.jobs import calendars
from handlers.services import Services
from handlers.triggers import calendar
from handlers.turn import Job, Turn, refusal
from handlers.wording import agenda
from handlers.work import Result
from storage import feeds, upkeep
from understanding.feeds import FeedTrouble, address_in
from understanding.text import Match, blank, fold, pattern

MOST_FEEDS, MOST_SHOWN = 5, 8
COUNTED_AHEAD = timedelta(days=30)
_OF_A_CALENDAR = pattern(r"webcals?://[!-~]+|https?://[!-~]+?(?:\.ics\b|/published/2/)[!-~]*")
_ASKS_TO_FOLLOW = pattern(
    r"(?:\b(?:please|add|follow|subscribe|sync|to|use|here|this|is|it|s|my|the|work|google|outlook|icloud|calendar)\b"
    r"|帮我|请|添加|订阅|同步|[这是我的把加]|一下|工作|日历|地址|链接|[^\w\u3400-\u9fff])*"
)
_ORDER = pattern(
    r"(?s)(?:(?P<add>add|follow|添加|订阅)|(?P<list>list|列表)|(?P<remove>remove|delete|删除|移除)|(?P<refresh>refresh|刷新)"
    r"|(?P<add>)(?=<?(?:http|webcal)))\s*(?P<rest>.*)"
)


def as_a_command(text: str) -> str:
    """An address that is pasted with no command would go to the reader, and be kept as a note."""
    found = _OF_A_CALENDAR.search(folded := fold(text))
    if found and not text.startswith("/") and _ASKS_TO_FOLLOW.fullmatch(blank(folded, [found.span()])):
        return f"/calendar add {text[slice(*found.span())]}"
    return text


async def prepare(services: Services, user: User, argument: str) -> Job | None:
    """None if the words are about Kept's own feed."""
    if (order := _ORDER.fullmatch(fold(argument))) is None:
        return None
    job = await _prepare(services, user, order, argument[order.start("rest") :])

    async def scrubbed(turn: Turn) -> None:
        await job(turn)
        await upkeep.owe_scrub()  # an address passed through the inbox, or was removed

    return job if order["list"] or order["refresh"] else scrubbed


async def _prepare(services: Services, user: User, order: Match, rest: str) -> Job:
    if order["list"]:
        return _list
    if order["remove"]:
        return lambda turn: _remove(turn, fold(rest))
    held = await feeds.of(user.id)
    if order["refresh"]:
        return await _fetch(services, user, held) if held else _list
    if (url := address_in(rest)) is None:
        return refusal("feed_needs_address")
    if len(held) >= MOST_FEEDS and url not in (each.url for each in held):
        return refusal("too_many_feeds", n=MOST_FEEDS)
    new = Feed(url=url, name=_host(url), fetch_at=services.clock())
    return await _fetch(services, user, [next((each for each in held if each.url == url), new)])


def _host(url: str) -> str:
    try:
        return urlsplit(url).hostname or "…"
    except ValueError:
        return "…"


async def _fetch(services: Services, user: User, wanted: list[Feed]) -> Job:
    results: list[tuple[Feed, FeedTrouble | None]] = []
    for each in wanted:
        try:
            results.append((await calendars.fetched(services, user, each), None))
        except FeedTrouble as error:
            results.append((each, error))

    async def record(turn: Turn) -> None:
        turn.reply.is_digest, before = True, await feeds.of(turn.user.id)
        for feed, trouble in results:
            if trouble:
                turn.result = Result.REJECTED
                key = "feed_failing" if feed.id else "feed_not_added"
                turn.reply.tell(key, name=feed.name, why=calendars.why(turn, trouble))
            elif await feeds.save(turn.user.id, feed):
                coming = len(bookings.between(feed.bookings, turn.now, turn.now + COUNTED_AHEAD))
                turn.reply.tell("feed_refreshed" if feed.id else "feed_added", name=feed.name, n=coming)
        if moved := await calendar.follow(turn, before=before):
            lines = turn.words.listed([agenda.brief_line(each, turn.words) for each in moved[:MOST_SHOWN]], len(moved))
            turn.reply.say(f"{turn.words('feed_drives')}\n{lines}", *moved[:MOST_SHOWN])

    return record


async def _list(turn: Turn) -> None:
    lines = [
        turn.words(
            "feed_line_failing" if each.failures else "feed_line", number=at, name=each.name, host=_host(each.url)
        )
        for at, each in enumerate(await feeds.of(turn.user.id), 1)
    ]
    turn.reply.say("\n".join([*lines, turn.words("feeds_usage" if lines else "feed_needs_address")]))


async def _remove(turn: Turn, which: str) -> None:
    """By its number in the list, its name or its address. The only one needs none of those."""
    held = await feeds.of(turn.user.id)
    doomed = [
        each
        for at, each in enumerate(held, 1)
        if which.lstrip("#") in (str(at), fold(each.name), "all", "全部", *[""] * (len(held) == 1))
        or address_in(which) == fold(each.url)
    ]
    if not doomed:
        await _list(turn)
        return
    await feeds.remove(turn.user.id, [each.id for each in doomed])
    turn.reply.tell("feed_removed", name=turn.words.joined([each.name for each in doomed]))
    await calendar.follow(turn, before=held, is_removed=True)
