"""Reads a message without a language model. What it cannot place, it keeps as a note."""

from dataclasses import replace

from domain.memory import TASK_TYPES, Memory, MemoryType
from domain.user import Asked
from understanding.builtin import closed, grouping, held_lists, lines, plain, schedules
from understanding.builtin.composing import NEW_TASKS, compose
from understanding.builtin.cues import cue
from understanding.builtin.mending import mended, shift_of_a_day
from understanding.builtin.pointing import LIKELY
from understanding.builtin.sharing import shared
from understanding.builtin.tagger import Tagger
from understanding.builtin.tags import Act, Flag, Role, Shown, State
from understanding.builtin.things import Thing
from understanding.commands import MOST_COMMANDS, Command, Set, note
from understanding.keywords import NAMED, is_specific, share_found
from understanding.situation import Situation, numbers_of
from understanding.text import fold
from understanding.when.scan import find
from understanding.when.zones import zone_in_answer

LONGEST_READ = 1000  # a longer text is a document, and is kept whole
SHOWN_AT_ONCE = 4  # each memory adds to the model's time
LONGEST_QUOTE = 90  # bytes; past that, a memory is shown by its label
RAMBLE = 300  # bytes
UNDECIDED = 0.5
_LISTED = {
    "urgent": Flag.URGENT,
    "vital": Flag.URGENT,
    "no_rush": Flag.NORUSH,
    "every_time": Flag.EACH,
    "everything": Flag.ALL,
    "since_done": Flag.AGAIN,
    "round_the_clock": Flag.URGENT,
}
_SEEKS_A_MEMORY = (Act.MOVE, Act.ONCE, Act.DONE, Act.SKIP, Act.CANCEL, Act.STEP)
_ADDS_TO_A_TASK = (*NEW_TASKS, Act.WARN, Act.NAG, Act.ALSO, Act.END, Act.CHAT, Act.SNOOZE)


def read(situation: Situation, tagger: Tagger | None) -> tuple[Command, ...]:
    text = situation.text
    alone = Situation(text="", said_at=situation.said_at, zone=situation.zone, day_first=situation.day_first)
    by_lines = lines.read if "\n" in text else lines.read_inline
    if pasted := by_lines(text, lambda line: read(replace(alone, text=line), tagger)):
        return pasted
    if len(text) > LONGEST_READ:
        return (note(text),)
    if known := shift_of_a_day(text) or closed.read(situation):
        return (compose(known, situation) if isinstance(known, Thing) else known,)
    if known_list := held_lists.read(situation):
        return known_list
    if zone := _zone_first(situation):
        return zone, *read(replace(situation, text=text[len(zone.quote) + 1 :].strip(), question=None), tagger)
    if start := _end_of_a_ramble(text):
        return note(text[:start].strip()), *read(replace(situation, text=text[start:]), tagger)
    tagged = _joined(_by_topic(situation, tagger) if tagger else plain.tag(situation))
    things = [_with_listed_flags(part) for each in tagged for part in _apart(_by_plain_form(each), situation)]
    things = grouping.with_steps(schedules.as_one(list(map(mended, things))), situation)
    if len(things) > MOST_COMMANDS:
        return (note(text),)
    if _is_an_unknown_city(things, situation):
        return (Set(quote=text, zone=text),)
    return tuple(shared(things, [compose(thing, situation) for thing in things], situation))


def _end_of_a_ramble(text: str) -> int | None:
    """Where the request begins, in speech that runs on unbroken for longer than any example that the model saw."""
    asks = cue("remind").search(fold(text))
    lead = text[: asks.start()] if asks else ""
    if len(lead.encode()) < RAMBLE or cue("first_clause").match(fold(lead)) or cue("breaks").search(fold(lead)):
        return None
    found = find(lead[-30:])
    return len(lead) - 30 + found.spans[0][0] if found and found.spans[-1][1] >= len(lead[-30:].rstrip()) else len(lead)


def _by_plain_form(thing: Thing) -> Thing:
    """Where the model has no reading to speak of, or passed over the days that a question is about."""
    if thing.act in (Act.ASK, Act.SAID, Act.AGENDA) and not thing.named and cue("got_done").search(thing.folded):
        return replace(thing, acts={Act.HISTORY: 1.0})
    if thing.acts[thing.act] < UNDECIDED or (thing.act is Act.REPORT and not thing.marks):
        return plain.as_stay(thing.text) or thing
    if thing.act in (Act.ASK, Act.SAID) and not thing.spans(Role.TIME, Role.WHICH):
        return plain.as_said_then(thing) or thing
    return thing


def _with_listed_flags(thing: Thing) -> Thing:
    """A dose that is held overnight is too costly a slip to leave to the model alone."""
    return replace(
        thing, flags=thing.flags | {flag for name, flag in _LISTED.items() if cue(name).search(thing.folded)}
    )


def _zone_first(situation: Situation) -> Set | None:
    """The answer to "which city are you in?", with more after it."""
    first = cue("first_clause").match(fold(situation.text))
    zone = zone_in_answer(first[1]) if first and situation.question and situation.question.about is Asked.ZONE else None
    return Set(quote=situation.text[: first.end(1)], zone=zone) if first and zone else None


def _is_an_unknown_city(things: list[Thing], situation: Situation) -> bool:
    question, text = situation.question, situation.text
    is_a_name = (
        len(text.split()) <= 2 and len(text) <= (20 if text.isascii() else 4) and all(map(str.isalpha, text.split()))
    )
    is_asked = question is not None and question.about is Asked.ZONE and question.is_fresh
    rings = any(role is not Role.LABEL and role is not Role.AT for role, _ in things[0].marks) or cue("task").match(
        fold(text)
    )
    return is_asked and is_a_name and not rings and things[0].act not in (Act.HELP, Act.AGENDA, Act.EVENT)


