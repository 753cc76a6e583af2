"""Conversations on platforms that are closed to strangers. Several can share one database."""

from dataclasses import replace

from bot.channels.replay import ReplayChannel
from storage import users
from tests.support.chat import VOICE


def app(new_chat, platform):
    channel = ReplayChannel(VOICE)
    channel.name = platform
    return new_chat(channel=channel)


def listing(chat, *names):
    chat.player.access = replace(chat.player.access, allowed={f"{chat.channel.name}:{name}" for name in names})


async def become_owner(chat, name="me"):
    code = await chat.player.services.database.transact(users.new_owner_code)
    return await chat.send(text=f"/start {code}", user=name)


async def last_line(chat, text, user="me"):
    return (await chat.say(text, user=user)).text.splitlines()[-1]


async def invitation(chat):
    return await last_line(chat, "/invite")


async def invite(chat, name):
    await chat.send(text=await invitation(chat), user=name)
