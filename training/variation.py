"""Each time an example is used it comes a little changed: other slots, other company, no punctuation."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from random import Random

from training.examples import Example, Piece, Thing
from understanding.builtin.tags import Act, Flag, Role, Shown, State
from understanding.keywords import share_found
from understanding.text import has_han

MOST_MEMORIES = 5
NEW_THINGS = (Act.TASK, Act.EVENT, Act.WAITING, Act.FACT, Act.WISH)
JOINTS = {
    False: (". ", ". ", ", ", ", and ", " and ", " also ", ". Also, ", " oh and ", "\n", "\n"),
    True: ("。", "，", "，", " ", "，还有", "，另外", "然后", "；", "\n", "对了"),
}
_PUNCTUATION = re.compile(r"[，。！？、]|[,.!?](?!\S)")
_COMPANY = {Act.ASK: State.FACT, Act.FACT: State.FACT, Act.REPORT: State.WAITS}  # the memories easiest to mistake
_CONDITIONS = {Role.AT, Role.LEAVE, Role.WITH, Role.AFTER}


def _roles(thing: Thing) -> list[Role]:
    return [role for role, _ in thing.pieces]


def _named_verbatim(example: Example) -> Piece | None:
    """The marked words by which a message names its one memory, if the memory holds those very words."""
    thing = example.things[0]
    named = [piece for piece in thing.pieces if piece[0] in (Role.LABEL, *_CONDITIONS)]
    if len(example.things) > 1 or len(thing.means) != 1 or len(named) != 1 or thing.acts[0] is Act.FACT:
        return None
    return named[0] if len(named[0][1]) > 1 and named[0][1] in example.memories[min(thing.means)][1] else None


def _is_new(example: Example) -> bool:
    return example.is_marked and all(each.acts[0] in NEW_THINGS and not each.means for each in example.things)


class Varier:
    def __init__(self, examples: Sequence[Example], dice: Random) -> None:
        self._dice = dice
        self._slots: dict[tuple[object, ...], list[str]] = defaultdict(list)
        self._new: dict[bool, list[Thing]] = defaultdict(list)
        self._names: dict[tuple[Role, bool], list[str]] = defaultdict(list)
        self._memories: dict[tuple[State, bool], list[Shown]] = defaultdict(list)
        for example in examples:
            is_chinese = has_han(example.text)
            for memory in example.memories:
                self._memories[memory[0], is_chinese].append(memory)
            if named := _named_verbatim(example):
                self._names[named[0], is_chinese].append(named[1])
            for thing in example.things:
                for role, words in thing.pieces:
                    if key := self._slot(thing, role):
                        self._slots[key].append(words)
            if _is_new(example) and len(example.things) == 1 and len(example.text) < (30 if is_chinese else 70):
                self._new[is_chinese].append(example.things[0])

    @staticmethod
    def _slot(thing: Thing, role: Role) -> tuple[object, ...] | None:
        """Words under one key can stand in for each other."""
        act = thing.acts[0]
        is_free = role in (Role.LABEL, *_CONDITIONS) and act in (Act.TASK, Act.EVENT)
        if _roles(thing).count(role) != 1 or not (is_free or role is Role.TIME):
            return None
        return act, role, has_han(thing.text), Flag.URGENT in thing.flags

    def _chance(self, chance: float) -> bool:
        return self._dice.random() < chance

    def vary(self, example: Example) -> Example:
        example = replace(example, things=tuple(map(self._with_other_slots, example.things)))
        if _is_new(example) and len(example.things) == 1 and self._chance(0.12):
            example = self._with_another_thing(example)
        if (named := _named_verbatim(example)) and self._chance(0.45):
            example = self._with_a_twin(example, named)
        if self._chance(0.15):
            example = replace(example, things=tuple(map(_unpunctuated, example.things)))
        return self._among_other_memories(example)

    def _with_other_slots(self, thing: Thing) -> Thing:
        def swapped(role: Role, words: str) -> Piece:
            others = self._slots.get(self._slot(thing, role) or ())
            return role, self._dice.choice(others) if others and self._chance(0.2) else words

        return replace(thing, pieces=tuple(swapped(*piece) for piece in thing.pieces))

    def _with_another_thing(self, example: Example) -> Example:
        is_chinese = has_han(example.text)
        joint, other = self._dice.choice(JOINTS[is_chinese]), self._dice.choice(self._new[is_chinese])
        word = joint.lstrip(".,，。；\n ")  # the punctuation ends one thing, and the word begins the next
        first = replace(example.things[0], pieces=(*example.things[0].pieces, (Role.NONE, joint.removesuffix(word))))
        return replace(example, things=(first, replace(other, pieces=((Role.NONE, word), *other.pieces))))

    def _with_a_twin(self, example: Example, named: Piece) -> Example:
        """Beside the memory, or in its place, comes one that differs only in what the message names."""
        (thing,), (role, words) = example.things, named
        other, memories = self._dice.choice(self._names[role, has_han(example.text)]), list(example.memories)
        state, held = memories[min(thing.means)]
        if share_found(other, held) or share_found(words, other):
            return example
        twin = State.OPEN if state in (State.LAST, State.RANG) else state, held.replace(words, other)
        if self._chance(0.5):
            return replace(example, memories=(*memories, twin))
        memories[min(thing.means)] = twin
        return replace(example, things=(replace(thing, means=frozenset()),), memories=tuple(memories))

    def _among_other_memories(self, example: Example) -> Example:
        memories = list(enumerate(example.memories))
        if self._chance(0.05):
            memories = []  # what the words ask for is the same when nothing matches them
        if self._chance(0.3 if len(memories) < 2 else 0.15):
            alike = _COMPANY.get(example.things[0].acts[0], State.OPEN)
            state = alike if self._chance(0.6) else self._dice.choice((State.OPEN, State.WAITS, State.FACT))
            pool = self._memories[state, has_han(example.text) != self._chance(0.05)]
            room = max(0, min(self._dice.choice((1, 1, 1, 2, 3)), MOST_MEMORIES - len(memories)))
            memories += [(-1, each) for each in self._dice.sample(pool, room)]
        self._dice.shuffle(memories)
        # Whatever is open may have been spoken of last, or, if the words name their own thing, have just rung.
        is_named = all(Role.LABEL in _roles(thing) for thing in example.things)
        if memories and memories[0][1][0] is State.OPEN and not {State.RANG, State.LAST} & {m[0] for _, m in memories}:
            was, (_, words) = memories[0]
            if (is_named or was >= 0) and self._chance(0.45):
                memories[0] = was, (State.RANG if is_named and self._chance(0.3) else State.LAST, words)
        things = (
            replace(thing, means=frozenset(at for at, (was, _) in enumerate(memories) if was in thing.means))
            for thing in example.things
        )
        return replace(example, things=tuple(things), memories=tuple(memory for _, memory in memories))


def _unpunctuated(thing: Thing) -> Thing:
    return replace(thing, pieces=tuple((role, _PUNCTUATION.sub("", words)) for role, words in thing.pieces))
