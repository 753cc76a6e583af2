"""A conversation through the real pipeline, on the virtual clock of `kept replay`."""

from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from bot.channels.replay import ReplayChannel
from bot.replay import Player
from bot.script import Line
from domain.memory import ALL_STATUSES, ALL_TYPES
from handlers.inbound.entry import Access
from storage import memories, users

VOICE = Path(__file__).parent.parent / "voice"


class Message:
    def __init__(self, output):
        self.__dict__.update(output)
        self.time = output["at"][5:16].replace("T", " ")
        self.texts = [memory["text"] for memory in output["memories"]]
        self.actions = [button["action"] for button in output["buttons"]]

    @property
    def memory(self):
        (memory,) = self.memories
        return memory

    @property
    def next(self):
        """When its one memory fires next, as MM-DD HH:MM."""
        coming = min(filter(None, (trigger.get("next") for trigger in self.memory["triggers"])), default=None)
        return coming and coming[5:16].replace("T", " ")

    def __repr__(self):
        return f"<{self.kind} {self.time}: {self.text!r}>"


class Chat:
    def __init__(self, database, models, start="2027-03-10 10:00", zone="Asia/Shanghai", channel=None, **access):
        self.zone = ZoneInfo(zone)
        self.channel = channel or ReplayChannel(VOICE)
        begins = datetime.fromisoformat(start).replace(tzinfo=self.zone)
        self.player = Player(
            database,
            models,
            Access(default_zone=zone, open_platforms=frozenset({"replay"}), **access),
            self.channel,
            begins,
        )

    def moment(self, time):
        """From "15:00", "03-11 15:00" or a whole ISO time, in the chat's first zone."""
        today = self.player.now.astimezone(self.zone)
        whole = {5: f"{today:%Y-%m-%d} {time}", 11: f"{today.year}-{time}"}.get(len(time), time)
        moment = datetime.fromisoformat(whole)
        return moment.replace(tzinfo=moment.tzinfo or self.zone)

    async def until(self, time, *, down=False):
        return list(map(Message, await self.player.run_until(self.moment(time), was_down=down)))

    async def times_until(self, time):
        return [message.time for message in await self.until(time)]

    async def wait(self, **span):
        return list(map(Message, await self.player.run_until(self.player.now + timedelta(**span))))

    def event(self, **fields):
        return self.channel.incoming(Line(at=self.player.now.isoformat(), **fields))

    async def take(self, event):
        return list(map(Message, await self.player.take(event)))

    async def send(self, at=None, **fields):
        if at:
            await self.until(at)
        return await self.take(self.event(**fields))

    async def say(self, text, at=None, **fields):
        """The one message that answers it."""
        (answer,) = await self.send(at, text=text, **fields)
        return answer

    async def press(self, action, at=None, **fields):
        (answer,) = await self.send(at, press=action, **fields)
        return answer

    async def connect(self, one, other):
        line = (await self.say("/connect", user=one)).text.splitlines()[-1]
        return await self.send(text=line, user=other)

    async def user(self, name="me"):
        return await users.get((await users.identity(self.channel.name, name)).user_id)

    async def stored(self, name="me"):
        return await memories.of_types((await self.user(name)).id, ALL_TYPES, ALL_STATUSES)
