"""Messages from closed classes, which rules read better than any model: yes and no, undo, numbers, a bare time."""

from dataclasses import replace
from difflib import SequenceMatcher

from domain.memory import Memory, MemoryType
from domain.user import Asked, Language
from understanding.builtin import plain, pointing
from understanding.builtin.cues import cue
from understanding.builtin.tags import Act, Role
from understanding.builtin.things import Thing, names_in, trimmed
from understanding.commands import Amend, Answer, Command, Complete, Nothing, Set, Undo, Unsure
from understanding.keywords import is_specific, share_found
from understanding.noise import is_noise
from understanding.places.names import PlaceName
from understanding.situation import OpenQuestion, Situation, numbers_of
from understanding.text import EDGES, fold, numbers_in, without
from understanding.when import marked
from understanding.when.scan import find
from understanding.when.zones import zone_in_answer

LONGEST = 80  # characters; nothing longer is of a closed class


def needing_no_model(situation: Situation) -> Command | None:
    """An undo, an answer that picks one of Kept's choices, or a bare acknowledgement."""
    text = situation.text
    if len(text) > LONGEST:
        return None
    bare = fold(trimmed(text))
    if cue("undo").fullmatch(bare):
        return Undo(quote=text)
    if situation.question and (choice := _choice(bare, situation.question)) is not None:
        return Answer(quote=text, choice=choice)
    if situation.ping_came_last and situation.ringing and cue("affirms").fullmatch(bare):
        # "Yep" to a ping may or may not mean that it is done.
        return Unsure(
            quote=text, readings=tuple(Complete(quote=text, targets=(n,)) for n in numbers_of(situation.ringing))
        )
    is_wordless = not any(map(str.isalnum, text)) and not cue("bare_done").fullmatch(bare)
    if is_wordless or cue("acknowledgement").fullmatch(bare) or cue("acknowledgement").fullmatch(fold(text)):
        return Nothing(quote=text, is_acknowledgement=True)
    return None


def _choice(bare: str, question: OpenQuestion) -> int | None:
    options = question.options
    if not options:
        return None
    if cue("declines").fullmatch(bare):
        return 0
    erases = options[0].action == "forget"
    if len(options) == 1 and (cue("yes").fullmatch(bare) or (not erases and cue("agrees").fullmatch(bare))):
        return 1
    if len(bare) > 30 or question.about is not Asked.WHICH:
        return None
    if position := pointing.position_in(bare, whole=True):
        return (position if position > 0 else len(options)) if position <= len(options) else None
    number = cue("bare_number").fullmatch(bare)
    # Erasing takes a tap, a number or a position: a few matching words may be something else.
    by_name = is_specific(bare) and not erases and not number
    fitting = [
        at
        for at, each in enumerate(options, 1)
        if each.memory
        and (
            each.memory.number == int(number["number"])
            if number
            else by_name and share_found(bare, each.memory.text) == 1
        )
    ]
    return fitting[0] if len(fitting) == 1 else None


def read(situation: Situation) -> Command | Thing | None:
    """The rest of the closed classes, which a language model reads for itself."""
    text = situation.text
    if len(text) > 2 * LONGEST:
        return None
    words = trimmed(text)
    bare = fold(words)
    if is_noise(text):
        return Nothing(quote=text)
    if language := cue("language").fullmatch(bare):
        return Set(quote=text, language=Language.CHINESE if language["zh"] else Language.ENGLISH)
    if (here := cue("this_place").fullmatch(bare)) and not any(map(str.isdigit, bare)):
        return Set(quote=text, place_here=words[slice(*here.span("place"))])
    if situation.question and (answer := _answer(words, situation.question)):
        return answer
    if situation.awaits_zone and (zone := zone_in_answer(words)):
        return Set(quote=words, zone=zone)
    if end := _end(words, situation.question):
        return end
    if slip := _slip(words, situation):
        return slip
    if (alias := cue("also_called").fullmatch(bare)) and _are_names(alias["name"], alias["alias"], words):
        return Thing(text=words, acts={Act.FACT: 1.0})
    if cue("ran_out").fullmatch(bare):
        return Thing(text=words, acts={Act.TASK: 1.0})
    if cue("bare_done").fullmatch(bare):
        return Thing(text=words, acts={Act.DONE: 1.0})
    if order := cue("by_numbers").fullmatch(bare):
        act = next(act for act in (Act.DONE, Act.CANCEL, Act.SKIP, Act.FORGET, Act.PAUSE, Act.RESUME) if order[act])
        return Thing(
            text=words, acts={act: 1.0}, means=dict.fromkeys(numbers_in(order["numbers"]), 1.0), is_numbered=True
        )
    if moving := _moving_by_numbers(words, situation):
        return moving
    return plain.order(words, situation) or _bare_time(words, situation)


