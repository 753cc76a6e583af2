"""Reads a message without a language model. What it cannot place, it keeps as a note."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from domain.memory import MemoryType
from understanding.builtin import replies
from understanding.builtin.classifier import Label, Odds
from understanding.builtin.clause import Clause, without
from understanding.builtin.cues import cue
from understanding.builtin.emoji import emoji_for
from understanding.builtin.facts import subject_of
from understanding.builtin.splitting import clause_of, split
from understanding.keywords import is_specific
from understanding.noise import is_noise
from understanding.reading import MOST_ITEMS, Act, Item
from understanding.text import fold
from understanding.when.phrase import DAY_FIELDS
from understanding.when.scan import find

NAME = "built-in"
LONGEST_READ = 1000  # a longer text is a document, and is kept whole
SURE = 0.6  # what the classifier must reach before its word alone discards a message or closes a reminder

Classify = Callable[[Sequence[str]], list[Odds]]


def read(text: str, classify: Classify) -> tuple[Item, ...]:
    if len(text) > LONGEST_READ:
        return (Item(act=Act.STORE, quote=text, text=text),)
    whole = clause_of(text)
    if item := _whole_message(whole, text):
        return (item,)
    clauses = split(text)
    if len(clauses) > MOST_ITEMS:
        return (Item(act=Act.STORE, quote=text, text=text),)
    by_cues = [_by_cues(clause) for clause in clauses]
    odds = iter(classify([clause.text for clause, item in zip(clauses, by_cues, strict=True) if item is None]))
    items = [item or _by_odds(clause, next(odds)) for clause, item in zip(clauses, by_cues, strict=True)]
    for index in range(1, len(items)):
        items[index] = _in_context(items[index], clauses[index], items[index - 1], text)
    return tuple(items)


def _whole_message(clause: Clause, text: str) -> Item | None:
    if clause.is_all("undo"):
        return Item(act=Act.UNDO, quote=text)
    if language := clause.is_all("language"):
        return Item(act=Act.SET_LANGUAGE, quote=text, text="zh" if language["zh"] else "en")
    if (
        clause.is_all("acknowledgement")
        or Clause(text).is_all("acknowledgement")
        or not (any(map(str.isalnum, text)) or clause.is_all("done"))
    ):
        return Item(act=Act.ACKNOWLEDGE, quote=text)
    if clause.is_all("asks_for_help"):
        return _question(clause)
    if clause.is_all("chases"):
        return _chase(clause)
    if is_noise(text) or (clause.has("not_meant") and not clause.has("means_it")):
        return Item(act=Act.NONE, quote=text)
    if item := replies.excuse(clause):
        return item
    # A correction runs across commas: "no, make it Friday".
    if len(text) >= 80 or clause.asks_to_remind or (clause.is_all("put_off") and "," in clause.folded):
        return None
    return replies.revision(clause) or (
        replies.snooze(clause) if "," in clause.folded and clause.has("again") else None
    )


def _chase(clause: Clause) -> Item:
    """ "If Lena hasn't replied by Friday, chase her" is one wait, and no hypothetical."""
    found = find(clause.text)
    text = without(clause.text, list(found.spans) if found else [])
    return replace(
        _stored(clause, MemoryType.ACTION), text=text, when=found.when if found else None, nag=None, waiting=True
    )


def _by_cues(clause: Clause) -> Item | None:
    if clause.is_all("acknowledgement"):
        return Item(act=Act.ACKNOWLEDGE, quote=clause.text)
    if note := cue("note").match(clause.folded):
        noted = Clause(clause.text[note.end() :] or clause.text)
        is_a_task = noted.is_task and (noted.asks_to_remind or not subject_of(noted))
        kind = MemoryType.THOUGHT if noted.has("thought") else MemoryType.ACTION if is_a_task else MemoryType.KNOWLEDGE
        return replace(_stored(noted, kind), quote=clause.text)
    is_an_errand = clause.time and not clause.folded.endswith("?") and Clause(clause.task).has("asks_someone")
    if is_an_errand or (clause.time and clause.has("timer")):
        return _stored(clause, MemoryType.ACTION)
    if item := replies.removal(clause) or (None if clause.has("question") else replies.snooze(clause)):
        return item
    if listed := cue("add_to_list").match(clause.folded):
        thing = Clause(clause.words(listed, "thing") or clause.text)
        return replace(_stored(thing, MemoryType.ACTION), quote=clause.text)
    if clause.asks_to_remind and not clause.has("asks_back"):
        return _stored(clause, MemoryType.ACTION)
    if clause.has("waiting") and not clause.has("question"):
        return _stored(clause, MemoryType.ACTION)
    if _asks_in_passing(clause):
        return _question(clause)
    is_hearsay = clause.has("hearsay") and not clause.has("question") and not clause.has("must")
    is_passing = clause.is_all("for_a_while") and not (clause.has("question") or clause.has("must") or clause.cues)
    is_passing = is_passing and not (clause.when and clause.when.has_time) and not replies.event(clause)
    if is_hearsay or ((clause.has("statement") or is_passing) and not clause.folded.endswith("?")):
        return _stored(clause, MemoryType.KNOWLEDGE)
    if clause.has("question") and not clause.cues:
        return None if clause.has("thought") or clause.has("task") else _question(clause)
    if clause.cues and clause.has_content:
        if clause.has("wish"):
            return _stored(clause, MemoryType.INTENT)
        if Clause(clause.task).has("task") or clause.has("must"):
            return _stored(clause, MemoryType.ACTION)
        return None
    return replies.revision(clause) or replies.event(clause) or _plainly_done(clause)


def _asks_in_passing(clause: Clause) -> bool:
    """A question that does not begin or end like one."""
    if not clause.has("question_word") or clause.cues or (clause.when and clause.when.has_time):
        return False
    is_a_request = clause.text.isascii() and (clause.has("task") or clause.has("asks_politely"))
    return not is_a_request and not any(map(clause.has, ("thought", "must", "for_an_assistant", "reported")))


def _plainly_done(clause: Clause) -> Item | None:
    item = replies.completion(clause)
    return item if item and not clause.has("thought") and not (clause.has("task") and not item.otherwise) else None


def _question(clause: Clause) -> Item:
    found = find(clause.text, describing=True)
    text = without(clause.text, list(found.spans)) if found else clause.text
    return Item(act=Act.QUERY, quote=clause.text, text=text, when=found.when if found else None)


def _by_odds(clause: Clause, odds: Odds) -> Item:
    """Cue words that hint, rather than decide, tip the classifier's odds."""
    names_a_moment = bool(clause.when and (clause.when.has_time or clause.when.repeats))
    is_question = clause.text.endswith(("?", "？"))
    is_a_statement = clause.has("about_oneself") or clause.has("denies")
    hints: dict[Label, float] = {
        Label.ACTION: (8 if names_a_moment else 4 if clause.has_trigger else 1)
        * (5 if clause.has("must") or clause.has("task") or Clause(clause.task).has("task") else 1),
        Label.KNOWLEDGE: 6 if subject_of(clause) and not names_a_moment else 1,
        Label.INTENT: 1 if not clause.has("wish") else 2 if names_a_moment else 10,
        Label.THOUGHT: 20 if clause.has("thought") else 1,
        Label.QUERY: 20 if is_question or clause.has("question") else 0.02 if is_a_statement else 1,
        Label.NONE: (4 if is_question else 1) * (10 if clause.has("for_an_assistant") and not names_a_moment else 1),
    }
    is_over = clause.has("past") or (clause.has("denies") and not clause.is_all("still_open"))
    if is_over and not clause.has("must"):
        hints |= {Label.ACTION: 0.1, Label.CANCEL: 0.1}
    if clause.cues and clause.has_content:
        hints[Label.DONE] = 0.02  # "once the laundry is done, fold it"
    weights = {label: chance * hints.get(label, 1) for label, chance in odds.items()}
    ranked = sorted(weights, key=weights.__getitem__, reverse=True)
    label, confidence = ranked[0], weights[ranked[0]] / sum(weights.values())
    if label is Label.NONE and confidence < SURE and ranked[1] is not Label.QUERY:
        label = ranked[1]
    if label is Label.NONE and not clause.has("for_an_assistant") and not is_question:
        label = Label.ACTION if clause.has("task") else Label.KNOWLEDGE if clause.has("declares") else label
    if label is Label.QUERY:
        return _question(clause)
    if label is Label.NONE:
        return Item(act=Act.NONE, quote=clause.text)
    if label in (Label.DONE, Label.CANCEL):
        otherwise = _stored(clause, MemoryType.ACTION if clause.has_trigger else MemoryType.KNOWLEDGE)
        item = replies.pointing(Act(label.value), clause, clause.text)
        return replace(item, otherwise=otherwise, confidence=confidence) if confidence >= SURE else otherwise
    return replace(_stored(clause, MemoryType[label.name]), confidence=round(confidence, 2))


