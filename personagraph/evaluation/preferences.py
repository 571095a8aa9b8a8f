"""Scores extracted preferences, the preferences in a context, and communities against labels."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from personagraph.api import User
from personagraph.evaluation.datasets.preferences import (
    NEWS_READER,
    Label,
    LapsSet,
    NewsReaderSet,
    PrefEvalQuestion,
    PrefEvalSet,
)
from personagraph.evaluation.report import Estimate, Report, estimate
from personagraph.evaluation.systems import BASELINES, DEFAULT, Experiment
from personagraph.queries import Mode
from personagraph.records import Polarity, Preference, Prompt
from personagraph.text.formatting import one_line
from personagraph.text.terms import terms

MIN_OVERLAP = 0.5
STOPWORDS = frozenset(("a", "an", "the", "and", "of"))
PREFEVAL_K = 3
PREFEVAL_TOKENS = 256
INTERESTS_QUESTION = "What am I interested in?"

Words = frozenset[str]
Phrase = tuple[Words, Polarity | None]


class Counts(NamedTuple):
    """How one user's extracted preferences match their labels."""

    stated: float  # labelled likes and dislikes whose words all occur in one turn
    found: float  # of those, the ones extracted with the right polarity
    wrong_sign: float  # and the ones extracted with the wrong polarity
    dislikes: float
    dislikes_found: float
    extracted: float
    confirmed: float  # extracted preferences that match any label


LAPS_METRICS: dict[str, Callable[[Counts], float]] = {
    "F1": lambda t: 2 * t.confirmed * t.found / max(t.confirmed * t.stated + t.found * t.extracted, 1),
    "precision": lambda t: t.confirmed / max(t.extracted, 1),
    "recall": lambda t: t.found / max(t.stated, 1),
    "dislikes found": lambda t: t.dislikes_found / max(t.dislikes, 1),
    "wrong sign": lambda t: t.wrong_sign / max(t.found + t.wrong_sign, 1),
}


def score_laps(name: str, experiment: Experiment, data: LapsSet) -> Report:
    """Precision and recall of the extracted preferences, pooled over users."""
    turns: dict[str, list[Words]] = defaultdict(list)
    for event in data.events:
        if event["role"] == "user":
            turns[event["user"]].append(word_set(event["text"]))
    with experiment.open() as graph:
        found = {user: graph.user(user).preferences() for user in data.labels}
    counts = [
        count_matches([(word_set(p.target), p.polarity) for p in found[user]], labels, turns[user])
        for user, labels in data.labels.items()
    ]
    figures = {metric: estimate(counts, _pooled(formula)) for metric, formula in LAPS_METRICS.items()}
    title = f"{name}, {sum(t.stated for t in counts):,} values of {len(counts):,} users"
    return Report(title, {DEFAULT: figures})


def score_prefeval(name: str, experiment: Experiment, data: PrefEvalSet) -> Report:
    """How often a request's context starts with the preference that it should respect, and has it at all.

    The baselines extract no preferences, so they need only find the turn that states it.
    Every system is also scored on whether a short context has the whole sentence that states it.
    """
    figures = {}
    for system, graph, mode in experiment.search_systems():
        is_right = _finds_turn if system in BASELINES else _finds_preference
        outcomes = [is_right(graph.user(question.user), question, mode) for question in data.questions]
        quoted = [_is_in_context(graph.user(q.user), q, mode) for q in data.questions]
        figures[system] = {
            f"right in the first {PREFEVAL_K}": estimate(outcomes),
            f"in {PREFEVAL_TOKENS} tokens": estimate(quoted),
        }
    with experiment.open() as graph:
        extracted = [_has_gold(graph.user(q.user).preferences(history=True), q) for q in data.questions]
    figures[DEFAULT]["extracted"] = estimate(extracted)
    return Report(f"{name}, {len(data.questions):,} requests", figures)


