"""A tagger's marks, made fit to read: whole at their edges, and spelt as the grammar spells."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches

from understanding.text import Span, pattern
from understanding.when.chinese_words import VERB
from understanding.when.pieces import MOST_PIECES, Phrase, pieces

SHORTHAND = {
    "b4": "before", "l8r": "later", "wknd": "weekend", "nxt": "next", "ev": "every", "aft": "afternoon",
    "aftn": "afternoon", "tom": "tomorrow", "tmo": "tomorrow", "tonite": "tonight", "toady": "today", "tody": "today",
    "wk": "week", "mth": "month", "mths": "months",
    "明田": "明天", "明添": "明天", "名天": "明天", "令天": "今天", "点办": "点半", "点伴": "点半",
    "分中": "分钟", "分种": "分钟", "小事": "小时", "下物": "下午", "下五": "下午", "后田": "后天",
}  # fmt: skip
OFTEN_MISSPELT = (
    "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday", "tomorrow", "tonight", "morning",
    "afternoon", "evening", "midnight", "every", "before", "minute", "minutes", "weekend", "weekday", "fortnight",
    "quarter", "january", "february", "august", "september", "october", "november", "december",
)  # fmt: skip
SPELT_RIGHT = frozenset({"ever", "very", "everyday", "sundae", "warning", "moaning", "mourning", "quarterly"})
LIKENESS = 0.83  # one slip in a word of six letters

_WORD = pattern(r"[a-z][a-z0-9]*|" + "|".join(word for word in SHORTHAND if not word.isascii()))
_TOKEN = pattern(r"[a-z0-9]+(?:[:./'][a-z0-9]+)*")
_WHOLE_CLOCK = pattern(r"\d\d?(?::\d\d|(?::\d\d)?[ap]m)")
_LITTLE_WORD_BEFORE = pattern(r"(?r)(?:\b(?:at|on|in|by|till?|until|every|the) |@ ?){1,2}$")
_NEEDS_A_NUMBER = pattern(r"(?:of|past) ")
_NUMBER_BEFORE = pattern(r"(?r)\b\d\d?(?:st|nd|rd|th)? $")
_DANGLING = pattern(r"(?r)(?:\b(?:at|on|in|by|till?|until|to|and|for|the) ?|[到至和])$")
# The rest of the piece is another time ("from Monday to {Friday}"), or a word that only looks like one (看下{下周}).
_APART_BEFORE = pattern(r"(?<=(?:day|\d[a-z]{2}) (?:to|and) |, ?|[到至、]|(?<![早晚])上(?!午))|(?<=[看查问说一]下)下")
_APART_AFTER = pattern(r",| (?:to|and) (?:[a-z]+day|the \d)|[到至、]")
_NO_GAP = pattern(r" ?|[-:]| (?:at|on|of|to|the) |" + VERB)


def mended(folded: str, marks: Sequence[Span]) -> list[Span]:
    """In order and apart. Each takes in the pieces that it cuts, and lets go of any other word that it only nicks."""
    known, tokens = list(pieces(folded)), [token.span() for token in _TOKEN.finditer(folded)]
    spans: list[Span] = []
    for start, end in _united(folded, marks)[:MOST_PIECES]:
        for piece in known:
            if _belongs(piece, (start, end), folded):
                start, end = min(start, piece.start), max(end, piece.end)
        for first, last in tokens:
            if 0 < (inside := min(end, last) - max(start, first)) < last - first:
                if _WHOLE_CLOCK.fullmatch(folded, max(start, first), min(end, last)):
                    continue  # 16:30sprint
                is_meant = 2 * inside >= last - first or inside == end - start
                start = min(start, first) if is_meant else last if first < start else start
                end = max(end, last) if is_meant else first if last > end else end
        if _NEEDS_A_NUMBER.match(folded, start) and (number := _NUMBER_BEFORE.search(folded, 0, start)):
            start = number.start()
        little_word = _LITTLE_WORD_BEFORE.search(folded, 0, start)
        spans.append((little_word.start() if little_word else start, end))
    return _united(folded, spans)


def _united(folded: str, marks: Sequence[Span]) -> list[Span]:
    spans: list[Span] = []
    for start, end in sorted((max(start, 0), min(end, len(folded))) for start, end in marks):
        words = folded[start:end]
        start, end = end - len(words.lstrip()), start + len(words.rstrip())
        if start >= end:
            continue
        if spans and (start <= spans[-1][1] or _NO_GAP.fullmatch(folded, spans[-1][1], start)):
            spans[-1] = spans[-1][0], max(end, spans[-1][1])
        else:
            spans.append((start, end))
    return spans


def _belongs(piece: Phrase, mark: Span, folded: str) -> bool:
    start, end = mark
    inside = min(end, piece.end) - max(start, piece.start)
    if inside <= 0:
        return piece.start - end in (0, 1) and _DANGLING.search(folded, start, end) is not None
    if (piece.start < start and _APART_BEFORE.match(folded, start)) or _APART_AFTER.match(folded, end, piece.end):
        return False
    is_cut_short = piece.start >= start or 2 * inside >= piece.end - piece.start
    return inside > 1 or inside == end - start or (is_cut_short and not piece.weak)


def pieces_in(folded: str, mark: Span) -> Iterator[Phrase]:
    words, places = _respelt(folded, mark)
    return (replace(piece, start=places[piece.start], end=places[piece.end]) for piece in pieces(words, marked=True))


def _respelt(folded: str, mark: Span) -> tuple[str, list[int]]:
    """The words, and where in the text each of their characters stands."""
    words, places, position = "", [], mark[0]
    for word in _WORD.finditer(folded, *mark):
        if (meant := _meant(word[0])) != word[0]:
            words += folded[position : word.start()] + meant
            places += [*range(position, word.start()), *[word.start()] * len(meant)]
            position = word.end()
    return words + folded[position : mark[1]], [*places, *range(position, mark[1] + 1)]


def _meant(word: str) -> str:
    if (
        word in SHORTHAND
        or len(word) < 4
        or word in SPELT_RIGHT
        or word.removesuffix("ly").rstrip("s") in OFTEN_MISSPELT
    ):
        return SHORTHAND.get(word, word)
    alike = [known for known in OFTEN_MISSPELT if known[0] == word[0] and abs(len(known) - len(word)) <= 1]
    return next(iter(get_close_matches(word, alike, 1, LIKENESS)), word)
