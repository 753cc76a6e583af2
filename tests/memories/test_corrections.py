"""Corrections, questions back, and undo."""

import pytest


async def test_a_quoted_reply_answers_that_message_not_the_last(chat):
    await chat.say("call Ida at 11am", id="first")
    await chat.say("call Bo at noon")
    assert (await chat.say("make it Friday", reply_to="first")).next == "03-12 11:00"
    assert (await chat.say("done", at="12:01", reply_to="last_ping")).texts == ["call Bo"]


@pytest.mark.parametrize(
    ("first", "correction", "fires"),
    [
        ("下午三点跟设计过稿", "不对，是四点", "03-10 16:00"),
        ("明早七点跑步", "改成六点半", "03-11 06:30"),
        ("明天下午三点过稿", "不是明天，是后天", "03-12 15:00"),
        ("明天下午三点过稿", "过稿推迟一小时", "03-11 16:00"),
        ("明天下午三点过稿", "提前十分钟提醒我", "03-11 14:50"),
        ("call Ida tomorrow at 3pm", "make it Friday", "03-12 15:00"),
        ("call Ida tomorrow at 3pm", "no, 4", "03-11 16:00"),
        ("call Ida tomorrow at 3pm", "sorry I meant next week", "03-18 15:00"),
        ("call Ida tomorrow at 3pm", "move the Ida call to 9am", "03-11 09:00"),
        ("call Ida tomorrow at 3pm", "/edit 1 Monday at 8am", "03-15 08:00"),
        ("walk the dog every day at 7pm", "change it to 8", "03-10 20:00"),
        ("buy salt", "tonight", "03-10 20:00"),
    ],
)
async def test_a_correction_changes_only_what_it_names(chat, first, correction, fires):
    text = (await chat.say(first)).memory["text"]
    changed = await chat.say(correction)
    assert (changed.next, changed.memory["number"], changed.memory["text"]) == (fires, 1, text)
    assert (await chat.times_until("03-20 00:00"))[0] == fires
    assert len(await chat.stored()) == 1


async def test_the_first_one_is_the_first_in_the_last_receipt(chat):
    await chat.say("明天上午十点给银行打电话，后天下午两点取西装")
    assert (await chat.say("第一个改成十一点")).next == "03-11 11:00"
    assert await chat.times_until("03-20 00:00") == ["03-11 11:00", "03-12 14:00"]


async def test_words_are_corrected_too(chat):
    await chat.say("下午三点给老张打电话")
    assert (await chat.say("不对，不是老张，是老李")).texts == ["给老李打电话"]
    edited = await chat.say("/edit 1 给老李发邮件")
    assert (edited.texts, edited.next) == (["给老李发邮件"], "03-10 15:00")


@pytest.mark.parametrize(
    ("said", "asks"), [("today at 8am call Ida", "already passed"), ("2月30号交税", "没有这个日期")]
)
async def test_a_past_or_impossible_time_is_a_question_and_the_answer_sets_it(chat, said, asks):
    assert asks in (await chat.say(said)).text
    assert (await chat.say("Friday 2pm")).next == "03-12 14:00"
    assert len(await chat.stored()) == 1


@pytest.mark.parametrize("step", ["make it 4", "cancel that", "/done 1", "buy salt at noon"])
@pytest.mark.parametrize("undo", [{"text": "/undo"}, {"text": "撤销"}, {"press": "undo"}])
async def test_undo_takes_back_the_last_step(chat, step, undo):
    await chat.say("call Ida at 3pm")
    await chat.say(step)
    await chat.send(**undo)
    assert [(ping.time, ping.texts) for ping in await chat.wait(days=2)] == [("03-10 15:00", ["call Ida"])]


async def test_undo_reopens_a_ping_but_will_not_replay_an_old_schedule(chat):
    await chat.say("take my pill every day at 9pm")
    await chat.press("done", at="21:00")
    await chat.say("撤销")
    assert (await chat.stored())[0].open
    await chat.say("吃了")
    await chat.until("03-11 21:30")
    assert "没有撤销" in (await chat.say("/undo")).text


async def test_tomorrow_after_midnight_is_this_morning_with_the_other_day_one_tap_away(chat):
    receipt = await chat.say("明天早上八点叫我带材料", at="03-11 00:40")
    assert receipt.next == "03-11 08:00" and "周五" in receipt.buttons[0]["label"]
    assert (await chat.press("move")).next == "03-12 08:00"


@pytest.mark.parametrize(
    "said",
    [
        "lol ok",
        "if I lived in Oslo I'd ski daily, jk",
        "where's my passport",
        "要是航班取消我就不去了哈哈",
        "好的谢谢",
        "👍",
    ],
)
async def test_chatter_jokes_and_questions_store_nothing(chat, said):
    await chat.say(said)
    assert await chat.stored() == []


