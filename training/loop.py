"""The training loop of a MiniLM encoder with heads."""

import time
from collections.abc import Callable, Iterator, Sequence, Sized
from random import Random
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

T = TypeVar("T", bound=Sized)

BATCH_TOKENS = 900
HEAD_RATE = 1.5e-3
WARM_UP = 0.05


def train(network: Any, epoch_of: Callable[[Random], list[T]], epochs: int, encoder_rate: float) -> None:
    """AdamW on `network.loss(batch)`, with a rate that warms up and then falls to nothing."""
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
            for group, rate in zip(optimizer.param_groups, (encoder_rate, HEAD_RATE), strict=True):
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


def padded(rows: Sequence[Any], value: float) -> Tensor:
    """Lengths are rounded up, since the CPU's kernels are compiled and cached for each shape."""
    first = np.asarray(rows[0])
    filled = np.full((len(rows), -(-max(map(len, rows)) // 4) * 4, *first.shape[1:]), value, first.dtype)
    for number, row in enumerate(rows):
        filled[number, : len(row)] = row
    return torch.from_numpy(filled)


def _batches(examples: list[T], random: Random) -> Iterator[list[T]]:
    """Examples of about one length go together, so that little is padding."""
    batch: list[T] = []
    for each in sorted(examples, key=lambda each: len(each) + 4 * random.random()):
        batch.append(each)
        if len(batch) * len(each) >= BATCH_TOKENS:
            yield batch
            batch = []
    if batch:
        yield batch
