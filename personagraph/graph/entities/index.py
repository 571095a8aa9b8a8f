"""The entities of a history, and the links from events to them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol, TypeAlias

import numpy as np
from scipy import sparse

from personagraph.extractors.statements.roles import is_name, usual_word
from personagraph.graph.entities.resolution import KeyCache, Resolver
from personagraph.graph.history import EntityMention, HistoryEntry
from personagraph.records import Entity
from personagraph.records.caching import cached_property
from personagraph.records.packed import Table

# Where mentions disagree, a type that the log gave outranks one that a relation or a model suggests.
GIVEN_TYPES = ("item", "category")
# A mention's *place* orders it in the history: its row times this, plus its position in the event.
PLACES_IN_ROW = 2**24

_Placed: TypeAlias = list[tuple[int, EntityMention]]


class People(Protocol):
    def named_in(self, entry: HistoryEntry, row: int) -> Mapping[str, str]:
        """The name for each role that the event's facts speak of: "cousin" is Dara."""


@dataclass(frozen=True, eq=False)
class EntityIndex:
    """The entities, in order of first mention. An entity's *column* is its position in each array.

    `links[row, column]` is 1 where the event mentions the entity. `mentions` counts those of each key.
    `kinds` has the place of each entity's type in `kind_names`, and `firsts` the place of its first mention.
    """

    key_of: KeyCache = field(default_factory=KeyCache)
    column_of: Mapping[str, int] = field(default_factory=dict)
    mentions: Table[list[tuple[EntityMention, int]]] = field(default_factory=Table)
    names: Sequence[str] = ()
    kinds: np.ndarray = field(default_factory=lambda: np.empty(0, int))
    kind_names: Mapping[str, int] = field(default_factory=dict)
    firsts: np.ndarray = field(default_factory=lambda: np.empty(0, int))
    links: sparse.csr_array = field(default_factory=lambda: sparse.csr_array((0, 0), dtype=np.float32))
    roles_as_of: int = 0

    def extended(
        self, history: Sequence[HistoryEntry], resolver: Resolver, people: People, roles_as_of: int
    ) -> "EntityIndex":
        """The index with the new events. `roles_as_of` changes when an earlier role stands for another name.

        If some names now have other keys, only the events that mention those are read again.
        """
        if self.links.shape[0] and roles_as_of != self.roles_as_of:
            return EntityIndex().extended(history, resolver, people, roles_as_of)
        index = replace(self, key_of=self.key_of.following(resolver), roles_as_of=roles_as_of)
        start = self.links.shape[0]
        if changed := self.key_of.changed_keys(resolver):
            columns = [self.column_of[key] for key in changed if key in self.column_of]
            rows = np.unique(self.by_entity[:, columns].indices).tolist()
            found = index._mentions_in(((row, history[row]) for row in rows), people)
            index = index._without(changed)._with({key: found[key] for key in found if key in changed}, start)
            index = index._in_order()
        return index._with(index._mentions_in(enumerate(history[start:], start), people), len(history))

    def _mentions_in(self, entries: Iterable[tuple[int, HistoryEntry]], people: People) -> dict[str, _Placed]:
        found: dict[str, _Placed] = defaultdict(list)
        for row, entry in entries:
            named = people.named_in(entry, row)
            for place, mention in enumerate(entry.mentions, row * PLACES_IN_ROW):
                name = named.get(usual_word(mention.name), mention.name) if named else mention.name
                found[self.key_of(name)].append((place, mention))
        return found

    def _with(self, found: Mapping[str, _Placed], events: int) -> "EntityIndex":
        """The index with more mentions. New entities get the next columns."""
        new = [key for key in found if key not in self.column_of]
        column_of = {**self.column_of, **{key: column for column, key in enumerate(new, len(self.names))}}
        names, kinds = [*self.names, *new], np.append(self.kinds, np.zeros(len(new), int))
        kind_names, mentions = dict(self.kind_names), {}
        for key, placed in found.items():
            counts = dict(self.mentions[key]) if key in self.column_of else {}
            for _, mention in placed:
                counts[mention] = counts.get(mention, 0) + 1
            mentions[key], names[column_of[key]] = list(counts.items()), _spellings(counts)[0]
            kinds[column_of[key]] = kind_names.setdefault(_best_type(counts), len(kind_names))
        cells = {(place // PLACES_IN_ROW, column_of[key]) for key, own in found.items() for place, _ in own}
        return replace(
            self,
            column_of=column_of,
            mentions=self.mentions | mentions,
            names=names,
            kinds=kinds,
            kind_names=kind_names,
            firsts=np.append(self.firsts, np.array([found[key][0][0] for key in new], int)),
            links=_with_cells(self.links, cells, (events, len(names))),
        )

    def _without(self, keys: Collection[str]) -> "EntityIndex":
        return self._select([column for key, column in self.column_of.items() if key not in keys])

    def _in_order(self) -> "EntityIndex":
        return self._select(np.argsort(self.firsts).tolist())

    def _select(self, columns: list[int]) -> "EntityIndex":
        return replace(
            self,
            column_of={self.keys[old]: new for new, old in enumerate(columns)},
            names=[self.names[column] for column in columns],
            kinds=self.kinds[columns],
            firsts=self.firsts[columns],
            links=self.links[:, columns].sorted_indices(),
        )

    @cached_property
    def types(self) -> np.ndarray:
        return np.array(list(self.kind_names), object).take(self.kinds)

    @cached_property
    def keys(self) -> list[str]:
        return list(self.column_of)

    def has_type(self, *types: str) -> np.ndarray:
        return np.isin(self.kinds, [self.kind_names.get(name, -1) for name in types])

    def mentions_of(self, column: int) -> Counter[EntityMention]:
        return Counter(dict(self.mentions[self.keys[column]]))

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

    def record(self, column: int, kind: str, ids: Sequence[str]) -> Entity:
        name, *aliases = _spellings(self.mentions_of(column))
        return Entity(name, kind, tuple(aliases), tuple(ids[row] for row in self.rows_with(column).tolist()))


def _with_cells(
    links: sparse.csr_array, cells: Collection[tuple[int, int]], shape: tuple[int, int]
) -> sparse.csr_array:
    rows, columns = np.array(list(cells), np.int32).reshape(-1, 2).T
    starts = np.append(links.indptr, np.full(shape[0] - links.shape[0], links.nnz)).astype(np.int32)
    grown = sparse.csr_array((links.data, links.indices, starts), shape)
    return sparse.csr_array(
        grown + sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape)
    )


def _spellings(mentions: Mapping[EntityMention, int]) -> list[str]:
    """The names in the mentions, the commonest first. Somebody's name comes before their role."""
    if len(mentions) == 1:
        return [mention.name for mention in mentions]
    counts: dict[str, int] = defaultdict(int)
    for mention, count in mentions.items():
        counts[mention.name] += count
    named = {m.name for m in mentions if m.is_stated and m.type in ("person", "animal")}
    return sorted(counts, key=lambda name: (bool(named) and is_name(name), counts[name]), reverse=True)


def _best_type(mentions: Mapping[EntityMention, int]) -> str:
    if len(mentions) == 1:
        return next(iter(mentions)).type
    counts: dict[str, int] = defaultdict(int)
    for mention, count in mentions.items():
        counts[mention.type] += count
    stated = {mention.type for mention in mentions if mention.is_stated}
    return max(counts, key=lambda kind: (kind in GIVEN_TYPES, kind in stated, kind != "name", counts[kind]))
