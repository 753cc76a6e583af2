"""Which memories a thing is about: by number, by position, by day, by the model's word, or the one just spoken of."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date

from domain import lifecycle
from domain.memory import Grouping, Memory
from domain.recurrence import next_firing
from domain.user import Asked
from understanding import groups
from understanding.builtin import held_lists
from understanding.builtin.cues import cue
from understanding.builtin.tags import Act, Flag, Role
from understanding.builtin.things import Thing, doers_in, names_in
from understanding.commands import Search, Selection, Targets
from understanding.keywords import NAMED, is_specific, share_found
from understanding.people import same_name
from understanding.situation import STILL_TALKING, Situation, numbers_of
from understanding.text import blank, fold, has_han, holds_word
from understanding.when import numbers
from understanding.when.days import ImpossibleTime
from understanding.when.period import Period
from understanding.when.phrase import When

LIKELY, POSSIBLE = 0.5, 0.15  # chances that a memory is the one meant
OUTWEIGHS_A_VERB = 0.7  # "took it" may be about a pill whose label has no "take"
CLEAR_LEAD = 0.3  # by which the likeliest must beat the next


@dataclass(frozen=True)
class Pointed:
    targets: Targets = ()
    rivals: tuple[int, ...] = ()  # other memories that may be meant instead
    is_sure: bool = True
    is_named: bool = True  # else it was left to the context


def point(thing: Thing, act: Act, situation: Situation, fits: Callable[[Memory], bool]) -> Pointed:
    if thing.is_numbered:
        return Pointed(tuple(thing.means))
    if given := [int(match["number"]) for match in cue("number").finditer(thing.folded)]:
        return Pointed(tuple(dict.fromkeys(given)))
    if position := position_in(thing.folded):
        shown = situation.replied_to or situation.last_shown
        return Pointed(shown[position - 1 if position > 0 else position :][:1])
    name, days = _name(thing), thing.periods(Role.WHICH)
    if thing.group and not name:
        return _a_group(thing, act, situation)
    if act in (Act.DONE, Act.CANCEL) and not days and (whole := _the_whole_list(thing, act, situation)):
        return Pointed(Selection(group=whole.text, sparing=numbers_of(_spared(thing, situation))))
    if not (name or days) and cue("both").search(thing.folded) and (pair := _the_last_two(situation, fits)):
        return Pointed(pair, is_named=False)
    if Flag.ALL in thing.flags and not name:
        return _all(thing, act, days, situation)
    if act is Act.RESUME and name:
        return Pointed(Search(name))  # what is paused was not shown
    if act is Act.DONE:
        fits = _may_be_done(fits, situation.text)
    elif project := _a_project(name, situation):
        return Pointed(numbers_of([project]))
    if several := _each_named(thing, list(filter(fits, situation.memories))) or _items_run_together(name, situation):
        return Pointed(several)
    candidates = list(filter(fits, situation.memories))
    if quoted := [each for each in situation.numbered(situation.replied_to) if fits(each)]:
        candidates = (
            quoted
            if not name or any(thing.means.get(each.number or 0, 0) >= POSSIBLE for each in quoted)
            else candidates
        )
        if len(quoted) == 1 and candidates is quoted:
            return Pointed(numbers_of(quoted), is_named=bool(name))
    if not (name or days or situation.ringing) and cue("corrects").match(thing.folded) and situation.in_focus:
        candidates = [each for each in candidates if each in situation.in_focus]  # a slip is in what was just said
    on_the_day = [each for each in candidates if any(is_due(each, period, situation) for period in days)]
    chances = _chances(thing, name, candidates, on_the_day)
    if pointed := _likeliest(thing, chances, is_named=bool(name)):
        return pointed
    if name:
        return Pointed(Search(name) if act in (Act.FORGET, Act.RESUME, Act.PAUSE) else ())
    if days and act is Act.CANCEL:
        return Pointed(Selection(period=days[0], means_one=True))
    return _by_context(thing, act, situation, fits)


def _the_whole_list(thing: Thing, act: Act, situation: Situation) -> Memory | None:
    """For "got the lot", after Kept has shown that list, or with one of its items spared."""
    head = held_lists.in_view(situation)
    if head is None or not cue("the_lot").search(thing.folded):
        return None
    spared, items = _spared(thing, situation), (each for each in situation.memories if each.part_of == head.id)
    if any(share_found(each.text, thing.text) >= NAMED for each in items if each not in spared):
        return None  # 泳镜泳帽都装好了 is about those two
    about = [*situation.numbered(situation.last_shown), *spared]
    is_meant = cue("names_a_list").search(thing.folded) or (
        act is Act.DONE and any(each.part_of == head.id for each in about)
    )
    return head if is_meant else None


def _may_be_done(fits: Callable[[Memory], bool], news: str) -> Callable[[Memory], bool]:
    return lambda memory: (
        fits(memory)
        and memory.gathers is not Grouping.LIST
        and not (memory.waiting and (_is_from_another(news, memory) or cue("has_chased").search(fold(news))))
    )


def _a_project(name: str, situation: Situation) -> Memory | None:
    """Its steps may hold its name too, and are not meant by it."""
    holders = [each for each in situation.memories if name and share_found(name, each.text) >= NAMED]
    heads = [each for each in holders if each.gathers is Grouping.PROJECT]
    return heads[0] if len(heads) == 1 and all(heads[0].id in (each.id, each.part_of) for each in holders) else None


def _the_last_two(situation: Situation, fits: Callable[[Memory], bool]) -> tuple[int, ...]:
    """That were set, if Kept has not just shown two."""
    if len(situation.last_shown) != 1 or situation.ping_came_last:
        return ()
    newest = sorted(filter(fits, situation.memories), key=lambda each: each.said_at)[-2:]
    is_a_pair = len(newest) == 2 and situation.said_at - newest[0].said_at <= STILL_TALKING
    return numbers_of(newest) if is_a_pair else ()


def _a_group(thing: Thing, act: Act, situation: Situation) -> Pointed:
    """The list itself, or all that is on it."""
    head = groups.named(thing.group, [(each.text, each) for each in situation.memories if each.gathers])
    is_about_items = act is Act.DONE or (Flag.ALL in thing.flags and not cue("drops_a_list").search(thing.folded))
    if head and not (is_about_items and head.gathers is Grouping.LIST):
        return Pointed(numbers_of([head]))
    if head or Flag.ALL in thing.flags:
        return Pointed(Selection(group=thing.group, sparing=numbers_of(_spared(thing, situation))))
    return Pointed(Search(thing.group))


def _spared(thing: Thing, situation: Situation) -> list[Memory]:
    names = [part for words in thing.words(Role.BUT) for part in _parts(words)]
    return [each for each in situation.memories if any(share_found(name, each.text) >= 0.5 for name in names)]


def _all(thing: Thing, act: Act, days: tuple[Period, ...], situation: Situation) -> Pointed:
    names = [part for words in thing.words(Role.BUT) for part in _parts(words)]
    spared = _spared(thing, situation)
    everything = Selection(overdue=bool(cue("overdue").search(thing.folded)), sparing=numbers_of(spared))
    is_sure = len(spared) >= len(names)
    if act in (Act.PAUSE, Act.RESUME) or (act is Act.SKIP and thing.spans(Role.TIME) and not everything.overdue):
        return Pointed(everything, is_sure=is_sure)
    if days or everything.overdue:
        whole = replace(days[0], last=days[-1].last or days[-1].first) if days[1:] else next(iter(days), None)
        return Pointed(replace(everything, period=whole), is_sure=is_sure)
    in_view = [each for each in _in_view(thing, act, situation) if each not in spared]
    if act is not Act.CANCEL and (in_view[1:] or (in_view and act not in (Act.MOVE, Act.ONCE) and not names)):
        return Pointed(numbers_of(in_view))
    if act in (Act.MOVE, Act.ONCE, Act.SNOOZE):  # nobody shifts all that they will ever have to do
        return Pointed(replace(everything, period=Period(When(days_ahead=0))), is_sure=is_sure)
    return Pointed(everything, is_sure=act is Act.CANCEL)


def _parts(words: str) -> list[str]:
    return [each for each in cue("several").split(fold(words)) if is_specific(each)]


def _each_named(thing: Thing, candidates: list[Memory]) -> tuple[int, ...]:
    """Where each of several names plainly fits a memory of its own."""
    picks = []
    for name in (part for words in thing.words(Role.LABEL) for part in _parts(words)):
        fits = {
            each.number or 0: (share_found(name, each.text), thing.means.get(each.number or 0, 1))
            for each in candidates
        }
        best = max(fits, key=fits.__getitem__, default=0)
        if best and (fits[best][0] >= NAMED or min(fits[best]) >= LIKELY) and fits[best][1] >= POSSIBLE:
            picks.append(best)
    return tuple(sorted(set(picks))) if len(set(picks)) > 1 else ()


def _items_run_together(name: str, situation: Situation) -> tuple[int, ...]:
    """Chinese needs nothing between them."""
    items = [each for each in situation.memories if each.is_only_listed and each.part_of and each.text in name]
    return tuple(sorted(numbers_of(items))) if items[1:] and sum(len(each.text) for each in items) <= len(name) else ()


def position_in(folded: str, *, whole: bool = False) -> int | None:
    """Of "the second one"; -1 for the last."""
    match = cue("bare_ordinal").fullmatch(folded) if whole else cue("ordinal").search(folded)
    nth = match and match["nth"]
    return None if not match else -1 if not nth else numbers.chinese(nth) if has_han(nth) else numbers.english(nth)


def _name(thing: Thing) -> str:
    """Empty if the words name nothing in particular: "that reminder", 那个."""
    named = thing.named
    bare = blank(named, [match.span() for match in cue("scaffolding").finditer(fold(named))])
    return " ".join(bare.split()) if is_specific(bare) else ""


def _chances(thing: Thing, name: str, candidates: list[Memory], on_the_day: list[Memory]) -> dict[int, float]:
    """The model's, moved towards the memories that hold the very words, and those on the day that is named."""
    # A bare 吃啦 names nothing, but its verb can tell two reminders apart.
    holds = {each.id: share_found(name or thing.text, each.text) for each in candidates}
    if name and max(holds.values(), default=0) < NAMED:  # what a memory is about counts before what it hangs on
        holds = {each.id: share_found(name, each.all_words) for each in candidates}
    best = max(holds.values(), default=0)
    holders = [each for each in candidates if best >= NAMED and holds[each.id] == best]
    likeliest = max([POSSIBLE + CLEAR_LEAD / 2, *(thing.means.get(each.number or 0, 0) for each in holders)])
    chances = {}
    for memory in candidates:
        chance = thing.means.get(memory.number or 0, 0.0)
        if memory in holders and name:  # words that fit two equally cannot choose between them
            is_its_label = not holders[1:] and (share_found(memory.text, name) >= NAMED or chance >= CLEAR_LEAD)
            chance = max(chance, LIKELY * is_its_label, likeliest - CLEAR_LEAD / 2 if holders[1:] else likeliest)
        elif (
            holders
            and holds[memory.id] < best - CLEAR_LEAD
            and (name or chance < OUTWEIGHS_A_VERB or is_specific(thing.text))
        ):
            chance *= 0.4 if holds[memory.id] or best < 1 else 0.2
        if _is_anothers(name, memory):
            chance = min(thing.means.get(memory.number or 0, 0), LIKELY - POSSIBLE)
        if on_the_day:
            chance = max(chance, LIKELY * (not name)) if memory in on_the_day else chance * (0.5 if name else 0)
        chances[memory.number or 0] = chance
    return chances


