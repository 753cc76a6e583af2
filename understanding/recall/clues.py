"""The person and the kind of value that a question asks about, and whether a memory has them."""

import tomllib
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from typing import Any

from understanding.keywords import is_specific, share_found
from understanding.text import HAN, Pattern, Span, blank, fold, has_han, holds_word, keep_case, pattern

_OWN = pattern(r"\b(?:my|i)\b|我(?!们)")
_OWNS = pattern(r"'s\b|s'|的")
_QUALIFIED = pattern(rf"\b(?P<by>[a-z]+)(?:'s)? (?P<noun>[a-z]+)|(?P<by>{HAN})(?P<noun>的?{HAN}{{2}})")
_ASKING = pattern(
    r"\b(?:what|which|where|who|how|when)(?:'?s)?\b|\b(?:is|are|was|does|do|did|my|our|the|i|we|for|of)\b|'s\b"
    r"|是?(?:什么|啥|多少)|放?在?哪[里儿个]?了?|来着|(?<= )[儿里]了?$|[我的是呢吗?]"
)


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("clues.toml").read_text("utf-8"))


@cache
def _relations() -> list[tuple[frozenset[str], Pattern]]:
    return [(frozenset(keys.split()), pattern(source)) for keys, source in _table()["relations"].items()]


@cache
def _aspects() -> list[tuple[Pattern, Pattern]]:
    return [(pattern(row["asks"]), pattern(row["holds"])) for row in _table()["aspects"].values()]


@cache
def words_for(name: str) -> Pattern:
    return pattern(_table()["words"][name])


def tells_of_a_change(text: str) -> bool:
    return words_for("is_news").search(fold(text)) is not None


def asks_for_an_earlier_value(question: str) -> bool:
    return words_for("asks_history").search(fold(question)) is not None


def _relatives_in(folded: str) -> list[tuple[frozenset[str], Span]]:
    return [(keys, match.span()) for keys, names in _relations() for match in names.finditer(folded)]


def _without_relatives(folded: str) -> str:
    return blank(folded, [span for _, span in _relatives_in(folded)])


def _qualified(folded: str, *, unlike: str) -> set[str]:
    """The nouns that have a word before them which the other text lacks."""
    return {
        match["noun"]
        for match in _QUALIFIED.finditer(folded, overlapped=True)
        if is_specific(match["noun"]) and is_specific(match["by"]) and not share_found(match["by"], unlike)
    }


def is_relative(folded: str) -> bool:
    return any(names.fullmatch(folded) for _, names in _relations())


def kind_of_wish(question: str) -> Pattern | None:
    """What a wish of that kind holds. By meaning, the question would match every wish, for its "want to"."""
    kinds = _table()["wishes"].items()
    return next((pattern(holds) for asks, holds in kinds if pattern(asks).search(fold(question))), None)


def _names_in(text: str) -> list[Span]:
    cased = fold(text) if text.istitle() and text.isascii() else keep_case(text)
    return [match.span("name") for match in words_for("proper_name").finditer(cased)]


def belongs_to_another(text: str) -> bool:
    """As "my son's passport is…" does, and "the tent is in my brother's garage" does not."""
    folded = fold(text)
    spans = [*(span for _, span in _relatives_in(folded)), *_names_in(text)]
    return any(
        folded[:start].strip() in ("", "my", "our", "我", "我的", "我们", "我家")
        and not words_for("reported_speech").match(folded, end)
        and (has_han(folded[start:end]) or bool(_OWNS.match(folded, end)) or start > 0)
        for start, end in spans
    )


@dataclass(frozen=True, kw_only=True)
class Clues:
    relatives: tuple[frozenset[str], ...]
    names: tuple[str, ...]
    is_about_oneself: bool
    holds: Pattern | None
    wording: str  # without its relatives, whom the memory may call otherwise
    thing: str  # the question without its people, its aspect and its question words

    @classmethod
    def of(cls, question: str) -> "Clues":
        folded = fold(question)
        relatives, names = _relatives_in(folded), _names_in(question)
        asked = next(((found, holds) for asks, holds in _aspects() if (found := asks.search(folded))), None)
        spans = [*(span for _, span in relatives), *names, *([asked[0].span()] if asked else [])]
        spans += [match.span() for match in words_for("asks_history").finditer(folded)]
        thing = " ".join(_ASKING.sub(" ", blank(folded, spans)).split())
        return cls(
            relatives=tuple(keys for keys, _ in relatives),
            names=tuple(folded[start:end] for start, end in names),
            is_about_oneself=not relatives and not names and _OWN.search(folded) is not None,
            holds=asked[1] if asked else None,
            wording=_without_relatives(folded),
            thing=thing if is_specific(thing) else "",
        )

    @property
    def names_someone(self) -> bool:
        return bool(self.relatives or self.names)

    @cached_property
    def is_one_name(self) -> bool:
        """Whether it asks for a thing by its name, rather than describing it."""
        parts = list(filter(is_specific, self.thing.split()))
        is_short = len(parts) == 1 and len(parts[0]) <= 5 if has_han(self.thing) else 0 < len(parts) <= 2
        return is_short and not self.names_someone

    def has_the_people(self, text: str) -> bool:
        """A name cannot be looked for in the other language's script, where any name may be it."""
        folded = fold(text)
        theirs = {key for keys, _ in _relatives_in(folded) for key in keys}
        findable = (name for name in self.names if has_han(name) == has_han(text) or not _names_in(text))
        return all(keys & theirs for keys in self.relatives) and all(
            holds_word(folded, name) or holds_word(folded, name.removesuffix("s")) for name in findable
        )

    def may_be_about_another(self, text: str) -> bool:
        """The same noun with another word before it: the bank card's PIN is not the library card's."""
        told = _without_relatives(fold(text))
        return bool(_qualified(self.wording, unlike=told) & _qualified(told, unlike=self.wording))

    def has_the_aspect(self, text: str) -> bool:
        return self.holds is None or self.holds.search(fold(text)) is not None
