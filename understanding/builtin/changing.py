"""A thing that is about an existing memory, as a command."""

from dataclasses import replace
from datetime import timedelta

from domain.memory import TASK_TYPES, Memory, MemoryType, Nag, Urgency
from understanding.builtin import keeping, pauses, schedules
from understanding.builtin.cues import cue
from understanding.builtin.parts import left_to_do
from understanding.builtin.pointing import Pointed, is_due, point
from understanding.builtin.tags import Act, Flag, Role
from understanding.builtin.things import Thing, marked_periods
from understanding.commands import Amend, Cancel, Complete, Forget, Keep, Pause, Reschedule, Resume, Scope, Skip, Snooze
from understanding.keywords import NAMED, is_specific, share_found
from understanding.situation import Situation
from understanding.text import blank, fold, has_han
from understanding.when import marked
from understanding.when.phrase import DAY_FIELDS, LEAD_FIELDS, When, on_date
from understanding.when.pieces import pieces
from understanding.when.scan import find, phrases

Changed = Reschedule | Snooze | Complete | Skip | Cancel | Forget | Pause | Resume | Amend
_OF_ANY_MEMORY = (Act.CANCEL, Act.FORGET, Act.RENAME, Act.PAUSE, Act.RESUME)
SURELY_THAT_THOUGHT = 0.7


def pointed_at(thing: Thing, act: Act, situation: Situation) -> Pointed:
    def fits(memory: Memory) -> bool:
        is_taken_up = act in (Act.DONE, Act.MOVE) and thing.means.get(memory.number or 0, 0) >= SURELY_THAT_THOUGHT
        return act in _OF_ANY_MEMORY or memory.type in TASK_TYPES or (memory.type is MemoryType.THOUGHT and is_taken_up)

    return point(thing, act, situation, fits)


def command(thing: Thing, act: Act, pointed: Pointed, situation: Situation) -> Changed:
    found = situation.numbered(pointed.targets) if isinstance(pointed.targets, tuple) else []
    memory = found[0] if found else None
    match act:
        case Act.END | Act.SNOOZE | Act.MOVE | Act.ALSO if until := _extended(thing, memory, situation):
            change: Changed = Amend(until=until)
        case Act.MOVE | Act.ONCE | Act.SNOOZE | Act.WARN:
            change = _move(_with_the_new_time(thing, memory, situation), act, memory)
        case Act.DONE:
            is_told = (
                is_specific(thing.text)
                and not thing.is_numbered
                and memory is not None
                and memory.type in (MemoryType.INTENT, MemoryType.THOUGHT)
            )
            change = Complete(
                remaining=_left(thing, memory),
                done_on=_done_on(thing),
                episode=thing.quote * is_told,
                is_named=pointed.is_named or (memory is not None and share_found(memory.text, thing.text) >= NAMED),
            )
        case Act.SKIP | Act.CANCEL | Act.PAUSE:
            change = _stop(thing, act, memory, situation)
        case Act.FORGET:
            change = Forget()
        case Act.RESUME:
            change = pauses.resume(thing)
        case _:
            change = _amend(thing, act, memory)
    return replace(
        change, quote=thing.quote, targets=pointed.targets, otherwise=_otherwise(thing, act, pointed, situation)
    )


def _otherwise(thing: Thing, act: Act, pointed: Pointed, situation: Situation) -> Keep | None:
    """What the words are if they fit nothing that Kept holds: "the meeting moved to 4" is then a meeting at 4."""
    if pointed.targets or not pointed.is_named:
        return None
    if act is Act.DONE:
        return replace(keeping.fact(thing, Act.FACT, situation), fact=None)
    if act is Act.CANCEL and not cue("about_reminders").search(thing.folded) and cue("task").match(fold(thing.quote)):
        # "Cancel the gym membership on Friday" is a thing to do.
        days = [(Role.TIME, span) for span in thing.spans(Role.WHICH, Role.TIME)]
        return keeping.task(replace(thing, marks=tuple(days))) if days else None
    is_placed = act in (Act.MOVE, Act.ONCE, Act.SNOOZE, Act.WARN, Act.ALSO) and any(
        w.has_day or w.has_time for w in thing.time.whens
    )
    return keeping.task(thing) if is_placed and keeping.label_of(thing) else None


