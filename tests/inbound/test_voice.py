"""Real audio. The recordings in voice/ were made with espeak-ng."""

import wave
from dataclasses import replace

import pytest

from tests.support.chat import VOICE, Chat
from tests.support.needs import require_data, unavailable
from understanding.speech import DEFAULT_MODEL, LocalWhisper


def chat_hearing_with(model, database, models):
    return Chat(database, replace(models, transcriber=model))


@pytest.fixture(scope="session")
def whisper():
    model = LocalWhisper("openai/whisper-tiny")
    if model.loading.start().exception():
        unavailable("the speech model")
    return model


@pytest.fixture
def chat(database, models, whisper):
    return chat_hearing_with(whisper, database, models)


async def test_a_voice_note_is_shown_and_kept(chat):
    (receipt,) = await chat.send(voice="dentist.ogg")
    assert receipt.text.lower().startswith("🎙 “remind me to call the dentist")
    assert receipt.memory["triggers"][0]["next"] == "2027-03-10T10:00:10+08:00"


@pytest.mark.parametrize("name", ["silence.ogg", "pocket.ogg"])
async def test_silence_and_noise_store_nothing(chat, name):
    await chat.say("请用中文回复我")
    (reply,) = await chat.send(voice=name)
    assert "没听清" in reply.text and await chat.stored() == []


@pytest.mark.parametrize(
    "content", [b"", b"not audio", (VOICE / "dentist.ogg").read_bytes()[:60], b"#EXTM3U\n#EXTINF:3,\na.ogg\n"]
)
async def test_broken_audio_is_named_as_such(chat, tmp_path, content):
    (tmp_path / "note").write_bytes(content)
    (reply,) = await chat.send(voice=str(tmp_path / "note"))
    assert "couldn't play" in reply.text


async def test_over_five_minutes_or_twenty_mebibytes_is_refused(chat, tmp_path):
    with wave.open(str(tmp_path / "long.wav"), "wb") as file:
        file.setparams((1, 1, 8000, 0, "NONE", ""))
        file.writeframes(b"\x80" * 8000 * 310)
    (tmp_path / "big").write_bytes(bytes(21 * 2**20))
    for name in ("long.wav", "big"):
        (reply,) = await chat.send(voice=str(tmp_path / name))
        assert "5 minutes and 20 MiB" in reply.text


async def test_a_model_that_cannot_be_had_is_reported_and_text_still_works(database, models, tmp_path):
    chat = chat_hearing_with(LocalWhisper(str(tmp_path)), database, models)
    await chat.send(voice="dentist.ogg")
    (reply,) = await chat.wait(minutes=1)
    assert "isn't available right now" in reply.text
    assert (await chat.say("call Ida at 3pm")).next == "03-10 15:00"


@pytest.mark.parametrize(
    "credit", ["字幕由Amara.org社区提供", "請不吝點贊 訂閱 轉發 打賞支持明鏡與點點欄目", "Thanks for watching!"]
)
async def test_a_video_sign_off_is_not_a_memory(model_chat, openai_server, credit):
    openai_server.transcripts.append(credit)
    (reply,) = await model_chat.send(voice="pocket.ogg")
    assert "didn't catch" in reply.text and await model_chat.stored() == []
    assert openai_server.uploads[0]["model"] == "ears"


@pytest.mark.parametrize(("typed", "heard"), [("/remember 备用钥匙", "明天开会"), ("/remember 備用鑰匙", "明天開會")])
async def test_mandarin_comes_out_in_the_script_that_the_user_types(model_chat, openai_server, typed, heard):
    await model_chat.say(typed)
    openai_server.transcripts.append("明天開会")
    (receipt,) = await model_chat.send(voice="meeting.ogg")
    assert receipt.memory["quote"] == heard


async def test_the_default_model_hears_real_mandarin(database, models):
    clip = require_data("data/speech/zh_aishell_BAC009S0724W0121.wav")
    whisper = LocalWhisper(DEFAULT_MODEL)
    await whisper.loading.wait()
    (reply,) = await chat_hearing_with(whisper, database, models).send(voice=str(clip))
    assert "地产中介协会分析" in reply.text
