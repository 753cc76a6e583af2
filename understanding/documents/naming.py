"""A name for a reminder, in a document's own words: what its sentence or row says, and what the document is."""

from collections.abc import Sequence
from functools import cached_property

from understanding.documents.cues import cue, listed
from understanding.documents.mentions import Day, with_digits
from understanding.documents.passages import Passage
from understanding.text import blank, fold, has_han, pattern

WIDEST_PART, WIDEST = 56, 90  # a Chinese character counts as two
_EDGES = " ,，、.。;；:：!！?？-—·(（"
_GAP = pattern(rf"(?:{'|'.join(listed('before_a_gap'))})(?:\0+(?:{'|'.join(listed('after_a_gap'))}))+")
_SENDER = pattern(r"[【\[]([^】\]]{2,16})[】\]]")
_SERVICE_NUMBER = pattern(
    r"(?<![\w-])(?:[GDCKZT]\d{2,4}|(?:[A-Z]{2}|[A-Z]\d|\d[A-Z]) ?\d{2,4}|(?:Train|Bus|Flight) \d+)(?![\w-])"
)
_TRAVEL = pattern(
    r"flight|train|rail|boarding|\bbus\b|航班|机票|登机|车次|[列火]车|检票|[一二]等座|硬[卧座]|去程|[^网]站\b|发车"
)
_LETTER = pattern(r"[a-z]{3}|[㐀-鿿]{2}")
_FIELD = pattern(r"(?P<name>[^:]{1,14}): ?(?P<value>.+)")


def _width(text: str) -> int:
    return sum(1 + (not each.isascii()) for each in text)


def _cut(text: str, widest: int) -> str:
    """At the end of a clause or a word, where there is one."""
    if _width(text) <= widest:
        return text
    while _width(text) > widest:
        text = text[:-1]
    end = max(text.rfind(","), text.rfind("，"))
    end = end if end > len(text) / 2 else len(text) if has_han(text) else text.rfind(" ")
    return text[:end].strip(_EDGES) + "…" * (text[end : end + 1] not in (",", "，"))


def _less(text: str, spans: list[tuple[int, int]]) -> str:
    joint = "" if has_han(text) else " "
    return joint.join(filter(None, blank(text, spans, "\0").split("\0"))).strip(_EDGES)


def without_courtesy(passage: Passage) -> str:
    """Its words, less its days and times."""
    marked = blank(passage.folded, passage.spans, "\0")
    text = _less(passage.text, [each.span() for form in (_GAP, _SENDER) for each in form.finditer(marked)])
    for name in ("checkbox", "courtesy"):
        text = text[lead.end() :] if (lead := cue(name).match(fold(text))) else text
    return _cut(" ".join(text.split()).strip(_EDGES), WIDEST)


def _says_something(text: str) -> bool:
    return _LETTER.search(cue("bland").sub(" ", fold(text))) is not None


class Names:
    def __init__(self, rows: list[list[str]], passages: list[Passage], headings: Sequence[str]) -> None:
        self._rows, self._passages, self._headings = rows, passages, [with_digits(each) for each in headings]

    def of(self, passage: Passage, day: Day, *, is_deadline: bool) -> str:
        own = self._own(passage, day, is_deadline=is_deadline)
        parts: list[str] = []
        for part in filter(
            None, [own, *self._about] if is_deadline or len(own) > 25 else [*self._about[:1], own, *self._about[1:]]
        ):
            part = _cut(part, WIDEST_PART)
            is_new = not any(fold(part) in fold(each) for each in parts)
            if is_new and (len(parts) < 2 or _width(" · ".join([*parts, part])) <= WIDEST):
                parts.append(part)
        return " · ".join(parts) or without_courtesy(self._passages[0]) or "…"

    def _own(self, passage: Passage, day: Day, *, is_deadline: bool) -> str:
        if passage.column is not None:
            cells = [each for each in self._passages if each.row == passage.row]
            words = [text for each in cells if _says_something(text := without_courtesy(each))]
            over = self._rows[passage.row - 1] if is_deadline and not words else []
            is_a_label = (
                len(cells) == 2 and passage.column == 1 and not (is_deadline or any(map(str.isdigit, cells[0].text)))
            )
            return (
                ""
                if is_a_label and len(cells[0].text) < 5
                else " ".join(words[:2] or over[passage.column : passage.column + 1])
            )
        others = [each.span[0] for each in passage.days if each is not day]
        start = max((at for at in others if at < day.span[0]), default=0)
        text = without_courtesy(
            _clause(passage, day, start, min((at for at in others if at > day.span[0]), default=None))
        )
        return text if _says_something(text) and not (_FIELD.fullmatch(passage.folded) and len(text) < 5) else ""

    @cached_property
    def _about(self) -> list[str]:
        """Its title, and what else tells it from others of its kind."""
        whole = "\n".join(" ".join(row) for row in self._rows)
        plain = [
            each.text.strip(_EDGES)
            for each in self._passages
            if each.row < 4 and each.column is None and not each.spans and _width(each.text) <= WIDEST_PART
        ]
        titles = [
            each for each in (*self._headings[:2], *plain) if _says_something(each) and not _FIELD.fullmatch(fold(each))
        ]
        number = _SERVICE_NUMBER.search(whole) if _TRAVEL.search(fold(whole)) else None
        senders = [each[1] for each in _SENDER.finditer(whole)][:1]
        subjects = [
            value for name, value in self._fields() if cue("subject").search(name) and _LETTER.search(fold(value))
        ]
        titles = list(dict.fromkeys(titles))
        return list(
            dict.fromkeys([*senders, *titles[:1], *([number[0]] if number else []), *subjects[:2], *titles[1:2]])
        )

    def _fields(self) -> list[tuple[str, str]]:
        found = []
        for each in self._passages:
            if field := _FIELD.fullmatch(each.folded):
                found.append((field["name"], each.text[field.start("value") :].strip(_EDGES)))
            elif each.column is not None and not each.spans:
                found.append((each.label, each.text))
        return found


def _clause(passage: Passage, day: Day, start: int, end: int | None) -> Passage:
    """In Chinese, the clause that holds the day says what happens on it."""
    folded, end = passage.folded, end or len(passage.text)
    if has_han(folded):
        start = max(start, folded.rfind(",", 0, day.span[0]) + 1)
        ends = (at for at, each in enumerate(folded[:end]) if each == "," and at > day.span[1])
        end = next((at for at in ends if len(_LETTER.findall(blank(folded, passage.spans)[start:at])) > 2), end)
    outside = [(0, start), (end, len(folded))]
    return Passage(
        text=blank(passage.text, outside),
        row=passage.row,
        column=None,
        label="",
        days=passage.days,
        hours=passage.hours,
    )
