"""Where the user is: fixes, pins and their own word, and the place triggers that these set off."""

import asyncio
from dataclasses import replace
from datetime import datetime, timedelta

from domain.geofence import Fences, Fix, Origin, Place, Point, Whereabouts, is_usable
from domain.memory import Reason, Trigger, TriggerKind
from domain.messages import Location
from domain.user import Asked, User
from handlers.account import settings
from handlers.triggers import places, ringing, wishes
from handlers.triggers.arming import STILL_THERE
from handlers.turn import Turn
from handlers.work import Result, Work
from storage import memories
from storage import places as stored_places
from storage.database import Topic, touch
from understanding.checks import LONGEST_NAME
from understanding.places.names import PlaceName, kind_at
from understanding.when.zones import zone_at

SHOPS_REST = timedelta(hours=2)  # "any pharmacy" does not ring at each one along a street


async def zone_of(location: Location, user: User) -> str | None:
    """Looked up only when it may be news."""
    point, here = Point(location.lat, location.lon), user.whereabouts
    is_as_before = location.live and here.live_zone and here.fix and here.fix.point.area == point.area
    return None if is_as_before or not point.is_on_earth else await asyncio.to_thread(zone_at, *point)


async def take_location(turn: Turn, location: Location, fences: Fences, zone: str | None) -> None:
    fix = Fix(point=Point(location.lat, location.lon), at=turn.event.sent_at, accuracy=max(0, location.accuracy or 0))
    question = turn.user.dialogue.question
    if not fix.point.is_on_earth:
        turn.result = Result.REJECTED
        turn.reply.tell("bad_coordinates")
    elif location.live or location.ended:
        await _live(turn, location, fix, fences, zone)
    elif zone and question and question.about is Asked.ZONE:
        _update(turn, pin=fix)
        await settings.choose_zone(turn, zone)
    elif location.title:
        _update(turn, pin=fix)
        await places.name_spot(turn, location.title[:LONGEST_NAME], fix)
    else:
        await _pin(turn, fix, fences)


def _update(work: Work, **changes: object) -> None:
    work.user = replace(work.user, whereabouts=replace(work.user.whereabouts, **changes))  # type: ignore[arg-type]


async def _pin(turn: Turn, fix: Fix, fences: Fences) -> None:
    _update(turn, pin=fix)
    if is_usable(fix, turn.user.whereabouts.fix, turn.now) and not turn.event.forwarded_from:
        await _move_to(turn, fix, fences, fences.inside(fix, turn.user.whereabouts.inside), Reason.PROMPTED)
    if not turn.set_off:
        turn.reply.tell("got_pin")
        turn.reply.ask(Asked.PLACE_NAME)


async def _live(work: Work, location: Location, fix: Fix, fences: Fences, zone: str | None) -> None:
    work.reply.silent = True
    if is_usable(fix, work.user.whereabouts.fix, work.now):
        await _move_to(work, fix, fences, _inside(location, fix, fences, work.user.whereabouts), Reason.CROSSING)
        if location.live and not work.user.whereabouts.is_live and not work.set_off:
            work.reply.tell("sharing_began")
        if location.live:
            _update(work, is_live=True)
            await _follow_zone(work, zone)
            if work.user.sharing_until != location.live_until:
                work.user = replace(work.user, sharing_until=location.live_until)
                touch(Topic.CLOCK)
    if location.ended:
        await end_sharing(work)


def _inside(location: Location, fix: Fix, fences: Fences, before: Whereabouts) -> frozenset[int]:
    """The phone's word on a crossing outweighs its position, which is at the very edge or old, and may come again."""
    inside = before.inside if fix == before.fix else fences.inside(fix, before.inside)
    if location.crossed is None or location.crossed not in fences.places:
        return inside
    return inside - {location.crossed} if location.is_leaving else inside | {location.crossed}


async def _follow_zone(work: Work, zone: str | None) -> None:
    """Only on crossing into it: a user who sets another zone by hand is left with their choice."""
    if zone and zone != work.user.whereabouts.live_zone and not zone.startswith("Etc/"):  # those are the open sea
        _update(work, live_zone=zone)
        await settings.travel(work, zone)


