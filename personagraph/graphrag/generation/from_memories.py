"""Answers that the graph holds, such as "Denver, since June 2025 [1]. Before that, Leeds [2]"."""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime

from personagraph.graph.descriptions import attitude, describe_change, describe_fact
from personagraph.graph.facts.relations import FAVOURITE_PREFIX, SINGLE_VALUED
from personagraph.graph.facts.values import country_of, roles_within
from personagraph.graph.profile import recent_changes
from personagraph.graphrag.retrieval.retriever import Retrieval
from personagraph.queries.patterns import Memory, value_of
from personagraph.records import Fact, Preference
from personagraph.text.formatting import as_sentence, join_with_and, pluralize
from personagraph.text.periods import Period
from personagraph.text.terms import phrase_key, terms, words

MAX_LISTED = 30
# If the parser is less sure of the relation, its memories count only as far as their events answer.
MIN_SURENESS = 0.4
# How like the focus a memory must be to be listed. Any other must be named by it. No allergy is left out.
MIN_FIT = {"likes": 0.45, "dislikes": 0.45, "avoids": 0}
# These are deeds, or may be about anything, so an answer has to be read from the events.
UNSPECIFIC = ("", "did", "bought", "assistant", "is_a", "plans")
ACTIONS = {"bought": ("purchase",), "did": ("view", "click", "search", "rating")}

# Takes an event's row and the words to quote from it, and gives a space and its number in brackets.
Cite = Callable[[int, str], str]


