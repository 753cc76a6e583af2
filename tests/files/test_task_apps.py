"""What is read from each app's list, however it was saved."""

import csv
import io
import json

import pytest

from handlers.files.apps.items import Why
from handlers.files.archive import BadFile
from tests.files.samples import MARKDOWN, TASKS, TICKTICK, TODO_TXT, TODOIST, items, left_out, read, rings, zipped


def outline(found):
    """For each, its parent or else its list, and when it rings."""
    text_of = {each.key: text for text, each in items(found).items()}
    return {text: (text_of.get(each.parent, each.on_list), *rings(each.times)) for text, each in items(found).items()}


def test_todoist():
    found = read("Home [6Xy].csv", TODOIST)
    assert outline(found) == {
        "Move house": ("Home", "03-13 09:00"),
        "Book the van, a big one": ("Move house", "03-11 13:30", "03-11 14:00"),
        "打包书房": ("Book the van, a big one",),
        "Put the bins out": ("Chores", "03-12 19:00", "03-19 19:00"),
        "Return the ladder": ("Chores",),
    }
    assert items(found)["Put the bins out"].notes == "the green one too" and left_out(found) == []


def todoist_times(date, zone="", deadline=""):
    (item,) = read("a.csv", f'TYPE,CONTENT,DATE,TIMEZONE,DEADLINE\ntask,It,"{date}",{zone},{deadline}')
    return item.times


@pytest.mark.parametrize(
    ("cells", "first_two"),
    [
        (["2027-03-15T10:00:00Z"], ["03-15 18:00"]),
        (["15-Mar-27"], ["03-15 09:00"]),
        (["3月15日 14:00"], ["03-15 14:00"]),
        (["Dec 20"], ["12-20 09:00"]),
        (["ev mon, fri at 20:00"], ["03-12 20:00", "03-15 20:00"]),
        (["every 2, 15"], ["03-15 09:00", "04-02 09:00"]),
        (["every last day"], ["03-31 09:00", "04-30 09:00"]),
        (["every friday at 4pm", "America/Denver"], ["03-13 07:00", "03-20 06:00"]),
        (["every friday", "America/Denver"], ["03-12 09:00", "03-19 09:00"]),
        (["Mar 12", "", "2027-03-20"], ["03-12 09:00", "03-20 09:00"]),
    ],
)
def test_todoists_dates(cells, first_two):
    assert rings(todoist_times(*cells), days=365)[:2] == first_two


@pytest.mark.parametrize(
    ("date", "day"), [("Mar 5", "03-05"), ("yesterday", "03-09"), ("today at 08:30", "03-10"), ("2026-12-01", "12-01")]
)
def test_a_date_that_has_gone_by_is_overdue(date, day):
    times = todoist_times(date)
    assert not times.triggers and f"{times.was_due:%m-%d}" == day


@pytest.mark.parametrize("date", ["jeden Montag", "cada lunes 9:00", "46461", "2027-02-30"])
def test_a_date_that_is_not_wholly_understood_is_not_guessed(date):
    times = todoist_times(date)
    assert not times.triggers and times.flaw is Why.DATE_UNREAD


@pytest.mark.parametrize(("date", "since_done"), [("every! 3 days", True), ("after 3 days", True), ("每3天", False)])
def test_a_repeat_may_count_from_done(date, since_done):
    (trigger,) = todoist_times(date).triggers
    assert (trigger.repeat.interval, trigger.repeat.since_done) == (3, since_done)


def test_ticktick():
    found = read("backup.csv", TICKTICK)
    assert outline(found) == {
        "交房租": ("家里", "03-12 08:00"),
        "Pack": ("家里", "03-11 17:30", "03-11 18:30"),
        "tent": ("Pack",),
        "Buy gas": ("Pack",),
        "Router\nit is behind the sofa": ("",),
    }
    assert left_out(found) == [Why.FINISHED] * 2


def test_google_tasks():
    found = read("Tasks.json", json.dumps(TASKS))
    assert outline(found) == {
        "Renew the permit": ("Errands", "03-12 09:00"),
        "Find the old one": ("Renew the permit",),
        "Swim": ("Errands", "03-11 18:00", "03-18 18:00"),
    }
    assert left_out(found) == [Why.FINISHED, Why.FINISHED, Why.UNREADABLE]


