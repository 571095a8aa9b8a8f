"""A view of a user's graph that shows only some of the events, and what follows from those."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from personagraph.graph.communities.summaries import summarize
from personagraph.graph.constraints.people import Limit
from personagraph.graph.evidence import MemoryIndex
from personagraph.graph.facts import FactState
from personagraph.graph.index.features import Feedback
from personagraph.graph.outdated import OutdatedEvents
from personagraph.graph.pagerank import PageRank
from personagraph.graph.preferences.state import PreferenceState
from personagraph.graph.topics import MemoryT
from personagraph.graph.user_graph import UserGraph
from personagraph.records import Community, Event, Fact, Preference
from personagraph.records.caching import cached_property
from personagraph.records.extraction import THE_USER
from personagraph.text.terms import terms


@dataclass(frozen=True, eq=False, kw_only=True)
class FilteredGraph(UserGraph):
    """It shares every index with the `whole` graph, so what has ended there has ended here too.

    A memory stays if a visible event is behind it, and visible events have its words. A limit always stays.
    """

    whole: UserGraph
    mask: np.ndarray

    @property
    def visible(self) -> np.ndarray:
        return self.mask

    def shows(self, phrase: str) -> bool:
        return all(self.mask[self.keywords.rows_with(term)].any() for term in terms(phrase))

    def theme_of(self, row: int) -> str | None:
        return None

    @cached_property
    def fact_state(self) -> FactState:
        current, ended = self.whole.fact_state
        return FactState(self._narrowed(current), self._narrowed(ended))

    @cached_property
    def limits(self) -> list[Limit]:
        return [limit._replace(fact=self._as_limit(limit.fact)) for limit in self.whole.limits]

    @cached_property
    def outdated(self) -> OutdatedEvents:
        return self.whole.outdated

    @cached_property
    def feedback(self) -> Feedback:
        return self.whole.feedback

    @cached_property
    def action_scores(self) -> dict[int, float]:
        return self.whole.action_scores

    @cached_property
    def preference_state(self) -> PreferenceState:
        current, ended = self.whole.preference_state
        return PreferenceState(self._narrowed(current), self._narrowed(ended))

    def community(self, label: int) -> Community | None:
        """A saved title may come from hidden events."""
        return self.top_communities.get(label)

    @cached_property
    def pagerank(self) -> PageRank:
        return self.whole.pagerank

    def _index_with(self, memories: Sequence[Preference | Fact]) -> MemoryIndex:
        """A narrowed memory is a new record, and may have another best event."""
        return self.memory_index.extended(memories, self, self.names, self.knowledge.topics)

    def _summarize(self, depth: int) -> Mapping[int, Community]:
        """A limit that only hidden events state is in no summary."""
        if depth >= len(self.levels):
            return {}
        knowledge = self.knowledge._replace(current=[m for m in self.knowledge.current if m.quote])
        return summarize(self, self.levels[depth:], knowledge)

    def _narrowed(self, memories: Iterable[MemoryT]) -> list[MemoryT]:
        kept = []
        for memory in memories:
            evidence = tuple(id for id in memory.evidence if self.mask[self.row_of[id]])
            if evidence and self._shows_words_of(memory, is_whole=evidence == memory.evidence):
                texts = [self.history[self.row_of[id]].text for id in evidence]
                is_quoted = evidence == memory.evidence or any(memory.quote in text for text in texts)
                kept.append(replace(memory, evidence=evidence, quote=memory.quote if is_quoted else texts[0]))
            elif not memory.until and isinstance(memory, Preference) and memory.constraint:
                kept.append(replace(memory, quote=""))
        return kept

    def _as_limit(self, fact: Fact) -> Fact:
        return next(iter(self._narrowed([fact])), replace(fact, quote=""))

    def _shows_words_of(self, memory: Fact | Preference, *, is_whole: bool) -> bool:
        """A name, or the most exact wording of a value, may have come from another event."""
        subject, value = (memory.subject, memory.value) if isinstance(memory, Fact) else ("", memory.target)
        phrases = (each for each in (subject, value) if each != THE_USER)
        return all(self.shows(phrase) for phrase in phrases if not (is_whole and phrase.islower()))


def filtered(graph: UserGraph, is_visible: Callable[[Event], bool]) -> UserGraph:
    mask = np.fromiter((is_visible(entry.event) for entry in graph.history), bool, len(graph.history))
    if mask.all():
        return graph
    return FilteredGraph(whole=graph, mask=mask, **{f.name: getattr(graph, f.name) for f in fields(graph)})
