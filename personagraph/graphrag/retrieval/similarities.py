"""The first step of retrieval: comparing a question with every event, community and entity."""

from dataclasses import dataclass

import numpy as np

from personagraph.graph import UserGraph
from personagraph.graph.index.vectors import cosines
from personagraph.queries import QueryPlan
from personagraph.records.caching import cached_property

# Below this cosine, a word and an entity's name are unrelated.
MIN_WORD_COSINE = 0.3
SUMMARY_KEYWORD_WEIGHT = 0.1


@dataclass(frozen=True, eq=False)
class QuerySimilarities:
    """How close a question is to each part of a graph.

    Attributes:
        passages: The cosine with each passage.
        needed_passages: That of `plan.needs`, or the same if there is no such vector.
        similarity: The cosine with each event's best passage.
        word_matches: At [term, entity], from 0 to 1, how close the entity's name is to that word. It is
            empty in flat mode, and for a request.
    """

    graph: UserGraph
    plan: QueryPlan
    passages: np.ndarray
    needed_passages: np.ndarray
    similarity: np.ndarray
    word_matches: np.ndarray

    @cached_property
    def community_scores(self) -> np.ndarray:
        """The cosine with each top community's centre, plus a little for keywords, if the plan uses them."""
        graph, plan = self.graph, self.plan
        if not (plan.uses_communities and graph.history):
            return np.zeros(0)
        in_summaries = np.tanh(graph.community_index.keywords.scores(plan.terms))
        return np.asarray(
            cosines(graph.levels[0].centres, plan.vector) + SUMMARY_KEYWORD_WEIGHT * in_summaries
        )


def compare(graph: UserGraph, plan: QueryPlan) -> QuerySimilarities:
    passages, word_matches = graph.vectors.passage_cosines(plan.vector), np.zeros((0, 0))
    needed = passages if plan.needs is None else graph.vectors.passage_cosines(plan.needs)
    if plan.mode != "flat" and graph.history and not plan.is_request:
        word_cosines = graph.names.cosines(plan.word_vectors)
        word_matches = np.maximum(word_cosines - MIN_WORD_COSINE, 0) / (1 - MIN_WORD_COSINE)
    return QuerySimilarities(
        graph, plan, passages, needed, graph.vectors.best_of_event(passages), word_matches
    )
