"""The signals that come from the graph: entities, PageRank and communities."""

from collections.abc import Sequence

import numpy as np

from personagraph.graph import UserGraph
from personagraph.graph.vectors import cosines
from personagraph.graphrag.pagerank import spread
from personagraph.graphrag.signals import (
    Signals,
    best_places,
    by_subject,
    linked_maxima,
    row_maxima,
    with_neighbours,
)
from personagraph.queries import QueryPlan, intent
from personagraph.text.terms import terms

# Below this cosine, a word and an entity's name have nothing to do with each other.
UNRELATED_WORDS = 0.3
EVENT_SEEDS = 20
ENTITY_SEEDS = 5
# The share of the walk that starts from entities, and from preferences; the rest starts from events.
ENTITY_SHARE = 0.2
PREFERENCE_SHARE = 0.05
# Brings PageRank, which sums to less than 1, to the scale of the other signals.
WALK_SCALE = 200
# And likewise a share of the query's words.
COVERAGE_SCALE = 4
SUMMARY_WORDS = 0.1
MOST_NEW = 6


def word_matches(graph: UserGraph, plan: QueryPlan) -> np.ndarray:
    """[term, entity], from 0 to 1: how well each entity's name stands in for each word of the question."""
    closeness = cosines(graph.names.vectors, plan.word_vectors.T).T
    matches: np.ndarray = np.maximum(closeness - UNRELATED_WORDS, 0) / (1 - UNRELATED_WORDS)
    return matches


def entity_signals(graph: UserGraph, plan: QueryPlan) -> Signals:
    names, keywords = graph.names, graph.keywords
    covered = np.zeros(len(graph.history))
    weights = [keywords.idf_of(term) for term in plan.terms]
    for term, weight, matches in zip(plan.terms, weights, word_matches(graph, plan), strict=True):
        covered += weight * with_neighbours(
            graph, np.maximum(linked_maxima(names.mentions, matches), keywords.scores([term]) > 0)
        )
    wanted = np.isin(names.types, intent.wanted_types(plan.text)).astype(float)
    spoken_of = _mentions_of(graph, plan.speakers)
    related, typed = covered * COVERAGE_SCALE / max(sum(weights), 1e-6), linked_maxima(names.mentions, wanted)
    return {
        "related entities": related,
        "related entities in session": graph.sessions.T @ row_maxima(graph.sessions, related),
        "entity of the type asked": typed,
        "the speaker's entity of that type": typed * by_subject(graph, plan),
        "new entities": np.log1p(np.minimum(graph.entities.first_mentions, MOST_NEW)),
        "talks of the speaker's entity": spoken_of,
        "speaker's entity in session": graph.sessions.T @ row_maxima(graph.sessions, spoken_of),
        "bridge": bridged(graph, plan),
    }


def _mentions_of(graph: UserGraph, speakers: Sequence[str]) -> np.ndarray:
    """1 where one of these people is talked about. Being addressed is no mention."""
    if not speakers:
        return np.zeros(len(graph.history))
    keys = {graph.resolver.key(name) for speaker in speakers for name in (speaker, speaker.split()[0])}
    named = np.array([key in keys for key in graph.entities.keys], float)
    mentioned: np.ndarray = np.minimum(graph.entities.links @ named, 1)
    return mentioned


def bridged(graph: UserGraph, plan: QueryPlan) -> np.ndarray:
    """1 for an event that names what the question only describes."""
    reached = np.zeros(len(graph.history))
    for name in (terms(bridge.name) for bridge in plan.bridges):
        reached[graph.keywords.matches(name).sum(axis=1) == max(len(set(name)), 1)] = 1
    return reached


def pagerank_signals(graph: UserGraph, plan: QueryPlan, seeds: np.ndarray) -> Signals:
    """The walk starts from the best events, entities and preferences."""
    events = len(graph.history)
    start = np.zeros(graph.walk.shape[0], np.float32)
    start[:events] = (1 - ENTITY_SHARE - PREFERENCE_SHARE) * _best_shares(seeds, EVENT_SEEDS)
    start[events + graph.names.columns] = ENTITY_SHARE * _best_shares(
        cosines(graph.names.vectors, plan.vector), ENTITY_SEEDS
    )
    tastes = _best_shares(cosines(graph.grounds.vectors, plan.vector), ENTITY_SEEDS)
    np.add.at(start, graph.grounds.rows, PREFERENCE_SHARE * tastes)
    return {"pagerank": np.log1p(WALK_SCALE * spread(graph.walk, start)[:events])}


def theme_scores(graph: UserGraph, plan: QueryPlan) -> np.ndarray:
    """The cosine with each top community's centre, plus a little for words shared with its summary."""
    level = graph.levels[0]
    scores: np.ndarray = cosines(level.centres, plan.vector) + SUMMARY_WORDS * np.tanh(
        level.summaries.scores(plan.terms)
    )
    return scores


def _best_shares(scores: np.ndarray, count: int) -> np.ndarray:
    shares = np.zeros(len(scores))
    best = best_places(scores, count)
    shares[best] = np.maximum(scores[best], 0) ** 2
    return shares / max(float(shares.sum()), 1e-9)
