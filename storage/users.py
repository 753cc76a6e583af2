"""Users, the identities that lead to them, and the codes and secrets that they are given, stored only as digests."""

import secrets
import sqlite3
from collections.abc import Collection
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from enum import StrEnum
from hashlib import sha256
from pathlib import Path

from domain.user import Address, User
from storage import companions, sql
from storage.codec import LARGEST_ID
from storage.database import DatabaseProblem
from storage.shapes import dump, parse
from storage.tables import CodeRow, FeedRow, IdentityRow, InboxRow, OutboxRow, PersonRow, PlaceRow, UserRow

CODE_BYTES = 12  # too many to guess, so wrong tries need no counting
ROOM = "chat:"  # and its id: the sender in a room's identity
_COLUMNS = ("id", "is_owner", "sharing_until")


@dataclass(frozen=True, kw_only=True)
class Identity:
    user_id: int
    address: Address
    sender: str
    by_list: bool = False
    gone: bool = False

    @property
    def name(self) -> str:
        """As KEPT_ALLOWED_USERS has it."""
        return f"{self.address.platform}:{self.sender}"


class Purpose(StrEnum):
    OWNER = "owner"
    INVITE = "invite"
    LINK = "link"
    CONNECT = "connect"
    CALENDAR = "calendar"
    OWNTRACKS = "owntracks"


@dataclass(frozen=True)
class Code:
    purpose: Purpose
    user_id: int | None


def _user(user_id: int, detail: str, is_owner: object, sharing_until: object) -> User:
    return parse(User, detail, id=user_id, is_owner=bool(is_owner), sharing_until=sql.moment(sharing_until))


def _identity(row: IdentityRow) -> Identity:
    address = Address(platform=row.platform, chat=row.chat)
    return Identity(user_id=row.user_id, address=address, sender=row.sender, by_list=row.by_list, gone=row.gone)


async def _read(user_id: int, locking: str = "") -> User | None:
    """In plain SQL, since every event and every send reads its user."""
    query = f"SELECT detail, is_owner, sharing_until FROM users WHERE id = ? {locking}"
    return next((_user(user_id, *row) for row in await sql.rows(query, user_id)), None)


async def get(user_id: int) -> User | None:
    return await _read(user_id) if user_id <= LARGEST_ID else None


async def lock(user_id: int) -> User | None:
    """Every transaction that changes what is a user's begins here, so they queue and never deadlock."""
    return await _read(user_id, "" if sql.is_sqlite() else "FOR NO KEY UPDATE")


async def lock_and_revise(user_id: int) -> User | None:
    """For changing their memories outside a `Work`: the new revision tells caches to read them again."""
    if user := await lock(user_id):
        await save(user := replace(user, revision=user.revision + 1))
    return user


async def lock_free(user_ids: Collection[int]) -> dict[int, User]:
    """Those of the users that no other transaction holds."""
    locking = "" if sql.is_sqlite() else "FOR NO KEY UPDATE SKIP LOCKED"
    query = f"SELECT id, detail, is_owner, sharing_until FROM users WHERE id IN ? {locking}"
    return {row[0]: _user(*row) for row in await sql.rows_among(query, user_ids)}


async def create(user: User) -> User:
    row = await UserRow.create(is_owner=user.is_owner, detail=dump(user, without=_COLUMNS))
    return replace(user, id=row.id)


async def save(user: User) -> None:
    values = (user.is_owner, user.sharing_until, user.brief_at, dump(user, without=_COLUMNS), user.id)
    await sql.rows("UPDATE users SET is_owner = ?, sharing_until = ?, brief_at = ?, detail = ? WHERE id = ?", *values)


async def erase(user_id: int) -> None:
    await UserRow.filter(id=user_id).delete()


async def absorb(user_id: int, *, into: int) -> None:
    """For an account with no memories: all else that is its own moves over, and it is erased."""
    for table in (IdentityRow, InboxRow, OutboxRow, PlaceRow, PersonRow, CodeRow, FeedRow):
        await table.filter(user_id=user_id).update(user_id=into)
    await companions.hand_over(user_id, to=into)
    await erase(user_id)


async def sharing_ran_out(now: datetime) -> list[int]:
    return [key for (key,) in await UserRow.filter(sharing_until__lte=now).limit(100).values_list("id")]


async def has_owner() -> bool:
    return await UserRow.exists(is_owner=True)


