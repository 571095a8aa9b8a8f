"""One user's passage vectors."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from personagraph.graph.history import HistoryEntry
from personagraph.graph.index.matrices import GrowableMatrix
from personagraph.models.embedders import normalize
from personagraph.records.caching import cached_property
from personagraph.records.events import full_text
from personagraph.records.stored import Vectors


@dataclass(frozen=True, eq=False)
class VectorIndex:
    """The vectors of all `passages`, in event order. `counts` says how many each event has."""

    passages: GrowableMatrix = field(default_factory=GrowableMatrix)
    counts: np.ndarray = field(default_factory=lambda: np.empty(0, int))

    def extended(self, history: Sequence[HistoryEntry]) -> "VectorIndex":
        blocks = list(map(_passage_vectors, history[len(self.counts) :]))
        counts = np.array([sum(map(len, own)) for own in blocks], int)
        filled = [block for own in blocks for block in own if len(block)]
        return VectorIndex(self.passages.extended(filled), np.append(self.counts, counts))

    def similarity(self, query: Vectors) -> np.ndarray:
        """The cosine of each event's best passage, and at least 0."""
        best = np.zeros(len(self.counts), np.float32)
        np.maximum.at(best, self._event_of_passage, cosines(self.passages.rows, query))
        return best

    def events(self, rows: Sequence[int] | np.ndarray | None = None) -> Vectors:
        """One unit vector for each of these events, or for all."""
        selected = self._passages_of_event if rows is None else self._passages_of_event[np.asarray(rows, int)]
        return normalize(selected @ self.passages.rows)

    @cached_property
    def _event_of_passage(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.counts)), self.counts)

    @cached_property
    def _passages_of_event(self) -> sparse.csr_array:
        size, starts = len(self._event_of_passage), np.append(0, self.counts.cumsum())
        cells = np.ones(size, np.float32), np.arange(size), starts
        return sparse.csr_array(cells, (len(self.counts), size))


def cosines(vectors: Vectors, query: Vectors) -> np.ndarray:
    """Each unit vector's cosine with the query. It is 0 where vectors have no width (only numeric items)."""
    return vectors @ query if vectors.shape[1] else np.zeros((len(vectors), *query.shape[1:]), np.float32)


def _passage_vectors(entry: HistoryEntry) -> list[np.ndarray]:
    own = entry.stored.analysis.vectors
    if not entry.document:
        return [own]
    # An event with no text has only the vector of its item's id, which the document's vectors replace.
    described = entry.document.analysis.vectors
    return [own, described] if full_text(entry.event) else [described]
