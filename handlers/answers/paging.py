"""What is shown a page at a time."""

from collections.abc import Callable
from math import ceil

from domain.buttons import Press
from handlers.work import Work


def within(page: int, total: int, size: int) -> tuple[int, int]:
    """The nearest page that exists, and how many there are."""
    pages = max(1, ceil(total / size))
    return min(max(page, 1), pages), pages


def offer_turns(work: Work, page: int, pages: int, press: Callable[[int], Press]) -> None:
    steps = {"button_previous": page - 1, "button_next": page + 1}
    work.reply.offer(*(press(to).button(work.words(key)) for key, to in steps.items() if 1 <= to <= pages))
