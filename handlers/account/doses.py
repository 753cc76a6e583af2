"""What a change of zone does to the next dose of a medicine."""

from datetime import timedelta

from domain.buttons import Pin
from domain.memory import Memory, TriggerKind, Urgency
from handlers.wording import memories as wording
from handlers.work import Work
from storage import occurrences


def is_medicine(memory: Memory) -> bool:
    """Or anything else that repeats on the clock and is urgent, as a medicine is."""
    repeats = any(each.repeat and each.kind is TriggerKind.TIME for each in memory.triggers)
    return repeats and memory.is_live and memory.urgency is Urgency.URGENT


async def tell_next(work: Work, before: Memory, after: Memory) -> None:
    if not (before.clock and before.clock.next_at and after.clock and after.clock.next_at):
        return
    words, rings_at = work.words, max(after.clock.next_at, work.now)
    lines = [wording.headline(after, whole=False)]
    lines.append(words("next", when=words.when(rings_at)) if rings_at > work.now else words("dose_now"))
    shift = rings_at - max(before.clock.next_at, work.now)
    moved = words("dose_later" if shift > timedelta() else "dose_sooner", span=words.hours(abs(shift)))
    last = await occurrences.latest(after.id, that_rang=True)
    if last and last.due_at < rings_at:
        # The last ring is named, since a dose that was marked done ahead of its time has none.
        gap, rang = words.hours(rings_at - last.due_at), words.when(last.due_at)
        lines.append(words("dose_gap_moved" if shift else "dose_gap", gap=gap, rang=rang, moved=moved))
    else:
        lines.append(words("dose_moved", moved=moved) if shift else words("dose_unmoved"))
    work.reply.say("\n".join(lines), after)


def ask_which_clock(work: Work, memory: Memory, old_zone: str) -> None:
    if any(each.repeat and not (each.zone or each.repeat.step) for each in memory.triggers):
        words = work.words
        home, here = words.city(old_zone), words.city(work.user.zone_name)
        work.reply.tell("which_clock", number=memory.number, old=home, new=here)
        work.reply.offer(
            Pin(memory.id, old_zone).button(f"#{memory.number} {words('button_clock', city=home)}"),
            Pin(memory.id).button(f"#{memory.number} {words('button_clock', city=here)}"),
        )
