"""What a question is after, once its question words are set aside."""

from dataclasses import dataclass
from enum import Enum, auto

from understanding.builtin.cues import cue
from understanding.keywords import is_specific
from understanding.text import blank, fold


class Seeks(Enum):
    ANYTHING = auto()
    HELP = auto()
    PLANS = auto()
    WAITING = auto()
    WISHES = auto()
    THOUGHTS = auto()
    WHAT_WAS_SAID = auto()


@dataclass(frozen=True)
class Question:
    seeks: Seeks
    topic: str  # empty when it asks about nothing in particular
    wants_history: bool


_CUES = {
    "asks_for_help": Seeks.HELP,
    "asks_waiting": Seeks.WAITING,
    "asks_wishes": Seeks.WISHES,
    "asks_thoughts": Seeks.THOUGHTS,
    "asks_said": Seeks.WHAT_WAS_SAID,
    "agenda": Seeks.PLANS,
}


def question_in(text: str, quote: str) -> Question:
    """`text` is the quote less its time words, or what a model made of it."""
    folded, whole = fold(text), fold(quote)
    seeks = next((seeks for name, seeks in _CUES.items() if cue(name).search(whole)), Seeks.ANYTHING)
    spans = [match.span() for name in (*_CUES, "asking") for match in cue(name).finditer(folded)]
    topic = " ".join(blank(text, spans).split())
    return Question(seeks, topic if is_specific(topic) else "", cue("asks_history").search(whole) is not None)
