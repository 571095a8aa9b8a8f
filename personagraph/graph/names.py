"""The entities' names as vectors, so that "pets" can reach the events that mention a parrot."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from personagraph.graph.entities import EntityIndex
from personagraph.graph.pile import Pile
from personagraph.graph.vectors import cosines
from personagraph.models.embedder import unit
from personagraph.records.stored import Vectors

NameVectors = Callable[[Collection[str]], Mapping[str, np.ndarray]]

# The most mentioned get a vector. The rest are still found by their own words.
MOST_NAMES = 20_000
NAME_SHARE = 0.5
SHORTEST_NICKNAME = 3


@dataclass(frozen=True, eq=False)
class NameIndex:
    """`rows` gives each entity's row in the `pile`. It is -1 for items, which have vectors of their own,
    and for speakers."""

    pile: Pile = field(default_factory=Pile)
    row_of: Mapping[str, int] = field(default_factory=dict)
    rows: np.ndarray = field(default_factory=lambda: np.empty(0, int))

    def extended(self, entities: EntityIndex, speakers: Collection[str], embed: NameVectors) -> "NameIndex":
        columns = _named_columns(entities, speakers)
        names = [entities.names[column] for column in columns.tolist()]
        new = [name for name in dict.fromkeys(names) if name not in self.row_of]
        row_of = {**self.row_of, **{name: row for row, name in enumerate(new, len(self.row_of))}}
        rows = np.full(len(entities.names), -1)
        rows[columns] = [row_of[name] for name in names]
        return NameIndex(self.pile.extended([name_matrix(new, embed)] if new else []), row_of, rows)

    def cosines(self, query: Vectors) -> np.ndarray:
        """With each entity's name, or 0."""
        found = cosines(self.pile.rows, query)
        padded: np.ndarray = np.concatenate([found, np.zeros((1, *found.shape[1:]), np.float32)])[self.rows]
        return padded


def topical_vectors(events: Vectors, names: NameIndex, links: sparse.csr_array) -> Vectors:
    """Events' vectors, drawn towards their entities' names, which tell a topic better than phrasing."""
    columns = np.flatnonzero(names.rows >= 0)
    if not (events.size and len(columns)):
        return events
    vectors = names.pile.rows[names.rows[columns]]
    return unit(events + NAME_SHARE * unit(links[:, columns] @ (vectors - vectors.mean(axis=0))))


def name_matrix(names: Sequence[str], embed: NameVectors) -> Vectors:
    known = embed(names)
    return np.array([known[name] for name in names], np.float32) if names else np.empty((0, 0), np.float32)


def _named_columns(entities: EntityIndex, speakers: Collection[str]) -> np.ndarray:
    """A speaker may go by a short form: "Mel" for Melanie."""
    firsts = (name.split()[0].lower() for name in speakers if name.split())
    shorts = {first[:end] for first in firsts for end in range(SHORTEST_NICKNAME, len(first) + 1)}
    wanted = entities.types != "item"
    for column, name in enumerate(entities.names if shorts else ()):
        if name[0].isupper() and name.lower().partition(" ")[0] in shorts:
            wanted[column] = False
    columns = np.flatnonzero(wanted)
    return np.sort(columns[np.argsort(entities.counts[columns], kind="stable")[-MOST_NAMES:]])
