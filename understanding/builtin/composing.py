"""A tagged thing as a command: its likeliest reading, with a question or an offer where the model is in doubt."""

from dataclasses import dataclass, replace

from domain.memory import TASK_TYPES, Memory, MemoryType, TriggerKind
from domain.user import Asked
from understanding.activities import same_activity
from understanding.builtin import changing, grouping, habits, keeping, plain
from understanding.builtin.cues import cue
from understanding.builtin.pointing import LIKELY, Pointed
from understanding.builtin.tags import Act, Role
from understanding.builtin.things import Thing
from understanding.commands import (
    Amend,
    Ask,
    Cancel,
    Cannot,
    Change,
    Choice,
    Command,
    Complete,
    Condition,
    Forget,
    Gather,
    Keep,
    Nothing,
    Pause,
    Report,
    Reschedule,
    Scope,
    Seeks,
    Set,
    Skip,
    Snooze,
    Targets,
    Unsure,
)
from understanding.keywords import NAMED, is_specific, share_found
from understanding.people import same_name
from understanding.places.names import PlaceName
from understanding.recall.clues import asks_for_an_earlier_value, kind_of_wish
from understanding.situation import Situation, numbers_of
from understanding.text import fold, has_han, keep_case
from understanding.when.period import Period
from understanding.when.phrase import When
from understanding.when.quiet import quiet_hours_in

# All are chances, which training calibrates.
WORTH_READING = 0.03
WORTH_OFFERING = 0.12
MAY_BE_A_STATEMENT = 0.1
SURE_ENOUGH_TO_CLOSE = 0.6
WORTH_KEEPING = 0.3  # rather than doing nothing: a memory too many is one Undo
SURE_ENOUGH_UNNAMED = 0.8  # to change a thing that the message does not name, and offer nothing else
NO_ANSWER, SURE_ANSWER, BEYOND_DOUBT = 0.02, 0.7, 0.9

LONGER_THAN_CHATTER = 50  # bytes

NEW_TASKS = (Act.TASK, Act.EVENT, Act.WAITING)
_SEEKS = {
    Act.ASK: Seeks.FACT,
    Act.HISTORY: Seeks.HISTORY,
    Act.READINGS: Seeks.READINGS,
    Act.AGENDA: Seeks.AGENDA,
    Act.OVERDUE: Seeks.OVERDUE,
    Act.AWAITED: Seeks.WAITING,
    Act.CHOOSE: Seeks.CHOICE,
    Act.WISHES: Seeks.WISHES,
    Act.THOUGHTS: Seeks.THOUGHTS,
    Act.SAID: Seeks.SAID,
    Act.HELP: Seeks.HELP,
}
_CLOSES = Complete | Cancel | Skip | Pause


@dataclass(frozen=True)
class Candidate:
    command: Command
    chance: float
    pointed: Pointed | None = None


