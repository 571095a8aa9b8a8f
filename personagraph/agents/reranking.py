"""The two agents that reorder the search's results: document ranking and feedback."""

from dataclasses import replace

from personagraph.agents.pool import AgentContext, Evidence, MessagePool, SessionVector
from personagraph.records.stored import Vectors
from personagraph.text.formatting import pluralize

DOCUMENT_RANKING = "document ranking"
FEEDBACK = "feedback"
# A score is multiplied by 1 plus this times the hit's cosine with the session.
SESSION_WEIGHT = 1.0
# The factor for a hit that got a thumbs-down.
REJECTED_FACTOR = 0.1


def rerank(context: AgentContext, pool: MessagePool) -> None:
    """The document ranking agent: lifts hits near the conversation."""
    evidence, session = pool.latest(Evidence), pool.latest(SessionVector)
    if not evidence:
        return
    towards = session.vector if session else None
    scored = [
        replace(c, score=c.score * (1 + SESSION_WEIGHT * max(_cosine(c.vector, towards), 0)))
        for c in evidence.candidates
    ]
    ordered = sorted(scored, key=lambda candidate: -candidate.score)
    moved = sum(new.hit != old.hit for new, old in zip(ordered[:5], scored, strict=False))
    action = f"changed {moved} of the first {min(len(scored), 5)} places" if moved else "kept the order"
    pool.post(DOCUMENT_RANKING, action, replace(evidence, candidates=ordered))


def apply_feedback(context: AgentContext, pool: MessagePool) -> None:
    """The feedback agent: lowers the hits that got a thumbs-down in this session.

    An event that did not answer one question may answer the next, so it stays low only for its own.
    """
    if not (evidence := pool.latest(Evidence)):
        return
    judged = {(entry.hit.source, entry.hit.id): entry for entry in pool.history if entry.hit}
    rejected = {
        key
        for key, entry in judged.items()
        if not entry.helpful and (key[0] == "document" or entry.query in evidence.found.plan.request)
    }
    scored = [
        replace(c, score=min(c.score, 1) * REJECTED_FACTOR) if c.key in rejected else c
        for c in evidence.candidates
    ]
    count = sum(candidate.key in rejected for candidate in scored)
    action = f"lowered {pluralize(count, 'hit')}, after a thumbs-down" if count else "had no hit to lower"
    pool.post(FEEDBACK, action, replace(evidence, candidates=sorted(scored, key=lambda c: -c.score)))


def _cosine(first: Vectors, second: Vectors | None) -> float:
    return float(first @ second) if second is not None and first.shape == second.shape else 0.0
