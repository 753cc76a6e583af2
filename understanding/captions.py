"""Whether a file's caption only asks for it to be imported."""

from understanding.text import fold, pattern

_ASKS_TO_IMPORT = pattern(
    r"(?:please |pls |(?:can|could) you )?/?import(?: (?:all|of|this|these|it|them|my|the|notes?|file|list|for me))*"
    r"(?:,? (?:please|pls|thanks))?"
    r"|(?:请|麻烦|帮我|把|这[些个份]|我的|文件|笔记|都)*导入(?:一下|进[来去]|这[些个份]|我的|文件|笔记|吧|,?谢谢)*"
)


def asks_to_import(caption: str) -> bool:
    return _ASKS_TO_IMPORT.fullmatch(fold(caption).strip(" .!?。")) is not None
