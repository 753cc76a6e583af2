"""Talking about what is already there."""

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


async def test_nagging_runs_until_done_and_says_its_terms(chat):
    receipt = await chat.say("下午两点交报名表，没交就每半小时催我")
    assert "每30分钟" in receipt.text and "最多6次" in receipt.text
    assert await chat.times_until("15:10") == ["03-10 14:00", "03-10 14:30", "03-10 15:00"]
    await chat.say("交了")
    assert await chat.wait(days=2) == []


async def test_nagging_is_held_overnight_and_stops_at_its_limit(chat):
    await chat.say("submit the form at 10pm and nag me every 45 minutes until done, at most 3 times")
    assert await chat.times_until("03-12 00:00") == ["03-10 22:00", "03-10 22:45", "03-11 08:00", "03-11 08:45"]


async def test_editing_a_message_revises_what_it_made(chat):
    await chat.say("3pm call Ida", id="m")
    assert (await chat.say("4pm call Ida", id="m", edited=True)).next == "03-10 16:00"
    assert await chat.send(text="4pm call Ida", id="m", edited=True) == []
    assert await chat.times_until("17:00") == ["03-10 16:00"]
    await chat.say("4pm call Ada", id="m", edited=True)
    assert await chat.wait(days=2) == []
    assert [memory.text for memory in await chat.stored()] == ["call Ada"]


async def test_an_edit_does_not_bring_back_what_was_forgotten(chat):
    await chat.say("door code is 5521", id="m")
    await chat.say("/forget 1")
    await chat.say("door code is 5521!", id="m", edited=True)
    assert await chat.stored() == []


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


async def test_travel_moves_repeats_unless_pinned_and_one_offs_keep_their_instant(chat):
    for said in ("每天北京时间21点吃药", "每天8点跑步", "明天下午五点开会"):
        await chat.say(said)
    assert "伦敦" in (await chat.say("我到伦敦了")).text
    pings = [(ping.at[5:], ping.texts) for ping in await chat.until("03-11 18:00")]
    assert pings == [
        ("03-10T08:00:00+00:00", ["跑步"]),
        ("03-10T13:00:00+00:00", ["吃药"]),
        ("03-11T08:00:00+00:00", ["跑步"]),
        ("03-11T09:00:00+00:00", ["开会"]),
    ]


async def test_going_west_does_not_ring_twice_for_a_dose_and_asks_which_clock(chat):
    await chat.say("take my pills every day at 11am")
    await chat.press("done", at="11:00")
    asked = await chat.say("I'm in London", at="12:00")
    assert asked.next == "03-11 11:00" and "Shanghai time?" in asked.text
    assert (await chat.press("pin")).next == "03-11 03:00"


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


async def test_workdays_follow_the_statutory_calendar(new_chat):
    chat = new_chat(start="2026-09-18 10:00")
    assert "调休" in (await chat.say("每个工作日八点半打卡")).text
    assert [time[:5] for time in await chat.times_until("09-28 12:00")] == [
        "09-20",
        "09-21",
        "09-22",
        "09-23",
        "09-24",
        "09-28",
    ]


async def test_a_year_with_no_holiday_table_is_monday_to_friday_and_says_so(new_chat):
    chat = new_chat(start="2060-09-30 10:00")
    assert "2060" in (await chat.say("每个工作日八点半打卡")).text
    assert await chat.times_until("10-04 12:00") == ["10-01 08:30", "10-04 08:30"]


async def test_a_missing_lunar_thirtieth_is_the_months_last_day_and_says_so(chat):
    receipt = await chat.say("农历二月三十给奶奶打电话")
    assert receipt.next == "04-06 09:00"
    assert "没有三十" not in receipt.text
    receipt = await chat.say("农历三月三十给爷爷打电话")
    assert receipt.next == "05-05 09:00" and "没有三十" in receipt.text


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


async def test_stop_nagging_keeps_the_task(chat):
    await chat.say("下午两点交报名表，没交就每半小时催我")
    assert (await chat.say("别催了", at="14:10")).memory["status"] == "active"
    assert await chat.wait(days=1) == []


@pytest.mark.parametrize(
    ("said", "fires"),
    [("move it 30 min earlier", "03-11 14:30"), ("I'll see the plumber on Saturday instead", "03-13 15:00")],
)
async def test_shifting(chat, said, fires):
    await chat.say("see the plumber tomorrow at 3pm")
    assert (await chat.say(said)).next == fires
    assert len(await chat.stored()) == 1


