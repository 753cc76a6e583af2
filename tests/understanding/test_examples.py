"""The built-in reader's source: its example files."""

import json
import re
from pathlib import Path

import pytest

from tests.support.needs import public_data
from training import examples
from understanding.builtin import spelling, tags
from understanding.builtin.tags import Act, Role, State
from understanding.text import fold, has_han

ROOT = Path(__file__).parents[2]
SHORTEST_OF_ITS_OWN = 13  # bytes; anyone would write "done" or 好了


@pytest.fixture(scope="module")
def everything():
    return examples.everything()


def test_a_line_gives_its_things_marks_and_memories():
    example = examples.parse("done 2: [paid it], | task urgent: and [insulin] {at 8} <= rang: gym <= open: pay rent")
    first, second = example.things
    assert example.text == "paid it, and insulin at 8"
    assert (first.acts, first.means, second.flags) == ((Act.DONE,), {1}, {"urgent"})
    assert (Role.TIME, "at 8") in second.pieces and example.memories[0] == (State.RANG, "gym")


@pytest.mark.parametrize("line", ["tsak: [x]", "task: [x {at 3}]", "done 1: did it", "task: {when:x}", "task: x <= y"])
def test_a_bad_line_is_named(tmp_path, line):
    (path := tmp_path / "mine.txt").write_text(f"\ufeff# mine\r\n\r\n{line}\r\n", "utf-8")
    with pytest.raises(ValueError, match=r"mine\.txt, line 3"):
        list(examples.read(path))


def test_every_act_has_examples_in_both_languages(everything):
    taught = {(thing.acts[0], has_han(each.text)) for each in everything if each.is_marked for thing in each.things}
    assert taught == {(act, is_chinese) for act in Act for is_chinese in (False, True)}


def texts_of(case):
    said = case.get("say", ())
    return [said] if isinstance(said, str) else [case.get("text", ""), *(text for _, text in said)]


def test_no_case_that_is_scored_is_an_example(everything):
    def letters(text):
        return re.sub(r"\W", "", fold(text))

    folders = filter(None, [ROOT / "benchmarks" / "cases", public_data("data")])
    lines = (
        line for folder in folders for path in folder.rglob("*.jsonl") for line in path.read_text("utf-8").split("\n")
    )
    cases = [json.loads(line) for line in lines if line.strip()]
    scored = {letters(text) for case in cases for text in texts_of(case)}
    both = scored & {letters(each.text) for each in everything}
    assert len(scored) > 400 and [text for text in both if len(text.encode()) >= SHORTEST_OF_ITS_OWN] == []


def test_what_ships_is_small():
    folder = Path(tags.__file__).parent
    assert sum((folder / module.WEIGHTS_FILE).stat().st_size for module in (tags, spelling)) < 20e6
