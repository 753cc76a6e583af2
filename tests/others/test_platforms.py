"""Groups through the real process, against both platforms' fakes."""

import pytest

from bot.channels.telegram import Telegram
from bot.loops.sender import CHAT_BURST
from tests.support.fake_feishu import BOT_ID
from tests.support.fake_telegram import BOT, TOKEN
from tests.support.groups import FeishuGroup, TelegramGroup
from tests.support.servers import eventually


@pytest.fixture
async def home(bot, telegram):
    """Ann is let in. Ben and Cy are not."""
    telegram.names |= {1: "Ann", 7: "Ben 🐻", 8: "Cy"}
    await bot.start()
    return TelegramGroup(telegram)


@pytest.fixture
async def team(bot, feishu):
    feishu.names |= {"ou_a": "安娜", "ou_b": "李明", "ou_c": "王芳"}
    await bot.start()
    return FeishuGroup(feishu, "ou_c", "ou_a", "ou_b")


def stored(folder):
    return b"".join(each.read_bytes() for each in folder.glob("kept.*"))


async def test_telegram_acts_only_on_what_is_addressed_to_it(home, telegram, tmp_path):
    home.set_status(1, "left", "member")
    welcome = await home.shows("Which city")
    home.set_status(7, "member", "administrator")
    opening = {
        "message_id": 5,
        "date": 1,
        "chat": home.chat,
        "from": BOT,
        "forum_topic_created": {"name": "x", "icon_color": 1},
    }
    home.say(7, "gossip: remind me in 1 second")
    home.say(7, "/list@another_bot gossip")
    home.say(7, "/roll gossip")
    home.say(7, "@kept_test_bot_fan gossip")
    home.say(7, "gossip", reply_to_message=opening, is_topic_message=True, message_thread_id=5)
    home.say(7, "/kept gossip", forward_origin={"type": "hidden_user", "date": 1, "sender_user_name": "x"})
    home.reply(8, "London", welcome)
    home.say(7, "@Kept_Test_Bot the spare key is under the pot")
    await home.shows("under the pot")
    assert len(telegram.sent) == 3 and "London" in telegram.sent[1]["text"]
    assert b"gossip" not in stored(tmp_path) and b"spare key" in stored(tmp_path)


async def test_telegram_mentions_a_member_in_the_topic_that_it_was_said_in(home, telegram):
    ben = {"type": "text_mention", "offset": 13, "length": 6, "user": telegram.envelope(7)["from"]}
    topic = {"is_topic_message": True, "message_thread_id": 5}
    home.say(1, "/kept remind Ben 🐻 in 1 second to feed the cat", entities=[ben], **topic)
    ping = await home.shows("⏰ Ben 🐻: feed the cat")
    (mention,) = ping["entities"]
    assert (mention["offset"], mention["length"], mention["user"]["id"], ping["message_thread_id"]) == (2, 6, 7, 5)
    telegram.closed_topics.add(5)
    home.say(1, "/list", **topic)
    assert "message_thread_id" not in await home.shows("Overdue")


async def test_telegram_keeps_what_a_reply_points_at_and_asks_who_is_an_admin(home, telegram):
    said = home.say(7, "the boiler man needs paying")
    home.say(1, "/kept@kept_test_bot remind us of this on Friday", reply_to_message=said)
    await home.shows("the boiler man needs paying · #1")
    telegram.admins[home.id].append(8)
    home.say(7, "/export")
    home.say(8, "/export")
    await home.shows("Only an admin")
    await eventually(lambda: any("boiler" in each.get("file", {}).get("text", "") for each in telegram.sent))


@pytest.mark.parametrize("news", ["in the old chat", "late, in the new chat", "from a send"])
async def test_a_group_that_becomes_a_supergroup_keeps_its_reminders(home, telegram, news):
    home.say(1, "/kept the spare key is under the pot")
    await home.shows("under the pot")
    larger = TelegramGroup(telegram, -200)
    telegram.moved[home.id] = larger.id
    if news == "in the old chat":
        home.say(1, migrate_to_chat_id=larger.id)
    elif news == "from a send":
        home.say(7, "/list")
        await larger.shows("Reminders")
    else:
        larger.set_status(7, "left", "member")
        larger.say(7, migrate_from_chat_id=home.id)
    larger.say(7, "/find key")
    await larger.shows("under the pot")
    assert not telegram.containing("leaving")


async def test_a_strangers_group_is_left_on_both_platforms(feishu, home, telegram):
    team = FeishuGroup(feishu, "ou_b")
    home.set_status(7, "left", "member")
    home.say(1, "/kept buy milk", sender_chat=home.chat)  # an anonymous admin is nobody in particular
    await team.change("ou_b", "added")
    await eventually(lambda: ("leaveChat", {"chat_id": home.id}) in telegram.calls and feishu.left == [team.id])
    assert len(telegram.sent) == len(feishu.sent) == 1


def test_a_group_gets_no_more_than_telegram_allows():
    assert CHAT_BURST - 1 + 60 / Telegram(TOKEN, "http://127.0.0.1").chat_gap("-100") <= 20


async def test_feishu_acts_only_on_what_is_addressed_to_it(team, feishu, tmp_path):
    await team.change("ou_a", "added")
    welcome = await feishu.shows("哪个城市")
    chatter = await team.say("ou_b", "八卦：一秒后提醒我", at=())
    await team.say("ou_c", "八卦", at=(), parent_id=chatter)
    await team.say("ou_c", "@_user_1 八卦", at=["ou_b"])
    await feishu.push("im.message.recalled_v1", {"message_id": chatter, "chat_id": team.id})
    await team.say("ou_b", "上海", at=(), parent_id=welcome["id"])
    await team.say("ou_b", "备用钥匙在花盆下面")
    assert "Kept" not in (await feishu.shows("花盆"))["text"]
    assert len(feishu.sent) == 3 and "八卦".encode() not in stored(tmp_path)


async def test_feishu_mentions_a_member_and_shows_who_did_it(team, feishu):
    said = await team.say("ou_a", "1秒后提醒李明交<at id=all></at>周报", thread_id="omt_1")
    ping = await feishu.shows("⏰ 李明")
    markup = [
        each["text"]["content"] for each in ping["content"]["elements"] if each.get("text", {}).get("tag") == "lark_md"
    ]
    assert markup == ["<at id=ou_b></at>"] and (ping["quotes"], ping["in_thread"]) == (said, True)
    await feishu.press(ping, "done", user="ou_c")
    await feishu.shows("#1 · 王芳")


async def test_feishu_keeps_what_a_reply_points_at_and_asks_who_is_an_admin(team, feishu):
    said = await team.say("ou_b", "物业费该交了", at=())
    await team.say("ou_a", "周五提醒@_user_2 这件事", at=[BOT_ID, "ou_b"], parent_id=said)
    await feishu.shows("李明：物业费该交了")
    await team.say("ou_b", "/forget all")
    await feishu.shows("只有群管理员")
    await team.say("ou_c", "/forget all")
    await feishu.press(await feishu.shows("要删除这个群"), "forget", user="ou_c")
    await feishu.shows("已全部删除")
