"""What people like this user tend to choose, as lines for a prompt."""

from collections.abc import Callable, Sequence

import numpy as np

from personagraph.cohorts.crowd import Crowd
from personagraph.cohorts.interests import ITEM, TOPIC
from personagraph.cohorts.logs import item_of
from personagraph.graph import UserGraph
from personagraph.graph.restrictions import restrictions
from personagraph.records.events import wording
from personagraph.records.stored import Vectors
from personagraph.text.prose import listed

SHOWN = 5
# What a place in the cohort's own order is worth, on the scale of a cosine with the question.
PLACE = 0.01


def trends(
    crowd: Crowd, user: str, graph: UserGraph, question: Vectors, embed: Callable[[Sequence[str]], Vectors]
) -> list[str]:
    """Without what the user has seen, dislikes or must avoid."""
    grouping, shelf = crowd.grouping.get(), crowd.everything().catalogue
    cohort = grouping.nearest(crowd.links_of(user))
    if cohort is None:
        return []
    rules = restrictions(p for p in graph.preferences if not p.item)
    seen = {item_of(entry.event) for entry in graph.history}
    documents = {
        f"“{name}”": shelf.documents[shelf.row_of[id]]
        for id, name in grouping.named(cohort, ITEM).items()
        if id not in seen and id in shelf.row_of
    }
    items = [
        name for name, d in documents.items() if not any(r.is_broken_by(wording(d), d.tags) for r in rules)
    ]
    topics = [t for t in grouping.named(cohort, TOPIC).values() if not any(r.is_broken_by(t) for r in rules)]

    def best(names: list[str]) -> str:
        scores = embed(names) @ question - PLACE * np.arange(len(names))
        return listed([names[place] for place in np.argsort(-scores, kind="stable")[:SHOWN]])

    return [
        f"{verb} {best(names)}"
        for verb, names in (("tend to choose", items), ("are drawn to", topics))
        if names
    ]