def _done_on(thing: Thing) -> When | None:
    days = [each for each in phrases(thing.folded) if each.when.has_day and not each.describes and not each.weak]
    is_past = len(days) == 1 and (days[0].when.days_ahead or 0) < 0 and not cue("was_due").search(thing.folded)
    return days[0].when.only(DAY_FIELDS) if is_past else None


def _left(thing: Thing, memory: Memory | None) -> str:
    is_a_task = memory is not None and memory.type is MemoryType.ACTION
    # 盐买了，酱油没货 names both, and only the first is done.
    clauses = [each.span() for each in cue("clause").finditer(thing.folded) if not cue("negation").search(each[0])]
    named = [thing.text[max(a, start) : min(b, end)] for a, b in thing.spans(Role.LABEL) for start, end in clauses]
    words = " ".join(named).strip() or thing.named
    return (left_to_do(memory.text, words) or "") if memory and is_a_task and words else ""


def _with_the_new_time(thing: Thing, memory: Memory | None, situation: Situation) -> Thing:
    """Of two days or two clocks, the one at which it stands now is the one being left. Any time is better than none."""
    times = thing.spans(Role.TIME)
    if not times and not thing.spans(Role.LATER, Role.EARLIER, *keeping.CONDITIONS):
        rest = blank(thing.text, thing.spans(Role.WHICH, Role.LABEL))
        found = find(rest, bare=not thing.marks and has_han(thing.text))
        delays = ((each.start, each.end) for each in pieces(fold(rest), marked=True) if each.when.delay)
        return replace(thing, marks=(*thing.marks, *((Role.TIME, span) for span in (found.spans if found else delays))))
    whens = thing.time.whens
    if (
        memory is None
        or len(times) < 2
        or not (whens[1:] or any(len(each.clocks) > 1 or len(each.weekdays) > 1 for each in whens))
    ):
        return thing
    old = [
        span
        for span in times
        if any(is_due(memory, each, situation) for each in marked_periods(thing.text[slice(*span)]))
    ]
    if len(old) == len(times) or memory.repeats:
        return thing
    return replace(thing, marks=tuple((Role.WHICH if span in old else role, span) for role, span in thing.marks))


def _move(thing: Thing, act: Act, memory: Memory | None) -> Changed:
    if act is Act.MOVE and (course := schedules.with_its_course(thing)):
        return Reschedule(when=course[1])
    is_ringing = act is Act.SNOOZE and (memory is None or memory.open is not None)
    time, by = thing.read_time(after_a_ping=is_ringing), _amount(thing)
    whens = time.whens
    if Flag.ALL in thing.flags and act is not Act.WARN and len(whens) == 1 and whens[0].said().keys() == {"lead"}:
        by = -(whens[0].lead or timedelta())  # "30 minutes earlier"
        whens = ()
    if act is Act.WARN and by and not whens:
        whens = (When(lead=abs(by)),)
    if whens and all(
        each.lead is not None and not (each.has_time or each.eve) and (act is Act.WARN or not each.has_day)
        for each in whens
    ):
        leads = [each.lead or timedelta() for when in whens for each in (when, *when.more_leads)]
        return Amend(warn=(*leads, *[timedelta()] * bool(cue("as_well").search(thing.folded))))
    if act is Act.WARN and whens and not any(LEAD_FIELDS & each.said().keys() for each in whens):
        return Amend(add_when=whens)
    if is_ringing and not keeping.conditions(thing) and not any(each.repeats for each in whens):
        return Snooze(when=whens or ((When(delay=by),) if by and by > timedelta() else ()), unread=time.unused)
    days = thing.periods(Role.WHICH)
    is_dated = not any(each.repeats for each in whens)
    is_one_time = act is Act.ONCE or (act is Act.SNOOZE and bool(memory and memory.repeats))
    if (
        act is not Act.WARN
        and memory
        and not memory.repeats
        and len(whens) > 1
        and not cue("as_well").search(thing.folded)
    ):
        whens = whens[-1:]  # one thing goes to one time, and the last word holds
    if by and whens and all(each.only(DAY_FIELDS) == each for each in whens) and abs(by) < timedelta(days=1):
        whens = ()  # "an hour later on Friday" names the day on which it stands
    return Reschedule(
        when=whens,
        by=None if whens else by,
        conditions=keeping.conditions(thing),
        scope=Scope.OCCURRENCE if is_one_time and is_dated else Scope.SERIES,
        occurrence=days[0].first if days else None,
        unread=time.unused,
    )


