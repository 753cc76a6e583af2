"""The words after `/edit 12`: a new time, new words, or both."""

from domain.memory import Memory
from understanding.builtin import keeping, plain
from understanding.builtin.cues import cue
from understanding.builtin.things import without
from understanding.commands import Amend, Command, Reschedule
from understanding.drafting import LONGEST_TASK
from understanding.situation import numbers_of
from understanding.text import fold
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