def test_todo_txt():
    found = read("todo.txt", TODO_TXT)
    assert outline(found) == {
        "Send the form": ("school", "03-11 09:00"),
        "Water the fern": ("todo", "03-12 09:00", "03-19 09:00"),
        "Oil the gate @garden": ("todo",),
    }
    assert left_out(found) == [Why.FINISHED]


def test_markdown():
    found = read("plans.md", MARKDOWN)
    assert outline(found) == {
        "Order the cake": ("Party", "03-12 09:00"),
        "pick a flavour": ("Order the cake",),
        "Sweep the yard": ("Party", "03-13 09:00", "03-20 09:00"),
        "Hall: The key is with Ida.": ("",),
    }
    assert left_out(found) == [Why.CANCELLED, Why.FINISHED]


def test_boxes_as_people_type_them():
    found = read("a.txt", "- [x] Sand\n-\xa0[\xa0]\xa0Paint\n\u3000\u3000-[]买刷子\n\n- [x](https://example.org)")
    assert outline(found) == {"Paint": ("a",), "买刷子": ("Paint",), "[x](https://example.org)": ("",)}


@pytest.mark.parametrize(
    "rows", ["TYPE,CONTENT,PRIORITY\ntask,Oil, water,2", "TYPE;CONTENT;PRIORITY;\ntask;Oil; water;2"]
)
def test_a_comma_that_is_not_in_quotes_stays_in_its_task(rows):
    assert list(items(read("a.csv", rows))) == ["Oil, water"]


def test_the_same_words_in_two_files_of_a_backup_are_two_tasks():
    task = "TYPE,CONTENT,INDENT\ntask,Review,1\ntask,Print it,2"
    home, print_home, work, print_work = read("backup.zip", zipped({"Home [1].csv": task, "Work [2].csv": task}))
    assert home.key != work.key and (print_home.parent, print_work.parent) == (home.key, work.key)


def saved_again(text, **form):
    csv.writer(out := io.StringIO(), **form).writerows(csv.reader(io.StringIO(text)))
    return out.getvalue()


@pytest.mark.parametrize("text", [TODOIST, TICKTICK], ids=["Todoist", "TickTick"])
@pytest.mark.parametrize(
    "save",
    [
        lambda text: saved_again(text, delimiter=";"),
        lambda text: saved_again(text, delimiter="\t", quoting=csv.QUOTE_ALL),
        lambda text: "sep=;\n" + saved_again(text, delimiter=";"),
        lambda text: f"My tasks,,\n\n{text}",
        lambda text: f"\ufeff{text}",
        lambda text: text.replace(",0,", ",0.00,").replace(",2,", ",2.00,"),
    ],
    ids=["semicolons", "tabs", "sep line", "title", "byte-order mark", "decimals"],
)
def test_a_table_reads_the_same_however_it_was_saved(text, save):
    assert read("a.csv", save(text)) == read("a.csv", text)


@pytest.mark.parametrize(
    ("name", "text"),
    [("todo.txt", TODO_TXT), ("a.md", f"---\ntags: x\n---\n{MARKDOWN}"), ("Tasks.json", json.dumps(TASKS, indent=1))],
)
def test_a_list_reads_the_same_from_windows(name, text):
    assert read(name, "\ufeff" + text.replace("\n", "\r\n")) == read(name, text)


@pytest.mark.parametrize(
    ("name", "content", "key"),
    [
        ("a.csv", "name,amount\nrent,100", "import_unknown_table"),
        ("a.csv", TODOIST.encode("utf-16"), "import_not_utf8"),
        ("a.csv", TODOIST.encode("gbk"), "import_not_utf8"),
        ("a.zip", zipped({"a.txt": "figs"})[:-30], "import_bad_zip"),
        ("a.zip", zipped({"a.docx": "figs"}), "import_unknown_kind"),
        ("a.xlsx", zipped({"a.txt": "figs"}), "import_unknown_kind"),
        ("a.html", "<p>figs</p>", "import_unknown_kind"),
        ("a.csv", "TYPE,CONTENT\n", "import_empty"),
    ],
    ids=["other columns", "UTF-16", "GBK", "zip cut off", "zip of others", "workbook", "page", "only a header"],
)
def test_a_refusal_names_its_cause(name, content, key):
    with pytest.raises(BadFile) as bad:
        read(name, content)
    assert bad.value.key == key
