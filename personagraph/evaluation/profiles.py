"""Scores what is remembered of people against what they said."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from personagraph.api import User
from personagraph.evaluation.datasets.labels import StatementLabel
from personagraph.evaluation.datasets.profiles import ProfileSet
from personagraph.evaluation.report import Report, estimate
from personagraph.evaluation.systems import DEFAULT, Experiment
from personagraph.extractors.statements.claims import TASTE_RELATIONS
from personagraph.extractors.statements.roles import usual_word
from personagraph.records.extraction import THE_USER
from personagraph.text.terms import terms

# Relations that count as one, with the facts' names for what the labels call otherwise.
ALIKE = {
    **dict.fromkeys(["practises", "require"], "like"),
    **dict.fromkeys(["born_in", "grew_up_in"], "comes_from"),
    "avoid": "dislike",
    "uses": "owns",
    "studied_at": "studies_at",
}


class Memory(NamedTuple):
    """A label, a preference or a fact, in one shape. `people` are the words for whom it is about."""

    people: frozenset[str]
    relation: str
    words: frozenset[str]

    def matches(self, other: "Memory") -> bool:
        overlap = 2 * len(self.words & other.words) >= max(min(len(self.words), len(other.words)), 1)
        return overlap and self.relation == other.relation and not self.people.isdisjoint(other.people)


def score_profiles(name: str, experiment: Experiment, data: ProfileSet) -> Report:
    """Recall is of the distinct labels that are not minor. Precision counts any label, but no `did`."""
    cases = []  # for each label and each memory: whether it is a label, matched, and a dislike
    with experiment.open() as graph:
        for user, labels in data.labels.items():
            found, gold = set(_memories(graph.user(user))), set(map(_from_label, labels))
            wanted = {_from_label(label) for label in labels if not label.minor}
            cases += [(True, any(map(label.matches, found)), False) for label in wanted]
            shown = (memory for memory in found if memory.relation != "did")
            cases += [(False, any(map(m.matches, gold)), m.relation == "dislike") for m in shown]

    def share(sample: np.ndarray, of: np.ndarray) -> float:
        return float(sample[of > 0, 1].sum() / max(of.sum(), 1))

    def f1(sample: np.ndarray) -> float:
        precision, recall = share(sample, 1 - sample[:, 0]), share(sample, sample[:, 0])
        return 2 * precision * recall / max(precision + recall, 1e-9)

    cases.sort()
    figures = {
        "F1": estimate(cases, f1),
        "precision": estimate(cases, lambda sample: share(sample, 1 - sample[:, 0])),
        "recall": estimate(cases, lambda sample: share(sample, sample[:, 0])),
    }
    statements, dislikes = sum(case[0] for case in cases), [case[1] for case in cases if case[2]]
    title = f"{name}, {statements:,} statements of {len(data.labels):,} users"
    return Report(f"{title}; {sum(dislikes)} of {len(dislikes)} dislikes right", {DEFAULT: figures})


def _memory(people: set[str], relation: str, value: str) -> Memory:
    relation = {fact: label for label, fact in TASTE_RELATIONS.items()}.get(relation, relation)
    value = usual_word(value) if relation in ("has_person", "has_pet") else value
    words = frozenset(terms(value) or [value.lower()])
    return Memory(
        frozenset(usual_word(each).split()[-1] for each in people), ALIKE.get(relation, relation), words
    )


def _from_label(label: StatementLabel) -> Memory:
    return _memory({label.who or THE_USER}, label.relation, label.span)


def _memories(user: User) -> Iterator[Memory]:
    """The facts in the labels' terms: "has_sister Priya" is a person and a name."""
    own = {event.id for event in user.events() if event.role == "user"}
    facts = [fact for fact in user.facts(history=True) if not own.isdisjoint(fact.evidence)]
    held = {fact.value for fact in facts if fact.relation in ("has_pet", "owns")}
    kinds = {fact.subject: fact.value for fact in facts if fact.relation == "is_a" and fact.subject in held}
    people = [
        f for f in facts if f.relation.startswith("has_") and f.relation not in ("has_pet", "has_condition")
    ]
    kinds |= {fact.value: fact.relation.removeprefix("has_") for fact in people}
    for preference in user.preferences(history=True):
        yield _memory({THE_USER}, preference.polarity, preference.target)
    for fact in facts:
        subject, kind = (
            {fact.subject, kinds.get(fact.subject, fact.subject)},
            kinds.get(fact.value, fact.value),
        )
        if fact in people or fact.relation in ("has_pet", "owns"):
            role = fact.relation.removeprefix("has_")
            yield _memory(subject, *(("has_person", role) if fact in people else (fact.relation, kind)))
            if kind != fact.value:
                yield _memory({kind, fact.value}, "is_named", fact.value)
        elif not fact.relation.startswith("favourite_") and kinds.get(fact.subject) != fact.value:
            yield _memory(subject, fact.relation, fact.value)
