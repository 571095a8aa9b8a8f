"""The edges between a user's events."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from personagraph.graph.entities import EntityIndex
from personagraph.graph.history import Entry
from personagraph.records.stored import Vectors

BLOCK_ROWS = 1024
GROUP_WEIGHT = 0.5


def turn_links(history: Sequence[Entry]) -> sparse.csr_array:
    """1 at [turn, the turn before it]."""
    row_of = {entry.event.id: row for row, entry in enumerate(history)}
    before = (row_of.get(entry.stored.previous or "") for entry in history)
    pairs = np.array([pair for pair in enumerate(before) if pair[1] is not None], int).reshape(-1, 2)
    return sparse.csr_array((np.ones(len(pairs), np.float32), pairs.T), shape=(len(history),) * 2)


def session_links(history: Sequence[Entry]) -> sparse.csr_array:
    """1 at [session, event]. Events with no session form one a day."""
    events = (entry.event for entry in history)
    keys = [
        repr(event.session) if event.session else f"{event.time:%F}" if event.time else "" for event in events
    ]
    return membership(np.unique(keys, return_inverse=True)[1])


def walk_matrix(entities: EntityIndex, turns: sparse.csr_array, groups: sparse.csr_array) -> sparse.csr_array:
    """One step of a random walk over events, entities and groups of events: [to, from].

    Hubs are damped: a common entity draws less, and so does a large session or community.
    """
    mentions = entities.links.multiply(entities.rarity * (entities.counts > 1))
    belongs = groups.multiply(GROUP_WEIGHT / np.sqrt(np.maximum(groups.sum(axis=1), 1))[:, np.newaxis]).T
    edges = sparse.block_array(
        [[turns + turns.T, mentions, belongs], [mentions.T, None, None], [belongs.T, None, None]],
        format="csr",
    )
    return sparse.csr_array(edges.multiply(1 / np.maximum(edges.sum(axis=0), 1)), dtype=np.float32)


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