def compose(thing: Thing, situation: Situation) -> Command:
    if thing.settled:
        return thing.settled
    best, *others = _candidates(thing, situation)
    if others and _is_idle(best.command) and _is_better_than_nothing(others[0], thing):
        best, others = others[0], []
    if _would_lose_it(best.command, thing) and (kept := [each for each in others if isinstance(each.command, Keep)]):
        best, others = kept[0], kept[1:]
    command, pointed = best.command, best.pointed
    if not isinstance(command, Choice):
        return command
    offered: list[Choice] = [
        each.command
        for each in others[:1]
        if isinstance(each.command, Choice)
        and each.chance >= WORTH_OFFERING
        and _is_worth_offering(each.command, command)
    ]
    if pointed and pointed.targets and isinstance(command, changing.Changed) and not isinstance(command, Forget):
        rivals = [replace(command, targets=(number,)) for number in pointed.rivals]
        # With no name and no ping, "done" may be about anything.
        is_unprompted = (
            isinstance(command, Complete)
            and not pointed.is_named
            and not is_specific(thing.text)
            and not _has_rung(command, situation)
        )
        closes, is_sure = isinstance(command, _CLOSES), pointed.is_sure and not is_unprompted
        is_doubtful = best.chance < SURE_ENOUGH_UNNAMED or thing.act is Act.SNOOZE
        is_a_guess = is_doubtful and not pointed.is_named and not _has_rung(command, situation)
        is_unlikely = bool(offered) and max(thing.means.values(), default=0) < LIKELY
        shares_a_word = any(share_found(thing.named, each.all_words) for each in _meant(pointed.targets, situation))
        is_far_fetched = best.chance < SURE_ENOUGH_TO_CLOSE and not shares_a_word
        doubts_the_memory = (not pointed.is_sure or is_far_fetched) if pointed.is_named else is_a_guess and is_unlikely
        if is_a_guess or not (offered or closes or pointed.is_sure or not thing.time.whens):
            offered = [keep for keep in [keeping.task(thing)] if keep.label and is_specific(keep.label)] or offered
        if rivals or (closes and not (is_sure and best.chance >= SURE_ENOUGH_TO_CLOSE)):
            return Unsure(quote=thing.quote, readings=(command, *(rivals or offered)))
        if is_doubtful and doubts_the_memory and offered and isinstance(offered[0], Keep):
            command, offered = offered[0], [command]  # in doubt of both the act and the memory, nothing is moved
    elif pointed and pointed.rivals and isinstance(command, Forget) and isinstance(command.targets, tuple):
        return replace(command, targets=(*command.targets, *pointed.rivals))
    return Unsure(quote=thing.quote, readings=(command, *offered), likely=True) if offered else command


def _meant(targets: Targets, situation: Situation) -> list[Memory]:
    return situation.numbered(targets) if isinstance(targets, tuple) else []


def _has_rung(command: Change, situation: Situation) -> bool:
    return bool(situation.replied_to) or any(each.open for each in _meant(command.targets, situation))


def _candidates(thing: Thing, situation: Situation) -> list[Candidate]:
    """The likeliest first. Acts that would come to the same add their chances up."""
    merged: dict[object, Candidate] = {}
    for act in sorted(thing.acts, key=lambda each: -thing.acts[each])[:5]:
        if merged and thing.acts[act] < WORTH_READING:
            break
        command, pointed = _reading(thing, act, situation)
        first = merged.get(key := _consequence(command, situation), Candidate(command, 0, pointed))
        merged[key] = replace(first, chance=first.chance + thing.acts[act])
    return sorted(_with_what_is_over(merged, situation), key=lambda each: -each.chance)


def _with_what_is_over(merged: dict[object, Candidate], situation: Situation) -> list[Candidate]:
    """That a task which has rung is over, with nothing waiting on it, is that it is done."""
    over = merged.get(Report)
    if over and isinstance(over.command, Report) and over.command.kind is TriggerKind.SEQUENCE:
        for key, done in merged.items():
            is_done = isinstance(done.command, Complete) and _has_rung(done.command, situation)
            if is_done and done.pointed and done.pointed.is_sure and not over.command.sets_off:
                both = merged | {key: replace(done, chance=done.chance + over.chance)}
                return [each for each in both.values() if each is not over]
    return list(merged.values())


def _consequence(command: Command, situation: Situation) -> object:
    if isinstance(command, Change) and not command.targets and command.otherwise:
        command = command.otherwise
    if isinstance(command, Keep):
        return Keep, _is_a_note(command)
    repeats = isinstance(command, Change) and any(each.repeats for each in _meant(command.targets, situation))
    if isinstance(command, Reschedule | Snooze):  # for a repeat, this time and every time are two things
        return Reschedule, repeats and getattr(command, "scope", None) is Scope.SERIES
    if isinstance(command, Complete | Cancel) and not repeats:  # done or dropped, it stops ringing
        return Complete, command.targets
    if isinstance(command, Pause) and command.until:
        return Skip
    return Nothing if isinstance(command, Cannot) else type(command)


def _is_idle(command: Command) -> bool:
    return isinstance(command, Cannot) or command == Nothing(quote=command.quote)


