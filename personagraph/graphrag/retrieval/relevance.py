"""Which events, preferences, facts and communities are relevant to a question."""

from collections.abc import Iterator

import numpy as np

from personagraph.graph.evidence import Evidence
from personagraph.graph.index.vectors import cosines
from personagraph.graph.topics import group_shares
from personagraph.graphrag.retrieval.ranking import community_order
from personagraph.graphrag.retrieval.retriever import Retrieval
from personagraph.models.topics import SMALL_TALK
from personagraph.records import Community, Fact
from personagraph.records.events import full_text

# With the default embedder, a question and a text on another topic seldom reach this cosine.
MIN_COSINE = 0.25
# A question about what happened needs a preference only if that is nearly its subject.
MIN_COSINE_FOR_RECALL = 0.55
# A match of the pattern that is less like the focus is left out.
MIN_FIT = 0.3
# From this cosine with `plan.needs` on, a statement matters. It was chosen on benchmarks/requests.txt.
MIN_NEED = 0.08
# Where room is short, it takes this cosine, or a topic that this share of the request is about.
SURE_NEED = 0.15
MIN_TOPIC_SHARE = 0.3
# An event that has more than this share of the question's terms is relevant whatever its cosine.
MIN_TERM_SHARE = 0.5

# What else moves a preference, on the scale of a cosine.
KEYWORD_BONUS = 0.25
POLARITY_BONUS = 0.25
CONSTRAINT_BONUS = 0.25
ITEM_PENALTY = 0.25  # one item says less than a topic does
EVENT_WEIGHT = 0.6
STRENGTH_WEIGHT = 0.2
NEED_WEIGHT = 2.0
TOPIC_WEIGHT = 0.3
COMMUNITY_WEIGHT = 0.3


def is_relevant_event(retrieval: Retrieval, row: int) -> bool:
    """Whether the event matches by an expansion, by its time, by need, by meaning or by most of the terms."""
    terms, features = retrieval.plan.terms, retrieval.features
    if any(name in features and features[name][row] == 1 for name in ("expansion", "in the period")):
        return True
    needs = retrieval.plan.needs if retrieval.plan.is_request else None
    if needs is not None and cosines(retrieval.graph.vectors.events([row]), needs)[0] >= MIN_NEED:
        return True
    shared = sum(row in retrieval.graph.keywords.rows_with(term) for term in terms)
    return bool(retrieval.similarity[row] >= MIN_COSINE or shared > MIN_TERM_SHARE * len(terms))


def needed_statement(retrieval: Retrieval, row: int) -> str | None:
    """Of the event's sentences that tell of the user, the one that a request needs most."""
    entry, first = retrieval.graph.history[row], retrieval.graph.vectors.starts[row]
    if not (statements := entry.extraction.statements):
        return None
    text, spans = full_text(entry.event), entry.stored.analysis.passages
    scores = {
        text[start:end]: retrieval.passages[number] + NEED_WEIGHT * retrieval.needed_passages[number]
        for number, (start, end) in enumerate(spans, first)
    }
    return max(statements, key=lambda statement: scores.get(statement, -np.inf))


