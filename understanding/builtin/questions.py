"""What a question is after, once its question words are set aside."""

from dataclasses import dataclass
from enum import Enum, auto

from understanding.builtin.cues import cue
from understanding.keywords import is_specific
from understanding.text import blank, fold


class Seeks(Enum):
    ANYTHING = auto()
    PLANS = auto()
    WAITING = auto()
    WISHES = auto()
    WHAT_WAS_SAID = auto()


@dataclass(frozen=True)
class Question:
    seeks: Seeks
    topic: str  # empty when it asks about nothing in particular


_CUES = {
    "asks_waiting": Seeks.WAITING,
    "asks_wishes": Seeks.WISHES,
    "asks_said": Seeks.WHAT_WAS_SAID,
    "agenda": Seeks.PLANS,
}


def question_in(text: str) -> Question:
    folded = fold(text)
    seeks = next((seeks for name, seeks in _CUES.items() if cue(name).search(folded)), Seeks.ANYTHING)
    spans = [match.span() for name in (*_CUES, "asking") for match in cue(name).finditer(folded)]
    topic = " ".join(blank(text, spans).split())
    return Question(seeks, topic if is_specific(topic) else "")