def _is_better_than_nothing(other: Candidate, thing: Thing) -> bool:
    """Chatter is short, and a question that is looked up in vain costs nothing."""
    is_long = len(thing.quote.encode()) >= LONGER_THAN_CHATTER
    is_cheap = isinstance(other.command, Ask) or (is_long and _is_a_note(other.command))
    return isinstance(other.command, Keep | Gather | Ask) and other.chance >= (
        WORTH_OFFERING if is_cheap else WORTH_KEEPING
    )


def _would_lose_it(command: Command, thing: Thing) -> bool:
    """Whether it would do nothing, although the words are plainly more than chatter."""
    if isinstance(command, Ask):  # a statement with "where" in it
        is_in_doubt = thing.acts.get(Act.FACT, 0) >= MAY_BE_A_STATEMENT and not command.leans_to
        return is_in_doubt and not has_han(thing.text) and not cue("question").search(thing.folded)
    if isinstance(command, Report):
        return not (command.sets_off or keeping.conditions(thing) or plain.as_report(thing.quote).marks)
    return isinstance(command, Amend) and command == Amend(quote=command.quote, targets=command.targets)


def _is_a_note(command: Command) -> bool:
    return (
        isinstance(command, Keep)
        and command.type not in (MemoryType.ACTION, MemoryType.RECURRING)
        and not (command.when or command.conditions)
    )


def _is_worth_offering(other: Command, taken: Command) -> bool:
    """Only a reading that would make something ring, or stop ringing."""
    if isinstance(other, Change):
        return bool(other.targets) and not isinstance(other, Forget)
    if isinstance(other, Report):
        return bool(other.sets_off)
    if isinstance(other, Gather):
        return bool(other.items) and not isinstance(taken, Keep)
    if isinstance(other, Keep):
        return bool(other.label) and (not _is_a_note(other) or isinstance(taken, Keep | Change))
    return False  # Undo is the way to change nothing


def _reading(thing: Thing, act: Act, situation: Situation) -> tuple[Command, Pointed | None]:
    match act:
        case Act.TASK | Act.EVENT | Act.WAITING | Act.WISH:
            return _new(thing, act, situation)
        case Act.THOUGHT if thing.acts[act] > thing.acts.get(Act.FACT, 0):
            return keeping.thought(thing), None
        case Act.FACT | Act.NEWS | Act.THOUGHT:
            return keeping.fact(thing, act, situation), None
        case Act.REPORT:
            return _report(thing, situation), None
        case _ if act in grouping.ACTS:
            return grouping.command(thing, act, situation), None
        case _ if act in _SEEKS:
            return _question(thing, act, situation), None
        case Act.ZONE if thing.words(Role.AT):
            return Set(quote=thing.quote, zone=thing.words(Role.AT)[-1]), None
        case Act.QUIET | Act.ZONE:
            return Set(quote=thing.quote, quiet=quiet_hours_in(" ".join(thing.words(Role.TIME)))), None
        case Act.BRIEF | Act.NOBRIEF | Act.HOUR | Act.FORMAT:
            return habits.setting(thing, act), None
        case Act.WRONG:
            return Unsure(quote=thing.quote), None
        case Act.CANNOT:
            return Cannot(quote=thing.quote), None
        case Act.CHAT:
            return Nothing(quote=thing.quote, still_open=_still_open(thing, situation)), None
    pointed = changing.pointed_at(thing, act, situation)
    if act is Act.DONE and (awaited := _awaiting(thing, situation)):
        words = " ".join(thing.words(Role.AFTER)) or thing.named
        return Report(quote=thing.quote, kind=TriggerKind.SEQUENCE, words=words, sets_off=awaited), None
    is_plainly_a_report = not (pointed.targets and pointed.is_sure) and _tells_of_an_arrival(thing)
    if act is Act.DONE and (is_plainly_a_report or _meets_its_condition(thing, pointed, situation)):
        return _report(thing, situation), None
    return changing.command(thing, act, pointed, situation), pointed


