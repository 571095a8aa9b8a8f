"""Weighing the signals into one score an event."""

import json
from collections.abc import Callable, Collection, Mapping
from importlib.resources import files

import numpy as np

from personagraph.graph import UserGraph
from personagraph.graphrag import graph_signals, signals
from personagraph.graphrag.meeting import Meeting
from personagraph.graphrag.signals import Signals, standardized
from personagraph.queries import QueryPlan, intent
from personagraph.records.settings import Part

# benchmarks/tune_ranking.py fits these.
WEIGHTS_FILE = files(__package__).joinpath("weights.json")
TUNED: Mapping[str, float] = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
# These keep promises that the benchmarks seldom test, so they are set and not fitted.
PROMISED = {"exact": 4.0, "bridge": 3.0}
FLAT = {"meaning": 1.0, "keywords": 1.5}
SEED_KEYWORDS = 1.0
# As shares of the range of all scores.
FEEDBACK = {1: 0.3, -1: -1.1}


def gather_signals(met: Meeting, without: Collection[Part]) -> Signals:
    graph, plan, similarity = met.graph, met.plan, met.similarity
    found: Signals = {} if "meaning" in without else {"meaning": standardized(similarity)}
    found |= {} if "keywords" in without else signals.keyword_signals(graph, plan)
    if plan.mode == "flat":
        return found
    seeds = np.maximum(
        standardized(weighted(found, {"meaning": 1, "keywords": SEED_KEYWORDS}, len(similarity))), 0
    )
    parts: dict[Part, Callable[[], Signals]] = {
        "conversation": lambda: signals.conversation_signals(graph, seeds),
        "speaker": lambda: signals.speaker_signals(graph, plan),
        "time": lambda: signals.time_signals(graph, plan),
        "style": lambda: signals.style_signals(graph),
        "entities": lambda: graph_signals.entity_signals(graph, plan, met.word_matches),
        "pagerank": lambda: graph_signals.pagerank_signals(graph, plan, seeds, similarity),
        "communities": lambda: {"community": standardized(met.themes[graph.levels[0].labels])},
    }
    for part, gather in parts.items():
        found |= {} if part in without else gather()
    return found


def with_revisions_first(graph: UserGraph, plan: QueryPlan, scores: np.ndarray) -> np.ndarray:
    """Unless the question is about the past, what replaced a statement comes just before it."""
    if plan.mode != "flat" and not plan.period and not intent.is_past(plan.text):
        rows, pairs = np.unique(graph.outdated.revisions, return_inverse=True)
        lifted = scores[rows].tolist()
        for old, new in zip(*pairs.reshape(-1, 2).T.tolist(), strict=True):
            if lifted[new] < lifted[old] + 1e-3:
                lifted[new] = lifted[old] + 1e-3
        scores[rows] = lifted
    return scores


def with_feedback(graph: UserGraph, similarity: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """A verdict on an event counts as far as this question is like the one that it was given for."""
    spread = np.ptp(scores)
    for judged, (row, verdict) in graph.verdicts.events.items():
        scores[judged] += FEEDBACK[verdict] * spread * similarity[row] ** 2
    return scores


def weights_for(plan: QueryPlan) -> Mapping[str, float]:
    return FLAT if plan.mode == "flat" else {**TUNED, **PROMISED}


def weighted(found: Signals, weights: Mapping[str, float], size: int) -> np.ndarray:
    total = np.zeros(size)
    for name, values in found.items():
        if name in weights:
            total += weights[name] * values
    return total
