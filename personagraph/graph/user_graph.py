"""One user's graph. It never changes, and each part is worked out when it is first needed."""

import weakref
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from itertools import chain
from typing import Any, TypeVar

import numpy as np

from personagraph.graph import behaviour, clustering
from personagraph.graph.ageing import Ageing
from personagraph.graph.communities import Level
from personagraph.graph.entities import EntityIndex
from personagraph.graph.facts import FactIndex, FactState
from personagraph.graph.grounds import Grounds, fact_grounds, preference_grounds
from personagraph.graph.history import Entry
from personagraph.graph.keywords import KeywordIndex
from personagraph.graph.names import NameIndex, NameVectors, name_matrix
from personagraph.graph.outdated import Outdated
from personagraph.graph.placement import Placement, place
from personagraph.graph.preferences import Attitudes, PreferenceState
from personagraph.graph.resolution import Resolver
from personagraph.graph.threads import Threads
from personagraph.graph.traits import Traits
from personagraph.graph.vectors import VectorIndex
from personagraph.graph.verdicts import Verdicts, find_verdicts
from personagraph.graph.walk import Walk
from personagraph.records import Entity, Fact, Preference
from personagraph.records.stored import Partition, Vectors, Version

T = TypeVar("T")

# The parts that a later graph carries on from. Each reads only the events that it has not seen.
GROWING = ("threads", "vectors", "keywords", "traits", "resolver", "entities", "names", "attitudes", "claims")


@dataclass(frozen=True, eq=False)
class UserGraph:
    """An event's row, in every array, is its place in `history`.

    `saved` are communities found earlier, which later events join. With none, they are found afresh.
    """

    version: Version
    history: Sequence[Entry]
    topic_shares: Callable[[Collection[str]], Mapping[str, float]]
    name_vectors: NameVectors
    half_life_days: float
    as_of: datetime | None = None
    saved: Partition | None = None
    _earlier: dict[str, Any] = field(default_factory=dict, init=False)

    def continued(self, later: Sequence[Entry] = (), **changes: Any) -> "UserGraph":
        """The graph with `later` events after these. It equals one that is built from them all."""
        graph = replace(self, history=[*self.history, *later], **changes)
        parts = self._earlier | vars(self)
        has_these = graph.saved and graph.saved is (self.saved or parts.get("partition"))
        kept = (*GROWING, "placement", "theme_words") if has_these else GROWING
        graph._earlier.update({name: parts[name] for name in kept if name in parts})
        return graph

    def _so_far(self, name: str, make: Callable[[], T]) -> T:
        part: T = self._earlier.pop(name, None) or make()
        return part

    @cached_property
    def threads(self) -> Threads:
        return self._so_far("threads", Threads).extended(self.history)

    @property
    def row_of(self) -> Mapping[str, int]:
        return self.threads.row_of

    @cached_property
    def vectors(self) -> VectorIndex:
        return self._so_far("vectors", VectorIndex).extended(self.history)

    @cached_property
    def keywords(self) -> KeywordIndex:
        index = self._so_far("keywords", KeywordIndex)
        return index.extended(entry.searchable for entry in self.history[len(index.lengths) :])

    @cached_property
    def traits(self) -> Traits:
        return self._so_far("traits", Traits).extended(self.history)

    @cached_property
    def resolver(self) -> Resolver:
        return self._so_far("resolver", Resolver).extended(self.history)

    @cached_property
    def entities(self) -> EntityIndex:
        return self._so_far("entities", EntityIndex).extended(self.history, self.resolver)

    @cached_property
    def names(self) -> NameIndex:
        return self._so_far("names", NameIndex).extended(self.entities, self.speakers, self.name_vectors)

    @cached_property
    def attitudes(self) -> Attitudes:
        return self._so_far("attitudes", Attitudes).extended(self.history, self.resolver)

    @cached_property
    def claims(self) -> FactIndex:
        return self._so_far("claims", FactIndex).extended(self.history, self.resolver)

    @cached_property
    def entity_records(self) -> list[Entity]:
        return self.entities.records(self.history)

    @cached_property
    def verdicts(self) -> Verdicts:
        return find_verdicts(self.history, np.flatnonzero(self.traits.is_feedback).tolist(), self.row_of)

    @property
    def speakers(self) -> Mapping[str, str]:
        """Each named speaker's role."""
        return self.traits.roles

    def subject_of(self, speakers: Sequence[str]) -> str | None:
        """The first of these speakers, unless that is the user."""
        return next((name for name in speakers[:1] if self.speakers[name] != "user"), None)

    @cached_property
    def action_scores(self) -> dict[int, float]:
        return behaviour.action_scores([entry.event for entry in self.history])

    @cached_property
    def preference_state(self) -> PreferenceState:
        latest = self.history[-1].event.time if self.history else None
        ageing = Ageing(self.as_of or latest, self.half_life_days)
        scores = self.action_scores
        tastes = behaviour.topic_tastes(self.history, scores, self.entities, self.topic_shares, ageing)
        return self.attitudes.state(self.history, tastes, ageing)

    @property
    def preferences(self) -> list[Preference]:
        return self.preference_state.current

    @property
    def fact_state(self) -> FactState:
        return self.claims.state

    @property
    def facts(self) -> list[Fact]:
        return self.fact_state.current

    @cached_property
    def outdated(self) -> Outdated:
        of_facts = (story.endings for story in self.claims.stories.values())
        return Outdated(
            chain.from_iterable(chain(self.attitudes.endings.values(), of_facts)), len(self.history)
        )

    @cached_property
    def grounds(self) -> Grounds:
        return preference_grounds(self.preferences, self.history, self.row_of, self.vectors)

    @cached_property
    def fact_grounds(self) -> Grounds:
        return fact_grounds(self.facts, self.history, self.row_of, self.vectors)

    @cached_property
    def target_vectors(self) -> Vectors:
        """One a preference. An item's is that of its event."""
        phrases = [number for number, preference in enumerate(self.preferences) if not preference.item]
        vectors = self.grounds.vectors.copy()
        if phrases and vectors.size:
            vectors[phrases] = name_matrix([self.preferences[n].target for n in phrases], self.name_vectors)
        return vectors

    @cached_property
    def walk(self) -> Walk:
        return Walk(self.entities, self.threads, self.levels[-1].labels)

    @cached_property
    def placement(self) -> Placement:
        placement = self._so_far("placement", lambda: place(self._paths(), self.vectors.events()))
        return placement.extended(self.vectors)

    def _paths(self) -> np.ndarray:
        if not self.saved:
            return clustering.cluster(self)
        unplaced = (-1,) * clustering.LEVELS
        return np.array([self.saved.paths.get(id, unplaced) for id in self.row_of])

    @cached_property
    def levels(self) -> list[Level]:
        """None for an empty history. With no cycle between them, an outdated graph is freed at once."""
        return [
            Level(weakref.proxy(self), depth) for depth in range(clustering.LEVELS if self.history else 0)
        ]

    @cached_property
    def partition(self) -> Partition:
        """The communities as they were found, before any event joined them."""
        if self.saved:
            return self.saved
        paths = dict(zip(self.row_of, map(tuple, self.placement.paths.tolist()), strict=True))
        top = self.levels[0].communities
        return Partition(self.version, paths, tuple(c.title for c in top), tuple(c.summary for c in top))

    @cached_property
    def theme_words(self) -> KeywordIndex:
        """One text for each top community."""
        texts = map(" ".join, zip(self.partition.titles, self.partition.summaries, strict=True))
        return self._so_far("theme_words", lambda: KeywordIndex().extended(texts))
