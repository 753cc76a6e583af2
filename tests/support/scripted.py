"""A chat in which each test says what the language model makes of a message."""

from tests.support.chat import Chat
from tests.support.fake_openai import answer, schedule

TODAY, TOMORROW = {"days_ahead": 0}, {"days_ahead": 1}
MONDAY, THURSDAY, FRIDAY = ({"weekday": name} for name in ("mon", "thu", "fri"))
DAILY = {"unit": "day"}
HOME = {"kind": "location", "words": "home"}


def do(name, **fields):
    return {"do": name, **fields}


def task(label, *when, **fields):
    return do("keep", **{"type": "ACTION", "label": label, "when": when} | fields)


def fact(label, **about):
    return task(label, type="KNOWLEDGE", fact=about)


def quoting(text, command):
    readings = {"readings": [quoting(text, each) for each in command["readings"]]} if "readings" in command else {}
    return {"quote": text, **command, **readings}


class Scripted(Chat):
    def __init__(self, database, models, server):
        super().__init__(database, models)
        self.server = server

    async def read(self, text, *commands, at=None, after=(), **fields):
        """Says the text, which the model reads as those commands. `after` are its unusable first tries."""
        self.server.answers += [answer(*(quoting(text, each) for each in one)) for one in [*zip(after), commands]]
        reply = await self.say(text, at, **fields)
        assert not self.server.answers and "built-in" not in reply.text and "内置" not in reply.text
        return reply

    async def keep(self, label, *times, at=None, id=None, **fields):
        words = f"at {' and '.join(times)}"
        return await self.read(f"{label} {words}", task(label, schedule(words, *times, **fields)), at=at, id=id)

    async def rings(self, until):
        return [(each.time, *each.texts) for each in await self.until(until)]

    async def statuses(self):
        return [each.status for each in sorted(await self.stored(), key=lambda each: each.number)]
