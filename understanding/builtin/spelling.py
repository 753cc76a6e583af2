"""A linear model on a thing's very words. The encoder knows what a sentence means, but blurs "skip" into "cancel"."""

from collections.abc import Iterable
from zlib import crc32

from understanding.builtin.tags import State
from understanding.text import Span, fold, pattern

WEIGHTS_FILE = "spelling.npz"
SLOTS = 2**16
STEP = 1 / 32  # of the stored weights
_WORD = pattern(r"https?://[!-~]+|[a-z0-9À-ɏ]+(?:['’:./@_][a-z0-9]+)*|[^ ]")
_DIGITS = pattern(r"\d+")


def words_in(text: str) -> list[Span]:
    """A Latin word, a number or a link is one word. So is each other character."""
    return [match.span() for match in _WORD.finditer(fold(text))]


def slots(text: str, states: Iterable[State]) -> list[int]:
    """The rows of the weights that add up to a score for each act and flag."""
    folded = fold(text)
    words = ["^", *(_DIGITS.sub("0", folded[start:end]).replace("'", "")[:12] for start, end in words_in(text)), "$"]
    runs = [" ".join(words[at : at + size]) for size in (1, 2, 3) for at in range(len(words) - size + 1)]
    endings = [f"-{word[-3:]}" for word in words if len(word) > 4]
    features = dict.fromkeys([*runs, *endings, f"n{len(words) // 3}", *(f"<{state}>" for state in states)])
    return [crc32(feature.encode()) % SLOTS for feature in features]
