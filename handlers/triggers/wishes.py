"""A wish comes up at a place of its kind, and so does, in /list, what concerns that kind."""

from collections.abc import Collection
from dataclasses import replace
from datetime import timedelta

from domain.memory import MemoryType, Reason, Trigger, TriggerKind
from handlers.triggers import ringing
from handlers.work import Work
from storage import memories
from storage import places as stored_places
from storage.codec import new_id
from understanding.checks import LONGEST_NAME
from understanding.places.names import PlaceName, kind_at

MOST_SEARCHED, MOST_AT_A_PLACE = 1000, 3
A_VISIT = timedelta(hours=3)


async def at(work: Work, place: str, reason: Reason, picked: Collection[int] = ()) -> None:
    """`picked` are the numbers of those that the reader found to fit. Nothing is wished for at home or at work."""
    name = PlaceName.of(place)
    if name.is_everyday or not name.bare:
        return
    texts = await memories.texts(work.user.id, [MemoryType.INTENT], MOST_SEARCHED)
    worded = await work.load(*[key for key, text in texts.items() if name.is_wished_for_in(text)][:MOST_AT_A_PLACE])
    for wish in [*(await memories.numbered(work.user.id, picked) if picked else ()), *worded]:
        if wish.type is MemoryType.INTENT and wish.is_live and not wish.conditions:
            here = Trigger(kind=TriggerKind.LOCATION, id=new_id(), words=place[:LONGEST_NAME], implied=True)
            others = (each for each in wish.triggers if each.kind is not TriggerKind.LOCATION)
            if not ringing.is_resting(wish, work.now):
                await ringing.ring(work, replace(wish, triggers=(*others, here)), here, reason)


async def kinds_here(work: Work) -> set[str]:
    here = work.user.whereabouts
    told = {here.told} if here.told and here.told_at and work.now - here.told_at < A_VISIT else set()
    known = await stored_places.of(work.user.id) if here.inside and here.is_known(work.now) else []
    return told | {kind.key for each in known if each.id in here.inside and (kind := kind_at(each.name))}
