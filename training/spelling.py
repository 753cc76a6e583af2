"""Trains the linear model on the words themselves."""

from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from random import Random

import numpy as np
import torch

from training.examples import Example
from training.network import act_loss, yes_no_loss
from training.variation import Varier
from understanding.builtin import spelling
from understanding.builtin.tags import Act, Flag

PASSES, BATCH, RATE = 5, 64, 0.12
DROPPED = 0.25  # of the features, so that no single word carries an example


def _loss(table: torch.nn.EmbeddingBag, batch: Sequence[Example]) -> torch.Tensor:
    things = [(thing, example) for example in batch for thing in example.things]
    slots = [spelling.slots(thing.text, (state for state, _ in example.memories)) for thing, example in things]
    flat = torch.tensor([slot for each in slots for slot in each])
    kept = (torch.rand(len(flat)) > DROPPED) / (1 - DROPPED)
    scores = table(flat, torch.tensor([0, *accumulate(map(len, slots[:-1]))]), per_sample_weights=kept)
    acts = torch.tensor([[act in thing.acts for act in Act] for thing, _ in things])
    flags = torch.tensor([[flag in thing.flags for flag in Flag] for thing, _ in things])
    marked = torch.tensor([example.is_marked for _, example in things])
    return act_loss(scores[:, : len(Act)], acts) + yes_no_loss(scores[marked, len(Act) :], flags[marked])


def train(taught: Sequence[Example], seed: int) -> None:
    torch.manual_seed(seed)
    varier = Varier(taught, dice := Random(seed))
    zeros = torch.zeros(spelling.SLOTS, len(Act) + len(Flag))
    table = torch.nn.EmbeddingBag.from_pretrained(zeros, freeze=False, mode="sum", sparse=True)
    optimizer = torch.optim.Adagrad(table.parameters(), RATE, initial_accumulator_value=0.1)
    with torch.sparse.check_sparse_tensor_invariants(False):
        for _ in range(PASSES):
            varied = list(map(varier.vary, dice.sample(taught, len(taught))))
            for start in range(0, len(varied), BATCH):
                _loss(table, varied[start : start + BATCH]).backward()
                optimizer.step()
                optimizer.zero_grad()
    weights = np.rint(table.weight.detach().numpy() / spelling.STEP).clip(-127, 127).astype(np.int8)
    np.savez_compressed(Path(spelling.__file__).with_name(spelling.WEIGHTS_FILE), weights=weights)
