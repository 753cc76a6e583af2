"""Measurements that are told again and again. Each stands beside the last, and they are asked for as a run."""

from understanding.recall.clues import words_for
from understanding.text import fold, pattern

_MEASURES = ("pressure", "sugar", "weight", "temperature", "pulse", "oxygen", "height", "meter")
_A_FIGURE = pattern(r"\d|[一两二三四五六七八九十百][十百点度斤]")
_A_PRESSURE = pattern(r"(?<![\d/])(?:[89]\d|1\d\d|2[0-4]\d) ?(?:/|over) ?(?:[4-9]\d|1[0-4]\d)(?![\d/])")


def measure_named(text: str) -> str | None:
    folded = fold(text)
    return next((name for name in _MEASURES if words_for(f"measure_{name}").search(folded)), None)


def has_a_figure(text: str) -> bool:
    return _A_FIGURE.search(fold(text)) is not None


def measure_of(fact: str) -> str | None:
    """None if it is no reading."""
    folded = fold(fact)
    if len(fact) > 200 or not has_a_figure(fact) or words_for("is_no_reading").search(folded):
        return None
    return "pressure" if _A_PRESSURE.search(folded) else measure_named(fact)


def asks_for_the_latest(question: str) -> bool:
    return words_for("asks_the_latest").search(fold(question)) is not None
