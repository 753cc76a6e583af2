"""Trains the built-in reader, and prints its scores on the examples that were held out."""

import time
from collections.abc import Sequence
from pathlib import Path
from random import Random
from zlib import crc32

import click
import torch
from tokenizers import Tokenizer

from training import examples, report, spelling
from training.examples import Example
from training.network import Case, Network, Scores, act_loss, case_of, loss_of, yes_no_loss
from training.variation import Varier
from understanding.builtin import tags
from understanding.embedding import DEFAULT_MODEL
from understanding.models.store import published

SEED = 0
BATCH = 20
BODY_RATE, HEAD_RATE = 4e-4, 5e-3
HELD_OUT = 25  # one example in so many is kept for calibration and the scores
UNMARKED_SHARE = 0.5  # of those examples in each pass, since they teach only two of the heads


def _cases(chosen: Sequence[Example], tokenizer: Tokenizer) -> list[Case]:
    return [case for example in chosen if (case := case_of(example, tokenizer))]


def _batches(cases: list[Case], dice: Random) -> list[list[Case]]:
    """Of nearly one length each, so that little time goes on padding."""
    cases = sorted(cases, key=lambda case: len(case.encoded.ids) + dice.uniform(-1.5, 1.5))
    batches = [cases[start : start + BATCH] for start in range(0, len(cases), BATCH)]
    dice.shuffle(batches)
    return batches


def _judge(network: Network, cases: list[Case]) -> Scores:
    network.eval()
    with torch.no_grad():
        parts = [vars(network(batch)) for batch in _batches(cases, Random(SEED))]
    network.train()
    return Scores(
        **{name: tuple(torch.cat([part[name][side] for part in parts]) for side in (0, 1)) for name in parts[0]}
    )


def _summary(scores: Scores) -> str:
    def f1(logits: torch.Tensor, right: torch.Tensor) -> float:
        return float(2 * ((logits > 0) & right.bool()).sum() / ((logits > 0).sum() + right.sum()))

    acts, allowed = scores.acts
    shares = {
        "acts": float(allowed.gather(1, acts.argmax(1, keepdim=True)).float().mean()),
        "word roles": float((scores.roles[0].argmax(1) == scores.roles[1]).float().mean()),
        "memory meant (F1)": f1(*scores.means),
        "where a thing begins (F1)": f1(*scores.starts),
        "flags (F1)": f1(*scores.flags),
    }
    return ", ".join(f"{name} {share:.1%}" for name, share in shares.items())


def _calibrate(network: Network, scores: Scores) -> None:
    """Temperature scaling: after it, a chance of 0.9 is right about nine times in ten."""
    for name, loss in (("acts", act_loss), ("means", yes_no_loss)):
        logits, right = getattr(scores, name)
        losses = {tenths / 10: float(loss(logits / (tenths / 10), right)) for tenths in range(7, 40)}
        temperature = min(losses, key=losses.__getitem__)
        for parameter in network.heads[name].parameters():
            parameter.data /= temperature
        print(f"{name}: temperature {temperature}")


@click.command(help=__doc__)
@click.option("--passes", default=4, show_default=True, help="Times through the examples.")
def main(passes: int) -> None:
    began, dice, source = time.monotonic(), Random(SEED), published(DEFAULT_MODEL)
    torch.manual_seed(SEED)
    tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))
    tokenizer.no_padding()
    everything = examples.everything()
    taught = [each for each in everything if crc32(each.text.encode()) % HELD_OUT]
    unseen = [each for each in everything if not crc32(each.text.encode()) % HELD_OUT]
    held_out = _cases(unseen, tokenizer)
    varier, network = Varier(taught, dice), Network(source)
    rounds = [
        _batches(
            _cases([varier.vary(e) for e in taught if e.is_marked or dice.random() < UNMARKED_SHARE], tokenizer), dice
        )
        for _ in range(passes)
    ]
    steps = sum(map(len, rounds))
    print(f"{len(taught)} examples to learn from, {len(held_out)} held out, {steps} steps", flush=True)
    body = [each for each in network.body.parameters() if each.requires_grad]
    groups = [{"params": body, "lr": BODY_RATE}, {"params": network.heads.parameters(), "lr": HEAD_RATE}]
    optimizer = torch.optim.AdamW(groups, weight_decay=0.01, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: min((step + 1) / 100, 1 - step / steps))
    for number, batches in enumerate(rounds, 1):
        for batch in batches:
            (loss_of(network(batch)) / BATCH).backward()
            torch.nn.utils.clip_grad_norm_([*body, *network.heads.parameters()], 2.0)
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
        scores = _judge(network, held_out)
        print(f"pass {number}, {(time.monotonic() - began) / 60:.0f} min: {_summary(scores)}", flush=True)
    _calibrate(network, scores)
    network.save(path := Path(tags.__file__).with_name(tags.WEIGHTS_FILE))
    print(f"Wrote {path.name}, {path.stat().st_size / 1e6:.1f} MB")
    spelling.train(taught, SEED)
    print(*report.lines(unseen), f"{(time.monotonic() - began) / 60:.0f} min in all", sep="\n")


main()
