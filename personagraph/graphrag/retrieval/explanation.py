"""Turning a ranked event into a `Hit`, whose `why` says what found it."""

from collections.abc import Iterator
from copy import deepcopy

import numpy as np

from personagraph.graph import UserGraph
from personagraph.graph.descriptions import describe_change
from personagraph.graphrag.retrieval.retriever import Retrieval
from personagraph.records import Hit, Preference
from personagraph.records.extraction import THE_USER
from personagraph.text.formatting import shortened
from personagraph.text.terms import stems, terms, words

# The word match and the PageRank feature from which a path is worth showing.
CLEAR_MATCH = 0.3
NOTABLE_PAGERANK = 1.0
MAX_SHARED_WORDS = 5


def event_hit(retrieval: Retrieval, row: int, excerpt: str | None = None) -> Hit:
    """The hit for the event at `row`. Its text is the `excerpt`, or else the whole event."""
    entry, score = retrieval.graph.history[row], round(float(retrieval.scores[row]), 4)
    event, why = entry.event, _explain(retrieval, row)
    details = event.kind, event.role, event.session, deepcopy(event.metadata)
    return Hit("event", event.id, excerpt or entry.text, event.time, score, why, *details)


def _explain(retrieval: Retrieval, row: int) -> str:
    reasons = [f"meaning {retrieval.similarity[row]:.2f}", *_shared_words(retrieval, row)]
    if retrieval.plan.mode != "flat":
        reasons += [*_paths(retrieval, row), *_circumstances(retrieval, row)]
    return "; ".join(filter(None, [*reasons, outdated_note(retrieval.graph, row)]))


def outdated_note(graph: UserGraph, row: int) -> str:
    """What an event said that has ended. It is not named if its words come from a hidden event."""
    if not (ended := graph.outdated.get(row)):
        return ""
    named = (
        ended.target
        if isinstance(ended, Preference)
        else f"{ended.subject.replace(THE_USER, '')} {ended.value}"
    )
    return f"outdated: {describe_change(ended)}" if graph.shows(named) else "outdated"


def _has_feature(retrieval: Retrieval, name: str, row: int, minimum: float = 0.5) -> bool:
    return name in retrieval.features and bool(retrieval.features[name][row] >= minimum)


def _shared_words(retrieval: Retrieval, row: int) -> Iterator[str]:
    if _has_feature(retrieval, "keywords", row, 1e-6):
        own = list(dict.fromkeys(words(retrieval.graph.history[row].searchable)))
        shared = [word for word, stem in zip(own, stems(own), strict=True) if stem in retrieval.plan.terms]
        if shared:
            yield f"words: {', '.join(shared[:MAX_SHARED_WORDS])}"


def _paths(retrieval: Retrieval, row: int) -> Iterator[str]:
    """Paths through the graph: by an expansion, by an entity like a query word, and from a top hit."""
    graph, plan = retrieval.graph, retrieval.plan
    for word, name, reason, event in plan.expansions if _has_feature(retrieval, "expansion", row) else ():
        if set(terms(name)) <= set(terms(graph.history[row].searchable)):
            yield f"path: {word} → {name} ({reason}, from {event}) → this event"
    columns = graph.entities.of_event(row)
    if "related entities" in retrieval.features and len(columns) and plan.terms:
        matches = retrieval.word_matches[:, columns]
        term, column = np.unravel_index(matches.argmax(), matches.shape)
        name = graph.entities.names[columns[column]]
        if matches[term, column] >= CLEAR_MATCH and plan.terms[term] not in terms(name) and graph.shows(name):
            yield f"path: {plan.words[term]} ≈ {name} → this event"
    if _has_feature(retrieval, "pagerank", row, NOTABLE_PAGERANK):
        yield from _path_from_top_hit(retrieval, row)


def _path_from_top_hit(retrieval: Retrieval, row: int) -> Iterator[str]:
    graph = retrieval.graph
    own, rarity = set(graph.entities.of_event(row).tolist()), graph.entities.rarity
    for other in (other for other in retrieval.top_rows if other != row):
        id = graph.history[other].event.id
        both = own.intersection(graph.entities.of_event(other).tolist())
        shared = [column for column in both if graph.shows(graph.entities.names[column])]
        if id == graph.history[row].stored.previous or shared:
            via = graph.entities.names[max(sorted(shared), key=rarity.item)] if shared else "next turn"
            yield f"path: {id} → {via} → this event"
            return


def _circumstances(retrieval: Retrieval, row: int) -> Iterator[str]:
    graph = retrieval.graph
    if retrieval.plan.speakers and _has_feature(retrieval, "speaker", row):
        yield f"said by {graph.history[row].author}"
    if _has_feature(retrieval, "in the period", row):
        yield "in the period asked about"
    if retrieval.plan.mode != "local" and (title := graph.theme_of(row)):
        yield f"theme: {shortened(title, 60)}"
