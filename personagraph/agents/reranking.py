"""The two agents that reorder the search's results: document ranking and feedback."""

from dataclasses import replace

from personagraph.agents.pool import AgentContext, Candidate, Evidence, MessagePool, SessionVector
from personagraph.records.stored import Vectors
from personagraph.text.formatting import pluralize
from personagraph.text.passages import is_question
from personagraph.text.terms import terms

DOCUMENT_RANKING = "document ranking"
FEEDBACK = "feedback"
# A score is multiplied by 1 plus this times the hit's cosine with the session.
SESSION_WEIGHT = 1.0
# A document with this cosine to a better hit is a near-duplicate.
DUPLICATE_COSINE = 0.92
DUPLICATE_FACTOR = 0.6
# A document that adds hardly any terms to the question's cannot answer it.
MIN_NEW_TERMS = 3
UNINFORMATIVE_FACTOR = 0.7
# The factors for a hit that got a thumbs-down, and for one with this cosine to such a hit.
REJECTED_FACTOR = 0.1
NEAR_REJECTED_COSINE = 0.75
NEAR_REJECTED_FACTOR = 0.6


def rerank(context: AgentContext, pool: MessagePool) -> None:
    """The document ranking agent: lifts hits near the conversation, and lowers those that add nothing."""
    evidence, session = pool.latest(Evidence), pool.latest(SessionVector)
    if not evidence:
        return
    session_vector = session.vector if session else None
    query_terms = set(evidence.found.plan.terms)
    wants_fact = is_question(pool.question) and evidence.found.plan.is_factual
    scored: list[Candidate] = []
    for candidate in evidence.candidates:
        factor = 1 + SESSION_WEIGHT * max(_cosine(candidate.vector, session_vector), 0)
        if candidate.hit.source == "document":
            if wants_fact and len(set(terms(candidate.hit.text)) - query_terms) < MIN_NEW_TERMS:
                factor *= UNINFORMATIVE_FACTOR
            elif any(_cosine(candidate.vector, better.vector) > DUPLICATE_COSINE for better in scored):
                factor *= DUPLICATE_FACTOR
        scored.append(replace(candidate, score=candidate.score * factor))
    ordered = sorted(scored, key=lambda candidate: -candidate.score)
    moved = sum(new.hit != old.hit for new, old in zip(ordered[:5], scored, strict=False))
    action = f"changed {moved} of the first {min(len(scored), 5)} places" if moved else "kept the order"
    pool.post(DOCUMENT_RANKING, action, replace(evidence, candidates=ordered))


def apply_feedback(context: AgentContext, pool: MessagePool) -> None:
    """The feedback agent: lowers the hits that got a thumbs-down in this session, and those like them."""
    evidence = pool.latest(Evidence)
    judged = {(entry.hit.source, entry.hit.id): entry for entry in pool.history if entry.hit}
    rejected = [entry.text for entry in judged.values() if not entry.helpful]
    if not (evidence and rejected):
        return pool.post(FEEDBACK, "nothing was found unhelpful in this session")
    rejected_vectors = context.embed(rejected)

    def factor(candidate: Candidate) -> float:
        if candidate.key in judged:
            return 1 if judged[candidate.key].helpful else REJECTED_FACTOR
        is_near = any(_cosine(candidate.vector, vector) > NEAR_REJECTED_COSINE for vector in rejected_vectors)
        return NEAR_REJECTED_FACTOR if is_near else 1

    factors = {candidate: factor(candidate) for candidate in evidence.candidates}
    lowered = {c: replace(c, score=min(c.score, 1) * factors[c]) for c in factors if factors[c] < 1}
    ordered = sorted((lowered.get(c, c) for c in evidence.candidates), key=lambda candidate: -candidate.score)
    action = f"lowered {pluralize(len(lowered), 'hit')}, after a thumbs-down"
    return pool.post(FEEDBACK, action, replace(evidence, candidates=ordered))


def _cosine(first: Vectors, second: Vectors | None) -> float:
    return float(first @ second) if second is not None and first.shape == second.shape else 0.0
