"""The one message that reports a unit of work, built up as the work goes on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from domain.buttons import Press
from domain.memory import Memory, Original
from domain.messages import Button, Document, Outgoing
from domain.user import Asked, Question
from handlers.wording.words import Words


@dataclass
class Reply:
    words: Callable[[], Words]  # afresh each time, since the work may change the user's language or zone
    silent: bool = False
    replaces: str | None = None
    reply_to: str | None = None
    file: Document | None = None
    originals: tuple[Original, ...] = ()
    is_digest: bool = False
    is_brief: bool = False
    shown: list[int] = field(default_factory=list)  # memory ids
    question: Question | None = None
    choices: list[str] = field(default_factory=list)  # the readings that its buttons stand for
    _blocks: list[str] = field(default_factory=list)
    _buttons: list[tuple[Button, ...]] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n\n".join(self._blocks)

    def say(self, text: str, *shown: Memory) -> None:
        self._blocks.append(text)
        self.shown += [memory.id for memory in shown if memory.id not in self.shown]

    def tell(self, key: str, /, **values: object) -> None:
        """Says an entry of the catalogue, unless it has been said already."""
        if (text := self.words()(key, **values)) not in self._blocks:
            self.say(text)

    def offer(self, *buttons: Button) -> None:
        """Adds a row of buttons."""
        if buttons:
            self._buttons.append(buttons)

    def ask(
        self,
        about: Asked,
        options: Sequence[tuple[int, Press]] = (),
        *,
        memory: Memory | None = None,
        file: str | None = None,
    ) -> None:
        """Leaves a question open, so that the next message may answer in words what the buttons answer with a tap.

        Each option is a memory's id, or 0, with its button.
        """
        ids = (memory.id,) if memory else tuple(key for key, _ in options)
        presses = tuple(press.data for _, press in options)
        self.question = Question(about=about, asked_at=self.words().now, memory_ids=ids, presses=presses, file=file)

    @property
    def left_open(self) -> Question | None:
        if not self.choices:
            return self.question
        question = self.question or Question(about=Asked.NOTHING, asked_at=self.words().now)
        return replace(question, choices=tuple(self.choices))

    def message(self, cause: str | None) -> Outgoing:
        return Outgoing(
            text=self.text,
            buttons=tuple(self._buttons),
            file=self.file,
            is_digest=self.is_digest or self.file is not None,
            is_brief=self.is_brief,
            silent=self.silent,
            replaces=self.replaces,
            reply_to=self.reply_to,
            originals=self.originals,
            cause=cause,
            memory_ids=tuple(self.shown),
        )
