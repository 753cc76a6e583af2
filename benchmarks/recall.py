"""Scores search, answers and related thoughts through the real pipeline, beside BM25 and plain cosine.

    uv run --group bench python -m benchmarks.recall DATA_FOLDER

The folder holds recall.jsonl, notes.json or both. docs/figures.md gives the formats.
"""

import asyncio
import json
from collections import defaultdict
from pathlib import Path
from statistics import mean
from typing import Any

import click
import numpy as np

from benchmarks.measuring import report, scratch_chat
from bot import settings
from bot.wiring import Models, models_for
from domain.ranking import Index
from understanding.embedding import LocalEmbedder
from understanding.keywords import terms

Json = dict[str, Any]


def baselines(models: Models, texts: list[str], questions: list[str]) -> dict[str, np.ndarray]:
    """For each method, every question's score for every text."""
    index = Index()
    for text in texts:
        index.add(terms(text))
    scores = {"BM25": np.array([index.keyword_scores(terms(question)) for question in questions])}
    if isinstance(models.embedder, LocalEmbedder):
        scores["cosine"] = models.embedder.encode(questions) @ models.embedder.encode(texts).T
    return scores


async def score_conversations(models: Models, lines: list[str]) -> None:
    shares = defaultdict(list)
    for conversation in map(json.loads, lines):
        said = sorted(conversation["memories"], key=lambda each: each["said_at"])
        texts, questions = [each["text"] for each in said], conversation["questions"]
        text_of = {each["id"]: each["text"] for each in said}
        async with scratch_chat(models, said[0]["said_at"]) as (chat, _):
            for each in said:
                await chat.say(f"/remember {each['text']}", each["said_at"])
            found = {"Kept": [(await chat.say(f"/find {each['text']}")).texts for each in questions]}
        for name, scores in baselines(models, texts, [each["text"] for each in questions]).items():
            found[name] = [[texts[at] for at in np.argsort(-row)[:5]] for row in scores]
        for name, tops in found.items():
            for question, top in zip(questions, tops, strict=True):
                shares[name].append(mean(text_of[key].strip() in top for key in question["relevant"]))
    report(f"recall@5, {len(shares['Kept'])} questions", ", ".join(f"{k} {mean(v):.3f}" for k, v in shares.items()))


async def score_answers(models: Models, notes: Json, *, verbose: bool) -> None:
    text_of = {fact["id"]: fact["text"] for fact in notes["facts"]}
    texts, answerable = list(text_of.values()), [each for each in notes["questions"] if each["answer"]]
    right, unknown = [], []
    async with scratch_chat(models) as (chat, _):
        for text in texts:
            await chat.say(f"/remember {text}")
        for question in notes["questions"]:
            reply, wanted = await chat.say(question["text"]), text_of.get(question["answer"])
            (right if wanted else unknown).append(is_right := reply.texts[:1] == ([wanted] if wanted else []))
            if verbose and not is_right:
                print(f"  {question['text']} -> {reply.text!r}, not {wanted!r}")
    peers = {
        name: mean(texts[row.argmax()] == text_of[each["answer"]] for row, each in zip(rows, answerable, strict=True))
        for name, rows in baselines(models, texts, [each["text"] for each in answerable]).items()
    }
    also = "".join(f", {name} {share:.1%}" for name, share in peers.items())
    report(f"the right fact first, {len(right)} questions", f"Kept {mean(right):.1%}{also} (which always answer)")
    report(f'"not known", {len(unknown)} questions with no answer', f"{mean(unknown):.1%}")


async def score_thoughts(models: Models, notes: Json, *, verbose: bool) -> None:
    text_of = {thought["id"]: thought["text"] for thought in notes["thoughts"]}
    surfaced = related = both = 0
    async with scratch_chat(models) as (chat, _):
        for text in text_of.values():
            await chat.send(text=text)
        if verbose:
            print("".join(f"  {each.type}: {each.text}\n" for each in await chat.stored() if each.type != "THOUGHT"))
        for reminder in notes["reminders"]:
            text = reminder["text"]
            await chat.send(text=f"remind me in 1 hour to {text}" if text.isascii() else f"一小时后提醒我{text}")
            came = {each["quote"] for ping in await chat.wait(hours=2) for each in ping.related}
            wanted = {text_of[key] for key in reminder["related"]}
            surfaced, related, both = surfaced + len(came), related + len(wanted), both + len(came & wanted)
            if verbose and came != wanted:
                print(f"  {text} -> {came}, not {wanted}")
            await chat.wait(days=8)
    report("thoughts that surfaced and were related", f"{both} of {surfaced} ({both / max(1, surfaced):.1%})")
    report("related thoughts that surfaced", f"{both} of {related} ({both / max(1, related):.1%})")


async def run(conversations: list[str], notes: Json | None, *, verbose: bool) -> None:
    async with models_for(settings.load()) as models:
        await models.load(speech=False)
        if conversations:
            await score_conversations(models, conversations)
        if notes:
            await score_answers(models, notes, verbose=verbose)
            await score_thoughts(models, notes, verbose=verbose)


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--verbose", is_flag=True, help="Print each miss on the notes.")
def main(folder: Path, verbose: bool) -> None:
    conversations, notes = folder / "recall.jsonl", folder / "notes.json"
    loaded = json.loads(notes.read_text("utf-8")) if notes.exists() else None
    asyncio.run(
        run(conversations.read_text("utf-8").splitlines() if conversations.exists() else [], loaded, verbose=verbose)
    )


if __name__ == "__main__":
    main()
