"""`kept import`: a file into one user's account, with no chat app involved."""

from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from uuid import uuid4

from bot.channels import terminal
from bot.channels.base import Misconfigured
from domain.user import Language, User
from handlers.files import importing
from handlers.files.archive import BadFile
from handlers.search.index import SearchIndexes
from handlers.wording.words import template
from handlers.work import Result, Work
from storage import users
from storage.database import Database
from storage.users import Identity


async def _account(name: str | None, zone: str) -> Identity:
    known = await users.identities()
    names = {each.name: each for each in known}
    if name:
        fitting = [each for key, each in names.items() if name.lower() in (key.lower(), each.sender.lower())]
    elif not known:
        user = await users.create(User(id=0, address=terminal.ADDRESS, zone_name=zone, zone_chosen=True))
        fitting = [Identity(user_id=user.id, address=terminal.ADDRESS, sender=terminal.SENDER)]
        await users.save_identity(fitting[0])
    else:
        fitting = known
    if len({each.user_id for each in fitting}) != 1:
        raise Misconfigured(f"Say whose account with --user. Kept knows: {', '.join(list(names)[:20]) or 'nobody yet'}")
    return fitting[0]


async def run(database: Database, path: Path, name: str | None, zone: str, *, with_forgotten: bool) -> str:
    try:
        contents = importing.contents_of(path.name, path.read_bytes())  # noqa: ASYNC240
    except BadFile as bad:
        problem = template(bad.key, Language.ENGLISH).format(line=bad.line, detail=bad.detail)
        raise Misconfigured(f"{path}: {problem}") from None

    async def bring_in() -> str:
        identity = await _account(name, zone)
        user = await users.lock(identity.user_id)
        assert user
        work = Work(replace(user, language=Language.ENGLISH), datetime.now(UTC))
        source = importing.Source(uuid4().hex, work.now, with_forgotten)
        left_out = await importing.bring_in(work, await SearchIndexes("").of(user), contents, source)
        if work.result is Result.REJECTED:
            raise Misconfigured(work.reply.text)
        await users.save(replace(work.user, language=user.language))
        hint = " If so, run this again with --forgotten." if left_out else ""
        return f"Account: {identity.name}\n{work.reply.text}{hint}"

    return await database.transact(bring_in)
