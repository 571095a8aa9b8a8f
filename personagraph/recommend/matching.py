"""How well each document matches a query, before personalization."""

import re
from dataclasses import dataclass

import numpy as np

from personagraph.graph.index.vectors import cosines
from personagraph.queries import QueryPlan
from personagraph.recommend.catalogue import Catalogue, title_key
from personagraph.text.terms import phrase_key, terms

# A match is from 0 to about 1: the cosine, the share of the query's terms found, and BM25 to break ties.
COSINE_WEIGHT = 0.7
COVERAGE_WEIGHT = 0.2
BM25_WEIGHT = 0.1
# A document's second passage is quoted if it has this share of the best passage's score.
SECOND_PASSAGE_RATIO = 0.85
# To enter a context, a document needs a minimum match for the question, and a share of the best match.
MIN_MATCH_ADVICE = 0.2
MIN_MATCH_FACT = 0.28
MIN_MATCH_PERSONAL_FACT = 0.45
MIN_RATIO_TO_BEST = 0.6

_NAMED = re.compile(r"(?i)\b(?:the|this|that|these|those|your|is|are|does|do|in|about)(?= ([\w-]+))")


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

    def is_asked_about(self, row: int) -> bool:
        """Whether the question is about this document, which it names: "Does the satay have peanuts?"."""
        named = set(terms(" ".join(_NAMED.findall(self.plan.text))))
        return self.plan.asks_about_item and not named.isdisjoint(
            terms(self.catalogue.documents[row].title or "")
        )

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
    """The match that a document needs to enter a context. A question about tastes or themes admits none."""
    minimum = MIN_MATCH_ADVICE if plan.question.kind == "advice" else np.inf
    if plan.is_factual:
        minimum = MIN_MATCH_PERSONAL_FACT if plan.is_personal else MIN_MATCH_FACT
    return max(minimum, MIN_RATIO_TO_BEST * best_match)