def _by_topic(situation: Situation, tagger: Tagger) -> list[Thing]:
    """Speech has no full stops, so a label can run on past an "oh, and". Each side is then read alone."""
    things = []
    for thing in _tagged(situation, tagger):
        turns = (cue("new_topic").search(thing.folded, start + 1, end - 1) for start, end in thing.spans(Role.LABEL))
        turn = next(filter(None, turns), None) if thing.act in NEW_TASKS else None
        sides = (thing.text[: turn.start()], thing.text[turn.end() :]) if turn else ()
        things += [each for side in sides for each in _tagged(replace(situation, text=side), tagger)] or [thing]
    return things


def _tagged(situation: Situation, tagger: Tagger) -> list[Thing]:
    """The model sees what is in view and the closest memories. If the one meant is not among them, it looks again."""
    in_view = [*situation.numbered(situation.replied_to)[:2], *situation.ringing[:2], *situation.in_focus[:1]]
    ordered = list({memory.id: memory for memory in (*in_view[: SHOWN_AT_ONCE - 1], *situation.memories)}.values())
    things = tagger.tag(situation.text, _shown(ordered[:SHOWN_AT_ONCE], situation))
    unseen = ordered[SHOWN_AT_ONCE:]
    if any(thing.act in (Act.REPORT, Act.CHOOSE) for thing in things):
        wishes = [each for each in unseen if each.type is MemoryType.INTENT and not each.conditions]
        unseen = [each for each in unseen if each.conditions and things[0].act is not Act.CHOOSE] + wishes
    elif any(thing.act in _SEEKS_A_MEMORY and max(thing.means.values(), default=0) < LIKELY for thing in things):
        unseen = [each for each in unseen if each.type in TASK_TYPES]
    else:
        return things
    again = tagger.tag(situation.text, _shown(unseen[: SHOWN_AT_ONCE + 1], situation)) if unseen else []
    if len(again) != len(things):
        return things
    return [replace(thing, means={**thing.means, **more.means}) for thing, more in zip(things, again, strict=True)]


def _shown(memories: list[Memory], situation: Situation) -> dict[int, Shown]:
    return {memory.number or 0: (_state(memory, situation), _as_said(memory)) for memory in memories}


def _state(memory: Memory, situation: Situation) -> State:
    in_view = situation.replied_to or (*situation.last_ping, *numbers_of(situation.in_focus))
    if memory.open and memory.number in in_view:
        return State.RANG
    if memory.conditions:
        return State.WAITS
    is_a_wish = memory.type is MemoryType.INTENT and not (memory.clock or memory.people)
    if memory.type not in TASK_TYPES or is_a_wish or not (memory.triggers or memory.is_only_listed):
        return State.FACT
    is_last = memory.number in (situation.replied_to or numbers_of(situation.in_focus))
    return State.LAST if is_last else State.OPEN


def _as_said(memory: Memory) -> str:
    quote = memory.evidence[0].quote
    if len(quote.encode()) <= LONGEST_QUOTE and len(memory.evidence) == 1:
        return quote
    return ", ".join([*(each.words for each in memory.conditions), memory.text])


def _joined(things: list[Thing]) -> list[Thing]:
    """A time or a "remind me" with no label of its own belongs to the task beside it."""
    joined = things[:1]
    for thing in things[1:]:
        pair = joined[-1], thing
        bare = [each for each in pair if _has_no_label(each) and each.marks and each.act in _ADDS_TO_A_TASK]
        is_about_another = any(max(each.means.values(), default=0) >= LIKELY for each in bare)
        is_what_is_left = (pair[0].act, thing.act) == (Act.DONE, Act.CHAT) and cue("still_open").fullmatch(thing.folded)
        is_cut_short = cue("hands_to").fullmatch(pair[0].folded) or (
            cue("owes").match(pair[0].folded + thing.folded) and not cue("owes").match(pair[0].folded)
        )  # 让小王, and then what he is to do
        if (
            is_what_is_left
            or is_cut_short
            or (bare and not is_about_another and all(e in bare or e.act in (*NEW_TASKS, Act.WISH) for e in pair))
        ):
            joined[-1] = joined[-1].followed_by(thing)
        else:
            joined.append(thing)
    return joined


def _has_no_label(thing: Thing) -> bool:
    return fold(thing.named) in ("", "a", "an", "the")


def _apart(thing: Thing, situation: Situation) -> list[Thing]:
    """What the model runs together: facts with no comma, a snooze and a task, what is done and what is not."""
    if thing.act is Act.FACT and (second := cue("second_whereabouts").search(thing.folded)):
        return [thing.until(second.start()), thing.since(second.start())]
    first = cue("first_clause").match(thing.folded) if thing.act is Act.TASK and situation.ringing else None
    if first and cue("snooze").fullmatch(first[1]) and thing.since(first.end(1)).named:
        return [replace(thing.until(first.end(1)), acts={Act.SNOOZE: 1.0}), thing.since(first.end(1))]
    last = next(reversed(list(cue("clause").finditer(thing.folded))[1:]), None)
    left = cue("still_open").fullmatch(last[0].strip()) if thing.act is Act.DONE and last else None
    what = " ".join(left.captures("what")) if left else ""
    if last and is_specific(what) and not any(share_found(what, each.text) >= NAMED for each in situation.memories):
        return [thing.until(last.start()), Thing(text=thing.text[last.start() :], acts={Act.TASK: 1.0})]
    return [thing]
