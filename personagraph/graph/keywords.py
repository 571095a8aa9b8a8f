"""BM25 over one user's texts."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
from scipy import sparse

from personagraph.text.terms import terms

SATURATION = 1.2
LENGTH_PENALTY = 0.6


class KeywordIndex:
    def __init__(self, texts: Iterable[str]) -> None:
        self.vocabulary: dict[str, int] = {}
        counts = [
            Counter(self.vocabulary.setdefault(t, len(self.vocabulary)) for t in terms(text))
            for text in texts
        ]
        rows = np.repeat(np.arange(len(counts)), [len(found) for found in counts])
        columns = np.fromiter((column for found in counts for column in found), int)
        frequency = np.fromiter((count for found in counts for count in found.values()), np.float32)
        length = np.bincount(rows, frequency, len(counts))
        relative = length[rows] * len(counts) / max(length.sum(), 1)
        damping = SATURATION * (1 - LENGTH_PENALTY + LENGTH_PENALTY * relative)
        weights = (frequency * (SATURATION + 1) / (frequency + damping)).astype(np.float32)
        self.weights = sparse.csc_array((weights, (rows, columns)), shape=(len(counts), len(self.vocabulary)))
        spread = np.diff(self.weights.indptr)
        self.idf: np.ndarray = np.log1p((len(counts) - spread + 0.5) / (spread + 0.5))
        self.highest_idf = float(np.log1p((len(counts) + 0.5) / 0.5))

    def columns(self, query_terms: Iterable[str]) -> list[int]:
        return [self.vocabulary[term] for term in dict.fromkeys(query_terms) if term in self.vocabulary]

    def idf_of(self, term: str) -> float:
        return float(self.idf[self.vocabulary[term]]) if term in self.vocabulary else self.highest_idf

    def matches(self, query_terms: Iterable[str]) -> sparse.csr_array:
        """1 at [text, term], for those of the terms that occur at all."""
        return self.weights[:, self.columns(query_terms)].tocsr().sign()

    def scores(self, query_terms: Iterable[str]) -> np.ndarray:
        columns = self.columns(query_terms)
        scores: np.ndarray = self.weights[:, columns] @ self.idf[columns]
        return scores
