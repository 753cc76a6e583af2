"""Naming, listing, resizing and removing places, and finding those that a trigger means."""

from dataclasses import replace
from datetime import timedelta

from domain.geofence import LARGEST_RADIUS, SMALLEST_RADIUS, Fences, Fix, Origin, Place
from domain.memory import Trigger, TriggerKind
from handlers.triggers import ringing
from handlers.turn import Turn
from handlers.work import Work
from storage import memories, places
from storage.codec import new_id
from storage.undo import Change
from understanding.checks import LONGEST_NAME
from understanding.places.names import PlaceName, is_done_at
from understanding.text import fold, pattern

FOUND_RADIUS = 100
PIN_AWAITS_A_NAME = timedelta(minutes=30)
MOST_LISTED = 60
_REMOVE = pattern(
    r"(?:(?:remove|delete|forget) |(?:删除|移除|删掉) ?)(?P<name>.+)|(?P<name>.+) (?:remove|delete|删除|移除)"
)
_RESIZE = pattern(r"(?:resize )?(?P<name>.+?)(?: |(?<=[^ -~]))(?P<size>\d{1,9}(?:\.\d+)?) ?(?P<unit>m|米|km|公里)?")


def among(known: list[Place], trigger: Trigger) -> list[Place]:
    """What the user saved under that very name is what they mean, unless they said "any"; otherwise, all that fit."""
    wanted = PlaceName.of(trigger.words)
    named = [(place, PlaceName.of(place.name)) for place in known]
    own = [place for place, name in named if place.origin is Origin.SAVED and name.key == wanted.key]
    if own and not wanted.is_any:
        return own
    return [
        place
        for place, name in named
        if (wanted.is_met_at(name) if place.origin is Origin.SAVED else name.key == wanted.key)
    ]


async def meant_by(work: Work, trigger: Trigger) -> list[Place]:
    return among(await places.of(work.user.id), trigger)


async def put(work: Work, place: Place) -> Place:
    work.user = replace(work.user, places_version=new_id())
    return await places.save(work.user.id, place)


async def remove(work: Work, *doomed: Place) -> None:
    work.user = replace(work.user, places_version=new_id())
    await places.remove(work.user.id, [place.id for place in doomed])


async def watch(turn: Turn, trigger: Trigger) -> Trigger:
    """Has the place looked up if it is unknown. One set while the user is there waits for their next arrival."""
    known, name, here = await meant_by(turn, trigger), PlaceName.of(trigger.words), turn.user.whereabouts
    origin = Origin.KIND if name.kind else Origin.NAME
    can_search = turn.maps.overpass_url and name.kind.tags if name.kind else turn.maps.geocoder_url
    if name.kind:
        is_covered = any(
            each.origin is Origin.KIND or (PlaceName.of(each.name).kind and not name.is_any) for each in known
        )
    else:
        is_covered = bool(known)
    if can_search and not is_covered:
        search_at = turn.now if here.fix else None
        await put(turn, Place(name=trigger.words, origin=origin, radius=FOUND_RADIUS, search_at=search_at))
    is_there = here.is_known(turn.now) and any(place.id in here.inside for place in known)
    there_at = turn.now if is_there and not trigger.leaving else None
    return replace(trigger, there_at=there_at, is_placed=any(place.points for place in known))


async def guess(turn: Turn, task: str) -> list[Trigger]:
    """For a task with no trigger that names a saved place: "return the blender at Costco"."""
    saved = (place.name for place in await places.of(turn.user.id) if place.origin is Origin.SAVED)
    name = next((name for name in saved if is_done_at(task, name)), None)
    return [await watch(turn, Trigger(kind=TriggerKind.LOCATION, words=name, implied=True))] if name else []


async def drop_unwanted(work: Work) -> None:
    """What was looked up is kept only while a reminder waits on it."""
    wanted = {PlaceName.of(each.words).key for _, each in await memories.triggers(work.user.id, TriggerKind.LOCATION)}
    found = [place for place in await places.of(work.user.id) if place.origin is not Origin.SAVED]
    if doomed := [place for place in found if PlaceName.of(place.name).key not in wanted]:
        await remove(work, *doomed)


async def _saved_as(work: Work, name: str) -> Place | None:
    key = PlaceName.of(name).key
    saved = (place for place in await places.of(work.user.id) if place.origin is Origin.SAVED)
    return next((place for place in saved if PlaceName.of(place.name).key == key), None)


