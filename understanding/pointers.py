"""Words that only point at a quoted message: "this", 这件事."""

from understanding.text import EDGES, fold, pattern

POINTER = (
    r"\b(?:(?:of|about|re|to do|do) )?(?:this|that|it|these)(?: one| message| thing)?\b"
    r"|[这那](?:[个件条]?事[儿情]?|条(?:消息)?|个)"
)
_ONLY_POINTS = pattern(f"(?:{POINTER})?")
_ASKS_TO_KEEP = pattern(
    rf"(?:please |pls |帮我们?|麻烦|把)*(?:{POINTER})?"
    r"(?:remember|keep|save|note|note down|记住|记一?下来?|存一?下|保存)?"
    rf" ?(?:{POINTER})?(?: for (?:me|us))?(?:,? (?:please|pls|thanks))?"
)


def only_points(label: str) -> bool:
    return _ONLY_POINTS.fullmatch(fold(label).strip(EDGES)) is not None


def only_asks_to_keep(text: str) -> bool:
    return _ASKS_TO_KEEP.fullmatch(fold(text).strip(EDGES)) is not None
