"""Photographs notices, tickets and cards, reads them with OCR and the built-in rules, and scores the proposals.

    uv run python -m benchmarks.pictures FILES
    uv run python -m benchmarks.pictures --speed FILE

A case is a line of JSON: id, kind, now, zone, rows, expect [{day, time, about}] and optional [{day, time}]. It is
right when all that is expected is proposed, with one of its `about` words in the label, and nothing else but what
is optional.
"""

import asyncio
import io
import json
import os
from collections import defaultdict
from contextlib import AsyncExitStack
from datetime import datetime
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

import click
from PIL import Image, ImageOps

from benchmarks.rendering import photo
from domain.habits import Habits
from understanding.documents.finding import Entry, entries_in
from understanding.documents.scanner import Scan, Scanner
from understanding.text import fold
from understanding.when.zones import country_of

Case = dict[str, Any]
CAMERA, TIMED = (4032, 3024), 4


def cases_in(path: Path) -> list[Case]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines() if line.strip()]


def proposed(case: Case, scan: Scan) -> list[Entry]:
    now = datetime.fromisoformat(case["now"]).replace(tzinfo=None)
    return entries_in(scan.text, scan.headings, now, day_first=Habits().puts_day_first(country_of(case["zone"])))


def _squeezed(text: str) -> str:
    return "".join(fold(text).split())


def _is_at(entry: Entry, wanted: Case) -> bool:
    return (entry.day and entry.day.isoformat(), entry.at and f"{entry.at:%H:%M}") == (wanted["day"], wanted["time"])


def is_right(case: Case, entries: list[Entry]) -> bool:
    def is_proposed(wanted: Case) -> bool:
        labels = [_squeezed(each.label) for each in entries if _is_at(each, wanted)]
        return any(_squeezed(word) in label for word in wanted["about"] for label in labels)

    allowed = [*case["expect"], *case.get("optional", ())]
    return all(map(is_proposed, case["expect"])) and all(any(_is_at(one, each) for each in allowed) for one in entries)


async def _score(paths: tuple[Path, ...], *, failures: bool) -> None:
    seconds = []
    async with AsyncExitStack() as stack:
        stack.push_async_callback((scanner := Scanner(has_ocr=True)).close)
        for path in paths:
            marks = defaultdict[str, list[bool]](list)
            for case in cases_in(path):
                picture, began = photo(case["rows"], seed=case["id"]), perf_counter()
                entries = proposed(case, scan := await scanner.read(picture))
                seconds.append(perf_counter() - began)
                marks[case["kind"]].append(right := is_right(case, entries))
                if failures and not right:
                    click.echo("\n".join(map(str, [case["id"], scan.text, case["expect"], *entries, ""])))
            whole = [mark for each in marks.values() for mark in each]
            click.echo(f"{path}: {sum(whole)} of {len(whole)} ({sum(whole) / len(whole):.0%})")
            for kind, each in sorted(marks.items()):
                click.echo(f"  {kind}: {sum(each)} of {len(each)}")
    click.echo(f"Seconds a picture: median {median(seconds):.1f}, longest {max(seconds):.1f}")


def _as_a_camera_took_it(case: Case) -> bytes:
    sheet = Image.open(io.BytesIO(photo(case["rows"], seed=case["id"], longest_side=CAMERA[1])))
    ImageOps.pad(sheet, CAMERA, color=sheet.getpixel((0, 0))).save(packed := io.BytesIO(), "JPEG", quality=92)
    return packed.getvalue()


async def _time(paths: tuple[Path, ...]) -> None:
    """Cold is with the start of the OCR process, as after it was let go."""
    cold, warm, right = list[float](), list[float](), 0
    for case in [case for path in paths for case in cases_in(path)[:TIMED]]:
        picture, scanner = _as_a_camera_took_it(case), Scanner(has_ocr=True)
        try:
            for seconds in (cold, warm):
                began = perf_counter()
                entries = proposed(case, await scanner.read(picture))
                seconds.append(perf_counter() - began)
        finally:
            await scanner.close()
        right += is_right(case, entries)
    click.echo(f"{len(cold)} photos of {CAMERA[0]}x{CAMERA[1]}, {right} right, at a load of {os.getloadavg()[0]:.1f}")
    for name, seconds in (("Cold", cold), ("Warm", warm)):
        click.echo(f"{name}: median {median(seconds):.1f} s, longest {max(seconds):.1f} s")


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--failures", is_flag=True, help="Show each wrong case. Not for files that are held out.")
@click.option("--speed", is_flag=True, help="Time the first cases of each file as full-size photos.")
def main(files: tuple[Path, ...], *, failures: bool, speed: bool) -> None:
    asyncio.run(_time(files) if speed else _score(files, failures=failures))


if __name__ == "__main__":
    main()
