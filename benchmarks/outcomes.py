"""Scores dialogues by their outcome: did the right thing ring at the right time, and did a question bring it back?

    uv run python -m benchmarks.outcomes [--show] FILE...

Each dialogue goes through the real pipeline on a virtual clock, with the reader that the settings name, so set
KEPT_LLM_MODEL to compare models. docs/figures.md gives the format.
"""

import asyncio
import json
import re
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zoneinfo import ZoneInfo

import click
import networkx

from bot import settings
from bot.channels.replay import ReplayChannel
from bot.replay import Output, Player
from bot.script import Line
from bot.wiring import Models, models_for
from handlers.inbound.entry import Access
from storage import users
from storage.database import Database, open_database

Case = dict[str, Any]
YEAR, ZONE = 2027, ZoneInfo("Asia/Shanghai")
OWNS_UP = {"dismiss", "instead"}  # the buttons under a question, and under an offer of another reading


def moment(time: str) -> datetime:
    return datetime.fromisoformat(f"{YEAR}-{time}").replace(tzinfo=ZONE)


async def play(case: Case, database: Database, models: Models) -> list[Output]:
    """All that Kept sends to one new user, who is erased afterwards so that their repeats ring no further."""
    channel, sent = ReplayChannel(Path()), []
    access = Access(default_zone=ZONE.key, open_platforms=frozenset({channel.name}))
    player = Player(database, models, access, channel, moment(case["say"][0][0]))
    for line, (time, text) in enumerate(case["say"]):
        sent += await player.run_until(moment(time))
        event = Line(at=moment(time).isoformat(), user=case["id"], id=str(line), text=text)
        sent += await player.take(channel.incoming(event))
    sent += await player.run_until(moment(case["until"]))
    identity = await users.identity(channel.name, case["id"])
    await database.transact(lambda: users.erase(identity.user_id))
    return [each for each in sent if not each["edit"]]


def _is_about(words: str, memory: Output, *, by_quote: bool = True) -> bool:
    return any(re.search(words, text, re.IGNORECASE) for text in (memory["text"], memory["quote"] * by_quote))


def _wrong_rings(wanted: list[Case], sent: list[Output]) -> Iterator[str]:
    """Each real ring may stand for one wanted ring. Those that are required are paired first."""
    rung = [(datetime.fromisoformat(e["at"]), memory) for e in sent if e["kind"] == "ping" for memory in e["memories"]]
    graph = networkx.Graph()
    for at, ring in enumerate(wanted):
        first, last = moment(ring.get("at") or ring["from"]), moment(ring.get("at") or ring["to"])
        for real, (time, memory) in enumerate(rung):
            if first <= time.replace(second=0) <= last and _is_about(ring["about"], memory):
                graph.add_edge(("wanted", at), ("real", real), weight=1 if ring.get("optional") else 1000)
    paired = {end for pair in networkx.max_weight_matching(graph) for end in pair}
    for at, ring in enumerate(wanted):
        if ("wanted", at) not in paired and not ring.get("optional"):
            yield f"missed {ring.get('at') or ring['from']} {ring['about']}"
    for real, (time, memory) in enumerate(rung):
        if ("real", real) not in paired:
            yield f"extra {time.astimezone(ZONE):%m-%d %H:%M} {memory['text']}"


def _is_answered(wanted: Case, sent: list[Output]) -> bool:
    shown = [memory for each in sent if each["cause"] == str(wanted["line"]) for memory in each["memories"]]
    tests = {
        "unknown": lambda is_unknown: not (is_unknown and shown),
        "has": lambda words: bool(shown) and _is_about(words, shown[0]),
        "any": lambda words: any(_is_about(words, each) for each in shown),
        "lacks": lambda words: not any(_is_about(words, each, by_quote=False) for each in shown),
    }
    return all(holds(wanted[key]) for key, holds in tests.items() if key in wanted)


def faults(case: Case, sent: list[Output]) -> list[str]:
    wrong = (each for each in case.get("answers", []) if not _is_answered(each, sent))
    return [*_wrong_rings(case["rings"], sent), *(f"answer {json.dumps(each, ensure_ascii=False)}" for each in wrong)]


def _transcript(case: Case, sent: list[Output]) -> Iterator[str]:
    for line, (time, text) in enumerate(case["say"]):
        yield f"    {time} {text}"
        for each in sent:
            if each["cause"] == str(line):
                yield f"      {each['kind']}: {each['text']!r} {[button['label'] for button in each['buttons']]}"


async def report(cases: list[Case], database: Database, models: Models, *, show: bool) -> AsyncIterator[str]:
    right, total, in_silence = Counter[str](), Counter[str](), 0
    for case in cases:
        sent = await play(case, database, models)
        found = faults(case, sent)
        total[case["kind"]] += 1
        right[case["kind"]] += not found
        in_silence += bool(found) and OWNS_UP.isdisjoint(button["action"] for e in sent for button in e["buttons"])
        if found and show:
            yield "\n".join([f"{case['id']}: {'; '.join(found[:3])}", *_transcript(case, sent)])
    yield ", ".join(f"{kind} {right[kind]}/{total[kind]}" for kind in total)
    yield (
        f"{right.total() / len(cases):.1%} of {len(cases)} wholly right;"
        f" {in_silence / len(cases):.1%} wrong with no question or offer"
    )


def read(path: Path) -> list[Case]:
    return [json.loads(line) for line in path.read_text("utf-8-sig").split("\n") if line.strip()]


async def run(files: dict[Path, list[Case]], *, show: bool) -> None:
    async with models_for(settings.load()) as models:
        await models.load(speech=False)
        for path, cases in files.items():
            print(path.name)
            with TemporaryDirectory() as folder:
                async with open_database(f"sqlite://{folder}/kept.db") as database:
                    async for lines in report(cases, database, models, show=show):
                        print(lines, flush=True)


@click.command(help=__doc__)
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--show", is_flag=True, help="Print each dialogue that went wrong.")
def main(paths: tuple[Path, ...], show: bool) -> None:
    asyncio.run(run({path: read(path) for path in paths}, show=show))


if __name__ == "__main__":
    main()
