"""One user's passage vectors."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import simsimd
from scipy import sparse

from personagraph.graph.history import HistoryEntry
from personagraph.graph.index.matrices import GrowableMatrix
from personagraph.models.embedders import normalize
from personagraph.records.archive import TRANSIENT
from personagraph.records.caching import cached_property
from personagraph.records.events import full_text
from personagraph.records.stored import StoredDocument, Vectors

# Vectors are widened to float32 this many events at a time.
BLOCK_EVENTS = 4096


@dataclass(frozen=True, eq=False)
class VectorIndex:
    """The vectors of all `passages`, in event order and in float16. `counts` says how many each event has."""

    passages: GrowableMatrix = field(default_factory=GrowableMatrix, metadata=TRANSIENT)
    counts: np.ndarray = field(default_factory=lambda: np.empty(0, int))

    def extended(self, history: Sequence[HistoryEntry]) -> "VectorIndex":
        blocks = [
            passage_vectors(entry.stored.analysis.vectors, bool(full_text(entry.event)), entry.document)
            for entry in history[len(self.counts) :]
        ]
        counts = np.array([sum(map(len, own)) for own in blocks], int)
        filled = [block for own in blocks for block in own if len(block)]
        return VectorIndex(self.passages.extended(filled), np.append(self.counts, counts))

    def passage_cosines(self, query: Vectors) -> np.ndarray:
        return half_cosines(self.passages.rows, query[None]).ravel()

    def best_of_event(self, passage_cosines: np.ndarray) -> np.ndarray:
        """The cosine of each event's best passage, and at least 0."""
        best = np.zeros(len(self.counts), np.float32)
        np.maximum.at(best, self._event_of_passage, passage_cosines)
        return best

    def events(self, rows: Sequence[int] | np.ndarray | None = None) -> Vectors:
        """One unit vector for each of these events, or for all."""
        chosen = np.arange(len(self.counts)) if rows is None else np.asarray(rows, int)
        vectors = np.empty((len(chosen), self.passages.rows.shape[1]), np.float32)
        for first in range(0, len(chosen), BLOCK_EVENTS):
            block = chosen[first : first + BLOCK_EVENTS]
            vectors[first : first + len(block)] = normalize(self.sums(self.starts[block], self.counts[block]))
        return vectors

    def sums(self, starts: np.ndarray, counts: np.ndarray) -> Vectors:
        """The sum of each run of passages."""
        ends = counts.cumsum()
        size = int(counts.sum())
        passages = self.passages.rows[np.repeat(starts - (ends - counts), counts) + np.arange(size)]
        runs = sparse.csr_array(
            (np.ones(size, np.float32), np.arange(size), np.append(0, ends)), (len(counts), size)
        )
        return np.asarray(runs @ passages.astype(np.float32))

    @cached_property
    def starts(self) -> np.ndarray:
        """The first passage of each event."""
        return np.asarray(self.counts.cumsum() - self.counts)

    @cached_property
    def _event_of_passage(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.counts)), self.counts)


def cosines(vectors: Vectors, query: Vectors) -> np.ndarray:
    """Each unit vector's cosine with the query. It is 0 where vectors have no width (only numeric items)."""
    return vectors @ query if vectors.shape[1] else np.zeros((len(vectors), *query.shape[1:]), np.float32)


def half_cosines(vectors: np.ndarray, queries: Vectors) -> np.ndarray:
    """At [query, vector], the cosines with unit vectors in float16. NumPy would take ten times as long."""
    if not (vectors.size and queries.size):
        return np.zeros((len(queries), len(vectors)), np.float32)
    products = simsimd.cdist(queries.astype(np.float16), vectors, "dot", out_dtype="float32")
    return np.asarray(products, np.float32).reshape(len(queries), len(vectors))


def passage_vectors(own: np.ndarray, has_text: bool, document: StoredDocument | None) -> list[np.ndarray]:
    """An event with no text has only the vector of its item's id, which the document's vectors replace."""
    if not document:
        return [own]
    return [own, document.analysis.vectors] if has_text else [document.analysis.vectors]
