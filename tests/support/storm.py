"""Seeded traffic through real processes, with faults mixed in, and an audit of what came of each message."""

import asyncio
import random
import re
import time
from collections import Counter, defaultdict
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from domain.memory import ALL_STATUSES, ALL_TYPES
from storage import memories, users
from storage.database import open_database
from tests.support.fake_telegram import Failure, RelayPage
from tests.support.servers import eventually

USERS = range(1, 13)
ALLOWED = ",".join(f"telegram:{user}" for user in USERS)
LEADS = "This process receives and sends"
CLIENT_GIVES_UP_SECONDS = 16
IN_FLIGHT_SECONDS = 2
_MARK, _FILE_MARK = re.compile(r"Zq\d{5}"), re.compile(r"Yk\d{5}")
LINES_IN_A_FILE = 250


@dataclass(frozen=True)
class Audit:
    messages: int
    lost_messages: list
    lost_receipts: list
    lost_reminders: list
    doubled_memories: list
    imports_not_whole: list
    users_out_of_order: list
    repeats_in_flight: int
    other_repeats: list

    @property
    def faults(self):
        return {name: found for name, found in vars(self).items() if isinstance(found, list) and found}


class Storm:
    def __init__(self, telegram, seed):
        self.telegram, self.dice = telegram, random.Random(seed)
        self.said = {}  # each message's mark, and its user
        self.files = []  # their marks
        self.cuts = []  # when a process or the database was cut off
        self.injected = Counter()
        self._unanswered = set()  # sends that the platform took, and Kept never heard so

    def say(self, user=None):
        mark, user, wait = f"Zq{len(self.said):05}", user or self.dice.choice(USERS), self.dice.randint(1, 5)
        self.said[mark] = user
        texts = (f"remind me in {wait} seconds to call {mark}", f"{wait}秒后提醒我给{mark}打电话")
        self.telegram.message(user, text=self.dice.choice(texts))

    def do_something_heavy(self):
        """An import, or an export that the platform will refuse."""
        user = self.dice.choice(USERS)
        if self.dice.random() < 0.5:
            self.files.append(mark := f"Yk{len(self.files):05}")
            lines = (f"box {n} is on shelf {mark}" for n in range(LINES_IN_A_FILE))
            self.telegram.file("notes.txt", "\n".join(lines).encode(), user)
            self.injected["import"] += 1
        else:
            self.telegram.message(user, text="/export md")

    @asynccontextmanager
    async def traffic(self, per_second):
        async def talk():
            while True:
                self.say()
                if self.telegram.before and self.dice.random() < 0.06:
                    self.do_something_heavy()
                await asyncio.sleep(self.dice.expovariate(per_second))

        talking = asyncio.create_task(talk())
        try:
            yield
        finally:
            talking.cancel()
            self.telegram.before.clear()
            self.telegram.after.clear()

    def break_the_platform(self, share, *, with_timeouts):
        """Until the traffic ends."""

        async def refuse(_call):
            if self.dice.random() < share:
                status = self.dice.choice([429, 500, 502, 403, 503])
                self.injected[status] += 1
                if status in (403, 503):
                    raise RelayPage(status)
                raise Failure(status, **({"retry_after": 1} if status == 429 else {}))

        async def too_large(_call):
            self.injected[413] += 1
            raise RelayPage(413)

        async def lose_the_answer(_call):
            if self.dice.random() < share / 2:
                self._unanswered.add(self.telegram.sent[-1]["message_id"])
                hangs = with_timeouts and self.dice.random() < 0.5
                self.injected["timeout" if hangs else 504] += 1
                await asyncio.sleep(CLIENT_GIVES_UP_SECONDS * hangs)
                raise Failure(504)

        self.telegram.before |= {
            "sendMessage": refuse,
            "getUpdates": refuse,
            "getMe": refuse,
            "sendDocument": too_large,
        }
        self.telegram.after["sendMessage"] = lose_the_answer

    async def kill(self, bot):
        await bot.kill()
        self.cuts.append(time.time())

    async def kill_again_and_again(self, bot, times):
        """One kill in five falls while it is starting."""
        for _ in range(times):
            await bot.start(wait=self.dice.random() > 0.2)
            await asyncio.sleep(self.dice.uniform(0, 1.5))
            await self.kill(bot)

    def _deliveries(self):
        found = defaultdict(list)
        for sent in self.telegram.sent:
            kind = "ping" if "done:" in str(sent.get("reply_markup")) else "receipt"
            for mark in _MARK.findall(sent["text"]):
                if self.said[mark] == sent["chat_id"]:
                    found[kind, mark].append(sent)
        return found

    async def settle(self, seconds=120):
        """Once nothing new has come for that long, the audit counts the rest as lost."""
        with suppress(TimeoutError):
            while (come := len(self._deliveries())) < 2 * len(self.said):
                await eventually(lambda come=come: len(self._deliveries()) > come, seconds, pause=0.5)

    def _was_in_flight(self, sent):
        """A chat gets one message at a time, so only the last before a cut can be unrecorded."""
        later = (each["time"] for each in self.telegram.sent if each["chat_id"] == sent["chat_id"])
        until = min([sent["time"] + IN_FLIGHT_SECONDS, *(at for at in later if at > sent["time"])])
        # A request that had left the process may reach the platform just after the kill.
        return sent["message_id"] in self._unanswered or any(sent["time"] - 0.5 < cut < until for cut in self.cuts)

    async def audit(self, database_url):
        """With the processes stopped."""
        stored, imported = {}, Counter()
        async with open_database(database_url):
            for identity in await users.identities():
                theirs = await memories.of_types(identity.user_id, ALL_TYPES, ALL_STATUSES)
                stored[int(identity.sender)] = _MARK.findall(" ".join(memory.text for memory in theirs))
                imported.update(_FILE_MARK.findall(" ".join(memory.text for memory in theirs)))
        delivered = self._deliveries()
        repeated = [(key, sent) for key, copies in delivered.items() for sent in copies[:-1]]
        return Audit(
            messages=len(self.said),
            lost_messages=[mark for mark, user in self.said.items() if mark not in stored.get(user, ())],
            lost_receipts=[mark for mark in self.said if ("receipt", mark) not in delivered],
            lost_reminders=[mark for mark in self.said if ("ping", mark) not in delivered],
            doubled_memories=[mark for marks in stored.values() for mark, n in Counter(marks).items() if n > 1],
            imports_not_whole=[mark for mark in self.files if imported[mark] != LINES_IN_A_FILE],
            users_out_of_order=[user for user, marks in stored.items() if marks != sorted(marks)],
            repeats_in_flight=len({sent["message_id"] for _, sent in repeated if self._was_in_flight(sent)}),
            other_repeats=[key for key, sent in repeated if not self._was_in_flight(sent)],
        )


