"""The people whom a user has named."""

from collections.abc import Collection

from domain.people import Person
from storage.shapes import dump, parse
from storage.tables import PersonRow


async def of(user_id: int) -> list[Person]:
    """The most recently added first."""
    rows = await PersonRow.filter(user_id=user_id).order_by("-id").values_list("id", "detail")
    return [parse(Person, detail, id=key) for key, detail in rows]


async def save(user_id: int, person: Person) -> None:
    detail = dump(person, without=("id",))
    if not await PersonRow.filter(user_id=user_id, id=person.id).update(detail=detail):
        await PersonRow.create(user_id=user_id, detail=detail)


async def add(user_id: int, new: Collection[Person]) -> None:
    await PersonRow.bulk_create([PersonRow(user_id=user_id, detail=dump(each, without=("id",))) for each in new])


async def remove(user_id: int, ids: Collection[int]) -> None:
    await PersonRow.filter(user_id=user_id, id__in=ids).delete()