def _new(thing: Thing, act: Act, situation: Situation) -> tuple[Command, Pointed | None]:
    keep, question = keeping.task(thing, act), situation.question
    if (
        question
        and question.about is Asked.WHAT
        and question.memory
        and keep.label
        and not (keep.when or keep.conditions)
    ):
        return Amend(quote=thing.quote, targets=numbers_of([question.memory]), label=keep.label), None
    listed = [each for each in situation.memories if each.is_only_listed and each.part_of and is_specific(keep.label)]
    same = [each for each in listed if share_found(keep.label, each.text) >= NAMED]
    if act is Act.TASK and len(same) == 1 and keep.when and not any(each.repeats for each in keep.when):
        return Reschedule(quote=thing.quote, targets=numbers_of(same), when=keep.when), None  # an item gets a time
    if keep.label or act is Act.WISH:
        return keep, None
    # "Remind me at 4" names nothing. It is about what is ringing, or was just kept with no time; or it is new.
    is_a_warning = bool(keep.when) and not any(each.has_day or each.has_time or each.repeats for each in keep.when)
    as_change = (
        Act.WARN
        if is_a_warning
        else Act.SNOOZE
        if keep.when
        else Act.MOVE
        if keep.conditions
        else Act.NAG
        if keep.nag
        else None
    )
    pointed = changing.pointed_at(
        replace(thing, marks=tuple(m for m in thing.marks if m[0] is not Role.LABEL)),
        as_change or Act.SNOOZE,
        situation,
    )
    meant = _meant(pointed.targets, situation)
    awaits_a_time = any(each.open or each.clock is None or each.clock.implied for each in meant)
    if as_change and meant and (awaits_a_time or as_change in (Act.WARN, Act.NAG) or situation.replied_to):
        return changing.command(thing, as_change, pointed, situation), pointed
    return keep, None


def _report(thing: Thing, situation: Situation) -> Command:
    met = [each for each in situation.memories if each.conditions and thing.means.get(each.number or 0, 0) >= LIKELY]
    told = keeping.conditions(thing) or keeping.conditions(plain.as_report(thing.quote))
    if told:
        met = [each for each in met if _may_meet(told[0], each, thing, met)]
        met += _wishes(thing, situation, SURE_ANSWER) if told[0].kind is TriggerKind.LOCATION else []
        return Report(
            quote=thing.quote, kind=told[0].kind, words=told[0].words, leaving=told[0].leaving, sets_off=numbers_of(met)
        )
    met = [each for each in met if thing.means[each.number or 0] >= SURE_ANSWER]  # with no name, it takes more
    if met:
        awaited = met[0].conditions[0]
        return Report(
            quote=thing.quote, kind=awaited.kind, words=awaited.words, leaving=awaited.leaving, sets_off=numbers_of(met)
        )
    return Report(quote=thing.quote, kind=TriggerKind.SEQUENCE, words=thing.named or thing.quote)


def _wishes(thing: Thing, situation: Situation, chance: float = LIKELY) -> list[Memory]:
    wishes = (each for each in situation.memories if each.type is MemoryType.INTENT)
    return [each for each in wishes if thing.means.get(each.number or 0, 0) >= chance]


def _may_meet(told: Condition, memory: Memory, thing: Thing, likely: list[Memory]) -> bool:
    """Being at Mum's may be seeing Mum, but getting home is not seeing Sam."""

    def is_of_its_kind(waiting: Memory) -> bool:
        return any(each.kind is told.kind for each in waiting.conditions)

    if is_of_its_kind(memory):
        is_the_other_way = all(each.leaving != told.leaving for each in memory.conditions)
        is_doubted = is_the_other_way and thing.means[memory.number or 0] < BEYOND_DOUBT
        if told.kind is TriggerKind.SEQUENCE and not any(same_activity(e.words, told.words) for e in memory.conditions):
            is_doubted = thing.means[memory.number or 0] < SURE_ANSWER
        return not is_doubted and not _is_a_look_alike(told, memory)
    is_named = any(share_found(each.words, thing.text) >= NAMED for each in memory.conditions)
    return is_named or not any(map(is_of_its_kind, likely))


