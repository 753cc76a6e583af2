"""A household's week through the real process, which is killed again and again.

Ann and Ben are on Telegram and share a group there. Ann's mother is on Feishu, in a group with Ben's work account.
"""

import asyncio
import sqlite3
import sys
import time
from contextlib import closing
from datetime import datetime, timedelta
from datetime import time as clock
from zoneinfo import ZoneInfo

from tests.support import steered_clock
from tests.support.groups import FeishuGroup, TelegramGroup
from tests.support.servers import eventually

ANN, BEN, MUM = 1, 2, "ou_a"
ZONE = ZoneInfo("Asia/Shanghai")
MISSED, KILLED_AS_IT_FALLS_DUE, KILLED_AS_SHE_ANSWERS = 3, (1, 3), 4  # days, from Monday


class Household:
    def __init__(self, bot, telegram, feishu, folder):
        self.bot, self._folder, self._ahead = bot, folder, 0
        today = datetime.now(ZONE).date()
        self._monday = today + timedelta(days=7 - today.weekday())
        bot.command = (sys.executable, steered_clock.__file__)
        telegram.clock = feishu.clock = lambda: time.time() + self._ahead
        telegram.names |= {ANN: "Ann", BEN: "Ben"}
        feishu.names |= {MUM: "周秀兰", "ou_ben": "Ben"}

    def at(self, day, hour, minute=0):
        moment = datetime.combine(self._monday + timedelta(days=day), clock(hour, minute), ZONE)
        self._ahead = moment.timestamp() - time.time()
        (new := self._folder / "ahead.new").write_text(str(self._ahead))
        new.replace(self._folder / "ahead")

    async def settle(self):
        """Until all that has arrived is handled and sent."""
        waiting = "SELECT try_at FROM inbox WHERE try_at IS NOT NULL UNION "
        waiting += "SELECT send_at FROM outbox WHERE send_at IS NOT NULL"

        def is_idle():
            with closing(sqlite3.connect(self._folder / "kept.db", timeout=30)) as database:
                return not database.execute(waiting).fetchall()

        await eventually(is_idle, pause=0.05)

    async def crash(self):
        await self.bot.kill()
        await self.bot.start()


async def test_a_household_week(bot, telegram, feishu, tmp_path):
    house = Household(bot, telegram, feishu, tmp_path)
    home, family = TelegramGroup(telegram), FeishuGroup(feishu, MUM, "ou_ben")
    house.at(0, 8)
    await bot.start()

    async def line_from_ann():
        before = len(telegram.containing("Give this line", ANN))
        telegram.message(ANN, text="/connect")
        await eventually(lambda: len(telegram.containing("Give this line", ANN)) > before)
        return telegram.containing("Give this line", ANN)[-1]["text"].splitlines()[-1]

    telegram.message(BEN, text=await line_from_ann())
    await telegram.shows("Connected with Ben", ANN)
    await feishu.text(await line_from_ann())
    await telegram.shows("Connected with 周秀兰", ANN)
    telegram.message(
        ANN, text="remind Mum every day at 9am to take her pills, and tell me if she hasn't within half an hour"
    )
    telegram.press(await telegram.shows("Is Mum one of these?", ANN), "for", nth=1)
    await telegram.shows("Goes to Mum", ANN)
    telegram.message(ANN, text="remind Ben on Wednesday at 4pm to collect the keys, and tell me when he has")
    telegram.message(BEN, text="Ann's present is in the loft")
    home.set_status(ANN, "left", "member")
    home.say(BEN, "/kept add milk, eggs and bread to the shopping list")
    home.say(ANN, "/kept remind Ben on Tuesday at 7pm to take the bins out")
    await family.say(MUM, "周六上午十点提醒大家去看外婆")
    await house.crash()
    await asyncio.gather(home.shows("take the bins out"), feishu.shows("去看外婆"), telegram.shows("loft", BEN))

    def doses():
        return [each for each in feishu.containing("⏰ take her pills") if not each.get("edit")]

    for day in range(7):
        await house.settle()
        house.at(day, 9)
        if day in KILLED_AS_IT_FALLS_DUE:
            await house.crash()
        await eventually(lambda day=day: len(doses()) > day)
        await house.settle()
        if day == MISSED:
            house.at(day, 9, 31)
            await telegram.shows("Mum has not marked this done", ANN)
        await feishu.press(doses()[-1], "done")
        if day == KILLED_AS_SHE_ANSWERS:
            await house.crash()
        await house.settle()
        if day == 1:
            house.at(day, 19)
            bins = await home.shows("⏰ Ben: take the bins out")
            home.reply(BEN, "done", bins)
            await home.shows("bins out · #5 · Ben")
        elif day == 2:
            house.at(day, 16)
            telegram.press(await telegram.shows("⏰ collect the keys", BEN), "done")
            await house.crash()
            await telegram.shows("Ben marked this done", ANN)
        elif day == 5:
            house.at(day, 10)
            await feishu.press(await feishu.shows("⏰ 去看外婆"), "done", user="ou_ben")
            home.say(ANN, "/list shopping")
            await eventually(lambda: "✓ milk" in str(telegram.sent[-1]))
            telegram.press(telegram.sent[-1], "done", user=BEN)
            await home.shows("✅ milk · #2 · Ben")

    home.say(ANN, "/find present")
    telegram.message(ANN, text="/about 1")
    assert (await telegram.shows("✅ Due", ANN))["text"].count("✅") == 7
    await house.settle()
    # Feishu sends a retried message once. On Telegram a kill may repeat one, so these are counted by their words.
    assert len(doses()) == 7 and len(feishu.containing("⏰ 去看外婆")) == 1 and bins["entities"][0]["user"]["id"] == BEN
    assert len({each["text"] for each in telegram.containing("has not marked")}) == 1
    assert not telegram.containing("⏰ take her pills") and not telegram.containing("⏰ collect the keys", ANN)
    assert {each["chat_id"] for each in telegram.containing("loft")} == {BEN}
    assert {each["chat_id"] for each in telegram.containing("pills")} == {ANN}
    assert {each["chat"] for each in feishu.containing("pills")} == {f"oc_{MUM}"}
