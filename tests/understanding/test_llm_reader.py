"""The real SDK against a scripted server: what a model proposes, and what the code lets through."""

import json
import logging

import pytest
from tokenizers import Tokenizer

from tests.support.fake_openai import HANG, answer, item, refusal
from understanding.llm.answer import schema
from understanding.llm.reader import PROMPT
from understanding.models.store import model_folder

FELL_BACK = "built-in reader"


def at(words, moment=None):
    return [{"kind": "time", "words": words, "at": moment}]


async def test_several_things_of_every_type_and_trigger(model_chat, openai_server):
    parts = ["周五交周报", "每次到家浇花", "见到老张想聊聊", "开完会发纪要", "护照在抽屉", "会越长决定越少"]
    openai_server.answers.append(
        answer(
            item(parts[0], text="交周报", emoji="📝", triggers=at("周五", "2031-01-01T00:00")),
            item(parts[1], type="RECURRING", triggers=[{"kind": "location", "words": "家"}]),
            item(parts[2], type="INTENT", people=["老张", "老李"], triggers=[{"kind": "person", "words": "老张"}]),
            item(parts[3], emoji="all set!", triggers=[{"kind": "sequence", "words": "开完会"}]),
            item(parts[4], type="KNOWLEDGE"),
            item(parts[5], type="THOUGHT"),
        )
    )
    receipt = await model_chat.say("，".join(parts))
    kinds = [(each["type"], [t["kind"] for t in each["triggers"]]) for each in receipt.memories]
    assert kinds == [
        ("ACTION", ["time"]),
        ("RECURRING", ["location"]),
        ("INTENT", ["person"]),
        ("ACTION", ["sequence"]),
        ("KNOWLEDGE", []),
        ("THOUGHT", []),
    ]
    assert receipt.memories[0]["triggers"][0]["next"] == "2027-03-12T09:00:00+08:00"
    assert receipt.memories[2]["people"] == ["老张"]
    assert "all set" not in receipt.text and len(openai_server.requests) == 1


async def test_a_reminder_that_the_model_only_claims_is_not_claimed(model_chat, openai_server):
    said = "remind me at 11am to sign the lease"
    openai_server.answers.append("All set! " + answer(item(said, type="KNOWLEDGE", text="sign the lease at 11")))
    receipt = await model_chat.say(said)
    assert receipt.next == "03-10 11:00" and "All set" not in receipt.text


async def test_firing_calls_no_model_and_keeps_the_words(model_chat, openai_server):
    openai_server.answers.append(answer(item("下午三点提醒我吃半片药", text="吃半片药", triggers=at("下午三点"))))
    await model_chat.say("下午三点提醒我吃半片药")
    (ping,) = await model_chat.until("16:00")
    await model_chat.press("done")
    await model_chat.say("/list")
    assert ping.time == "03-10 15:00" and "半片" in ping.text and len(openai_server.requests) == 1


async def test_cut_off_json_is_asked_again_and_thinking_and_fences_are_ignored(model_chat, openai_server):
    said = "spare key is with the neighbour"
    good = answer(item(said, type="KNOWLEDGE"))
    openai_server.answers += [good[:30], f"<think>{{hmm}}</think>\n```json\n{good}\n```"]
    receipt = await model_chat.say(said)
    assert (receipt.memory["type"], receipt.memory["reader"]) == ("KNOWLEDGE", "small")


@pytest.mark.parametrize(
    "bad",
    [
        ["{", " "],
        [answer(item("words that were never said"))] * 2,
        [answer(item("call Ida"), item("call Ida in"))] * 2,
        [answer(item("call Ida", act="cancel", numbers=[7]))] * 2,
        [answer()] * 2,
        [HANG],
        [],
    ],
    ids=["not json", "invented quote", "overlap", "unshown memory", "no items", "too slow", "down"],
)
async def test_when_the_model_fails_the_built_in_reader_keeps_it_and_says_so(model_chat, openai_server, bad, caplog):
    caplog.set_level(logging.DEBUG, "understanding")
    openai_server.answers += bad
    receipt = await model_chat.say("call Ida in 20 minutes")
    assert receipt.next == "03-10 10:20" and FELL_BACK in receipt.text
    assert "built-in" in caplog.text and "Ida" not in caplog.text


