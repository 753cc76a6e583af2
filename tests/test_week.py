"""One week of use, from start to end: two apps, two languages, two time zones and a spell of downtime.

Each reader reads it all, the model from a recording. Voice notes go through a scripted transcription server.
"""

import json
from dataclasses import replace

import pytest

from bot.wiring import Models
from tests.support.chat import Chat
from tests.support.recorded_model import recorded_interpreter
from tests.support.walking import HOME, near
from understanding.interpreter import Interpreter
from understanding.llm.reader import connect
from understanding.speech import TranscriptionApi

SHOP = near(HOME, 2000)
WORK = {"user": "work"}


class Week(Chat):
    """Keeps every ping, so that each day can be checked for what rang and for nothing else."""

    def __init__(self, database, models, server):
        super().__init__(database, models, "2026-09-19 09:10")
        self._server, self.rung = server, []

    async def until(self, time, *, down=False):
        self.rung += (pings := await super().until(time, down=down))
        return pings

    async def speak(self, words, at, **fields):
        self._server.transcripts.append(words)
        return await self.send(at, voice="meeting.ogg", **fields)

    async def rang_by(self, time):
        await self.until(time)
        rung, self.rung = self.rung, []
        return [(each.time[6:], *each.texts) for each in rung]


def london(time):
    return f"2026-{time}+01:00"


def kinds(message):
    return [(each["type"], [t["kind"] for t in each["triggers"] if not t.get("implied")]) for each in message.memories]


async def saturday(week):
    assert "哪个城市" in (await week.say("/start")).text
    assert "09:11" in (await week.say("上海", "09:11")).text
    assert (await week.say("两分钟后提醒我喝水", "09:12")).next == "09-19 09:14"
    assert (await week.say("喝了", "09:15")).memory["status"] == "done"
    (facts,) = await week.speak("护照在书房第二个抽屉儿子的护照在保险箱", "09:30")
    assert facts.texts == ["护照在书房第二个抽屉", "儿子的护照在保险箱"] and facts.text.startswith("🎙")
    clocking_in = await week.say("每个工作日早上八点五十提醒我打卡", "09:40")
    assert clocking_in.next == "09-20 08:50" and "调休" in clocking_in.text
    assert "每30分钟再提醒，最多6次" in (await week.say("每天晚上九点吃药，没吃就一直催我", "09:41")).text
    assert (await week.say("我妈生日农历八月十二，每年提前一天提醒我", "10:00")).next == "09-21 09:00"
    shopping = await week.say("到盒马提醒我买盐和酱油", "11:00")
    assert "还不知道“盒马”在哪" in shopping.text and "看不到你的实时位置" in shopping.text
    await week.send("11:02", location=near(HOME))
    assert "已保存：家" in (await week.say("这是家")).text
    assert len(await week.send("15:00", location=near(HOME, live=True))) == 1
    assert await week.send("15:24", location=SHOP | {"live": True}) == []
    there = await week.say("我到盒马了", "15:25")
    assert (there.kind, there.texts) == ("ping", ["买盐和酱油"]) and "place" in there.actions
    assert (await week.say("盐买了，酱油没货", "15:40")).texts == ["买酱油"]
    assert (await week.say("吃了", "21:35")).next == "09-20 21:00"
    (thought,) = await week.speak("感觉我们周会开得越长决定越少", "23:40")
    assert kinds(thought) == [("THOUGHT", [])]
    assert await week.rang_by("23:59") == [("09:14", "喝水"), ("21:00", "吃药"), ("21:30", "吃药")]


