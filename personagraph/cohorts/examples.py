"""Labelled or rated events, as examples to learn from."""

import heapq
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from personagraph.graph import UserGraph
from personagraph.graph.history import Entry
from personagraph.graph.vectors import VectorIndex
from personagraph.records import Event
from personagraph.records.events import wording
from personagraph.records.stored import Vectors
from personagraph.stores import Store
from personagraph.text.prose import shortened

MOST_EXAMPLES = 20_000
SHOWN_NEAREST = 5


@dataclass(frozen=True, eq=False)
class Examples:
    """Entries, each with its vector."""

    entries: Sequence[Entry]
    vectors: Vectors

    @property
    def events(self) -> list[Event]:
        return [entry.event for entry in self.entries]

    @property
    def texts(self) -> list[str]:
        return [
            wording(entry.event) or (wording(entry.document.document) if entry.document else "")
            for entry in self.entries
        ]

    def similarity(self, vector: Vectors) -> np.ndarray:
        return self.vectors @ vector if self.vectors.size and vector.size else np.zeros(len(self.entries))

    def nearest(self, vector: Vectors) -> list[Entry]:
        """Of equally near ones, the latest come first."""
        order = np.argsort(self.similarity(vector), kind="stable")[::-1]
        return [self.entries[place] for place in order[:SHOWN_NEAREST]]


def own_examples(graph: UserGraph, events: Sequence[Event]) -> Examples:
    rows = [graph.row_of[event.id] for event in events]
    return Examples([graph.history[row] for row in rows], graph.vectors.events(rows))


def crowd_examples(store: Store, candidates: Iterable[Sequence[Event]]) -> Examples:
    """Each user's latest candidate, then each one's second latest, and so on, up to a bound."""
    turns = ((age, e.user, e.id) for events in candidates for age, e in enumerate(reversed(events)))
    chosen = sorted((user, id) for _, user, id in heapq.nsmallest(MOST_EXAMPLES, turns))
    stored = [
        each
        for user, own in groupby(chosen, lambda pair: pair[0])
        for each in store.events(user, [id for _, id in own])
    ]
    documents = store.documents({each.event.item for each in stored if each.event.item})
    entries = [Entry(each, documents.get(each.event.item or "")) for each in stored]
    return Examples(entries, VectorIndex().extended(entries).events())


def quoted(entry: Entry, characters: int = 60) -> str:
    return f"“{shortened(wording(entry.event) or entry.item_name or '', characters)}”"


def as_wide(vector: Vectors, width: int) -> Vectors:
    """Events with no words have vectors of no width, and so may all of a model's examples."""
    return vector if len(vector) == width else np.zeros(width, np.float32)
