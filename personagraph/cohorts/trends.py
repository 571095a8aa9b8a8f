"""What people like this user tend to choose, as lines for a prompt."""

from collections.abc import Mapping

import numpy as np

from personagraph.cohorts.grouping import Grouping
from personagraph.cohorts.interests import ITEM, TOPIC
from personagraph.graph.constraints.offers import Offer, text_offer
from personagraph.graph.constraints.rules import breaches, own_rules
from personagraph.queries.filters import Filter
from personagraph.recommend.interactions import item_of
from personagraph.recommend.suitability import Suitability
from personagraph.records.stored import Vectors
from personagraph.text.formatting import join_with_and

MAX_NAMES_SHOWN = 5
# Names are ordered by their cosine with the question, less this for each place down the cohort's own order.
RANK_PENALTY = 0.01


def trends(
    grouping: Grouping,
    suitability: Suitability,
    links: Mapping[str, float],
    question: Vectors,
    filter: Filter | None,
) -> list[str]:
    """The nearest cohort's items and topics, without what the user has seen, dislikes or must avoid."""
    cohort = grouping.nearest(links)
    if cohort is None:
        return []
    graph, row_of, embed = suitability.graph, suitability.catalogue.row_of, suitability.embed
    rules = own_rules(p for p in graph.preferences if not p.item)
    seen = {item_of(graph.history[row].event) for row in graph.item_rows}

    def is_allowed(offer: Offer) -> bool:
        return not any(breaches(rules, offer))

    def best(names: list[str]) -> str:
        scores = embed(names) @ question - RANK_PENALTY * np.arange(len(names))
        return join_with_and([names[index] for index in np.argsort(-scores, kind="stable")[:MAX_NAMES_SHOWN]])

    names = grouping.top_names(cohort, ITEM)
    rows = {f"“{name}”": row_of[id] for id, name in names.items() if id not in seen and id in row_of}
    rows = {n: row for n, row in rows.items() if not filter or filter(suitability.catalogue.documents[row])}
    items = [
        n for n, row in rows.items() if is_allowed(suitability.offer(row)) and not suitability.objection(row)
    ]
    topics = [name for name in grouping.top_names(cohort, TOPIC).values() if is_allowed(text_offer(name))]
    lines = {"tend to choose": items, "are drawn to": topics}
    return [f"{verb} {best(names)}" for verb, names in lines.items() if names]
