"""The names of lists and projects: which two are one, and at which shop a list comes up."""

from collections.abc import Iterable
from typing import TypeVar

from domain.memory import Memory
from understanding.keywords import NAMED, is_specific, share_found
from understanding.places.names import PlaceName, guessed_for, is_a_shop
from understanding.text import fold, has_han, pattern

T = TypeVar("T")
_AROUND = pattern(
    r"^(?:(?:the|my|our|project) )+|^(?:我们?的|那个)|(?:^| )(?:(?:check ?)?list|project)$"
    r"|(?:那个|这个|那张|的)?(?:清单|列表|单子|项目|(?<=..)单)$|那个$"
)
_ENDS_AS_A_LIST = pattern(r"\blist\b|[单表]子?$")
# A list that is one of these is the same under any of its names.
_USUAL = {
    "shopping": pattern(
        r"(?:food |weekly |big )?shop(?:ping)?|grocer(?:y|ies)|supermarket|(?:things )?to buy"
        r"|购物|买菜|采[购买]|超市|[要待]买的?(?:东西)?|买(?:东西)?"
    ),
    "films": pattern(r"(?:film|movie)s?(?: to watch)?|watch(?:list)?|[想待要]?看?的?电影|观影|片单?"),
    "books": pattern(r"books?(?: to read)?|reading|to read|书单?|[想待要]读的?书?|[读看]书|阅读"),
    "packing": pattern(r"packing|luggage|suitcase|行李箱?|打包"),
}


def bare(name: str) -> str:
    return _AROUND.sub("", " ".join(fold(name).split())).strip()


def _usual(name: str) -> str | None:
    return next((key for key, names in _USUAL.items() if names.fullmatch(bare(name))), None)


def is_shopping(name: str) -> bool:
    return _usual(name) == "shopping"


def is_the_same(name: str, other: str) -> bool:
    return bare(name) == bare(other) or (_usual(name) is not None and _usual(name) == _usual(other))


def as_a_list(name: str) -> str:
    return name if _ENDS_AS_A_LIST.search(fold(name)) else name + ("清单" if has_han(name) else " list")


def shopping_beside(text: str) -> str:
    return "购物" if has_han(text) else "shopping"


def _fit(name: str, other: str, *, loosely: bool) -> tuple[float, float]:
    one, two = bare(name), bare(other)
    if is_the_same(name, other):
        return 1, 1 + (one == two)
    if is_shopping(name):  # which Christmas shopping is not
        return 0, 0
    forth, back = share_found(one, two), share_found(two, one) * is_specific(two)
    return max(forth, back * NAMED * loosely), back


def named(name: str, candidates: Iterable[tuple[str, T]], *, loosely: bool = False) -> T | None:
    """The first that fits best. "Packing" names the Japan packing list, but the reverse holds only loosely."""
    fits = [(_fit(name, other, loosely=loosely), each) for other, each in candidates]
    best = max(fits, key=lambda pair: pair[0], default=None)
    return best[1] if best and best[0][0] >= NAMED else None


def is_named_in(name: str, text: str) -> bool:
    wanted = bare(name)
    return is_specific(wanted) and (wanted in fold(text) if has_han(wanted) else share_found(wanted, text) == 1)


def sold_at(item: str) -> str | None:
    """At which kind of shop, if Kept knows."""
    return guessed_for(f"买{item}" if has_han(item) else f"buy {item}")


def shops_for(item: str, list_name: str) -> list[str]:
    name = bare(list_name)
    if not is_shopping(name):
        return [each for each in (name, f"{name} store", f"{name}店") if is_a_shop(each)][:1]
    usual = ["超市", *["菜市场"] * ("菜" in name)] if has_han(name) else ["supermarket"]
    own = sold_at(item)
    return list({PlaceName.of(each).key: each for each in filter(None, (own, *usual))}.values())


def sells_goods(place: str) -> bool:
    kind = PlaceName.of(place).kind
    return bool(kind and kind.goods)


def is_an_errand(memory: Memory) -> bool:
    return bool(guessed_for(memory.text) or guessed_for(memory.evidence[0].quote)) or any(
        PlaceName.of(each.words).key == "supermarket" for each in memory.conditions
    )
