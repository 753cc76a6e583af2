"""A room's members, and a person's connections."""

from dataclasses import replace

from domain.companions import Companion
from storage.shapes import dump, parse
from storage.tables import CompanionRow

_COLUMNS = ("id", "who")


def _companion(row: CompanionRow) -> Companion:
    return parse(Companion, row.detail, id=row.id, who=row.who)


async def of(user_id: int) -> list[Companion]:
    return list(map(_companion, await CompanionRow.filter(user_id=user_id).order_by("id")))


async def get(user_id: int, who: str) -> Companion | None:
    row = await CompanionRow.get_or_none(user_id=user_id, who=who)
    return _companion(row) if row else None


async def save(user_id: int, companion: Companion) -> Companion:
    detail = dump(companion, without=_COLUMNS)
    if companion.id:
        await CompanionRow.filter(id=companion.id).update(detail=detail)
        return companion
    return replace(companion, id=(await CompanionRow.create(user_id=user_id, who=companion.who, detail=detail)).id)


async def part(one: int, other: int) -> None:
    for user_id, who in ((one, other), (other, one)):
        await CompanionRow.filter(user_id=user_id, who=str(who)).delete()


async def hand_over(user_id: int, *, to: int) -> None:
    """A person's connections, when their account is merged into another."""
    held = {str(to), *(each.who for each in await of(to))}
    for each in await of(user_id):
        if each.who not in held:
            await CompanionRow.filter(id=each.id).update(user_id=to)
            await CompanionRow.filter(user_id=int(each.who), who=str(user_id)).update(who=str(to))
        await part(user_id, int(each.who))
