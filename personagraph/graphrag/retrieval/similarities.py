"""The first step of retrieval: comparing a question with every event, community and entity."""

from dataclasses import dataclass

import numpy as np

from personagraph.graph import UserGraph
from personagraph.graph.index.vectors import cosines
from personagraph.queries import QueryPlan

# Below this cosine, a word and an entity's name are unrelated.
MIN_WORD_COSINE = 0.3
SUMMARY_KEYWORD_WEIGHT = 0.1


@dataclass(frozen=True, eq=False)
class QuerySimilarities:
    """How close a question is to each part of a graph. Flat mode leaves the last two empty.

    Attributes:
        similarity: The cosine with each event's best passage.
        community_scores: The cosine with each top community's centre, plus a little for keywords.
        word_matches: At [term, entity], from 0 to 1, how close the entity's name is to that word.
    """

    graph: UserGraph
    plan: QueryPlan
    similarity: np.ndarray
    community_scores: np.ndarray
    word_matches: np.ndarray


def compare(graph: UserGraph, plan: QueryPlan) -> QuerySimilarities:
    similarity = graph.vectors.similarity(plan.vector)
    if plan.mode == "flat" or not graph.history:
        return QuerySimilarities(graph, plan, similarity, np.zeros(0), np.zeros((0, 0)))
    in_summaries = np.tanh(graph.community_index.keywords.scores(plan.terms))
    community_scores = cosines(graph.levels[0].centres, plan.vector) + SUMMARY_KEYWORD_WEIGHT * in_summaries
    word_cosines = graph.names.cosines(plan.word_vectors.T).T
    word_matches = np.maximum(word_cosines - MIN_WORD_COSINE, 0) / (1 - MIN_WORD_COSINE)
    return QuerySimilarities(graph, plan, similarity, community_scores, word_matches)
