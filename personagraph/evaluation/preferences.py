"""How well the preferences found match labelled ones."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from personagraph.evaluation.datasets.laps import Label, PreferenceSet
from personagraph.evaluation.report import Report, estimate
from personagraph.evaluation.systems import DEFAULT, Bench
from personagraph.records import Polarity

LEAST_OVERLAP = 0.5
FILLERS = frozenset(("a", "an", "the", "and", "of"))

Words = frozenset[str]
Signed = tuple[Words, Polarity | None]


class Tally(NamedTuple):
    """One user's counts. `stated` labels are the likes and dislikes whose words all stand in one turn."""

    stated: float
    found: float
    wrong_sign: float
    dislikes: float
    dislikes_found: float
    claimed: float
    confirmed: float


FIGURES: dict[str, Callable[[Tally], float]] = {
    "F1": lambda t: 2 * t.confirmed * t.found / max(t.confirmed * t.stated + t.found * t.claimed, 1),
    "precision": lambda t: t.confirmed / max(t.claimed, 1),
    "recall": lambda t: t.found / max(t.stated, 1),
    "dislikes found": lambda t: t.dislikes_found / max(t.dislikes, 1),
    "wrong sign": lambda t: t.wrong_sign / max(t.found + t.wrong_sign, 1),
}


def score_preferences(name: str, bench: Bench, data: PreferenceSet) -> Report:
    turns: dict[str, list[Words]] = defaultdict(list)
    for event in data.events:
        if event["role"] == "user":
            turns[event["user"]].append(word_set(event["text"]))
    with bench.open() as graph:
        found = {user: graph.user(user).preferences() for user in data.labels}
    tallies = [
        tally([(word_set(p.target), p.polarity) for p in found[user]], labels, turns[user])
        for user, labels in data.labels.items()
    ]
    title = f"{name}, {sum(t.stated for t in tallies):,} values of {len(tallies):,} users"
    return Report(title, {DEFAULT: {metric: estimate(tallies, _pooled(f)) for metric, f in FIGURES.items()}})


def word_set(phrase: str) -> Words:
    words = re.findall(r"[a-z0-9]+", phrase.lower())
    return frozenset(re.sub(r"(?<=..)(es|s|e)$", "", word) for word in words if word not in FILLERS)


def overlap(first: Words, second: Words) -> float:
    """Jaccard similarity, or 0 where that is too low for a match."""
    jaccard = len(first & second) / max(len(first | second), 1)
    return jaccard if jaccard >= LEAST_OVERLAP else 0


def tally(claims: Sequence[Signed], labels: Sequence[Label], turns: Sequence[Words]) -> Tally:
    gold = list(dict.fromkeys((word_set(label.value), label.polarity) for label in labels))
    stated = [
        (words, sign) for words, sign in gold if sign and words and any(words <= turn for turn in turns)
    ]
    outcomes = [(sign, _signs(words, claims)) for words, sign in stated]
    found = [sign for sign, signs in outcomes if signs == {sign}]
    return Tally(
        stated=len(stated),
        found=len(found),
        wrong_sign=sum(bool(signs) for _, signs in outcomes) - len(found),
        dislikes=sum(sign == "dislike" for _, sign in stated),
        dislikes_found=found.count("dislike"),
        claimed=len(claims),
        confirmed=_confirmed(claims, gold),
    )


def _signs(words: Words, claims: Sequence[Signed]) -> set[Polarity | None]:
    exact = {sign for target, sign in claims if target == words}
    return exact or {sign for target, sign in claims if overlap(target, words)}


def _confirmed(claims: Sequence[Signed], gold: Sequence[Signed]) -> int:
    """Each label confirms one claim at most, the closest first."""
    pairs = [
        (-closeness, claim, label)
        for claim, (target, sign) in enumerate(claims)
        for label, (words, right) in enumerate(gold)
        if right in (None, sign) and (closeness := overlap(target, words))
    ]
    matched: dict[int, Words] = {}
    for _, claim, label in sorted(pairs):
        if claim not in matched and gold[label][0] not in matched.values():
            matched[claim] = gold[label][0]
    return len(matched)


def _pooled(figure: Callable[[Tally], float]) -> Callable[[np.ndarray], float]:
    return lambda tallies: figure(Tally(*tallies.sum(axis=0)))
