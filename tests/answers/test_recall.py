"""Questions, versions of a fact, and the thoughts that come along."""

from dataclasses import replace
from datetime import timedelta

import pytest

from tests.support.chat import Chat
from tests.support.fake_openai import answer, item
from understanding.embedding import EmbeddingsApi
from understanding.interpreter import Interpreter
from understanding.llm.reader import connect


@pytest.mark.both_databases
async def test_a_new_value_replaces_the_old_and_history_stays(chat):
    await chat.say("护照在抽屉")
    await chat.say("儿子的护照在衣柜")
    receipt = await chat.say("护照挪到保险箱了", "03-11 09:00")
    assert "替换了：护照在抽屉" in receipt.text
    reply = await chat.say("护照在哪", "03-15 09:00")
    assert reply.texts[0] == "护照挪到保险箱了" and "3月11日" in reply.text and "抽屉" not in reply.text
    assert (await chat.say("where's my passport")).texts == ["护照挪到保险箱了"]
    assert (await chat.press("history")).texts == ["护照挪到保险箱了", "护照在抽屉"]
    assert (await chat.say("护照以前放在哪")).texts[0] == "护照在抽屉"
    assert (await chat.say("儿子的护照在哪")).texts == ["儿子的护照在衣柜"]
    assert (await chat.say("户口本呢")).text == "没记过。"


async def test_what_was_said_last_holds_whichever_arrived_last(chat):
    late = replace(chat.event(text="the door code is 1111"), sent_at=chat.player.now - timedelta(hours=1))
    await chat.say("door code is 2222")
    (receipt,) = await chat.take(late)
    assert "since said" in receipt.text
    assert (await chat.say("what's the door code?")).texts == ["door code is 2222"]


async def test_a_repeat_adds_evidence_and_undo_puts_the_old_value_back(chat):
    await chat.say("my locker code is 4471")
    await chat.say("the locker code is still 4471")
    (memory,) = await chat.stored()
    assert len(memory.evidence) == 2
    await chat.say("locker code is now 9000")
    await chat.say("/undo")
    assert (await chat.say("locker code?")).texts == ["my locker code is 4471"]


@pytest.mark.parametrize(
    "facts",
    [
        ("Sam is in sales", "Sam is in Berlin"),
        ("家里WiFi密码是 abc123", "公司WiFi密码是 xyz789"),
        ("my car is in the garage", "this week my car is at the mechanic"),
    ],
)
async def test_when_unsure_both_are_kept(chat, facts):
    for fact in facts:
        await chat.say(fact)
    assert [memory.status for memory in await chat.stored()] == ["active", "active"]


async def test_a_model_versions_facts_and_may_pick_the_answer(model_chat, openai_server):
    fact = {"type": "KNOWLEDGE", "fact": {"subject": "dentist", "attribute": "name"}}
    openai_server.answers += [answer(item(text, **fact)) for text in ("I see Dr Wu for teeth", "switched to Dr Li")]
    openai_server.answers.append(answer(item("who drills?", "ask", answers=[2])))
    await model_chat.say("I see Dr Wu for teeth")
    assert "Replaces: I see Dr Wu" in (await model_chat.say("switched to Dr Li")).text
    assert (await model_chat.say("who drills?")).texts == ["switched to Dr Li"]


async def test_a_fact_expires(chat):
    assert "until Sun 14 Mar" in (await chat.say("this week I'm in Berlin")).text
    assert "held until" not in (await chat.say("am I in Berlin?", "03-14 23:00")).text
    assert "held until" in (await chat.say("am I in Berlin?", "03-15 00:10")).text


@pytest.mark.parametrize(
    ("fact", "question"),
    [
        ("备用钥匙放在鞋柜上", "钥匙呢"),
        ("外婆只喝茉莉花茶", "外婆喝啥茶"),
        ("电钻被邻居借走了", "电钻在谁那"),
        ("宽带账号 88213", "宽带账号"),
        ("The plumber prefers texts", "Best way to reach the plumber?"),
    ],
)
@pytest.mark.parametrize("embeddings", ["on", "off"])
async def test_questions_as_people_put_them_are_answered_and_not_stored(database, models, fact, question, embeddings):
    if embeddings == "off" and fact.isascii():
        question = "what does the plumber prefer?"
    chat = Chat(database, models if embeddings == "on" else replace(models, embedder=None))
    for text in ("the boiler was serviced in May", fact, "儿子对花生过敏"):
        await chat.say(f"/remember {text}")
    assert (await chat.say(question)).texts == [fact]
    assert len(await chat.stored()) == 3


