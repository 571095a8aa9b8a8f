"""One user's graph, as an immutable value. It holds no store, model or callback."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self, TypeAlias, TypeVar

import numpy as np

from personagraph.graph.communities.index import CommunityIndex, Level, index_communities
from personagraph.graph.communities.summaries import Knowledge, summarize, summarize_one
from personagraph.graph.entities.names import NameIndex
from personagraph.graph.entities.types import entity_types
from personagraph.graph.event_graph import EventGraph
from personagraph.graph.evidence import Evidence, MemoryIndex
from personagraph.graph.facts import FactState
from personagraph.graph.history import HistoryEntry
from personagraph.graph.preferences import behaviour
from personagraph.graph.preferences.decay import Decay
from personagraph.graph.preferences.state import PreferenceState
from personagraph.graph.topics import MemoryT, phrase_of
from personagraph.models.topics import Classifier, Classifiers
from personagraph.records import Community, Entity, Fact, Preference
from personagraph.records.archive import TRANSIENT
from personagraph.records.caching import cached_property
from personagraph.records.extraction import THE_USER
from personagraph.records.stored import Partition, Version

T = TypeVar("T")
NameVectors: TypeAlias = Callable[[list[str]], Mapping[str, np.ndarray]]


@dataclass(frozen=True, eq=False, kw_only=True)
class UserGraph(EventGraph):
    """An `EventGraph` plus four parts that need data from outside the history.

    Each part is costly and not every call needs it, so a `with_` method adds it to a copy:

    - `with_preferences` needs the share of the catalogue that has each of the `topic_keys`;
    - `with_names` needs the embeddings of names;
    - `with_topics` needs the embedder's classifiers, and gives memories topics and entities better types;
    - `with_communities` needs a partition, saved or newly found.

    `version` is the store's when the events were read.
    """

    version: Version
    half_life_days: float = field(default=1.0, metadata=TRANSIENT)
    names: NameIndex = field(default_factory=NameIndex, metadata=TRANSIENT)
    memory_index: MemoryIndex = field(default_factory=MemoryIndex)
    _plain: tuple[PreferenceState, FactState] | None = field(default=None, metadata=TRANSIENT)
    _classifiers: Classifiers | None = field(default=None, metadata=TRANSIENT)
    _community_index: CommunityIndex | None = field(default=None, metadata=TRANSIENT)

    def extended(self, entries: Sequence[HistoryEntry]) -> Self:
        """The graph with later events appended. Call the `with_` methods again afterwards."""
        return replace(super().extended(entries), _plain=None, _classifiers=None)

    def topic_keys(self) -> set[str]:
        """The keys of the tags and concepts of what the user rated, bought or clicked."""
        return behaviour.topic_keys(self.actions, self.entities) if len(self.actions.rows) else set()

    def with_preferences(self, topic_shares: Mapping[str, float]) -> Self:
        decay, times, actions = Decay.as_of(self.now, self.half_life_days), self.features.times, self.actions
        inferred = {}
        if len(actions.rows):
            weights = decay.weights(times[actions.rows])
            inferred = behaviour.topic_preferences(
                self.history, actions, self.entities, topic_shares, weights
            )
        preferences = self.preference_index.state(self.history, times, inferred, decay)
        return replace(self, _plain=(preferences, self.fact_index.state(self.now)), _classifiers=None)

    def with_names(self, vectors_of: NameVectors, *, entities: bool) -> Self:
        """`vectors_of` is given the words of memories and, if wanted, the names of entities that are new."""
        names = self.names.for_entities(self.entities, self.speakers)
        wanted = [
            *(names.missing if entities else ()),
            *map(phrase_of, self.memory_index.unseen(self._memories)),
        ]
        missing = [name for name in dict.fromkeys(wanted) if name and name not in names.row_of]
        return replace(self, names=names.extended(vectors_of(missing) if missing else {}))

    def with_topics(self, classifiers: Classifiers) -> Self:
        index = self.memory_index.extended(self._memories, self, self.names, classifiers.topics)
        return replace(self, memory_index=index, _classifiers=classifiers)

    def with_communities(self, partition: Partition) -> Self:
        """The graph with communities. Events that the partition lacks join the nearest one."""
        return replace(self, _community_index=index_communities(self, partition, self._community_index))

    @property
    def has_communities(self) -> bool:
        index = self._community_index
        return len(index.placement.paths if index else ()) == len(self.history)

    @property
    def preferences(self) -> list[Preference]:
        return self.preference_state.current

    @cached_property
    def preference_state(self) -> PreferenceState:
        return PreferenceState(*map(self._with_topics, _require(self._plain, "with_preferences")[0]))

    @cached_property
    def fact_state(self) -> FactState:
        state = self._plain[1] if self._plain else self.fact_index.state(self.now)
        return FactState(*map(self._with_topics, state))

    @property
    def topics(self) -> Classifier | None:
        return self._classifiers.topics if self._classifiers else None

    @property
    def knowledge(self) -> Knowledge:
        (liked, unliked), (facts, ended) = self.preference_state, self.fact_state
        return Knowledge(
            [*liked, *facts], [*unliked, *ended], _require(self._classifiers, "with_topics").topics
        )

    @cached_property
    def entity_types(self) -> list[str]:
        if not self._classifiers:
            return list(self.entities.types.tolist())
        return entity_types(self.entities, self.names, self._classifiers.types)

    @cached_property
    def entity_records(self) -> list[Entity]:
        """The most mentioned first."""
        return [
            self.entities.record(c, self.entity_types[c], self.history.ids)
            for c in self.entities.by_frequency()
        ]

    def entity(self, key: str, name: str, memories: Sequence[Preference | Fact]) -> Entity | None:
        """The entity with this key. What no event mentions by itself is made from the memories of it."""
        if (column := self.entities.column_of.get(key)) is not None:
            return self.entities.record(column, self.entity_types[column], self.history.ids)
        evidence = tuple(dict.fromkeys(id for memory in memories for id in memory.evidence))
        return Entity(name, "person" if name == THE_USER else "concept", (), evidence) if evidence else None

    @property
    def community_index(self) -> CommunityIndex:
        return _require(self._community_index, "with_communities")

    @property
    def levels(self) -> Sequence[Level]:
        """The levels of communities, the broadest first. An empty history has none."""
        return self.community_index.levels if self.history else ()

    def communities(self, depth: int = 0) -> list[Community]:
        """The communities of one level, with titles and extractive summaries."""
        return list((self.top_communities if depth == 0 else self._summarize(depth)).values())

    def theme_of(self, row: int) -> str | None:
        """The saved title of an event's top community."""
        return self.community_index.partition.titles[int(self.levels[0].labels[row])]

    def community(self, label: int) -> Community | None:
        """One top community, under its saved title. That costs far less than to write them all."""
        partition = self.community_index.partition
        if not partition.topics:  # saved by an older version
            return self.top_communities.get(label)
        return summarize_one(self, self.levels, self.knowledge, label, partition)

    @cached_property
    def preference_evidence(self) -> Evidence:
        return self._index_with(self.preferences).select(self.preferences)

    @cached_property
    def fact_evidence(self) -> Evidence:
        return self._index_with(self.facts).select(self.facts)

    @cached_property
    def evidence_by_topic(self) -> Mapping[str, np.ndarray]:
        """The rows behind the facts and the stated preferences, by the group of their topic."""
        stated = (p for state in self.preference_state for p in state if p.source != "behaviour")
        by_group: dict[str, list[Fact | Preference]] = defaultdict(list)
        memories: list[Fact | Preference] = [*self.fact_state.select(history=True), *stated]
        for memory in memories:
            by_group[(memory.topic or "").partition("/")[0]].append(memory)
        index = self._index_with(memories)
        return {group: index.rows_behind(own) for group, own in by_group.items() if group}

    @cached_property
    def top_communities(self) -> Mapping[int, Community]:
        """By their labels."""
        return self._summarize(0)

    @property
    def _memories(self) -> list[Fact | Preference]:
        preferences, facts = _require(self._plain, "with_preferences")
        return [*preferences.current, *preferences.ended, *facts.current, *facts.ended]

    def _with_topics(self, memories: list[MemoryT]) -> list[MemoryT]:
        return self.memory_index.with_topics(memories) if self._classifiers else memories

    def _index_with(self, memories: Sequence[Preference | Fact]) -> MemoryIndex:
        return self.memory_index

    def _summarize(self, depth: int) -> Mapping[int, Community]:
        return summarize(self, self.levels[depth:], self.knowledge) if depth < len(self.levels) else {}


def _require(part: T | None, method: str) -> T:
    if part is None:
        raise RuntimeError(f"This part of the graph is missing. Call {method} first.")
    return part