def _is_a_look_alike(told: Condition, memory: Memory) -> bool:
    """Whether names that the model took for one are plainly two: Sam and Sam's wife, 老张 and 小张, 周会 and 评审会."""
    awaited = next(each.words for each in memory.conditions if each.kind is told.kind)
    if told.kind is TriggerKind.SEQUENCE:
        one, other = (cue("a_kind_of_meeting").fullmatch(fold(each)) for each in (told.words, awaited))
        return bool(one and other and set(one["which"]).isdisjoint(other["which"]))
    if told.kind is TriggerKind.PERSON:
        are_names = all(cue("proper_name").fullmatch(keep_case(each)) for each in (told.words, awaited))
        return not same_name(told.words, awaited) and (are_names or fold(awaited) in fold(told.words))
    here, there = PlaceName.of(told.words), PlaceName.of(awaited)
    return not there.is_met_at(here) and (bool(here.kind and there.kind) or there.bare in here.bare)


def _tells_of_an_arrival(thing: Thing) -> bool:
    return bool(plain.as_report(thing.quote).spans(Role.AT, Role.WITH))


def _meets_its_condition(thing: Thing, pointed: Pointed, situation: Situation) -> bool:
    """Whether words that sound like "done" tell of what a memory waits on, and say nothing of its task."""
    meant = _meant(pointed.targets, situation)
    is_told = bool(keeping.conditions(thing)) or thing.acts.get(Act.REPORT, 0) >= WORTH_OFFERING
    return is_told and not thing.named and any(each.conditions for each in meant)


def _awaiting(thing: Thing, situation: Situation) -> tuple[int, ...]:
    """What waits on the activity that is said to be done."""
    return numbers_of(
        [
            memory
            for memory in situation.memories
            for each in memory.conditions
            if each.kind is TriggerKind.SEQUENCE
            and each.armed
            and same_activity(each.words, " ".join(thing.words(Role.AFTER)) or thing.named)
        ]
    )


def _question(thing: Thing, act: Act, situation: Situation) -> Ask:
    periods = () if act is Act.READINGS and cue("lately").search(thing.folded) else thing.periods(Role.TIME, Role.WHICH)
    kind = Seeks.EARLIER if act is Act.ASK and asks_for_an_earlier_value(thing.text) else _SEEKS[act]
    given = tuple(int(match["number"]) for match in cue("number").finditer(thing.folded))
    ranked = sorted(thing.means, key=lambda number: -thing.means[number])
    likely = tuple(number for number in ranked if thing.means[number] >= SURE_ANSWER)
    if kind is Seeks.CHOICE:
        picked, sought = _wishes(thing, situation), kind_of_wish(thing.text)
        of_its_kind = [each for each in picked if sought and sought.search(fold(each.text))]
        return Ask(quote=thing.quote, kind=kind, answers=numbers_of(of_its_kind or picked))
    looks_up = kind in (Seeks.FACT, Seeks.HISTORY)
    is_about_all = kind is Seeks.HISTORY and bool(cue("got_done").search(thing.folded))
    # The model has learned to compare within one language.
    comparable = numbers_of(
        [each for each in situation.numbered(tuple(ranked)) if has_han(each.text) == has_han(thing.text)]
    )
    return Ask(
        quote=thing.quote,
        kind=kind,
        topic=thing.named if is_specific(thing.named) and not is_about_all else "",
        period=replace(periods[0], last=periods[-1].last or (periods[-1].first if periods[1:] else None))
        if periods and kind in (Seeks.AGENDA, Seeks.SAID, Seeks.HISTORY, Seeks.READINGS)
        else Period(When(weeks_ahead=0))
        if is_about_all
        else None,
        answers=given or (likely if kind in (Seeks.HISTORY, Seeks.READINGS) and not is_about_all else ()),
        leans_to=tuple(number for number in ranked if looks_up and thing.means[number] >= LIKELY),
        ruled_out=tuple(number for number in comparable if looks_up and thing.means[number] < NO_ANSWER),
    )


def _still_open(thing: Thing, situation: Situation) -> tuple[int, ...]:
    """The task that 还没交电费 or "still waiting on Raj" is about."""
    match = cue("still_open").fullmatch(fold(thing.quote))
    words = " ".join(match.captures("what")) if match else ""
    tasks = [each for each in situation.memories if each.type in TASK_TYPES]
    return numbers_of(
        [each for each in tasks if is_specific(words) and share_found(words, each.all_words) >= NAMED][:1]
    )
