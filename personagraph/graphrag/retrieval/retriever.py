"""The graph retriever: compare the question with the graph, compute features, score and rerank."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from personagraph.graph import UserGraph
from personagraph.graphrag.retrieval.features import Features, standardize, top_indices
from personagraph.graphrag.retrieval.ranking import compute_features, score_events
from personagraph.graphrag.retrieval.similarities import QuerySimilarities, compare
from personagraph.models import Reranker
from personagraph.queries import QueryPlan
from personagraph.records import ModelError
from personagraph.records.caching import cached_property
from personagraph.records.settings import Part

TOP_ROWS = 5
RERANK_DEPTH = 30
RERANK_CHARACTERS = 1000


@dataclass(frozen=True, eq=False)
class Retrieval(QuerySimilarities):
    """The result of retrieval. `scores`, and each of the `features`, have a value for each event."""

    features: Features
    scores: np.ndarray

    @cached_property
    def top_rows(self) -> list[int]:
        """The few best rows, from which a hit's explanation may show a path."""
        return self.best_rows(TOP_ROWS)

    def best_rows(self, count: int) -> list[int]:
        """The rows of the best visible events, the later first in a tie. Search feedback is left out."""
        if not self.plan.text.strip():
            return []
        history = self.graph.history
        hidden = {row for row in self.graph.feedback.rows if "query" in history[row].event.metadata}
        visible = np.flatnonzero(self.graph.visible)[::-1]
        rows = visible[top_indices(self.scores[visible], count + len(hidden))]
        return [row for row in rows.tolist() if row not in hidden][:count]


def retrieve(graph: UserGraph, plan: QueryPlan, without: Collection[Part] = ()) -> Retrieval:
    """Score all of a user's events for a question, `without` some parts of the ranking."""
    query = compare(graph, plan)
    compared = dict(vars(query))
    if not graph.history:
        return Retrieval(**compared, features={}, scores=np.zeros(0))
    features = compute_features(query, without)
    return Retrieval(**compared, features=features, scores=score_events(query, features))


def rerank(retrieval: Retrieval, reranker: Reranker) -> Retrieval:
    """Add the reranker's scores to those of the best events. Ours stay, since it sees only the text."""
    rows = retrieval.best_rows(RERANK_DEPTH)
    if not rows or retrieval.plan.mode == "global":
        return retrieval
    entries = (retrieval.graph.history[row] for row in rows)
    texts = [f"{entry.author}: {entry.text[:RERANK_CHARACTERS]}" for entry in entries]
    relevance = np.asarray(reranker.score(retrieval.plan.request, texts), float)
    if relevance.shape != (len(rows),) or not np.isfinite(relevance).all():
        raise ModelError("The reranker must give one finite score for each text.")
    scores, bonus = retrieval.scores.copy(), standardize(relevance)
    scores[rows] += bonus - bonus.min()
    return replace(retrieval, scores=scores)
