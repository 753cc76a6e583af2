"""/calendar and /owntracks: private addresses on Kept's HTTP server, and taking them back."""

from dataclasses import replace

from handlers.account.switches import OFF
from handlers.work import Work
from storage import users
from storage.users import Code, Purpose
from understanding.text import fold

_ANEW = ("new", "reset", "重置")
_PATHS = {Purpose.CALENDAR: "/calendar/{}.ics", Purpose.OWNTRACKS: "/owntracks/{}"}


async def command(work: Work, purpose: Purpose, argument: str, web_url: str | None) -> None:
    """Only a digest of each address is kept, so asking again gives another. The earlier ones go on working."""
    meaning, order = Code(purpose, work.user.id), fold(argument)
    if order in OFF + _ANEW:
        await users.drop_codes(meaning)
        work.reply.tell(f"{purpose}_off")
    if order in OFF:
        return
    if order and order not in _ANEW:
        work.reply.tell("feed_usage", command=purpose)
        if purpose is Purpose.CALENDAR:
            work.reply.tell("feed_needs_address")
    elif web_url is None:
        work.reply.tell("needs_server")
    else:
        if purpose is Purpose.OWNTRACKS:  # it may be for a new phone, which has no circles
            work.user = replace(work.user, watched=replace(work.user.watched, sent_at=None))
        work.reply.tell(f"{purpose}_address", url=web_url + _PATHS[purpose].format(await users.new_code(meaning)))
