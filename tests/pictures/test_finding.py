"""The rules that find days, times and names, on text that needs no OCR."""

from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.pictures import cases_in, is_right, proposed
from understanding.documents.figures import in_figures
from understanding.documents.finding import entries_in
from understanding.documents.scanner import Scan

EXAMPLES = Path(__file__).parents[2] / "training" / "pictures"
NOW = datetime.fromisoformat("2027-03-10 10:00")
PIECES = (
    "3 12 31 0 24 2027 / - . : , \t \n March Fri pm at to by from and 月 日 点 半 十 两 零 周五 至 前 ( ) tomorrow noon"
)


def as_typed(rows):
    text = "\n".join("\t".join(row) if isinstance(row, list) else row.removeprefix("# ") for row in rows)
    return Scan(text, tuple(row[2:] for row in rows if row[0] == "#"))


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_examples_still_give_their_proposals(language):
    cases = cases_in(EXAMPLES / f"{language}.jsonl")
    wrong = [case["id"] for case in cases if not is_right(case, proposed(case, as_typed(case["rows"])))]
    assert len(wrong) <= 2, wrong


@pytest.mark.parametrize(
    ("read", "meant"),
    [
        ("2027/8/608:30", "2027/8/6 08:30"),
        ("2027-03-0909:30-10:00", "2027-03-09 09:30-10:00"),
        ("12-0914:30", "12-09 14:30"),
        ("19:2021-May-2027", "19:20 21-May-2027"),
        ("1O:3O am", "10:30 am"),
        ("二O二七年五月十二日晚七点半", "2027年5月12日晚7点半"),
        ("周三十点", "周三10点"),
        ("half past one", "1:30"),
        ("七年级四日游，带一点红色", "七年级四日游，带一点红色"),
        ("08:30-10:00", "08:30-10:00"),
    ],
)
def test_figures_are_made_plain(read, meant):
    assert in_figures(read) == meant


@pytest.mark.parametrize(
    ("text", "day_first", "day"),
    [
        ("Dentist 4/5/2027", True, "2027-05-04"),
        ("Dentist 4/5/2027", False, "2027-04-05"),
        ("Dentist Tue 4/5/2027", False, "2027-05-04"),
        ("Issued 25/02/2027\nDentist 4/5/2027", False, "2027-05-04"),
    ],
)
def test_the_document_settles_the_order_of_a_date_before_the_users_habit_does(text, day_first, day):
    assert [str(each.day) for each in entries_in(text, (), NOW, day_first=day_first)] == [day]


@given(st.lists(st.sampled_from([*PIECES.split(" "), " ", " ", " "]), max_size=25).map("".join))
def test_any_text_gives_named_entries_that_are_still_to_come(text):
    for each in entries_in(text, (), NOW, day_first=True):
        assert each.label and (each.day is None or each.day >= NOW.date())
