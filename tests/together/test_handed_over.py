"""What is awaited from someone, or is to be asked of them."""

import pytest


@pytest.mark.parametrize(
    ("told", "name", "met"),
    [
        ("Li's doing the load test, results by Friday", "Li", "I'm with Li"),
        ("让小王周五前把接口文档给我", "小王", "我跟小王在一起"),
    ],
)
async def test_it_is_chased_once_on_the_day_and_comes_up_on_meeting_them(chat, told, name, met):
    kept = (await chat.say(told)).memory
    assert kept["waiting"] and {"kind": "person", "person": name, "implied": True} in kept["triggers"]
    assert (await chat.say(met)).texts == [kept["text"]]
    assert await chat.times_until("03-20 00:00") == ["03-12 09:00"]


@pytest.mark.parametrize(
    ("told", "anothers", "theirs"),
    [
        ("Asked Noor to send the budget by Friday", "Felix just sent his budget", "Noor sent the budget"),
        ("让小王周五前把预算表给我", "小李的预算表发过来了", "小王的预算表收到了"),
    ],
)
async def test_only_their_own_news_closes_it(chat, told, anothers, theirs):
    for said, status in ((told, "active"), (anothers, "active"), (theirs, "done")):
        await chat.say(said)
        assert (await chat.stored())[0].status == status


@pytest.mark.parametrize(
    ("told", "met"), [("问老张合同进展", "见到老张了"), ("ask Sam about the lease", "with Sam now")]
)
async def test_a_question_for_someone_comes_up_on_meeting_them(chat, told, met):
    await chat.say(told)
    assert (await chat.say(met)).kind == "ping"


async def test_a_new_date_keeps_the_person(chat):
    await chat.say("Li's doing the load test, results by Friday")
    await chat.say("/edit 1 Monday")
    assert (await chat.say("I'm with Li")).kind == "ping"


async def test_meeting_them_does_not_lose_a_chase_that_was_put_off(chat):
    await chat.say("Li's doing the load test, results by Friday")
    await chat.say("tomorrow at 9", at="03-12 09:05")
    await chat.send(text="I'm with Li")
    assert await chat.times_until("03-20 00:00") == ["03-13 09:00"]


@pytest.mark.parametrize(
    "pasted",
    ["Action items\n- Omar: send the quote by Friday\n- Me: nothing", "会议纪要\n- 老高：周五前发报价\n- 下次再议"],
)
async def test_a_line_that_begins_with_a_name_is_theirs(chat, pasted):
    theirs = (await chat.say(pasted)).memories[1]
    assert theirs["waiting"] and theirs["triggers"][0]["next"].startswith("2027-03-12")


async def test_the_chase_says_whom_to_chase(chat):
    reply = await chat.say("让小周下周二前把宣传稿发我")
    assert "小周" in reply.memory["text"] and reply.next == "03-16 09:00" and "dismiss" not in reply.actions


@pytest.mark.parametrize(
    ("told", "said"),
    [("让小李周五前把报价发我", "催过小李了"), ("Omar owes me the quote by Friday", "chased Omar about the quote")],
)
async def test_chasing_them_does_not_close_it(chat, told, said):
    await chat.say(told)
    await chat.say(said)
    assert (await chat.stored())[0].status == "active"
