"""Scores of one ranking, one text or one grouping."""

import math
from collections import Counter
from collections.abc import Hashable, Sequence

from personagraph.text.terms import words

Gold = Sequence[frozenset[str]]


def recall(found: Sequence[str], gold: Gold) -> float:
    """Each part of `gold` is found if any one of its ids is."""
    return len(_ranks(found, gold)) / len(gold)


def reciprocal_rank(found: Sequence[str], gold: Gold) -> float:
    return 1 / min(_ranks(found, gold), default=math.inf)


def ndcg(found: Sequence[str], gold: Gold, k: int) -> float:
    gain = sum(1 / math.log2(rank + 1) for rank in set(_ranks(found[:k], gold)))
    return gain / sum(1 / math.log2(rank + 1) for rank in range(1, min(len(set(gold)), k) + 1))


def rouge_1(text: str, reference: str) -> float:
    ours, theirs = words(text), words(reference)
    return _f_measure((Counter(ours) & Counter(theirs)).total(), ours, theirs)


def rouge_l(text: str, reference: str) -> float:
    ours, theirs = words(text), words(reference)
    longest = [0] * (len(theirs) + 1)
    for word in ours:
        above = longest.copy()
        for j, other in enumerate(theirs):
            longest[j + 1] = above[j] + 1 if word == other else max(above[j + 1], longest[j])
    return _f_measure(longest[-1], ours, theirs)


def macro_f1(pairs: Sequence[tuple[Hashable, Hashable]]) -> float:
    """Over (predicted, true) pairs: the mean F1 of the labels that occur."""
    right = Counter(true for predicted, true in pairs if predicted == true)
    occurrences = Counter(label for pair in pairs for label in pair)
    return sum(2 * right[label] / count for label, count in occurrences.items()) / len(occurrences)


def normalized_mutual_information(pairs: Sequence[tuple[Hashable, Hashable]]) -> float:
    """Of two groupings of the same things, divided by the mean of their entropies."""
    entropies = sum(_entropy(side) for side in zip(*pairs, strict=True))
    return 2 * (entropies - _entropy(pairs)) / entropies if entropies else 1.0


def _ranks(found: Sequence[str], gold: Gold) -> list[int]:
    firsts = (next((rank for rank, id in enumerate(found, start=1) if id in part), 0) for part in gold)
    return [rank for rank in firsts if rank]


def _f_measure(shared: int, ours: Sequence[str], theirs: Sequence[str]) -> float:
    return 2 * shared / max(len(ours) + len(theirs), 1)


def _entropy(labels: Sequence[Hashable]) -> float:
    return -sum(count / len(labels) * math.log(count / len(labels)) for count in Counter(labels).values())
