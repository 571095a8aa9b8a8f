"""A BM25 index that can be extended."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from math import log1p

import numpy as np
from scipy import sparse

from personagraph.records.caching import cached_property
from personagraph.text.terms import terms_of_each

K1 = 1.2  # term-frequency saturation
B = 0.6  # length normalization

_NO_POSTINGS = np.empty((0, 2), np.int32)


@dataclass(frozen=True, eq=False)
class KeywordIndex:
    """An inverted index. A term's `postings` are pairs of a text's row and the term's count there."""

    postings: Mapping[str, np.ndarray] = field(default_factory=dict)
    lengths: np.ndarray = field(default_factory=lambda: np.empty(0))

    def extended(self, texts: Iterable[str]) -> "KeywordIndex":
        new: dict[str, list[int]] = defaultdict(list)
        lengths = []
        for row, text_terms in enumerate(terms_of_each(texts), len(self.lengths)):
            lengths.append(len(text_terms))
            for term, count in Counter(text_terms).items():
                new[term] += row, count
        postings = dict(self.postings)
        for term, numbers in new.items():
            pairs = np.array(numbers, np.int32).reshape(-1, 2)
            postings[term] = np.concatenate([postings[term], pairs]) if term in postings else pairs
        return KeywordIndex(postings, np.append(self.lengths, lengths))

    def rows_with(self, term: str) -> np.ndarray:
        return self.postings.get(term, _NO_POSTINGS)[:, 0]

    def idf(self, term: str) -> float:
        frequency = len(self.postings.get(term, ()))
        return log1p((len(self.lengths) - frequency + 0.5) / (frequency + 0.5))

    @property
    def highest_idf(self) -> float:
        return self.idf("")

    def matches(self, query_terms: Iterable[str], *, by_idf: bool = False) -> np.ndarray:
        """How many of the terms each text has or, with `by_idf`, the sum of their IDFs."""
        counts = np.zeros(len(self.lengths))
        for term in dict.fromkeys(query_terms):
            counts[self.rows_with(term)] += self.idf(term) if by_idf else 1
        return counts

    def scores(self, query_terms: Iterable[str]) -> np.ndarray:
        scores = np.zeros(len(self.lengths))
        for term in dict.fromkeys(query_terms):
            if term in self.postings:
                scores[self.rows_with(term)] += self.idf(term) * self._tf_weights(self.postings[term])
        return scores

    def matrix(self) -> sparse.csr_array:
        """Each term's saturated frequency in each text, at [text, term]."""
        pairs = np.concatenate([_NO_POSTINGS, *self.postings.values()])
        columns = np.repeat(np.arange(len(self.postings)), list(map(len, self.postings.values())))
        scores = pairs[:, 1] * (K1 + 1) / (pairs[:, 1] + K1)
        shape = len(self.lengths), len(self.postings)
        return sparse.csr_array((scores, (pairs[:, 0], columns)), shape, np.float32)

    def _tf_weights(self, pairs: np.ndarray) -> np.ndarray:
        rows, counts = pairs.T
        return np.asarray(counts * (K1 + 1) / (counts + self._length_norms[rows]))

    @cached_property
    def _length_norms(self) -> np.ndarray:
        relative: np.ndarray = self.lengths * len(self.lengths) / max(self.lengths.sum(), 1)
        return np.asarray(K1 * (1 - B + B * relative))
