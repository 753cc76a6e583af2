"""Scores a folder of labelled messages through the code of `kept parse`.

    uv run --group bench python -m benchmarks.understanding DATA_FOLDER

It uses the reader that the settings name, so set KEPT_LLM_MODEL to score a model. docs/figures.md gives the formats.
"""

import asyncio
import json
import time
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from statistics import quantiles
from typing import Any

import click

from bot import parse, settings
from bot.wiring import models_for
from understanding.interpreter import Interpreter
from understanding.situation import Situation
from understanding.text import in_script

Case = dict[str, Any]
SAID_AT = "2027-03-10T10:00:00"
ZONE = "Asia/Shanghai"
WALLS = ("1", "12 ", "1:1", "tomorrow ", "at 3 ", "every ", "明天", "三点", "一", "每周一", "下午三点，")


def situation(case: Case) -> Situation:
    return parse.situation_of(parse.Line(text=case["text"], now=case.get("now", SAID_AT)), ZONE)


def by_kept(case: Case) -> str | None:
    return parse.time_as_json(situation(case))["next"]


def by_dateparser(case: Case) -> str | None:
    from dateparser import parse as whole
    from dateparser.search import search_dates

    options = {"RELATIVE_BASE": datetime.fromisoformat(case["now"]), "PREFER_DATES_FROM": "future"}
    found = whole(case["text"], languages=["en", "zh"], settings=options)
    found = found or next((moment for _, moment in search_dates(case["text"], ["en", "zh"], options) or ()), None)
    return found.isoformat() if found else None


def by_jionlp(case: Case) -> str | None:
    import jionlp

    text, now = in_script(case["text"], traditional=False), datetime.fromisoformat(case["now"])
    try:
        found = jionlp.parse_time(text, time_base=now)["time"]
    except Exception:  # it raises whatever went wrong inside
        return None
    found = (found.get("point") or {}).get("time") if isinstance(found, dict) else found
    return found[0].replace(" ", "T") if isinstance(found, list) and isinstance(found[0], str) else None


def time_is_right(case: Case, finder: Callable[[Case], str | None]) -> bool:
    found = finder(case)
    return found[: 10 if case["grain"] == "day" else 16] in case["accept"] if found else not case["accept"]


def act_is_right(case: Case, result: Case) -> bool:
    accepted = {"cancel": ("cancel", "done"), "other": ("none", "query")}
    return result["act"] in accepted.get(case["act"], (case["act"],))


def calendar_act_is_right(case: Case, result: Case) -> bool:
    return case["act"] == {"done": "cancel", "snooze": "revise"}.get(result["act"], result["act"])


def label_is_clean(case: Case, result: Case) -> bool:
    """One memory, whose text holds the subject and at most four other words."""
    texts, subject = [memory["text"].lower() for memory in result["memories"]], case["subject"].lower()
    return len(texts) == 1 and subject in texts[0] and len(texts[0].split()) - len(subject.split()) <= 4


def message_is_right(case: Case, result: Case) -> bool:
    def fits(wanted: Case, got: Case) -> bool:
        kinds = {trigger["kind"] for trigger in got["triggers"] if not trigger.get("implied")}
        return wanted["type"] == got["type"] and (wanted["trigger"] in kinds or wanted["trigger"] == "none")

    wanted, got = case["memories"], result["memories"]
    same_types = sorted(each["type"] for each in wanted) == sorted(each["type"] for each in got)
    return case["act"] == result["act"] and same_types and all(any(fits(w, g) for g in got) for w in wanted)


def labelled_times(case: Case, result: Case) -> list[bool]:
    got = [trigger.get("next") or "" for memory in result["memories"] for trigger in memory["triggers"]]
    wanted = filter(None, (memory.get("at") or memory.get("on") for memory in case["memories"]))
    return [any(moment.startswith(label) for moment in got) for label in wanted]


def report(name: str, scores: list[bool], also: str = "") -> None:
    print(f"{name:32} {sum(scores) / max(1, len(scores)):6.1%} of {len(scores):<5}{also}")


def score_times(name: str, cases: list[Case], peers: bool) -> None:
    finders = {"dateparser": by_dateparser} | ({"jionlp": by_jionlp} if "zh" in name else {}) if peers else {}
    shares = {peer: sum(time_is_right(case, finder) for case in cases) / len(cases) for peer, finder in finders.items()}
    also = "".join(f"  {peer} {share:.1%}" for peer, share in shares.items())
    report(name, [time_is_right(case, by_kept) for case in cases], also)


async def timed(interpreter: Interpreter, case: Case) -> tuple[Case, float]:
    start = time.perf_counter()
    return await parse.as_json(interpreter, situation(case)), (time.perf_counter() - start) * 1000


async def run(paths: list[Path], held_out: bool, peers: bool) -> None:
    async with models_for(settings.load()) as models:
        await models.load(speech=False)
        durations = []
        for path in paths:
            cases = [json.loads(line) for line in path.read_text("utf-8").splitlines() if line.strip()]
            cases = cases[2::3] if held_out else cases
            if path.stem.startswith("time"):
                score_times(path.stem, cases, peers)
                continue
            results, spent = zip(*[await timed(models.interpreter, case) for case in cases], strict=True)
            durations += spent
            is_right = {"intent": act_is_right, "calendar": calendar_act_is_right}.get(
                path.stem.partition("_")[0], message_is_right
            )
            report(path.stem, list(map(is_right, cases, results)))
            if is_right is message_is_right:
                report(f"{path.stem}: the time", [each for row in map(labelled_times, cases, results) for each in row])
            elif is_right is calendar_act_is_right:
                named = [pair for pair in zip(cases, results, strict=True) if pair[0].get("subject")]
                report(f"{path.stem}: a clean label", [label_is_clean(*pair) for pair in named])
        if len(durations) > 1:
            cuts = quantiles(durations, n=100)
            print(f"one message: p50 {cuts[49]:.1f} ms, p99 {cuts[98]:.1f} ms, slowest {max(durations):.1f} ms")
        if models.interpreter.llm is None:
            walls = [{"text": (word * 4096)[:length]} for word in WALLS for length in (250, 1000, 4096)]
            slowest = max([(await timed(models.interpreter, wall))[1] for wall in walls])
            print(f"up to 4,096 characters of digits or time words: slowest {slowest:.0f} ms")


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--held-out", is_flag=True, help="Only every third line.")
@click.option("--peers/--no-peers", default=True, help="Also score dateparser and jionlp.")
def main(folder: Path, held_out: bool, peers: bool) -> None:
    paths = [
        path for kind in ("time", "intent", "calendar", "messages") for path in sorted(folder.glob(f"{kind}*.jsonl"))
    ]
    asyncio.run(run(paths, held_out, peers))


if __name__ == "__main__":
    main()
