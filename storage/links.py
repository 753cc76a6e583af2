"""The links that were derived between a user's memories."""

from collections.abc import Sequence

from domain.links import Link, LinkKind
from storage import sql
from storage.tables import LinkRow


async def of(user_id: int) -> list[Link]:
    rows = await LinkRow.filter(user_id=user_id).order_by("id").values_list("kind", "source_id", "target_id")
    return [Link(LinkKind(kind), source, target) for kind, source, target in rows]


async def replace_all(user_id: int, links: Sequence[Link]) -> None:
    await LinkRow.filter(user_id=user_id).delete()
    rows = ((user_id, each.kind, each.source, each.target) for each in links)
    await sql.insert("links", "user_id, kind, source_id, target_id", rows)
