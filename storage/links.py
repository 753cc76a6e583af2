"""The links between a user's memories."""

from collections.abc import Collection, Sequence

from domain.links import SEEN_BY_A_MODEL, Link, LinkKind
from storage import sql
from storage.tables import LinkRow

DERIVED = tuple(kind for kind in LinkKind if kind not in SEEN_BY_A_MODEL)


async def of(user_id: int, kinds: Collection[LinkKind] = tuple(LinkKind)) -> list[Link]:
    rows = LinkRow.filter(user_id=user_id, kind__in=list(kinds)).order_by("id")
    return [Link(LinkKind(kind), *ends) for kind, *ends in await rows.values_list("kind", "source_id", "target_id")]


async def add(user_id: int, links: Sequence[Link]) -> None:
    rows = ((user_id, each.kind, each.source, each.target) for each in links)
    await sql.insert("links", "user_id, kind, source_id, target_id", rows)


async def remove(user_id: int, kinds: Collection[LinkKind]) -> None:
    await LinkRow.filter(user_id=user_id, kind__in=list(kinds)).delete()
