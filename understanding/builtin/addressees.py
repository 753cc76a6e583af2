"""Whom a reminder is for, and whether its sender wants to hear back.

The trained reader knows only "remind me", so "remind Ben" is read as that, and Ben is put back afterwards.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import time, timedelta
from typing import cast

from domain.memory import HearBack, Memory, MemoryType, Side
from understanding import people
from understanding.builtin.cues import cue
from understanding.builtin.reader import LONGEST_READ
from understanding.commands import Amend, Cannot, Choice, Command, Keep, Recipient, Unsure
from understanding.keywords import share_found
from understanding.pointers import POINTER
from understanding.situation import Situation, numbers_of
from understanding.text import EDGES, Match, Span, blank, fold, has_han, pattern
from understanding.when import marked
from understanding.when.phrase import Clock
from understanding.when.scan import find

MASK, RELATIVE = "\x01", "\x02"
USUAL_WAIT, HALF_A_DAY = timedelta(minutes=30), timedelta(hours=12)
_MASKED, _POINTER = pattern(f"[{MASK}{RELATIVE}]+"), pattern(POINTER)
_TASKS = (MemoryType.ACTION, MemoryType.RECURRING)

Read = Callable[[Situation], tuple[Command, ...]]


@dataclass(frozen=True)
class Request:
    span: Span
    names: tuple[str, ...] = ()  # none for everyone, or for the speaker
    is_for_me: bool = False


def _masked(text: str, names: tuple[str, ...]) -> str:
    folded = fold(text)
    forms = {form for name in names for form in people.ways_to_write(name) if form in folded}
    for form in sorted(forms, key=len, reverse=True):
        places = [_with_surname(each, text, folded) for each in people.places_of(form, folded)]
        folded = blank(folded, places, RELATIVE if cue("a_relative").fullmatch(form) else MASK)
    return folded


def _with_surname(name: Span, text: str, folded: str) -> Span:
    """Ben Smith is not the Ben Lee whom Kept knows."""
    more = cue("surname").match(folded, name[1])
    is_a_name = more and text[name[0] : more.end()].istitle() and not text.istitle() and not find(more[0])
    return (name[0], more.end()) if more and is_a_name else name


def _request(match: Match, text: str) -> Request | None:
    spans = match.spans("name")
    if match["pronoun"]:  # the first who is named before it
        spans = [each.span() for each in _MASKED.finditer(match.string, 0, match.start())][:1]
    names = (text[start:end].strip().removesuffix(" ji") for start, end in spans)
    return Request(match.span(), tuple(names), bool(match["me"])) if spans or match["everyone"] else None


def _requests(masked: str, text: str, *, hears_back: bool) -> list[Request]:
    def found(name: str) -> list[Request]:
        asked = (each for each in cue(name).finditer(masked) if not cue("is_no_request").search(masked[: each.start()]))
        return list(filter(None, (_request(each, text) for each in asked)))

    others = found("reminds_someone")
    for_others = blank(masked, [each.span for each in others])
    own = [Request(each.span(), is_for_me=True) for each in cue("reminds_me").finditer(for_others)]
    if not others and not own:
        others = found("tells_someone")[:1] or (found("charges_someone")[:1] if hears_back else [])
    return sorted([*others, *own], key=lambda each: each.span)


def _hear_back(clause: str, ring: Clock | time | None) -> HearBack:
    """`ring` is the reminder's clock time, from which "by 9" is counted."""
    if not cue("has_not").search(clause) and not cue("either_way").search(clause):
        return HearBack(when_done=True)
    wait, by = marked.amount(clause), find(clause)
    if wait is None and ring and by and by.when.clocks:
        clock = by.when.clocks[0]
        wait = timedelta(hours=clock.hour - ring.hour, minutes=clock.minute - ring.minute) % HALF_A_DAY
    return HearBack(when_done=bool(cue("either_way").search(clause)), unanswered_for=wait or USUAL_WAIT)


def _about_an_earlier_one(situation: Situation, clause: str) -> Amend | None:
    """ "Tell me if Mum hasn't taken it within half an hour", said by itself."""

    def is_theirs(memory: Memory) -> bool:
        return memory.party is not None and memory.side is not Side.RECEIVED

    named = [
        each
        for each in situation.memories
        if each.party and is_theirs(each) and people.is_named_in(each.party.name, clause)
    ]
    in_view = [each for each in situation.numbered(situation.replied_to) or situation.in_focus if is_theirs(each)]
    by_words = sorted(named, key=lambda each: (share_found(each.text, clause), each in in_view), reverse=True)
    if not (meant := by_words[:1] or in_view[:1]):
        return None
    at = meant[0].open.due_at if meant[0].open else meant[0].next_at
    hear_back = _hear_back(clause, at.astimezone(situation.zone).time() if at else None)
    return Amend(quote=situation.text, targets=numbers_of(meant), hear_back=hear_back)


def _rewritten(text: str, swaps: list[tuple[Span, str]]) -> tuple[str, list[Span]]:
    """With the stretch of the original that each of its characters stands for."""
    new, origins, at = "", list[Span](), 0
    for (start, end), words in [*sorted(swaps), ((len(text), len(text)), "")]:
        if start >= at:
            new += text[at:start] + words
            origins += [*((each, each + 1) for each in range(at, start)), *[(start, end)] * len(words)]
            at = end
    return new, origins


