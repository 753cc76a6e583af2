import json
import re
from pathlib import Path

import pytest

from bot.settings import Settings
from tests.support.fake_telegram import TOKEN
from tests.support.postgres import free_port
from tests.support.process import kept


def lines(*values):
    return "".join(json.dumps(value) + "\n" for value in values)


async def test_with_no_token_it_says_how_to_connect_and_chats(tmp_path):
    code, out, err = await kept("run", "--or-chat", folder=tmp_path, stdin="明天下午三点提醒我给老张打电话\n/list\n")
    assert code == 0 and "@BotFather" in err and "KEPT_LLM_MODEL" in err
    assert out.count("给老张打电话 · #1") == 2 and "15:00" in out


async def test_parse_prints_a_line_for_each_line(tmp_path):
    good = {"text": "明天下午三点提醒我给老张打电话", "now": "2027-03-10T10:00:00", "timezone": "Asia/Shanghai"}
    script = (
        lines(good, good | {"text": "好了"}, good | {"timezone": "Mars/Base"}, good | {"now": "soon"}, [1]) + "\n{\n"
    )
    code, out, _ = await kept("parse", "--json", folder=tmp_path, stdin=script)
    stored, done, *errors = map(json.loads, out.splitlines())
    assert code == 0 and done == {"act": "done", "memories": []} and [list(each) for each in errors] == [["error"]] * 4
    (memory,) = stored["memories"]
    assert (memory["number"], memory["type"], memory["people"]) == (None, "ACTION", ["老张"])
    assert memory["triggers"] == [{"kind": "time", "next": "2027-03-11T15:00:00+08:00"}]
    assert not (tmp_path / "kept.db").exists()


async def test_parse_finds_only_the_time_or_prints_for_a_person(tmp_path):
    script = lines(*({"text": text, "now": "2027-03-10 10:00"} for text in ("tmrw 3p", "yesterday", "salt")))
    _, out, _ = await kept("parse", "--time", "--json", folder=tmp_path, stdin=script)
    assert [json.loads(line)["next"] for line in out.splitlines()] == ["2027-03-11T15:00:00+08:00", None, None]
    _, out, _ = await kept("parse", "stretch every day at 8am", folder=tmp_path)
    assert "RECURRING: stretch" in out and "every day at 08:00" in out


async def test_replay_prints_each_message_and_can_go_on_in_a_named_database(tmp_path):
    first = lines({"at": "2027-03-10T02:00:00Z", "id": "a", "text": "call the bank at 10:30"})
    second = lines({"at": "2027-03-10T10:10:00+08:00"}, {"at": "2027-03-10T11:00:00+08:00", "press": "done", "id": "b"})
    outputs = []
    for script in (first, second):
        _, out, _ = await kept(
            "replay", "-", "--json", "--database", f"sqlite://{tmp_path}/r.db", folder=tmp_path, stdin=script
        )
        outputs += map(json.loads, out.splitlines())
    assert [(each["at"][11:], each["kind"], each["cause"], each["memories"][0]["status"]) for each in outputs] == [
        ("10:00:00+08:00", "reply", "a", "active"),
        ("10:30:00+08:00", "ping", None, "active"),
        ("11:00:00+08:00", "reply", "b", "done"),
    ]
    _, out, _ = await kept("replay", "-", folder=tmp_path, stdin=first)
    assert "me: call the bank at 10:30" in out and "Kept: 📞 call the bank" in out


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ({"at": "2027-03-10T11:00:00"}, "offset"),
        ({"at": "2027-03-09T10:00:00Z"}, "earlier"),
        ({"at": "2027-03-10T11:00:00Z", "txt": "hello"}, "txt"),
        ({"at": "2027-03-10T11:00:00Z", "press": "done"}, "no message has"),
    ],
)
async def test_replay_names_the_line_at_fault(tmp_path, line, told):
    code, _, err = await kept("replay", "-", folder=tmp_path, stdin=lines({"at": "2027-03-10T10:00:00Z"}, line))
    assert code == 1 and "line 2" in err and told in err and "Traceback" not in err


@pytest.mark.parametrize(
    ("name", "value", "told"),
    [
        ("TELEGRAM_BOT_TOKEN", "123:wrong-secret", "TELEGRAM_BOT_TOKEN"),
        ("TELEGRAM_API_URL", "api.telegram.org", "TELEGRAM_API_URL"),
        ("KEPT_TIMEZONE", "Mars/Base", "KEPT_TIMEZONE"),
        ("KEPT_DATABASE_URL", "mysql://me:wrong-secret@127.0.0.1/kept", "KEPT_DATABASE_URL"),
        ("KEPT_DATABASE_URL", f"postgres://me:wrong-secret@127.0.0.1:{free_port()}/kept", "Cannot open the database"),
        ("KEPT_ALLOWED_USERS", "@someone", "KEPT_ALLOWED_USERS"),
    ],
    ids=["token", "url", "zone", "database url", "database away", "users"],
)
async def test_a_wrong_setting_is_one_line(tmp_path, telegram, name, value, told):
    settings = {"TELEGRAM_BOT_TOKEN": TOKEN, "TELEGRAM_API_URL": telegram.url, name: value}
    code, out, err = await kept("run", folder=tmp_path, **settings)
    assert (code, out, err.count("\n")) == (1, "", 1)
    assert told in err and "secret" not in err


async def test_a_wrong_model_name_is_one_line_at_start_and_loses_nothing(bot, telegram, openai_server):
    bot.settings |= {"KEPT_LLM_MODEL": "typo", "OPENAI_BASE_URL": openai_server.url}
    await bot.start()
    telegram.message(text="buy salt")
    assert "buy salt" in (await telegram.shows("built-in reader"))["text"]
    assert bot.output.count("KEPT_LLM_MODEL=typo: the server has no model of that name") == 1


def test_a_dot_env_from_windows_reads_the_same(tmp_path):
    text = '\ufeffkept_timezone = "asia/shanghai"\r\n\r\nKEPT_SPEECH=Off # quiet\r\n'
    text += "KEPT_ALLOWED_USERS=Telegram：１２，\r\nKEPT_LLM_MODEL=\r\n"
    (tmp_path / ".env").write_bytes(text.encode())
    settings = Settings(_env_file=tmp_path / ".env")
    assert (settings.kept_timezone, settings.kept_speech, settings.kept_llm_model) == ("Asia/Shanghai", "off", None)
    assert settings.kept_allowed_users == {"telegram:12"}


def test_the_example_explains_every_setting_and_no_other():
    example = (Path(__file__).parents[2] / ".env.example").read_text("utf-8")
    assert set(re.findall(r"(?m)^#? ?([A-Z_0-9]+)=", example)) == set(map(str.upper, Settings.model_fields))
