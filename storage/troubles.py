"""What needs the operator, written down so that `kept doctor` can see it, and the owner is told only once."""

from collections.abc import Collection
from datetime import datetime, timedelta

from storage.tables import TroubleRow

OVER_AFTER = timedelta(hours=1)  # one that comes back sooner is the same trouble


async def note(names: Collection[str], now: datetime) -> None:
    await TroubleRow.filter(seen_at__lt=now - OVER_AFTER).delete()
    rows = [TroubleRow(name=name, seen_at=now, is_told=False) for name in names]
    await TroubleRow.bulk_create(rows, on_conflict=["name"], update_fields=["seen_at"])


async def told() -> set[str]:
    return {name for (name,) in await TroubleRow.filter(is_told=True).values_list("name")}


async def mark_told(name: str) -> None:
    await TroubleRow.filter(name=name).update(is_told=True)


async def seen_since(moment: datetime) -> list[str]:
    return [name for (name,) in await TroubleRow.filter(seen_at__gte=moment).order_by("name").values_list("name")]
