"""Grouping events into a hierarchy of communities. A row of `paths` is an event's label at each level."""

import numpy as np
from scipy import sparse

from personagraph.graph.leiden import leiden
from personagraph.graph.links import membership, nearest_links, unit_rows
from personagraph.models.embedder import unit
from personagraph.records.stored import Vectors

LEVELS = 2
NEIGHBOURS = 10
# Unrelated texts have a cosine up to about this. Linking them would dissolve small interests.
UNRELATED = 0.2
ENTITY_WEIGHT = 0.3
TURN_WEIGHT = 0.3
SMALLEST_TO_SPLIT = 12
# Exact neighbours cost the square of this. A longer history is clustered on an even sample.
LARGEST_EXACT = 10_000


def cluster(vectors: Vectors, entities: sparse.csr_array, turns: sparse.csr_array) -> np.ndarray:
    """Leiden over three kinds of edge: similar meaning, shared rare entities, and next turn."""
    size = len(vectors)
    sample = np.linspace(0, size - 1, min(size, LARGEST_EXACT)).astype(int)
    edges = (
        nearest_links(vectors[sample], NEIGHBOURS, UNRELATED)
        + ENTITY_WEIGHT * nearest_links(unit_rows(entities[sample]), NEIGHBOURS, 0)
        + TURN_WEIGHT * turns[sample][:, sample]
    )
    paths = np.full((size, LEVELS), -1)
    paths[sample] = _hierarchy(sparse.csr_array(edges + edges.T))
    return join_nearest(paths, vectors)


def join_nearest(paths: np.ndarray, vectors: Vectors) -> np.ndarray:
    """Give each event with no path (-1) that of the narrowest community whose centre is nearest."""
    placed = paths[:, 0] >= 0
    if placed.all():
        return paths
    leaves, labels = np.unique(paths[placed], axis=0, return_inverse=True)
    centres = unit(membership(labels.ravel()) @ vectors[placed])
    joined = paths.copy()
    joined[~placed] = leaves[(vectors[~placed] @ centres.T).argmax(axis=1)]
    return joined


def _hierarchy(edges: sparse.csr_array) -> np.ndarray:
    top = leiden(edges)
    alone = np.bincount(top)[top] == 1
    top[alone] = top[alone][:1]  # events that link to nothing share one community
    inner = np.zeros_like(top)
    for label in np.flatnonzero(np.bincount(top[~alone]) >= SMALLEST_TO_SPLIT):
        members = np.flatnonzero(top == label)
        inner[members] = leiden(edges[members][:, members])
    return np.column_stack([top, inner])
