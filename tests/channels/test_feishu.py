"""The real `kept run`, with the official WebSocket client, against Feishu on loopback."""

import json
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from bot.channels.feishu_events import incoming_from
from tests.support.chat import VOICE
from tests.support.fake_feishu import error, relay_page
from tests.support.fake_telegram import Failure
from tests.support.process import kept
from tests.support.servers import eventually


def post(*lines, **more):
    return {"title": "", "content": [[{"tag": "text", "text": line}] for line in lines]} | more


async def link(feishu, telegram, user):
    await feishu.text("/link")
    telegram.message(user, text=(await feishu.shows("/link "))["text"].splitlines()[-1])
    await feishu.press(await feishu.shows(f"telegram:{user}"), "link")
    await telegram.shows("🔗", user=user)


@pytest.mark.both_databases
async def test_a_voice_note_comes_back_as_a_card_and_done_redraws_it(bot, feishu):
    bot.settings |= {"KEPT_SPEECH": "local", "KEPT_SPEECH_MODEL": "openai/whisper-tiny"}
    feishu.failures["download"].append(error(234001))
    await bot.start()
    await feishu.attach("audio", (VOICE / "dentist.ogg").read_bytes(), duration=3000)
    ping = await feishu.shows("⏰ call the dentist", seconds=120)
    assert ping["kind"] == "interactive"
    assert (await feishu.press(ping, "done"))["toast"]["content"] == "Marking it done"
    done = await feishu.shows("✅")
    assert done["edit"] and done["id"] == ping["id"] and len(done["content"]["elements"]) <= 2
    assert await bot.stop() == 0
    assert "dentist" not in bot.output and "Traceback" not in bot.output


async def test_after_linking_both_apps_share_memories_and_each_ping_goes_to_one(bot, feishu, telegram):
    await bot.start()
    await feishu.text("护照在书房抽屉")
    await link(feishu, telegram, 7)  # a stranger until now
    await feishu.shows("已关联")
    telegram.message(7, text="护照在哪")
    await telegram.shows("书房抽屉", user=7)
    telegram.message(7, text="一秒后提醒我浇花")
    await telegram.shows("⏰ 浇花", user=7)
    await feishu.text("一秒后提醒我关火")
    await feishu.shows("⏰ 关火")
    await feishu.text("三秒后提醒我收衣服")
    await feishu.shows("收衣服")
    feishu.failures["send"].append(error(230053))
    await telegram.shows("⏰ 收衣服", user=7)
    telegram.message(7, text="三秒后提醒我倒垃圾")
    await telegram.shows("倒垃圾", user=7)
    telegram.failures["sendMessage"].append(Failure(403, "Forbidden: bot was blocked by the user"))
    await eventually(lambda: bot.output.count("cannot be reached") == 2)
    await feishu.text("在吗")
    await feishu.shows("⏰ 倒垃圾")
    assert not feishu.containing("⏰ 浇花") and not telegram.containing("⏰ 关火")


async def test_a_ping_that_the_user_has_blocked_moves_to_the_other_app(bot, feishu, telegram):
    await bot.start()
    await link(feishu, telegram, 7)
    await feishu.text("三秒后提醒我收衣服")
    await feishu.shows("收衣服")
    feishu.failures["send"].append(error(230035))
    await telegram.shows("⏰ 收衣服", user=7)


async def test_a_reply_to_a_file_is_its_caption_and_the_ping_quotes_the_file(bot, feishu):
    await bot.start()
    file = await feishu.attach("file", b"\xd0\xcf\x11\xe0\0", file_name="合同.doc")
    await feishu.shows("回复它")
    await feishu.text("一秒后提醒我签合同", parent_id=file)
    assert (await feishu.shows("⏰ 签合同"))["quotes"] == file


async def test_a_link_is_kept_as_its_words_and_its_address(bot, feishu):
    await bot.start()
    await feishu.text("/remember 报销用[这张表](https://example.org/f?id=1)")
    await feishu.shows("报销用这张表 (https://example.org/f?id=1)")


