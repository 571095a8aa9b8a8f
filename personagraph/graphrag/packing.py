"""Filling a token budget, one record at a time."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

from personagraph.graph import UserGraph
from personagraph.graphrag import layout
from personagraph.records import Community, Fact, Hit, Preference

T = TypeVar("T")


@dataclass
class Packer:
    """Each `add_` method takes a record only if the whole text still fits within `budget` tokens."""

    graph: UserGraph
    budget: int
    count_tokens: Callable[[str], int]
    numbered: bool = True
    constraints: list[Preference] = field(default_factory=list)
    preferences: list[Preference] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)
    communities: list[Community] = field(default_factory=list)
    excerpts: dict[int, str] = field(default_factory=dict)
    documents: list[Hit] = field(default_factory=list)
    trends: list[str] = field(default_factory=list)
    style: list[str] = field(default_factory=list)
    used: int = 0
    _undo: list[Callable[[], object]] = field(default_factory=list)

    def add_preference(self, preference: Preference) -> bool:
        name, kept = (
            ("constraints", self.constraints) if preference.constraint else ("preferences", self.preferences)
        )
        return self._add(preference, layout.preference_line(preference, self._shown(99)), name, kept)

    def add_fact(self, fact: Fact) -> bool:
        return self._add(fact, layout.fact_line(fact, self._shown(99)), "facts", self.facts)

    def add_community(self, community: Community) -> bool:
        return self._add(community, layout.community_line(community), "communities", self.communities)

    def add_document(self, hit: Hit) -> bool:
        return self._add(hit, layout.document_line(hit, self._shown(99)), "documents", self.documents)

    def add_trend(self, trend: str) -> bool:
        return self._add(trend, layout.note_line(trend), "trends", self.trends)

    def add_style(self, line: str) -> bool:
        return self._add(line, layout.note_line(line), "style", self.style)

    def add_event(self, row: int, excerpt: str) -> bool:
        if row in self.excerpts:
            return True
        line = layout.hit_line(self.graph, row, excerpt, self._shown(len(self.excerpts) + 1))
        if fits := self._take(line, "hits", not self.excerpts, self.excerpts.popitem):
            self.excerpts[row] = excerpt
        return fits

    def finish(self) -> str:
        """The text. A tokenizer may count the whole as more than its lines; then the latest records go."""
        while self.count_tokens(text := self._text()) > self.budget and self._undo:
            self._undo.pop()()
        return text

    def _shown(self, number: int) -> int | None:
        return number if self.numbered else None

    def _add(self, record: T, line: str, section: str, kept: list[T]) -> bool:
        if fits := self._take(line, section, not kept, kept.pop):
            kept.append(record)
        return fits

    def _take(self, line: str, section: str, opens_section: bool, undo: Callable[[], object]) -> bool:
        cost = self.count_tokens(f"{layout.HEADINGS[section]}\n{line}\n" if opens_section else f"{line}\n")
        if self.used + cost > self.budget:
            return False
        self.used += cost
        self._undo.append(undo)
        return True

    def _text(self) -> str:
        numbers = {self.graph.history[row].event.id: n for n, row in enumerate(self.excerpts, start=1)}

        def source(record: Preference | Fact) -> int | None:
            return next((self._shown(numbers[id]) for id in record.evidence if id in numbers), None)

        hits = [
            layout.hit_line(self.graph, row, text, self._shown(n))
            for n, (row, text) in enumerate(self.excerpts.items(), start=1)
        ]
        return layout.join_sections(
            {
                "constraints": [layout.preference_line(p, source(p)) for p in self.constraints],
                "preferences": [layout.preference_line(p, source(p)) for p in self.preferences],
                "facts": [layout.fact_line(fact, source(fact)) for fact in self.facts],
                "communities": list(map(layout.community_line, self.communities)),
                "trends": list(map(layout.note_line, self.trends)),
                "style": list(map(layout.note_line, self.style)),
                "hits": hits,
                "documents": [
                    layout.document_line(d, self._shown(n))
                    for n, d in enumerate(self.documents, len(hits) + 1)
                ],
            }
        )