def _is_anothers(name: str, memory: Memory) -> bool:
    """小李's report is not 小王's, however many words they share."""
    named, own = (set(map(fold, names_in(each))) for each in (name, memory.text))
    return bool(named and own) and not any(same_name(one, other) for one in named for other in own)


def _is_from_another(news: str, awaited: Memory) -> bool:
    senders = doers_in(news)
    is_theirs = any(holds_word(fold(news), fold(name)) for name in awaited.people) or any(
        holds_word(fold(awaited.all_words), fold(each)) for each in senders
    )
    return bool(senders and awaited.people) and not is_theirs


def _likeliest(thing: Thing, chances: dict[int, float], *, is_named: bool) -> Pointed | None:
    ranked = sorted((number for number in chances if chances[number] >= POSSIBLE), key=lambda n: (-chances[n], n))
    if not ranked or not (is_named or chances[ranked[0]] >= LIKELY):
        return None
    likely = [number for number in ranked if chances[number] >= LIKELY]
    if (
        len(likely) > 1
        and (Flag.ALL in thing.flags or cue("several").search(fold(" & ".join(thing.words(Role.LABEL)))))
        and (Flag.ALL in thing.flags or chances[likely[1]] > 0.8)
    ):
        return Pointed(tuple(sorted(likely)))
    rivals = tuple(number for number in ranked[1:] if chances[number] > chances[ranked[0]] - CLEAR_LEAD)
    return Pointed((ranked[0],), rivals, is_sure=chances[ranked[0]] >= LIKELY and not rivals, is_named=is_named)


