"""`kept import`: a file into one user's account, with no chat app involved."""

import asyncio
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from uuid import uuid4

from bot.channels import terminal
from bot.channels.base import Misconfigured
from domain.user import Language, User
from handlers.account.limits import MOST_MEMORIES
from handlers.files import import_pieces, importing
from handlers.files.archive import BadFile
from handlers.files.contents import contents_of
from handlers.wording.words import template
from handlers.work import Work
from storage import users
from storage.database import Database
from storage.inbox import Lane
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
        contents = contents_of(path.name, path.read_bytes())  # noqa: ASYNC240
    except BadFile as bad:
        problem = template(bad.key, Language.ENGLISH).format(line=bad.line, detail=bad.detail)
        raise Misconfigured(f"{path}: {problem}") from None
    identity = await database.transact(lambda: _account(name, zone))
    # A running Kept would take an import that is under way for one that was cut off.
    while not await database.try_lock(Lane(identity.user_id, quick=False).lock):  # noqa: ASYNC110
        await asyncio.sleep(0.2)
    await import_pieces.clear_away(database, identity.user_id)
    source, before = importing.Source(uuid4().hex, datetime.now(UTC), with_forgotten), await users.get(identity.user_id)
    assert before
    if (staged := await importing.stage(database, before, contents, source)) is None:
        raise Misconfigured(template("too_many_memories", Language.ENGLISH).format(n=MOST_MEMORIES))

    async def complete() -> str:
        user = await users.lock(identity.user_id)
        assert user
        work = Work(replace(user, language=Language.ENGLISH), source.sent_at)
        await importing.complete(work, staged)
        await users.save(replace(work.user, language=user.language))
        hint = " If so, run this again with --forgotten." if staged.forgotten else ""
        return f"Account: {identity.name}\n{work.reply.text}{hint}"

    return await database.transact(complete)