async def sunday(week):
    await week.until("09-20 08:51")
    tap = week.event(press="done")
    for event in (tap, replace(tap, event_id="again")):
        assert [each.next for each in await week.take(event)] == ["09-21 08:50"]
    await week.send(text=(await week.say("/link", "09:20")).text.splitlines()[-1], **WORK)
    await week.send(press="link")
    assert (await week.say("今天有啥", **WORK)).texts == ["吃药"]
    review = await week.say("下午三点跟设计过稿", "09:30", **WORK)
    moved = await week.say("不对，是四点", **WORK)
    assert (review.next, moved.next, moved.memory["number"]) == ("09-20 15:00", "09-20 16:00", review.memory["number"])
    note = "嗯明天上午十点给银行打电话然后见到老张问他合同还有开完周会把纪要发给Linda哦对想试试楼下那家日料"
    (four,) = await week.speak(note, "10:15", **WORK)
    assert kinds(four) == [("ACTION", ["time"]), ("ACTION", ["person"]), ("ACTION", ["sequence"]), ("INTENT", [])]
    first = await week.say("第一个改成十一点", "10:16", **WORK)
    assert (first.texts, first.next) == (["给银行打电话"], "09-21 11:00")
    wait = await week.say("等老张回复合同，周二还没回就提醒我催他", "11:00", **WORK)
    assert wait.memory["waiting"] and wait.next == "09-22 09:00"
    assert (await week.say("下周三交预算", "14:00", **WORK)).next == "09-23 09:00"
    assert (await week.say("半小时后", "16:01", reply_to="last_ping", **WORK)).next == "09-20 16:31"
    assert [each.user for each in week.rung] == ["me", "work"]
    await week.press("done", "16:35", **WORK)
    (noise,) = await week.speak("", "18:30")
    assert "没听清" in noise.text and not noise.memories
    await week.press("done", "21:01")
    assert await week.rang_by("23:59") == [
        ("08:50", "打卡"),
        ("16:00", "跟设计过稿"),
        ("16:31", "跟设计过稿"),
        ("21:00", "吃药"),
    ]


async def monday(week):
    charger = await week.say("明天早上七点半叫我带电脑充电器", "09-21 00:40")
    assert charger.next == "09-21 07:30" and "instead" in charger.actions
    await week.press("done", "07:31")
    assert (await week.say("中午再说，顺便提醒我订花", "09:05", reply_to="last_ping")).texts == ["我妈生日", "订花"]
    await week.say("下午两点提醒我改周会议程", "09:30", **WORK)
    assert (await week.say("周会开完了", "11:20", **WORK)).texts == ["把纪要发给Linda"]
    assert kinds(await week.say("老张喜欢喝普洱", "11:25", **WORK)) == [("KNOWLEDGE", [])]
    met = await week.speak("我現在跟老章在一起", "13:10", **WORK)
    ((asking, awaited),) = (each.texts for each in met if each.kind == "ping")
    assert asking == "问他合同" and awaited.endswith("老张回复合同")
    asked = (await week.say("问了，他说明天给", "13:40", **WORK)).memories[0]
    assert (asked["text"], asked["status"]) == ("问他合同", "done")
    (agenda,) = await week.until("14:00")
    assert [each["text"] for each in agenda.related] == ["感觉我们周会开得越长决定越少"]
    closed = (await week.say("合同回了", "17:00", **WORK)).memory
    assert closed["waiting"] and closed["status"] == "done"
    assert await week.send("19:00", location=near(HOME, live=True)) == []
    await week.send("20:00", location=near(HOME, live="ended"))
    assert (await week.say("药提前吃了", "20:55")).next == "09-22 21:00"
    assert await week.rang_by("23:59") == [
        ("07:30", "带电脑充电器"),
        ("08:50", "打卡"),
        ("09:00", "我妈生日"),
        ("11:00", "给银行打电话"),
        ("12:00", "我妈生日", "订花"),
        ("14:00", "改周会议程"),
    ]


async def tuesday(week):
    passport = await week.say("护照在哪", "09-22 08:10")
    assert passport.texts[0] == "护照在书房第二个抽屉" and "9月19日" in passport.text
    assert (await week.say("护照放进黑色背包了", "08:20")).texts == ["护照放进黑色背包了", "护照在书房第二个抽屉"]
    assert (await week.say("户口本呢", "08:21")).text == "没记过。"
    flight = await week.say("flight tmrw 1:20pm, remind me 4 hours before", "10:00")
    assert flight.next == "09-23 09:20" and "tomorrow" in flight.text
    assert (await week.say("周三周四不用提醒打卡", "10:02")).next == "09-28 08:50"
    call = await week.say("Thursday 3pm London time call with Priya", "10:05", id="call")
    assert "22:00" in call.text and "15:00 London" in call.text
    later = await week.say("Thursday 4pm London time call with Priya", "10:06", id="call", edited=True)
    assert (later.memory["number"], later.next) == (call.memory["number"], "09-24 23:00")
    news = await week.say("我周六去体检", "12:30", forwarded_from="小林")
    assert kinds(news) == [("KNOWLEDGE", [])] and news.memory["people"] == ["小林"]
    await week.until("15:00")
    (ticket,) = await week.take(replace(week.event(text="干洗单，30号取", id="photo"), has_attachment=True))
    assert ticket.next == "09-30 09:00"
    plug = await week.say("出门的时候提醒我带转换插头，明早", "18:00")
    assert kinds(plug) == [("ACTION", ["location"])] and plug.next[:5] == "09-23" and "看不到你的实时位置" in plug.text
    await week.press("done", "21:01")
    assert not (await week.say("要是航班取消我就不去了哈哈", "22:00")).memories
    assert await week.rang_by("23:59") == [("08:50", "打卡"), ("21:00", "吃药")]


