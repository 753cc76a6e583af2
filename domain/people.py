"""Someone whom the user has named."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Person:
    name: str
    aliases: tuple[str, ...] = ()
    id: int = 0

    @property
    def names(self) -> tuple[str, ...]:
        return self.name, *self.aliases
