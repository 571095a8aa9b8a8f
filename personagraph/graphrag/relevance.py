"""Which events, preferences and communities bear on a question at all."""

import numpy as np

from personagraph.graph.vectors import cosines
from personagraph.graphrag.retriever import Retrieval
from personagraph.records import Community

# With the default embedder, a question and a text on another topic seldom reach this cosine.
RELATED = 0.25
# An event that has this share of the question's words is relevant whatever its cosine.
MOST_WORDS = 0.5
# What else lifts a preference, on the scale of a cosine.
TARGET_NAMED = 0.25
THEME_SHARE = 0.3
STRENGTH_SHARE = 0.1


def is_relevant(found: Retrieval, row: int) -> bool:
    keywords = found.graph.keywords
    shared = keywords.weights[[row]][:, keywords.columns(found.plan.terms)].nnz
    return bool(found.similarity[row] >= RELATED or shared > MOST_WORDS * len(set(found.plan.terms)))


def relevant_preferences(found: Retrieval) -> list[tuple[int, bool]]:
    """Each preference's index, most relevant first, and whether it bears on the question."""
    graph, plan = found.graph, found.plan
    if not graph.preferences:
        return []
    grounds = graph.grounds
    closeness = cosines(grounds.vectors, plan.vector)
    if len(found.themes):
        theme = found.themes[graph.levels[0].labels[grounds.rows]]
        closeness = np.maximum(closeness, closeness + THEME_SHARE * (theme - closeness))
    closeness = closeness + TARGET_NAMED * (grounds.targets.scores(plan.terms) > 0)
    scores = closeness + STRENGTH_SHARE * np.array([p.strength for p in graph.preferences])
    asked = {"likes": "like", "dislikes": "dislike"}.get(plan.intent)
    if asked:
        scores += RELATED * np.array([p.polarity == asked for p in graph.preferences])
    broad = plan.intent == "themes" or (asked and len(plan.terms) <= 1)
    return [
        (int(i), bool(closeness[i] >= RELATED or (broad and asked in (None, graph.preferences[i].polarity))))
        for i in np.argsort(-scores, kind="stable")
    ]


def relevant_facts(found: Retrieval) -> list[int]:
    """The indices of the facts that bear on the question, most relevant first."""
    if not found.graph.facts:
        return []
    grounds = found.graph.fact_grounds
    closeness = cosines(grounds.vectors, found.plan.vector) + TARGET_NAMED * (
        grounds.targets.scores(found.plan.terms) > 0
    )
    return [int(i) for i in np.argsort(-closeness, kind="stable") if closeness[i] >= RELATED]


def relevant_communities(found: Retrieval) -> list[Community]:
    """All of them, largest first, for a question about themes. Otherwise those close to the question."""
    if not len(found.themes):
        return []
    communities = found.graph.levels[0].communities
    if found.plan.intent == "themes":
        return communities
    return [communities[i] for i in np.argsort(-found.themes, kind="stable") if found.themes[i] >= RELATED]
