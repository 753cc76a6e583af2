"""One stretch of a message, with its cue words found and the rest left as what it is about."""

from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cached_property

from domain.memory import Nag, TriggerKind, Urgency
from understanding.builtin.cues import cue
from understanding.reading import Cue
from understanding.text import HAN, Match, Span, blank, fold, has_han, keep_case, pattern
from understanding.when import numbers
from understanding.when.phrase import When, as_timedelta
from understanding.when.resolve import SHORTEST_REPEAT
from understanding.when.scan import Found, find, phrases

MOST_NAGS = 24
EDGES = " \n,，、.。;；:：!！~～…-—"
_GAP = "\0"
_SEAM = pattern(r"(?P<comma>[,，])? *\0[\0 ]*(?:(?P<comma>[,，])[\0 ]*)*")
_WORD = pattern(rf"[a-z0-9]{{2}}|{HAN}.*{HAN}|[^\W\d_ -~]|[À-ӿ぀-ヿ가-힣]")
_EXPLICIT = pattern(r"时|的话|后|提醒|记得|when|once|time|soon|if ")
_CUE_KINDS = (
    ("leaving", TriggerKind.LOCATION, "place"),
    ("meeting", TriggerKind.PERSON, "person"),
    ("arriving", TriggerKind.LOCATION, "place"),
    ("following", TriggerKind.SEQUENCE, "after"),
)


def _closed(seam: Match) -> str:
    is_chinese = has_han(seam.string[max(0, seam.start() - 1) : seam.end() + 1])
    return (seam["comma"] or "") + ("" if is_chinese else " ")


def without(text: str, spans: list[Span]) -> str:
    """The text with the spans cut out, and the seams closed."""
    rest = _SEAM.sub(_closed, blank(text, spans, _GAP)).strip(EDGES)
    while match := next((found for found in cue("leftover").finditer(fold(rest)) if found[0]), None):
        rest = (rest[: match.start()] + rest[match.end() :]).strip(EDGES)
    return rest


def home_in(text: str) -> str:
    return "家" if has_han(text) else "home"


@dataclass(frozen=True)
class Clause:
    text: str

    @cached_property
    def folded(self) -> str:
        return fold(self.text)

    def has(self, name: str) -> bool:
        return cue(name).search(self.folded) is not None

    def is_all(self, name: str) -> Match | None:
        return cue(name).fullmatch(self.folded)

    def words(self, match: Match, group: str) -> str:
        """What a group matched, as the user wrote it."""
        spans = match.spans(group) if group in match.re.groupindex else []
        return " ".join(self.text[start:end].strip(EDGES) for start, end in spans).strip()

    @cached_property
    def _asides(self) -> list[Span]:
        names = ("nag", "nag_limit", "urgent", "no_rush", "every_time_aside")
        return [match.span() for name in names if (match := cue(name).search(self.folded))]

    @cached_property
    def _delayed_follower(self) -> Match | None:
        """ "An hour after the run" is no time from now."""
        match = cue("following").search(blank(self.folded, self._asides))
        starts_with_a_time = match and any(p.start == 0 and not p.weak for p in phrases(match["after"]))
        return match if match and match["delay"] and not starts_with_a_time else None

    @cached_property
    def time(self) -> Found | None:
        follower = [self._delayed_follower.span("delay")] if self._delayed_follower else []
        return find(blank(self.text, self._asides + follower))

    @property
    def when(self) -> When | None:
        return self.time.when if self.time else None

    @cached_property
    def _timeless(self) -> str:
        return blank(self.folded, self._asides + list(self.time.spans if self.time else ()))

    @cached_property
    def _cue_match(self) -> tuple[Cue, Span] | None:
        if self.has("waiting"):
            return None
        for name, kind, group in _CUE_KINDS:
            match = cue(name).search(self._timeless)
            if not match:
                continue
            # 三点到公司开会 says where the meeting is, not when to remind.
            if self.when and self.when.clocks and not _EXPLICIT.search(self._timeless, match.start(), match.end() + 2):
                continue
            words = self.words(match, group) or home_in(self.text)
            if cue("someone").fullmatch(fold(words)):
                words = next(iter(self._names), words)
            return Cue(kind=kind, words=words, leaving=name == "leaving", delay=self._delay(match)), match.span()
        return None

    def _delay(self, match: Match) -> timedelta:
        found = find(self.words(match, "delay"), bare=True)
        if found is None:
            return timedelta()
        return found.when.delay or (as_timedelta(found.when.later) if found.when.later else timedelta())

    @property
    def cues(self) -> tuple[Cue, ...]:
        return (self._cue_match[0],) if self._cue_match else ()

    @property
    def has_trigger(self) -> bool:
        return bool(self.time or self._cue_match)

    @cached_property
    def _reminds(self) -> list[Span]:
        return [match.span() for match in cue("remind").finditer(blank(self.folded, self._asides))]

    @property
    def asks_to_remind(self) -> bool:
        return bool(self._reminds) or self.nag is not None

    @property
    def is_task(self) -> bool:
        return self.has_trigger or self.asks_to_remind or self.has("must") or self.has("task")

    @cached_property
    def task(self) -> str:
        """What is to be done: the clause without its triggers and its "remind me"."""
        spans = [*self._asides, *self._reminds, *(self.time.spans if self.time else ())]
        spans += [self._cue_match[1]] if self._cue_match else []
        if must := cue("must").search(blank(self.folded, spans)):
            spans.append(must.span())
        if chasing := cue("unless_it_came").search(self._timeless):
            spans.append((chasing.start(), len(self.text) if self.has("waiting") else chasing.end()))
        return without(self.text, spans)

    @property
    def has_content(self) -> bool:
        task = fold(self.task)
        return bool(_WORD.search(task)) and not cue("contentless").fullmatch(task)

    @cached_property
    def nag(self) -> Nag | None:
        match = cue("nag").search(self.folded)
        if not match:
            return None
        nag, found = Nag(), find(match["every"] or "")
        if found and found.when.unit in ("minute", "hour"):
            every = timedelta(**{f"{found.when.unit}s": found.when.interval or 1})
            nag = replace(nag, every=max(every, SHORTEST_REPEAT))
        if limit := cue("nag_limit").search(self.folded):
            nag = replace(nag, limit=min(MOST_NAGS, max(1, numbers.chinese(limit["limit"]))))
        return nag

    @property
    def urgency(self) -> Urgency:
        if self.has("no_rush"):
            return Urgency.NO_RUSH
        return Urgency.URGENT if self.has("urgent") or self.has("vital") else Urgency.NORMAL

    @cached_property
    def _names(self) -> list[str]:
        return [self.words(match, "name") for match in cue("person").finditer(keep_case(self.text))]

    @property
    def people(self) -> tuple[str, ...]:
        named = [each.words for each in self.cues if each.kind is TriggerKind.PERSON]
        if waiting := cue("waiting").search(self.folded):
            named.append(self.words(waiting, "person"))
        named += self._names
        return tuple(
            name for name in dict.fromkeys(named) if not any(name != other and name in other for other in named)
        )
