"""The graph retriever: seed by meaning and keywords, spread over the graph, rank."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from personagraph.graph import UserGraph
from personagraph.graphrag import modes
from personagraph.graphrag.explanation import explain
from personagraph.graphrag.meeting import Meeting, meet
from personagraph.graphrag.ranking import (
    gather_signals,
    weighted,
    weights_for,
    with_feedback,
    with_revisions_first,
)
from personagraph.graphrag.signals import Signals, best_places, standardized
from personagraph.models import Reranker
from personagraph.queries import QueryPlan
from personagraph.records import Hit, PersonaGraphError
from personagraph.records.settings import Part

LEADERS = 5
RERANKED = 30
RERANKER_WEIGHT = 1.0
RERANKED_CHARACTERS = 1000


@dataclass(frozen=True, eq=False)
class Retrieval(Meeting):
    """The events, ranked. Each signal has a value an event, as `scores` has."""

    signals: Signals
    scores: np.ndarray

    @cached_property
    def leaders(self) -> list[int]:
        return self.best_rows(LEADERS)

    def best_rows(self, count: int) -> list[int]:
        """Of two events with one score, the later comes first. An empty question finds nothing."""
        history = self.graph.history
        mere_verdicts = {row for row in self.graph.verdicts.rows if "query" in history[row].event.metadata}
        from_last = (
            best_places(self.scores[::-1], count + len(mere_verdicts)) if self.plan.text.strip() else ()
        )
        rows = (len(history) - 1 - int(place) for place in from_last)
        return [row for row in rows if row not in mere_verdicts][:count]

    def hit(self, row: int, excerpt: str | None = None) -> Hit:
        entry = self.graph.history[row]
        score = round(float(self.scores[row]), 4)
        return Hit(
            "event", entry.event.id, excerpt or entry.text, entry.event.time, score, explain(self, row)
        )


def retrieve(graph: UserGraph, plan: QueryPlan, without: Collection[Part] = ()) -> Retrieval:
    met = meet(graph, plan)
    if not graph.history:
        return Retrieval(**vars(met), signals={}, scores=np.zeros(0))
    signals = gather_signals(met, without)
    scores = with_revisions_first(graph, plan, weighted(signals, weights_for(plan), len(graph.history)))
    scores = with_feedback(graph, met.similarity, scores)
    if plan.mode == "global":
        scores = modes.global_scores(graph, modes.theme_order(plan, met.themes))
    elif plan.mode == "drift":
        scores = modes.drift_scores(graph, modes.theme_order(plan, met.themes), scores)
    return Retrieval(**vars(met), signals=signals, scores=scores)


def rerank(found: Retrieval, reranker: Reranker) -> Retrieval:
    """The reranker has a say in the order of the best events, beside the signals that it cannot see."""
    rows = found.best_rows(RERANKED)
    if not rows or found.plan.mode == "global":
        return found
    entries = [found.graph.history[row] for row in rows]
    verdicts = np.asarray(
        reranker.score(found.plan.text, [f"{e.author}: {e.text[:RERANKED_CHARACTERS]}" for e in entries]),
        float,
    )
    if verdicts.shape != (len(rows),) or not np.isfinite(verdicts).all():
        raise PersonaGraphError("The reranker must give one finite score for each text.")
    scores = found.scores.copy()
    scores[rows] += RERANKER_WEIGHT * (standardized(verdicts) - standardized(verdicts).min())
    return replace(found, scores=scores)
