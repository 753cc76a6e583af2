"""A day, or a run of days: what is to come, then what slipped. /today, /list and the brief all show it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from heapq import merge

from domain import day
from domain.buttons import OnSlipped, ShowList
from domain.day import Due
from domain.memory import Booking, Memory, MemoryType, Sort, Status
from handlers.triggers import calendar
from handlers.turn import Turn
from handlers.wording import agenda
from handlers.wording import memories as wording
from handlers.work import Work
from storage import memories
from understanding.when.period import Period

MOST_LINES, MOST_SLIPPED = 15, 4
MOST_LOOKED_AT = 500


@dataclass(frozen=True)
class Today:
    coming: list[Due]
    untimed: list[Memory]
    slipped: list[Memory]  # the latest first


def sorted_out(work: Work, reminders: Sequence[Memory]) -> Today:
    zone, now = work.user.zone, work.now
    start, end = day.start_of(now, zone), day.start_of(now, zone, 1)
    late = {each.id: each for each in reminders if day.has_slipped(each, zone, now)}
    todays = day.between((each for each in reminders if not day.has_passed(each, zone, now)), start, end, zone)
    untimed = [memory for _, memory in todays if day.has_no_time(memory)]
    coming = day.between((memory for _, memory in todays if not day.has_no_time(memory)), now, end, zone)
    placed = {memory.id for memory in (*untimed, *(memory for _, memory in coming))}
    # It has rung, and lasts the day or is ahead of its deadline.
    under_way = [pair for pair in todays if pair[1].id not in placed and pair[1].id not in late and _lasts(pair[1])]
    slipped = latest_first(each for each in late.values() if each.id not in placed)
    return Today(coming + under_way, untimed, slipped)


def _lasts(memory: Memory) -> bool:
    return memory.sort is not Sort.TASK and not memory.repeats


def latest_first(slipped: Iterable[Memory]) -> list[Memory]:
    return sorted(slipped, key=lambda each: (each.open.due_at if each.open else each.said_at, -each.id), reverse=True)


async def reminders_by(work: Work, end: datetime) -> list[Memory]:
    return [
        each for each in await memories.due_by(work.user.id, end, MOST_LOOKED_AT) if each.type in agenda.REMINDER_TYPES
    ]


async def today(work: Work) -> Today:
    return sorted_out(work, await reminders_by(work, day.start_of(work.now, work.user.zone, 1)))


async def booked_today(work: Work) -> list[Booking]:
    return await calendar.between(work, work.now, day.start_of(work.now, work.user.zone, 1))


def _in_order(work: Work, own: list[tuple[datetime, str]], booked: Sequence[Booking], *, with_day: bool) -> list[str]:
    """Kept's lines, with those of the user's calendar among them."""
    work.reply.is_digest |= bool(booked)
    theirs = [(each.starts_at, agenda.booked(each, work.words, with_day=with_day)) for each in booked[:MOST_LINES]]
    return [line for _, line in merge(theirs, own, key=lambda pair: pair[0])]


def say_day(
    work: Work, heading: str, coming: Sequence[Due], untimed: Sequence[Memory], booked: Sequence[Booking]
) -> list[Memory]:
    """Returns those of the untimed that it had room for."""
    words, coming_shown, untimed_shown = work.words, coming[:MOST_LINES], untimed[:MOST_LINES]
    own = [(moment, agenda.line_of_a_day(memory, words, moment)) for moment, memory in coming_shown]
    lines = _in_order(work, own, booked, with_day=False)
    lines += [wording.headline(memory, whole=False) for memory in untimed_shown]
    if lines:
        text = words.listed(lines, len(coming) + len(untimed) + len(booked))
        work.reply.say(f"{heading}\n{text}", *(memory for _, memory in coming_shown), *untimed_shown)
    return list(untimed_shown)


def say_slipped(work: Work, slipped: Sequence[Memory], most: int = MOST_SLIPPED) -> None:
    """In one short block, with those who are late to answer in another."""
    words, is_cut = work.words, False
    for key, is_awaited in (("overdue", False), ("late_to_answer", True)):
        if theirs := [each for each in slipped if each.waiting is is_awaited]:
            lines = words.listed([agenda.slipped_line(each, words) for each in theirs[:most]], len(theirs))
            work.reply.say(f"{words(key)}\n{lines}", *theirs[:most])
            is_cut |= len(theirs) > most
    if slipped:
        rest = [ShowList("list", "overdue").button(words("button_all_slipped", n=len(slipped)))] * is_cut
        work.reply.offer(
            *(OnSlipped(each).button(words(f"button_slipped_{each}")) for each in ("today", "clear")), *rest
        )


async def show_today(work: Work, _argument: str = "") -> None:
    found, booked, words = await today(work), await booked_today(work), work.words
    say_day(work, heading(work), found.coming, found.untimed, booked)
    if not (found.coming or found.untimed or booked):
        work.reply.tell("nothing_then", days=words.day(words.today))
    say_slipped(work, found.slipped)


def heading(work: Work, days_ahead: int = 0) -> str:
    words = work.words
    return words(
        "tomorrow_heading" if days_ahead else "today_heading",
        date=words.dated(words.today + timedelta(days=days_ahead)),
    )


async def show_period(turn: Turn, period: Period) -> None:
    """Raises ImpossibleTime."""
    words, zone, now = turn.words, turn.user.zone, turn.now
    (first, last), (start, end) = period.days(words.today), period.bounds(words.today, zone)
    reminders = await memories.of_types(turn.user.id, agenda.REMINDER_TYPES, [Status.ACTIVE])
    has_now = start <= now < end
    coming = day.between(reminders, now if has_now else start, end, zone)
    slipped = sorted_out(turn, reminders).slipped if has_now else []
    placed = {memory.id for memory in (*slipped, *(memory for _, memory in coming))}
    earlier = day.between((each for each in reminders if each.id not in placed), start, end, zone)
    due = coming + [pair for pair in earlier if not day.has_passed(pair[1], zone, now)]
    shown, booked = due[:MOST_LINES], await calendar.between(turn, now if has_now else start, end)
    if shown or booked:
        own = [(moment, agenda.line(memory, words, moment)) for moment, memory in shown]
        lines = _in_order(turn, own, booked, with_day=True)
        turn.reply.say(words.listed(lines, len(due) + len(booked)), *(memory for _, memory in shown))
    else:
        hours = "" if end - start >= timedelta(hours=23) else f" {words.time(start)}–{words.time(end)}"
        turn.reply.tell("nothing_then", days=words.days(max(first, words.today) if has_now else first, last) + hours)
    say_slipped(turn, slipped)
    facts = turn.index.cards_of([MemoryType.KNOWLEDGE], [Status.ACTIVE])
    if passing := await turn.load(*[card.id for card in facts if card.valid_until and card.valid_until > start][-3:]):
        turn.reply.say("\n".join(agenda.line(each, words, whole=True) for each in passing), *passing)
