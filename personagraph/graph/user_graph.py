"""One user's graph. It never changes, and each part is worked out when it is first needed."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

import numpy as np
from scipy import sparse

from personagraph.graph import behaviour, clustering
from personagraph.graph.communities import Level
from personagraph.graph.entities import EntityIndex, index_entities
from personagraph.graph.facts import FactState, fact_state
from personagraph.graph.grounds import Grounds, fact_grounds, preference_grounds
from personagraph.graph.history import Entry
from personagraph.graph.keywords import KeywordIndex
from personagraph.graph.links import membership, session_links, turn_links, walk_matrix
from personagraph.graph.names import NameIndex, NameVectors, index_names, name_matrix, topical_vectors
from personagraph.graph.observations import Ageing, corrected, stated
from personagraph.graph.preferences import PreferenceState, preference_state
from personagraph.graph.resolution import Resolver, resolve
from personagraph.graph.traits import Traits, find_traits
from personagraph.graph.vectors import VectorIndex
from personagraph.graph.verdicts import Verdicts, find_verdicts
from personagraph.records import Fact, Mention, Preference
from personagraph.records.stored import Vectors, Version

Paths = Mapping[str, tuple[int, ...]]


@dataclass(frozen=True, eq=False)
class UserGraph:
    """An event's row, in every array, is its place in `history`.

    `saved_paths` are communities found earlier, which later events join. With none, they are found afresh.
    """

    version: Version
    history: Sequence[Entry]
    topic_shares: Callable[[Collection[str]], Mapping[str, float]]
    name_vectors: NameVectors
    half_life_days: float
    as_of: datetime | None = None
    saved_paths: Paths | None = None

    @cached_property
    def row_of(self) -> dict[str, int]:
        return {entry.event.id: row for row, entry in enumerate(self.history)}

    @cached_property
    def vectors(self) -> VectorIndex:
        return VectorIndex(self.history)

    @cached_property
    def keywords(self) -> KeywordIndex:
        return KeywordIndex(entry.searchable for entry in self.history)

    @cached_property
    def resolver(self) -> Resolver:
        targets = (Mention(s.target, "target") for entry in self.history for s in entry.extraction.signals)
        return resolve([*targets, *(mention for entry in self.history for mention in entry.mentions)])

    @cached_property
    def entities(self) -> EntityIndex:
        return index_entities(self.history, self.resolver)

    @cached_property
    def turns(self) -> sparse.csr_array:
        return turn_links(self.history)

    @cached_property
    def sessions(self) -> sparse.csr_array:
        return session_links(self.history)

    @cached_property
    def traits(self) -> Traits:
        return find_traits(self.history)

    @cached_property
    def verdicts(self) -> Verdicts:
        return find_verdicts(self.history, self.row_of)

    @cached_property
    def speakers(self) -> dict[str, str]:
        """Each named speaker's role."""
        return {entry.event.speaker: entry.event.role for entry in self.history if entry.event.speaker}

    def subject_of(self, speakers: Sequence[str]) -> str | None:
        """The first of these speakers, unless that is the user."""
        return next((name for name in speakers[:1] if self.speakers[name] != "user"), None)

    @cached_property
    def names(self) -> NameIndex:
        return index_names(self.entities, self.speakers, self.name_vectors)

    @cached_property
    def target_vectors(self) -> Vectors:
        """One a preference. An item's is that of its event."""
        phrases = [number for number, preference in enumerate(self.preferences) if not preference.item]
        vectors = self.grounds.vectors.copy()
        if phrases and vectors.size:
            vectors[phrases] = name_matrix([self.preferences[n].target for n in phrases], self.name_vectors)
        return vectors

    @cached_property
    def action_scores(self) -> dict[int, float]:
        return behaviour.action_scores([entry.event for entry in self.history])

    @cached_property
    def preference_state(self) -> PreferenceState:
        latest = self.history[-1].event.time if self.history else None
        ageing = Ageing(self.as_of or latest, self.half_life_days)
        scores = self.action_scores
        tastes = behaviour.topic_tastes(self.history, scores, self.entities, self.topic_shares, ageing)
        observations = [
            *stated(self.history, self.resolver),
            *corrected(self.history, self.resolver),
            *behaviour.item_observations(self.history, scores, self.resolver),
        ]
        return preference_state(self.history, observations, tastes, ageing)

    @property
    def preferences(self) -> list[Preference]:
        return self.preference_state.current

    @cached_property
    def fact_state(self) -> FactState:
        return fact_state(self.history, self.resolver)

    @property
    def facts(self) -> list[Fact]:
        return self.fact_state.current

    @cached_property
    def outdated(self) -> dict[int, Preference | Fact]:
        """By row, something that the event showed and that has since ended."""
        ended: list[Preference | Fact] = [*self.preference_state.ended, *self.fact_state.ended]
        return {self.row_of[id]: each for each in ended for id in each.evidence}

    @cached_property
    def revisions(self) -> list[tuple[int, int]]:
        """The row of each outdated event with that of the event that outdated it, the earliest first."""
        ended: list[tuple[Preference | Fact, str]] = [
            *self.preference_state.ended.items(),
            *self.fact_state.ended.items(),
        ]
        return sorted((self.row_of[id], self.row_of[by]) for each, by in ended for id in each.evidence)

    @cached_property
    def grounds(self) -> Grounds:
        return preference_grounds(self.preferences, self.history, self.row_of, self.vectors)

    @cached_property
    def fact_grounds(self) -> Grounds:
        return fact_grounds(self.facts, self.history, self.row_of, self.vectors)

    @cached_property
    def walk(self) -> sparse.csr_array:
        return walk_matrix(
            self.entities,
            self.turns,
            sparse.vstack([self.sessions, membership(self.levels[-1].labels)], "csr"),
        )

    @cached_property
    def paths(self) -> np.ndarray:
        if self.saved_paths:
            unplaced = (-1,) * clustering.LEVELS
            paths = np.array([self.saved_paths.get(entry.event.id, unplaced) for entry in self.history])
            return clustering.join_nearest(paths, self.vectors.events)
        entities = self.entities.links.multiply(self.entities.rarity).tocsr()
        terms = self.keywords.weights.multiply(self.keywords.idf).tocsr()
        topics = topical_vectors(self.vectors.events, self.names, self.entities.rarity)
        return clustering.cluster(topics, entities, terms, self.turns)

    @cached_property
    def levels(self) -> list[Level]:
        return [Level(self, depth) for depth in range(clustering.LEVELS)]
