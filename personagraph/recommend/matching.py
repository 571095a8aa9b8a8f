"""How well each document matches a query, before personalization."""

from dataclasses import dataclass

import numpy as np

from personagraph.graph.index.vectors import cosines
from personagraph.queries import QueryPlan
from personagraph.queries.intent import is_about_self
from personagraph.recommend.catalogue import Catalogue, title_key
from personagraph.text.terms import phrase_key

# A match is from 0 to about 1: the cosine, the share of the query's terms found, and BM25 to break ties.
COSINE_WEIGHT = 0.7
COVERAGE_WEIGHT = 0.2
BM25_WEIGHT = 0.1
# A document's second passage is quoted if it has this share of the best passage's score.
SECOND_PASSAGE_RATIO = 0.85
# To enter a context, a document needs a minimum match for the intent, and a share of the best match.
MIN_MATCH = {"advice": 0.2, "fact": 0.28}
MIN_MATCH_PERSONAL_FACT = 0.45
MIN_RATIO_TO_BEST = 0.6


@dataclass(frozen=True, eq=False)
class QueryMatch:
    """The score of each passage and each document, and the rows whose title or tag is the query itself."""

    catalogue: Catalogue
    plan: QueryPlan
    passage_scores: np.ndarray
    scores: np.ndarray
    title_rows: list[int]
    tag_rows: np.ndarray

    def best_passages(self, row: int) -> list[int]:
        scores, (start, end) = self.passage_scores, self.catalogue.starts[row : row + 2]
        best = start + np.argsort(-scores[start:end], kind="stable")[:2]
        return [int(passage) for passage in best if scores[passage] >= SECOND_PASSAGE_RATIO * scores[best[0]]]

    def reason(self, row: int) -> str:
        if row in self.title_rows:
            return "has this title"
        if row in self.tag_rows:
            return "has this tag"
        passage = self.best_passages(row)[0]
        query = zip(self.plan.terms, self.plan.words or self.plan.terms, strict=True)
        shared = [word for term, word in query if passage in self.catalogue.keywords.rows_with(term)]
        return f"has the words {', '.join(shared)}" if shared else "nearest in meaning"


def match_query(catalogue: Catalogue, plan: QueryPlan) -> QueryMatch:
    keywords = catalogue.keywords
    total_idf = sum(map(keywords.idf, plan.terms)) or 1
    passage_scores = (
        COSINE_WEIGHT * np.maximum(cosines(catalogue.passage_vectors, plan.vector), 0)
        + COVERAGE_WEIGHT * (keywords.matches(plan.terms, by_idf=True) / total_idf)
        + BM25_WEIGHT * keywords.scores(plan.terms) / total_idf
    )
    scores = np.zeros(len(catalogue))
    np.maximum.at(scores, catalogue.passage_rows, passage_scores)
    # If the query is a tag, all documents with that tag match equally, so that the user's tastes decide.
    tag_rows = catalogue.rows_by_tag.get(phrase_key(plan.text), np.empty(0, int))
    scores[tag_rows] = max(1.0, scores.max(initial=0))
    title_rows = catalogue.rows_by_title.get(title_key(plan.text), [])
    return QueryMatch(catalogue, plan, passage_scores, scores, title_rows, tag_rows)


def context_threshold(plan: QueryPlan, best_match: float) -> float:
    """The match that a document needs to enter a context. Other intents than `MIN_MATCH`'s admit none."""
    is_personal = plan.intent == "fact" and (plan.speakers or is_about_self(plan.text))
    minimum = MIN_MATCH_PERSONAL_FACT if is_personal else MIN_MATCH.get(plan.intent, np.inf)
    return max(minimum, MIN_RATIO_TO_BEST * best_match)
