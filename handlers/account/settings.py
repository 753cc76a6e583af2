"""The user's clock, quiet hours and language."""

from dataclasses import replace
from zoneinfo import ZoneInfo

from domain import lifecycle
from domain.memory import LIVE, MemoryType, Status, Urgency
from domain.messages import Button
from domain.quiet_hours import QuietHours
from domain.user import Asked, Language
from handlers.turn import Turn
from handlers.wording import memories as wording
from storage import memories, outbox
from storage.undo import Change
from understanding.text import is_traditional, language_of
from understanding.when.quiet import quiet_hours_in
from understanding.when.zones import zone_label, zone_named


async def start(turn: Turn, _argument: str) -> None:
    turn.say(f"{turn.words('start')}\n{turn.words('ask_zone')}")
    turn.ask(Asked.ZONE)


async def timezone(turn: Turn, name: str) -> None:
    if zone := zone_named(name):
        await choose_zone(turn, zone)
        return
    words = turn.words
    if name:
        turn.tell("zone_unknown", name=wording.shortened(name))
    else:
        current = words("zone_is", zone=zone_label(turn.user.zone_name), when=words.when(turn.now))
        turn.say(f"{current}\n{words('zone_usage')}")
    turn.ask(Asked.ZONE)


async def choose_zone(turn: Turn, zone: str) -> None:
    await set_zone(turn, zone, undoable=turn.user.zone_chosen)
    turn.tell("zone_is", zone=zone_label(zone), when=turn.words.when(turn.now))


async def travel(turn: Turn, zone: str) -> bool:
    """Moves the user to the zone they are in, unless its clock is the one they have."""
    old, new = turn.user.zone, ZoneInfo(zone)
    if turn.now.astimezone(old).utcoffset() == turn.now.astimezone(new).utcoffset():
        return False
    await set_zone(turn, zone)
    words = turn.words
    turn.tell("travelled", city=words.city(zone), when=words.when(turn.now))
    for memory in await memories.of_types(turn.user.id, [MemoryType.RECURRING]):
        clock = memory.clock
        if memory.urgency is Urgency.URGENT and clock and clock.repeat and not (clock.zone or clock.repeat.step):
            home, here = words.city(old.key), words.city(zone)
            turn.say(words("which_clock", label=wording.label(memory), old=home, new=here), memory)
            turn.offer(
                Button("pin", f"#{memory.number} {words('button_clock', city=home)}", f"{memory.id}:{old.key}"),
                Button("pin", f"#{memory.number} {words('button_clock', city=here)}", f"{memory.id}:"),
            )
    return True


async def set_zone(turn: Turn, zone: str, *, undoable: bool = True) -> None:
    old = turn.user.zone
    turn.user = replace(turn.user, zone_name=zone, zone_chosen=True)
    if zone == old.key:
        return
    for memory in await memories.of_types(turn.user.id, [MemoryType.RECURRING], (*LIVE, Status.PAUSED)):
        if (moved := lifecycle.rezoned(memory, old, turn.user.zone, turn.now)) != memory:
            await turn.change(memory, moved, undoable=False)
    await outbox.release_pings(turn.user.id, turn.user.address, turn.now)
    if undoable:
        turn.changes.append(Change(zone_before=old.key))


async def quiet(turn: Turn, argument: str) -> None:
    if hours := quiet_hours_in(argument):
        await set_quiet(turn, hours)
    else:
        turn.say(f"{turn.words('quiet_unclear') if argument else _quiet_hours(turn)}\n{turn.words('quiet_usage')}")


async def set_quiet(turn: Turn, hours: QuietHours, *, undoable: bool = True) -> None:
    if undoable:
        turn.changes.append(Change(quiet_before=turn.user.quiet))
    turn.user = replace(turn.user, quiet=hours)
    await outbox.release_pings(turn.user.id, turn.user.address, turn.now)
    turn.say(_quiet_hours(turn))


def _quiet_hours(turn: Turn) -> str:
    hours = turn.user.quiet
    key = "quiet_off" if hours.start == hours.end else "quiet_is"
    return turn.words(key, start=f"{hours.start:%H:%M}", end=f"{hours.end:%H:%M}")


def follow_language(turn: Turn, text: str, *, typed: bool) -> None:
    user, traditional = turn.user, is_traditional(text) if typed else None
    language = user.language if user.language_fixed else language_of(text) or user.language
    turn.user = replace(user, language=language, traditional=user.traditional if traditional is None else traditional)


def fix_language(turn: Turn, language: Language) -> None:
    turn.user = replace(turn.user, language=language, language_fixed=True)
    turn.tell("language_set")
