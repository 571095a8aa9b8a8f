"""Filling a token budget, one record at a time."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import TypeVar

import regex

from personagraph.graph import UserGraph
from personagraph.graph.constraints.people import LIMIT_VERBS, Limit
from personagraph.graphrag.context import layout
from personagraph.records import Community, Fact, Hit, Preference

T = TypeVar("T")

# A citation's number is not known until the end, so its cost is counted with this one.
PLACEHOLDER_NUMBER = 99
# Tokenizers keep a common word whole, and split long words, numbers, codes and all that is not ASCII.
_PIECE = regex.compile(r"\w(?=\w{0,7}\d)|(?<=\d\w{0,7})\w|[A-Z]?[a-z]{1,7}|[A-Z]{1,2}|\S|\n")


def estimate_tokens(text: str) -> int:
    """A token count that errs on the high side for prose. It is additive over lines."""
    return len(_PIECE.findall(text)) + (len(text.encode()) - len(text)) // 2


@dataclass
class Packer:
    """Collects a context's records. An `add_` method takes one, and returns True, if it fits the `budget`.

    `excerpts` has the text of each chosen event by row, and `used` the tokens spent so far.
    """

    graph: UserGraph
    budget: int
    count_tokens: Callable[[str], int]
    numbered: bool = True
    document_fields: Collection[str] = ()
    constraints: list[Preference] = field(default_factory=list)
    limits: list[Limit] = field(default_factory=list)
    instructions: list[Fact] = field(default_factory=list)
    preferences: list[Preference] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)
    communities: list[Community] = field(default_factory=list)
    excerpts: dict[int, str] = field(default_factory=dict)
    documents: list[Hit] = field(default_factory=list)
    trends: list[str] = field(default_factory=list)
    style: list[str] = field(default_factory=list)
    used: int = 0
    _events: dict[int, str] = field(default_factory=dict)
    _undo: list[Callable[[], object]] = field(default_factory=list)

    def add_preference(self, preference: Preference) -> bool:
        line = layout.preference_line(preference, self._number())
        if preference.constraint:
            return self._add(preference, line, "constraints", self.constraints)
        return self._add(preference, line, "preferences", self.preferences)

    def add_limit(self, limit: Limit) -> bool:
        return self._add(limit, layout.limit_line(limit, self._number()), "constraints", self.limits)

    def add_fact(self, fact: Fact) -> bool:
        if fact.relation in LIMIT_VERBS or fact in (
            *self.instructions,
            *self.facts,
        ):  # limits are constraints
            return True
        if layout.is_instruction(fact):
            return self._add(fact, layout.fact_line(fact, self._number()), "instructions", self.instructions)
        return self._add(fact, layout.fact_line(fact, self._number()), "facts", self.facts)

    def add_community(self, community: Community) -> bool:
        return self._add(community, layout.community_line(community), "communities", self.communities)

    def add_document(self, hit: Hit) -> bool:
        line = layout.document_line(hit, self._number(), self.document_fields)
        return self._add(hit, line, "documents", self.documents)

    def add_trend(self, trend: str) -> bool:
        return self._add(trend, layout.note_line(trend), "trends", self.trends)

    def add_style(self, line: str) -> bool:
        return self._add(line, layout.note_line(line), "style", self.style)

    def add_event(self, row: int, excerpt: str) -> bool:
        if row in self.excerpts or not self.graph.visible[row]:
            return True
        self._events[row] = layout.event_text(self.graph, row, excerpt)
        line = layout.hit_line(self._events[row], self._number(len(self.excerpts) + 1))
        if fits := self._reserve(line, "hits", not self.excerpts, self.excerpts.popitem):
            self.excerpts[row] = excerpt
        return fits

    def finish(self) -> str:
        """The text. If the whole counts as more tokens than its lines did, the last records are dropped."""
        while self.count_tokens(text := self._render()) > self.budget and self._undo:
            self._undo.pop()()
        return text

    def _number(self, number: int = PLACEHOLDER_NUMBER) -> int | None:
        return number if self.numbered else None

    def _add(self, record: T, line: str, section: str, kept: list[T]) -> bool:
        if fits := self._reserve(line, section, not kept, kept.pop):
            kept.append(record)
        return fits

    def _reserve(self, line: str, section: str, opens_section: bool, undo: Callable[[], object]) -> bool:
        cost = self.count_tokens(f"{layout.HEADINGS[section]}\n{line}\n" if opens_section else f"{line}\n")
        if self.used + cost > self.budget:
            return False
        self.used += cost
        self._undo.append(undo)
        return True

    def _render(self) -> str:
        numbers = {self.graph.history[row].event.id: n for n, row in enumerate(self.excerpts, start=1)}

        def source(record: Preference | Fact) -> int | None:
            return next((self._number(numbers[id]) for id in record.evidence if id in numbers), None)

        hits = [layout.hit_line(self._events[row], self._number(n)) for n, row in enumerate(self.excerpts, 1)]
        documents = enumerate(self.documents, start=len(hits) + 1)
        sections = {
            "constraints": [
                *(layout.preference_line(p, source(p)) for p in self.constraints),
                *(layout.limit_line(limit, source(limit.fact)) for limit in self.limits),
            ],
            "instructions": [layout.fact_line(fact, source(fact)) for fact in self.instructions],
            "preferences": [layout.preference_line(p, source(p)) for p in self.preferences],
            "facts": [layout.fact_line(fact, source(fact)) for fact in self.facts],
            "communities": list(map(layout.community_line, self.communities)),
            "trends": list(map(layout.note_line, self.trends)),
            "style": list(map(layout.note_line, self.style)),
            "hits": hits,
            "documents": [
                layout.document_line(hit, self._number(n), self.document_fields) for n, hit in documents
            ],
        }
        return layout.join_sections(sections)
