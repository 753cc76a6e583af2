"""A group chat on each of the fake platforms."""

from tests.support.fake_feishu import BOT_ID
from tests.support.fake_telegram import BOT


class TelegramGroup:
    def __init__(self, fake, chat_id=-100):
        self.fake, self.id = fake, chat_id

    @property
    def chat(self):
        return {"id": self.id, "type": "supergroup", "title": "Home"}

    def say(self, user, text=None, **fields):
        return self.fake.message(user, chat=self.chat, **({"text": text} if text else {}), **fields)

    def reply(self, user, text, sent):
        """To one of Kept's messages."""
        parent = {"message_id": sent["message_id"], "date": 1, "chat": self.chat, "from": BOT, "text": sent["text"]}
        return self.say(user, text, reply_to_message=parent)

    def set_status(self, user, old, new):
        old, new = ({"status": each, "user": BOT} for each in (old, new))
        change = {"chat": self.chat, "old_chat_member": old, "new_chat_member": new}
        self.fake.push(my_chat_member=self.fake.envelope(user) | change)

    async def shows(self, words):
        return await self.fake.shows(words, self.id)


class FeishuGroup:
    def __init__(self, fake, *members, chat_id="oc_team"):
        self.fake, self.id, fake.members[chat_id] = fake, chat_id, members

    async def say(self, user, text, *, at=(BOT_ID,), **fields):
        """`at` are those whom @_user_1, @_user_2 and so on stand for."""
        mentions = [
            {"key": f"@_user_{number}", "name": self.fake.names.get(each, "Kept"), "id": {"open_id": each}}
            for number, each in enumerate(at, 1)
        ]
        text = f"@_user_1 {text}" if BOT_ID in at else text
        return await self.fake.text(text, user=user, chat_id=self.id, chat_type="group", mentions=mentions, **fields)

    async def change(self, user, what):
        event = {"chat_id": self.id, "operator_id": {"open_id": user}, "name": "团队"}
        await self.fake.push(f"im.chat.member.bot.{what}_v1", event)