def score_communities(name: str, experiment: Experiment, data: NewsReaderSet) -> Report:
    """How well a reader's communities match the articles' sections. One clustering gives no interval."""
    from sklearn.metrics import normalized_mutual_info_score

    with experiment.open() as graph:
        reader = graph.user(NEWS_READER)
        pairs = [(c.id, data.sections[id]) for c in reader.communities() for id in c.events]
        in_context = reader.context(INTERESTS_QUESTION).communities
    covered = {Counter(data.sections[id] for id in c.events).most_common(1)[0][0] for c in in_context}
    nmi = float(normalized_mutual_info_score(*zip(*pairs, strict=True)))
    title = f"{name}, {len(pairs):,} articles of {len(set(data.sections.values()))} sections"
    return Report(title, {DEFAULT: {"NMI": Estimate(nmi), "sections covered": Estimate(len(covered))}})


def word_set(phrase: str) -> Words:
    """A phrase's words, without stopwords and plural endings."""
    words = re.findall(r"[a-z0-9]+", phrase.lower())
    return frozenset(re.sub(r"(?<=..)(es|s|e)$", "", word) for word in words if word not in STOPWORDS)


def overlap(first: Words, second: Words) -> float:
    """Jaccard similarity, or 0 where that is too low for a match."""
    jaccard = len(first & second) / max(len(first | second), 1)
    return jaccard if jaccard >= MIN_OVERLAP else 0


def count_matches(extracted: Sequence[Phrase], labels: Sequence[Label], turns: Sequence[Words]) -> Counts:
    gold = list(dict.fromkeys((word_set(label.value), label.polarity) for label in labels))
    stated = [(words, sign) for words, sign in gold if sign and words and any(words <= t for t in turns)]
    outcomes = [(sign, _signs(words, extracted)) for words, sign in stated]
    found = [sign for sign, signs in outcomes if signs == {sign}]
    return Counts(
        stated=len(stated),
        found=len(found),
        wrong_sign=sum(bool(signs) for _, signs in outcomes) - len(found),
        dislikes=sum(sign == "dislike" for _, sign in stated),
        dislikes_found=found.count("dislike"),
        extracted=len(extracted),
        confirmed=_confirmed(extracted, gold),
    )


def _signs(words: Words, extracted: Sequence[Phrase]) -> set[Polarity | None]:
    """The polarities extracted for a labelled value: of exact matches if any, else of close ones."""
    exact = {sign for target, sign in extracted if target == words}
    return exact or {sign for target, sign in extracted if overlap(target, words)}


def _confirmed(extracted: Sequence[Phrase], gold: Sequence[Phrase]) -> int:
    """The size of a greedy one-to-one matching of extracted preferences to labels, closest pairs first."""
    pairs = [
        (-similarity, index, label)
        for index, (target, sign) in enumerate(extracted)
        for label, (words, right) in enumerate(gold)
        if right in (None, sign) and (similarity := overlap(target, words))
    ]
    matched: dict[int, Words] = {}
    for _, index, label in sorted(pairs):
        if index not in matched and gold[label][0] not in matched.values():
            matched[index] = gold[label][0]
    return len(matched)


def _pooled(formula: Callable[[Counts], float]) -> Callable[[np.ndarray], float]:
    return lambda per_user: formula(Counts(*per_user.sum(axis=0)))


def _finds_turn(user: User, question: PrefEvalQuestion, mode: Mode) -> bool:
    user_turns = {event.id for event in user.events() if event.role == "user"}
    found = [hit.id for hit in user.search(question.text, 30, mode=mode) if hit.id in user_turns]
    return question.evidence in found[:PREFEVAL_K]


def _finds_preference(user: User, question: PrefEvalQuestion, mode: Mode) -> bool:
    return _has_gold(user.context(question.text, mode=mode).preferences[:PREFEVAL_K], question)


def _is_in_context(user: User, question: PrefEvalQuestion, mode: Mode) -> bool:
    """A baseline's context skips the assistant's long turns, which only helps it."""
    options: dict[str, Any] = {"prompt": Prompt(personalize="history"), "filters": {"role": "user"}}
    context = user.context(question.text, PREFEVAL_TOKENS, mode=mode, **(options if mode == "flat" else {}))
    return one_line(question.sentence) in context.text


def _has_gold(preferences: Sequence[Preference], question: PrefEvalQuestion) -> bool:
    stated = set(terms(question.preference))
    return any(
        p.evidence[0] == question.evidence and not stated.isdisjoint(terms(p.target)) for p in preferences
    )
