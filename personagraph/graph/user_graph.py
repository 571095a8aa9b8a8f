"""One user's graph, as an immutable value. It holds no store, model or callback."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self, TypeVar

import numpy as np

from personagraph.graph.communities.index import CommunityIndex, Level, index_communities
from personagraph.graph.communities.summaries import Knowledge, summarize
from personagraph.graph.entities.names import NameIndex, entity_names
from personagraph.graph.entities.types import entity_types
from personagraph.graph.event_graph import EventGraph
from personagraph.graph.evidence import EvidenceIndex, index_evidence
from personagraph.graph.facts import FactState
from personagraph.graph.history import Decay, HistoryEntry
from personagraph.graph.preferences import behaviour
from personagraph.graph.preferences.state import PreferenceState
from personagraph.graph.topics import Memory, phrase_of, with_topics
from personagraph.models.topics import Classifier, Classifiers
from personagraph.records import Community, Entity, Fact, Preference
from personagraph.records.caching import cached_property
from personagraph.records.extraction import THE_USER
from personagraph.records.stored import Partition, Vectors, Version

T = TypeVar("T")


@dataclass(frozen=True, eq=False, kw_only=True)
class UserGraph(EventGraph):
    """An `EventGraph` plus four parts that need data from outside the history.

    Each part is costly and not every call needs it, so a `with_` method adds it to a copy:

    - `with_preferences` needs the share of the catalogue that has each of the `topic_keys`;
    - `with_names` needs the embeddings of the `missing_names`;
    - `with_topics` needs the embedder's classifiers, and gives memories topics and entities better types;
    - `with_communities` needs a partition, saved or newly found.

    `version` is the store's when the events were read.
    """

    version: Version
    half_life_days: float
    names: NameIndex = field(default_factory=NameIndex)
    _preference_state: PreferenceState | None = None
    _classifiers: Classifiers | None = None
    _community_index: CommunityIndex | None = None

    def extended(self, entries: Sequence[HistoryEntry]) -> Self:
        """The graph with later events appended. Call the `with_` methods again afterwards."""
        return super().extended(entries).without_preferences()

    def topic_keys(self) -> set[str]:
        """The keys of the tags and concepts of what the user rated, bought or clicked."""
        return behaviour.topic_keys(self.action_scores, self.entities)

    def with_preferences(self, topic_shares: Mapping[str, float]) -> Self:
        decay = Decay(self.now, self.half_life_days)
        scores, entities = self.action_scores, self.entities
        inferred = behaviour.topic_preferences(self.history, scores, entities, topic_shares, decay)
        return replace(self, _preference_state=self.preference_index.state(self.history, inferred, decay))

    def without_preferences(self) -> Self:
        return replace(self, _preference_state=None, _classifiers=None)

    def missing_names(self, *, entities: bool, memories: bool) -> list[str]:
        """The names of entities, and the words of preferences and facts, that have no vector yet."""
        wanted: list[str | None] = [*entity_names(self.entities, self.speakers)] if entities else []
        for state in (self._plain_preferences, self.fact_index.state(self.now)) if memories else ():
            wanted += map(phrase_of, (*state.current, *state.ended))
        return [name for name in dict.fromkeys(wanted) if name and name not in self.names.row_of]

    def with_names(self, vectors: Mapping[str, np.ndarray]) -> Self:
        return replace(self, names=self.names.extended(vectors, self.entities, self.speakers))

    def with_topics(self, classifiers: Classifiers) -> Self:
        return replace(self, _classifiers=classifiers)

    def with_communities(self, partition: Partition) -> Self:
        """The graph with communities. Events that the partition lacks join the nearest one."""
        return replace(self, _community_index=index_communities(self, partition, self._community_index))

    @cached_property
    def preferences(self) -> list[Preference]:
        current = self._plain_preferences.current
        return self._with_topics(current, self.preference_evidence) if self._classifiers else current

    @cached_property
    def preference_state(self) -> PreferenceState:
        return PreferenceState(self.preferences, self._with_topics(self._plain_preferences.ended))

    @cached_property
    def fact_state(self) -> FactState:
        current, ended = self.fact_index.state(self.now)
        return FactState(self._with_topics(current), self._with_topics(ended))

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
            self.entities.record(c, self.entity_types[c], self.history) for c in self.entities.by_frequency()
        ]

    def entity(self, key: str, name: str, memories: Sequence[Preference | Fact]) -> Entity | None:
        """The entity with this key. What no event mentions by itself is made from the memories of it."""
        if (column := self.entities.column_of.get(key)) is not None:
            return self.entities.record(column, self.entity_types[column], self.history)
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

    @cached_property
    def preference_evidence(self) -> EvidenceIndex:
        return self._index_evidence(self._plain_preferences.current)

    @cached_property
    def fact_evidence(self) -> EvidenceIndex:
        return self._index_evidence(self.facts)

    @cached_property
    def evidence_by_topic(self) -> Mapping[str, np.ndarray]:
        """The rows behind the facts and the stated preferences, by the group of their topic."""
        stated = (p for state in self.preference_state for p in state if p.source != "behaviour")
        memories: list[Fact | Preference] = [*self.fact_state.select(history=True), *stated]
        rows: dict[str, list[int]] = defaultdict(list)
        for memory in memories:
            rows[(memory.topic or "").partition("/")[0]] += (self.row_of[id] for id in memory.evidence)
        return {group: np.unique(own) for group, own in rows.items() if group}

    @cached_property
    def target_vectors(self) -> Vectors:
        """A vector for each preference's target. An item takes the vector of its event."""
        phrases = [number for number, preference in enumerate(self.preferences) if not preference.item]
        vectors = self.preference_evidence.vectors.copy()
        if phrases and vectors.size:
            vectors[phrases] = self.names.vectors_of(self.preferences[number].target for number in phrases)
        return vectors

    @cached_property
    def top_communities(self) -> Mapping[int, Community]:
        """By their labels."""
        return self._summarize(0)

    @property
    def _plain_preferences(self) -> PreferenceState:
        return _require(self._preference_state, "with_preferences")

    def _with_topics(self, memories: list[Memory], evidence: EvidenceIndex | None = None) -> list[Memory]:
        if not (self._classifiers and memories):
            return memories
        quotes = (evidence or self._index_evidence(memories)).vectors
        return with_topics(memories, quotes, self.names, self._classifiers.topics)

    def _index_evidence(self, records: Sequence[Preference | Fact]) -> EvidenceIndex:
        rows = [self.row_of[record.evidence[0]] for record in records]
        return index_evidence(records, self.history, rows, self.vectors)

    def _summarize(self, depth: int) -> Mapping[int, Community]:
        return summarize(self, self.levels[depth:], self.knowledge) if depth < len(self.levels) else {}


def _require(part: T | None, method: str) -> T:
    if part is None:
        raise RuntimeError(f"This part of the graph is missing. Call {method} first.")
    return part
