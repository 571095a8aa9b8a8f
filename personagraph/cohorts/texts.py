"""Texts as features, and logistic regression on them. Words are kept only as hashes."""

import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from zlib import crc32

import numpy as np
from scipy import sparse, special

from personagraph.graph.links import unit_rows
from personagraph.text.terms import stems, words

MOST_WORDS = 20_000
READ_CHARACTERS = 5000


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The words, and pairs of words if `with_pairs`, that stand in two texts or more."""

    hashes: np.ndarray
    idf: np.ndarray
    with_pairs: bool

    def features(self, texts: Sequence[str], dense: np.ndarray) -> sparse.csr_array:
        """TF-IDF, and then the columns of `dense`."""
        counts = [
            Counter(self._column[h] for h in _hashes(t, self.with_pairs) if h in self._column) for t in texts
        ]
        columns = np.array([column for own in counts for column in own], np.int32)
        weights = (1 + np.log([count for own in counts for count in own.values()])) * self.idf[columns]
        starts = np.cumsum([0, *map(len, counts)], dtype=np.int32)
        counted = sparse.csr_array((weights, columns, starts), (len(texts), len(self.hashes)))
        return sparse.hstack([unit_rows(counted), sparse.csr_array(dense)], "csr", np.float32)

    @cached_property
    def _column(self) -> dict[int, int]:
        return {hashed: column for column, hashed in enumerate(self.hashes.tolist())}


def fit_vocabulary(texts: Sequence[str], *, with_pairs: bool) -> Vocabulary:
    spread = Counter(hashed for text in texts for hashed in sorted(set(_hashes(text, with_pairs))))
    kept = np.array([pair for pair in spread.most_common(MOST_WORDS) if pair[1] > 1], np.int64).reshape(-1, 2)
    return Vocabulary(kept[:, 0], 1 + np.log((1 + len(texts)) / (1 + kept[:, 1])), with_pairs)


@dataclass(frozen=True, eq=False)
class Classifier:
    """`weights` has a column a class."""

    weights: np.ndarray
    intercepts: np.ndarray

    def chances(self, features: sparse.csr_array) -> np.ndarray:
        chances: np.ndarray = special.softmax(features @ self.weights + self.intercepts, axis=-1)
        return chances


def fit_classifier(features: sparse.csr_array, classes: np.ndarray, looseness: float) -> Classifier:
    """`classes` are numbered from 0 with no gap. `looseness` is the inverse of the L2 penalty."""
    if (count := len(set(classes))) < 2:
        return Classifier(np.zeros((features.shape[1], count), np.float32), np.zeros(count))
    from sklearn.linear_model import LogisticRegression

    with warnings.catch_warnings(action="ignore"):  # it is good enough well before it converges
        fitted = LogisticRegression(C=looseness, max_iter=150).fit(features, classes)
    first = (1, 0) if count == 2 else (0, 0)  # of two classes, scikit-learn keeps only the second
    return Classifier(np.pad(fitted.coef_.T, ((0, 0), first)), np.pad(fitted.intercept_, first))


def _hashes(text: str, with_pairs: bool) -> Iterable[int]:
    own = stems(words(text[:READ_CHARACTERS]))
    return (crc32(term.encode()) for term in [*own, *(map(" ".join, pairwise(own)) if with_pairs else ())])
