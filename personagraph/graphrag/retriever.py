"""The graph retriever: seed by meaning and keywords, spread over the graph, weigh in the communities."""

from dataclasses import dataclass

import numpy as np

from personagraph.graph import UserGraph
from personagraph.graph.vectors import cosines
from personagraph.graphrag.pagerank import spread
from personagraph.queries import QueryPlan
from personagraph.records import Hit
from personagraph.text.prose import listed

WEIGHTS = {"meaning": 1.0, "keywords": 0.7, "graph": 0.4, "community": 0.2, "outdated": -1.0}
SEEDS = 20


@dataclass(frozen=True, eq=False)
class Retrieval:
    """How a question meets a graph. `themes` has a value a community; the other arrays, one an event."""

    graph: UserGraph
    plan: QueryPlan
    similarity: np.ndarray
    themes: np.ndarray
    signals: dict[str, np.ndarray]
    scores: np.ndarray

    def best_rows(self, count: int) -> list[int]:
        """Of two events with one score, the later comes first."""
        if not self.plan.text.strip():
            return []
        return [int(row) for row in np.argsort(self.scores, kind="stable")[::-1][:count]]

    def hit(self, row: int, excerpt: str | None = None) -> Hit:
        entry = self.graph.history[row]
        return Hit(
            "event",
            entry.event.id,
            excerpt or entry.text,
            entry.event.time,
            round(float(self.scores[row]), 4),
            self._why(row),
        )

    def _why(self, row: int) -> str:
        reasons = [f"meaning {self.similarity[row]:.2f}"]
        if self.signals["keywords"][row] > 0:
            reasons.append("shared words")
        if "graph" in self.signals and self.signals["graph"][row] > 1:
            reasons.append("linked to other matches")
        if "community" in self.signals and self.signals["community"][row] > 0:
            level = self.graph.levels[0]
            reasons.append(f"in the theme “{level.communities[level.labels[row]].title}”")
        return listed(reasons)


def retrieve(graph: UserGraph, plan: QueryPlan) -> Retrieval:
    similarity = graph.vectors.similarity(plan.vector)
    signals = {
        "meaning": standardized(similarity),
        "keywords": standardized(graph.keywords.scores(plan.terms)),
    }
    themes = np.zeros(0)
    if plan.mode != "flat" and graph.history:
        themes = _theme_scores(graph, plan)
        signals["graph"] = standardized(_spread(graph, _weighted(signals)))
        signals["community"] = standardized(themes[graph.levels[0].labels])
        signals["outdated"] = np.isin(np.arange(len(similarity)), list(graph.outdated))
    return Retrieval(graph, plan, similarity, themes, signals, _weighted(signals))


def standardized(values: np.ndarray) -> np.ndarray:
    if not len(values):
        return values
    scores: np.ndarray = (values - values.mean()) / (values.std() + 1e-6)
    return scores


def _weighted(signals: dict[str, np.ndarray]) -> np.ndarray:
    total: np.ndarray = np.sum([WEIGHTS[name] * values for name, values in signals.items()], axis=0)
    return total


def _spread(graph: UserGraph, scores: np.ndarray) -> np.ndarray:
    seeds = np.zeros(graph.walk.shape[0], np.float32)
    best = np.argsort(-scores, kind="stable")[:SEEDS]
    seeds[best] = np.maximum(scores[best], 0) ** 2
    return spread(graph.walk, seeds)[: len(scores)]


def _theme_scores(graph: UserGraph, plan: QueryPlan) -> np.ndarray:
    """The cosine with each top community's centre, plus a little for words shared with its summary."""
    level = graph.levels[0]
    closeness = cosines(level.centres, plan.vector)
    scores: np.ndarray = closeness + 0.1 * np.tanh(level.summaries.scores(plan.terms))
    return scores
