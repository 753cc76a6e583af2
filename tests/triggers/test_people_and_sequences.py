import pytest

from storage.tables import PersonRow


@pytest.mark.parametrize(
    ("name", "signal", "rings"),
    [
        ("Sam", {"text": "I'm with SAM"}, True),
        ("Sam", {"text": "about to meet Sam and Priya"}, True),
        ("Sam", {"contact": "Sam Lee"}, True),
        ("Sam", {"text": "see you at 5", "forwarded_from": "Sam"}, True),
        ("Sam", {"contact": "Samsung Support"}, False),
        ("Sam", {"text": "Sam likes green tea"}, False),
        ("Sam", {"text": "I'm with Sam's wife"}, False),
        ("my mother", {"text": "我跟妈妈在一起"}, True),
        ("老张", {"text": "我現在跟老張在一起"}, True),
        ("老张", {"text": "老章来了"}, True),
        ("老张", {"text": "小张来了"}, False),
        ("老张", {"text": "老张喜欢喝普洱"}, False),
    ],
)
async def test_what_counts_as_meeting_someone(chat, name, signal, rings):
    await chat.say(f"when I see {name} ask about the contract")
    pings = [each.texts for each in await chat.send(**signal) if each.kind == "ping"]
    assert pings == [["ask about the contract"]] * rings


async def test_a_reminder_to_meet_them_brings_it_along_but_one_that_only_names_them_does_not(chat):
    for said in ("见到老张问他合同", "上午十一点给老张买礼物", "下午三点跟老张喝咖啡"):
        await chat.say(said)
    assert [ping.texts for ping in await chat.until("16:00")] == [["给老张买礼物"], ["跟老张喝咖啡", "问他合同"]]


@pytest.mark.parametrize(("answer", "kinds"), [({"press": "same"}, ["ping"] * 2), ({"text": "no"}, ["reply"] * 2)])
async def test_a_name_that_only_sounds_alike_is_asked_about_once(chat, answer, kinds):
    await chat.say("when I see Catherine return her scarf")
    assert "same person" in (await chat.say("I'm with Katherine")).text
    (first,) = await chat.send(**answer)
    second = await chat.say("I'm with Katherine", at="15:00")
    assert [first.kind, second.kind] == kinds and "same person" not in second.text


async def test_an_alias_can_be_told_and_goes_when_forgotten(chat):
    await chat.say("见到老张问他合同")
    await chat.say("老张就是张伟")
    assert (await chat.send(contact="张伟"))[0].kind == "ping"
    await chat.say("/forget 2")
    assert (await chat.send(at="15:00", contact="张伟"))[0].kind == "reply"
    await chat.say("/forget 1")
    assert await PersonRow.all().count() == 0


async def test_known_names_are_hints_to_the_speech_model(model_chat, openai_server):
    await model_chat.say("见到老张问他合同")
    openai_server.transcripts.append("老章来了")
    heard, ping = await model_chat.send(voice="meeting.ogg")
    assert "老章来了" in heard.text and ping.texts == ["问他合同"]
    assert openai_server.uploads[0]["prompt"] == "老张"


@pytest.mark.parametrize(("reply", "chases"), [("合同回了", []), ("老张喜欢喝普洱", ["03-16 09:00"])])
async def test_waiting_chases_only_if_still_open(chat, reply, chases):
    await chat.say("等老张回复合同，周二还没回就提醒我")
    assert (await chat.say("我还在等谁")).texts == ["等老张回复合同"]
    await chat.say(reply)
    assert await chat.times_until("03-20 00:00") == chases


@pytest.mark.parametrize(
    ("set_as", "said", "rings"),
    [
        ("开完周会把纪要发给Linda", "周会开完了", True),
        ("开完周会把纪要发给Linda", "评审会开完了", False),
        ("after the dentist buy ice cream", "done with the dentist", True),
        ("once legal signs off, send the quote", "legal signed off", True),
        ("衣服洗完了记得晾", "衣服洗完了", True),
        ("下班后提醒我取快递", "下班了", True),
    ],
)
async def test_after_an_activity_that_is_reported_over(chat, set_as, said, rings):
    await chat.say(set_as)
    assert ((await chat.say(said)).kind == "ping") is rings
    assert (await chat.stored())[0].status == "active"


