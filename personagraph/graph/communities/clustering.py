"""Clustering events into two levels of communities. A row of `paths` is an event's label at each level."""

import random
import threading

import numpy as np
from scipy import sparse

from personagraph.graph.communities.index import LEVELS, build_levels, place_events
from personagraph.graph.communities.summaries import Knowledge, summarize
from personagraph.graph.descriptions import uncited
from personagraph.graph.entities.names import NameIndex, topical_vectors
from personagraph.graph.event_graph import EventGraph
from personagraph.graph.index.matrices import membership, nearest_links, normalize_rows
from personagraph.graph.topics import small_talk, topic_votes
from personagraph.models.embedders import normalize
from personagraph.models.topics import Classifier
from personagraph.records.stored import Partition, Vectors, Version

NEIGHBOURS = 12
# Smoothing moves the texts of a topic closer together, so the final links can demand a high cosine.
# Links between unrelated texts would dissolve small communities.
SMOOTHING_STEPS = 2
MIN_COSINE_TO_SMOOTH = 0.1
MIN_COSINE_TO_LINK = 0.5
ENTITY_WEIGHT = 0.5
TERM_WEIGHT = 0.7
TURN_WEIGHT = 0.5
TOPIC_WEIGHT = 0.2
MIN_SHARE_TO_JOIN = 0.45
RESOLUTION = 0.6
REFINEMENT_STEPS = 3
MIN_SIZE_TO_SPLIT = 12
# Exact nearest neighbours take quadratic time, so a longer history is clustered on an even sample.
MAX_SAMPLE = 10_000
LEIDEN_SEED = 0
LEIDEN_PASSES = 4

# igraph uses one random generator for the whole process.
_GENERATOR_LOCK = threading.Lock()


def find_partition(graph: EventGraph, names: NameIndex, knowledge: Knowledge, version: Version) -> Partition:
    """Cluster a history that is not empty, and summarize its top communities.

    Small talk is one community, the last. It plays no part in clustering, so it cannot move another event.
    """
    rows = np.flatnonzero(~small_talk(graph, knowledge.topics))
    clustered = cluster(graph, rows, names, knowledge.topics) if len(rows) else np.empty((0, LEVELS), int)
    paths = np.tile(clustered.max(axis=0, initial=-1) + 1, (len(graph.history), 1))
    paths[rows] = clustered
    levels = build_levels(graph, place_events(paths, graph.vectors.events))
    top = summarize(graph, levels, knowledge).values()
    by_event = dict(zip(graph.row_of, map(tuple, paths.tolist()), strict=True))
    summaries, topics = tuple(uncited(c.summary, c.events) for c in top), tuple(c.topic or "" for c in top)
    return Partition(version, by_event, tuple(c.title for c in top), summaries, topics)


def cluster(graph: EventGraph, rows: np.ndarray, names: NameIndex, topics: Classifier) -> np.ndarray:
    """Leiden over four kinds of edge: similar meaning, shared rare entities, shared rare words and turns."""
    sample = np.linspace(0, len(rows) - 1, min(len(rows), MAX_SAMPLE)).astype(int)
    entities, terms = _by_rarity(graph.entities.links[rows]), _by_rarity(graph.keywords.matrix()[rows])
    shared = (
        ENTITY_WEIGHT * nearest_links(normalize_rows(entities[sample]), NEIGHBOURS, 0)
        + TERM_WEIGHT * nearest_links(normalize_rows(terms[sample]), NEIGHBOURS, 0)
        + TURN_WEIGHT * graph.conversations.turns[rows[sample]][:, rows[sample]]
    )
    vectors = topical_vectors(events := graph.vectors.events(rows), names, entities)
    votes = topic_votes(events, topics)
    if votes.any():
        vectors = normalize(vectors + TOPIC_WEIGHT * votes @ _group_centres(topics))
    smooth = vectors[sample]
    for _ in range(SMOOTHING_STEPS):
        smooth = normalize(vectors[sample] + normalize(_edges(smooth, shared, MIN_COSINE_TO_SMOOTH) @ smooth))
    paths = np.full((len(rows), LEVELS), -1)
    paths[sample] = _renumber(_hierarchy(_edges(smooth, shared, MIN_COSINE_TO_LINK), smooth, votes[sample]))
    return _renumber(place_events(paths, vectors.__getitem__).paths)


