"""Whether two names mean one place, and which kind of place a name or an errand suggests."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from re import escape, search

from understanding.text import fold, has_han, holds_word, pattern

_AROUND = pattern(
    r"^(?:(?:the|my|our|any|a|an|some|nearest|local) )+"
    r"|^(?:我们?的?|任何|任意|随便)?(?:一[个家])?|(?<=.)(?:大?门口|附近|楼下|那边|那儿)$|[.!。]+$"
)
_BEFORE_A_PLACE = pattern(r"\b(?:at|from|to) (?:the )?|[在去从]")
_SOMEONES = pattern(r"['的]|^(?:mom|mum|dad|儿子|女儿|孩子)")
_SHOPPING = pattern(r"买|没了|用完|不多了|\b(?:buy|get|grab|pick up|out of|low on|need)\b")
_WHAT_IT_IS_FOR = pattern(
    r"(.+) (?:gym|shop|store|restaurant|place|bar|centre|center|studio|wall|club)|(..+?)(?:[店馆房场园]|餐厅|中心)"
)
_GOING_TO = r"\b(?:at|in|into|from|go(?:ing)? to|try|visit|check out)\b.{0,30}\b"


@dataclass(frozen=True)
class Kind:
    key: str
    names: tuple[str, ...]
    tags: tuple[str, ...]
    brands: tuple[str, ...]
    goods: tuple[str, ...]
    topics: tuple[str, ...]

    def name_beside(self, text: str) -> str:
        return next(name for name in self.names if has_han(name) == has_han(text))


@cache
def _kinds() -> tuple[Kind, ...]:
    def listed(row: dict[str, str], field: str) -> tuple[str, ...]:
        return tuple(filter(None, (word.strip() for word in row.get(field, "").split(","))))

    table = tomllib.loads(files(__package__).joinpath("kinds.toml").read_text("utf-8"))
    return tuple(
        Kind(
            key,
            listed(row, "names"),
            tuple(row.get("tags", ())),
            *(listed(row, each) for each in ("brands", "goods", "topics")),
        )
        for key, row in table.items()
    )


@cache
def _by_name() -> dict[str, Kind]:
    return {name: kind for kind in _kinds() for name in kind.names}


@dataclass(frozen=True)
class PlaceName:
    bare: str
    kind: Kind | None
    is_any: bool

    @classmethod
    def of(cls, words: str) -> "PlaceName":
        bare = _AROUND.sub("", " ".join(fold(words).split())).strip() or fold(words)
        return cls(bare, _by_name().get(bare), fold(words).startswith(("any ", "a ", "任", "随便")))

    @property
    def key(self) -> str:
        return self.kind.key if self.kind else self.bare

    def is_met_at(self, place: "PlaceName") -> bool:
        """盒马 is met at 盒马鲜生, and "supermarket" at both; "home" is not met at Home Depot."""
        if self.key == place.key:
            return True
        if self.kind:
            words = (*self.kind.names[:2], *self.kind.brands) if self.kind.tags else ()
            return any(holds_word(place.bare, word) for word in words)
        if place.kind or _SOMEONES.search(self.bare + place.bare):
            return holds_word(place.bare, self.bare)
        return holds_word(place.bare, self.bare) or holds_word(self.bare, place.bare)

    @property
    def is_everyday(self) -> bool:
        """Home, work and school."""
        return self.kind is not None and not self.kind.tags

    def is_wished_for_in(self, wish: str) -> bool:
        """想试那家新开的日料 is met at a 日料店, and "try climbing" at a climbing gym."""
        folded, purpose = fold(wish), None if self.kind else _WHAT_IT_IS_FOR.fullmatch(self.bare)
        if purpose and holds_word(folded, purpose[1] or purpose[2]):
            return True
        if self.kind and concerns(wish, self.kind.key):
            return True
        names = {self.bare, *(self.kind.names if self.kind else ())} - {"shop", "shops", "store"}
        return any(
            holds_word(folded, name) and (has_han(name) or search(_GOING_TO + escape(name), folded)) for name in names
        )


def kind_at(place: str) -> Kind | None:
    name = PlaceName.of(place)
    return name.kind or next((each for each in _kinds() if PlaceName.of(each.names[0]).is_met_at(name)), None)


def is_a_shop(place: str) -> bool:
    name = PlaceName.of(place)
    return any(each.tags and (name.kind is each or name.bare in each.brands) for each in _kinds())


def concerns(text: str, kind_key: str) -> bool:
    topics = (topic for each in _kinds() if each.key == kind_key for topic in each.topics)
    return any(holds_word(fold(text), topic) for topic in topics)


def guessed_for(task: str) -> str | None:
    """盐没了 suggests a supermarket."""
    folded = fold(task)
    for kind in _kinds() if len(task) <= 40 and _SHOPPING.search(folded) else ():
        if any(holds_word(folded, good, shortest=1) for good in kind.goods):
            return kind.name_beside(task)
    return None


def is_done_at(task: str, place: str) -> bool:
    folded, name = fold(task), fold(place)
    return holds_word(folded, name) and any(
        folded.startswith(name, at.end()) for at in _BEFORE_A_PLACE.finditer(folded)
    )