async def test_a_question_about_a_day_lists_that_day(chat):
    for said in ("下午三点过稿", "明天交房租", "每天晚上九点吃药"):
        await chat.say(said)
    assert (await chat.say("今天有啥")).texts == ["过稿", "吃药"]
    assert (await chat.say("what do I have tomorrow?")).texts == ["交房租", "吃药"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("周五签合同", "明天把合同签了"),
        ("pick up the parcel Friday", "check if the parcel arrived tomorrow"),
        ("clean the gutters Saturday", "clear the gutters Sunday"),
    ],
)
async def test_a_new_task_in_the_words_of_an_old_one_leaves_it_alone(chat, first, second):
    await chat.say(first)
    await chat.say(second)
    assert [(memory.status, bool(memory.next_at)) for memory in await chat.stored()] == [("active", True)] * 2


async def test_a_time_with_no_task_asks_what_for_and_moves_nothing(chat):
    await chat.say("call Ida at 3pm")
    assert "What should" in (await chat.say("remind me at 4")).text
    await chat.say("to feed the cat")
    assert [(ping.time, ping.texts) for ping in await chat.wait(days=2)] == [
        ("03-10 15:00", ["call Ida"]),
        ("03-10 16:00", ["feed the cat"]),
    ]


@pytest.mark.parametrize(
    ("said", "fires"),
    [("move it 30 min earlier", "03-11 14:30"), ("I'll see the plumber on Saturday instead", "03-13 15:00")],
)
async def test_shifting(chat, said, fires):
    await chat.say("see the plumber tomorrow at 3pm")
    assert (await chat.say(said)).next == fires
    assert len(await chat.stored()) == 1


@pytest.mark.parametrize(
    ("words", "text", "at"),
    [
        ("move it to Friday", "call the dentist", "03-12 15:00"),
        ("改成四点", "call the dentist", "03-11 16:00"),
        ("move it to the garage", "move it to the garage", "03-11 15:00"),
        ("change it to call the vet", "call the vet", "03-11 15:00"),
        ("move the car to the garage", "move the car to the garage", "03-11 15:00"),
    ],
)
async def test_edit_takes_an_order_as_well_as_new_words(chat, words, text, at):
    await chat.say("call the dentist tomorrow at 3")
    edited = await chat.say(f"/edit 1 {words}")
    assert (edited.texts, edited.next) == ([text], at)


@pytest.mark.parametrize(
    ("fact", "slip", "mended"),
    [
        ("locker 12 code is 4410", "sorry, I meant 1530", "locker 12 code is 1530"),
        ("车停在B3-260，靠近2号电梯", "不对，是B3-206", "车停在B3-206，靠近2号电梯"),
    ],
)
async def test_a_number_in_a_fact_is_mended(chat, fact, slip, mended):
    await chat.say(f"/remember {fact}")
    memory = (await chat.say(slip)).memory
    assert (memory["number"], memory["text"], memory["triggers"]) == (1, mended, [])


async def test_an_answer_does_not_swallow_the_rest_of_its_message(chat):
    await chat.say("/start")
    reply = await chat.say("London. call the bank at 3pm")
    assert "Europe/London" in reply.text and reply.texts == ["call the bank"]


async def test_a_fact_is_no_answer_to_what_should_i_remind_you_of(chat):
    await chat.say("set a reminder for 4pm")
    assert (await chat.say("my passport is in the top drawer")).memory["type"] == "KNOWLEDGE"


@pytest.mark.parametrize(
    ("said", "change", "rings"),
    [
        ("heart pill every morning at 8", "the doctor changed my heart pill to evenings at 9", "03-10 21:00"),
        ("周四下午三点打疫苗", "疫苗改到周五，时间不变", "03-12 15:00"),
    ],
)
async def test_a_change_that_is_told_as_news_moves_the_reminder(chat, said, change, rings):
    await chat.say(said)
    assert (await chat.say(change)).next == rings and len(await chat.stored()) == 1


@pytest.mark.parametrize(
    ("said", "news"),
    [
        ("每天早上八点吃一片优甲乐", "医生说优甲乐改成一片半"),
        ("take 5 mg warfarin every day at 6pm", "the nurse reduced my warfarin dose to 3 mg"),
    ],
)
async def test_a_change_that_kept_did_not_make_is_pointed_out(chat, said, news):
    await chat.say(said)
    assert "/edit 1" in (await chat.say(news)).text


@pytest.mark.parametrize(
    "later",
    [
        ["the door code is 4410", "sorry, 4pm"],
        ["landlord changed the rent to 950"],
    ],
)
async def test_words_that_only_look_like_a_correction_change_nothing_that_was_there(chat, later):
    await chat.say("pay the rent on Friday at 3pm")
    for text in later:
        await chat.say(text)
    first, second = await chat.stored()
    assert (first.text, f"{first.next_at:%d %H}") == ("pay the rent", "12 07")
    assert second.quote == later[0] and second.is_live


@pytest.mark.parametrize("later", ["报名网站崩了，过会再试", "没人接，明天再打", "bring it back"])
async def test_words_that_name_nothing_and_may_be_new_leave_the_last_reminder_a_tap_away(chat, later):
    await chat.say("pay the rent on Friday at 3pm")
    if "instead" in (reply := await chat.say(later)).actions and reply.texts == ["pay the rent"]:
        await chat.press("instead")
    first = (await chat.stored())[0]
    assert (first.text, f"{first.next_at:%d %H}") == ("pay the rent", "12 07")
