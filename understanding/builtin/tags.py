"""What the trained model is shown and what it can say. training/examples/README.md gives each name's meaning."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import TYPE_CHECKING

from understanding.keywords import share_found
from understanding.text import Span, fold

if TYPE_CHECKING:
    from tokenizers import Tokenizer

WEIGHTS_FILE = "reader.npz"
LONGEST_MEMORY = 28  # tokens


class Act(StrEnum):
    TASK = auto()
    EVENT = auto()
    WAITING = auto()
    FACT = auto()
    WISH = auto()
    THOUGHT = auto()
    NEWS = auto()
    MOVE = auto()
    ONCE = auto()
    SNOOZE = auto()
    DONE = auto()
    SKIP = auto()
    CANCEL = auto()
    FORGET = auto()
    PAUSE = auto()
    RESUME = auto()
    RENAME = auto()
    WARN = auto()
    ALSO = auto()
    END = auto()
    HURRY = auto()
    RELAX = auto()
    NAG = auto()
    UNNAG = auto()
    WRONG = auto()
    REPORT = auto()
    ASK = auto()
    HISTORY = auto()
    AGENDA = auto()
    OVERDUE = auto()
    AWAITED = auto()
    WISHES = auto()
    THOUGHTS = auto()
    SAID = auto()
    HELP = auto()
    ZONE = auto()
    QUIET = auto()
    CANNOT = auto()
    CHAT = auto()
    READINGS = auto()
    BRIEF = auto()
    NOBRIEF = auto()
    HOUR = auto()
    FORMAT = auto()
    LIST = auto()
    PLAN = auto()
    STEP = auto()
    LEFT = auto()
    REUSE = auto()
    CHOOSE = auto()


class Flag(StrEnum):
    URGENT = auto()
    NORUSH = auto()
    EACH = auto()
    ALL = auto()
    AGAIN = auto()


class Role(StrEnum):
    NONE = auto()
    LABEL = auto()
    TIME = auto()
    LATER = auto()
    EARLIER = auto()
    WHICH = auto()
    AT = auto()
    LEAVE = auto()
    WITH = auto()
    AFTER = auto()
    WAIT = auto()
    NAG = auto()
    NEW = auto()
    LAST = auto()
    BUT = auto()
    IN = auto()


class State(StrEnum):
    RANG = auto()
    LAST = auto()
    OPEN = auto()
    WAITS = auto()
    FACT = auto()


Shown = tuple[State, str]  # a memory, in the words in which it was said


@dataclass(frozen=True)
class Encoded:
    """The message, and after it each memory behind its state. The message's tokens begin at 1."""

    ids: list[int]
    kinds: list[int]  # 1 for a memory's token, plus 2 for one that both the message and a memory hold
    offsets: list[Span]  # of the message's tokens, in its characters
    memories: list[Span]  # of each memory, in tokens


def encode(tokenizer: "Tokenizer", text: str, shown: Sequence[Shown]) -> Encoded:
    # The tokenizer would make a space of a line break, which parts things as a semicolon does.
    message = tokenizer.encode(fold(text).replace("\n", ";"))
    ids, spans = list(message.ids), []
    for state, words in shown:
        tokens = tokenizer.encode(f"{state} {fold(words)}", add_special_tokens=False).ids[:LONGEST_MEMORY]
        spans.append((len(ids), len(ids) + len(tokens)))
        ids += [*tokens, message.ids[-1]]
    said = {key for key, token in zip(message.ids, message.tokens, strict=True) if token.strip("▁").isalnum()}
    shared = said & {key for start, end in spans for key in ids[start + 1 : end]}
    kinds = [(at >= len(message.ids)) + 2 * (key in shared) for at, key in enumerate(ids)]
    return Encoded(ids, kinds, message.offsets[1:-1], spans)


def overlap(said: str, held: str) -> list[float]:
    """How much of each text is in the other, scaled to weigh as much as the encoder's many numbers."""
    return [4 * share_found(said, held), 4 * share_found(held, said)]
