"""The receipt for a memory that was just stored or changed, with whatever the user should know about it."""

from dataclasses import replace
from datetime import timedelta
from itertools import islice, takewhile

from domain import calendars, day, errands, lifecycle
from domain.buttons import Dismiss, Move
from domain.memory import Memory, MemoryType, Side, Sort, Trigger, TriggerKind, Urgency
from domain.recurrence import firings
from domain.user import Asked
from handlers.account import routing
from handlers.triggers import arming
from handlers.wording import memories as wording
from handlers.work import Work
from storage import companions, memories, users
from understanding import people
from understanding.when.resolve import Timing

NO_TIMING = Timing()
MOST_EVENTS = 200  # that a new one is held against
_SILENT_TYPES = (MemoryType.KNOWLEDGE, MemoryType.THOUGHT, MemoryType.INTENT)


async def give(
    work: Work,
    memory: Memory,
    timing: Timing = NO_TIMING,
    *,
    heading: str | None = None,
    unread: str = "",
    under: str = "",
) -> None:
    words = work.words
    lines = [words(heading)] if heading else []
    if timing.problem:
        # The question stands where the time would have.
        lines += [wording.headline(memory), *filter(None, [under]), words(f"ask_{timing.problem.name}")]
        work.reply.ask(Asked.WHEN, memory=memory)
        work.reply.say("\n".join(lines), memory)
        work.reply.offer(Dismiss().button(words("button_neither")))
        return
    lines.append(wording.in_full(memory, words))
    lines += [words("part_of", label=wording.label(head)) for head in await work.load(memory.part_of or 0)]
    if not heading and memory.type in _SILENT_TYPES and all(each.implied for each in memory.triggers):
        lines.append(words(f"kept_{memory.type}"))
    if memory.valid_until and memory.is_live:
        lines.append(f"⏳ {wording.standing(memory, words)}")
    for trigger in memory.triggers:
        if trigger.kind is TriggerKind.TIME:
            lines += _about_the_clock(work, memory, trigger)
        elif not trigger.implied:
            lines += await arming.remarks(work, trigger)
    lines += await _about_its_party(work, memory) if memory.is_live else []
    if memory.sort is Sort.EVENT and memory.is_live and memory.side is not Side.SENT:
        lines += await _clash(work, memory)
    if timing.no_thirtieth:
        lines.append(words("no_thirtieth"))
    if timing.triggers and not work.user.zone_chosen:
        lines.append(words("zone_not_set", city=words.city(work.user.zone_name)))
    work.reply.say("\n".join(filter(None, [*dict.fromkeys(lines), under])), memory)
    own_up(work, memory, timing, unread)


async def _about_its_party(work: Work, memory: Memory) -> list[str]:
    party, words = memory.party, work.words
    if party and party.side is Side.UNSENT:
        fits_several = not party.who and people.called(party.name, await companions.of(work.user.id))
        why = errands.obstacle(memory) if party.who else "until_i_know_which" if fits_several else "not_connected"
        return [words(why, name=party.name)] if why else []
    other = await users.get(int(party.who)) if party and party.side is Side.SENT and party.who else None
    if party is None or other is None or errands.obstacle(memory):
        return []
    whom = await companions.get(work.user.id, party.who)
    name = f"{party.name} ({whom.name})" if whom and not people.same_name(whom.name, party.name) else party.name
    lines, at = [words("goes_to", name=name)], memory.next_at
    if await routing.is_unreachable(other):
        lines.append(words("they_are_unreachable", name=party.name))
    if memory.attachment:
        lines.append(words("picture_stays_here"))
    if at and at.astimezone(other.zone).utcoffset() != at.astimezone(work.user.zone).utcoffset():
        theirs = replace(words, zone=other.zone)
        when = words("moment", day=words.dated(at.astimezone(other.zone).date()), time=theirs.time(at))
        lines.append(words("their_clock", name=party.name, when=when, city=words.city(other.zone_name)))
    if at and memory.urgency is not Urgency.URGENT and other.is_quiet_at(at):
        lines.append(words("their_quiet_hours", name=party.name))
    return lines


async def _clash(work: Work, event: Memory) -> list[str]:
    found = day.clash(event, await memories.events(work.user.id, MOST_EVENTS), work.user.zone, work.now)
    return [work.words("clashes", label=wording.label(found[1]), time=work.words.time(found[0]))] if found else []


def own_up(work: Work, memory: Memory, timing: Timing, unread: str) -> None:
    """Offers the other reading of a time, and asks about time words that were not understood."""
    words = work.words
    if timing.other and timing.other > work.now:
        is_same_clock = timing.first and words.time(timing.first) == words.time(timing.other)
        other = words.dated(timing.other.astimezone(words.zone).date()) if is_same_clock else words.when(timing.other)
        work.reply.offer(Move("instead", memory.id, timing.other).button(words("button_instead", day=other)))
    if unread:
        work.reply.tell("ask_unread", words=wording.shortened(unread))
        work.reply.offer(Dismiss().button(words("button_as_it_is")))
        work.reply.ask(Asked.WHEN, memory=memory)


def _about_the_clock(work: Work, memory: Memory, trigger: Trigger) -> list[str]:
    if trigger.next_at is None:
        return []
    words, user, lines = work.words, work.user, []
    coming = [trigger.next_at]
    if trigger.repeat:
        later = firings(trigger.repeat, lifecycle.clock_zone(trigger, user.zone), after=trigger.next_at)
        coming += islice(takewhile(lambda moment: moment < coming[0] + timedelta(days=1), later), 48 * 6)
    is_held = memory.side is not Side.SENT and lifecycle.yields_to_quiet_hours(memory, trigger)
    if is_held and any(user.is_quiet_at(moment) for moment in coming):
        key = "pauses_overnight" if trigger.repeat and trigger.repeat.step else "held_until"
        lines.append(words(key, start=words.clock(user.quiet.start), end=words.clock(user.quiet.end)))
    if trigger.repeat and (country := trigger.repeat.workdays_of):
        first = trigger.next_at.astimezone(user.zone).date()
        if first.weekday() >= calendars.SATURDAY:
            lines.append(words("make_up_day"))
        years = sorted({first.year, (first + timedelta(days=45)).year})
        if unknown := next((year for year in years if not calendars.has_workday_table(country, year)), None):
            lines.append(words("no_workday_table", year=unknown))
    return lines
