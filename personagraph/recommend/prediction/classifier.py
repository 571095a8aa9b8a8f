"""TF-IDF features and logistic regression.

The fitted models are plain arrays, so loading and applying one needs no import of scikit-learn.
"""

import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from zlib import crc32

import numpy as np
import scipy  # it loads `special` at its first use
from scipy import sparse

from personagraph.graph.index.matrices import normalize_rows
from personagraph.records.caching import cached_property
from personagraph.text.terms import stems, words

MAX_TERMS = 20_000
MAX_CHARACTERS = 5000


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The stems, and bigrams if `with_pairs`, found in two texts or more. Only their hashes are kept."""

    hashes: np.ndarray
    idf: np.ndarray
    with_pairs: bool

    def features(self, texts: Sequence[str], dense: np.ndarray) -> sparse.csr_array:
        """A row for each text: its sublinear TF-IDF, followed by its row of `dense`."""
        column_of, hashed = self._column_of, (_hashes(text, self.with_pairs) for text in texts)
        counts = [Counter(column_of[term] for term in terms if term in column_of) for terms in hashed]
        columns = np.array([column for own in counts for column in own], np.int32)
        weights = (1 + np.log([count for own in counts for count in own.values()])) * self.idf[columns]
        starts = np.cumsum([0, *map(len, counts)], dtype=np.int32)
        tf_idf = sparse.csr_array((weights, columns, starts), (len(texts), len(self.hashes)))
        return sparse.hstack([normalize_rows(tf_idf), sparse.csr_array(dense)], "csr", np.float32)

    @cached_property
    def _column_of(self) -> dict[int, int]:
        return {term: column for column, term in enumerate(self.hashes.tolist())}


@dataclass(frozen=True, eq=False)
class Classifier:
    """A logistic regression. `weights` has a column for each class."""

    weights: np.ndarray
    intercepts: np.ndarray

    def probabilities(self, features: sparse.csr_array) -> np.ndarray:
        return np.asarray(scipy.special.softmax(features @ self.weights + self.intercepts, axis=-1))


def fit_vocabulary(texts: Sequence[str], *, with_pairs: bool) -> Vocabulary:
    text_counts = Counter(term for text in texts for term in sorted(set(_hashes(text, with_pairs))))
    kept = [(term, count) for term, count in text_counts.most_common(MAX_TERMS) if count > 1]
    hashes, counts = np.array(kept, np.int64).reshape(-1, 2).T
    return Vocabulary(hashes, 1 + np.log((1 + len(texts)) / (1 + counts)), with_pairs)


def fit_classifier(features: sparse.csr_array, classes: np.ndarray, inverse_penalty: float) -> Classifier:
    """Fit an L2-penalized logistic regression. `classes` are numbered from 0 with no gap."""
    if (count := len(set(classes))) < 2:
        return Classifier(np.zeros((features.shape[1], count), np.float32), np.zeros(count))
    from sklearn.linear_model import LogisticRegression

    with warnings.catch_warnings(action="ignore"):  # it is good enough well before it converges
        fitted = LogisticRegression(C=inverse_penalty, max_iter=150).fit(features, classes)
    padding = (1, 0) if count == 2 else (0, 0)  # of two classes, scikit-learn keeps only the second
    return Classifier(np.pad(fitted.coef_.T, ((0, 0), padding)), np.pad(fitted.intercept_, padding))


def _hashes(text: str, with_pairs: bool) -> Iterable[int]:
    terms = stems(words(text[:MAX_CHARACTERS]))
    bigrams = map(" ".join, pairwise(terms)) if with_pairs else ()
    return (crc32(term.encode()) for term in [*terms, *bigrams])
