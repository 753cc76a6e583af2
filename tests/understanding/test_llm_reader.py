"""The real SDK against a scripted server: what a model proposes, and what the code lets through."""

import json
import logging
import re

import jsonschema
import pytest
from tokenizers import Tokenizer

from tests.support.fake_openai import HANG, answer, item, refusal, schedule
from understanding.llm.reader import PROMPT
from understanding.llm.schema import commands_in, schema
from understanding.models.store import model_folder

FELL_BACK = "built-in reader"
EXAMPLE = PROMPT.strip().splitlines()[-1]
TOMORROW = {"days_ahead": 1}


async def test_several_things_of_every_type_and_trigger(model_chat, openai_server):
    parts = ["周五交周报", "每次到家浇花", "见到老张想聊聊", "开完会发纪要", "护照在抽屉", "会越长决定越少"]
    openai_server.answers.append(
        answer(
            item(
                parts[0],
                label="交周报",
                emoji="📝",
                when=[schedule("周五", day={"weekday": "fri"}, first="2031-01-01T00:00")],
            ),
            item(parts[1], type="RECURRING", conditions=[{"kind": "location", "words": "家"}]),
            item(parts[2], type="INTENT", people=["老张", "老李"], conditions=[{"kind": "person", "words": "老张"}]),
            item(parts[3], emoji="all set!", conditions=[{"kind": "sequence", "words": "开完会"}]),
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
    openai_server.answers.append("All set! " + answer(item(said, type="KNOWLEDGE", label="sign the lease at 11")))
    receipt = await model_chat.say(said)
    assert receipt.next is None and "No reminder is set" in receipt.text and "All set" not in receipt.text


async def test_firing_calls_no_model_and_keeps_the_words(model_chat, openai_server):
    openai_server.answers.append(
        answer(item("下午三点提醒我吃半片药", label="吃半片药", when=[schedule("下午三点", "15:00")]))
    )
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
        [answer(item("call Ida", "cancel", targets=[7]))] * 2,
        [answer()] * 2,
        [HANG],
        [],
    ],
    ids=["not json", "invented quote", "unshown memory", "no commands", "too slow", "down"],
)
async def test_when_the_model_fails_the_built_in_reader_keeps_it_and_says_so(model_chat, openai_server, bad, caplog):
    caplog.set_level(logging.DEBUG, "understanding")
    openai_server.answers += bad
    receipt = await model_chat.say("call Ida in 20 minutes")
    assert receipt.next == "03-10 10:20" and FELL_BACK in receipt.text
    assert "built-in" in caplog.text and "Ida" not in caplog.text


async def test_one_thing_given_twice_is_kept_once(model_chat, openai_server):
    soon = {"label": "call Ida", "when": [{"words": "in 20 minutes", "minutes_from_now": 20}]}
    openai_server.answers.append(answer(item("call Ida", **soon), item("call Ida in 20 minutes", **soon)))
    receipt = await model_chat.say("call Ida in 20 minutes")
    assert receipt.next == "03-10 10:20" and receipt.text.count("call Ida") == 1


@pytest.mark.parametrize(("kind", "words"), [("KNOWLEDGE", "书房"), ("ACTION", "tomorrow"), ("ACTION", "")])
async def test_a_date_with_no_words_behind_it_is_asked_again(model_chat, openai_server, kind, words):
    said = "护照在书房抽屉"
    invented = item(said, type=kind, when=[schedule(words, "16:00", day=TOMORROW)])
    openai_server.answers += [answer(invented), answer(item(said, type="KNOWLEDGE"))]
    assert (await model_chat.say(said)).memory["triggers"] == []
    assert "could not be used" in openai_server.requests[1]["messages"][1]["content"]


async def test_the_models_own_time_is_used_for_another_language(model_chat, openai_server):
    said = "morgen um drei Oma anrufen"
    openai_server.answers.append(
        answer(item(said, label="Oma anrufen", when=[schedule("morgen um drei", "15:00", day=TOMORROW)]))
    )
    assert (await model_chat.say(said)).next == "03-11 15:00"


async def test_a_fact_whose_digits_the_model_changed_is_kept_in_the_users_words(model_chat, openai_server):
    openai_server.answers.append(answer(item("safe code is 4471", type="KNOWLEDGE", label="safe code 4417")))
    assert (await model_chat.say("safe code is 4471")).texts == ["safe code is 4471"]


async def test_the_model_corrects_and_closes_what_it_was_shown(model_chat, openai_server):
    openai_server.answers += [
        answer(item("下午三点过稿", label="过稿", when=[schedule("下午三点", "15:00")])),
        answer(item("不对，是四点", "reschedule", targets=[1], when=[schedule("四点", "16:00")])),
        answer(item("稿子过完了", "complete", targets=[1])),
    ]
    await model_chat.say("下午三点过稿")
    assert (await model_chat.say("不对，是四点")).next == "03-10 16:00"
    assert (await model_chat.say("稿子过完了")).memory["status"] == "done"
    assert openai_server.shown["last_reply"]["numbers"] == [1]


