"""Sparse matrices of links."""

import numpy as np
from scipy import sparse

from personagraph.records.stored import Vectors

BLOCK_ROWS = 1024


def nearest_links(points: Vectors | sparse.csr_array, count: int, floor: float) -> sparse.csr_array:
    """From each point to its `count` most similar others, weighted by how far the cosine is above `floor`."""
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


def unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    lengths = np.sqrt(matrix.multiply(matrix).sum(axis=1))
    return sparse.csr_array(matrix.multiply(1 / np.maximum(lengths, 1e-12)[:, np.newaxis]))


def membership(labels: np.ndarray) -> sparse.csr_array:
    """1 at [label, member]."""
    shape = (labels.max(initial=-1) + 1, len(labels))
    return sparse.csr_array((np.ones(len(labels), np.float32), (labels, np.arange(len(labels)))), shape=shape)
