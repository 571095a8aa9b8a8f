"""The entities' names as vectors, so that "pets" can reach the events that mention a parrot."""

from collections.abc import Collection, Iterable, Mapping, Set
from dataclasses import dataclass, field, replace

import numpy as np
from scipy import sparse

from personagraph.graph.entities.index import EntityIndex
from personagraph.graph.index.matrices import GrowableMatrix
from personagraph.graph.index.vectors import half_cosines
from personagraph.models.embedders import normalize
from personagraph.records.caching import cached_property
from personagraph.records.stored import Vectors

# Only the most mentioned entities get a vector. Keyword search still finds the rest.
MAX_NAMES = 20_000
NAME_WEIGHT = 0.5
MIN_NICKNAME_LENGTH = 3


@dataclass(frozen=True, eq=False)
class NameIndex:
    """The vectors of names. `row_of` gives a name's row in `matrix`, and `own_rows` that of each of `names`.

    An entity `is_wanted` unless it is a speaker, is an item with a vector of its own, or is among the rarest.
    """

    matrix: GrowableMatrix = field(default_factory=GrowableMatrix)
    row_of: Mapping[str, int] = field(default_factory=dict)
    names: np.ndarray = field(default_factory=lambda: np.empty(0, object))
    own_rows: np.ndarray = field(default_factory=lambda: np.empty(0, int))
    nicknames: Set[str] = frozenset()
    is_speaker: np.ndarray = field(default_factory=lambda: np.empty(0, bool))
    is_wanted: np.ndarray = field(default_factory=lambda: np.empty(0, bool))

    def for_entities(self, entities: EntityIndex, speakers: Collection[str]) -> "NameIndex":
        """The index for a later state of the entities. Only the names that have changed are looked up."""
        names, nicknames = np.array(entities.names, object), _nicknames(speakers)
        kept = min(len(names), len(self.names)) * (nicknames == self.nicknames)
        changed = np.append(np.flatnonzero(names[:kept] != self.names[:kept]), np.arange(kept, len(names)))
        rows, is_speaker = np.full(len(names), -1), np.zeros(len(names), bool)
        rows[:kept], is_speaker[:kept] = self.own_rows[:kept], self.is_speaker[:kept]
        rows[changed] = [self.row_of.get(name, -1) for name in names[changed]]
        is_speaker[changed] = [
            n[:1].isupper() and n.lower().partition(" ")[0] in nicknames for n in names[changed]
        ]
        is_wanted = ~(is_speaker | entities.has_type("item"))
        if len(columns := np.flatnonzero(is_wanted)) > MAX_NAMES:
            is_wanted[columns[np.argsort(entities.counts[columns], kind="stable")[:-MAX_NAMES]]] = False
        return NameIndex(self.matrix, self.row_of, names, rows, nicknames, is_speaker, is_wanted)

    @property
    def missing(self) -> list[str]:
        """The names of the wanted entities that have no vector yet."""
        return list(self.names[self.is_wanted & (self.own_rows < 0)])

    def extended(self, new: Mapping[str, np.ndarray]) -> "NameIndex":
        row_of = (
            {**self.row_of, **{name: row for row, name in enumerate(new, len(self.row_of))}}
            if new
            else self.row_of
        )
        rows, unknown = self.own_rows.copy(), np.flatnonzero(self.is_wanted & (self.own_rows < 0))
        rows[unknown] = [row_of.get(name, -1) for name in self.names[unknown]]
        blocks = [np.array(list(new.values()), np.float16)] if new else []
        return replace(self, matrix=self.matrix.extended(blocks), row_of=row_of, own_rows=rows)

    @cached_property
    def rows(self) -> np.ndarray:
        """Each entity's row, or -1 if it is not wanted or not embedded yet."""
        return np.where(self.is_wanted, self.own_rows, -1)

    def vectors_of(self, names: Iterable[str]) -> Vectors:
        return self.matrix.rows[[self.row_of[name] for name in names]].astype(np.float32)

    def phrase_cosines(self, phrases: Iterable[str | None], query: Vectors) -> np.ndarray:
        """The query's cosine with each phrase, or NaN where that has no vector."""
        rows = np.array([self.row_of.get(phrase or "", -1) for phrase in phrases], int)
        cosines = np.full(len(rows), np.nan)
        cosines[rows >= 0] = half_cosines(self.matrix.rows[rows[rows >= 0]], query[None])[0]
        return cosines

    def cosines(self, queries: Vectors) -> np.ndarray:
        """At [query, entity], the cosine with the entity's name, or 0 where that has no vector."""
        zeros = np.zeros((len(queries), 1), np.float32)  # read by the row -1
        return np.hstack([half_cosines(self.matrix.rows, queries), zeros]).take(self.rows, axis=1)


def topical_vectors(events: Vectors, names: NameIndex, links: sparse.csr_array) -> Vectors:
    """The events' vectors mixed with their entities' names, which show a topic better than phrasing does."""
    columns = np.flatnonzero((names.rows >= 0) & (links.sum(axis=0) > 0))
    if not (events.size and len(columns)):
        return events
    vectors = names.matrix.rows[names.rows[columns]].astype(np.float32)
    return normalize(events + NAME_WEIGHT * normalize(links[:, columns] @ (vectors - vectors.mean(axis=0))))


def _nicknames(speakers: Collection[str]) -> set[str]:
    """Each start of a speaker's first name, such as "mel" for Melanie."""
    first_names = (name.split()[0].lower() for name in speakers if name.split())
    return {first[:end] for first in first_names for end in range(MIN_NICKNAME_LENGTH, len(first) + 1)}