def is_due(memory: Memory, period: Period, situation: Situation) -> bool:
    try:
        start, end = period.bounds(situation.today, situation.zone)
        if not period.first.has_day:
            end = start + (date.max - situation.today) // 2  # "the 3pm one", on whichever day
    except ImpossibleTime:
        return False
    moments = [memory.open.due_at] if memory.open else []
    for each in memory.triggers:
        zone = lifecycle.clock_zone(each, situation.zone)
        later = next_firing(each.repeat, zone, after=start - lifecycle.MOMENT) if each.repeat else None
        moments += filter(None, (each.event_at, each.next_at, later))
    return any(start <= at < end and period.fits_the_clock(at.astimezone(situation.zone).time()) for at in moments)


def _in_view(thing: Thing, act: Act, situation: Situation) -> list[Memory]:
    """What a reply that names nothing is about."""
    question, ringing = situation.question, situation.ringing
    if quoted := situation.numbered(situation.replied_to):
        return [each for each in quoted if each.open] or quoted
    if question and question.about is Asked.WHEN and question.memory and act is not Act.DONE:
        return [question.memory]
    is_for_later = not thing.time.whens or thing.time.whens[0].delay is not None
    if ringing and (act is Act.DONE or situation.ping_came_last or (act in (Act.SNOOZE, Act.SKIP) and is_for_later)):
        return ringing
    return situation.numbered(situation.last_ping) if situation.ping_came_last else situation.in_focus or ringing


