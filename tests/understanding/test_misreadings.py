"""Kinds of message that are easily misread, judged by what rings. None of these is a training example."""

import pytest


async def rings(chat, until):
    return [(ping.time, text) for ping in await chat.until(until) for text in ping.texts]


@pytest.mark.parametrize(
    ("task", "question"),
    [
        ("give Mum her metformin every day at 8am", "did Mum take her metformin this morning?"),
        ("每天早上八点给妈吃二甲双胍", "妈今天早上的二甲双胍吃了没"),
    ],
)
async def test_asking_whether_a_dose_was_taken_changes_nothing(chat, task, question):
    await chat.say(task)
    await chat.until("03-11 09:00")
    before = await chat.stored()
    assert (await chat.say(question)).memory["number"] == 1
    assert await chat.stored() == before and before[0].open


async def test_a_task_to_cancel_something_cancels_no_reminder(chat):
    await chat.say("pay broadband bill on the 15th of every month")
    await chat.say("I need to book removals and cancel broadband")
    bill, *new = await chat.stored()
    assert bill.next_at and "removals" in new[0].text and "cancel broadband" in new[-1].text


@pytest.mark.parametrize(
    ("task", "news"), [("小王周五交设计文档", "小李的设计文档交了"), ("call Tom's mum on Friday", "called Mum")]
)
async def test_another_persons_same_task_closes_nothing(chat, task, news):
    await chat.say(task)
    await chat.say(news)
    assert [time for time, _ in await rings(chat, "03-13 00:00")] == ["03-12 09:00"]


async def test_a_fraction_of_a_tablet_is_no_date(chat):
    receipt = await chat.say("每天早上八点吃1/2片降压药")
    assert (receipt.texts, receipt.next, receipt.memory["type"]) == (["吃1/2片降压药"], "03-11 08:00", "RECURRING")


async def test_a_repeat_said_once_holds_for_each_medicine(chat):
    await chat.say("Mum takes ramipril 5mg at 8am and metformin at 8am and 6pm every day")
    rung = await rings(chat, "03-12 09:00")
    assert [time for time, text in rung if "ramipril 5mg" in text] == ["03-11 08:00", "03-12 08:00"]
    assert [time[6:] for time, text in rung if "metformin" in text] == ["18:00", "08:00", "18:00", "08:00"]


@pytest.mark.parametrize(
    ("said", "rings_at_night"),
    [
        ("Mum's ramipril every 8 hours", True),
        ("charge the tablet every 2 hours", False),
        ("每八小时给爸吃一次缬沙坦", True),
        ("每两小时给平板充一次电", False),
    ],
)
async def test_medicine_rings_at_night_and_its_look_alikes_do_not(chat, said, rings_at_night):
    await chat.say(said)
    assert ("03-11 02:00" in await chat.times_until("03-11 07:00")) is rings_at_night


@pytest.mark.parametrize(
    ("facts", "question"),
    [
        (["Mum is allergic to penicillin", "Mum is allergic to codeine"], "what is Mum allergic to?"),
        (["我妈对青霉素过敏", "我妈对海鲜过敏"], "我妈对什么过敏"),
    ],
)
async def test_two_allergies_both_hold(chat, facts, question):
    for fact in facts:
        await chat.say(fact)
    assert sorted((await chat.say(question)).texts) == sorted(facts)


async def test_a_thing_that_was_moved_is_found_in_its_new_place(chat):
    await chat.say("医保卡在钱包里")
    await chat.say("医保卡我改放床头柜了", "10:05")
    assert (await chat.say("医保卡搁哪儿了")).texts == ["医保卡我改放床头柜了"]


async def test_a_move_told_as_news_keeps_the_clock(chat):
    await chat.say("Mum's hospital appointment is on 17 March at 10:40")
    await chat.say("the hospital moved Mum's appointment to the 24th, same time", "14:20")
    assert await chat.times_until("03-30 00:00") == ["03-24 10:40"]


async def test_a_medicine_that_was_stopped_is_offered_to_be_stopped(chat):
    await chat.say("give Mum her ramipril every day at 8am")
    await chat.say("the GP stopped Mum's ramipril", "14:00")
    assert (await chat.stored())[0].next_at
    await chat.press("cancel")
    assert await chat.wait(days=3) == []


async def test_a_warning_added_later_belongs_to_its_event(new_chat):
    chat = new_chat(start="2027-03-05 10:00")
    await chat.say("3月10号早上8点飞北京")
    await chat.say("3月10号的航班提前三小时提醒我", "03-07 20:00")
    assert await chat.times_until("03-12 00:00") == ["03-10 05:00"]


@pytest.mark.parametrize(("reply", "again"), [("ask me again in 50 mins", "11:52"), ("等一刻钟再喊我", "11:17")])
async def test_asking_for_it_again_is_a_snooze(chat, reply, again):
    await chat.say("call the bank at 11am")
    await chat.say(reply, "11:02")
    assert await rings(chat, "03-12 00:00") == [(f"03-10 {again}", "call the bank")]


