"""Done, skip and cancel, by name."""

import pytest


async def test_done_by_name_closes_that_one_and_never_a_look_alike(chat):
    for said in ("下周三交预算", "明天给老张打电话", "十点半喝水"):
        await chat.say(said)
    assert (await chat.say("预算昨天就交了", at="10:31")).texts == ["交预算"]
    await chat.say("给物业的电话已经打过了")
    assert [memory.status for memory in await chat.stored()][:3] == ["done", "active", "active"]


@pytest.mark.parametrize("answer", [{"text": "the second one"}, {"text": "2"}, {"text": "the plumber"}])
async def test_when_two_match_it_asks(chat, answer):
    await chat.say("pay the window cleaner's invoice tomorrow")
    await chat.say("pay the plumber's invoice on Friday")
    assert len((await chat.say("cancel the invoice")).memories) == 2
    await chat.send(**answer)
    assert [memory.status for memory in await chat.stored()] == ["active", "archived"]


async def test_leaving_the_question_deletes_and_stores_nothing(chat):
    await chat.say("护照在书房第二个抽屉儿子的护照在保险箱")
    assert len((await chat.say("把护照那条删了")).memories) == 2
    await chat.say("算了")
    assert [memory.status for memory in await chat.stored()] == ["active", "active"]


async def test_cancelling_many_asks_first(chat):
    for said in ("gym tomorrow at 7am", "dentist tomorrow at 3pm", "call Ida on Friday"):
        await chat.say(said)
    assert (await chat.say("cancel everything tomorrow")).texts == ["gym", "dentist"]
    await chat.say("yes")
    assert await chat.times_until("03-20 00:00") == ["03-12 09:00"]


async def test_cancel_that_matches_nothing_and_has_a_time_is_a_task(chat):
    assert (await chat.say("cancel the gym membership on Friday")).next == "03-12 09:00"


@pytest.mark.parametrize(("said", "comes"), [("skip this week", "03-19 17:00"), ("skip the report", "03-19 17:00")])
async def test_skipping_ahead(chat, said, comes):
    await chat.say("send the report every Friday at 5pm")
    assert (await chat.say(said)).next == comes


async def test_a_pill_taken_early_does_not_ring_but_saying_so_twice_spares_tomorrows(chat):
    await chat.say("每天晚上九点吃药")
    await chat.say("药提前吃了", at="20:55")
    await chat.say("药吃了", at="21:10")
    assert await chat.times_until("03-11 22:00") == ["03-11 21:00"]


async def test_part_of_a_shopping_list_is_done_and_the_rest_stays(chat):
    await chat.say("明天买盐和酱油")
    assert (await chat.say("盐买了，酱油没货")).texts == ["买酱油"]
    assert (await chat.say("酱油买了")).memory["status"] == "done"


@pytest.mark.parametrize(
    ("task", "done", "left"),
    [
        ("first pay the rent, then call the bank", "paid the rent", "call the bank"),
        ("wash the car and mow the lawn", "washed the car", "mow the lawn"),
        ("明天先去银行再去超市买盐", "银行去过了", "去超市买盐"),
    ],
)
async def test_one_step_done_leaves_the_others(chat, task, done, left):
    await chat.say(task)
    await chat.say(done)
    assert [memory.text for memory in await chat.stored() if memory.is_live] == [left]


@pytest.mark.parametrize(
    ("task", "remark"),
    [
        ("明天交电费", "电费还没交"),
        ("call the vet on Friday", "I haven't called the vet yet"),
        ("if Lena hasn't replied by Friday, chase her", "still waiting on Lena"),
    ],
)
async def test_saying_that_it_is_still_open_makes_nothing_new(chat, task, remark):
    await chat.say(task)
    before = await chat.stored()
    assert (await chat.say(remark)).memory["number"] == 1 and await chat.stored() == before


async def test_those_reminders_are_the_ones_just_named_not_the_last_shown(chat):
    await chat.say("take the antibiotics every day at 8pm")
    await chat.say("dentist Thursday at 3")
    await chat.say("I finished the antibiotics, stop those reminders")
    assert [memory.status for memory in await chat.stored()] == ["archived", "active"]


async def test_what_is_said_to_be_left_is_kept_and_a_list_that_is_done_is_not(chat):
    await chat.say("buy milk and eggs")
    await chat.say("bought the milk and eggs")
    await chat.say("买创可贴")
    await chat.say("创可贴买好了，酱油还没买")
    assert [memory.text for memory in await chat.stored() if memory.is_live] == ["酱油还没买"]


async def test_one_thing_is_taken_off_a_list(chat):
    await chat.say("明天买酱油、鸡蛋和保鲜膜")
    assert (await chat.say("酱油不用买了")).texts == ["买鸡蛋、保鲜膜"]
