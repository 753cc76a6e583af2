"""A language model that gives the answers in tests/recordings.

A line is {"message", "commands"}, with the request's "now" if the message comes twice. Empty fields are left out.
To record one, run its test, and answer the request that it prints as understanding/llm/prompt.txt says.
For a forward, "message" is its text and "entries" is the answer, as understanding/llm/documents.txt says.
"""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.support.fake_openai import answer
from understanding.interpreter import Interpreter
from understanding.llm.reader import LlmReader

FOLDER = Path(__file__).parent.parent / "recordings"


def recorded_interpreter(name):
    lines = map(json.loads, (FOLDER / f"{name}.jsonl").read_text("utf-8").splitlines())
    answers = {(line["message"], line.get("now")): line for line in lines}

    # pytest.fail is no Exception, so Kept cannot hide it by falling back on the built-in reader.
    async def create(*, messages, **_options):
        request, _, complaint = messages[-1]["content"].partition("\n")
        shown = json.loads(request)
        words = shown.get("document") or shown["message"]
        line = answers.get((words, shown["now"])) or answers.get((words, None))
        if line is None or complaint:
            pytest.fail(f"{name}.jsonl has no usable answer to:\n{request}\n{complaint}", pytrace=False)
        content = json.dumps(line) if "document" in shown else answer(*line["commands"])
        choice = SimpleNamespace(finish_reason="stop", message=SimpleNamespace(content=content))
        return SimpleNamespace(choices=[choice])

    client = SimpleNamespace(chat=SimpleNamespace(completions=SimpleNamespace(create=create)))
    return Interpreter(LlmReader(client, "recorded", 60, {}), None, links=False)
