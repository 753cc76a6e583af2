"""Words in answer to a ping, and nagging."""

import pytest


async def test_a_bare_reply_closes_the_last_ping_and_a_second_closes_nothing_else(chat):
    await chat.say("十点半交电费")
    await chat.say("十点十分给银行打电话")
    done = await chat.say("好了", at="10:33")
    assert (done.texts, done.memory["status"]) == (["交电费"], "done")
    await chat.say("好了")
    assert [memory.status for memory in await chat.stored()] == ["done", "active"]


async def test_fine_after_a_receipt_closes_nothing(chat):
    await chat.say("下午三点过稿")
    await chat.say("好了")
    assert await chat.times_until("23:00") == ["03-10 15:00"]


@pytest.mark.parametrize(
    ("reply", "again"),
    [
        ("in 20 min", "03-10 10:50"),
        ("半小时后", "03-10 11:00"),
        ("snooze 2h", "03-10 12:30"),
        ("下午再说", "03-10 15:00"),
        ("at 4", "03-10 16:00"),
    ],
)
async def test_a_time_in_reply_snoozes_today_and_leaves_the_series(chat, reply, again):
    await chat.say("stretch every day at 10:30am")
    await chat.say(reply, at="10:30")
    assert await chat.times_until("03-11 12:00") == [again, "03-11 10:30"]


async def test_nagging_runs_until_done_and_says_its_terms(chat):
    receipt = await chat.say("下午两点交报名表，没交就每半小时催我")
    assert "每30分钟" in receipt.text and "最多6次" in receipt.text
    assert await chat.times_until("15:10") == ["03-10 14:00", "03-10 14:30", "03-10 15:00"]
    await chat.say("交了")
    assert await chat.wait(days=2) == []


async def test_nagging_is_held_overnight_and_stops_at_its_limit(chat):
    await chat.say("submit the form at 10pm and nag me every 45 minutes until done, at most 3 times")
    assert await chat.times_until("03-12 00:00") == ["03-10 22:00", "03-10 22:45", "03-11 08:00", "03-11 08:45"]


async def test_stop_nagging_keeps_the_task(chat):
    await chat.say("下午两点交报名表，没交就每半小时催我")
    assert (await chat.say("别催了", at="14:10")).memory["status"] == "active"
    assert await chat.wait(days=1) == []


async def test_stopping_the_nagging_leaves_a_chosen_snooze(chat):
    await chat.say("pay the fine at 11am, nag me until done")
    await chat.say("in 2 hours", "11:00")
    await chat.say("stop nagging")
    assert await chat.times_until("23:00") == ["03-10 13:00"]


@pytest.mark.parametrize(
    ("first", "second", "reply"),
    [
        ("十点半给物业打电话", "下次碰到王姐记得把饭盒还她", "还给她了"),
        ("call the bank at 10:30", "pay the rent on Friday", "paid"),
        ("take my amoxicillin at 10:30", "blood pressure pill at 10:30", "took it"),
    ],
)
async def test_a_verb_that_may_mean_another_task_is_asked_about(chat, first, second, reply):
    await chat.say(first)
    await chat.say(second)
    assert 2 in [memory["number"] for memory in (await chat.say(reply, "10:40")).memories]
    assert all(memory.is_live for memory in await chat.stored())


@pytest.mark.parametrize(
    ("said", "reply", "again"),
    [
        ("每天十点半吃降压药", "今天要抽血，先不吃，十二点再叫我", "03-10 12:00"),
        ("十点半给物业打电话", "没人接，下午两点再打", "03-10 14:00"),
        ("十点半吃药", "等会儿吃", "03-10 10:45"),
    ],
)
async def test_a_snooze_may_come_with_its_reason(chat, said, reply, again):
    await chat.say(said)
    assert (await chat.say(reply, "10:30")).next == again and len(await chat.stored()) == 1


@pytest.mark.parametrize("reply", ["吃啦", "今晚维生素不用提醒了，已经吃了"])
async def test_a_ping_of_hours_ago_is_not_closed_by_another_things_verb(chat, reply):
    await chat.say("十一点给闺女打个电话")
    await chat.say("每天晚上八点吃维生素")
    await chat.say(reply, "19:00")
    assert all(memory.is_live for memory in await chat.stored())


async def test_yep_to_a_ping_is_asked_about(chat):
    await chat.say("take the pill at 11am")
    assert (await chat.say("yep", "11:01")).memory["status"] == "active"
    assert (await chat.say("yes")).memory["status"] == "done"