class MemoryAnswer:
    """`text()` is empty unless memories fit the question exactly."""

    def __init__(self, retrieval: Retrieval, cite: Cite) -> None:
        self._graph, self._plan, self._cite = retrieval.graph, retrieval.plan, cite
        self._question = question = retrieval.plan.question
        least = 1 if question.kind == "whether" else MIN_FIT.get(question.relation, 1)
        fitting = [match for match in self._plan.matches if match.fit >= least]
        memories = [match.memory for match in fitting]
        self._current = [m.memory for m in fitting if m.holds and not _is_placeholder(m.memory, memories)]
        self._ended = [match.memory for match in fitting if not match.holds]

    def text(self) -> str:
        kind, relation = self._question[:2]
        if kind == "about":
            return self._clauses(self._current[:MAX_LISTED], _described)
        if kind == "change" and not (relation or self._question.subject or self._question.focus):
            return self._clauses(recent_changes(self._graph), describe_change)
        if kind == "count" and (rows := self._actions()):
            marks = "".join(self._cite(row, "").strip() for row in rows[-MAX_LISTED:])
            return (
                f"{pluralize(len(rows), 'time') if 'times' in words(self._plan.text) else len(rows)} {marks}."
            )
        if relation == "is_named" and kind in ("value", "list", "change") and (names := self._names()):
            return as_sentence(join_with_and(names))
        if relation in UNSPECIFIC or kind == "time" or self._question.sureness < MIN_SURENESS:
            return ""
        if relation == "has_person" and not self._question.focus:  # "Who do I live with?" is not everybody
            return ""
        return self._in_period(self._plan.period) if self._plan.period else self._by_kind()

    def _by_kind(self) -> str:
        kind, relation, is_past = self._question[:3]
        memories = [*self._current, *(self._ended if is_past else ())]
        if kind == "whether":
            return self._whether()
        if kind == "change" or (is_past and kind == "value" and self._ended):
            return self._former()
        if terms(self._question.focus) == terms("countries"):
            return self._countries()
        if kind == "count":  # one place may have been visited often
            return f"{len(memories)}: {self._listed(memories)}" if memories and relation != "visited" else ""
        asked = set(terms(self._plan.text))
        if all(asked.issuperset(terms(value_of(memory))) for memory in memories):
            return ""  # it asks for a detail of what it names
        if len(memories) == 1 and (before := self._before(now := memories[0], self._ended)):
            since = as_sentence(f"{_value(now)}, since {now.since:%B %Y}{self._source(now)}")
            return f"{since} Before that, {_value(before)}{self._source(before)}."
        return self._listed(memories)

    def _in_period(self, period: Period) -> str:
        """Where one lived or worked then. What one did then is read from the events."""
        dated = (
            m for m in (*self._current, *self._ended) if _is_single(m) and m.since and m.since < period.end
        )
        held = [memory for memory in dated if not memory.until or memory.until > period.start]
        return self._listed(held) if self._question.kind in ("value", "list") else ""

    def _former(self) -> str:
        """The focus is a kind ("my previous car"), or else what came next ("before Denver")."""
        asked, memory = set(terms(self._plan.text)), _last_ended(self._ended)
        if later := [m for m in (*self._current, *self._ended) if not asked.isdisjoint(terms(value_of(m)))]:
            memory = self._before(later[0], (match.memory for match in self._plan.matches))
        if not memory:
            return ""
        until = f", until {memory.until:%B %Y}" if memory.until else ""
        return as_sentence(f"{_value(memory)}{until}{self._source(memory)}")

    def _whether(self) -> str:
        """A memory of the very thing comes before one that only has its word: sushi, not a sushi bowl."""
        memories, focus = [*self._current, *self._ended], phrase_key(self._question.focus)
        if not (memories and self._question.focus):
            return ""
        memory = max(memories, key=lambda each: phrase_key(value_of(each)) == focus)
        holds = memory in self._current
        polarity = "dislike" if self._question.relation in ("dislikes", "avoids") else "like"
        is_as_asked = not isinstance(memory, Preference) or memory.polarity == polarity
        verdict = "Yes" if is_as_asked and (holds or self._question.is_past) else "No"
        described = _described(memory) if holds else describe_change(memory)
        return f"{verdict}: {described}{self._source(memory)}."

    def _countries(self) -> str:
        """A known city stands for its country."""
        places = (match.memory for match in self._plan.matches if match.holds or self._question.is_past)
        countries = {country_of(value_of(memory)): memory for memory in self._by_time(places)}
        members = [f"{name}{self._source(memory)}" for name, memory in countries.items() if name]
        count = f"{len(members)}: " if members and self._question.kind == "count" else ""
        return as_sentence(count + join_with_and(members))

    def _names(self) -> list[str]:
        """Those behind the role asked about. A user who never gave a name may have signed with one."""
        graph = self._graph
        if not (self._question.subject or self._current):
            signed = (graph.features.by_user & graph.visible).nonzero()[0].tolist()[::-1]
            speakers = ((graph.history[row].event.speaker, row) for row in signed)
            return next(([name + self._cite(row, "")] for name, row in speakers if name), [])
        named = (e for e in self._plan.expansions if e.name in self._plan.pattern.subjects)
        return [e.name + self._cite(self._graph.row_of[e.event], e.name) for e in named]

    def _actions(self) -> list[int]:
        """The rows of the logged actions that have all the words of the focus."""
        graph, period, relation = self._graph, self._plan.period, self._question.relation
        wanted = set(terms(self._question.focus))
        kinds = ACTIONS.get(relation, ()) if wanted or relation == "bought" else ()
        rows = (graph.keywords.matches(wanted) == len(wanted)) & graph.visible & graph.features.by_user
        entries = ((row, graph.history[row]) for row in rows.nonzero()[0].tolist())
        return [row for row, e in entries if e.event.kind in kinds and (not period or e.tells_of(period))]

    def _before(self, memory: Memory, others: Iterable[Memory]) -> Memory | None:
        """What the memory replaced."""
        earlier = (m for m in others if m is not memory and _is_single(m) and _ends_by(m, memory.since))
        return _last_ended(list(earlier))

    def _listed(self, memories: Sequence[Memory]) -> str:
        """Preferences keep their order of strength. Past a limit, the rest are counted."""
        ordered = memories if self._plan.polarity else self._by_time(memories)
        members = [_value(memory) + self._source(memory) for memory in ordered[:MAX_LISTED]]
        rest = len(ordered) - len(members)
        return as_sentence(join_with_and(members + [f"{rest} more"] * bool(rest)))

    def _clauses(self, memories: Iterable[Memory], describe: Callable[[Memory], str]) -> str:
        return as_sentence("; ".join(describe(memory) + self._source(memory) for memory in memories))

    def _by_time(self, memories: Iterable[Memory]) -> list[Memory]:
        return sorted(memories, key=lambda memory: self._graph.row_of[memory.evidence[0]])

    def _source(self, memory: Memory) -> str:
        id = self._graph.event_naming(value_of(memory), memory.evidence)
        return self._cite(self._graph.row_of[id], f"{value_of(memory)} {memory.quote}")


def _is_placeholder(memory: Memory, others: Sequence[Memory]) -> bool:
    """To say "my kids" states a child, who is none other than the son or the daughter."""
    covered = {f"has_{role}" for role in roles_within(value_of(memory))} - {f"has_{value_of(memory)}"}
    return bool(covered) and any(isinstance(other, Fact) and other.relation in covered for other in others)


def _is_single(memory: Memory) -> bool:
    relation = memory.relation if isinstance(memory, Fact) else ""
    return relation in SINGLE_VALUED or relation.startswith(FAVOURITE_PREFIX)


def _ends_by(memory: Memory, time: datetime | None) -> bool:
    return bool(memory.until and time and memory.until <= time)


def _last_ended(memories: Sequence[Memory]) -> Memory | None:
    return max(memories, key=lambda memory: memory.until.timestamp() if memory.until else 0, default=None)


def _value(memory: Memory) -> str:
    return f"“{memory.target}”" if isinstance(memory, Preference) and memory.item else value_of(memory)


def _described(memory: Memory) -> str:
    return describe_fact(memory) if isinstance(memory, Fact) else f"{attitude(memory)} {_value(memory)}"
