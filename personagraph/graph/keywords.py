"""BM25 over one user's texts."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from math import log1p

import numpy as np
from scipy import sparse

from personagraph.text.terms import terms

SATURATION = 1.2
LENGTH_PENALTY = 0.6

_NOWHERE = np.empty((0, 2), np.int32)


@dataclass(frozen=True, eq=False)
class KeywordIndex:
    """A term's `postings` are pairs of a text's row and the term's count there."""

    postings: Mapping[str, np.ndarray] = field(default_factory=dict)
    lengths: np.ndarray = field(default_factory=lambda: np.empty(0))

    def extended(self, texts: Iterable[str]) -> "KeywordIndex":
        new: dict[str, list[int]] = defaultdict(list)
        lengths = []
        for row, found in enumerate(map(terms, texts), len(self.lengths)):
            lengths.append(len(found))
            for term, count in Counter(found).items():
                new[term] += row, count
        postings = dict(self.postings)
        for term, numbers in new.items():
            pairs = np.array(numbers, np.int32).reshape(-1, 2)
            postings[term] = np.concatenate([postings[term], pairs]) if term in postings else pairs
        return KeywordIndex(postings, np.append(self.lengths, lengths))

    def rows_with(self, term: str) -> np.ndarray:
        return self.postings.get(term, _NOWHERE)[:, 0]

    def idf(self, term: str) -> float:
        spread = len(self.postings.get(term, ()))
        return log1p((len(self.lengths) - spread + 0.5) / (spread + 0.5))

    @property
    def highest_idf(self) -> float:
        return self.idf("")

    def matches(self, query_terms: Iterable[str], *, by_idf: bool = False) -> np.ndarray:
        """How many of the terms each text has."""
        counts = np.zeros(len(self.lengths))
        for term in dict.fromkeys(query_terms):
            counts[self.rows_with(term)] += self.idf(term) if by_idf else 1
        return counts

    def scores(self, query_terms: Iterable[str]) -> np.ndarray:
        scores = np.zeros(len(self.lengths))
        for term in dict.fromkeys(query_terms):
            if term in self.postings:
                scores[self.rows_with(term)] += self.idf(term) * self._weights(self.postings[term])
        return scores

    def matrix(self) -> sparse.csr_array:
        """At [text, term], the score of that term alone."""
        pairs = np.concatenate([_NOWHERE, *self.postings.values()])
        columns = np.repeat(np.arange(len(self.postings)), list(map(len, self.postings.values())))
        scores = self._weights(pairs) * np.array(list(map(self.idf, self.postings)))[columns]
        shape = len(self.lengths), len(self.postings)
        return sparse.csr_array((scores, (pairs[:, 0], columns)), shape, np.float32)

    def _weights(self, pairs: np.ndarray) -> np.ndarray:
        rows, counts = pairs.T
        weights: np.ndarray = counts * (SATURATION + 1) / (counts + self._damping[rows])
        return weights

    @cached_property
    def _damping(self) -> np.ndarray:
        relative: np.ndarray = self.lengths * len(self.lengths) / max(self.lengths.sum(), 1)
        return np.asarray(SATURATION * (1 - LENGTH_PENALTY + LENGTH_PENALTY * relative))
