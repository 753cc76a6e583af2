"""A name for a reminder, in a document's own words: what its sentence or row says, and what the document is."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise, takewhile

from understanding.documents.cues import cue
from understanding.documents.figures import in_figures
from understanding.documents.mentions import Day
from understanding.documents.passages import FIELD, Passage
from understanding.text import Span, blank, fold, has_han, pattern

WIDEST_PART, WIDEST = 64, 90  # a Chinese character counts as two
TITLE_ROWS, ENOUGH = 4, 12
_EDGES = " ,，、.。;；:：!！?？-—·*~～(（"
_GAP = pattern(rf"(?:{cue('before_a_gap').pattern}){{0,16}}(?:\0+(?:{cue('after_a_gap').pattern}){{0,8}})+")
_SENDER = pattern(r"[【\[]([^】\]]{2,16})[】\]]")
_WORK = pattern(r"《[^》]{1,20}》")
_SERVICE_NUMBER = pattern(
    r"(?<![\w-])(?:[GDCKZT]\d{2,4}|(?:[A-Z]{2}|[A-Z]\d|\d[A-Z]) ?\d{2,4}|(?:Train|Bus|Flight) \d+)(?![\w-])"
)
_PLACE = r"(?:[A-Z][A-Za-z.']+(?: [A-Z][A-Za-z.']+){0,2}(?: ?\([A-Z]{3}\))?|[㐀-鿿]{2,7}(?:T\d)?)"
_ROUTE = pattern(rf"{_PLACE}(?: ?\d\d:\d\d)?(?: ?(?:→|->|—+|–|(?<![a-z])-| - ) ?| to ){_PLACE}")
_COMMA = pattern(r"[,;](?!(?<=\d.)\d{3})|(?<=\0) and (?=\w+ on \0)")
_A_PLACE = pattern(r"[A-Z][A-Za-z .'()]{2,24}|[㐀-鿿]{2,7}(?: ?T\d)?")
_LETTER = pattern(r"[a-z]{3}|[㐀-鿿]{2}")


def _width(text: str) -> int:
    return sum(1 + (not each.isascii()) for each in text)


def _cut(text: str, widest: int) -> str:
    """At the end of a clause or a word, where there is one."""
    if _width(text) <= widest:
        return text
    text = text[:widest]
    while _width(text) > widest:
        text = text[:-1]
    end = max(text.rfind(","), text.rfind("，"))
    end = end if end > len(text) / 2 else len(text) if has_han(text) else text.rfind(" ")
    return text[:end].strip(_EDGES) + "…" * (text[end : end + 1] not in (",", "，"))


def _less(text: str, spans: list[Span]) -> str:
    joint = "" if has_han(text) else " "
    left = " ".join(joint.join(filter(None, blank(text, spans, "\0").split("\0"))).split())
    return left.replace(" ,", ",").replace(" :", ":").replace(",,", ",").strip(_EDGES)


def without_courtesy(passage: Passage) -> str:
    """Its words, less its days and times."""
    marked = blank(passage.folded, passage.spans, "\0")
    text = _less(passage.text, [each.span() for form in (_GAP, _SENDER) for each in form.finditer(marked)])
    for name in ("checkbox", "courtesy"):
        text = text[lead.end() :] if (lead := cue(name).match(fold(text))) else text
    text = (
        text[: rest.start()] if (rest := cue("afterword").search(fold(text), 2 if has_han(text) else ENOUGH)) else text
    )
    return _cut(text[:1].upper() + text[1:], WIDEST).strip(_EDGES)


def _without_loose_ends(text: str) -> str:
    return _less(text, [each.span() for each in cue("loose_end").finditer(fold(text))])


def _says_something(text: str) -> bool:
    return _LETTER.search(cue("bland").sub(" ", fold(text))) is not None


def _adds_to(part: str, parts: list[str]) -> bool:
    words = cue("bland").sub(" ", fold(part)).split()
    return not all(word.strip(_EDGES) in fold(" ".join(parts)) for word in words or [fold(part)])


def _clause(passage: Passage, day: Day) -> str:
    """The clause that holds the day, with as many of its neighbours as it takes to say something."""
    marked = blank(passage.folded, passage.spans, "\0")
    commas = [each.start() for each in _COMMA.finditer(marked)]
    others = [each.span for each in passage.days if each is not day]
    starts = [0, *(at + 1 for at in commas if at < day.span[0])]
    ends = [*(at for at in commas if at >= day.span[1]), len(marked)]
    starts = [at for at in starts if not any(at <= a < starts[-1] for a, _ in others)]
    ends = [at for at in ends if not any(ends[0] <= a < at for a, _ in others)]
    while True:
        text = without_courtesy(replace(passage, text=blank(passage.text, [(0, starts[-1]), (ends[0], len(marked))])))
        is_enough = _width(cue("bland").sub("", fold(text)).strip()) >= (8 if has_han(text) else ENOUGH)
        if is_enough and not (len(starts) > 1 and cue("fragment").match(fold(text))):
            return text
        if len(starts) > 1 and not (has_han(marked) and len(ends) > 1 and not _says_something(text)):
            starts.pop()
        elif len(ends) > 1:
            ends.pop(0)
        else:
            return text


class Names:
    def __init__(self, passages: list[Passage], headings: Sequence[str], dated_rows: Sequence[int]) -> None:
        self._passages, self._dated_rows = passages, dated_rows
        self._headings = {"".join(in_figures(each).split()) for each in headings}

    def of(self, passage: Passage, day: Day, *, is_deadline: bool) -> str:
        own, titles = self._own(passage, day, is_deadline=is_deadline), self._titles
        subjects = self._subjects(self._passages if is_deadline else self._section(passage.row))
        if is_deadline and own:
            wanted = [own, *(titles or subjects)[:1], *[*subjects, *titles[1:]][: _width(own) < ENOUGH]]
        elif len(self._dated_rows) > 1 or _width(own) > 2 * ENOUGH:
            wanted = [own, *titles[:1], *subjects[:2], *titles[1:2]]
        elif _width(own) > ENOUGH:
            wanted = [*titles[:1], own, *subjects[:2], *titles[1:2]]
        else:  # it is only the name of a field
            wanted = [*titles[:1], *subjects[:2], own * (not subjects[1:]), *titles[1 : 3 - len(subjects[:1])]]
        parts: list[str] = []
        for part in filter(None, wanted):
            part = _cut(part, WIDEST_PART if parts else WIDEST)
            fits = len(parts) < 2 or (len(parts) < 3 and _width(" · ".join([*parts, part])) <= WIDEST)
            if fits and _adds_to(part, parts):
                parts = [*(each for each in parts if fold(each) not in fold(part)), part]
        return " · ".join(parts) or next(filter(None, map(without_courtesy, self._passages)), "…")

    def _own(self, passage: Passage, day: Day, *, is_deadline: bool) -> str:
        """What its sentence or row says, or else the row that leads up to it."""
        if passage.column is None:
            words = [_clause(passage, day)]
        else:
            cells = [each for each in self._passages if each.row == passage.row and (each is passage or not each.days)]
            words = [without_courtesy(each) for each in cells if each is passage or not each.hours]
        if text := " ".join([each for each in words if _says_something(each)][:2]):
            return _without_loose_ends(text)
        if is_deadline and passage.column is not None:
            over = (each for each in self._passages if (each.row, each.column) == (passage.row - 1, passage.column))
            return next((each.text for each in over if each.folded in passage.label), "")
        above = [each for each in self._passages if each.row == passage.row - 1 and each.column is None][-1:]
        leads_up = [each for each in above if not each.spans and (len(self._dated_rows) > 1 or _runs_into(each))]
        return _without_loose_ends(next(filter(_says_something, map(without_courtesy, leads_up)), ""))

    def _section(self, row: int) -> list[Passage]:
        """What belongs to one day of several: its row first, and then as far as the next day's."""
        if len(set(self._dated_rows)) < 2:
            return self._passages
        own = [each for each in self._passages if each.row == row]
        if row + 1 in self._dated_rows or row - 1 in self._dated_rows:
            return own
        end = min([row + 4, *(each - 1 for each in self._dated_rows if each > row)])
        return [*own, *(each for each in self._passages if each.row == row - 1 or row < each.row < max(end, row + 2))]

    @cached_property
    def _titles(self) -> list[str]:
        """Its headings, and then the short rows at its top."""
        rows = [each for each in self._passages if each.column is None and _width(each.text) <= WIDEST_PART]
        large = [each for each in rows if "".join(each.text.split()) in self._headings][:2]
        plain = [
            each
            for each in rows
            if each.row < TITLE_ROWS + bool(large and large[0].row > 1)
            and not (each.spans or cue("no_title").search(each.folded) or (each.row and _is_a_field(each)))
        ]
        senders = [each[1] for passage in self._passages for each in _SENDER.finditer(passage.text)][:1]
        titles = [*senders, *map(without_courtesy, (*large, *plain))]
        said = [each for each in dict.fromkeys(titles) if _says_something(each)]
        ahead = takewhile(lambda each: not each.days or each.row not in self._dated_rows, self._passages[:8])
        openings = (without_courtesy(each) for each in ahead if each.column is None and not each.days)
        is_a_message = len({each.row for each in self._passages}) < 3
        return said or ([] if is_a_message else list(filter(_says_something, openings))[:1])

    def _subjects(self, passages: list[Passage]) -> list[str]:
        """What tells it from others of its kind."""
        fields = list(_fields(passages))
        named = [value for name, value in fields if cue("subject").search(name) and _LETTER.search(fold(value))]
        works = [each[0] for passage in passages for each in _WORK.finditer(passage.text)][:1]
        if not any(cue("travel").search(each.folded) for each in self._passages):
            return [*works, *named]
        numbers = [each[0] for passage in passages for each in _SERVICE_NUMBER.finditer(passage.text)][:1]
        journey = " ".join([*numbers, *_route(passages, fields)[:1]])
        return list(filter(None, [journey, *named]))


