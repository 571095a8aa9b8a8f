"""Scores recommendation and document search against the items that users went on to like."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from personagraph.api import PersonaGraph
from personagraph.evaluation import metrics
from personagraph.evaluation.datasets.prediction import HeldOutSet
from personagraph.evaluation.report import Estimate, Report, estimate
from personagraph.evaluation.systems import COLD_START_EVENTS, Experiment

K = 10
MIN_LIKED_RATING = 4
COLD_START_STRIDE = 5  # every fifth user is cut short

Lists = Mapping[str, Sequence[str]]


def score_recommendations(name: str, experiment: Experiment, data: HeldOutSet) -> Report:
    tags = {document["id"]: document["tags"] for document in data.documents}
    gold = defaultdict(list)
    for row in data.questions:
        if row["value"] >= MIN_LIKED_RATING:
            gold[row["user"]].append(row["item"])
    figures = {system: _figures(graph, gold, tags) for system, graph in experiment.prediction_systems()}
    cold_start = f"… a fifth of users, cut to {COLD_START_EVENTS} events"
    figures[cold_start] = _cold_start(experiment, data, gold, tags)
    return Report(f"{name}, {len(gold):,} users", figures)


def _figures(graph: PersonaGraph, gold: Lists, tags: Lists) -> dict[str, Estimate]:
    recommended, found = [], []
    for id, liked in gold.items():
        user = graph.user(id)
        recommended.append(_ndcg([hit.id for hit in user.recommend(K)], liked))
        for tag in tags[liked[0]][:1]:
            hits = user.search_documents(tag, K, unseen=True)
            found.append(_ndcg([hit.id for hit in hits], [item for item in liked if tag in tags[item]]))
    return {f"nDCG@{K}, recommend": estimate(recommended), f"nDCG@{K}, search": estimate(found or [0])}


def _cold_start(experiment: Experiment, data: HeldOutSet, gold: Lists, tags: Lists) -> dict[str, Estimate]:
    """The data has no new users, so this builds a store in which some keep only their latest events."""
    cut = {user: gold[user] for user in sorted(gold)[::COLD_START_STRIDE]}
    by_user = defaultdict(list)
    for event in data.events:
        by_user[event["user"]].append(event)
    for user in cut:
        by_user[user] = by_user[user][-COLD_START_EVENTS:]
    with PersonaGraph(":memory:", embedder=experiment.embedder) as graph:
        graph.add_documents(data.documents)
        graph.ingest(event for history in by_user.values() for event in history)
        return _figures(graph, cut, tags)


def _ndcg(found: Sequence[str], liked: Sequence[str]) -> float:
    return metrics.ndcg(found, [frozenset([item]) for item in liked], K)
