"""Metrics for one ranking or one text."""

import math
from collections import Counter
from collections.abc import Sequence

from personagraph.text.terms import words

Gold = Sequence[frozenset[str]]


def recall(found: Sequence[str], gold: Gold) -> float:
    """The share of the sets in `gold` of which at least one id was found."""
    return len(_ranks(found, gold)) / len(gold)


def reciprocal_rank(found: Sequence[str], gold: Gold) -> float:
    return 1 / min(_ranks(found, gold), default=math.inf)


def ndcg(found: Sequence[str], gold: Gold, k: int) -> float:
    gain = sum(1 / math.log2(rank + 1) for rank in set(_ranks(found[:k], gold)))
    return gain / sum(1 / math.log2(rank + 1) for rank in range(1, min(len(set(gold)), k) + 1))


def rouge_1(text: str, reference: str) -> float:
    predicted, expected = words(text), words(reference)
    return _f_measure((Counter(predicted) & Counter(expected)).total(), predicted, expected)


def rouge_l(text: str, reference: str) -> float:
    predicted, expected = words(text), words(reference)
    longest = [0] * (len(expected) + 1)
    for word in predicted:
        above = longest.copy()
        for j, other in enumerate(expected):
            longest[j + 1] = above[j] + 1 if word == other else max(above[j + 1], longest[j])
    return _f_measure(longest[-1], predicted, expected)


def _ranks(found: Sequence[str], gold: Gold) -> list[int]:
    """The best rank, from 1, of each set in `gold` that was found."""
    ranks = (next((rank for rank, id in enumerate(found, start=1) if id in part), 0) for part in gold)
    return [rank for rank in ranks if rank]


def _f_measure(shared: int, predicted: Sequence[str], expected: Sequence[str]) -> float:
    return 2 * shared / max(len(predicted) + len(expected), 1)
