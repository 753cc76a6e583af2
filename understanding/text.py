"""Text as people type it, made comparable."""

import unicodedata
from functools import cache, lru_cache

import regex
from opencc import OpenCC

from domain.user import Language

HAN = "[㐀-鿿]"
Pattern = regex.Pattern[str]
Match = regex.Match[str]
Span = tuple[int, int]

_HAN = regex.compile(HAN)
_LATIN_WORD = regex.compile(r"[A-Za-z]{2,}")
_UNSTORABLE = regex.compile(r"[[\p{Cc}\p{Cs}\ufeff\u200b]--[\n\t]]", regex.V1)
_NUMBER_OR_RANGE = regex.compile(r"([0-9]+)(?: ?[-~到至] ?#?([0-9]+))?")
LONGEST_RANGE = 1000
_LOOKALIKES = dict(zip("’‘“”–—−〇○\t", "''\"\"---零零 ", strict=True))


def pattern(source: str) -> Pattern:
    """With ASCII word bounds, so that an English word is still a word between Chinese characters."""
    return regex.compile(source, regex.ASCII)


def any_of(words: object) -> str:
    """An alternation of a table's keys, longest first."""
    assert isinstance(words, dict | tuple | list | frozenset)
    return "(?:" + "|".join(regex.escape(word, literal_spaces=True) for word in sorted(words, key=len)[::-1]) + ")"


def clean(text: str) -> str:
    """Without NUL, other control characters and lone surrogates, which databases refuse."""
    return _UNSTORABLE.sub("", text).strip()


def is_storable(text: str) -> bool:
    return _UNSTORABLE.search(text) is None


@cache
def _converter(direction: str) -> OpenCC:
    return OpenCC(direction)


def in_script(text: str, *, traditional: bool) -> str:
    return str(_converter("s2tw" if traditional else "t2s").convert(text)) if has_han(text) else text


@lru_cache(maxsize=8192)
def _fold_character(character: str) -> str:
    folded = _LOOKALIKES.get(character) or unicodedata.normalize("NFKC", character).lower()
    folded = in_script(folded, traditional=False)
    return folded if len(folded) == 1 else character


def fold(text: str) -> str:
    """Lower case, half width and simplified. The length is kept, so a span fits both forms."""
    return "".join(map(_fold_character, text))


def keep_case(text: str) -> str:
    """Folded but for its capitals, which mark English names."""
    return "".join(typed if typed.isascii() else folded for typed, folded in zip(text, fold(text), strict=True))


def blank(text: str, spans: list[Span], filler: str = " ") -> str:
    characters = list(text)
    for start, end in spans:
        characters[start:end] = filler * (end - start)
    return "".join(characters)


def has_han(text: str) -> bool:
    return _HAN.search(text) is not None


def language_of(text: str) -> Language | None:
    """None when there are no words. An English sentence may hold a Chinese name, and the reverse."""
    characters, words = len(_HAN.findall(text)), len(_LATIN_WORD.findall(unicodedata.normalize("NFKC", text)))
    if not characters and not words:
        return None
    return Language.CHINESE if characters >= words else Language.ENGLISH


def is_traditional(text: str) -> bool | None:
    """None when the text reads the same in both scripts."""
    traditional = sum(a != b for a, b in zip(text, in_script(text, traditional=False), strict=False))
    # Big5 lacks the simplified characters. Asking the converter instead would load 44 MB of phrases.
    simplified = sum(not character.encode("big5", "ignore") for character in _HAN.findall(text))
    return None if traditional == simplified else traditional > simplified


def holds_word(folded: str, word: str, *, shortest: int = 2) -> bool:
    """At word bounds where the script has them: "Sam" is not in "Samsung"."""
    start = folded.find(word) if len(word) >= shortest else -1
    while start >= 0:
        edges = ((folded[:start][-1:], word[0]), (folded[start + len(word) :][:1], word[-1]))
        if not any(outer and (outer + inner).isascii() and (outer + inner).isalnum() for outer, inner in edges):
            return True
        start = folded.find(word, start + 1)
    return False


def numbers_in(listed: str) -> tuple[int, ...]:
    """Of "3, 5 and 7-9", in order and once each. A range that is too long to be meant gives its two ends."""
    found: list[int] = []
    for first, last in _NUMBER_OR_RANGE.findall(listed):
        ends = int(first), int(last or first)
        found += range(ends[0], ends[1] + 1) if 0 <= ends[1] - ends[0] < LONGEST_RANGE else ends
    return tuple(dict.fromkeys(found))


def in_parts(text: str, longest: int) -> list[str]:
    """Cut at line breaks, where there are any."""
    return [
        part
        for found in regex.findall(rf"(?s).{{1,{longest}}}(?:\n|\Z)|.{{{longest}}}", text)
        if (part := found.strip())
    ]


EDGES = " \n,，、.。;；:：!！~～…-—"
_GAP = "\0"
_SEAM = pattern(r"(?P<comma>[,，])? {0,3}\0[\0 ]*(?:(?P<comma>[,，])[\0 ]*)*")


def without(text: str, spans: list[Span]) -> str:
    """The text with the spans cut out, and the seams closed."""

    def closed(seam: Match) -> str:
        is_chinese = has_han(seam.string[max(0, seam.start() - 1) : seam.end() + 1])
        return (seam["comma"] or "") + ("" if is_chinese else " ")

    return _SEAM.sub(closed, blank(text, spans, _GAP)).strip(EDGES)
