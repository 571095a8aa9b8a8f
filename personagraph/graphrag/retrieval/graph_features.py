"""Ranking features from the graph: entities, memories and PageRank. Each has a value for each event."""

import numpy as np
from scipy import sparse

from personagraph.graph import UserGraph
from personagraph.graph.topics import group_shares
from personagraph.graphrag.retrieval.features import Features, said_by_subject, top_indices
from personagraph.queries import QueryPlan
from personagraph.text.terms import terms

# By the type of answer asked for. Small NER models give titles any of several types.
ENTITY_TYPES = {
    "place": ["place"],
    "person": ["person"],
    "title": ["work", "name", "organization", "person", "product"],
}
MAX_NEW_ENTITIES = 6
EVENT_SEEDS = 20
ENTITY_SEEDS = 5
PREFERENCE_SEEDS = 5
# The shares of PageRank's seed mass for entities and for statements of a preference. Events get the rest.
ENTITY_SHARE = 0.2
PREFERENCE_SHARE = 0.05
# These bring PageRank and term coverage, which are at most 1, to the scale of the other features.
PAGERANK_SCALE = 200
COVERAGE_SCALE = 4


def entity_features(graph: UserGraph, plan: QueryPlan, word_matches: np.ndarray) -> Features:
    entities, best_of_session = graph.entities, graph.conversations.best_of_session
    coverage = _term_coverage(graph, plan, word_matches)
    has_answer_type = entities.has_type(*ENTITY_TYPES.get(plan.question.answer_type, [])) & (
        graph.names.rows >= 0
    )
    mentions_answer_type = entities.links @ has_answer_type > 0
    mentions_speaker = _mentions_speaker(graph, plan)
    return {
        "related entities": coverage,
        "related entities in session": best_of_session(coverage),
        "entity of the type asked": mentions_answer_type,
        "the speaker's entity of that type": mentions_answer_type & said_by_subject(graph, plan),
        "new entities": np.log1p(np.minimum(entities.first_mentions, MAX_NEW_ENTITIES)),
        "talks of the speaker's entity": mentions_speaker,
        "speaker's entity in session": best_of_session(mentions_speaker),
        **expansion_features(graph, plan),
    }


def memory_features(graph: UserGraph, plan: QueryPlan, seeds: np.ndarray) -> Features:
    """Memories lead to their evidence. A match lifts only one event, so that the hits are distinct."""
    lifted, exact, in_topic = np.zeros((3, len(graph.history)))
    for memory, _, fit in plan.matches:
        rows = np.fromiter(map(graph.row_of.__getitem__, memory.evidence), int)
        best = rows[seeds[rows].argmax()]
        lifted[best] = max(lifted[best], fit * memory.confidence)
        exact[rows] += fit == 1
    shares, statements = group_shares(plan.vector, graph.topics), graph.statements
    for group, rows in graph.evidence_by_topic.items():
        in_topic[rows] = np.maximum(in_topic[rows], shares[group])
    stating = np.maximum(statements.confidences(statements.by_relation), graph.features.states_preference)
    return {
        "best evidence of a match": lifted,
        "evidence of an exact match": exact > 0,
        "states the relation": statements.confidences(plan.pattern.relations) * said_by_subject(graph, plan),
        "memory of the topic": in_topic,
        "states anything": stating * graph.features.by_user,
    }


def pagerank_features(
    graph: UserGraph, plan: QueryPlan, seeds: np.ndarray, similarity: np.ndarray
) -> Features:
    """PageRank from the best events, the best entities and the best statements of a current preference."""
    pagerank, event_count = graph.pagerank, len(graph.history)
    statements = similarity * (graph.features.states_preference & ~graph.outdated.mask)
    entities = _seed_distribution(graph.names.cosines(plan.vector[None])[0], ENTITY_SEEDS)
    start = np.zeros(pagerank.size, np.float32)
    start[:event_count] = (1 - ENTITY_SHARE - PREFERENCE_SHARE) * _seed_distribution(seeds, EVENT_SEEDS)
    start[:event_count] += PREFERENCE_SHARE * _seed_distribution(statements, PREFERENCE_SEEDS)
    start[event_count : event_count + len(entities)] = ENTITY_SHARE * entities
    return {"pagerank": np.log1p(PAGERANK_SCALE * pagerank.scores(start)[:event_count])}


def _term_coverage(graph: UserGraph, plan: QueryPlan, word_matches: np.ndarray) -> np.ndarray:
    """The IDF-weighted share of the terms that an event or a turn beside it has, or has an entity like."""
    covered, weights = np.zeros(len(graph.history)), list(map(graph.keywords.idf, plan.terms))
    for term, weight, matches in zip(plan.terms, weights, word_matches, strict=True):
        best = _max_over_links(graph.entities.by_entity, matches)
        best[graph.keywords.rows_with(term)] = 1
        covered += weight * graph.conversations.best_of_neighbours(best)
    return covered * COVERAGE_SCALE / max(sum(weights), 1e-6)


def _max_over_links(links: sparse.csc_array, values: np.ndarray) -> np.ndarray:
    """For each row, the largest value among its linked columns. Values are mostly 0, and never negative."""
    columns = np.flatnonzero(values)
    starts = links.indptr[columns]
    counts = links.indptr[columns + 1] - starts
    cells = np.repeat(starts - (counts.cumsum() - counts), counts) + np.arange(counts.sum())
    best = np.zeros(links.shape[0], values.dtype)
    np.maximum.at(best, links.indices[cells], np.repeat(values[columns], counts))
    return best


def _mentions_speaker(graph: UserGraph, plan: QueryPlan) -> np.ndarray:
    """1 for an event that talks about a speaker whom the question names. Addressing them does not count."""
    entities, mentions = graph.entities, np.zeros(len(graph.history))
    for key in {graph.resolver.key(name) for full in plan.speakers for name in (full, full.split()[0])}:
        if key in entities.column_of:
            mentions[entities.rows_with(entities.column_of[key])] = 1
    return mentions


def expansion_features(graph: UserGraph, plan: QueryPlan) -> Features:
    """1 for an event that has a name from the query expansion: "Tomas" for "my brother"."""
    mentions = np.zeros(len(graph.history))
    for name in (terms(expansion.name) for expansion in plan.expansions):
        mentions[graph.keywords.matches(name) == max(len(set(name)), 1)] = 1
    return {"expansion": mentions}


def _seed_distribution(scores: np.ndarray, count: int) -> np.ndarray:
    """The `count` highest positive scores, squared and scaled to sum to 1. All others are 0."""
    shares = np.zeros(len(scores))
    positive = np.flatnonzero(scores > 0)
    best = positive[top_indices(scores[positive], count)]
    shares[best] = scores[best] ** 2
    return shares / max(float(shares.sum()), 1e-9)