def _amount(thing: Thing) -> timedelta | None:
    later, earlier = (
        next(filter(None, map(marked.amount, thing.words(role))), None) for role in (Role.LATER, Role.EARLIER)
    )
    return later or (earlier and -earlier)


def _stop(thing: Thing, act: Act, memory: Memory | None, situation: Situation) -> Changed:
    names_its_return = len(thing.spans(Role.TIME, Role.WHICH)) == 1 and cue("goes_on_from").match(
        thing.folded, thing.spans(Role.TIME, Role.WHICH)[0][1] - 1
    )
    if act is Act.PAUSE or (act is Act.SKIP and names_its_return):
        return pauses.pause(thing, situation.today)
    # A later clause's day is when it goes on again: "not tonight, back to normal tomorrow".
    first = min(thing.spans(Role.TIME, Role.WHICH), default=(0, 0))
    clause = cue("clause").match(thing.folded, first[1])
    end = clause.end() if clause else first[1]
    days = replace(thing, marks=tuple(each for each in thing.marks if each[1][0] < end)).periods(Role.TIME, Role.WHICH)
    repeats = memory is None or memory.repeats
    if act is Act.SKIP and Flag.ALL in thing.flags and any(each.last or each.first.is_period for each in days):
        return pauses.pause(thing, situation.today)  # days off, after which the single reminders are still wanted
    # 周三周四不用提醒打卡 drops those days. "Stop the Tuesday class" names the series by its own day.
    names_days = bool(memory and thing.periods(Role.TIME)) and not cue("for_good").search(thing.folded)
    if repeats and (act is not Act.CANCEL or names_days):
        return Skip(days=days)
    return Cancel(remaining=_left(thing, memory))


def _extended(thing: Thing, memory: Memory | None, situation: Situation) -> When | None:
    """ "Two more days" counts from a course's end, unless more than that is left and the words may cut it short."""
    ends = [
        each.repeat.until.date() for each in (memory.triggers if memory else ()) if each.repeat and each.repeat.until
    ]
    more = cue("more_days").search(thing.folded)
    length = marked.amount(f"{more['n']} days" if more["n"].isascii() else f"{more['n']}天") if more else None
    if not (ends and length):
        return None
    is_longer = cue("lengthens").search(thing.folded) or max(ends) - situation.today <= length
    return on_date(max(ends) + length) if is_longer else None


def _amend(thing: Thing, act: Act, memory: Memory | None) -> Amend:
    match act:
        case Act.RENAME:
            return Amend(label=_renamed(thing, memory.text) if memory else "")
        case Act.ALSO:
            return Amend(add_when=thing.time.whens, add_conditions=keeping.conditions(thing))
        case Act.END:
            counts = [each.count for each in thing.time.whens if each.count and not each.until]
            if counts and not thing.periods(Role.TIME):
                return Amend(times_left=counts[0])
            days = [each.until for each in thing.time.whens if each.until] or [
                p.last or p.first for p in thing.periods(Role.TIME)
            ]
            return Amend(until=days[0] if days else None)
        case Act.HURRY | Act.RELAX:
            return Amend(urgency=Urgency.URGENT if act is Act.HURRY else Urgency.NO_RUSH)
        case _:
            return Amend(nag=Nag(limit=0) if act is Act.UNNAG else keeping.nag_in(thing) or Nag())


def _renamed(thing: Thing, old: str) -> str:
    """New words take the place of those that the user names. A detail is added, so that nothing said before is lost."""
    new = " ".join(thing.words(Role.NEW))
    if not new or thing.group or cue("retitles").search(thing.folded):
        return new
    if swap := cue("instead_of").search(thing.folded):
        at = fold(old).find(swap["old"])
        if at >= 0:
            return old[:at] + new + old[at + len(swap["old"]) :]
    detail = thing.quote if cue("takes_away").search(thing.folded) else new
    return f"{old}（{detail}）" if has_han(old) else f"{old} ({detail})"
