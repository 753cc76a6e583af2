"""A paused memory is not fired, recalled or sent to a model."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import datetime, time, timedelta

from domain import courses, lifecycle
from domain.memory import Memory, Status
from domain.recurrence import instant
from handlers.memories import completion, receipt
from handlers.wording import memories as wording
from handlers.work import Work
from storage import occurrences
from understanding.commands import Pause
from understanding.when.days import ImpossibleTime, day_range
from understanding.when.period import Period
from understanding.when.phrase import When, on_date
from understanding.when.resolve import resolve


def _moment(work: Work, when: When | None) -> datetime | None:
    """A day is meant from its beginning. Raises ImpossibleTime."""
    if when is None:
        return None
    if when.delay or when.clocks:
        return resolve(when, work.happened_at, work.user.zone).first or work.now
    return instant(datetime.combine(day_range(when, work.words.today)[0], time.min), work.user.zone)


async def pause_as_told(work: Work, memory: Memory, command: Pause) -> None:
    try:
        since, until = _moment(work, command.since), _moment(work, command.until)
    except (ImpossibleTime, OverflowError):
        work.reply.tell("no_such_day")
        return
    if until and until <= max(work.now, since or work.now):
        work.reply.tell("pause_is_over")
    elif not since or since <= work.now:
        await pause(work, memory, until)
    elif until and memory.repeats and memory.is_live:
        first, last = (each.astimezone(work.user.zone) for each in (since, until - timedelta(seconds=1)))
        await completion.skip(work, memory, [Period(on_date(first), on_date(last))])
    else:
        await receipt.give(work, memory, heading="pauses_only_repeats")


async def pause(work: Work, memory: Memory, until: datetime | None = None) -> None:
    if memory.is_live:
        memory = await work.change(memory, lifecycle.paused(memory, until))
    elif memory.status is Status.PAUSED and until and until != memory.paused_until:
        memory = await work.change(memory, replace(memory, paused_until=until))
    is_paused = memory.status is Status.PAUSED
    text = (
        wording.paused(memory, work.words) if is_paused else work.words("already_closed", label=wording.label(memory))
    )
    work.reply.say(text, memory)


def is_on_a_break(work: Work, memory: Memory) -> bool:
    days = courses.left_out_days(memory, work.user.zone, work.now) if memory.is_live else []
    return memory.status is Status.PAUSED or courses.is_a_break(days)


async def resume(work: Work, memory: Memory, on: When | None = None) -> None:
    zone = work.user.zone
    try:
        at = max(_moment(work, on) or work.now, work.now)
    except (ImpossibleTime, OverflowError):
        work.reply.tell("no_such_day")
        return
    if memory.status is Status.PAUSED and at > work.now:
        await pause(work, memory, at)
    elif memory.status in (Status.PAUSED, Status.DORMANT):
        await receipt.give(
            work, await work.change(memory, lifecycle.resumed(memory, zone, work.now)), heading="resumed"
        )
    elif memory.is_live and courses.left_out_days(memory, zone, at):
        await occurrences.unskip(memory.id, at)
        back = courses.with_every_day(memory, zone, work.now, since=at.astimezone(zone).date())
        await receipt.give(work, await work.change(memory, back), heading="resumed")
    else:
        work.reply.say(work.words("not_paused", label=wording.label(memory)), memory)


@asynccontextmanager
async def lifted(work: Work, memory: Memory) -> AsyncIterator[Memory]:
    """For a correction, which needs the times that a pause holds back, and does not end the pause."""
    if memory.status is not Status.PAUSED:
        yield memory
        return
    yield await work.change(memory, lifecycle.resumed(memory, work.user.zone, work.now))
    await pause(work, (await work.load(memory.id))[0], memory.paused_until)
