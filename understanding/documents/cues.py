"""The patterns of `cues.toml`."""

import tomllib
from functools import cache
from importlib.resources import files

from understanding.text import Pattern, pattern


@cache
def _table() -> dict[str, list[str]]:
    return tomllib.loads(files(__package__).joinpath("cues.toml").read_text("utf-8"))


@cache
def cue(name: str) -> Pattern:
    """Word bounds are ASCII ones, but a Chinese character must not pass for punctuation."""
    return pattern("|".join(_table()[name]).replace(r"\W", r"[^\w㐀-鿿]"))