async def test_an_activity_being_over_does_not_close_a_task_that_only_mentions_it(chat):
    await chat.say("下午两点改周会议程")
    await chat.say("周会开完了")
    assert await chat.times_until("15:00") == ["03-10 14:00"]


@pytest.mark.both_databases
async def test_a_chain_runs_link_by_link_by_button_or_words(chat):
    await chat.say("file the report at 11am")
    assert "#1" in (await chat.say("after I file the report, email Priya")).text
    await chat.say("an hour after that book the train")
    _, second = await chat.send(at="11:05", press="done")
    assert (second.kind, second.texts) == ("ping", ["email Priya"])
    await chat.say("done", at="11:30")
    assert [(ping.time, ping.texts) for ping in await chat.wait(days=2)] == [("03-10 12:30", ["book the train"])]


async def test_after_every_run_stays_armed_and_a_one_off_does_not(chat):
    await chat.say("go for a run every day at 6pm")
    await chat.say("after every run remind me to stretch")
    await chat.say("after my run wash the kit")
    rung = [(await chat.send(at=day, text="/done 1"))[1].texts for day in ("03-10 19:00", "03-11 19:00")]
    assert rung == [["stretch", "wash the kit"], ["stretch"]]


async def test_an_activity_with_a_stated_end_is_over_then(chat):
    await chat.say("下午两点到三点开评审会")
    await chat.say("开完评审会提醒我发纪要")
    assert await chat.times_until("03-12 00:00") == ["03-10 14:00", "03-10 15:00"]


@pytest.mark.parametrize("removal", ["cancel the report", "/forget 1"])
async def test_when_its_leader_goes_the_follower_stays_and_the_user_is_told(chat, removal):
    await chat.say("file the report at 11am")
    await chat.say("after I file the report, email Priya")
    assert "email Priya · #2 was to follow" in (await chat.say(removal)).text
    assert await chat.wait(days=1) == []
    assert (await chat.say("filed the report")).texts == ["email Priya"]


async def test_a_cycle_is_refused_and_the_task_kept(chat):
    await chat.say("after I paint the wall, hang the shelf")
    refused = await chat.say("after I hang the shelf, paint the wall")
    assert "circle" in refused.text and [each["kind"] for each in refused.memory["triggers"]] == ["time"]


@pytest.mark.parametrize("first", ["cancel #1", "/edit 1 pay the clinic"])
async def test_a_follower_keeps_no_words_of_a_forgotten_leader(chat, first):
    for text in ("call the oncologist at 3pm", "after that, email Bo", first, "/forget 1"):
        await chat.say(text)
    export = (await chat.say("/export")).file["text"]
    assert "email Bo" in export and "oncologist" not in export


@pytest.mark.parametrize("first", [[], ["/edit 1 call the bank"]])
async def test_a_forgotten_name_goes_even_if_it_is_part_of_another_word(chat, first):
    for text in ("call Norma at 3pm", "buy Normandy butter, urgent", *first, "/forget 1"):
        await chat.say(text)
    assert '"Norma"' not in (await chat.say("/export")).file["text"]


async def test_a_follower_that_has_rung_can_be_set_again(chat):
    for _ in range(2):
        await chat.say("after the standup, file the bug")
        assert (await chat.say("the standup is over")).kind == "ping"


@pytest.mark.parametrize(
    ("said", "reply"),
    [("if Lena hasn't replied by Friday, chase her", "Lena replied"), ("如果周五小陈还没发就催他", "小陈发过来了")],
)
async def test_a_chase_that_begins_with_if_is_a_wait(chat, said, reply):
    receipt = await chat.say(said)
    assert receipt.memory["waiting"] and receipt.next == "03-12 09:00"
    assert (await chat.say(reply)).memory["status"] == "done"


@pytest.mark.parametrize(
    ("said", "event"),
    [
        ("after the team call, update the roadmap", "the team call is over"),
        ("after lunch take the vitamins", "just had lunch"),
        ("when I see Priya ask about the visa", "having lunch with Priya"),
        ("once the laundry is done, fold it", "the laundry is done"),
    ],
)
async def test_everyday_ways_to_set_and_report(chat, said, event):
    receipt, ping = await chat.say(said), await chat.say(event)
    assert (ping.kind, ping.texts) == ("ping", receipt.texts)
