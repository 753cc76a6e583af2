"""Whether 9/4 is in April. It holds for a whole reading, in which the grammar is consulted from many places."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_day_first = ContextVar("day_first", default=False)


def is_day_first() -> bool:
    return _day_first.get()


@contextmanager
def dates_read(*, day_first: bool) -> Iterator[None]:
    token = _day_first.set(day_first)
    try:
        yield
    finally:
        _day_first.reset(token)
