"""One user's passage vectors."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from personagraph.graph.history import Entry
from personagraph.models.embedder import unit
from personagraph.records.events import wording
from personagraph.records.stored import Vectors


class VectorIndex:
    """`owners` gives the event of each row of `passages`."""

    def __init__(self, history: Sequence[Entry]) -> None:
        blocks = [(row, block) for row, entry in enumerate(history) for block in _blocks(entry) if len(block)]
        self._events = len(history)
        self.owners = np.repeat([row for row, _ in blocks], [len(block) for _, block in blocks]).astype(int)
        self.passages: Vectors = np.concatenate(
            [b for _, b in blocks] or [np.empty((0, 0))], dtype=np.float32
        )

    def similarity(self, query: Vectors) -> np.ndarray:
        """The cosine of each event's best passage, and at least 0."""
        best = np.zeros(self._events, np.float32)
        np.maximum.at(best, self.owners, cosines(self.passages, query))
        return best

    @cached_property
    def events(self) -> Vectors:
        """One unit vector an event."""
        count = len(self.owners)
        owns = sparse.csr_array(
            (np.ones(count, np.float32), (self.owners, np.arange(count))), (self._events, count)
        )
        return unit(owns @ self.passages)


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
