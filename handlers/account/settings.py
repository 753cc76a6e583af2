"""The user's clock, quiet hours and language."""

from dataclasses import replace
from zoneinfo import ZoneInfo

from domain import lifecycle
from domain.buttons import Pin
from domain.memory import LIVE, MemoryType, Status, Urgency
from domain.quiet_hours import QuietHours
from domain.user import Asked, Language
from handlers.wording import memories as wording
from handlers.work import Work
from storage import memories, outbox
from storage.undo import Change
from understanding.text import is_traditional, language_of
from understanding.when.quiet import quiet_hours_in
from understanding.when.zones import zone_label, zone_named


async def start(work: Work, _argument: str) -> None:
    work.reply.say(f"{work.words('start')}\n{work.words('ask_zone')}")
    work.reply.ask(Asked.ZONE)


async def timezone(work: Work, name: str) -> None:
    if zone := zone_named(name):
        await choose_zone(work, zone)
        return
    words = work.words
    if name:
        work.reply.tell("zone_unknown", name=wording.shortened(name))
    else:
        current = words("zone_is", zone=zone_label(work.user.zone_name), when=words.when(work.now))
        work.reply.say(f"{current}\n{words('zone_usage')}")
    work.reply.ask(Asked.ZONE)


async def told_zone(work: Work, name: str) -> None:
    """In words, a change of zone is mostly a journey, which raises the question of the medicine's clock."""
    zone = zone_named(name)
    question = work.user.dialogue.question
    is_a_journey = work.user.zone_chosen and not (question and question.about is Asked.ZONE)
    if not (zone and is_a_journey and await travel(work, zone)):
        await timezone(work, name)


async def choose_zone(work: Work, zone: str) -> None:
    await set_zone(work, zone, undoable=work.user.zone_chosen)
    work.reply.tell("zone_is", zone=zone_label(zone), when=work.words.when(work.now))


async def travel(work: Work, zone: str) -> bool:
    """Moves the user to the zone they are in, unless its clock is the one they have."""
    old, new = work.user.zone, ZoneInfo(zone)
    if work.now.astimezone(old).utcoffset() == work.now.astimezone(new).utcoffset():
        return False
    await set_zone(work, zone)
    words = work.words
    work.reply.tell("travelled", city=words.city(zone), when=words.when(work.now))
    for memory in await memories.of_types(work.user.id, [MemoryType.RECURRING]):
        clock = memory.clock
        if memory.urgency is Urgency.URGENT and clock and clock.repeat and not (clock.zone or clock.repeat.step):
            home, here = words.city(old.key), words.city(zone)
            work.reply.say(words("which_clock", label=wording.label(memory), old=home, new=here), memory)
            work.reply.offer(
                Pin(memory.id, old.key).button(f"#{memory.number} {words('button_clock', city=home)}"),
                Pin(memory.id).button(f"#{memory.number} {words('button_clock', city=here)}"),
            )
    return True


async def set_zone(work: Work, zone: str, *, undoable: bool = True) -> None:
    old = work.user.zone
    work.user = replace(work.user, zone_name=zone, zone_chosen=True)
    if zone == old.key:
        return
    for memory in await memories.of_types(work.user.id, [MemoryType.RECURRING], (*LIVE, Status.PAUSED)):
        if (moved := lifecycle.rezoned(memory, old, work.user.zone, work.now)) != memory:
            await work.change(memory, moved, undoable=False)
    await outbox.release_pings(work.user.id, work.user.address, work.now)
    if undoable:
        work.changes.append(Change(zone_before=old.key))


async def quiet(work: Work, argument: str) -> None:
    if hours := quiet_hours_in(argument):
        await set_quiet(work, hours)
    else:
        work.reply.say(
            f"{work.words('quiet_unclear') if argument else _quiet_hours(work)}\n{work.words('quiet_usage')}"
        )


async def set_quiet(work: Work, hours: QuietHours, *, undoable: bool = True) -> None:
    if undoable:
        work.changes.append(Change(quiet_before=work.user.quiet))
    work.user = replace(work.user, quiet=hours)
    await outbox.release_pings(work.user.id, work.user.address, work.now)
    work.reply.say(_quiet_hours(work))


def _quiet_hours(work: Work) -> str:
    hours = work.user.quiet
    key = "quiet_off" if hours.start == hours.end else "quiet_is"
    return work.words(key, start=f"{hours.start:%H:%M}", end=f"{hours.end:%H:%M}")


def follow_language(work: Work, text: str, *, typed: bool) -> None:
    user, traditional = work.user, is_traditional(text) if typed else None
    language = user.language if user.language_fixed else language_of(text) or user.language
    work.user = replace(user, language=language, traditional=user.traditional if traditional is None else traditional)


def fix_language(work: Work, language: Language) -> None:
    work.user = replace(work.user, language=language, language_fixed=True)
    work.reply.tell("language_set")
