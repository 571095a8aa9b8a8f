"""The reader's network and its training loop."""

import time
from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModel

from personagraph.models.reader.windows import FLAGS, RELATIONS
from training.targets import IGNORED, Targets

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
POINTER_WIDTH = 64
MIDDLE_LAYER = 4
BATCH_TOKENS = 900
ENCODER_RATE = 2e-4
HEAD_RATE = 1.5e-3
WARM_UP = 0.05
# The loss on attributes, against that on relations. Both are sums over tokens.
FLAG_WEIGHTS = (0.7, 1.0, 0.3, 0.3, 0.3, 0.08)
OWNER_WEIGHT = 0.5


class Network(nn.Module):
    """MiniLM with three heads on each token: its relation, its flags, and a pointer to its owner."""

    def __init__(self) -> None:
        super().__init__()
        self.encoder = AutoModel.from_pretrained(
            ENCODER, add_pooling_layer=False, attention_probs_dropout_prob=0.0, attn_implementation="eager"
        )
        self.encoder.embeddings.word_embeddings.requires_grad_(False)  # unseen words keep their meaning
        self.widths = [len(RELATIONS), len(FLAGS), POINTER_WIDTH, POINTER_WIDTH]
        self.heads = nn.Linear(self.encoder.config.hidden_size, sum(self.widths))

    def logits(self, ids: Tensor, segments: Tensor, mask: Tensor | None = None) -> tuple[Tensor, ...]:
        """The three heads' logits, and each token's state in a middle layer and in the last."""
        layers = self.encoder(ids, mask, segments, output_hidden_states=True).hidden_states
        relations, flags, queries, keys = self.heads(layers[-1]).split(self.widths, dim=-1)
        owners = queries @ keys.transpose(1, 2) / POINTER_WIDTH**0.5
        return relations, flags, owners, torch.cat([layers[MIDDLE_LAYER], layers[-1]], dim=-1)

    def forward(self, ids: Tensor, segments: Tensor) -> tuple[Tensor, ...]:
        relations, flags, owners, hidden = self.logits(ids, segments)
        return relations.softmax(-1), flags.sigmoid(), owners.softmax(-1), hidden

    def loss(self, batch: Sequence[Targets]) -> Tensor:
        ids, segments = (
            _padded([t.window.ids for t in batch], 0),
            _padded([t.window.segments for t in batch], 0),
        )
        mask, allowed = ids > 0, _padded([t.relations for t in batch], True)
        relations, flags, owners, _ = self.logits(ids, segments, mask)
        relation_loss = -relations.log_softmax(-1).masked_fill(~allowed, -1e4).logsumexp(-1).sum()
        truth = _padded([t.flags for t in batch], IGNORED)
        weights = (truth != IGNORED) * torch.tensor(FLAG_WEIGHTS)
        flag_loss = functional.binary_cross_entropy_with_logits(
            flags, truth.clamp(min=0), weights, reduction="sum"
        )
        pointers = owners.masked_fill(~mask[:, None], -1e4).transpose(1, 2)
        pointed = _padded([t.owners for t in batch], IGNORED)
        owner_loss = functional.cross_entropy(pointers, pointed, ignore_index=IGNORED, reduction="sum")
        return (relation_loss + flag_loss + OWNER_WEIGHT * owner_loss) / BATCH_TOKENS


def train(network: Network, epoch_of: Callable[[Random], list[Targets]], epochs: int) -> None:
    """AdamW, with a rate that warms up and then falls to nothing."""
    random = Random(0)
    encoder = [weights for weights in network.encoder.parameters() if weights.requires_grad]
    groups = [{"params": encoder}, {"params": list(network.heads.parameters())}]
    optimizer = torch.optim.AdamW(groups, weight_decay=0.05, fused=True)
    network.train()
    for epoch in range(epochs):
        start, batches, total = time.monotonic(), list(_batches(epoch_of(random), random)), 0.0
        random.shuffle(batches)
        for step, batch in enumerate(batches):
            done = (epoch + (step + 0.5) / len(batches)) / epochs
            for group, rate in zip(optimizer.param_groups, (ENCODER_RATE, HEAD_RATE), strict=True):
                group["lr"] = rate * min(done / WARM_UP, (1 - done) / (1 - WARM_UP))
            loss = network.loss(batch)
            loss.backward()
            nn.utils.clip_grad_norm_(encoder, 1.0)
            optimizer.step()
            optimizer.zero_grad()
            total += loss.item()
        print(
            f"Epoch {epoch + 1}: loss {total / len(batches):.4f}, {time.monotonic() - start:.0f} s",
            flush=True,
        )
    network.eval()


def _batches(windows: list[Targets], random: Random) -> Iterator[list[Targets]]:
    """Windows of about one length go together, so that little is padding."""
    batch: list[Targets] = []
    for each in sorted(windows, key=lambda each: len(each.window.ids) + 4 * random.random()):
        batch.append(each)
        if len(batch) * len(each.window.ids) >= BATCH_TOKENS:
            yield batch
            batch = []
    if batch:
        yield batch


def _padded(rows: Sequence[Any], value: float) -> Tensor:
    """Lengths are rounded up, since the CPU's kernels are compiled and cached for each shape."""
    first = np.asarray(rows[0])
    padded = np.full((len(rows), -(-max(map(len, rows)) // 4) * 4, *first.shape[1:]), value, first.dtype)
    for number, row in enumerate(rows):
        padded[number, : len(row)] = row
    return torch.from_numpy(padded)