def _runs_into(passage: Passage) -> bool:
    """Whether its sentence goes on in the next row."""
    return passage.folded.endswith((":", " on", " for", " is")) and not cue("no_title").match(passage.folded)


def _is_a_field(passage: Passage) -> bool:
    field = FIELD.fullmatch(passage.folded)
    return field is not None and _width(field["name"]) < 16


def _fields(passages: list[Passage]) -> Iterator[tuple[str, str]]:
    for each in passages:
        if (field := FIELD.fullmatch(each.folded)) and not each.spans:
            yield field["name"], each.text[field.start("value") :].strip(_EDGES)
        elif each.label and not each.spans and not cue("subject").search(each.folded):
            yield each.label, each.text


def _route(passages: list[Passage], fields: list[tuple[str, str]]) -> list[str]:
    ends = [next((value for name, value in fields if cue(end).match(name)), "") for end in ("origin", "destination")]
    if ends[1]:
        return [" → ".join(filter(None, ends))]
    texts = [" ".join(blank(each.text, each.spans).split()) for each in passages]
    routes = [found[0] for each in texts if (found := _ROUTE.search(each))]
    for before, middle, after in zip(texts, texts[1:], texts[2:], strict=False):  # a station on each side of its train
        if _SERVICE_NUMBER.fullmatch(middle) and has_han(before) and has_han(after):
            routes.append(f"{before} → {after.removesuffix('次日').strip()}")
    for left, right in pairwise(passages):  # or only the two, side by side
        is_a_pair = (left.column, right.column) == (0, 1) and sum(each.row == left.row for each in passages) == 2
        if is_a_pair and _is_a_place(left) and _is_a_place(right):
            routes.append(f"{left.text} → {right.text}")
    return routes


def _is_a_place(cell: Passage) -> bool:
    return bool(_A_PLACE.fullmatch(cell.text)) and not cue("no_place").search(cell.folded)