async def test_doctor_tells_of_a_spent_quota_and_of_a_server_that_is_down(bot, feishu, tmp_path):
    feishu.is_quota_spent = True
    feishu.failures["token"].append(relay_page(502))
    for complaint in ("HTTP 502", "monthly quota"):
        code, out, err = await kept("doctor", folder=tmp_path, **bot.settings)
        assert code == 1 and complaint in out and "Traceback" not in err


async def test_feishu_out_of_reach_at_the_start_stops_nothing_and_recovers(bot, feishu, telegram):
    feishu.failures["token"] += [relay_page(502) for _ in range(100)]
    await bot.start()
    telegram.message(text="/remember Bo likes figs")
    await telegram.shows("figs")
    assert feishu.socket is None and "HTTP 502, not from Feishu" in bot.output
    feishu.failures.clear()
    await feishu.text("/remember 小王爱吃梨")
    await feishu.shows("爱吃梨")


async def test_a_forgotten_message_that_comes_again_after_a_restart_brings_nothing_back(bot, feishu):
    await bot.start()
    first = await feishu.text("明早九点交电费")
    await feishu.shows("交电费")
    await feishu.text("/forget 1")
    await feishu.shows("彻底删除")
    await bot.stop()
    await bot.start()
    before = len(feishu.sent)
    await feishu.text("明早九点交电费", message_id=first)
    await feishu.text("/list")
    await eventually(lambda: len(feishu.sent) > before)
    assert "交电费" not in feishu.sent[before]["text"] and "duplicate" in bot.output


async def test_an_event_is_stored_before_it_is_acknowledged_and_the_connection_comes_back(bot, feishu):
    await bot.start()
    await eventually(lambda: feishu.socket is not None)
    await feishu.socket.close()
    await feishu.text("两秒后提醒我交税")
    await bot.kill()
    await bot.start()
    await feishu.shows("⏰ 交税")
    assert len(feishu.containing("交税")) == 2  # the uuid keeps even a receipt in flight from coming twice


async def test_posts_pins_contact_cards_quotes_files_and_recalls(bot, feishu):
    feishu.names["ou_z"] = "老张"
    await bot.start()
    await feishu.text("明天九点群里的事", chat_type="group")
    assert (await feishu.push("im.chat.updated_v1", {}))["code"] == 200
    await feishu.message("post", {"zh_cn": post("1. 明天交房租", "2. 周五取西装")})
    receipt = await feishu.shows("取西装 · #2")
    assert "交房租 · #1" in receipt["text"]
    await feishu.message("location", {"name": "某某路1号", "latitude": "31.23", "longitude": "121.47"})
    await feishu.text("这是家")
    await feishu.shows("已保存：家")
    await feishu.text("见到老张问他合同")
    await feishu.message("share_user", {"user_id": "ou_z"})
    ping = (await eventually(lambda: [each for each in feishu.containing("合同") if "done:" in json.dumps(each)]))[0]
    await feishu.text("好了", parent_id=ping["id"])
    assert "合同" in (await feishu.shows("✅"))["text"]
    photo = await feishu.message(
        "post", post(content=[[{"tag": "img"}], [{"tag": "text", "text": "干洗单，一秒后取"}]])
    )
    assert (await feishu.shows("⏰ 干洗单"))["quotes"] == photo
    await feishu.message("sticker", {"file_key": "x"})
    await feishu.shows("读不了")
    await feishu.recall(await feishu.text("门禁密码是5521"))
    await feishu.shows("已撤回")
    await feishu.attach("file", "备用钥匙在鞋柜上\n".encode(), file_name="notes.txt")
    await feishu.text("/export")
    (file,) = await eventually(lambda: [each for each in feishu.sent if each["kind"] == "file"])
    exported = feishu.files[file["content"]["file_key"]].decode()
    assert "鞋柜" in exported and "是5521" not in exported and "群里" not in exported


