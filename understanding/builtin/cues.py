"""The cue words of both languages. They are searched together, since people mix the two."""

import tomllib
from functools import cache
from importlib.resources import files
from threading import Lock

import regex

from understanding.text import Pattern, pattern

_compiling = Lock()
_MACRO = regex.compile(r"%([A-Za-z_]+)%")


@cache
def _tables() -> dict[str, list[str]]:
    merged: dict[str, list[str]] = {}
    for table in ("en", "zh", "others"):
        for name, rows in tomllib.loads(files(__package__).joinpath(f"{table}.toml").read_text("utf-8")).items():
            merged.setdefault(name, []).extend(rows)
    return merged


def _source(name: str) -> str:
    rows = (_MACRO.sub(lambda macro: _source(macro[1]), row) for row in _tables()[name])
    return "(?:" + "|".join(rows) + ")"


@cache
def cue(name: str) -> Pattern:
    with _compiling:  # or a first message and the warm-up would each compile the same ones
        return pattern(_source(name))


def compile_all() -> None:
    for name in filter(str.islower, _tables()):
        cue(name)