def _by_context(thing: Thing, act: Act, situation: Situation, fits: Callable[[Memory], bool]) -> Pointed:
    found = list(filter(fits, _in_view(thing, act, situation)))
    if act is Act.RESUME:
        return Pointed(Selection(means_one=True), is_named=False)
    if not situation.numbered(situation.last_shown) and len(situation.last_shown) == 1 and act is Act.SNOOZE:
        return Pointed(situation.last_shown, is_named=False)  # it is paused, so it was not shown
    if not found:  # hours later, "that" can still only be the one thing last spoken of
        found = [
            each for each in situation.numbered(situation.last_shown) if fits(each) and len(situation.last_shown) == 1
        ]
    found.sort(key=lambda each: -thing.means.get(each.number or 0, 0))
    if act is Act.SNOOZE and found and all(each.open for each in found):
        return Pointed(numbers_of(found), is_named=False)
    is_doubted = act is Act.DONE and bool(found) and thing.means.get(found[0].number or 0, 1) < CLEAR_LEAD
    # 好了 straight after a receipt may only mean "fine", so without a ping it is asked about.
    is_unprompted = act is Act.DONE and not situation.replied_to and not any(each.open for each in found)
    is_sure = len(found) <= 1 and not is_doubted and not is_unprompted
    return Pointed(numbers_of(found[:1]), numbers_of(found[1:]), is_sure=is_sure or not found, is_named=False)
