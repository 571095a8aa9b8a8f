"""Which community each event is in. One that came after the communities were found joins the nearest."""

from dataclasses import dataclass, replace

import numpy as np

from personagraph.graph.links import membership
from personagraph.graph.vectors import VectorIndex
from personagraph.models.embedder import unit
from personagraph.records.stored import Vectors


@dataclass(frozen=True, eq=False)
class Placement:
    """A row of `paths` is an event's label at each level, and one of `leaves` a narrowest community's.

    Each level's `centres` are those of the events that it was found with: joining does not move them.
    """

    paths: np.ndarray
    leaves: np.ndarray
    centres: tuple[Vectors, ...]

    def extended(self, vectors: VectorIndex) -> "Placement":
        new = vectors.events(np.arange(len(self.paths), len(vectors.counts)))
        return replace(self, paths=np.concatenate([self.paths, self.nearest(new)]))

    def nearest(self, vectors: Vectors) -> np.ndarray:
        centres = self.centres[-1]
        width = min(vectors.shape[1], centres.shape[1])  # 0 for a history of numeric items
        paths: np.ndarray = self.leaves[(vectors[:, :width] @ centres[:, :width].T).argmax(axis=1)]
        return paths


def place(paths: np.ndarray, vectors: Vectors) -> Placement:
    """Events with no path (-1) are given one."""
    new = paths[:, 0] < 0
    leaves = np.zeros((paths[:, -1].max() + 1, paths.shape[1]), int)
    leaves[paths[~new, -1]] = paths[~new]
    centres = tuple(unit(membership(labels + 1)[1:] @ vectors) for labels in paths.T)
    placement = Placement(paths.copy(), leaves, centres)
    placement.paths[new] = placement.nearest(vectors[new])
    return placement
