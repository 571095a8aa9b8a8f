"""Which events, preferences, facts and communities bear on a question at all."""

import numpy as np

from personagraph.graph.vectors import cosines
from personagraph.graphrag.modes import theme_order
from personagraph.graphrag.retriever import Retrieval
from personagraph.records import Community

# With the default embedder, a question and a text on another topic seldom reach this cosine.
RELATED = 0.25
# An event that has more than this share of the question's words is relevant whatever its cosine.
MOST_WORDS = 0.5
# What else lifts a preference, on the scale of a cosine.
TARGET_NAMED = 0.25
TARGET_SHARE = 1.0
EVENT_SHARE = 0.4
THEME_SHARE = 0.3
STRENGTH_SHARE = 0.4
CONSTRAINT_LIFT = 0.25
# One item says less than a taste does.
ITEM_DROP = 0.25
# A question about what happened needs a preference only if that is nearly its subject.
RECALLED = 0.55


def is_relevant(found: Retrieval, row: int) -> bool:
    shared = sum(row in found.graph.keywords.rows_with(term) for term in found.plan.terms)
    pointed_at = any(
        name in found.signals and found.signals[name][row] == 1 for name in ("bridge", "in the period")
    )
    return bool(found.similarity[row] >= RELATED or shared > MOST_WORDS * len(found.plan.terms) or pointed_at)


def relevant_preferences(found: Retrieval) -> list[tuple[int, bool]]:
    """Each preference's index, most relevant first, and whether it bears on the question."""
    graph, plan = found.graph, found.plan
    grounds = graph.grounds
    said, named = cosines(grounds.vectors, plan.vector), cosines(graph.target_vectors, plan.vector)
    closeness = np.maximum(said, named) + TARGET_NAMED * (grounds.targets.scores(plan.terms) > 0)
    if len(found.themes):
        closeness += THEME_SHARE * np.maximum(
            found.themes[graph.levels[0].labels[grounds.rows]] - closeness, 0
        )
    scores = said + TARGET_SHARE * named + STRENGTH_SHARE * np.array([p.strength for p in graph.preferences])
    scores += EVENT_SHARE * found.similarity[grounds.rows]
    scores += CONSTRAINT_LIFT * np.array([p.constraint for p in graph.preferences])
    scores -= ITEM_DROP * np.array([bool(p.item) for p in graph.preferences])
    asked = {"likes": "like", "dislikes": "dislike"}.get(plan.intent)
    wanted = np.array([asked in (None, p.polarity) for p in graph.preferences], bool)
    is_broad = plan.intent == "themes" or bool(asked and len(plan.terms) <= 1)
    bears = wanted & ((closeness >= (RECALLED if plan.is_recall else RELATED)) | is_broad)
    return [(int(i), bool(bears[i])) for i in np.argsort(-(scores + RELATED * wanted), kind="stable")]


def relevant_facts(found: Retrieval) -> list[int]:
    """The indices of the facts that bear on the question, most relevant first."""
    grounds = found.graph.fact_grounds
    closeness = cosines(grounds.vectors, found.plan.vector) + TARGET_NAMED * (
        grounds.targets.scores(found.plan.terms) > 0
    )
    return [
        int(i) for i in np.argsort(-closeness, kind="stable") if closeness[i] >= RELATED + TARGET_NAMED / 2
    ]


def relevant_communities(found: Retrieval) -> list[Community]:
    """All of them in the global mode, and otherwise those close to the question."""
    order = theme_order(found.plan, found.themes)
    return [
        found.graph.levels[0].communities[i]
        for i in order
        if found.plan.mode == "global" or found.themes[i] >= RELATED
    ]
