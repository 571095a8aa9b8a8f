"""Which events, preferences, facts and communities are relevant to a question."""

from collections import defaultdict

import numpy as np

from personagraph.graph.index.vectors import cosines
from personagraph.graph.topics import topic_votes
from personagraph.graphrag.retrieval.ranking import community_order
from personagraph.graphrag.retrieval.retriever import Retrieval
from personagraph.models.topics import SMALL_TALK, topic_of
from personagraph.records import Community

# With the default embedder, a question and a text on another topic seldom reach this cosine.
MIN_COSINE = 0.25
# A question about what happened needs a preference only if that is nearly its subject.
MIN_COSINE_FOR_RECALL = 0.55
# An event that has more than this share of the question's terms is relevant whatever its cosine.
MIN_TERM_SHARE = 0.5

# What else moves a preference, on the scale of a cosine.
KEYWORD_BONUS = 0.25
POLARITY_BONUS = 0.25
CONSTRAINT_BONUS = 0.25
ITEM_PENALTY = 0.25  # one item says less than a topic does
EVENT_WEIGHT = 0.6
STRENGTH_WEIGHT = 0.2
TOPIC_WEIGHT = 0.3
COMMUNITY_WEIGHT = 0.3


def is_relevant_event(retrieval: Retrieval, row: int) -> bool:
    """Whether the event matches by an expansion, by its time, by meaning or by most of the terms."""
    terms, features = retrieval.plan.terms, retrieval.features
    if any(name in features and features[name][row] == 1 for name in ("expansion", "in the period")):
        return True
    shared = sum(row in retrieval.graph.keywords.rows_with(term) for term in terms)
    return bool(retrieval.similarity[row] >= MIN_COSINE or shared > MIN_TERM_SHARE * len(terms))


def rank_preferences(retrieval: Retrieval) -> list[tuple[int, bool]]:
    """Each preference's index in `graph.preferences`, the best first, and whether it is relevant at all."""
    graph, plan = retrieval.graph, retrieval.plan
    preferences, evidence = graph.preferences, graph.preference_evidence
    by_quote, by_target = cosines(evidence.vectors, plan.vector), cosines(graph.target_vectors, plan.vector)
    polarity = {"likes": "like", "dislikes": "dislike"}.get(plan.intent)
    has_polarity = np.array([polarity in (None, p.polarity) for p in preferences], bool)

    similarity = np.maximum(by_quote, by_target) + KEYWORD_BONUS * (evidence.targets.scores(plan.terms) > 0)
    if len(retrieval.community_scores):
        by_community = retrieval.community_scores[graph.levels[0].labels[evidence.rows]]
        similarity += COMMUNITY_WEIGHT * np.maximum(by_community - similarity, 0)
    is_broad = plan.intent == "themes" or bool(polarity and len(plan.terms) <= 1)
    threshold = MIN_COSINE_FOR_RECALL if plan.is_recall else MIN_COSINE
    is_relevant = has_polarity & ((similarity >= threshold) | is_broad)

    scores = by_quote + by_target + STRENGTH_WEIGHT * np.array([p.strength for p in preferences])
    scores += EVENT_WEIGHT * retrieval.similarity[evidence.rows]
    scores += TOPIC_WEIGHT * _topic_matches(retrieval)
    scores += CONSTRAINT_BONUS * np.array([p.constraint for p in preferences])
    scores -= ITEM_PENALTY * np.array([bool(p.item) for p in preferences])
    scores += POLARITY_BONUS * has_polarity
    return [(int(index), bool(is_relevant[index])) for index in np.argsort(-scores, kind="stable")]


def _topic_matches(retrieval: Retrieval) -> np.ndarray:
    """For each preference, the share of the question that is about the group of its topic."""
    graph, shares = retrieval.graph, defaultdict[str, float](float)
    if graph.topics:
        for label, vote in zip(
            graph.topics.labels, topic_votes(retrieval.plan.vector[None], graph.topics)[0], strict=True
        ):
            shares[topic_of(label).partition("/")[0]] += vote
    return np.array([shares[(p.topic or "").partition("/")[0]] for p in graph.preferences])


def relevant_facts(retrieval: Retrieval) -> list[int]:
    """The indices in `graph.facts` of the relevant facts, the best first."""
    evidence, plan = retrieval.graph.fact_evidence, retrieval.plan
    scores = cosines(evidence.vectors, plan.vector) + KEYWORD_BONUS * (
        evidence.targets.scores(plan.terms) > 0
    )
    return [int(i) for i in np.argsort(-scores, kind="stable") if scores[i] >= MIN_COSINE + KEYWORD_BONUS / 2]


def relevant_communities(retrieval: Retrieval) -> list[Community]:
    """All top communities in the global mode, and otherwise those close to the question."""
    plan, scores = retrieval.plan, retrieval.community_scores
    labels = (i for i in community_order(plan, scores) if plan.mode == "global" or scores[i] >= MIN_COSINE)
    found = map(retrieval.graph.top_communities.get, labels)
    return [community for community in found if community and community.topic != SMALL_TALK]
