"""Done, skip and cancel."""

from dataclasses import replace
from datetime import date, timedelta

from domain import lifecycle
from domain.buttons import ConfirmAll, Dismiss, MemoryAction, OnMemory
from domain.memory import ALL_TYPES, TASK_TYPES, Memory, MemoryType, Outcome, Status
from domain.user import Asked
from handlers.memories import capture, references
from handlers.turn import Turn
from handlers.wording import agenda
from handlers.wording import memories as wording
from handlers.work import Work
from understanding.parts import left_to_do
from understanding.reading import Act, Item
from understanding.when.days import ImpossibleTime, day_range
from understanding.when.phrase import When

MOST_LISTED = 15
_ACTIONS: dict[Act, MemoryAction] = {Act.DONE: "done", Act.SKIP: "skip", Act.CANCEL: "cancel"}


async def by_words(turn: Turn, item: Item) -> None:
    meant = await references.find(
        turn, item, ALL_TYPES if item.act is Act.CANCEL and not item.otherwise else TASK_TYPES
    )
    if not meant.memories:
        if item.otherwise and meant.is_named:
            await capture.store(turn, item.otherwise, heading="kept_instead" if item.act is Act.DONE else None)
        else:
            references.say_none(turn, item, meant)
    elif item.everything and item.act is Act.CANCEL:
        _confirm_cancelling(turn, meant.memories)
    elif not meant.is_settled:
        references.ask_which(turn, meant.memories, lambda memory: OnMemory(_ACTIONS[item.act], memory.id))
    else:
        for memory in meant.memories:
            await _close(turn, memory, item, is_named=meant.is_named)


async def _close(work: Work, memory: Memory, item: Item, *, is_named: bool) -> None:
    if memory.type is MemoryType.ACTION and memory.is_live and (rest := left_to_do(memory.text, item.text)):
        memory = await work.change(memory, replace(memory, text=rest))
        heading = work.words("partly_done" if item.act is Act.DONE else "partly_cancelled")
        work.reply.say(f"{heading}\n{wording.in_full(memory, work.words)}", memory)
    elif item.act is Act.DONE:
        await complete(work, memory, may_be_early=is_named)
    elif item.act is Act.SKIP or (item.when and item.when.has_day and memory.clock and memory.clock.repeat):
        # 周三周四不用提醒打卡 drops those days, not the series.
        await (cancel(work, memory) if item.when and item.when.repeats else skip(work, memory, item.when))
    else:
        await cancel(work, memory)


async def offer_done(work: Work) -> bool:
    """A "yep" to a ping may or may not mean that it is done, and a thumbs-up would leave that in doubt."""
    ringing = await references.still_ringing(work) if work.user.dialogue.ping_came_last else []
    if ringing:
        references.ask_which(work, ringing, lambda memory: OnMemory("done", memory.id), "mark_done")
    return bool(ringing)


def _is_open_task(work: Work, memory: Memory) -> bool:
    if memory.type not in TASK_TYPES:
        work.reply.say(work.words("not_a_task", label=wording.label(memory), number=memory.number), memory)
    elif memory.status in (Status.DONE, Status.ARCHIVED):
        work.reply.say(work.words("already_closed", label=wording.label(memory)), memory)
    elif memory.status is Status.PAUSED and memory.repeats:
        work.reply.say(work.words("paused", label=wording.label(memory), number=memory.number), memory)
    else:
        return True
    return False


def _report(work: Work, key: str, memory: Memory, *details: str) -> None:
    coming = [work.words("next", when=work.words.when(memory.next_at))] if memory.next_at else []
    work.reply.say("\n".join([work.words(key, label=wording.label(memory)), *details, *coming]), memory)


def _passing_next_firing(work: Work, memory: Memory) -> Memory:
    clock = memory.clock
    if clock is None or clock.next_at is None:
        return memory
    return memory.with_trigger(clock, lifecycle.advanced(clock, work.user.zone, after=clock.next_at))


async def complete(work: Work, memory: Memory, *, may_be_early: bool = True) -> None:
    if not _is_open_task(work, memory):
        return
    new, clock = memory, memory.clock
    if memory.repeats and clock and clock.next_at:
        is_nearer = memory.open is None or clock.next_at - work.now < work.now - memory.open.due_at
        if may_be_early and is_nearer and lifecycle.can_be_done_early(clock, work.user.zone, work.now):
            new = _passing_next_firing(work, memory)
        elif memory.open is None:
            work.reply.say(f"{work.words('not_due')}\n{wording.in_full(memory, work.words)}", memory)
            return
    _report(work, "done", await settle(work, memory, Outcome.DONE, new))


async def settle(work: Work, memory: Memory, outcome: Outcome, new: Memory | None = None) -> Memory:
    """Closes the open occurrence, and the memory with it unless it repeats."""
    memory = await work.change(memory, lifecycle.answered(new or memory), outcome)
    if outcome is Outcome.DONE:
        work.completed.append(memory)
    return memory


async def skip(work: Work, memory: Memory, when: When | None = None) -> None:
    if not _is_open_task(work, memory):
        return
    if not memory.repeats:
        await cancel(work, memory)
        return
    clock, days = memory.clock, _days_named(work, when)
    if days and clock and clock.repeat:
        new = memory.with_trigger(clock, lifecycle.without_days(clock, days, work.user.zone, work.now))
        stays_open = memory.open and memory.open.due_at.astimezone(work.user.zone).date() > max(days)
        new = await work.change(memory, new) if stays_open else await settle(work, memory, Outcome.SKIPPED, new)
    else:
        new = await settle(work, memory, Outcome.SKIPPED, memory if memory.open else _passing_next_firing(work, memory))
    spared = (
        [work.words("skipped_days", days=work.words.joined(list(map(work.words.dated, days))))]
        if 0 < len(days) < 4
        else []
    )
    _report(work, "skipped", new, *spared)


def _days_named(work: Work, when: When | None) -> list[date]:
    if when is None or not when.has_day:
        return []
    try:
        first, last = day_range(when, work.words.today)
    except ImpossibleTime:
        return []
    if when.later and not when.weekdays:  # "skip for two weeks"
        first, last = work.words.today, last - timedelta(days=1)
    days = (first + timedelta(days=step) for step in range(min(366, (last - first).days + 1)))
    return [day for day in days if not when.weekdays or day.weekday() in when.weekdays]


async def cancel(work: Work, memory: Memory) -> None:
    if memory.status in (Status.DONE, Status.ARCHIVED):
        work.reply.say(work.words("already_closed", label=wording.label(memory)), memory)
        return
    memory = await work.change(memory, lifecycle.closed(memory, Status.ARCHIVED))
    key = "cancelled" if memory.type in TASK_TYPES else "put_away"
    work.reply.say(work.words(key, label=wording.label(memory), number=memory.number), memory)


def _confirm_cancelling(work: Work, doomed: list[Memory]) -> None:
    words = work.words
    lines = words.listed([agenda.line(each, words) for each in doomed[:MOST_LISTED]], len(doomed))
    work.reply.say(f"{words('cancel_all', n=len(doomed))}\n{lines}", *doomed[:MOST_LISTED])
    press = ConfirmAll("cancel", work.now)
    work.reply.offer(press.button(words("button_cancel_all")), Dismiss().button(words("button_keep")))
    work.reply.ask(Asked.CONFIRM, dict.fromkeys((each.id for each in doomed), press))
