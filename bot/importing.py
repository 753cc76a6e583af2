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
from handlers.files import import_pieces, import_receipt, importing
from handlers.files.archive import BadFile
from handlers.files.contents import contents_of
from handlers.memories import proposals
from handlers.wording.words import template
from handlers.work import Work
from storage import outbox, undo, users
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


async def run(
    database: Database, path: Path, name: str | None, zone: str, *, with_forgotten: bool, with_reminders: bool = False
) -> str:
    is_first = not name and not await users.count()  # a bad file must leave no account behind
    holder = None if is_first else await users.get((await _account(name, zone)).user_id)
    now = datetime.now(UTC)
    clock = importing.clock_of(holder or User(id=0, address=terminal.ADDRESS, zone_name=zone), now)
    try:
        contents = contents_of(path.name, path.read_bytes(), clock)  # noqa: ASYNC240
    except BadFile as bad:
        key = "import_unknown_here" if bad.key == "import_unknown_kind" else bad.key  # pictures are for the chat
        problem = template(key, Language.ENGLISH).format(line=bad.line, detail=bad.detail)
        raise Misconfigured(f"{path}: {problem}") from None
    identity = await database.transact(lambda: _account(name, zone))
    # A running Kept would take an import that is under way for one that was cut off.
    while not await database.try_lock(Lane(identity.user_id, quick=False).lock):  # noqa: ASYNC110
        await asyncio.sleep(0.2)
    await import_pieces.clear_away(database, identity.user_id)
    source, before = importing.Source(uuid4().hex, now, with_forgotten), await users.get(identity.user_id)
    assert before
    if (staged := await importing.stage(database, before, contents, source)) is None:
        raise Misconfigured(template("too_many_memories", Language.ENGLISH).format(n=MOST_MEMORIES))

    async def complete() -> str:
        user = await users.lock(identity.user_id)
        assert user
        work = Work(replace(user, language=Language.ENGLISH), source.sent_at)
        await importing.complete(work, staged)
        if work.changes:
            await undo.record(user.id, work.changes, now)
        hints = ["To bring back what was forgotten, run this again with --forgotten."] * bool(staged.forgotten)
        if staged.proposes and with_reminders:
            await proposals.accept_all(work, source.message_key)
        elif staged.proposes:
            import_receipt.offer_reminders(work, staged.by_id)
            await _offer_in_chat(user, staged, now)
            hints.append("Kept will ask in the chat whether to set those.")
        hints += ["/undo in the chat takes this import out again."] * bool(staged.memory_ids)
        await users.save(replace(work.user, language=user.language))
        return "\n".join([f"Account: {identity.name}", work.reply.text, *hints])

    return await database.transact(complete)


async def _offer_in_chat(user: User, staged: importing.Staged, now: datetime) -> None:
    work = Work(user, now)
    import_receipt.offer_reminders(work, staged.by_id, "import_proposes_later")
    await outbox.add_reply(user.id, user.address, replace(work.reply.message(None), silent=True))
