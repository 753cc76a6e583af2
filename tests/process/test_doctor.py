from tests.support.fake_openai import Lengths, answer, item, refusal
from tests.support.model_servers import KEY, Gemini
from tests.support.process import kept
from tests.support.servers import serving


def states(out):
    return {line.split()[1]: line.split()[0] for line in out.splitlines()}


async def test_each_piece_that_works_gets_a_line(bot, feishu, openai_server, embedder, tmp_path):
    openai_server.answers.append(answer(item("water the plants")))
    openai_server.transcripts.append("")
    openai_server.embedder = embedder
    apis = {"OPENAI_BASE_URL": openai_server.url, "KEPT_SPEECH": "api", "KEPT_EMBEDDINGS": "api"}
    code, out, _ = await kept(
        "doctor", folder=tmp_path, KEPT_LLM_MODEL="small", KEPT_OCR="local", **bot.settings | apis
    )
    assert code == 0 and feishu.socket is None
    working = ["database", "pings", "telegram", "feishu", "model", "speech", "embeddings", "pictures"]
    assert states(out) == dict.fromkeys(working, "ok") | {"proxy": "off", "reader": "off"}


async def test_the_trained_reader_is_tried_with_the_local_embeddings(tagger, tmp_path):
    code, out, _ = await kept("doctor", folder=tmp_path, KEPT_EMBEDDINGS="local")
    assert (code, states(out)["reader"]) == (0, "ok")


async def test_each_piece_that_fails_names_the_setting_to_mend(bot, feishu, openai_server, tmp_path):
    (tmp_path / "kept.db").write_text("not a database, though long enough to look like one")
    wrong = {"TELEGRAM_BOT_TOKEN": "1:mistyped", "FEISHU_APP_SECRET": "mistyped", "KEPT_LLM_MODEL": "medium"}
    apis = {"OPENAI_BASE_URL": openai_server.url, "KEPT_SPEECH": "api", "KEPT_EMBEDDINGS": "api"}
    code, out, err = await kept("doctor", folder=tmp_path, **bot.settings | wrong | apis)
    names = ["KEPT_DATABASE_URL", *wrong, "KEPT_SPEECH_MODEL", "KEPT_EMBEDDINGS_MODEL"]
    failed = [line for line in out.splitlines() if not line.startswith("off")]
    assert all(line.startswith("FAILED") and name in line for name, line in zip(names, failed, strict=True))
    assert code == 1 and "mistyped" not in out + err and "Traceback" not in err


async def test_each_servers_own_complaint_is_shown_without_the_key(openai_server, tmp_path):
    openai_server.answers.append(refusal(401, "Incorrect API key provided:\nsk-mistyped"))
    openai_server.failures += [refusal(400, "WAV is not allowed"), refusal(400, "batch size is invalid")]
    apis = {"OPENAI_BASE_URL": openai_server.url, "KEPT_SPEECH": "api", "KEPT_EMBEDDINGS": "api"}
    _, out, _ = await kept("doctor", folder=tmp_path, KEPT_LLM_MODEL="small", OPENAI_API_KEY="sk-mistyped", **apis)
    said = [line.partition("It said: ")[2] for line in out.splitlines() if line.startswith("FAILED")]
    assert said == ['"Incorrect API key provided: [secret]"', '"WAV is not allowed"', '"batch size is invalid"']


async def test_two_texts_are_embedded_and_a_model_that_misses_the_sample_fails(tmp_path):
    gemini = Gemini()
    gemini.embedder = Lengths()
    gemini.answers.append(answer(item("water the plants", "nothing")))
    async with serving(gemini.app) as url:
        settings = {"OPENAI_BASE_URL": f"{url}/v1", "OPENAI_API_KEY": KEY, "KEPT_LLM_MODEL": gemini.model}
        _, out, _ = await kept("doctor", folder=tmp_path, KEPT_EMBEDDINGS="api", **settings)
    assert (states(out)["embeddings"], len(gemini.embedded)) == ("ok", 2)
    assert states(out)["model"] == "FAILED" and "nothing to keep" in out


async def test_what_is_off_is_no_fault_nor_is_a_database_in_use(database, tmp_path):
    code, out, _ = await kept("doctor", folder=tmp_path)
    assert code == 0 and list(states(out).values()) == ["ok", "ok", *["off"] * 8] and "running Kept" in out