@pytest.mark.parametrize(
    ("said", "rule"),
    [
        ("gym Mon-Fri 7am", "every Mon–Fri at 07:00"),
        ("每月最后一个周五交房租", "每月最后一个周五 09:00"),
        ("pay rent on the 1st and 22nd of every month", "every month on the 1st, 22nd at 09:00"),
        ("每年农历腊月二十给奶奶打电话", "每年农历腊月二十 09:00"),
        ("bins every other Tuesday at 7pm", "every 2 weeks on Tue at 19:00"),
        ("每年中秋节寄月饼", "每年这个节日"),
        ("stand up every hour from 9 to 5 on weekdays", "every Mon–Fri, every hour from 09:00 to 17:00"),
    ],
)
async def test_the_receipt_spells_out_the_repeat(chat, said, rule):
    assert rule in (await chat.say(said)).text


async def test_editing_a_correction_corrects_again(chat):
    await chat.say("call Ida at 3pm")
    await chat.say("change it to call Eda", id="fix")
    await chat.say("change it to call Ada", id="fix", edited=True)
    assert [ping.texts for ping in await chat.until("16:00")] == [["call Ada"]]


@pytest.mark.parametrize(("since", "rings"), [("make it 5pm", ["03-10 17:00"]), ("/done 1", []), ("/pause 1", [])])
async def test_mending_a_typo_keeps_what_has_happened_since(chat, since, rings):
    await chat.say("call Ida at 3pm", id="first")
    await chat.say(since)
    assert (await chat.say("call Ada at 3pm", id="first", edited=True)).texts == ["call Ada"]
    assert await chat.times_until("23:00") == rings


async def test_an_edit_can_make_a_fact_replace_another(chat):
    await chat.say("the door code is 1111")
    await chat.say("the dor code is 2222", "10:05", id="typo")
    await chat.say("the door code is 2222", id="typo", edited=True)
    assert [memory.status for memory in await chat.stored()] == ["archived", "active"]


@pytest.mark.parametrize(
    ("words", "text", "at"),
    [
        ("move it to Friday", "call the dentist", "03-12 15:00"),
        ("改成四点", "call the dentist", "03-11 16:00"),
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


async def test_an_answer_does_not_swallow_the_rest_of_its_message(chat):
    await chat.say("/start")
    reply = await chat.say("London. call the bank at 3pm")
    assert "Europe/London" in reply.text and reply.texts == ["call the bank"]


async def test_a_fact_is_no_answer_to_what_should_i_remind_you_of(chat):
    await chat.say("set a reminder for 4pm")
    assert (await chat.say("my passport is in the top drawer")).memory["type"] == "KNOWLEDGE"


async def test_stopping_the_nagging_leaves_a_chosen_snooze(chat):
    await chat.say("pay the fine at 11am, nag me until done")
    await chat.say("in 2 hours", "11:00")
    await chat.say("stop nagging")
    assert await chat.times_until("23:00") == ["03-10 13:00"]


async def test_those_reminders_are_the_ones_just_named_not_the_last_shown(chat):
    await chat.say("take the antibiotics every day at 8pm")
    await chat.say("dentist Thursday at 3")
    await chat.say("I finished the antibiotics, stop those reminders")
    assert [memory.status for memory in await chat.stored()] == ["archived", "active"]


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
    assert len((await chat.say(reply, "10:40")).memories) == 2
    assert all(memory.is_live for memory in await chat.stored())


async def test_what_is_said_to_be_left_is_kept_and_a_list_that_is_done_is_not(chat):
    await chat.say("buy milk and eggs")
    await chat.say("bought the milk and eggs")
    await chat.say("买创可贴")
    await chat.say("创可贴买好了，酱油还没买")
    assert [memory.text for memory in await chat.stored() if memory.is_live] == ["酱油还没买"]


async def test_a_course_is_shown_to_end_on_the_day_of_its_last_dose(chat):
    assert "until Sat 13 Mar" in (await chat.say("take the pills twice a day for 3 days", "03-11 07:00")).text
    assert (await chat.times_until("03-20 10:00"))[-1] == "03-13 21:00"