async def test_a_look_alike_is_not_given_as_the_answer(chat):
    await chat.say("my son's shoe size is 33")
    await chat.say("the garage code is 8812")
    assert (await chat.say("what's my shoe size?")).memories == []
    assert (await chat.say("what's my wife's shoe size?")).memories == []
    assert not (await chat.say("what's the bike lock code?")).text.startswith("🔑")


async def test_questions_by_time_by_kind_of_wish_and_by_place(chat):
    for text in ("想试试楼下那家日料", "想学陶艺", "感觉我们周会开得越长决定越少", "到药店提醒我买创可贴"):
        await chat.say(text)
    await chat.say("周会改在三楼开", "03-16 10:00")
    assert (await chat.say("有什么想吃的来着")).texts == ["想试试楼下那家日料"]
    assert (await chat.say("上周我说过什么关于周会的")).texts == ["感觉我们周会开得越长决定越少"]
    assert len((await chat.say("what did I say on Wednesday?")).memories) == 4
    assert (await chat.say("去药店要干什么")).texts == ["买创可贴"]


async def test_what_is_done_is_found_only_when_nothing_active_is(chat):
    await chat.say("renew the car insurance tomorrow")
    await chat.say("/done 1")
    assert "· done" in (await chat.say("did I renew the car insurance?")).text
    assert (await chat.say("/find insurance")).memory["status"] == "done"


@pytest.mark.both_databases
async def test_a_related_thought_comes_along_word_for_word_and_then_rests_a_week(chat):
    await chat.say("感觉我们周会开得越长决定越少")
    await chat.say("I think I spend too much on takeaways")
    await chat.say("每天下午两点提醒我改周会议程")
    await chat.say("下午三点提醒我给车加油")
    pings = await chat.until("03-17 14:30")
    assert pings[0].text == "⏰ 改周会议程 · #3\n\n💭 感觉我们周会开得越长决定越少 · 今天 3月10日 周三"
    assert [ping.time for ping in pings if ping.related] == ["03-10 14:00", "03-17 14:00"]


async def test_at_most_two_thoughts_come_and_a_dormant_one_still_can(chat):
    for thought in ("running clears my head", "I sleep better after running", "running alone is the best running"):
        await chat.say(f"I think {thought}")
    await chat.wait(days=100)
    assert {memory.status for memory in await chat.stored()} == {"dormant"}
    await chat.say("remind me to go running in 1 hour")
    (ping,) = await chat.wait(hours=2)
    assert len(ping.related) == 2


async def test_another_embedding_model_takes_over_in_the_background(database, models, openai_server):
    first = Chat(database, models)
    await first.say("护照在书房抽屉")
    await first.say("/remember the tent is in the loft")
    await first.say("/pause 2")
    async with connect(openai_server.url, None, 30) as client:
        chat = Chat(database, replace(models, interpreter=Interpreter(None, None), embedder=EmbeddingsApi(client, "e")))
        assert (await chat.say("护照在哪")).texts == ["护照在书房抽屉"]  # by keyword, while the server is down
        openai_server.embedder = models.embedder
        await chat.wait(minutes=1)
        assert openai_server.embedded == ["护照在书房抽屉"]
        assert (await chat.say("where is my passport?")).texts == ["护照在书房抽屉"]