async def test_user_text_stays_text_and_each_error_is_met_as_documented(bot, feishu):
    await bot.start()
    markup = '<at user_id="all"></at> [here] example **now**'
    feishu.failures["send"] += [error(99991400, 429, **{"x-ogw-ratelimit-reset": "1"}), error(230020), error(230027)]
    feishu.token, feishu.lost_answers = "revoked", 1
    await feishu.text(f"/remember {markup}")
    await feishu.text("/find example")
    await eventually(lambda: len(feishu.containing(markup)) == 2)
    assert len(set(feishu.uuids[:5])) == 1 and len(feishu.sent) == 2 and feishu.tokens_given == 2
    assert all(each["content"]["elements"][0]["text"]["tag"] == "plain_text" for each in feishu.sent)
    await feishu.text("remind me in 3 seconds to ring 13800000000")
    await feishu.shows("13800000000")
    feishu.failures["send"].append(error(230028))
    notice = await feishu.shows("would not carry")
    assert "138" not in notice["text"]
    await feishu.press(notice, "done")
    assert "edit" not in await feishu.shows("✅")
    await feishu.text("/remember " + "汉" * 4000)
    await eventually(lambda: "".join(each["text"] for each in feishu.sent).count("汉") == 4000)
    await feishu.text("hello", user="ou_stranger")
    await feishu.shows("feishu:ou_stranger")


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"FEISHU_APP_SECRET": "wrong"}, "does not accept FEISHU_APP_ID"),
        ({"FEISHU_APP_SECRET": ""}, "needs both"),
    ],
)
async def test_wrong_credentials_are_one_line_at_start(bot, feishu, tmp_path, change, complaint):
    code, _, err = await kept("run", folder=tmp_path, **bot.settings | change)
    assert code == 1 and complaint in err.splitlines()[-1] and "Traceback" not in err


def event_with(kind, content, **more):
    message = {"message_id": "om", "chat_id": "oc", "chat_type": "p2p", "message_type": kind, "content": content}
    body = {"sender": {"sender_id": {"open_id": "ou"}}, "message": message | {"create_time": "1804644000000"} | more}
    return incoming_from({"header": {"event_type": "im.message.receive_v1"}, "event": body}, None)


async def test_a_numbered_list_in_a_post_is_one_task_for_each_line(chat):
    event = event_with("post", json.dumps(post("1. 明天交房租", "2. 周五取西装")))
    assert event.sent_at == datetime(2027, 3, 10, 10, tzinfo=ZoneInfo("Asia/Shanghai"))
    days = [(each["text"], each["triggers"][0]["next"][:10]) for each in (await chat.say(event.text)).memories]
    assert days == [("交房租", "2027-03-11"), ("取西装", "2027-03-12")]


@pytest.mark.parametrize(
    ("label", "address", "kept_as"),
    [
        ("the form", "https://example.org/f", "the form (https://example.org/f)"),
        ("form", "https://example.org/form", "form (https://example.org/form)"),
        ("[draft] Go", "https://example.org/Go_(game)", "[draft] Go (https://example.org/Go_(game))"),
        ("https://example.org/f", "https://example.org/f", "https://example.org/f"),
        ("example.org", "http://example.org/", "example.org"),
        ("sam@example.org", "mailto:sam@example.org", "sam@example.org"),
        ("", "https://example.org/f", "https://example.org/f"),
    ],
)
def test_a_link_reads_the_same_in_a_text_and_in_a_post(label, address, kept_as):
    written = f"[{label}]({address})"
    assert event_with("text", json.dumps({"text": f"a[1](2) ({written})"})).text == f"a[1](2) ({kept_as})"
    for node in ({"tag": "a", "text": label, "href": address}, {"tag": "md", "text": written}):
        assert event_with("post", json.dumps(post(content=[[node]]))).text == kept_as


def test_mentions_links_and_broken_content():
    mentions = [{"key": "@_user_1", "name": "老张"}, {"key": "@_user_10", "name": "Linda"}]
    assert event_with("text", '{"text": "问@_user_10和@_user_1"}', mentions=mentions).text == "问Linda和老张"
    nodes = [{"tag": "a", "text": "the form", "href": "https://example.org/f"}, {"tag": "at", "user_name": "Sam"}]
    assert event_with("post", json.dumps(post(content=[nodes], title="Fill"))).text == (
        "Fill\nthe form (https://example.org/f)Sam"
    )
    for kind, content in [("text", "{"), ("post", "{}"), ("location", '{"latitude": "north"}'), ("text", "[]")]:
        assert event_with(kind, content).text == ""
