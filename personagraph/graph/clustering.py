"""Grouping events into a hierarchy of communities. A row of `paths` is an event's label at each level."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from personagraph.graph.leiden import leiden
from personagraph.graph.links import membership, nearest_links, unit_rows
from personagraph.graph.names import topical_vectors
from personagraph.graph.placement import place
from personagraph.models.embedder import unit
from personagraph.records.stored import Vectors

if TYPE_CHECKING:
    from personagraph.graph.user_graph import UserGraph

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


def cluster(graph: UserGraph) -> np.ndarray:
    """Leiden over four kinds of edge: similar meaning, shared rare entities, shared rare words and turns."""
    size = len(graph.history)
    sample = np.linspace(0, size - 1, min(size, LARGEST_EXACT)).astype(int)
    entities = graph.entities.links.multiply(graph.entities.rarity).tocsr()
    shared = (
        ENTITY_WEIGHT * nearest_links(unit_rows(entities[sample]), NEIGHBOURS, 0)
        + TERM_WEIGHT * nearest_links(unit_rows(graph.keywords.matrix()[sample]), NEIGHBOURS, 0)
        + TURN_WEIGHT * graph.threads.turns[sample][:, sample]
    )
    vectors = topical_vectors(graph.vectors.events(), graph.names, entities)
    smooth = vectors[sample]
    for _ in range(SMOOTHINGS):
        smooth = unit(vectors[sample] + unit(_edges(smooth, shared, FLOOR_TO_SMOOTH) @ smooth))
    paths = np.full((size, LEVELS), -1)
    paths[sample] = _numbered(_hierarchy(_edges(smooth, shared, FLOOR_TO_LINK), smooth))
    return _numbered(place(paths, vectors).paths)


def _edges(vectors: Vectors, shared: sparse.csr_array, floor: float) -> sparse.csr_array:
    edges = nearest_links(vectors, NEIGHBOURS, floor) + shared
    return sparse.csr_array(edges + edges.T)


def _numbered(paths: np.ndarray) -> np.ndarray:
    """Each level's communities numbered from 0, the largest first."""
    levels = []
    for depth in range(LEVELS):
        _, first, labels, sizes = np.unique(paths[:, : depth + 1], True, True, True, axis=0)
        levels.append(np.argsort(np.lexsort((first, -sizes)))[labels.ravel()])
    return np.column_stack(levels)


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