@pytest.mark.both_databases
async def test_no_question_prompt_or_file_holds_another_users_memory(model_chat, openai_server):
    chat = model_chat
    await chat.say("/remember the door code is 5521, says Zebedee", user="other")
    await chat.say("I think Zebedee's doors are lovely", user="other")
    await chat.say("/remember my door is blue")
    openai_server.requests.clear()
    openai_server.answers.append(answer(item("what's the door code", "ask", answers=[2])))
    asked = ["what's the door code", "/find door code", "/about", "/about 2", "/export", "/export md", "/map"]
    seen = [vars(await chat.say(text)) for text in [*asked, "fix the doors in 1 minute"]]
    seen += map(vars, await chat.wait(minutes=2))
    assert "blue" in str(openai_server.requests) and "blue" in str(seen)
    for secret in ("5521", "Zebedee"):
        assert secret not in str(openai_server.requests) + str([each.get("file", each["text"]) for each in seen])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I lent my ladder to Dave", "Priya has my ladder now"),
        ("spare key is with the neighbour", "took the spare key back, it's in the kitchen drawer now"),
        ("the door code is 4410", "the door code changed to 1530"),
        ("Anna lives in Leeds", "Anna moved to Bristol"),
        ("小王住在徐汇", "小王搬到浦东了"),
        ("电钻在阳台", "电钻借给老李了"),
        ("wifi密码是abc123", "wifi密码换了，现在是xyz789!"),
        ("the wifi password is rain-99", "the wifi password changed, it's now Blue$ky22!"),
    ],
)
async def test_everyday_ways_to_give_a_new_value(chat, old, new):
    await chat.say(old)
    await chat.say(new)
    assert [(each.text, each.status) for each in await chat.stored()] == [(old, "archived"), (new, "active")]


@pytest.mark.parametrize("question", ["what are my thoughts", "我有哪些想法"])
async def test_thoughts_can_be_asked_for(chat, question):
    await chat.say("I think short meetings work better")
    await chat.say("call Ida at 3pm")
    assert (await chat.say(question)).texts == ["I think short meetings work better"]


async def test_the_fact_that_tells_of_a_change_comes_first(chat):
    await chat.say("家里门锁密码是582916")
    await chat.say("门锁密码改成770342了", "11:00")
    assert (await chat.say("门锁密码是啥")).texts[0] == "门锁密码改成770342了"


async def test_whether_the_pill_was_taken_is_in_the_answer(chat):
    await chat.say("take the pill every day at 11am")
    assert "11:00: not marked done" in (await chat.say("did I take my pill today?", "12:00")).text
    await chat.press("done")
    assert "11:00: done" in (await chat.say("did I take my pill today?")).text


async def test_a_place_in_a_question_does_not_make_its_errand_the_answer(chat):
    await chat.say("when I leave the office grab the umbrella")
    assert (await chat.say("what's the office wifi?")).texts == []


async def test_a_debt_is_found_though_it_is_no_wait(chat):
    await chat.say("Tom owes me 200")
    assert (await chat.say("who owes me money?")).texts == ["Tom owes me 200"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Tom lives in Berlin", "Tom moved to marketing"),
        ("我住在朝阳区", "我搬到新工位了"),
        ("my keys are on the hook", "nobody has my keys"),
    ],
)
async def test_what_only_looks_like_a_new_value_replaces_nothing(chat, old, new):
    await chat.say(old)
    await chat.say(new)
    assert (await chat.stored())[0].is_live


async def test_later_news_of_the_same_thing_comes_with_the_answer(chat):
    await chat.say("Ollie's shoe size is 4")
    await chat.say("Ollie's a size 5 now", "11:00")
    assert "Ollie's a size 5 now" in (await chat.say("what size shoes does Ollie wear")).texts


@pytest.mark.parametrize(
    ("fact", "question", "hedge"),
    [
        ("诊所后门的密码是592814", "诊所前门的密码是多少", "最接近的是"),
        ("my gym locker code is 6158", "what's my work locker code", "The closest I have"),
    ],
)
async def test_the_same_noun_with_another_word_before_it_is_only_the_closest(chat, fact, question, hedge):
    await chat.say(fact)
    assert (await chat.say(question)).text.startswith(hedge)


async def test_what_is_beside_the_point_is_not_offered_as_the_closest(chat):
    for fact in ("窗帘宽三米二", "车加95号汽油", "The neighbour has a beagle called Biscuit", "停车位在B2层147号"):
        await chat.say(f"/remember {fact}")
    for question in ("我的学号是多少", "Where can I find a stapler?"):
        assert (await chat.say(question)).memories == []


async def test_the_reader_rules_out_no_answer_in_the_other_language(chat):
    await chat.say("/remember My wife's favourite tea is jasmine")
    await chat.say("/remember 老婆不吃香菜")
    assert (await chat.say("我老婆爱喝什么茶")).texts[0] == "My wife's favourite tea is jasmine"
