"""How close a question is to each part of a graph."""

from dataclasses import dataclass

import numpy as np

from personagraph.graph import UserGraph
from personagraph.graphrag import graph_signals
from personagraph.queries import QueryPlan


@dataclass(frozen=True, eq=False)
class Meeting:
    """`similarity` has a value an event, `themes` one a community, and `word_matches` a row a term."""

    graph: UserGraph
    plan: QueryPlan
    similarity: np.ndarray
    themes: np.ndarray
    word_matches: np.ndarray


def meet(graph: UserGraph, plan: QueryPlan) -> Meeting:
    similarity = graph.vectors.similarity(plan.vector)
    if plan.mode == "flat" or not graph.history:
        return Meeting(graph, plan, similarity, np.zeros(0), np.zeros((0, 0)))
    themes, matches = graph_signals.theme_scores(graph, plan), graph_signals.word_matches(graph, plan)
    return Meeting(graph, plan, similarity, themes, matches)
