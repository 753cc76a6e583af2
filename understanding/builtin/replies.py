"""Clauses about what is already there: done, cancelled, moved, snoozed, or an event reported."""

from dataclasses import replace
from datetime import timedelta

from domain.memory import MemoryType, Nag, TriggerKind
from understanding.builtin.clause import EDGES, Clause, home_in, without
from understanding.builtin.cues import cue
from understanding.builtin.facts import subject_of
from understanding.reading import Act, Cue, Item
from understanding.text import Match, Span, blank, fold, has_han
from understanding.when import numbers
from understanding.when.phrase import When
from understanding.when.scan import find, phrases

_EVENTS = (
    ("left", TriggerKind.LOCATION, "place"),
    ("met", TriggerKind.PERSON, "person"),
    ("arrived", TriggerKind.LOCATION, "place"),
    ("ended", TriggerKind.SEQUENCE, "after"),
)


def pointing(act: Act, clause: Clause, words: str) -> Item:
    """An item that says which memory is meant: by number, by position, by day or by name."""
    folded = fold(words)
    numbered = list(cue("number").finditer(folded))
    ordinal = cue("ordinal").search(folded)
    spans: list[Span] = [match.span() for match in (*numbered, *filter(None, [ordinal]))]
    found = find(blank(words, spans), bare=act in (Act.SNOOZE, Act.SKIP) and not folded.isdigit(), describing=True)
    spans += found.spans if found else ()
    spans += [match.span() for name in ("pronoun", "everything", "scaffolding") for match in cue(name).finditer(folded)]
    return Item(
        act=act,
        quote=clause.text,
        text=" ".join(blank(words, spans).strip(EDGES).split()),
        when=found.when if found else None,
        numbers=(int(folded),) if folded.isdigit() and len(folded) < 10 else tuple(int(m["number"]) for m in numbered),
        ordinal=_position(ordinal) if ordinal else None,
        everything=clause.has("everything") and not (found and found.when.repeats),
    )


def _position(match: Match) -> int:
    nth = match["nth"]
    return -1 if not nth else numbers.chinese(nth) if has_han(nth) else numbers.english(nth)


def as_task(clause: Clause) -> Item:
    return Item(act=Act.STORE, quote=clause.text, type=MemoryType.ACTION, text=clause.task, when=clause.when)


def as_note(clause: Clause) -> Item:
    subject, attribute = subject_of(clause) or ("", "")
    return Item(act=Act.STORE, quote=clause.text, text=clause.text, subject=subject, attribute=attribute)


def removal(clause: Clause) -> Item | None:
    if clause.time and clause.has("asks_at_the_end"):
        return None  # "cancel the trial on Friday, remind me"
    for name, act in (("skip", Act.SKIP), ("forget", Act.FORGET), ("cancel", Act.CANCEL)):
        if match := clause.is_all(name):
            item = pointing(act, clause, clause.words(match, "what") or (clause.text if act is Act.SKIP else ""))
            if act is Act.SKIP and not clause.words(match, "what"):
                item = replace(item, text="")
            # "Cancel the gym membership on Friday" may be a thing to do.
            is_a_task = item.text and clause.time and not (item.everything or clause.has("about_reminders"))
            return replace(item, otherwise=as_task(clause)) if is_a_task else item
    return None


def revision(clause: Clause) -> Item | None:
    match = clause.is_all("revise")
    target = Clause(clause.words(match, "to")) if match else clause
    swap = target.is_all("not_but")
    if not match and not (swap and len(clause.text) < 25 and _is_a_slip(target, swap)):
        return _shift(clause)
    new = target.words(swap, "new") if swap else target.text
    item = pointing(Act.REVISE, clause, clause.words(match, "what") if match else "")
    when = _only_a_time(new)
    if match and not swap and cue("code").fullmatch(fold(new)):
        if not item.text:
            return replace(item, when=when, new_value=new)
        if clause.is_all("value") and len(new) > 2 and new.isdigit():
            return None  # "the door code changed to 1530" is no time
    if when is not None:
        # "Move the car to tomorrow" may be a new task, and "the meeting moved to 4" a meeting that Kept never had.
        text = clause.task if match and clause.words(match, "also_a_task") and not has_han(clause.text) else item.text
        otherwise = (
            replace(as_task(clause), text=text, when=when) if item.text and (when.has_day or when.has_time) else None
        )
        return replace(item, when=when, otherwise=otherwise)
    if swap:
        old = target.words(swap, "old")
        return replace(item, when=None, new_text=new, replaced_text=old, otherwise=as_note(clause))
    points_plainly = match and clause.words(match, "also_a_task") and not (item.text or item.when)
    if points_plainly or (Clause(new).cues and not Clause(new).has_content):
        return replace(correction(Clause(new)), quote=item.quote, numbers=item.numbers, ordinal=item.ordinal)
    return None


def _is_a_slip(clause: Clause, swap: Match) -> bool:
    """Rather than a remark of the shape "not X but Y"."""
    old, new = clause.words(swap, "old"), clause.words(swap, "new")
    return bool(find(old, bare=True) or (clause.folded.startswith(("not", "不是")) and len(old) == len(new) <= 3))


