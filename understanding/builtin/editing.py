"""The words after `/edit 12`: a new time, new words, or both. And those after `/pause 12`."""

from domain.memory import Memory
from understanding.builtin import keeping, pauses, plain
from understanding.builtin.cues import cue
from understanding.builtin.tags import Act, Role
from understanding.builtin.things import Thing
from understanding.commands import Amend, Command, Pause, Reschedule
from understanding.drafting import LONGEST_TASK
from understanding.situation import Situation, numbers_of
from understanding.text import fold, without
from understanding.when import marked
from understanding.when.scan import find


def read(words: str, memory: Memory) -> Command:
    if len(words) > LONGEST_TASK:
        return Amend(quote=words, targets=numbers_of([memory]), label=words)
    targets, order = numbers_of([memory]), cue("edit_order").fullmatch(fold(words))
    if order and order["later"] and memory.triggers:
        return Reschedule(quote=words, targets=targets, by=marked.amount(order["later"]))
    if order and order["to"]:  # "move it to Friday" is no new wording, but "move it to the garage" is
        new = words[slice(*order.span("to"))]
        words = new if order["rewords"] or find(new, bare=True) else words
    if not memory.triggers:
        return Amend(quote=words, targets=targets, label=words)
    found = find(words, bare=True)
    if found and not without(words, list(found.spans)):
        return Reschedule(quote=words, targets=targets, when=(found.when,))
    keep = keeping.task(plain.new_thing(words))
    if keep.when or keep.conditions:
        return Reschedule(quote=words, targets=targets, when=keep.when, conditions=keep.conditions, label=keep.label)
    return Amend(quote=words, targets=targets, label=keep.label, nag=keep.nag)


def read_pause(situation: Situation) -> Pause | None:
    text = situation.text[:LONGEST_TASK]
    pause = pauses.pause(Thing(text=text, acts={Act.PAUSE: 1.0}, marks=((Role.TIME, (0, len(text))),)), situation.today)
    return pause if pause.until else None
