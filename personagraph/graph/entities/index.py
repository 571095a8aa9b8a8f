"""The entities of a history, and the links from events to them."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Protocol

import numpy as np
from scipy import sparse

from personagraph.extractors.statements.roles import is_name, usual_word
from personagraph.graph.entities.resolution import KeyCache, Resolver
from personagraph.graph.history import HistoryEntry, StatedMention
from personagraph.records import Entity, Mention
from personagraph.records.caching import cached_property

# Where mentions disagree, a type that the log gave outranks one that a relation or a model suggests.
GIVEN_TYPES = ("item", "category")


class Roles(Protocol):
    def named_in(self, entry: HistoryEntry, row: int) -> Mapping[str, str]:
        """The name for each role that the event's facts speak of: "cousin" is Dara."""


@dataclass(frozen=True, eq=False)
class EntityIndex:
    """The entities, in order of first mention. An entity's *column* is its position in each array.

    `links[row, column]` is 1 where the event mentions the entity. `roles` is what `extended` was last given.
    """

    key_of: KeyCache = field(default_factory=KeyCache)
    column_of: Mapping[str, int] = field(default_factory=dict)
    mentions: Sequence[Counter[Mention]] = ()
    names: Sequence[str] = ()
    types: np.ndarray = field(default_factory=lambda: np.empty(0, object))
    links: sparse.csr_array = field(default_factory=lambda: sparse.csr_array((0, 0)))
    roles: Roles | None = None

    def extended(self, history: Sequence[HistoryEntry], resolver: Resolver, roles: Roles) -> "EntityIndex":
        """The index with the new events. It is rebuilt if a known name or role now stands for another."""
        if not (key_of := self.key_of.with_resolver(resolver)) or self.roles not in (None, roles):
            return EntityIndex().extended(history, resolver, roles)
        column_of, rows = dict(self.column_of), []
        by_column: dict[int, list[Mention]] = defaultdict(list)
        for row, entry in enumerate(history[self.links.shape[0] :], self.links.shape[0]):
            named = roles.named_in(entry, row)
            keys = (
                key_of(named.get(usual_word(m.name), m.name) if named else m.name) for m in entry.mentions
            )
            columns = [column_of.setdefault(key, len(column_of)) for key in keys]
            rows.append(sorted(set(columns)))
            for column, mention in zip(columns, entry.mentions, strict=True):
                by_column[column].append(mention)
        added = len(column_of) - len(self.names)
        mentions, names = [*self.mentions, *[Counter[Mention]()] * added], [*self.names, *[""] * added]
        types = np.append(self.types, [None] * added)
        for column, new_mentions in by_column.items():
            mentions[column] = mentions[column].copy()
            mentions[column].update(new_mentions)
            names[column], types[column] = _spellings(mentions[column])[0], _best_type(mentions[column])
        links = _append_rows(self.links, rows, len(names))
        return EntityIndex(key_of, column_of, mentions, names, types, links, roles)

    @cached_property
    def by_entity(self) -> sparse.csc_array:
        return self.links.tocsc()

    @cached_property
    def counts(self) -> np.ndarray:
        """How many events mention each entity."""
        return np.asarray(np.diff(self.by_entity.indptr), np.float32)

    @cached_property
    def rarity(self) -> np.ndarray:
        """Normalized IDF: near 0 for an entity that is everywhere, near 1 for one in a single event."""
        events = self.links.shape[0]
        return np.asarray(np.log((events + 1) / self.counts) / np.log(events + 2, dtype=np.float32))

    @cached_property
    def first_mentions(self) -> np.ndarray:
        """How many entities each event is the first to mention."""
        return np.bincount(self.by_entity.indices[self.by_entity.indptr[:-1]], minlength=self.links.shape[0])

    def of_event(self, row: int) -> np.ndarray:
        """The columns of the entities that an event mentions."""
        return np.asarray(self.links.indices[self.links.indptr[row] : self.links.indptr[row + 1]])

    def rows_with(self, column: int) -> np.ndarray:
        """The rows of the events that mention an entity."""
        return np.asarray(self.by_entity.indices[slice(*self.by_entity.indptr[column : column + 2])])

    def by_frequency(self) -> list[int]:
        """The columns, the most mentioned first."""
        return [
            c for _, c in sorted(self.column_of.items(), key=lambda pair: (-self.counts[pair[1]], pair[0]))
        ]

    def record(self, column: int, kind: str, history: Sequence[HistoryEntry]) -> Entity:
        name, *aliases = _spellings(self.mentions[column])
        return Entity(
            name, kind, tuple(aliases), tuple(history[row].event.id for row in self.rows_with(column))
        )


def _append_rows(links: sparse.csr_array, rows: list[list[int]], width: int) -> sparse.csr_array:
    columns = np.append(links.indices, np.fromiter(chain.from_iterable(rows), np.int32))
    starts = np.append(links.indptr, links.nnz + np.fromiter(map(len, rows), np.int32).cumsum(dtype=np.int32))
    return sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), (len(starts) - 1, width))


def _spellings(mentions: Counter[Mention]) -> list[str]:
    """The names in the mentions, the commonest first. Somebody's name comes before their role."""
    counts: dict[str, int] = defaultdict(int)
    for mention, count in mentions.items():
        counts[mention.name] += count
    named = {m.name for m in mentions if isinstance(m, StatedMention) and m.type in ("person", "animal")}
    return sorted(counts, key=lambda name: (bool(named) and is_name(name), counts[name]), reverse=True)


def _best_type(mentions: Counter[Mention]) -> str:
    counts: dict[str, int] = defaultdict(int)
    for mention, count in mentions.items():
        counts[mention.type] += count
    stated = {mention.type for mention in mentions if isinstance(mention, StatedMention)}
    return max(counts, key=lambda kind: (kind in GIVEN_TYPES, kind in stated, kind != "name", counts[kind]))
