"""Whatever people do, in whatever order, words stay with those to whom they were said."""

import json
import random
import re
from dataclasses import replace

import pytest

from tests.support.fake_openai import answer, item, schedule

PEOPLE, GROUPS, STEPS = ("Ann", "Ben", "Cy"), ("home", "club"), 110
_MARK = re.compile(r"zq[a-z]{6}")
LOOKS = ("/list", "/list facts", "/list done", "/list thoughts", "/find drawer", "/about drawer", "/about", "/export")
CHANGES = ("/done {n}", "/edit {n} in 2 hours", "/forget {n}", "/about {n}", "/undo", "/pause {n}", "/resume", "/map")


class World:
    """Each thing said holds a mark of its own. `may_see` has the chats that each mark was given to."""

    def __init__(self, chat, seed):
        self.chat, self.dice, self.may_see, self.shown = chat, random.Random(seed), {}, set()

    def mark(self, *places):
        self.may_see[mark := "zq" + "".join(self.dice.choices("bcdfghjklm", k=6))] = set(places)
        return mark

    def check(self, place, text):
        for mark in _MARK.findall(text):
            assert place in self.may_see[mark], (mark, place, text)
            self.shown.add((mark, place))

    def saw(self, messages):
        for each in messages:
            self.check(getattr(each, "chat", each.user), json.dumps(vars(each)))

    async def say(self, who, text, *commands):
        server = self.chat.server
        server.answers[:], server.requests[:] = [answer(*commands)] if commands else [], []
        self.saw(await self.chat.send(text=text, **who))
        self.check(who.get("chat", who["user"]), json.dumps(server.requests))

    async def step(self):
        dice, user = self.dice, self.dice.choice(PEOPLE)
        who = {"user": user} | ({"chat": dice.choice(GROUPS)} if dice.random() < 0.4 else {})
        place, other = who.get("chat", user), dice.choice([each for each in PEOPLE if each != user])
        soon = [{"words": "soon", "minutes_from_now": dice.randint(5, 90)}]
        match dice.choice(
            ["kept", "kept", "errand", "errand", "ask", "look", "look", "change", "press", "wait", "connect"]
        ):
            case "kept":
                kind, words = dice.choice(["KNOWLEDGE", "THOUGHT", "ACTION"]), f"drawer {self.mark(place)} soon"
                await self.say(who, words, item(words, type=kind, when=soon * (kind == "ACTION")))
            case "errand":
                is_sent = "chat" not in who and other in (await self.chat.say("/connect", user=user)).text
                label = f"drawer {self.mark(place, *[other] * is_sent)}"
                words = f"{other} soon: {label}, since {self.mark(place)}"
                to = [{"name": other, "hear_back": {"when_done": True, "unanswered_for": 10}}]
                await self.say(
                    who,
                    words,
                    item(
                        words,
                        label=label,
                        when=dice.choice([soon, [schedule("soon", "18:00", repeat={"unit": "day"})]]),
                        to=to,
                    ),
                )
            case "ask":
                await self.say(who, "what is in the drawer?", item("what is in the drawer?", "ask", topic="drawer"))
            case "look":
                await self.say(who, dice.choice(LOOKS))
            case "change":
                await self.say(who, dice.choice(CHANGES).format(n=dice.randint(1, 6)))
            case "press":  # any button that was ever sent, to anyone
                offered = [
                    (said.id, b.data) for said in self.chat.channel.said for row in said.message.buttons for b in row
                ]
                for key, data in dice.sample(offered[-40:], min(3, len(offered))):
                    event = self.chat.event(text="", **who)
                    if not data.startswith("for:"):  # which gives the words to someone else, as it says
                        self.saw(
                            await self.chat.take(replace(event, press=data, message_id=key, event_id=event.message_id))
                        )
            case "wait":
                self.saw(await self.chat.wait(minutes=dice.randint(20, 200)))
            case "connect":
                self.saw(await self.chat.connect(user, other))


@pytest.mark.parametrize("seed", range(4))
async def test_nothing_personal_reaches_a_group_another_user_or_their_prompts(scripted_chat, seed):
    world = World(scripted_chat, seed)
    await scripted_chat.connect("Ann", "Ben")
    for _ in range(STEPS):
        await world.step()
    passed_on = [mark for mark, places in world.may_see.items() if len(places) > 1]
    assert any(all((mark, place) in world.shown for place in world.may_see[mark]) for mark in passed_on)
