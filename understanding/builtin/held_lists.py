"""Messages that are plain once the user's own lists and projects are known, which the model is not told."""

from domain.memory import Grouping, Memory
from understanding import groups
from understanding.builtin.cues import cue
from understanding.builtin.things import trimmed
from understanding.commands import Ask, Cancel, Command, Gather, Group, Reuse, Seeks
from understanding.keywords import NAMED, is_specific, share_found
from understanding.situation import Situation, numbers_of
from understanding.text import EDGES, Match, fold
from understanding.when.scan import find

LONGEST = 160  # bytes
LONGEST_BARE = 40


def read(situation: Situation) -> tuple[Command, ...] | None:
    text = trimmed(situation.text)
    folded = fold(text)
    asks_what_to_buy = cue("what_to_buy").fullmatch(folded)
    if not (asks_what_to_buy or any(each.gathers for each in situation.memories)):
        return None
    if len(text.encode()) > LONGEST or cue("remind").search(folded) or find(text):
        return None
    if asks_what_to_buy:
        return (Ask(quote=text, kind=Seeks.GROUP, topic=groups.shopping_beside(text)),)
    if (unticks := cue("unticks_all").fullmatch(folded)) and (head := _head(unticks, situation)):
        return (Reuse(quote=text, group=Group(number=head.number)),)
    return _asked(text, situation) or _swapped(text, situation) or _added(text, situation)


def in_view(situation: Situation) -> Memory | None:
    """The list that Kept last showed something of, or else the only one."""
    lists = [each for each in situation.memories if each.gathers is Grouping.LIST]
    shown = {each.part_of or each.id for each in situation.numbered(situation.last_shown)}
    return next((each for each in lists if each.id in shown), lists[0] if len(lists) == 1 else None)


def _head(match: Match, situation: Situation) -> Memory | None:
    name = match["in"] or ""
    if not groups.bare(name) or cue("the_list").fullmatch(name):
        return in_view(situation)
    return groups.named(name, [(each.text, each) for each in situation.memories if each.gathers])


def _asked(text: str, situation: Situation) -> tuple[Command, ...] | None:
    match = cue("asks_what_is_left").fullmatch(fold(text))
    head = _head(match, situation) if match else None
    return (Ask(quote=text, kind=Seeks.GROUP, topic=head.text),) if head else None


def items_in(text: str, match: Match) -> tuple[str, ...]:
    found = cue("plain_item").finditer(fold(text), *match.span("items"))
    return tuple(filter(None, (text[slice(*each.span("item"))].strip(EDGES) for each in found)))


def _gather(text: str, head: Memory, items: tuple[str, ...]) -> Gather:
    return Gather(quote=text, kind=head.gathers or Grouping.LIST, group=Group(number=head.number), items=items)


def _swapped(text: str, situation: Situation) -> tuple[Command, ...] | None:
    """One item for another, or one list for another."""
    match = cue("swaps_item").fullmatch(fold(text)) or cue("moves_item").fullmatch(fold(text))
    listed = [each for each in situation.memories if each.is_only_listed and each.part_of]
    olds = [each for each in listed if match and share_found(each.text, match["old"]) >= NAMED]
    if match is None or len(olds) != 1:
        return None
    is_a_swap = "items" in match.re.groupindex
    own = next((each for each in situation.memories if each.id == olds[0].part_of), None)
    head = own if is_a_swap else _head(match, situation)
    if head is None or (head is own and not is_a_swap):
        return None
    items = items_in(text, match) if is_a_swap else (olds[0].text,)
    return Cancel(quote=text, targets=numbers_of(olds)), _gather(text, head, items)


def _added(text: str, situation: Situation) -> tuple[Command, ...] | None:
    folded = fold(text)
    if cue("question").search(folded):
        return None
    if (match := cue("adds_by_name").fullmatch(folded)) and (head := _head(match, situation)):
        is_plain = not cue("names_a_list").search(match["items"])
        return (_gather(text, head, items_in(text, match)),) if is_plain else None
    just_started = [each for each in situation.in_focus if each.gathers is Grouping.LIST]
    is_a_name = len(text.encode()) <= LONGEST_BARE and is_specific(text) and not cue("is_a_sentence").search(folded)
    if just_started and is_a_name and not cue("task").match(folded) and (match := cue("bare_items").fullmatch(folded)):
        return (_gather(text, just_started[0], items_in(text, match)),)
    return None
