"""How many of the items that a user went on to like are recommended, or found by a search for their tag."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from personagraph.api import PersonaGraph
from personagraph.evaluation import metrics
from personagraph.evaluation.datasets.shapes import HeldOutSet
from personagraph.evaluation.report import Estimate, Report, estimate
from personagraph.evaluation.systems import FEW_EVENTS, Bench

K = 10
LIKED = 4
FOLDS = 5

Lists = Mapping[str, Sequence[str]]


def score_recommendations(name: str, bench: Bench, data: HeldOutSet) -> Report:
    tags = {document["id"]: document["tags"] for document in data.documents}
    gold = defaultdict(list)
    for row in data.questions:
        if row["value"] >= LIKED:
            gold[row["user"]].append(row["item"])
    figures = {source: _figures(graph, gold, tags) for source, graph in bench.sources()}
    figures[f"… a fifth of users, cut to {FEW_EVENTS} events"] = _with_few_events(bench, data, gold, tags)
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


def _with_few_events(bench: Bench, data: HeldOutSet, gold: Lists, tags: Lists) -> dict[str, Estimate]:
    """Every user of such data has many events, so some keep only their latest, in a store of their own."""
    cut = {user: gold[user] for user in sorted(gold)[::FOLDS]}
    by_user = defaultdict(list)
    for event in data.events:
        by_user[event["user"]].append(event)
    with PersonaGraph(":memory:", embedder=bench.embedder) as graph:
        graph.add_documents(data.documents)
        graph.ingest(e for user, own in by_user.items() for e in (own[-FEW_EVENTS:] if user in cut else own))
        return _figures(graph, cut, tags)


def _ndcg(found: Sequence[str], liked: Sequence[str]) -> float:
    return metrics.ndcg(found, [frozenset([item]) for item in liked], K)