def _moving_by_numbers(words: str, situation: Situation) -> Thing | None:
    """ "Move 3 and 4 to Friday", where those are memories and no hours."""
    order = cue("moves_numbers").fullmatch(fold(words))
    if order is None:
        return None
    numbers, role = (
        numbers_in(order["numbers"]),
        next(each for each in (Role.TIME, Role.LATER, Role.EARLIER) if order[each]),
    )
    is_read = find(order[role], bare=True) if role is Role.TIME else marked.amount(order[role])
    is_plain = "#" in order["numbers"] or numbers[1:] or set(numbers) <= set(situation.last_reply)
    act = Act.PAUSE if order["pause"] else Act.MOVE
    marks, means = ((role, order.span(role)),), dict.fromkeys(numbers, 1.0)
    thing = Thing(text=words, acts={act: 1.0}, marks=marks, means=means, is_numbered=True)
    return thing if (thing.periods(role) if order["pause"] else is_read and is_plain) else None


def _end(words: str, question: OpenQuestion | None) -> Thing | None:
    """The answer to "when does it end?"."""
    if not (question and question.about is Asked.END and question.memory and cue("an_end").fullmatch(fold(words))):
        return None
    marks, means = ((Role.TIME, (0, len(words))),), {question.memory.number or 0: 1.0}
    thing = Thing(text=words, acts={Act.END: 1.0}, marks=marks, means=means, is_numbered=True)
    is_an_end = thing.periods(Role.TIME) or any(each.count for each in thing.time.whens)
    return thing if is_an_end and not any(each.has_time for each in thing.time.whens) else None


def _are_names(name: str, alias: str, words: str) -> bool:
    """老张就是张伟 gives a second name. 明天就是截止日 does not."""
    return name in map(fold, names_in(words)) and len(alias) <= 3


def _answer(words: str, question: OpenQuestion) -> Command | None:
    if question.about is Asked.ZONE and (zone := zone_in_answer(words)):
        return Set(quote=words, zone=zone)
    if question.about is Asked.PLACE_NAME and PlaceName.of(words).kind:
        return Set(quote=words, place_here=words)
    return None


def _bare_time(words: str, situation: Situation) -> Thing | None:
    is_awaited = bool(situation.ringing or situation.in_focus or situation.question)
    found = find(words, bare=True) if is_awaited or not words.isdigit() else None
    if found is None or fold(without(words, list(found.spans))).strip(EDGES + "?"):
        return None
    is_a_question = fold(words).endswith("?") and not found.when.has_time
    act = Act.AGENDA if is_a_question else Act.MOVE if found.when.repeats else Act.SNOOZE
    return Thing(text=words, acts={act: 1.0}, marks=((Role.TIME, (0, len(words))),))


def _slip(words: str, situation: Situation) -> Command | None:
    """Mends a number or a name in what was just kept: "I meant 4401", 不是老张，是老李."""
    recent, bare = situation.numbered(situation.replied_to) or situation.in_focus, fold(words)
    if (swap := cue("not_but").fullmatch(bare)) and not find(swap["new"], bare=True):
        old, new = swap["old"], words[slice(*swap.span("new"))]
        holding = [each for each in recent if old in fold(each.text)]
    elif (meant := cue("meant").fullmatch(bare)) and len(recent) == 1:
        new = words[slice(*meant.span("new"))]
        old = _code_like(new, recent[0])
        holding = recent if old else []
    else:
        return None
    if len(holding) != 1:
        return None
    at = fold(holding[0].text).rindex(old)
    label = holding[0].text[:at] + new + holding[0].text[at + len(old) :]
    return replace(Amend(quote=words, targets=numbers_of(holding)), label=label)


def _code_like(new: str, memory: Memory) -> str:
    """The number or code in a fact that has the shape of `new`. What could be a time must have just its shape."""
    codes = cue("code").findall(fold(memory.text)) if memory.type is MemoryType.KNOWLEDGE else []
    likeness = {each: SequenceMatcher(a=_shape(each), b=_shape(new)).ratio() for each in codes[::-1]}
    alike = [each for each, ratio in likeness.items() if ratio >= (1 if find(new, bare=True) else 0.5)]
    return str(max(alike, key=likeness.__getitem__, default=""))


def _shape(code: str) -> str:
    return "".join("9" if each.isdigit() else "a" if each.isalpha() else each for each in fold(code))