async def owners_and_addresses() -> list[tuple[User, list[Address]]]:
    """Each with where they can be reached, the app last used first."""
    found = []
    for key in await owners():
        if user := await get(key):
            others = (each.address for each in await identities(key) if not each.gone)
            found.append((user, list(dict.fromkeys([user.address, *others]))))
    return found


async def owners() -> list[int]:
    return [key for (key,) in await UserRow.filter(is_owner=True).values_list("id")]


async def count() -> int:
    return await UserRow.all().count()


async def in_order(*, skip: int, limit: int) -> list[User]:
    """The oldest first."""
    rows = await UserRow.all().order_by("id").offset(skip).limit(limit)
    return [_user(row.id, row.detail, row.is_owner, row.sharing_until) for row in rows]


async def identity(platform: str, sender: str) -> Identity | None:
    row = await IdentityRow.get_or_none(platform=platform, sender=sender)
    return _identity(row) if row else None


async def room_at(address: Address) -> Identity | None:
    return await identity(address.platform, ROOM + address.chat)


async def rooms() -> list[User]:
    ids = await IdentityRow.filter(sender__startswith=ROOM).order_by("id").values_list("user_id")
    return [user for (key,) in ids if (user := await get(key)) and user.room]


async def identity_at(address: Address) -> Identity | None:
    row = await IdentityRow.filter(platform=address.platform, chat=address.chat).first()
    return _identity(row) if row else None


async def identities(user_id: int | None = None) -> list[Identity]:
    """One user's, or everyone's."""
    rows = IdentityRow.filter(user_id=user_id) if user_id else IdentityRow.all()
    return [_identity(row) for row in await rows.order_by("id")]


async def save_identity(identity: Identity) -> None:
    values = {
        "user_id": identity.user_id,
        "chat": identity.address.chat,
        "by_list": identity.by_list,
        "gone": identity.gone,
    }
    key = {"platform": identity.address.platform, "sender": identity.sender}
    if not await IdentityRow.filter(**key).update(**values):
        await IdentityRow(**key, **values).save()


async def remove_identity(identity: Identity) -> None:
    await IdentityRow.filter(platform=identity.address.platform, sender=identity.sender).delete()


def _digest(code: str) -> str:
    return sha256(code.encode()).hexdigest()


async def new_code(meaning: Code, expires_at: datetime | None = None) -> str:
    code = secrets.token_hex(CODE_BYTES)
    await CodeRow.create(digest=_digest(code), purpose=meaning.purpose, user_id=meaning.user_id, expires_at=expires_at)
    return code


async def drop_codes(meaning: Code) -> None:
    await CodeRow.filter(purpose=meaning.purpose, user_id=meaning.user_id).delete()


async def count_codes(meaning: Code, now: datetime) -> int:
    return await CodeRow.filter(purpose=meaning.purpose, user_id=meaning.user_id, expires_at__gt=now).count()


async def new_owner_code(expires_at: datetime | None = None) -> str:
    """Earlier ones stop working."""
    await drop_codes(Code(Purpose.OWNER, None))
    return await new_code(Code(Purpose.OWNER, None), expires_at)


def new_owner_code_in(path: Path, expires_at: datetime) -> str:
    """The same, straight into an SQLite file, which a running Kept lets no other process open in the usual way."""
    if not path.is_file():
        raise DatabaseProblem(f"There is no database at {path}. Check KEPT_DATABASE_URL.")
    code = secrets.token_hex(CODE_BYTES)
    row = (_digest(code), Purpose.OWNER, expires_at.astimezone(UTC).isoformat(" "))
    try:
        with closing(sqlite3.connect(path, timeout=30)) as file, file:
            file.execute("DELETE FROM codes WHERE purpose = ?", [Purpose.OWNER])
            file.execute("INSERT INTO codes (digest, purpose, expires_at) VALUES (?, ?, ?)", row)
    except sqlite3.Error as error:
        raise DatabaseProblem(f"Cannot write to the database ({path}): {error}") from None
    return code


async def find_code(code: str, now: datetime, *purposes: Purpose) -> Code | None:
    row = await CodeRow.get_or_none(digest=_digest(code), purpose__in=purposes)
    is_valid = row is not None and (row.expires_at is None or row.expires_at > now)
    return Code(Purpose(row.purpose), row.user_id) if row and is_valid else None


async def spend_code(code: str) -> bool:
    """False if someone else has just spent it."""
    return bool(await CodeRow.filter(digest=_digest(code)).delete())