def _shift(clause: Clause) -> Item | None:
    if match := clause.is_all("stop_nagging"):
        return replace(pointing(Act.REVISE, clause, clause.words(match, "what")), nag=Nag(limit=0))
    if (match := clause.is_all("moved_by")) and (by := _only_a_time(clause.words(match, "by"))):
        sign = -1 if clause.words(match, "earlier") else 1
        when = When(delay=by.delay * sign if by.delay else None, later=by.later * sign if by.later else None)
        item = pointing(Act.SNOOZE, clause, clause.words(match, "what"))
        return replace(item, when=when, shifts=True) if when.said() and not item.when else None
    if clause.when and clause.has_content and not clause.cues and clause.is_all("put_off"):
        item = pointing(Act.SNOOZE, clause, clause.task)
        return replace(item, when=clause.when, otherwise=as_task(clause)) if item.text else None
    return None


def after_a_number(clause: Clause, *, is_a_reminder: bool) -> Item:
    """For "/edit 12 …", where "move it to Friday" is no new wording."""
    match = clause.is_all("revise")
    if match and not pointing(Act.REVISE, clause, clause.words(match, "what")).text and clause.has("orders_a_change"):
        new = Clause(clause.words(match, "to"))
        clause = new if clause.has("rewords") or new.has_trigger or _only_a_time(new.text) else clause
    elif is_a_reminder and (item := _shift(clause)) and not item.text:
        return item
    return correction(clause) if is_a_reminder else Item(act=Act.REVISE, quote=clause.text, new_text=clause.text)


def correction(new: Clause) -> Item:
    """New words, a new trigger, or both, for a reminder that is named some other way."""
    when = _only_a_time(new.text)
    text = new.task if new.has_content and when is None else ""
    return Item(
        act=Act.REVISE,
        quote=new.text,
        when=when or new.when,
        cues=new.cues,
        new_text=text,
        nag=new.nag,
        people=new.people,
    )


def _only_a_time(words: str) -> When | None:
    found = find(words, bare=True)
    if found is None:
        zones = [phrase.when for phrase in phrases(fold(words)) if phrase.when.zone]
        return zones[0] if zones else None
    rest = fold(without(words, list(found.spans)))
    return found.when if not rest.strip("?") or cue("contentless").fullmatch(rest) else None


def excuse(clause: Clause) -> Item | None:
    """她还在洗澡，过半小时再说 puts off what is ringing, and 没人接，明天再打 a call. Otherwise each is a task."""
    match = clause.is_all("excused")
    if match is None or (when := _only_a_time(clause.words(match, "until"))) is None:
        return None
    about = "电话" if clause.words(match, "call") else ""
    return Item(act=Act.SNOOZE, quote=clause.text, text=about, when=when, otherwise=replace(as_task(clause), when=when))


def snooze(clause: Clause) -> Item | None:
    if match := clause.is_all("snooze"):
        item = pointing(Act.SNOOZE, clause, clause.words(match, "what"))
        names_a_task = item.text and clause.asks_to_remind
        later = item.when or (When(delay=timedelta(hours=1)) if not item.text else None)
        text = cue("snooze_word").sub("", item.text).strip()
        if names_a_task or (later is None and text):
            return None
        return replace(item, text=text, when=later, shifts=clause.has("shifts"))
    is_empty = not clause.task or cue("contentless").fullmatch(fold(clause.task))
    if is_empty and not clause.cues and (clause.nag or clause.time):
        act = Act.REVISE if clause.nag or (clause.when and (clause.when.lead or clause.when.repeats)) else Act.SNOOZE
        otherwise = replace(as_task(clause), text=clause.text, is_blank=True) if clause.asks_to_remind else None
        if otherwise and clause.time and clause.has("sets_a_reminder"):
            return otherwise
        return Item(act=act, quote=clause.text, when=clause.when, nag=clause.nag, otherwise=otherwise)
    when = _only_a_time(clause.text) if len(clause.text) < 16 and not clause.folded.isdigit() else None
    return Item(act=Act.SNOOZE, quote=clause.text, when=when) if when and not when.zone else None


def event(clause: Clause) -> Item | None:
    if (match := clause.is_all("this_place")) and not any(map(str.isdigit, clause.text)):
        return Item(act=Act.NAME_PLACE, quote=clause.text, text=clause.words(match, "place"), otherwise=as_note(clause))
    if clause.time:
        return None
    for name, kind, group in _EVENTS:
        if match := clause.is_all(name):
            words = clause.words(match, group) or home_in(clause.text)
            happened = Cue(kind=kind, words=words, leaving=name == "left")
            return Item(act=Act.EVENT, quote=clause.text, text=words, cues=(happened,))
    return None


def _is_still_ahead(clause: Clause) -> bool:
    """明天把合同签了 is a thing to do."""
    when = clause.when
    if when is None or (when.days_ahead or 0) < 0 or (when.weeks_ahead or 0) < 0 or clause.has("already"):
        return False
    is_later = (when.days_ahead or 0) > 0 or (when.weeks_ahead or 0) > 0 or when.delay is not None
    return Clause(clause.task).has("task") or (is_later and "的" not in clause.text)


def completion(clause: Clause) -> Item | None:
    if _is_still_ahead(clause):
        return None
    if match := clause.is_all("done"):
        item = pointing(Act.DONE, clause, clause.words(match, "what"))
        # A bare 吃了 or "paid" names nothing, but its verb can tell two pings apart.
        return replace(item, when=None, new_text="" if item.text else clause.text)
    if (match := clause.is_all("reported")) and subject_of(clause) is None:
        item = pointing(Act.DONE, clause, clause.words(match, "what"))
        return replace(item, when=None, everything=False, otherwise=as_note(clause))
    return None
