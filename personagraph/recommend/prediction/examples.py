"""Labelled or rated events as training examples."""

import heapq
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from personagraph.graph import UserGraph
from personagraph.graph.history import HistoryEntry
from personagraph.graph.index.vectors import VectorIndex
from personagraph.records import Event
from personagraph.records.events import full_text
from personagraph.records.stored import Vectors
from personagraph.stores import Store
from personagraph.text.formatting import shortened

MAX_EXAMPLES = 20_000
MAX_NEAREST = 5


@dataclass(frozen=True, eq=False)
class Examples:
    """History entries, each with its vector."""

    entries: Sequence[HistoryEntry]
    vectors: Vectors

    @property
    def events(self) -> list[Event]:
        return [entry.event for entry in self.entries]

    @property
    def texts(self) -> list[str]:
        """Each event's own text, or else its document's."""
        return [
            full_text(entry.event) or (full_text(entry.document.document) if entry.document else "")
            for entry in self.entries
        ]

    def similarity(self, vector: Vectors) -> np.ndarray:
        return self.vectors @ vector if self.vectors.size and vector.size else np.zeros(len(self.entries))

    def nearest(self, vector: Vectors) -> list[HistoryEntry]:
        """The most similar entries. Ties go to the latest."""
        order = np.argsort(self.similarity(vector), kind="stable")[::-1]
        return [self.entries[index] for index in order[:MAX_NEAREST]]


def own_examples(graph: UserGraph, events: Sequence[Event]) -> Examples:
    rows = [graph.row_of[event.id] for event in events]
    return Examples([graph.history[row] for row in rows], graph.vectors.events(rows))


def crowd_examples(store: Store, candidates: Iterable[Sequence[Event]]) -> Examples:
    """A sample across users: each user's latest candidate, then each one's second latest, and so on."""
    by_age = ((age, e.user, e.id) for events in candidates for age, e in enumerate(reversed(events)))
    chosen = sorted((user, id) for _, user, id in heapq.nsmallest(MAX_EXAMPLES, by_age))
    stored = [
        each
        for user, own in groupby(chosen, lambda pair: pair[0])
        for each in store.events(user, [id for _, id in own])
    ]
    documents = store.documents({each.event.item for each in stored if each.event.item})
    entries = [HistoryEntry(each, documents.get(each.event.item or "")) for each in stored]
    return Examples(entries, VectorIndex().extended(entries).events())


def quoted(entry: HistoryEntry, characters: int = 60) -> str:
    return f"“{shortened(full_text(entry.event) or entry.item_name or '', characters)}”"


def with_width(vector: Vectors, width: int) -> Vectors:
    """The vector, or zeros if its width is not the model's. Events with no text have vectors of width 0."""
    return vector if len(vector) == width else np.zeros(width, np.float32)