def read(situation: Situation, read_as_own: Read) -> tuple[Command, ...]:
    text, folded = situation.text, fold(situation.text)
    masked = _masked(text, situation.names) if len(text) <= LONGEST_READ else ""
    report = cue("hears_back").search(masked)
    if report and not blank(masked, [report.span()]).strip(EDGES + "?"):
        amend = _about_an_earlier_one(situation, folded)
        return (amend,) if amend else read_as_own(situation)
    requests = _requests(blank(masked, [report.span()] if report else []), text, hears_back=report is not None)
    is_for_another = any(each.names for each in requests)
    if not (is_for_another or situation.in_room):
        return read_as_own(situation)
    commands = _as_requested(situation, read_as_own, requests, report if is_for_another else None, masked)
    may_be_own = all(cue("may_be_own").match(masked, each.span[0]) for each in requests)
    if is_for_another and may_be_own and not (report or situation.in_room or cue("asks_kept").search(masked)):
        return _own_unless_chosen(read_as_own(situation), commands)
    return commands


def _own_unless_chosen(own: tuple[Command, ...], sent: tuple[Command, ...]) -> tuple[Command, ...]:
    """Nothing goes to another person on a guess."""
    mine, theirs = (
        each[0].readings[0] if isinstance(each[0], Unsure) and each[0].readings else each[0] for each in (own, sent)
    )
    if isinstance(mine, Cannot):  # it too took the words as said to Kept
        return sent
    if len(own) == len(sent) == 1 and isinstance(mine, Keep) and isinstance(theirs, Keep) and theirs.to:
        return (Unsure(quote=mine.quote, readings=(mine, theirs), likely=True),)
    return own


def _as_requested(
    situation: Situation, read_as_own: Read, requests: list[Request], report: Match | None, masked: str
) -> tuple[Command, ...]:
    text, folded, is_for_another = situation.text, fold(situation.text), any(each.names for each in requests)
    swaps = [(each.span, "提醒我" if has_han(folded[slice(*each.span)]) else "remind me") for each in requests]
    swaps += [(report.span(), "")] if report else []
    swaps += [(each.span(), "") for each in people.THEIR_CLOCK.finditer(folded) if is_for_another]
    swaps += [(each.span(), "") for each in _POINTER.finditer(folded)][:1] * (
        situation.quotes_someone and bool(requests)
    )
    new, origins = _rewritten(text, swaps)
    # What is for someone else is new, whatever the speaker has that is like it.
    shown = Situation(text=new, said_at=situation.said_at, zone=situation.zone, day_first=situation.day_first)
    commands = read_as_own(shown if is_for_another else replace(situation, text=new))
    spans = [_origin(each.quote, new, origins) for each in commands]
    for_whom = _shared_out(
        requests, [span if _is_a_task(each) else None for each, span in zip(commands, spans, strict=True)], masked
    )
    clause = folded[slice(*report.span())] if report else ""
    return tuple(
        _put_back(each, text if len(commands) == 1 else text[slice(*span)], request, clause)
        for each, span, request in zip(commands, spans, for_whom, strict=True)
    )


def _origin(quote: str, new: str, origins: list[Span]) -> Span:
    start = max(0, new.find(quote))
    return origins[start][0], origins[min(start + max(len(quote), 1), len(origins)) - 1][1]


def _is_a_task(command: Command) -> bool:
    readings = command.readings if isinstance(command, Unsure) else (command,)
    return any(isinstance(each, Keep) and each.type in _TASKS for each in readings)


def _shared_out(requests: list[Request], tasks: list[Span | None], masked: str) -> list[Request | None]:
    """Each task takes the request that is in it, or that it follows on from. One left over goes to the nearest."""

    def request_for(start: int, end: int) -> Request | None:
        last = next((each for each in reversed(requests) if each.span[0] < end), None)
        if last is None or last.span[1] > start or last.is_for_me:
            return last
        is_apart = cue("new_matter").search(masked, last.span[1], start + 5) or cue("own_task").search(
            masked, start, end
        )
        timed = None if cue("joins_on").search(masked, 0, start) else find(masked[start:end])
        return None if is_apart or (timed and timed.when.has_day) else last

    found = [request_for(*span) if span else None for span in tasks]
    for request in (each for each in requests if each not in found):
        free = [(abs(span[0] - request.span[0]), at) for at, span in enumerate(tasks) if span and not found[at]]
        if free:
            found[min(free)[1]] = request
    return found


def _put_back(command: Command, quote: str, request: Request | None, report: str) -> Command:
    if isinstance(command, Unsure):
        readings = (cast(Choice, _put_back(each, quote, request, report)) for each in command.readings)
        return replace(command, quote=quote, readings=tuple(readings))
    if not isinstance(command, Keep) or request is None:
        return replace(command, quote=quote)
    clock = next((each for when in command.when for each in when.clocks), None)
    hear_back = _hear_back(report, clock) if report else None
    to = tuple(Recipient(name=name, hear_back=hear_back) for name in request.names)
    to += (Recipient(name="", is_the_speaker=True),) * request.is_for_me
    label = command.label if command.label[:2] in quote else command.label.removeprefix("我")  # from 提醒我
    return replace(command, quote=quote, label=label, to=to)