def _by_rarity(matrix: sparse.csr_array) -> sparse.csr_array:
    """The columns weighted by their IDF among these rows."""
    counts = np.maximum(np.bincount(matrix.indices, minlength=matrix.shape[1]), 1)
    return sparse.csr_array(matrix.multiply(np.log((matrix.shape[0] + 1) / counts, dtype=np.float32)))


def _group_centres(topics: Classifier) -> Vectors:
    """For each topic, the centre of its group."""
    return normalize(np.equal.outer(topics.groups, topics.groups).astype(np.float32) @ topics.centres)


def leiden(weights: sparse.csr_array, resolution: float = 1.0) -> np.ndarray:
    """A label for each node of a symmetric graph, chosen to maximise modularity."""
    import igraph

    upper = sparse.triu(weights, k=1, format="csr").sorted_indices().tocoo()
    graph = igraph.Graph(n=weights.shape[0], edges=np.column_stack([upper.row, upper.col]).tolist())
    rounded = upper.data.round(4).tolist()
    with _GENERATOR_LOCK:
        igraph.set_random_number_generator(random.Random(LEIDEN_SEED))
        try:
            result = graph.community_leiden("modularity", rounded, resolution, n_iterations=LEIDEN_PASSES)
        finally:
            igraph.set_random_number_generator(random)
    return np.array(result.membership, int)


def _edges(vectors: Vectors, shared: sparse.csr_array, floor: float) -> sparse.csr_array:
    edges = nearest_links(vectors, NEIGHBOURS, floor) + shared
    return sparse.csr_array(edges + edges.T)


def _renumber(paths: np.ndarray) -> np.ndarray:
    """Number each level's communities from 0, the largest first."""
    levels = []
    for depth in range(LEVELS):
        _, first, labels, sizes = np.unique(
            paths[:, : depth + 1], return_index=True, return_inverse=True, return_counts=True, axis=0
        )
        levels.append(np.argsort(np.lexsort((first, -sizes)))[labels.ravel()])
    return np.column_stack(levels)


def _refine(labels: np.ndarray, vectors: Vectors) -> np.ndarray:
    """Move each event to the community whose centre is nearest."""
    for _ in range(REFINEMENT_STEPS if vectors.size else 0):
        centres = normalize(membership(labels) @ vectors)
        nearest = np.where(vectors.any(axis=1), (vectors @ centres.T).argmax(axis=1), labels)
        labels = np.unique(nearest, return_inverse=True)[1]
    return labels


def _joined_by_topic(labels: np.ndarray, votes: np.ndarray) -> np.ndarray:
    """Communities that are mostly about the same topic become one."""
    shares = membership(labels) @ votes / np.bincount(labels)[:, np.newaxis]
    own = np.arange(len(shares)) + votes.shape[1]
    joined = np.where(shares.max(axis=1) >= MIN_SHARE_TO_JOIN, shares.argmax(axis=1), own)
    return np.unique(joined[labels], return_inverse=True)[1]


def _hierarchy(edges: sparse.csr_array, vectors: Vectors, votes: np.ndarray) -> np.ndarray:
    """Each node's top community, and its community within that one."""
    top = _joined_by_topic(_refine(leiden(edges, RESOLUTION), vectors), votes)
    alone = np.bincount(top)[top] == 1
    top[alone] = top[alone][:1]  # events that link to nothing share one community
    inner = np.zeros_like(top)
    for label in np.flatnonzero(np.bincount(top[~alone]) >= MIN_SIZE_TO_SPLIT):
        members = np.flatnonzero(top == label)
        inner[members] = leiden(edges[members][:, members])
    return np.column_stack([top, inner])