async def end_sharing(work: Work) -> None:
    was_live = work.user.whereabouts.is_live
    _update(work, is_live=False)
    work.user = replace(work.user, sharing_until=None)
    waiting = {key for key, each in await memories.triggers(work.user.id, TriggerKind.LOCATION) if not each.implied}
    if was_live and waiting:
        work.reply.silent = True
        work.reply.tell("sharing_ended", n=len(waiting))


async def _move_to(work: Work, fix: Fix, fences: Fences, inside: frozenset[int], reason: Reason) -> None:
    before = work.user.whereabouts
    _update(work, fix=fix, inside=inside)
    if before.fix is None or before.fix.point.area != fix.point.area:
        await _search_around(work, fences, fix.point.area)
    # After a spell of not knowing, being inside may be an arrival too; each trigger knows if it is.
    entered = inside - before.inside if before.is_known(work.now) else inside
    if crossed := [fences.places[key] for key in entered | (before.inside - inside) if key in fences.places]:
        await _cross(work, fences, crossed, reason)
        for place in (each for each in crossed if each.id in inside and each.origin is Origin.SAVED):
            await wishes.at(work, place.name, Reason.GUESSED if reason is Reason.CROSSING else reason)


async def _search_around(work: Work, fences: Fences, area: Point) -> None:
    for place in fences.places.values():
        # A name is looked up once: Nominatim's rules do not allow searches to follow a moving position.
        is_wanted = place.searched_area != area if place.origin is Origin.KIND else place.searched_area is None
        if place.origin is not Origin.SAVED and is_wanted and place.search_at is None:
            await places.put(work, replace(place, search_at=work.now))


async def _cross(work: Work, fences: Fences, crossed: list[Place], reason: Reason) -> None:
    inside, known = work.user.whereabouts.inside, list(fences.places.values())
    names = [PlaceName.of(place.name) for place in crossed]

    def is_concerned(trigger: Trigger) -> bool:
        return any(map(PlaceName.of(trigger.words).is_met_at, names))

    for memory, trigger in await ringing.waiting_on(work, TriggerKind.LOCATION, is_concerned):
        its_places = places.among(known, trigger)
        is_there = any(place.id in inside for place in its_places)
        if not any(place in crossed for place in its_places):
            continue
        if is_there != trigger.leaving and not _has_just_rung(trigger, its_places, work.now):
            await ringing.ring(
                work, memory, trigger, Reason.GUESSED if trigger.implied and reason is Reason.CROSSING else reason
            )
        elif not is_there and trigger.there_at:
            await work.change(memory, memory.with_trigger(trigger, replace(trigger, there_at=None)), undoable=False)


def _has_just_rung(trigger: Trigger, its_places: list[Place], now: datetime) -> bool:
    """Whether it rang a moment ago, or was set during this same visit."""
    if trigger.there_at and now - trigger.there_at < STILL_THERE:
        return True
    is_shops = any(place.origin is Origin.KIND for place in its_places)
    rest = SHOPS_REST if is_shops else timedelta(minutes=15) if trigger.leaving else timedelta()
    return trigger.fired_at is not None and now - trigger.fired_at < rest


async def reported(work: Work, place: str, *, leaving: bool) -> None:
    """The user says that they are at a place, or leaving it. Their word needs no saved place."""
    said, here = PlaceName.of(place), work.user.whereabouts
    kind = None if leaving else kind_at(place)
    _update(work, told=kind and kind.key, told_at=kind and work.now)
    if not leaving:
        ids = {each.id for each in await stored_places.of(work.user.id) if PlaceName.of(each.name).key == said.key}
        _update(work, inside=here.inside | ids if not here.is_shared(work.now) else here.inside)
    for memory, trigger in await ringing.waiting_on(
        work, TriggerKind.LOCATION, lambda each: bool(each.there_at) or PlaceName.of(each.words).is_met_at(said)
    ):
        is_its_place = PlaceName.of(trigger.words).is_met_at(said)
        if is_its_place and trigger.leaving == leaving:
            await ringing.ring(work, memory, trigger, Reason.PROMPTED)
        elif trigger.there_at and is_its_place == leaving:
            await work.change(memory, memory.with_trigger(trigger, replace(trigger, there_at=None)), undoable=False)
