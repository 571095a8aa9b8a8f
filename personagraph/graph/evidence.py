"""The sentence behind each preference or fact, so that it is matched by that and not by the whole message."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from personagraph.graph.descriptions import describe_fact
from personagraph.graph.history import HistoryEntry
from personagraph.graph.index.keywords import KeywordIndex
from personagraph.graph.index.vectors import VectorIndex
from personagraph.records import Fact, Preference
from personagraph.records.caching import cached_property
from personagraph.records.events import full_text
from personagraph.records.stored import Vectors


@dataclass(frozen=True, eq=False)
class EvidenceIndex:
    """For each preference or fact: the row of its best event, the sentence there, and its vector."""

    records: Sequence[Preference | Fact]
    rows: np.ndarray
    quotes: Sequence[str]
    vectors: Vectors

    @cached_property
    def targets(self) -> KeywordIndex:
        """A keyword index of the preferences' targets, or of the facts' descriptions."""
        return KeywordIndex().extended(
            describe_fact(r) if isinstance(r, Fact) else r.target for r in self.records
        )


def index_evidence(
    records: Sequence[Preference | Fact], history: Sequence[HistoryEntry], rows: list[int], index: VectorIndex
) -> EvidenceIndex:
    """`rows` has each record's best event. A quote that is not a whole passage takes its event's vector."""
    quotes = [record.quote for record in records]
    vectors = index.events(rows)
    for number, (row, quote) in enumerate(zip(rows, quotes, strict=True)):
        text, analysis = full_text(history[row].event), history[row].stored.analysis
        for (start, end), vector in zip(analysis.passages, analysis.vectors, strict=True):
            if text[start:end] == quote:
                vectors[number] = vector
    return EvidenceIndex(records, np.array(rows, int), quotes, vectors)