def _stored(clause: Clause, kind: MemoryType) -> Item:
    item = Item(act=Act.STORE, quote=clause.text, type=kind, text=clause.text, people=clause.people)
    if kind is MemoryType.THOUGHT:
        return item
    if kind is MemoryType.KNOWLEDGE:
        subject, attribute = subject_of(clause) or ("", "")
        return replace(item, subject=subject, attribute=attribute, emoji=emoji_for(clause.folded))
    if kind is MemoryType.INTENT and clause.when and not clause.when.clocks:
        return replace(item, cues=clause.cues, emoji=emoji_for(clause.folded))  # 明年想学琴 sets no alarm
    if kind is MemoryType.ACTION and clause.cues and clause.has("every_time"):
        kind = MemoryType.RECURRING
    return replace(
        item,
        type=kind,
        text=clause.task or clause.text,
        when=clause.when,
        cues=clause.cues,
        emoji=emoji_for(clause.folded),
        urgency=clause.urgency,
        nag=clause.nag,
        waiting=clause.has("waiting") or any(Clause(each.words).has("in_others_hands") for each in clause.cues),
    )


def _in_context(item: Item, clause: Clause, before: Item, text: str) -> Item:
    """What a clause takes from the one before it."""
    if item.act is Act.CANCEL and is_specific(before.text) and before.act is Act.DONE and clause.has("points_back"):
        return replace(item, text=before.text)  # "I finished the antibiotics, stop those reminders"
    if item.act is Act.DONE and before.act in (Act.CANCEL, Act.SKIP) and not (is_specific(item.text) or item.numbers):
        return Item(act=Act.ACKNOWLEDGE, quote=clause.text)  # 今晚不用提醒了，已经吃了: only the reason
    if before.act is Act.DONE and (left := clause.is_all("still_open")) and is_specific(clause.words(left, "what")):
        return _stored(clause, MemoryType.ACTION)
    if before.act is Act.DONE and clause.is_all("not_yet"):
        return Item(act=Act.ACKNOWLEDGE, quote=clause.text)  # 盐买了，酱油没货: the second stays as it is
    if item.act is not Act.STORE or item.type is not MemoryType.ACTION or before.when is None or item.cues:
        return item
    verb = cue("task").match(fold(before.text))
    if verb and verb[0].isascii() and item.when and " " not in item.text and f" and {clause.text}" in text:
        item = replace(item, text=f"{before.text[: verb.end()]} {item.text}")  # "call mom at 5 and dad at 6"
    if item.when is None:
        lead_in = Clause(text[: text.find(clause.text) + len(clause.text)][-len(clause.text) - 4 :])
        under_a_heading = not Clause(text.replace("：", ":").partition(":")[0]).has_content
        return replace(item, when=before.when) if lead_in.has("alongside") or under_a_heading else item
    if item.when.has_day or item.when.repeats or item.when.delay is not None:
        return item
    shared = before.when.only(DAY_FIELDS | {"every", "unit", "interval", "workdays"})
    return replace(item, when=replace(item.when, **shared.said()))
