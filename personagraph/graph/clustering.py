"""Grouping events into a hierarchy of communities. A row of `paths` is an event's label at each level."""

import numpy as np
from scipy import sparse

from personagraph.graph.leiden import leiden
from personagraph.graph.links import membership, nearest_links, unit_rows
from personagraph.models.embedder import unit
from personagraph.records.stored import Vectors

LEVELS = 2
NEIGHBOURS = 12
# Smoothing draws a theme's texts together, so the cosine that links them can then be high.
# Linking unrelated texts would dissolve small interests.
SMOOTHINGS = 2
FLOOR_TO_SMOOTH = 0.1
FLOOR_TO_LINK = 0.5
ENTITY_WEIGHT = 0.5
TERM_WEIGHT = 0.7
TURN_WEIGHT = 0.5
RESOLUTION = 0.8
REFINEMENTS = 3
SMALLEST_TO_SPLIT = 12
# Exact neighbours cost the square of this. A longer history is clustered on an even sample.
LARGEST_EXACT = 10_000


def cluster(
    vectors: Vectors, entities: sparse.csr_array, terms: sparse.csr_array, turns: sparse.csr_array
) -> np.ndarray:
    """Leiden over four kinds of edge: similar meaning, shared rare entities, shared rare words and turns."""
    sample = np.linspace(0, len(vectors) - 1, min(len(vectors), LARGEST_EXACT)).astype(int)
    shared = (
        ENTITY_WEIGHT * nearest_links(unit_rows(entities[sample]), NEIGHBOURS, 0)
        + TERM_WEIGHT * nearest_links(unit_rows(terms[sample]), NEIGHBOURS, 0)
        + TURN_WEIGHT * turns[sample][:, sample]
    )
    smooth = vectors[sample]
    for _ in range(SMOOTHINGS):
        smooth = unit(vectors[sample] + unit(_edges(smooth, shared, FLOOR_TO_SMOOTH) @ smooth))
    paths = np.full((len(vectors), LEVELS), -1)
    paths[sample] = _hierarchy(_edges(smooth, shared, FLOOR_TO_LINK), smooth)
    return join_nearest(paths, vectors)


def _edges(vectors: Vectors, shared: sparse.csr_array, floor: float) -> sparse.csr_array:
    edges = nearest_links(vectors, NEIGHBOURS, floor) + shared
    return sparse.csr_array(edges + edges.T)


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


def _refined(labels: np.ndarray, vectors: Vectors) -> np.ndarray:
    """Move each event to the community whose centre is nearest."""
    for _ in range(REFINEMENTS if vectors.size else 0):
        centres = unit(membership(labels) @ vectors)
        nearest = np.where(vectors.any(axis=1), (vectors @ centres.T).argmax(axis=1), labels)
        labels = np.unique(nearest, return_inverse=True)[1]
    return labels


def _hierarchy(edges: sparse.csr_array, vectors: Vectors) -> np.ndarray:
    top = _refined(leiden(edges, RESOLUTION), vectors)
    alone = np.bincount(top)[top] == 1
    top[alone] = top[alone][:1]  # events that link to nothing share one community
    inner = np.zeros_like(top)
    for label in np.flatnonzero(np.bincount(top[~alone]) >= SMALLEST_TO_SPLIT):
        members = np.flatnonzero(top == label)
        inner[members] = leiden(edges[members][:, members])
    return np.column_stack([top, inner])
