"""Seeing and controlling what Kept holds: about, map, pause, private, forgetting and the tidy pass."""

import pytest

from handlers.jobs import tidy
from storage import links, upkeep
from storage.tables import LinkRow, MemoryRow
from tests.support.fake_openai import answer, item
from tests.support.process import kept


async def test_about_a_person_a_project_and_everything(chat):
    for text in ("老张喜欢喝普洱", "见到老张问他星河项目的合同", "小张住在浦东", "星河项目的预算是30万"):
        await chat.say(text)
    about = await chat.say("/about 老张")
    assert about.texts == ["老张喜欢喝普洱", "问他星河项目的合同"] and "一起提到过：星河项目" in about.text
    assert len((await chat.say("/about 星河项目")).memories) == 2
    assert "人物：老张、小张" in (await chat.say("/about")).text
    assert "没有关于" in (await chat.say("/about Sam")).text


async def test_the_map_is_one_page_in_which_text_stays_text(chat):
    assert "nothing to draw" in (await chat.say("/map")).text
    await chat.say("when I see Sam, ask about the lease")
    await chat.say("/edit 1 ask about <script>alert(1)</script> {{ 7*7 }}")
    page = (await chat.say("/map")).file["text"]
    assert "&lt;script&gt;" in page and "{{ 7*7 }}" in page and ">Sam</text>" in page
    assert "<script" not in page and "http:" not in page and "https:" not in page


@pytest.mark.both_databases
async def test_what_is_paused_is_not_fired_recalled_or_shown_to_a_model(model_chat, openai_server):
    chat = model_chat
    await chat.say("take the zinc every day at 11am")
    await chat.say("call Ida at noon")
    await chat.say("/pause 1 2")
    assert await chat.until("03-12 13:00") == []
    openai_server.requests.clear()
    assert (await chat.say("when do I take zinc?")).memories == (await chat.say("/find zinc")).memories == []
    assert "the zinc" not in str(openai_server.requests)
    receipt, late = await chat.send(text="/resume 1 2")
    assert receipt.memories[0]["triggers"][0]["next"] == "2027-03-13T11:00:00+08:00"
    assert late.texts == ["call Ida"] and "Was due" in late.text


async def test_private_mode_keeps_and_recalls_nothing_but_reminders_come(model_chat, openai_server):
    chat = model_chat
    await chat.say("/remember the safe is behind the mirror")
    await chat.say("call Ida at 11am")
    await chat.say("/private")
    openai_server.requests.clear()
    for text in ("my pin is 1234", "where is the safe?", "/remember this", "/list", "/find safe", "/export"):
        reply = await chat.say(text, id=text)
        assert "Private mode" in reply.text and not reply.memories and not hasattr(reply, "file")
    (ping,) = await chat.until("11:00")
    assert ping.texts == ["call Ida"]
    assert (await chat.say("done")).memory["status"] == "done"
    assert openai_server.requests == []
    await chat.say("/private off")
    await chat.say("my pin is 1235", id="my pin is 1234", edited=True)
    assert len(await chat.stored()) == 2


@pytest.mark.both_databases
async def test_forgetting_reaches_versions_search_prompts_and_exports(model_chat, openai_server):
    chat = model_chat
    await chat.say("door code is 5521x")
    await chat.say("door code is now 7788x")
    await chat.say("I think the door code 5521x is too easy to guess")
    await chat.wait(days=1)
    assert await LinkRow.exists()
    await chat.say("/forget 2 3")
    openai_server.requests.clear()
    openai_server.answers.append(answer(item("what's the door code", "ask")))
    seen = [await chat.say(text) for text in ("what's the door code", "/find door", "/export", "/about 1", "/undo")]
    assert "don't know" in seen[0].text
    for code in ("5521x", "7788x"):
        assert code not in str([each.text for each in seen]) + seen[2].file["text"] + str(
            openai_server.requests[0]["messages"][1]
        )
    assert not await LinkRow.exists() and not await MemoryRow.exists()


async def test_forgotten_words_are_out_of_the_files_after_the_tidy_pass(chat, tmp_path):
    def files():
        return b"".join(path.read_bytes() for path in tmp_path.glob("kept.db*"))

    await chat.say("when I see Zebedee, say the code is 5521x")
    await chat.say("/forget 1")
    assert b"Zebedee" in files()
    await chat.until("03-11 04:00")
    assert b"Zebedee" not in files() and b"zebedee" not in files()


async def test_forgotten_and_private_words_are_out_of_the_files_after_a_clean_exit(tmp_path):
    lines = "the code is Zebedee1\n/forget 1\n/private\nmy pin is Zebedee2\n"
    assert (await kept("chat", folder=tmp_path, stdin=lines))[0] == 0
    assert not any(b"Zebedee" in path.read_bytes() for path in tmp_path.glob("kept.db*"))


@pytest.mark.both_databases
async def test_the_tidy_pass_ages_and_links_in_silence_and_changes_no_words(chat):
    said = ["I think I should learn to swim properly", "I'd like to learn to swim", "the tent is in the loft"]
    for text in [*said, "when I see Sam, return the drill", "buy stamps", "renew the visa in 200 days"]:
        await chat.say(text)
    before = await chat.stored()
    assert len(await chat.wait(days=100)) == 1  # the stamps, next morning
    after = await chat.stored()
    assert [each.status for each in after] == ["dormant", "dormant", "active", "active", "dormant", "active"]
    assert [(each.text, each.evidence) for each in after] == [(each.text, each.evidence) for each in before]
    assert (await chat.say("/about 1")).texts == said[:2]
    assert (await chat.say("/list dormant")).texts == ["buy stamps"]


async def test_a_pass_that_is_interrupted_carries_on(chat, monkeypatch):
    for user in ("me", "other"):
        await chat.say("I think I should learn to swim properly", user=user)
        await chat.say("I'd like to learn to swim", user=user)
    services, chat.player.now = chat.player.services, chat.moment("03-11 03:30")
    await tidy.step(services, chat.zone)
    with monkeypatch.context() as patch, pytest.raises(TypeError):
        patch.setattr(upkeep, "save_pass", None)
        await tidy.step(services, chat.zone)
    await chat.wait(minutes=1)
    mine, theirs = [await links.of((await chat.user(name)).id) for name in ("me", "other")]
    assert len(mine) == len(theirs) == 3
