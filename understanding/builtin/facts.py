"""What a fact is about, so that a later value can replace it."""

from understanding.builtin.clause import Clause
from understanding.builtin.cues import cue
from understanding.text import keep_case, pattern

ATTRIBUTES = ("value", "residence", "employer", "whereabouts")
_A_DEFINITE_PLACE = pattern(r"\b(?:the|my|our|an?)\b|\d|[^ -~]")


def subject_of(clause: Clause) -> tuple[str, str] | None:
    """The subject and attribute, when the sentence plainly has that shape."""
    for attribute in ATTRIBUTES:
        if match := clause.is_all(attribute):
            subject = clause.words(match, "subject")
            if not _may_be_a_person(clause, subject, attribute):
                return subject, attribute
            return (subject, "residence") if cue("moves_house").search(keep_case(clause.text)) else None
    return None


def _may_be_a_person(clause: Clause, subject: str, attribute: str) -> bool:
    """A capital proves nothing at the start, but a thing is in "the" drawer and a person "in sales"."""
    is_a_bare_word = subject.isascii() and subject.isalpha() and subject.istitle()
    return attribute == "whereabouts" and is_a_bare_word and not _A_DEFINITE_PLACE.search(clause.folded)