async def wednesday(week):
    assert (await week.say("我出门了", "09-23 08:00")).texts == ["带转换插头"]
    await week.press("done", "08:05")
    assert (await week.say("撤销")).memory["status"] == "active"
    budget = (await week.say("预算昨天就交了", "09:25")).memory
    assert (budget["text"], budget["status"]) == ("交预算", "done")
    assert (await week.say("二十分钟后提醒我买水", "12:30")).next == "09-23 12:50"
    assert await week.rang_by("20:00") == [("09:00", "交预算"), ("09:20", "flight"), ("12:50", "买水")]
    landed = await week.say("landed, I'm in London till Sunday", london("09-23 19:30"))
    assert "London time" in landed.text and landed.texts == ["吃药"] and landed.actions.count("pin") == 2
    assert (await week.say("药还是按北京时间", london("09-23 19:32"))).next == "09-24 14:00"
    assert (await week.say("/list")).texts.count("吃药") == 1
    assert (await week.say("明早八点 remind me to print the deck", london("09-23 21:00"))).next == "09-24 08:00"
    assert {texts for _, texts in await week.rang_by(london("09-24 07:45"))} == {"吃药"}


async def thursday(week):
    (late,) = await week.until(london("09-24 08:30"), down=True)
    assert late.texts == ["print the deck"] and "08:00" in late.text
    assert (await week.say("where's my passport", london("09-24 09:00"))).texts[0] == "护照放进黑色背包了"
    assert "4471" in (await week.say("hotel safe code is 4471", london("09-24 10:00"))).memory["text"]
    await week.press("done", london("09-24 14:01"))
    both = await week.say("done with Priya. once legal signs off, send her the quote", london("09-24 16:40"))
    assert both.memories[0]["status"] == "done" and kinds(both)[1:] == [("ACTION", ["sequence"])]
    assert (await week.say("回上海以后想去学陶艺", london("09-24 18:00"))).memory["type"] == "INTENT"
    assert await week.rang_by(london("09-24 23:59")) == [
        ("08:30", "print the deck"),
        ("14:00", "吃药"),
        ("16:00", "call with Priya"),
    ]


async def friday_and_saturday(week):
    assert (await week.say("我还在等谁", london("09-25 09:00"))).texts == ["send her the quote"]
    await week.press("done", london("09-25 14:01"))
    assert (await week.say("有什么想吃的来着", london("09-25 19:00"))).texts == ["想试试楼下那家日料"]
    before = await week.stored()
    assert len((await week.say("把护照那条删了", london("09-25 20:00"))).memories) == 2
    await week.say("算了", london("09-25 20:01"))
    assert await week.stored() == before
    listed = await week.say("/list", london("09-26 10:00"))
    assert all(heading in listed.text for heading in ("已到期", "接下来", "等地点", "重复", "需要位置"))
    assert {each["type"] for each in listed.memories} == {"ACTION", "RECURRING"} and "list" in listed.actions
    assert (await week.say("/forget safe code")).texts == ["hotel safe code is 4471"]
    assert "聊天记录" in (await week.press("forget")).text
    assert not (await week.say("what's the safe code")).memories
    export = (await week.say("/export")).file["text"]
    assert "is 4471" not in export and len(json.loads(export)["memories"]) == len(before) - 1
    assert await week.rang_by(london("09-26 10:10")) == [("14:00", "吃药")]
    (ticket,) = [each for each in await week.until(london("09-30 08:00")) if "干洗单" in each.text]
    assert next(said for said in week.channel.said if said.id == ticket.id).message.reply_to == "id:photo"


@pytest.fixture(params=["built-in", "model"])
def interpreter(request):
    if request.param == "model":
        return recorded_interpreter("week")
    return Interpreter(None, request.getfixturevalue("tagger"))


@pytest.mark.both_databases
async def test_the_whole_week(database, interpreter, embedder, openai_server):
    async with connect(openai_server.url, None, 30) as client:
        models = Models(interpreter=interpreter, transcriber=TranscriptionApi(client, "ears"), embedder=embedder)
        week = Week(database, models, openai_server)
        for day in (saturday, sunday, monday, tuesday, wednesday, thursday, friday_and_saturday):
            await day(week)
