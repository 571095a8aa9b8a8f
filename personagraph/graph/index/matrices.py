"""Matrix helpers: an appendable matrix, nearest-neighbour graphs and sparse arithmetic."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from personagraph.records.stored import Vectors

BLOCK_ROWS = 1024
SPARE_CAPACITY = 0.25
MIN_SPARE_ROWS = 16


@dataclass(frozen=True, eq=False)
class GrowableMatrix:
    """An immutable matrix that is cheap to append to, because `rows` is the start of a larger buffer.

    The first call of `extended` takes over the buffer. A second call on the same matrix has to copy.
    """

    rows: np.ndarray = field(default_factory=lambda: np.empty((0, 0), np.float32))
    _unclaimed: list[np.ndarray] = field(default_factory=list)

    @classmethod
    def with_room(cls, rows: int, like: np.ndarray) -> "GrowableMatrix":
        """An empty matrix, which takes this many such rows and some more without a copy."""
        buffer = np.empty((int(rows * (1 + SPARE_CAPACITY)) + MIN_SPARE_ROWS, like.shape[1]), like.dtype)
        return cls(buffer[:0], [buffer])

    def extended(self, blocks: Sequence[np.ndarray]) -> "GrowableMatrix":
        if not blocks:
            return self
        start, end, buffer = len(self.rows), len(self.rows) + sum(map(len, blocks)), self.rows
        with suppress(IndexError):
            buffer = self._unclaimed.pop()  # atomic, so only one thread gets it
        if len(buffer) < end:
            buffer = self.with_room(end, blocks[0])._unclaimed[0]
            buffer[:start, : self.rows.shape[1]] = self.rows
        np.concatenate(blocks, out=buffer[start:end])
        return GrowableMatrix(buffer[:end], [buffer])


def nearest_links(points: Vectors | sparse.csr_array, count: int, floor: float) -> sparse.csr_array:
    """Edges from each point to its `count` nearest, weighted by how far the cosine is above `floor`."""
    size = points.shape[0]
    count = min(count, size - 1)
    if count < 1:
        return sparse.csr_array((size, size), dtype=np.float32)
    columns, weights = [], []
    for start in range(0, size, BLOCK_ROWS):
        block = points[start : start + BLOCK_ROWS] @ points.T
        block = block if isinstance(block, np.ndarray) else block.toarray()
        np.fill_diagonal(block[:, start:], -1)
        nearest = np.argpartition(-block, count - 1, axis=1)[:, :count]
        columns.append(nearest)
        weights.append(np.maximum(np.take_along_axis(block, nearest, axis=1) - floor, 0))
    pairs = (np.repeat(np.arange(size), count), np.concatenate(columns).ravel())
    links = sparse.csr_array((np.concatenate(weights).ravel(), pairs), shape=(size, size))
    links.eliminate_zeros()
    return links


def normalize_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    lengths = np.sqrt(matrix.multiply(matrix).sum(axis=1))
    return sparse.csr_array(matrix.multiply(1 / np.maximum(lengths, 1e-12)[:, np.newaxis]))


def membership(labels: np.ndarray) -> sparse.csr_array:
    """The indicator matrix of labels: 1 at [label, member]."""
    shape = (labels.max(initial=-1) + 1, len(labels))
    return sparse.csr_array((np.ones(len(labels), np.float32), (labels, np.arange(len(labels)))), shape=shape)
