"""The entities of a history, and the links from events to them."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

import numpy as np
from scipy import sparse

from personagraph.graph.history import Entry
from personagraph.graph.resolution import Keys, Resolver
from personagraph.records import Entity, Mention

# Where mentions disagree, the log's own word for a thing outranks a model's guess.
GIVEN_TYPES = ("item", "category")


@dataclass(frozen=True, eq=False)
class EntityIndex:
    """Entities in the order of their first mention. `links[event, entity]` is 1 where it is mentioned."""

    key_of: Keys = field(default_factory=Keys)
    column_of: Mapping[str, int] = field(default_factory=dict)
    mentions: Sequence[Counter[Mention]] = ()
    names: Sequence[str] = ()
    types: np.ndarray = field(default_factory=lambda: np.empty(0, object))
    links: sparse.csr_array = field(default_factory=lambda: sparse.csr_array((0, 0)))

    def extended(self, history: Sequence[Entry], resolver: Resolver) -> "EntityIndex":
        if not (key_of := self.key_of.under(resolver)):
            return EntityIndex().extended(history, resolver)
        column_of, rows = dict(self.column_of), []
        new: dict[int, list[Mention]] = defaultdict(list)
        for entry in history[self.links.shape[0] :]:
            columns = [column_of.setdefault(key_of(m.name), len(column_of)) for m in entry.mentions]
            rows.append(sorted(set(columns)))
            for column, mention in zip(columns, entry.mentions, strict=True):
                new[column].append(mention)
        more = len(column_of) - len(self.names)
        mentions, names = [*self.mentions, *[Counter[Mention]()] * more], [*self.names, *[""] * more]
        types = np.append(self.types, [None] * more)
        for column, own in new.items():
            mentions[column] = mentions[column].copy()
            mentions[column].update(own)
            names[column], types[column] = _spellings(mentions[column])[0], _type(mentions[column])
        return EntityIndex(key_of, column_of, mentions, names, types, _below(self.links, rows, len(names)))

    @cached_property
    def by_entity(self) -> sparse.csc_array:
        return self.links.tocsc()

    @cached_property
    def counts(self) -> np.ndarray:
        return np.asarray(np.diff(self.by_entity.indptr), np.float32)

    @cached_property
    def rarity(self) -> np.ndarray:
        """From near 0 for an entity that is everywhere to near 1 for one in a single event."""
        events = self.links.shape[0]
        rarity: np.ndarray = np.log((events + 1) / self.counts) / np.log(events + 2, dtype=np.float32)
        return rarity

    @cached_property
    def first_mentions(self) -> np.ndarray:
        """How many entities each event is the first to mention."""
        return np.bincount(self.by_entity.indices[self.by_entity.indptr[:-1]], minlength=self.links.shape[0])

    def of_event(self, row: int) -> np.ndarray:
        columns: np.ndarray = self.links.indices[self.links.indptr[row] : self.links.indptr[row + 1]]
        return columns

    def rows_with(self, column: int) -> np.ndarray:
        rows: np.ndarray = self.by_entity.indices[slice(*self.by_entity.indptr[column : column + 2])]
        return rows

    def records(self, history: Sequence[Entry]) -> list[Entity]:
        """The most mentioned first."""
        return [
            Entity(name, self.types[column], tuple(aliases), tuple(history[row].event.id for row in rows))
            for _, column in sorted(self.column_of.items(), key=lambda c: (-self.counts[c[1]], c[0]))
            for (name, *aliases), rows in [(_spellings(self.mentions[column]), self.rows_with(column))]
        ]


def _below(links: sparse.csr_array, rows: list[list[int]], width: int) -> sparse.csr_array:
    columns = np.append(links.indices, np.fromiter(chain.from_iterable(rows), np.int32))
    starts = np.append(links.indptr, links.nnz + np.fromiter(map(len, rows), np.int32).cumsum(dtype=np.int32))
    return sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), (len(starts) - 1, width))


def _spellings(mentions: Counter[Mention]) -> list[str]:
    """The commonest first."""
    counts: dict[str, int] = defaultdict(int)
    for mention, count in mentions.items():
        counts[mention.name] -= count
    return sorted(counts, key=counts.__getitem__)


def _type(mentions: Counter[Mention]) -> str:
    counts: dict[str, int] = defaultdict(int)
    for mention, count in mentions.items():
        counts[mention.type] += count
    return max(counts, key=lambda kind: (kind in GIVEN_TYPES, kind != "name", counts[kind]))
