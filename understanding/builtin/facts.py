"""What a fact is about, so that a later value can replace it."""

from understanding.builtin.clause import Clause

ATTRIBUTES = ("value", "residence", "employer", "whereabouts")


def subject_of(clause: Clause) -> tuple[str, str] | None:
    """The subject and attribute, when the sentence plainly has that shape."""
    for attribute in ATTRIBUTES:
        if match := clause.is_all(attribute):
            return clause.words(match, "subject"), attribute
    return None