async def test_news_of_an_activity_sets_off_what_follows_it(chat):
    await chat.say("after we exchange contracts, book the removals")
    ping = await chat.say("we exchanged contracts!", "15:00")
    assert (ping.kind, ping.texts) == ("ping", ["book the removals"])


@pytest.mark.parametrize(
    ("said", "zone"),
    [
        ("arrived, I'm in London till Sunday", "Europe/London"),
        ("just touched down in Paris", "Europe/Paris"),
        ("我现在人在东京", "Asia/Tokyo"),
    ],
)
async def test_arriving_abroad_moves_the_clock(chat, said, zone):
    await chat.say(said)
    assert (await chat.user()).zone_name == zone


async def test_a_repeat_can_name_its_clock(new_chat):
    chat = new_chat(zone="Europe/London")
    assert (await chat.say("每晚八点打针，按北京时间")).next == "03-10 12:00"
    assert (await chat.stored())[0].clock.zone == "Asia/Shanghai"


@pytest.mark.parametrize(("said", "status"), [("cancel number 1 and number 2", "archived"), ("done 1 and 2", "done")])
async def test_several_numbers_are_all_meant(chat, said, status):
    for task in ("call Ida at 3pm", "buy salt at 4pm", "post the letter at 5pm"):
        await chat.say(task)
    await chat.say(said)
    assert [memory.status for memory in await chat.stored()] == [status, status, "active"]


@pytest.mark.parametrize(
    ("said", "label", "times"),
    [
        ("pay the rent 20 of next month", "pay the rent", ["04-20 09:00"]),
        ("see the notary on 12 at 9:00", "see the notary", ["03-12 09:00"]),
        ("call Ida at 4 20", "call Ida", ["03-10 16:20"]),
        ("renew the lease last Friday in June", "renew the lease", ["06-25 09:00"]),
        (
            "4月20号车险到期，提前一周、提前三天和当天各提醒一次",
            "车险到期",
            ["04-13 09:00", "04-17 09:00", "04-20 09:00"],
        ),
        ("明天下午三点至五点有家长会，早一个半小时通知我", "家长会", ["03-11 13:30"]),
    ],
)
async def test_the_whole_of_a_time_is_used(chat, said, label, times):
    await chat.say(said)
    assert await rings(chat, "07-01 00:00") == [(time, label) for time in times]


async def test_working_days_in_other_words(chat):
    await chat.say("上班的日子早上七点四十提醒我带工牌")
    assert await chat.times_until("03-15 12:00") == ["03-11 07:40", "03-12 07:40", "03-15 07:40"]


@pytest.mark.parametrize("said", ["book the hall for the Monday after Diwali", "寒假第二周的周一交作业"])
async def test_time_words_that_are_not_understood_are_asked_about(chat, said):
    assert "dismiss" in (await chat.say(said)).actions
    assert (await chat.say("Friday 2pm")).next == "03-12 14:00" and len(await chat.stored()) == 1


async def test_a_link_stays_whole_and_gives_no_time(chat):
    link = "https://example.org/x?at=5pm&on=friday"
    memory = (await chat.say(f"read {link} later")).memory
    assert link in memory["text"]
    assert not [each for each in memory["triggers"] if each["next"][:10] == "2027-03-12" or "T17" in each["next"]]


@pytest.mark.parametrize("said", ["我主要写 Java", "Tom loves dad jokes", "上次和老张吃饭聊的项目"])
async def test_plain_statements_are_facts(chat, said):
    memory = (await chat.say(said)).memory
    assert (memory["type"], memory["text"]) == ("KNOWLEDGE", said)


async def test_a_chase_rings_once(chat):
    await chat.say("周四还没回就催一下")
    assert await chat.times_until("03-14 00:00") == ["03-11 09:00"]


@pytest.mark.parametrize(
    ("ramble", "request_", "label"),
    [
        (
            "so the tap has been dripping and I keep putting it off " * 8,
            "remind me tomorrow at 3pm to fix it up",
            "fix",
        ),
        ("最近家里水龙头老是漏水我也一直拖着没空管" * 7, "明天下午三点提醒我找师傅", "找师傅"),
    ],
    ids=["en", "zh"],
)
async def test_a_request_at_the_end_of_unbroken_speech_rings(chat, ramble, request_, label):
    said = await chat.say(ramble + request_)
    (ping,) = await chat.until("03-13 00:00")
    assert ping.time == "03-11 15:00" and label in ping.memory["text"] and said.texts[0] == ramble.strip()


async def test_a_long_last_sentence_is_read_like_any_other(chat):
    await chat.say("明天下午三点提醒我交电费。" + "小区里最近老是停水，大家都挺烦的，" * 12)
    assert ("03-11 15:00", ["交电费"]) in [(ping.time, ping.texts) for ping in await chat.until("03-12 00:00")]
