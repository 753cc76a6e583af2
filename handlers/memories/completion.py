"""Done, skip and cancel."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from domain import courses, day, lifecycle, single_times
from domain.history import Entry
from domain.memory import TASK_TYPES, Memory, Occurrence, Outcome, Status
from handlers.memories import receipt
from handlers.wording import memories as wording
from handlers.work import Work
from storage import occurrences
from storage.codec import new_id
from understanding.when.days import ImpossibleTime
from understanding.when.period import Period

MOST_DAYS_IN_PART = 31  # each time that is spared becomes a trigger
MOST_LOGGED = 8  # of today's skipped times


async def leave_open(work: Work, memory: Memory, rest: str, *, is_done: bool) -> None:
    """A part of it is done or dropped, and the rest stays."""
    memory = await work.change(memory, replace(memory, text=rest))
    heading = work.words("partly_done" if is_done else "partly_cancelled")
    work.reply.say(f"{heading}\n{wording.in_full(memory, work.words)}", memory)


def _is_open_task(work: Work, memory: Memory) -> bool:
    if memory.type not in TASK_TYPES:
        work.reply.say(work.words("not_a_task", label=wording.label(memory), number=memory.number), memory)
    elif memory.status in (Status.DONE, Status.ARCHIVED):
        work.reply.say(work.words("already_closed", label=wording.label(memory)), memory)
    elif memory.status is Status.PAUSED and memory.repeats:
        work.reply.say(wording.paused(memory, work.words), memory)
    else:
        return True
    return False


def _report(work: Work, key: str, memory: Memory, *details: str) -> None:
    coming = [work.words("next", when=work.words.when(memory.next_at))] if memory.next_at else []
    label = wording.answered(memory, work.by)
    work.reply.say("\n".join([work.words(key, label=label), *details, *coming]), memory)


def _passing_next_firing(work: Work, memory: Memory) -> Memory:
    clock = memory.clock
    if clock is None or clock.next_at is None:
        return memory
    return memory.with_trigger(clock, lifecycle.advanced(clock, work.user.zone, after=clock.next_at))


async def complete(work: Work, memory: Memory, *, may_be_early: bool = True, at: datetime | None = None) -> None:
    """`at` is when it was done, if that was not now."""
    if not _is_open_task(work, memory):
        return
    new, clock, ahead = memory, memory.clock, []
    if memory.repeats and clock and clock.next_at and not (courses.counts_from_done(memory) and may_be_early):
        is_nearer = memory.open is None or clock.next_at - work.now < work.now - memory.open.due_at
        if may_be_early and not at and is_nearer and lifecycle.can_be_done_early(clock, work.user.zone, work.now):
            new, ahead = _passing_next_firing(work, memory), [clock.next_at]
        elif memory.open is None:
            work.reply.say(f"{work.words('not_due')}\n{wording.in_full(memory, work.words)}", memory)
            return
    elif memory.open is None:
        ahead = [at or work.happened_at]
    _report(work, "done", await settle(work, memory, Outcome.DONE, new, ahead=ahead, at=at))


async def settle(
    work: Work,
    memory: Memory,
    outcome: Outcome,
    new: Memory | None = None,
    *,
    ahead: Sequence[datetime] = (),
    at: datetime | None = None,
) -> Memory:
    """Answers the open occurrence, or else the times `ahead`, which have not rung. A one-off closes with it."""
    new, at = new or memory, at or work.happened_at
    if outcome is Outcome.DONE and courses.counts_from_done(memory):
        new = courses.counted_afresh(new, work.user.zone, at)
    return await record(work, memory, replace(lifecycle.answered(new), done_by=work.by), outcome, ahead, at)


async def record(
    work: Work, memory: Memory, new: Memory, outcome: Outcome, ahead: Sequence[datetime], at: datetime
) -> Memory:
    settled = await work.change(memory, new)
    if ahead:
        await _log(work, settled, outcome, ahead, at)
    elif memory.open:
        await occurrences.close([memory.open.id], outcome, at, work.by)
    if due_at := next(iter(ahead), memory.open and memory.open.due_at):
        work.answers[memory.id] = Entry(due_at=due_at, outcome=outcome, answered_at=at)
    if outcome is Outcome.DONE:
        work.completed.append(settled)
    return settled


async def _log(work: Work, memory: Memory, outcome: Outcome, times: Sequence[datetime], at: datetime) -> None:
    """As a part of the change that was just made, so that Undo takes it out of the history."""
    logged = [
        Occurrence(id=new_id(), memory_id=memory.id, due_at=each, outcome=outcome, answered_at=at) for each in times
    ]
    await occurrences.add((work.user.id, each) for each in logged)
    if work.by:
        await occurrences.close([each.id for each in logged], outcome, at, work.by)
    work.changes[-1] = replace(work.changes[-1], logged=tuple(each.id for each in logged))


async def skip(work: Work, memory: Memory, periods: Sequence[Period] = ()) -> None:
    if not _is_open_task(work, memory):
        return
    try:
        if not memory.repeats:
            await _skip_a_one_off(work, memory, periods)
        elif periods and any(each.repeat for each in memory.triggers):
            await _skip_days(work, memory, periods)
        else:
            passed = memory if memory.open else _passing_next_firing(work, memory)
            ahead = [memory.next_at] if memory.next_at and not memory.open else []
            _report(work, "skipped", await settle(work, memory, Outcome.SKIPPED, passed, ahead=ahead))
    except ImpossibleTime:
        work.reply.tell("no_such_day")


async def _skip_a_one_off(work: Work, memory: Memory, periods: Sequence[Period]) -> None:
    """It is cancelled, unless it does not fall in those days."""
    zone = work.user.zone
    if not periods or any(day.between([memory], *each.bounds(work.words.today, zone), zone) for each in periods):
        await cancel(work, memory)
    else:
        await receipt.give(work, memory, heading="nothing_changed")


async def _skip_days(work: Work, memory: Memory, periods: Sequence[Period]) -> None:
    """Where a time or a part of the day is named and fits only some of a day's times, only those are left out."""
    zone, words = work.user.zone, work.words
    days = sorted({day for period in periods for day in period.each_day(words.today)})
    is_by_clock = any(period.first.has_time for period in periods)
    if is_by_clock and len(days) > MOST_DAYS_IN_PART:
        work.reply.tell("cannot_feature")
        return
    rang = [memory.open.due_at] if memory.open and memory.open.due_at.astimezone(zone).date() in days else []
    times = rang + [at for day in days if is_by_clock for at in single_times.on(memory, day, zone, work.now)]
    meant = [at for at in times if any(period.fits_the_clock(at.astimezone(zone).time()) for period in periods)]
    if is_by_clock and meant:
        new, named = single_times.without(memory, meant, zone, work.now), list(map(words.when, meant))
    else:
        new, named, meant = (
            lifecycle.without_whole_days(memory, days, zone, work.now),
            list(map(words.dated, days)),
            rang,
        )
    stays_open = memory.open and memory.open.due_at not in meant
    new = await work.change(memory, new) if stays_open else await settle(work, memory, Outcome.SKIPPED, new)
    coming, left = (single_times.on(each, words.today, zone, work.now) for each in (memory, new))
    await _log(work, new, Outcome.SKIPPED, [at for at in coming if at not in left][:MOST_LOGGED], work.happened_at)
    named = named if len(named) < 4 else [words("day_span", first=named[0], last=named[-1])]
    _report(work, "skipped", new, words("skipped_days", days=words.joined(named)))


async def cancel(work: Work, memory: Memory) -> None:
    if memory.status in (Status.DONE, Status.ARCHIVED):
        work.reply.say(work.words("already_closed", label=wording.label(memory)), memory)
        return
    memory = await work.change(memory, lifecycle.closed(memory, Status.ARCHIVED))
    key = "cancelled" if memory.type in TASK_TYPES else "put_away"
    work.reply.say(work.words(key, label=wording.label(memory), number=memory.number), memory)
