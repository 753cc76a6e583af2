"""The patterns of `cues.toml`."""

import tomllib
from functools import cache
from importlib.resources import files

from understanding.text import Pattern, pattern


@cache
def listed(name: str) -> tuple[str, ...]:
    return tuple(tomllib.loads(files(__package__).joinpath("cues.toml").read_text("utf-8"))[name])


@cache
def cue(name: str) -> Pattern:
    return pattern("|".join(listed(name)))
