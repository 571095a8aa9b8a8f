"""The part of a user's graph that follows from their events alone."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import chain
from typing import Self

import numpy as np

from personagraph.graph.constraints.people import Limit, find_limits
from personagraph.graph.entities.index import EntityIndex
from personagraph.graph.entities.resolution import Resolver
from personagraph.graph.facts import FactIndex, FactState
from personagraph.graph.history import History, HistoryEntry
from personagraph.graph.index.conversations import ConversationIndex
from personagraph.graph.index.features import EventFeatures, Feedback, read_feedback
from personagraph.graph.index.keywords import KeywordIndex
from personagraph.graph.index.vectors import VectorIndex
from personagraph.graph.outdated import Ending, OutdatedEvents
from personagraph.graph.pagerank import PageRank
from personagraph.graph.preferences.behaviour import ActionIndex
from personagraph.graph.preferences.state import PreferenceIndex
from personagraph.graph.statements import StatementIndex
from personagraph.records import Fact, Preference
from personagraph.records.caching import cached_property


@dataclass(frozen=True, eq=False, kw_only=True)
class EventGraph:
    """A history and its indexes. It starts empty, and `extended` adds events.

    An event's *row*, in every array, is its position in `history`. Each index is immutable too: its own
    `extended` takes the whole history, reads the rows that it has not seen, and returns a new index.
    """

    as_of: datetime | None = None
    history: History = field(default_factory=History)
    conversations: ConversationIndex = field(default_factory=ConversationIndex)
    vectors: VectorIndex = field(default_factory=VectorIndex)
    keywords: KeywordIndex = field(default_factory=KeywordIndex)
    features: EventFeatures = field(default_factory=EventFeatures)
    statements: StatementIndex = field(default_factory=StatementIndex)
    resolver: Resolver = field(default_factory=Resolver)
    entities: EntityIndex = field(default_factory=EntityIndex)
    preference_index: PreferenceIndex = field(default_factory=PreferenceIndex)
    fact_index: FactIndex = field(default_factory=FactIndex)

    def extended(self, entries: Sequence[HistoryEntry]) -> Self:
        """The graph with later events appended. It equals a graph built from all the events at once."""
        history = self.history.extended(entries)
        resolver = self.resolver.extended(history)
        facts = self.fact_index.extended(history, resolver)
        return replace(
            self,
            history=history,
            conversations=self.conversations.extended(history),
            vectors=self.vectors.extended(history),
            keywords=self.keywords.extended(entry.searchable for entry in entries),
            features=self.features.extended(history),
            statements=self.statements.extended(history),
            resolver=resolver,
            entities=self.entities.extended(history, resolver, facts.people, facts.roles_as_of),
            preference_index=self.preference_index.extended(history, resolver),
            fact_index=facts,
        )

    @property
    def row_of(self) -> Mapping[str, int]:
        """Each event's row, by its id."""
        return self.history.row_of

    @property
    def speakers(self) -> Mapping[str, str]:
        """Each named speaker's role."""
        return self.features.roles

    def event_naming(self, phrase: str, evidence: Sequence[str]) -> str:
        """The first of these events that has the phrase. A name may come from another than the best one."""
        naming = (id for id in evidence if phrase.lower() in self.history[self.row_of[id]].text.lower())
        return next(naming, evidence[0])

    def subject_of(self, speakers: Sequence[str]) -> str | None:
        """The speaker whom a question is about: the first of these, or None if that is the user."""
        return next((name for name in speakers[:1] if self.speakers[name] != "user"), None)

    @property
    def now(self) -> datetime | None:
        """The time up to which evidence decays and plans expire: `as_of`, or else the latest event's."""
        return self.as_of or (self.history[-1].event.time if self.history else None)

    @cached_property
    def fact_state(self) -> FactState:
        return self.fact_index.state(self.now)

    @property
    def facts(self) -> list[Fact]:
        return self.fact_state.current

    @cached_property
    def limits(self) -> list[Limit]:
        """What other people must avoid or require."""
        return find_limits(self.facts)

    @property
    def visible(self) -> np.ndarray:
        """Whether each event may be shown. A filter hides some."""
        return np.broadcast_to(True, len(self.history))

    def shows(self, phrase: str) -> bool:
        """False if only hidden events have one of the phrase's words."""
        return True

    @cached_property
    def feedback(self) -> Feedback:
        return read_feedback(self.history, np.flatnonzero(self.features.is_feedback).tolist(), self.row_of)

    @cached_property
    def action_scores(self) -> dict[int, float]:
        """The score of each of the user's own actions, from -1 to 1, by row."""
        return dict(zip(self.actions.rows.tolist(), self.actions.scores.tolist(), strict=True))

    @property
    def actions(self) -> ActionIndex:
        return self.preference_index.observations.actions

    @cached_property
    def item_rows(self) -> list[int]:
        """The rows of the user's own ratings, and events that have an item or a title."""
        return list(np.flatnonzero(self.features.has_item & self.features.by_user).tolist())

    @cached_property
    def pagerank(self) -> PageRank:
        return PageRank(self.entities, self.conversations)

    @property
    def endings(self) -> Iterator[Ending[Preference | Fact]]:
        return chain(*self.preference_index.endings.values(), self.fact_index.endings)

    @cached_property
    def outdated(self) -> OutdatedEvents:
        return OutdatedEvents(self.endings, len(self.history))