async def test_a_date_with_no_words_behind_it_is_rejected(model_chat, openai_server):
    for kind, words in (("KNOWLEDGE", "tomorrow"), ("ACTION", "书房")):
        openai_server.answers.append(answer(item("护照在书房抽屉", type=kind, triggers=at(words, "2027-03-11T16:00"))))
        triggers = (await model_chat.say("护照在书房抽屉")).memory["triggers"]
        assert [trigger for trigger in triggers if not trigger.get("implied")] == []


async def test_the_models_own_time_is_used_for_another_language(model_chat, openai_server):
    said = "morgen um drei Oma anrufen"
    openai_server.answers.append(
        answer(item(said, text="Oma anrufen", triggers=at("morgen um drei", "2027-03-11T15:00")))
    )
    assert (await model_chat.say(said)).next == "03-11 15:00"


async def test_a_fact_whose_digits_the_model_changed_is_kept_in_the_users_words(model_chat, openai_server):
    openai_server.answers.append(answer(item("safe code is 4471", type="KNOWLEDGE", text="safe code 4417")))
    assert (await model_chat.say("safe code is 4471")).texts == ["safe code is 4471"]


async def test_the_model_corrects_and_closes_what_it_was_shown(model_chat, openai_server):
    openai_server.answers += [
        answer(item("下午三点过稿", text="过稿", triggers=at("下午三点"))),
        answer(item("不对，是四点", act="revise", text="", numbers=[1], triggers=at("四点"))),
        answer(item("稿子过完了", act="done", numbers=[1])),
    ]
    await model_chat.say("下午三点过稿")
    assert (await model_chat.say("不对，是四点")).next == "03-10 16:00"
    assert (await model_chat.say("稿子过完了")).memory["status"] == "done"
    assert json.loads(openai_server.requests[1]["messages"][1]["content"])["recent"] == [1]
    assert {request["messages"][0]["content"] for request in openai_server.requests} == {PROMPT}


async def test_a_server_that_refuses_options_gets_plainer_requests_from_then_on(model_chat, openai_server):
    good = answer(item("buy salt"))
    openai_server.answers += [
        refusal(400, "response_format unavailable"),
        refusal(400, param="temperature"),
        good,
        good,
    ]
    await model_chat.say("buy salt")
    assert FELL_BACK not in (await model_chat.say("buy salt")).text
    last = openai_server.requests[-1]
    assert last["response_format"] == {"type": "json_object"} and "temperature" not in last


async def test_a_forward_reaches_no_model(model_chat, openai_server):
    await model_chat.say("/remember one")
    receipt = await model_chat.say("/forget 1 and remind me at 5pm to pay Bo", forwarded_from="Bo")
    assert (receipt.memory["type"], receipt.memory["people"]) == ("KNOWLEDGE", ["Bo"])
    assert openai_server.requests == [] and len(await model_chat.stored()) == 2


def test_the_prompt_is_short_and_the_schema_flat(embedder):
    tokenizer = Tokenizer.from_file(str(model_folder(embedder.model, "encoder") / "tokenizer.json"))
    tokenizer.no_truncation()
    assert 500 < len(tokenizer.encode(PROMPT).ids) < 1800  # leaves room for a message and its context
    assert "$ref" not in json.dumps(schema())
    assert all(name in PROMPT for name in schema()["properties"]["items"]["items"]["required"])


@pytest.mark.parametrize(
    ("said", "proposed"),
    [
        ("cancel my thing at 1", {"act": "cancel", "numbers": [1]}),
        ("the dose is different now", {"act": "revise", "numbers": [2], "text": "the dose is 50 mg"}),
    ],
)
async def test_a_number_that_was_neither_shown_nor_said_is_not_believed(model_chat, openai_server, said, proposed):
    for text in ("/remember feed the cat", "/pause 1", "/remember the dose is 5 mg"):
        await model_chat.say(text)
    before = await model_chat.stored()
    openai_server.answers += [answer(item(said, **proposed))] * 2
    assert FELL_BACK in (await model_chat.say(said)).text
    assert (await model_chat.stored())[:2] == before
