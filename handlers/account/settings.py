"""The user's clock, quiet hours and language."""

from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

from domain import lifecycle
from domain.memory import LIVE, MemoryType, Status
from domain.quiet_hours import QuietHours
from domain.user import Asked, Language
from handlers.account import doses, habits
from handlers.turn import Turn
from handlers.wording import agenda
from handlers.wording import memories as wording
from handlers.work import Work
from storage import memories, outbox
from storage.undo import Change
from understanding.text import is_traditional, language_of
from understanding.when.quiet import quiet_hours_in
from understanding.when.zones import zone_label, zone_named

MOST_SHOWN = 10


async def start(turn: Turn, _argument: str) -> None:
    """In both languages, to someone who has shown neither."""
    user = turn.user
    is_unknown = (
        not (turn.event.locale or user.last_number or user.language_fixed) and user.language is Language.ENGLISH
    )
    for language in list(Language) if is_unknown else [user.language]:
        words = replace(turn.words, language=language)
        offer = [] if user.knows_of_brief else [words("brief_offer")]
        turn.reply.say(
            "\n".join([words("room_start"), *offer] if user.room else [words("start"), *offer, words("ask_zone")])
        )
    if not user.knows_of_brief:
        habits.offer_brief(turn)
    if user.room and user.zone_chosen:
        return
    if user.room:
        turn.reply.tell("room_ask_zone")
    turn.user = replace(turn.user, awaits_zone=True)
    turn.reply.ask(Asked.ZONE)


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
    is_a_journey = (
        work.user.zone_chosen and not work.user.awaits_zone and not (question and question.about is Asked.ZONE)
    )
    if not (zone and is_a_journey and await travel(work, zone)):
        await timezone(work, name)


async def choose_zone(work: Work, zone: str) -> None:
    await set_zone(work, zone, undoable=work.user.zone_chosen)


async def travel(work: Work, zone: str) -> bool:
    """Moves the user to the zone they are in, unless its clock is the one they have."""
    if _agree(work.user.zone, ZoneInfo(zone), work.now):
        return False
    await set_zone(work, zone, heading="travelled")
    return True


def _agree(one: ZoneInfo, other: ZoneInfo, now: datetime) -> bool:
    return now.astimezone(one).utcoffset() == now.astimezone(other).utcoffset()


async def set_zone(work: Work, zone: str, *, undoable: bool = True, heading: str = "zone_is") -> None:
    """Says so, and what that does to each medicine."""
    old, is_the_first = work.user.zone, not work.user.zone_chosen
    work.user = replace(work.user, zone_name=zone, zone_chosen=True, awaits_zone=False)
    habits.time_the_brief(work)
    work.reply.tell(heading, zone=zone_label(zone), city=work.words.city(zone), when=work.words.when(work.now))
    if zone == old.key:
        return
    for memory in await memories.of_types(work.user.id, [MemoryType.RECURRING], (*LIVE, Status.PAUSED)):
        if (moved := lifecycle.rezoned(memory, old, work.user.zone, work.now)) != memory:
            moved = await work.change(memory, moved, undoable=False)
        if doses.is_medicine(moved) and (moved.next_at != memory.next_at or not _agree(old, work.user.zone, work.now)):
            await doses.tell_next(work, memory, moved)
            if undoable:  # rather than the first choice of a zone, or an undo
                doses.ask_which_clock(work, moved, old.key)
    if is_the_first and not _agree(old, work.user.zone, work.now):
        await _show_what_was_set_before(work)
    await outbox.release_pings(work.user.id, work.user.address, work.now)
    if undoable:
        work.changes.append(Change(zone_before=old.key))


async def _show_what_was_set_before(work: Work) -> None:
    """Their times were read on a clock that was not the user's."""
    soonest = await work.load(*await memories.due_soon(work.user.id, MOST_SHOWN))
    if single := [each for each in soonest if not each.repeats]:
        lines = (agenda.brief_line(each, work.words) for each in single)
        work.reply.say("\n".join([work.words("set_before_zone"), *lines]), *single)


async def quiet(work: Work, argument: str) -> None:
    if hours := quiet_hours_in(argument):
        await set_quiet(work, hours)
    else:
        work.reply.say(f"{work.words('quiet_unclear') if argument else quiet_hours(work)}\n{work.words('quiet_usage')}")


async def set_quiet(work: Work, hours: QuietHours, *, undoable: bool = True) -> None:
    if undoable:
        work.changes.append(Change(quiet_before=work.user.quiet))
    work.user = replace(work.user, quiet=hours)
    await outbox.release_pings(work.user.id, work.user.address, work.now)
    work.reply.say(quiet_hours(work))


def quiet_hours(work: Work) -> str:
    hours = work.user.quiet
    key = "quiet_off" if hours.start == hours.end else "quiet_is"
    return work.words(key, start=work.words.clock(hours.start), end=work.words.clock(hours.end))


def follow_language(work: Work, text: str, *, typed: bool) -> None:
    user, traditional = work.user, is_traditional(text) if typed else None
    language = user.language if user.language_fixed else language_of(text) or user.language
    work.user = replace(user, language=language, traditional=user.traditional if traditional is None else traditional)


def fix_language(work: Work, language: Language) -> None:
    work.user = replace(work.user, language=language, language_fixed=True)
    work.reply.tell("language_set")