def rank_preferences(retrieval: Retrieval) -> list[tuple[int, bool]]:
    """Each preference's index in `graph.preferences`, the best first, and whether it is relevant at all."""
    graph, plan = retrieval.graph, retrieval.plan
    preferences, evidence = graph.preferences, graph.preference_evidence
    by_quote = evidence.cosines(retrieval.passages)
    # An item has only the vector of its event.
    by_name = graph.names.phrase_cosines((None if p.item else p.target for p in preferences), plan.vector)
    by_target = np.where(np.isnan(by_name), by_quote, by_name)
    polarity = plan.polarity
    has_polarity = np.array([polarity in (None, p.polarity) for p in preferences], bool)

    similarity = np.maximum(by_quote, by_target) + KEYWORD_BONUS * evidence.has_any(plan.terms)
    if len(retrieval.community_scores):
        by_community = retrieval.community_scores[graph.levels[0].labels[evidence.rows]]
        similarity += COMMUNITY_WEIGHT * np.maximum(by_community - similarity, 0)
    need = _need(retrieval, evidence)
    is_broad = plan.question.kind == "themes" or bool(polarity and not plan.question.focus)
    threshold = MIN_COSINE_FOR_RECALL if plan.is_recall else MIN_COSINE
    is_relevant = has_polarity & ((similarity >= threshold) | (need >= MIN_NEED) | is_broad)

    scores = by_quote + by_target + STRENGTH_WEIGHT * np.array([p.strength for p in preferences])
    scores += EVENT_WEIGHT * retrieval.similarity[evidence.rows]
    scores += NEED_WEIGHT * need
    scores += TOPIC_WEIGHT * _topic_matches(retrieval)
    scores += CONSTRAINT_BONUS * np.array([p.constraint for p in preferences])
    scores -= ITEM_PENALTY * np.array([bool(p.item) for p in preferences])
    scores += POLARITY_BONUS * has_polarity
    order = np.argsort(-scores, kind="stable")
    return list(zip(order.tolist(), is_relevant[order].tolist(), strict=True))


def surely_needed(retrieval: Retrieval) -> np.ndarray:
    """For each preference, whether it is of a request's topic, or is a dislike that it clearly needs."""
    graph = retrieval.graph
    is_dislike = np.array([p.polarity == "dislike" for p in graph.preferences], bool)
    is_needed = _need(retrieval, graph.preference_evidence) >= SURE_NEED
    return np.asarray((_topic_matches(retrieval) >= MIN_TOPIC_SHARE) | (is_dislike & is_needed))


def _topic_matches(retrieval: Retrieval) -> np.ndarray:
    """For each preference, the share of the question that is about the group of its topic."""
    graph = retrieval.graph
    shares = group_shares(retrieval.plan.vector, graph.topics)
    return np.array([shares[(p.topic or "").partition("/")[0]] for p in graph.preferences])


def matched_facts(retrieval: Retrieval) -> list[Fact]:
    """The facts that fit the question's pattern. Those that have ended count if the past is asked about."""
    plan = retrieval.plan
    wanted = (
        m for m in plan.matches if m.fit >= MIN_FIT and (m.holds or (plan.is_about_past and m.memory.until))
    )
    return [match.memory for match in wanted if isinstance(match.memory, Fact)]


def relevant_facts(retrieval: Retrieval) -> list[Fact]:
    """The current facts that are close to the question, or to what a request needs. The best come first."""
    graph, plan = retrieval.graph, retrieval.plan
    evidence = graph.fact_evidence
    scores = evidence.cosines(retrieval.passages) + KEYWORD_BONUS * evidence.has_any(plan.terms)
    need = _need(retrieval, evidence)
    relevant = np.flatnonzero((scores >= MIN_COSINE + KEYWORD_BONUS / 2) | (need >= MIN_NEED))
    order = np.argsort(-(scores + NEED_WEIGHT * need)[relevant], kind="stable")
    return list(map(graph.facts.__getitem__, relevant[order].tolist()))


def _need(retrieval: Retrieval, evidence: Evidence) -> np.ndarray:
    """How much a request needs each of these statements. It is 0 for any other question."""
    is_known = retrieval.plan.is_request and retrieval.plan.needs is not None
    return evidence.cosines(retrieval.needed_passages) if is_known else np.zeros(len(evidence.slots))


def relevant_communities(retrieval: Retrieval) -> Iterator[Community]:
    """All top communities in the global mode, and otherwise those close to the question, the best first."""
    graph, plan, scores = retrieval.graph, retrieval.plan, retrieval.community_scores
    labels = (
        i for i in community_order(plan, scores).tolist() if plan.mode == "global" or scores[i] >= MIN_COSINE
    )
    found = (graph.top_communities.get(i) if plan.mode == "global" else graph.community(i) for i in labels)
    return (community for community in found if community and community.topic != SMALL_TALK)
