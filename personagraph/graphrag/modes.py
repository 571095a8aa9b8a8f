"""How the global and drift modes reorder the local scores."""

import numpy as np

from personagraph.graph import UserGraph
from personagraph.queries import QueryPlan

DRIFT_COMMUNITIES = 3


def theme_order(plan: QueryPlan, themes: np.ndarray) -> np.ndarray:
    """The top communities: largest first for a question about all themes, and else closest first."""
    return np.arange(len(themes)) if plan.intent == "themes" else np.argsort(-themes, kind="stable")


def global_scores(graph: UserGraph, order: np.ndarray) -> np.ndarray:
    """The most typical event of each community in turn, then the second most typical, and so on."""
    level = graph.levels[0]
    typical = level.typicality + graph.traits.by_user
    typical[graph.outdated.mask] = -1
    places = np.zeros(len(typical))
    for turn, label in enumerate(order):
        rows = level.members[label]
        places[rows[np.argsort(-typical[rows], kind="stable")]] = np.arange(len(rows)) + turn / len(order)
    return 1 / (1 + places)


def drift_scores(graph: UserGraph, order: np.ndarray, local: np.ndarray) -> np.ndarray:
    """The local order, with all events of the best communities ahead of the rest."""
    outside = ~np.isin(graph.levels[0].labels, order[:DRIFT_COMMUNITIES])
    scores: np.ndarray = local - outside * (np.ptp(local) + 1)
    return scores
