"""What a fact is about, when it plainly has that shape, so that a later value can replace it unseen by the model."""

from understanding.builtin.cues import cue
from understanding.commands import Fact
from understanding.text import Match, fold, keep_case, pattern
from understanding.when.phrase import DAY_FIELDS, When
from understanding.when.scan import find, phrases

ATTRIBUTES = ("value", "residence", "employer", "whereabouts")
LONGEST = 200
_A_DEFINITE_PLACE = pattern(r"\b(?:the|my|our|an?)\b|\d|[^ -~]")


def about(text: str) -> Fact:
    folded = fold(text[:LONGEST])
    subject, attribute = _subject(text, folded)
    passing, also = cue("for_a_while").fullmatch(folded), cue("also_called").fullmatch(folded)
    period = find(passing["period"], bare=True, describing=True) if passing else None
    is_yearly, runs_out = cue("yearly").search(folded), cue("runs_out").search(folded)
    day = _day_in(folded) if is_yearly or runs_out else None
    return Fact(
        subject=subject,
        attribute=attribute,
        holds_until=period.when if period and period.when.has_day and not period.when.repeats else None,
        same_person=(_group(text, also, "name"), _group(text, also, "alias")) if also else (),
        comes_round=day if is_yearly else None,
        runs_out=None if is_yearly else day,
    )


def _day_in(folded: str) -> When | None:
    days = (each.when.only(DAY_FIELDS) for each in phrases(folded) if not each.weak)
    return next((each for each in days if each.month or each.festival or each.months_ahead or each.later), None)


def _group(text: str, match: Match, name: str) -> str:
    return " ".join(text[start:end].strip() for start, end in match.spans(name))


def _subject(text: str, folded: str) -> tuple[str, str]:
    for attribute in ATTRIBUTES:
        if match := cue(attribute).fullmatch(folded):
            subject = _group(text, match, "subject")
            # A capital proves nothing at the start, but a thing is in "the" drawer and a person "in sales".
            is_a_name = subject.isascii() and subject.isalpha() and subject.istitle()
            if attribute != "whereabouts" or not is_a_name or _A_DEFINITE_PLACE.search(folded):
                return subject, attribute
            return (subject, "residence") if cue("moves_house").search(keep_case(text)) else ("", "")
    return "", ""
