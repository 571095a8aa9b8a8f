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
    closeness = graph.names.cosines(plan.word_vectors.T).T
    matches: np.ndarray = np.maximum(closeness - UNRELATED_WORDS, 0) / (1 - UNRELATED_WORDS)
    return matches


def entity_signals(graph: UserGraph, plan: QueryPlan, matches: np.ndarray) -> Signals:
    """`matches` are the `word_matches`."""
    entities, keywords, in_session = graph.entities, graph.keywords, graph.threads.best_of_session
    covered = np.zeros(len(graph.history))
    weights = list(map(keywords.idf, plan.terms))
    for term, weight, closeness in zip(plan.terms, weights, matches, strict=True):
        stands_in = linked_maxima(entities.by_entity, closeness)
        stands_in[keywords.rows_with(term)] = 1
        covered += weight * with_neighbours(graph, stands_in)
    wanted = np.isin(entities.types, intent.wanted_types(plan.text)) & (graph.names.rows >= 0)
    related, typed = covered * COVERAGE_SCALE / max(sum(weights), 1e-6), entities.links @ wanted > 0
    spoken_of = _mentions_of(graph, plan.speakers)
    return {
        "related entities": related,
        "related entities in session": in_session(related),
        "entity of the type asked": typed,
        "the speaker's entity of that type": typed & by_subject(graph, plan),
        "new entities": np.log1p(np.minimum(entities.first_mentions, MOST_NEW)),
        "talks of the speaker's entity": spoken_of,
        "speaker's entity in session": in_session(spoken_of),
        "bridge": bridged(graph, plan),
    }


def _mentions_of(graph: UserGraph, speakers: Sequence[str]) -> np.ndarray:
    """1 where one of these people is talked about. Being addressed is no mention."""
    entities, mentioned = graph.entities, np.zeros(len(graph.history))
    for key in {graph.resolver.key(name) for speaker in speakers for name in (speaker, speaker.split()[0])}:
        if key in entities.column_of:
            mentioned[entities.rows_with(entities.column_of[key])] = 1
    return mentioned


def bridged(graph: UserGraph, plan: QueryPlan) -> np.ndarray:
    """1 for an event that names what the question only describes."""
    reached = np.zeros(len(graph.history))
    for name in (terms(bridge.name) for bridge in plan.bridges):
        reached[graph.keywords.matches(name) == max(len(set(name)), 1)] = 1
    return reached


def pagerank_signals(graph: UserGraph, plan: QueryPlan, seeds: np.ndarray, similarity: np.ndarray) -> Signals:
    """The walk starts from the best events, the best entities, and the best statements of a preference."""
    events = len(graph.history)
    tastes = similarity * (graph.traits.states_taste & ~graph.outdated.mask)
    start = np.zeros(graph.walk.size, np.float32)
    start[:events] = (1 - ENTITY_SHARE - PREFERENCE_SHARE) * _best_shares(seeds, EVENT_SEEDS)
    start[:events] += PREFERENCE_SHARE * _best_shares(tastes, ENTITY_SEEDS)
    named = _best_shares(graph.names.cosines(plan.vector), ENTITY_SEEDS)
    start[events : events + len(named)] = ENTITY_SHARE * named
    return {"pagerank": np.log1p(WALK_SCALE * spread(graph.walk.step, start)[:events])}


def theme_scores(graph: UserGraph, plan: QueryPlan) -> np.ndarray:
    """The cosine with each top community's centre, plus a little for words shared with its summary."""
    scores: np.ndarray = cosines(graph.levels[0].centres, plan.vector) + SUMMARY_WORDS * np.tanh(
        graph.theme_words.scores(plan.terms)
    )
    return scores


def _best_shares(scores: np.ndarray, count: int) -> np.ndarray:
    shares = np.zeros(len(scores))
    positive = np.flatnonzero(scores > 0)
    best = positive[best_places(scores[positive], count)]
    shares[best] = scores[best] ** 2
    return shares / max(float(shares.sum()), 1e-9)
