"""One change to many reminders: which of them it spares, what it means for a repeat, and one short receipt."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

from domain import day
from domain.memory import Memory, Urgency
from handlers.wording import agenda
from handlers.wording import memories as wording
from handlers.work import Work
from understanding.commands import Cancel, Change, Complete, Pause, Reschedule, Resume, Scope, Selection, Skip, Snooze
from understanding.when.phrase import When, on_date

MANY, MOST_LISTED = 3, 15
_HEADINGS: dict[type, str] = {
    Complete: "done",
    Cancel: "cancelled",
    Skip: "skipped",
    Pause: "paused",
    Resume: "resumed",
}


def medicine_in(command: Change, found: list[Memory]) -> list[Memory]:
    """What is urgent is changed only by name, or after a question that lists it."""
    if not isinstance(command.targets, Selection) or command.targets.means_one or isinstance(command, Cancel | Resume):
        return []
    urgent = [each for each in found if each.urgency is Urgency.URGENT]
    if isinstance(command, Complete):
        return [each for each in urgent if not each.open]
    return [each for each in urgent if each.repeats or isinstance(command, Pause)]


def say_spared(work: Work, medicine: list[Memory]) -> None:
    if medicine:
        work.reply.say(f"{work.words('medicine_spared')}\n{_listed(work, medicine)}", *medicine[:MOST_LISTED])


def for_one(work: Work, memory: Memory, command: Change) -> Change:
    """A repeat that was picked by a day, or as overdue, is changed for that time only."""
    picked = command.targets
    if not isinstance(picked, Selection):
        return command
    if isinstance(command, Complete):
        return replace(command, is_named=not picked.overdue and memory.urgency is not Urgency.URGENT)
    if isinstance(command, Skip) and picked.period and not command.days:
        return replace(command, days=(picked.period,))
    if not isinstance(command, Reschedule) or any(each.repeats for each in command.when):
        return command
    if picked.overdue and memory.repeats:
        return Snooze(when=command.when or (When(delay=command.by),))
    zone = work.user.zone
    due = day.between([memory], *picked.period.bounds(work.words.today, zone), zone) if picked.period else []
    on = replace(on_date(due[0][0].astimezone(zone)), part=picked.period.first.part) if due and picked.period else None
    return replace(command, scope=Scope.OCCURRENCE, occurrence=on)


def _listed(work: Work, memories: list[Memory]) -> str:
    return work.words.listed([agenda.brief_line(each, work.words) for each in memories[:MOST_LISTED]], len(memories))


@asynccontextmanager
async def one_receipt(work: Work, command: Change, found: list[Memory]) -> AsyncIterator[None]:
    """For many, each one's own receipt gives way to a list of how they now stand."""
    if len(found) < MANY:
        yield
        return
    reply, before = work.reply, len(work.changes)
    with work.aside():
        yield
    words, ids = work.words, {each.after.id for each in work.changes[before:] if each.after}
    standing = await work.load(*(each.id for each in found))
    if changed := [each for each in standing if each.id in ids]:
        lines = [words(f"many_{_HEADINGS.get(type(command), 'changed')}", n=len(changed)), _listed(work, changed)]
        lines += [
            wording.pause_ends(each, words, "all")
            for each in changed[:1]
            if not each.is_live and isinstance(command, Pause)
        ]
        reply.say("\n".join(lines), *changed[:MOST_LISTED])
    if left := [each for each in standing if each.id not in ids]:
        reply.say(f"{words('many_left')}\n{_listed(work, left)}", *left[:MOST_LISTED])
    if unread := getattr(command, "unread", ""):
        reply.tell("ask_unread", words=wording.shortened(unread))
