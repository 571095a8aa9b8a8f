"""Which community each event is in. An event added after clustering joins the nearest community."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from hashlib import blake2b

import numpy as np

from personagraph.graph.event_graph import EventGraph
from personagraph.graph.index.keywords import KeywordIndex
from personagraph.graph.index.matrices import membership
from personagraph.graph.index.vectors import VectorIndex
from personagraph.models.embedders import normalize
from personagraph.records.caching import cached_property
from personagraph.records.stored import Partition, Vectors

LEVELS = 2


@dataclass(frozen=True, eq=False)
class Placement:
    """A row of `paths` is an event's label at each level. `leaves` has the path of each narrowest community.

    Each level's `centres` come from the events that were clustered. Later events do not move them.
    """

    paths: np.ndarray
    leaves: np.ndarray
    centres: tuple[Vectors, ...]

    def extended(self, vectors: VectorIndex) -> "Placement":
        new = vectors.events(np.arange(len(self.paths), len(vectors.counts)))
        return replace(self, paths=np.concatenate([self.paths, self.nearest(new)]))

    def nearest(self, vectors: Vectors) -> np.ndarray:
        """For each vector, the path of the nearest leaf."""
        centres = self.centres[-1]
        width = min(vectors.shape[1], centres.shape[1])  # 0 for a history of numeric items
        return np.asarray(self.leaves[(vectors[:, :width] @ centres[:, :width].T).argmax(axis=1)])


@dataclass(frozen=True, eq=False)
class Level:
    """One level of the hierarchy. `labels` gives each event's community, and `centres` their mean vectors."""

    event_ids: Sequence[str]
    vectors: VectorIndex
    labels: np.ndarray
    centres: Vectors

    @cached_property
    def members(self) -> list[np.ndarray]:
        """The rows of each community's events."""
        rows = membership(self.labels)
        return np.split(rows.indices, rows.indptr[1:-1])

    @cached_property
    def ids(self) -> list[str]:
        """A community's id is a hash of its events' ids."""
        events = ("\n".join(map(self.event_ids.__getitem__, rows.tolist())) for rows in self.members)
        return [blake2b(ids.encode(), digest_size=6).hexdigest() for ids in events]

    @cached_property
    def typicality(self) -> np.ndarray:
        """Each event's cosine with its community's centre."""
        cosines = np.zeros(len(self.labels), np.float32)
        for rows, centre in zip(self.members, self.centres, strict=True):
            cosines[rows] = self.vectors.events(rows) @ centre
        return cosines


@dataclass(frozen=True, eq=False)
class CommunityIndex:
    """A partition applied to a graph. `keywords` indexes the title and summary of each top community."""

    partition: Partition
    placement: Placement
    levels: Sequence[Level]
    keywords: KeywordIndex


def index_communities(
    graph: EventGraph, partition: Partition, earlier: CommunityIndex | None
) -> CommunityIndex:
    """Apply a partition. If an `earlier` index has the same one, only the events since then are placed."""
    if earlier and earlier.partition is partition:
        placement, keywords = earlier.placement.extended(graph.vectors), earlier.keywords
    else:
        unplaced = (-1,) * LEVELS
        paths = np.array([partition.paths.get(id, unplaced) for id in graph.row_of])
        placement = place_events(paths, graph.vectors.events)
        texts = map(" ".join, zip(partition.titles, partition.summaries, strict=True))
        keywords = KeywordIndex().extended(texts)
    return CommunityIndex(partition, placement, build_levels(graph, placement), keywords)


def build_levels(graph: EventGraph, placement: Placement) -> list[Level]:
    levels = zip(placement.paths.T, placement.centres, strict=True)
    return [Level(graph.history.ids, graph.vectors, labels, centres) for labels, centres in levels]


def place_events(paths: np.ndarray, vectors_of: Callable[[np.ndarray], Vectors]) -> Placement:
    """Compute the centres, and give each event with no path (-1) that of the nearest leaf."""
    placed, new = np.flatnonzero(paths[:, 0] >= 0), np.flatnonzero(paths[:, 0] < 0)
    leaves = np.zeros((paths[:, -1].max() + 1, paths.shape[1]), int)
    leaves[paths[placed, -1]] = paths[placed]
    members = membership(paths[placed, -1])
    sums = np.array(
        [vectors_of(placed[rows]).sum(axis=0) for rows in np.split(members.indices, members.indptr[1:-1])]
    )
    placement = Placement(
        paths.copy(), leaves, tuple(normalize(membership(level) @ sums) for level in leaves.T)
    )
    placement.paths[new] = placement.nearest(vectors_of(new))
    return placement
