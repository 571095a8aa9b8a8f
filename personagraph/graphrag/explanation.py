"""Saying in words why an event was found."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from personagraph.graph.wording import describe_change, describe_fact
from personagraph.text.prose import shortened
from personagraph.text.terms import stems, terms, words

if TYPE_CHECKING:
    from personagraph.graphrag.retriever import Retrieval

CLEAR_MATCH = 0.3
NOTABLE = 1.0


def explain(found: Retrieval, row: int) -> str:
    reasons = [f"meaning {found.similarity[row]:.2f}", *_words(found, row)]
    if found.plan.mode != "flat":
        reasons += [*_paths(found, row), *_circumstances(found, row)]
    if ended := found.graph.outdated.get(row):
        reasons.append(f"outdated: {describe_change(ended)}")
    return "; ".join(reasons)


def _is_set(found: Retrieval, name: str, row: int, least: float = 0.5) -> bool:
    return name in found.signals and bool(found.signals[name][row] >= least)


def _words(found: Retrieval, row: int) -> Iterator[str]:
    own = (
        dict.fromkeys(words(found.graph.history[row].searchable))
        if _is_set(found, "keywords", row, 1e-6)
        else {}
    )
    if shared := [word for word, stem in zip(own, stems(list(own)), strict=True) if stem in found.plan.terms]:
        yield f"words: {', '.join(shared[:5])}"


def _paths(found: Retrieval, row: int) -> Iterator[str]:
    graph, plan = found.graph, found.plan
    for word, name, fact in plan.bridges if _is_set(found, "bridge", row) else ():
        if set(terms(name)) <= set(terms(graph.history[row].searchable)):
            yield f"path: {word} → {name} ({describe_fact(fact)}, from {fact.evidence[0]}) → this event"
    columns = graph.entities.of_event(row)
    if "related entities" in found.signals and len(columns) and plan.terms:
        matches = found.word_matches[:, columns]
        term, column = np.unravel_index(matches.argmax(), matches.shape)
        name = graph.entities.names[columns[column]]
        if matches[term, column] >= CLEAR_MATCH and plan.terms[term] not in terms(name):
            yield f"path: {plan.words[term]} ≈ {name} → this event"
    if _is_set(found, "pagerank", row, NOTABLE):
        yield from _link_to_match(found, row)


def _link_to_match(found: Retrieval, row: int) -> Iterator[str]:
    graph = found.graph
    own, rarity = set(graph.entities.of_event(row).tolist()), graph.entities.rarity
    for other in (other for other in found.leaders if other != row):
        id = graph.history[other].event.id
        shared = own.intersection(graph.entities.of_event(other).tolist())
        if id == graph.history[row].stored.previous or shared:
            via = graph.entities.names[max(sorted(shared), key=rarity.item)] if shared else "next turn"
            yield f"path: {id} → {via} → this event"
            return


def _circumstances(found: Retrieval, row: int) -> Iterator[str]:
    graph = found.graph
    if found.plan.speakers and _is_set(found, "speaker", row):
        yield f"said by {graph.history[row].author}"
    if _is_set(found, "in the period", row):
        yield "in the period asked about"
    if found.plan.mode != "local" or _is_set(found, "community", row, NOTABLE):
        yield f"theme: {shortened(graph.partition.titles[graph.levels[0].labels[row]], 60)}"
