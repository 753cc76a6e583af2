"""How a ping looks: when it rings, and after it has been answered."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from domain import courses
from domain.buttons import OnMemory
from domain.memory import Memory, Occurrence, Outcome, Reason, Side, Sort, Status, TriggerKind
from domain.messages import Button, Member
from domain.user import User
from handlers.triggers import places
from handlers.wording import memories as wording
from handlers.wording.words import Words
from storage import companions, memories, occurrences
from storage import places as stored_places
from understanding import people

NOTICEABLY_LATE = timedelta(minutes=2)
MANY = 4  # from then on, a merged ping has one line and one button for each


@dataclass(frozen=True)
class Rung:
    memory: Memory
    occurrence: Occurrence

    @property
    def is_open(self) -> bool:
        return self.occurrence.outcome is Outcome.OPEN and self.memory.is_live

    @property
    def is_snoozed(self) -> bool:
        return self.occurrence.snoozed and self.occurrence.again_at is not None

    @property
    def awaits_answer(self) -> bool:
        return self.is_open and not self.is_snoozed


async def load(user_id: int, occurrence_ids: Sequence[int]) -> list[Rung]:
    found = await occurrences.load(user_id, occurrence_ids)
    theirs = {each.id: each for each in await memories.load(user_id, [each.memory_id for each in found.values()])}
    return [Rung(theirs[found[key].memory_id], found[key]) for key in dict.fromkeys(occurrence_ids) if key in found]


def merged(blocks: Sequence[str]) -> str:
    return "\n\n".join(blocks) if len(blocks) < MANY else "\n".join(each.replace("\n", " · ") for each in blocks)


def _label(rung: Rung, words: Words) -> str:
    dose = courses.dose_on(rung.memory, rung.occurrence.due_at.astimezone(words.zone).date())
    return wording.label(replace(rung.memory, text=f"{rung.memory.text} {dose}".strip()), whole=True)


def as_it_rings(rung: Rung, reason: Reason, due_at: datetime, words: Words) -> str:
    party = rung.memory.party
    if party is None or party.side in (Side.MEMBER, Side.UNSENT):
        return _own(rung, reason, due_at, words)
    plain = replace(rung, memory=replace(rung.memory, party=None))
    if party.side is Side.SENT:
        return words("no_answer", name=party.name, label=_label(plain, words), when=words.when(rung.occurrence.due_at))
    lines = [_own(plain, reason, due_at, words), words("is_from", name=party.name)]
    return "\n".join([*lines, *wording.party_lines(rung.memory, words)])


def _own(rung: Rung, reason: Reason, due_at: datetime, words: Words) -> str:
    lines = [f"⏰ {_label(rung, words)}"]
    trigger = next((each for each in rung.memory.triggers if each.id == rung.occurrence.trigger_id), None)
    if trigger and trigger.kind is not TriggerKind.TIME:
        lines = [wording.headline(rung.memory), wording.condition(trigger, words)]
    elif trigger and (trigger.event_at or (trigger.repeat and trigger.repeat.lead)):
        event_at = trigger.event_at or rung.occurrence.due_at + (trigger.repeat.lead if trigger.repeat else timedelta())
        when = words.when(event_at) if trigger.named else words.day_of(event_at)
        key = "due_in" if rung.memory.sort is Sort.DEADLINE else "event_in"
        is_ahead = event_at - words.now >= timedelta(minutes=1)
        lines.append(words(key, span=words.how_far(event_at), when=when) if is_ahead else words("event_at", when=when))
    if trigger and trigger.booking:
        lines.append(f"📅 {trigger.booking.title}")
    if reason is Reason.NAG:
        lines.append(words("still_open"))
    elif words.now - due_at > NOTICEABLY_LATE:
        lines.append(words("was_due", when=words.when(due_at)))
    return "\n".join(lines)


def as_it_stands(rung: Rung, words: Words) -> str:
    memory, occurrence, label = rung.memory, rung.occurrence, _label(rung, words)
    if rung.is_open and rung.is_snoozed and occurrence.again_at:
        return f"⏰ {label}\n{words('snoozed', when=words.when(occurrence.again_at))}"
    if rung.is_open:
        return f"⏰ {label}"
    if memory.status is Status.PAUSED:
        return wording.paused(memory, words)
    if occurrence.outcome is Outcome.SKIPPED:
        key = "skipped"
    elif occurrence.outcome is Outcome.DONE or (memory.status is Status.DONE and not memory.repeats):
        key = "done"
    else:
        key = "cancelled" if memory.status is Status.ARCHIVED else "overtaken"
    coming = [words("next", when=words.when(memory.next_at))] if memory.next_at else []
    return "\n".join([words(key, label=" · ".join(filter(None, [label, occurrence.by]))), *coming])


def place_of(memory: Memory) -> str | None:
    """The place for which it last rang."""
    rang = [each for each in memory.triggers if each.kind is TriggerKind.LOCATION and each.fired_at]
    return rang[0].words if rang else None


async def offer_to_save(user: User, memory: Memory, words: Words) -> tuple[tuple[Button, ...], ...]:
    """After 我到盒马了, if Kept knows where the user is but not where 盒马 is."""
    trigger = next((each for each in memory.triggers if memory.open and each.id == memory.open.trigger_id), None)
    if trigger is None or trigger.kind is not TriggerKind.LOCATION or trigger.leaving or trigger.implied:
        return ()
    if not user.whereabouts.is_known(words.now) or any(
        each.points for each in places.among(await stored_places.of(user.id), trigger)
    ):
        return ()
    return ((OnMemory("place", memory.id).button(words("button_save_place", place=trigger.words)),),)


async def mentions(room_id: int, rung: Sequence[Rung]) -> tuple[Member, ...]:
    """Someone who was unknown when it was set may have spoken since."""
    parties = {party for each in rung if (party := each.memory.party) and party.side is Side.MEMBER}
    known = await companions.of(room_id) if any(not each.who for each in parties) else []
    found = {
        each.name: [each.who] if each.who else [one.who for one in people.called(each.name, known)] for each in parties
    }
    return tuple(Member(sender=whos[0], name=name) for name, whos in sorted(found.items()) if len(whos) == 1)