def last_spot(work: Work) -> Fix | None:
    """A pin just sent is what "this" means, even if live fixes have come since."""
    here = work.user.whereabouts
    if here.pin and (work.now - here.pin.at <= PIN_AWAITS_A_NAME or not here.fix or here.pin.at >= here.fix.at):
        return here.pin
    return here.fix


async def is_being_named(work: Work, name: str) -> bool:
    """Whether "this is ..." names a place, rather than being a remark."""
    pin, wanted = work.user.whereabouts.pin, PlaceName.of(name)
    if wanted.kind or (pin and work.now - pin.at <= PIN_AWAITS_A_NAME):
        return True
    return any(
        PlaceName.of(each.words).is_met_at(wanted)
        for _, each in await memories.triggers(work.user.id, TriggerKind.LOCATION)
    )


async def name_spot(work: Work, name: str, spot: Fix | None, radius: int | None = None) -> None:
    if len(name) > LONGEST_NAME:
        work.reply.tell("place_name_long", n=LONGEST_NAME)
    elif spot is None:
        work.reply.tell("place_needs_pin")
    else:
        old = await _saved_as(work, name)
        new = replace(old or Place(name=name), name=name, points=(spot.point,))
        await _change(work, old, replace(new, radius=radius or new.radius))


async def _change(work: Work, old: Place | None, new: Place) -> None:
    """Being at a place while it is drawn is not arriving at it."""
    new, here = await put(work, new), work.user.whereabouts
    is_there = bool(here.fix and Fences([new]).inside(here.fix, frozenset()))
    inside = here.inside | {new.id} if is_there else here.inside - {new.id}
    work.user = replace(work.user, whereabouts=replace(here, inside=inside))
    there_at = work.now if is_there and here.is_known(work.now) else None
    for memory, trigger in await ringing.waiting_on(work, TriggerKind.LOCATION, lambda each: bool(among([new], each))):
        placed = replace(trigger, is_placed=True, there_at=None if trigger.leaving else there_at)
        await work.change(memory, memory.with_trigger(trigger, placed), undoable=False)
    work.changes.append(Change(place_before=old, place_after=new))
    work.reply.tell("place_saved", place=new.name, radius=new.radius)


async def command(work: Work, argument: str) -> None:
    folded = fold(argument)
    match = _REMOVE.fullmatch(folded) or _RESIZE.fullmatch(folded)
    name = argument[slice(*match.span("name"))] if match else argument
    place = await _saved_as(work, name) if match else None
    if not argument:
        await _list(work)
    elif match is None or (match.re is _RESIZE and not place and not match["unit"]):
        await name_spot(work, argument, last_spot(work))
    elif match.re is _RESIZE:
        radius = round(float(match["size"]) * (1000 if match["unit"] in ("km", "公里") else 1))
        if not SMALLEST_RADIUS <= radius <= LARGEST_RADIUS:
            work.reply.tell("place_radius", least=SMALLEST_RADIUS, most=LARGEST_RADIUS)
        elif place:
            await _change(work, place, replace(place, radius=radius))
        else:
            await name_spot(work, name, last_spot(work), radius)
    elif place:
        await remove(work, place)
        work.changes.append(Change(place_before=place))
        work.reply.tell("place_removed", place=place.name)
    else:
        work.reply.tell("place_no_such", place=name[:LONGEST_NAME])


async def _list(work: Work) -> None:
    saved = [place for place in await places.of(work.user.id) if place.origin is Origin.SAVED]
    lines = [work.words("place_line", place=place.name, radius=place.radius) for place in saved[:MOST_LISTED]]
    work.reply.say(f"{work.words.listed(lines, len(saved))}\n{work.words('place_usage')}".strip())


async def restore(work: Work, change: Change) -> None:
    if change.place_before:
        await put(work, change.place_before)
        work.reply.tell("place_saved", place=change.place_before.name, radius=change.place_before.radius)
    elif change.place_after:
        await remove(work, change.place_after)
        work.reply.tell("place_removed", place=change.place_after.name)


async def is_asked_for(work: Work, place: Place) -> bool:
    """By the user, rather than guessed by Kept."""
    waiting = await memories.triggers(work.user.id, TriggerKind.LOCATION)
    return any(not trigger.implied and among([place], trigger) for _, trigger in waiting)
