"""A question as a graph pattern: a subject, a relation and a focus. And the memories that match it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from personagraph.extractors.statements.roles import PRONOUNS, is_name, role_of, usual_word
from personagraph.graph import UserGraph
from personagraph.graph.facts import FAVOURITE_PREFIX
from personagraph.graph.facts.relations import ORIGINS, family_of, is_companion
from personagraph.graph.facts.values import kinds_of, roles_within
from personagraph.graph.statements import relation_of
from personagraph.graph.topics import group_shares, phrase_of
from personagraph.models.embedders import Embed
from personagraph.models.questions import Question
from personagraph.queries.expansion import Expansion
from personagraph.records import Fact, Preference
from personagraph.records.extraction import THE_USER
from personagraph.records.stored import Vectors
from personagraph.text.terms import STOPWORDS, terms, words

Memory = Fact | Preference

ANYTHING, TASTES = "*", "tastes"
# The relations that answer a question about one, where those are not just itself.
ANSWERING = {
    "comes_from": ORIGINS,
    "studies_at": ("studies_at", "studied_at"),
    "owns": ("owns", "uses"),
    "uses": ("uses", "owns"),
    "likes": ("likes", "favourite"),
    "dislikes": ("dislikes", "avoids"),
    "bought": ("owns",),
    TASTES: ("likes", "dislikes", "avoids", "favourite"),
}
# A memory that is only like the focus, by its topic or its vector, fits at most this well.
LIKENESS = 0.8
# From the first cosine to the second, a value goes from unrelated to the focus to being a kind of it.
FOCUS_COSINES = (0.25, 0.55)

_STEPS = re.compile(r"['’]s? ")


class Pattern(NamedTuple):
    """`subjects` has each name and role that the question's subject may have in the graph."""

    subjects: tuple[str, ...] = (THE_USER,)
    relation: str = ""
    focus: str = ""

    @property
    def relations(self) -> Sequence[str]:
        """Those that can hold the answer."""
        return ANSWERING.get(self.relation, [self.relation] if self.relation else [])


class Match(NamedTuple):
    """A memory of the subject in the relation, which `holds` or has ended.

    `fit` is 1 if there is no focus, or if that names the memory's value or its kind.
    """

    memory: Memory
    holds: bool
    fit: float = 1


def build_pattern(question: Question, owner: str, expansions: Sequence[Expansion]) -> Pattern:
    """`question.subject` is in the first person, and `owner` is whom that stands for."""
    relation = ANYTHING if question.kind == "about" else question.relation
    if question.kind == "whether" and relation in ("likes", "dislikes"):
        relation = TASTES
    *earlier, last = _STEPS.split(question.subject)
    if not (content := [word for word in words(last) if word not in STOPWORDS]):
        is_other = last.lower() in PRONOUNS  # whom no earlier turn has named
        return Pattern((last if is_other else owner,), relation, question.focus)
    names = [word for word in re.findall(r"[\w-]+", last) if is_name(word) and word.lower() in content]
    names = [" ".join(names), *names] if names else [e.name for e in expansions if e.word in content]
    role = usual_word(" ".join(content))
    owners = [usual_word(step.rpartition(" ")[2]) for step in earlier[-1:]] or [owner] * (owner != THE_USER)
    roles = [f"{each}'s {role}" for each in owners] or [role]
    return Pattern(tuple(dict.fromkeys(names or roles)), relation, question.focus)


def find_matches(pattern: Pattern, graph: UserGraph, embed: Embed) -> list[Match]:
    """The best fit first. Among equals, what holds comes before what has ended."""
    if pattern.relation == ANYTHING:
        return [Match(memory, True) for memory in _about(pattern.subjects, graph)]
    keys = set(map(graph.resolver.key, pattern.subjects))
    found = [match for relation in pattern.relations for match in _in_relation(relation, graph)]
    subjects = {name for name in {subject_of(m.memory) for m in found} if graph.resolver.key(name) in keys}
    matches = [match for match in found if subject_of(match.memory) in subjects]
    if matches and pattern.focus:
        is_a = [fact for fact in graph.facts if fact.relation == "is_a"]
        likeness = _likeness([match.memory for match in matches], embed([pattern.focus])[0], graph)
        matches = [
            match if _is_named(pattern.focus, match.memory, is_a) else match._replace(fit=LIKENESS * like)
            for match, like in zip(matches, likeness.tolist(), strict=True)
        ]
    return sorted(matches, key=lambda match: (-match.fit, not match.holds))


def subject_of(memory: Memory) -> str:
    return memory.subject if isinstance(memory, Fact) else THE_USER


def value_of(memory: Memory) -> str:
    return memory.value if isinstance(memory, Fact) else memory.target


def _is_named(focus: str, memory: Memory, is_a: Sequence[Fact]) -> bool:
    """Whether the focus is the memory's value or its kind: a Civic is a "car", and a sister a "sibling"."""
    value, relation = value_of(memory), memory.relation if isinstance(memory, Fact) else ""
    if is_companion(relation) and relation[4:] in (role_of(focus), *roles_within(focus)):
        return True
    kinds = [value, *(f.value for f in is_a if f.subject == value)]
    kinds += [general for kind in kinds for general in kinds_of(kind)]
    kinds += [relation.removeprefix(FAVOURITE_PREFIX)] * relation.startswith(FAVOURITE_PREFIX)
    known = set(terms(" ".join(kinds)))
    return any(asked and known.issuperset(asked) for asked in (terms(focus), terms(usual_word(focus))))


def _about(names: Sequence[str], graph: UserGraph) -> Iterator[Memory]:
    """The facts that lead to an entity, those that lead from it, and the preferences about it."""
    key_of = graph.resolver.key
    keys = {key_of(name) for name in names if name != THE_USER}
    yield from (fact for fact in graph.facts if key_of(fact.value) in keys)
    yield from (fact for fact in graph.facts if key_of(fact.subject) in keys)
    yield from (preference for preference in graph.preferences if key_of(preference.target) in keys)


def _in_relation(relation: str, graph: UserGraph) -> Iterator[Match]:
    for holds, preferences, facts in zip(
        (True, False), graph.preference_state, graph.fact_state, strict=True
    ):
        yield from (Match(p, holds) for p in preferences if relation_of(p) == relation)
        yield from (Match(fact, holds) for fact in facts if family_of(fact.relation) == relation)


def _likeness(memories: Sequence[Memory], focus: Vectors, graph: UserGraph) -> np.ndarray:
    """From 0 to 1: the mean of the focus's share in each memory's topic, and of their vectors' closeness."""
    shares, (low, high) = group_shares(focus, graph.topics), FOCUS_COSINES
    cosines = graph.names.phrase_cosines(map(phrase_of, memories), focus)
    in_topic = np.array([shares[(memory.topic or "").partition("/")[0]] for memory in memories])
    return np.asarray(np.nanmean([in_topic, np.clip((cosines - low) / (high - low), 0, 1)], axis=0))
