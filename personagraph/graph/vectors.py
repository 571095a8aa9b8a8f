"""One user's passage vectors."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy import sparse

from personagraph.graph.history import Entry
from personagraph.graph.pile import Pile
from personagraph.models.embedder import unit
from personagraph.records.events import wording
from personagraph.records.stored import Vectors


@dataclass(frozen=True, eq=False)
class VectorIndex:
    """`counts` says how many of the `passages` each event has."""

    passages: Pile = field(default_factory=Pile)
    counts: np.ndarray = field(default_factory=lambda: np.empty(0, int))

    def extended(self, history: Sequence[Entry]) -> "VectorIndex":
        blocks = list(map(_blocks, history[len(self.counts) :]))
        counts = np.array([sum(map(len, own)) for own in blocks], int)
        filled = [block for own in blocks for block in own if len(block)]
        return VectorIndex(self.passages.extended(filled), np.append(self.counts, counts))

    def similarity(self, query: Vectors) -> np.ndarray:
        """The cosine of each event's best passage, and at least 0."""
        best = np.zeros(len(self.counts), np.float32)
        np.maximum.at(best, self._owners, cosines(self.passages.rows, query))
        return best

    def events(self, rows: Sequence[int] | np.ndarray | None = None) -> Vectors:
        """One unit vector for each of these events, or for all."""
        owns = self._owns if rows is None else self._owns[np.asarray(rows, int)]
        return unit(owns @ self.passages.rows)

    @cached_property
    def _owners(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.counts)), self.counts)

    @cached_property
    def _owns(self) -> sparse.csr_array:
        size, starts = len(self._owners), np.append(0, self.counts.cumsum())
        return sparse.csr_array(
            (np.ones(size, np.float32), np.arange(size), starts), (len(self.counts), size)
        )


def cosines(vectors: Vectors, query: Vectors) -> np.ndarray:
    """A history of nothing but numeric items has vectors of no width."""
    return vectors @ query if vectors.shape[1] else np.zeros((len(vectors), *query.shape[1:]), np.float32)


def _blocks(entry: Entry) -> list[np.ndarray]:
    own = entry.stored.analysis.vectors
    if not entry.document:
        return [own]
    # With no words of its own, an event's vector is that of its item's id, which the document replaces.
    return (
        [own, entry.document.analysis.vectors] if wording(entry.event) else [entry.document.analysis.vectors]
    )
