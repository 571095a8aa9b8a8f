"""Combining the features into one score for each event, in each search mode."""

import json
from collections.abc import Callable, Collection, Mapping
from importlib.resources import files

import numpy as np

from personagraph.graph import UserGraph
from personagraph.graphrag.retrieval import features, graph_features
from personagraph.graphrag.retrieval.features import Features, standardize
from personagraph.graphrag.retrieval.similarities import QuerySimilarities
from personagraph.queries import QueryPlan
from personagraph.records.settings import Part

# benchmarks/tune_ranking.py fits these.
WEIGHTS_FILE = files(__package__).joinpath("weights.json")
FITTED_WEIGHTS: Mapping[str, float] = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
# The public data has too few such cases to fit these. Each holds a promise that a test checks.
FIXED_WEIGHTS = {
    "exact": 4.0,  # a rare keyword is found even in an assistant's turn
    "expansion": 3.0,  # the name behind a role outranks other people in that role
    "on the day": 1.5,  # the day asked about outranks the days after it
}
# What a request needs is seldom named in it, so only these two sets count. The second is weighted anew.
FOR_REQUESTS = (*FIXED_WEIGHTS, "speaker", "assistant", "in the period", "memory of the topic")
REWEIGHTED_FOR_REQUESTS = ("meaning", "needed", "keywords", "states anything")
FLAT_WEIGHTS = {"meaning": 1.0, "keywords": 1.5}
SEED_WEIGHTS = {"meaning": 1.0, "keywords": 1.0}
# By verdict, as shares of the range of all scores.
FEEDBACK_WEIGHTS = {1: 0.3, -1: -1.1}
REVISION_MARGIN = 1e-3
DRIFT_COMMUNITIES = 3


def compute_features(query: QuerySimilarities, without: Collection[Part]) -> Features:
    """All features that are not switched off. Meaning and keywords give the seeds for some of the others."""
    graph, plan, similarity = query.graph, query.plan, query.similarity
    values: Features = {} if "meaning" in without else {"meaning": standardize(similarity)}
    values |= {} if "keywords" in without else features.keyword_features(graph, plan)
    if plan.mode == "flat":
        return values
    seeds = np.maximum(standardize(weighted_sum(values, SEED_WEIGHTS, len(similarity))), 0)
    parts: dict[Part, Callable[[], Features]] = {
        "meaning": lambda: {"needed": standardize(graph.vectors.best_of_event(query.needed_passages))},
        "conversation": lambda: features.conversation_features(graph, seeds),
        "speaker": lambda: features.speaker_features(graph, plan),
        "time": lambda: features.time_features(graph, plan),
        "style": lambda: features.style_features(graph),
        "entities": lambda: graph_features.entity_features(graph, plan, query.word_matches),
        "memories": lambda: graph_features.memory_features(graph, plan, seeds),
        "pagerank": lambda: graph_features.pagerank_features(graph, plan, seeds, similarity),
    }
    if plan.is_request:  # the other features would be dropped
        parts = {part: parts[part] for part in ("meaning", "speaker", "time", "memories")}
        parts["entities"] = lambda: graph_features.expansion_features(graph, plan)
    for part, compute in parts.items():
        values |= {} if part in without else compute()
    return _for_request(values) if plan.is_request else values


def _for_request(values: Features) -> Features:
    kept = {name: value for name, value in values.items() if name in FOR_REQUESTS}
    return kept | {
        f"{name}, for a request": values[name] for name in REWEIGHTED_FOR_REQUESTS if name in values
    }


def score_events(query: QuerySimilarities, values: Features) -> np.ndarray:
    """Each event's score in the plan's mode."""
    graph, plan = query.graph, query.plan
    if plan.mode == "global":
        return _global_scores(graph, community_order(plan, query.community_scores))
    weights = FLAT_WEIGHTS if plan.mode == "flat" else {**FITTED_WEIGHTS, **FIXED_WEIGHTS}
    scores = weighted_sum(values, weights, len(graph.history))
    if plan.mode != "flat" and not plan.is_about_past:
        _promote_revisions(graph, scores)
    if plan.question.kind == "list" and "evidence of an exact match" in values:
        _spread_over_memories(values, scores)
    _apply_feedback(graph, query.similarity, scores)
    if plan.mode == "drift":
        return _drift_scores(graph, community_order(plan, query.community_scores), scores)
    return scores


def weighted_sum(values: Features, weights: Mapping[str, float], size: int) -> np.ndarray:
    return sum((weights[name] * values[name] for name in values if name in weights), np.zeros(size))


def community_order(plan: QueryPlan, scores: np.ndarray) -> np.ndarray:
    """The top communities' labels: the largest first for a question about themes, else the closest first."""
    return np.arange(len(scores)) if plan.question.kind == "themes" else np.argsort(-scores, kind="stable")


def _promote_revisions(graph: UserGraph, scores: np.ndarray) -> None:
    """Raise each event that ended a preference or a fact to just above the event that stated it."""
    rows, pairs = np.unique(graph.outdated.revisions, return_inverse=True)
    raised = scores[rows].tolist()
    for old, new in zip(*pairs.reshape(-1, 2).T.tolist(), strict=True):
        if raised[new] < raised[old] + REVISION_MARGIN:
            raised[new] = raised[old] + REVISION_MARGIN
    scores[rows] = raised


def _spread_over_memories(values: Features, scores: np.ndarray) -> None:
    """Reorder the matches' evidence among itself, so that each memory has a hit before any has two."""
    rows = np.flatnonzero(values["evidence of an exact match"])
    is_repeat = values["best evidence of a match"][rows] == 0
    scores[rows[np.lexsort((-scores[rows], is_repeat))]] = np.sort(scores[rows])[::-1]


def _apply_feedback(graph: UserGraph, similarity: np.ndarray, scores: np.ndarray) -> None:
    """Move each judged event, the more the closer this question is to the one that it was judged for."""
    score_range = np.ptp(scores)
    for judged, (row, verdict) in graph.feedback.events.items():
        scores[judged] += FEEDBACK_WEIGHTS[verdict] * score_range * similarity[row] ** 2


def _global_scores(graph: UserGraph, order: np.ndarray) -> np.ndarray:
    """Ranks the most typical event of each community in turn, then the second most typical, and so on."""
    level = graph.levels[0]
    typical = level.typicality + graph.features.by_user
    typical[graph.outdated.mask] = -1
    ranks = np.zeros(len(typical))
    for position, label in enumerate(order):
        rows = level.members[label]
        ranks[rows[np.argsort(-typical[rows], kind="stable")]] = np.arange(len(rows)) + position / len(order)
    return 1 / (1 + ranks)


def _drift_scores(graph: UserGraph, order: np.ndarray, local: np.ndarray) -> np.ndarray:
    """Keeps the local order, but puts all events of the best communities ahead of the rest."""
    outside = ~np.isin(graph.levels[0].labels, order[:DRIFT_COMMUNITIES])
    return np.asarray(local - outside * (np.ptp(local) + 1))