async def crashes(bot, storm, model_url, *, kills, with_timeouts):
    """`model_url` is a server that is down."""
    bot.settings |= {"KEPT_ALLOWED_USERS": ALLOWED, "KEPT_LLM_MODEL": "small", "OPENAI_BASE_URL": model_url}
    bot.settings["KEPT_LLM_TIMEOUT"] = "0.3"
    async with storm.traffic(per_second=2):
        storm.break_the_platform(0.08, with_timeouts=with_timeouts)
        await storm.kill_again_and_again(bot, kills)
        await bot.start()
        await asyncio.sleep(CLIENT_GIVES_UP_SECONDS * 3 * with_timeouts)  # long enough for sends to time out
    for user in USERS:  # so that each user's last event is one that the audit waits for
        storm.say(user)
    await storm.settle()
    assert await bot.stop() == 0
    return await storm.audit(bot.settings["KEPT_DATABASE_URL"])


async def failover(bots, storm, postgres, *, calm_seconds):
    """Kills the process that holds the channel, then restarts the database. Also gives the seconds of the takeover."""
    for bot in bots:
        bot.settings["KEPT_ALLOWED_USERS"] = ALLOWED
    await asyncio.gather(*(bot.start() for bot in bots))
    (leader,) = await eventually(lambda: [bot for bot in bots if LEADS in bot.output])
    async with storm.traffic(per_second=6):
        await asyncio.sleep(calm_seconds)
        await storm.kill(leader)
        storm.say()
        await storm.telegram.shows(max(storm.said))
        takeover = time.time() - storm.cuts[-1]
        await asyncio.sleep(calm_seconds)
        storm.cuts.append(time.time())
        await asyncio.to_thread(postgres.control, "restart")
        await asyncio.sleep(calm_seconds)
    await storm.settle()
    assert [await bot.stop() for bot in bots if bot is not leader] == [0] * (len(bots) - 1)
    return await storm.audit(leader.settings["KEPT_DATABASE_URL"]), takeover
