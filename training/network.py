"""The encoder with its heads, as PyTorch trains it. understanding/builtin/tagger.py runs the same heads in NumPy."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional
from transformers import BertModel

from training.examples import Example
from understanding.builtin.tags import Act, Encoded, Flag, Role, encode, overlap
from understanding.text import Span

FROZEN_LAYERS = 4
LEVELS = 7  # a weight's change is stored as one of 15 steps: finer than the 8 bits in which it is run
KINDS = "embeddings.token_type_embeddings.weight"
ACTS, ROLES = list(Act), list(Role)


@dataclass(frozen=True)
class Case:
    example: Example
    encoded: Encoded
    roles: list[int]  # of each token of the message
    things: list[Span]  # in tokens


def case_of(example: Example, tokenizer: Tokenizer) -> Case | None:
    """None if a thing has no token of its own."""
    encoded = encode(tokenizer, example.text, example.memories)
    marks = [(at, role) for at, thing in enumerate(example.things) for role, words in thing.pieces for _ in words]
    owners, roles = [], []
    for start, end in encoded.offsets:
        within = marks[start:end] or [marks[min(start, len(marks) - 1)]]
        owners.append(within[-1][0])
        roles.append(ROLES.index(next((role for _, role in within if role is not Role.NONE), Role.NONE)))
    if set(owners) != set(range(len(example.things))):
        return None
    things = [(1 + owners.index(at), 1 + owners.index(at) + owners.count(at)) for at in range(len(example.things))]
    return Case(example, encoded, roles, things)


@dataclass(frozen=True)
class Scores:
    """Each head's logits, over the whole batch, beside what is right."""

    roles: tuple[Tensor, Tensor]
    starts: tuple[Tensor, Tensor]
    acts: tuple[Tensor, Tensor]
    flags: tuple[Tensor, Tensor]
    means: tuple[Tensor, Tensor]


def act_loss(logits: Tensor, allowed: Tensor) -> Tensor:
    return (logits.logsumexp(1) - logits.masked_fill(~allowed, -1e9).logsumexp(1)).sum()


def yes_no_loss(logits: Tensor, right: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, right.float(), reduction="sum")


def loss_of(scores: Scores) -> Tensor:
    roles = functional.cross_entropy(*scores.roles, reduction="sum")
    others = 1.5 * yes_no_loss(*scores.starts) + yes_no_loss(*scores.flags) + 1.3 * yes_no_loss(*scores.means)
    return act_loss(*scores.acts) + 0.35 * roles + others


class Network(nn.Module):
    def __init__(self, source: Path) -> None:
        super().__init__()
        # Dropout in the body would take a good part of a CPU's time, and the examples already vary.
        self.body = BertModel.from_pretrained(
            source, add_pooling_layer=False, hidden_dropout_prob=0.0, attention_probs_dropout_prob=0.0
        )
        width, embeddings = self.body.config.hidden_size, self.body.embeddings
        # Being a memory's token, and being on both sides, each add a fixed direction for the upper layers to read.
        memory, shared = torch.randn(2, width) * embeddings.word_embeddings.weight.std() * 0.4
        plain = embeddings.token_type_embeddings.weight[0].detach()
        kinds = torch.stack([plain, plain + memory, plain + shared, plain + memory + shared]).detach()
        embeddings.token_type_embeddings = nn.Embedding.from_pretrained(kinds)
        for part in (embeddings, *self.body.encoder.layer[:FROZEN_LAYERS]):
            part.requires_grad_(False)
        self._published = {name: each.detach().clone() for name, each in self._tuned()}
        sizes = {"roles": len(Role), "starts": 1, "acts": len(Act), "flags": len(Flag)}
        self.heads = nn.ModuleDict({name: nn.Linear(width, size) for name, size in sizes.items()})
        self.heads["means"] = nn.Linear(4 * width + 2, 1)
        for name in ("starts", "flags"):  # both are rare
            nn.init.constant_(self.heads[name].get_parameter("bias"), -4)
        self.dropout = nn.Dropout(0.1)

    def _tuned(self) -> list[tuple[str, nn.Parameter]]:
        return [(name, each) for name, each in self.body.named_parameters() if each.requires_grad]

    def forward(self, cases: Sequence[Case]) -> Scores:
        def padded(rows: list[list[int]]) -> Tensor:
            return nn.utils.rnn.pad_sequence(list(map(torch.tensor, rows)), batch_first=True)

        states = self.body(
            input_ids=padded([case.encoded.ids for case in cases]),
            token_type_ids=padded([case.encoded.kinds for case in cases]),
            attention_mask=padded([[1] * len(case.encoded.ids) for case in cases]),
        ).last_hidden_state
        rows: dict[str, list[tuple[Tensor, list[object]]]] = {name: [] for name in self.heads}
        for case, state in zip(cases, self.dropout(states).unbind(), strict=True):
            tokens, starts = state[1 : 1 + len(case.roles)], {start for start, _ in case.things[1:]}
            rows["starts"].append((tokens, [[at in starts] for at in range(1, 1 + len(tokens))]))
            if case.example.is_marked:
                rows["roles"].append((tokens, list(case.roles)))
            memories = [state[start:end].mean(0, keepdim=True) for start, end in case.encoded.memories]
            for thing, (start, end) in zip(case.example.things, case.things, strict=True):
                said = state[start:end].mean(0, keepdim=True)
                rows["acts"].append((said, [[act in thing.acts for act in Act]]))
                if case.example.is_marked:
                    rows["flags"].append((said, [[flag in thing.flags for flag in Flag]]))
                for at, held in enumerate(memories):
                    words = torch.tensor([overlap(thing.text, case.example.memories[at][1])])
                    pair = torch.cat([said, held, said * held, (said - held).abs(), words], 1)
                    rows["means"].append((pair, [[at in thing.means]]))
        return Scores(**{name: self._scored(name, each) for name, each in rows.items()})

    def _scored(self, name: str, rows: list[tuple[Tensor, list[object]]]) -> tuple[Tensor, Tensor]:
        head = self.heads[name]
        if not rows:
            return torch.zeros(0, head.out_features), torch.zeros(
                (0,) if name == "roles" else (0, head.out_features)
            ).long()
        return head(torch.cat([inputs for inputs, _ in rows])), torch.tensor(
            [each for _, right in rows for each in right]
        )

    def save(self, path: Path) -> None:
        """Only what was trained: the heads, and how far each weight has moved from the publisher's."""
        arrays = {f"head.{name}": each.numpy() for name, each in self.heads.state_dict().items()}
        arrays[f"whole.{KINDS}"] = self.body.state_dict()[KINDS].numpy()
        for name, weight in self._tuned():
            moved = (weight.detach() - self._published[name]).numpy()
            step = np.abs(moved).max(axis=-1, keepdims=True) / (LEVELS if moved.ndim > 1 else 127) + 1e-12
            arrays |= {f"steps.{name}": np.rint(moved / step).astype(np.int8), f"step.{name}": step}
        np.savez_compressed(path, **arrays)
