"""The entities' names as vectors, so that "pets" can reach the events that mention a parrot."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from personagraph.graph.entities.index import EntityIndex
from personagraph.graph.index.matrices import GrowableMatrix
from personagraph.graph.index.vectors import cosines
from personagraph.models.embedders import normalize
from personagraph.records.stored import Vectors

# Only the most mentioned entities get a vector. Keyword search still finds the rest.
MAX_NAMES = 20_000
NAME_WEIGHT = 0.5
MIN_NICKNAME_LENGTH = 3


@dataclass(frozen=True, eq=False)
class NameIndex:
    """The vectors of names. `row_of` gives a name's row in `matrix`, and `rows` each entity's.

    An entity's row is -1 if it is a speaker, is an item with a vector of its own, or is not embedded yet.
    """

    matrix: GrowableMatrix = field(default_factory=GrowableMatrix)
    row_of: Mapping[str, int] = field(default_factory=dict)
    rows: np.ndarray = field(default_factory=lambda: np.empty(0, int))

    def extended(
        self, new: Mapping[str, np.ndarray], entities: EntityIndex, speakers: Collection[str]
    ) -> "NameIndex":
        row_of = {**self.row_of, **{name: row for row, name in enumerate(new, len(self.row_of))}}
        rows = np.full(len(entities.names), -1)
        columns = _embedded_columns(entities, speakers)
        rows[columns] = [row_of.get(entities.names[column], -1) for column in columns.tolist()]
        blocks = [np.array(list(new.values()), np.float32)] if new else []
        return NameIndex(self.matrix.extended(blocks), row_of, rows)

    def vectors_of(self, names: Iterable[str]) -> Vectors:
        return self.matrix.rows[[self.row_of[name] for name in names]]

    def cosines(self, query: Vectors) -> np.ndarray:
        """The query's cosine with each entity's name, or 0 where the name has no vector."""
        by_name = cosines(self.matrix.rows, query)
        zeros = np.zeros((1, *by_name.shape[1:]), np.float32)  # read by the row -1
        return np.asarray(np.concatenate([by_name, zeros])[self.rows])


def topical_vectors(events: Vectors, names: NameIndex, links: sparse.csr_array) -> Vectors:
    """The events' vectors mixed with their entities' names, which show a topic better than phrasing does."""
    columns = np.flatnonzero((names.rows >= 0) & (links.sum(axis=0) > 0))
    if not (events.size and len(columns)):
        return events
    vectors = names.matrix.rows[names.rows[columns]]
    return normalize(events + NAME_WEIGHT * normalize(links[:, columns] @ (vectors - vectors.mean(axis=0))))


def entity_names(entities: EntityIndex, speakers: Collection[str]) -> list[str]:
    """The names that get a vector."""
    return [entities.names[column] for column in _embedded_columns(entities, speakers).tolist()]


def _embedded_columns(entities: EntityIndex, speakers: Collection[str]) -> np.ndarray:
    """The entities that get a vector: not items, nor speakers or their nicknames ("Mel" for Melanie)."""
    first_names = (name.split()[0].lower() for name in speakers if name.split())
    nicknames = {first[:end] for first in first_names for end in range(MIN_NICKNAME_LENGTH, len(first) + 1)}
    wanted = entities.types != "item"
    for column, name in enumerate(entities.names if nicknames else ()):
        if name[0].isupper() and name.lower().partition(" ")[0] in nicknames:
            wanted[column] = False
    columns = np.flatnonzero(wanted)
    return np.sort(columns[np.argsort(entities.counts[columns], kind="stable")[-MAX_NAMES:]])