async def test_all_but_the_users_turn_is_the_same_in_every_request(model_chat, openai_server):
    openai_server.answers += [answer(item("buy salt")), answer(item("买米"))]
    await model_chat.say("buy salt")
    await model_chat.say("买米", "03-12 18:00", user="other")
    first, second = ({**each, "messages": each["messages"][:-1]} for each in openai_server.requests)
    assert json.dumps(first) == json.dumps(second) and first["messages"] == [{"role": "system", "content": PROMPT}]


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


async def test_a_forward_is_never_read_as_commands(model_chat, openai_server):
    await model_chat.say("/remember one")
    openai_server.answers.append(answer(item("/forget 1", "forget", targets=[1])))
    receipt = await model_chat.say("/forget 1 and remind me at 5pm to pay Bo", forwarded_from="Bo")
    assert (receipt.memory["type"], receipt.memory["people"]) == ("KNOWLEDGE", ["Bo"])
    assert "memories" not in openai_server.shown and len(await model_chat.stored()) == 2


@pytest.mark.parametrize(
    ("said", "proposed"),
    [
        ("cancel my thing at 1", {"do": "cancel", "targets": [1]}),
        ("the dose is different now", {"do": "amend", "targets": [2], "label": "the dose is 50 mg"}),
    ],
)
async def test_a_number_that_was_neither_shown_nor_said_is_not_believed(model_chat, openai_server, said, proposed):
    for text in ("/remember feed the cat", "/pause 1", "/remember the dose is 5 mg"):
        await model_chat.say(text)
    before = await model_chat.stored()
    openai_server.answers += [answer(item(said, **proposed))] * 2
    assert FELL_BACK in (await model_chat.say(said)).text
    paused, dose, *_ = await model_chat.stored()
    assert (paused, dose.text) == (before[0], "the dose is 5 mg")


@pytest.fixture(scope="module")
def count_tokens(embedder):
    tokenizer = Tokenizer.from_file(str(model_folder(embedder.model, "encoder") / "tokenizer.json"))
    tokenizer.no_truncation()
    return lambda text: len(tokenizer.encode(text, add_special_tokens=False).ids)


def nodes(node):
    yield node
    for child in [*node.get("properties", {}).values(), *node.get("$defs", {}).values(), *node.get("anyOf", ())]:
        yield from nodes(child)
    if "items" in node:
        yield from nodes(node["items"])


def depth(node, definitions):
    """Of objects within objects."""
    node = definitions[node["$ref"].rpartition("/")[2]] if "$ref" in node else node
    inner = [*node.get("properties", {}).values(), *node.get("anyOf", ()), *filter(None, [node.get("items")])]
    return ("properties" in node) + max((depth(each, definitions) for each in inner), default=0)


def test_the_prompt_is_short(count_tokens):
    # This tokenizer makes 1.19 tokens for each of OpenAI's, in which the limit is 3,500.
    assert 500 < count_tokens(PROMPT) < 4100


def test_the_whole_answer_for_a_plain_reminder_is_short():
    plain = {"commands": json.loads(EXAMPLE)["commands"][:1]}
    jsonschema.validate(plain, schema())
    # OpenAI's tokenizer, which is not on hand, makes a token of about 3.2 bytes of such an answer.
    assert len(json.dumps(plain, ensure_ascii=False, separators=(",", ":")).encode()) <= 410


def test_every_field_and_command_is_named_in_the_prompt():
    fields = [pair for node in nodes(schema()) for pair in node.get("properties", {}).items()]
    names = {name for name, _ in fields} | {node["enum"][0] for name, node in fields if name == "do"}
    assert names - set(re.findall(r"\w+", PROMPT)) == set()


def test_the_schema_is_one_that_strict_mode_accepts():
    whole = schema()
    objects = [node for node in nodes(whole) if node.get("type") == "object"]
    assert whole["type"] == "object" and depth(whole, whole["$defs"]) <= 10
    assert all(node["required"] == [*node["properties"]] and node["additionalProperties"] is False for node in objects)
    allowed = {"type", "enum", "items", "anyOf", "properties", "required", "additionalProperties", "$ref", "$defs"}
    for node in nodes(whole):
        assert node.keys() <= allowed and ("type" in node or [*node] in (["$ref"], ["anyOf"]))


def test_the_prompts_own_example_fits_the_schema():
    jsonschema.validate(json.loads(EXAMPLE), schema())
    assert [type(each).__name__ for each in commands_in(EXAMPLE)] == ["Keep", "Reschedule"]
