"""How well each document matches a query, whoever asks."""

from dataclasses import dataclass

import numpy as np

from personagraph.catalogue.index import Catalogue, title_key
from personagraph.graph.vectors import cosines
from personagraph.queries import QueryPlan
from personagraph.queries.people import is_about_self
from personagraph.text.phrases import phrase_key

# A match is from 0 to about 1: a cosine, the share of the query's words, and BM25 to settle ties.
MEANING = 0.7
COVERAGE = 0.2
BM25 = 0.1
# A second passage of a document is quoted if it matches nearly as well as the best.
NEARLY = 0.85
# A document enters a context if it matches this well, and at least this share as well as the best.
BEARS = {"advice": 0.2, "fact": 0.28}
BEARS_ON_A_MEMORY = 0.45
NEAR_BEST = 0.6


@dataclass(frozen=True, eq=False)
class Match:
    """`by_passage` has a value a passage, and `scores` one a document."""

    catalogue: Catalogue
    plan: QueryPlan
    by_passage: np.ndarray
    scores: np.ndarray
    titled: list[int]
    tagged: np.ndarray

    def passages(self, row: int) -> list[int]:
        start, end = self.catalogue.starts[row : row + 2]
        best = start + np.argsort(-self.by_passage[start:end], kind="stable")[:2]
        return [int(p) for p in best if self.by_passage[p] >= NEARLY * self.by_passage[best[0]]]

    def reason(self, row: int) -> str:
        if row in self.titled:
            return "has this title"
        if row in self.tagged:
            return "has this tag"
        passage = self.passages(row)[0]
        shared = [
            word
            for term, word in zip(self.plan.terms, self.plan.words or self.plan.terms, strict=True)
            if passage in self.catalogue.keywords.rows_with(term)
        ]
        return f"has the words {', '.join(shared)}" if shared else "nearest in meaning"


def match(catalogue: Catalogue, plan: QueryPlan) -> Match:
    keywords = catalogue.keywords
    whole = sum(map(keywords.idf, plan.terms)) or 1
    covered = keywords.matches(plan.terms, by_idf=True) / whole
    meaning = np.maximum(cosines(catalogue.vectors, plan.vector), 0)
    by_passage = MEANING * meaning + COVERAGE * covered + BM25 * keywords.scores(plan.terms) / whole
    scores = np.zeros(len(catalogue))
    np.maximum.at(scores, catalogue.owners, by_passage)
    # A query that is a tag asks for a shelf: all that stands on it matches equally, so that taste decides.
    tagged = catalogue.tags.get(phrase_key(plan.text), np.empty(0, int))
    scores[tagged] = max(1.0, scores.max(initial=0))
    return Match(catalogue, plan, by_passage, scores, catalogue.titles.get(title_key(plan.text), []), tagged)


def least_for_context(plan: QueryPlan, best: float) -> float:
    """A question about the user's own life needs a closer match, and one about their tastes no document."""
    is_memory = plan.intent == "fact" and (plan.speakers or is_about_self(plan.text))
    return max(BEARS_ON_A_MEMORY if is_memory else BEARS.get(plan.intent, np.inf), NEAR_BEST * best)
