"""The entities of a history, and the links from events to them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from personagraph.graph.history import Entry
from personagraph.graph.resolution import Resolver
from personagraph.records import Entity, Mention

# Where mentions disagree, the log's own word for a thing outranks a model's guess.
GIVEN_TYPES = ("item", "category")


@dataclass(frozen=True, eq=False)
class EntityIndex:
    """Entities, most mentioned first. `links[event, entity]` is 1 where the event mentions it."""

    entities: Sequence[Entity]
    keys: Sequence[str]
    links: sparse.csr_array

    @cached_property
    def counts(self) -> np.ndarray:
        return np.array([len(entity.evidence) for entity in self.entities], np.float32)

    @cached_property
    def rarity(self) -> np.ndarray:
        """From near 0 for an entity that is everywhere to near 1 for one in a single event."""
        events = self.links.shape[0]
        rarity: np.ndarray = np.log((events + 1) / self.counts) / np.log(events + 2)
        return rarity

    @cached_property
    def first_mentions(self) -> np.ndarray:
        """How many entities each event is the first to mention."""
        by_entity = self.links.tocsc().sorted_indices()
        return np.bincount(by_entity.indices[by_entity.indptr[:-1]], minlength=self.links.shape[0])

    def of_event(self, row: int) -> np.ndarray:
        columns: np.ndarray = self.links.indices[self.links.indptr[row] : self.links.indptr[row + 1]]
        return columns


def index_entities(history: Sequence[Entry], resolver: Resolver) -> EntityIndex:
    key_of = {name: resolver.key(name) for name in {m.name for entry in history for m in entry.mentions}}
    mentions: dict[str, list[Mention]] = defaultdict(list)
    rows: dict[str, dict[int, None]] = defaultdict(dict)
    for row, entry in enumerate(history):
        for mention in entry.mentions:
            mentions[key_of[mention.name]].append(mention)
            rows[key_of[mention.name]][row] = None
    keys = sorted(rows, key=lambda key: (-len(rows[key]), key))
    entities = [_entity(mentions[key], [history[row].event.id for row in rows[key]]) for key in keys]
    pairs = np.array([(row, column) for column, key in enumerate(keys) for row in rows[key]], int).reshape(
        -1, 2
    )
    links = sparse.csr_array((np.ones(len(pairs), np.float32), pairs.T), shape=(len(history), len(keys)))
    return EntityIndex(entities, keys, links)


def _entity(mentions: list[Mention], evidence: list[str]) -> Entity:
    spellings = Counter(mention.name for mention in mentions)
    types = Counter(mention.type for mention in mentions)
    name, *aliases = (spelling for spelling, _ in spellings.most_common())
    kind = max(types, key=lambda kind: (kind in GIVEN_TYPES, kind != "name", types[kind]))
    return Entity(name, kind, tuple(aliases), tuple(evidence))
