from tests.support.fake_openai import answer, item
from tests.support.process import kept


def states(out):
    return {line.split()[1]: line.split()[0] for line in out.splitlines()}


async def test_each_piece_that_works_gets_a_line(bot, feishu, openai_server, embedder, tmp_path):
    openai_server.answers.append(answer(item("water the plants")))
    openai_server.transcripts.append("")
    openai_server.embedder = embedder
    apis = {"OPENAI_BASE_URL": openai_server.url, "KEPT_SPEECH": "api", "KEPT_EMBEDDINGS": "api"}
    code, out, _ = await kept("doctor", folder=tmp_path, KEPT_LLM_MODEL="small", **bot.settings | apis)
    assert code == 0 and feishu.socket is None
    working = ["database", "telegram", "feishu", "model", "speech", "embeddings"]
    assert states(out) == dict.fromkeys(working, "ok") | {"reader": "off"}


async def test_the_trained_reader_is_tried_with_the_local_embeddings(tagger, tmp_path):
    code, out, _ = await kept("doctor", folder=tmp_path, KEPT_EMBEDDINGS="local")
    assert (code, states(out)["reader"]) == (0, "ok")


async def test_each_piece_that_fails_names_the_setting_to_mend(bot, feishu, openai_server, tmp_path):
    (tmp_path / "kept.db").write_text("not a database, though long enough to look like one")
    wrong = {"TELEGRAM_BOT_TOKEN": "1:mistyped", "FEISHU_APP_SECRET": "mistyped", "KEPT_LLM_MODEL": "medium"}
    apis = {"OPENAI_BASE_URL": openai_server.url, "KEPT_SPEECH": "api", "KEPT_EMBEDDINGS": "api"}
    code, out, err = await kept("doctor", folder=tmp_path, **bot.settings | wrong | apis)
    names = ["KEPT_DATABASE_URL", *wrong, "KEPT_SPEECH_MODEL", "KEPT_EMBEDDINGS_MODEL"]
    *failed, _reader = out.splitlines()
    assert all(line.startswith("FAILED") and name in line for name, line in zip(names, failed, strict=True))
    assert code == 1 and "mistyped" not in out + err and "Traceback" not in err


async def test_what_is_off_is_no_fault_nor_is_a_database_in_use(database, tmp_path):
    code, out, _ = await kept("doctor", folder=tmp_path)
    assert code == 0 and list(states(out).values()) == ["ok", *["off"] * 6] and "running Kept" in out
